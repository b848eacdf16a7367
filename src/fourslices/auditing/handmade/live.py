"""A spreadsheet with its formulas evaluated, that can be asked what would happen if cells changed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from fourslices.auditing.engine import Address, Engine
from fourslices.study import spelling
from fourslices.xlsx.read import Cell, ErrorValue, Spreadsheet, Value
from fourslices.xlsx.sheet import Area
from fourslices.xlsx.tokens import tokens


class Live:
    """`unproven` holds the formulas that the engine could not run, and `stale` those stored with another value."""

    def __init__(self, book: Spreadsheet) -> None:
        self.book = book
        self.formulas = {
            (sheet, row, column): cell
            for sheet, rows in book.sheets.items()
            for row, cells in rows.items()
            for column, cell in cells.items()
            if cell.formula
        }
        self.values: dict[Address, Value] = {}
        self.unproven: set[Address] = set()
        self.stale: list[Address] = []
        self._read: dict[Address, list[Area]] = {}
        if not self.formulas:
            return
        self._engine = Engine(book.sheets, book.names)
        self.unproven = set(self._engine.refused)
        # Some libraries store 0 for every formula, which says no more than storing nothing.
        has_stored = any(cell.value for cell in self.formulas.values())
        self._recalculate()
        for _ in range(5):
            lost = {
                at
                for at, value in self.values.items()
                if at not in self.unproven and (value is None or (has_stored and _is_ours(value, self.formulas[at])))
            }
            causes = [at for at in lost if lost.isdisjoint(self.reads([at]))]
            if not causes:
                break
            self.unproven.update(causes)
            for at in causes:
                if has_stored and self.formulas[at].value is not None:
                    self._engine.put(at, self.formulas[at].value)
            self._recalculate()
        self.stale = [at for at, cell in self.formulas.items() if has_stored and _is_stale(cell.value, self.values[at])]

    def value(self, at: Address) -> Value:
        return self.values[at] if at in self.values else self.book.cell(*at).value

    def number(self, at: Address) -> float | None:
        """A pasted table often holds its numbers as text."""
        value = self.value(at)
        if isinstance(value, str) and value.strip() in ("-", "–", "—"):
            return 0.0
        if isinstance(value, str):
            return (
                next(iter(spelling.readings(value).values()), None)
                if len(value) < 30 and re.search(r"\d", value)
                else None
            )
        return value

    def areas_read(self, at: Address) -> list[Area]:
        if at in self.formulas and at not in self._read:
            found = tokens(self.formulas[at].formula or "", at[0], self.book)
            self._read[at] = [each for each in found if isinstance(each, Area)]
        return self._read.get(at, [])

    def reads(self, cells: Iterable[Address]) -> set[Address]:
        return {
            each for area in {area for at in cells for area in self.areas_read(at)} for each in self.book.filled(area)
        }

    def precedents(self, cells: Iterable[Address]) -> set[Address]:
        found: set[Address] = set()
        while cells := self.reads(cells) - found:
            found |= cells
        return found

    @contextmanager
    def supposing(self, changes: Mapping[Address, float]) -> Iterator[None]:
        before = self.values
        if self.formulas:
            for at, value in changes.items():
                self._engine.put(at, value)
            self._recalculate()
        self.values = {**self.values, **changes}
        try:
            yield
        finally:
            self.values = before
            for at in changes if self.formulas else ():
                self._engine.put(at, *self.book.cell(*at))

    def _recalculate(self) -> None:
        self._engine.evaluate()
        self.values = {at: self._engine.value(at) for at in self.formulas}


def _is_ours(value: Value, cell: Cell) -> bool:
    """An error where the user's program got a number is the engine's, not the user's."""
    return isinstance(value, ErrorValue) and isinstance(cell.value, float)


def _is_stale(stored: Value, value: Value) -> bool:
    if isinstance(stored, float) and isinstance(value, float):
        return abs(stored - value) > 1e-5 * max(abs(stored), abs(value)) + 1e-300
    return isinstance(stored, ErrorValue) and isinstance(value, float)
