"""A batch table: a row per comparison, per group of a comparison, or per proportion."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fourslices.data.batch_rows import SETTINGS, Comparison, RowReader
from fourslices.data.columns import COMPARISON, COUNTS, PER_GROUP, has_counts, known_headers, locate, words
from fourslices.data.data import left_out, table_of
from fourslices.data.groups import holding_groups
from fourslices.data.per_group import are_running_totals
from fourslices.data.pooled import pooled_rows, revman_extras
from fourslices.data.reading import Reading
from fourslices.data.table import Table
from fourslices.errors import InputError, listed, option
from fourslices.files.writing import Where
from fourslices.study import spelling
from fourslices.study.extras import MAX_GROUPS
from fourslices.study.options import Options, without_data
from fourslices.study.spec import GROUPS

if TYPE_CHECKING:
    import pandas as pd

MAX_COMPARISONS = 100_000
_NAMES: dict[str, tuple[str, ...]] = {"study": ("name",), **dict.fromkeys((*COMPARISON, *SETTINGS), ()), **PER_GROUP}
_SETTING_WORDS = {
    "level": {"level", "confidence", "credibility", "credible", "conf"},
    "threshold": {"threshold", "mde"},
    "margin": {"margin", "rope"},
    "lower_is_better": {"lower", "better"},
}
"""Words by which a header may mean a setting."""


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

    without_data(options, one="successes" in found and "group" not in found)
    comparisons = list(RowReader(table, found, options, how.rows).comparisons())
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
            use = f"add {option('columns', {name: header})}"
            if name == "lower_is_better" and "lower" not in words(header):
                use = "give a column lower_is_better in its place, with yes where fewer events are better"
            raise InputError(
                f"{table.name} has the column {header!r}, which may be the setting {name}. To use it, {use}. "
                f"To leave it out, add {option('columns', {name: 'none'})}."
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
    close = difflib.get_close_matches("_".join(said), SETTINGS, cutoff=0.86)
    reordered = [name for name in SETTINGS if "_" in name and set(name.split("_")) <= set(said)]
    swapped = [name for name in SETTINGS if sorted(name) == sorted("_".join(said))]
    return next(iter(reordered or close or swapped), None)


def _note(table: Table, found: Mapping[str, int], comparisons: list[Comparison], how: Reading) -> str:
    used = {*found.values(), *map(table.find, how.where)}
    settings = [table.header[at] for name, at in found.items() if name in SETTINGS]
    unused = [header for at, header in enumerate(table.header) if header and at not in used]
    said = [f"Read from {table.about}.", left_out(table)]
    if settings:
        said.append(f"Settings come from the columns {listed(settings, 30)}.")
    if unused:
        said.append(f"Columns not used: {listed(unused, 30)}.")
    if stray := table.load().stray_quotes:
        said.append(f"The quote on line {stray[0]} is read as text, since it would swallow the rows below it.")
    if _look_like_running_totals(comparisons):
        said.append(
            "The rows look like running totals of one study, and are then not separate evidence. "
            "For its looks, read the table as data, with --rows last and --look-column HEADER."
        )
    return " ".join(said)


def _look_like_running_totals(comparisons: list[Comparison]) -> bool:
    rows = [list(each.counts.values()) for each in comparisons if each.counts]
    columns = np.array(rows).T
    return len(rows) > 2 and all(map(are_running_totals, columns[::2], columns[1::2]))
