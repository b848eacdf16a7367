"""Hold each cell of a workbook of ours against its map: first what it holds, then the value stored with it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourslices.auditing.findings import differs
from fourslices.auditing.own.compute import block_value
from fourslices.auditing.own.formulas import Formulas, keys_read, split_if
from fourslices.auditing.own.rewritten import rewritten_value, same_arithmetic
from fourslices.files.spreadsheet import Cell, ErrorValue, Spreadsheet
from fourslices.formula.expression import Array, Block
from fourslices.output.summary import TABLES
from fourslices.output.workbook.inputs import stored_in
from fourslices.output.workbook.map import Line

EDITS = ("typed-over", "changed-formula", "empty-cell")
_NO_SIZE = ("seed", "prior_weights")
_NUDGES = 12
_MOST_PATCHES = 8
_SAVED_AS_ZERO = 1e-10
"""Google Sheets stores a result below this as 0, as an .xls file does a blank one."""
_FINEST = 1e-19
"""LibreOffice stores 20 decimals in an .ods file."""


@dataclass(frozen=True, eq=False)
class Fault:
    kind: str
    line: Line
    mask: Array
    is_right_now: bool = False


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
    _lines: list[Line] = field(default_factory=list)
    _fixed: dict[str, Array] = field(default_factory=dict)
    """The blocks that no input can change."""
    _with_gaps: set[str] = field(default_factory=set)
    """The blocks whose stored values give no basis for those that read them."""

    def __post_init__(self) -> None:
        sizes = [value.max() for key, value in self.right.items() if value.dtype == float and key not in _NO_SIZE]
        # Programs' beta functions drift apart as the counts, a prior's shapes or the planned size grow.
        self.tolerance = 1e-4 if any(size > 1e6 for size in sizes) else 1e-7

    def faults(self, line: Line) -> list[Fault]:
        """Find the faults in one block. Lines must come in the order of working."""
        self._lines.append(line)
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
        if line.key in self.right and not line.is_input and self._fixed.keys() >= set(keys_read(line)):
            self._fixed[line.key] = self.right[line.key]
        if line.key in self.right and _has_gaps(cells, stored, self.right[line.key]):
            self._with_gaps.add(line.key)
        return [
            Fault(kind, line, patch, self._is_right_now(kind, line, patch))
            for kind, mask in kinds.items()
            if mask.any()
            for patch in _patches(mask)
        ]

    def _formula_faults(self, line: Line, cells: list[Cell]) -> dict[str, Array]:
        right = block_value(self.formulas, line, self.right, self.today.get(line.key))
        if right is not None:
            self.right[line.key] = right
        held = np.array([cell.value is not None for cell in cells]).reshape(line.shape)
        kinds = {}
        intact = np.ones(line.shape, bool)
        if self.book.formulas_read:
            typed = np.array([cell.formula is None for cell in cells]).reshape(line.shape)
            changed = self._changed(line, [cell.formula for cell in cells])
            if right is not None and changed.any():
                changed &= ~same_arithmetic(self.formulas, self._lines, self.right)
            kinds = {"typed-over": typed & held, "empty-cell": typed & ~held, "changed-formula": changed}
            intact = ~typed & ~changed
        if right is None:
            self.uncomputed += len(cells)
            return kinds
        if not line.is_text:
            self.unstored += int((intact & ~held & ~np.isnan(right)).sum())
        errors = np.array([isinstance(cell.value, ErrorValue) for cell in cells]).reshape(line.shape)
        if (bad := self._unexplained(line, intact & held, errors)).any():
            kinds |= {
                "error-cell": bad & errors,
                "stale-value" if self.book.formulas_read else "wrong-value": bad & ~errors,
            }
        return kinds

    def _changed(self, line: Line, found: list[str | None]) -> Array:
        """The cells with another formula. Where an IF's test holds on fixed numbers, its first branch will do."""
        changed = self.formulas.changed(line, found)
        if changed.any() and (parts := split_if(line)):
            test, branch = parts
            if (holds := block_value(self.formulas, test, self._fixed, None)) is not None:
                changed &= (holds != 1) | self.formulas.changed(branch, found)
        return changed

    def _unexplained(self, line: Line, among: Array, errors: Array) -> Array:
        """The stored values that follow neither from the inputs nor from the stored cells that they read.

        So a fault is not reported again downstream, and another program's rounding does not pile up.
        """
        stored = self.stored[line.key]
        suspect: Array = among & (errors | self.unequal(line, stored, self.right[line.key]))
        if not suspect.any():
            return suspect
        read = {key: self.stored[key] for key in keys_read(line)}
        local = block_value(self.formulas, line, read, self.today.get(line.key))
        if local is None or self.misnamed & read.keys():
            return np.zeros(line.shape, bool)
        if self._with_gaps & read.keys():
            suspect &= False if line.is_text else np.isfinite(local) & np.isfinite(stored)
        suspect &= errors | self.unequal(line, stored, local)
        return suspect & (errors | ~self._within_rounding(line, read)) if suspect.any() else suspect

    def _within_rounding(self, line: Line, read: Mapping[str, Array]) -> Array:
        """Where another program's last digits could have given the stored value, as they do at a tie."""
        stored = self.stored[line.key]
        nudged = ({key: _nudged(value, nudge) for key, value in read.items()} for nudge in range(1, _NUDGES))
        tries = (block_value(self.formulas, line, each, self.today.get(line.key)) for each in nudged)
        values = [value for value in tries if value is not None]
        within: Array = np.any([~self.unequal(line, stored, value) for value in values], axis=0)
        if values and not line.is_text:
            within |= (np.min(values, axis=0) <= stored) & (stored <= np.max(values, axis=0))
        return within

    def unequal(self, line: Line, stored: Array, right: Array) -> Array:
        """Beyond what programs may differ by. Only the slices are free of subtractions that cancel."""
        if not (unequal := np.asarray(stored != right)).any():
            return unequal
        if line.is_text:
            return np.vectorize(lambda first, second: _wording(first) != _wording(second))(stored, right)  # type: ignore[no-any-return]
        absolute = _FINEST if line.key in TABLES else self.tolerance / 100
        saved_as_zero = (stored == 0) & ((abs(right) < _SAVED_AS_ZERO) | np.isnan(right))
        return np.asarray(differs(stored, right, self.tolerance, absolute) & ~saved_as_zero)

    def _is_right_now(self, kind: str, line: Line, mask: Array) -> bool:
        """Whether edited cells, with all else right, come to what belongs there."""
        if kind not in EDITS or line.key not in self.right:
            return False
        right, actual = self.right[line.key], self.stored[line.key].copy()
        if kind == "changed-formula":
            actual = rewritten_value(self.formulas, line, self.right)
        if line.is_text:
            return not self.unequal(line, actual, right)[mask].any()
        if kind == "empty-cell":
            actual[~np.isnan(right)] = 0
        elif np.isnan(actual[mask]).any():
            return False
        return not differs(actual, right, self.tolerance)[mask].any()


def _nudged(value: Array, nudge: int) -> Array:
    """Change the tenth digit, which is the last that every program stores. Whole or equal numbers stay so."""
    if value.dtype == object:
        return value
    return np.where(value % 1 == 0, value, value * (1 + 1e-9 * np.sin(1e6 * nudge * np.frexp(value)[0])))


def _patches(mask: Array) -> list[Array]:
    """Split a mask into touching groups of cells. Many scattered groups are one fault, so they stay together."""
    from scipy.ndimage import label

    labels, count = label(mask)
    return [mask] if count > _MOST_PATCHES else [labels == number for number in range(1, count + 1)]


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
