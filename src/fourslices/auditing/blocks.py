"""A sheet as rectangles of like cells: copies of one formula, or typed values."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fourslices.auditing.evaluation import Formula
from fourslices.auditing.geometry import (
    cells_of,
    common,
    is_cell,
    top_left,
)
from fourslices.auditing.operands import Operand, stored_operand
from fourslices.files.areas import Area
from fourslices.files.references import filled, moved_pieces
from fourslices.files.spreadsheet import Spreadsheet


@dataclass(frozen=True, eq=False)
class CellBlock:
    """A rectangle with one `formula` filled across it, or with `typed` values."""

    area: Area
    formula: Formula | None = None
    typed: Operand | None = None
    is_array: bool = False


Piece = tuple[CellBlock, Area]
"""A block, and some of its cells."""


class Layout:
    """The blocks of one sheet. Copies of a formula share one `Formula`, wherever they are."""

    def __init__(self, book: Spreadsheet, sheet: str) -> None:
        self._sheet, self._rows = sheet, book.sheets[sheet]
        self._formulas: dict[object, Formula] = {}
        self.blocks = [
            CellBlock(area, Formula(text, area.row, area.column), is_array=True)
            for first, area in book.arrays.items()
            if area.sheet == sheet and (text := book.cell(*first).formula)
        ]
        self.owners = {at: block for block in self.blocks for at in cells_of(block.area)}
        for area, formula in self._rectangles():
            block = CellBlock(area, formula, None if formula else stored_operand(book, area))
            self.blocks.append(block)
            self.owners |= dict.fromkeys(cells_of(area), block)
        self.blocks.sort(key=lambda block: block.area)
        corners = [(*each.area[1:3], each.area.last_row, each.area.last_column) for each in self.blocks]
        self._corners = np.reshape(corners, (-1, 4)).T

    def parts(self, area: Area) -> list[Piece]:
        """The blocks that overlap an area, each with its cells there."""
        if is_cell(area):
            return [(block, area)] if (block := self.owners.get(top_left(area))) else []
        top, left, bottom, right = self._corners
        met = (top <= area.last_row) & (bottom >= area.row) & (left <= area.last_column) & (right >= area.column)
        return [(block := self.blocks[index], common(area, block.area)) for index in np.flatnonzero(met)]

    def _rectangles(self) -> Iterator[tuple[Area, Formula | None]]:
        """Join each run of like cells in a row to the same run in the row above."""
        tops: dict[tuple[int, int, int, Formula | None], int] = {}
        for row in sorted(self._rows):
            # Along a run of neighbours, a cell's column less its place in the row stays the same.
            for (_, formula), run in groupby(
                enumerate(self._row(row)), lambda each: (each[1][0] - each[0], each[1][1])
            ):
                columns = [column for _, (column, _) in run]
                key = columns[0], len(columns), formula
                tops[row, *key] = tops.pop((row - 1, *key), row)
        for (row, column, width, formula), top in tops.items():
            yield Area(self._sheet, top, column, row - top + 1, width), formula

    def _row(self, row: int) -> Iterator[tuple[int, Formula | None]]:
        """Give each cell's column and formula. Filling a formula along is much quicker than reading each copy."""
        cells = self._rows[row]
        copies: Iterator[tuple[int, str]] = iter(())  # What the next cells would hold, if the formula were filled right
        formula = None
        for column, (_, text) in sorted(cells.items()):
            if (self._sheet, row, column) in self.owners:
                continue
            if text and next(copies, None) != (column, text):
                before = formula
                formula = self._formulas.setdefault(moved_pieces(text, -row, -column), Formula(text, row, column))
                copies = enumerate(
                    filled(text, range(1), range(1, len(cells))) if formula is before else (), column + 1
                )
            yield column, formula if text else None
