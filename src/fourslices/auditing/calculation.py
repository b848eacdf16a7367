"""A workbook whose formulas are worked out when asked for, and which can say what would happen if cells changed."""

import copy
import re
import time
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial

import numpy as np

from fourslices.auditing.blocks import CellBlock, Layout, Piece
from fourslices.auditing.evaluation import Evaluation, Formula
from fourslices.auditing.findings import Content
from fourslices.auditing.geometry import (
    around,
    bottom_right,
    cells_of,
    common,
    is_cell,
    marked_cells,
    shape_of,
    top_left,
    window,
)
from fourslices.auditing.operands import (
    ERROR,
    MOST_NUMBERS,
    NO_TEXT,
    Operand,
    Unsupported,
    number_in,
    stored_operand,
)
from fourslices.files.areas import Area
from fourslices.files.references import Reference, areas_in
from fourslices.files.spreadsheet import Address, Cell, ErrorValue, Spreadsheet, Value
from fourslices.formula.expression import Array

MOST_SECONDS = 30
MOST_FORMULAS = 300_000
_LONG_RANGE = 20_000
_WRITTEN = re.compile(r"(?:[^=:]{1,24}[=:]|[^\d=:]{1,16}\s(?=\d*[.,%]))\s*(\d*[.,]?\d+\s*%?)")
_FAILURES = Unsupported, ValueError, TypeError, LookupError, StopIteration, AttributeError, RecursionError
"""All but the first come of arguments that a function does not take."""


class TooMuchWork(Exception):
    """The file needs more time or memory than one file is given."""


class _Needs(Exception):
    """A formula reads these pieces, which are not yet worked out."""


class _Canvas:
    """The values of an area, put in part by part."""

    def __init__(self, area: Area) -> None:
        self.area = area
        self.numbers = np.zeros((area.rows, area.columns, 1))
        self.texts: Array | None = None
        self.done = np.zeros((area.rows, area.columns), bool)

    def put(self, part: Area, found: Operand) -> None:
        place, scenarios = window(part, self.area), found.numbers.shape[2]
        if self.done.size * scenarios > MOST_NUMBERS:
            raise TooMuchWork("its formulas read ranges that are too long")
        if scenarios > self.numbers.shape[2]:
            self.numbers = self.numbers.repeat(scenarios, 2)
        if found.texts is not None and (self.texts is None or found.texts.shape[2] > self.texts.shape[2]):
            self.texts = np.full((*self.done.shape, found.texts.shape[2]), self.texts, object)
        self.numbers[place], self.done[place] = found.numbers, True
        if self.texts is not None:
            self.texts[place] = found.texts


