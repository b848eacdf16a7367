"""The audit's report as a workbook: a line per file, per finding and per result."""

import datetime
from pathlib import Path

from fourslices import __version__
from fourslices.auditing.findings import UNTOLD, Audit
from fourslices.auditing.geometry import place
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.listing import FIRST_ROW, Column, listing
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book, Sheet

_STYLES = {"passed": "column", "faults": "fault", "partly checked": "input", "not audited": "margin"}


def write_report(audits: list[Audit], path: Path, theme: Theme, *, force: bool) -> Path:
    return write_book(
        Book([_files(audits), _findings(audits), _readings(audits), _scope(audits)]), path, theme, force=force
    )


def _files(audits: list[Audit]) -> Sheet:
    rows = [
        [
            each.file,
            None,
            len(each.faults),
            each.error or " ".join([each.summary, *map(str, each.results)]),
            each.sha256,
        ]
        for each in audits
    ]
    columns = [
        Column("File", 28),
        Column("Verdict", 19),
        Column("Faults", 8, "count"),
        Column("What is established, and what its inputs truly give", 72),
        Column("SHA-256", 36),
    ]
    note = (
        f"Made on {datetime.date.today():%Y-%m-%d} by fourslices {__version__}. A file passes only if"
        " its calculation is proved, and nothing is left to settle."
    )
    sheet = listing("Files", "Audit", note, columns, rows)
    for row, each in enumerate(audits, FIRST_ROW):
        sheet.text(row, 2, each.verdict, _STYLES[each.verdict])
    row = FIRST_ROW + len(audits) + 2
    sheet.text(row, 1, f"Reviewed by {'_' * 32}     Date {'_' * 14}     Signature {'_' * 32}")
    return sheet


def _findings(audits: list[Audit]) -> Sheet:
    return listing(
        "Findings",
        "Findings, cause first",
        "Wrong: a number is wrong now. Fragile: right now, but wrong as soon as an input changes."
        " Question: only you can settle it.",
        [
            Column("File", 22),
            Column("Severity", 10),
            Column("Kind", 17),
            Column("Sheet", 14),
            Column("Cells", 11),
            Column("What was found", 48),
            Column("First cell holds", 30),
            Column("It should hold", 30),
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
                found.fix,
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


def _readings(audits: list[Audit]) -> Sheet:
    return listing(
        "Readings",
        "What each result computes",
        "Hold each description against its label, and tick it if that is what was meant.",
        [
            Column("File", 20),
            Column("Cells", 20),
            Column("Label", 30),
            Column("Value", 13, "amount"),
            Column("What it computes", 52),
            Column("Confirmed", 11),
            Column("Reviewer's tick", 17),
        ],
        (
            [
                each.file,
                place(one.area),
                one.label,
                one.value,
                one.computes or UNTOLD,
                "yes" if one.confirmed else "no",
                "☐",
            ]
            for each in audits
            for one in each.readings
        ),
    )
