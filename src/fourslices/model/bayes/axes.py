"""The proportions that the models stand for: a list, or a grid that follows the posteriors unless it is pinned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourslices.formula.expression import Array, Block, Blocks, Expr, Term, term
from fourslices.formula.functions import (
    AND,
    COUNT,
    IF,
    INT,
    ISNUMBER,
    LOG10,
    MAX,
    MEDIAN,
    MIN,
    ROUND,
    all_numbers,
    numbers_in,
    pick,
    product_of,
    total,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.beta import Beta
from fourslices.model.bayes.sample import Sample
from fourslices.study import inputs
from fourslices.study.grid import DECIMALS, MIN_STEP, Listed

_ROUND_STEPS, _FINER_STEPS = (1, 2, 5, 10), (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
_MOST_BY_HAND = 20
"""A grid of more points than this takes the finer steps, which waste fewer of them."""
TIE = 5e-13
"""Differences of grid values that are nearer than this are equal."""


class GroupAxis(NamedTuple):
    """One group's values. A list's `step` is its widest gap."""

    role: str
    values: Block
    start: Expr
    stop: Expr
    step: Expr
    listed: Listed = ()

    @property
    def finest_step(self) -> Expr:
        return term(round(np.diff(self.listed).min(), DECIMALS)) if self.listed else self.step


class Axes(NamedTuple):
    """The grid: an axis for each group. `steps_are_equal` and `is_fixed` are 1 or 0."""

    each: tuple[GroupAxis, ...]
    larger_step: Expr
    steps_are_equal: Expr
    is_fixed: Expr
    is_pinned: Expr
    """A test, that every start and step is typed in."""

    @property
    def values(self) -> Blocks:
        return tuple(axis.values for axis in self.each)

    @property
    def shape(self) -> tuple[int, int]:
        return self.values[0].shape[0], self.values[-1].shape[1]

    @property
    def is_listed(self) -> bool:
        return bool(self.each[0].listed)

    def if_fixed(self, fixed: Term, automatic: Term) -> Expr:
        """One formula for a grid that is the user's own model, and another for one that follows the counts."""
        return term(fixed) if self.is_listed else IF(self.is_fixed.equals(1), fixed, automatic)

    def count_models(self, scope: Scope) -> Block:
        count = product_of(*map(numbers_in, self.values))
        return scope.add("number_of_models", "Number of models", count, "count", named=True)

    def repeated(self, scope: Scope) -> Blocks:
        """Copies to stand around another slice. One proportion has all its slices in one table, and needs none."""
        if len(self.each) == 1:
            return self.values
        return tuple(scope.within(axis.role).add("axis", "Proportion", axis.values, "axis") for axis in self.each)


def laid_out(role: str, ascending: Array) -> Array:
    """The treatment runs down the rows, descending, and the control across. One proportion runs down, ascending."""
    return {"treatment": ascending[::-1, None], "control": ascending[None, :]}.get(role, ascending[:, None])


def axis_name(role: str) -> str:
    """The public name of a group's axis."""
    return f"{role}_grid" if role else "grid_values"


def listed_axes(scope: Scope, samples: Sequence[Sample], lists: Sequence[Listed]) -> Axes:
    """Axes whose values are written into the workbook, and cannot be retyped."""
    each, gaps = [], []
    for sample, values in zip(samples, lists, strict=True):
        block = scope.constant(axis_name(sample.role), "Proportion", laid_out(sample.role, np.array(values)), "axis")
        gaps.append(round(np.diff(values).max(), DECIMALS))
        each.append(GroupAxis(sample.role, block, term(values[0]), term(values[-1]), term(gaps[-1]), values))
    return Axes(tuple(each), term(max(gaps)), steps_are_equal=term(1), is_fixed=term(1), is_pinned=term(1))


def round_step(scope: Scope, label: str, needed: Expr, multiples: Sequence[float] = _ROUND_STEPS) -> Block:
    """The smallest of the multiples of a power of ten that is at least `needed`."""
    scope = scope.within("round_step")
    least = scope.add("needed", f"{label}: at least", needed)
    power = scope.add("power", "Its power of ten", term(10) ** INT(LOG10(least)))
    choices = scope.constant("multiples", "Round multiples of that", multiples)
    return scope.add("", "The first that is enough", power * pick(choices, total((choices * power < least) * 1) + 1))


