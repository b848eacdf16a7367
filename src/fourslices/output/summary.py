"""The results by their public names, for JSON, Python, batches and a workbook's defined names."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fourslices.formula.expression import Array, Expr, Values
from fourslices.study.limits import Results
from fourslices.study.spec import CELLS

COUNTS = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
_WHOLE = (*COUNTS, "successes", "trials", "checks_failed", *(name for name, cell in CELLS.items() if cell.whole))
_OF_BOTH_METHODS = (
    "p_higher",
    "p_equal",
    "p_lower",
    "p_at_least",
    "p_at_most",
    "treatment_mean",
    "control_mean",
    "interval_low",
    "interval_high",
    "p_within",
    "p_below_margin",
    "p_above_margin",
    "p_ratio_at_least",
    "mean",
    "p_above",
    "p_below",
)
SINGLE = (
    *COUNTS,
    "treatment_label",
    "control_label",
    "successes",
    "trials",
    "label",
    *(name for name, cell in CELLS.items() if cell.kind != "text" and not cell.fixed),
    "above",
    "likelihood_log_scale",
    *(f"{method}_{key}" for method in ("grid", "continuous") for key in _OF_BOTH_METHODS),
    "grid_interval_content",
    "grid_set_content",
    "ratio_interval_low",
    "ratio_interval_high",
    "odds_ratio_interval_low",
    "odds_ratio_interval_high",
    "loss_treatment",
    "loss_control",
    "bayes_factor_equal",
    "treatment_interval_low",
    "treatment_interval_high",
    "treatment_p_above",
    "control_interval_low",
    "control_interval_high",
    "control_p_above",
    "simulated_p_higher",
    "simulated_p_higher_error",
    "simulated_p_above",
    "simulated_p_above_error",
    "predictive_p_more",
    "predictive_p_success",
    "answer_probability",
    "answer_estimate",
    "answer_low",
    "answer_high",
    "answer_from",
    "ratio_estimate",
    "odds_ratio_estimate",
    "posterior_a",
    "posterior_b",
    "treatment_posterior_a",
    "treatment_posterior_b",
    "control_posterior_a",
    "control_posterior_b",
    "answer",
    "caution",
    "checks_failed",
)
LISTS = (
    "treatment_grid",
    "control_grid",
    "grid_values",
    "grid_set",
    "difference_values",
    "difference_probabilities",
    "difference_at_least",
    "look_p_higher",
    "look_p_above",
    "predictive",
    "treatment_predictive",
    "control_predictive",
    "look_probability",
    "compared_probability",
    "compared_labels",
    "compared_p_higher",
    "group_labels",
    "group_p_best",
    "group_loss",
    "group_p_higher",
)
TABLES = ("slice_prior", "slice_likelihood", "slice_product", "slice_posterior")


def _as_list(column: Array) -> list[Any]:
    """The values, with None for an empty cell."""
    if column.dtype != object and np.isnan(column).any():
        column = np.where(np.isnan(column), None, column)  # type: ignore[call-overload]
    return list(column.tolist())


def by_study(values: Values, wanted: Iterable[Expr | str], studies: int) -> Iterator[list[Any]]:
    """For each single result, its value in each study. One that the studies do not have is None."""
    for each in wanted:
        if isinstance(each, str) and each not in values:
            yield [None] * studies
        else:
            column = values[each].ravel()
            yield _as_list(column.astype(int) if each in _WHOLE else column) * (studies // column.size)


def summary(values: Values) -> Results:
    """The single results of one study."""
    return {key: value for key, (value,) in zip(SINGLE, by_study(values, SINGLE, 1), strict=True)}


def everything(values: Values) -> Results:
    """Every result of one study, lists and slices included."""
    found = summary(values) | {key: _as_list(values[key].ravel()) if key in values else None for key in LISTS}
    if found["grid_set"]:
        found["grid_set"] = [value for value in found["grid_set"] if value is not None]
    return found | {key: (values[key].ravel() if found["grid_values"] else values[key]).tolist() for key in TABLES}
