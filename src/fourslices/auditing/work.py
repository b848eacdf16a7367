"""Judge a student's four slices, each from the student's own previous step."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from fourslices.auditing.findings import Finding
from fourslices.auditing.handmade.count_cells import CountCells
from fourslices.auditing.handmade.exponents import Counts
from fourslices.auditing.handmade.judge import Judge
from fourslices.auditing.handmade.live import Live
from fourslices.auditing.handmade.premises import Premises, count_differences
from fourslices.auditing.handmade.roles import assign
from fourslices.auditing.handmade.tables import find_tables, table_at
from fourslices.formula.expression import Array
from fourslices.model.slices import SLICES
from fourslices.report.summary import COUNTS
from fourslices.xlsx.read import Address, Spreadsheet, Value
from fourslices.xlsx.sheet import Area


@dataclass(frozen=True)
class Task:
    """What the student was given: for each group, the treatment first, its (successes, trials) and its axis."""

    counts: tuple[tuple[int, int], ...]
    axes: tuple[Array, ...]
    prior: Array
    """With one dimension for each axis, in their order."""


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
    with np.errstate(all="ignore"):
        live = Live(book)
        given = counts = Counts(*(count for s, n in task.counts for count in (s, n - s)))
        areas = {name: area for name in SLICES if (area := book.area(f"slice_{name}"))}
        if len(areas) == len(SLICES) and all(area[3:] == task.prior.shape for area in areas.values()):
            slices = {name: table_at(live, area, area.row - 1, area.column - 1) for name, area in areas.items()}
        else:
            slices = assign([table for table in find_tables(live) if table.body.shape == task.prior.shape], counts)
        places = [area[:3] for key in COUNTS if (area := book.area(key))]
        cells = CountCells(tuple(places), ("successes", "trials"), True) if len(places) == len(COUNTS) else None
        if cells and min(cells.counts(live)) >= 0:
            counts = cells.counts(live)
        premises = Premises(
            counts, True, None if "given_treatment_likelihood" in book.names else cells, task.prior, True
        )
        faults = Judge(live, slices, list(slices.values()), premises).audit().faults if slices else []
    steps = {name: Step("unsure", reason=f"The {name} was not found.") for name in SLICES}
    for name, table in slices.items():
        body = table.body
        own = [each for each in faults if each.step == name and each.kind != "pasted-values"]
        if (np.isfinite(body.values) | body.has_formula).sum() <= 1:
            steps[name] = Step("blank", area=body.area())
        else:
            steps[name] = Step("wrong" if own else "right", own, "", body.area(), body.values, body.is_pasted)
    used = (counts[0], counts[0] + counts[1]), (counts[2], counts[2] + counts[3])
    return Work(steps, used, count_differences(live, cells, given) if cells else [], live.value)
