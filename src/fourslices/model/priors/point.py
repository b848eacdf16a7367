"""A testing prior for one proportion: a probability that it is exactly a value, and a beta prior if it is not."""

from dataclasses import replace

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import AND, EXP, IF, LN, MAX, MIN, OR, all_numbers, flag, join, logistic, total
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.bayes.beta import log_beta
from fourslices.model.bayes.likelihood import from_log, log_likelihood
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.priors.prior import PriorSlice
from fourslices.model.results.one_curve import read_curve
from fourslices.model.results.reading import Curves, Settings
from fourslices.study.inputs import PRIOR_EQUAL

_HOW = "the value itself has the probability of equality, and the other values share the rest"


class PointPrior(BetaPrior):
    inputs = (PRIOR_EQUAL,)
    needs_diagonal = True

    def on_grid(self, axes: Axes) -> PriorSlice:
        (axis,), (weights,), (equal,), value = axes.each, self.weights(axes), self.given, self.settings.above
        assert value is not None
        scope = self.scope.section(
            "Testing prior", "An automatic grid gives the value's probability to the nearest point, if it has one."
        )
        reach = IF(axes.is_fixed.equals(1), TIE, axis.step / 2)
        at = scope.add(
            "is_the_value",
            "It is the value (1 = yes)",
            flag(AND(axis.values - value <= reach, value - axis.values < reach)),
        )
        label = "Share of the beta prior that the grid covers"
        covered = scope.add(
            "prior_covered",
            label,
            IF(axes.is_window.equals(1), MAX(from_log(weights.log_total) * axis.step, 1e-200), 1),
        )
        is_there = OR(axes.is_window.equals(1), total(at) > 0)
        return _with_point(scope, at, weights.values, equal, (1 - equal) * covered, is_there, self.words(), value)

    @classmethod
    def plainly(cls, scope: Scope, axes: Axes, settings: Settings, *, flat: bool) -> PriorSlice:
        (p,), value, equal = axes.values, settings.above, scope.input(PRIOR_EQUAL)
        assert value is not None
        at = scope.add("is_the_value", "It is the value (1 = yes)", flag(p.equals(value)))
        rest = BetaPrior.plainly(scope, axes, settings, flat=flat)
        weights = rest.outside[0] if rest.outside else scope.add("prior_weight", "Prior weight", 1 - at)
        return _with_point(scope, at, weights, equal, 1 - equal, total(at) > 0, rest.words, value)

    def curves(self) -> Curves:
        """The Bayes factor is p^s (1 - p)^f B(a, b) / B(a + s, b + f), at the value p."""
        (sample,), (shapes,), (curve,), (equal,) = self.samples, self.shapes, self.posteriors, self.given
        assert self.settings.above is not None
        scope = self.scope.section(
            "Bayes factor for the value", "The data's probability at it, over that under the beta."
        )
        at_value = log_likelihood(self.settings.above, sample.pooled.successes, sample.pooled.failures)
        under_beta = scope.add(
            "log_evidence", "Log probability under the beta", log_beta(curve.a, curve.b) - shapes.log_beta
        )
        log = scope.add("log_bayes_factor", "Log Bayes factor", MAX(at_value - under_beta, -1000))
        factor = scope.add("bayes_factor_equal", "Bayes factor for equality", EXP(MIN(log, 700)), "amount")
        posterior = scope.add("continuous_p_equal", "P(equal)", logistic(log + LN(equal / (1 - equal))), "probability")
        return replace(read_curve(scope, curve, self.settings, posterior), bayes_factor=factor)


def _with_point(
    scope: Scope, at: Block, weights: Block, equal: Block, rest: Expr, is_there: Expr, words: Term, value: Block
) -> PriorSlice:
    others = scope.add("other_weights", "Weights of the other values", total((1 - at) * weights), named=True)
    sum_ = scope.add("prior_on_grid", "Prior probability of the grid", equal * total(at) + rest, named=True)
    message = "The testing prior needs its value on the grid, beside some others. Change the grid or the value."
    scope.check(
        "value", "The grid holds the value", AND(is_there, others > 0), message, Stage.RANGE, all_numbers(others)
    )
    cells = IF(at.equals(1), equal, rest * weights / others) / sum_
    return PriorSlice(
        cells,
        _HOW,
        join("probability ", equal, " that the rate is ", value, "; otherwise ", words),
        (weights,),
        (others, sum_),
    )
