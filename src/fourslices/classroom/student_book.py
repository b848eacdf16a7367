"""The workbook that a student fills in: the plain workbook's slices with their cells left blank, and the questions."""

from dataclasses import replace
from html import unescape
from pathlib import Path
from typing import Any

import numpy as np

from fourslices.classroom.key import Key
from fourslices.classroom.record import FORMAT
from fourslices.classroom.students import Student
from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.formula.expression import Block, Values
from fourslices.formula.functions import product_of
from fourslices.model.assemble import Model
from fourslices.model.bayes.likelihood import textbook
from fourslices.model.results.exhibit import Columns, Figures, Row
from fourslices.model.solve import Solution, solve
from fourslices.output import views
from fourslices.output.theme import Theme
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.slice_sheets import BODY_ROW, add_slice, slice_sheet
from fourslices.output.workbook.writer.formulas import RowTemplate, formulas_across
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book, Fixed, Sheet
from fourslices.study.group import Group
from fourslices.study.options import with_options
from fourslices.study.spec import Study

CODE_NAME, FORMAT_NAME, STUDENT_NAME = "fourslices_exercise", "fourslices_exercise_format", "student_name"
NAME_LABEL = "Your name"
SHEETS = ("Exercise", "Prior", "Likelihood", "Product", "Posterior", "Table")


def write_student_book(student: Student, key: Key, worked: tuple[int, int] | None, path: Path, theme: Theme) -> None:
    """Write the workbook, with the cell at this row and column of each slice worked, if any is."""
    solution, placer = _without_counts(key), Placer()
    model = solution.model
    slices = {each.name: each.cells for each in model.slices} | {"likelihood": _likelihood(key, model)}
    front, names = _front(placer, student, key, model)
    sheets = _slice_sheets(placer, model)
    for sheet, block in zip(sheets, slices.values(), strict=True):
        _give(placer, sheet, block, solution.values)
    book = Book([front, *dict.fromkeys(sheets)], names=names)

    shown = {block.key: np.zeros(block.shape) for block in slices.values()}
    for sheet, (name, block) in zip(sheets, slices.items(), strict=True):
        body = book.placed[block.key]
        sheet.placed.remove(body)
        for row, column in np.ndindex(block.shape):
            cell = Fixed(body.area.row + row, body.area.column + column, None, "input", body.kind)
            if (row, column) == worked:
                # Until the student fills in the other products, the worked one is their total.
                shown[block.key][worked] = value = 1.0 if name == "posterior" else key.slices[name].item(worked)
                formula = RowTemplate(formulas_across(block, book, row)[column], body.area.row).filled(row)
                cell = cell._replace(value=value, style="total", formula=unescape(formula.decode()))
                book.names[f"worked_{name}"] = Area(sheet.name, cell.row, cell.column)
            sheet.fixed.append(cell)
    write_book(book, path, theme, Values(model.blocks, {**solution.values.given, **key.counts, **shown}), force=True)


def _without_counts(key: Key) -> Solution:
    """The plain model, which large counts would overwhelm. A prior that it cannot write becomes a table of weights."""
    try:
        return solve(with_options(key.study, {role or "counts": "0/0" for role in key.study.groups}), plain=True)
    except InputError:
        groups: list[Any] = [Group(0, 0, each.label, grid=each.grid) for each in key.study.groups.values()]
        return solve(replace(Study(*groups), prior_table=(100 * key.slices["prior"]).tolist()), plain=True)


def _likelihood(key: Key, model: Model) -> Block:
    """The textbook's formula in one step or, where that meets 0^0 or underflow, from each group's given likelihood."""
    full, groups = key.solution.model.bayes, zip(model.bayes.axes["likelihood"], model.samples, strict=True)
    factors = [textbook(p, each.counts.successes, each.counts.failures) for p, each in groups]
    if any(key.values[each].any() for each in full.needs_logs):
        factors = [
            Block(f"given_{each.key}", each.label, "group", each.shape, constant=key.values[each])
            for each in full.likelihoods or [full.slices.likelihood.cells]
        ]
    return Block("slice_likelihood", "", "likelihood", key.posterior.shape, product_of(*factors))


def _front(placer: Placer, student: Student, key: Key, model: Model) -> tuple[Sheet, dict[str, Area]]:
    """The sheet with the name, the counts and the questions, and the names of its cells."""
    study, sheet = key.study, Sheet("Exercise", [70, 36, 24])
    task = "Fill in the yellow cells of the four slices with formulas, then answer the questions here."
    worked = "Any that is filled in already is worked for you. In the posterior it shows 1 until the products are in."
    sheet.title(1, study.title, study.course, task, worked)
    names = {}
    for row, name, label, value in (
        (6, STUDENT_NAME, NAME_LABEL, student.name or None),
        (7, CODE_NAME, "Your code: leave it as it is", student.code),
        (8, FORMAT_NAME, "This file's format", FORMAT),
    ):
        sheet.text(row, 1, label)
        sheet.text(row, 2, value, "input" if name == STUDENT_NAME else "outside")
        names[name] = Area(sheet.name, row, 2)
    counts = zip(*((each.counts.successes, each.trials, each.counts.failures) for each in model.samples), strict=True)
    rows = tuple(map(Row, ("Successes", "Trials", "Failures"), counts))
    labels = tuple(each.label for each in model.samples)
    top = placer.figures(sheet, 10, Figures("Your data: leave these as they are", labels, rows)) + 1
    sheet.placed = [replace(each, style="margin") for each in sheet.placed]
    sheet.header(top, 1, "Questions about your posterior", "Your answer")
    for number, question in enumerate(student.questions, 1):
        placer.words(sheet, top + number, 1, f"{number}. {question.prompt}", "question")
        sheet.heights[top + number] = sheet.heights.get(top + number, 17) + (80 if question.answer is None else 8)
        sheet.text(top + number, 2, None, "input")
        names[question.name] = Area(sheet.name, top + number, 2)
    return sheet, names


def _slice_sheets(placer: Placer, model: Model) -> list[Sheet]:
    """The sheet of each slice. One proportion's four share a table, with a row for each model."""
    if len(model.samples) == 1:
        sheet = Sheet("Table", [18], frozen=(BODY_ROW, 1))
        sheet.title(
            1, "The four slices", *(f"{each.cells.label}. {views.how_made(each.name, model)}" for each in model.slices)
        )
        columns = (*model.axes.values, *(each.cells for each in model.slices))
        placer.columns(sheet, BODY_ROW, Columns("", columns, (None, *(each.total for each in model.slices))))
        return [sheet] * 4
    sheets = [slice_sheet(name, model) for name in SHEETS[1:5]]
    for sheet, each in zip(sheets, model.slices, strict=True):
        add_slice(placer, sheet, model, model.bayes, each, bare=True)
    return sheets


def _give(placer: Placer, sheet: Sheet, block: Block, values: Values) -> None:
    """Supply the figures that a slice is made from: a column beside it, and anything else beneath."""
    body = placer.homes[block.key]
    for given in block.source.blocks() if block.source is not None else ():
        if given.key not in placer.homes:
            used = sheet.extent()
            row, column = (
                (body.row, used.columns + 1) if given.shape == (body.rows, 1) else (used.rows + 3, body.column)
            )
            placer.words(sheet, row - 1, column, f"Given: {given.label}", "column", given.shape[1])
            placer.put(
                sheet, row, column, Block(given.key, "", given.kind, given.shape, constant=values[given]), "outside"
            )
