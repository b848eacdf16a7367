"""The sheets behind the slices: the difference, the curves, the simulation and the checks."""

from collections.abc import Iterable

from fourslices.formula.functions import IF
from fourslices.model.blocks import Model
from fourslices.model.inputs import UNIFORMS
from fourslices.report import plots, tables
from fourslices.workbook.answer_sheet import shown
from fourslices.xlsx.sheet import Area, Sheet


def _add_columns(sheet: Sheet, row: int, column: int, m: Model, keys: Iterable[str]) -> None:
    for at, key in enumerate(keys, column):
        sheet.text(row, at, m[key].label, "column")
        sheet.put(row + 1, at, m[key])


def _add_table(sheet: Sheet, row: int, m: Model, table: tables.Table) -> int:
    sheet.header(row, 1, table.title, *table.columns)
    for label, keys in table.rows:
        row += 1
        sheet.text(row, 1, label)
        for column, key in enumerate(keys, 2):
            assert key is not None
            sheet.put(row, column, m[key], "input" if m[key].is_input else "value")
    return row


def difference(m: Model) -> Sheet:
    sheet = Sheet("Difference", [16, 14, 17, 8, 3, 12], frozen=(5, 0))
    sheet.title(
        1,
        "The difference: treatment minus control",
        "The probability of each difference on the grid, and of at least that much.",
    )
    sheet.put(3, 1, m["difference_note"], "note")
    _add_columns(sheet, 5, 1, m, (*tables.DIFFERENCE, "difference_entry"))
    sheet.charts.append((plots.GRID_DIFFERENCE, Area(sheet.name, 6, 6, 20, 7)))
    if m["difference_values"].shape[0] > 45:
        sheet.breaks = None
    return sheet


def curves(m: Model, lines: int) -> Sheet:
    sheet = Sheet("Curves", [34, 18, 18, 3, 12])
    note = "With no grid, each proportion's posterior is a beta curve. The Integrals sheet compares the two."
    if m.design.prior == "testing":
        note = "These curves hold if the proportions differ. The first sheet's results also allow for equality."
    sheet.title(1, "The beta curves", note)
    sheet.heights[4] = 16 * lines
    row = _add_table(sheet, 5, m, tables.EACH_GROUP)
    for column, label in enumerate(m.pair("label"), 2):
        sheet.put(4, column, shown(label.key, label, "text"), "group_name")
    sheet.charts += zip(
        plots.CURVES, (Area(sheet.name, row + 2, 1, 19, 3), Area(sheet.name, row + 2, 5, 19, 6)), strict=True
    )
    return sheet


def simulation(m: Model) -> Sheet:
    sheet = Sheet("Simulation", [34, 18, 18, 14, 3, 12])
    sheet.title(1, "Simulation", f"{m.design.draws:,} pairs drawn from the two posteriors. The Draws sheet lists them.")
    row = _add_table(sheet, 4, m, tables.SIMULATION) + 2
    sheet.text(row, 1, "The differences, grouped", "heading")
    _add_columns(sheet, row, 2, m, (f"difference_bin_{part}" for part in ("from", "to", "counts")))
    second = row + 22
    areas = (4, 6, 26, 7), (second, 1, 17, 2), (second, 3, 17, 5), (second, 8, 17, 5)
    sheet.charts += zip(plots.SIMULATED, (Area(sheet.name, *area) for area in areas), strict=True)
    return sheet


def draws(m: Model) -> Sheet:
    sheet = Sheet("Draws", [18], frozen=(5, 0), breaks=None)
    sheet.title(1, "The draws", "Each is the posterior's quantile at a stored random number.")
    sheet.text(3, 1, "Made with seed", "note")
    sheet.put(3, 2, m["seed"])
    sheet.heights[5] = 32
    keys = ("treatment_draws", "control_draws", "difference_draws", *UNIFORMS)
    _add_columns(sheet, 5, 1, m, (key for key in keys if key in m))
    return sheet


def checks(m: Model) -> Sheet:
    sheet = Sheet("Checks", [46, 10, 10, 100])
    sheet.title(
        1,
        "Checks",
        "A failed check replaces the answer on the first sheet. The checks after it wait until it is mended.",
    )
    sheet.header(4, 1, "Check", "Failed", "Result", "")
    for row, key in enumerate((key for key in m.blocks if f"{key}_message" in m), 5):
        sheet.text(row, 1, m[key].label)
        sheet.put(row, 2, m[key])
        sheet.put(row, 3, shown(key, IF(m[key] > 0, "FAILED", "OK"), "text"))
        sheet.put(row, 4, m[f"{key}_message"], "label")
    return sheet
