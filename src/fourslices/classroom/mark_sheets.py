"""The marks as a workbook or a CSV file, in which the lecturer may type their own."""

from pathlib import Path

from fourslices.classroom.marking import Marking
from fourslices.classroom.marks import Mark
from fourslices.classroom.students import as_csv
from fourslices.files.writing import making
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


def mark_sheet(marking: Marking, path: Path, theme: Theme) -> bytes:
    """A CSV file has the students in the roster's order. A workbook has first those who need the lecturer."""
    steps = marking.exercise.steps
    headings = list(Mark("", 0).row(steps))
    if path.suffix.lower() == ".csv":
        return as_csv([headings, *(mark.row(steps).values() for mark in marking.marks)])
    columns = [
        Column(each, _TEXT_WIDTHS[each]) if each in _TEXT_WIDTHS else Column(each, 11, "number") for each in headings
    ]
    rows = (list(mark.row(steps).values()) for mark in marking.by_need)
    note = "An empty step is yours to decide. Type marks and feedback here, and give this file back with --settled."
    with making(path):
        return package(
            Book([listing("Marks", f"Marks: {marking.exercise.study.title}", note, columns, rows), _steps(marking)]),
            theme,
            Values({}, {}),
        )


def _steps(marking: Marking) -> Sheet:
    marked = [mark for mark in marking.marks if mark.steps]
    rows = []
    for step, out_of in marking.exercise.steps.items():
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
