"""Whether a grid suits the counts, and what to say if it does not."""

from collections.abc import Sequence

from fourslices.formula.expression import Expr
from fourslices.formula.functions import ABS, AND, MAX, OR, sum_of, total
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.beta import Beta, between
from fourslices.model.bayes.likelihood import within_range
from fourslices.model.bayes.sample import Sample
from fourslices.model.bayes.slices import FourSlices

_COARSE = 1.334
"""With a step of more standard deviations than this, P(higher) may err by over 0.02."""
_MISSED = 0.05
_OUTGROWN, _NEARLY_ALL = 3, 0.9987
"""With a step of this many standard deviations, or that much beyond an end, one value takes nearly everything."""
_TRUSTED_TOTAL = 1e-280
"""Products are lost below 1e-308, so a total near that is missing part of itself."""
_USE_FULL = "Use the full workbook, whose grid and formulas follow the counts."


class Fit:
    """Tests of a fixed grid against each group's curve: that its step is too wide, and that it ends too soon."""

    def __init__(self, scope: Scope, axes: Axes, curves: Sequence[Beta]) -> None:
        note = "Its step, and how much of each curve lies beyond its ends."
        scope, steps, missed = scope.section("Does the grid suit the counts?", note), [], []
        for axis, curve in zip(axes.each, curves, strict=True):
            own = scope.within(axis.role)
            steps.append(own.add("coarseness", own.phrase("The {} step, in sds"), axis.finest_step / curve.sd))
            inside = between(axis.start - axis.step / 2, axis.stop + axis.step / 2, curve.a, curve.b)
            missed.append(own.add("missed", "Probability beyond the ends", 1 - inside))
        self.is_coarse, self.misses = MAX(*steps) > _COARSE, MAX(*missed) > _MISSED
        self.is_poor = OR(self.misses, self.is_coarse)
        self.is_usable = AND(MAX(*steps) <= _OUTGROWN, MAX(*missed) < _NEARLY_ALL)


def check_not_outgrown(scope: Scope, samples: Sequence[Sample], axes: Axes, fit: Fit, slices: FourSlices) -> None:
    """Check that a plain workbook's grid, and the textbook's powers, can hold the counts."""
    in_range = (within_range(p, *sample.pooled) for p, sample in zip(axes.values, samples, strict=True))
    message = f"These counts have outgrown this grid. {_USE_FULL}"
    scope.check("outgrown", "The grid suits the counts", fit.is_usable, message, Stage.GRID)
    holds = AND(*in_range, slices.product.total / _TRUSTED_TOTAL > 1)
    message = f"These counts have outgrown the plain formulas. {_USE_FULL}"
    scope.check("underflow", "The formulas can hold the counts", holds, message, Stage.RANGE)


def check_underflow(scope: Scope, slices: FourSlices) -> None:
    """Check that the products are large enough to trust."""
    message = "The prior gives the data too little probability to compute with. Give weight to models nearer the data."
    holds = slices.product.total / _TRUSTED_TOTAL > 1
    scope.check("underflow", "The products have not underflowed", holds, message, Stage.PRODUCTS)


def check_sums(scope: Scope, slices: FourSlices) -> None:
    """Check that the prior and the posterior sum to 1, and that each slice's margins agree."""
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
