"""From a study to its workbook's input cells, and back."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from fourslices.formula.expression import Values
from fourslices.formula.inputs import Input
from fourslices.model.assemble import model_of
from fourslices.model.bayes.axes import axis_name
from fourslices.model.design import design_of
from fourslices.model.extras.inputs import extra_cells, extra_options
from fourslices.study import inputs
from fourslices.study.grid import Grid
from fourslices.study.group import GROUPS, key_of, roles_of
from fourslices.study.limits import Options
from fourslices.study.options import with_options
from fourslices.study.prior import Cells, prior_options
from fourslices.study.spec import CELLS, Study

SUBSET = ("subset_treatment_from", "subset_treatment_to", "subset_control_from", "subset_control_to")
_OF_A_GROUP = ("label", "successes", "trials", "above")
DECLARED = CELLS | {
    key_of(owner, each.name): each
    for each in vars(inputs).values()
    if isinstance(each, Input)
    for owner in ("", *GROUPS, "subset_treatment", "subset_control")
}
"""The declaration of each input of a study, by any name that it may have in a workbook."""


def cells_of(study: Study) -> Cells:
    """Each input's value by its name. NaN is an empty cell."""
    cells = {name: getattr(study, name) for name in CELLS}
    cells |= zip(SUBSET, study.subset, strict=True)
    cells["lower_is_better"] = "yes" if study.lower_is_better else "no"
    cells["source_counts"] = study.counts_in_words
    for role, group in study.groups.items():
        own = {name: getattr(group, name) for name in _OF_A_GROUP}
        own["grid_start"], own["grid_step"] = getattr(group.grid, "start", None), getattr(group.grid, "step", None)
        own["earlier_successes"], own["earlier_trials"] = group.earlier or (None, None)
        cells |= {key_of(role, name): value for name, value in own.items()}
    cells |= study.prior.cells() | extra_cells(study)
    return {name: math.nan if value is None else value for name, value in cells.items()}


def is_plain(cells: Cells) -> bool:
    """Whether these are a plain workbook's blocks. Every release has written this key in all others."""
    return "likelihood_log_scale" not in cells


def study_from(cells: Cells) -> Study:
    """The study in a workbook, from its blocks by name: each a single number, text or None, or else an array.

    Only the inputs' values matter, and those of listed axes; other blocks count by being there, and by their shapes.
    An input that the workbook lacks gets its default.
    """
    roles = roles_of(2 if "treatment_grid" in cells else 1)
    options = {name: cells.get(name) for name in CELLS} | prior_options(cells)
    if SUBSET[0] in cells:
        options["subset"] = [cells[name] for name in SUBSET]
    for role in roles:
        key = partial(key_of, role)
        options |= {key(name): cells.get(key(name)) for name in _OF_A_GROUP}
        if key("earlier_trials") in cells:
            options[key("earlier")] = cells[key("earlier_successes")], cells[key("earlier_trials")]
    options |= extra_options(cells)
    study = with_options(None, options | _grids(cells, options, roles))
    return study if cells.get("source_counts") in (None, study.counts_in_words) else replace(study, source="")


def _grids(cells: Cells, options: Cells, roles: tuple[str, ...]) -> Options:
    """The options for a workbook's axes. Where only a start or a step is typed in, the model gives the other."""
    axes = {key_of(role, "grid"): np.sort(cells[axis_name(role)], axis=None) for role in roles}
    typed = {name: cells[name] for grid in axes for name in (f"{grid}_start", f"{grid}_step") if name in cells}
    if not typed:
        return axes
    automatic = with_options(None, {**options, "prior_table": None})
    design = design_of(automatic, 0)._replace(points=tuple(map(len, axes.values())))
    typed = {name: value for name, value in typed.items() if value is not None}
    model, grids = model_of(design), Options()
    values = Values(model.blocks, cells_of(automatic) | typed)
    for name, axis, points in zip(axes, model.axes.each, design.points, strict=True):
        if any(key.startswith(name) for key in typed):
            grids[name] = Grid(values.item(axis.start), values.item(axis.stop), values.item(axis.step))
        else:
            grids["points"] = points
    return grids