def following_axes(
    scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta], points: Sequence[int], *, diagonal: bool
) -> Axes:
    """Axes that span each posterior in round steps, unless a start or a step is typed in.

    With `diagonal`, they keep values in common wherever they can.
    """
    scope = scope.section("The automatic grid", "It spans nearly all of each group's posterior, in round steps.")
    scopes = [scope.within(sample.role) for sample in samples]
    starts, steps = ([own.input(each) for own in scopes] for each in (inputs.GRID_START, inputs.GRID_STEP))
    fixed = scope.flag("grid_is_fixed", "A start or a step is typed in", COUNT(*starts, *steps) > 0, named=True)
    multiples = _FINER_STEPS if max(points) > _MOST_BY_HAND else _ROUND_STEPS
    own_steps = [
        round_step(own, sample.titled("Step to span the posterior"), (curve.high - curve.low) / (count - 1), multiples)
        for own, sample, curve, count in zip(scopes, samples, curves, points, strict=True)
    ]
    # Steps within twofold become one step, as do those within tenfold where a diagonal is needed.
    are_alike = MAX(*own_steps) < (10.01 if diagonal else 2.01) * MIN(*own_steps)
    each = []
    for at, (own, sample, count) in enumerate(zip(scopes, samples, points, strict=True)):
        widest = int(1000 / (count - 1)) / 1000  # Any wider, and the axis would not fit in 0 to 1.
        step = MIN(IF(are_alike, MAX(*own_steps), own_steps[at]), widest)
        # Under a testing prior, an axis with nothing typed in takes the start and step of the other, at - 1.
        lenders = [at, at - 1] if diagonal else [at]
        step = own.add("step", sample.titled("Step in use"), _typed_or(steps, lenders, step), named=True)
        centred = _centred(own, curves[at], count, step, diagonal=diagonal)
        start = own.add("start", "Start in use", _typed_or(starts, lenders, centred), named=True)
        stop = own.add("stop", "Last value", ROUND(start + (count - 1) * step, DECIMALS))
        taken = laid_out(sample.role, np.arange(count))
        offsets = own.constant("steps_taken", sample.titled("Steps from the start"), taken) * step
        values = scope.add(axis_name(sample.role), "Proportion", ROUND(start + offsets, DECIMALS), "axis")
        each.append(GroupAxis(sample.role, values, start, stop, step))

    in_use, stops = [axis.step for axis in each], [axis.stop for axis in each]
    larger = scope.add("larger_step", "The larger step", MAX(*in_use), named=True)
    equal = scope.flag("steps_are_equal", "The steps are equal", MIN(*in_use) > larger * 0.999999, named=True)
    inside = AND(MIN(*in_use) >= MIN_STEP / 10, MIN(*(axis.start for axis in each)) >= 0, MAX(*stops) <= 1)
    message = "The grid must stay within 0 to 1, with a step above 0. Change its start or step."
    scope.check("grid", "The grid lies within 0 to 1", inside, message, Stage.GRID)
    return Axes(tuple(each), larger, equal, is_fixed=fixed, is_pinned=all_numbers(*starts, *steps))


def _centred(scope: Scope, curve: Beta, points: int, step: Block, *, diagonal: bool) -> Expr:
    """The start that centres the posterior, as far as 0 and 1 allow."""
    # Rounding twice makes every program settle an exact half the same way.
    centring = step * ROUND(ROUND((curve.low + curve.high) / 2 / step - (points - 1) / 2, 4), 0)
    centred = scope.add("centred_start", "Start that centres the posterior", centring)
    room = scope.add("room", "Room left between 0 and 1", 1 - (points - 1) * step)
    if diagonal:
        return MEDIAN(0, centred, room)
    # A posterior that peaks at 0 or 1 would give a point there twice its share, so keep half a step off, given room.
    low, high = (IF(AND(shape <= 1, room > 0.6 * step), step / 2, 0) for shape in (curve.a, curve.b))
    lowest = scope.add("lowest_start", "Lowest start allowed", low)
    return MEDIAN(lowest, centred, scope.add("highest_start", "Highest start allowed", room - high))


def _typed_or(cells: Sequence[Block], places: Sequence[int], automatic: Expr) -> Expr:
    """The first of the cells at those places that holds a number, or else `automatic`."""
    for at in reversed(places):
        automatic = IF(ISNUMBER(cells[at]), cells[at], automatic)
    return automatic
