"""Judge a student's four slices, each from the student's own previous step."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from fourslices.auditing.calculation import Calculation, TooMuchWork, cells_of
from fourslices.auditing.findings import Finding
from fourslices.auditing.handmade.count_labels import labelled_counts
from fourslices.auditing.handmade.counts import Counts
from fourslices.auditing.handmade.inquiry import Inquiry, with_figures
from fourslices.auditing.handmade.labels import LEFT, UP, moved
from fourslices.auditing.handmade.panels import Panel, find_panels
from fourslices.auditing.handmade.premises import Evidence, Premises
from fourslices.auditing.handmade.slices import check_slices
from fourslices.auditing.handmade.steps import Steps
from fourslices.auditing.handmade.studies import Flow, SheetStudy, find_studies
from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address, Spreadsheet, Value
from fourslices.formula.expression import Array
from fourslices.model.bayes.slices import SLICES


@dataclass(frozen=True)
class Task:
    """What the student was given: for each group, the treatment first, its (successes, trials) and its axis."""

    counts: tuple[tuple[int, int], ...]
    axes: tuple[Array, ...]
    prior: Array
    """With one dimension for each axis, in their order."""

    @property
    def models(self) -> Array:
        return np.column_stack([each.ravel() for each in np.meshgrid(*self.axes, indexing="ij")])

    @property
    def given(self) -> list[tuple[float, float]]:
        return [(successes, trials - successes) for successes, trials in self.counts]


@dataclass
class Step:
    """`blank` was found and is not filled in. `unsure` was not found or could not be judged, and `reason` says why."""

    status: Literal["right", "wrong", "blank", "unsure"]
    findings: list[Finding] = field(default_factory=list)
    reason: str = ""
    area: Area | None = None
    values: Array | None = None
    """The student's numbers, laid out as the task's prior is, with NaN where there is none."""
    is_typed: bool = False


@dataclass
class Work:
    steps: dict[str, Step]
    """By the slice's name, all four."""
    counts: tuple[tuple[int, int], ...]
    """The counts that the student used, as in `Task`. The steps are judged by these."""
    changed_counts: list[Finding]
    value: Callable[[Address], Value]
    """What any cell shows once it is recalculated."""


def check_work(book: Spreadsheet, task: Task) -> Work:
    """The slices may be where the exercise put them, or anywhere on the student's own sheets."""
    try:
        with np.errstate(all="ignore"):
            return _check(Calculation(book), task)
    except TooMuchWork as reason:
        raise InputError(f"{book.path} cannot be marked, because {reason}.") from None


def _check(calc: Calculation, task: Task) -> Work:
    named = {name: panel for name in SLICES if (panel := _named(calc, name, task))}
    steps = (
        _in_place(calc, named, task) if len(named) == len(SLICES) and not all(map(_is_blank, named.values())) else None
    )
    steps = steps or _elsewhere(calc, task)
    found = {name: Step("blank", area=panel.area) for name, panel in named.items() if _is_blank(panel)}
    unsure = {name: Step("unsure", reason=f"The {name} was not found.") for name in SLICES}
    if steps is None:
        return Work(unsure | found, task.counts, [], calc.value)
    steps.supplied = {area[:3] for name in SLICES if (area := calc.book.area(f"worked_{name}"))}
    check_slices(steps)
    faults = [each for each in with_figures(steps.inquiry) if each.severity != "note" and each.kind != "pasted-values"]
    order = np.lexsort(steps.models[:, steps.premises.order].T.round(9))[np.lexsort(task.models.T.round(9)).argsort()]
    for name, panel in steps.study.slices.items():
        own = [each for each in faults if each.step == name]
        values = calc.numbers(panel.cells)[order, 0]
        if name in found and found[name].area == panel.area:
            continue
        if calc.unproven & {*panel.cells, *calc.precedents(panel.cells)} and (own or np.isnan(values).any()):
            found[name] = Step(
                "unsure", reason=f"The {name} has formulas that could not be worked out.", area=panel.area
            )
        else:
            found[name] = Step(
                "wrong" if own else "right", own, "", panel.area, values.reshape(task.prior.shape), panel.is_pasted
            )
    used = steps.premises.read(calc)[steps.premises.order, :, 0]
    counts = tuple((round(successes), round(successes + failures)) for successes, failures in used)
    return Work(unsure | found, counts, _changed(steps.premises, calc, task), calc.value)


