"""The tokeniser: a formula's text as its cell references and its other tokens."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import repeat
from typing import Literal, NamedTuple, cast

from fourslices.files.areas import Area, letters

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_QUOTED = r'"(?:[^"]|"")*"'
_BRACKETED = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_SHEET = r"(?:'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+)!"
_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?\d{1,7}"
_CELLS = rf"{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}"
_REFERENCE = re.compile(rf"{_QUOTED}|(?<![\w.$])({_SHEET})?({_CELLS})(?![\w(!\[])|{_BRACKETED}", re.IGNORECASE)
_CORNER = re.compile(r"(?:(\$?)([A-Z]+))?(?:(\$?)(\d+))?", re.IGNORECASE)
_TOKEN = re.compile(
    rf"(?P<text>{_QUOTED})"
    rf"|(?P<error>(?:{_SHEET})?#(?:N/A|[A-Z/0]+[!?]))"
    r"|(?P<function>[^\W\d][\w.]*)\("
    rf"|(?P<structured>(?:[^\W\d][\w.]*)?{_BRACKETED})"
    rf"|(?P<name>(?:{_SHEET})?[^\W\d][\w.]*)"
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)"
    r"|(?P<sign><=|>=|<>|\S)"
)
Kind = Literal["text", "error", "function", "structured", "name", "number", "sign"]


class Token(NamedTuple):
    """As written, but for a function, whose token stands for its name and its opening bracket: see `lex`."""

    kind: Kind
    text: str


class Corner(NamedTuple):
    """The corner of a whole column has row 0, and that of a whole row has column 0. Those count as anchored."""

    column_anchor: str
    column: int
    row_anchor: str
    row: int

    def __str__(self) -> str:
        column = self.column_anchor + letters(self.column) if self.column > 0 else ""
        return f"{column}{self.row_anchor}{self.row}" if self.row else column

    def moved(self, down: int, along: int) -> "Corner":
        column = self.column if self.column_anchor else self.column + along
        return Corner(self.column_anchor, column, self.row_anchor, self.row if self.row_anchor else self.row + down)


class Reference(NamedTuple):
    prefix: str
    corners: tuple[Corner, ...]

    def __str__(self) -> str:
        return self.prefix + ":".join(map(str, self.corners))

    def moved(self, down: int, along: int) -> "Reference":
        """As it would be in a copy of its formula."""
        return Reference(self.prefix, tuple(corner.moved(down, along) for corner in self.corners))

    def area(self, home: str) -> Area:
        sheet = self.prefix[:-1].strip("'").replace("''", "'")
        first, last = self.corners[0], self.corners[-1]
        top, bottom = sorted((first.row or 1, last.row or LAST_ROW))
        left, right = sorted((first.column or 1, last.column or LAST_COLUMN))
        return Area(sheet or home, top, left, bottom - top + 1, right - left + 1)


@cache
def column_number(name: str) -> int:
    return 26 * column_number(name[:-1]) + ord(name[-1].upper()) - 64 if name else 0


@lru_cache(maxsize=4096)
def _corner(text: str) -> Corner:
    column_anchor, column, row_anchor, row = _CORNER.findall(text)[0]
    return Corner(column_anchor if column else "$", column_number(column), row_anchor if row else "$", int(row or 0))


@lru_cache(maxsize=4096)
def pieces(formula: str) -> tuple[str | Reference, ...]:
    """The formula as its references and the text between them."""
    found: list[str | Reference] = []
    end = 0
    for match in _REFERENCE.finditer(formula):
        if match[2]:
            found += [formula[end : match.start()], Reference(match[1] or "", tuple(map(_corner, match[2].split(":"))))]
            end = match.end()
    return (*found, formula[end:])


def lex(formula: str) -> Iterator[Reference | Token]:
    """A function comes in capitals, without the prefix that files give to the newer ones."""
    for piece in pieces(formula):
        if isinstance(piece, Reference):
            yield piece
            continue
        for match in _TOKEN.finditer(piece):
            kind = cast(Kind, match.lastgroup)
            text = match[kind]
            if kind == "function":
                text = text.upper().removeprefix("_XLFN.").removeprefix("_XLWS.")
            yield Token(kind, text)


def areas_in(formula: str, home: str) -> Iterator[Area]:
    return (piece.area(home) for piece in pieces(formula) if isinstance(piece, Reference))


def area_of(reference: str) -> Area | None:
    """The area that a defined name points at, if it points at just one."""
    match pieces(reference.removeprefix("=")):
        case ("", Reference() as only, ""):
            return only.area("")
    return None


def moved_pieces(formula: str, down: int, along: int) -> tuple[str | Reference, ...]:
    """The pieces of a formula as they would be in its copy in another cell."""
    return tuple(piece if isinstance(piece, str) else piece.moved(down, along) for piece in pieces(formula))


def shifted(formula: str, down: int, along: int) -> str:
    """The formula as it would be if copied to another cell."""
    return "".join(map(str, moved_pieces(formula, down, along)))


def filled(formula: str, down: range, along: range) -> Iterator[str]:
    """The formula shifted to each cell of a rectangle, row by row, many times faster than by `shifted`."""
    for by in down:
        parts: list[Iterable[str]] = []
        for piece in moved_pieces(formula, by, 0):
            if isinstance(piece, str):
                parts.append([piece] * len(along))
                continue
            for lead, corner in zip((piece.prefix, ":"), piece.corners, strict=False):
                parts += _columns(lead, corner._replace(row=0), along), repeat(str(corner._replace(column=0)))
        yield from map("".join, zip(*parts, strict=False))


@lru_cache(maxsize=256)
def _columns(lead: str, column: Corner, along: range) -> list[str]:
    return [lead + str(column.moved(0, by)) for by in along]
