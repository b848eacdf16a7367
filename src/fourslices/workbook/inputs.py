"""Read back a workbook of ours: its design, and its inputs as they now stand."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from fourslices.errors import InputError, bad
from fourslices.formula.expression import Values
from fourslices.model.blocks import Design, Model
from fourslices.model.inputs import RANGES, SUBSET, uniforms
from fourslices.model.solve import model_of
from fourslices.study.options import with_options
from fourslices.study.spec import GROUPS, MAX_DRAWS, MAX_POINTS, MIN_DRAWS, Grid, Study, whole
from fourslices.workbook.layout import FORMAT, FORMAT_NAME
from fourslices.xlsx.read import Cell, Spreadsheet, read_spreadsheet
from fourslices.xlsx.sheet import Area

_SIZES = {
    "rows": ("treatment_steps_taken", "treatment_grid", "treatment_log_likelihood", "slice_product", "slice_posterior"),
    "columns": ("control_steps_taken", "control_grid", "control_log_likelihood", "slice_product", "slice_posterior"),
}


def is_ours(book: Spreadsheet) -> bool:
    version = book.names.get(FORMAT_NAME)
    if version is not None and version.lstrip("=") != str(FORMAT):
        raise bad(f"the format of {book.path}", version, f"this fourslices reads format {FORMAT}. Upgrade fourslices.")
    return version is not None


def model_in(book: Spreadsheet) -> Model:
    """Several blocks vote on each size, so that a row inserted into one of them does not change the design."""
    sizes = {}
    for side, keys in _SIZES.items():
        votes = [getattr(area, side) for key in keys if (area := book.area(key))]
        sizes[side] = whole(
            f"the number of the grid's {side} in {book.path}", max(votes, key=votes.count, default=0), 2, MAX_POINTS
        )
    draws = book.area("difference_draws")
    count = (
        whole(f"the number of draws in {book.path}", draws.rows, MIN_DRAWS, MAX_DRAWS)
        if draws
        else MIN_DRAWS * ("simulated_p_higher" in book.names)
    )
    if "prior_weights" in book.names:
        return model_of(Design(sizes["rows"], sizes["columns"], "table"))
    return model_of(
        Design(sizes["rows"], sizes["columns"], "testing" if "prior_equal" in book.names else "beta", count)
    )


def read_inputs(book: Spreadsheet, m: Model) -> tuple[dict[str, Any], list[tuple[Area, str]]]:
    """The inputs, and what is wrong with any cell that does not hold its kind of value. NaN is an empty cell."""
    inputs: dict[str, Any] = {}
    faults = []
    for key, block in m.blocks.items():
        if not block.is_input or key.endswith("_uniforms"):
            continue
        area = book.area(key)
        if area is None or (area.rows, area.columns) != block.shape:
            raise InputError(
                f"{book.path} has lost its input {key}: its cells were deleted or split. Undo that, or build it again."
            )
        cells = list(book.cells(area))
        if block.kind == "text":
            value = cells[0][0].value
            inputs[key] = f"{value:.15g}" if isinstance(value, float) else value or ""
            continue
        inputs[key] = np.array(
            [[cell.value if isinstance(cell.value, float) else np.nan for cell in row] for row in cells]
        )
        kind, low, high, fix = RANGES[key.rpartition("_")[2]]
        valid = (
            (inputs[key] >= low) & (inputs[key] <= high) & ((kind != "whole") | (inputs[key] == inputs[key].round()))
        )
        for row, column in np.argwhere(~valid).tolist():
            if held := _held(key, cells[row][column]):
                faults.append((Area(area.sheet, area.row + row, area.column + column), f"{key} is {held}. {fix}"))
    if m.design.draws and not faults:
        inputs |= uniforms(int(inputs["seed"].item()), m.design.draws)
    return inputs, faults


def _held(key: str, cell: Cell) -> str | None:
    """What an input with no valid number holds. None if it may be empty, and is."""
    if cell.value is None and not cell.formula:
        return None if key.endswith(("_grid_start", "_grid_step")) else "empty"
    return str(cell) if cell.value is not None else "a formula with no stored value"


def plain_value(value: Any) -> str | float | None:
    """One input as Python would write it: a whole number as an int, and an empty cell as None."""
    if isinstance(value, str):
        return " ".join(value.splitlines())
    number = float(value.item())
    return None if not math.isfinite(number) else int(number) if number.is_integer() else number


def study_from(inputs: dict[str, Any], m: Model) -> Study:
    single = {key: plain_value(value) for key, value in inputs.items() if np.size(value) == 1}
    options: dict[str, Any] = {"subset": tuple(single.pop(key) for key in SUBSET), "draws": m.design.draws}
    values = Values(m.blocks, inputs)
    for role, points in zip(GROUPS, (m.design.rows, m.design.columns), strict=True):
        typed = single.pop(f"{role}_grid_start"), single.pop(f"{role}_grid_step")
        if typed == (None, None):
            options["points"] = points
        else:
            options[f"{role}_grid"] = Grid(*(values.item(f"{role}_{part}") for part in ("start", "stop", "step")))
        if f"{role}_prior_a" in single:
            options[f"{role}_prior"] = single.pop(f"{role}_prior_a"), single.pop(f"{role}_prior_b")
    if "prior_weights" in inputs:
        options["prior_table"] = inputs["prior_weights"].tolist()
    return with_options(None, single | options)


def read_workbook(path: Path) -> Study:
    book = read_spreadsheet(path, only=("level", "treatment_above", "prior_weights", "seed"))
    if not is_ours(book):
        raise InputError(
            f"{path} was not written by fourslices, so it holds no study. To take counts from it, use --data."
        )
    m = model_in(book)
    inputs, faults = read_inputs(book, m)
    if faults:
        area, fault = faults[0]
        raise InputError(f"{path}, {area.sheet}!{area.cells()}: {fault}")
    try:
        return with_options(study_from(inputs, m), {"name": path.stem})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
