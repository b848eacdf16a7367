"""The slices' figures as printed: the chapter's own decimals where they show enough, and otherwise a scale factor."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.formula.expression import Array
from fourslices.formula.functions import fixed

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TINY = 1e-290


@dataclass(frozen=True)
class Scale:
    """A table's figures are its values over a power of ten, to so many decimals."""

    power: int
    decimals: int

    @classmethod
    def of(cls, values: Array, decimals: Sequence[int], least: int, scaled: int) -> "Scale":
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

    @property
    def factor(self) -> str:
        return _ten_to(self.power)

    def no_finer_than(self, error: float) -> "Scale":
        """Without any digit that the error could change by 5 or more."""
        return Scale(self.power, max(0, min(self.decimals, self.power - _magnitude(2 * error))))

    def figure(self, value: float) -> str:
        return fixed(value / 10.0**self.power, self.decimals)

    def in_full(self, value: float) -> str:
        return f"{self.figure(value)} × {self.factor}" if self.power else self.figure(value)

    def term(self, value: float) -> str:
        """As part of a longer formula."""
        text = self.in_full(value)
        return f"({text})" if "×" in text else text

    def rounded(self, values: Array) -> Array:
        return np.asarray(np.floor(values / self.unit + 0.5 + 1e-9) * self.unit)


class Scientific(Scale):
    """Each figure has its own power of ten."""

    def figure(self, value: float) -> str:
        return typeset(f"{value:.{self.decimals}E}").replace(" ", "") if value > _TINY else "0"

    def rounded(self, values: Array) -> Array:
        return np.asarray(np.strings.mod(f"%.{self.decimals}E", values), float)


@dataclass(frozen=True)
class Scales:
    slices: dict[str, Scale]
    groups: tuple[Scale, ...] = ()
    """For each of two groups' own likelihoods."""


def scales_of(shown: Mapping[str, Array], groups: Sequence[Array], total: float) -> Scales:
    """Chapter 8 prints its slices to 8, 7, 9 and 3 decimals. `groups` are two groups' own likelihoods, or none.

    No slice is given a digit that the rounded figures before it could not supply. Where prior and data conflict, the
    cells that matter are tiny in both, and no one factor could show them.
    """
    own = tuple(Scale.of(each, (8,), 5, 7) for each in groups)
    prior = Scale.of(shown["prior"], (8,), 4, 6)
    product = Scale.of(shown["product"], (9,), 3, 4)
    if groups:
        error = (groups[0].max() * own[1].unit + groups[1].max() * own[0].unit) / 2
        likelihood = Scale.of(shown["likelihood"], (7, 8), 3, 6)
        likelihood = likelihood.no_finer_than(max(error, shown["likelihood"].max() / 1e5))
    else:
        # One table holds all four slices, so the products share the likelihoods' factor. It has room for more digits.
        likelihood = Scale.of(shown["likelihood"], range(7, 11), 4, 6)
        needed = likelihood.power - _magnitude(shown["product"].max()) + 3
        product = Scale(likelihood.power, needed if likelihood.power else max(needed, 9))
    posterior = Scale.of(shown["posterior"], (3, 6), 2, 3)

    redone = prior.rounded(shown["prior"]) * likelihood.rounded(shown["likelihood"])
    if abs(redone - shown["product"]).max() > 0.005 * total or (not groups and (prior.power or product.decimals > 12)):
        prior = likelihood = Scientific(0, 3)
        own = (Scientific(0, 3),) * len(groups)
        product = Scale(_magnitude(shown["product"].max()), 2) if groups else Scientific(0, 2)
    else:
        error = (shown["prior"] * likelihood.unit + shown["likelihood"] * prior.unit).max() / 2
        product = product.no_finer_than(min(max(error, shown["product"].max() / 3e4), 0.005 * total))
    return Scales({"prior": prior, "likelihood": likelihood, "product": product, "posterior": posterior}, own)


def follows(
    shown: Mapping[str, Array], scales: Mapping[str, Scale], redone: Mapping[str, Array], total: float
) -> Array:
    """Where a reader who works from the printed figures gets every printed figure, to its last digit.

    `redone` is what such a reader gets for the prior and the likelihood, and `total` is the products' total.
    """
    page = {name: scales[name].rounded(values) for name, values in shown.items()}
    steps = {
        **redone,
        "product": page["prior"] * page["likelihood"],
        "posterior": page["product"] / scales["product"].rounded(np.array([total])),
    }
    return np.asarray(np.logical_and.reduce([scales[name].rounded(each) == page[name] for name, each in steps.items()]))


def best_cells(posterior: Array, preferred: Array, count: int) -> list[tuple[int, int]]:
    """Cells to work by hand: of the most probable, the preferred ones first."""
    order = np.argsort(-posterior.round(12), axis=None, kind="stable").tolist()[: count + 10]
    worthwhile = posterior >= 0.02 * posterior.max()
    order.sort(key=lambda at: not (preferred.flat[at] and worthwhile.flat[at]))
    return [divmod(at, posterior.shape[1]) for at in order[:count]]


def typeset(figure: str) -> str:
    """A result as the workbook shows it, but with a power of ten in place of E notation."""
    if not (found := re.fullmatch(r"(-?[\d.]+)E([-+]\d+)", figure)):
        return figure
    return f"{found[1]} × {_ten_to(int(found[2]))}" if int(found[2]) else found[1]


def _ten_to(power: int) -> str:
    return "10" + str(power).translate(_RAISED)


def _magnitude(value: float) -> int:
    return math.floor(math.log10(max(value, _TINY)) + 1e-9)
