"""A batch table: a row per comparison, per group of a comparison, or per proportion."""

import difflib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fourslices.errors import InputError, listed, option
from fourslices.files import Where
from fourslices.sources.cells import fold, is_total
from fourslices.sources.columns import COMPARISON, COUNTS, PER_GROUP, has_counts, known_headers, locate, words
from fourslices.sources.data import count_options, left_out, table_of
from fourslices.sources.groups import MAX_GROUPS, choose, holding_groups
from fourslices.sources.per_group import are_running_totals, increments
from fourslices.sources.pooled import pooled_rows, revman_extras
from fourslices.sources.reading import Reading
from fourslices.sources.table import Table
from fourslices.study import spelling
from fourslices.study.options import Options, with_options
from fourslices.study.spec import GROUPS, Study, printable

if TYPE_CHECKING:
    import pandas as pd

MAX_COMPARISONS = 100_000
_SETTINGS = (
    *("title", "outcome", "level", "threshold", "ratio_threshold", "margin", "above", "lower_is_better"),
    *("prior", "prior_equal", "effect_prior", "baseline_prior", "grid", "points", "next", "planned", "bar"),
    *(f"{role}_{key}" for role in GROUPS for key in ("label", "prior", "grid")),
)
_NAMES: dict[str, tuple[str, ...]] = {"study": ("name",), **dict.fromkeys((*COMPARISON, *_SETTINGS), ()), **PER_GROUP}
_SETTING_WORDS = {
    "level": {"level", "confidence", "credibility", "credible", "conf"},
    "threshold": {"threshold", "mde"},
    "margin": {"margin", "rope"},
    "lower_is_better": {"lower", "better"},
}
"""Words by which a header may mean a setting."""

Row = dict[str, str]
CountReader = Callable[[str, str], int]


@dataclass(frozen=True)
class Comparison:
    """The study of some rows, or else why it is refused."""

    lines: tuple[int, ...]
    name: str
    study: Study | None = None
    refusal: str = ""


@dataclass(frozen=True)
class Batch:
    comparisons: list[Comparison]
    note: str
    """What was read, and what was not."""
    used: list[str]
    """The headers of the columns that were read."""


def read_comparisons(source: "Where | pd.DataFrame", options: Options, how: Reading) -> Batch:
    """`options` apply to every comparison, and override its own settings."""
    if counts := options.keys() & {*GROUPS, *COMPARISON, *COUNTS, "counts", "group", "look"}:
        raise InputError(f"{min(counts)} is given for every row, but a batch takes its counts from the table.")
    table = table_of(source, known_headers(_NAMES, how.columns.values()), how)
    found = _columns(table, how, options)
    table.load([*found.values(), *(table.need(header, "--where") for header in how.where)])
    is_file = table.line > 0
    if is_file:
        table.drop_notes()
    if not 0 < len(table.rows) <= MAX_COMPARISONS * (MAX_GROUPS if "successes" in found else 1):
        raise InputError(f"{table.name} has {len(table.rows):,} rows: give from 1 to {MAX_COMPARISONS:,} comparisons.")
    counted = [at for name, at in found.items() if name in (*COMPARISON, *COUNTS)]
    table.drop(revman_extras(table, counted), "that RevMan pools, or that are not counts")
    table.keep(how.where)
    if is_file and "study" in found:
        table.drop(pooled_rows(table, list(table.column(found["study"])), counted), "that pool others")
    if not len(table.rows):
        raise InputError(f"{table.name} has no rows of counts.")

    no_counts = {"counts": "0/0"} if "successes" in found and "group" not in found else dict.fromkeys(GROUPS, "0/0")
    with_options(None, {**no_counts, **options})
    reader = _Reader(table, found, options, how, table.count_reader(counted))
    comparisons = list(reader.comparisons())
    if len(comparisons) > MAX_COMPARISONS:
        raise InputError(f"{table.name} has {len(comparisons):,} comparisons, and the limit is {MAX_COMPARISONS:,}.")
    return Batch(comparisons, _note(table, found, comparisons, how), [table.header[at] for at in found.values()])


