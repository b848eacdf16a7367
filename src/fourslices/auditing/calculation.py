"""A workbook with its formulas worked out, which can be asked what would happen if cells changed."""

import contextlib
import copy
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, groupby

import numpy as np

from fourslices.auditing.evaluation import BetaCall, Evaluation, Formula
from fourslices.auditing.findings import Content
from fourslices.auditing.operands import (
    BLANK,
    ERROR,
    MOST_NUMBERS,
    Operand,
    Unsupported,
    operand_of,
    stacked,
)
from fourslices.files.areas import Area
from fourslices.files.references import Reference, areas_in, filled, pattern
from fourslices.files.spreadsheet import Address, Cell, ErrorValue, Spreadsheet, Value
from fourslices.formula.expression import Array

MOST_SECONDS = 30
MOST_FORMULAS = 300_000
_LONG_RANGE = 20_000
_FEWEST_COPIES = 5
_MOST_TRIES = 12
"""Copies that read one another are ready only one at a time."""
_FAILURES = Unsupported, ValueError, TypeError, LookupError, StopIteration, AttributeError, RecursionError
"""All but the first come of arguments that a function does not take."""


class TooMuchWork(Exception):
    """The file needs more time or memory than one file is given."""


class _Needs(Exception):
    """A formula reads these cells, which are not yet worked out."""