def _named(calc: Calculation, name: str, task: Task) -> Panel | None:
    """The slice that a defined name points at, if the task's axes are still beside it."""
    area = calc.book.area(f"slice_{name}")
    if area is None or area.rows * area.columns != task.prior.size:
        return None
    cells, axes = cells_of(area), []
    for values, way in zip(task.models.T, (LEFT, UP) if area.rows > 1 else (UP,), strict=False):
        edge = [(sheet, row, area.column) if way == LEFT else (sheet, area.row, column) for sheet, row, column in cells]
        lines = ([moved(at, way, steps) for at in edge] for steps in range(1, 9))
        axes.append(next((line for line in lines if np.allclose(calc.numbers(line)[:, 0], values, 0, 1e-9)), []))
    return Panel(calc, cells, tuple(axes), task.models, (name,), len(axes) == 2) if all(axes) else None


def _is_blank(panel: Panel) -> bool:
    """But for the worked cell."""
    return bool((panel.has_formula | np.isfinite(panel.values)).sum() <= 1)


def _in_place(calc: Calculation, named: dict[str, Panel], task: Task) -> Steps:
    """A slice that was left blank is filled in, so that those after it can be judged."""
    groups = []
    for prefix, given in zip(("treatment_", "control_") if len(task.counts) == 2 else ("",), task.given, strict=True):
        cells = {
            kind: area[:3] for kind in ("successes", "trials", "failures") if (area := calc.book.area(prefix + kind))
        }
        is_usable = len(cells) > 1 and Counts(cells).read(calc).min() >= 0
        groups.append(Counts(cells) if is_usable else Counts(fixed=given))
    premises = Premises(groups, prior=task.prior.ravel())
    for name, panel in named.items():
        if _is_blank(panel):
            right = (
                _steps(calc, named, premises, task).formulas.of(name, panel, panel.cells) if name != "prior" else None
            )
            calc = calc.edited(right or dict(zip(panel.cells, task.prior.ravel().tolist(), strict=True)))
    return _steps(calc, named, premises, task)


def _steps(calc: Calculation, named: dict[str, Panel], premises: Premises, task: Task) -> Steps:
    slices = {name: replace(panel, calc=calc) for name, panel in named.items()}
    study = SheetStudy(slices, [slices["prior"]], likelihoods=[slices["likelihood"]])
    return Steps(Inquiry(calc, calc), Flow(calc, list(slices.values())), study, premises, task.models)


def _elsewhere(calc: Calculation, task: Task) -> Steps | None:
    flow, wanted = Flow(calc, find_panels(calc)), np.lexsort(task.models.T.round(9))
    for study in find_studies(flow):
        if study.last.models.shape != task.models.shape or "posterior" not in study.slices:
            continue
        taken = {at for panel in study.panels for cells in (panel.cells, *panel.axes) for at in cells}
        evidence = Evidence(Inquiry(calc, calc), flow, {}, labelled_counts(calc, taken))
        if premises := evidence.premises(study, task.given):
            models = study.last.models[:, premises.order]
            order = np.lexsort(models.T.round(9))
            if np.allclose(models[order], task.models[wanted], 0, 1e-9):
                premises.prior = task.prior.ravel()[wanted][order.argsort()]
                return Steps(Inquiry(calc, calc), flow, study, premises, study.last.models)
    return None


def _changed(premises: Premises, calc: Calculation, task: Task) -> list[Finding]:
    return [
        Finding(
            "wrong",
            "inputs-differ",
            Area(*at),
            f"This count is {calc.number(at):g}, but should be {right:g}.",
            "counts",
        )
        for axis, given in zip(premises.order, task.given, strict=True)
        for at, right in list(premises.counts[axis].holding(*np.array(given)).items())[:2]
        if calc.number(at) != right
    ]
