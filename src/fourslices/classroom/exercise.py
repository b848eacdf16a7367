"""Write an exercise: each student's question sheet and workbook, and the key."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fourslices.classroom.grid import with_fixed_grid
from fourslices.classroom.record import RECORD, Exercise, read_record
from fourslices.classroom.sheets import key_section, question_sheet
from fourslices.classroom.student_book import write_student_book
from fourslices.classroom.students import Student, enrol, everyone
from fourslices.classroom.text_files import as_csv
from fourslices.errors import InputError, listed
from fourslices.files.writing import check_replaceable, write_file
from fourslices.model.solve import solve
from fourslices.output.handout.example import printed_slices
from fourslices.output.handout.render.document import Document, Section
from fourslices.output.handout.render.seals import is_sealed
from fourslices.output.handout.render.write import paper_named, write_document
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.package import is_untouched
from fourslices.study.options import with_options
from fourslices.study.spec import Study
from fourslices.workers import Progress, in_parallel, quietly

if TYPE_CHECKING:
    from fourslices.data.roster import Person

KEY, WORKED, MAILING = (RECORD.with_name(name) for name in ("key.pdf", "worked.xlsx", "mail-merge.csv"))
_UNSEEN = ("source", "outcome")
_WORDING = ("title", "course", "introduction", "closing")
_NOT_OFFERED = {
    "group": "several groups",
    "look": "earlier looks",
    "next": "a prediction",
    "planned": "a planned size",
    "compare": "several priors",
}


@dataclass(frozen=True)
class _Writing:
    study: Study
    folder: Path
    theme: Theme
    paper: str
    paths: frozenset[Path]
    """The students' files that are to be written."""


def write_exercise(
    study: Study,
    folder: Path,
    people: Sequence["Person"] | None,
    theme: Theme,
    *,
    paper: str = "a4",
    force: bool = False,
    progress: Progress = quietly,
) -> list[str]:
    """Returns what the lecturer should be told. Students who are in the folder already keep their counts and files."""
    study, paper = _for_class(study), paper_named(paper)
    earlier = _earlier(folder, force)
    before = _for_class(earlier.study) if earlier and earlier.has_roster == bool(people) else None
    continues = before is not None and _without(before, _UNSEEN + _WORDING) == _without(study, _UNSEEN + _WORDING)
    if earlier and not force and (before is None or _without(before, _UNSEEN) != _without(study, _UNSEEN)):
        raise InputError(
            f"{folder} holds another exercise, whose key is needed to mark it. "
            "Choose another folder with -o, or replace it with --force."
        )
    known = earlier.students if earlier and continues else []
    students = enrol(study, people, known) if people else known or [everyone(study)]
    exercise = Exercise(study, students)
    current = [student for student in students if student.on_roster]
    newcomers = {student.code for student in students} - {student.code for student in known}

    paths = [path for student in current for path in student.files(folder)]
    if known and newcomers and not force:
        handed_out = {path for student in known for path in student.files(folder)}
        paths = [path for path in paths if path not in handed_out or not path.exists()]
    for path in (*paths, folder / KEY, *([] if people else [folder / WORKED])):
        check_replaceable(path, force=force, untouched=_is_ours)
    if people:
        listed_before = _mailing(earlier.students if earlier else students)
        check_replaceable(folder / MAILING, force=force, untouched=lambda path: path.read_bytes() == listed_before)

    write_file(folder / RECORD, exercise.as_record(), force=True, untouched=Path.exists)
    if people:
        write_file(folder / MAILING, _mailing(students), force=True, untouched=Path.exists)
    writing = _Writing(study, folder, theme, paper, frozenset(paths))
    answers = progress(in_parallel(partial(_write_students, writing), students, 10), len(students), "Writing")
    key = Document(f"Key: {study.title}", "Not for handing out.", tuple(answers), study.course)
    write_document(key, folder / KEY, theme, paper=paper, force=True)
    if not people:
        from fourslices.output.workbook.write import write_workbook

        write_workbook(solve(students[0].study(study)), folder / WORKED, theme, force=True)

    notes = [f"Added {len(newcomers):,} to the {len(known):,} already there."] if known and newcomers else []
    return notes + _cautions(exercise) + _clear_stale(folder, exercise, None if continues else earlier)


