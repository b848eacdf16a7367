"""A sheet as a plan: what goes where, and in which style. Rows and columns count from 1."""

import math
from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from fourslices.files.areas import Area
from fourslices.formula.expression import Block
from fourslices.model.results.exhibit import Plot


class Fixed(NamedTuple):
    """A cell that is no part of the calculation."""

    row: int
    column: int
    value: str | float | None
    style: str
    kind: str = "text"
    formula: str = ""
    """One that gives the number in `value`."""


class Placement(NamedTuple):
    """A block's place on a sheet, and how it looks there."""

    block: Block
    area: Area
    style: str
    kind: str
    size: Block | None = None
    """The block whose largest number sets the format of all these, if not their own."""


class Highlight(NamedTuple):
    """A conditional format. Of those on the same cells, the first whose test holds applies."""

    areas: tuple[Area, ...]
    test: str
    looks: tuple[str, ...] = ()
    """Any of alarm, diagonal, bold, faint, blank and underlined."""
    number_format: str | None = None
    heat: float = 0
    """How far its fill is from the paper's colour to the heat map's, from 0 to 1."""


@dataclass(eq=False)
class Sheet:
    name: str
    widths: list[float]
    """The last width serves all the further columns. One of 0 hides its column."""
    fixed: list[Fixed] = field(default_factory=list)
    placed: list[Placement] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    heights: dict[int, float] = field(default_factory=dict)
    charts: list[tuple[Plot, Area]] = field(default_factory=list)
    highlights: list[Highlight] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    """By a cell's address, the file that it opens."""
    grouped: set[int] = field(default_factory=set)
    """Rows that are grouped and closed, under a row that says what they are."""
    frozen: tuple[int, int] = (0, 0)
    """How many rows and columns stay in view."""
    breaks: list[int] | None = field(default_factory=list)
    """Rows that may start a printed page. None is for a long list, which may break anywhere."""
    workings: bool = False
    print_area: Area | None = None
    repeated_row: int = 0
    """The header of a table that is too long for one page, to print on each."""
    zoom: int = 100
    shorter: dict[str, str] = field(default_factory=dict)
    """Where its columns are narrow, the kinds of number to show in place of longer ones."""

    def text(self, row: int, column: int, value: str | float | None, style: str = "label", kind: str = "text") -> None:
        self.fixed.append(Fixed(row, column, value, style, kind))

    def put(
        self,
        row: int,
        column: int,
        block: Block,
        style: str = "value",
        kind: str | None = None,
        size: Block | None = None,
    ) -> Area:
        area = Area(self.name, row, column, *block.shape)
        self.placed.append(Placement(block, area, style, kind or self.shorter.get(block.kind, block.kind), size))
        return area

    def merge(self, row: int, column: int, rows: int, columns: int) -> None:
        self.merged.append(Area(self.name, row, column, rows, columns))

    def start(self, title: str, *notes: str) -> int:
        """Add a title under all that the sheet holds, where a printed page may begin. Returns its row."""
        row = self.extent().rows + 2 if self.heights else 1
        if row > 1 and self.breaks is not None:
            self.breaks.append(row)
        self.text(row, 1, title, "title")
        self.heights[row] = 26
        for offset, note in enumerate(notes, 1):
            self.text(row + offset, 1, note, "note")
        return row

    def header(self, row: int, column: int, title: str, *columns: str) -> None:
        self.text(row, column, title, "heading")
        for offset, name in enumerate(columns, 1):
            self.text(row, column + offset, name or None, "column" if name else "heading")

    def width(self, column: int, span: int = 1) -> float:
        """The width of so many columns, from this one."""
        return sum(self.widths[min(at, len(self.widths)) - 1] for at in range(column, column + span))

    def make_room(self, row: int, characters: int, width: float) -> None:
        """Make a row high enough for wrapped text. Letters are narrower than digits, but each line ends short."""
        lines = math.ceil(characters / (1.1 * width - 2))
        self.heights[row] = min(400, max(self.heights.get(row, 17), 15 * lines + 2))

    def extent(self) -> Area:
        """From A1 to the last row and column in use."""
        areas = [each.area for each in self.placed] + self.merged + [area for _, area in self.charts]
        rows = max([area.last_row for area in areas] + [cell.row for cell in self.fixed])
        columns = max([area.last_column for area in areas] + [cell.column for cell in self.fixed])
        return Area(self.name, 1, 1, rows, columns)


@dataclass(eq=False)
class Book:
    """A workbook as a plan: its sheets, and its defined names."""

    sheets: list[Sheet]
    names: dict[str, Area] = field(default_factory=dict)
    """Defined names for cells: the named blocks', and any others given."""
    named: Container[str] | None = None
    """The keys of the blocks that get a defined name. By default all do."""
    proportions: tuple[float | None, float | None] = (0, 1)
    """The ends of a scatter chart's axis of proportions. None lets an end follow the data."""

    def __post_init__(self) -> None:
        self.placed = {each.block.key: each for sheet in self.sheets for each in sheet.placed}
        self.names |= {key: each.area for key, each in self.placed.items() if self.named is None or key in self.named}
