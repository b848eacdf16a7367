"""The results by their public names, for JSON, Python and batches."""

from typing import Any

import numpy as np

from fourslices.formula.expression import Values

COUNTS = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
SINGLE = (
    *COUNTS,
    "treatment_label",
    "control_label",
    "level",
    "threshold",
    "margin",
    "likelihood_log_scale",
    *(
        f"{method}_{key}"
        for method in ("grid", "continuous")
        for key in (
            "p_higher",
            "p_equal",
            "p_lower",
            "p_at_least",
            "treatment_mean",
            "control_mean",
            "interval_low",
            "interval_high",
        )
    ),
    "grid_interval_content",
    "continuous_p_within",
    "ratio_interval_low",
    "ratio_interval_high",
    "loss_treatment",
    "loss_control",
    "bayes_factor_equal",
    *(f"{role}_{key}" for role in ("treatment", "control") for key in ("interval_low", "interval_high", "p_above")),
    "simulated_p_higher",
    "simulated_p_higher_error",
    "answer",
    "caution",
    "checks_failed",
)
LISTS = ("treatment_grid", "control_grid", "difference_values", "difference_probabilities", "difference_at_least")
TABLES = ("slice_prior", "slice_likelihood", "slice_product", "slice_posterior")


def summaries(values: Values, studies: int = 1) -> list[dict[str, Any]]:
    """The single results of each study. One that does not exist is None."""
    columns = []
    for key in SINGLE:
        column = np.broadcast_to(values[key].ravel(), studies) if key in values else np.full(studies, None)
        columns.append((column.astype(int) if key in (*COUNTS, "checks_failed") else column).tolist())
    return [dict(zip(SINGLE, row, strict=True)) for row in zip(*columns, strict=True)]


def everything(values: Values) -> dict[str, Any]:
    lists = {key: values[key].ravel().tolist() for key in LISTS}
    return summaries(values)[0] | lists | {key: values[key].tolist() for key in TABLES}
