"""The one grid that a class shares."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fourslices.classroom.key import Models
from fourslices.errors import InputError
from fourslices.model.solve import solve
from fourslices.study.options import with_options
from fourslices.study.spec import GROUPS, Grid, Study

MAX_POINTS = 101
_SPAN = 8
"""In standard deviations: a posterior's own width, and the room that students' counts need around the study's."""


def models_of(study: Study) -> Models:
    if all(group.grid for group in study.groups.values()):
        # The counts then play no part, so one solution serves the class.
        return _models_of(with_options(study, dict.fromkeys(study.groups, "0/0")))
    return _models_of(study)


@lru_cache(maxsize=256)
def _models_of(study: Study) -> Models:
    values = solve(study).values
    return Models(tuple(values[f"{role}_grid"] for role in GROUPS), values["slice_prior"])


def with_fixed_grid(study: Study) -> Study:
    """An automatic grid follows the counts, so it would differ from student to student."""
    models = models_of(study)
    if (points := max(models.prior.shape)) > MAX_POINTS:
        raise InputError(f"the grid has {points} points, and the limit for an exercise is {MAX_POINTS}. Use fewer.")
    groups = study.groups.values()
    if all(group.grid for group in groups):
        return study
    grids = [Grid(float(axis.min()), float(axis.max()), _step(axis)) for axis in models.axes]
    is_window = any((grid.start, grid.stop) != (0, 1) for grid in grids)
    if is_window and not any(group.grid for group in groups):
        if study.prior_equal is None:
            grids = _windows(study, points)
        else:
            # A fixed grid's diagonal has all the probability of equality, but a window's has only its own part.
            share = float(models.prior[models.quantities["difference"] == 0].sum())
            study = replace(study, prior_equal=float(f"{share:.3g}") if 0 < share < 0.999 else None)
    return with_options(study, {f"{role}_grid": str(grid) for role, grid in zip(GROUPS, grids, strict=True)})


def _step(axis: np.ndarray) -> float:
    return float(f"{np.ptp(axis) / (axis.size - 1):.14g}")


def _windows(study: Study, points: int) -> list[Grid]:
    """Around each group's posterior, with one round step, so that equal differences lie along a diagonal."""
    shapes = [(group.successes + group.prior[0], group.failures + group.prior[1]) for group in study.groups.values()]
    spread = max(math.sqrt(a * b / (a + b + 1)) / (a + b) for a, b in shapes)
    steps = points - 1
    needed = _SPAN * spread / steps
    power = 10.0 ** math.floor(math.log10(needed))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= needed)
    if step * steps >= 1:
        return [Grid(0, 1, 1 / steps)] * len(shapes)
    starts = [min(max(0, step * round(a / (a + b) / step - steps / 2)), 1 - steps * step) for a, b in shapes]
    return [Grid(round(start, 13), round(start + steps * step, 13), step) for start in starts]
