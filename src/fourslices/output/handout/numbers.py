"""The slices' figures as printed: the chapter's own decimals where they show enough, and otherwise a scale factor."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourslices.formula.expression import Array, BlockValues
from fourslices.formula.functions import fixed
from fourslices.output.figures import formatted

DIGITS, RAISED = "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_TINY = 1e-290
_PERCENT = '[=0]0.0%;[<0.000001]"under 0.0001%";[<0.001]0.0000%;[>0.999999]"over 99.9999%";[>0.999]0.0000%;0.0%'


class Notation(NamedTuple):
    """A table's figures are its values over a power of ten, to so many decimals."""

    power: int
    decimals: int

    @classmethod
    def of(cls, values: Array, decimals: Sequence[int], least: int, scaled: int) -> "Notation":
        """The first of `decimals` that shows `least` digits of the largest value, and one more of the total.

        If none does, a factor is taken out that leaves `scaled` digits of the largest.
        """
        for each in decimals:
            if each + _magnitude(min(values.max(), values.sum() / 10)) + 1 >= least:
                return cls(0, each)
        return cls(_magnitude(values.max()), scaled - 1)

    @property
    def unit(self) -> float:
        """What 1 in the last digit stands for."""
        return 10.0 ** (self.power - self.decimals)

    def caption(self, what: str = "figure") -> str:
        """The sentence that states its factor, if it has one."""
        return f"Multiply each {what} by {_ten_to(self.power)}." if self.power else ""

    def no_finer_than(self, error: float) -> "Notation":
        """Without any digit that the error could change by 5 or more."""
        return Notation(self.power, max(0, min(self.decimals, self.power - _magnitude(2 * error))))

    def figure(self, value: float) -> str:
        return fixed(value / 10.0**self.power, self.decimals)

    def in_full(self, value: float) -> str:
        """With its factor, from which no line break may part it."""
        return f"{self.figure(value)}\u00a0×\u00a0{_ten_to(self.power)}" if self.power else self.figure(value)

    def term(self, value: float) -> str:
        """As part of a longer formula."""
        text = self.in_full(value)
        return f"({text})" if "×" in text else text

    def rounded(self, values: Array | float) -> Array:
        return np.asarray(np.floor(values / self.unit + 0.5 + 1e-9) * self.unit)


class Scientific(Notation):
    """Each figure has its own power of ten."""

    def figure(self, value: float) -> str:
        return typeset(f"{value:.{self.decimals}E}").replace(" ", "") if value > _TINY else "0"

    def rounded(self, values: Array | float) -> Array:
        return np.asarray(np.strings.mod(f"%.{self.decimals}E", values), float)


def notations_of(shown: BlockValues, groups: Sequence[Array], total: float) -> list[Notation]:
    """How to print each of the four slices, and then each of `groups`: two groups' own likelihoods, or none.

    Chapter 8 prints its slices to 8, 7, 9 and 3 decimals. No slice is given a digit that the rounded figures before it
    could not supply. Where prior and data conflict, the cells that matter are tiny in both, and no one factor could
    show them: that is so when the rounded figures would put a cell of the posterior out by over 0.005.

    Whatever the rounding before it, a likelihood keeps at most five digits, and a product four or five.
    """
    priors, likelihoods, products, posteriors = shown.values()
    own = [Notation.of(each, [8], 5, 7) for each in groups]
    prior, product = Notation.of(priors, [8], 4, 6), Notation.of(products, [9], 3, 4)
    if groups:
        error = (groups[0].max() * own[1].unit + groups[1].max() * own[0].unit) / 2
        likelihood = Notation.of(likelihoods, [7, 8], 3, 6).no_finer_than(max(error, likelihoods.max() / 1e5))
    else:
        # One table holds all four slices, so the products share the likelihoods' factor. It has room for more digits.
        likelihood = Notation.of(likelihoods, range(7, 11), 4, 6)
        needed = likelihood.power - _magnitude(products.max()) + 3
        product = Notation(likelihood.power, needed if likelihood.power else max(needed, 9))

    redone = prior.rounded(priors) * likelihood.rounded(likelihoods)
    if abs(redone - products).max() > 0.005 * total or (not groups and (prior.power or product.decimals > 12)):
        prior = likelihood = Scientific(0, 3)
        own = [prior] * len(groups)
        product = Notation(_magnitude(products.max()), 2) if groups else Scientific(0, 2)
    else:
        error = (priors * likelihood.unit + likelihoods * prior.unit).max() / 2
        product = product.no_finer_than(min(max(error, products.max() / 3e4), 0.005 * total))
    return [prior, likelihood, product, Notation.of(posteriors, [3, 4, 6], 2, 3), *own]


def percent(chance: float) -> str:
    """A sum of cells, which is never rounded to 0% or 100%."""
    return formatted(chance, _PERCENT)


def typeset(figure: str) -> str:
    """A result as the workbook shows it, but with a power of ten in place of E notation."""
    if not (found := re.fullmatch(r"(-?[\d.]+)E([-+]\d+)", figure)):
        return figure
    return f"{found[1]} × {_ten_to(int(found[2]))}" if int(found[2]) else found[1]


def round_step(least: float) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= least)


def _ten_to(power: int) -> str:
    return "10" + str(power).translate(str.maketrans(DIGITS, RAISED))


def _magnitude(value: float) -> int:
    return math.floor(math.log10(max(value, _TINY)) + 1e-9)
