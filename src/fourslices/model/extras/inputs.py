"""The extras' inputs that no single setting fills: their declarations, and from a study to their cells and back."""

import random
from dataclasses import replace
from typing import Any

import numpy as np

from fourslices.formula.inputs import Input
from fourslices.study.extras import MAX_COMPARED, Compared
from fourslices.study.group import GROUPS, Group, key_of
from fourslices.study.inputs import LABEL, SUCCESSES, TRIALS
from fourslices.study.limits import Options
from fourslices.study.prior import Cells, prior_options
from fourslices.study.spec import Study

GROUP_COLUMNS = (
    replace(LABEL, name="group_labels", label="Group"),
    replace(SUCCESSES, name="group_successes", subject="Each group's count"),
    replace(TRIALS, name="group_trials", subject="Each group's count"),
)
PICKED = Input(
    "group_picked",
    "The four slices compare the control with",
    "Choose a group from the list.",
    "text",
    choices_from="group_labels",
)
PRIOR_LABEL = Input("label", "Name", "Type a name for this prior.", "text", "")
LOOK_LABELS = Input("labels", "Look", "Type a name for the look, such as its date.", "text")
OWN_LABEL = replace(LOOK_LABELS, name="own_label", prompt="Type a name for the study's own counts.")
LOOK_COUNTS = [
    replace(each, prompt="The running total at this look: a whole number.", subject="Each count at a look")
    for each in (SUCCESSES, TRIALS)
]
UNIFORMS = Input("uniforms", "Random number", "", "fixed", fixed=True)


def extra_cells(study: Study) -> Cells:
    """The value of each of these inputs, by its name."""
    cells: Cells = {}
    if study.group:
        cells[PICKED.name] = study.treatment.label
        for declared, field in zip(GROUP_COLUMNS, ("label", "successes", "trials"), strict=True):
            cells[declared.name] = [[getattr(group, field)] for group in study.group]
    for number, each in enumerate(study.compare, 1):
        own = {"label": each.label, **each.prior.cells()}
        cells |= {f"compared_{number}_{name}": value for name, value in own.items()}
    if study.look:
        *labels, cells["look_own_label"] = study.look_labels or _numbered(len(study.look))
        cells["look_labels"] = [[label] for label in labels]
        for role, counts in zip(study.groups, np.swapaxes(study.look, 0, 1), strict=True):
            cells[_at_looks(role, "successes")], cells[_at_looks(role, "trials")] = np.hsplit(counts, 2)
    if study.draws:
        # Python promises that random() gives the same sequence in every version; numpy makes no such promise.
        source = random.Random(study.seed)
        numbers = np.array([source.random() for _ in range(3 * study.draws)]).round(9).clip(1e-9, 1 - 1e-9)
        first, cells["control_uniforms"], cells["equal_uniforms"] = np.hsplit(numbers.reshape(-1, 3), 3)
        cells["uniforms"] = cells["treatment_uniforms"] = first
    return cells


def extra_options(cells: Cells) -> Options:
    """The options that ask for a workbook's extras, from its blocks by name."""

    def rows(*names: str) -> list[Any]:
        return list(zip(*(np.ravel(cells.get(name, ())).tolist() for name in names), strict=True))

    options: Options = {"draws": len(rows("uniforms") or rows("treatment_uniforms")), "compare": []}
    if counts := rows("predictive_counts"):
        options["next"] = len(counts) - 1
    if groups := rows("group_successes", "group_trials", "group_labels"):
        options["group"] = [Group(successes, trials, _as_label(label)) for successes, trials, label in groups]
        # The two groups of the slices only repeat that list.
        options |= dict.fromkeys(("treatment_successes", "control_successes", "control_label"))
        options["treatment_label"] = cells[PICKED.name]
    for number in range(1, MAX_COMPARED + 1):
        start = f"compared_{number}_"
        if own := {name.removeprefix(start): value for name, value in cells.items() if name.startswith(start)}:
            options["compare"].append(Compared(own["label"] or f"Prior {number}", **prior_options(own)))
    if looks := rows("look_labels") + rows("look_own_label"):
        histories = (rows(_at_looks(role, "successes"), _at_looks(role, "trials")) for role in ("", *GROUPS))
        options["look"] = tuple(zip(*filter(None, histories), strict=True))
        labels = tuple(_as_label(label) for (label,) in looks)
        options["look_labels"] = () if labels == _numbered(len(looks) - 1) else labels
    return options


def _at_looks(role: str, name: str) -> str:
    return f"look_{key_of(role, name)}"


def _numbered(looks: int) -> tuple[str, ...]:
    return (*(f"Look {number}" for number in range(1, looks + 1)), "Now")


def _as_label(cell: str | float) -> str:
    return " ".join(cell.splitlines()) if isinstance(cell, str) else f"{cell:.15g}"
