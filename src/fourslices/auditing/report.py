"""The audit's report as a workbook: a line per file, a line per finding, and the faulty cells in their slices."""

from pathlib import Path

from fourslices.auditing.findings import Audit
from fourslices.report.summary import COUNTS
from fourslices.report.theme import Theme
from fourslices.xlsx.listing import Column, listing
from fourslices.xlsx.package import write_book
from fourslices.xlsx.sheet import Area, Book, Sheet, letters


def write_report(audits: list[Audit], path: Path, theme: Theme, *, force: bool) -> Path:
    counts = [Column(key.replace("_", " ").capitalize(), 12, "count") for key in COUNTS]
    files = listing(
        "Files",
        "Audit",
        "The Findings sheet says what is wrong, and the Cells sheet shows where.",
        [Column("File", 32), Column("Result", 13), *counts, Column("Checked", 50), Column("Not checked", 50)],
        (
            [
                each.file,
                each.verdict,
                *map(each.inputs.get, COUNTS),
                "; ".join(each.checked),
                each.error or "; ".join(each.not_checked),
            ]
            for each in audits
        ),
    )
    findings = listing(
        "Findings",
        "Findings, cause first",
        "Wrong: a number is wrong now. Fragile: right now, but wrong as soon as an input changes.",
        [
            Column("File", 32),
            Column("Severity", 11),
            Column("Kind", 20),
            Column("Sheet", 20),
            Column("Cells", 13),
            Column("What is wrong", 85),
        ],
        (
            [each.file, found.severity, found.kind, found.sheet, found.cells, found.message]
            for each in audits
            for found in each.findings
        ),
    )
    return write_book(Book([files, findings, _cells(audits)]), path, theme, force=force)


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
        for area, rows in audit.excerpts:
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
