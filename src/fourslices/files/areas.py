"""A rectangle of cells, and its address. Rows and columns count from 1."""

from functools import cache
from typing import NamedTuple


@cache
def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""


class Area(NamedTuple):
    sheet: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1

    @property
    def last_row(self) -> int:
        return self.row + self.rows - 1

    @property
    def last_column(self) -> int:
        return self.column + self.columns - 1

    @property
    def row_numbers(self) -> range:
        return range(self.row, self.row + self.rows)

    def cells(self, anchor: str = "", row_anchor: str | None = None) -> str:
        """Its address. `anchor` goes before each column and, unless they have their own, each row."""
        row_anchor = anchor if row_anchor is None else row_anchor
        first = f"{anchor}{letters(self.column)}{row_anchor}{self.row}"
        last = f"{anchor}{letters(self.last_column)}{row_anchor}{self.last_row}"
        return first if first == last else f"{first}:{last}"

    def overlaps(self, other: "Area") -> bool:
        rows = self.row <= other.last_row and other.row <= self.last_row
        return (
            self.sheet == other.sheet and rows and self.column <= other.last_column and other.column <= self.last_column
        )

    def reference(self) -> str:
        return f"{sheet_prefix(self.sheet)}{self.cells('$')}"


def sheet_prefix(name: str) -> str:
    return f"{name}!" if name.isascii() and name.isalpha() else "'" + name.replace("'", "''") + "'!"
