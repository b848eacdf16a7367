"""Audit a file, whoever made it."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from fourslices.auditing.findings import Audit, Excerpt, Expected, Finding
from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.files.others import read_values
from fourslices.files.spreadsheet import Spreadsheet, read_spreadsheet
from fourslices.files.writing import SPREADSHEETS, Where, is_lock
from fourslices.output.workbook.formats import is_ours
from fourslices.study.spec import Study

_EXCERPT = 25
_MOST_EXCERPTS = 4


def audit(path: Where, study: Study | None = None, **options: Any) -> Audit:
    """Check a workbook without changing it.

    Args:
        path: The workbook: one of ours, or one built by hand.
        study: A study whose counts it should use.
        **options: What else it should use, such as treatment="14/15", counts="10/15" or prior_equal=0.5.
    """
    return audit_file(Path(path), Expected.of(study, **options) if study else Expected(options))


def audit_or_refusal(path: Path, expected: Expected) -> Audit:
    """One bad file never stops the others."""
    try:
        return audit_file(path, expected)
    except InputError as error:
        return Audit(str(path), error=str(error))
    except Exception as error:
        return Audit(
            str(path), error=f"{path} could not be audited ({type(error).__name__}: {error}). Please report this."
        )


def workbooks_in(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for its workbooks."""
    found = []
    for path in paths:
        inside = sorted(path.iterdir()) if path.is_dir() else []
        found += [
            each for each in inside if each.suffix.lower() in SPREADSHEETS and not is_lock(each) and each.name[0] != "."
        ] or [path]
    return list(dict.fromkeys(found))


def read_any(path: Path) -> Spreadsheet:
    if path.is_dir():
        raise InputError(f"{path} is a folder with no workbooks in it.")
    return read_values(path) if path.suffix.lower() in (".xls", ".ods") else read_spreadsheet(path)


def audit_file(path: Path, expected: Expected) -> Audit:
    book = read_any(path)
    result = None
    if was_ours := is_ours(book):
        from fourslices.auditing.own.judge import audit_own

        result = audit_own(book, expected)
    if result:
        result.slices = [area for name in book.names if name.startswith("slice_") and (area := book.area(name))]
    else:
        from fourslices.auditing.handmade.judge import audit_handmade

        result = audit_handmade(book, expected)
        if was_ours:
            message = "Its Map sheet has been deleted, so it was audited as a workbook built by hand."
            result.findings.append(Finding("note", "no-map", book.first_cell, message))
        if not book.formulas_read:
            result.not_checked.insert(
                0, f"formulas, which were not read: only values can be read from {path.suffix} files"
            )
    with path.open("rb") as file:
        result.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    result.findings = [replace(each, found=content_of(book, each.area)) for each in result.findings]
    faults = [each.area for each in result.faults if each.sheet in book.sheets]
    for area in list(dict.fromkeys(_surroundings(area, result.slices) for area in faults))[:_MOST_EXCERPTS]:
        result.excerpts.append(_excerpt(book, area))
    return result


def content_of(book: Spreadsheet, area: Area) -> str:
    """What its first cell holds, as someone would type it."""
    if area.sheet not in book.sheets:
        return ""
    cell = book.cell(*area[:3])
    if cell.formula:
        return f"={cell.formula}"
    return f"{cell.value:.15g}" if isinstance(cell.value, float) else cell.value or ""


def _excerpt(book: Spreadsheet, area: Area) -> Excerpt:
    rows = [
        [f"={cell.formula}" if cell.value is None and cell.formula else cell.value for cell in row]
        for row in book.cells(area)
    ]
    return Excerpt(area, rows)


def _surroundings(fault: Area, slices: list[Area]) -> Area:
    """The fault's slice with its axes and margins, or else the cells near it."""
    framed = (Area(each.sheet, each.row - 2, each.column - 2, each.rows + 3, each.columns + 3) for each in slices)
    area = next((each for each in framed if each.overlaps(fault) and max(each.rows, each.columns) <= _EXCERPT), None)
    area = area or Area(
        fault.sheet, fault.row - 3, fault.column - 3, min(fault.rows + 6, _EXCERPT), min(fault.columns + 6, _EXCERPT)
    )
    row, column = max(area.row, 1), max(area.column, 1)
    return Area(area.sheet, row, column, area.last_row - row + 1, area.last_column - column + 1)
