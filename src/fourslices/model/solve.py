"""Put the model together, size the automatic grid, and evaluate studies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from fourslices.bayes.axes import COARSE, following_axes
from fourslices.bayes.likelihood import group_likelihood
from fourslices.bayes.sample import typed_sample
from fourslices.bayes.slices import SLICES, four_slices
from fourslices.errors import InputError
from fourslices.formula.expression import Array, Values
from fourslices.formula.functions import LOWER, flag, join
from fourslices.model.blocks import Design, Model
from fourslices.model.checks import add_checks
from fourslices.model.inputs import design_of, inputs_of
from fourslices.model.simulation import add_simulation
from fourslices.model.wording import add_wording
from fourslices.priors.beta import BetaPrior
from fourslices.priors.table import TablePrior
from fourslices.priors.testing import TestingPrior
from fourslices.results.difference import read_grid
from fourslices.results.reading import Settings
from fourslices.study import inputs as declared
from fourslices.study.spec import GROUPS, Study

_POINTS = (11, 21, 41, 81)
_CLOSE_ENOUGH = 0.015
_CELLS_AT_ONCE = 1_000_000


@lru_cache(maxsize=16)
def model_of(design: Design) -> Model:
    m = Model(design)
    scope = m.scope.section("Inputs", "")
    scope.input(declared.TITLE), scope.input(declared.SOURCE)
    samples = tuple(typed_sample(scope, role) for role in GROUPS)
    lower = scope.add(
        "prefers_lower", "Lower is better (1 = yes)", flag(LOWER(scope.input(declared.LOWER_IS_BETTER)).equals("yes"))
    )
    margin = None if design.prior == "table" else scope.input(declared.MARGIN)
    settings = Settings(scope.input(declared.LEVEL), scope.input(declared.THRESHOLD), margin, lower)
    prior = {"beta": BetaPrior, "testing": TestingPrior, "table": TablePrior}[design.prior](scope, samples)
    axes = following_axes(
        scope, samples, prior.posteriors, (design.rows, design.columns), diagonal=prior.needs_diagonal
    )
    scope = scope.section("The likelihoods", "They are worked in logs, so that large samples do not round to 0.")
    rows, columns = (
        group_likelihood(scope.within(each.role), p, each.counts) for each, p in zip(samples, axes.values, strict=True)
    )
    scope.add("likelihood_log_scale", "Log of the factor taken out", rows.log_scale + columns.log_scale)
    slices = four_slices(scope, axes, prior.cells(axes), rows.values * columns.values)
    for name in SLICES:
        heading = join("Down the rows: ", samples[0].label, ".  Across the columns: ", samples[1].label, ".")
        scope.text(f"{name}_heading", "Heading", heading)
    read_grid(scope, axes, slices.posterior, settings)
    prior.curves(settings)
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
