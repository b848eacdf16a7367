"""Evaluate other people's formulas with IronCalc. It is handed cells, never a file, so it can follow no link."""

import contextlib
from collections.abc import Mapping

import ironcalc

from fourslices.xlsx.read import ErrorValue, Rows, Value
from fourslices.xlsx.references import areas_in

Address = tuple[str, int, int]
_LARGEST_RANGE = 2_000_000
_OWN_FAILURES = ("#NAME?", "#N/IMPL!", "#ERROR!")


class Engine:
    """`refused` holds the formulas that it does not run: their stored values stand in for them."""

    def __init__(self, sheets: Mapping[str, Rows], names: Mapping[str, str]) -> None:
        self._model = ironcalc.create("audit")
        self._numbers = {name: number for number, name in enumerate(sheets)}
        self.refused: set[Address] = set()
        # A sheet cannot take a name that another still has, so all get spare names first.
        for number in self._numbers.values():
            if number:
                self._model.new_sheet()
            with contextlib.suppress(ironcalc.WorkbookError):
                self._model.rename_sheet(number, f"~{number}")
        for name, number in self._numbers.items():
            with contextlib.suppress(ironcalc.WorkbookError):
                self._model.rename_sheet(number, name)
        for name, formula in names.items():
            with contextlib.suppress(ironcalc.WorkbookError):
                self._model.new_defined_name(name, None, formula)
        for sheet, rows in sheets.items():
            for row, cells in rows.items():
                for column, cell in cells.items():
                    self.put((sheet, row, column), *cell)

    def put(self, address: Address, value: Value, formula: str | None = None) -> None:
        sheet, row, column = address
        at = self._numbers[sheet], row, column
        with contextlib.suppress(ironcalc.WorkbookError, OverflowError):
            if formula and _is_safe(formula):
                self._model.update_cell_with_formula(*at, "=" + formula)
                return
            if formula:
                self.refused.add(address)
            if isinstance(value, float):
                self._model.update_cell_with_number(*at, value)
            elif value is None or isinstance(value, ErrorValue) or value in ("TRUE", "FALSE"):
                self._model.set_user_input(*at, value or "")
            else:
                self._model.update_cell_with_text(*at, value)

    def evaluate(self) -> None:
        self._model.evaluate()

    def value(self, address: Address) -> Value:
        """None where the engine itself is at a loss."""
        try:
            value = self._model.get_cell_value(self._numbers[address[0]], address[1], address[2])
        except (ironcalc.WorkbookError, OverflowError):
            return None
        if isinstance(value, str):
            return None if value in _OWN_FAILURES else ErrorValue(value) if value.startswith("#") else value
        return None if value is None else float(value)


def _is_safe(formula: str) -> bool:
    huge = ":" in formula and any(area.rows * area.columns > _LARGEST_RANGE for area in areas_in(formula, ""))
    # IronCalc's inverse distributions can loop for ever on large shapes.
    inverse = "INV(" in formula.upper()
    return not huge and not inverse and "[" not in formula and len(formula) <= 8192 and formula.count("(") <= 200