def _columns(table: Table, how: Reading, options: Options) -> dict[str, int]:
    found = locate(table, _NAMES, how.columns)
    if all(has_counts(found, f"{role}_") for role in GROUPS):
        how.refuse("rows", shape="a row per comparison")
        found = {name: at for name, at in found.items() if name not in PER_GROUP}
    elif has_counts(found) and not found.keys() & COMPARISON:
        others = [at for at in range(len(table.header)) if at not in found.values()]
        if "group" not in found and not how.denies("group"):
            labels = [options[key] for role in GROUPS if (key := f"{role}_label") in options]
            if len(holding := holding_groups(table, others, labels)) == 1:
                found["group"] = holding[0]
        _check_studies(table, found, how)
    else:
        raise InputError(
            f"{table.name} has the columns {table.headers}. Name the four counts with "
            f"{option('columns', {name: 'HEADER' for name in COMPARISON if 'failures' not in name})}; failures may "
            "replace trials. For a row per group, name study, group, successes and trials; "
            "for a proportion in each row, successes and trials."
        )
    for at, header in enumerate(table.header):
        name = _nearly_a_setting(header, table.sampled[at]) if at not in found.values() else None
        if name and name not in {*found, *options, *how.columns}:
            raise InputError(
                f"{table.name} has the column {header!r}, which may be the setting {name}. To use it, add "
                f"{option('columns', {name: header})}. To leave it out, add {option('columns', {name: 'none'})}."
            )
    return found


def _check_studies(table: Table, found: Mapping[str, int], how: Reading) -> None:
    """Rows of successes and trials are the groups of comparisons, or proportions of their own."""
    others = [header for at, header in enumerate(table.header) if header and at not in found.values()]
    if "group" in found and "study" not in found:
        choices = " or ".join(option("columns", {"study": header}) for header in others[:6] or ["HEADER"])
        raise InputError(
            f"{table.name} has a row per group. Say which column tells the comparisons apart: {choices}. "
            f"If each row is one proportion, give {option('columns', {'study': table.header[found['group']]})}."
        )
    if "group" not in found and not how.denies("group") and others and not how.rows:
        names = table.column(found["study"]) if "study" in found else None
        if names is None or len(names.values) < len(names.codes):
            raise InputError(
                f"{table.name} has the columns {table.headers}. If it has a row per group, give "
                f"{option('columns', {'study': 'HEADER', 'group': 'HEADER'})}. If each row is a proportion of its own, "
                f"name them with {option('columns', {'study': 'HEADER', 'group': 'none'})}."
            )


def _nearly_a_setting(header: str, values: set[str]) -> str | None:
    said = words(header)
    if not values:
        return None
    for name, its_words in _SETTING_WORDS.items():
        if name == "lower_is_better":
            fits = any(spelling.truth(value) is not None for value in values)
        else:
            numbers = [number for value in values for number in spelling.readings(value).values()]
            fits = any(0 < abs(number) < 1 or (name == "level" and number in (80, 90, 95, 99)) for number in numbers)
        if fits and its_words.intersection(said):
            return name
    close = difflib.get_close_matches("_".join(said), _SETTINGS, cutoff=0.86)
    reordered = [name for name in _SETTINGS if "_" in name and set(name.split("_")) <= set(said)]
    return next(iter(reordered or close), None)


