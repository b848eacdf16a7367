"""Mark a class: find each file's owner, mark it, and add it to the marks so far."""

import tempfile
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from fourslices.auditing.audit import read_any
from fourslices.classroom.copies import Copies
from fourslices.classroom.mark_book import MarkBook, digest_of
from fourslices.classroom.marks import Mark
from fourslices.classroom.owners import Directory, conflicts
from fourslices.classroom.record import RECORD, Exercise, read_record
from fourslices.classroom.returns import Returned, contents, gather
from fourslices.classroom.settling import settle
from fourslices.classroom.steps import Marker
from fourslices.classroom.students import Student
from fourslices.classroom.work import Work
from fourslices.errors import InputError, listed
from fourslices.files.writing import SPREADSHEETS, making
from fourslices.output.workbook.writer.package import is_untouched
from fourslices.study.limits import printable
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
    stale: Sequence[str]
    """Students whose rows in the sheet of settled marks were out of date."""

    @property
    def by_need(self) -> list[Mark]:
        """Every row, with those that need the lecturer first, and of those the written questions last."""
        return sorted(
            self.strays + self.marks, key=lambda mark: (not mark.concerns, not mark.queries, not mark.to_check)
        )

    @property
    def summary(self) -> str:
        states = Counter(
            "to check by hand" if mark.to_check else mark.status if mark.total is None else "marked"
            for mark in self.marks
        )
        states["not matched to a student"] = len(self.strays)
        summary = ", ".join(f"{count:,} {words}" for words, count in states.items() if count)
        if self.stale:
            summary += f". Nothing was taken for {listed(self.stale)}, whose work is not what that sheet was made from"
        return f"{summary or 'No marks yet'}."


def mark_class(
    folder: Path,
    paths: Sequence[Path],
    progress: Progress = quietly,
    ours: Collection[Path] = (),
    settled: Path | None = None,
) -> Marking:
    """Mark these files, folders and zips, passing over `ours`. `settled` is a mark sheet that has been typed in."""
    exercise, book = read_record(folder), MarkBook.of(folder)
    stale = settle(settled, _standing(exercise, book), exercise.steps, book) if settled else []
    skipped = [folder / RECORD.parent, *ours]
    if all(path.resolve() != folder.resolve() for path in paths):
        # A folder of returned work may have the exercise's own folder in it.
        skipped += [path for student in exercise.students for path in student.files(folder)]
    files = gather(paths, skipped)
    lots = in_parallel(partial(_mark_files, exercise), files, max(12, len(files) // 16))
    found = [mark for mark in progress(lots, len(files), "Marking") if mark.digest not in book.written]
    # A file of another kind matters only if it was named, or is all that a student sent.
    marks = [mark for mark in found if mark.file.lower().endswith((*SPREADSHEETS, ".zip")) or Path(mark.file) in paths]
    if paths and not marks:
        raise InputError(f"there are no workbooks in {', '.join(map(str, paths))}.")
    if not exercise.has_roster:
        # A file is then known by its path, and may come again by another. It keeps its row, and the lecturer's edits.
        owners = {mark.owner for mark in marks}
        before = {(mark.digest, Path(mark.file).name): mark.owner for mark in book.marks if mark.owner not in owners}
        marks = [replace(mark, owner=before.pop((mark.digest, Path(mark.file).name), mark.owner)) for mark in marks]
    book.add(marks)
    senders = book.standing()
    book.add([mark for mark in found if exercise.has_roster and mark.owner not in senders])
    rows = [book.with_edits(mark, exercise.steps) for mark in _standing(exercise, book)]
    return Marking(exercise, book, rows, [mark for mark in marks if not mark.owner], stale)


def _standing(exercise: Exercise, book: MarkBook) -> list[Mark]:
    """Each student's mark, before any edits."""
    standing = book.standing()
    if not exercise.has_roster:
        return [mark for owner, mark in standing.items() if owner.startswith(exercise.students[0].code)]
    missing = Mark("", exercise.out_of, remarks=["missing"], notes=["No workbook was returned."])
    return [
        _of(student, standing.get(student.code, missing))
        for student in exercise.students
        if student.on_roster or student.code in standing
    ]


def _of(student: Student | None, mark: Mark) -> Mark:
    if student and student.name:
        return replace(mark, student=student.name, id=student.id, email=student.email, owner=student.code)
    return mark


def _mark_files(exercise: Exercise, files: Sequence[Returned]) -> list[Mark]:
    """The readers take a path, so each file is copied to a temporary one, which a zip's entry needs."""
    directory, copies = Directory(exercise.students), Copies(exercise)
    with np.errstate(all="ignore"), making(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory() as scratch:
        return [_mark_file(exercise, directory, copies, file, Path(scratch, f"copy{file.suffix}")) for file in files]


def _mark_file(exercise: Exercise, directory: Directory, copies: Copies, file: Returned, copy: Path) -> Mark:
    mark = Mark(printable(PurePosixPath(file.trail).stem), exercise.out_of, file=str(file))
    clues = [directory.in_trail(file.trail)]
    try:
        data = contents(file)
        mark.digest = digest_of(data)
        copy.write_bytes(data)
        work, mark.is_untouched = Work(read_any(copy)), is_untouched(copy)
    except InputError as error:
        mark.remarks, mark.notes = ["unreadable"], [printable(str(error).replace(str(copy), str(file)))]
        return _of(directory.owner(clues, file.trail), mark)
    try:
        by_code = directory.with_code(work.code)
        if exercise.has_roster:
            names = [work.name] if work.name else work.texts
            clues += [directory.named(names), by_code, directory.with_counts(work.counts(exercise.first_key.counts))]
        owner = directory.owner(clues, file.trail) if exercise.has_roster else exercise.students[0]
        if owner is None:
            return replace(mark, concerns=["Whose work this is cannot be told from its name, its code or its counts."])
        mark = _of(owner, replace(mark, student=printable(work.name) or mark.student))
        if work.code and not by_code.students:
            return replace(mark, concerns=["This workbook was handed out for another exercise, so it was not marked."])
        mark.owner = mark.owner or f"{owner.code} {mark.student} {file.trail}"
        mark.concerns = conflicts(owner, clues)
        marker = Marker(work, exercise.key(owner))
    except Exception as error:  # Whatever one file holds, the others are still marked.
        return replace(mark, concerns=[*mark.concerns, printable(f"It could not be marked ({error}).")])
    if all(step.earned is None for step in marker.steps.values()):
        return replace(mark, concerns=[*mark.concerns, "No slice or answer of this exercise was found in it."])
    return replace(
        mark, steps=marker.steps, remarks=marker.remarks, concerns=mark.concerns + copies.concerns(owner, marker)
    )
