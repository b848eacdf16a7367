"""Take back the marks and the words that a lecturer typed into the mark sheet."""

from collections.abc import Sequence
from pathlib import Path

from fourslices.classroom.mark_book import MarkBook
from fourslices.classroom.marks import FEEDBACK, TOTAL, Mark, Typed
from fourslices.data.formats import read_table
from fourslices.errors import InputError, bad
from fourslices.files.writing import SPREADSHEETS
from fourslices.study import spelling

_NEEDED = ("Student", TOTAL, "Work")


def settle(path: Path, marks: Sequence[Mark], steps: dict[str, int], book: MarkBook) -> list[str]:
    """Add to the book each cell that differs from what the sheet was given. Returns the students whose rows are stale.

    A row's `Work` says how many edits it already showed, so two people may each settle their own copy of one sheet.
    """
    table = read_table(path, _NEEDED, sheet="Marks" if path.suffix.lower() in SPREADSHEETS else None)
    limits = {name.capitalize(): out_of for name, out_of in steps.items()} | {TOTAL: sum(steps.values())}
    columns = {each: table.stored(at) for each in (*_NEEDED, *limits, FEEDBACK) if (at := table.find(each)) is not None}
    if not columns.keys() >= set(_NEEDED):
        raise InputError(f"--settled {path} needs the columns {', '.join(_NEEDED)}: use a copy of the mark sheet.")
    current, stale = {book.with_edits(mark, steps, 0).work.removesuffix("-0"): mark for mark in marks}, []
    for cells in zip(*columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        work, count = row["Work"][:18], row["Work"][19:]
        if work not in current:
            stale += [row["Student"]] if work else []
            continue
        shown = book.with_edits(current[work], steps, int(count) if count.isdecimal() else 0)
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
    return stale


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
