"""Hold each cell of a workbook of ours against the model: first what it holds, then the value stored with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourslices.auditing.engine import Engine
from fourslices.auditing.findings import differs, patches
from fourslices.formula.expression import Array, Block, Values
from fourslices.model.slices import SLICES
from fourslices.xlsx.formulas import Pattern
from fourslices.xlsx.read import Cell, ErrorValue, Rows, Spreadsheet, Value
from fourslices.xlsx.sheet import Area
from fourslices.xlsx.tokens import same_formula, tokens

_MOST_EVALUATED = 30


@dataclass
class Fault:
    kind: str
    block: Block
    mask: Array
    actual: Array
    """The block's values, as far as they are known."""
    cell: Cell
    formula: str
    """What the first of its cells holds, and the formula that belongs there."""

    @property
    def first(self) -> tuple[int, int]:
        row, column = np.argwhere(self.mask)[0].tolist()
        return row, column


@dataclass
class Inspection:
    book: Spreadsheet
    areas: dict[str, Area]
    right: Values | None
    """None while the inputs are invalid."""
    stored: dict[str, Array] = field(default_factory=dict)
    cells: int = 0
    unstored: int = 0

    def faults(self, block: Block) -> Iterator[Fault]:
        """Blocks must come in the order of working."""
        area = self.areas[block.key]
        cells = list(self.book.cells(area))
        self.cells += area.rows * area.columns
        stored = self.stored[block.key] = _array(block, [[cell.value for cell in row] for row in cells])
        kinds: dict[str, Array] = {}

        def mark(kind: str, row: int, column: int) -> None:
            if kind not in kinds:
                kinds[kind] = np.zeros(block.shape, bool)
            kinds[kind][row, column] = True

        if block.source is None:
            if self.right is not None:
                kinds["changed-constant"] = differs(stored, self.right.of(block), 1e-12)
            pattern = None
        else:
            pattern = Pattern(block, self.areas)
            across = "\0".join(pattern.across())
            for row, line in enumerate(cells):
                for column, (cell, formula) in enumerate(
                    zip(line, pattern.in_row(across, row).split("\0"), strict=True)
                ):
                    if cell.formula is None:
                        mark("empty-cell" if cell.value is None else "typed-over", row, column)
                    elif cell.formula != formula and not same_formula(cell.formula, formula, area.sheet, self.book):
                        mark("changed-formula", row, column)
            kinds |= self._bad_values(block, cells, ~sum(kinds.values(), np.zeros(block.shape, bool)))
        for kind, mask in kinds.items():
            for patch in patches(mask):
                row, column = np.argwhere(patch)[0].tolist()
                formula = pattern.in_row(pattern.across()[column], row) if pattern else ""
                actual = self._evaluated(block, cells, patch) if kind == "changed-formula" else stored
                yield Fault(kind, block, patch, actual, cells[row][column], formula)

    def _bad_values(self, block: Block, cells: list[list[Cell]], intact: Array) -> dict[str, Array]:
        """A stored value is stale only if it follows neither from the inputs nor from the stored cells that it reads.

        So a fault is not reported again downstream, and another program's rounding does not pile up.
        """
        if self.right is None or block.source is None:
            return {}
        held = np.array([[cell.value is not None for cell in row] for row in cells])
        self.unstored += int((intact & ~held).sum()) * (block.kind != "text")
        stored, right = self.stored[block.key], self.right.of(block)
        suspect = intact & held & self.unequal(block, stored, right)
        if not suspect.any():
            return {}
        read = {each.key: self.stored.get(each.key, self.right.of(each)) for each in block.source.blocks()}
        local = Values(self.right.blocks, read).of(block)
        if any(
            each.dtype != object and np.isnan(each).any() for key, each in read.items() if key in self.stored
        ) or any(isinstance(text, ErrorValue) for each in read.values() if each.dtype == object for text in each.flat):
            suspect &= False if block.kind == "text" else np.isfinite(local) & np.isfinite(stored)
        suspect &= self.unequal(block, stored, local)
        errors = np.array([[isinstance(cell.value, ErrorValue) for cell in row] for row in cells])
        return {"error-cell": suspect & errors, "stale-value": suspect & ~errors}

    def unequal(self, block: Block, first: Array, second: Array) -> Array:
        if block.kind == "text":
            return np.asarray(_wording(first.item()) != _wording(second.item())).reshape(1, 1)
        assert self.right is not None
        # Programs' beta functions drift apart as the counts grow.
        loose = 1000 if max(self.right.item(f"{role}_trials") for role in ("treatment", "control")) > 1e6 else 1
        return differs(
            first, second, 1e-7 * loose, 1e-300 if block.kind in (*SLICES, "group", "term") else 1e-9 * loose
        )

    def _evaluated(self, block: Block, cells: list[list[Cell]], patch: Array) -> Array:
        """What the changed formulas give when all else is right."""
        area, actual = self.areas[block.key], self.stored[block.key].copy()
        places = np.argwhere(patch).tolist()
        if self.right is None:
            return actual
        sheets: dict[str, Rows] = {name: {} for name in self.book.sheets}
        step = max(1, len(places) // _MOST_EVALUATED) if len(places) > 2500 else 1
        formulas = {
            (area.sheet, area.row + row, area.column + column): cells[row][column].formula or ""
            for row, column in places[::step]
        }
        for read in {
            each for text in formulas.values() for each in tokens(text, area.sheet, self.book) if isinstance(each, Area)
        }:
            self._copy(read, sheets)
        for (sheet, row, column), text in formulas.items():
            sheets[sheet].setdefault(row, {})[column] = Cell(None, text)
        engine = Engine(
            sheets,
            {
                name: text
                for name, text in self.book.names.items()
                if any(name in each.lower() for each in formulas.values())
            },
        )
        engine.evaluate()
        if step > 1:
            actual[patch] = self.right.of(block)[patch]
        for address in formulas:
            if (value := engine.value(address)) is not None:
                actual[address[1] - area.row, address[2] - area.column] = _array(block, [[value]]).item()
        return actual

    def _copy(self, read: Area, sheets: dict[str, Rows]) -> None:
        assert self.right is not None
        here = {key: area for key, area in self.areas.items() if area.overlaps(read) and key in self.right}
        for sheet, row, column in self.book.filled(read):
            value = self.book.cell(sheet, row, column).value
            for key, area in here.items():
                if area.overlaps(Area(sheet, row, column)):
                    value = self.right[key][row - area.row, column - area.column]
            sheets[sheet].setdefault(row, {})[column] = Cell(value)


def _array(block: Block, values: list[list[Value]]) -> Array:
    if block.kind == "text":
        return np.array([["" if value is None else value for value in row] for row in values], object)
    return np.array([[value if isinstance(value, float) else np.nan for value in row] for row in values])


def _wording(text: Any) -> list[str]:
    """Each program and locale spells a number its own way."""
    parts = re.split(r"(\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?)", str(text).replace("−", "-").strip())
    return [f"{float(part.replace(',', '.')):.10g}" if at % 2 else part for at, part in enumerate(parts)]
