"""The proportions that the models stand for: a grid that follows the posteriors, unless it is pinned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.bayes.beta import Beta
from fourslices.bayes.sample import Sample
from fourslices.formula.expression import Array, Block, Expr, term
from fourslices.formula.functions import AND, COUNT, IF, INT, ISNUMBER, LOG10, MAX, MEDIAN, MIN, ROUND, flag
from fourslices.formula.scope import Scope
from fourslices.study import inputs

WIDE_SD = 0.075
"""From this posterior standard deviation up, a step of 0.1 errs by under 0.02 in P(higher)."""
COARSE = 0.1 / WIDE_SD
"""A step of more standard deviations than this is coarser than the chapter's grid is allowed to be."""
DECIMALS = 13
"""Grid values are rounded to this many decimals, so that equal proportions compare as equal."""
TIE = 5e-13


@dataclass(frozen=True)
class Axis:
    role: str
    values: Block
    start: Block
    stop: Block
    step: Block


@dataclass(frozen=True)
class Axes:
    each: tuple[Axis, ...]
    larger_step: Block
    steps_are_equal: Block
    is_wide: Block
    is_fixed: Block
    is_window: Block

    @property
    def values(self) -> tuple[Block, ...]:
        return tuple(axis.values for axis in self.each)


def laid_out(role: str, ascending: Array) -> Array:
    """The treatment runs down the rows, descending, and the control across. One proportion runs down, ascending."""
    return {"treatment": ascending[::-1, None], "control": ascending[None, :]}.get(role, ascending[:, None])


def round_step(scope: Scope, name: str, label: str, needed: Expr) -> Block:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `needed`."""
    least = scope.add(f"{name}_needed", f"{label}: at least", needed)
    power = scope.add(f"{name}_power", f"{label}: power of ten", term(10) ** INT(LOG10(least)))
    multiple = IF(least > 5 * power, 10, IF(least > 2 * power, 5, IF(least > power, 2, 1)))
    return scope.add(name, f"{label}: 1, 2 or 5 times a power of ten", power * multiple)


def following_axes(
    scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta], points: Sequence[int], *, diagonal: bool
) -> Axes:
    """With `diagonal`, the axes keep one step and their values in common."""
    note = "It runs from 0 to 1 while the posteriors are wide. Otherwise it zooms to round steps around each one."
    scope = scope.section("The automatic grid", note)
    scopes = [scope.within(sample.role) for sample in samples]
    starts, steps = ([own.input(each) for own in scopes] for each in (inputs.GRID_START, inputs.GRID_STEP))
    sds = [curve.sd for curve in curves]
    wide = scope.add("grid_is_wide", "The posteriors are wide (1 = yes)", flag(MIN(*sds) >= WIDE_SD))
    fixed = scope.add("grid_is_fixed", "A start or a step is typed in (1 = yes)", flag(COUNT(*starts, *steps) > 0))
    own_steps = [
        round_step(own, "own_step", sample.titled("Step"), (curve.high - curve.low) / (count - 1))
        for own, sample, curve, count in zip(scopes, samples, curves, points, strict=True)
    ]
    label = "The spreads are alike, so the step is shared (1 = yes)"
    alike = scope.add("spreads_are_alike", label, flag(MAX(*sds) < 1.5 * MIN(*sds)))

    each = []
    for at, sample in enumerate(samples):
        whole_range = term(1) / (points[at] - 1)
        zoomed = MAX(*own_steps) if diagonal else IF(alike.equals(1), MAX(*own_steps), own_steps[at])
        step = IF(wide.equals(1), whole_range, MIN(zoomed, whole_range))
        if diagonal:
            step = _typed_or(steps[at - 1], step)
        own = scopes[at].section(sample.titled("Grid values"), "They are centred on the posterior, within 0 to 1.")
        each.append(_axis(own, sample, curves[at], points[at], starts[at], _typed_or(steps[at], step), diagonal))

    scope = scope.section("The grids together", "What the difference and the notes need to know of them.")
    in_use = [axis.step for axis in each]
    larger = scope.add("larger_step", "The larger step", MAX(*in_use))
    equal = scope.add("steps_are_equal", "The steps are equal (1 = yes)", flag(MIN(*in_use) > larger * 0.999999))
    label = "The grid is an automatic window (1 = yes)"
    window = scope.add("grid_is_window", label, flag(AND(wide.equals(0), fixed.equals(0))))
    return Axes(tuple(each), larger, equal, wide, fixed, window)


def _axis(
    scope: Scope, sample: Sample, curve: Beta, points: int, typed_start: Block, chosen_step: Expr, diagonal: bool
) -> Axis:
    steps = points - 1
    step = scope.add("step", "Step in use", chosen_step)
    # Rounding twice makes every program settle an exact half the same way.
    centring = step * ROUND(ROUND((curve.low + curve.high) / 2 / step - steps / 2, 4), 0)
    centred = scope.add("centred_start", "Start that centres the posterior", centring)
    room = 1 - steps * step
    lowest, highest = term(0), room
    if not diagonal:
        # A posterior that peaks at 0 or 1 would give a point there twice its share, so keep half a step off.
        low, high = (IF(AND(shape <= 1, room > 0.6 * step), step / 2, 0) for shape in (curve.a, curve.b))
        lowest = scope.add("lowest_start", "Lowest start allowed", low)
        highest = scope.add("highest_start", "Highest start allowed", room - high)
    start = scope.add("start", "Start in use", _typed_or(typed_start, MEDIAN(lowest, centred, highest)))
    stop = scope.add("stop", "Last value", ROUND(start + steps * step, DECIMALS))
    taken = scope.constant("steps_taken", "Steps from the start", laid_out(sample.role, np.arange(points)))
    values = scope.add("grid", "Proportion", ROUND(start + taken * step, DECIMALS), "axis")
    return Axis(sample.role, values, start, stop, step)


def _typed_or(typed: Block, automatic: Expr) -> Expr:
    return IF(ISNUMBER(typed), typed, automatic)