def _for_class(study: Study) -> Study:
    for name, what in _NOT_OFFERED.items():
        if getattr(study, name):
            raise InputError(
                f"an exercise has students fill in the four slices once, so it cannot have {what}. "
                f"Remove {name} from the study, or use `fourslices handout`."
            )
    return with_fixed_grid(replace(study, draws=0, leave_out=(), include=()))


def _without(study: Study, texts: tuple[str, ...]) -> Study:
    return with_options(study, dict.fromkeys(texts, ""))


def _earlier(folder: Path, force: bool) -> Exercise | None:
    try:
        return read_record(folder) if (folder / RECORD).exists() else None
    except InputError:
        if force:
            return None
        raise


def _is_ours(path: Path) -> bool:
    return is_sealed(path) if path.suffix == ".pdf" else is_untouched(path)


def _mailing(students: Sequence[Student]) -> bytes:
    rows = [
        (each.name, each.id, each.email, *(path.name for path in each.files(Path())))
        for each in students
        if each.on_roster
    ]
    return as_csv([("Name", "ID", "Email", "Question sheet", "Workbook"), *rows])


def _write_students(writing: _Writing, students: Sequence[Student]) -> list[Section]:
    """Returns each student's part of the key."""
    exercise, answers = Exercise(writing.study, list(students)), []
    for student in students:
        key = exercise.key(student)
        slices = printed_slices(key.solution)
        sheet, workbook = student.files(writing.folder)
        if workbook in writing.paths:
            write_student_book(student, key, slices.worked, workbook, writing.theme)
        if sheet in writing.paths:
            # The key holds every name and label too, so a missing glyph is reported there, once.
            with warnings.catch_warnings(action="ignore"):
                page = question_sheet(slices, student, key.questions)
                write_document(page, sheet, writing.theme, paper=writing.paper, force=True)
        answers.append(key_section(slices, student, key.questions))
    return answers


def _cautions(exercise: Exercise) -> list[str]:
    current = [student for student in exercise.students if student.on_roster]
    notes = []
    if easy := sum(any(question.can_be_guessed for question in student.questions) for student in current):
        notes.append(
            f"The posterior lies on so few cells that an answer can be guessed, for {easy:,} of {len(current):,}. "
            "Use a finer grid, or smaller counts."
        )
    sharing = Counter(str(student.options) for student in current)
    if alike := sum(times for times in sharing.values() if times > 1):
        notes.append(
            f"By chance, {alike:,} students share their counts with another. Copying between them cannot be seen."
        )
    return notes


def _clear_stale(folder: Path, exercise: Exercise, replaced: Exercise | None) -> list[str]:
    """Remove the untouched files of an exercise that this one replaces, and name whatever else is not to go out."""
    current = {path for student in exercise.students if student.on_roster for path in student.files(folder)}
    current |= {folder / KEY, folder / (MAILING if exercise.has_roster else WORKED)}
    # A file system may ignore case, so that an old name stands for a new file.
    in_use = {str(path).casefold() for path in current}
    if replaced:
        old = [path for student in replaced.students for path in student.files(folder)]
        for path in (*old, folder / WORKED):
            if str(path).casefold() not in in_use and path.is_file() and _is_ours(path):
                path.unlink()
    present = [*folder.glob("*.pdf"), *folder.glob("*.xlsx"), folder / WORKED, folder / MAILING]
    stale = sorted(
        path.relative_to(folder).as_posix() for path in present if path.exists() and str(path).casefold() not in in_use
    )
    return [f"Not for anyone on this roster, and left as they are: {listed(stale, most=len(stale))}."] if stale else []
