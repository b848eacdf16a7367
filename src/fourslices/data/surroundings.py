"""Tell a table from what stands above and below it."""

import re
from collections import Counter
from collections.abc import Collection

from fourslices.data.cells import Rows, plain
from fourslices.study import spelling

_NOTE = re.compile(r"[#*†]+(\s|$)|(notes?|sources?|n\.?b\.?|completion time)\s*:|\(\d+ rows?\b", re.IGNORECASE)


def header_key(header: str) -> str:
    """What a header is matched by."""
    return re.sub(r"(?<=\w)[-.](?=\w)", "_", plain(header).strip("?:*#_") or plain(header))


def find_header(head: Rows, known: Collection[str]) -> tuple[int, list[str]]:
    """The first row that is as wide as the table, unless one near the top names more of the known headers."""
    rows = dict(list(head.items())[:100])
    comments = [line for line, cells in rows.items() if _is_comment(cells, rows.get(line + 1), head)]
    rows = {line: cells for line, cells in rows.items() if line not in comments} or rows
    widths = {line: _reach(cells) for line, cells in rows.items()}
    usual = max(Counter(widths.values()).items(), key=lambda pair: pair[::-1])[0]
    wide = [line for line in rows if widths[line] >= usual]
    line = wide[0]
    # A title that happens to hold the separator stands apart from the table below it.
    if len(wide) > 2 and usual < 3 and line + 1 not in rows and wide[1] + 1 in rows:
        line = wide[1] if usual < 2 or not _is_data(rows[wide[1]], head) else line
    # A column of row names, on either side, may have no header.
    if usual > 2 and widths.get(line - 1) == usual - 1 and _is_data(rows[line], head):
        line -= 1
    named = {
        at: sum(header_key(cell) in known for cell in set(rows[at]))
        for at in list(rows)[:30]
        if not any(map(spelling.readings, rows[at])) and not (at > line and _is_data(rows[at], head))
    }
    best = max(named, key=named.__getitem__, default=line)
    if named.get(best, 0) > max(named.get(line, 0), usual > 1):
        line = best
    header = rows[line]
    below = [cells for at, cells in rows.items() if at > line and _reach(cells) > 1]
    # R writes no header over its row names.
    has_row_names = len({cells[0] for cells in below}) == len(below) and usual == len(header) + 1 > 2
    if has_row_names and all(len(cells) == usual for cells in below):
        return line, ["", *header]
    return line, header


def _reach(cells: list[str]) -> int:
    return max((at for at, text in enumerate(cells, 1) if text), default=0)


def _is_comment(cells: list[str], below: list[str] | None, head: Rows) -> bool:
    """A line that begins with #, unless it is a row's ID, or is the header, straight above the data."""
    if not cells[0].startswith("#") or re.match(r"#(\d|N/A)", cells[0]):
        return False
    return (
        not below or re.match(r"#(?!\d)", below[0]) is not None or len(below) != len(cells) or not _is_data(below, head)
    )


def _is_data(cells: list[str], head: Rows) -> bool:
    """Whether a row holds a number, or a text that another row has in the same column."""
    others = [row for row in head.values() if row is not cells]
    repeats = (text and text == other for row in others for text, other in zip(cells, row, strict=False))
    return any(map(spelling.readings, cells)) or any(repeats)


def notes_below(tail: Rows, width: int) -> list[int]:
    """The lines of the notes that end a table of this many named columns."""
    notes: list[int] = []
    prose: list[int] = []
    for line, cells in reversed(tail.items()):
        filled = [text for text in cells if text]
        if not filled or _NOTE.match(" ".join(filled)) or len(filled) == 1 < width:
            prose.append(line)
            is_apart = len(prose) == 1
        elif any(len(text.split()) > 2 for text in filled) and not _is_data(cells, tail):
            prose.append(line)
            is_apart = False
        else:
            break
        # A sentence that the separator has cut is a note only below a blank line.
        if is_apart or line - 1 not in tail:
            notes += prose
            prose = []
    return notes
