"""The workbook that a student fills in: the plain workbook's slices with their cells left blank, and the questions."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from fourslices.classroom.key import Key
from fourslices.classroom.record import FORMAT
from fourslices.classroom.students import Student
from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.formula.expression import Block, Blocks, Expr, Values
from fourslices.formula.functions import product_of
from fourslices.model.assemble import Model
from fourslices.model.bayes.likelihood import textbook
from fourslices.model.results.exhibit import Figures, Row
from fourslices.model.solve import Solution, solve
from fourslices.output.theme import Theme
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.slice_sheets import BODY_ROW, add_slice, side_by_side, slice_sheet, start_bayes_table
from fourslices.output.workbook.writer.formulas import formula_at
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book, Sheet
from fourslices.study.group import Group
from fourslices.study.options import with_options
from fourslices.study.spec import Study

CODE_NAME, FORMAT_NAME, STUDENT_NAME = "fourslices_exercise", "fourslices_exercise_format", "student_name"
NAME_LABEL = "Your name"
SHEETS = ("Exercise", "Prior", "Likelihood", "Product", "Posterior", "Table")
_Questions = tuple[tuple[str, str, bool], ...]
"""For each question: the name of its cell, its prompt, and whether it is answered in words."""


def write_student_book(student: Student, key: Key, worked: tuple[int, int] | None, path: Path, theme: Theme) -> None:
    """Write the workbook, with the cell at this row and column of each slice worked, if any is.

    A layout takes far longer to make than to fill, so students share it, and only the values here are their own.
    """
    bayes = key.solution.model.bayes
    # Where the textbook's formula meets 0^0 or underflow, each group's likelihood is given.
    is_hard = any(key.values[each].any() for each in bayes.needs_logs)
    likelihoods = (bayes.likelihoods or (bayes.slices.likelihood.cells,)) if is_hard else ()
    study = with_options(key.study, {role or "counts": "0/0" for role in key.study.groups})
    questions = tuple((each.name, each.prompt, each.answer is None) for each in student.questions)
    book, shared = _layout(study, questions, likelihoods, worked)

    own = {STUDENT_NAME: student.name, CODE_NAME: student.code, **key.counts}
    own |= {f"given_{each.key}": key.values[each] for each in likelihoods}
    # Until the student fills in the other products, the worked one is their total, so its posterior is 1.
    for name, values in (key.slices | {"posterior": np.ones_like(key.posterior)}).items():
        own[f"slice_{name}"] = shown = np.zeros_like(values)
        if worked:
            own[f"worked_{name}"] = shown[worked] = values[worked]
    write_book(book, path, theme, Values(shared.blocks, {**shared.given, **own}), force=True)


@lru_cache(maxsize=8)
def _layout(
    study: Study, questions: _Questions, likelihoods: Blocks, worked: tuple[int, int] | None
) -> tuple[Book, Values]:
    """Lay out the workbook of a study that has no counts, and give the values that do not depend on them.

    Any `likelihoods` are given to the student as numbers, in place of the textbook's formula.
    """
    solution, placer = _plainly(study), Placer()
    model = solution.model
    factors: list[Expr] = [
        Block(f"given_{each.key}", each.label, "group", each.shape, constant=np.ones(1)) for each in likelihoods
    ] or [textbook(p, *each.counts) for p, each in zip(model.bayes.axes["likelihood"], model.samples, strict=True)]
    slices = {each.name: each.cells for each in model.slices}
    slices["likelihood"] = Block("slice_likelihood", "", "likelihood", model.axes.shape, product_of(*factors))
    front, names = _front(placer, study, questions, model)
    sheets = _slice_sheets(placer, model)
    for sheet, block in zip(sheets, slices.values(), strict=True):
        _give(placer, sheet, block, solution.values)
    book = Book([front, *dict.fromkeys(sheets)], names=names)

    # The slices keep their names and sums, but their own cells are replaced by empty ones.
    for sheet, (name, block) in zip(sheets, slices.items(), strict=True):
        body = book.placed[block.key]
        sheet.placed.remove(body)
        for row, column in np.ndindex(block.shape):
            at = body.area.row + row, body.area.column + column
            if (row, column) == worked:
                formula = formula_at(block, book, row, column)
                cell = Block(f"worked_{name}", "", body.kind, (1, 1), Expr(formula, float))
                book.names[cell.key] = sheet.put(*at, cell, "total")
                book.placed[cell.key] = sheet.placed[-1]
            else:
                sheet.text(*at, None, "input", body.kind)
    return book, solution.values


def _plainly(study: Study) -> Solution:
    """Solve the plain model. A prior that it has no formula for becomes a table of weights."""
    try:
        return solve(study, plain=True)
    except InputError:
        groups: list[Any] = [Group(0, 0, each.label, grid=each.grid) for each in study.groups.values()]
        return solve(replace(Study(*groups), prior_table=(100 * Key(study).slices["prior"]).tolist()), plain=True)


def _front(placer: Placer, study: Study, questions: _Questions, model: Model) -> tuple[Sheet, dict[str, Area]]:
    """The sheet with the name, the counts and the questions, and the names of the cells for the answers."""
    sheet = Sheet("Exercise", [70, 36, 24])
    task = "Fill in the empty cells of the four slices with formulas, then answer the questions here."
    worked = "Any that is filled in already is worked for you. In the posterior it shows 1 until the products are in."
    sheet.start(study.title, study.course, task, worked)
    counts = zip(*((each.counts.successes, each.trials, each.counts.failures) for each in model.samples), strict=True)
    rows = tuple(map(Row, ("Successes", "Trials", "Failures"), counts))
    labels = tuple(each.label for each in model.samples)
    top = placer.figures(sheet, 10, Figures("Your data: leave these as they are", labels, rows)) + 1
    sheet.placed = [each._replace(style="margin") for each in sheet.placed]
    for row, label in enumerate((NAME_LABEL, "Your code: leave it as it is", "This file's format"), 6):
        sheet.text(row, 1, label)
    sheet.put(6, 2, Block(STUDENT_NAME, "", "text", (1, 1)), "input")
    sheet.put(7, 2, Block(CODE_NAME, "", "text", (1, 1)), "outside")
    sheet.text(8, 2, FORMAT, "outside")
    names = {FORMAT_NAME: Area(sheet.name, 8, 2)}
    sheet.header(top, 1, "Questions about your posterior", "Your answer")
    for row, (name, prompt, is_written) in enumerate(questions, top + 1):
        placer.words(sheet, row, 1, f"{row - top}. {prompt}", "question")
        sheet.heights[row] = sheet.heights.get(row, 17) + (80 if is_written else 8)
        sheet.text(row, 2, None, "input")
        names[name] = Area(sheet.name, row, 2)
    return sheet, names


def _slice_sheets(placer: Placer, model: Model) -> list[Sheet]:
    """The sheet of each slice. One proportion's four share a table, with a row for each model."""
    if len(model.samples) == 1:
        sheet = Sheet("Table", [18], frozen=(BODY_ROW, 1))
        placer.columns(sheet, start_bayes_table(sheet, model), side_by_side("", model, model.bayes))
        return [sheet] * 4
    sheets = [slice_sheet(name, model) for name in SHEETS[1:5]]
    for sheet, each in zip(sheets, model.slices, strict=True):
        add_slice(placer, sheet, model, model.bayes, each, bare=True)
    return sheets


def _give(placer: Placer, sheet: Sheet, block: Block, values: Values) -> None:
    """Supply the figures that a slice is made from: a column beside it, and anything else beneath."""
    body = placer.homes[block.key]
    for each in block.source.blocks() if block.source is not None else ():
        if each.key in placer.homes:
            continue
        # It is written as numbers, since the cells that its formula reads are not in this workbook.
        given, used = (
            Block(each.key, f"Given: {each.label}", each.kind, each.shape, constant=values[each]),
            sheet.extent(),
        )
        if given.shape == (1, 1):
            placer.lines(sheet, used.rows + 2, [given])
            continue
        row, column = (body.row, used.columns + 1) if given.shape == (body.rows, 1) else (used.rows + 3, body.column)
        placer.words(sheet, row - 1, column, given.label, "column", given.shape[1])
        placer.put(sheet, row, column, given, "outside")
