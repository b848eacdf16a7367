"""A beta prior for each proportion, independently. Flat is beta(1, 1)."""

from dataclasses import replace
from functools import cached_property

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import (
    ABS,
    AND,
    ASIN,
    BETADIST,
    IF,
    MAX,
    MIN,
    SQRT,
    all_numbers,
    flag,
    join,
    product_of,
    total,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.beta import Beta, Shapes, shapes_of, updated
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.priors.prior import Prior, PriorSlice
from fourslices.model.priors.weights import Weights, beta_name, beta_weights, beta_words, is_flat, plain_weights
from fourslices.model.results.curves import compare_curves
from fourslices.model.results.equality import Equality, equality
from fourslices.model.results.integral import chance_higher
from fourslices.model.results.one_curve import read_curve
from fourslices.model.results.reading import Curves, Settings
from fourslices.model.results.words import percent
from fourslices.study.inputs import PRIOR_A, PRIOR_B

_FAR_APART = 2.6
"""A normal score with about 1% beyond it, on the two sides together."""
_TOO_FEW = 0.05


class BetaPrior(Prior):
    @cached_property
    def shapes(self) -> list[Shapes]:
        scope = self.scope.section("The beta priors", "The log of each one's normalising constant.")
        owners = [scope.within(sample.role) for sample in self.samples]
        return [shapes_of(own, own.input(PRIOR_A), own.input(PRIOR_B)) for own in owners]

    @cached_property
    def flat(self) -> Block:
        test = AND(*(is_flat(each.a, each.b) for each in self.shapes))
        return self.scope.add("prior_is_flat", "The prior is flat (1 = yes)", flag(test), named=True)

    @cached_property
    def common(self) -> Shapes:
        """The prior of the one proportion that two groups share if they are equal."""
        note = "If the two are equal, their common proportion's prior has the average shapes."
        (first, second), own = self.shapes, self.scope.within("common").section("A common proportion", note)
        a = own.add("prior_a", "Beta prior: a", (first.a + second.a) / 2)
        return shapes_of(own, a, own.add("prior_b", "Beta prior: b", (first.b + second.b) / 2))

    def followed(self) -> tuple[Beta, ...]:
        curves = tuple(
            updated(self.scope, sample, each.a, each.b) for sample, each in zip(self.samples, self.shapes, strict=True)
        )
        shapes = [shape for curve in curves for shape in (curve.a, curve.b)]
        message = "A group with no successes or no failures needs prior shapes of at least a half. Raise them."
        label = "The posterior shapes are at least a half"
        self.scope.check("shapes", label, MIN(*shapes) >= 0.5, message, Stage.GRID, all_numbers(*shapes))
        return curves

    def weights(self, axes: Axes) -> list[Weights]:
        return [
            beta_weights(self.scope.within(sample.role), sample.titled("Prior weights"), shapes, axis)
            for sample, shapes, axis in zip(self.samples, self.shapes, axes.each, strict=True)
        ]

    def short_name(self) -> Term:
        return IF(self.flat.equals(1), "flat priors", "these beta priors")

    def words(self) -> Expr:
        if len(self.samples) == 1:
            return beta_words(self.shapes[0].a, self.shapes[0].b)
        first, second = (
            self.scope.within(sample.role).text(
                "prior_words", sample.titled("Prior"), join("for ", sample.label, ", ", beta_words(each.a, each.b))
            )
            for sample, each in zip(self.samples, self.shapes, strict=True)
        )
        return IF(self.flat.equals(1), "flat for both groups", join(first, "; ", second))

    def on_grid(self, axes: Axes) -> PriorSlice:
        factors, models = tuple(each.values for each in self.weights(axes)), axes.count_models(self.scope)
        cells = IF(self.flat.equals(1), 1 / models, product_of(*factors))
        other = "the row's weight times the column's" if len(factors) == 2 else "the beta curve's weight"
        how = f"one over the number of models if the prior is flat, and otherwise {other}"
        return PriorSlice(cells, how, self.words(), factors, (models, self.flat))

    @classmethod
    def plainly(cls, scope: Scope, axes: Axes, settings: Settings, *, flat: bool) -> PriorSlice:
        if flat:
            models = axes.count_models(scope)
            return PriorSlice(1 / models, "one over the number of models", "flat", beneath=(models,))
        owners = [scope.within(axis.role) for axis in axes.each]
        shapes = [(own.input(PRIOR_A), own.input(PRIOR_B)) for own in owners]
        factors = tuple(plain_weights(own, *ab, axis) for own, ab, axis in zip(owners, shapes, axes.each, strict=True))
        sum_ = scope.add("prior_weights_total", "Sum over the models", product_of(*map(total, factors)), named=True)
        names = [beta_name(a, b) for a, b in shapes]
        words = join(names[0], " down the rows, and ", names[1], " across") if len(names) == 2 else names[0]
        how = "each proportion has the weight p^(a − 1) × (1 − p)^(b − 1), scaled so that the models sum to 1"
        return PriorSlice(product_of(*factors) / sum_, how, words, factors, (sum_,))

    def equality(self) -> Equality:
        return equality(self.scope, self.samples, self.shapes, self.posteriors, self.common)

    def curves(self) -> Curves:
        if len(self.samples) == 1:
            found = read_curve(self.scope, self.posteriors[0], self.settings)
        else:
            found = compare_curves(self.scope, self.samples, self.posteriors, self.settings)
            found = replace(found, bayes_factor=self.equality().bayes_factor)
        return replace(found, remarks=(self._too_few(found.reading.p_higher),))

    def _too_few(self, higher: Block) -> Term:
        """Whether the answer would be much the same under the other usual choice for knowing nothing."""
        scope = self.scope.within("jeffreys").section(
            "The same data under Jeffreys' prior", "If it and the flat prior disagree, the data are too few."
        )
        shapes = [count + 0.5 for each in self.samples for count in (each.pooled.successes, each.pooled.failures)]
        other: Expr
        if self.settings.above is not None:
            other = scope.add("p_above", "P(above)", 1 - BETADIST(self.settings.above, *shapes))
        else:
            other = chance_higher(scope, *shapes)
        flat, jeffreys = (
            percent(scope, name, f"P(better): {name}", IF(self.settings.prefers_lower, 1 - each, each))
            for name, each in (("flat", higher), ("jeffreys", other))
        )
        words = join(
            "The data are too few to settle this, so it depends on the prior: with no grid, the probability is ",
            flat,
            " under a flat prior and ",
            jeffreys,
            " under Jeffreys' prior.",
        )
        return scope.text("remark", "Remark", IF(AND(self.flat.equals(1), ABS(higher - other) > _TOO_FEW), words, ""))

    def conflict(self, slices: FourSlices) -> Expr:
        """On the arcsine scale, a rate's variance is a quarter over its trials, whatever the rate."""
        scope = self.scope.section("Prior against data", "How many standard errors apart their rates are.")
        scores = []
        for sample, curve in zip(self.samples, self.posteriors, strict=True):
            trials, successes = MAX(sample.trials, 1e-9), sample.counts.successes
            weight = MAX(curve.a + curve.b - sample.trials, 1e-9)
            expected = MIN(MAX(curve.a - successes, 0) / weight, 1)
            gap = ABS(ASIN(SQRT(expected)) - ASIN(SQRT(successes / trials)))
            score = 2 * gap / SQRT(1 / weight + 1 / trials)
            scores.append(scope.within(sample.role).add("conflict", sample.titled("Standard errors apart"), score))
        return MAX(*scores) > _FAR_APART
