"""Curves for drawing, along a scale with round ticks that follows the counts and never passes what is possible."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import AND, BETADIST, IF, INT, LOG10, MAX, MEDIAN, MIN, written
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import round_step
from fourslices.model.results.exhibit import TICKS, Plot, Series, Words
from fourslices.model.results.reading import Interval

_STEPS = 100


@dataclass(frozen=True, eq=False)
class Scale:
    """Evenly spaced values, each `unit` times the proportion or difference that it stands for."""

    values: Block
    half_step: Block
    ticks: Block
    unit: int

    @property
    def unscaled(self) -> Expr:
        return self.values if self.unit == 1 else self.values / self.unit

    def heights(self, a: Expr, b: Expr) -> Expr:
        """A beta curve's mean height over the strip around each value, so that a narrow curve is not missed."""
        upper, lower = MIN(self.unscaled + self.half_step, 1), MAX(self.unscaled - self.half_step, 0)
        return (BETADIST(upper, a, b) - BETADIST(lower, a, b)) / (upper - lower)


def round_scale(scope: Scope, low: Expr, high: Expr, *, least: int = 0, unit: int = 1) -> Scale:
    """It spans `low` to `high`, within `least` to 1."""
    rounded = round_step(scope, "round_gap", "Gap between ticks", (high - low) / (TICKS - 1))
    gap = scope.add("gap", "The gap in use", MIN(rounded, (1 - least) / TICKS))
    spare = INT((TICKS - (INT(high / gap) + 1 - INT(low / gap))) / 2)
    start = scope.add("start", "First tick", MEDIAN(least, gap * (INT(low / gap) - MAX(spare, 0)), 1 - TICKS * gap))
    half = scope.add("half_step", "Half the step between points", gap * TICKS / (2 * _STEPS))
    digits = scope.add("decimals", "Decimals of a tick", MAX(0, -INT(LOG10(1.000001 * unit * gap))))
    number = scope.counter("number", "Point", 0, _STEPS + 1)
    value = start + 2 * half * number
    values = scope.add("values", "Value", value if unit == 1 else unit * value)
    return Scale(values, half, ticks(scope, number, written(values, digits)), unit)


def ticks(scope: Scope, number: Block, label: Term) -> Block:
    """The label of each point that is a tick. `number` counts the points from 0."""
    every = (max(number.shape) - 1) // TICKS
    return scope.text("ticks", "Label on the axis", IF((number / every).equals(INT(number / every)), label, ""))


def shaded(scope: Scope, title: str, name: Words, curve: Series, values: Expr, ends: Interval, labels: Block) -> Plot:
    """A curve, with its interval in dark. `values` are its x in the interval's terms."""
    inside = scope.add("inside", "Height in the interval", IF(AND(values >= ends.low, values <= ends.high), curve.y, 0))
    return Plot(title, name, "", (curve, Series(curve.x, inside, "shade")), ticks=labels)
