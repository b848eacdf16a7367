"""Put each faulty cell of a workbook of ours into words, with what follows from it."""

from dataclasses import replace
from typing import Any

import numpy as np

from fourslices.auditing.findings import (
    MOST_TRACED,
    Finding,
    Severity,
    consequence,
    differs,
    plural,
)
from fourslices.auditing.own.cells import Fault, Inspection
from fourslices.formula.expression import Block, Values
from fourslices.xlsx.read import Cell

_MOST_PASTED = 20
_HEADLINES = {
    f"{method}_{key}": f"{whose} {name}"
    for method, whose in (("continuous", "The curves'"), ("grid", "The grid's"))
    for key, name in (
        ("p_higher", "P(higher)"),
        ("interval_low", "interval's low end"),
        ("interval_high", "interval's high end"),
        ("treatment_mean", "treatment mean"),
        ("control_mean", "control mean"),
    )
}


def findings_of(faults: list[Fault], inspection: Inspection) -> list[Finding]:
    pasted = [fault for fault in faults if fault.kind in ("typed-over", "empty-cell") and fault.mask.all()]
    if len(pasted) > _MOST_PASTED:
        return [
            _values_only(pasted, inspection),
            *findings_of([fault for fault in faults if not any(fault is each for each in pasted)], inspection),
        ]
    stale = [fault for fault in faults if fault.kind == "stale-value"]
    reseeded = [fault for fault in faults if fault.block.key.endswith("_uniforms") and fault.mask.mean() > 0.9]
    findings = []
    if len(reseeded) > 1:
        message = (
            "The stored random numbers are not the ones that this seed makes. "
            "To change the seed, build again with --seed."
        )
        findings.append(Finding("wrong", "changed-constant", inspection.areas["seed"], message))
    dropped = {id(fault) for fault in stale[1:] + reseeded * (len(reseeded) > 1)}
    for number, fault in enumerate(fault for fault in faults if id(fault) not in dropped):
        finding = _describe(fault, inspection, trace=number < MOST_TRACED)
        if fault.kind == "stale-value" and len(stale) > 1:
            finding = replace(
                finding,
                message=f"{finding.message} At least "
                f"{plural(sum(int(each.mask.sum()) for each in stale[1:]), 'other cell')} went stale with it.",
            )
        findings.append(finding)
    return findings


def _values_only(pasted: list[Fault], inspection: Inspection) -> Finding:
    """Whole sheets pasted as values are one fault, shown at the first cells that are wrong, if any are."""
    described = [_describe(fault, inspection, trace=False) for fault in pasted]
    first = next(
        (each for each in described if each.severity == "wrong"),
        max(described, key=lambda each: each.area.rows * each.area.columns),
    )
    cells = sum(fault.mask.size for fault in pasted)
    return replace(
        first, kind="pasted-values", message=f"{cells:,} formulas have been replaced by their values. {first.message}"
    )


def _describe(fault: Fault, inspection: Inspection, *, trace: bool) -> Finding:
    block, right = fault.block, inspection.right
    area = inspection.areas[block.key].around(fault.mask)
    should = f"={fault.formula}" if fault.formula else ""
    severity: Severity = "wrong"
    if right is not None:
        value = Cell(right.of(block)[fault.first])
        should = f"{should}, which gives {value}" if should else str(value)
        actual = np.where(fault.mask, fault.actual, right.of(block))
        if fault.kind == "empty-cell" and block.kind != "text":
            actual = np.nan_to_num(actual)
        if (
            fault.kind in ("typed-over", "changed-formula", "empty-cell")
            and not inspection.unequal(block, actual, right.of(block)).any()
        ):
            severity = "fragile"
    there = {
        "typed-over": f"{str(fault.cell).capitalize()[0]}{str(fault.cell)[1:]} is typed over the formula",
        "empty-cell": "The formula has been deleted",
        "changed-formula": f"The formula has been changed to ={(fault.cell.formula or '')[:200]}",
        "changed-constant": f"This fixed number has been changed to {fault.cell}",
        "error-cell": f"The formula is intact, but shows {fault.cell}",
        "stale-value": f"The formula is intact, but the value stored with it, {fault.cell}, is out "
        "of date until it is recalculated",
    }[fault.kind]
    where = f" in {plural(int(fault.mask.sum()), 'cell')}. The first" if fault.mask.sum() > 1 else ". It"
    message = f"{there}{where} should be {should}."
    if severity == "fragile":
        message += f" The value is right now, but {'may' if fault.cell.formula else 'will'} not follow the inputs."
    elif right is not None and trace and fault.kind not in ("stale-value", "error-cell"):
        message += _consequence(block, actual, right)
    return Finding(severity, fault.kind, area, message)


def _consequence(block: Block, actual: Any, right: Values) -> str:
    spoiled = Values(right.blocks, {**right.given, block.key: actual})
    after, following = {block.key}, 0
    for key, each in right.blocks.items():
        if each.source is not None and any(read.key in after for read in each.source.blocks()):
            changed = spoiled[key] != right[key] if each.kind == "text" else differs(spoiled[key], right[key])
            if changed.any():
                after.add(key)
                following += int(changed.sum())
    key = next((key for key in _HEADLINES if key in after), "")
    return (
        consequence(following, _HEADLINES[key], spoiled.item(key), right.item(key)) if key else consequence(following)
    )
