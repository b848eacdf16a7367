"""What the file shows that its formulas do not give: stale values and errors."""

from functools import partial

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Finding, plural
from fourslices.auditing.handmade.figures import cancellation
from fourslices.auditing.handmade.inquiry import Inquiry, in_words
from fourslices.auditing.handmade.panels import around
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address, ErrorValue, Value

_DIALECTS = ("IF(", "IFS(", "MATCH(", "LOOKUP(", "SUMPRODUCT(")
"""Programs differ over these: on ties, and on what they make of a range."""
_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#NULL!", "#SPILL!", "#ERROR!")


def is_error(value: Value) -> bool:
    """Google Sheets stores errors as text."""
    return isinstance(value, ErrorValue) or value in _ERRORS


def _differs(stored: Value, value: Value) -> bool:
    if isinstance(stored, float) and isinstance(value, float):
        # Google Sheets keeps ten digits, and stores tiny numbers as 0.
        return abs(stored - value) > (1e-6 + float(cancellation(value))) * abs(value) + (
            1e-9 if stored == 0 or value == 0 else 1e-15 * (abs(stored) > 1e-17)
        )
    return (
        isinstance(stored, float) != isinstance(value, float)
        and (is_error(stored) or is_error(value))
        and stored is not None
    )


def differing(calc: Calculation) -> list[Address]:
    """The formulas that are stored with another value than they give, each after those that it reads."""
    if not calc.has_stored:
        return []
    volatile = calc.random | calc.dependents(calc.random)
    return [at for at in calc.reads if at not in volatile and _differs(calc.book.cell(*at).value, calc.value(at))]


def check_stored(inquiry: Inquiry) -> None:
    calc = inquiry.original
    cells = differing(calc)
    everything = set(cells)
    causes = [at for at in cells if everything.isdisjoint(calc.read_by([at]))]
    edited = {at for finding in inquiry.findings for at in finding.edits}
    explained = edited | inquiry.calc.dependents(edited)
    causes = [at for at in causes if at not in explained]
    errors = [at for at in causes if is_error(calc.book.cell(*at).value)]
    if errors:
        words = (
            f"This shows {calc.book.cell(*errors[0]).value}. Recalculate it; if the error stays, look for 0^0"
            " or an underflow."
        )
        inquiry.findings.insert(
            0,
            Finding(
                "wrong",
                "error-cell",
                around([at for at in errors if calc.patterns[at] == calc.patterns[errors[0]]]),
                words,
            ),
        )
    causes = [at for at in causes if at not in errors]
    is_right = {at: at in inquiry.accounted and inquiry.calc.value(at) == calc.value(at) for at in causes}
    sure = [at for at in causes if is_right[at] or not any(name in calc.formulas[at].upper() for name in _DIALECTS)]
    if sure:
        at = sure[0]
        words = (
            f"The file shows {calc.book.cell(*at)} here, but the formula gives {in_words(calc, at)}:"
            f" recalculate it. In all, {plural(len(cells), 'cell')} went stale."
        )
        formula = None if at in calc.arrays else "=" + calc.formulas[at]
        inquiry.findings.insert(0, Finding("wrong", "stale-value", Area(*at), words, fix=formula))
    elif causes:
        inquiry.leave(causes[:1], "which is stored with another value than the audit gets")


def check_errors(inquiry: Inquiry) -> None:
    """Those that no fault so far explains, wherever they are."""
    calc = inquiry.calc
    cells = [*calc.typed, *calc.formulas]
    failed = {
        at
        for at in cells
        if is_error(calc.value(at)) and (at not in calc.unproven or is_error(calc.book.cell(*at).value))
    }
    lost = calc.dependents(at for at in calc.unproven if calc.book.cell(*at).value is None)
    reported = {
        at
        for each in inquiry.findings
        if not each.edits
        for at in calc.book.filled(each.area)
        if each.severity != "note"
    }
    causes = sorted(
        at for at in failed - lost - reported if failed.isdisjoint(calc.read_by([at])) and not _is_gap(calc, at)
    )
    families: dict[object, list[Address]] = {}
    for at in causes:
        families.setdefault((at[0], calc.patterns.get(at)), []).append(at)
    for family in list(families.values())[:8]:
        if not any(is_error(inquiry.original.value(at)) for at in family):
            inquiry.leave(family, "which would show an error once the faults are mended")
            continue
        cause = inquiry.first_that(inquiry.odd_cells(family[:1]), partial(_has_numbers, family))
        inquiry.report(True, family, "This shows an error.", cause.edits if cause else {}, kind="error-cell")


def _has_numbers(cells: list[Address], calc: Calculation) -> bool:
    return bool(np.isfinite(calc.numbers(cells)).all())


def _is_gap(calc: Calculation, at: Address) -> bool:
    """NA() is how a chart is told to leave a point out."""
    return "NA()" in calc.formulas.get(at, "").upper()


def mended_values(inquiry: Inquiry) -> dict[Address, Value]:
    calc = inquiry.calc
    unknown = calc.unproven | calc.dependents(calc.unproven)
    return {at: value for at in calc.formulas.keys() - unknown if not is_error(value := calc.value(at))}
