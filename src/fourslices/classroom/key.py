"""A grid's models, and anything that can be added up from a posterior's cells."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from fourslices.formula.expression import Array
from fourslices.model.bayes.axes import axis_name
from fourslices.model.solve import Solution

Counts = dict[str, int]
"""Each group's successes and trials by their result names, the treatment first."""
Quantity = Literal["treatment", "control", "difference", "proportion"]
DECIMALS = 12
"""Differences that should be equal are so only when rounded."""
LEAST = 10.0**-DECIMALS
"""A difference of at least this is above zero."""


@dataclass(frozen=True, eq=False)
class Models:
    """A grid and its prior. The axes are a column and a row, or for one proportion a column."""

    axes: tuple[Array, ...]
    prior: Array

    @classmethod
    def of(cls, solution: Solution) -> "Models":
        values = solution.values
        return cls(tuple(values[axis_name(role)] for role in solution.study.groups), values["slice_prior"])

    @property
    def subject(self) -> Quantity:
        """What the interval is for."""
        return "difference" if len(self.axes) == 2 else "proportion"

    @cached_property
    def quantities(self) -> dict[Quantity, Array]:
        """The value in each cell of all that a question can be about."""
        axes = [np.broadcast_to(axis, self.prior.shape).round(DECIMALS) for axis in self.axes]
        if len(axes) == 1:
            return {"proportion": axes[0]}
        return {"treatment": axes[0], "control": axes[1], "difference": (self.axes[0] - self.axes[1]).round(DECIMALS)}

    def distribution(self, quantity: Quantity, posterior: Array) -> tuple[Array, Array]:
        """Each distinct value, ascending, and its probability."""
        values, places = np.unique(self.quantities[quantity].ravel(), return_inverse=True)
        return values + 0.0, np.bincount(places, posterior.ravel())


@dataclass(frozen=True)
class Measure:
    """The probability of the cells within `bounds`, the difference's quantile at `level`, or for one proportion an
    end of the likeliest models that hold `level` between them."""

    kind: Literal["probability", "quantile", "lowest", "highest"]
    bounds: dict[Quantity, list[float]] = field(default_factory=dict)
    level: float = 0

    def of(self, models: Models, posterior: Array) -> float:
        if self.kind == "probability":
            for quantity, (low, high) in self.bounds.items():
                values = models.quantities[quantity]
                posterior = posterior * (values >= round(low, DECIMALS)) * (values <= round(high, DECIMALS))
            return float(posterior.sum())
        values, chances = models.distribution(models.subject, posterior)
        if self.kind == "quantile":
            return float(values[_reaching(chances, self.level)])
        descending = -np.sort(-chances)
        inside = values[chances >= descending[_reaching(descending, self.level)] - 1e-12]
        return float(inside.min() if self.kind == "lowest" else inside.max())


def _reaching(chances: Array, level: float) -> int:
    """The first place at which the running total reaches the level."""
    return min(int((chances.cumsum() < level - 1e-12).sum()), len(chances) - 1)
