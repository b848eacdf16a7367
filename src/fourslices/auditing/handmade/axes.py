"""Find the lines of numbers that could be axes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.labels import DOWN, RIGHT, Direction, is_filled, moved
from fourslices.auditing.operands import number_in
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

_DENOMINATORS = np.append(np.arange(1, 202), 1e6)
_WRITTEN = re.compile(r"(?:[^=:]{1,24}[=:]|[^\d=:]{1,16}\s(?=\d*[.,%]))\s*(\d*[.,]?\d+\s*%?)")


@dataclass(frozen=True, eq=False)
class Line:
    """Cells in one row or one column, with their numbers."""

    cells: list[Address]
    values: Array

    @property
    def direction(self) -> Direction:
        return DOWN if self.cells[0][2] == self.cells[-1][2] else RIGHT

    @property
    def across(self) -> Direction:
        return RIGHT if self.direction == DOWN else DOWN

    def ascending(self) -> "Line":
        is_falling = np.median(np.diff(self.values)) < 0
        return Line(self.cells[::-1], self.values[::-1]) if is_falling else self

    def as_proportions(self) -> "Line | None":
        """One value may be mistyped. Percentages may lack their sign, but 1, 2, 3 ... only count."""
        values = self.values
        if (values < 0).sum() + (values > 1 + 1e-9).sum() <= (len(values) > 4):
            return self
        is_percent = values.min() >= 0 and 50 <= values.max() <= 100
        return Line(self.cells, values / 100) if is_percent else None


def axis_number(calc: Calculation, at: Address) -> float:
    """Its number, even if it is written as "p = 0.3"."""
    value = calc.value(at)
    if isinstance(value, str):
        found = _WRITTEN.fullmatch(value.strip())
        number = number_in(found[1] if found else value)
        return np.nan if found and number > 1 else number
    return np.nan if value is None else value


def plain_numbers(calc: Calculation) -> dict[Address, float]:
    """The cells whose numbers someone chose: typed, or worked out and round."""
    found = {}
    for sheet, rows in calc.book.sheets.items():
        calc.check_time()
        for row, cells in rows.items():
            for column in cells:
                value = axis_number(calc, at := (sheet, row, column))
                if abs(value) < 1e9 and (at not in calc.formulas or _is_round(value)):
                    found[at] = round(value, 12)
    return found


@lru_cache(maxsize=4096)
def _is_round(value: float) -> bool:
    """A short decimal, or a simple fraction."""
    if abs(value) < 1e-5:
        return value == 0 or 1e-17 < abs(value) < 1e-15
    multiples = value * _DENOMINATORS
    return bool((abs(multiples - multiples.round()) < 1e-13 * abs(multiples)).any())


def stretches(numbers: Mapping[Address, float], direction: Direction) -> Iterator[Line]:
    """Each unbroken stretch of these cells."""
    lines = defaultdict(list)
    for at in numbers:
        lines[at[0], at[2] if direction == DOWN else at[1]].append(at)
    for cells in lines.values():
        for _, run in groupby(enumerate(sorted(cells)), key=lambda pair: pair[1][1] + pair[1][2] - pair[0]):
            stretch = [at for _, at in run]
            yield Line(stretch, np.array([numbers[at] for at in stretch]))


def ordered_lines(calc: Calculation, numbers: Mapping[Address, float]) -> list[Line]:
    """The lines that rise or fall throughout, but for one slip. They may cross an empty spacer."""
    found: list[Line] = []
    for direction in (DOWN, RIGHT):
        for stretch in stretches(numbers, direction):
            for part in _ordered_parts(stretch):
                joined = found and _joined(calc, found[-1], part, direction)
                found[-1:] = [joined] if joined else [*found[-1:], part]
    return [line for line in found if len(line.cells) > 1]


def _is_ordered(values: Array) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())


def _has_one_slip(values: Array) -> bool:
    signs = np.sign(np.diff(values))
    turns = np.flatnonzero(signs != np.median(signs))
    return len(turns) == 1 and any(_is_ordered(np.delete(values, turns[0] + later)) for later in (0, 1))


def _ordered_parts(line: Line) -> Iterator[Line]:
    if len(line.cells) > 4 and _has_one_slip(line.values):
        yield line
        return
    start, values = 0, line.values.tolist()
    for end in range(1, len(values) + 1):
        if end == len(values) or (values[end] - values[end - 1]) * (values[start + 1] - values[start]) <= 0:
            if end - start > 2 or end - start == len(values):
                yield Line(line.cells[start:end], line.values[start:end])
            start = end


def _joined(calc: Calculation, first: Line, second: Line, direction: Direction) -> Line | None:
    spacer = moved(first.cells[-1], direction)
    if second.cells[0] not in (moved(spacer, direction), moved(spacer, direction, 2)) or is_filled(calc, spacer):
        return None
    values = np.append(first.values, second.values)
    same_line = first.cells[0][1 + direction[0]] == second.cells[0][1 + direction[0]]
    return Line(first.cells + second.cells, values) if same_line and _is_ordered(values) else None
