"""The formula that a map's pattern gives for each cell, and whether a cell holds it, however it is spelled."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.files.areas import Area, sheet_prefix
from fourslices.files.references import Corner, Reference, Token, filled, lex, shifted
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.files.trees import Unreadable, canonical, parsed
from fourslices.formula.expression import Array
from fourslices.output.workbook.map import Line

_MOST_COMPARED = 3000
"""Once this many of a block's formulas are found changed, so are the rest that are no copy of a right one."""


BlockValues = Mapping[str, Array]
"""The values of some blocks, by their keys."""


class Read(NamedTuple):
    """A pattern's reference to a block, and whether it moves with the row and with the column."""

    key: str
    down: bool
    along: bool


@lru_cache(maxsize=4096)
def _parts(pattern: str) -> list[str | Read]:
    parts: list[str | Read] = []
    for kind, text in (token for token in lex(pattern) if isinstance(token, Token)):
        key, _, indices = text.partition("[")
        is_block = kind in ("name", "structured")
        parts.append(Read(key, "i" in indices, "j" in indices) if is_block else text + "(" * (kind == "function"))
    return parts


@lru_cache(maxsize=4096)
def keys_read(line: Line) -> tuple[str, ...]:
    parts = _parts(line.pattern) if line.is_formula else ()
    return tuple(dict.fromkeys(part.key for part in parts if isinstance(part, Read)))


def split_if(line: Line) -> tuple[Line, Line] | None:
    """For a pattern that is one IF, a line that gives 1 where its test holds, and one with its first branch."""
    depth, outside, arguments = 0, "", [""]
    for kind, text in (token for token in lex(line.pattern) if isinstance(token, Token)):
        depth -= (kind, text) == ("sign", ")")
        if not depth:
            outside += text
        elif (depth, kind, text) == (1, "sign", ","):
            arguments.append("")
        else:
            arguments[-1] += text + "(" * (kind == "function")
        depth += kind == "function" or text == "("
    if outside != "IF)":
        return None
    return replace(line, pattern=f"IF({arguments[0]},1,0)"), replace(line, pattern=arguments[1])


@dataclass
class Formulas:
    """The formulas that the Map gives, in one workbook's references.

    `areas` has the blocks that are whole. A block's name is taken to mean the block, wherever it now points.
    """

    book: Spreadsheet
    areas: Mapping[str, Area]
    undefined: set[str] = field(default_factory=set)
    """The blocks that formulas read by a name which the workbook no longer has."""

    @cached_property
    def calc(self) -> Calculation:
        return Calculation(self.book, limited=False)

    def expected(self, line: Line, *, by_name: bool = True) -> str:
        """The formula for the block's first cell, in the sheet's own references."""
        names = self.book.names if by_name and min(line.shape) == 1 else ()
        return "".join(
            [part if isinstance(part, str) else self._refer(part, line, names) for part in _parts(line.pattern)]
        )

    def _refer(self, read: Read, reader: Line, names: Container[str]) -> str:
        area = self.areas[read.key]
        if not (read.down or read.along) and read.key in names:
            return read.key
        ends = area[1:3], (area.row if read.down else area.last_row, area.column if read.along else area.last_column)
        corners = (
            Corner("$" * (not read.along), column, "$" * (not read.down), row) for row, column in dict.fromkeys(ends)
        )
        return str(Reference(sheet_prefix(area.sheet) * (area.sheet != self.areas[reader.key].sheet), tuple(corners)))

    def _resolve(self, token: Reference | Token, home: str) -> Area | Token:
        if isinstance(token, Reference):
            return token.area(home)
        # Gnumeric writes [0]! before a name that belongs to the whole workbook.
        name = token.text.lower().rpartition("!")[2]
        if name in self.areas and name not in self.book.names:
            self.undefined.add(name)
        return self.areas.get(name) or self.book.area(name) or token

    def _same(self, found: str, expected: str, home: str) -> bool:
        def form(formula: str) -> str:
            return canonical(parsed(formula, lambda token: self._resolve(token, home)))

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
