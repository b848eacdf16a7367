"""A batch table: a row per comparison, per group of a comparison, or per proportion."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from fourslices.data.asking import BATCH_COUNT_COLUMNS, COUNT_COLUMNS, Interview, overview
from fourslices.data.batch_rows import Comparison, comparisons_in
from fourslices.data.columns import (
    COMPARISON,
    COUNTS,
    KNOWN,
    OF_COUNTS,
    Found,
    given_columns,
    has_comparisons,
    has_counts,
    locate,
    words,
)
from fourslices.data.formats import only_table, open_tables
from fourslices.data.reading import Reading
from fourslices.data.table import Column, Table
from fourslices.data.totals import are_running_totals, drop_subtotals, require_one_series
from fourslices.errors import InputError, listed, option
from fourslices.files.writing import Where
from fourslices.study import spelling
from fourslices.study.clashes import refuse_idle
from fourslices.study.group import GROUPS
from fourslices.study.limits import Options
from fourslices.study.options import without_data
from fourslices.study.spec import BATCH_COLUMNS

_NAMES = {"study": ("name",), **dict.fromkeys(BATCH_COLUMNS, ()), **OF_COUNTS}
_POOLED = re.compile(r"((sub|grand )?totals?|overall|pooled|combined|all (studies|trials))\b( ?\(.*\))?", re.IGNORECASE)


class Batch(NamedTuple):
    comparisons: list[Comparison]
    note: str
    """What was read, and what was not."""
    used: list[str]
    """The headers of the columns that were read."""


def read_comparisons(source: Where | pd.DataFrame, options: Options, how: Reading) -> Batch:
    """Read a batch table. `options` apply to every comparison, and override its own settings."""
    if counts := options.keys() & {*GROUPS, *COMPARISON, *COUNTS, "counts", "group", "look"}:
        raise InputError(f"{min(counts)} is given for every row, but a batch takes its counts from the table.")
    if options.get("seed") is not None:
        # The table's own columns may give whatever any other option needs.
        refuse_idle(["seed"], options)
    with open_tables(source, [*KNOWN, *_NAMES, *how.columns.values()], how.sheet, how.encoding) as tables:
        table = only_table(tables)
        found = locate(table, _NAMES, how.columns, given_columns(table, how.columns, _NAMES))
        table.faults = {}
        table.load(found.values())
        if table.line and "study" in found:
            table.drop(found["study"].where(_POOLED.fullmatch), "that pool others")
        table.keep(how.where)
        interview = Interview(table, how, found)
        if how.rows:
            drop_subtotals(interview)
        if how.rows == "last":
            require_one_series(interview)
        unused = [each for each in interview.others if each.header]
        _require_shape(table, found, unused, how)
    for column in unused:
        _refuse_unused(column, {*found, *options, *how.columns})
    without_data(options, one="successes" in found and "group" not in found)
    comparisons = list(comparisons_in(table, found, options, how.rows))
    note = f"Read from {table.name}. {table.what_was_left_out()}"
    if settings := [column for name, column in found.items() if name in BATCH_COLUMNS]:
        note += f" Settings come from the columns {listed(settings, 30)}."
    if unused:
        note += f" Columns not used: {listed(unused, 30)}."
    series = np.array([list(each.counts.values()) for each in comparisons if each.counts]).T
    if series.size and are_running_totals(series[:2]) and are_running_totals(series[-2:]):
        note += (
            " The rows look like running totals of one study, and are then not separate evidence. For its looks, "
            f"read the table as data, with {option('rows', 'last')} and {option('look_column', 'HEADER')}."
        )
    return Batch(comparisons, note, [each.header for each in found.values()])


def _require_shape(table: Table, found: Found, unused: list[Column], how: Reading) -> None:
    """Show the table and ask, unless the columns settle what a row holds."""
    if has_comparisons(found):
        return how.refuse("rows", shape="a row per comparison")
    is_named_once = "study" in found and len(found["study"].values) == len(table.rows)
    is_settled = (
        "study" in found if "group" in found else how.denies("group") or how.rows or is_named_once or not unused
    )
    if has_counts(found) and not found.keys() & COMPARISON and is_settled:
        return None
    study = {"study": "HEADER"}
    raise InputError(
        f"{overview(table)}\n\nSay what a row holds, by filling in one of these. Failures may replace trials.\n"
        f"  A comparison: {option('columns', BATCH_COUNT_COLUMNS | study)}\n"
        f"  One group of a comparison: {option('columns', study | {'group': 'HEADER'} | COUNT_COLUMNS)}, with "
        f"{option('treatment_label', 'NAME')} and {option('control_label', 'NAME')}, and "
        f"{option('rows', 'sum')} if a study's group has several rows\n"
        f"  A proportion of its own: {option('columns', study | {'group': 'none'} | COUNT_COLUMNS)}"
    )


def _refuse_unused(column: Column, settled: set[str]) -> None:
    """Ask about a column that is not read, but may change the answers."""
    table, header, values = column.table, column.header, column.seen
    if header == "Data Type" and "DIC" in values:
        raise InputError(
            f"{table.name} is a RevMan export, in which pooled rows stand among the studies. Delete those."
        )
    for name in {"level", "threshold", "margin", "lower_is_better"} - settled:
        if name.split("_")[-1] in words(column) and ("better" in name or any(map(spelling.readings, values))):
            use = f"head it {name}" if "better" in name else f"add {option('columns', {name: header})}"
            raise InputError(
                f"{table.name} has the column {header!r}, which may be the setting {name}. If it means just that, "
                f"{use}. To leave it out, add {option('columns', {name: 'none'})}."
            )
