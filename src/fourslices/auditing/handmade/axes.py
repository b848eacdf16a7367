"""Find the lines of numbers that could be axes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.geometry import (
    DOWN,
    RIGHT,
    Direction,
    cells_of,
    moved,
    shape_of,
)
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

_DENOMINATORS = np.append(np.arange(1, 202), 1e6)


@dataclass(frozen=True, eq=False)
class NumberLine:
    """Cells in one row or one column, with their numbers."""

    cells: list[Address]
    values: Array

    @property
    def direction(self) -> Direction:
        return DOWN if self.cells[0][2] == self.cells[-1][2] else RIGHT

    @property
    def across(self) -> Direction:
        return RIGHT if self.direction == DOWN else DOWN

    def ascending(self) -> "NumberLine":
        is_falling = np.median(np.diff(self.values)) < 0
        return NumberLine(self.cells[::-1], self.values[::-1]) if is_falling else self

    def as_proportions(self, raised_values: set[float]) -> "NumberLine | None":
        """The line as proportions, if it can be read so.

        One value may be mistyped. Percentages may lack their sign, but 1, 2, 3 ... only count,
        unless they are among the `raised_values`.
        """
        values = self.values
        if (values < 0).sum() + (values > 1 + 1e-9).sum() <= (len(values) > 4):
            return self
        is_percent = (
            values.min() >= 0 and (values.max() >= 50 or raised_values.issuperset(values)) and values.max() <= 100
        )
        return NumberLine(self.cells, values / 100) if is_percent else None


def raised_cells(calc: Calculation) -> set[Address]:
    """The cells that some run of formulas raises to a power, takes the logarithm of, or gives to a binomial as p."""
    areas = {
        area
        for block in calc.using("^", "POWER(", "LN(", "LOG", "BINOM")
        for at in cells_of(block.area._replace(rows=1)) + cells_of(block.area._replace(columns=1))
        for area in calc.trace(at).raised
    }
    return {at for area in areas for at in calc.book.filled(area)}


def plain_numbers(calc: Calculation, raised: set[Address]) -> dict[Address, float]:
    """The cells whose numbers someone chose: typed, or worked out and either round or among those raised."""
    found = {}
    raised_values = {calc.number(at) for at in raised}
    for block in calc.blocks:
        if block.formula is None or min(shape_of(block.area)) <= 2:
            for at, value in zip(cells_of(block.area), calc.written_numbers(block.area), strict=True):
                if abs(value) < 1e9 and (block.formula is None or value in raised_values or _is_round(value)):
                    found[at] = round(value, 15) if abs(value - round(value)) > 1e-13 else round(value)
    return found


@lru_cache(maxsize=4096)
def _is_round(value: float) -> bool:
    """Whether it is a short decimal, or a simple fraction."""
    multiples = value * _DENOMINATORS
    return 1e-17 < abs(value) < 1e-15 or bool((abs(multiples - multiples.round()) <= 1e-13 * abs(multiples)).any())


def stretches(numbers: Mapping[Address, float], direction: Direction) -> Iterator[NumberLine]:
    """Each unbroken stretch of two or more of these cells."""
    lines = defaultdict(list)
    for at in numbers:
        lines[at[0], at[2] if direction == DOWN else at[1]].append(at)
    for cells in lines.values():
        for _, run in groupby(enumerate(sorted(cells)), key=lambda pair: pair[1][1] + pair[1][2] - pair[0]):
            stretch = [at for _, at in run]
            if len(stretch) > 1:
                yield NumberLine(stretch, np.array([numbers[at] for at in stretch], float))


def ordered_lines(calc: Calculation, numbers: Mapping[Address, float], raised: set[Address]) -> list[NumberLine]:
    """The lines that are raised, or that rise or fall throughout but for one slip. They may cross an empty spacer."""
    found: list[NumberLine] = []
    for direction in (DOWN, RIGHT):
        for stretch in stretches(numbers, direction):
            is_axis = raised.issuperset(stretch.cells) and len(set(stretch.values)) > 0.7 * len(stretch.cells) + 1
            for part in [stretch] if is_axis or _has_one_slip(stretch.values) else _ordered_parts(stretch):
                joined = found and _joined(calc, found[-1], part, direction)
                found[-1:] = [joined] if joined else [*found[-1:], part]
    return found


def _is_ordered(values: Array) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())


def _has_one_slip(values: Array) -> bool:
    if len(values) < 5:
        return False
    signs = np.sign(np.diff(values))
    turns = np.flatnonzero(signs != np.median(signs))
    return len(turns) == 1 and any(_is_ordered(np.delete(values, turns[0] + later)) for later in (0, 1))


def _ordered_parts(line: NumberLine) -> Iterator[NumberLine]:
    start, values = 0, line.values.tolist()
    for end in range(1, len(values) + 1):
        if end == len(values) or (values[end] - values[end - 1]) * (values[start + 1] - values[start]) <= 0:
            if end - start > 2 or end - start == len(values):
                yield NumberLine(line.cells[start:end], line.values[start:end])
            start = end


def _joined(calc: Calculation, first: NumberLine, second: NumberLine, direction: Direction) -> NumberLine | None:
    spacer = moved(first.cells[-1], direction)
    if second.cells[0] not in (moved(spacer, direction), moved(spacer, direction, 2)) or calc.block(spacer):
        return None
    values = np.append(first.values, second.values)
    return NumberLine(first.cells + second.cells, values) if _is_ordered(values) else None
