"""The formula that a map's pattern gives for each cell, and whether a cell holds it, however it is spelled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import islice

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.geometry import bottom_right, cells_of, top_left
from fourslices.files.areas import Area, sheet_prefix
from fourslices.files.references import Reference, Token, shifted
from fourslices.files.spreadsheet import Address, Spreadsheet
from fourslices.files.trees import Unreadable, canonical, parsed
from fourslices.formula.expression import Array
from fourslices.output.workbook.map import Line

_MOST_COMPARED = 3000
"""Once this many of a block's formulas are found changed, so are the rest that are no copy of a right one."""
_READ = re.compile(r'"[^"]*"|\b([a-z]\w*)(\[[ij,]+\])?')
"""In a pattern: a quotation to pass over, or a block's key with its indices. Functions are in capitals."""

BlockAreas = Mapping[str, Area]


@lru_cache(maxsize=4096)
def keys_read(line: Line) -> list[str]:
    return list(dict.fromkeys(key for key, _ in _READ.findall(line.pattern) if key and line.is_formula))


def split_if(line: Line) -> tuple[Line, Line] | None:
    """For a pattern that is one IF, a line that gives 1 where its test holds, and one with its first branch."""
    if not line.pattern.startswith("IF("):
        return None
    depth, arguments = 0, [""]
    for text in re.findall(r'"[^"]*"|.', line.pattern[3:-1]):
        depth += (text in "([") - (text in ")]")
        if depth < 0:
            return None
        if text == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += text
    return line._replace(pattern=f"IF({arguments[0]},1,0)"), line._replace(pattern=arguments[1])


@dataclass
class Formulas:
    """The formulas that the Map gives, in one workbook's references.

    `areas` has the blocks that are whole. A block's name is taken to mean the block, wherever it now points.
    """

    book: Spreadsheet
    areas: BlockAreas
    undefined: set[str] = field(default_factory=set)
    """The blocks that formulas read by a name which the workbook no longer has."""

    @cached_property
    def calc(self) -> Calculation:
        return Calculation(self.book, limited=False)

    def expected(self, line: Line, *, by_name: bool = True) -> str:
        """The formula for the block's first cell, in the sheet's own references."""

        def refer(found: re.Match[str]) -> str:
            key, indices = found.groups("")
            if not key or (by_name and 1 in line.shape and found[0] in self.book.names):
                return found[0]
            area, down, along = self.areas[key], "i" in indices, "j" in indices
            first = area._replace(rows=1 if down else area.rows, columns=1 if along else area.columns)
            prefix = sheet_prefix(area.sheet) * (area.sheet != self.areas[line.key].sheet)
            return prefix + first.cells("$" * (not along), "$" * (not down))

        return _READ.sub(refer, line.pattern)

    def _resolve(self, token: Reference | Token, home: str) -> Area | Token:
        if isinstance(token, Reference):
            return token.area(home)
        # Gnumeric writes [0]! before a name that belongs to the whole workbook.
        name = token.text.lower().rpartition("!")[2]
        if name in self.areas and name not in self.book.names:
            self.undefined.add(name)
        return self.areas.get(name) or self.book.area(name) or token

    def changed(self, line: Line) -> Array:
        """Which of the block's cells hold another formula than the map's.

        Copies of one formula are all right if those at their far corners are, so few need to be parsed.
        """
        area, expected = self.areas[line.key], self.expected(line)
        resolve = partial(self._resolve, home=area.sheet)

        def is_changed(at: Address) -> bool:
            found, right = self.book.cell(*at).formula, shifted(expected, at[1] - area.row, at[2] - area.column)
            try:
                return (
                    found is not None
                    and found != right
                    and canonical(parsed(found, resolve)) != canonical(parsed(right, resolve))
                )
            except Unreadable:
                return True

        parts = (part for _, part in self.calc.parts(area))
        doubted = (
            at for part in parts if any(map(is_changed, {top_left(part), bottom_right(part)})) for at in cells_of(part)
        )
        mask = np.zeros(line.shape, bool)
        # `doubted` is one generator: so many changes are confirmed, and whatever is left unread counts as changed.
        for _, row, column in (*islice(filter(is_changed, doubted), _MOST_COMPARED), *doubted):
            mask[row - area.row, column - area.column] = True
        return mask
