"""Give a course system's own export back with one column of marks added or filled, and otherwise as it was."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from fourslices.classroom.marks import Mark
from fourslices.errors import InputError, bad, listed
from fourslices.files.sizes import file_size
from fourslices.files.text import decoded, encoding_of
from fourslices.study import spelling

MAX_BYTES = 50_000_000


def with_marks(path: Path, title: str, marks: Sequence[Mark]) -> tuple[bytes, list[str]]:
    """The export with each settled total under this title, and what the lecturer should be told."""
    file_size(path, MAX_BYTES)
    data = path.read_bytes()
    encoding = encoding_of(data, f"{path}, which must be the gradebook's export as CSV or plain text,")
    text, written = decoded(data, encoding, path), io.StringIO()
    first = text.partition("\n")[0]
    separator = max(",;\t", key=first.count)
    try:
        rows = [*filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))]
        notes = _fill(rows, title, marks)
        csv.writer(
            written,
            delimiter=separator,
            lineterminator="\r\n" if "\r" in first else "\n",
            quoting=csv.QUOTE_ALL if first.count('"') > 2 * first.count(separator) else csv.QUOTE_MINIMAL,
        ).writerows(rows)
        return written.getvalue().encode(encoding), notes
    except (csv.Error, UnicodeError) as error:
        raise InputError(f"--gradebook {path} cannot be given back ({error}). Export it again, as UTF-8.") from None


def _fill(rows: list[list[str]], title: str, marks: Sequence[Mark]) -> list[str]:
    """Write the totals into the rows, and return the notes."""
    owners, (header, *_), out_of = _owners(rows, marks), rows, marks[0].out_of
    if max(map(len, rows)) > len(header):
        raise InputError("the gradebook's first line does not head every column. Give the file as it was exported.")
    at, notes, left_out = _column(header, title), [], defaultdict(list)
    for row, mark in zip(rows, owners, strict=True):
        row += [""] * (at + 1 - len(row))
        if row is header:
            row[at] = row[at] or title
        elif mark and (mark.to_check or mark.total is None):
            left_out["Left as they were, having no settled mark"].append(mark.name)
        elif mark:
            row[at] = str(mark.total)
        elif row[0].split() == ["Points", "Possible"]:
            row[at] = row[at] or str(out_of)
            if out_of not in spelling.readings(row[at]).values():
                notes.append(f"The column has {row[at]} points possible, but the marks are out of {out_of}.")
        elif row[0].strip():
            left_out["In the gradebook, but not in this exercise"].append(" ".join(row[:2]))
    left_out["In this exercise, but not in the gradebook"] = [mark.name for mark in marks if mark not in owners]
    notes += [f"{words}: {listed(names, most=len(names))}." for words, names in left_out.items() if names]
    return [f"The marks are in the column {header[at]!r}.", *notes]


def _column(header: list[str], title: str) -> int:
    """The column of this title, with whatever Canvas, Blackboard or Moodle put around it; or else a new one."""
    pattern = rf"(\w+: )?{re.escape(title)}( \((\d+|Real)\)| \[.*)?"
    found = [each for each in header if re.fullmatch(pattern, each, re.IGNORECASE)]
    if len(found) > 1:
        raise bad("--column", title, f"it fits {listed(found)}. Give one of them in full.")
    return header.index(found[0]) if found else len(header)


def _owners(rows: list[list[str]], marks: Sequence[Mark]) -> list[Mark | None]:
    """Each row's student, by the column that holds the most of their IDs or emails."""
    known: dict[str, Mark | None] = {"": None}
    for mark in marks:
        for detail in {mark.id.casefold(), mark.email.casefold()}:
            known[detail] = None if detail in known else mark
    columns = ([known.get(cell.strip().casefold()) for cell in column] for column in zip_longest(*rows, fillvalue=""))
    owners = max(columns, key=lambda column: len({mark.owner for mark in column if mark}), default=[])
    # A few IDs may be found by chance in a column of other numbers.
    if 4 * len({mark.owner for mark in owners if mark}) <= min(len(marks), len(rows)):
        raise InputError("no column of the gradebook holds the IDs or emails of this exercise's roster. Check both.")
    return owners
