"""The testing prior: a probability that the proportions are equal, and beta priors if they are not."""

from fourslices.bayes.axes import Axes
from fourslices.bayes.sample import Sample
from fourslices.formula.expression import Expr
from fourslices.formula.functions import AND, IF, LN, MAX, logistic, total
from fourslices.formula.scope import Scope
from fourslices.priors.beta import BetaPrior
from fourslices.priors.weights import beta_weights
from fourslices.results.curves import compare_curves
from fourslices.results.equality import equality
from fourslices.results.reading import Settings, Tie
from fourslices.study import inputs

_TINY = 1e-300


class TestingPrior(BetaPrior):
    needs_diagonal = True

    def __init__(self, scope: Scope, samples: tuple[Sample, ...]) -> None:
        super().__init__(scope, samples)
        self.equal = scope.input(inputs.PRIOR_EQUAL)

    def cells(self, axes: Axes) -> Expr:
        (t, c), (rows, columns), equal = axes.values, self.weights(axes), self.equal
        common = beta_weights(self.scope.within("common"), "If equal: prior weights", self.common, axes.each[0])
        scope = self.scope.section(
            "Testing prior",
            "The diagonal shares the probability of equality. A window holds only its part of the prior on 0 to 1.",
        )
        on = scope.add("diagonal_weight", "Common weights on the diagonal", total(t.equals(c) * common.values))
        off = scope.add(
            "off_diagonal_weight", "Groups' weights off it", total(t.differs(c) * rows.values * columns.values)
        )
        together, first, second = (
            scope.add(f"{owner}_log_density_total", f"Log of the summed density: {owner}", each.peak + LN(each.total))
            for owner, each in (("common", common), ("treatment", rows), ("control", columns))
        )
        odds = LN(equal / (1 - equal) / axes.larger_step) + LN(MAX(on, _TINY)) - LN(MAX(off, _TINY))
        log_odds = scope.add(
            "window_log_odds", "Log odds of equality within a window", odds + together - first - second
        )
        in_window = IF(AND(on > 0, off > 0), logistic(log_odds), IF(on > 0, 1, 0))
        share = scope.add("diagonal_share", "The diagonal's share", IF(axes.is_window.equals(1), in_window, equal))
        on_factor = scope.add("diagonal_factor", "Factor on the diagonal", share / MAX(on, _TINY))
        off_factor = scope.add("off_diagonal_factor", "Factor off the diagonal", (1 - share) / MAX(off, _TINY))
        return IF(t.equals(c), on_factor * common.values, off_factor * rows.values * columns.values)

    def curves(self, settings: Settings) -> None:
        found = equality(self.scope, self.samples, self.shapes, self.posteriors, self.common)
        odds = found.log_bayes_factor + LN(self.equal / (1 - self.equal))
        equal = self.scope.add("continuous_p_equal", "P(equal)", logistic(odds), "probability")
        compare_curves(self.scope, self.samples, self.posteriors, settings, Tie(equal, found.a, found.b))
