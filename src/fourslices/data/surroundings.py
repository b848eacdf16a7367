"""Tell a table from what stands above and below it."""

import re
from collections.abc import Collection
from itertools import takewhile
from statistics import multimode

from fourslices.data.cells import Rows, header_key
from fourslices.study import spelling

_NOTE = re.compile(r"[#*†]+(\s|$)|(notes?|sources?)\s*:", re.IGNORECASE)


def find_header(head: Rows, known: Collection[str]) -> tuple[int, list[str]]:
    """The header's line and cells.

    It is the first row that is as wide as the table, unless one near the top has more of the known headers.
    """
    rows = dict(list(head.items())[:100])
    rows = {line: cells for line, cells in rows.items() if not cells[0].startswith("#") or any(cells[1:])} or rows
    widths = {line: max(at for at, text in enumerate(cells, 1) if text) for line, cells in rows.items()}
    usual = max(multimode(widths.values()))
    line, *wide = (line for line in rows if widths[line] >= usual)
    # A title that happens to be as wide stands apart from the table below it.
    if wide and line + 1 not in rows and wide[0] + 1 in rows and (usual < 2 or not _is_data(rows[wide[0]], rows)):
        line = wide[0]
    # A column of row names, on either side, may have no header.
    if usual > 2 and widths.get(line - 1) == usual - 1 and _is_data(rows[line], rows):
        line -= 1
    keys = set(map(header_key, known))
    named = {at: len(keys & set(map(header_key, cells))) for at, cells in rows.items()}
    best = max((at for at in list(rows)[:30] if not _is_data(rows[at], rows)), key=named.__getitem__, default=line)
    # In a table of several columns, one known word alone may be a title's.
    if named[best] > max(named[line], usual > 1):
        line = best
    header, below = rows[line], [cells for at, cells in rows.items() if at > line and widths[at] > 1]
    # R writes no header over its row names.
    has_row_names = len({cells[0] for cells in below if len(cells) == usual}) == len(below)
    return line, ["", *header] if has_row_names and usual == len(header) + 1 > 2 else header


def _is_data(cells: list[str], rows: Rows) -> bool:
    """Whether a row holds a number, or a text that another row has in the same column."""
    others = (row for row in rows.values() if row is not cells)
    repeats = (text and text == other for row in others for text, other in zip(cells, row, strict=False))
    return any(spelling.readings(text.partition("(")[0]) for text in cells) or any(repeats)


def notes_below(tail: Rows, width: int) -> list[int]:
    """The lines of the notes that end a table of this many named columns."""

    def is_note(line: int) -> bool:
        filled = [text for text in tail[line] if text.strip()]
        is_prose = any(len(text.split()) > 2 for text in filled) and not _is_data(tail[line], tail)
        return bool(len(filled) < min(2, width) or _NOTE.match(filled[0]) or is_prose)

    return list(takewhile(is_note, list(tail)[:-50:-1]))
