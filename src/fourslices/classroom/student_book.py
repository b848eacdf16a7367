"""The workbook that a student fills in: the counts, the axes, one worked cell of each slice, and no answers."""

import numpy as np
from scipy.special import xlog1py, xlogy

from fourslices.classroom.questions import questions
from fourslices.classroom.students import Student
from fourslices.formula.expression import Array, Block, Expr
from fourslices.model.slices import SLICES
from fourslices.model.solve import Solution
from fourslices.report import tables
from fourslices.workbook.layout import label_lines
from fourslices.workbook.slice_sheets import BODY_COLUMN, BODY_ROW, WIDTH
from fourslices.xlsx.sheet import Area, Book, Sheet, letters

CODE_NAME, STUDENT_NAME = "fourslices_exercise", "student_name"


def student_book(solution: Solution, student: Student, worked: tuple[int, int]) -> Book:
    names: dict[str, Area] = {}
    sheets = [_front(solution, student, names), *(_slice(solution, name, worked, names) for name in SLICES)]
    return Book(sheets, {CODE_NAME: f'"{student.code}"'}, names)


def _given(key: str, numbers: Array | float, kind: str) -> Block:
    table = np.atleast_2d(numbers)
    return Block(key, "", kind, (table.shape[0], table.shape[1]), constant=table)


def _formula(key: str, text: str, value: float, kind: str) -> Block:
    return Block(key, "", kind, (1, 1), source=Expr(text, lambda: value))


