"""The marks as a workbook or a CSV file, in which the lecturer may type their own."""

from pathlib import Path

from fourslices.classroom.mark_book import MarkBook, digest_of
from fourslices.classroom.marking import Marking
from fourslices.classroom.marks import Mark
from fourslices.classroom.students import as_csv
from fourslices.errors import InputError
from fourslices.files.writing import check_replaceable, making, write_file
from fourslices.formula.expression import Values
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.listing import Column, listing
from fourslices.output.workbook.writer.package import package
from fourslices.output.workbook.writer.sheet import Book, Sheet

_TEXT_WIDTHS = {
    "Student": 22,
    "ID": 12,
    "Email": 24,
    "Status": 16,
    "Feedback": 45,
    "To check": 40,
    "Work": 23,
    "File": 24,
}


def check_mark_sheet(path: Path, book: MarkBook, *, force: bool) -> None:
    """Refuse to replace a file that was not made from this book, since it may hold marks that the book does not."""
    check_replaceable(path, force=True, untouched=Path.exists)
    if not force and path.exists() and digest_of(path.read_bytes()) not in book.written:
        raise InputError(
            f"{path} may hold marks that would be lost: it was edited, or was not made from this exercise's marks. "
            "Choose another name with -o, and keep what you typed with --settled. Or replace it with --force."
        )


def write_marks(data: bytes, path: Path, book: MarkBook, *, force: bool) -> None:
    """Save the mark book, and then a file that was made from it."""
    check_mark_sheet(path, book, force=force)
    book.written = sorted({*book.written, digest_of(data)})
    book.save()
    write_file(path, data, force=True, untouched=Path.exists)


def mark_sheet(marking: Marking, path: Path, theme: Theme) -> bytes:
    """A CSV file has the students in the roster's order. A workbook has first those who need the lecturer."""
    steps, title = marking.exercise.steps, f"Marks: {marking.exercise.study.title}"
    headings = list(Mark("", 0).row(steps))
    if path.suffix.lower() == ".csv":
        return as_csv([headings, *(mark.row(steps).values() for mark in marking.marks)])
    columns = [
        Column(each, _TEXT_WIDTHS[each]) if each in _TEXT_WIDTHS else Column(each, 11, "number") for each in headings
    ]
    rows = (list(mark.row(steps).values()) for mark in marking.by_need)
    note = "An empty step is yours to decide. Type marks and feedback here, and give this file back with --settled."
    with making(path):
        return package(Book([listing("Marks", title, note, columns, rows), _steps(marking)]), theme, Values({}, {}))


def _steps(marking: Marking) -> Sheet:
    marked = [mark for mark in marking.marks if mark.steps]
    rows = []
    for step, out_of in marking.exercise.steps.items():
        earned = [mark.steps[step].earned for mark in marked]
        right, open_ = earned.count(out_of), earned.count(None)
        wrong = len(earned) - right - open_
        rows.append((step.capitalize(), wrong / max(1, right + wrong), wrong, right, open_))
    rows.sort(key=lambda row: -row[1])
    columns = [
        Column("Step", 24),
        Column("Share who lost marks", 14, "percent"),
        *(Column(heading, 14, "count") for heading in ("Lost marks", "Earned all", "To check by hand")),
    ]
    return listing("Steps", "What the class found hard", f"The hardest first. Marked: {len(marked):,}.", columns, rows)
