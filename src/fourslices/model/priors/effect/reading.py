"""What is read from the posterior under a prior on the effect, with no grid."""

from collections.abc import Iterator

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import EXP, IF, INT, LN, LOG10, MEDIAN, ROUND, join, pick
from fourslices.formula.scope import Scope
from fourslices.model.priors.effect.integral import ROWS, EffectIntegral
from fourslices.model.results.exhibit import Plot, Series, row
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Interval, PosteriorReading, Tie
from fourslices.model.results.strips import shaded, ticks


def read_effect(scope: Scope, query: Query, found: EffectIntegral, tie: Tie) -> PosteriorReading:
    """P(higher), the means and the odds ratio."""
    scope = scope.section("P(higher) from the integral", "Between two rows, the probability follows a cubic.")
    apart = found.chance_above_zero(scope.within("zero"))
    reading = tie.reading(scope, query.samples, found.means, p_higher=apart, p_lower=1 - apart)
    higher = reading.chances["p_higher"]
    note = "The columns seek the low end, the median and the high end."
    scope = scope.subsection("odds_ratio", "The odds ratio from the integral", note)
    side = scope.constant("side", "Side", [-1, 0, 1])
    above = scope.add("wanted", "Probability above it", 0.5 - side * query.level / 2)
    effects = found.effects_with(scope.within("search"), tie.tail(scope, above, higher))
    ratios = scope.add("found", "Odds ratio, allowing for any equality", EXP(tie.quantile(above, higher, effects, 0)))
    low, median, high = (
        scope.add(name, f"Odds ratio: {name.replace('_', ' ')}", pick(ratios, at), "amount")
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
    """The density at each row of the integral but the first."""
    scope = scope.subsection("chart", "The chart of the odds ratio", "Its log's density, at the integral's rows.")
    number = scope.counter("number", "Point", 0, ROWS - 1)
    values = scope.add("values", "Odds ratio", EXP(pick(found.effects, number + 2)))
    heights = scope.add("heights", "Height", pick(found.densities, number + 2))
    series = shaded(scope, Series(values, heights, "area"), values, low, high)
    labels = ticks(scope, number, join(_rounded(values, 6 * found.peak.sd), ""))
    title = "The odds ratio, if the rates differ (interval in dark)"
    return Plot(title, "Treatment over control, on roughly a log scale", "", series, ticks=labels)
