"""Hold each cell of a workbook of ours against its map: first what it holds, then the value stored with it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourslices.auditing.findings import Finding, differs
from fourslices.auditing.own.compute import block_value, same_arithmetic, worked_out
from fourslices.auditing.own.describe import described
from fourslices.auditing.own.formulas import Formulas, keys_read, split_if
from fourslices.files.spreadsheet import Cell, ErrorValue
from fourslices.formula.expression import Array, Block, BlockValues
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


@dataclass
class Inspection:
    """Goes through the blocks in the order of working, and keeps what each stores and should hold."""

    formulas: Formulas
    today: Mapping[str, Block]
    right: BlockValues
    """What each block would hold if all were mended. It starts with the inputs, if they are valid."""
    unsound: set[str]
    """The blocks whose stored values give no basis for those that read them. It starts with the misnamed ones."""
    stored: BlockValues = field(default_factory=dict)
    _lines: list[Line] = field(default_factory=list)
    _fixed: BlockValues = field(default_factory=dict)
    """The blocks that no input can change."""

    def __post_init__(self) -> None:
        sizes = [value.max() for key, value in self.right.items() if value.dtype == float and key not in _NO_SIZE]
        # Programs' beta functions drift apart as the counts, a prior's shapes or the planned size grow.
        self.tolerance = 1e-4 if any(size > 1e6 for size in sizes) else 1e-7

    def faults(self, line: Line) -> list[Finding]:
        """Find the faults in one block. Lines must come in the order of working."""
        self._lines.append(line)
        cells = list(self.formulas.book.cells(self.formulas.areas[line.key]))
        stored = self.stored[line.key] = stored_in(line, cells)
        kinds = {}
        if line.is_formula:
            kinds = self._formula_faults(line, [cell for row in cells for cell in row])
        elif not line.is_input:
            self.right[line.key] = line.numbers()
        right = self.right.get(line.key, np.full(line.shape, np.nan))
        if line.key in self.right:
            if not (line.is_formula or line.is_text):
                changed = differs(stored, right, 1e-9, 1e-15)
                kinds["reseeded" if line.is_input and changed.mean() > 0.9 else "changed-constant"] = changed
            if not line.is_input and self._fixed.keys() >= set(keys_read(line)):
                self._fixed[line.key] = right
            if not line.is_text and (np.isnan(stored) & ~np.isnan(right)).any():
                self.unsound.add(line.key)
        return [
            described(self.formulas, line, kind, patch, right, is_right_now=self._is_right_now(kind, line, patch))
            for kind, mask in kinds.items()
            if mask.any()
            for patch in _patches(mask)
        ]

    def _formula_faults(self, line: Line, cells: list[Cell]) -> dict[str, Array]:
        """The cells that have each kind of fault."""
        has_formulas = self.formulas.book.formulas_read
        marks = [
            (value is not None, has_formulas and formula is None, isinstance(value, ErrorValue))
            for value, formula in cells
        ]
        held, typed, errors = np.transpose(marks).reshape(3, *line.shape)
        changed = self.formulas.changed(line)
        if changed.any() and (parts := split_if(line)):
            # Where an IF's test holds on fixed numbers, its first branch will do.
            test, branch = parts
            if (holds := block_value(self.formulas, test, self._fixed)) is not None:
                changed &= (holds != 1) | self.formulas.changed(branch)
        kinds = {"typed-over": typed & held, "empty-cell": typed & ~held, "changed-formula": changed}
        if (right := block_value(self.formulas, line, self.right, self.today.get(line.key))) is None:
            return kinds
        self.right[line.key] = right
        if changed.any():
            changed &= ~same_arithmetic(self.formulas, self._lines, self.right, cells)
        if errors.any():
            self.unsound.add(line.key)
        if self.unsound.isdisjoint(keys_read(line)):
            intact = held & ~typed & ~changed
            kinds["error-cell"] = intact & errors
            kinds["stale-value" if has_formulas else "wrong-value"] = self._stale(line, intact & ~errors)
        return kinds

    def _stale(self, line: Line, among: Array) -> Array:
        """The stored values that follow neither from the inputs nor from the stored cells that they read.

        So a fault is not reported again downstream, and another program's rounding does not pile up. Those cells'
        last digits are nudged as well, since they decide a tie.
        """
        stored, tries = self.stored[line.key], []
        among &= self._unequal(line, stored, self.right[line.key])
        for nudge in range(_NUDGES):
            if not among.any():
                return among
            read = {key: _nudged(self.stored[key], nudge) for key in keys_read(line)}
            value = block_value(self.formulas, line, read, self.today.get(line.key))
            tries.append(stored if value is None else value)
            among &= self._unequal(line, stored, tries[-1])
        return among if line.is_text else among & ~((np.min(tries, 0) <= stored) & (stored <= np.max(tries, 0)))

    def _unequal(self, line: Line, stored: Array, right: Array) -> Array:
        """Where they differ by more than programs may. Only the slices are free of subtractions that cancel."""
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
        right = self.right[line.key]
        actual = worked_out(self.formulas, line, self.right) if kind == "changed-formula" else self.stored[line.key]
        if line.is_text:
            return not self._unequal(line, actual, right)[mask].any()
        if kind == "empty-cell":
            actual = 0 * right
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


def _wording(text: Any) -> list[str]:
    """A text with its numbers in one spelling, since each program and locale has its own."""
    plain = re.sub(r"(?<=\d)[,\u00a0\u202f'](?=\d)", ".", str(text).replace("−", "-").strip())
    parts = re.split(r"(\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)", plain)
    return [f"{float(part):.10g}" if at % 2 else part for at, part in enumerate(parts)]
