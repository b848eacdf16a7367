"""The marks as a workbook or a CSV file, in which the lecturer may type their own."""

from operator import itemgetter
from pathlib import Path

from fourslices.classroom.mark_book import MarkBook
from fourslices.classroom.marks import FEEDBACK, Mark
from fourslices.classroom.students import as_csv
from fourslices.files.writing import ending
from fourslices.formula.expression import Values
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.listing import Column, listing
from fourslices.output.workbook.writer.package import package
from fourslices.output.workbook.writer.sheet import Book, Sheet

_TEXT_WIDTHS = {
    "Student": 22,
    "ID": 12,
    "Status": 16,
    "Feedback": 60,
    "To check": 50,
    "Email": 24,
    "Work": 23,
    "File": 24,
}


def mark_sheet(book: MarkBook, path: Path, theme: Theme) -> bytes:
    """The marks as the bytes of a file.

    A CSV file has the students in the roster's order. A workbook has first those who need the lecturer.
    """
    steps = book.exercise.steps
    headings = list(Mark("", 0).row(steps))
    if ending(path) == ".csv":
        return as_csv([headings, *(mark.row(steps).values() for mark in book.marks)])
    # Only the columns before the feedback are printed, so the email goes after it.
    headings.sort(key=lambda each: each == "Email")
    columns = [
        Column(each, _TEXT_WIDTHS[each]) if each in _TEXT_WIDTHS else Column(each, max(7, len(each)) + 1, "number")
        for each in headings
    ]
    rows = [itemgetter(*headings)(mark.row(steps)) for mark in book.by_need]
    note = "An empty step is yours to decide. Type marks and feedback here, and give this file back with --settled."
    sheet = listing("Marks", f"Marks: {book.exercise.study.title}", note, columns, rows)
    sheet.print_area = sheet.extent()._replace(columns=headings.index(FEEDBACK))
    return package(Book([sheet, _steps(book)]), theme, Values({}, {}))


def _steps(book: MarkBook) -> Sheet:
    """A sheet of the steps, with first the one on which most students lost marks."""
    marked = [mark for mark in book.marks if mark.steps]
    rows = []
    for step, out_of in book.exercise.steps.items():
        earned = [each for mark in marked if (each := mark.steps[step].earned) is not None]
        lost = len(earned) - earned.count(out_of)
        rows.append((step.capitalize(), lost / max(1, len(earned)), lost, len(marked) - len(earned)))
    columns = [
        Column("Step", 24),
        Column("Share who lost marks", 14, "percent"),
        Column("Lost marks", 14, "count"),
        Column("To check by hand", 14, "count"),
    ]
    rows.sort(key=lambda row: -row[1])
    return listing("Steps", "What the class found hard", f"The hardest first. Marked: {len(marked):,}.", columns, rows)
