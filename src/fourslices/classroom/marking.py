"""Mark a class: mark each file that was returned, and add it to the marks so far."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fourslices.classroom.file_marker import FileMarker, assign
from fourslices.classroom.mark_book import MarkBook
from fourslices.classroom.marks import Mark
from fourslices.classroom.record import RECORD, Exercise, read_record
from fourslices.classroom.returns import gather
from fourslices.classroom.settling import settle
from fourslices.errors import InputError, listed
from fourslices.files.writing import SPREADSHEETS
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
        stale = f" Nothing was taken for {listed(self.stale)}, whose work is not what that sheet was made from."
        return f"{summary or 'No marks yet'}.{stale if self.stale else ''}"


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
    files = list(gather(paths, skipped))
    lots = in_parallel(FileMarker(exercise), files, max(12, len(files) // 4))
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
        assign(replace(standing.get(student.code, missing)), student)
        for student in exercise.students
        if student.on_roster or student.code in standing
    ]
