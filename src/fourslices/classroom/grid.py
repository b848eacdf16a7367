"""The one grid that a class shares."""

import math
from dataclasses import replace

import numpy as np

from fourslices.classroom.key import Models
from fourslices.errors import InputError
from fourslices.formula.expression import Array
from fourslices.model.solve import Solution, solve, solve_many
from fourslices.study.grid import Grid
from fourslices.study.options import with_options
from fourslices.study.spec import Study

MAX_POINTS = 101
_SPAN = 8
"""In standard deviations: a posterior's own width, and the room that students' counts need around the study's."""


def counts_option(role: str) -> str:
    return role or "counts"


def solution_of(study: Study) -> Solution:
    """Without the checks, which the class's study has passed, and which would take longer than all the rest."""
    _, model, values = next(solve_many([study]))
    return Solution(study, model, values)


def with_fixed_grid(study: Study) -> Study:
    """An automatic grid follows the counts, so it would differ from student to student."""
    solution = solve(study)
    models, posterior = Models.of(solution), solution.values["slice_posterior"]
    if (points := max(posterior.shape)) > MAX_POINTS:
        raise InputError(f"the grid has {points} points, and the limit for an exercise is {MAX_POINTS}. Use fewer.")
    fixed = [group.grid is not None for group in study.groups.values()]
    if all(fixed):
        return study
    grids = [Grid(float(axis.min()), float(axis.max()), _step(axis)) for axis in models.axes]
    if not any(fixed) and any((grid.start, grid.stop) != (0, 1) for grid in grids):
        if study.prior_equal is None:
            grids = _windows(models, posterior, points)
        else:
            study = replace(study, prior_equal=_share_of_equality(study, models))
    names = [f"{role}_grid" if role else "grid" for role in study.groups]
    return with_options(study, dict(zip(names, map(str, grids), strict=True)))


def _share_of_equality(study: Study, models: Models) -> float | None:
    """A fixed grid has all the prior probability of equality, but a window has only its own part."""
    equal = 0 if study.control else study.treatment.above
    share = float(models.prior[models.quantities[models.subject] == equal].sum())
    return float(f"{share:.3g}") if 1e-9 < share < 0.999 else None


def _step(axis: Array) -> float:
    return float(f"{np.ptp(axis) / (axis.size - 1):.14g}")


def round_step(needed: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(needed))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= needed)


def window(middle: float, step: float, points: int) -> Grid:
    steps = points - 1
    if step * steps >= 1:
        return Grid(0, 1, 1 / steps)
    start = min(max(0, step * math.floor(round(middle / step - steps / 2, 4) + 0.5)), 1 - steps * step)
    return Grid(round(start, 13), round(start + steps * step, 13), step)


def _windows(models: Models, posterior: Array, points: int) -> list[Grid]:
    """Around each group's posterior, with one step, so that equal differences lie along a diagonal."""
    means = [float((axis * posterior).sum()) for axis in models.axes]
    spreads = [((axis - mean) ** 2 * posterior).sum() ** 0.5 for axis, mean in zip(models.axes, means, strict=True)]
    step = round_step(max(_SPAN * max(spreads) / (points - 1), min(map(_step, models.axes)) * 0.999))
    return [window(mean, step, points) for mean in means]
