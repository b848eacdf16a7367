"""Find the tables that have a grid of proportions down one side and along another."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fourslices.auditing.handmade.live import Live
from fourslices.auditing.handmade.ranges import Range
from fourslices.formula.expression import Array
from fourslices.xlsx.references import pieces
from fourslices.xlsx.sheet import Area

_NEAR = 3
_UNEVEN = 0.035
"""How far a step may stray, as a share of itself: thirds are printed as 0.33 and 0.67."""
_MOST_TRIED = 400


@dataclass(frozen=True, eq=False)
class Table:
    """Rows descend through the proportions `p`, and columns ascend through `q`, whichever way the sheet has them."""

    body: Range
    down: Range
    across: Range
    p: Array
    q: Array
    unit: float = 1
    """What the axes show for a proportion of 1."""

    @cached_property
    def as_typed(self) -> "Table":
        """With the axes as the sheet has them, slips and all."""
        p, q = (np.nan_to_num(axis.values / self.unit).clip(0, 1) for axis in (self.down, self.across))
        return self if np.array_equal(p, self.p) and np.array_equal(q, self.q) else replace(self, p=p, q=q)

    @property
    def grid(self) -> tuple[tuple[float, ...], ...]:
        return tuple(tuple(axis.ravel().round(9).tolist()) for axis in (self.p, self.q))


class _Run(NamedTuple):
    """Evenly spaced numbers in one row or column, `line`, from position `first` to `last`."""

    line: int
    first: int
    last: int


def find_tables(live: Live) -> list[Table]:
    """In reading order. Axes in percentage points are tried only if there are no others."""
    numbers = {
        sheet: {
            (row, column): value
            for row, cells in rows.items()
            for column in cells
            if (value := live.number((sheet, row, column))) is not None
        }
        for sheet, rows in live.book.sheets.items()
    }
    for unit in (1, 100):
        if tables := [table for sheet in numbers for table in _on_sheet(live, sheet, numbers[sheet], unit)]:
            return tables
    return []


def table_at(live: Live, body: Area, row: int, column: int, unit: float = 1) -> Table:
    """The table with this body, and axes in this row and column."""
    rows, columns = tuple(range(body.row, body.last_row + 1)), tuple(range(body.column, body.last_column + 1))
    p, q = (
        _even(axis.values.ravel() / unit)
        for axis in (Range(live, body.sheet, rows, (column,)), Range(live, body.sheet, (row,), columns))
    )
    down, across = (-1 if p[0] < p[-1] else 1), (-1 if q[0] > q[-1] else 1)
    cells = Range(live, body.sheet, rows[::down], columns[::across])
    return Table(
        cells, cells.along(columns=(column,)), cells.along(rows=(row,)), p[::down, None], q[None, ::across], unit
    )


def _leeway(step: float, *values: float) -> float:
    """How far an axis value may stray. Sevenths, say, are often typed to two decimals."""
    rounded = abs(step) > 0.06 and all(abs(100 * value - round(100 * value)) < 1e-9 for value in values)
    return max(_UNEVEN * abs(step), 0.0101 * rounded)


def _even(axis: Array) -> Array:
    """The axis with any mistyped value put right."""
    if not np.isfinite(axis).all():
        return np.nan_to_num(axis)
    places, reach = np.arange(len(axis)), 1 + (len(axis) > 6)
    step = np.median(axis[reach:] - axis[:-reach]) / reach
    for even in (np.linspace(axis[0], axis[-1], len(axis)), np.median(axis - step * places) + step * places):
        fits = abs(axis - even) <= _leeway(step, *axis)
        if fits.sum() >= len(axis) - 1:
            break
    # An axis may be meant to stop short of both ends, as in 0.01, 0.1 ... 0.9, 0.99.
    meant = fits[1:-1].all() and not fits[[0, -1]].any()
    return np.where(fits | meant, axis, even.round(12)).clip(0, 1)


def _own_axes(body: Area, row: int, column: int, numbers: Mapping[tuple[int, int], float]) -> tuple[int, int]:
    """A neighbour's axis is not this table's if a copy of it, perhaps with a slip, lies right beside the body."""
    rows, columns = range(body.row, body.last_row + 1), range(body.column, body.last_column + 1)
    if sum(numbers.get((body.row - 1, at)) == numbers.get((row, at)) for at in columns) >= len(columns) - 1:
        row = body.row - 1
    if sum(numbers.get((at, body.column - 1)) == numbers.get((at, column)) for at in rows) >= len(rows) - 1:
        column = body.column - 1
    return row, column


def _grown(live: Live, body: Area, row: int, column: int, numbers: Container[tuple[int, int]]) -> Area:
    """Take in further full rows and columns that have an axis value, which may be mistyped."""
    for _ in range(max(body.rows, body.columns)):
        lines = {
            (body.row - 1, column): Area(body.sheet, body.row - 1, body.column, 1, body.columns),
            (body.last_row + 1, column): Area(body.sheet, body.last_row + 1, body.column, 1, body.columns),
            (row, body.column - 1): Area(body.sheet, body.row, body.column - 1, body.rows, 1),
            (row, body.last_column + 1): Area(body.sheet, body.row, body.last_column + 1, body.rows, 1),
        }
        more = (
            line
            for label, line in lines.items()
            if label in numbers and label != (row, column) and _continues(live, body, line, numbers)
        )
        if (line := next(more, None)) is None:
            break
        top, left = min(body.row, line.row), min(body.column, line.column)
        body = Area(
            body.sheet,
            top,
            left,
            max(body.last_row, line.last_row) - top + 1,
            max(body.last_column, line.last_column) - left + 1,
        )
    return body


def _continues(live: Live, body: Area, line: Area, numbers: Container[tuple[int, int]]) -> bool:
    cells = list(live.book.filled(line))
    if sum(at in live.formulas or at[1:] in numbers for at in cells) < line.rows * line.columns:
        return False
    at = cells[len(cells) // 2]
    inside = at[0], min(max(at[1], body.row), body.last_row), min(max(at[2], body.column), body.last_column)
    # Whatever their references, a margin's formula differs from the body's in the text around them.
    texts = [
        [piece for piece in pieces(live.book.cell(*each).formula or "") if isinstance(piece, str)]
        for each in (at, inside)
    ]
    return texts[0] == texts[1]


def _on_sheet(live: Live, sheet: str, numbers: Mapping[tuple[int, int], float], unit: float) -> list[Table]:
    rows: defaultdict[int, dict[int, float]] = defaultdict(dict)
    columns: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for (row, column), value in numbers.items():
        if -1e-9 <= value <= unit * (1 + 1e-9):
            rows[row][column] = columns[column][row] = value
    horizontal, vertical = (
        [run for line, cells in lines.items() for run in _runs(line, cells)] for lines in (rows, columns)
    )
    candidates = {
        (Area(sheet, top, left, bottom - top + 1, right - left + 1), h.line, v.line)
        for h, v, (top, bottom), (left, right) in _pairs(horizontal, vertical)
    }
    candidates |= {
        (Area(sheet, top, left, bottom - top + 1, right - left + 1), h.line, v.line)
        for v, h, (left, right), (top, bottom) in _pairs(vertical, horizontal)
    }

    def merit(candidate: tuple[Area, int, int]) -> tuple[object, ...]:
        body, row, column = candidate
        return (
            -body.rows * body.columns,
            (row > body.row) + (column > body.column),
            abs(body.row - row) + abs(body.column - column),
            candidate,
        )

    tables: list[Table] = []
    for body, row, column in sorted(candidates, key=merit)[:_MOST_TRIED]:
        axes = Area(sheet, row, body.column, 1, body.columns), Area(sheet, body.row, column, body.rows, 1)
        if any(table.body.area().overlaps(area) for table in tables for area in (body, *axes)):
            continue
        filled = sum(at in live.formulas or at[1:] in numbers for at in live.book.filled(body))
        if filled >= max(4, 0.1 * body.rows * body.columns) and all(
            (at[1], at[2]) in numbers
            for axis in axes
            for at in Range(live, sheet, (axis.row, axis.last_row), (axis.column, axis.last_column)).addresses
        ):
            row, column = _own_axes(body, row, column, numbers)
            tables.append(table_at(live, _grown(live, body, row, column, numbers), row, column, unit))
    return sorted(tables, key=lambda table: table.body.area())


def _runs(line: int, cells: Mapping[int, float]) -> Iterator[_Run]:
    """A run may pass over one mistyped value, so that a slip in an axis is found rather than hiding its table."""
    last = -1
    for first in sorted(cells):
        step = cells.get(first + 1, cells[first]) - cells[first]
        if first < last or abs(step) < 1e-11:
            continue

        def fits(at: int, end: int, first: int = first) -> bool:
            pace = (cells[end] - cells[first]) / (end - first)
            return at in cells and abs(cells[at] - cells[end] - pace * (at - end)) <= _leeway(
                pace, cells[at], cells[end]
            )

        end, spare = first + 1, True
        while fits(end + 1, end) or (
            spare and fits(end + 2, end) and fits(end + 3 if end + 3 in cells else end + 2, end) and end + 1 in cells
        ):
            spare, end = (spare, end + 1) if fits(end + 1, end) else (False, end + 2)
        if end - first >= 2:
            last = end
            mistyped_second = end - first >= 3 and first - 1 in cells and fits(first - 2, end)
            yield _Run(line, first - 2 * mistyped_second, end)


def _pairs(heads: list[_Run], sides: list[_Run]) -> Iterator[tuple[_Run, _Run, tuple[int, int], tuple[int, int]]]:
    """For each axis, the nearest axes across it that start just after it, or end just before it, and their body.

    The other axis may be far off, because slices side by side or stacked often share one.
    """
    by_start: defaultdict[int, list[_Run]] = defaultdict(list)
    by_end: defaultdict[int, list[_Run]] = defaultdict(list)
    for side in sorted(sides):
        by_start[side.first].append(side)
        by_end[side.last].append(side)
    for head in heads:
        after = [by_start[at] for at in range(head.line, head.line + _NEAR + 1)]
        for near in (after, [by_end[head.line - 1]]):
            ends = [bisect_right(runs, head.first, key=lambda side: side.line) for runs in near]
            before = [side for runs, end in zip(near, ends, strict=True) for side in runs[max(end - 2, 0) : end]]
            for side in sorted(before)[-2:]:
                span = (max(side.first, head.line + 1), side.last) if near is after else (side.first, side.last)
                reach = max(head.first, side.line + 1), head.last
                if min(span[1] - span[0], reach[1] - reach[0]) >= 2:
                    yield head, side, span, reach
