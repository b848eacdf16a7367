"""Turn a batch table's rows into comparisons. A bad row spoils only its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourslices.data.cells import fold
from fourslices.data.columns import COMPARISON, COUNTS
from fourslices.data.groups import choose, is_group
from fourslices.data.table import Table
from fourslices.data.totals import increments
from fourslices.errors import InputError, listed, option
from fourslices.study.group import GROUPS
from fourslices.study.inputs import MAX_TRIALS
from fourslices.study.limits import printable
from fourslices.study.options import Options, with_options
from fourslices.study.spec import BATCH_COLUMNS, Study

Row = dict[str, str]


@dataclass(frozen=True)
class Comparison:
    """What some rows say, or else why they are refused."""

    lines: tuple[int, ...]
    name: str
    table: str = ""
    counts: Mapping[str, int] = field(default_factory=dict)
    """Each group's successes and then its trials, by their names in a workbook. Several groups are a setting."""
    settings: Options = field(default_factory=dict)
    refusal: str = ""

    def study(self) -> Study:
        if self.refusal:
            raise InputError(self.refusal)
        about = {"title": self.name[:150], "source": printable(f"Read from {self.table}, line {self.lines[0]}.")}
        return with_options(None, {**about, **self.settings, **self.counts})


class RowReader:
    """`options` override the rows' own settings, and `way` says how to take several rows of one group."""

    def __init__(self, table: Table, found: Mapping[str, int], options: Options, way: str | None) -> None:
        self._table, self._found, self._options, self._way = table, found, options, way
        self._settings = [key for key in found if key in BATCH_COLUMNS]
        self._names = {
            key: f"column {table.header[at]!r}" for key, at in found.items() if key in (*COMPARISON, *COUNTS)
        }
        self._read_count = table.count_reader(found[key] for key in self._names)

    def comparisons(self) -> Iterator[Comparison]:
        table, overlong = self._table, self._table.overlong
        is_grouped = "study" in self._found and ("group" in self._found or self._way)
        studies: dict[object, dict[int, Row]] = {}
        for line, *texts in zip(table.rows.tolist(), *map(table.column, self._found.values()), strict=True):
            row = dict(zip(self._found, texts, strict=True))
            studies.setdefault(fold(row["study"]) if is_grouped else line, {})[line] = row
        for rows in studies.values():
            line, first = next(iter(rows.items()))
            name = printable(first.get("study") or f"line {line}")
            try:
                for fault in filter(overlong.__contains__, rows):
                    raise InputError(overlong[fault])
                if is_grouped and not first["study"]:
                    raise InputError(
                        f"column {table.header[self._found['study']]!r} is empty: fill it in on every row."
                    )
                settings = self._settings_of(rows)
                if "successes" in self._found:
                    counts, settings = self._groups(rows, settings)
                else:
                    counts = self._counts(first, "treatment_") | self._counts(first, "control_")
                yield Comparison(tuple(rows), name, table.about, counts, settings)
            except InputError as error:
                yield Comparison(tuple(rows), name, refusal=str(error))

    def _settings_of(self, rows: Mapping[int, Row]) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for key in self._settings:
            if len(texts := {row[key] for row in rows.values()} - {""}) > 1:
                raise InputError(f"its rows give {key} as {listed(sorted(texts))}. Make them agree.")
            if texts:
                settings[key] = texts.pop()
        return {**settings, **self._options}

    def _counts(self, row: Row, prefix: str = "") -> dict[str, int]:
        successes, trials, failures = (
            self._read_count(self._names[name], row[name]) if (name := prefix + key) in row else None for key in COUNTS
        )
        assert successes is not None
        trials = successes + (failures or 0) if trials is None else trials
        fix = ""
        if successes > trials:
            fix = "successes cannot exceed trials."
        elif failures not in (None, trials - successes):
            fix = f"that does not leave {failures} failures. Make them agree."
        elif trials > MAX_TRIALS:
            fix = f"the limit is {MAX_TRIALS:,} trials."
        if fix:
            raise InputError(f"{self._names[prefix + 'successes']} is {successes:,} of {trials:,}: {fix}")
        return {f"{prefix}successes": successes, f"{prefix}trials": trials}

    def _groups(self, rows: Mapping[int, Row], settings: dict[str, Any]) -> tuple[dict[str, int], dict[str, Any]]:
        if "group" not in self._found:
            return self._total(rows, "counts"), settings
        groups: dict[str, dict[int, Row]] = {}
        spellings: dict[str, str] = {}
        labels = {role: settings[key] for role in GROUPS if (key := f"{role}_label") in settings}
        for line, row in rows.items():
            if not (name := row["group"]) or is_group(name) or name in labels.values():
                groups.setdefault(spellings.setdefault(fold(name), name), {})[line] = row
        if "" in groups or len(names := choose("its rows", list(groups), labels)) < 2:
            raise InputError(
                f"its groups are {listed(groups) or 'missing'}. Give two or more, each with a name, and say which to "
                f"compare with {option('treatment_label', 'NAME')} and {option('control_label', 'NAME')}."
            )
        totals = {printable(name)[:60]: self._total(groups[name], f"the group {name!r}") for name in names}
        if len(totals) != 2:
            return {}, settings | {"group": [{"label": label, **counts} for label, counts in totals.items()]}
        roles = dict(zip(GROUPS, reversed(totals), strict=True))
        counts = {f"{role}_{key}": count for role, label in roles.items() for key, count in totals[label].items()}
        return counts, settings | {f"{role}_label": label for role, label in roles.items()}

    def _total(self, rows: Mapping[int, Row], name: str) -> dict[str, int]:
        lines, counts = list(rows), np.array([list(self._counts(row).values()) for row in rows.values()]).T
        if len(lines) > 1 and not self._way:
            raise InputError(
                f"it has {name} on lines {lines[0]} and {lines[1]}. To add the rows up, give {option('rows', 'sum')}; "
                f"if they are running totals, {option('rows', 'last')}."
            )
        successes, trials = increments(counts, lines, self._way, f"it has {name}").sum(axis=1).tolist()
        if trials > MAX_TRIALS:
            raise InputError(f"its rows add up to over {MAX_TRIALS:,} trials, which is the limit.")
        return {"successes": successes, "trials": trials}
