"""The posterior's distribution of the difference, or of the one rate, and the interval that is read from it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fourslices.errors import InputError
from fourslices.formula.expression import Array, Block, Blocks, Expr, Term, evaluate, term
from fourslices.formula.functions import (
    ABS,
    AND,
    IF,
    INT,
    MAX,
    MEDIAN,
    OR,
    ROUND,
    from_here_on,
    pick,
    sum_of,
    total,
    weight_just_over,
    weight_up_to,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.study.grid import DECIMALS, MAX_TERMS


class Distribution(NamedTuple):
    """A table with a row for each value, ascending. A row stands for all that is within half of `width` of it."""

    values: Block
    probabilities: Block
    at_most: Block
    width: Expr
    columns: Blocks = ()
    """The table in the order of working, if it has a sheet of its own."""
    add_up: Callable[[Scope, Expr, Expr], list[Block]] | None = None
    """For differences: it adds up any weights into these rows, unless a test holds. Its last column has the sums."""


class End(NamedTuple):
    """One end of the interval: the first row to reach a tail, that row's value, and the place within the row."""

    tail: Block
    row: Block
    value: Block
    width: Block
    place: Block


def differences(scope: Scope, axes: Axes, posterior: Block) -> Distribution:
    """Add up the posterior by treatment minus control."""
    table, (t, c), step = scope.within("difference"), axes.values, axes.larger_step
    if axes.is_listed:
        values = table.constant("values", "Difference", _distinct(axes), "axis")
        number, width = table.counter("entry", "Row", 1, values.shape[0]), term(0)
    else:
        number = table.counter("entry", "Row", 1, sum(axes.shape) - 1)
        values = table.add("values", "Difference", _evenly(table, axes, number), "axis")
        are_equal = axes.steps_are_equal.equals(1)
        width = IF(AND(axes.is_fixed.equals(1), are_equal), 0, step)
        # Between unequal steps, a round allowance would itself be a difference, which rounding could put either side.
        slack = scope.add("rounding", "Room for rounding in a difference", IF(are_equal, step / 100, TIE), named=True)

    def add_up(own: Scope, cells: Expr, is_unused: Expr | None = None) -> list[Block]:
        parts = []
        if not axes.is_listed:
            whole, none_cut = weight_up_to(t, c, cells, values, slack), are_equal
            if is_unused is not None:
                # Every row reads every cell, which is most of a large workbook's time.
                whole = IF(is_unused, 0, whole)
                none_cut = own.flag("uncut", "No cell counts in part", OR(are_equal, is_unused))
            between = IF(none_cut, 0, weight_just_over(t, c, cells, values, slack, step))
            parts.append(own.add("whole", "Cells up to this", whole, "share"))
            parts.append(own.add("cut", "Cells just over, in part", between, "share"))
        running = sum_of(*parts) if parts else weight_up_to(t, c, cells, values, TIE)
        at_most = own.add("at_most", "P(at most this)", running, "share")
        before = IF(number > 1, pick(at_most, MAX(number - 1, 1)), 0)
        return [*parts, at_most, own.add("probabilities", "Probability", MAX(at_most - before, 0), "share")]

    *parts, at_most, chances = add_up(table, posterior)
    at_least = table.add("at_least", "P(at least this)", from_here_on(values, chances), "share")
    gap, message = ABS(total(chances) - 1), "The differences do not sum to 1. A formula may have been typed over."
    scope.check("difference", "The differences sum to 1", gap < 1e-9, message, Stage.SUMS)
    return Distribution(values, chances, at_most, width, (number, values, *parts, at_most, chances, at_least), add_up)


def _distinct(axes: Axes) -> Array:
    gaps = evaluate(axes.values[0] - axes.values[1])
    values = np.unique(gaps.round(DECIMALS))
    values = values[np.diff(values, prepend=-2) > 2 * TIE] + 0.0
    if values.size * gaps.size > MAX_TERMS:
        raise InputError(
            f"these {axes.shape[0]} by {axes.shape[1]} models have {values.size:,} distinct differences, "
            "too many to list. Use fewer values, or an evenly spaced grid in the full workbook."
        )
    return np.reshape(values, (-1, 1))


def _evenly(scope: Scope, axes: Axes, number: Block) -> Expr:
    """Differences a step apart, centred on those that the grid has."""
    (rows, columns), span = axes.each, (number.shape[0] - 1) * axes.larger_step
    middle = scope.add(
        "middle", "Middle of the differences", (rows.start + rows.stop - columns.start - columns.stop) / 2
    )
    lowest, step = middle - span / 2, axes.larger_step
    rounded = IF(axes.steps_are_equal.equals(1), lowest, step * INT(lowest / step + 0.999))
    first = scope.add("first", "First difference in the table", MEDIAN(-1, rounded, 1 - span))
    return ROUND(first + (number - 1) * step, DECIMALS)


def interval_of(scope: Scope, table: Distribution, level: Block, null: Term | None) -> tuple[End, End]:
    """The ends that leave equal tails. A row whose value is `null` is a point mass, and has no width."""
    ends = []
    for name, side in (("low", 1 - level), ("high", 1 + level)):
        tail = scope.add(f"{name}_tail", "Probability to reach", side / 2, "share")
        at = scope.add(
            f"{name}_row", "First row that reaches it", total((table.at_most < tail - 1e-12) * 1) + 1, "count"
        )
        value = scope.add(f"{name}_value", "That row's value", pick(table.values, at), "amount")
        width = scope.add(
            f"{name}_width",
            "Its width, or 0 on a fixed grid",
            table.width if null is None else IF(value.equals(null), 0, table.width),
            "amount",
        )
        passed = (pick(table.at_most, at) - tail) / pick(table.probabilities, at)
        place = scope.add(f"{name}_place", "Where in the row it is reached", value + width * (0.5 - passed), "amount")
        ends.append(End(tail, at, value, width, place))
    return ends[0], ends[1]
