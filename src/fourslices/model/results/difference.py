"""The posterior's distribution of treatment minus control."""

from dataclasses import dataclass

import numpy as np

from fourslices.errors import InputError
from fourslices.formula.expression import Array, Block, Expr
from fourslices.formula.functions import (
    ABS,
    AND,
    IF,
    INT,
    ISNUMBER,
    MEDIAN,
    ROUND,
    SIGN,
    chance_of_difference,
    from_here_on,
    pick,
    sum_by,
    total,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.results.exhibit import Plot, Series, Words
from fourslices.model.results.reading import Interval
from fourslices.study.grid import DECIMALS

_MOST_TERMS = 30_000_000
"""Each distinct difference of a list scans every model."""


@dataclass(frozen=True, eq=False)
class Difference:
    values: Block
    probabilities: Block
    at_least: Block
    at_most: Block
    interval: Interval
    content: Block
    """The probability between the interval's ends."""
    note: Words
    plot: Plot


def difference(scope: Scope, axes: Axes, posterior: Block, level: Block, entries: int, name: Block) -> Difference:
    """`entries` is the length of a grid's table, and `name` says what is subtracted from what."""
    scope = scope.section("The difference", "Each cell of the posterior adds to the entry nearest to its difference.")
    table = scope.within("difference")
    note: Words
    if axes.is_listed:
        values = table.constant("values", "Difference", _distinct(axes)[:, None], "axis")
        sums = chance_of_difference(*axes.values, posterior, values, TIE)  # type: ignore[call-arg,arg-type]
        note = "Each entry adds up the models that have that difference."
    else:
        values, sums, note = _binned(scope, axes, posterior, entries)
    chances = table.add("probabilities", "Probability", sums, "share")
    at_least = table.add("at_least", "P(at least this)", from_here_on(values, chances), "share")
    at_most = table.add("at_most", "P(at most this)", 1 - at_least + chances, "share")
    low, high = (
        scope.add(
            f"grid_interval_{end}",
            f"Interval: {end} end",
            pick(values, total((at_most < tail - 1e-12) * 1) + 1),
            "amount",
        )
        for end, tail in (("low", (1 - level) / 2), ("high", (1 + level) / 2))
    )
    inside = table.add("inside", "In the interval", IF(AND(values >= low, values <= high), chances, 0), "share")
    content = scope.add("grid_interval_content", "Probability between those ends", total(inside), "probability")
    gap, message = ABS(total(chances) - 1), "The differences do not sum to 1. A formula may have been typed over."
    scope.check("difference", "The differences sum to 1", gap < 1e-9, message, Stage.SUMS, ISNUMBER(gap))
    series = Series(values, chances, "bars"), Series(values, inside, "shade")
    plot = Plot("The difference on the grid, with its interval in dark", name, "Probability", series)
    return Difference(values, chances, at_least, at_most, Interval(low, high), content, note, plot)


def _distinct(axes: Axes) -> Array:
    rows, columns = (np.array(axis.listed) for axis in axes.each)
    values = np.unique((rows[:, None] - columns).round(DECIMALS))
    values = values[np.diff(values, prepend=-2) > 2 * TIE] + 0.0
    if values.size * rows.size * columns.size > _MOST_TERMS:
        raise InputError(
            f"these {rows.size} by {columns.size} models have {values.size:,} distinct differences, too many to list. "
            "Use fewer values, or an evenly spaced grid in the full workbook."
        )
    return np.asarray(values)


def _binned(scope: Scope, axes: Axes, posterior: Block, entries: int) -> tuple[Block, Expr, Block]:
    table, (rows, columns), gaps = scope.within("difference"), axes.each, entries - 1
    lowest = table.add("lowest", "Lowest difference", rows.start - columns.stop)
    highest = table.add("highest", "Highest difference", rows.stop - columns.start)
    too_short = highest - lowest > 1.000001 * gaps * axes.larger_step
    step = table.add("step", "Gap between entries", IF(too_short, (highest - lowest) / gaps, axes.larger_step))
    exact = AND(axes.steps_are_equal.equals(1), step.equals(axes.larger_step))
    reach = table.add("reach", "Whole gaps from 0 to 1", INT(1.000001 / step))
    centred = step * MEDIAN(-reach, ROUND(ROUND((lowest + highest) / 2 / step - gaps / 2, 4), 0), reach - gaps)
    first = table.add("first", "First entry", IF(IF(too_short, 1, exact), lowest, MEDIAN(-1, centred, 1 - gaps * step)))
    number = table.counter("entry", "Entry", 1, entries)
    values = table.add("values", "Difference", ROUND(first + (number - 1) * step, DECIMALS - 1), "axis")
    t, c = axes.values
    # Computed differences that should be equal often are not, so the cells are grouped on whole numbers.
    # The nudge sends a tie away from 0, and is no round number so that it cannot make one.
    nearest = MEDIAN(1, ROUND((t - c - first) / step + 1 + SIGN(t - c) / 70000, 0), entries)
    entry = scope.add("cell_entries", "Each cell's entry", nearest)
    note = IF(
        exact,
        "Each entry sums one diagonal of the posterior, so the table is exact.",
        "The two steps differ, so the table is binned: each cell of the posterior goes to the nearest entry.",
    )
    return values, sum_by(entry, number, posterior), table.text("note", "Note", note)
