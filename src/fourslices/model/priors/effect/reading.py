"""What is read from the posterior under a prior on the effect, with no grid."""

from collections.abc import Iterator, Sequence

import numpy as np

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import EXP, IF, INT, LN, LOG10, MEDIAN, ROUND, join, pick
from fourslices.formula.scope import Scope
from fourslices.model.priors.effect.integral import EffectIntegral, chance_above_zero, density_at, effects_with
from fourslices.model.results.exhibit import Plot, Series, row
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Interval, PosteriorReading, Tie
from fourslices.model.results.strips import shaded, ticks

_POINTS = 61


def read_effect(
    scope: Scope, query: Query, found: EffectIntegral, means: Sequence[Block], tie: Tie
) -> PosteriorReading:
    """P(higher), the means and the odds ratio. `means` hold if the rates differ."""
    scope = scope.section("P(higher) from the integral", "Between two rows, the probability follows a cubic.")
    apart = chance_above_zero(scope.within("zero"), found)
    reading = tie.reading(scope, query.samples, means, p_higher=apart, p_lower=1 - apart)
    higher, level = reading.chances["p_higher"], query.level
    note = "The columns seek the low end, the median and the high end."
    scope = scope.within("odds_ratio").section("The odds ratio from the integral", note)
    above = scope.add("wanted", "Probability above it", 0.5 - scope.constant("side", "Side", [-1, 0, 1]) * level / 2)
    effects = effects_with(scope.within("search"), found, tie.tail(scope, above, higher))
    effects = scope.add("with_equality", "The same, allowing for any equality", tie.quantile(above, higher, effects, 0))
    low, median, high = (
        scope.add(name, f"Odds ratio: {name.replace('_', ' ')}", EXP(pick(effects, at)), "amount")
        for at, name in enumerate(("interval_low", "median", "interval_high"), 1)
    )
    first, last = odds_ratio_words(scope, low, high)
    return reading._replace(
        odds_ratio=Interval(low, high),
        rows=(row(median),),
        items=(_plot(scope, found, low, high),),
        odds_ratio_words=scope.text("words", "The interval in words", first, " to ", last),
    )


def odds_ratio_words(scope: Scope, low: Block, high: Block) -> Iterator[Block]:
    """The two ends of a range of odds ratios, with enough figures to tell them apart."""
    for name, end in (("low", low), ("high", high)):
        words = IF(end > 1e6, "over a million", join(_rounded(end, LN(high) - LN(low)), ""))
        yield scope.text(f"{name}_words", "In words", IF(end < 0.001, "nearly 0", words))


def _rounded(odds_ratio: Block, width: Expr) -> Expr:
    return ROUND(odds_ratio, MEDIAN(-14, 1 - INT(LOG10(odds_ratio * MEDIAN(1e-6, width, 0.4))), 14))


def _plot(scope: Scope, found: EffectIntegral, low: Block, high: Block) -> Plot:
    scope = scope.within("chart").section("The chart of the odds ratio", "Its log's density, at even steps.")
    ends = effects_with(
        scope.within("ends"), found, scope.constant("above", "Probability above each end", [0.999, 0.001])
    )
    width = scope.add("width", "Width, in logs", pick(ends, 2) - pick(ends, 1))
    steps = scope.constant("steps", "Step", np.arange(_POINTS))
    effects = scope.add("effects", "Log odds ratio", pick(ends, 1) + steps * width / (_POINTS - 1))
    values = scope.add("values", "Odds ratio", EXP(effects))
    labels = scope.add("labels", "The same, rounded", _rounded(values, width))
    series = shaded(scope, Series(labels, density_at(scope, found, effects), "area"), values, low, high)
    title, name = "The odds ratio, if the rates differ (interval in dark)", "Treatment over control, on a log scale"
    return Plot(title, name, "", series, ticks=ticks(scope, steps, join(labels, "")))
