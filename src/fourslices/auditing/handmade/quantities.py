"""The closed list of what a result may be. The first axis's proportion is `x`, and the second's is `y`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fourslices.formula.expression import Array

VARIABLES: dict[str, Callable[[Array, Array], Any]] = {
    "x": lambda x, y: x,
    "y": lambda x, y: y,
    "x - y": np.subtract,
    "y - x": lambda x, y: y - x,
    "|x - y|": lambda x, y: abs(x - y),
    "x / y": lambda x, y: np.where(x == y, 1, np.fmin(x / y, 1e9)),
    "y / x": lambda x, y: VARIABLES["x / y"](y, x),
    "x²": lambda x, y: x * x,
    "y²": lambda x, y: y * y,
    "max(x - y, 0)": lambda x, y: np.fmax(x - y, 0),
    "max(y - x, 0)": lambda x, y: np.fmax(y - x, 0),
}
LINEAR = ("x", "y", "x - y", "y - x")
"""The variables whose spreads and modes are listed, and which a label can name."""
FINE_GRID = 1700
"""More models than this are too many to put all the probability on each in turn."""
_RANGED = ("x - y", "x", "y", "|x - y|", "x / y")
"""The variables whose intervals are listed."""
SIGNS = {">": (1e-9, np.inf), "≥": (0, np.inf), "=": (0, 0), "<": (-np.inf, -1e-9), "≤": (-np.inf, 0)}
"""For each comparison, the interval about its bound."""


def values_of(variable: str, models: Array) -> Array:
    return np.asarray(VARIABLES[variable](models[:, 0], models[:, -1]).round(10) + 0)


def variables_for(models: Array, among: Iterable[str]) -> list[str]:
    return [each for each in among if models.shape[1] == 2 or "y" not in each]


class Quantity(NamedTuple):
    """A statistic of a variable. A probability, or odds, is that of `low` to `high`; a quantile is at `share`."""

    statistic: str
    variable: str = "x"
    low: float = -np.inf
    high: float = np.inf
    share: float = 0.5

    def mask(self, models: Array) -> Array:
        values = values_of(self.variable, models)
        return (values >= self.low) & (values <= self.high)

    def of(self, models: Array, weights: Array) -> Array:
        """Its value under each column of weights, which add up to 1."""
        statistic, values = self.statistic, values_of(self.variable, models)
        if statistic in ("probability", "odds"):
            chance = weights[self.mask(models)].sum(0)
            found = chance / (1 - chance) if statistic == "odds" else chance
        elif statistic in ("mode", "quantile"):
            distinct, masses = distribution(values, weights)
            found = distinct[(masses if statistic == "mode" else masses.cumsum(0) >= self.share - 1e-12).argmax(0)]
        elif statistic == "likeliest model's value":
            found = values[weights.argmax(0)]
        elif statistic == "mean":
            found = values @ weights
        else:
            found = (values**2 @ weights - (values @ weights) ** 2) ** (1 if statistic == "variance" else 0.5)
        return np.asarray(found)

    def __str__(self) -> str:
        if self.statistic == "quantile":
            return f"the {100 * self.share:.4g}% point of {self.variable}"
        if self.statistic not in ("probability", "odds"):
            return f"the {self.statistic} of {self.variable}"
        return f"{'P' if self.statistic == 'probability' else 'the odds of '}({self.condition})"

    @property
    def condition(self) -> str:
        for sign, ends in SIGNS.items():
            if self.variable == "x - y" and ends == (self.low, self.high):
                return f"x {sign} y"
        if self.low == self.high:
            return f"{self.variable} = {self.low:.6g}"
        if self.high == np.inf:
            return f"{self.variable} ≥ {self.low:.6g}"
        if self.low == -np.inf:
            return f"{self.variable} ≤ {self.high:.6g}"
        return f"{self.low:.6g} ≤ {self.variable} ≤ {self.high:.6g}"


def probability(variable: str, sign: str, bound: float = 0) -> Quantity:
    low, high = (round(bound + end, 10) for end in SIGNS[sign])
    return Quantity("probability", variable, low, high)


def distribution(values: Array, weights: Array) -> tuple[Array, Array]:
    """The distinct values, ascending, and the weight of each."""
    order = values.argsort(kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return distinct, np.add.reduceat(weights[order], starts)


def listed(models: Array, weights: Array) -> Iterator[tuple[Quantity, Array]]:
    """Each listed quantity that has no number to fit, with its values. Of two alike, the plainer is first.

    A fine grid has too many ratios to list, so there they are left to `fitting`.
    """
    plain = [probability("x - y", sign) for sign in SIGNS if models.shape[1] == 2]
    plain += [each._replace(statistic="odds") for each in plain]
    plain += [Quantity("mean", variable) for variable in variables_for(models, VARIABLES)]
    for statistic in ("variance", "standard deviation", "mode", "likeliest model's value"):
        plain += [Quantity(statistic, variable) for variable in variables_for(models, LINEAR)]
    yield from ((quantity, quantity.of(models, weights)) for quantity in plain)
    for variable in variables_for(models, _RANGED[:-1] if len(models) > FINE_GRID else _RANGED):
        distinct, masses = distribution(values_of(variable, models), weights)
        for sign, chances in (("=", masses), ("≤", masses.cumsum(0)), ("≥", masses[::-1].cumsum(0)[::-1])):
            yield from zip((probability(variable, sign, value) for value in distinct.tolist()), chances, strict=True)


def fitting(models: Array, weights: Array, response: Array) -> Iterator[Quantity]:
    """The intervals and the quantiles that may give this response."""
    for variable in variables_for(models, _RANGED):
        distinct, masses = distribution(values_of(variable, models), weights[:, :1])
        sums = np.append(0, masses.cumsum())
        ends = sums.searchsorted(sums + response[0] - 1e-11).clip(1, len(distinct))
        for start in np.flatnonzero(abs(sums[ends] - sums - response[0])[:-1] < 1e-10)[:9]:
            high = distinct[ends[start] - 1] if ends[start] < len(distinct) else np.inf
            yield Quantity("probability", variable, distinct[start] if start else -np.inf, high)
    for variable in variables_for(models, (*LINEAR, "x / y", "y / x")):
        values = values_of(variable, models)[:, None]
        below, reached = (((values < response + nudge) * weights).sum(0) for nudge in (-1e-9, 1e-9))
        if below.max() < reached.min():
            for step in (0.05, 0.025, 0.005, 1e-9):
                yield Quantity("quantile", variable, share=round((below.max() + reached.min()) / 2 / step) * step)
