"""Take back the marks and the words that a lecturer typed into the mark sheet."""

import warnings
from pathlib import Path

from fourslices.classroom.mark_book import MarkBook
from fourslices.classroom.marks import FEEDBACK, TOTAL, Mark, Typed
from fourslices.data.formats import open_tables
from fourslices.errors import InputError, bad, listed
from fourslices.study import spelling

_NEEDED = ("Student", TOTAL, "Work")
_CODE_LENGTH = 18
"""That of a `work_code`."""


def settle(path: Path, book: MarkBook) -> None:
    """Add to the book each cell that differs from what the sheet was given.

    A row's `Work` says how many edits it already showed, so two people may each settle their own copy of one sheet.
    """
    with open_tables(path, _NEEDED, spaces=False) as tables:
        table = next((each for each in tables.values() if all(map(each.find, _NEEDED))), None)
        if not table:
            raise InputError(f"{path} has no table with the columns {listed(_NEEDED)}. Give a copy of the mark sheet.")
        table.load(table.columns, notes=False)
    steps = book.exercise.steps
    limits = {name.capitalize(): out_of for name, out_of in steps.items()} | {TOTAL: book.exercise.out_of}
    columns = {each: column.stored() for each in (*_NEEDED, *limits, FEEDBACK) if (column := table.find(each))}
    current, stale = {book.work_code(mark): mark for mark in book.unedited()}, []
    for cells in zip(*columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        # Format 2 had no count of edits after the code.
        work, count = row["Work"][:_CODE_LENGTH], row["Work"][_CODE_LENGTH + 1 :]
        if work not in current:
            stale += [row["Student"]] if work else []
            continue
        shown = book.with_edits(current[work], int(count) if count.isdecimal() else 0)
        typed: Typed = {
            heading: _mark(row[heading], out_of, f"the {heading} of {row['Student']} in {path}")
            for heading, out_of in limits.items()
            if heading in row
        }
        if FEEDBACK in row:
            typed[FEEDBACK] = _own_words(row[FEEDBACK], shown)
        before = shown.row(steps) | {FEEDBACK: shown.words}
        if edit := {heading: value for heading, value in typed.items() if value != before[heading]}:
            book.edits.setdefault(work, []).append(edit)
    if stale:
        warnings.warn(
            f"nothing was taken for {listed(stale)}, whose work is not what that sheet was made from.", stacklevel=2
        )


def _mark(text: str, out_of: int, field: str) -> float | None:
    if not text:
        return None
    number = min(spelling.readings(text).values(), default=-1)
    if not 0 <= number <= out_of or "%" in text:
        raise bad(field, text, f"give a number from 0 to {out_of}.")
    return number if number % 1 else int(number)


def _own_words(text: str, shown: Mark) -> str:
    """What is left of a cell of feedback without the sentences that we put there."""
    for comment in shown.comments:
        text = text.replace(comment, "")
    return " ".join(text.removeprefix("'").split())
