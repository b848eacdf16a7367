"""A block's formula at each of its addresses."""

import re

from fourslices.files.areas import letters, sheet_prefix
from fourslices.formula.expression import Block, Expr, Span
from fourslices.output.workbook.writer.sheet import Book

_COLUMN_GAP, ROW_GAP = re.compile("(\1(\\d+)\1)"), re.compile("\2(\\d+)\2")
"""Each holds a number for the block's first cell, between characters that no XML may have."""


def column_gap(first: int) -> str:
    return f"\1{first}\1"


def row_gap(first: int) -> str:
    return f"\2{first}\2"


def with_gaps(formula: Expr, block: Block, book: Book) -> str:
    """Print a block's formula, with a gap for each column and row that moves from cell to cell.

    Shape decides the dollar signs, just as numpy broadcasts: $B$3, $B7, B$7 or B7.
    """
    sheet = book.placed[block.key].area.sheet

    def refer(read: Block, span: Span) -> str:
        area = book.placed[read.key].area
        down, along = area.rows > 1 and not span[0], area.columns > 1 and not span[1]
        # A table's cells point at cells, as in the chapter. Elsewhere a name reads better than an address.
        if not down and not along and read.key in book.names and (read.named or min(block.shape) == 1):
            return read.key
        letter, number = along and column_gap(area.column), down and row_gap(area.row)
        first = (letter or f"${letters(area.column)}") + (number or f"${area.row}")
        last = (letter or f"${letters(area.last_column)}") + (number or f"${area.last_row}")
        return ("" if area.sheet == sheet else sheet_prefix(area.sheet)) + (
            first if first == last else f"{first}:{last}"
        )

    return formula.formula(refer)


def with_columns(cells: list[str]) -> list[str]:
    """Fill in the columns in a row of a block's cells."""
    for gap, first in set(_COLUMN_GAP.findall("".join(set(cells)))):
        cells = [cell.replace(gap, letters(column)) for column, cell in enumerate(cells, int(first))]
    return cells


def formula_at(block: Block, book: Book, row: int, column: int) -> str:
    """The formula in one of a block's cells, counted from 0."""
    assert block.source is not None
    formula = with_columns([with_gaps(block.source.at(row, column), block, book)] * (column + 1))[column]
    return ROW_GAP.sub(lambda gap: str(int(gap[1]) + row), formula)
