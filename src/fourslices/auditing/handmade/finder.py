"""Find the tables of a workbook, by where their axes lie and by what reads them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.geometry import (
    DOWN,
    RIGHT,
    Direction,
    is_cell,
    moved,
    shape_of,
    top_left,
)
from fourslices.auditing.handmade.axes import NumberLine, ordered_lines, plain_numbers, raised_cells, stretches
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.files.spreadsheet import Address

_REACH = 3
"""How far a grid's two axes may be from meeting."""
_BOTH_WAYS = 1, 1


class FoundTables:
    """The tables of a workbook, in reading order. No cell is in two of them, or in a table and an axis."""

    def __init__(self, calc: Calculation) -> None:
        self.calc = calc
        self.tables: list[ModelTable] = []
        self.owners: dict[Address, ModelTable] = {}
        self.axis_cells: set[Address] = set()
        self.placed: set[Address] = set()
        """The cells of the tables and of their axes."""
        # A line that is raised to powers is the likeliest axis.
        raised = raised_cells(calc)
        numbers = plain_numbers(calc, raised)
        raised_values = {numbers[at] for at in raised & numbers.keys()}

        def axes(lines: Iterable[NumberLine]) -> list[NumberLine]:
            own = (line for line in lines if not _is_derived(calc, line, raised))
            return [axis for line in own if (axis := line.as_proportions(raised_values))]

        def is_raised(line: NumberLine) -> bool:
            return 2 * len(raised.intersection(line.cells)) > len(line.cells)

        runs = list(stretches(numbers))
        lines = [line for line in axes(ordered_lines(calc, runs, raised)) if len(line.cells) > 2 or is_raised(line)]
        lines.sort(key=lambda line: (not is_raised(line), -len(line.cells), line.cells[0]))
        pairs = list(_pairs(axes(line for line in runs if len(line.cells) > 3), raised))
        # The first to find a cell keeps it: lists of pairs that are raised to powers, then grids, then other lists.
        self._add_lists(keys for keys in pairs if any(map(is_raised, keys)))
        self._add(
            _grid(calc, side.ascending(), top.ascending())
            for side, top in _meetings(calc, lines)
            if self.owners.keys().isdisjoint(side.cells + top.cells)
        )
        self._add_lists(pairs + [[line.ascending()] for line in lines])
        sheets = list(calc.book.sheets)
        self.tables.sort(key=lambda table: (sheets.index(table.area.sheet), table.area))

    def _add(self, tables: Iterable[ModelTable]) -> None:
        """Add those of these tables that are free, then what is linked to them, and what is linked to that in turn."""
        searches = [tables]  # It grows as it is walked, so the nearest links come first.
        for table in chain.from_iterable(searches):
            if self.placed.isdisjoint(table.cells) and _is_body(self.calc, table.cells):
                self.tables.append(table)
                self.owners |= dict.fromkeys(table.cells, table)
                self.axis_cells |= table.axis_cells
                self.placed.update(table.cells, table.axis_cells)
                searches += self._read_by(table), self._reading(table)

    def _add_lists(self, lists: Iterable[list[NumberLine]]) -> None:
        for keys in lists:
            if all(self.placed.isdisjoint(line.cells) for line in keys):
                self._add(_beside(self.calc, keys))

    def _read_by(self, table: ModelTable) -> Iterator[ModelTable]:
        """Cells with no axes of their own that a table reads: one for each model, or one for each value of an axis."""
        calc = self.calc
        ways = [_BOTH_WAYS, DOWN, RIGHT] if min(shape_of(table.area)) > 1 else [_BOTH_WAYS]
        inputs = calc.cells_read(table.cells[0]) & calc.cells_read(table.cells[-1])
        for at in table.samples[:2]:
            for area in calc.reads(at):
                if (start := top_left(area)) in self.placed:
                    continue
                if shape_of(area) == shape_of(table.area) and getattr(calc.block(at), "is_array", False):
                    yield _copied(table, start, top_left(table.area))
                for way in ways if is_cell(area) and start not in inputs else ():
                    if _is_read(linked := _copied(table, start, at, way), table):
                        yield linked if way == _BOTH_WAYS else _one_axis(linked, way[1])

    def _reading(self, table: ModelTable) -> Iterator[ModelTable]:
        """Cells with no axes of their own that read a table cell by cell, or as an array of the same shape."""
        calc = self.calc
        for block in calc.blocks:
            area = block.area
            at = area.sheet, area.row + area.rows // 2, area.column + area.columns // 2
            if is_cell(area) or at in self.placed:
                continue
            for start in map(top_left, filter(is_cell, calc.reads(at))):
                if self.owners.get(start) is table and _is_read(table, linked := _copied(table, at, start)):
                    yield linked
            if block.is_array and shape_of(area) == shape_of(table.area) and table.area in calc.reads(at):
                yield _copied(table, top_left(area), top_left(table.area))


