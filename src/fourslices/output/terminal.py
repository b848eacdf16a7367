"""The handout's parts as plain text that fits a terminal, with the answer first."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from textwrap import wrap

from fourslices.model.solve import Solution
from fourslices.output.handout.example import every_part, unusual
from fourslices.output.handout.numbers import DIGITS, RAISED
from fourslices.output.handout.render.document import Box, Content, Listing, Matrix, Passage, Text
from fourslices.output.handout.slices import printed_slices

_READINGS = ("probability", "means", "difference", "interval")
_ONLY_ON_A_PAGE = {"conclusion", "chart", "null", "dot-plot", "counts", "questions"}
_WIDEST_TEXT, _WIDEST_TABLE = 110, 160


def as_text(solution: Solution, width: int) -> str:
    """The conclusion, the slices, and the sums that lead from one to the other."""
    printed = printed_slices(solution)
    parts = every_part(printed)
    caution = Text(printed.item(solution.model.conclusion.caution))
    answer = Passage("", [*parts["conclusion"].parts, caution])
    notes = Text(f"{solution.study.source} In the slices, * marks the null hypothesis. {printed.extent}".strip())
    parts["data"] = Passage(solution.study.title, [*parts["data"].parts[1:], notes])
    sums = [part for name in _READINGS if name in parts for part in parts[name].in_one_column()]
    worked = [part for part in sums if isinstance(part, Text) and part.style == "worked"]
    parts["probability"] = Passage("From the posterior to the answer", worked)
    left_out = {*unusual(printed), *_ONLY_ON_A_PAGE, *_READINGS[1:]} - {"details"}
    width, lines = min(width, _WIDEST_TABLE) - 1, []
    for passage in (answer, *(part for name, part in parts.items() if name not in left_out)):
        if heading := wrap(passage.heading, width):
            lines += ["", *heading, "=" * max(map(len, heading))]
        for part in passage.in_one_column():
            lines += _lines(part, width)
    return re.sub("\n{3,}", "\n\n", "\n".join(map(str.rstrip, lines))).rstrip()


def _lines(part: Content, width: int) -> list[str]:
    match part:
        case Text():
            words = "".join(f"^{text}" if style == "raised" else text for text, style in part.runs)
            return wrap(_plain(words), min(width, _WIDEST_TEXT), break_on_hyphens=False)
        case Listing():
            return _table([part.header, *part.rows], width, is_labelled=0 in part.word_columns)
        case Matrix():
            rows = [list(map(_marked, row)) for row in part.rows]
            names = part.down and f"Rows: {part.down}. Columns: {part.across}. "
            return _lines(Text(names + part.caption), width) + _table(rows, width, is_labelled=False)
    return []


def _marked(box: Box) -> str:
    return "*" * ("diagonal" in box.roles) + box.text


def _plain(text: str) -> str:
    """Write plain spaces; and a caret for powers of ten and a plain minus, since a Windows code page has neither."""
    lowered = str.maketrans(RAISED, DIGITS)
    text = re.sub(f"(?<=10)[{RAISED}]+", lambda power: "^" + power[0].translate(lowered), text)
    return text.translate(str.maketrans("−\u00a0", "- "))


def _table(rows: Sequence[Sequence[str]], width: int, *, is_labelled: bool) -> list[str]:
    """Line up a table. Headings and labels wrap, and columns that do not fit go on in another band."""
    rows = [list(map(_plain, row)) for row in rows]
    widths = [
        min(max(1, *map(len, [*body, *head.split(), head[:13]])), width // 3) for head, *body in zip(*rows, strict=True)
    ]
    if is_labelled:
        widths[0] = min(max(len(row[0]) for row in rows), max(width - sum(widths[1:]) - 2 * len(widths), 24))
    gap = 2 if sum(widths) + 2 * len(widths) <= width else 1
    # A slice's likelihoods may stand outside its axis, and then both begin each band.
    start = [0] if any(rows[0][:2]) else [0, 1]
    bands = [start.copy()]
    for at in range(len(start), len(widths)):
        if sum(widths[each] + gap for each in bands[-1]) + widths[at] > width:
            bands.append(start.copy())
        bands[-1].append(at)
    lines = []
    for band in bands:
        for row in rows:
            for texts in zip_longest(*(wrap(row[at], widths[at]) for at in band), fillvalue=""):
                padded = (
                    text.ljust(widths[at]) if is_labelled and not at else text.rjust(widths[at])
                    for text, at in zip(texts, band, strict=True)
                )
                lines.append((" " * gap).join(padded))
        lines.append("")
    return lines
