"""The audit's report as a workbook: a line per file, a line per finding, and the faulty cells in their slices."""

import datetime
from pathlib import Path

from fourslices import __version__
from fourslices.auditing.findings import Audit, Verdict
from fourslices.files.areas import Area, letters
from fourslices.files.writing import check_replaceable, with_suffix
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.listing import FIRST_ROW, Column, listing
from fourslices.output.workbook.writer.package import is_untouched, write_book
from fourslices.output.workbook.writer.sheet import Book, Sheet

_LOOKS: dict[Verdict, tuple[str, str]] = {
    "passed": ("✓", "column"),
    "faults": ("✗", "fault"),
    "partly checked": ("?", "input"),
    "not audited": ("–", "margin"),
}
"""Each verdict's sign and style."""


def check_report(path: Path, *, force: bool) -> None:
    check_replaceable(with_suffix(path, ".xlsx"), force=force, untouched=is_untouched)


def write_report(audits: list[Audit], path: Path, theme: Theme, *, force: bool) -> Path:
    return write_book(
        Book([_files(audits), _findings(audits), _scope(audits), _cells(audits)]), path, theme, force=force
    )


def _files(audits: list[Audit]) -> Sheet:
    rows = [
        [
            each.file,
            None,
            len(each.faults),
            len(each.not_checked),
            each.error or " ".join(map(str, each.results)),
            each.sha256,
        ]
        for each in audits
    ]
    columns = [
        Column("File", 28),
        Column("Verdict", 19),
        Column("Faults", 8, "count"),
        Column("Not checked", 10, "count"),
        Column("What its inputs truly give", 62),
        Column("SHA-256", 36),
    ]
    note = (
        f"Made on {datetime.date.today():%Y-%m-%d} by fourslices {__version__}. A file passes only if"
        " everything in its calculation was checked."
    )
    sheet = listing("Files", "Audit", note, columns, rows)
    for row, each in enumerate(audits, FIRST_ROW):
        sign, style = _LOOKS[each.verdict]
        sheet.text(row, 2, f"{sign} {each.verdict}", style)
    row = FIRST_ROW + len(audits) + 2
    sheet.text(row, 1, f"Reviewed by {'_' * 32}     Date {'_' * 14}     Signature {'_' * 32}")
    return sheet


def _findings(audits: list[Audit]) -> Sheet:
    return listing(
        "Findings",
        "Findings, cause first",
        "Wrong: a number is wrong now. Fragile: right now, but wrong as soon as an input changes."
        " Formulas are the first cell's.",
        [
            Column("File", 22),
            Column("Severity", 10),
            Column("Kind", 17),
            Column("Sheet", 14),
            Column("Cells", 11),
            Column("What is wrong", 48),
            Column("Found", 30),
            Column("Expected", 30),
        ],
        (
            [
                each.file,
                found.severity,
                found.kind,
                found.sheet,
                found.cells,
                found.message,
                found.found,
                found.expected,
            ]
            for each in audits
            for found in each.findings
        ),
    )


def _scope(audits: list[Audit]) -> Sheet:
    return listing(
        "Scope",
        "What was checked, and what was not",
        "Charts and formatting are never audited.",
        [Column("File", 28), Column("Checked", 14), Column("What", 110)],
        (
            [each.file, answer, what]
            for each in audits
            for answer, items in (("no", each.not_checked), ("yes", each.checked))
            for what in items
        ),
    )


def _cells(audits: list[Audit]) -> Sheet:
    sheet = Sheet("Cells", [6, 12.7])
    sheet.title(
        1,
        "The faulty cells",
        "Copies of the values around each fault, under their own addresses. Faulty cells are bold and boxed.",
    )
    top, starts = 4, []
    for audit in audits:
        faults = [each.area for each in audit.findings if each.severity != "note"]
        for excerpt in audit.excerpts:
            area, rows = excerpt.area, excerpt.rows
            starts.append(top)
            sheet.text(top, 1, f"{audit.file}: {area.sheet}", "section")
            for along in range(area.columns):
                sheet.text(top + 1, along + 2, letters(area.column + along), "axis")
            for down, row in enumerate(rows):
                sheet.text(top + 2 + down, 1, area.row + down, "axis")
                for along, value in enumerate(row):
                    faulty = any(
                        each.overlaps(Area(area.sheet, area.row + down, area.column + along)) for each in faults
                    )
                    style = "fault" if faulty else "name" if isinstance(value, str) else "value"
                    sheet.text(
                        top + 2 + down, along + 2, value[:30] if isinstance(value, str) else value, style, "amount"
                    )
            top += area.rows + 3
    sheet.breaks = starts[1:] if len(starts) < 1000 else None
    return sheet
