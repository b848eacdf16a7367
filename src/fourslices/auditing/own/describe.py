"""Put each fault into words, with its fix. Every value quoted is one that the file shows, or would if mended."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from fourslices.auditing.findings import MOST_TRACED, Address, Content, Finding, Severity, plural
from fourslices.auditing.own.cells import Fault, Inspection
from fourslices.auditing.own.formulas import keys_read
from fourslices.files.references import filled, shifted
from fourslices.files.spreadsheet import Cell
from fourslices.output.workbook.map import Line

_MOST_PASTED = 20
_HEADLINES = {
    f"{method}_{key}": f"{whose} {name}"
    for method, whose in (("continuous", "The curves'"), ("grid", "The grid's"))
    for key, name in (
        ("p_higher", "P(higher)"),
        ("p_above", "P(above)"),
        ("interval_low", "interval's low end"),
        ("interval_high", "interval's high end"),
        ("treatment_mean", "treatment mean"),
        ("control_mean", "control mean"),
        ("mean", "mean"),
    )
}


def findings_of(faults: list[Fault], lines: list[Line], inspection: Inspection) -> list[Finding]:
    """Faults that have one cause make one finding. `lines` are in the order of working."""
    pasted = [fault for fault in faults if fault.kind in ("typed-over", "empty-cell")]
    cells: Counter[str] = Counter()
    for fault in pasted:
        cells[fault.line.key] += int(fault.mask.sum())
    pasted = [fault for fault in pasted if cells[fault.line.key] == fault.mask.size]
    pasted = pasted if len(pasted) > _MOST_PASTED else []
    stale = [fault for fault in faults if fault.kind == "stale-value"]
    reseeded = [fault for fault in faults if fault.line.is_input and fault.mask.mean() > 0.9]
    reseeded = reseeded if len(reseeded) > 1 and "seed" in inspection.formulas.areas else []
    findings = [_values_only(pasted, inspection)] if pasted else []
    if reseeded:
        message = "The stored random numbers are not the ones that this seed makes. To change the seed, build again."
        findings.append(Finding("wrong", "changed-constant", inspection.formulas.areas["seed"], message))
    grouped = {*pasted, *stale[1:], *reseeded}
    for number, fault in enumerate(fault for fault in faults if fault not in grouped):
        finding = _describe(fault, inspection)
        more = ""
        if fault.kind == "stale-value" and stale[1:]:
            others = sum(int(each.mask.sum()) for each in stale[1:])
            more = f" At least {plural(others, 'other cell')} went stale with it."
            finding = replace(finding, edits=_edits(stale, inspection))
        elif number < MOST_TRACED and finding.severity == "wrong":
            more = _consequence(fault, lines, inspection)
        findings.append(replace(finding, message=finding.message + more))
    return findings


def _values_only(pasted: list[Fault], inspection: Inspection) -> Finding:
    """Whole sheets pasted as values are one fault, shown at the first cells that are wrong, if any are."""
    fault = max(pasted, key=lambda each: each.mask.sum())
    for each in pasted:
        key = each.line.key
        if key in inspection.right:
            wrong = each.mask & inspection.unequal(each.line, inspection.stored[key], inspection.right[key])
            if wrong.any():
                fault = replace(each, mask=wrong, is_right_now=False)
                break
    first = _describe(fault, inspection)
    message = (
        f"{sum(each.mask.sum() for each in pasted):,} formulas have been replaced by their values. {first.message}"
    )
    return replace(first, kind="pasted-values", message=message, edits=_edits(pasted, inspection))


def _edits(faults: list[Fault], inspection: Inspection) -> dict[Address, Content]:
    edits: dict[Address, Content] = {}
    for fault in faults:
        line, area = fault.line, inspection.formulas.areas[fault.line.key]
        places = ((area.sheet, area.row + row, area.column + column) for row, column in np.ndindex(line.shape))
        contents: Iterable[Content]
        if line.is_formula:
            contents = filled(f"={inspection.formulas.expected(line)}", range(area.rows), range(area.columns))
        else:
            contents = inspection.right[line.key].ravel().tolist()
        edits.update(compress(zip(places, contents, strict=True), fault.mask.flat))
    return edits


def _describe(fault: Fault, inspection: Inspection) -> Finding:
    line, (row, column) = fault.line, fault.first
    block, right = inspection.formulas.areas[line.key], inspection.right.get(line.key)
    area = block.around(fault.mask)
    cell = inspection.book.cell(block.sheet, block.row + row, block.column + column)
    fix = should = ""
    if line.is_formula:
        formula = f"={inspection.formulas.expected(line)}"
        should, fix = shifted(formula, row, column), shifted(formula, row, area.column - block.column)
    if right is not None:
        value = right.item(row, column)
        value = "nothing" if value == "" or value != value else Cell(value)
        should = f"{should}, which gives {value}" if should else str(value)
    there = {
        "typed-over": f"{str(cell)[0].upper()}{str(cell)[1:]} is typed over the formula",
        "empty-cell": "The formula has been deleted",
        "changed-formula": f"The formula has been changed to ={(cell.formula or '')[:200]}",
        "changed-constant": f"This fixed number has been changed to {cell}",
        "error-cell": f"The formula is intact, but shows {cell}" if cell.formula else f"This shows {cell}",
        "wrong-value": f"The value, {cell}, does not follow from the cells that it should read",
        "stale-value": f"The formula is intact, but the value stored with it, {cell}, is out of date",
    }[fault.kind]
    where = f" in {plural(int(fault.mask.sum()), 'cell')}. The first" if fault.mask.sum() > 1 else ". It"
    message = f"{there}{where} should be {should}."
    severity: Severity = "wrong"
    if right is not None and fault.is_right_now:
        severity = "fragile"
        message += f" The value is right now, but {'may' if cell.formula else 'will'} not follow the inputs."
    # A repair fills the fix across the area, unless some of its cells are sound.
    edits = {} if fix and fault.mask.sum() == area.rows * area.columns else _edits([fault], inspection)
    return Finding(severity, fault.kind, area, message, fix=fix or None, edits=edits)


def _consequence(fault: Fault, lines: list[Line], inspection: Inspection) -> str:
    """The cells that read the fault and show a wrong value, and the first headline among them."""
    stored, right = inspection.stored, inspection.right
    after, following = {fault.line.key}, 0
    for line in lines:
        if line.key in stored and line.key in right and not line.is_text and after.intersection(keys_read(line)):
            wrong = inspection.unequal(line, stored[line.key], right[line.key]) & np.isfinite(stored[line.key])
            following += int(wrong.sum())
            after.add(line.key)
    words = (
        f" {plural(following, 'cell')} that it feeds {'is' if following == 1 else 'are'} wrong too."
        if following
        else ""
    )
    for key, name in _HEADLINES.items():
        if key in after and key != fault.line.key and np.isfinite(shown := stored[key].item()):
            true = right[key].item()
            digits = next((each for each in range(4, 7) if f"{shown:.{each}g}" != f"{true:.{each}g}"), None)
            if digits and abs(shown - true) > inspection.tolerance:
                return f"{words} {name} shows {shown:.{digits}g}; in the mended workbook it is {true:.{digits}g}."
    return words
