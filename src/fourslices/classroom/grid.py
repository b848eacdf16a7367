"""The one small grid that a class shares."""

import math
from dataclasses import replace

import numpy as np
import scipy

from fourslices.classroom.key import Key, Measure
from fourslices.errors import InputError
from fourslices.model.solve import solve
from fourslices.study.grid import Grid
from fourslices.study.group import key_of
from fourslices.study.options import with_options
from fourslices.study.spec import Study

POINTS, MAX_POINTS = 11, 101
_SPAN = 8
"""In standard deviations: a posterior's own width, and the room that students' counts need around the study's."""
_AS_WINDOW = {"grid_is_fixed": 0}
_WIDE_SD = 0.075
"""Posteriors that are all wider than this get the whole range from 0 to 1."""


def with_fixed_grid(study: Study) -> Study:
    """Fix an automatic grid, which follows the counts and so would differ from student to student."""
    solve(study)
    # A testing prior's peak would narrow the windows.
    key, points = Key(replace(study, prior_equal=None)), study.points or POINTS
    if max(key.posterior.shape) > MAX_POINTS:
        raise InputError(f"the grid has more than {MAX_POINTS} points, the limit for an exercise. Use fewer.")
    if not (free := [role for role, group in study.groups.items() if not group.grid]):
        return study
    means = [(axis * key.posterior).sum() for axis in key.axes]
    sds = [((axis - mean) ** 2 * key.posterior).sum() ** 0.5 for axis, mean in zip(key.axes, means, strict=True)]
    # The windows share one step, so that equal differences lie along a diagonal.
    step = 1 if min(sds) >= _WIDE_SD else _round_step(_SPAN * max(sds) / (points - 1))
    # A testing prior needs a diagonal, so there a free axis copies a fixed one.
    other = study.prior_equal and (study.treatment.grid or (study.control and study.control.grid))
    grids = {
        key_of(role, "grid"): other or _window(mean, step, points)
        for role, mean in zip(study.groups, means, strict=True)
        if role in free
    }
    study = with_options(study, grids)
    if study.prior_equal and not other and step * (points - 1) < 1:
        # A fixed grid has all the prior probability of equality, but a window has only its own part.
        key, equal = Key(study), [0 if study.control else study.treatment.above] * 2
        share = Measure("probability", {key.subject: equal}).of(key, key.supposing(_AS_WINDOW)["slice_prior"])
        return replace(study, prior_equal=float(f"{share:.3g}") if 1e-9 < share < 0.999 else None)
    return study


def format1_options(shared: Study, options: dict[str, str]) -> dict[str, str]:
    """The grid and prior that a student of format 1 had under the testing prior, where the record has only `points`."""
    study, points = with_options(shared, options), int(options.pop("points"))
    curves = [
        scipy.stats.beta(*np.add(group.prior, (group.successes, group.failures))) for group in study.groups.values()
    ]
    is_wide = min(curve.std() for curve in curves) >= _WIDE_SD
    bulks = [curve.interval(0.998) for curve in curves]
    step = 1 if is_wide else _round_step(np.ptp(bulks, 1).max() / (points - 1))
    for role, bulk in zip(study.groups, bulks, strict=True):
        options[f"{role}_grid"] = str(_window(sum(bulk) / 2, step, points))
    if not is_wide:
        share = Key(with_options(shared, options)).supposing(_AS_WINDOW).item("diagonal_share")
        options["prior_equal"] = repr(min(max(share, 1e-11), 1 - 1e-11))
    return options


def _round_step(needed: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(needed))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= needed)


def _window(middle: float, step: float, points: int) -> Grid:
    steps = points - 1
    if step * steps >= 1:
        return Grid(0, 1, 1 / steps)
    start = min(max(0, step * math.floor(round(middle / step - steps / 2, 4) + 0.5)), 1 - steps * step)
    return Grid(round(start, 13), round(start + steps * step, 13), step)
