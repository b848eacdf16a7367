"""The proportions that the models stand for: a list, or a grid that follows the posteriors unless it is pinned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.formula.expression import Array, Block, Expr, term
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
    flag,
    numbers_in,
    product_of,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.beta import Beta
from fourslices.model.bayes.sample import Sample
from fourslices.study import inputs
from fourslices.study.grid import DECIMALS, MIN_STEP

WIDE_SD = 0.075
"""From this posterior standard deviation up, a step of 0.1 errs by under 0.02 in P(higher)."""
COARSE = 0.1 / WIDE_SD
"""A step of more standard deviations than this is coarser than the chapter's grid is allowed to be."""
TIE = 5e-13
"""Differences of grid values that are nearer than this are equal."""


@dataclass(frozen=True, eq=False)
class Axis:
    """A list's `step` is its widest gap."""

    role: str
    values: Block
    start: Expr
    stop: Expr
    step: Expr
    listed: tuple[float, ...] | None = None

    @property
    def finest_step(self) -> Expr:
        return self.step if self.listed is None else term(round(float(np.diff(self.listed).min()), DECIMALS))

    @property
    def has_ends(self) -> bool:
        """Whether it may hold 0 or 1."""
        return self.listed is None or self.listed[0] == 0 or self.listed[-1] == 1


@dataclass(frozen=True, eq=False)
class Axes:
    """The flags are 1 or 0."""

    each: tuple[Axis, ...]
    larger_step: Expr
    steps_are_equal: Expr
    is_wide: Expr
    is_fixed: Expr
    is_window: Expr
    is_pinned: Expr
    """A test, that every start and step is typed in."""

    @property
    def values(self) -> tuple[Block, ...]:
        return tuple(axis.values for axis in self.each)

    @property
    def shape(self) -> tuple[int, int]:
        return self.values[0].shape[0], self.values[-1].shape[1]

    @property
    def is_listed(self) -> bool:
        return self.each[0].listed is not None

    def count_models(self, scope: Scope) -> Block:
        count = product_of(*map(numbers_in, self.values))
        return scope.add("number_of_models", "Number of models", count, "count", named=True)

    def repeated(self, scope: Scope) -> tuple[Block, ...]:
        """Copies to stand around another slice. One proportion has all its slices in one table, and needs none."""
        if len(self.each) == 1:
            return self.values
        return tuple(scope.within(axis.role).add("axis", "Proportion", axis.values, "axis") for axis in self.each)


def laid_out(role: str, ascending: Array) -> Array:
    """The treatment runs down the rows, descending, and the control across. One proportion runs down, ascending."""
    return {"treatment": ascending[::-1, None], "control": ascending[None, :]}.get(role, ascending[:, None])


def axis_name(role: str) -> str:
    return f"{role}_grid" if role else "grid_values"


def listed_axes(scope: Scope, samples: Sequence[Sample], lists: Sequence[tuple[float, ...]]) -> Axes:
    each, gaps = [], []
    for sample, values in zip(samples, lists, strict=True):
        block = scope.constant(axis_name(sample.role), "Proportion", laid_out(sample.role, np.array(values)), "axis")
        gaps.append(round(np.diff(values).max(), DECIMALS))
        each.append(Axis(sample.role, block, term(values[0]), term(values[-1]), term(gaps[-1]), values))
    return Axes(
        tuple(each), term(max(gaps)), term(1), is_wide=term(0), is_fixed=term(1), is_window=term(0), is_pinned=term(1)
    )


