"""What every prior brings: its inputs, its slice, its checks, its wording and, if it has them, its curves."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from fourslices.formula.expression import Block, Blocks, Expr, Term, term
from fourslices.formula.functions import MIN, largest
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.beta import Beta, updated
from fourslices.model.bayes.likelihood import LOG_ZERO, from_log
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.rates import Rates
from fourslices.model.results.reading import Null, PointMass, PosteriorReading


class PriorSlice(NamedTuple):
    """The first slice's formula, and what stands around it."""

    cells: Expr
    how: str
    """How a cell is made."""
    outside: Blocks = ()
    """Each group's factor, to stand outside its axis."""
    beneath: Blocks = ()
    """Single cells that the formula reads, to stand under the slice."""
    weights: Block | None = None
    """An input with a cell for each model."""


class Density(NamedTuple):
    """A prior's density at each model: the product of `factors`, times the exponential of `log`.

    It may leave out a constant, as long as the prior's `apart` and `together` leave out the same one.
    """

    factors: Blocks
    log: Term
    outside: Blocks = ()


def over_largest(scope: Scope, log: Expr) -> tuple[Block, Block]:
    """From a prior's log density along a grid, its density over the largest, and the log of that largest."""
    logs = scope.add("log_density", "Log density", log)
    peak = scope.add("log_density_peak", "Largest log density", largest(logs))
    message = "The prior is 0 all over this grid, since it gives no weight to 0 or 1. Add values between them."
    scope.check("prior_on_grid", scope.phrase("The {} prior is not all 0"), peak > LOG_ZERO / 2, message, Stage.RANGE)
    return scope.add("relative_density", "Density over its largest", from_log(logs - peak)), peak


class Prior(ABC):
    """What is believed before the data."""

    is_flat: Expr = term(0)
    """A test, that every rate starts out equally likely."""

    def __init__(self, scope: Scope, rates: Rates) -> None:
        self.scope, self.rates, self.samples = scope, rates, rates.samples

    @cached_property
    def posteriors(self) -> tuple[Beta, ...]:
        """The curves that an automatic grid follows, and that a fixed one is held against."""
        return tuple(updated(self.scope.within("flat"), sample, 1, 1) for sample in self.samples)

    @abstractmethod
    def words(self) -> Term:
        """What the prior is, in terms of its inputs."""

    @abstractmethod
    def on_grid(self, axes: Axes) -> PriorSlice:
        """The first slice."""

    def curves(self) -> PosteriorReading | None:
        """The results with no grid, if it has any."""
        return None

    def conflict(self, slices: FourSlices) -> Expr:
        """A test, that the prior predicted the data a hundred times worse than a flat one on its grid."""
        return slices.product.total * (100 * math.prod(slices.prior.cells.shape)) < slices.likelihood.total


class SmoothPrior(Prior):
    """A prior with a density, which can therefore share its probability with a point mass at equality."""

    @abstractmethod
    def apart(self, axes: Axes) -> Density:
        """Its density at each model."""

    @abstractmethod
    def together(self, axes: Axes) -> Density:
        """The density along the null hypothesis's own models."""

    def null(self) -> Null | None:
        """The null hypothesis, weighed against this prior. The textbook's formulas cannot, so they have no curves."""
        return None

    def read(self, tie: PointMass) -> PosteriorReading:
        """The results with no grid, allowing for any point mass."""
        raise NotImplementedError

    def curves(self, p_equal: Callable[[Expr], Expr] | None = None) -> PosteriorReading | None:
        """The same, with the Bayes factor. A testing prior gives `p_equal`, which takes that factor's log."""
        if not (null := self.null()):
            return None
        scope = self.scope.section("The Bayes factor", "How many times likelier the data are if the null holds.")
        factor = from_log(MIN(null.log_bayes_factor, 700))
        factor = scope.add("bayes_factor_equal", "Bayes factor for equality", factor, "amount")
        tie = PointMass()
        if p_equal:
            tie = PointMass(
                scope.add("continuous_p_equal", "P(equal)", p_equal(null.log_bayes_factor), "probability"), null
            )
        return self.read(tie)._replace(bayes_factor=factor)
