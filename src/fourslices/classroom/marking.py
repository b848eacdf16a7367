"""Mark a class: mark each file that was returned, and add it to the marks so far."""

from collections.abc import Collection, Sequence
from pathlib import Path

from fourslices.classroom.file_marker import FileMarker
from fourslices.classroom.mark_book import MarkBook
from fourslices.classroom.record import RECORD
from fourslices.classroom.returns import gather
from fourslices.errors import InputError
from fourslices.files.writing import SPREADSHEETS, protect
from fourslices.progress import progress
from fourslices.workers import in_parallel


def mark_class(
    folder: Path,
    paths: Sequence[Path],
    ours: Collection[Path] = (),
    settled: Path | None = None,
) -> MarkBook:
    """Mark these files, folders and zips, passing over `ours`. Nothing is kept until the book is saved.

    `settled` is a mark sheet that the lecturer has typed in.
    """
    book = MarkBook(folder)
    exercise = book.exercise
    if settled:
        # Reading a table needs pandas, which is slow to import.
        from fourslices.classroom.settling import settle

        settle(settled, book)
    skipped = [folder / RECORD.parent, *ours]
    if folder.resolve() not in map(Path.resolve, paths):
        # A folder of returned work may have the exercise's own folder in it.
        skipped += [path for student in exercise.students for path in student.files(folder)]
    files = list(gather(paths, skipped))
    for file in files:
        protect(file.path)  # Other processes may do the reading.
    lots = in_parallel(FileMarker(exercise), files, max(12, len(files) // 4))
    found = [mark for mark in progress(lots, len(files), "Marking") if mark.digest not in book.written]
    # A file of another kind matters only if it was named, or is all that a student sent.
    marks = [mark for mark in found if mark.file.lower().endswith((*SPREADSHEETS, ".zip")) or Path(mark.file) in paths]
    if paths and not marks:
        raise InputError(f"there are no workbooks in {', '.join(map(str, paths))}.")
    if not exercise.has_roster:
        # A file is then known by its path, and may come again by another. It keeps its row, and the lecturer's edits.
        owners = {mark.owner for mark in marks}
        before = {(mark.digest, mark.file_name): mark.owner for mark in book.files if mark.owner not in owners}
        for mark in marks:
            mark.owner = before.pop((mark.digest, mark.file_name), mark.owner)
    # Of the other files, one counts only if it has an owner, who has sent nothing else. One with none is owned by "".
    senders = {"", *(mark.owner for mark in book.files + marks)}
    book.add(marks + [mark for mark in found if mark.owner not in senders])
    return book