def _front(solution: Solution, student: Student, names: dict[str, Area]) -> Sheet:
    study = solution.study
    sheet = Sheet("Exercise", [70, 20, 20])
    sheet.title(
        1,
        study.title,
        "Fill in the shaded cells of the four slices with formulas (or numbers in full, with no scale "
        "factor), then answer the questions here.",
    )
    sheet.text(4, 1, "Your name")
    sheet.text(4, 2, student.name or None, "label" if student.name else "input")
    names[STUDENT_NAME] = Area(sheet.name, 4, 2)
    sheet.header(6, 1, "Your data: leave these as they are", "Treatment", "Control")
    for row, label in enumerate(("Name", "Successes", "Trials", "Failures"), 7):
        sheet.text(row, 1, label)
    for column, (role, group) in enumerate(study.groups.items(), 2):
        sheet.text(7, column, group.label, "group_name")
        sheet.put(8, column, _given(f"{role}_successes", group.successes, "count"))
        sheet.put(9, column, _given(f"{role}_trials", group.trials, "count"))
        sheet.put(10, column, _formula(f"{role}_failures", f"{role}_trials-{role}_successes", group.failures, "count"))
    sheet.heights[7] = 2 + 15 * label_lines(study)
    sheet.text(11, 1, solution.values.item("prior_note"), "note")
    sheet.header(13, 1, "Questions about your posterior", "Your answer")
    for row, question in enumerate(questions(solution), 14):
        sheet.text(row, 1, question.words, "question")
        sheet.text(row, 2, None, "input")
        sheet.heights[row] = 10 + 15 * (len(question.words) // 65 + 1)
        names[question.key] = Area(sheet.name, row, 2)
    return sheet


def _slice(solution: Solution, name: str, worked: tuple[int, int], names: dict[str, Area]) -> Sheet:
    study, values = solution.study, solution.values
    sheet = Sheet(name.title(), [WIDTH], frozen=(BODY_ROW - 1, 2))
    body = names[f"slice_{name}"] = Area(sheet.name, BODY_ROW, BODY_COLUMN, *values["slice_prior"].shape)
    cell = Area(sheet.name, body.row + worked[0], body.column + worked[1])
    total = Area("Product", body.last_row + 1, body.last_column + 1)
    unfinished = " It shows 1 until slice 3 is filled in." * (name == "posterior")
    sheet.title(
        1,
        tables.SLICE_TITLES[name],
        tables.how_made(name, solution.model.design),
        f"{cell.cells()} is worked for you.{unfinished} Boxed in bold is the diagonal.",
    )
    heading = f"Down the rows: {study.treatment.label}.  Across the columns: {study.control.label}."
    sheet.text(body.row - 3, 1, heading, "section")
    suffix = "grid" if name == "prior" else f"{name}_axis"
    sheet.put(body.row, body.column - 1, _given(f"treatment_{suffix}", values["treatment_grid"], "axis"), "axis")
    sheet.put(body.row - 1, body.column, _given(f"control_{suffix}", values["control_grid"], "axis"), "axis")
    for row, column in np.ndindex(body.rows, body.columns):
        if (row, column) != worked:
            sheet.text(body.row + row, body.column + column, None, "input")
    sheet.to_fill.append(body)
    value = values[f"slice_{name}"][worked]
    if name == "product":
        formula = f"Prior!{cell.cells()}*Likelihood!{cell.cells()}"
        sheet.text(total.row, total.column - 1, "Total", "axis")
        sheet.put(total.row, total.column, _formula("product_total", f"SUM({body.cells()})", value, "number"), "total")
    elif name == "posterior":
        formula, value = f"Product!{cell.cells()}/{total.reference()}", 1
    else:
        formula = (_prior if name == "prior" else _likelihood)(solution, sheet, body, cell)
    sheet.put(cell.row, cell.column, _formula(f"worked_{name}", formula, value, "number"), "total")
    return sheet


def _with_factors(solution: Solution, sheet: Sheet, key: str, cell: Area) -> str:
    """Give each group's factor outside its axis, and return the formula that multiplies them."""
    for role, row, column in (("treatment", BODY_ROW, 1), ("control", BODY_ROW - 2, BODY_COLUMN)):
        sheet.put(row, column, _given(f"given_{role}_{key}", solution.values[f"{role}_{key}"], "number"), "outside")
    sheet.text(BODY_ROW - 2, 1, "Given for each group:", "note")
    return f"$A{cell.row}*{letters(cell.column)}${BODY_ROW - 2}"


def _prior(solution: Solution, sheet: Sheet, body: Area, cell: Area) -> str:
    values, below = solution.values, body.last_row + 3
    prior = values["slice_prior"]
    if np.ptp(prior) <= 1e-12 * prior.max():
        return f"1/{prior.size}"
    if "prior_weights" in values:
        sheet.text(below - 1, 1, "The weights, in the same order", "section")
        weights = sheet.put(below, body.column, _given("given_weights", values["prior_weights"], "number"))
        return f"{letters(cell.column)}{cell.row - body.row + below}/SUM({weights.cells('$')})"
    product = _with_factors(solution, sheet, "prior_weight", cell)
    if "prior_equal" not in values:
        return product
    right = body.last_column + 2
    sheet.text(body.row - 1, right, "If equal", "outside")
    sheet.put(
        body.row,
        right,
        _given("given_diagonal", values["diagonal_factor"] * values["common_prior_weight"], "number"),
        "outside",
    )
    sheet.text(below, 1, "Factor off the diagonal", "note")
    sheet.put(below, body.column, _given("given_factor", values["off_diagonal_factor"], "number"), "outside")
    return f"IF($B{cell.row}={letters(cell.column)}${body.row - 1},${letters(right)}{cell.row},given_factor*{product})"


def _likelihood(solution: Solution, sheet: Sheet, body: Area, cell: Area) -> str:
    """The textbook's formula, unless it would meet 0^0 or underflow somewhere on this grid."""
    factors, least = [], 0.0
    for (role, group), p in zip(
        solution.study.groups.items(), (f"$B{cell.row}", f"{letters(cell.column)}${body.row - 1}"), strict=True
    ):
        grid = solution.values[f"{role}_grid"]
        logs = xlogy(group.successes, grid) + xlog1py(group.failures, -grid)
        undefined = (grid.min() == 0 and not group.successes) or (grid.max() == 1 and not group.failures)
        least += -np.inf if undefined or solution.values.item(f"{role}_log_scale") else logs[np.isfinite(logs)].min()
        factors.append(f"{p}^{role}_successes*(1-{p})^{role}_failures")
    return "*".join(factors) if least > -650 else _with_factors(solution, sheet, "likelihood", cell)