def round_step(scope: Scope, name: str, label: str, needed: Expr) -> Block:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `needed`."""
    least = scope.add(f"{name}_needed", f"{label}: at least", needed)
    power = scope.add(f"{name}_power", "Its power of ten", term(10) ** INT(LOG10(least)))
    multiple = IF(least > 5 * power, 10, IF(least > 2 * power, 5, IF(least > power, 2, 1)))
    return scope.add(name, "Rounded up to 1, 2 or 5 times that", power * multiple)


def following_axes(
    scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta], points: Sequence[int], *, diagonal: bool
) -> Axes:
    """With `diagonal`, the axes keep one step, and values in common."""
    note = "It runs from 0 to 1 while the posteriors are wide. Otherwise it zooms to round steps around each one."
    scope = scope.section("The automatic grid", note)
    scopes = [scope.within(sample.role) for sample in samples]
    starts, steps = ([own.input(each) for own in scopes] for each in (inputs.GRID_START, inputs.GRID_STEP))
    sds = [curve.sd for curve in curves]
    wide = scope.add("grid_is_wide", "The posteriors are wide (1 = yes)", flag(MIN(*sds) >= WIDE_SD), named=True)
    typed = flag(COUNT(*starts, *steps) > 0)
    fixed = scope.add("grid_is_fixed", "A start or a step is typed in (1 = yes)", typed, named=True)
    zoomed = flag(AND(wide.equals(0), fixed.equals(0)))
    window = scope.add("grid_is_window", "The grid is an automatic window (1 = yes)", zoomed, named=True)
    own_steps = [
        round_step(own, "own_step", sample.titled("Step to span the bulk"), (curve.high - curve.low) / (count - 1))
        for own, sample, curve, count in zip(scopes, samples, curves, points, strict=True)
    ]
    chosen: list[Expr] = [MAX(*own_steps)] * len(samples)
    if len(samples) == 2 and not diagonal:
        label = "The spreads are alike, so the step is shared (1 = yes)"
        alike = scope.add("spreads_are_alike", label, flag(MAX(*sds) < 1.5 * MIN(*sds)))
        chosen = [IF(alike.equals(1), MAX(*own_steps), step) for step in own_steps]

    each = []
    for at, sample in enumerate(samples):
        whole_range = term(1) / (points[at] - 1)
        step: Expr = IF(wide.equals(1), whole_range, MIN(chosen[at], whole_range))
        if diagonal:
            step = _typed_or(steps[at - 1], step)
        each.append(_axis(scope, sample, curves[at], points[at], starts[at], _typed_or(steps[at], step), diagonal))

    in_use, stops = [axis.step for axis in each], [axis.stop for axis in each]
    larger = scope.add("larger_step", "The larger step", MAX(*in_use), named=True)
    equal = scope.add("steps_are_equal", "The steps are equal (1 = yes)", flag(MIN(*in_use) > larger * 0.999999))
    inside = AND(MIN(*in_use) >= MIN_STEP / 10, MIN(*(axis.start for axis in each)) >= 0, MAX(*stops) <= 1)
    message = "The grid must stay within 0 to 1, with a step above 0. Change its start or step."
    scope.check("grid", "The grid lies within 0 to 1", inside, message, Stage.GRID, all_numbers(*stops))
    return Axes(tuple(each), larger, equal, wide, fixed, window, all_numbers(*starts, *steps))


def _axis(
    scope: Scope, sample: Sample, curve: Beta, points: int, typed_start: Block, chosen_step: Expr, diagonal: bool
) -> Axis:
    own, steps = scope.within(sample.role), points - 1
    step = own.add("step", sample.titled("Step in use"), chosen_step, named=True)
    # Rounding twice makes every program settle an exact half the same way.
    centring = step * ROUND(ROUND((curve.low + curve.high) / 2 / step - steps / 2, 4), 0)
    centred = own.add("centred_start", "Start that centres the posterior", centring)
    room = 1 - steps * step
    lowest, highest = term(0), room
    if not diagonal:
        # A posterior that peaks at 0 or 1 would give a point there twice its share, so keep half a step off.
        low, high = (IF(AND(shape <= 1, room > 0.6 * step), step / 2, 0) for shape in (curve.a, curve.b))
        lowest = own.add("lowest_start", "Lowest start allowed", low)
        highest = own.add("highest_start", "Highest start allowed", room - high)
    start = own.add("start", "Start in use", _typed_or(typed_start, MEDIAN(lowest, centred, highest)), named=True)
    stop = own.add("stop", "Last value", ROUND(start + steps * step, DECIMALS))
    taken = own.constant("steps_taken", sample.titled("Steps from the start"), laid_out(sample.role, np.arange(points)))
    values = scope.add(axis_name(sample.role), "Proportion", ROUND(start + taken * step, DECIMALS), "axis")
    return Axis(sample.role, values, start, stop, step)


def _typed_or(typed: Block, automatic: Expr) -> Expr:
    return IF(ISNUMBER(typed), typed, automatic)
