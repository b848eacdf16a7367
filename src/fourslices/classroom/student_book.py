"""The workbook that a student fills in: the counts, the axes, one worked cell of each slice, and no answers.

A class shares a few plans of it, and only the values differ from student to student.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fourslices.classroom.key import Key
from fourslices.classroom.questions import Question
from fourslices.classroom.record import FORMAT
from fourslices.classroom.student_model import StudentModel, is_plain, student_model
from fourslices.classroom.students import Student
from fourslices.files.areas import Area, letters, sheet_prefix
from fourslices.formula.expression import WHOLE, Block, Expr, Shape, Span, Values
from fourslices.model.bayes.slices import LABELS, Slice
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book, Sheet

CODE_NAME, FORMAT_NAME, STUDENT_NAME = "fourslices_exercise", "fourslices_exercise_format", "student_name"
NAME_LABEL = "Your name"
TABLE_SHEET = "Table"
SHEETS = ("Exercise", "Prior", "Likelihood", "Product", "Posterior", TABLE_SHEET)
GIVEN_NAMES = ("given_weights", "given_weight", "given_likelihood")
"""The tables that a workbook may supply, which are not the student's work."""
COUNT_LABELS = {"successes": "Successes", "trials": "Trials", "failures": "Failures"}
_BODY_ROW, _BODY_COLUMN, _FIRST_QUESTION = 7, 3, 14
_QUESTION_WIDTH = 70


