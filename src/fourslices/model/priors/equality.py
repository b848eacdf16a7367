"""A testing prior: a probability that the null hypothesis is exactly true, and another prior if it is not."""

from fourslices.formula.expression import Expr, Term
from fourslices.formula.functions import (
    AND,
    IF,
    LN,
    MAX,
    MIN,
    flag,
    join,
    logistic,
    product_of,
    total,
)
from fourslices.formula.scope import Stage
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.priors.prior import Prior, PriorSlice, SmoothPrior
from fourslices.model.results.reading import PosteriorReading
from fourslices.study import inputs

_TINY = 1e-300
_HOW = "the null hypothesis's models share the probability of equality, and the other models share the rest"
_NO_NULL = "The testing prior needs the null hypothesis on the grid: give it one step, and values in common."
_NO_OTHERS = "The prior gives no weight to any model but the null hypothesis's: add values between 0 and 1."


class WithEquality(Prior):
    """Any smooth prior, with a point mass at equality."""

    def __init__(self, otherwise: SmoothPrior) -> None:
        super().__init__(otherwise.scope, otherwise.rates)
        self.otherwise, self.equal = otherwise, self.scope.input(inputs.PRIOR_EQUAL)
        self.posteriors = otherwise.posteriors

    def words(self) -> Term:
        return join(
            "a probability of ", self.equal, f" that {self.rates.null_words}; otherwise, ", self.otherwise.words()
        )

    def after(self, log_odds_ratio: Expr) -> Expr:
        """The probability of equality, once its odds have been multiplied by the exponential of this."""
        return logistic(log_odds_ratio + LN(self.equal / (1 - self.equal)))

    def on_grid(self, axes: Axes) -> PriorSlice:
        note = "The null hypothesis's models share its probability. An automatic grid holds only its part of each case."
        scope = self.scope.section("Testing prior", note)
        is_null = self.rates.null_models(scope, axes)
        apart, together = self.otherwise.apart(axes), self.otherwise.together(axes)
        on = scope.add(
            "diagonal_weight", "Weight of the equal models", total(product_of(is_null * 1, *together.factors))
        )
        off = scope.add("off_diagonal_weight", "Weight of the others", total(product_of(1 - is_null, *apart.factors)))
        share: Expr = self.equal
        if not axes.is_listed:
            # An automatic grid is only a window, so `share` is P(equal) given that the truth is inside it. A sum of
            # densities becomes a mass when multiplied by the step: once more for the others than for the null models.
            inside = LN(MAX(on, _TINY)) + together.log - LN(MAX(off, _TINY) * axes.larger_step) - apart.log
            in_window = self.after(scope.add("window_log_ratio", "Log of the two cases' shares in the window", inside))
            share = axes.if_fixed(self.equal, IF(MIN(on, off) > 0, in_window, flag(on > 0)))
            share = scope.add("diagonal_share", "The equal models' share", share)
        on_factor = scope.add("diagonal_factor", "Equal: share over weight", share / MAX(on, _TINY), named=True)
        off_factor = scope.add("off_diagonal_factor", "Others: the same", (1 - share) / MAX(off, _TINY), named=True)
        holds = axes.if_fixed(AND(axes.steps_are_equal.equals(1), on > 0), 1)
        scope.check("diagonal", "The grid holds the null hypothesis", holds, _NO_NULL, Stage.RANGE)
        scope.check("others", "The grid holds other models", axes.if_fixed(off > 0, 1), _NO_OTHERS, Stage.RANGE)
        cells = IF(is_null, product_of(on_factor, *together.factors), product_of(off_factor, *apart.factors))
        return PriorSlice(cells, _HOW, apart.outside, beneath=(on, off, on_factor, off_factor))

    def curves(self) -> PosteriorReading | None:
        return self.otherwise.curves(self.after)

    def conflict(self, slices: FourSlices) -> Expr:
        return self.otherwise.conflict(slices)
