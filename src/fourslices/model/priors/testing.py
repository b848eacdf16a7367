"""The testing prior: a probability that two proportions are equal, and beta priors if they are not."""

from dataclasses import replace

from fourslices.formula.expression import Block
from fourslices.formula.functions import AND, IF, LN, MAX, MIN, OR, all_numbers, join, logistic, total
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.priors.prior import PriorSlice
from fourslices.model.priors.weights import beta_name, beta_weights, plain_weights
from fourslices.model.results.curves import compare_curves
from fourslices.model.results.reading import Curves, Settings, Tie
from fourslices.study.inputs import PRIOR_A, PRIOR_B, PRIOR_EQUAL

_TINY = 1e-300
_HOW = "the diagonal shares the probability of equality, and the other cells share the rest"
_NO_DIAGONAL = "The testing prior needs a diagonal. Give both groups the same step and some values in common."


class TestingPrior(BetaPrior):
    inputs = (PRIOR_EQUAL,)
    needs_diagonal = True

    def on_grid(self, axes: Axes) -> PriorSlice:
        (t, c), (rows, columns), (equal,) = axes.values, self.weights(axes), self.given
        common = beta_weights(self.scope.within("common"), "If equal: prior weights", self.common, axes.each[0])
        scope = self.scope.section(
            "Testing prior",
            "The diagonal shares the probability of equality. A window holds only its part of the prior on 0 to 1.",
        )
        on, off = _diagonal_weights(scope, axes, common.values, rows.values, columns.values)
        together, first, second = (
            scope.add(f"{owner}_log_density_total", f"Log of the summed density: {owner}", each.log_total)
            for owner, each in (("common", common), ("treatment", rows), ("control", columns))
        )
        odds = LN(equal / (1 - equal) / axes.larger_step) + LN(MAX(on, _TINY)) - LN(MAX(off, _TINY))
        log_odds = scope.add("window_log_odds", "Log odds of equality in a window", odds + together - first - second)
        in_window = IF(AND(on > 0, off > 0), logistic(log_odds), IF(on > 0, 1, 0))
        share = scope.add("diagonal_share", "The diagonal's share", IF(axes.is_window.equals(1), in_window, equal))
        on_factor = scope.add("diagonal_factor", "Factor on the diagonal", share / MAX(on, _TINY), named=True)
        off_factor = scope.add("off_diagonal_factor", "Factor off it", (1 - share) / MAX(off, _TINY), named=True)
        holds = AND(axes.steps_are_equal.equals(1), OR(axes.is_window.equals(1), MIN(on, off) > 0))
        scope.check("diagonal", "The grid has a diagonal", holds, _NO_DIAGONAL, Stage.RANGE, all_numbers(on, off))
        cells = IF(t.equals(c), on_factor * common.values, off_factor * rows.values * columns.values)
        words = join(
            "probability ",
            equal,
            " that the rates are equal, with the common one ",
            beta_name(self.common.a, self.common.b),
            "; otherwise, ",
            self.words(),
        )
        return PriorSlice(cells, _HOW, words, (rows.values, columns.values), (on_factor, off_factor))

    @classmethod
    def plainly(cls, scope: Scope, axes: Axes, settings: Settings, *, flat: bool) -> PriorSlice:
        (t, c), equal = axes.values, scope.input(PRIOR_EQUAL)
        words = join("probability ", equal, " that the rates are equal; otherwise ", "flat" if flat else "beta")
        if flat:
            models = axes.count_models(scope)
            on = scope.add("models_on_diagonal", "Models on the diagonal", total(t.equals(c) * 1), "count", named=True)
            found = PriorSlice(
                IF(t.equals(c), equal / on, (1 - equal) / (models - on)), _HOW, words, beneath=(models, on)
            )
        else:
            owners = [scope.within(axis.role) for axis in axes.each]
            (a1, b1), (a2, b2) = ((own.input(PRIOR_A), own.input(PRIOR_B)) for own in owners)
            rows, columns = (
                plain_weights(owners[0], a1, b1, axes.each[0]),
                plain_weights(owners[1], a2, b2, axes.each[1]),
            )
            common = plain_weights(scope.within("common"), (a1 + a2) / 2, (b1 + b2) / 2, axes.each[0])
            on, off = _diagonal_weights(scope, axes, common, rows, columns)
            cells = IF(t.equals(c), equal * common / on, (1 - equal) * rows * columns / off)
            found = PriorSlice(cells, _HOW, words, (rows, columns), (on, off))
        scope.check("diagonal", "The grid has a diagonal", on > 0, _NO_DIAGONAL, Stage.GRID, all_numbers(on))
        return found

    def curves(self) -> Curves:
        found, (equal,) = self.equality(), self.given
        odds = found.log_bayes_factor + LN(equal / (1 - equal))
        tie = Tie(self.scope.add("continuous_p_equal", "P(equal)", logistic(odds), "probability"), found.a, found.b)
        curves = compare_curves(self.scope, self.samples, self.posteriors, self.settings, tie)
        return replace(curves, bayes_factor=found.bayes_factor, tie=tie)


def _diagonal_weights(scope: Scope, axes: Axes, common: Block, rows: Block, columns: Block) -> tuple[Block, Block]:
    t, c = axes.values
    on = scope.add("diagonal_weight", "Weights on the diagonal", total(t.equals(c) * common), named=True)
    return on, scope.add("off_diagonal_weight", "Weights off it", total(t.differs(c) * rows * columns), named=True)
