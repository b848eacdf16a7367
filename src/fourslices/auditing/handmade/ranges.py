"""Ranges of cells, read in one standard order, each number with the precision that it was given to."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from fourslices.auditing.engine import Address
from fourslices.auditing.handmade.live import Live
from fourslices.formula.expression import Array
from fourslices.xlsx.references import pattern
from fourslices.xlsx.sheet import Area

EXACT = 1e-8
_HALF = 0.505


@dataclass(frozen=True)
class Range:
    """`rows` and `columns` run in the order of the standard layout, which may be the reverse of the sheet's."""

    live: Live
    sheet: str
    rows: tuple[int, ...]
    columns: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @cached_property
    def addresses(self) -> list[Address]:
        return [(self.sheet, row, column) for row in self.rows for column in self.columns]

    def area(self, mask: Array | None = None) -> Area:
        whole = Area(self.sheet, min(self.rows), min(self.columns), *self.shape)
        return whole if mask is None else whole.around(mask[np.argsort(self.rows)][:, np.argsort(self.columns)])

    def along(self, rows: tuple[int, ...] | None = None, columns: tuple[int, ...] | None = None) -> "Range":
        return Range(self.live, self.sheet, rows or self.rows, columns or self.columns)

    def read(self) -> Array:
        """The numbers as they now are, with NaN for anything else."""
        return np.array([self.live.number(at) for at in self.addresses], float).reshape(self.shape)

    @cached_property
    def values(self) -> Array:
        """The numbers as the file has them."""
        return self.read()

    @cached_property
    def has_formula(self) -> Array:
        return np.array([at in self.live.formulas for at in self.addresses]).reshape(self.shape)

    @cached_property
    def is_pasted(self) -> bool:
        return bool(self.has_formula.sum() < 0.5 * np.isfinite(self.values).sum())

    @cached_property
    def patterns(self) -> Array:
        """A number for each formula that its copies share, and -1 where there is none."""
        numbers: dict[object, int] = {}
        cells = ((at, self.live.book.cell(*at).formula) for at in self.addresses)
        found = [
            numbers.setdefault(pattern(formula, *at[1:]), len(numbers)) if formula else -1 for at, formula in cells
        ]
        return np.array(found).reshape(self.shape)

    @cached_property
    def typical(self) -> list[Address]:
        """The cells that hold the commonest formula."""
        common = Counter(self.patterns[self.has_formula].tolist()).most_common(1)
        return [self.addresses[at] for at in np.flatnonzero(self.patterns == common[0][0])] if common else []

    @cached_property
    def sources(self) -> set[Address]:
        """All that a typical cell depends on."""
        return self.live.precedents(self.typical[len(self.typical) // 2 :][:1])

    @cached_property
    def rounding(self) -> Array:
        """Half a unit in the last place, for numbers that were rounded for print."""
        rounds = self.typical and "ROUND(" in (self.live.book.cell(*self.typical[0]).formula or "").upper()
        if not self.is_pasted and not rounds:
            # A lone typed number may be a rounded copy of the right one, if it has the digits to show it.
            return np.where(self.has_formula, 0, own_rounding(np.where(self.has_formula, 0, self.values), least=3))
        numbers = self.values[np.isfinite(self.values) & (self.values != 0) & (self.has_formula != self.is_pasted)]
        places = [_places(number) for number in numbers[:: 1 + len(numbers) // 2000].tolist()]
        if not any(decimals for decimals, _ in places):
            # Whole numbers are exact. But a table of nothing but zeros was rounded too far to say anything.
            return np.full(self.shape, _HALF * (not places))
        decimals, digits = (sorted(each, reverse=True) for each in zip(*places, strict=True))
        # The second largest, so that one misprint cannot set the precision of the rest.
        fixed = decimals[len(decimals) > 3]
        # A table is rounded to so many decimals or so many digits. The wrong one of the two allows less.
        with np.errstate(all="ignore"):
            by_digits = _HALF * 10 ** (np.floor(np.log10(abs(self.values))) - digits[0] + 1)
        # Among full-precision numbers, a short one was cut by the program that saved it.
        cut = own_rounding(self.values, least=5) if digits[0] >= 14 else 0
        return np.asarray(np.fmax(np.fmax(by_digits, cut), _HALF * 10.0**-fixed))


def _places(number: float) -> tuple[int, int]:
    _, digits, exponent = Decimal(f"{number:.15g}").normalize().as_tuple()
    return max(0, -int(exponent)), len(digits)


def own_rounding(values: Array, least: int = 1) -> Array:
    """Half a unit in each number's own last place, where it has at least so many digits."""
    rounding = np.zeros(values.shape)
    for at in zip(*np.nonzero(np.isfinite(values) & (values != 0)), strict=True):
        decimals, digits = _places(values[at])
        rounding[at] = _HALF * 10.0**-decimals * (digits >= least and decimals > 0)
    return rounding


def mismatch(actual: Array, rounding: Array, expected: Array) -> Array:
    """Where the expected number is unknown, because of a fault upstream, nothing is held against the cell."""
    return np.asarray(np.isfinite(expected) & ~(abs(actual - expected) <= rounding + EXACT * abs(expected) + 1e-300))


def best_scale(actual: Array, rounding: Array, expected: Array) -> float:
    """The constant factor that the most cells agree on, each within its rounding. 1 wins a tie."""
    usable = np.isfinite(actual) & (expected > 1e-290)
    if not (usable & (actual > rounding)).any():
        # Any factor will do that leaves every cell too small to show.
        return min(1.0, float(rounding.max() / expected[usable].max())) if usable.any() and rounding.any() else 1.0
    slack = (rounding + EXACT * abs(actual) / 2)[usable]
    low, high = (actual[usable] - slack) / expected[usable], (actual[usable] + slack) / expected[usable]
    trials = np.append(low[low > 0], 1.0)
    agreeing = np.sort(low).searchsorted(trials, "right") - np.sort(high).searchsorted(trials)
    if agreeing[-1] == agreeing.max() or agreeing.max() == 1 < len(low) - 1:
        return 1.0
    start = trials[agreeing.argmax()]
    return float((start + high[(low <= start) & (high >= start)].min()) / 2)


def agreement(cells: Range, expected: Array, *, scaled: bool = True) -> float:
    """The share of the cells that say anything which match, up to a constant factor if `scaled`."""
    expected = expected * (best_scale(cells.values, cells.rounding, expected) if scaled else 1)
    telling = (
        np.isfinite(cells.values)
        & np.isfinite(expected)
        & (np.maximum(abs(cells.values), abs(expected)) > cells.rounding)
    )
    return float((telling & ~mismatch(cells.values, cells.rounding, expected)).sum() / max(telling.sum(), 1))
