"""Audit a workbook that fourslices wrote. Defined names say where each block now is."""

import math

import numpy as np

from fourslices.auditing.findings import (
    Audit,
    Expected,
    Finding,
    manual_calculation,
    plural,
)
from fourslices.auditing.own.cells import Fault, Inspection
from fourslices.auditing.own.describe import findings_of
from fourslices.auditing.own.inputs import check_inputs
from fourslices.workbook.inputs import model_in
from fourslices.workbook.layout import lay_out
from fourslices.xlsx.read import Spreadsheet
from fourslices.xlsx.sheet import Area, Book


def audit_own(book: Spreadsheet, expected: Expected) -> Audit:
    m = model_in(book)
    plan = lay_out(m)
    blocks = m.blocks | {key: each.block for key, each in plan.placed.items()}
    areas = {
        key: area
        for key, block in blocks.items()
        if (area := book.area(key)) and (area.rows, area.columns) == block.shape
    }
    audit = Audit(str(book.path))
    right = check_inputs(audit, book, m, blocks, expected)
    audit.findings += manual_calculation(book) + _moved(book, plan, areas)

    inspection = Inspection(book, areas, right)
    faults: list[Fault] = []
    skipped = 0
    with np.errstate(all="ignore"):
        for key, block in blocks.items():
            if key not in areas or (
                block.source is not None and any(each.key not in areas for each in block.source.blocks())
            ):
                skipped += math.prod(block.shape)
            elif not block.is_input or key.endswith("_uniforms"):
                faults += inspection.faults(block)
        audit.findings += findings_of(faults, inspection)
    audit.findings += _relabelled(book, plan, areas)

    audit.checked.append(
        f"the inputs, and {plural(inspection.cells, 'cell')} against the formulas and values that belong there"
    )
    if skipped:
        audit.not_checked.append(f"{plural(skipped, 'cell')} in or after a table that has lost its shape")
    if right is None:
        audit.not_checked.append("stored values, until the inputs are valid")
    elif inspection.unstored:
        audit.not_checked.append(
            f"the results of {plural(inspection.unstored, 'formula')}, which are not stored in this copy"
        )
    audit.not_checked.append("cells that were added, charts and formatting")
    return audit


def _moved(book: Spreadsheet, plan: Book, areas: dict[str, Area]) -> list[Finding]:
    findings = []
    for sheet in plan.sheets:
        lost = [
            each.block.key
            for each in sorted(sheet.placed, key=lambda each: -math.prod(each.block.shape))
            if each.block.key not in areas
        ]
        if lost:
            area = book.area(lost[0])
            what = "has had rows or columns inserted or deleted" if area else "has been deleted, or its name has"
            message = (
                f"{lost[0]} {what}, so it and {plural(len(lost) - 1, 'other block')} cannot be trusted. "
                "Undo that, or build the workbook again."
            )
            findings.append(Finding("wrong", "structure", area or Area(sheet.name, 1, 1), message))
    return findings


def _relabelled(book: Spreadsheet, plan: Book, areas: dict[str, Area]) -> list[Finding]:
    """Labels have no names, so they are checked only on sheets where nothing has moved."""
    findings = []
    for sheet in plan.sheets:
        if all(areas.get(each.block.key) == each.area for each in sheet.placed):
            for row, column, label, *_ in sheet.fixed:
                if label is not None and (cell := book.cell(sheet.name, row, column)).value != label:
                    findings.append(
                        Finding(
                            "note", "changed-label", Area(sheet.name, row, column), f"This is {cell}; it was {label!r}."
                        )
                    )
    return findings[:5]
