"""Beta curves for drawing: the mean height of each over strips that they share, so that a narrow one is not missed."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import AND, BETADIST, IF, INT, LOG10, MAX, MIN, ROUND
from fourslices.formula.scope import Scope
from fourslices.results.exhibit import Plot, Series, Words
from fourslices.results.reading import Interval

_STRIPS = 61


@dataclass(frozen=True, eq=False)
class Strips:
    middles: Block
    half: Block
    labels: Block

    def heights(self, a: Expr, b: Expr) -> Expr:
        upper, lower = MIN(self.middles + self.half, 1), MAX(self.middles - self.half, 0)
        return (BETADIST(upper, a, b) - BETADIST(lower, a, b)) / (2 * self.half)


def axis_labels(scope: Scope, values: Block, span: Expr) -> Block:
    """Evenly spaced values, rounded to about a hundredth of their span."""
    return scope.add("labels", "Label on the axis", ROUND(values, 1 - INT(LOG10(span / 6))))


def strips(scope: Scope, lows: Sequence[Expr], highs: Sequence[Expr]) -> Strips:
    low = scope.add("from", "From", MIN(*lows))
    half = scope.add("half", "Half the width of a strip", (MAX(*highs) - low) / (2 * _STRIPS))
    middles = scope.add(
        "middles", "Middle of the strip", low + (2 * scope.counter("number", "Strip", 1, _STRIPS) - 1) * half
    )
    return Strips(middles, half, axis_labels(scope, middles, 2 * _STRIPS * half))


def shaded(scope: Scope, title: Words, name: Words, curve: Series, values: Block, interval: Interval) -> Plot:
    """A curve, with its interval in dark. `values` are the curve's x before rounding."""
    inside = scope.add(
        "inside", "Height in the interval", IF(AND(values >= interval.low, values <= interval.high), curve.y, 0)
    )
    return Plot(title, name, "", (curve, Series(curve.x, inside, "shade")))
