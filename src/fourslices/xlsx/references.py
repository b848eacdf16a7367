"""Cell references inside formula text."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from fourslices.xlsx.sheet import Area, letters

_CORNER = r"(\$?)([A-Z]{1,3})(\$?)(\d{1,7})"
_REFERENCE = re.compile(
    rf""""[^"]*"|(?<![\w.$])((?:'(?:[^']|'')+'|[\w.\[\]]+)!)?{_CORNER}(?::{_CORNER})?(?![\w(!])""", re.IGNORECASE
)


class Corner(NamedTuple):
    column_anchor: str
    column: int
    row_anchor: str
    row: int

    def moved(self, down: int, along: int) -> str:
        column, row = self.column + along * (not self.column_anchor), self.row + down * (not self.row_anchor)
        return f"{self.column_anchor}{letters(max(column, 0))}{self.row_anchor}{row}"

    def seen_from(self, row: int, column: int) -> tuple[str, int, str, int]:
        return (
            self.column_anchor,
            self.column - column * (not self.column_anchor),
            self.row_anchor,
            self.row - row * (not self.row_anchor),
        )


class Reference(NamedTuple):
    prefix: str
    corners: tuple[Corner, ...]

    def area(self, home: str) -> Area:
        sheet = self.prefix[1:-2].replace("''", "'") if self.prefix.startswith("'") else self.prefix[:-1]
        rows, columns = [corner.row for corner in self.corners], [corner.column for corner in self.corners]
        return Area(sheet or home, min(rows), min(columns), max(rows) - min(rows) + 1, max(columns) - min(columns) + 1)


@cache
def column_number(name: str) -> int:
    return 26 * column_number(name[:-1]) + ord(name[-1].upper()) - 64 if name else 0


@lru_cache(maxsize=4096)
def pieces(formula: str) -> tuple[str | Reference, ...]:
    """The formula as its references and the text between them."""
    found: list[str | Reference] = []
    end = 0
    for match in _REFERENCE.finditer(formula):
        if match[3]:
            corners = [
                Corner(match[at], column_number(match[at + 1]), match[at + 2], int(match[at + 3]))
                for at in (2, 6)
                if match[at + 1]
            ]
            found += [formula[end : match.start()], Reference(match[1] or "", tuple(corners))]
            end = match.end()
    return (*found, formula[end:])


def areas_in(formula: str, home: str) -> Iterator[Area]:
    return (piece.area(home) for piece in pieces(formula) if isinstance(piece, Reference))


def area_of(reference: str) -> Area | None:
    """The area that a defined name points at, if it points at just one."""
    match pieces(reference.removeprefix("=")):
        case ("", Reference() as only, ""):
            return only.area("")
    return None


def shifted(formula: str, down: int, along: int) -> str:
    """The formula as it would be if copied to another cell."""
    return "".join(
        [
            piece
            if isinstance(piece, str)
            else piece.prefix + ":".join([corner.moved(down, along) for corner in piece.corners])
            for piece in pieces(formula)
        ]
    )


def pattern(formula: str, row: int, column: int) -> tuple[object, ...]:
    """Equal for formulas that are copies of each other."""
    return tuple(
        piece
        if isinstance(piece, str)
        else (piece.prefix, *(corner.seen_from(row, column) for corner in piece.corners))
        for piece in pieces(formula)
    )
