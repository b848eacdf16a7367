"""Put each fault into words, with its fix. Each value quoted is one that the file shows, or would if mended."""

from dataclasses import replace
from itertools import compress

import numpy as np

from fourslices.auditing.findings import Finding, Severity, plural
from fourslices.auditing.geometry import (
    around,
    cells_of,
)
from fourslices.auditing.own.cells import Fault, Inspection
from fourslices.files.references import filled
from fourslices.files.spreadsheet import Cell

_MOST_PASTED = 20
_WORDS = {
    "typed-over": "The formula is typed over with {cell}",
    "empty-cell": "The formula has been deleted",
    "changed-formula": "The formula has been changed to ={cell.formula:.200}",
    "changed-constant": "This fixed number has been changed to {cell}",
    "error-cell": "This shows {cell}",
    "wrong-value": "The value, {cell}, does not follow from the cells that it should read",
    "stale-value": "The formula is intact, but the value stored with it, {cell}, is out of date",
}


def findings_of(faults: list[Fault], inspection: Inspection) -> list[Finding]:
    """Faults that have one cause make one finding: whole sheets pasted as values, a stale file, or another seed."""
    pasted = [each for each in faults if each.kind in ("typed-over", "empty-cell")]
    stale = [each for each in faults if each.kind == "stale-value"]
    reseeded = [each for each in faults if each.line.is_input and each.mask.mean() > 0.9]
    groups = (
        (pasted, _MOST_PASTED, "pasted-values", "have had their formulas replaced by values"),
        (stale, 1, "stale-value", "or more are out of date"),
        (reseeded, 1, "changed-constant", "are not what the seed makes: to change the seed, build again"),
    )
    findings = []
    for group, most, kind, words in groups:
        if len(group) > most:
            parts = [_describe(fault, inspection) for fault in group]
            first = next((each for each in parts if each.severity == "wrong"), parts[0])
            message = f"{first.message} In all, {sum(each.mask.sum() for each in group):,} cells {words}."
            edits = {at: content for each in parts for at, content in each.edits.items()}
            findings.append(replace(first, kind=kind, message=message, edits=edits))
            faults = [each for each in faults if each not in group]
    return findings + [_describe(fault, inspection) for fault in faults]


def _describe(fault: Fault, inspection: Inspection) -> Finding:
    line, block = fault.line, inspection.formulas.areas[fault.line.key]
    right = inspection.right.get(line.key, np.full(line.shape, np.nan))
    formula = f"={inspection.formulas.expected(line)}" if line.is_formula else ""
    contents = filled(formula, range(block.rows), range(block.columns)) if formula else right.ravel().tolist()
    edits = dict(compress(zip(cells_of(block), contents, strict=True), fault.mask.flat))
    first, value = next(iter(edits)), right[fault.mask].item(0)
    should = [str(edits[first])] * bool(formula) + [str(Cell(value))] * (value == value != "")
    where = f" in {plural(len(edits), 'cell')}. The first" if len(edits) > 1 else ". It"
    there = _WORDS[fault.kind].format(cell=inspection.book.cell(*first))
    message = f"{there}{where} should be {', which gives '.join(should)}."
    if fault.is_right_now:
        message += " The value is right now, but may not follow the inputs."
    severity: Severity = "fragile" if fault.is_right_now else "wrong"
    return Finding(severity, fault.kind, around(list(edits)), message, fix=should[0] if formula else None, edits=edits)
