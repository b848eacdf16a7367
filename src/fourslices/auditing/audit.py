"""Audit a file, whoever made it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fourslices.auditing.findings import Audit, Expected
from fourslices.errors import InputError
from fourslices.files import Where
from fourslices.study.spec import Study
from fourslices.workbook.inputs import is_ours
from fourslices.xlsx.others import read_values
from fourslices.xlsx.read import Spreadsheet, read_spreadsheet
from fourslices.xlsx.sheet import Area

_VALUES_ONLY = (".xls", ".ods")
_EXCERPT = 25
_MOST_EXCERPTS = 4


def audit(path: Where, study: Study | None = None, **options: Any) -> Audit:
    """Check a workbook without changing it.

    `study` gives the counts that it should use. So do options such as treatment="14/15" or prior_equal=0.5.
    """
    return _audit(Path(path), Expected.of(study, **options) if study else Expected(options))


def audit_or_refusal(path: Path, expected: Expected) -> Audit:
    try:
        return _audit(path, expected)
    except InputError as error:
        return Audit(str(path), error=str(error))


def workbooks_in(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for its workbooks, without the lock files that Excel leaves beside them."""
    found = []
    for path in paths:
        inside = sorted(path.iterdir()) if path.is_dir() else None
        files = [
            each
            for each in inside or ()
            if each.suffix.lower() in (".xlsx", ".xlsm", *_VALUES_ONLY) and not each.name.startswith(("~$", "."))
        ]
        if inside is not None and not files:
            raise InputError(f"{path} is a folder with no workbooks in it.")
        found += files or [path]
    return found


def read_any(path: Path) -> Spreadsheet:
    return read_values(path) if path.suffix.lower() in _VALUES_ONLY else read_spreadsheet(path)


def _audit(path: Path, expected: Expected) -> Audit:
    book = read_any(path)
    result = None
    if is_ours(book):
        from fourslices.auditing.own.judge import audit_own

        result = audit_own(book, expected)
    if result:
        tables = [area for name in book.names if name.startswith("slice_") and (area := book.area(name))]
    else:
        from fourslices.auditing.handmade.judge import audit_handmade

        result, tables = audit_handmade(book, expected)
        if path.suffix.lower() in _VALUES_ONLY:
            result.not_checked.insert(
                0, f"formulas, which were not read: only values can be read from {path.suffix} files"
            )
    faults = [each.area for each in result.findings if each.severity != "note" and each.sheet in book.sheets]
    for area in list(dict.fromkeys(_surroundings(area, tables) for area in faults))[:_MOST_EXCERPTS]:
        result.excerpts.append(
            (
                area,
                [
                    [cell.value if cell.value is not None or not cell.formula else f"={cell.formula}" for cell in row]
                    for row in book.cells(area)
                ],
            )
        )
    return result


def _surroundings(fault: Area, tables: list[Area]) -> Area:
    """The fault's slice with its axes and margins, or else the cells near it."""
    framed = (Area(each.sheet, each.row - 2, each.column - 2, each.rows + 3, each.columns + 3) for each in tables)
    area = next((each for each in framed if each.overlaps(fault) and max(each.rows, each.columns) <= _EXCERPT), None)
    area = area or Area(
        fault.sheet, fault.row - 3, fault.column - 3, min(fault.rows + 6, _EXCERPT), min(fault.columns + 6, _EXCERPT)
    )
    row, column = max(area.row, 1), max(area.column, 1)
    return Area(area.sheet, row, column, area.last_row - row + 1, area.last_column - column + 1)