class Calculation:
    """The values of a workbook, worked out when they are read.

    The stored value stands in for each formula in `unproven`, which could not be worked out.
    """

    def __init__(self, book: Spreadsheet, *, limited: bool = True) -> None:
        self.book = book
        self.deadline = time.monotonic() + MOST_SECONDS
        rows = (row for rows in book.sheets.values() for row in rows.values())
        stored = [value for row in rows for value, formula in row.values() if formula]
        if limited and len(stored) + sum(area.rows * area.columns for area in book.arrays.values()) > MOST_FORMULAS:
            raise TooMuchWork(f"it has over {MOST_FORMULAS:,} formulas")
        # Some libraries store 0 for every formula, which says no more than storing nothing.
        self.has_stored = any(stored)
        self.unproven: set[Address] = set()
        self._layout = cache(partial(Layout, book))
        self._supposed: list[CellBlock] = []
        self._canvases: dict[CellBlock, _Canvas] = {}
        self._singly: set[CellBlock] = set()
        """The blocks that must be worked out a cell at a time."""
        self._traces: dict[Area, Evaluation] = {}

    @property
    def blocks(self) -> list[CellBlock]:
        """The blocks in reading order. Every filled cell is in one."""
        return [block for sheet in self.book.sheets for block in self._layout(sheet).blocks]

    def using(self, *texts: str) -> list[CellBlock]:
        """The blocks whose formula holds any of these signs or functions."""
        return [block for block in self.blocks if block.formula and block.formula.uses(*texts)]

    def block(self, at: Address) -> CellBlock | None:
        return self._layout(at[0]).owners.get(at) if at[0] in self.book.sheets else None

    def formula(self, at: Address) -> Formula | None:
        """A cell's formula, which is the same object for all its copies on one sheet."""
        return block.formula if (block := self.block(at)) else None

    def read(self, area: Area) -> Operand:
        while True:
            try:
                return self._read(area)
            except _Needs as needs:
                self._settle(needs.args[0])

    def value(self, at: Address) -> Value:
        """What a cell shows, in the first scenario."""
        if not self.formula(at):
            return self.book.cell(*at).value
        found = self.read(Area(*at))
        if not found.is_number.item(0):
            return str(found.words().item(0))
        return ErrorValue("#VALUE!") if np.isnan(first := found.numbers.item(0)) else first

    def number(self, at: Address) -> float:
        """A cell's number, even if it is written as text. NaN if it has none."""
        return float(self.read(Area(*at)).numbers.item(0)) if self.block(at) else np.nan

    def written_numbers(self, area: Area) -> list[float]:
        """The area's numbers, row by row, with those that are written as in "p = 0.3"."""
        found = self.read(area)
        numbers = found.numbers.ravel().tolist()
        if found.texts is None:
            return numbers
        written = (_WRITTEN.fullmatch((text or "").strip()) for text in found.texts.flat)
        return [
            number_in(match[1]) if match and number_in(match[1]) <= 1 else number
            for match, number in zip(written, numbers, strict=True)
        ]

    def is_text(self, at: Address) -> bool:
        """Whether a cell shows words."""
        return bool(np.isnan(self.number(at)) and self.value(at) and not self.read(Area(*at)).is_error.any())

    def trace(self, at: Address) -> Evaluation:
        """How one cell's formula is worked out. Of one that cannot be, only the references are known."""
        block, cell = self.block(at), Area(*at)
        if block is None or block.formula is None:
            return Evaluation(self.book, cell, Formula("", 1, 1), self._read)
        self.read(cell)
        area = block.area if block.is_array else cell
        if area not in self._traces:
            self._evaluate(block, area)
        return self._traces[area]

    def reads(self, at: Address) -> list[Area]:
        return self.trace(at).areas

    def cells_read(self, at: Address) -> set[Address]:
        """The cells that a formula reads one at a time, and not as part of a range."""
        return {top_left(area) for area in self.reads(at) if is_cell(area)}

    def precedents(self, areas: Iterable[Area], stop: Container[Address] = ()) -> set[Address]:
        """The filled cells that these areas depend on, looking no further than any cell in `stop`."""
        return set().union(*map(cells_of, self.sources(areas, stop)))

    def sources(self, areas: Iterable[Area], stop: Container[Address] = ()) -> Iterator[Area]:
        """The same as parts of blocks, which is quicker. A part is in `stop` if both its ends are."""
        unseen: dict[CellBlock, Array] = {}
        waiting = [read for area in areas for block, part in self.parts(area) for read in self._read_by(block, part)]
        while waiting:
            self.check_time()
            for block, part in self.parts(waiting.pop()):
                if block not in unseen:
                    unseen[block] = np.ones(shape_of(block.area), bool)
                if (fresh := unseen[block][window(part, block.area)]).any():
                    new = part if fresh.all() else around(marked_cells(part, fresh))
                    fresh[:] = False
                    yield new
                    if top_left(new) not in stop or bottom_right(new) not in stop:
                        waiting += self._read_by(block, new, stop)

    def parts(self, area: Area) -> list[Piece]:
        """The blocks that overlap an area, each with its cells there."""
        return self._layout(area.sheet).parts(area)

    def _read_by(self, block: CellBlock, part: Area, stop: Container[Address] = ()) -> list[Area]:
        """What part of a block reads. For a large part, that is taken to be all that the block reads."""
        if block.formula is None:
            return []
        # Reading the block leaves its trace, or else puts it among those that are worked out singly.
        if part.rows * part.columns > 50 and self.read(block.area) and block not in self._singly:
            return self._traces[block.area].areas
        return [area for at in cells_of(part) if at not in stop for area in self.reads(at)]

    def is_worked_out(self, area: Area) -> bool:
        """Whether no stored value stands in for any of an area's formulas, or for any that they depend on."""
        self.read(area)
        return not self.unproven or self.unproven.isdisjoint({*cells_of(area), *self.precedents([area])})

    def supposing(self, changes: Mapping[Area, Operand | str]) -> "Calculation":
        """The workbook with other contents in some areas, for reading values only.

        Each content is a formula for the area's first cell, or values, which may have several scenarios.
        """
        other = copy.copy(self)
        other._canvases, other._traces, other.unproven = {}, {}, set()
        other._supposed = self._supposed + [
            CellBlock(area, Formula(content.removeprefix("="), area.row, area.column))
            if isinstance(content, str)
            else CellBlock(area, typed=content)
            for area, content in changes.items()
        ]
        return other

    def edited(self, edits: Mapping[Address, Content]) -> "Calculation":
        """A copy with these cells rewritten."""
        book = copy.copy(self.book)
        book.sheets = {name: {row: dict(cells) for row, cells in rows.items()} for name, rows in book.sheets.items()}
        for (sheet, row, column), content in edits.items():
            cell = Cell(None, str(content)[1:]) if str(content).startswith("=") else Cell(content)
            book.sheets[sheet].setdefault(row, {})[column] = cell
        other = Calculation(book)
        other.deadline, other.has_stored = self.deadline, False
        return other

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise TooMuchWork(f"it needs over {MOST_SECONDS} seconds")

    def _read(self, area: Area) -> Operand:
        if area.rows >= _LONG_RANGE or area.columns >= 1000:
            area = common(area, Area(area.sheet, 1, 1, *map(max, self._extent, (area.row, area.column))))
        if area.rows * area.columns > MOST_NUMBERS:
            raise Unsupported
        parts = self.parts(area)
        for block in self._supposed:
            if block.area.overlaps(area):
                parts = [(each, part) for each, part in parts if common(part, block.area) != part]
                parts.append((block, common(area, block.area)))
        if needs := [piece for block, part in parts if block.formula for piece in self._due(block, part)]:
            raise _Needs(needs)
        if len(parts) == 1 and parts[0][1] == area:
            return self._part(*parts[0])
        canvas = _Canvas(area)
        for block, part in parts:
            canvas.put(part, self._part(block, part))
        texts = canvas.texts if canvas.done.all() else np.where(canvas.done[..., None], np.array(canvas.texts), "")
        return Operand(canvas.numbers, texts)

    def _part(self, block: CellBlock, part: Area) -> Operand:
        values, place = block.typed or self._canvases[block], window(part, block.area)
        texts = None if values.texts is None else values.texts[place]
        is_plain = texts is None or np.equal(texts, NO_TEXT).all()
        return Operand(values.numbers[place], None if is_plain else texts)

    def _due(self, block: CellBlock, part: Area) -> list[Piece]:
        """What must be worked out before this part of a block can be read."""
        if block not in self._canvases:
            self._canvases[block] = _Canvas(block.area)
        done = self._canvases[block].done[window(part, block.area)]
        if done.all():
            return []
        if block not in self._singly:
            return [(block, block.area)]
        return [(block, Area(*at)) for at in marked_cells(part, ~done)]

    def _settle(self, pieces: list[Piece]) -> None:
        """Work out these pieces, or stop on finding that some block must be taken singly. `read` then asks again."""
        # There is no recursion, since a chain of formulas may be thousands long. `path` shows up a circle.
        stack, path = pieces[::-1], dict[Piece, None]()
        while stack:
            self.check_time()
            piece = block, area = stack.pop()
            if not self._due(block, area):
                continue
            path[piece] = None
            stuck: list[Piece] = []
            try:
                self._compute(block, area)
            except _FAILURES:
                stuck = [piece]
            except _Needs as needs:
                again = next(filter(path.__contains__, needs.args[0]), None)
                if again is None:
                    stack += [piece, *needs.args[0][::-1]]
                    continue
                stuck = list(path)[list(path).index(again) :]
            if whole := {each for each, part in stuck if not (is_cell(part) or each.is_array)}:
                self._singly |= whole
                return
            if stuck:
                self._stand_in(block, area)
            del path[piece]

    def _compute(self, block: CellBlock, area: Area) -> None:
        """Work out these copies of a formula. An array that falls short of its cells fails."""
        found = self._evaluate(block, area)
        if self.has_stored and not self._supposed and found.is_error.any():
            # An error where the user's program got a number may be ours.
            stored = stored_operand(self.book, area)
            if (found.is_error & stored.is_number & ~stored.is_error).any():
                raise Unsupported
        self._canvases[block].put(area, found)

    def _evaluate(self, block: CellBlock, area: Area) -> Operand:
        assert block.formula is not None
        copies = Area(*top_left(area)) if block.is_array else area
        evaluation = self._traces[area] = Evaluation(self.book, copies, block.formula, self._read)
        found = evaluation.result(block.is_array)
        if isinstance(block.formula.tree, Reference) and found.texts is not None:
            # An empty cell gives 0, but empty text stays text.
            is_empty = (found.texts == "") & (found.numbers == 0)
            found = Operand(found.numbers, np.where(is_empty, NO_TEXT, found.texts))
        return found.map(lambda each: each[: area.rows, : area.columns])

    def _stand_in(self, block: CellBlock, area: Area) -> None:
        """Put the stored values for a formula that failed, and take it to read whatever its text refers to."""
        self.unproven.update(cells_of(area))
        trace = self._traces[area]
        text = trace.formula.written_at(top_left(area))
        named = [self.book.area(name) for name in self.book.names if name in text.lower()]
        trace.areas = [
            each for each in (*areas_in(text, area.sheet), *named) if each and each.sheet in self.book.sheets
        ]
        is_unknown = block in self._supposed or self.book.cell(*top_left(area)).value is None
        self._canvases[block].put(area, ERROR if is_unknown else stored_operand(self.book, area))

    @cached_property
    def _extent(self) -> tuple[int, int]:
        """The last row and column in use on any sheet, to which a whole column or row is cut."""
        rows = [(row, max(cells)) for sheet in self.book.sheets.values() for row, cells in sheet.items()]
        return max(row for row, _ in rows), max(column for _, column in rows)
