"""Mark returned workbooks with the audit. Each step is judged from the student's own previous step."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from fourslices.auditing.audit import read_any
from fourslices.auditing.findings import Finding
from fourslices.auditing.handmade.count_cells import CountCells
from fourslices.auditing.handmade.exponents import Counts
from fourslices.auditing.handmade.judge import Judge
from fourslices.auditing.handmade.live import Live
from fourslices.auditing.handmade.premises import Premises, count_differences
from fourslices.auditing.handmade.ranges import Range, agreement, own_rounding
from fourslices.auditing.handmade.roles import Slices, assign
from fourslices.auditing.handmade.tables import find_tables, table_at
from fourslices.classroom.marks import STEPS, Mark
from fourslices.classroom.questions import Question, questions
from fourslices.classroom.student_book import CODE_NAME, STUDENT_NAME
from fourslices.classroom.students import Student, read_record
from fourslices.errors import InputError
from fourslices.formula.expression import Array
from fourslices.model.slices import SLICES
from fourslices.model.solve import Solution, solve
from fourslices.report.summary import COUNTS
from fourslices.study.spec import Study
from fourslices.workers import Progress, in_parallel, quietly
from fourslices.xlsx.read import Spreadsheet

_CLOSE_ENOUGH = 0.002
"""An answer added up from cells of three decimals may be this far out."""


def mark_class(folder: Path, files: list[Path], progress: Progress = quietly) -> list[Mark]:
    """In the roster's order, with a row for each file and for each student who returned none."""
    study, students = read_record(folder)
    files = list(dict.fromkeys(files))
    marks = list(progress(in_parallel(partial(_mark_files, study, students), files, 10), len(files), "Marking"))
    rows = []
    for student in filter(lambda student: student.name, students):
        own = [mark for mark in marks if mark.code == student.code]
        for mark in own if len(own) > 1 else ():
            mark.remarks.append("more than one file")
        rows += own or [Mark(student.name, "", "No workbook was returned.", remarks=["missing"])]
    named = {student.code for student in students if student.name}
    return rows + [mark for mark in marks if mark.code not in named]


def _mark_files(study: Study, students: list[Student], files: Sequence[Path]) -> list[Mark]:
    marks = []
    for path in files:
        student = _by_file_name(path, students)
        try:
            book = read_any(path)
            student = _owner(book, students, student)
            with np.errstate(all="ignore"):
                mark = _mark(book, solve(student.study(study)))
            mark.student = student.name or str(_text(book, STUDENT_NAME) or path.stem)
        except InputError as error:
            mark = Mark(
                student.name if student and student.name else path.stem, str(path), str(error), remarks=["unreadable"]
            )
        mark.code = student.code if student else ""
        marks.append(mark)
    return marks


def _by_file_name(path: Path, students: list[Student]) -> Student | None:
    fits = [
        student for student in students if f" {_words(student.stem)} " in f" {_words(path.stem)} " or not student.name
    ]
    return max(fits, key=lambda student: len(student.stem), default=None)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def _text(book: Spreadsheet, name: str) -> object:
    return (area := book.area(name)) and book.cell(*area[:3]).value


def _owner(book: Spreadsheet, students: list[Student], by_file_name: Student | None) -> Student:
    """The code inside the workbook survives a new file name. Without it, a name must do."""
    if code := book.names.get(CODE_NAME, "").strip('="'):
        found = next((student for student in students if student.code == code), None)
    else:
        texts = {cell.value for rows in book.sheets.values() for cells in rows.values() for cell in cells.values()}
        named = [student for student in students if student.name in texts]
        found = named[0] if len(named) == 1 else by_file_name
    if found is None:
        raise InputError(f"{book.path} belongs to no student of this exercise.")
    return found


def _slices(live: Live, counts: Counts, solution: Solution) -> Slices:
    """Where the defined names say; or, if they are lost, wherever the audit finds them."""
    shape = solution.values["slice_prior"].shape
    areas = [live.book.area(f"slice_{name}") for name in SLICES]
    if all(area and area[3:] == shape and min(area[1:3]) > 1 for area in areas):
        slices = {
            name: table_at(live, area, area.row - 1, area.column - 1)
            for name, area in zip(SLICES, areas, strict=True)
            if area
        }
    else:
        slices = assign([table for table in find_tables(live) if table.body.shape == shape], counts)
    axes = solution.values["treatment_grid"], solution.values["control_grid"]
    if not slices or not all(
        np.allclose(a, b, 0, 1e-12) for table in slices.values() for a, b in zip((table.p, table.q), axes, strict=True)
    ):
        raise InputError(f"{live.book.path} no longer has the exercise's slices with their axes.")
    return slices


