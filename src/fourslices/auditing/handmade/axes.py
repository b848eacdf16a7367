"""Find the lines of numbers that could be axes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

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
        return self.direction[::-1]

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
        is_percent = 0 <= values.min() <= values.max() <= 100 and (values.max() >= 50 or raised_values >= set(values))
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


def stretches(numbers: Mapping[Address, float]) -> Iterator[NumberLine]:
    """Each unbroken stretch of two or more of these cells, column by column and then row by row."""
    for direction, order in ((DOWN, itemgetter(0, 2, 1)), (RIGHT, None)):
        for at in sorted(numbers, key=order):
            if moved(at, direction, -1) not in numbers:
                cells = [at]
                while (at := moved(at, direction)) in numbers:
                    cells.append(at)
                if len(cells) > 1:
                    yield NumberLine(cells, np.array([numbers[at] for at in cells], float))


def ordered_lines(calc: Calculation, runs: list[NumberLine], raised: set[Address]) -> list[NumberLine]:
    """The lines that are raised, or that rise or fall throughout but for one slip. They may cross an empty spacer."""
    found: list[NumberLine] = []
    for run in runs:
        is_axis = raised.issuperset(run.cells) and len(set(run.values)) > 0.7 * len(run.cells) + 1
        for part in [run] if is_axis or _has_one_slip(run.values) else _ordered_parts(run):
            if found and (joined := _joined(calc, found[-1], part)):
                found[-1] = joined
            else:
                found.append(part)
    return found


def _is_ordered(values: Array) -> bool:
    return set(np.sign(np.diff(values))) in ({1}, {-1})


def _has_one_slip(values: Array) -> bool:
    signs = np.sign(np.diff(values))
    turns = np.flatnonzero(signs != np.median(signs))
    return len(values) > 4 and len(turns) == 1 and any(_is_ordered(np.delete(values, turns + by)) for by in (0, 1))


def _ordered_parts(line: NumberLine) -> Iterator[NumberLine]:
    start, values = 0, line.values.tolist()
    for end in range(1, len(values) + 1):
        if end == len(values) or (values[end] - values[end - 1]) * (values[start + 1] - values[start]) <= 0:
            if end - start > 2 or end - start == len(values):
                yield NumberLine(line.cells[start:end], line.values[start:end])
            start = end


def _joined(calc: Calculation, first: NumberLine, second: NumberLine) -> NumberLine | None:
    spacer, *beyond = (moved(first.cells[-1], second.direction, steps) for steps in (1, 2, 3))
    if second.cells[0] not in beyond or calc.block(spacer):
        return None
    values = np.append(first.values, second.values)
    return NumberLine(first.cells + second.cells, values) if _is_ordered(values) else None
