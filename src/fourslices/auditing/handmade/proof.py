"""Prove a hand-made calculation, or find its faults. Each is mended in a copy, so that what follows is not blamed."""

from collections.abc import Sequence

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Audit
from fourslices.auditing.handmade.breaches import first_fault
from fourslices.auditing.handmade.doubts import obstacles, oddities
from fourslices.auditing.handmade.laws import Pair
from fourslices.auditing.handmade.stored import errors
from fourslices.auditing.handmade.survey import Survey

_MOST_FAULTS = 12


def prove(calc: Calculation, given: Sequence[Pair], audit: Audit) -> Survey:
    """Add the faults and the doubts to the audit, and give the tables and their counts as they stand once mended."""
    survey = Survey(calc, given)
    while len(audit.findings) < _MOST_FAULTS and (found := first_fault(survey)):
        audit.findings.append(found.fault)
        survey = Survey(survey.calc.edited(found.changes), given)
    doubts = list(obstacles(survey))
    audit.findings += [*doubts, *errors(survey.calc), *oddities(survey)]
    if not survey.posteriors:
        audit.not_checked.append("the posterior, which was not found")
    elif not all(survey.calc.is_worked_out(step.area) for step in survey.finals):
        audit.not_checked.append("the slices, some of whose formulas could not be worked out")
    elif len(survey.counts) < len(given):
        audit.not_checked.append("the counts given, since the workbook has too few groups for them")
    elif not doubts:
        audit.calculation = "proved"
        audit.checked.append(f"the slices at {', '.join(map(str, survey.slices))}")
    return survey
