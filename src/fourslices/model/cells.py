"""From a study to its workbook's input cells, and back."""

import math
from typing import Any

import numpy as np

from fourslices.formula.expression import Values
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model.assemble import model_of
from fourslices.model.bayes.axes import axis_name
from fourslices.model.design import Design, design_of
from fourslices.model.extras import PARTS
from fourslices.study import inputs
from fourslices.study.grid import Grid
from fourslices.study.options import with_options
from fourslices.study.prior import Cells, prior_options
from fourslices.study.spec import GROUPS, Study

SUBSET = tuple(f"subset_{role}_{end}" for role in GROUPS for end in ("from", "to"))
_SETTINGS = ("title", "source", "outcome", "level", "threshold", "ratio_threshold", "margin", "discount")
_OF_A_GROUP = ("label", "successes", "trials", "above")
_COUNTS = {f"{role}_{name}" for role in GROUPS for name in ("successes", "trials")} | {"control_label"}
DECLARED = {
    Scope(prefix=owner).key(each.name): each
    for each in vars(inputs).values()
    if isinstance(each, Input)
    for owner in ("", *GROUPS, *(f"subset_{role}" for role in GROUPS))
}
"""The declaration of each input of a study, by any name that it may have in a workbook."""


def cells_of(study: Study, design: Design) -> dict[str, Any]:
    """Each input's value by its name. NaN is an empty cell."""
    cells: dict[str, Any] = {name: getattr(study, name) for name in _SETTINGS}
    cells |= dict(zip(SUBSET, study.subset, strict=True))
    cells["lower_is_better"] = "yes" if study.lower_is_better else "no"
    cells["source_counts"] = counts_in_words(study)
    for role, group in study.groups.items():
        key, grid = Scope(prefix=role).key, group.grid
        cells |= {key(name): getattr(group, name) for name in _OF_A_GROUP}
        cells[key("grid_start")], cells[key("grid_step")] = (
            (grid.start, grid.step) if isinstance(grid, Grid) else (None, None)
        )
        cells[key("earlier_successes")], cells[key("earlier_trials")] = group.earlier or (None, None)
    cells |= study.prior.cells()
    for part, _ in design.parts:
        cells |= part.load().cells_of(study)
    return {name: math.nan if value is None else value for name, value in cells.items()}


def counts_in_words(study: Study) -> str:
    return ", ".join(f"{group.successes} of {group.trials}" for group in study.group or study.groups.values())


def is_plain(cells: Cells) -> bool:
    return "likelihood_log_scale" not in cells


def study_from(cells: Cells) -> Study:
    """`cells` holds a workbook's blocks by name: a single number, text or None, or else an array.

    Only the inputs' values matter, and those of listed axes; other blocks count by being there, and by their shapes.
    An input that the workbook lacks gets its default.
    """
    roles = GROUPS if "treatment_grid" in cells else ("",)
    options = {name: cells.get(name) for name in (*_SETTINGS, "lower_is_better")}
    if all(name in cells for name in SUBSET):
        options["subset"] = tuple(cells[name] for name in SUBSET)
    pinned = {}
    for role in roles:
        key, axis = Scope(prefix=role).key, np.ravel(cells[axis_name(role)])
        options |= {key(name): cells.get(key(name)) for name in _OF_A_GROUP}
        if key("earlier_trials") in cells:
            options[key("earlier")] = cells[key("earlier_successes")], cells[key("earlier_trials")]
        if key("grid_start") not in cells:
            options[key("grid")] = tuple(np.sort(axis).tolist())
        elif (typed := (cells[key("grid_start")], cells[key("grid_step")])) == (None, None):
            options["points"] = axis.size
        else:
            # A stand-in of the right size, until the model has said what the missing start or step is.
            options[key("grid")], pinned[role] = Grid(0, 1, 1 / (axis.size - 1)), typed
    options |= prior_options(cells)
    for part in PARTS:
        if part.block in cells:
            options |= part.load().options_of(cells)
    if "group" in options:
        options = {name: value for name, value in options.items() if name not in _COUNTS}
    study = with_options(None, options)
    if pinned:
        study = with_options(study, _pinned_grids(study, pinned))
    retyped = cells.get(inputs.SOURCE_COUNTS.name) not in (None, counts_in_words(study))
    return with_options(study, {"source": ""}) if retyped else study


def _pinned_grids(study: Study, pinned: dict[str, tuple[float | None, float | None]]) -> dict[str, Grid]:
    design = design_of(study, study.points or 0)
    model, cells = model_of(design), cells_of(study, design)
    for role, typed in pinned.items():
        for name, value in zip(("grid_start", "grid_step"), typed, strict=True):
            cells[Scope(prefix=role).key(name)] = math.nan if value is None else value
    values = Values(model.blocks, cells)
    return {
        Scope(prefix=axis.role).key("grid"): Grid(*(values.item(each) for each in (axis.start, axis.stop, axis.step)))
        for axis in model.axes.each
        if axis.role in pinned
    }
