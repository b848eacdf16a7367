"""The odds ratio under a prior on the effect, in words and as a chart."""

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import EXP, IF, INT, LN, LOG10, MEDIAN, ROUND, join, joined, pick
from fourslices.formula.scope import Scope
from fourslices.model.priors.effect.integral import ROWS, EffectIntegral
from fourslices.model.results.exhibit import Plot, Series
from fourslices.model.results.strips import shaded, ticks


def odds_ratio_words(scope: Scope, low: Block, link: str, high: Block) -> Expr:
    """The two ends of a range of odds ratios, with enough figures to tell them apart."""
    ends = []
    for name, end in (("low", low), ("high", high)):
        words = IF(end > 1e6, "over a million", join(_rounded(end, LN(high) - LN(low)), ""))
        ends.append(scope.text(f"{name}_words", "In words", IF(end < 0.001, "nearly 0", words)))
    return joined(link, ends)


def _rounded(odds_ratio: Block, width: Expr) -> Expr:
    return ROUND(odds_ratio, MEDIAN(-14, 1 - INT(LOG10(odds_ratio * MEDIAN(1e-6, width, 0.4))), 14))


def odds_ratio_plot(scope: Scope, found: EffectIntegral, low: Block, high: Block) -> Plot:
    """The density at each row of the integral but the first."""
    scope = scope.subsection("chart", "The chart of the odds ratio", "Its log's density, at the integral's rows.")
    number = scope.counter("number", "Point", 0, ROWS - 1)
    values = scope.add("values", "Odds ratio", EXP(pick(found.effects, number + 2)))
    heights = scope.add("heights", "Height", pick(found.densities, number + 2))
    series = shaded(scope, Series(values, heights, "area"), values, low, high)
    labels = ticks(scope, number, join(_rounded(values, 6 * found.peak.sd), ""))
    title = "The odds ratio, if the rates differ (interval in dark)"
    return Plot(title, "Treatment over control, on a log scale squeezed at its ends", "", series, ticks=labels)