def _grid(calc: Calculation, side: NumberLine, top: NumberLine) -> ModelTable:
    cells = [(sheet, row, at[2]) for sheet, row, _ in side.cells for at in top.cells]
    axes = tuple(zip(*product(side.cells, top.cells), strict=True))
    return ModelTable(calc, cells, axes, np.array(list(product(side.values, top.values))))


def _is_derived(calc: Calculation, line: NumberLine, raised: set[Address]) -> bool:
    """Whether it is 1 - p for the line just before it, or is worked out from a raised line that it does not copy."""
    last, other = ({top_left(area) for area in calc.reads(line.cells[end])} for end in (-1, -2))
    value, read = calc.number(line.cells[-1]), last.difference(other, line.cells)
    before = [calc.number(moved(each, line.across, -1)) for each in line.cells[:5]]
    return np.allclose(line.values[:5] + before, 1) or any(
        not np.isclose(calc.number(each), [value, 100 * value]).any() for each in read & raised
    )


def _is_body(calc: Calculation, cells: Sequence[Address]) -> bool:
    """Whether most of these cells hold numbers or formulas, in a sample of up to 37."""
    sample = cells[:: 1 + len(cells) // 37]
    return 2 * sum(bool(calc.block(at)) and not calc.is_text(at) for at in sample) > len(sample)


def _meetings(calc: Calculation, lines: list[NumberLine]) -> list[tuple[NumberLine, NumberLine]]:
    """The pairs of lines that frame a grid: the largest first, and then those at the top and the left."""
    tops = defaultdict(list)
    for line in lines:
        if line.direction == RIGHT:
            tops[line.cells[0][:2]].append(line)
    found = {}
    for side in (line for line in lines if line.direction == DOWN):
        (sheet, first, column), last = side.cells[0], side.cells[-1][1]
        for top in (top for row in (*range(first - _REACH, first), last + 1, last + 2) for top in tops[sheet, row]):
            row, before, after = top.cells[0][1], top.cells[0][2] - column, column - top.cells[-1][2]
            # Columns with headers of their own do not take the axis of a table below them.
            is_below = row > last and not all(calc.is_text((sheet, first - 1, at[2])) for at in top.cells)
            if (row < first or is_below) and (0 < before <= _REACH or 0 < after <= 2):
                distance = max(before, after) + max(first - row, row - last)
                found[side, top] = -len(side.cells) * len(top.cells), is_below, after > 0, distance
    return sorted(found, key=found.__getitem__)


def _pairs(lines: list[NumberLine], raised: set[Address]) -> Iterator[list[NumberLine]]:
    """Two lines near each other that list the models between them: each value many times, or both lines raised."""
    starts = {(line.cells[0], line.direction): line for line in lines}
    for gap, first in product(range(1, 5), lines):
        if second := starts.get((moved(first.cells[0], first.across, gap), first.direction)):
            models = np.array(list(zip(first.values, second.values, strict=False)))
            least, most = sorted(len(set(each)) for each in models.T)
            is_joint = gap == 1 and raised.issuperset(first.cells + second.cells) and np.ptp(models, axis=1).any()
            # Each value comes about twice or more, and no more than one pair is repeated.
            if (
                least > 1
                and (2 * most <= len(models) + 2 or is_joint)
                and len(np.unique(models, axis=0)) >= len(models) - 1
            ):
                order = np.lexsort(models.T[::-1])
                yield [NumberLine([line.cells[at] for at in order], line.values[order]) for line in (first, second)]


def _beside(calc: Calculation, keys: list[NumberLine]) -> Iterator[ModelTable]:
    """The lines beside a list of models, up to a gap of two."""
    models = np.column_stack([line.values for line in keys])
    distance = gap = 0
    while gap < 2:
        distance += 1
        cells = [moved(at, keys[-1].across, distance) for at in keys[-1].cells]
        gap = 0 if _is_body(calc, cells) else gap + 1
        if not gap:
            yield ModelTable(calc, cells, tuple(line.cells for line in keys), models)


def _is_read(source: ModelTable, reader: ModelTable) -> bool:
    """Whether most cells of one table each read their own cell of another, in a sample of up to 7."""
    sample = list(zip(source.cells, reader.cells, strict=True))[:: 1 + len(reader.cells) // 7]
    return 2 * sum(own in reader.calc.cells_read(at) for own, at in sample) > len(sample)


def _copied(table: ModelTable, to: Address, start: Address, way: Direction = _BOTH_WAYS) -> ModelTable:
    """The table's models in the cells that a reference from `start` to `to` finds, if it slides this way."""
    cells = [moved(to, (way[0] * (row - start[1]), way[1] * (column - start[2]))) for _, row, column in table.cells]
    return replace(table, cells=cells)


def _one_axis(table: ModelTable, axis: int) -> ModelTable:
    """A grid whose cells are the same all across one axis, as a list along that axis."""
    places = {at: index for index, at in enumerate(table.cells)}
    keys = [table.axes[axis][index] for index in places.values()]
    return ModelTable(table.calc, list(places), (keys,), table.models[list(places.values()), axis, None])
