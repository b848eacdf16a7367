"""Formulas that somebody has written another way: what they give, and whether it is the same arithmetic."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from fourslices.auditing.findings import Address
from fourslices.auditing.own.compute import block_value, computed
from fourslices.auditing.own.formulas import Formulas, keys_read
from fourslices.files.areas import Area
from fourslices.files.references import Token, lex
from fourslices.formula.expression import Array
from fourslices.output.workbook.map import Line

_ARITHMETIC = {*"+-*/^(),", "SUM", "SUMPRODUCT", "PRODUCT", "POWER", "EXP", "LN", "SQRT"}
_LARGEST_RANGE = 300_000
MOST_TRIED = 2000


def cell_value(formulas: Formulas, address: Address, read: Callable[[Area], Array]) -> Any:
    """What a cell's own formula gives, or None if that is not known. `read` raises LookupError to refuse an area."""

    def value_of(token: Any) -> Array:
        area = formulas.resolve(token, address[0])
        if not isinstance(area, Area) or area.rows * area.columns > _LARGEST_RANGE:
            raise LookupError(token)
        return read(area)[None, None]

    value = computed(formulas.book.cell(*address).formula or "", value_of, is_number=False)
    return None if value is None else value.item()


def stored_numbers(formulas: Formulas, area: Area) -> Array:
    """For an area that has no formula."""
    cells = list(formulas.book.cells(area))
    if any(cell.formula for row in cells for cell in row):
        raise LookupError(area)
    return np.array([[cell.value or 0.0 for cell in row] for row in cells], float)


class Rewritten:
    """Give it each line in the order of working: a formula may read only earlier blocks, so none is circular."""

    def __init__(self, formulas: Formulas, right: Mapping[str, Array]) -> None:
        self._formulas, self._right = formulas, right
        self._earlier: dict[str, Line] = {}
        self._trial: dict[str, Array] = {}
        self._random = np.random.default_rng(0)

    def follow(self, line: Line) -> None:
        self._earlier[line.key] = line

    def value(self, line: Line, row: int, column: int) -> Any:
        """What one of the block's cells gives when all else is right."""
        return self._value(line, row, column, self._right.__getitem__)

    def is_same_arithmetic(self, line: Line, row: int, column: int) -> bool:
        """Arithmetic that agrees on random numbers, as well as on the workbook's own, is an identity."""
        area = self._formulas.areas[line.key]
        formula = self._formulas.book.cell(area.sheet, area.row + row, area.column + column).formula or ""
        if line.is_text or not _is_arithmetic(formula) or not _is_arithmetic(line.pattern):
            return False
        pairs = (
            (self.value(line, row, column), self._right[line.key]),
            (self._value(line, row, column, lambda key: self._tried(self._earlier[key])), self._tried(line)),
        )
        return all(
            isinstance(value, float) and np.isclose(value, block[row, column], 1e-12, 0) for value, block in pairs
        )

    def _tried(self, line: Line) -> Array:
        """The block's value once every block that is more than arithmetic holds random numbers."""
        if line.key not in self._trial:
            value = None
            if line.is_formula and _is_arithmetic(line.pattern):
                value = block_value(line, {key: self._tried(self._earlier[key]) for key in keys_read(line)}, None)
            self._trial[line.key] = self._random.uniform(0.2, 0.8, line.shape) if value is None else value
        return self._trial[line.key]

    def _value(self, line: Line, row: int, column: int, values: Callable[[str], Array]) -> Any:
        def read(area: Area) -> Array:
            for key in self._earlier:
                block = self._formulas.areas[key]
                if block.overlaps(area):
                    down, along = area.row - block.row, area.column - block.column
                    part = values(key)[down : down + area.rows, along : along + area.columns]
                    if min(down, along) >= 0 and part.shape == (area.rows, area.columns):
                        return part
            raise LookupError(area)

        home = self._formulas.areas[line.key]
        return cell_value(self._formulas, (home.sheet, home.row + row, home.column + column), read)


def _is_arithmetic(formula: str) -> bool:
    tokens = (token for token in lex(formula) if isinstance(token, Token))
    return all(token.text in _ARITHMETIC for token in tokens if token.kind in ("sign", "function", "text", "error"))
