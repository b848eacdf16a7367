"""Prove a hand-made calculation, or find its faults. Each is mended in a copy, so that what follows is not blamed."""

from collections.abc import Sequence
from itertools import chain

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Audit
from fourslices.auditing.handmade.breaches import breaches
from fourslices.auditing.handmade.counts import AxisCounts, axes_of, wrong_counts
from fourslices.auditing.handmade.doubts import obstacles, oddities
from fourslices.auditing.handmade.laws import Pair
from fourslices.auditing.handmade.stored import errors
from fourslices.auditing.handmade.survey import Survey

_MOST_FAULTS = 12


def prove(calc: Calculation, given: Sequence[Pair], audit: Audit) -> tuple[Survey, list[AxisCounts]]:
    """Add the faults and the doubts to the audit, and give the tables and their counts as they stand once mended."""
    while True:
        survey = Survey(calc, given)
        axes = axes_of(survey)
        found = next(filter(None, chain(breaches(survey), wrong_counts(survey, axes))), None)
        if found is None or len(audit.findings) >= _MOST_FAULTS:
            break
        audit.findings.append(found.fault)
        calc = calc.edited(found.changes)
    doubts = list(obstacles(survey, axes))
    audit.findings += [*doubts, *errors(calc), *oddities(survey, axes)]
    if not survey.posteriors:
        audit.not_checked.append("the posterior, which was not found")
    elif not all(calc.is_worked_out(step.table.area) for step in survey.finals):
        audit.not_checked.append("the slices, some of whose formulas could not be worked out")
    elif len(axes) < len(given):
        audit.not_checked.append("the counts given, since the workbook has too few groups for them")
    elif not doubts:
        audit.calculation = "proved"
        audit.checked.append(f"the slices at {', '.join(str(step.table) for step in survey.slices)}")
    return survey, axes
