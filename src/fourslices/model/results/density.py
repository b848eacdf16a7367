"""The curve of the difference of two beta curves, for drawing."""

import numpy as np

from fourslices.formula.expression import CELL, WHOLE, Array, Block, Expr
from fourslices.formula.functions import BETADIST, IF, INT, MEDIAN, MIN, ROUND, pick
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import Beta

_STEPS = 60


def difference_density(scope: Scope, treatment: Beta, control: Beta, at: Block) -> Expr:
    """The curve's height at each of some differences, on a line between the two nearest that are worked out."""
    note = (
        "For drawing only. Both curves are cut into strips of one width, the treatment's counted up and the control's "
        "down. Pairs of strips whose numbers have the same sum have the same difference."
    )
    scope = scope.within("difference").section("The curve of the difference", note)
    own = scope.within("curve")
    low = own.add("low", "From", treatment.low - control.high)
    width = own.add("width", "Width of a strip", (treatment.high - control.low - low) / _STEPS)
    to_mean = IF(treatment.sd < control.sd, treatment.mean - treatment.low, control.mean - control.high)
    gap = own.add("gap", "Strips from the narrower curve's end to its mean", to_mean / width)
    nudge = own.add("nudge", "Nudge that centres a strip on that mean", gap - ROUND(gap, 0))
    row = own.counter("rows", "Number", 0, _STEPS + 1)
    column = own.constant("columns", "Number", np.arange(_STEPS + 1))

    def strips(role: str, curve: Beta, start: Block, number: Expr) -> Block:
        upper, lower = (MEDIAN(0, start + edge * width, 1) for edge in (number + 0.5, number - 0.5))
        probability = BETADIST(upper, curve.a, curve.b) - BETADIST(lower, curve.a, curve.b)
        return own.add(f"{role}_strips", f"Probability of the {role}'s strip", probability)

    first = strips("treatment", treatment, treatment.low, nudge + row)
    second = strips("control", control, control.high, nudge - column)
    heights = own.add("heights", "Density", _diagonal_sums(row, column, first, second) / width)
    place = own.add("place", "Each entry's place among those", MEDIAN(1, 1 + (at - low) / width, _STEPS + 1))
    before = own.add("before", "The one before it", MIN(INT(place), _STEPS))
    return (before + 1 - place) * pick(heights, before) + (place - before) * pick(heights, before + 1)


def _diagonal_sums(row: Block, column: Block, down: Block, across: Block) -> Expr:
    """For each row's number, the sum of `down` times `across` over the rows and columns whose numbers add up to it."""

    def meaning(rows: Array, columns: Array, _: Array, first: Array, second: Array) -> Array:
        partner = (rows - columns).astype(int)
        return np.asarray((np.where(partner >= 0, first[..., partner, 0], 0) * second).sum(-1, keepdims=True))

    arguments, spans = (row, column, row, down, across), (WHOLE, WHOLE, CELL, WHOLE, WHOLE)
    return Expr("SUMPRODUCT(({}+{}={})*{}*{})", meaning, *arguments, shape=row.shape, spans=spans)
