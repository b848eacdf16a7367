"""Put the model together, size the automatic grid, and evaluate studies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from fourslices.errors import InputError
from fourslices.formula.expression import Array, Values
from fourslices.model.blocks import Design, Model
from fourslices.model.checks import add_checks
from fourslices.model.continuous import add_continuous
from fourslices.model.curves import add_curves
from fourslices.model.difference import add_difference
from fourslices.model.grid import add_grid, add_posteriors
from fourslices.model.inputs import add_inputs, design_of, inputs_of
from fourslices.model.priors import add_prior
from fourslices.model.simulation import add_simulation
from fourslices.model.slices import add_slices
from fourslices.model.wording import COARSE, add_wording
from fourslices.study.spec import Study

_POINTS = (11, 21, 41, 81)
_CLOSE_ENOUGH = 0.015
_CELLS_AT_ONCE = 1_000_000


@lru_cache(maxsize=16)
def model_of(design: Design) -> Model:
    m = Model(design)
    for add in (add_inputs, add_posteriors, add_grid, add_prior, add_slices, add_difference):
        add(m)
    if design.prior != "table":
        add_continuous(m)
        add_curves(m)
    if design.draws:
        add_simulation(m)
    add_checks(m)
    add_wording(m)
    return m


@dataclass(frozen=True)
class Solution:
    study: Study
    model: Model
    values: Values


def solve(study: Study) -> Solution:
    _, model, values = next(solve_many([study]))
    if refusal := refusals(values)[0]:
        raise InputError(f"treatment {study.treatment} and control {study.control} have no answer. {refusal}")
    return Solution(study, model, values)


def refusals(values: Values) -> list[str]:
    """For each study, the messages of the checks that it fails."""
    return [message.strip() for message in values["check_messages"].ravel()]


def solve_many(studies: Sequence[Study]) -> Iterator[tuple[list[int], Model, Values]]:
    """Evaluate studies that differ only in their inputs, in lots that share a design. Yields each lot's positions.

    An automatic grid gets the fewest points that draw the posterior well.
    """
    first = studies[0]
    automatic = first.points is None and not (first.treatment.grid and first.control.grid)
    candidates = _POINTS if automatic else (first.points or 0,)
    inputs = [inputs_of(study) for study in studies]
    known: list[dict[str, Any]] = [{} for _ in studies]
    waiting = list(range(len(studies)))
    for points in candidates:
        model = model_of(design_of(first, points))
        size = max(1, _CELLS_AT_ONCE // (model.design.rows * model.design.columns))
        lots, waiting = [waiting[at : at + size] for at in range(0, len(waiting), size)], []
        for lot in lots:
            values = _evaluate(model, [inputs[at] | known[at] for at in lot])
            good = np.ones(len(lot), bool) if points == candidates[-1] else _drawn_well(values).ravel()
            if not good.all():
                # The curves do not depend on the grid, so the next size need not integrate them again.
                for at, above in zip(lot, values["question_above"].reshape(len(lot), 1, -1), strict=True):
                    known[at] = {"question_above": above}
                waiting += [at for at, fine in zip(lot, good, strict=True) if not fine]
                lot = [at for at, fine in zip(lot, good, strict=True) if fine]
                values = _evaluate(model, [inputs[at] | known[at] for at in lot]) if lot else values
            if lot:
                yield lot, model, values


def _evaluate(model: Model, inputs: list[dict[str, Any]]) -> Values:
    if len(inputs) == 1:
        return Values(model.blocks, inputs[0])
    stacked = {
        key: np.array([each[key] for each in inputs], object if model[key].kind == "text" else float).reshape(
            -1, *model[key].shape
        )
        for key in inputs[0]
        if key in model
    }
    return Values(model.blocks, stacked)


def weighted_p_higher(values: Values) -> Array:
    """The grid's P(higher), with each cell spread over one step, which is what the curves should be compared with."""
    lead = (values["treatment_grid"] - values["control_grid"]) / values["larger_step"]
    return np.asarray((np.clip(lead + 0.5, 0, 1) * values["slice_posterior"]).sum((-2, -1), keepdims=True))


def _drawn_well(values: Values) -> Array:
    # A testing prior's grid leaves the curves' own mass off the diagonal, and more points shrink that only slowly.
    allowed = 0.05 if "prior_equal" in values else _CLOSE_ENOUGH
    close = abs(weighted_p_higher(values) - values["curves_p_ahead"]) <= allowed
    fine = values["larger_step"] <= COARSE * np.maximum(values["treatment_beta_sd"], values["control_beta_sd"])
    return np.asarray((values["grid_is_wide"] == 1) | (values["grid_is_fixed"] == 1) & fine | close & fine)
