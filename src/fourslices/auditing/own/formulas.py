"""The formula that a map's pattern gives for each cell, and whether a cell holds it, however it is spelled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import filterfalse, islice

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.files.areas import Area, sheet_prefix
from fourslices.files.references import Reference, Token, filled, shifted
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.files.trees import Unreadable, canonical, parsed
from fourslices.formula.expression import Array
from fourslices.output.workbook.map import Line

_MOST_COMPARED = 3000
"""Once this many of a block's formulas are found changed, so are the rest that are no copy of a right one."""
_READ = re.compile(r'"[^"]*"|\b([a-z]\w*)(\[[ij,]+\])?')
"""In a pattern: a quotation to pass over, or a block's key with its indices. Functions are in capitals."""

BlockValues = dict[str, Array]
"""The values of some blocks, by their keys."""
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
    return replace(line, pattern=f"IF({arguments[0]},1,0)"), replace(line, pattern=arguments[1])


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

    def _form(self, formula: str, line: Line) -> str:
        """One text for all the ways to spell this formula in a block."""

        def resolve(token: Reference | Token) -> Area | Token:
            if isinstance(token, Reference):
                return token.area(self.areas[line.key].sheet)
            # Gnumeric writes [0]! before a name that belongs to the whole workbook.
            name = token.text.lower().rpartition("!")[2]
            if name in self.areas and name not in self.book.names:
                self.undefined.add(name)
            return self.areas.get(name) or self.book.area(name) or token

        return canonical(parsed(formula, resolve))

    def changed(self, line: Line, found: list[str]) -> Array:
        """Which of the block's cells, given row by row, hold another formula than the map's.

        A formula that is right at both far corners is right wherever it is copied, so few need to be parsed.
        """
        (rows, columns), expected, last = line.shape, self.expected(line), len(found) - 1

        def is_right(source: int, target: int) -> bool:
            """Whether one cell's formula would be right if it were copied to another."""
            (row, column), (down, along) = divmod(source, columns), divmod(target, columns)
            copy, right = shifted(found[source], down - row, along - column), shifted(expected, down, along)
            try:
                return copy == right or self._form(copy, line) == self._form(right, line)
            except Unreadable:
                return False

        doubted = [at for at, formula in enumerate(found) if formula and (at or formula != expected)]
        for sample in (last // 2, 0, last):
            if sample in doubted and all(is_right(sample, corner) for corner in {0, last}):
                row, column = divmod(sample, columns)
                copies = list(filled(found[sample], range(-row, rows - row), range(-column, columns - column)))
                doubted = [at for at in doubted if found[at] != copies[at]]
        rest = iter(doubted)
        mask = np.zeros(line.shape, bool)
        mask.flat[[*islice(filterfalse(lambda at: is_right(at, at), rest), _MOST_COMPARED), *rest]] = True
        return mask
