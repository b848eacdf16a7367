"""A sheet that is a plain list under a header: an index, a report or a mark sheet."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fourslices.output.workbook.writer.sheet import Sheet

FIRST_ROW = 5


class Column(NamedTuple):
    heading: str
    width: float
    kind: str = "text"
    style: str = "wrapped"


def listing(
    name: str, title: str, note: str, columns: Sequence[Column], rows: Iterable[Sequence[str | float | None]]
) -> Sheet:
    sheet = Sheet(name, [column.width for column in columns], frozen=(FIRST_ROW - 1, 1), breaks=None)
    sheet.start(title, note)
    sheet.heights[FIRST_ROW - 1] = 48
    for at, column in enumerate(columns, 1):
        sheet.text(FIRST_ROW - 1, at, column.heading, "list_heading" if column.kind == "text" else "column")
    for number, row in enumerate(rows, FIRST_ROW):
        for at, (column, value) in enumerate(zip(columns, row, strict=True), 1):
            if isinstance(value, str) and column.kind == "text":
                sheet.make_room(number, len(value), 0.85 * column.width)
            if value not in (None, ""):
                sheet.text(number, at, value, column.style if column.kind == "text" else "value", column.kind)
    return sheet