class Calculation:
    """The stored value stands in for each formula in `unproven`, which could not be worked out."""

    def __init__(self, book: Spreadsheet) -> None:
        self.book = book
        self.deadline = time.monotonic() + MOST_SECONDS
        self.formulas = {
            (sheet, row, column): cell.formula
            for sheet, rows in book.sheets.items()
            for row, cells in rows.items()
            for column, cell in cells.items()
            if cell.formula
        }
        if len(self.formulas) + sum(area.rows * area.columns for area in book.arrays.values()) > MOST_FORMULAS:
            raise TooMuchWork(f"it has over {MOST_FORMULAS:,} formulas")
        # Some libraries store 0 for every formula, which says no more than storing nothing.
        self.has_stored = any(book.cell(*at).value for at in self.formulas)
        self.arrays = {
            at: area for first, area in book.arrays.items() if first in self.formulas for at in cells_of(area)
        }
        for (sheet, row, column), area in self.arrays.items():
            self.formulas[sheet, row, column] = self.formulas[area[:3]]
            book.sheets[sheet].setdefault(row, {}).setdefault(column, Cell(None))
        self._numbers: dict[object, int] = {}
        self.patterns = dict(self._patterns())
        """Copies of one formula have the same number."""
        self._copies: dict[tuple[str, int], list[Address]] = defaultdict(list)
        for at in (at for at in self.formulas if at not in self.arrays):
            self._copies[at[0], self.patterns[at]].append(at)
        self.reads: dict[Address, list[Area]] = {}
        """In an order in which each formula comes after all that it reads."""
        self.betas: dict[Address, list[BetaCall]] = {}
        self.random: set[Address] = set()
        self.unproven: set[Address] = set()
        self._trees: dict[object, Formula] = {}
        self._values: dict[Address, Operand] = {}
        self._ranges: dict[Area, Operand] = {}
        self._spills: dict[Area, tuple[Evaluation, Operand]] = {}
        self._tries: Counter[object] = Counter()
        self._is_supposed = False
        self._settle(self.formulas)

    @property
    def typed(self) -> list[Address]:
        """The filled cells that hold no formula."""
        cells = (
            (sheet, row, column) for sheet, rows in self.book.sheets.items() for row in rows for column in rows[row]
        )
        return [at for at in cells if at not in self.formulas]

    def value(self, at: Address) -> Value:
        """In the first scenario, if there are several."""
        if at not in self.formulas and at not in self._values:
            return self.book.cell(*at).value
        found = self._values.get(at) or self.operand(at)
        if found.texts is not None and found.texts.flat[0] is not None:
            return str(found.texts.flat[0])
        return ErrorValue("#VALUE!") if math.isnan(first := found.numbers.item(0)) else first

    def operand(self, at: Address) -> Operand:
        if self._is_due(at):
            self._settle([at])
        return self._values.get(at) or operand_of(self.book.cell(*at).value)

    def numbers(self, cells: Sequence[Address]) -> Array:
        """A row for each cell and a column for each scenario, with NaN where there is no number."""
        found = [self._values.get(at) or self.operand(at) for at in cells]
        return stacked([ERROR if each is BLANK else each for each in found])

    def number(self, at: Address) -> float:
        return math.nan if (found := self.operand(at)) is BLANK else float(found.numbers.item(0))

    def read_by(self, cells: Iterable[Address]) -> set[Address]:
        areas = {area for at in cells for area in self.reads.get(at, ())}
        self.check_time()
        return {at for area in areas for at in self._filled(area)}

    def precedents(self, cells: Iterable[Address], stop: Iterable[Address] = ()) -> set[Address]:
        """All that these depend on, looking no further than any cell in `stop`."""
        found: set[Address] = set()
        stop = stop if isinstance(stop, set | dict) else set(stop)
        while new := self.read_by(cells) - found:
            found |= new
            cells = [at for at in new if at not in stop]
        return found

    def dependents(self, cells: Iterable[Address]) -> set[Address]:
        found: set[Address] = set()
        while cells := self.readers(cells) - found:
            found |= cells
        return found

    def readers(self, cells: Iterable[Address]) -> set[Address]:
        readers, areas = self._index
        touched = {area for at in cells for area in areas.get(at, ())}
        return {at for area in touched for at in readers[area]}

    def supposing(self, changes: Mapping[Address, Array]) -> "Calculation":
        """The workbook with these numbers in these cells, one for each scenario."""
        other = self._without(self.dependents(changes))
        other._is_supposed = True
        other._values |= {at: Operand(np.reshape(numbers, (1, 1, -1))) for at, numbers in changes.items()}
        return other

    def edited(self, edits: Mapping[Address, Content]) -> "Calculation":
        """A copy with these cells rewritten. An array formula must be rewritten whole."""
        empty = [Area(*at) for at in edits if self.book.cell(*at) == Cell(None)]
        readers = {at for area, cells in self._index[0].items() if any(map(area.overlaps, empty)) for at in cells}
        changed = {*edits, *readers}
        changed |= self.dependents(changed)
        other = self._without(changed)
        del other._index
        other.book = copy.copy(self.book)
        other.book.sheets = {
            name: {row: dict(cells) for row, cells in rows.items()} for name, rows in self.book.sheets.items()
        }
        other.formulas = {at: each for at, each in self.formulas.items() if at not in edits}
        other.patterns = {at: each for at, each in self.patterns.items() if at not in edits}
        other.arrays = {at: each for at, each in self.arrays.items() if at not in edits}
        other.reads = {at: each for at, each in self.reads.items() if at not in changed}
        other.unproven, other.random, other.has_stored = self.unproven - set(edits), self.random - changed, False
        for at, content in edits.items():
            cell = Cell(None, content[1:]) if isinstance(content, str) and content.startswith("=") else Cell(content)
            other.book.sheets[at[0]].setdefault(at[1], {})[at[2]] = cell
            if cell.formula:
                other.formulas[at] = cell.formula
                other.patterns[at] = other._pattern(at)
                self._copies[at[0], other.patterns[at]].append(at)
        other._settle(sorted(changed & other.formulas.keys()))
        return other

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise TooMuchWork(f"it needs over {MOST_SECONDS} seconds")

    def _without(self, cells: set[Address]) -> "Calculation":
        other = copy.copy(self)
        other._values = {at: each for at, each in self._values.items() if at not in cells}
        other.betas = {at: each for at, each in self.betas.items() if at not in cells}
        other._ranges, other._spills, other._tries = {}, {}, Counter()
        return other

    @cached_property
    def _index(self) -> tuple[dict[Area, list[Address]], dict[Address, list[Area]]]:
        """The formulas that read each area, and the areas that hold each cell."""
        readers, areas = defaultdict(list), defaultdict(list)
        for at, read in self.reads.items():
            for area in read:
                readers[area].append(at)
        room = 4 * MOST_NUMBERS
        for area in readers:
            for at in self._filled(area):
                areas[at].append(area)
                room -= 1
            if room < 0:
                raise TooMuchWork("its formulas read too many long ranges")
        return readers, areas

    def _patterns(self) -> Iterator[tuple[Address, int]]:
        """Filling a formula along its row is much quicker than reading each copy."""
        for _, group in groupby(self.formulas, key=lambda at: at[:2]):
            self.check_time()
            cells = list(group)
            along: list[str] = []
            number = start = 0
            for at in cells:
                if (
                    not 0 <= at[2] - start < len(along)
                    or along[at[2] - start] != self.formulas[at]
                    or at in self.arrays
                ):
                    before, number, along = number, self._pattern(at), []
                    if number == before and at not in self.arrays:
                        start, along = at[2], list(filled(self.formulas[at], range(1), range(len(cells))))
                yield at, number

    def _pattern(self, at: Address) -> int:
        first = self.arrays[at][:3] if at in self.arrays else at
        return self._numbers.setdefault(pattern(self.formulas[at], *first[1:]), len(self._numbers) + 1)

    def _settle(self, cells: Iterable[Address]) -> None:
        stack, waiting = list(cells)[::-1], set()
        while stack:
            if (at := stack.pop()) in self._values:
                continue
            self.check_time()
            try:
                self._compute_copies(at)
                if at not in self._values:
                    self._values[at] = self._compute(at)
            except _Needs as needs:
                waiting.add(at)
                if waiting.isdisjoint(needs.args[0]):
                    stack += [at, *needs.args[0]]
                else:
                    self._values[at] = self._stand_in(at)  # A circular reference.

    def _tree(self, at: Address) -> Formula:
        if self.patterns[at] not in self._trees:
            self._trees[self.patterns[at]] = Formula.of(
                self.formulas[at], *(self.arrays[at][1:3] if at in self.arrays else at[1:])
            )
        return self._trees[self.patterns[at]]

    def _compute_copies(self, at: Address) -> None:
        """Work out together all the copies of this formula that are ready. Any that fail are left to be tried alone."""
        kind = at[0], self.patterns[at]
        if len(self._copies.get(kind, ())) < _FEWEST_COPIES or self._tries[kind] > _MOST_TRIES or at in self.arrays:
            return
        with contextlib.suppress(*_FAILURES):
            formula = self._tree(at)
            if formula.moving is None:
                return
            if needed := [
                each for reference in formula.moving for each in formula.cells_at(reference, [at]) if self._is_due(each)
            ]:
                raise _Needs(needed)
            self._tries[kind] += 1
            copies = [
                each
                for each in dict.fromkeys(self._copies[kind])
                if each not in self._values and self.patterns.get(each) == kind[1] and each not in self.unproven
            ]
            reads = [formula.cells_at(reference, copies) for reference in formula.moving]
            if due := set(filter(self._is_due, set().union(*reads))):
                copies = [each for each, *read in zip(copies, *reads, strict=True) if due.isdisjoint(read)]
                reads = [formula.cells_at(reference, copies) for reference in formula.moving]
            gathered: dict[str | Reference, Operand] = {
                reference: self._column(cells) for reference, cells in zip(formula.moving, reads, strict=True)
            }
            evaluation = Evaluation(self.book, at, formula, self._read, variables=gathered)
            found = evaluation.value(formula.tree, False)
            if found.texts is not None or evaluation.has_intersected:
                return
            numbers = np.broadcast_to(found.numbers, (len(copies), 1, found.numbers.shape[2]))[:, None]
            is_sound = ~np.isnan(numbers[:, 0, 0, 0]) | self._is_supposed
            self._values |= {each: Operand(row) for each, row in compress(zip(copies, numbers, strict=True), is_sound)}
            if not self._is_supposed:
                areas = {each: Area(*each) for each in set().union(*reads)}
                for each, *read in compress(zip(copies, *reads, strict=True), is_sound):
                    self.reads[each] = [*map(areas.__getitem__, read), *evaluation.areas]

    def _filled(self, area: Area) -> Iterable[Address]:
        if area.rows == area.columns == 1:
            return [area[:3]] if area.column in self.book.sheets.get(area.sheet, {}).get(area.row, ()) else []
        return self.book.filled(area)

    def _is_due(self, at: Address) -> bool:
        return at in self.formulas and at not in self._values

    def _column(self, cells: list[Address]) -> Operand:
        distinct = {at: place for place, at in enumerate(dict.fromkeys(cells))}
        found = [self.operand(at) for at in distinct]
        if any(each.texts is not None for each in found):
            raise Unsupported
        return Operand(stacked(found)[[distinct[at] for at in cells], None])

    def _compute(self, at: Address) -> Operand:
        if at in self.unproven:
            return self._stand_in(at)
        try:
            evaluation, found = self._evaluate(at)
        except _FAILURES:
            return self._stand_in(at)
        if evaluation.betas:
            self.betas[at] = evaluation.betas
        if not self._is_supposed:
            self.reads[at] = evaluation.areas
            if evaluation.is_random:
                self.random.add(at)
            # An error where the user's program got a number may be ours.
            stored = self.book.cell(*at).value
            if self.has_stored and isinstance(stored, float) and found.texts is None and np.isnan(found.numbers).any():
                return self._stand_in(at)
        return found

    def _evaluate(self, at: Address) -> tuple[Evaluation, Operand]:
        spill = self.arrays.get(at)
        if spill is None or spill not in self._spills:
            first = spill[:3] if spill else at
            formula = self._tree(at)
            evaluation = Evaluation(self.book, first, formula, self._read)
            found = evaluation.value(formula.tree, spill is not None)
            found = Operand(np.zeros((1, 1, 1))) if found is BLANK else found
            if spill is None:
                return evaluation, found if found.numbers.shape[:2] == (1, 1) else found.map(lambda each: each[:1, :1])
            self._spills[spill] = evaluation, found
        evaluation, found = self._spills[spill]
        row, column = at[1] - spill.row, at[2] - spill.column
        return evaluation, found.map(
            lambda each: each[[row if len(each) > 1 else 0]][:, [column if each.shape[1] > 1 else 0]]
        )

    def _stand_in(self, at: Address) -> Operand:
        if self._is_supposed:
            return operand_of(self.book.cell(*at).value) if at in self.unproven else ERROR
        self.unproven.add(at)
        formula = self.formulas[at].lower()
        named = [area for name in self.book.names if name in formula and (area := self.book.area(name))]
        self.reads[at] = [*areas_in(self.formulas[at], at[0]), *named]
        stored = self.book.cell(*at).value
        return ERROR if stored is None else operand_of(stored)

    def _read(self, area: Area) -> Operand:
        if area.rows == area.columns == 1:
            at = area[:3]
            if at in self._values:
                return self._values[at]
            if at in self.formulas:
                raise _Needs([at])
            return operand_of(self.book.cell(*at).value)
        if area not in self._ranges:
            if sum(each.numbers.size for each in self._ranges.values()) > MOST_NUMBERS or len(self._ranges) > 64:
                self._ranges.clear()
            self._ranges[area] = self._assemble(area)
        return self._ranges[area]

    def _assemble(self, area: Area) -> Operand:
        cells = list(self.book.filled(area))
        if missing := [at for at in cells if at in self.formulas and at not in self._values]:
            raise _Needs(missing)
        rows = area.rows if area.rows < _LONG_RANGE else max(1, min(area.rows, self._extent[0] - area.row + 1))
        columns = area.columns if area.columns < 1000 else max(1, min(area.columns, self._extent[1] - area.column + 1))
        found = [self.operand(at) for at in cells]
        scenarios = max((each.numbers.size for each in found), default=1)
        if rows * columns * scenarios > MOST_NUMBERS:
            raise Unsupported
        numbers, texts = np.zeros((rows, columns, scenarios)), None
        written = [each.texts.size for each in found if each.texts is not None]
        if written or len(cells) < rows * columns:
            texts = np.full((rows, columns, max(written, default=1)), "", object)
        numbers[[at[1] - area.row for at in cells], [at[2] - area.column for at in cells]] = stacked(found)
        if texts is not None:
            for (_, row, column), each in zip(cells, found, strict=True):
                texts[row - area.row, column - area.column] = None if each.texts is None else each.texts[0, 0]
        return Operand(numbers, texts)

    @cached_property
    def _extent(self) -> tuple[int, int]:
        """A whole column or row is cut to this, the same on every sheet."""
        rows = [(row, max(cells)) for sheet in self.book.sheets.values() for row, cells in sheet.items()]
        return max(row for row, _ in rows), max(column for _, column in rows)


def cells_of(area: Area) -> list[Address]:
    return [(area.sheet, area.row + down, area.column + along) for down, along in np.ndindex(area.rows, area.columns)]