@dataclass(frozen=True)
class _Reader:
    table: Table
    found: Mapping[str, int]
    options: Options
    how: Reading
    read_count: CountReader

    def comparisons(self) -> Iterator[Comparison]:
        table, overlong = self.table, self.table.overlong
        is_grouped = "study" in self.found and ("group" in self.found or self.how.rows)
        studies: dict[object, dict[int, Row]] = {}
        for line, *texts in zip(table.rows.tolist(), *map(table.column, self.found.values()), strict=True):
            row = dict(zip(self.found, texts, strict=True))
            studies.setdefault(fold(row["study"]) if is_grouped else line, {})[line] = row
        for rows in studies.values():
            line, first = next(iter(rows.items()))
            name = printable(first.get("study") or f"line {line}")
            try:
                if faults := overlong.keys() & rows.keys():
                    raise InputError(overlong[min(faults)])
                if is_grouped and not first["study"]:
                    raise InputError(
                        f"the column {table.header[self.found['study']]!r} is empty: fill it in on every row."
                    )
                about = {"title": name[:150], "source": printable(f"Read from {table.about}, line {line}.")}
                yield Comparison(tuple(rows), name, with_options(None, about | self._options(rows)))
            except InputError as error:
                yield Comparison(tuple(rows), name, refusal=str(error))

    def _options(self, rows: Mapping[int, Row]) -> dict[str, Any]:
        options: dict[str, Any] = {}
        for row in rows.values():
            for key, text in row.items():
                if text and key in _SETTINGS and options.setdefault(key, text) != text:
                    raise InputError(f"its rows give {key} as {options[key]!r} and as {text!r}. Make them agree.")
        options |= self.options
        if "successes" in self.found:
            return options | self._groups(rows, options)
        (row,) = rows.values()
        return options | {key: self._count(key, row) for key in row if key in COMPARISON}

    def _count(self, key: str, row: Row) -> int:
        return self.read_count(f"column {self.table.header[self.found[key]]!r}", row[key])

    def _groups(self, rows: Mapping[int, Row], options: Options) -> dict[str, Any]:
        lines: dict[str, list[int]] = {}
        spellings: dict[str, str] = {}
        for line, row in rows.items():
            if not is_total(name := row.get("group", "")):
                lines.setdefault(spellings.setdefault(fold(name), name), []).append(line)
        if "group" in self.found and ("" in lines or len(lines) < 2):
            raise InputError(f"its groups are {listed(lines) or 'missing'}: give two or more, each with a name.")
        labels = {role: options[key] for role in GROUPS if (key := f"{role}_label") in options}
        names = choose("its rows", list(lines), labels)
        totals = []
        for name in names:
            successes, trials = np.array([self._successes_and_trials(rows[line]) for line in lines[name]]).T
            try:
                totals.append(np.sum(increments(successes, trials, np.array(lines[name]), self.how.rows), axis=1))
            except InputError as error:
                raise InputError(f"it has the group {name!r} {error}") from None
        successes, trials = np.array(totals).T
        return count_options(names, successes[None], trials[None])

    def _successes_and_trials(self, row: Row) -> tuple[int, int]:
        counts = {key: self._count(key, row) for key in COUNTS if key in row}
        successes = counts["successes"]
        trials = counts["trials"] if "trials" in counts else successes + counts["failures"]
        if successes > trials or counts.get("failures", trials - successes) != trials - successes:
            raise InputError(f"its counts are {counts}: successes and failures must make up the trials.")
        return successes, trials


def _note(table: Table, found: Mapping[str, int], comparisons: list[Comparison], how: Reading) -> str:
    used = {*found.values(), *map(table.find, how.where)}
    settings = [table.header[at] for name, at in found.items() if name in _SETTINGS]
    unused = [header for at, header in enumerate(table.header) if header and at not in used]
    said = [f"Read from {table.about}.", left_out(table)]
    if settings:
        said.append(f"Settings come from the columns {listed(settings, 30)}.")
    if unused:
        said.append(f"Columns not used: {listed(unused, 30)}.")
    if stray := table.load().stray_quotes:
        said.append(f"The quote on line {stray[0]} is read as text, since it would swallow the rows below it.")
    counts = [
        [(group.successes, group.trials) for group in each.study.groups.values()] for each in comparisons if each.study
    ]
    if len({*map(len, counts)}) == 1 and all(
        are_running_totals(*group) for group in np.array(counts).transpose(1, 2, 0)
    ):
        said.append(
            "The rows look like running totals of one study, and are then not separate evidence. "
            "For its looks, read the table as data, with --rows last and --look-column HEADER."
        )
    return " ".join(said)
