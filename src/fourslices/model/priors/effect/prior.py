"""A normal prior on the log odds ratio, which ties the two groups together.

With it goes a normal prior on the mean of the two logits or, as Howard has it, a beta prior for each group.
"""

from functools import cached_property

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import (
    AND,
    EXP,
    IF,
    ISNUMBER,
    LN,
    MAX,
    MEDIAN,
    MIN,
    PI,
    ROUND,
    SQRT,
    join,
    pick,
    sum_of,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.beta import Beta, beta_curve
from fourslices.model.bayes.likelihood import LOG_ZERO, from_log, log_likelihood
from fourslices.model.bayes.sample import Counts, added
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.priors.beta import beta_name, shape_inputs
from fourslices.model.priors.effect.integral import EffectIntegral
from fourslices.model.priors.effect.reading import odds_ratio_plot, odds_ratio_words
from fourslices.model.priors.effect.ridge import Normal, Peak, Surface
from fourslices.model.priors.prior import Density, PriorSlice, SmoothPrior, over_largest
from fourslices.model.rates import Rates
from fourslices.model.results.exhibit import row
from fourslices.model.results.reading import Interval, Null, PointMass, PosteriorReading
from fourslices.study import inputs
from fourslices.study.group import GROUPS
from fourslices.study.prior import PriorKind

_SCORE = 1.959964
"""A normal has 95% within this many standard deviations."""
_FAR_APART = 7.8
"""A chi-square that one dimension passes 0.5% of the time, and two 2%."""
_FLAT = Normal(term(0), term(1e9))
"""Howard's prior has no normal for the baseline, which is to say one that is flat."""


class EffectPrior(SmoothPrior):
    """A ridge along the diagonal. With no beta curves, its results come from one integral over the posterior."""

    def __init__(self, scope: Scope, rates: Rates, kind: PriorKind) -> None:
        super().__init__(scope, rates)
        self.is_tested = kind.tests_equality
        self.effect = Normal(scope.input(inputs.EFFECT_MEAN), scope.input(inputs.EFFECT_SD))
        self.fall_to_zero, own = self.effect.fall(term(0)), scope.within("effect")
        self.shapes: list[Counts] = []
        """Howard's betas. On the scale of logits, beta(a, b) is the likelihood of a successes and b failures."""
        self.log_density_at_zero = -LN(self.effect.sd * SQRT(2 * PI())) - self.fall_to_zero
        """The log of the prior's density at a log odds ratio of 0."""
        self.log_peak = term(0)
        if kind.family == "howard":
            self.shapes = [Counts(*shape_inputs(scope.within(role))) for role in GROUPS]
            self.baseline = _FLAT
            # The betas narrow the log odds ratio, so the prior too takes an integral.
            alone = EffectIntegral(scope.within("howard"), Surface("Howard's prior", self.shapes, self.effect, _FLAT))
            self.log_density_at_zero, self.log_peak = alone.log_density_at_zero, alone.peak.log_height
        else:
            self.baseline = Normal(scope.input(inputs.BASELINE_MEAN), scope.input(inputs.BASELINE_SD))
        self.integral = EffectIntegral(own, self.surface(own, "The posterior", [each.pooled for each in self.samples]))

    def surface(self, scope: Scope, title: str, counts: list[Counts]) -> Surface:
        """This prior, after each group's counts."""
        if self.shapes:
            scope = scope.section(f"{title}: its counts", "A beta prior's shapes count as successes and failures.")
            counts = [added(scope.within(role), (counts[at], self.shapes[at])) for at, role in enumerate(GROUPS)]
        return Surface(title, counts, self.effect, self.baseline)

    def null(self) -> Null:
        note = "The Bayes factor for equality is the density at no effect after the data, over that before them."
        log = self.integral.log_density_at_zero - self.log_density_at_zero
        log = self.scope.section("No effect", note).add("log_bayes_factor", "Log Bayes factor", log)
        return Null(log, self.integral.mean_if_equal)

    @cached_property
    def posteriors(self) -> tuple[Beta, ...]:
        note = "It has about the posterior's mean and spread, and only places the automatic grid."
        found, curves = self.integral, []
        for sample, rate, mean in zip(self.samples, found.rates, found.means, strict=True):
            own = self.scope.within(sample.role, "like").section(sample.titled("A beta like its posterior"), note)
            variance = own.add("variance", "Variance", found.mean((rate - mean) ** 2, found.shares))
            # If the integral has failed, its own check says so, and the grid's need not.
            is_found = ISNUMBER(variance)
            p = own.add("mean", "Mean, kept off 0 and 1", IF(is_found, MEDIAN(1e-9, mean, 1 - 1e-9), 0.5))
            matched = MEDIAN(0.5 / MIN(p, 1 - p), p * (1 - p) / MAX(variance, 1e-300) - 1, 2e9)
            weight = own.add("weight", "Weight, with no shape under a half", IF(is_found, matched, 2))
            curve = beta_curve(own, p * weight, (1 - p) * weight)
            across = own.add("ridge_sd", "Sd across the ridge", curve.sd * IF(is_found, found.peak.narrowing, 1))
            curves.append(curve._replace(sd=across))
        return tuple(curves)

    def read(self, tie: PointMass) -> PosteriorReading:
        """P(higher), the means and the odds ratio."""
        found, note = self.integral, "Between two rows, the probability follows a cubic."
        scope = self.scope.section("P(higher) from the integral", note)
        apart = found.chance_above_zero(scope.within("zero"))
        reading = tie.reading(scope, self.samples, found.means, p_higher=apart, p_lower=1 - apart)
        higher, note = reading.chances["p_higher"], "The columns seek the low end, the median and the high end."
        scope = scope.subsection("odds_ratio", "The odds ratio from the integral", note)
        side = scope.constant("side", "Side", [-1, 0, 1])
        above = scope.add("wanted", "Probability above it", 0.5 - side * self.rates.level / 2)
        effects = found.effects_with(scope, tie.tail(scope, above, higher))
        ratios = scope.add("found", "Odds ratio, with any equality", EXP(tie.quantile(above, higher, effects, 0)))
        low = scope.add("interval_low", "Odds ratio: interval low", pick(ratios, 1), "amount")
        median = scope.add("median", "Odds ratio: median", pick(ratios, 2), "amount")
        high = scope.add("interval_high", "Odds ratio: interval high", pick(ratios, 3), "amount")
        return reading._replace(
            odds_ratio=Interval(low, high),
            rows=(row(median),),
            items=(odds_ratio_plot(scope, found, low, high),),
        )

    def words(self) -> Expr:
        effect, scope = self.effect, self.scope.subsection("belief", "The prior in words", "Its middle 95%.")
        low = scope.add("low", "Odds ratio: from", EXP(effect.mean - _SCORE * effect.sd))
        high = scope.add("high", "... to", EXP(effect.mean + _SCORE * effect.sd))
        sure = join("95% sure that the odds ratio is between ", odds_ratio_words(scope, low, " and ", high))
        if not self.shapes:
            return join(sure, " (its log is ", _named(effect), ", and the mean logit ", _named(self.baseline), ")")
        first, second = (sample.whose(beta_name(*each)) for sample, each in zip(self.samples, self.shapes, strict=True))
        tied = join(", tied by a ", _named(effect), " on the log odds ratio, which by itself is ")
        return join("Howard's: ", first, " and ", second, tied, sure)

    def _along(self, scope: Scope, axes: Axes, p: Block, shapes: list[Counts]) -> tuple[Block, Block]:
        """Each value's logit, and the log of its own factor in the density, with any of Howard's betas.

        A window that keeps a diagonal may have a whole posterior nearest to 0 or 1, so it takes them just inside.
        """
        if self.is_tested:
            inset = axes.if_fixed(0, axes.larger_step / 4)
            p = scope.add("point", "Proportion", MEDIAN(inset, p, 1 - inset))
        is_inside = AND(p > 0, p < 1)
        log = sum_of(-LN(p * (1 - p)), *(a * LN(p) + b * LN(1 - p) for a, b in shapes))
        logit = scope.add("logit", "Logit", IF(is_inside, LN(p / (1 - p)), 0), "term")
        return logit, scope.add("log_weight", "Log of its own factor", IF(is_inside, log, LOG_ZERO))

    def _ridge(self, axes: Axes) -> tuple[Density, Expr]:
        """The density at each model, and the formula of its log over the largest."""
        note = "Its density at each model. On proportions, a density of logits is divided by p(1 − p) for each group."
        scope = self.scope.subsection("ridge", "The prior on the grid", note)
        (x, of_row), (y, of_column) = (
            self._along(scope.within(role), axes, axes.values[at], self.shapes[at : at + 1])
            for at, role in enumerate(GROUPS)
        )
        log = of_row + of_column - self.effect.fall(x - y)
        if not self.shapes:
            log -= self.baseline.fall((x + y) / 2)
        if self.is_tested:
            log = IF(self.rates.null_models(scope, axes), LOG_ZERO, log)
        weights, peak = over_largest(scope, log)
        return Density((weights,), peak, outside=(x, y)), log - peak

    def apart(self, axes: Axes) -> Density:
        return self._ridge(axes)[0]

    def together(self, axes: Axes) -> Density:
        scope = self.scope.subsection("common", "If the rates are equal", "The prior is the ridge's at no effect.")
        logit, log = self._along(scope, axes, axes.values[0], self.shapes)
        weights, peak = over_largest(scope, log - self.baseline.fall(logit))
        # The ridge at an effect of 0, over the prior's density of that effect, is on the same scale as `apart`.
        return Density((weights,), peak - self.log_density_at_zero - self.fall_to_zero)

    def on_grid(self, axes: Axes) -> PriorSlice:
        density, log = self._ridge(axes)
        sum_ = self.scope.add("ridge_total", "Sum of the densities", total(density.factors[0]), named=True)
        how = "the prior's height at each model, a bell curve in its log odds ratio, scaled to add up to 1"
        return PriorSlice(from_log(log) / sum_, how, density.outside, (sum_,))

    def conflict(self, slices: FourSlices) -> Expr:
        """A test, that prior and data disagree. Then no one model suits both, and the peak of their product is low."""
        note = "Twice the log of how far the posterior's peak falls short of the prior's times the likelihood's."
        scope, found = self.scope.subsection("conflict", "Prior against data", note), self.integral
        peaks = [self.log_peak]
        if earlier := [each.earlier for each in self.samples if each.earlier]:
            peaks = [Peak(scope, self.surface(scope, "The earlier posterior", earlier)).log_height]
        for each in self.samples:
            best = log_likelihood(each.counts.successes / MAX(each.trials, 1), *each.counts)
            peaks.append(scope.add(each.role, each.titled("Largest log likelihood"), best))
        reached: Expr = found.peak.log_height
        if self.is_tested:
            reached = MAX(reached, found.log_height_at_zero + self.fall_to_zero)
        return scope.add("shortfall", "The shortfall", 2 * (sum_of(*peaks) - reached)) > _FAR_APART


def _named(normal: Normal) -> Expr:
    return join("normal(", ROUND(normal.mean, 3), ", sd ", ROUND(normal.sd, 3), ")")
