"""A normal prior on the log odds ratio, which ties the two groups together.

With it goes a normal prior on the mean of the two logits or, as Howard has it, a beta prior for each group.
Either may also give a probability to the rates being exactly equal.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import (
    AND,
    IF,
    ISNUMBER,
    LN,
    MAX,
    MEDIAN,
    MIN,
    OR,
    PI,
    ROUND,
    SQRT,
    all_numbers,
    join,
    largest,
    logistic,
    sum_of,
    total,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.beta import Beta, beta_curve
from fourslices.model.bayes.likelihood import LOG_ZERO, from_log, log_likelihood
from fourslices.model.bayes.sample import Counts
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.priors.effect_integral import Integral, integrate
from fourslices.model.priors.effect_reading import Posterior, odds_ratio_words, read_effect
from fourslices.model.priors.effect_ridge import Normal, Surface, find_peak
from fourslices.model.priors.prior import Prior, PriorSlice
from fourslices.model.priors.weights import beta_name
from fourslices.model.results.reading import Curves
from fourslices.study.inputs import BASELINE_MEAN, BASELINE_SD, EFFECT_MEAN, EFFECT_SD, PRIOR_A, PRIOR_B, PRIOR_EQUAL

_SCORE = 1.959964
"""A normal has 95% within this many standard deviations."""
_FAR_APART = 7.8
"""A chi-square that one dimension passes 0.5% of the time, and two 2%."""
_TINY = 1e-300


@dataclass(frozen=True)
class _Weights:
    """Densities over their largest, whose log is `peak`."""

    cells: Block
    peak: Block


class EffectPrior(Prior):
    inputs: ClassVar[tuple[Input, ...]] = (EFFECT_MEAN, EFFECT_SD, BASELINE_MEAN, BASELINE_SD)

    @cached_property
    def effect(self) -> Normal:
        return Normal(*self.given[:2])

    @cached_property
    def baseline(self) -> Normal | None:
        return Normal(*self.given[2:4]) if BASELINE_MEAN in self.inputs else None

    @cached_property
    def equal(self) -> Block | None:
        return self.given[-1] if PRIOR_EQUAL in self.inputs else None

    @cached_property
    def shapes(self) -> list[Counts]:
        """Howard's betas. On the scale of logits, beta(a, b) is the likelihood of a successes and b failures."""
        owners = [] if self.baseline else [self.scope.within(sample.role) for sample in self.samples]
        return [Counts(own.input(PRIOR_A), own.input(PRIOR_B)) for own in owners]

    def surface(self, scope: Scope, title: str, counts: list[Counts]) -> Surface:
        """This prior, after each group's counts if there are any."""
        scope = scope.section(f"{title}: its counts", "Any beta prior's shapes count as successes and failures.")
        sums = []
        for at, sample in enumerate(self.samples):
            own, parts = scope.within(sample.role), [each[at] for each in (counts, self.shapes) if each]
            had, failed = sum_of(*(each.successes for each in parts)), sum_of(*(each.failures for each in parts))
            successes = own.add("s", sample.titled("Successes"), had, named=True)
            sums.append(Counts(successes, own.add("f", sample.titled("Failures"), failed, named=True)))
        return Surface(tuple(sums), self.effect, self.baseline)

    @cached_property
    def unaided(self) -> Integral:
        """Howard's prior with no data. Its betas narrow its log odds ratio, so that too takes an integral."""
        scope, title = self.scope.within("howard"), "Howard's prior"
        return integrate(scope, self.surface(scope, title, []), title)

    @cached_property
    def log_density_at_zero(self) -> Expr:
        """The prior's own, for the log odds ratio."""
        if self.shapes:
            return self.unaided.log_density_at_zero
        return -LN(self.effect.sd * SQRT(2 * PI())) - self.effect.squared_score(term(0)) / 2

    @cached_property
    def posterior(self) -> Posterior:
        scope, title = self.scope.within("effect"), "The posterior"
        found = integrate(scope, self.surface(scope, title, [each.pooled for each in self.samples]), title)
        note = "The Bayes factor for equality is the density at no effect after the data, over that before them."
        scope, before = self.scope.section("Results from the integral", note), self.log_density_at_zero
        log = scope.add("log_bayes_factor", "Log Bayes factor", found.log_density_at_zero - before)
        factor = scope.add("bayes_factor_equal", "Bayes factor for equality", from_log(MIN(log, 700)), "amount")
        shares, tie = found.shares, None
        if equal := self.equal:
            tie = scope.add("continuous_p_equal", "P(equal)", logistic(log + LN(equal / (1 - equal))), "probability")
            shares = scope.add("shares", "Row's share, with equality", IF(found.number > 1, (1 - tie) * shares, tie))
        means = tuple(
            scope.within("continuous", sample.role).add(
                "mean", sample.titled("Mean"), found.mean(rate, shares), "amount"
            )
            for sample, rate in zip(self.samples, found.rates(), strict=True)
        )
        return Posterior(found, shares, means, factor, tie)

    def followed(self) -> tuple[Beta, ...]:
        note = "It has about the posterior's mean and spread, and only places the automatic grid."
        found, curves = self.posterior, []
        for sample, rate, mean in zip(self.samples, found.integral.rates(), found.means, strict=True):
            own = self.scope.within(sample.role, "like").section(sample.titled("A beta like its posterior"), note)
            variance = own.add("variance", "Variance", found.integral.mean((rate - mean) ** 2, found.shares))
            # If the integral has failed, its own check says so, and the grid's need not.
            p = own.add("mean", "Mean, kept off 0 and 1", IF(ISNUMBER(variance), MEDIAN(1e-9, mean, 1 - 1e-9), 0.5))
            matched = MEDIAN(0.5 / MIN(p, 1 - p), p * (1 - p) / MAX(variance, _TINY) - 1, 2e9)
            weight = own.add("weight", "Weight, with no shape under a half", IF(ISNUMBER(variance), matched, 2))
            curve = beta_curve(own, p * weight, (1 - p) * weight)
            across = curve.sd * IF(ISNUMBER(variance), found.integral.peak.narrowing, 1)
            curves.append(
                replace(curve, sd=own.add("ridge_sd", "Sd across the ridge, which the step must suit", across))
            )
        return tuple(curves)

    def curves(self) -> Curves:
        return read_effect(self.scope, self.samples, self.settings, self.posterior)

    def words(self) -> Expr:
        effect, scope = self.effect, self.scope.within("belief").section("The prior in words", "Its middle 95%.")
        low, high = (
            odds_ratio_words(scope, name, effect.mean + score * effect.sd, 2 * _SCORE * effect.sd)
            for name, score in (("low", -_SCORE), ("high", _SCORE))
        )
        sure = join("95% sure that the odds ratio is between ", low, " and ", high)
        if self.baseline:
            words = join(sure, " (its log is ", _named(effect), ", and the mean logit ", _named(self.baseline), ")")
        else:
            first, second = (
                join(beta_name(each.successes, each.failures), " for ", sample.label)
                for sample, each in zip(self.samples, self.shapes, strict=True)
            )
            tied = join(", tied by a ", _named(effect), " on the log odds ratio, which by itself is ")
            words = join("Howard's: ", first, " and ", second, tied, sure)
        return (
            join("probability ", self.equal, " that the rates are equal; otherwise, ", words) if self.equal else words
        )

    def on_grid(self, axes: Axes) -> PriorSlice:
        note = "Its density at each model. On proportions, a density of logits is divided by p(1 − p) for each group."
        scope = self.scope.within("ridge").section("The prior on the grid", note)
        logits, own_terms, points = [], [], self._points(scope, axes)
        for sample, p, shapes in zip(self.samples, points, self.shapes or (None, None), strict=True):
            add = scope.within(sample.role).add
            logits.append(add("logit", "Logit", IF(AND(p > 0, p < 1), LN(p / (1 - p)), 0), "term"))
            own_terms.append(add("log_weight", sample.titled("Log of its own factor"), _log_weight(p, shapes)))
        (x, y), (t, c) = logits, axes.values
        squares = self.effect.squared_score(x - y)
        if self.baseline:
            squares = squares + self.baseline.squared_score((x + y) / 2)
        log = sum_of(*own_terms) - squares / 2
        apart = _weights(scope, IF(t.equals(c), LOG_ZERO, log) if self.equal else log)
        message = "The prior gives no weight to 0 or 1. Give the grid more values between them."
        holds, readable = apart.peak > LOG_ZERO / 2, ISNUMBER(apart.peak)
        scope.check("on_grid", "The prior is not 0 all over the grid", holds, message, Stage.RANGE, readable)
        sum_ = scope.add("total", "Sum of the densities over the largest", total(apart.cells), named=True)
        cells = from_log(log - apart.peak) / sum_
        how = "a normal ridge in the row's logit minus the column's, times each one's weight from the Workings"
        if not self.equal:
            return PriorSlice(cells, how, self.words(), (x, y), (apart.peak, sum_))
        together, share, on = self._diagonal(axes, points[0], x, apart.peak + LN(sum_))
        cells = IF(t.equals(c), share * together / MAX(on, _TINY), (1 - share) * cells)
        how = "the diagonal shares the probability of equality, and a ridge, normal in the log odds ratio, the rest"
        return PriorSlice(cells, how, self.words(), (x, y), (share, on, apart.peak, sum_))

    def _points(self, scope: Scope, axes: Axes) -> tuple[Block, ...]:
        """Where the density is taken. A window that keeps a diagonal may have a whole posterior nearest to 0 or 1."""
        if not self.equal:
            return axes.values
        inset = scope.add(
            "inset", "How far inside 0 and 1 stand", IF(axes.is_window.equals(1), axes.larger_step / 4, 0)
        )
        return tuple(
            scope.within(axis.role).add("point", "Proportion", MEDIAN(inset, axis.values, 1 - inset))
            for axis in axes.each
        )

    def _diagonal(self, axes: Axes, p: Block, logit: Block, log_apart: Expr) -> tuple[Block, Block, Block]:
        """Each row's weight if the rates are equal, the diagonal's share of the prior, and the sum of its weights."""
        note = "If the rates are equal, the prior is the ridge's at no effect. A window holds only its part of each."
        scope, (t, c), equal = self.scope.within("common").section("Testing prior", note), axes.values, self.given[-1]
        if self.baseline:
            log = _log_weight(p, None) - self.baseline.squared_score(logit) / 2
        else:
            first, second = self.shapes
            a = scope.add("a", "Shape a: the two groups' together", first.successes + second.successes)
            log = _log_weight(p, Counts(a, scope.add("b", "Shape b", first.failures + second.failures)))
        together = _weights(scope, log)
        on = scope.add("on_diagonal", "Weights on the diagonal", total(t.equals(c) * together.cells), named=True)
        scale = -self.log_density_at_zero - self.effect.squared_score(term(0)) / 2
        log_on = scope.add("log_total", "Log of their density", together.peak + LN(MAX(on, _TINY)) + scale)
        odds = LN(equal / (1 - equal) / axes.larger_step) + log_on - log_apart
        in_window = IF(on > 0, logistic(scope.add("log_odds", "Log odds of equality in a window", odds)), 0)
        share = scope.add("share", "The diagonal's share", IF(axes.is_window.equals(1), in_window, equal), named=True)
        holds = AND(axes.steps_are_equal.equals(1), OR(axes.is_window.equals(1), on > 0))
        message = "The testing prior needs a diagonal. Give both groups the same step and some values in common."
        scope.check("diagonal", "The grid has a diagonal", holds, message, Stage.RANGE, all_numbers(on))
        return together.cells, share, on

    def conflict(self, slices: FourSlices) -> Expr:
        """Where prior and data disagree, no one model suits both, and the peak of their product is low."""
        earlier, before = [each.earlier for each in self.samples if each.earlier], []
        if earlier:
            own, title = self.scope.within("before"), "The earlier posterior"
            before = [find_peak(own, self.surface(own, title, earlier), title).log_height]
        elif self.shapes:
            before = [self.unaided.peak.log_height]
        note = "Twice the log of how far the posterior's peak falls short of the prior's times the likelihood's."
        scope, found = self.scope.within("conflict").section("Prior against data", note), self.posterior.integral
        best = [
            scope.add(
                each.role,
                each.titled("Largest log likelihood"),
                log_likelihood(
                    each.counts.successes / MAX(each.trials, 1), each.counts.successes, each.counts.failures
                ),
            )
            for each in self.samples
        ]
        reached: Expr = found.peak.log_height
        if self.equal:
            reached = MAX(reached, found.log_height_at_zero + self.effect.squared_score(term(0)) / 2)
        return scope.add("shortfall", "The shortfall", 2 * (sum_of(*best, *before) - reached)) > _FAR_APART


class HowardPrior(EffectPrior):
    inputs = (EFFECT_MEAN, EFFECT_SD)


class TestingEffectPrior(EffectPrior):
    inputs = (*EffectPrior.inputs, PRIOR_EQUAL)
    needs_diagonal = True


class TestingHowardPrior(EffectPrior):
    inputs = (*HowardPrior.inputs, PRIOR_EQUAL)
    needs_diagonal = True


def _named(normal: Normal) -> Term:
    return join("normal(", ROUND(normal.mean, 3), ", sd ", ROUND(normal.sd, 3), ")")


def _log_weight(p: Block, shapes: Counts | None) -> Expr:
    log = (shapes.successes - 1) * LN(p) + (shapes.failures - 1) * LN(1 - p) if shapes else -LN(p * (1 - p))
    return IF(AND(p > 0, p < 1), log, LOG_ZERO)


def _weights(scope: Scope, log: Expr) -> _Weights:
    logs = scope.add("logs", "Log density", log)
    peak = scope.add("log_peak", "Largest log density", largest(logs), named=True)
    return _Weights(scope.add("weights", "Density over its largest", from_log(logs - peak)), peak)
