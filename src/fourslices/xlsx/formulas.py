"""A block's formula at each of its addresses."""

from collections.abc import Mapping

from fourslices.formula.expression import Block, Span
from fourslices.xlsx.sheet import Area, letters, sheet_prefix

OWN_ROW = "\x01"
"""Stands for the number of the row that a cell is in."""


class Pattern:
    """Shape decides the dollar signs, just as numpy broadcasts: $B$3, $B7, B$7 or B7.

    The formula is printed once, with a control character standing for each row and column that moves.
    """

    def __init__(self, block: Block, areas: Mapping[str, Area]) -> None:
        assert block.source is not None
        self._block, self._areas = block, areas
        self._rows = {areas[block.key].row: OWN_ROW}
        self._columns: dict[int, str] = {}
        self._text = block.source.formula(self._refer)

    def across(self) -> list[str]:
        """The formula in each column, still to be passed through `in_row`."""
        formulas = [self._text] * self._block.shape[1]
        for first, mark in self._columns.items():
            formulas = [text.replace(mark, letters(first + at)) for at, text in enumerate(formulas)]
        return formulas

    def in_row(self, text: str, at: int) -> str:
        for first, mark in self._rows.items():
            text = text.replace(mark, str(first + at))
        return text

    def _refer(self, block: Block, span: Span) -> str:
        area = self._areas[block.key]
        down, along = area.rows > 1 and not span[0], area.columns > 1 and not span[1]
        # A table's cells point at cells, as in the chapter. Elsewhere a name reads better than an address.
        if not down and not along and min(self._block.shape) == 1:
            return block.key
        rows = (
            [self._rows.setdefault(area.row, chr(1 + len(self._rows)))] * 2
            if down
            else [f"${area.row}", f"${area.last_row}"]
        )
        columns = [f"${letters(area.column)}", f"${letters(area.last_column)}"]
        if along:
            columns = [self._columns.setdefault(area.column, chr(16 + len(self._columns)))] * 2
        first, last = (column + row for column, row in zip(columns, rows, strict=True))
        prefix = "" if area.sheet == self._areas[self._block.key].sheet else sheet_prefix(area.sheet)
        return prefix + (first if first == last else f"{first}:{last}")
