"""The right slices for a student's counts, and anything that can be added up from a posterior's cells."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from fourslices.auditing.handmade.quantities import distribution
from fourslices.formula.expression import Array, Values
from fourslices.model.bayes.axes import axis_name
from fourslices.model.bayes.slices import SLICES
from fourslices.model.solve import unchecked
from fourslices.output.summary import COUNTS
from fourslices.output.views import Bounds
from fourslices.study.prior import Cells
from fourslices.study.spec import Study

Counts = dict[str, int]
"""Each group's successes and trials by their result names, the treatment first."""
DECIMALS = 12
"""Differences that should be equal are so only when rounded."""
LEAST = 10.0**-DECIMALS
"""A difference of at least this is above zero."""


class Key:
    """The right figures for one study: its axes, its slices and any result.

    The model's checks are not run, since the class's study has passed them.
    """

    def __init__(self, study: Study) -> None:
        self.study, self.solution = study, unchecked(study)
        values = self.values = self.solution.values
        self.counts = {name: int(values.item(name)) for name in (COUNTS if study.control else ("successes", "trials"))}
        self.slices = {name: values[f"slice_{name}"] for name in SLICES}
        self.posterior = self.slices["posterior"]
        self.axes = [values[axis_name(role)] for role in study.groups]
        """A column and a row, or for one proportion a column."""
        self.subject = "difference" if study.control else "proportion"
        """The quantity that the interval is for."""
        quantities = dict(zip(study.groups, self.axes, strict=True)) | {self.subject: self.axes[0] - sum(self.axes[1:])}
        self.quantities = {
            name: np.broadcast_to(values, self.posterior.shape).round(DECIMALS).ravel() + 0.0
            for name, values in quantities.items()
        }
        """What a question may bound, cell by cell: each group's proportion, and the subject."""

    def supposing(self, figures: Cells) -> Values:
        """Every result as it would be with these counts or slices in place of the right ones."""
        axes = dict(zip(map(axis_name, self.study.groups), self.axes, strict=True))
        return Values(self.values.blocks, {**self.values.given, **axes, **figures})


@dataclass(frozen=True)
class Measure:
    """What a usual question asks for.

    That is the probability of the cells within `bounds`, the difference's quantile at `level`, or for one proportion
    an end of the likeliest models that hold `level` between them.
    """

    kind: Literal["probability", "quantile", "lowest", "highest"]
    bounds: Bounds = field(default_factory=dict)
    level: float = 0

    def of(self, key: Key, posterior: Array) -> float:
        """Add it up from this posterior, which may be a student's own."""
        chances = posterior.ravel()
        if self.kind == "probability":
            for quantity, ends in self.bounds.items():
                values, (low, high) = key.quantities[quantity], np.round(ends, DECIMALS)
                chances = chances * (low <= values) * (values <= high)
            return float(chances.sum())
        values, chances = distribution(key.quantities[key.subject], chances)
        ordered = chances if self.kind == "quantile" else -np.sort(-chances)
        reached = (ordered.cumsum()[:-1] < self.level - LEAST).sum()
        if self.kind == "quantile":
            return float(values[reached])
        return float(values[chances >= ordered[reached] - LEAST][0 if self.kind == "lowest" else -1])
