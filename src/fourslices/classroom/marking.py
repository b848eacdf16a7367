"""Mark a class: find each file's owner, mark it, and add it to the marks so far."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from fourslices.auditing.audit import read_any
from fourslices.classroom.copies import Copies
from fourslices.classroom.marks import Mark, MarkBook, digest_of
from fourslices.classroom.owners import Directory, conflicts, owner_by
from fourslices.classroom.record import RECORD, Exercise, read_record
from fourslices.classroom.returns import Returned, contents, gather, on_disk
from fourslices.classroom.settling import settled_in
from fourslices.classroom.steps import Marker
from fourslices.classroom.students import Student
from fourslices.classroom.work import Work
from fourslices.errors import InputError, listed
from fourslices.files.writing import SPREADSHEETS
from fourslices.output.workbook.writer.package import is_untouched
from fourslices.study.spec import printable
from fourslices.workers import Progress, in_parallel, quietly


@dataclass(frozen=True)
class Marking:
    """A class's marks after some more files. Nothing is kept until `book` is saved."""

    exercise: Exercise
    book: MarkBook
    marks: list[Mark]
    """One for each student, in the roster's order."""
    strays: list[Mark]
    """Files that are no student's."""
    stale: Sequence[str] = ()
    """Students whose rows in the sheet of settled marks were out of date."""

    @property
    def summary(self) -> str:
        counts = {
            "marked": sum(mark.total is not None and not mark.to_check for mark in self.marks),
            "to check by hand": sum(bool(mark.to_check) for mark in self.marks),
            "unreadable": sum("unreadable" in mark.status and not mark.to_check for mark in self.marks),
            "missing": sum("missing" in mark.status for mark in self.marks),
            "not matched to a student": len(self.strays),
        }
        summary = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count or words == "marked")
        if self.stale:
            summary += f". No total was taken for {listed(self.stale)}, whose work is not what that sheet was made from"
        return f"{summary}."


def mark_class(
    folder: Path,
    paths: Sequence[Path],
    progress: Progress = quietly,
    ours: Collection[Path] = (),
    settled: Path | None = None,
) -> Marking:
    """`ours` are outputs, which may lie among the returned files. `settled` is a mark sheet with typed totals."""
    exercise, book = read_record(folder), MarkBook.of(folder)
    skipped = [folder / RECORD.parent, *ours]
    stale: list[str] = []
    if settled:
        totals, stale = settled_in(settled, _rows(exercise, book))
        book.settled |= totals
        skipped.append(settled)
    if all(path.resolve() != folder.resolve() for path in paths):
        # A folder of returned work may have the exercise's own folder in it.
        skipped += [path for student in exercise.students for path in student.files(folder)]
    found = gather(paths, skipped)
    files = [each for each in found if each.suffix in (*SPREADSHEETS, ".zip")]
    if paths and not files and not any(path.is_file() and path.suffix.lower() != ".zip" for path in paths):
        raise InputError(f"there are no workbooks in {', '.join(map(str, paths))}.")
    marks = list(
        progress(in_parallel(partial(_mark_files, exercise), files, max(12, len(files) // 16)), len(files), "Marking")
    )
    if not exercise.has_roster:
        # A file is then known by its path, and may come again by another. It keeps its row, and any settled mark.
        again = {(mark.digest, Path(mark.file).name) for mark in marks}
        owners = {mark.owner for mark in marks}
        before = {(mark.digest, Path(mark.file).name): mark.owner for mark in book.marks if mark.owner not in owners}
        marks = [replace(mark, owner=before.pop((mark.digest, Path(mark.file).name), mark.owner)) for mark in marks]
        book.marks = [mark for mark in book.marks if (mark.digest, Path(mark.file).name) not in again]
    book.add(marks)

    # A file of another kind matters only if it is all that a student sent, or was named on the command line.
    standing, strays = book.standing(), [mark for mark in marks if not mark.owner]
    others = [each for each in found if each.suffix not in (*SPREADSHEETS, ".zip")]
    for file, mark in zip(others, _mark_files(exercise, others), strict=True):
        if exercise.has_roster and mark.owner and mark.owner not in standing:
            book.add([mark])
        elif not mark.owner and file.entry is None and file.path in paths:
            strays.append(mark)
    return Marking(exercise, book, _rows(exercise, book), strays, stale)


def _rows(exercise: Exercise, book: MarkBook) -> list[Mark]:
    standing = book.standing()
    if not exercise.has_roster:
        return [
            book.with_settled(mark) for owner, mark in standing.items() if owner.startswith(exercise.students[0].code)
        ]
    missing = Mark("", exercise.out_of, remarks=["missing"], notes=["No workbook was returned."])
    return [
        book.with_settled(_of(student, standing.get(student.code, missing)))
        for student in exercise.students
        if student.on_roster or student.code in standing
    ]


def _of(student: Student, mark: Mark) -> Mark:
    return replace(mark, student=student.name, id=student.id, email=student.email, owner=student.code)


def _mark_files(exercise: Exercise, files: Sequence[Returned]) -> list[Mark]:
    directory, copies = Directory(exercise.students), Copies(exercise)
    with np.errstate(all="ignore"):
        return [_mark_file(exercise, directory, copies, file) for file in files]


def _mark_file(exercise: Exercise, directory: Directory, copies: Copies, file: Returned) -> Mark:
    mark = Mark(printable(PurePosixPath(file.trail).stem), exercise.out_of, file=str(file))
    clues = [directory.in_trail(file.trail)] if exercise.has_roster else []
    # A short ID may only choose between students whom something else names.
    tiebreak = [directory.with_id_in(file.trail)]
    try:
        data = contents(file)
        mark.digest = digest_of(data)
        with on_disk(file, data) as path:
            work = Work(read_any(path))
            mark.is_untouched = is_untouched(path)
    except (InputError, OSError) as error:
        mark.remarks, mark.notes = ["unreadable"], [printable(str(error))]
        owner = owner_by(clues + tiebreak) if clues and clues[0].students else None
        return _of(owner, mark) if owner else mark

    by_code = directory.with_code(work.code)
    if exercise.has_roster:
        counts = work.counts(exercise.first_key.counts)
        clues += [
            directory.named([work.name] if work.name else work.texts),
            by_code,
            directory.with_counts(counts),
        ]
        owner = owner_by(clues + tiebreak) if any(clue.students for clue in clues) else None
    else:
        owner = exercise.students[0]
        mark.student = printable(work.name) or mark.student
    if owner is None:
        mark.concerns.append("Whose work this is cannot be told from its name, its code or its counts.")
        return mark
    if work.code and not by_code.students:
        mark.concerns.append("This workbook was handed out for another exercise, so it was not marked.")
        return _of(owner, mark) if exercise.has_roster else mark
    mark = _of(owner, mark) if exercise.has_roster else replace(mark, owner=f"{owner.code} {mark.student} {file.trail}")
    mark.concerns += conflicts(owner, clues)

    try:
        marker = Marker(work, exercise.key(owner))
    except Exception as error:  # Whatever one file holds, the others are still marked.
        mark.concerns.append(printable(f"It could not be marked ({error})."))
        return mark
    if all(step.earned is None for step in marker.steps.values()):
        mark.concerns.append("No slice or answer of this exercise was found in it.")
        return mark
    mark.concerns += copies.concerns(owner, marker)
    return replace(mark, steps=marker.steps, remarks=marker.remarks)
