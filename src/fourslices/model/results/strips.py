"""Curves for drawing, along a scale with round ticks that follows the counts and never passes what is possible."""

from collections.abc import Sequence

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import AND, IF, INT, LOG10, MAX, MEDIAN, MIN, join, written
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import round_step
from fourslices.model.bayes.beta import Beta, between
from fourslices.model.bayes.sample import Sample
from fourslices.model.results.exhibit import TICKS, Plot, Series

_STEPS = 100


def curves_plot(scope: Scope, title: str, low: Expr, high: Expr, curves: Sequence[tuple[Block, Expr, Expr]]) -> Plot:
    """Beta curves, each with its name, a and b, on a scale that spans `low` to `high`. Of two, the second is dashed."""
    rounded = round_step(scope, "Gap between ticks", (high - low) / (TICKS - 1))
    gap = scope.add("gap", "The gap in use", MIN(rounded, 1 / TICKS))
    spare = INT((TICKS - (INT(high / gap) + 1 - INT(low / gap))) / 2)
    start = scope.add("start", "First tick", MEDIAN(0, gap * (INT(low / gap) - MAX(spare, 0)), 1 - TICKS * gap))
    half = scope.add("half_step", "Half the step between points", gap * TICKS / (2 * _STEPS))
    digits = scope.add("decimals", "Decimals of a tick", MAX(0, -INT(LOG10(100.0001 * gap))))
    number = scope.counter("number", "Point", 0, _STEPS + 1)
    values = scope.add("values", "Value", start + 2 * half * number)
    # The mean height over the strip around each value does not miss a narrow curve.
    upper, lower, series = MIN(values + half, 1), MAX(values - half, 0), []
    for at, (name, a, b) in enumerate(curves, 1):
        heights = scope.add(f"heights_{at}", f"Height of curve {at}", between(lower, upper, a, b) / (upper - lower))
        series.append(Series(values, heights, "dashes" if at == len(curves) == 2 else "line", name))
    labels = ticks(scope, number, join(written(100 * values, digits), "%"))
    return Plot(title, "Proportion", "", tuple(series), ticks=labels)


def tick_step(points: int) -> int:
    """How many points there are from one tick to the next."""
    return max(1, (points - 1) // TICKS)


def ticks(scope: Scope, number: Block, label: Term) -> Block:
    """The label of each point that is a tick. `number` counts the points from 0."""
    every = tick_step(max(number.shape))
    return scope.text("ticks", "Label on the axis", IF((number / every).equals(INT(number / every)), label, ""))


def shaded(scope: Scope, series: Series, values: Expr, low: Expr, high: Expr) -> tuple[Series, Series]:
    """A series, and its part in dark where `values` is from `low` to `high`."""
    inside = scope.add("inside", "Height in the interval", IF(AND(values >= low, values <= high), series.y, 0))
    return series, Series(series.x, inside, "shade")


def beta_plot(scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta]) -> Plot:
    """Each group's beta curve, on one scale."""
    scope = scope.section("The chart of the curves", "Each curve's mean height over strips that span them all.")
    low, high = MIN(*(curve.low for curve in curves)), MAX(*(curve.high for curve in curves))
    named = [(sample.label, curve.a, curve.b) for sample, curve in zip(samples, curves, strict=True)]
    return curves_plot(scope.within("curves_chart"), "Where the true rate may be", low, high, named)
