"""The formula that a map's pattern gives for each cell, and whether a cell holds it, however it is spelled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fourslices.files.areas import Area, sheet_prefix
from fourslices.files.references import Corner, Reference, Token, filled, lex, shifted
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.files.trees import Unreadable, canonical, parsed
from fourslices.formula.expression import Array
from fourslices.output.workbook.map import Line

_MOST_COMPARED = 3000
"""Once this many of a block's formulas are found changed, so are the rest that are no copy of a right one."""


class Read(NamedTuple):
    """A pattern's reference to a block, and whether it moves with the row and with the column."""

    key: str
    down: bool
    along: bool

    @classmethod
    def of(cls, token: Reference | Token) -> "Read":
        if not isinstance(token, Token) or token.kind not in ("name", "structured"):
            raise Unreadable(token)
        key, _, indices = token.text.partition("[")
        return cls(key, "i" in indices, "j" in indices)


@lru_cache(maxsize=4096)
def _parts(pattern: str) -> tuple[str | Read, ...]:
    return tuple(
        Read.of(token)
        if token.kind in ("name", "structured")
        else f"{token.text}("
        if token.kind == "function"
        else token.text
        for token in lex(pattern)
        if isinstance(token, Token)
    )


@lru_cache(maxsize=4096)
def keys_read(line: Line) -> tuple[str, ...]:
    parts = _parts(line.pattern) if line.is_formula else ()
    return tuple(dict.fromkeys(part.key for part in parts if isinstance(part, Read)))


@dataclass
class Formulas:
    """`areas` has the blocks that are whole. A block's name is taken to mean the block, wherever it now points."""

    book: Spreadsheet
    areas: Mapping[str, Area]
    undefined: set[str] = field(default_factory=set)
    """The blocks that formulas read by a name which the workbook no longer has."""

    def expected(self, line: Line) -> str:
        """For the block's first cell, in the sheet's own references."""
        return "".join([part if isinstance(part, str) else self._refer(part, line) for part in _parts(line.pattern)])

    def _refer(self, read: Read, reader: Line) -> str:
        area = self.areas[read.key]
        if not (read.down or read.along) and min(reader.shape) == 1 and read.key in self.book.names:
            return read.key
        column_anchor, row_anchor = "" if read.along else "$", "" if read.down else "$"
        last_row, last_column = (
            area.row if read.down else area.last_row,
            area.column if read.along else area.last_column,
        )
        corners = dict.fromkeys(
            Corner(column_anchor, column, row_anchor, row).moved(0, 0)
            for row, column in ((area.row, area.column), (last_row, last_column))
        )
        prefix = "" if area.sheet == self.areas[reader.key].sheet else sheet_prefix(area.sheet)
        return prefix + ":".join(corners)

    def resolve(self, token: Reference | Token, home: str) -> Area | Token:
        if isinstance(token, Reference):
            return token.area(home)
        # Gnumeric writes [0]! before a name that belongs to the whole workbook.
        name = token.text.lower().rpartition("!")[2]
        if name in self.areas and name not in self.book.names:
            self.undefined.add(name)
        return self.areas.get(name) or self.book.area(name) or token

    def _same(self, found: str, expected: str, home: str) -> bool:
        def form(formula: str) -> str:
            return canonical(parsed(formula, lambda token: self.resolve(token, home)))

        try:
            return found == expected or form(found) == form(expected)
        except Unreadable:
            return False

    def changed(self, line: Line, found: list[str | None]) -> Array:
        """Which of the block's cells, given row by row, hold another formula than the map's.

        A formula that is right at both far corners is right wherever it is copied, so few need to be parsed.
        """
        (rows, columns), home, expected = line.shape, self.areas[line.key].sheet, self.expected(line)
        if found == [expected]:
            return np.zeros(line.shape, bool)
        waiting = [at for at, formula in enumerate(found) if formula]
        for sample in dict.fromkeys((0, len(found) // 2, len(found) - 1)):
            row, column = divmod(sample, columns)
            formula = found[sample] or ""
            if sample in waiting and all(
                self._same(shifted(formula, down - row, along - column), shifted(expected, down, along), home)
                for down, along in {(0, 0), (rows - 1, columns - 1)}
            ):
                copies = list(filled(formula, range(-row, rows - row), range(-column, columns - column)))
                waiting = [at for at in waiting if found[at] != copies[at]]
        changed: list[int] = []
        for at in waiting:
            if len(changed) > _MOST_COMPARED or not self._same(
                found[at] or "", shifted(expected, *divmod(at, columns)), home
            ):
                changed.append(at)
        mask = np.zeros(line.shape, bool)
        mask.flat[changed] = True
        return mask
