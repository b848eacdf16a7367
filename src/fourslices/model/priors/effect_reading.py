"""What is read from the posterior under a prior on the effect, with no grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import AND, CHOOSE, EXP, IF, INT, LOG10, MAX, MEDIAN, ROUND, join, pick
from fourslices.formula.scope import Scope
from fourslices.model.bayes.sample import Sample
from fourslices.model.priors.effect_integral import Integral, chance_above_zero, density_at, effects_with
from fourslices.model.results.exhibit import Plot, Series, row
from fourslices.model.results.reading import Curves, Interval, Reading, Settings
from fourslices.model.results.strips import shaded, ticks

_POINTS = 61


@dataclass(frozen=True)
class Posterior:
    """Under a testing prior, `shares` gives the integral's first row the probability of equality."""

    integral: Integral
    shares: Block
    means: tuple[Block, ...]
    bayes_factor: Block
    p_equal: Block | None


def read_effect(scope: Scope, samples: Sequence[Sample], settings: Settings, posterior: Posterior) -> Curves:
    found, equal = posterior.integral, posterior.p_equal
    scope = scope.section("P(higher) from the integral", "Between two rows, the probability follows a cubic.")
    apart = chance_above_zero(scope.within("zero"), found)
    higher, lower = (
        scope.add(f"continuous_p_{name}", f"P({name})", (1 - equal) * chance if equal else chance, "probability")
        for name, chance in (("higher", apart), ("lower", 1 - apart))
    )
    note = "The columns seek the interval's low end, the median, the high end, and the two ends of the chart."
    scope = scope.section("The odds ratio from the integral", note)
    own, level = scope.within("search"), settings.level
    column = own.constant("column", "Column", [1, 2, 3, 4, 5])
    wanted = CHOOSE(column, (1 + level) / 2, 0.5, (1 - level) / 2, 0.999, 0.001)
    above = sought = own.add("wanted", "Probability above it", wanted)
    if equal:
        share = IF(above <= higher, above, above - equal) / MAX(1 - equal, 1e-12)
        sought = own.add("if_different", "The same, if the rates differ", IF(column > 3, above, share))
    effects = effects_with(own, found, sought)
    if equal:
        is_equality = AND(column <= 3, above > higher, above <= higher + equal)
        effects = own.add("with_equality", "The same, allowing for equality", IF(is_equality, 0, effects))
    low, median, high = (
        scope.add(f"odds_ratio_{name}", f"Odds ratio: {name.replace('_', ' ')}", EXP(pick(effects, at)), "amount")
        for at, name in enumerate(("interval_low", "median", "interval_high"), 1)
    )
    width = scope.add("odds_ratio_width", "The interval's width, in logs", pick(effects, 3) - pick(effects, 1))
    first, middle, last = (
        odds_ratio_words(own, name, pick(effects, at), width) for at, name in enumerate(("low", "median", "high"), 1)
    )
    span = scope.text("odds_ratio_words", "The interval in words", join(first, " to ", last))
    remark = join(
        *("With no grid, the odds ratio of ", samples[0].label, " to ", samples[1].label, " is an estimated ", middle),
        *(" (", settings.level_words, " credible interval: ", span, ")."),
    )
    return Curves(
        Reading(higher, equal, lower, posterior.means, None),
        odds_ratio=Interval(low, high),
        bayes_factor=posterior.bayes_factor,
        plot=_plot(scope, samples, posterior, pick(effects, 4), pick(effects, 5), Interval(low, high)),
        rows=(row(median.label, median),),
        remarks=(remark,),
        odds_ratio_words=span,
    )


def odds_ratio_words(scope: Scope, name: str, effect: Expr, width: Expr) -> Block:
    """An odds ratio from its log, with enough figures to tell apart the ends of an interval so wide."""
    value = scope.add(f"{name}_value", f"Odds ratio: {name}", EXP(effect))
    words = IF(value < 0.001, "nearly 0", IF(value > 1e6, "over a million", join(_rounded(value, width), "")))
    return scope.text(f"{name}_words", "In words", words)


def _rounded(odds_ratio: Block, width: Expr) -> Expr:
    return ROUND(odds_ratio, MEDIAN(-14, 1 - INT(LOG10(odds_ratio * MEDIAN(1e-6, width, 0.4))), 14))


def _plot(
    scope: Scope, samples: Sequence[Sample], posterior: Posterior, low: Expr, high: Expr, interval: Interval
) -> Plot:
    scope = scope.within("chart").section("The first sheet's chart", "The log odds ratio's density, at even steps.")
    width = scope.add("width", "Width, in logs", high - low)
    steps = scope.constant("steps", "Step", np.arange(_POINTS))
    effects = scope.add("effects", "Log odds ratio", low + steps * width / (_POINTS - 1))
    values = scope.add("values", "Odds ratio", EXP(effects))
    labels = scope.add("labels", "The same, rounded", _rounded(values, width))
    curve = Series(labels, density_at(scope, posterior.integral, effects), "area")
    name = scope.text(
        "axis",
        "Odds ratio of treatment to control, on a log scale",
        join("Odds ratio of ", samples[0].label, " to ", samples[1].label, ", on a log scale"),
    )
    title = "If the rates differ: the odds ratio" if posterior.p_equal else "The true odds ratio"
    return shaded(
        scope, f"{title} (interval in dark)", name, curve, values, interval, ticks(scope, steps, join(labels, ""))
    )
