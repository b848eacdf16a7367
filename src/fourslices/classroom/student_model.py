"""The calculation that a student is to repeat: the same four slices, from the plainest formulas that will do."""

from dataclasses import dataclass

import numpy as np

from fourslices.classroom.key import Key
from fourslices.formula.expression import Block, Expr, evaluate, given, term
from fourslices.formula.functions import total
from fourslices.formula.scope import Scope
from fourslices.model.bayes.likelihood import log_likelihood, safe_likelihood, textbook
from fourslices.model.bayes.sample import Sample, typed_sample
from fourslices.model.bayes.slices import FourSlices, four_slices

_UNDERFLOW = -650
"""A likelihood whose log is below this leaves a spreadsheet no room to multiply it by a prior."""


@dataclass(frozen=True)
class StudentModel:
    samples: tuple[Sample, ...]
    axes: tuple[Block, ...]
    slices: FourSlices
    factors: dict[str, tuple[Block, ...]]
    """For a slice that is made from them, the numbers that are given beside each axis."""
    weights: Block | None
    """For any other prior that is not flat, a weight for each model."""
    how: dict[str, str]
    """What to do in each slice."""


def is_plain(models: Key, counts: tuple[tuple[int, int], ...]) -> bool:
    """Whether the textbook's likelihood meets neither 0^0 nor underflow anywhere on the grid."""
    least = 0.0
    for axis, (successes, trials) in zip(models.axes, counts, strict=True):
        if (axis.min() == 0 and successes == 0) or (axis.max() == 1 and successes == trials):
            return False
        logs = evaluate(log_likelihood(given(axis), given(successes), given(trials - successes)))
        least += logs[(axis > 0) & (axis < 1)].min(initial=0)
    return least > _UNDERFLOW


def student_model(models: Key, *, plain: bool) -> StudentModel:
    scope, prior = Scope(), models.slices["prior"]
    roles = ("treatment", "control") if len(models.axes) == 2 else ("",)
    samples = tuple(typed_sample(scope, role) for role in roles)
    axes = tuple(
        scope.within(role).constant("grid", "", axis, "axis") for role, axis in zip(roles, models.axes, strict=True)
    )
    factors: dict[str, tuple[Block, ...]] = {}
    weights = None
    how = {
        "product": "Each model's prior times its likelihood. The total is what the posterior divides by.",
        "posterior": "Each product over the total of the products.",
    }

    rows, columns = prior.sum(1, keepdims=True), prior.sum(0, keepdims=True)
    if np.ptp(prior) <= 1e-12 * prior.max():
        how["prior"], prior_cells = "Every model is equally likely.", term(1) / prior.size
    elif len(axes) == 2 and np.allclose(rows * columns, prior, 1e-12, 0):
        factors["prior"] = (scope.constant("row_weights", "", rows), scope.constant("column_weights", "", columns))
        how["prior"], prior_cells = "The row's weight times the column's.", _product(factors["prior"])
    else:
        weights = scope.constant("weights", "", _relative(prior))
        how["prior"], prior_cells = "Each model's weight, over the sum of the weights.", weights / total(weights)

    pairs = list(zip(samples, axes, strict=True))
    if plain:
        how["likelihood"] = "p to the power of the successes, times 1 − p to the power of the failures" + (
            ", for each group, multiplied." if len(axes) == 2 else "."
        )
        likelihood = _product(tuple(textbook(p, each.counts.successes, each.counts.failures) for each, p in pairs))
    else:
        how["likelihood"] = "These counts are awkward for the usual formula, so the likelihood is given for you."
        factors["likelihood"] = tuple(
            scope.within(each.role).add(
                "likelihood", "", safe_likelihood(scope.within(each.role), p, each.counts).formula
            )
            for each, p in pairs
        )
        likelihood = _product(factors["likelihood"])

    return StudentModel(samples, axes, four_slices(scope, prior_cells, likelihood), factors, weights, how)


def _product(factors: tuple[Expr, ...]) -> Expr:
    return factors[0] * factors[1] if len(factors) == 2 else factors[0]


def _relative(prior: np.ndarray) -> np.ndarray:
    """Small whole numbers if the weights are in such proportions, and else with 100 for the largest."""
    ratios = prior / prior[prior > 0].min()
    for factor in range(1, 101 if ratios.max() < 1000 else 0):
        if np.allclose(ratios * factor, (ratios * factor).round(), 0, 1e-9):
            return np.asarray((ratios * factor).round())
    return np.asarray(100 * prior / prior.max())
