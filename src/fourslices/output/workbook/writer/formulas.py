"""A block's formula at each of its addresses."""

import re

from fourslices.files.areas import letters, sheet_prefix
from fourslices.formula.expression import Block, Span
from fourslices.output.workbook.writer.sheet import Book

_ROW_GAP = re.compile(rb"\{row (\d+)\}")


def row_gap(first: int) -> str:
    """Stands for a row's number, in a block that starts at row `first`."""
    return f"{{row {first}}}"


class RowTemplate:
    """One row of a block's cells, from which each of its rows is made by filling in the rows' numbers."""

    def __init__(self, cells: list[str]) -> None:
        self._parts = _ROW_GAP.split("".join(cells).encode())
        self._firsts, self._cells = [int(first) for first in _ROW_GAP.findall(cells[0].encode())], len(cells)

    def filled(self, offset: int) -> bytes:
        self._parts[1::2] = [b"%d" % (first + offset) for first in self._firsts] * self._cells
        return b"".join(self._parts)


class Pattern:
    """Shape decides the dollar signs, just as numpy broadcasts: $B$3, $B7, B$7 or B7.

    The formula is printed once, with a gap for each row and column that moves.
    """

    def __init__(self, block: Block, book: Book) -> None:
        assert block.source is not None
        self._block, self._book, self._home = block, book, book.placed[block.key].area
        self._columns: dict[int, str] = {}
        self._text = block.source.formula(self._refer)

    def across(self) -> list[str]:
        """The formula in each column, with a gap for each row that moves."""
        formulas = [self._text] * self._block.shape[1]
        for first, gap in self._columns.items():
            formulas = [text.replace(gap, letters(first + at)) for at, text in enumerate(formulas)]
        return formulas

    def _refer(self, block: Block, span: Span) -> str:
        area = self._book.placed[block.key].area
        down, along = area.rows > 1 and not span[0], area.columns > 1 and not span[1]
        # A table's cells point at cells, as in the chapter. Elsewhere a name reads better than an address.
        if not down and not along and block.key in self._book.names and (block.named or min(self._block.shape) == 1):
            return block.key
        rows, columns = (
            [f"${area.row}", f"${area.last_row}"],
            [f"${letters(each)}" for each in (area.column, area.last_column)],
        )
        if down:
            rows = [row_gap(area.row)] * 2
        if along:
            columns = [self._columns.setdefault(area.column, f"{{column {area.column}}}")] * 2
        first, last = (column + row for column, row in zip(columns, rows, strict=True))
        prefix = "" if area.sheet == self._home.sheet else sheet_prefix(area.sheet)
        return prefix + (first if first == last else f"{first}:{last}")
