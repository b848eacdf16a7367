"""Turn a batch table's rows into comparisons. A bad row spoils only its own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from fourslices.data.cells import fold, same
from fourslices.data.columns import Found
from fourslices.data.groups import choose, group_names
from fourslices.data.table import Table
from fourslices.data.totals import as_options, increments, row_counts
from fourslices.errors import InputError, listed, option
from fourslices.study.group import GROUPS
from fourslices.study.inputs import MAX_TRIALS
from fourslices.study.limits import Options, printable
from fourslices.study.options import with_options
from fourslices.study.spec import BATCH_COLUMNS, Study

MAX_COMPARISONS = 100_000
Row = dict[str, Any]
"""A row's texts by our names for them, with its `line`, and as `totals` the successes and trials of its groups."""


class Comparison(NamedTuple):
    """What some rows say, or else why they are refused."""

    lines: tuple[int, ...]
    name: str
    table: str
    counts: Mapping[str, int]
    """Each group's successes and then its trials, by their names in a workbook. Several groups are a setting."""
    settings: Options
    refusal: str = ""

    def study(self) -> Study:
        if self.refusal:
            raise InputError(self.refusal)
        about = {"title": self.name[:150], "source": printable(f"Read from {self.table}, line {self.lines[0]}.")}
        return with_options(None, {**about, **self.settings, **self.counts})


def comparisons_in(table: Table, found: Found, options: Options, way: str | None) -> Iterator[Comparison]:
    """Each study's rows as a comparison. `options` override their settings, and `way` is how to take several rows."""
    if is_grouped := "study" in found and ("group" in found or way):
        table.refuse(found["study"].cells == "", "the study has no name: fill it in on every row.")
    number = len(set(map(fold, found["study"].values))) if is_grouped else len(table.rows)
    if max(number, len(table.rows) / 10) > MAX_COMPARISONS:
        raise InputError(f"{table.name} has over {MAX_COMPARISONS:,} comparisons, which is the limit. Split it.")
    studies, keys = defaultdict(list), found.keys() & BATCH_COLUMNS
    all_totals = np.transpose(row_counts(table, found), (2, 0, 1)).tolist()
    for cells, totals in zip(table.lines(found.values()), all_totals, strict=True):
        row = dict(zip(["line", *found], cells, strict=True), totals=totals)
        studies[fold(row["study"]) if is_grouped else row["line"]].append(row)
    for rows in studies.values():
        lines = tuple(row["line"] for row in rows)
        name = printable(rows[0].get("study") or f"line {lines[0]}")
        try:
            for fault in filter(None, map((table.faults or {}).get, lines)):
                raise InputError(fault)
            settings = _settings(rows, keys) | options
            counts, labels = as_options(*_groups(rows, settings, way))
            if max(counts.values(), default=0) > MAX_TRIALS:
                raise InputError(f"a group has over {MAX_TRIALS:,} trials, which is the limit.")
            yield Comparison(lines, name, table.name, counts, settings | labels)
        except InputError as error:
            yield Comparison(lines, name, table.name, {}, {}, str(error))


def _settings(rows: list[Row], keys: set[str]) -> Options:
    """The settings that a study's rows give under these keys."""
    for key in keys:
        if len(texts := {row[key] for row in rows} - {""}) > 1:
            raise InputError(f"its rows give {key} as {listed(sorted(texts))}. Make them agree.")
    return {key: row[key] for row in rows for key in keys if row[key]}


def _groups(rows: list[Row], settings: Options, way: str | None) -> tuple[list[str], list[list[int]]]:
    """A study's groups, with the control first, and the successes and trials of each."""
    if "group" not in rows[0]:
        totals = [_total(rows, way, "counts")] if way else rows[0]["totals"]
        return [""] * len(totals), totals
    labels = {role: settings[key] for role in GROUPS if (key := f"{role}_label") in settings}
    texts = [row["group"] for row in rows]
    if "" in texts or len(names := choose("its rows", group_names(texts, labels), labels)) < 2:
        raise InputError(
            f"its groups are {listed(texts)}. Give two or more, each with a name, and say which to "
            f"compare with {option('treatment_label', 'NAME')} and {option('control_label', 'NAME')}."
        )
    return names, [_total([row for row in rows if same(row["group"], name)], way, repr(name)) for name in names]


def _total(rows: list[Row], way: str | None, name: str) -> Any:
    """One group's successes and trials."""
    lines = [row["line"] for row in rows]
    if len(lines) > 1 and not way:
        raise InputError(
            f"it has {name} on lines {lines[0]} and {lines[1]}. To add the rows up, give {option('rows', 'sum')}; "
            f"if they are running totals, {option('rows', 'last')}."
        )
    return increments(np.transpose([row["totals"][0] for row in rows]), lines, way, f"it has {name}").sum(1).tolist()
