"""The one small grid that a class shares."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from fourslices.classroom.key import Key, Measure
from fourslices.errors import InputError
from fourslices.formula.expression import Array
from fourslices.model.solve import solve
from fourslices.output.handout.numbers import round_step
from fourslices.study.grid import Grid
from fourslices.study.group import key_of
from fourslices.study.options import with_options
from fourslices.study.spec import Study

POINTS, MAX_POINTS = 11, 101
_SPAN = 8
"""In standard deviations: a posterior's own width, and the room that students' counts need around the study's."""
_WIDE_SD = 0.075
"""Posteriors that are all wider than this get the whole range from 0 to 1."""


def with_fixed_grid(study: Study, earlier: Study | None = None) -> Study:
    """Fix an automatic grid, which follows the counts and so would differ from student to student.

    An `earlier` exercise keeps its grids, however they were chosen, unless another number of points is asked for.
    """
    solve(study)  # A key runs no checks, so a study with no answer is refused here.
    # A testing prior's peak would narrow the windows.
    key = Key(replace(study, prior_equal=None))
    if max(key.posterior.shape) > MAX_POINTS:
        raise InputError(f"the grid has more than {MAX_POINTS} points, the limit for an exercise. Use fewer.")
    if len(fixed := [group.grid for group in study.groups.values() if group.grid]) == len(study.groups):
        return study
    means = [(axis * key.posterior).sum() for axis in key.axes]
    sds = [((axis - mean) ** 2 * key.posterior).sum() ** 0.5 for axis, mean in zip(key.axes, means, strict=True)]
    if earlier and study.points in (None, *Key(earlier).posterior.shape):
        grids = [group.grid for group in earlier.groups.values()]
    elif fixed and study.prior_equal:
        # A testing prior needs a diagonal, so there a free axis copies a fixed one.
        grids = [*fixed, *fixed]
    else:
        grids = _windows(np.array(means), min(sds), _SPAN * max(sds), study.points or POINTS)
    for (role, group), grid in zip(study.groups.items(), grids, strict=False):
        study = with_options(study, {key_of(role, "grid"): group.grid or grid})
    if study.prior_equal and not fixed and (share := _share_of_equality(study)) is not None:
        # Release 0.2.0 worked the share out a little differently.
        if earlier and earlier.prior_equal and abs(share - earlier.prior_equal) < 0.01:
            share = earlier.prior_equal
        return replace(study, prior_equal=float(f"{share:.3g}") if 1e-9 < share < 0.999 else None)
    return study


def format1_options(shared: Study, options: dict[str, str]) -> dict[str, str]:
    """The grid and prior that a student of format 1 had under the testing prior, where the record has only `points`."""
    groups, points = with_options(shared, options).groups, int(options.pop("points"))
    curves = scipy.stats.beta(
        *np.transpose([np.add(each.prior, (each.successes, each.failures)) for each in groups.values()])
    )
    low, high = curves.interval(0.998)
    for role, grid in zip(groups, _windows((low + high) / 2, min(curves.std()), max(high - low), points), strict=True):
        options[f"{role}_grid"] = str(grid)
    if (share := _share_of_equality(with_options(shared, options))) is not None:
        options["prior_equal"] = repr(min(max(share, 1e-11), 1 - 1e-11))
    return options


def _share_of_equality(study: Study) -> float | None:
    """The part of a testing prior's probability of equality that lies in a window. None if the grid is 0 to 1.

    A fixed grid is given all of `prior_equal`, so a window that is fixed must be given this in its place.
    """
    key, equal = Key(study), [0 if study.control else study.treatment.above] * 2
    as_window = key.supposing({"grid_is_fixed": 0})["slice_prior"]
    return Measure("probability", {key.subject: equal}).of(key, as_window) if np.ptp(key.axes[0]) < 1 else None


def _windows(middles: Array, least_sd: float, width: float, points: int) -> list[Any]:
    """A grid about each middle. They share one round step, so that equal differences lie along a diagonal."""
    steps = points - 1
    step = 1 / steps if least_sd >= _WIDE_SD else min(round_step(width / steps), 1 / steps)
    starts = step * np.floor(np.round(middles / step - steps / 2, 4) + 0.5)
    return [
        Grid(round(start, 13), round(start + steps * step, 13), step)
        for start in starts.clip(0, 1 - steps * step).tolist()
    ]
