"""The four slices in Chapter 8's layout. A slice's body starts in the same place under every title."""

from fourslices.formula.expression import Block
from fourslices.model.blocks import Model
from fourslices.model.slices import axis_key
from fourslices.report.tables import DIAGONAL, SLICE_TITLES, how_made
from fourslices.workbook.answer_sheet import shown
from fourslices.xlsx.sheet import Area, Sheet

WIDTH = 12.7
BODY_ROW, BODY_COLUMN = 7, 3


def add_axes(sheet: Sheet, top: int, m: Model, name: str) -> Area:
    """Place a slice's axes and their headings, and give the area of its body."""
    body = Area(sheet.name, top + BODY_ROW - 1, BODY_COLUMN, m.design.rows, m.design.columns)
    sheet.put(body.row - 3, 1, m[f"{name}_heading"], "section")
    sheet.heights |= dict.fromkeys(range(body.row - 3, body.last_row + 3), 20)
    sheet.text(body.row - 1, body.column - 1, "Proportion", "axis")
    sheet.put(body.row, body.column - 1, m[axis_key(name, "treatment")], "axis")
    sheet.put(body.row - 1, body.column, m[axis_key(name, "control")], "axis")
    return body


def add_outside(sheet: Sheet, body: Area, m: Model, key: str) -> None:
    """Each group's own factor goes outside its axis."""
    rows, columns = m.pair(key)
    sheet.text(body.row - 1, 1, rows.label, "outside")
    sheet.put(body.row, 1, rows, "outside")
    sheet.text(body.row - 2, body.column - 1, columns.label, "outside")
    sheet.put(body.row - 2, body.column, columns, "outside")


def add_slice(sheet: Sheet, top: int, m: Model, name: str) -> int:
    """Returns the row at which another slice may start."""
    sheet.title(top, SLICE_TITLES[name], how_made(name, m.design), DIAGONAL)
    if top > 1 and sheet.breaks is not None:
        sheet.breaks.append(top)
    body = add_axes(sheet, top, m, name)
    below, right = body.last_row + 1, body.last_column + 1
    sheet.put(body.row, body.column, m[f"slice_{name}"])
    sheet.text(body.row - 1, right, "Sum", "axis")
    sheet.put(body.row, right, m[f"{name}_row_sums"], "margin")
    sheet.text(below, body.column - 1, "Sum", "axis")
    sheet.put(below, body.column, m[f"{name}_column_sums"], "margin")
    sheet.put(below, right, m[f"{name}_total"], "total")
    if name == "prior" and m.design.prior != "table":
        add_outside(sheet, body, m, "prior_weight")
    elif name == "likelihood":
        add_outside(sheet, body, m, "likelihood")
        sheet.text(below + 2, 1, "Log of the factor taken out", "note")
        sheet.put(below + 2, body.column, m["likelihood_log_scale"])
        sheet.text(
            below + 3, 1, "It is 0 until the likelihoods get too small to hold. It cancels in the posterior.", "note"
        )
    elif name == "posterior":
        sheet.text(body.row - 1, right + 2, "Value × sum", "axis")
        sheet.put(body.row, right + 2, m["treatment_mean_terms"], "outside")
        sheet.put(below, right + 2, m["grid_treatment_mean"], "total")
        sheet.text(below + 1, right + 2, "Treatment mean", "axis_name")
        sheet.text(below + 1, body.column - 1, "Value × sum", "axis")
        sheet.put(below + 1, body.column, m["control_mean_terms"], "outside")
        sheet.put(below + 1, right, m["grid_control_mean"], "total")
        sheet.text(below + 2, right, "Control mean", "axis_name")
    return below + 5


def _beside_slices(sheet: Sheet, rows: Block, columns: Block, body: Block, style: str) -> Sheet:
    """A table of another kind, with each model at the address that it has on the slices."""
    sheet.frozen = BODY_ROW - 1, 2
    sheet.text(BODY_ROW - 3, 1, "Down the rows: the treatment.  Across the columns: the control.", "section")
    sheet.put(BODY_ROW, BODY_COLUMN - 1, rows, "axis")
    sheet.put(BODY_ROW - 1, BODY_COLUMN, columns, "axis")
    sheet.put(BODY_ROW, BODY_COLUMN, body, style)
    return sheet


def prior_table(m: Model) -> Sheet:
    sheet = Sheet("Weights", [WIDTH])
    sheet.title(1, "The prior table", "Type a weight for each model. They need not sum to 1.")
    rows, columns = (shown(axis.key, axis, "axis") for axis in m.pair("grid"))
    return _beside_slices(sheet, rows, columns, m["prior_weights"], "input")


def entries(m: Model) -> Sheet:
    sheet = Sheet("Entries", [WIDTH], workings=True)
    sheet.title(
        1,
        "Workings: each model's difference",
        "The entry of the Difference sheet that each cell of the posterior adds to.",
    )
    return _beside_slices(sheet, m["entries_treatment_axis"], m["entries_control_axis"], m["cell_entries"], "value")
