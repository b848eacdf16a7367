"""Write an exercise: each student's question sheet and workbook, and the key."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fourslices.classroom.questions import questions
from fourslices.classroom.student_book import student_book
from fourslices.classroom.students import RECORD, Student, enrol, record
from fourslices.errors import InputError
from fourslices.files import check_replaceable, is_sealed, write_file, write_sealed
from fourslices.handout import page
from fourslices.handout.example import question
from fourslices.handout.slices import Slices
from fourslices.handout.write import as_pdf, paper_named
from fourslices.model.slices import SLICES
from fourslices.model.solve import solve
from fourslices.report.theme import Theme
from fourslices.study.spec import Study
from fourslices.workbook.write import write_workbook
from fourslices.workers import Progress, in_parallel, quietly
from fourslices.xlsx.package import is_untouched, write_book

_LEFT_TO_DO = 8
_ALL_LEFT_UP_TO = 16
MAX_POINTS = 101


def write_exercise(
    study: Study,
    folder: Path,
    roster: Path | None,
    theme: Theme,
    *,
    paper: str = "a4",
    force: bool = False,
    progress: Progress = quietly,
) -> None:
    study, paper = replace(study, draws=0), paper_named(paper)
    solution = solve(study)
    if (points := max(solution.values["slice_prior"].shape)) > MAX_POINTS:
        raise InputError(f"the grid has {points} points, and the limit for an exercise is {MAX_POINTS}. Use fewer.")
    if roster:
        from fourslices.sources.roster import read_roster
    students = enrol(study, read_roster(roster) if roster else None)
    kept, key, worked = record(study, students), folder / "key" / "key.pdf", folder / "key" / "worked.xlsx"
    if not force and (folder / RECORD).is_file() and (folder / RECORD).read_bytes() != kept:
        raise InputError(
            f"{folder} holds another exercise, whose key is needed to mark it. "
            "Choose another folder with -o, or replace it with --force."
        )
    for path in (
        key,
        worked,
        *(folder / f"{student.stem}{suffix}" for student in students for suffix in (".pdf", ".xlsx")),
    ):
        check_replaceable(path, force=force, untouched=is_sealed if path.suffix == ".pdf" else is_untouched)

    write_file(folder / RECORD, kept, force=True, untouched=Path.exists)
    answers = in_parallel(partial(_write_students, study, folder, theme, paper, force), students, 8)
    document = page.document(
        f"Key: {study.title}", "Not for handing out.", *progress(answers, len(students), "Writing")
    )
    write_sealed(key, as_pdf(document, theme, paper), force=force)
    if not roster:
        write_workbook(solution, worked, theme, force=force)


def _write_students(
    study: Study, folder: Path, theme: Theme, paper: str, force: bool, students: Sequence[Student]
) -> list[page.Item]:
    """Returns each student's part of the key."""
    answers = []
    for student in students:
        slices = Slices(solve(student.study(study)))
        ranked = slices.printed.ranked
        blank = ranked[1:] if len(ranked) <= _ALL_LEFT_UP_TO else ranked[1 : 1 + _LEFT_TO_DO]
        write_book(
            student_book(slices.solution, student, slices.worked), folder / f"{student.stem}.xlsx", theme, force=force
        )
        # The key holds every name and label too, so a missing glyph is reported there, once.
        with warnings.catch_warnings(action="ignore"):
            sheet = as_pdf(_question_sheet(slices, student, blank), theme, paper)
        write_sealed(folder / f"{student.stem}.pdf", sheet, force=force)
        answers.append(_answers(slices, student, [slices.worked, *sorted(blank)]))
    return answers


def _question_sheet(slices: Slices, student: Student, blank: list[tuple[int, int]]) -> page.Item:
    task = "On paper, fill in the dotted blanks of each slice. In the workbook, fill in every cell with a formula."
    asked = [
        page.text(f"{number}. {each.words}  ____________") for number, each in enumerate(questions(slices.solution), 1)
    ]
    thinned = "The tables above leave out part of the grid, so use the workbook for exact answers." * bool(
        slices.part.note
    )
    return page.document(
        slices.solution.study.title,
        f"Name: {student.name or '_' * 40}",
        question(slices),
        page.section("What to do", page.text(task)),
        *(slices.section(name, blank) for name in SLICES),
        page.section("Questions", page.text(thinned, "note"), *asked),
    )


def _answers(slices: Slices, student: Student, cells: list[tuple[int, int]]) -> page.Item:
    study = slices.solution.study
    counts = ", ".join(f"{group.label} {group}" for group in study.groups.values())
    total = slices.printed.scales["product"].in_full(slices.values.item("product_total"))
    asked = [
        (f"{number}. {each.words.partition('?')[0]}?", each.figure)
        for number, each in enumerate(questions(slices.solution), 1)
    ]
    return page.section(
        student.name or "Answers",
        page.text(f"{counts}. The products total {total}. The file is {student.stem}.xlsx."),
        page.table(
            ("Row", "Column", *map(str.title, SLICES)),
            ((*slices.model(cell), *(slices.figure(name, cell) for name in SLICES)) for cell in cells),
            labelled=False,
        ),
        page.table(("Question", "Answer"), asked),
    )
