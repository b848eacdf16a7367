"""The slices' figures as printed: the chapter's own decimals where they show enough, and otherwise a scale factor."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.formula.expression import Array
from fourslices.formula.functions import fixed

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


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

    def no_finer_than(self, error: float) -> "Scale":
        """Without any digit that the error could change by 5 or more."""
        return Scale(self.power, max(0, min(self.decimals, self.power - _magnitude(2 * error))))

    @property
    def factor(self) -> str:
        return "10" + str(self.power).translate(_RAISED)

    def figure(self, value: float) -> str:
        return fixed(value / 10.0**self.power, self.decimals)

    def in_full(self, value: float) -> str:
        return f"{self.figure(value)} × {self.factor}" if self.power else self.figure(value)

    def term(self, value: float) -> str:
        """As part of a longer formula."""
        return f"({self.in_full(value)})" if self.power else self.figure(value)

    def rounded(self, values: Array) -> Array:
        return np.asarray(np.floor(values / self.unit + 0.5 + 1e-9) * self.unit)


def typeset(figure: str) -> str:
    """A result as the workbook shows it, but with a power of ten in place of E notation."""
    digits, _, power = figure.partition("E")
    return f"{digits} × {Scale(int(power), 0).factor}" if re.fullmatch(r"-?[\d.]+E[-+]\d+", figure) else figure


def _magnitude(value: float) -> int:
    return math.floor(math.log10(max(value, 1e-290)) + 1e-9)


def scales_of(slices: Mapping[str, Array], first: Array, second: Array) -> dict[str, Scale]:
    """Chapter 8 prints its slices to 8, 7, 9 and 3 decimals. `first` and `second` are the groups' likelihoods.

    No slice is given a digit that the rounded figures before it could not supply.
    """
    prior = Scale.of(slices["prior"], (8,), 4, 6)
    error = (first.max() * group_scale(second).unit + second.max() * group_scale(first).unit) / 2
    likelihood = Scale.of(slices["likelihood"], (7, 8), 3, 6).no_finer_than(error)
    error = (slices["prior"] * likelihood.unit + slices["likelihood"] * prior.unit).max() / 2
    return {
        "prior": prior,
        "likelihood": likelihood,
        "product": Scale.of(slices["product"], (9,), 3, 4).no_finer_than(error),
        "posterior": Scale.of(slices["posterior"], (3, 6), 2, 3),
    }


def column_scales(slices: Mapping[str, Array]) -> dict[str, Scale]:
    """For one proportion. Its one table has room for more decimals, and the products share the likelihoods' factor."""
    prior = _to_digits(slices["prior"], 0, 8)
    likelihood = Scale.of(slices["likelihood"], range(7, 11), 4, 6)
    error = (slices["prior"] * likelihood.unit + slices["likelihood"] * prior.unit).max() / 2
    return {
        "prior": prior,
        "likelihood": likelihood,
        "product": _to_digits(slices["product"], likelihood.power, 0 if likelihood.power else 9).no_finer_than(error),
        "posterior": _to_digits(slices["posterior"], 0, 3, digits=2),
    }


def _to_digits(values: Array, power: int, decimals: int, digits: int = 4) -> Scale:
    return Scale(power, max(decimals, min(power - _magnitude(values.max()) + digits - 1, 20)))


def group_scale(likelihood: Array) -> Scale:
    return Scale.of(likelihood, (8,), 5, 7)


def follows(
    slices: Mapping[str, Array], scales: Mapping[str, Scale], redone: Mapping[str, Array], total: Array
) -> Array:
    """Where a reader who works from the printed figures gets every printed figure, to its last digit.

    `redone` is what such a reader gets for the prior and the likelihood, and `total` is the products' total.
    """
    page = {name: scales[name].rounded(values) for name, values in slices.items()}
    steps = {
        **redone,
        "product": page["prior"] * page["likelihood"],
        "posterior": page["product"] / scales["product"].rounded(total),
    }
    return np.asarray(np.logical_and.reduce([scales[name].rounded(each) == page[name] for name, each in steps.items()]))


def best_cells(posterior: Array, preferred: Array, count: int) -> list[tuple[int, int]]:
    """Cells to work by hand: of the most probable, the preferred ones first."""
    order = np.argsort(-posterior.round(12), axis=None, kind="stable").tolist()[: count + 10]
    worthwhile = posterior >= 0.02 * posterior.max()
    order.sort(key=lambda at: not (preferred.flat[at] and worthwhile.flat[at]))
    return [divmod(at, posterior.shape[1]) for at in order[:count]]
