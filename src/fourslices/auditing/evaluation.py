"""Work out one formula, as Excel would. It follows no link to another file."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fourslices.auditing import functions
from fourslices.auditing.operands import ERROR, MOST_NUMBERS, Operand, Unsupported, number, text
from fourslices.files.areas import Area
from fourslices.files.references import Reference, Token, area_of, areas_in
from fourslices.files.spreadsheet import Address, Spreadsheet
from fourslices.files.trees import Call, parsed, plain_name
from fourslices.formula.expression import Array

_SIDE_BY_SIDE = {*functions.ARITHMETIC, "IF", "IFERROR", "=", "<>", "<", "<=", ">", ">="} - {"BETADIST", "BETAINV"}
_plain_name = lru_cache(maxsize=1024)(plain_name)
_constant = lru_cache(maxsize=1024)(lambda value: text(value) if isinstance(value, str) else number(value))


@dataclass(frozen=True)
class Formula:
    """A tree, and the cell that it was written for. Its copies share it."""

    tree: Any
    row: int
    column: int

    @cached_property
    def moving(self) -> list[Reference] | None:
        """The cells that differ from copy to copy. None unless all its copies can be worked out as one array."""
        found: list[Reference] = []
        nodes = [self.tree]
        while nodes:
            node = nodes.pop()
            if isinstance(node, Call) and _plain_name(node.name) in _SIDE_BY_SIDE:
                nodes += node.arguments
            elif isinstance(node, Reference) and len(node.corners) == 1:
                found += [] if _is_fixed(node) else [node]
            elif isinstance(node, Call):
                if _plain_name(node.name) not in ("SUM", "MAX", "SUMPRODUCT") or not all(
                    map(_is_fixed, node.arguments)
                ):
                    return None
            elif isinstance(node, Reference) or (isinstance(node, Token) and node.kind != "name"):
                return None
        return list(dict.fromkeys(found))

    def cells_at(self, reference: Reference, copies: list[Address]) -> list[Address]:
        """Where one of its references to a cell points from each of these copies, which are on one sheet."""
        sheet, row, column = reference.area(copies[0][0])[:3]
        down, along = int(not reference.corners[0].row_anchor), int(not reference.corners[0].column_anchor)
        row, column = row - down * self.row, column - along * self.column
        return [(sheet, row + down * at[1], column + along * at[2]) for at in copies]

    @classmethod
    def of(cls, written: str, row: int, column: int) -> "Formula":
        # An argument that is left out counts as 0.
        written = re.sub(r'("[^"]*")|,(?=\s*[,)])', lambda found: found[1] or ",0", written)
        return cls(parsed(written, lambda leaf: leaf), row, column)


def _is_fixed(node: Any) -> bool:
    return isinstance(node, Reference) and all(each.row_anchor and each.column_anchor for each in node.corners)


@dataclass(frozen=True)
class BetaCall:
    function: str
    shapes: tuple[Array, Array]


@dataclass
class Evaluation:
    """`read` gives an area's values. What the formula read, drew or asked of a beta distribution is noted."""

    book: Spreadsheet
    at: Address
    formula: Formula
    read: Callable[[Area], Operand]
    areas: list[Area] = field(default_factory=list)
    betas: list[BetaCall] = field(default_factory=list)
    is_random: bool = False
    has_intersected: bool = False
    variables: dict[str | Reference, Operand] = field(default_factory=dict)
    """LET's, or what each moving reference gives in many copies at once."""

    def value(self, node: Any, spread: bool) -> Operand:
        """Outside an array formula (`spread`), a range where one value belongs gives its cell in this row or column."""
        if isinstance(node, float | str):
            return _constant(node)
        if isinstance(node, Reference) and node in self.variables:
            return self.variables[node]
        if area := self._area(node):
            return self._cells(area if spread else self._intersection(area))
        if isinstance(node, Call):
            return self._call(_plain_name(node.name), node.arguments, spread)
        if node.kind == "error":
            return ERROR
        if node.text.upper() in ("TRUE", "FALSE"):
            return _constant(float(node.text.upper() == "TRUE"))
        if node.text.lower() in self.variables:
            return self.variables[node.text.lower()]
        if definition := self._definition(node.text):
            return self.value(Formula.of(definition, 1, 1).tree, True)
        raise Unsupported

    def _cells(self, area: Area | None) -> Operand:
        if area is None:
            return ERROR
        if area.sheet not in self.book.sheets:
            raise Unsupported
        self.areas.append(area)
        return self.read(area)

    def _intersection(self, area: Area) -> Area | None:
        if area.rows == area.columns == 1:
            return area
        self.has_intersected = True
        row = area.row if area.rows == 1 else self.at[1]
        column = area.column if area.columns == 1 else self.at[2]
        cell = Area(area.sheet, row, column)
        return cell if cell.overlaps(area) else None

    def _call(self, name: str, nodes: tuple[Any, ...], spread: bool) -> Operand:
        if name in functions.OF_RANGES:
            inside = spread or name in functions.OF_ARRAYS
            ranges = [self._cells(area) if (area := self._area(node)) else self.value(node, inside) for node in nodes]
            return functions.OF_RANGES[name](*ranges)
        if name not in functions.ARITHMETIC and name not in functions.CELL_BY_CELL:
            return self._special(name, nodes, spread)
        operands = [self.value(node, spread) for node in nodes]
        if spread and operands and np.broadcast(*(each.numbers for each in operands)).size > MOST_NUMBERS:
            raise Unsupported
        if name in functions.CELL_BY_CELL:
            return functions.CELL_BY_CELL[name](*operands)
        if name in ("BETADIST", "BETAINV"):
            self.betas.append(BetaCall(name, (operands[1].numbers, operands[2].numbers)))
        numbers = functions.ARITHMETIC[name](*[each.numbers for each in operands])
        return Operand(numbers + 0 * numbers)  # Infinity is an error too.

    def _special(self, name: str, nodes: tuple[Any, ...], spread: bool) -> Operand:
        if name == "RAND":
            self.is_random = True
            return number(random.Random(f"{self.at} {len(self.betas)}").random())
        if name == "SINGLE":
            return self.value(nodes[0], False)
        if name == "LET":
            for variable, node in zip(nodes[:-1:2], nodes[1::2], strict=True):
                self.variables[variable.text.lower()] = self.value(node, True)
            return self.value(nodes[-1], True)
        if name in ("ROW", "COLUMN") and (area := self._area(nodes[0]) if nodes else Area(*self.at)):
            rows, columns = (area.rows, area.columns) if spread else (1, 1)
            if name == "ROW":
                return Operand(area.row + functions.counting(rows, 1))
            return Operand(area.column + functions.counting(1, columns))
        raise Unsupported

    def _area(self, node: Any) -> Area | None:
        """The cells that this stands for, if it stands for cells."""
        if isinstance(node, Reference):
            return self._moved(node)
        if isinstance(node, Token):
            if node.kind == "structured" or node.text.lower() in self.book.excel_tables:
                return self._structured(node.text.lower())
            return area_of(self._definition(node.text))
        if not isinstance(node, Call) or node.name not in ("ANCHORARRAY", "OFFSET", "INDIRECT"):
            return None
        if node.name == "INDIRECT":
            return next(areas_in(self.value(node.arguments[0], False).words().item(), self.at[0]))
        if (start := self._area(node.arguments[0])) is None:
            raise Unsupported
        if node.name == "ANCHORARRAY":
            return self.book.arrays[start[:3]]
        down, along, *size = (self.value(each, False).whole() for each in node.arguments[1:])
        return Area(start.sheet, start.row + down, start.column + along, *size, *start[3 + len(size) :])

    def _moved(self, reference: Reference) -> Area:
        if len(reference.corners) == 1:
            return Area(*self.formula.cells_at(reference, [self.at])[0])
        down, along = self.at[1] - self.formula.row, self.at[2] - self.formula.column
        corners = ":".join(corner.moved(down, along) for corner in reference.corners)
        return next(areas_in(corners, reference.area(self.at[0]).sheet))

    def _definition(self, name: str) -> str:
        sheet, _, name = name.rpartition("!")
        local = self.book.local_names.get((sheet.strip("'") or self.at[0], name.lower()))
        return local or self.book.names.get(name.lower(), "")

    def _structured(self, written: str) -> Area:
        """A reference into an Excel table, such as Models[[#This Row],[Prior]]."""
        name, _, inside = written.partition("[")
        tables = self.book.excel_tables
        table = tables[name] if name else next(each for each in tables.values() if each.body.overlaps(Area(*self.at)))
        parts = [part.lstrip("@") for part in re.findall(r"\[([^\[\]]*)\]", "[" + inside)]
        named = [table.headers.index(part.replace("'", "")) for part in parts if part and not part.startswith("#")]
        area = table.body
        if named:
            area = area._replace(column=area.column + named[0], columns=named[-1] - named[0] + 1)
        if "#this row" in parts or inside.startswith("@"):
            return area._replace(row=self.at[1], rows=1)
        if "#totals" in parts:
            return area._replace(row=area.last_row + 1, rows=1)
        if "#all" in parts or "#headers" in parts:
            raise Unsupported
        return area
