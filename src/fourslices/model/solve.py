"""Size the automatic grid, and evaluate studies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourslices.errors import InputError
from fourslices.formula.expression import Array, Values
from fourslices.model.assemble import Model, model_of
from fourslices.model.bayes.axes import COARSE
from fourslices.model.cells import cells_of
from fourslices.model.design import design_of, plain_design
from fourslices.study.spec import Study

_POINTS = (11, 21, 41, 81)
_PLAIN_POINTS = (11, 21, 51, 101)
_CLOSE_ENOUGH = 0.015
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Solution:
    study: Study
    model: Model
    values: Values


def solve(study: Study, *, plain: bool = False) -> Solution:
    """A plain solution has only the chapter's calculation, on a grid that is fixed."""
    model, values = _solve_plainly(study) if plain else next(solve_many([study]))[1:]
    if refusal := refusals(model, values)[0]:
        counts = " and ".join(f"{role or 'the counts'} {group}" for role, group in study.groups.items())
        raise InputError(f"{counts} have no answer. {refusal}")
    return Solution(study, model, values)


def refusals(model: Model, values: Values, studies: int = 1) -> list[str]:
    """For each study, the messages of the checks that it fails."""
    return [message.strip() for message in np.broadcast_to(values[model.checks.messages].ravel(), studies)]


def _solve_plainly(study: Study) -> tuple[Model, Values]:
    """The fewest points that are fine enough, unless more would outgrow the formulas."""
    best = None
    for points in (study.points,) if study.points else _PLAIN_POINTS:
        model = model_of(plain_design(study, points))
        values = Values(model.blocks, cells_of(study, model.design))
        passes = not values.item(model.checks.failed)
        if best is None or passes:
            best = model, values
        if passes and not values.item(model.evidence.fit.is_coarse):
            break
    assert best is not None
    return best


def solve_many(
    studies: Sequence[Study], varying: dict[str, Array] | None = None
) -> Iterator[tuple[list[int], Model, Values]]:
    """Evaluate studies that differ only in their inputs, in lots that share a design. Yields each lot's positions.

    An automatic grid gets the fewest points that draw the posterior well. With `varying`, one study stands for many,
    which differ in those inputs, each of shape (studies, 1, 1).
    """
    first = studies[0]
    automatic = first.points is None and not all(group.grid for group in first.groups.values())
    candidates = _POINTS if automatic else (first.points or 0,)
    model = model_of(design_of(first, candidates[0]))
    count = len(next(iter(varying.values()))) if varying else len(studies)
    lots = [(np.arange(count), _stacked(model, [cells_of(study, model.design) for study in studies]) | (varying or {}))]
    for points in candidates:
        model = model_of(design_of(first, points))
        size = max(1, _CELLS_AT_ONCE // int(np.prod(model.design.points)))
        cut = [
            (places[at : at + size], _taken(given, slice(at, at + size)))
            for places, given in lots
            for at in range(0, len(places), size)
        ]
        lots = []
        for places, given in cut:
            values = Values(model.blocks, given)
            good = np.ones(len(places), bool) if points == candidates[-1] else _drawn_well(model, values, len(places))
            if not good.all():
                # The curves do not depend on the grid, so they need not be worked out again.
                given |= values.known(model.gridless)
                lots.append((places[~good], _taken(given, ~good)))
                places, values = places[good], Values(model.blocks, _taken(given, good) if good.any() else {})
            if len(places):
                yield places.tolist(), model, values


def _stacked(model: Model, cells: list[dict[str, Any]]) -> dict[str, Any]:
    """An input that differs between the studies gets a leading axis."""
    stacked = dict(cells[0])
    for key, block in model.blocks.items() if len(cells) > 1 else ():
        if block.is_input:
            column = np.array([each[key] for each in cells], object if block.kind == "text" else float)
            if not np.array_equal(column, np.broadcast_to(column[:1], column.shape), equal_nan=block.kind != "text"):
                stacked[key] = column.reshape(-1, *block.shape)
    return stacked


def _taken(given: dict[str, Any], which: Any) -> dict[str, Any]:
    return {
        key: value[which] if isinstance(value, np.ndarray) and value.ndim == 3 else value
        for key, value in given.items()
    }


def weighted_p_higher(model: Model, values: Values) -> Array:
    """The grid's P(higher), with each cell spread over one step, which is what the curves should be compared with."""
    other = model.evidence.settings.above if len(model.samples) == 1 else model.axes.values[1]
    assert other is not None
    lead = (values[model.axes.values[0]] - values[other]) / values[model.axes.larger_step]
    return np.asarray((np.clip(lead + 0.5, 0, 1) * values[model.slices.posterior.cells]).sum((-2, -1), keepdims=True))


def _drawn_well(model: Model, values: Values, studies: int) -> Array:
    axes, curves = model.axes, model.evidence.curves
    good = values[axes.is_wide] == 1
    if not good.all():
        sds = [
            values[axis.step] / values[steps] for axis, steps in zip(axes.each, model.evidence.fit.steps, strict=True)
        ]
        close = values[axes.is_fixed] == 1
        if curves:
            # A testing prior's grid leaves the curves' own mass off the diagonal, and more points shrink that slowly.
            allowed = _CLOSE_ENOUGH if curves.reading.p_equal is None else 0.05
            ahead = (1 + values[curves.reading.p_higher] - values[curves.reading.p_lower]) / 2
            close = close | (abs(weighted_p_higher(model, values) - ahead) <= allowed)
        fine = values[axes.larger_step] <= COARSE * np.maximum(sds[0], sds[-1])
        good = good | (fine & (close | (curves is None)))
    if model.evidence.smoothed and (table := model.read_off.difference):
        # The answer then takes its interval from the grid, so a standard deviation of the difference needs two steps.
        differences, chances = values[table.values], values[table.probabilities]
        mean = (differences * chances).sum(-2, keepdims=True)
        variance = ((differences - mean) ** 2 * chances).sum(-2, keepdims=True)
        good = good & (variance >= (2 * values[axes.larger_step]) ** 2)
    return np.broadcast_to(good.ravel(), studies)
