"""The marks as a workbook to read, and as a CSV file to upload."""

from collections.abc import Iterable
from pathlib import Path

from fourslices.classroom.marking import Marking
from fourslices.classroom.marks import Mark, MarkBook, digest_of
from fourslices.classroom.text_files import as_csv
from fourslices.errors import InputError
from fourslices.files.writing import check_replaceable, with_suffix, write_file
from fourslices.formula.expression import Values
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.listing import Column, listing
from fourslices.output.workbook.writer.package import package
from fourslices.output.workbook.writer.sheet import Book, Sheet


def check_mark_sheet(path: Path, book: MarkBook, *, force: bool) -> None:
    """Any sheet but those that were made from this book may hold marks that the book does not."""
    with_suffix(path, ".xlsx", ".csv")
    check_replaceable(path, force=True, untouched=Path.exists)
    if not force and path.exists() and digest_of(path.read_bytes()) not in book.written:
        raise InputError(
            f"{path} may hold marks that would be lost: it was edited, or was not made from this exercise's marks. "
            "Choose another name with -o, and keep any totals typed into a CSV file with --settled. "
            "Or replace it with --force."
        )


def write_mark_sheet(marking: Marking, path: Path, theme: Theme, *, force: bool) -> Path:
    """Saves the mark book too, and first."""
    check_mark_sheet(path, marking.book, force=force)
    if path.suffix.lower() == ".csv":
        data = _for_upload(marking)
    else:
        data = package(Book([_marks(marking), _steps(marking)]), theme, Values({}, {}))
    if digest_of(data) not in marking.book.written:
        marking.book.written.append(digest_of(data))
    marking.book.save()
    return write_file(path, data, force=True, untouched=Path.exists)


def _earned(mark: Mark, steps: Iterable[str]) -> list[int | None]:
    return [mark.steps[step].earned if step in mark.steps else None for step in steps]


def _for_upload(marking: Marking) -> bytes:
    """A total that is not settled is left empty, so that it cannot be uploaded by accident."""
    steps = marking.exercise.steps
    header = ["Student", "ID", "Email", "Total", "Out of", "Status", "So far", *map(str.capitalize, steps)]
    rows = (
        [
            *(mark.student, mark.id, mark.email, None if mark.to_check else mark.total, mark.out_of, mark.status),
            mark.total if mark.to_check else None,
            *_earned(mark, steps),
            *(" ".join(mark.comments), " ".join(mark.to_check), mark.work),
        ]
        for mark in marking.marks
    )
    return as_csv([[*header, "Feedback", "To check", "Work"], *rows])


def _marks(marking: Marking) -> Sheet:
    exercise = marking.exercise
    marks = [*marking.strays, *marking.marks]
    # Work that raises a concern comes before work that only has a question for the lecturer to mark.
    marks.sort(
        key=lambda mark: (
            mark.settled is not None,
            not mark.concerns,
            -len(mark.to_check),
            "unreadable" not in mark.remarks,
        )
    )
    columns = [
        Column("Student", 24),
        Column("ID", 13),
        Column("Email", 24),
        Column(f"Total, of {exercise.out_of}", 10, "number"),
        Column("Status", 17),
        *(Column(step.capitalize(), 11, "number") for step in exercise.steps),
        Column("Feedback, with what to check first", 70),
        Column("File", 26),
    ]
    rows = (
        [
            *(mark.student, mark.id, mark.email, mark.total, mark.status),
            *_earned(mark, exercise.steps),
            *(mark.feedback, Path(mark.file).name),
        ]
        for mark in marks
    )
    note = "Those to check by hand come first. An empty step is yours to decide, and is not in the total."
    return listing("Marks", f"Marks: {exercise.study.title}", note, columns, rows)


def _steps(marking: Marking) -> Sheet:
    marked = [mark for mark in marking.marks if mark.steps]
    rows = []
    for step in marking.exercise.steps:
        earned = [mark.steps[step].earned for mark in marked if step in mark.steps]
        right, wrong = sum(map(bool, earned)), earned.count(0)
        share = wrong / (right + wrong) if right + wrong else None
        rows.append((step.capitalize(), share, wrong, right, earned.count(None)))
    rows.sort(key=lambda row: -(row[1] or 0))
    columns = [
        Column("Step", 24),
        Column("Share who lost the mark", 14, "percent"),
        *(Column(heading, 14, "count") for heading in ("Lost it", "Earned it", "To check by hand")),
    ]
    return listing("Steps", "What the class found hard", f"The hardest first. Marked: {len(marked):,}.", columns, rows)
