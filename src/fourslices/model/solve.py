"""Size the automatic grid, and evaluate studies."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fourslices.errors import InputError
from fourslices.formula.expression import BlockValues, SomeStudies, Values
from fourslices.model.assemble import Model, model_of
from fourslices.model.cells import cells_of
from fourslices.model.design import design_of, plain_design
from fourslices.study.grid import values_of
from fourslices.study.prior import Cells
from fourslices.study.spec import Study

_POINTS = (21, 31, 41, 51, 61, 81, 101)
_PLAIN_POINTS = (11, 21, 51, 101)
_CLOSE_ENOUGH = 0.9
"""A build keeps the slices this far within their limits: short of the switch's 0.98, whatever a program rounds."""
_FALLBACK_POINTS = 31
"""Where no size gives the answer, the curves stand in, and a small grid will do."""
_CELLS_AT_ONCE = 1_000_000


class Solution(NamedTuple):
    study: Study
    model: Model
    values: Values


def solve(study: Study, *, plain: bool = False) -> Solution:
    """Evaluate a study. A plain solution has only the chapter's calculation, on a grid that is fixed."""
    solution = _solve_plainly(study) if plain else unchecked(study)
    if refusal := refusals(solution.model, solution.values)[0]:
        counts = " and ".join(f"{role or 'the counts'} {group}" for role, group in study.groups.items())
        raise InputError(f"{counts} have no answer. {refusal}")
    return solution


def unchecked(study: Study) -> Solution:
    """Evaluate a study, and do not ask whether its checks pass."""
    _, model, values = next(solve_many([study]))
    return Solution(study, model, values)


def refusals(model: Model, values: Values, studies: int = 1) -> list[str]:
    """For each study, the messages of the checks that it fails."""
    return [message.strip() for message in np.broadcast_to(values[model.checks.messages].ravel(), studies)]


def _solve_plainly(study: Study) -> Solution:
    """The fewest points that are fine enough, unless more would outgrow the formulas."""
    tried, cells = list[Solution](), cells_of(study)
    for points in (study.points,) if study.points else _PLAIN_POINTS:
        model = model_of(plain_design(study, points))
        values = Values(model.blocks, cells)
        passes = not values.item(model.checks.failed)
        if passes or not tried:
            tried.append(Solution(study, model, values))
        if passes and not values.item(model.fit.is_coarse):
            break
    return tried[-1]


def solve_many(
    studies: Sequence[Study], varying: BlockValues | None = None
) -> Iterator[tuple[list[int], Model, Values]]:
    """Evaluate studies that differ only in their inputs, in lots that share a design. Yields each lot's positions.

    An automatic grid gets the fewest points whose slices give the answer. With `varying`, one study stands for many,
    which differ in those inputs, each of shape (studies, 1, 1).
    """
    first, sizes = studies[0], _sizes(studies[0])
    model = model_of(design_of(first, sizes[0]))
    given = _stacked(model, [*map(cells_of, studies)]) | (varying or {})
    waiting = list(range(len(next(iter(varying.values()))) if varying else len(studies)))
    # The curves are the same on any grid, so they are worked out once for all the sizes.
    values = Values(model.blocks, given)
    for figure in model.answer.exact.values() if sizes[1:] else ():
        values[figure]  # Only to fill the cache
    given |= {key: values[key] for key in model.gridless if values.has(key)}
    while waiting:
        model, sizes, missed = model_of(design_of(first, sizes[0])), sizes[1:], []
        cells = len(waiting) * math.prod(model.design.points)
        for part in np.array_split(waiting, math.ceil(cells / _CELLS_AT_ONCE)):
            values = SomeStudies(Values(model.blocks, given), part)
            is_near = values[model.answer.disagreement] < _CLOSE_ENOUGH if sizes else np.array(True)
            good = np.broadcast_to(is_near.ravel(), len(part))
            if good.any():
                yield part[good].tolist(), model, values if good.all() else SomeStudies(values, good)
            missed += part[~good].tolist()
        waiting = missed


def _sizes(study: Study) -> tuple[int, ...]:
    """The numbers of points to try in turn. The last is taken if no other gives the answer."""
    fixed = [len(values_of(group.grid)) for group in study.groups.values() if group.grid]
    if study.points or fixed:
        # Under a testing prior, an axis with no grid of its own copies the other.
        return (study.points or (fixed[0] if study.prior_equal else _POINTS[0]),)
    # Under a prior on the effect, only the slices give the interval.
    return _POINTS if study.effect_prior else (*_POINTS, _FALLBACK_POINTS)


def _stacked(model: Model, cells: list[Cells]) -> Cells:
    """An input that differs between the studies gets a leading axis."""
    stacked = dict(cells[0])
    for key, block in model.blocks.items() if len(cells) > 1 else ():
        if block.is_input:
            column = np.array([each[key] for each in cells], object if block.kind == "text" else float)
            if not np.array_equal(column, np.broadcast_to(column[:1], column.shape), equal_nan=block.kind != "text"):
                stacked[key] = column.reshape(-1, *block.shape)
    return stacked
