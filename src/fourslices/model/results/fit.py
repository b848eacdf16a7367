"""Whether a grid suits the counts, and what to say if it does not."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourslices.formula.expression import Expr
from fourslices.formula.functions import ABS, AND, BETADIST, MAX, MEDIAN, SQRT, sum_of, total
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.beta import Beta
from fourslices.model.bayes.likelihood import within_range
from fourslices.model.bayes.sample import Sample
from fourslices.model.bayes.slices import FourSlices

_COARSE = 1.334
"""With a step of more standard deviations than this, P(higher) may err by over 0.02."""
_MISSED = 0.05
_OUTGROWN = 3
"""With a step of this many standard deviations, or an end this far short, one value takes nearly everything."""
_TRUSTED_TOTAL = 1e-280
"""Products are lost below 1e-308, so a total near that is missing part of itself."""
_USE_FULL = "Use the full workbook, whose grid and formulas follow the counts."


@dataclass(frozen=True, eq=False)
class Fit:
    """Two tests of a fixed grid: that its step is too wide, and that it ends too soon."""

    is_coarse: Expr
    misses: Expr


def fit_to_curves(scope: Scope, samples: Sequence[Sample], axes: Axes, curves: Sequence[Beta]) -> Fit:
    scope = scope.section(
        "Does the grid suit the counts?", "Its step, and how much of each curve lies beyond its ends."
    )
    steps, missed = [], []
    for sample, axis, curve in zip(samples, axes.each, curves, strict=True):
        own = scope.within(axis.role)
        steps.append(own.add("coarseness", sample.titled("Step, in standard deviations"), axis.finest_step / curve.sd))
        below = BETADIST(MEDIAN(0, axis.start - axis.step / 2, 1), curve.a, curve.b)
        above = 1 - BETADIST(MEDIAN(0, axis.stop + axis.step / 2, 1), curve.a, curve.b)
        missed.append(own.add("missed", "Probability beyond the ends", below + above))
    return Fit(MAX(*steps) > _COARSE, MAX(*missed) > _MISSED)


def fit_plainly(scope: Scope, samples: Sequence[Sample], axes: Axes, slices: FourSlices) -> Fit:
    """Hold the grid against each group's rate and standard error.

    Counts that the grid or the powers cannot hold fail a check.
    """
    scope = scope.section(
        "Does the grid suit the counts?", "Its step and its ends, against each rate's standard error."
    )
    steps, beyond, in_range = [], [], []
    for sample, axis in zip(samples, axes.each, strict=True):
        own, counts = scope.within(axis.role), sample.pooled
        trials = counts.successes + counts.failures
        rate = own.add(
            "rate", sample.titled("Rate, with one more of each outcome"), (counts.successes + 1) / (trials + 2)
        )
        error = own.add("rate_error", "Its standard error", SQRT(rate * (1 - rate) / (trials + 3)))
        steps.append(own.add("coarseness", "Step, in standard errors", axis.finest_step / error))
        gap = MAX(axis.start - rate, rate - axis.stop) - axis.step / 2
        beyond.append(own.add("beyond", "How far beyond the grid it is, in standard errors", gap / error))
        in_range.append(within_range(axis.values, counts.successes, counts.failures))
    holds = MAX(*steps, *beyond) <= _OUTGROWN
    scope.check(
        "outgrown", "The grid suits the counts", holds, f"These counts have outgrown this grid. {_USE_FULL}", Stage.GRID
    )
    product = slices.product.total
    holds = AND(*in_range, product / _TRUSTED_TOTAL > 1)
    message = f"These counts have outgrown the plain formulas. {_USE_FULL}"
    scope.check("underflow", "The formulas can hold the counts", holds, message, Stage.RANGE)
    return Fit(MAX(*steps) > _COARSE, MAX(*beyond) > -1)


def check_underflow(scope: Scope, slices: FourSlices) -> None:
    message = "The prior gives the data too little probability to compute with. Give weight to models nearer the data."
    product = slices.product.total
    scope.check("underflow", "The products have not underflowed", product / _TRUSTED_TOTAL > 1, message, Stage.PRODUCTS)


def check_sums(scope: Scope, slices: FourSlices) -> None:
    scope = scope.section("Do the slices add up?", "The checks read these.")

    def agree(name: str, label: str, ratios: list[Expr], fault: str) -> None:
        gap = scope.add(f"{name}_gap", f"{label}: the gap", sum_of(*(ABS(ratio - 1) for ratio in ratios)))
        scope.check(name, label, gap < 1e-9, f"{fault}. A formula may have been typed over.", Stage.SUMS)

    for each in (slices.prior, slices.posterior):
        agree(f"{each.name}_total", f"The {each.name} sums to 1", [each.total], f"The {each.name} does not sum to 1")
    if len(slices.prior.sums) == 2:
        ratios: list[Expr] = [
            scope.add(
                f"{each.name}_margins",
                f"{each.cells.label}: margins over total",
                sum_of(*map(total, each.sums)) / 2 / each.total,
            )
            for each in slices
        ]
        agree("margins", "Each slice's margins agree", ratios, "A slice's margins do not agree")
