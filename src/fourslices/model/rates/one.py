"""One rate, against a value."""

from collections.abc import Sequence

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import AND, BETADIST, IF, MAX, every, flag, join, row_sums
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.bayes.beta import Beta, Shapes, log_beta
from fourslices.model.bayes.likelihood import log_likelihood
from fourslices.model.bayes.sample import Counts
from fourslices.model.bayes.update import Bayes
from fourslices.model.rates.rates import Estimates, Pair, Rates, ReadOff
from fourslices.model.results.distribution import Distribution, interval_of
from fourslices.model.results.grid import compare_with_value, means_of, probable_set
from fourslices.model.results.one_curve import read_curve
from fourslices.model.results.reading import Curves, Null, Reading, Tie
from fourslices.model.results.words import as_typed
from fourslices.study import inputs

_SET = "On this grid, that interval spans the most probable values."


class OneRate(Rates):
    line = inputs.ABOVE
    estimated, sign, null_words = "true rate", "%", "the rate is exactly that value"
    estimated_in_full = estimated
    kind = "rate"
    axis_label = "The rate, in percent"

    def claim_words(self, scope: Scope, line: Block, side: Block) -> tuple[Term, Expr, Expr]:
        value = as_typed(scope, "percent", "The value, in percent", 100 * line)
        better, worse = IF(side > 0, "above ", "below "), IF(side > 0, "below ", "above ")
        return "the true rate", join(better, value, "%"), join(worse, value, "%")

    def contrast(self, each: Sequence[Expr]) -> Expr:
        return each[0]

    @property
    def null_value(self) -> Expr:
        return self.query.line

    def read_slices(self, scope: Scope, axes: Axes, bayes: Bayes, *, tests_equality: bool) -> ReadOff:
        (p,), posterior, query = axes.values, bayes.slices.posterior.cells, self.query
        (mean,) = means_of(scope, axes, axes.values, bayes.slices.posterior)
        probable = probable_set(scope, p, posterior, query.level)
        reading = compare_with_value(scope, p, posterior, query.line, mean, probable.ends)
        at_most = scope.add("running_total", "Running total", row_sums((every(p) <= p) * every(posterior)), "share")
        table = Distribution(p, posterior, at_most, axes.if_fixed(0, axes.larger_step))
        low, high = interval_of(scope, table, query.level, query.line if tests_equality else None)
        claimed = self._claimed(scope, axes, posterior, tests_equality=tests_equality)
        figures = {
            "probability": claimed.total,
            "estimate": mean.value,
            "low": axes.if_fixed(probable.ends.low, low.place),
            "high": axes.if_fixed(probable.ends.high, high.place),
        }
        return ReadOff(reading, (mean,), probable.content, claimed, table, (low, high), figures, probable=probable)

    def read_curves(self, scope: Scope, curves: Sequence[Beta], tie: Tie) -> Curves:
        return read_curve(scope, self.query, curves[0], tie)

    def figures(self, reading: Reading, otherwise: Estimates) -> Estimates:
        assert reading.interval is not None
        probability = self.query.better(reading.p_higher, reading.p_lower)
        return {"probability": probability, "estimate": reading.means[0], **vars(reading.interval)}

    def chance_above(self, scope: Scope, shapes: Sequence[Expr], line: Expr | None) -> Expr:
        return scope.add("p_above", "P(above the value)", 1 - BETADIST(self.query.line, *shapes))

    def null_models(self, scope: Scope, axes: Axes) -> Expr:
        """An automatic grid's nearest point stands for the value, if the grid reaches it."""
        gap, reach = axes.values[0] - self.query.line, axes.if_fixed(TIE, axes.larger_step / 2)
        return scope.add("is_the_value", "It is the value (1 = yes)", flag(AND(gap <= reach, -gap < reach)))

    def null_priors(self, shapes: Sequence[Pair]) -> list[Pair]:
        return []

    def null(self, scope: Scope, priors: Sequence[Shapes], curves: Sequence[Beta], free: Sequence[Shapes]) -> Null:
        """The Bayes factor is p^s (1 - p)^f B(a, b) / B(a + s, b + f), at the value p."""
        scope = scope.section("Bayes factor for the value", "The data's probability at it, over that under the beta.")
        under_beta = log_beta(curves[0].a, curves[0].b) - priors[0].log_beta
        under_beta = scope.add("log_evidence", "Log probability under the beta", under_beta)
        at_value = scope.add(
            "log_evidence_equal", "... and at the value", self.log_evidence(self.samples[0].pooled, free)
        )
        return Null(
            scope.add("log_bayes_factor", "Log Bayes factor", MAX(at_value - under_beta, -1000)), self.query.line
        )

    def log_evidence(self, pooled: Counts, free: Sequence[Shapes]) -> Expr:
        return log_likelihood(self.query.line, pooled.successes, pooled.failures)

    def questions(
        self, scope: Scope, axes: Axes, figures: Estimates, grid: Reading, curves: Curves | None
    ) -> list[Expr]:
        return [axes.if_fixed(_SET, "")]