@dataclass(frozen=True)
class _Slot:
    """All of a question that the plan depends on."""

    name: str
    lines: int
    is_prose: bool

    @classmethod
    def of(cls, question: Question) -> "_Slot":
        lines = sum(len(line) // (_QUESTION_WIDTH - 8) + 1 for line in question.prompt.splitlines())
        return cls(question.name, max(2, lines), question.answer is None)


def write_student_book(student: Student, key: Key, worked: tuple[int, int] | None, path: Path, theme: Theme) -> None:
    counts = tuple((group.successes, group.trials) for group in key.solution.study.groups.values())
    plan = _Plan(key, is_plain(key, counts), tuple(map(_Slot.of, student.questions)), worked or (0, 0))
    given: dict[str, Any] = {STUDENT_NAME: student.name, CODE_NAME: student.code}
    given |= {f"question_{number}": f"{number}. {each.prompt}" for number, each in enumerate(student.questions, 1)}
    for sample, (successes, trials) in zip(plan.model.samples, counts, strict=True):
        given |= {sample.counts.successes.key: successes, sample.trials.key: trials}
    finished = Values({}, given)
    with np.errstate(all="ignore"):
        shown = {name: finished.of(block) for name, block in plan.copies.items()}
        shown |= {f"worked_{each.name}": finished.of(each.cells)[plan.worked] for each in plan.model.slices}
    # Until the student fills in the other products, the worked one is their total.
    shown |= {"product_total": shown["worked_product"], "worked_posterior": np.ones(1)}
    write_book(plan.book, path, theme, Values({}, given | shown), force=True)


class _Plan:
    def __init__(self, key: Key, plain: bool, slots: tuple[_Slot, ...], worked: tuple[int, int]) -> None:
        self.study, models, self.worked = key.solution.study, key, worked
        self.model: StudentModel = student_model(models, plain=plain)
        self.names: dict[str, Area] = {}
        self.copies: dict[str, Block] = {}
        """Cells that show the values of one of the model's blocks, without its formula."""
        self._areas: dict[str, Area] = {}
        sheets = [self._slice_sheet(each) for each in self.model.slices] if len(models.axes) == 2 else [self._table()]
        self.book = Book([self._front(slots), *sheets], names=self.names)

    def _front(self, slots: tuple[_Slot, ...]) -> Sheet:
        study, sheet = self.study, Sheet("Exercise", [_QUESTION_WIDTH, 24, 24])
        task = "Fill in the shaded cells of the four slices with formulas, then answer the questions here."
        sheet.title(1, study.title, *filter(None, [study.course]), task)
        sheet.text(4, 1, NAME_LABEL)
        sheet.put(4, 2, _blank(STUDENT_NAME, "text"), "input")
        sheet.merge(4, 2, 1, 2)
        sheet.text(5, 1, "Your code and this file's format: leave these as they are", "note")
        sheet.put(5, 2, _blank(CODE_NAME, "text"), "outside")
        sheet.text(5, 3, FORMAT, "outside", "count")
        self.names[FORMAT_NAME] = Area(sheet.name, 5, 3)
        sheet.header(6, 1, "Your data: leave these as they are", *(each.role.title() for each in self.model.samples))
        for row, label in enumerate(("Name", *COUNT_LABELS.values()), 7):
            sheet.text(row, 1, label)
        for column, (sample, group) in enumerate(zip(self.model.samples, study.groups.values(), strict=True), 2):
            sheet.text(7, column, group.label, "group_name")
            sheet.put(8, column, _blank(sample.counts.successes.key, "count"))
            sheet.put(9, column, _blank(sample.trials.key, "count"))
            sheet.put(10, column, sample.counts.failures)
        sheet.heights[7] = 2 + 15 * (max(len(group.label) for group in study.groups.values()) // 22 + 1)
        sheet.header(_FIRST_QUESTION - 1, 1, "Questions about your posterior", "Your answer")
        for number, slot in enumerate(slots, 1):
            row = _FIRST_QUESTION + number - 1
            sheet.put(row, 1, _blank(f"question_{number}", "text"), "question")
            sheet.text(row, 2, None, "input")
            if slot.is_prose:
                sheet.text(row, 3, None, "input")
                sheet.merge(row, 2, 1, 2)
            sheet.heights[row] = min(400, 10 + 15 * max(slot.lines, 6 if slot.is_prose else 0))
            self.names[slot.name] = Area(sheet.name, row, 2)
        return sheet

    def _slice_sheet(self, each: Slice) -> Sheet:
        model, (treatment, control) = self.model, self.study.groups.values()
        sheet = Sheet(each.name.title(), [13], frozen=(_BODY_ROW - 1, 2))
        body = Area(sheet.name, _BODY_ROW, _BODY_COLUMN, *each.cells.shape)
        sheet.text(
            body.row - 3, 1, f"Down the rows: {treatment.label}.  Across the columns: {control.label}.", "section"
        )
        beside = ((body.row, body.column - 1), (body.row - 1, body.column))
        for sample, axis, (row, column) in zip(model.samples, model.axes, beside, strict=True):
            name = axis.key if each.name == "prior" else f"{sample.role}_{each.name}_axis"
            self._give(sheet, row, column, axis, name, "axis")
        if each.name in model.factors:
            sheet.text(body.row - 2, 1, "Given for each group:", "note")
            outside = ((body.row, 1), (body.row - 2, body.column))
            for sample, block, (row, column) in zip(model.samples, model.factors[each.name], outside, strict=True):
                self._give(sheet, row, column, block, f"given_{sample.role}_{each.name}", "outside")
        if each.name == "prior" and model.weights is not None:
            sheet.text(body.last_row + 2, 1, "The weights, in the same order", "section")
            self._give(sheet, body.last_row + 3, body.column, model.weights, "given_weights", "value")
        if each.name == "product":
            sheet.text(body.last_row + 1, body.last_column, "Total", "axis")
            self._add_total(sheet, body, body.last_column + 1)
        sheet.to_fill.append(body)
        note = f"{self._leave(sheet, each, body)} is worked for you."
        if each.name == "posterior":
            note += " It shows 1 until slice 3 is filled in."
        title = f"Slice {list(LABELS).index(each.name) + 1}: {LABELS[each.name]}"
        sheet.title(1, title, model.how[each.name], f"{note} Boxed in bold is the diagonal.")
        return sheet

    def _table(self) -> Sheet:
        """For one proportion: a row for each model, and the four slices across."""
        model, sheet = self.model, Sheet("Table", [14], frozen=(_BODY_ROW + 1, 1))
        top, (axis,) = _BODY_ROW + 2, model.axes
        self._give(sheet, top, 1, axis, "grid_values", "axis")
        headings = ["p", *LABELS.values()]
        (likelihood,) = model.factors.get("likelihood", (None,))
        for heading, block in (("weight", model.weights), ("likelihood", likelihood)):
            if block is not None:
                headings.append(f"Given: {heading}")
                self._give(sheet, top, len(headings), block, f"given_{heading}", "outside")
        for column, heading in enumerate(headings, 1):
            sheet.text(top - 1, column, heading, "column")
        sheet.heights[top - 1] = 32
        for column, each in enumerate(model.slices, 2):
            body = Area(sheet.name, top, column, *axis.shape)
            if each.name == "product":
                sheet.text(body.last_row + 1, column - 1, "Total", "axis")
                self._add_total(sheet, body, column)
            self._leave(sheet, each, body)
        worked = f"Row {top + self.worked[0]} is worked for you. Its posterior shows 1 until the products are in."
        sheet.title(1, "The four slices", *(f"{LABELS[name]}: {model.how[name]}" for name in LABELS), worked)
        return sheet

    def _give(self, sheet: Sheet, row: int, column: int, block: Block, name: str, style: str) -> None:
        self.copies[name] = block
        kind = "axis" if style == "axis" else "number"
        self._areas[block.key] = sheet.put(row, column, _blank(name, kind, block.shape), style)

    def _add_total(self, sheet: Sheet, body: Area, column: int) -> None:
        block = self.model.slices.product.total
        cell = _formula(block.key, f"SUM({body.cells()})")
        self._areas[block.key] = sheet.put(body.last_row + 1, column, cell, "total")

    def _leave(self, sheet: Sheet, each: Slice, body: Area) -> str:
        """Leave all but one cell of a slice empty, and say which that is."""
        self.names[each.cells.key] = self._areas[each.cells.key] = body
        for row, column in np.ndindex(body.rows, body.columns):
            if (row, column) != self.worked:
                sheet.text(body.row + row, body.column + column, None, "input")

        def refer(block: Block, span: Span) -> str:
            area = self._areas.get(block.key)
            if area is None:
                return block.key
            prefix = "" if area.sheet == sheet.name else sheet_prefix(area.sheet)
            if span == WHOLE:
                return prefix + area.cells("$")
            column = letters(area.column + self.worked[1]) if area.columns > 1 else f"${letters(area.column)}"
            return prefix + column + (str(area.row + self.worked[0]) if area.rows > 1 else f"${area.row}")

        assert each.cells.source is not None
        cell = _formula(f"worked_{each.name}", each.cells.source.formula(refer))
        return sheet.put(body.row + self.worked[0], body.column + self.worked[1], cell, "total").cells()


def _blank(key: str, kind: str, shape: Shape = (1, 1)) -> Block:
    """Cells whose values are given for each student."""
    return Block(key, "", kind, shape)


def _formula(key: str, text: str) -> Block:
    """A formula that is written out already. Its value is given for each student."""
    return Block(key, "", "number", (1, 1), source=Expr(text, float))
