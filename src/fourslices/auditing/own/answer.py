"""Hold what the workbook's own formulas give against today's answer. This catches a map that was changed to suit."""

import numpy as np

from fourslices.auditing.findings import Finding, TrueResults, differs
from fourslices.auditing.geometry import around, marked_cells
from fourslices.auditing.own.formulas import BlockAreas
from fourslices.formula.expression import Array, BlockValues, Values
from fourslices.model.sizing import INPUTS, sizing
from fourslices.model.solve import Solution, solve_many
from fourslices.output.summary import LISTS, SINGLE, TABLES
from fourslices.study.grid import Grid
from fourslices.study.options import with_options

_AXES = {"treatment_grid": "treatment_grid", "control_grid": "control_grid", "grid_values": "grid"}
"""Each axis, and the option that fixes it."""
_ON_THE_GRID = ("grid_", "slice_", "difference_", *_AXES)
_OF_THE_TABLE = ("difference_", "grid_interval_", "answer_low", "answer_high")
_SCALED = ("slice_likelihood", "slice_product")
_UNCOMPARED = ("likelihood_log_scale", "checks_failed")
_REPORTED = ("p_higher", "p_equal", "p_lower", "p_above", "mean", "interval_low", "interval_high")
_INTERVAL_SHARE = 0.02
"""Releases search for an interval's ends more or less exactly. They agree to this share of its width."""


def true_results(right: BlockValues) -> TrueResults:
    values = {
        key: float(value.item())
        for key, value in right.items()
        if key.startswith(("grid_", "continuous_")) and key.endswith(_REPORTED) and value.size == 1
    }
    where = "the treatment is down the rows" if "treatment_grid" in right else "one proportion"
    return TrueResults(where, dict(sorted(values.items())))


def todays_plan(right: BlockValues) -> BlockValues:
    today = Values(sizing()[0].blocks, {key: right[key] for key in INPUTS})
    return {key: today[key] for key in ("size", "chance", "false_alarm")}


def todays_answers(right: BlockValues, today: Solution) -> BlockValues:
    """Those of today's results that the file's can be held against, whichever release wrote it."""
    answers = _results(today.values, "") | _results(_on_its_axes(right, today), _ON_THE_GRID)
    # Workbooks before 0.3.0 have no answer_from, and their answer_* are percentages.
    skipped = _UNCOMPARED + ("answer_",) * ("answer_from" not in right)
    # So far into the tails, no release finds the curves' ends well enough to be held to another's.
    if today.study.level > 0.9999:
        skipped += ("continuous_interval", "ratio_interval", "odds_ratio_interval", "answer_")
    # How the table of differences is laid out is no result, and an interval's ends are among its entries.
    # Where steps were unequal, workbooks before 0.3.0 put each cell's difference into a bin, in cell_entries.
    is_binned = "cell_entries" in right and not right["steps_are_equal"].item()
    if is_binned or (
        "difference_values" in right and not _same(right["difference_values"], answers.get("difference_values"))
    ):
        skipped += _OF_THE_TABLE
    return {key: each for key, each in answers.items() if not key.startswith(skipped)}


def wrong_answer(right: BlockValues, areas: BlockAreas, answers: BlockValues) -> Finding | None:
    """The first result, in the order of working, that is not today's."""
    for key, value in right.items():
        answer = answers.get(key)
        if answer is None or value.dtype == object or answer.size != value.size:
            continue
        answer = answer.reshape(value.shape)
        if key in _SCALED:
            answer = answer * (value.sum() / answer.sum())
        if (wrong := differs(value, answer, *_tolerances(key, answers))).any():
            message = (
                f"The formulas are the map's, but they give {key} as {value[wrong][0]:.6g}, where these inputs give "
                f"{answer[wrong][0]:.6g}. Formulas and map have both been changed, so build the workbook again."
            )
            return Finding("wrong", "wrong-answer", around(marked_cells(areas[key], wrong)), message)
    return None


def _results(values: Values, prefixes: str | tuple[str, ...]) -> BlockValues:
    keys = (key for key in (*SINGLE, *LISTS, *TABLES) if key in values and key.startswith(prefixes))
    return {key: values[key] for key in keys if values.blocks[key].kind != "text"}


def _same(first: Array, second: Array | None) -> bool:
    return second is not None and first.size == second.size and not differs(first.ravel(), second.ravel()).any()


def _tolerances(key: str, answers: BlockValues) -> tuple[float, float]:
    """Relative, and absolute."""
    if key.startswith(_ON_THE_GRID):
        return 1e-4, 1e-9
    stem, _, end = key.rpartition("_interval_")
    if end in ("low", "high"):
        width = answers[f"{stem}_interval_high"] - answers[f"{stem}_interval_low"]
        return 1e-3, _INTERVAL_SHARE * float(np.max(width))
    return 1e-3, 1e-4


def _on_its_axes(right: BlockValues, today: Solution) -> Values:
    """Today's values on the file's own automatic window, which need not be today's."""
    options, has_moved = {}, False
    for key, option in _AXES.items():
        typed = [right.get(f"{option}_{part}", np.zeros(1)).item() for part in ("start", "step")]
        if key in right and key in today.values and np.isnan(typed).any():
            # If one axis has moved, both are fixed: under a testing prior, a free one would copy the other.
            has_moved |= not _same(right[key], today.values[key])
            low, high = right[key].min(), right[key].max()
            options[option] = Grid(low, high, (high - low) / (right[key].size - 1))
    if not has_moved:
        return today.values
    _, model, values = next(solve_many([with_options(today.study, options)]))
    if today.study.prior_equal is None:
        return values
    # A window holds only its part of the probability of equality, where a fixed grid holds it all.
    return Values(model.blocks, {**values.given, "slice_prior": right["slice_prior"]})
