"""Give a course system's own export back with one column of marks added or filled, and otherwise as it was."""

import csv
import io
import re
from collections import Counter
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
    text = decoded(data, encoding, path)
    first_line = text.partition("\n")[0]
    separator = max(",;\t", key=first_line.count)
    try:
        header, *rows = [
            *filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
        ] or [[]]
        is_quoted = first_line.count('"') >= 2 * len(header)
        owners = _owners(rows, marks, path)
        at, notes = _column(header, title), []
        for row in (header, *rows):
            row += [""] * (max(len(header), at + 1) - len(row))
        header[at] = header[at] or title
        strangers, out_of = [], marks[0].out_of
        for row, mark in zip(rows, owners, strict=True):
            if mark is None and row[0].strip() == "Points Possible":
                row[at] = row[at] or str(out_of)
                if out_of not in spelling.readings(row[at]).values():
                    notes.append(f"The column has {row[at]} points possible, but the marks are out of {out_of}.")
            elif mark is None:
                strangers += [" ".join(row[:2])] * bool(row[0])
            elif mark.total is not None and not mark.to_check:
                row[at] = str(mark.total)
        written = io.StringIO()
        csv.writer(
            written,
            delimiter=separator,
            lineterminator="\r\n" if first_line.endswith("\r") else "\n",
            quoting=csv.QUOTE_ALL if is_quoted else csv.QUOTE_MINIMAL,
        ).writerows([header, *rows])
        data = written.getvalue().encode("utf-8" if encoding == "ascii" else encoding)
    except (csv.Error, UnicodeError) as error:
        raise InputError(f"--gradebook {path} cannot be given back ({error}). Export it again, as UTF-8.") from None
    for words, names in {
        "In the gradebook, but not in this exercise": strangers,
        "In this exercise, but not in the gradebook": [mark.name for mark in marks if mark not in owners],
        "Left as they were, having no settled mark": [m.name for m in owners if m and (m.to_check or m.total is None)],
    }.items():
        notes += [f"{words}: {listed(names, most=len(names))}."] * bool(names)
    return data, [f"The marks are in the column {header[at]!r}.", *notes]


def _column(header: list[str], title: str) -> int:
    """The column of this title, with whatever Canvas, Blackboard or Moodle put around it; or else a new one."""
    pattern = rf"(\w+: )?{re.escape(title)}( \((\d+|Real)\)| \[.*)?"
    found = [each for each in header if re.fullmatch(pattern, each, re.IGNORECASE)]
    if len(found) > 1 and title not in found:
        raise bad("--column", title, f"it fits {listed(found)}. Give one of them in full.")
    return header.index(title if title in found else found[0]) if found else len(header)


def _owners(rows: list[list[str]], marks: Sequence[Mark], path: Path) -> list[Mark | None]:
    """Each row's student, by the column that holds the most of their emails, or else the most of their IDs."""
    owners: list[Mark | None] = [None] * len(rows)
    for details in ([mark.email for mark in marks], [mark.id for mark in marks]):
        times = Counter(map(str.casefold, details))
        known = {
            each: mark
            for each, mark in zip(map(str.casefold, details), marks, strict=True)
            if each and times[each] == 1
        }
        columns = ([*map(str.casefold, column)] for column in zip_longest(*rows, fillvalue=""))
        best = max(columns, key=lambda column: len(known.keys() & column), default=[])
        # A few IDs may be found by chance in a column of other numbers.
        if 2 * len(known.keys() & best) > min(len(known), len(set(best) - {""})):
            owners = [owner or known.get(cell) for owner, cell in zip(owners, best, strict=True)]
    if not any(owners):
        raise InputError(f"no column of {path} holds the IDs or emails of this exercise's roster. Check both files.")
    return owners
