"""A beta prior for each proportion, independently. Flat is beta(1, 1)."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise, starmap

from fourslices.formula.expression import Block, Expr, Term, term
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
    join,
    joined,
    product_of,
    sum_of,
    total,
    written,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes, GroupAxis
from fourslices.model.bayes.beta import Shapes, log_beta, marginal_likelihood, updated
from fourslices.model.bayes.likelihood import LOG_ZERO, log_likelihood
from fourslices.model.bayes.sample import Sample, added
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.priors.prior import Density, PriorSlice, SmoothPrior, over_largest
from fourslices.model.rates import Rates
from fourslices.model.results.reading import Null, PointMass, PosteriorReading
from fourslices.model.results.words import decimals_for
from fourslices.study import inputs

_FAR_APART = 2.6
"""A normal score with about 1% beyond it, on the two sides together."""


class Betas(SmoothPrior):
    """A beta for each group, however its weights are written. One that is `flat` for good has no cells for shapes."""

    def __init__(self, scope: Scope, rates: Rates, *, flat: bool = False) -> None:
        super().__init__(scope, rates)
        self.shapes = [] if flat else [Shapes(*shape_inputs(scope.within(each.role))) for each in self.samples]
        self.is_flat = term(1) if flat else AND(*starmap(_is_flat, self.shapes))
        self.common = [Shapes((a + c) / 2, (b + d) / 2) for (a, b), (c, d) in pairwise(self.shapes)]
        """The prior of the rate that two equal groups share. One rate has none."""

    @abstractmethod
    def weights(self, scope: Scope, shapes: Shapes, axis: GroupAxis) -> tuple[Block, Expr]:
        """One beta's weight at each value of an axis, and the log of the factor that was taken out of them."""

    def apart(self, axes: Axes) -> Density:
        return self._density(self.shapes, axes)

    def together(self, axes: Axes) -> Density:
        return self._density(self.common, axes, "common")

    def _density(self, shapes: Sequence[Shapes], axes: Axes, owner: str = "") -> Density:
        groups = zip(shapes, axes.each, strict=False)
        found = [self.weights(self.scope.within(owner or axis.role), each, axis) for each, axis in groups]
        factors = tuple(weights for weights, _ in found)
        return Density(factors, sum_of(*(log for _, log in found)) if found else 0, outside=factors)

    def words(self) -> Term:
        """Each group's beta, with its mean and its weight."""
        parts = []
        scope = self.scope.section("The prior in words", "Each beta's mean, and how many trials it is worth.")
        for sample, (a, b) in zip(self.samples, self.shapes, strict=False):
            own = scope.within(sample.role)
            mean = own.add("prior_mean", sample.titled("Mean, in percent"), 100 * a / (a + b))
            weight = own.add("prior_size", "Its weight, in trials", ROUND(a + b, 1))
            trials = IF(weight.equals(1), " trial", " trials")
            worth = own.text(
                "prior_worth", "In words", "a mean of ", written(mean, decimals_for(mean)), "%, worth ", weight, trials
            )
            name = sample.whose(own.text("prior_name", "Its name", beta_name(a, b)))
            parts.append(own.text("prior_words", "The whole", name, IF(_is_flat(a, b), "", join(" (", worth, ")"))))
        return IF(self.is_flat, "flat", joined("; ", parts)) if parts else "flat"


class BetaPrior(Betas):
    """Betas of any shapes, which the counts update to other betas."""

    def __init__(self, scope: Scope, rates: Rates) -> None:
        super().__init__(scope, rates)
        scope = scope.section("The beta priors", "Whether they are flat.")
        flat = scope.flag("prior_is_flat", "The prior is flat", self.is_flat, named=True)
        self.is_flat = flat.equals(1)
        self.posteriors = tuple(updated(scope, each, *ab) for each, ab in zip(self.samples, self.shapes, strict=True))
        check_shapes(scope, *(shape for curve in self.posteriors for shape in (curve.a, curve.b)))

    def weights(self, scope: Scope, shapes: Shapes, axis: GroupAxis) -> tuple[Block, Expr]:
        note = "The beta density at each value, scaled to sum to 1. Where it is infinite, its half step's mean is used."
        scope = scope.section(scope.phrase("{} prior weights").capitalize(), note)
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

    def on_grid(self, axes: Axes) -> PriorSlice:
        factors, models = self.apart(axes).factors, axes.count_models(self.scope)
        how = "one over the number of models if the prior is flat, and otherwise the beta curves' weights multiplied"
        return PriorSlice(IF(self.is_flat, 1 / models, product_of(*factors)), how, factors, (models,))

    def null(self) -> Null:
        return self.weigh(self.scope, self.samples)

    def weigh(self, scope: Scope, samples: Sequence[Sample]) -> Null:
        """The Bayes factor for the null hypothesis from these counts, which may have a row for each look."""
        note = "The data's probability if the null hypothesis holds, over that under the beta priors."
        scope = scope.subsection("bayes_factor", "The null hypothesis against the data", note)
        apart = [
            marginal_likelihood(scope.within(each.role), prior, each.pooled)[1]
            for each, prior in zip(samples, self.shapes, strict=True)
        ]
        pooled = added(scope, [each.pooled for each in samples])
        if self.common:
            shapes, log = marginal_likelihood(scope.within("common"), self.common[0], pooled)
            mean = shapes.a / (shapes.a + shapes.b)
        else:
            shapes, mean = None, self.rates.line
            log = scope.add("at_value", "... and at the value", log_likelihood(mean, *pooled))
        return Null(scope.add("log", "Log Bayes factor", MAX(log - sum_of(*apart), -1000)), mean, shapes)

    def read(self, tie: PointMass) -> PosteriorReading:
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


def shape_inputs(scope: Scope) -> tuple[Block, Block]:
    """Add the cells of one beta prior."""
    return scope.input(inputs.PRIOR_A), scope.input(inputs.PRIOR_B)


def check_shapes(scope: Scope, *shapes: Expr) -> None:
    """Check that posteriors of these shapes can be integrated."""
    message = "A group with no successes or no failures needs prior shapes of at least a half. Raise them."
    scope.check("shapes", "The posterior shapes are at least a half", MIN(*shapes) >= 0.5, message, Stage.GRID)


def _is_flat(a: Expr, b: Expr) -> Expr:
    return AND(a.equals(1), b.equals(1))


def beta_name(a: Expr, b: Expr) -> Expr:
    """A beta prior in words: "flat", or "beta(2, 3)"."""
    return IF(_is_flat(a, b), "flat", join("beta(", ROUND(a, 4), ", ", ROUND(b, 4), ")"))
