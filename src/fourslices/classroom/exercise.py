"""Write an exercise: each student's question sheet and workbook, and the key."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fourslices.classroom.grid import with_fixed_grid
from fourslices.classroom.pages import key_section, question_sheet
from fourslices.classroom.record import RECORD, Exercise, locked, read_record
from fourslices.classroom.student_book import write_student_book
from fourslices.classroom.students import Student, as_csv, enrol, everyone
from fourslices.errors import InputError, bad, listed, option
from fourslices.files.writing import check_replaceable, stale, write_file
from fourslices.model.solve import solve
from fourslices.output.handout.render.document import Document, Passage
from fourslices.output.handout.render.seals import is_sealed
from fourslices.output.handout.render.write import write_document
from fourslices.output.handout.slices import printed_slices
from fourslices.output.theme import Theme
from fourslices.output.workbook.write import write_workbook
from fourslices.output.workbook.writer.package import is_untouched
from fourslices.progress import progress
from fourslices.study.spec import Study
from fourslices.workers import in_parallel

if TYPE_CHECKING:
    from fourslices.data.roster import Person

KEY, WORKED, MAILING = (RECORD.with_name(name) for name in ("key.pdf", "worked.xlsx", "mail-merge.csv"))
_WORDING = ("name", "source", "outcome", "title", "course", "introduction", "closing")


def write_exercise(
    study: Study,
    folder: Path,
    people: Sequence["Person"] | None,
    theme: Theme,
    *,
    is_worked: bool = True,
    force: bool = False,
) -> list[str]:
    """Write the files, and return what the lecturer should be told. Students who are there already keep theirs."""
    check_folder(folder)
    fresh = _for_class(study)
    with locked(folder):
        study, known = _continued(folder, study, bool(people), is_worked, force=force) or (fresh, [])
        students = enrol(study, people, known) if people else known or [everyone(study)]
        exercise, added = Exercise(study, students, is_worked), len(students) - len(known)
        current = [path for student in students if student.on_roster for path in student.files(folder)]
        # Adding students leaves the others' files alone. Any other run writes them all again.
        kept = {path for student in known for path in student.files(folder) if added and not force and path.exists()}
        paths = set(current) - kept
        extra = folder / (MAILING if people else WORKED)
        for path in (*paths, folder / KEY, extra):
            check_replaceable(path, force=force, untouched=partial(_is_ours, known or students))

        exercise.save(folder)
        if people:
            write_file(extra, _mailing(students), force=True, untouched=Path.exists)
        else:
            write_workbook(solve(study), extra, theme, force=True)
        write = partial(_write_students, exercise, folder, paths, theme)
        # Students who are asked the same are taken together, since they can share a workbook's layout.
        alike = sorted(students, key=lambda student: [each.words for each in student.questions])
        answers = dict(progress(in_parallel(write, alike, max(10, len(alike) // 8)), len(students), "Writing"))
        key = Document(
            f"Key: {study.title}", "Not for handing out.", [answers[each.stem] for each in students], study.course
        )
        write_document(key, folder / KEY, theme, force=True)
    notes = [f"Added {added:,} to the {len(known):,} already there."] if known and added else []
    present = [*folder.glob("*.pdf"), *folder.glob("*.xlsx"), folder / WORKED, folder / MAILING]
    return [*notes, *_cautions(students), *left_over(present, [*current, extra])]


def check_folder(folder: Path) -> None:
    """Refuse a file, or what looks like a file's name, where a folder is wanted."""
    if folder.is_file() or (folder.suffix[1:].isalpha() and not folder.exists()):
        raise bad("the folder to write in", str(folder), "several files are written, so give the name of a folder.")


def left_over(present: Iterable[Path], written: Iterable[Path]) -> list[str]:
    """A note that names the files that are out of date. None is ever deleted."""
    names = stale(present, written)
    return [f"Not from this run, so delete them or hold them back: {listed(names, most=len(names))}."] * bool(names)


def _for_class(study: Study, earlier: Study | None = None) -> Study:
    """The study on a fixed grid, without what only adds to the lecturer's workbook."""
    for name in ("group", "look", "next", "planned"):
        if getattr(study, name):
            raise InputError(
                f"an exercise has students fill in the four slices once, so it cannot have {name!r}. "
                "Remove that from the study, or use `fourslices handout`."
            )
    return with_fixed_grid(replace(study, draws=0, compare=(), leave_out=(), include=()), earlier)


def _continued(
    folder: Path, study: Study, has_roster: bool, is_worked: bool, *, force: bool
) -> tuple[Study, list[Student]] | None:
    """If the folder holds this exercise, in any wording: the study on that one's grid, and its students."""
    with suppress(InputError):
        earlier = read_record(folder)
        # A record of format 1 may have an automatic grid.
        before = _for_class(earlier.study)
        study = _for_class(study, before)
        is_same = study == replace(before, **{name: getattr(study, name) for name in _WORDING})
        if is_same and earlier.has_roster == has_roster and (force or earlier.is_worked == is_worked):
            return study, earlier.students
    if (folder / RECORD).exists() and not force:
        read_record(folder)  # A record that cannot be read has a refusal of its own.
        raise InputError(
            f"{folder} holds another exercise, whose key is needed to mark it. "
            f"Choose another folder with -o, or replace it with {option('force', True)}."
        )
    return None


def _is_ours(students: Sequence[Student], path: Path) -> bool:
    """Whether a file is still as an earlier run wrote it."""
    if path.suffix == ".csv":
        return path.read_bytes() == _mailing(students)
    return is_sealed(path) if path.suffix == ".pdf" else is_untouched(path)


def _mailing(students: Sequence[Student]) -> bytes:
    rows = [(each.name, each.id, each.email, *each.files(Path())) for each in students if each.on_roster]
    return as_csv([("Name", "ID", "Email", "Question sheet", "Workbook"), *rows])


def _write_students(
    exercise: Exercise, folder: Path, paths: Collection[Path], theme: Theme, students: Sequence[Student]
) -> list[tuple[str, Passage]]:
    """Write those of their files that are among `paths`, and return each student's stem and part of the key."""
    answers = []
    for student in students:
        key = exercise.key(student)
        slices = printed_slices(key.solution, is_worked=exercise.is_worked)
        sheet, workbook = student.files(folder)
        if workbook in paths:
            write_student_book(student, key, slices.worked if exercise.is_worked else None, workbook, theme)
        if sheet in paths:
            # The key holds every name and label too, so a missing glyph is reported there, once.
            with warnings.catch_warnings(action="ignore"):
                write_document(question_sheet(slices, student), sheet, theme, force=True)
        answers.append((student.stem, key_section(slices, student)))
    return answers


def _cautions(students: Sequence[Student]) -> Iterator[str]:
    if easy := sum(any(question.can_be_guessed for question in each.questions) for each in students):
        yield (
            f"The posterior lies on so few cells that an answer can be guessed, for {easy:,} of {len(students):,}. "
            "Use a finer grid, or smaller counts."
        )
    if alike := sum(times for times in Counter(each.counts for each in students).values() if times > 1):
        yield f"By chance, {alike:,} students share their counts with another. Copying between them cannot be seen."
