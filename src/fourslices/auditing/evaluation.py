"""Work out one formula, as Excel would. It follows no link to another file."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fourslices.auditing import functions
from fourslices.auditing.geometry import is_cell, shape_of, top_left
from fourslices.auditing.operands import ERROR, MOST_NUMBERS, ONE, ZERO, Operand, Unsupported, number, text
from fourslices.files.areas import Area
from fourslices.files.references import Reference, Token, area_of, areas_in, shifted
from fourslices.files.spreadsheet import Address, Spreadsheet
from fourslices.files.trees import Call, parsed

_SIDE_BY_SIDE = {*functions.ARITHMETIC, "IF", "IFS", "IFERROR", "N", *functions.TESTS}
_BASES = {"^": 0, "LN": 0, "LOG": 0, "LOG10": 0, "BINOMDIST": 2}
_OF_PLACE = {"RAND", "ROW", "COLUMN", "INDIRECT", "LET"}

_constant = lru_cache(maxsize=1024)(lambda value: text(value) if isinstance(value, str) else number(value))


@dataclass(frozen=True, eq=False)
class Formula:
    """A formula's text, and the cell that it was written for. Its copies share it."""

    text: str
    row: int
    column: int

    @cached_property
    def tree(self) -> Any:
        # An argument that is left out counts as 0.
        return parsed(re.sub(r'("[^"]*")|,(?=\s*[,)])', lambda found: found[1] or ",0", self.text))

    def written_at(self, at: Address) -> str:
        """The text of its copy in another cell."""
        return shifted(self.text, at[1] - self.row, at[2] - self.column)

    def uses(self, *texts: str) -> bool:
        """Whether it holds any of these signs or functions, outside its quotations and its sheets' names."""
        bare = re.sub(r""""[^"]*"|'[^']*'!""", "", self.text.upper())
        return any(each in bare for each in texts)


def _is_side_by_side(node: Any, *, may_move: bool = True) -> bool:
    """Whether all its copies can be worked out as one array: what moves is a single cell, under plain arithmetic."""
    match node:
        case Call(name, arguments):
            may_move &= name in _SIDE_BY_SIDE
            return name not in _OF_PLACE and all(_is_side_by_side(each, may_move=may_move) for each in arguments)
        case Reference(_, (_,)) if may_move:
            return True
        case Reference(_, corners):
            return all(each.row_anchor and each.column_anchor for each in corners)
    return not isinstance(node, Token) or node.kind != "structured"