def _mark(book: Spreadsheet, solution: Solution) -> Mark:
    live, counts = Live(book), Counts.of(solution.study)
    slices = _slices(live, counts, solution)
    places = [area[:3] for key in COUNTS if (area := book.area(key))]
    cells = CountCells(tuple(places), ("successes", "trials"), True) if len(places) == len(COUNTS) else None
    changed = count_differences(live, cells, counts) if cells else []
    if cells and min(cells.counts(live)) >= 0:
        counts = cells.counts(live)
    # Where the groups' likelihoods were given as numbers, nothing can be expected to follow the counts.
    follows = None if "given_treatment_likelihood" in book.names else cells
    premises = Premises(counts, True, follows, solution.values["slice_prior"], True)
    findings = [
        each
        for each in Judge(live, slices, list(slices.values()), premises).audit().findings
        if each.severity != "note"
    ]

    mark = Mark("", str(book.path), "", dict.fromkeys(STEPS, 1), remarks=["changed counts"] * bool(changed))
    causes = [("likelihood", _located(changed[0]))] if changed else []
    for name in SLICES:
        body = slices[name].body if name in slices else None
        if body is None or not _is_attempted(body, solution.values[f"slice_{name}"]):
            causes.append((name, f"The {name} is not filled in."))
            continue
        causes += [(name, _located(each)) for each in findings if each.step == name and each.kind != "pasted-values"]
        if (
            body.is_pasted
            and any("not filled in" in cause for _, cause in causes)
            and agreement(body, solution.values[f"slice_{name}"]) < 1
        ):
            causes.append((name, f"The {name} follows from no earlier slice."))
        if name != "prior" and body.is_pasted and "no formulas" not in mark.remarks:
            mark.remarks.append("no formulas")
    body = slices["posterior"].body if "posterior" in slices else None
    own = np.nan_to_num(body.values) if body and _is_attempted(body, solution.values["slice_posterior"]) else None
    # A student who rounds may have used another figure for the worked cell than the one that its formula gives.
    doubt = min(abs(own.sum() - 1), 0.02) if own is not None and body and body.is_pasted else 0
    for right, carried in zip(questions(solution), questions(solution, own), strict=True):
        slack = solution.values.item("larger_step") / 4 if right.step == "interval" else _CLOSE_ENOUGH + doubt
        if slip := _wrong_answer(live, right, carried, slack):
            causes.append((right.step, slip))
    for step, _ in causes:
        mark.marks[step] = 0
    typed = " The slices hold typed numbers, not formulas." * ("no formulas" in mark.remarks)
    mark.feedback = (causes[0][1] if causes else "Every step is right.") + typed
    return mark


def _is_attempted(body: Range, right: Array) -> bool:
    """More than the worked cell, and not one number throughout where they should differ."""
    filled = body.values[np.isfinite(body.values) | body.has_formula]
    return len(filled) > 1 and (len(np.unique(filled)) > 1 or np.allclose(right, right.max(), atol=0))


def _located(finding: Finding) -> str:
    return f"{finding.sheet}!{finding.cells}: {finding.message}"


def _wrong_answer(live: Live, right: Question, carried: Question, slack: float) -> str | None:
    area = live.book.area(right.key)
    given = live.number(area[:3]) if area else None
    if area is None or given is None:
        return f"The {right.step} question has no answer."
    readings = np.array([given, given / 100] if abs(given) > 1 else [given])
    rounding = 0 if right.step == "interval" else own_rounding(readings).clip(0, 0.00505)
    if any((abs(readings - each.answer) <= np.maximum(slack, rounding)).any() for each in (right, carried)):
        return None
    return (
        f"{area.sheet}!{area.cells()}: the {right.step} question is answered {given:.6g}; it should be {right.figure}."
    )
