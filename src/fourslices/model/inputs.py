"""The input cells, and how a study fills them."""

import random
from typing import Any

import numpy as np

from fourslices.model.blocks import Design
from fourslices.study.spec import GROUPS, MAX_TRIALS, NEARLY_ZERO, Study

SUBSET = tuple(f"subset_{role}_{end}" for role in GROUPS for end in ("from", "to"))
UNIFORMS = ("treatment_uniforms", "control_uniforms", "equal_uniforms")

_FRACTION = ("decimal", 0, 1, "Type a number from 0 to 1.")
_OPEN = ("decimal", NEARLY_ZERO, 1 - NEARLY_ZERO, "Type a number strictly between 0 and 1, such as 0.9 or 90%.")
_SHAPE = ("decimal", NEARLY_ZERO, MAX_TRIALS - 1, "Type a number above 0. A flat prior has 1 and 1.")
RANGES = {
    "successes": ("whole", 0, MAX_TRIALS, "Type a whole number, from 0 to the number of trials."),
    "trials": ("whole", 0, MAX_TRIALS, "Type a whole number, from 0 to a billion."),
    "threshold": ("decimal", -1, 1, "Type a number from -1 to 1."),
    "weights": ("decimal", 0, 1e100, "Type a number, 0 or more."),
    "seed": ("whole", 0, 2**32 - 1, "The seed only records how the stored random numbers were made."),
    "level": _OPEN,
    "equal": _OPEN,
    "a": _SHAPE,
    "b": _SHAPE,
    **dict.fromkeys(("start", "step", "above", "margin", "from", "to"), _FRACTION),
}
"""What an input cell takes, by the last word of its name. Successes are not held to the trials here, so that either
can be typed first."""


def design_of(study: Study, points: int) -> Design:
    """`points` sizes whichever grids are automatic."""
    rows, columns = (group.grid.points if group.grid else points for group in study.groups.values())
    if study.prior_table is not None:
        return Design(rows, columns, "table")
    return Design(rows, columns, "beta" if study.prior_equal is None else "testing", study.draws)


def inputs_of(study: Study) -> dict[str, Any]:
    """Each input cell's value. NaN is an empty cell."""
    inputs: dict[str, Any] = {
        key: getattr(study, key) for key in ("title", "source", "level", "threshold", "margin", "prior_equal", "seed")
    }
    inputs |= dict(zip(SUBSET, study.subset, strict=True))
    inputs |= {"lower_is_better": "yes" if study.lower_is_better else "no", "prior_weights": study.prior_table}
    for role, group in study.groups.items():
        inputs |= {f"{role}_{key}": getattr(group, key) for key in ("label", "successes", "trials", "above")}
        inputs[f"{role}_prior_a"], inputs[f"{role}_prior_b"] = group.prior
        inputs[f"{role}_grid_start"] = group.grid.start if group.grid else np.nan
        inputs[f"{role}_grid_step"] = group.grid.step if group.grid else np.nan
    return inputs | (uniforms(study.seed, study.draws) if study.draws else {})


def uniforms(seed: int, draws: int) -> dict[str, Any]:
    """Python promises that random() gives the same sequence in every version; numpy makes no such promise."""
    source = random.Random(seed)
    numbers = np.array([source.random() for _ in range(3 * draws)]).round(9).clip(1e-9, 1 - 1e-9)
    return dict(zip(UNIFORMS, numbers.reshape(draws, 3, 1).swapaxes(0, 1), strict=True))
