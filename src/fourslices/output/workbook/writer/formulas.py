"""A block's formula at each of its addresses."""

import re
from html import escape

from fourslices.files.areas import letters, sheet_prefix
from fourslices.formula.expression import Block, Span
from fourslices.output.workbook.writer.sheet import Book

_ROW_GAP = re.compile(rb"(\{row (\d+)\})")


def escaped(text: str) -> str:
    """Make text fit for XML whose gaps will be filled with %."""
    return escape(text, quote=False).replace("%", "%%")


def row_gap(first: int) -> str:
    """Make the gap for a row's number, in a block that starts at row `first`."""
    return f"{{row {first}}}"


class RowTemplate:
    """One row of a block's cells, from which each of its rows is made by filling in the rows' numbers."""

    def __init__(self, xml: str, first: int) -> None:
        self._first, self._parts = first, xml.encode().split(row_gap(first).encode())
        self._others = {gap: int(row) for gap, row in _ROW_GAP.findall(b"".join(self._parts))}

    def filled(self, offset: int) -> bytes:
        """Most gaps are for the block's own row, and joining is the quickest way to fill those."""
        xml = (b"%d" % (self._first + offset)).join(self._parts)
        for gap, first in self._others.items():
            xml = xml.replace(gap, b"%d" % (first + offset))
        return xml


def formulas_across(block: Block, book: Book, row: int = 0) -> list[str]:
    """Print the formulas in one row of a block, as XML with a gap for each row number that moves.

    Shape decides the dollar signs, just as numpy broadcasts: $B$3, $B7, B$7 or B7.
    """
    column_gaps: dict[int, str] = {}

    def refer(read: Block, span: Span) -> str:
        area = book.placed[read.key].area
        down, along = area.rows > 1 and not span[0], area.columns > 1 and not span[1]
        # A table's cells point at cells, as in the chapter. Elsewhere a name reads better than an address.
        if not down and not along and read.key in book.names and (read.named or min(block.shape) == 1):
            return read.key
        letter = along and column_gaps.setdefault(area.column, f"{{column {area.column}}}")
        number = down and row_gap(area.row)
        first, last = (
            (letter or f"${letters(column)}") + (number or f"${row}")
            for row, column in ((area.row, area.column), (area.last_row, area.last_column))
        )
        prefix = "" if area.sheet == book.placed[block.key].area.sheet else sheet_prefix(area.sheet)
        return prefix + (first if first == last else f"{first}:{last}")

    assert block.source is not None
    held = [block.source.at(row, column) for column in range(block.shape[1])]
    texts = {each: escaped(each.formula(refer)) for each in set(held)}
    formulas = [texts[each] for each in held]
    for first, gap in column_gaps.items():
        formulas = [text.replace(gap, letters(first + at)) for at, text in enumerate(formulas)]
    return formulas
