"""Hold each cell of a workbook of ours against its map: first what it holds, then the value stored with it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourslices.auditing.findings import differs, patches
from fourslices.auditing.own.compute import block_value, computed
from fourslices.auditing.own.formulas import Formulas, keys_read
from fourslices.formula.expression import Array, Block
from fourslices.report.summary import TABLES
from fourslices.workbook.inputs import stored_in
from fourslices.xlsx.map import Line
from fourslices.xlsx.read import Cell, ErrorValue, Spreadsheet
from fourslices.xlsx.sheet import Area

_MOST_COMPUTED = 500
_LARGEST_RANGE = 300_000
_SAVED_AS_ZERO = 1e-10
"""Google Sheets stores a result below this as 0."""
_FINEST = 1e-19
"""LibreOffice stores 20 decimals in an .ods file."""


@dataclass(frozen=True, eq=False)
class Fault:
    kind: str
    line: Line
    mask: Array

    @property
    def first(self) -> tuple[int, int]:
        row, column = np.argwhere(self.mask)[0].tolist()
        return row, column


@dataclass
class Inspection:
    book: Spreadsheet
    formulas: Formulas
    today: Mapping[str, Block]
    right: dict[str, Array]
    """What each block would hold if all were mended. It starts with the inputs, if they are valid."""
    misnamed: set[str]
    stored: dict[str, Array] = field(default_factory=dict)
    unstored: int = 0
    uncomputed: int = 0
    _with_gaps: set[str] = field(default_factory=set)
    """The blocks whose stored values give no basis for those that read them."""

    def __post_init__(self) -> None:
        trials = [value.max() for key, value in self.right.items() if "trials" in key]
        # Programs' beta functions drift apart as the counts grow.
        self.tolerance = 1e-4 if any(count > 1e6 for count in trials) else 1e-7

    def faults(self, line: Line) -> Iterator[Fault]:
        """Lines must come in the order of working."""
        cells = list(self.book.cells(self.formulas.areas[line.key]))
        stored = self.stored[line.key] = stored_in(line, cells)
        if line.is_formula:
            kinds = self._formula_faults(line, [cell for row in cells for cell in row])
        else:
            if not line.is_input:
                self.right[line.key] = line.numbers()
            kinds = {}
            if line.key in self.right and not line.is_text:
                kinds["changed-constant"] = differs(stored, self.right[line.key], 1e-9, 1e-15)
        if line.key in self.right and _has_gaps(cells, stored, self.right[line.key]):
            self._with_gaps.add(line.key)
        return (Fault(kind, line, patch) for kind, mask in kinds.items() for patch in patches(mask))

    def _formula_faults(self, line: Line, cells: list[Cell]) -> dict[str, Array]:
        held = np.array([cell.value is not None for cell in cells]).reshape(line.shape)
        kinds = {}
        intact = np.ones(line.shape, bool)
        if self.book.formulas_read:
            typed = np.array([cell.formula is None for cell in cells]).reshape(line.shape)
            changed = self.formulas.changed(line, [cell.formula for cell in cells])
            kinds = {"typed-over": typed & held, "empty-cell": typed & ~held, "changed-formula": changed}
            intact = ~typed & ~changed
        right = block_value(line, self.right, self.today.get(line.key))
        if right is None:
            self.uncomputed += len(cells)
            return kinds
        self.right[line.key] = right
        if not line.is_text:
            self.unstored += int((intact & ~held & ~np.isnan(right)).sum())
        errors = np.array([isinstance(cell.value, ErrorValue) for cell in cells]).reshape(line.shape)
        if (bad := self._unexplained(line, intact & held, errors)).any():
            kinds |= {
                "error-cell": bad & errors,
                "stale-value" if self.book.formulas_read else "wrong-value": bad & ~errors,
            }
        return kinds

    def _unexplained(self, line: Line, among: Array, errors: Array) -> Array:
        """The stored values that follow neither from the inputs nor from the stored cells that they read.

        So a fault is not reported again downstream, and another program's rounding does not pile up.
        """
        stored = self.stored[line.key]
        suspect: Array = among & (errors | self.unequal(line, stored, self.right[line.key]))
        if not suspect.any():
            return suspect
        read = {key: self.stored[key] for key in keys_read(line)}
        local = block_value(line, read, self.today.get(line.key))
        if local is None or self.misnamed & read.keys():
            return np.zeros(line.shape, bool)
        if self._with_gaps & read.keys():
            suspect &= False if line.is_text else np.isfinite(local) & np.isfinite(stored)
        return np.asarray(suspect & (errors | self.unequal(line, stored, local)))

    def unequal(self, line: Line, stored: Array, right: Array) -> Array:
        """Beyond what programs may differ by. Only the slices are free of subtractions that cancel."""
        if line.is_text:
            return np.vectorize(lambda first, second: _wording(first) != _wording(second))(stored, right)  # type: ignore[no-any-return]
        absolute = _FINEST if line.key in TABLES else self.tolerance / 100
        saved_as_zero = (stored == 0) & (abs(right) < _SAVED_AS_ZERO)
        return np.asarray(differs(stored, right, self.tolerance, absolute) & ~saved_as_zero)

    def gives_right_values(self, fault: Fault) -> bool:
        """Whether the faulty cells, with all else right, come to what belongs there."""
        line, right = fault.line, self.right[fault.line.key]
        actual = self.stored[line.key].copy()
        if fault.kind == "typed-over" and not line.is_text and np.isnan(actual[fault.mask]).any():
            return False
        if fault.kind == "empty-cell" and not line.is_text:
            actual[~np.isnan(right)] = 0
        if fault.kind == "changed-formula":
            area = self.formulas.areas[line.key]
            places = np.argwhere(fault.mask).tolist()
            actual = right.copy()
            for row, column in places[:: 1 + len(places) // _MOST_COMPUTED]:
                value = self.cell_value(area.sheet, area.row + row, area.column + column)
                fits = value is not None and isinstance(value, str) == line.is_text
                actual[row, column] = value if fits else self.stored[line.key][row, column]
        unequal = self.unequal(line, actual, right) if line.is_text else differs(actual, right, self.tolerance)
        return not unequal[fault.mask].any()

    def cell_value(self, sheet: str, row: int, column: int) -> Any:
        """What a cell's own formula gives when all else is right, or None if that is not known."""
        formula = self.book.cell(sheet, row, column).formula or ""
        value = computed(formula, lambda token: self._right_in(self.formulas.resolve(token, sheet)), is_number=False)
        return None if value is None else value.item()

    def _right_in(self, read: object) -> Array:
        if not isinstance(read, Area) or read.rows * read.columns > _LARGEST_RANGE:
            raise LookupError(read)
        for key, area in self.formulas.areas.items():
            if key in self.right and area.overlaps(read):
                down, along = read.row - area.row, read.column - area.column
                if min(down, along) >= 0 and read.last_row <= area.last_row and read.last_column <= area.last_column:
                    return self.right[key][None, None, down : down + read.rows, along : along + read.columns]
        cells = list(self.book.cells(read))
        if any(cell.formula and cell.value is None for row in cells for cell in row):
            raise LookupError(read)
        return np.array([[[[cell.value or 0.0 for cell in row] for row in cells]]], float)


def _has_gaps(cells: list[list[Cell]], stored: Array, right: Array) -> bool:
    if stored.dtype != object and not (missing := np.isnan(stored)).any():
        return False
    has_errors = any(isinstance(cell.value, ErrorValue) for row in cells for cell in row)
    return has_errors or (stored.dtype != object and bool((missing & ~np.isnan(right)).any()))


def _wording(text: Any) -> list[str]:
    """Each program and locale spells a number its own way."""
    plain = re.sub(r"(?<=\d)[,\u00a0\u202f'](?=\d)", ".", str(text).replace("−", "-").strip())
    parts = re.split(r"(\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)", plain)
    return [f"{float(part):.10g}" if at % 2 else part for at, part in enumerate(parts)]