@dataclass
class Evaluation:
    """Works out the copies of a formula that fill the area `at`, with `read` to give an area's values."""

    book: Spreadsheet
    at: Area
    formula: Formula
    read: Callable[[Area], Operand]
    areas: list[Area] = field(default_factory=list)
    """What it read."""
    raised: list[Area] = field(default_factory=list)
    """What it read in order to raise to a power, take a logarithm of, or give to a binomial as p."""
    betas: list[tuple[float, float]] = field(default_factory=list)
    """The shapes of each beta distribution that it used."""
    variables: dict[str, Operand] = field(default_factory={"true": ONE, "false": ZERO}.copy)
    """The names that stand for values, to which LET adds."""

    @np.errstate(all="ignore")
    def result(self, is_array: bool) -> Operand:
        if not (is_cell(self.at) or _is_side_by_side(self.formula.tree)):
            raise Unsupported
        return self.value(self.formula.tree, is_array)

    def value(self, node: Any, as_array: bool) -> Operand:
        """Work out a part of the formula.

        Unless `as_array`, a range where one value belongs gives its cell in this row or column.
        """
        if isinstance(node, float | str):
            return _constant(node)
        if area := self._area(node):
            # Side by side, a reference to one cell is to a cell for each copy.
            is_whole = as_array or is_cell(area) or (isinstance(node, Reference) and len(node.corners) == 1)
            return self._cells(area) if is_whole else self._intersection(area)
        if isinstance(node, Call):
            return self._call(node.name, node.arguments, as_array)
        if node.kind == "error":
            return ERROR
        if found := self.variables.get(node.text.lower()):
            return found
        if definition := self._definition(node.text):
            return self.value(Formula(definition, 1, 1).tree, True)
        raise Unsupported

    def _cells(self, area: Area) -> Operand:
        if area.sheet not in self.book.sheets:
            raise Unsupported
        self.areas.append(area)
        return self.read(area)

    def _intersection(self, area: Area) -> Operand:
        if not is_cell(self.at):
            raise Unsupported
        row = area.row if area.rows == 1 else self.at.row
        column = area.column if area.columns == 1 else self.at.column
        cell = Area(area.sheet, row, column)
        return self._cells(cell) if cell.overlaps(area) else ERROR

    def _call(self, name: str, nodes: tuple[Any, ...], as_array: bool) -> Operand:
        if name in functions.OF_RANGES:
            inside = as_array or name in functions.OF_ARRAYS
            ranges = [self._cells(area) if (area := self._area(node)) else self.value(node, inside) for node in nodes]
            return functions.OF_RANGES[name](*ranges)
        if name not in functions.ARITHMETIC and name not in functions.CELL_BY_CELL:
            return self._special(name, nodes, as_array)
        operands = []
        for index, node in enumerate(nodes):
            start = len(self.areas)
            operands.append(self.value(node, as_array))
            # A plain logarithm is as likely to be of a prior.
            if _BASES.get(name) == index and (isinstance(node, Call) or not name.startswith("L")):
                self.raised += self.areas[start:]
        if as_array and operands and np.broadcast(*(each.numbers for each in operands)).size > MOST_NUMBERS:
            raise Unsupported
        if name in functions.CELL_BY_CELL:
            return functions.CELL_BY_CELL[name](*operands)
        if name in ("BETADIST", "BETAINV"):
            self.betas.append((operands[1].numbers.item(0), operands[2].numbers.item(0)))
        numbers = functions.ARITHMETIC[name](*[each.numbers for each in operands])
        return number(numbers + 0 * numbers)  # Infinity is an error too.

    def _special(self, name: str, nodes: tuple[Any, ...], as_array: bool) -> Operand:
        if name == "RAND":
            return number(random.Random(f"{self.at} {len(self.betas)}").random())
        if name == "SINGLE":
            return self.value(nodes[0], False)
        if name == "LET":
            for variable, node in zip(nodes[:-1:2], nodes[1::2], strict=True):
                self.variables[variable.text.lower()] = self.value(node, True)
            return self.value(nodes[-1], True)
        if name in ("ROW", "COLUMN") and (area := self._area(nodes[0]) if nodes else self.at):
            first, shape = (area.row, (area.rows, 1)) if name == "ROW" else (area.column, (1, area.columns))
            return Operand(first + functions.counting(*shape)) if as_array else number(first)
        raise Unsupported

    def _area(self, node: Any) -> Area | None:
        """The cells that this stands for, if it stands for cells."""
        match node:
            case Reference():
                return self._referred(node)
            case Token(kind, name) if kind == "structured" or name.lower() in self.book.excel_tables:
                return self._structured(name.lower())
            case Token(_, name):
                return area_of(self._definition(name))
            case Call("INDIRECT", (address, *_)):
                return next(areas_in(self.value(address, False).words().item(), self.at.sheet))
            case Call("ANCHORARRAY", (first,)) if start := self._area(first):
                return self.book.arrays[top_left(start)]
            case Call("OFFSET", (first, *steps)) if start := self._area(first):
                down, along, *size = (self.value(each, False).whole() for each in steps)
                return Area(start.sheet, start.row + down, start.column + along, *size, *shape_of(start)[len(size) :])
        return None

    def _referred(self, reference: Reference) -> Area:
        """A range as the first copy reads it, or the cells that all the copies read by a reference to one cell."""
        down, along = self.at.row - self.formula.row, self.at.column - self.formula.column
        area = reference.moved(down, along).area(self.at.sheet)
        match reference.corners:
            case (cell,):
                return area._replace(
                    rows=1 if cell.row_anchor else self.at.rows, columns=1 if cell.column_anchor else self.at.columns
                )
        return area

    def _definition(self, name: str) -> str:
        sheet, _, name = name.rpartition("!")
        local = self.book.local_names.get((sheet.strip("'") or self.at.sheet, name.lower()))
        return local or self.book.names.get(name.lower(), "")

    def _structured(self, written: str) -> Area:
        """A reference into an Excel table, such as Models[[#This Row],[Prior]]."""
        name, _, inside = written.partition("[")
        tables = self.book.excel_tables
        table = tables[name] if name else next(each for each in tables.values() if each.body.overlaps(self.at))
        parts = [part.lstrip("@") for part in re.findall(r"\[([^\[\]]*)\]", "[" + inside)]
        named = [table.headers.index(part.replace("'", "")) for part in parts if part and not part.startswith("#")]
        area = table.body
        if named:
            area = area._replace(column=area.column + named[0], columns=named[-1] - named[0] + 1)
        if "#this row" in parts or inside.startswith("@"):
            return area._replace(row=self.at.row, rows=1)
        if "#totals" in parts:
            return area._replace(row=area.last_row + 1, rows=1)
        if "#all" in parts or "#headers" in parts:
            raise Unsupported
        return area
