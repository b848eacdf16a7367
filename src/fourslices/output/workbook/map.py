"""The Map sheet, on which a workbook describes itself: a line for each block, with its place and its formula.

A line's formula is position-free: it reads blocks by their keys. `key[i]` is that block's row which matches the
cell's own row, `key[j]` its matching column, `key[i,j]` its matching cell, and a bare key is the whole block.
"""

import hashlib
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from fourslices.files.areas import Area, sheet_prefix
from fourslices.files.references import area_of, areas_in
from fourslices.files.spreadsheet import Cell, Spreadsheet, Value
from fourslices.formula.expression import Array, Block, Shape, Span
from fourslices.output.workbook.writer.listing import FIRST_ROW, Column, listing
from fourslices.output.workbook.writer.sheet import Book, Fixed, Sheet

FORMAT = 2
FORMAT_NAME = "fourslices_format"

_FORMAT_LABEL, _DIGEST_LABEL = "fourslices format", "Digest"
_NOTE = (
    "Each block of cells has one formula. In it, [i] is the matching row of another block, [j] the matching column, "
    "and a bare name the whole block. The audit reads this sheet, so leave it as it is. Only its first lines print."
)
_COLUMNS = (
    Column("Block", 38),
    Column("What it is", 36),
    Column("Built at", 26),
    Column("Cells", 8, "count"),
    Column("Holds", 15),
    Column("Formula", 96),
    Column("Label on its left", 48),
    Column("Label above it", 32),
)
_LONGEST = 1500
"""A longer formula runs on in the rows below."""
_PRINTED_ROWS = 40


class Holds(StrEnum):
    FORMULA = "formula"
    TEXT_FORMULA = "text formula"
    INPUT = "input"
    TEXT_INPUT = "text input"
    NUMBERS = "numbers"


class Line(NamedTuple):
    """A block, as the Map describes it.

    `left` and `above` are the labels by which a reader knows it. One that a formula gives is `{its key}`.
    """

    key: str
    label: str
    holds: Holds
    pattern: str
    built: Area
    """Where it was written."""
    area: Area | None
    """Where it is now, unless it has been deleted."""
    left: str = ""
    above: str = ""

    @property
    def shape(self) -> Shape:
        return self.built.rows, self.built.columns

    @property
    def is_reshaped(self) -> bool:
        return self.area is not None and (self.area.rows, self.area.columns) != self.shape

    @property
    def is_input(self) -> bool:
        return "input" in self.holds

    @property
    def is_formula(self) -> bool:
        return "formula" in self.holds

    @property
    def is_text(self) -> bool:
        return "text" in self.holds

    def numbers(self) -> Array:
        first, to, last = self.pattern.partition(" to ")
        if to:
            return _evenly(float(first), float(last), self.built.rows * self.built.columns).reshape(self.shape)
        return np.array(self.pattern.split(","), float).reshape(self.shape)


class Map(NamedTuple):
    lines: dict[str, Line]
    sheet: str | None = None
    """None for a file of format 1, whose defined names are all that it says about itself."""
    is_edited: bool = False
    follows_moves: bool = True
    """False once its formulas are lost, when it gives only the places where blocks were built."""


def pattern_of(block: Block) -> str:
    if block.source is not None:
        return block.source.formula(_by_key)
    if block.constant is None:
        return ""
    numbers = block.constant.ravel()
    texts = [repr(number).removesuffix(".0") for number in numbers.tolist()]
    if numbers.size > 2 and np.array_equal(numbers, _evenly(numbers[0], numbers[-1], numbers.size)):
        return f"{texts[0]} to {texts[-1]}"
    return ", ".join(texts)


def _evenly(first: float, last: float, count: int) -> Array:
    return np.linspace(first, last, count).round(13)


def _by_key(block: Block, span: Span) -> str:
    moving = [index for index, size, whole in zip("ij", block.shape, span, strict=True) if size > 1 and not whole]
    return f"{block.key}[{','.join(moving)}]" if moving else block.key


def _lines_on(sheet: Sheet) -> Iterator[Line]:
    """A line for each of a sheet's blocks, tables first. Workings have no labels to be known by."""
    labels = {(cell.row, cell.column): cell.value for cell in sheet.fixed if isinstance(cell.value, str)}
    labels |= {
        each.area[1:3]: f"{{{each.block.key}}}" for each in sheet.placed if _holds(each.block) == Holds.TEXT_FORMULA
    }
    ending_at = {(each.area.last_row, each.area.column): each.area for each in sheet.placed}

    def heading(area: Area) -> str:
        """The label over an unbroken column of blocks."""
        place = area.row - 1, area.column
        if area.columns > 1:
            return ""
        return labels.get(place, "") if place in labels or place not in ending_at else heading(ending_at[place])

    for placed in sorted(sheet.placed, key=lambda each: (1 in each.block.shape, each.area)):
        block, area, left, above = placed.block, placed.area, "", ""
        is_sentence = _holds(block) == Holds.TEXT_FORMULA
        if not sheet.workings:
            beside = (labels.get((area.row, area.column - by)) for by in range(1, 2 if is_sentence else area.column))
            left = next(filter(None, beside), "") if area.rows == 1 else ""
            above = "" if is_sentence else heading(area)
        yield Line(block.key, block.label, _holds(block), pattern_of(block), area, area, left, above)


