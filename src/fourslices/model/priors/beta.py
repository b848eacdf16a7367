"""A beta prior for each proportion, independently. Flat is beta(1, 1)."""

from collections.abc import Sequence
from functools import cached_property

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import (
    ABS,
    AND,
    ASIN,
    BETADIST,
    IF,
    LN,
    MAX,
    MEDIAN,
    MIN,
    ROUND,
    SQRT,
    flag,
    join,
    joined,
    product_of,
    sum_of,
    total,
    written,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes, GroupAxis
from fourslices.model.bayes.beta import Beta, Shapes, log_beta, marginal_likelihood, updated
from fourslices.model.bayes.likelihood import LOG_ZERO, log_likelihood
from fourslices.model.bayes.sample import Sample, added
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.priors.prior import Density, PriorSlice, SmoothPrior, over_largest
from fourslices.model.rates import Rates
from fourslices.model.results.reading import Null, PosteriorReading, Tie
from fourslices.model.results.words import decimals_for
from fourslices.study import inputs

_FAR_APART = 2.6
"""A normal score with about 1% beyond it, on the two sides together."""


class BetaPrior(SmoothPrior):
    """A beta for each group, which the counts update to another beta."""

    def __init__(self, scope: Scope, rates: Rates) -> None:
        super().__init__(scope, rates)
        scope = scope.section("The beta priors", "Whether they are flat.")
        self.shapes = shape_inputs(scope, self.samples)
        flat = flag(are_flat(self.shapes))
        self.is_flat = scope.add("prior_is_flat", "The prior is flat (1 = yes)", flat, named=True).equals(1)

    @cached_property
    def posteriors(self) -> tuple[Beta, ...]:
        curves = tuple(updated(self.scope, sample, *ab) for sample, ab in zip(self.samples, self.shapes, strict=True))
        least = MIN(*(shape for curve in curves for shape in (curve.a, curve.b)))
        message = "A group with no successes or no failures needs prior shapes of at least a half. Raise them."
        self.scope.check("shapes", "The posterior shapes are at least a half", least >= 0.5, message, Stage.GRID)
        return curves

    def words(self) -> Term:
        return describe_betas(self.scope, self.samples, self.shapes, self.is_flat)

    def apart(self, axes: Axes) -> Density:
        groups = zip(self.samples, self.shapes, axes.each, strict=True)
        found = [
            _weights(self.scope.within(each.role), each.titled("Prior weights"), ab, axis) for each, ab, axis in groups
        ]
        factors, logs = zip(*found, strict=True)
        return Density(factors, logs, outside=factors)

    def together(self, axes: Axes) -> Density:
        for shapes in self.rates.null_priors(self.shapes):
            weights, log = _weights(self.scope.within("common"), "If equal: prior weights", shapes, axes.each[0])
            return Density((weights,), (log,))
        return Density(())

    def on_grid(self, axes: Axes) -> PriorSlice:
        factors, models = self.apart(axes).factors, axes.count_models(self.scope)
        how = "one over the number of models if the prior is flat, and otherwise the beta curves' weights multiplied"
        return PriorSlice(IF(self.is_flat, 1 / models, product_of(*factors)), how, factors, (models,))

    def null(self) -> Null:
        return self.weigh(self.scope, self.samples)

    def weigh(self, scope: Scope, samples: Sequence[Sample]) -> Null:
        """The Bayes factor for the null hypothesis from these counts, which may have a row for each look."""
        note = "The data's probability if the null hypothesis holds, over that under the beta priors."
        scope = scope.within("bayes_factor").section("The null hypothesis against the data", note)
        apart = [
            marginal_likelihood(scope.within(each.role), prior, each.pooled)[1]
            for each, prior in zip(samples, self.shapes, strict=True)
        ]
        pooled = added(scope, [each.pooled for each in samples])
        if common := self.rates.null_priors(self.shapes):
            shapes, log = marginal_likelihood(scope.within("common"), common[0], pooled)
            mean = scope.add("mean", "The common rate's mean", shapes.a / (shapes.a + shapes.b))
        else:
            shapes, mean = None, self.rates.line
            log = scope.add("at_value", "... and at the value", log_likelihood(mean, *pooled))
        return Null(scope.add("log", "Log Bayes factor", MAX(log - sum_of(*apart), -1000)), mean, shapes)

    def read(self, tie: Tie) -> PosteriorReading:
        return self.rates.read_curves(self.scope, self.posteriors, tie)

    def conflict(self, slices: FourSlices) -> Expr:
        """A test, that a group's rate is far from its prior's.

        On the arcsine scale, a rate's variance is a quarter over its trials, whatever the rate.
        """
        scope = self.scope.section("Prior against data", "How many standard errors apart their rates are.")
        scores = []
        for sample, curve in zip(self.samples, self.posteriors, strict=True):
            add, trials, successes = scope.within(sample.role).add, MAX(sample.trials, 1e-9), sample.counts.successes
            weight = add(
                "prior_trials", sample.titled("The prior's weight"), MAX(curve.a + curve.b - sample.trials, 1e-9)
            )
            gap = ABS(ASIN(SQRT(MEDIAN(0, (curve.a - successes) / weight, 1))) - ASIN(SQRT(successes / trials)))
            scores.append(add("conflict", "Standard errors apart", 2 * gap / SQRT(1 / weight + 1 / trials)))
        return MAX(*scores) > _FAR_APART


def _weights(scope: Scope, title: str, shapes: Shapes, axis: GroupAxis) -> tuple[Block, Expr]:
    """A beta prior's weight at each value, and the log of the densities' sum before they were scaled to 1."""
    note = "The beta density at each value, scaled to sum to 1. Where it is infinite, its half step's mean is used."
    scope = scope.section(title, note)
    (a, b), p, half = shapes, axis.values, axis.step / 2
    scale = scope.add("prior_log_beta", "Log of the prior's beta function", log_beta(a, b))
    at_0, at_1 = (
        scope.add(
            f"log_density_at_{end}",
            f"Log density at {end}",
            IF(near < 1, LN(BETADIST(half, near, far) / half), IF(near > 1, LOG_ZERO, -scale)),
        )
        for end, (near, far) in enumerate(((a, b), (b, a)))
    )
    inside = (a - 1) * LN(p) + (b - 1) * LN(1 - p) - scale
    relative, peak = over_largest(scope, IF(p <= 0, at_0, IF(p >= 1, at_1, inside)))
    sum_ = scope.add("relative_density_total", "Sum of those", total(relative))
    return scope.add("prior_weight", "Prior weight", relative / sum_, "group"), peak + LN(sum_)


def shape_inputs(scope: Scope, samples: Sequence[Sample]) -> list[Shapes]:
    """Add the cells of each group's beta prior."""
    return [Shapes(*map(scope.within(each.role).input, (inputs.PRIOR_A, inputs.PRIOR_B))) for each in samples]


def are_flat(shapes: Sequence[Shapes]) -> Expr:
    return AND(*(is_flat(a, b) for a, b in shapes))


def is_flat(a: Expr, b: Expr) -> Expr:
    return AND(a.equals(1), b.equals(1))


def beta_name(a: Expr, b: Expr) -> Expr:
    """A beta prior in words: "flat", or "beta(2, 3)"."""
    return IF(is_flat(a, b), "flat", join("beta(", ROUND(a, 4), ", ", ROUND(b, 4), ")"))


def describe_betas(scope: Scope, samples: Sequence[Sample], shapes: Sequence[Shapes], all_flat: Expr) -> Expr:
    """Each group's beta prior in words, with its mean and its weight."""
    parts = []
    scope = scope.section("The prior in words", "Each beta's mean, and how many trials it is worth.")
    for sample, (a, b) in zip(samples, shapes, strict=True):
        own = scope.within(sample.role)
        mean = own.add("prior_mean", sample.titled("Mean, in percent"), 100 * a / (a + b))
        weight = own.add("prior_size", "Its weight, in trials", ROUND(a + b, 1))
        trials = IF(weight.equals(1), " trial", " trials")
        worth = join("a mean of ", written(mean, decimals_for(mean)), "%, worth ", weight, trials)
        about = IF(is_flat(a, b), "", join(" (", own.text("prior_worth", "In words", worth), ")"))
        name = sample.whose(own.text("prior_name", "Its name", beta_name(a, b)))
        parts.append(own.text("prior_words", "The whole", name, about))
    return IF(all_flat, "flat", joined("; ", parts))
