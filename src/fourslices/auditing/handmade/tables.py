"""A table: a set of cells with a model for each. Any table may turn out to be a slice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from statistics import mode

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.evaluation import Formula
from fourslices.auditing.geometry import (
    DOWN,
    RIGHT,
    around,
    moved,
    place,
)
from fourslices.auditing.handmade.figures import common_rounding, printed_rounding
from fourslices.auditing.operands import Operand
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

AXIS_ROUNDING = 0.006
"""An axis may be shown to two decimals in one table, and in full in another."""


@dataclass(frozen=True, eq=False)
class ModelTable:
    """Cells that have a model each.

    Cell `cells[i]` is for the model `models[i]`: a proportion for each axis, which `axes[axis][i]` holds.
    """

    calc: Calculation
    cells: list[Address]
    axes: tuple[Sequence[Address], ...]
    models: Array

    def __str__(self) -> str:
        return place(self.area)

    @cached_property
    def area(self) -> Area:
        return around(self.cells)

    @cached_property
    def axis_cells(self) -> set[Address]:
        return set().union(*self.axes)

    @cached_property
    def formulas(self) -> list[Formula | None]:
        return [self.calc.formula(at) for at in self.cells]

    @cached_property
    def usual(self) -> Formula | None:
        """The formula that the most cells have."""
        return None if self.is_pasted else mode(filter(None, self.formulas))

    @cached_property
    def is_typed(self) -> Array:
        return np.array([formula is None for formula in self.formulas])

    @cached_property
    def is_pasted(self) -> bool:
        """Whether typed numbers, apart from 0, are as many as its formulas. If so, it is judged by its values."""
        return bool((~self.is_typed).sum() <= (self.is_typed & (self.numbers(self.calc)[:, 0] != 0)).sum())

    @cached_property
    def samples(self) -> list[Address]:
        """A few cells that hold formulas, unless it is pasted. Uneven shares keep them off its edges and diagonal."""
        cells = [] if self.is_pasted else self.where(self.formulas)
        return list(dict.fromkeys(cells[int(share * len(cells))] for share in (0.47, 0.13, 0.31, 0.71, 0.89) if cells))

    @cached_property
    def is_inside(self) -> Array:
        """Which models have no proportion at 0 or 1, where a likelihood is usually 0."""
        return np.asarray((self.models % 1 != 0).all(1))

    @cached_property
    def is_complete(self) -> bool:
        """Whether its formula stops where it does. If not, only part of a table has been found."""
        ways = [DOWN] * (self.area.rows > 1) + [RIGHT] * (self.area.columns > 1)
        beyond = (at for way in ways for at in (moved(min(self.cells), way, -1), moved(max(self.cells), way)))
        return self.usual not in map(self.calc.formula, beyond)

    def where(self, mask: Iterable[object]) -> list[Address]:
        return list(compress(self.cells, mask))

    @cached_property
    def is_usual(self) -> Array:
        return np.array([formula is self.usual for formula in self.formulas])

    def uses(self, *texts: str) -> bool:
        return self.usual is not None and self.usual.uses(*texts)

    @cached_property
    def log_base(self) -> float:
        """The base of its logarithms, or 0 if it holds none."""
        numbers = self.numbers(self.calc)
        if self.uses("EXP(", "10^") or not (self.uses("LN(", "LOG") or (numbers < 0).sum() > (numbers > 0).sum()):
            return 0
        is_natural = set(self.calc.using("EXP(")).difference(self.calc.using("LN(10)"))
        return 10 if self.calc.using("LOG") and not is_natural else np.e

    @cached_property
    def _places(self) -> tuple[Array, Array]:
        _, rows, columns = zip(*self.cells, strict=True)
        return np.array(rows) - self.area.row, np.array(columns) - self.area.column

    def numbers(self, calc: Calculation) -> Array:
        """A row for each cell and a column for each scenario."""
        return calc.read(self.area).numbers[self._places]

    def read(self, calc: Calculation) -> Array:
        """Its numbers, with any logarithms undone. A cell that is left as text stands for 0."""
        found = calc.read(self.area)
        numbers = found.numbers[self._places]
        if self.log_base:
            return np.asarray(np.fmax(self.log_base ** (numbers - np.fmax.reduce(numbers)), 0))
        return np.where(np.isnan(numbers) & ~found.is_error[self._places], 0, numbers)

    @cached_property
    def values(self) -> Array:
        return self.read(self.calc)[:, 0]

    @cached_property
    def rounding(self) -> Array:
        """How far each value may be from the exact one."""
        numbers = self.numbers(self.calc)[:, 0]
        unit = 2 * common_rounding(numbers) if self.uses("ROUND", "TRUNC") else 0
        rounding = printed_rounding(numbers) if self.is_pasted else np.full(len(numbers), unit)
        return np.fmax(rounding * self.values * np.log(self.log_base) if self.log_base else rounding, 0)

    def adds_up(self, *totals: float) -> bool:
        slack = 1e-9 + np.fmin(self.rounding @ (self.values != 0), 0.05 * np.array(totals))
        return not self.log_base and bool((abs(self.values.sum() - totals) < slack).any())

    def holding(self, numbers: Array) -> Operand:
        """What its area holds once its cells have these numbers, in a column for each scenario."""
        now = self.calc.read(self.area)
        whole = now.numbers.repeat(numbers.shape[1], 2)
        whole[self._places] = numbers
        return Operand(whole, now.texts)

    def scaled(self, calc: Calculation, factors: Array) -> Operand:
        """What its area holds once its values are multiplied by these factors."""
        numbers = self.numbers(calc)
        return self.holding(numbers + np.log(factors) / np.log(self.log_base) if self.log_base else numbers * factors)

    def fits(self, other: "ModelTable") -> bool:
        """Whether it has the same models, but for a slip."""
        if self.models.shape != other.models.shape:
            return False
        return bool((abs(self.models - other.models) < AXIS_ROUNDING).mean(0).min() > 0.6)