def _holds(block: Block) -> Holds:
    content = "formula" if block.source is not None else "input" if block.is_input else "numbers"
    return Holds(f"text {content}" if block.kind == "text" else content)


def with_map(book: Book) -> Book:
    """Add the Map as the book's last sheet, with the sentences after the numbers.

    Under Cells, a formula counts each block. Its reference follows the block through inserted rows and renamed sheets.
    """
    # The first sheet's lines follow those of the sheets that lead to them.
    sheets = sorted(book.sheets, key=lambda sheet: (sheet.workings, sheet is book.sheets[0]))
    lines = sorted((line for sheet in sheets for line in _lines_on(sheet)), key=lambda line: line.is_text)
    rows: list[list[str]] = []
    counts = []
    for line in lines:
        area = line.built
        formula = f"ROWS({area.reference()})*COLUMNS({area.reference()})"
        counts.append(Fixed(FIRST_ROW + len(rows), 4, area.rows * area.columns, "value", "count", formula))
        first, *rest = (line.pattern[at : at + _LONGEST] for at in range(0, len(line.pattern) or 1, _LONGEST))
        place = sheet_prefix(area.sheet) + area.cells()
        rows.append([line.key, line.label, place, "", line.holds, first, line.left, line.above])
        rows += [["", "", "", "", "", more, "", ""] for more in rest]
    sheet = listing("Map", "Map: the list of formulas", _NOTE, _COLUMNS, rows)
    sheet.workings, sheet.breaks = True, []
    sheet.print_area = Area(sheet.name, 1, 1, _PRINTED_ROWS, 6)
    sheet.heights[FIRST_ROW - 1] = 20
    sheet.fixed += counts
    sheet.text(3, 1, _FORMAT_LABEL, "note")
    sheet.text(3, 2, FORMAT, "note", "count")
    sheet.text(3, 5, _DIGEST_LABEL, "note")
    sheet.text(3, 6, _digest(lines), "note")
    book.sheets.append(sheet)
    book.names[FORMAT_NAME] = Area(sheet.name, 3, 2)
    return book


def _digest(lines: Iterable[Line]) -> str:
    """A digest of the lines, to tell an edited map from an edited cell. Sorting them leaves it alone."""
    texts = sorted(f"{line.key} {line.shape} {line.holds} {line.pattern} {line.left} {line.above}" for line in lines)
    return hashlib.sha256("".join("".join(texts).split()).encode()).hexdigest()[:16]


def _after(label: str, book: Spreadsheet, sheet: str) -> Value:
    """The value to the right of a label near the top of a sheet."""
    values = [book.cell(*place).value for place in book.filled(Area(sheet, 1, 1, 20, 20))]
    return values[values.index(label) + 1] if label in values[:-1] else None


def map_sheet(book: Spreadsheet) -> str | None:
    """The Map's name. It is found by what it says, since it may be renamed, and not every file keeps names."""
    return next((sheet for sheet in book.sheets if _after(_FORMAT_LABEL, book, sheet)), None)


def format_of(book: Spreadsheet) -> Value:
    """The format's number, from the Map or its named cell. Format 1 kept it in the name itself."""
    if sheet := map_sheet(book):
        return _after(_FORMAT_LABEL, book, sheet)
    area = book.area(FORMAT_NAME)
    return book.cell(*area[:3]).value if area else book.names.get(FORMAT_NAME, "").strip('="') or None


def read_map(book: Spreadsheet) -> Map | None:
    if (sheet := map_sheet(book)) is None:
        return None
    headings = [column.heading for column in _COLUMNS]
    columns: list[int] = []
    lines: list[Line] = []
    for _, row in sorted(book.sheets[sheet].items()):
        if not columns:
            found = {cell.value: column for column, cell in row.items()}
            columns = [found[heading] for heading in headings] if found.keys() >= set(headings) else []
            continue
        cells = [row.get(column, Cell(None)) for column in columns]
        key, label, place, _, holds, pattern, left, above = (as_text(cell.value) for cell in cells)
        if holds in list(Holds) and (built := area_of(place)):
            # With the map's formulas pasted as values, a block is taken to be where it was built.
            area = next(areas_in(count, sheet), None) if (count := cells[3].formula) else book.area(key) or built
            found_at = area if area and area.sheet in book.sheets else None
            lines.append(Line(key, label, Holds(holds), pattern, built, found_at, left, above))
        elif lines and not key:
            lines[-1] = lines[-1]._replace(pattern=lines[-1].pattern + pattern)
    follows_moves = any(cell.formula for row in book.sheets[sheet].values() for cell in row.values())
    is_edited = _digest(lines) != _after(_DIGEST_LABEL, book, sheet)
    return Map({line.key: line for line in lines}, sheet, is_edited, follows_moves) if lines else None


def as_text(value: Value) -> str:
    return f"{value:.15G}" if isinstance(value, float) else value or ""
