"""Write a study's workbook."""

import math
from pathlib import Path
from unicodedata import east_asian_width

from fourslices.errors import bad
from fourslices.files.writing import Where
from fourslices.model.solve import Solution
from fourslices.output.theme import Theme
from fourslices.output.workbook.layout import lay_out
from fourslices.output.workbook.placing import Look
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book

_ROOM_TO_RETYPE = 300
"""Characters that a retyped study's answer may gain."""


def write_workbook(
    solution: Solution, path: Where, theme: Theme, *, layout: str | None = None, force: bool = False
) -> Path:
    return write_book(book_of(solution, layout), path, theme, solution.values, force=force)


def book_of(solution: Solution, layout: str | None = None) -> Book:
    """By default a plain workbook is stacked, and a full one has a sheet for each slice."""
    study, model, values = solution.study, solution.model, solution.values
    if layout not in (None, "sheets", "stacked"):
        raise bad("layout", layout, "use sheets or stacked.")
    names = [study.outcome, *(each.label for each in (*(study.group or study.groups.values()), *study.compare))]
    widest = max(
        sum(1.9 if east_asian_width(each) in "WF" else 1 + 0.4 * each.isupper() for each in name) for name in names
    )
    axes = [values[axis] for axis in model.axes.values]
    low, high = min(axis.min() for axis in axes), max(axis.max() for axis in axes)
    look = Look(
        layout or ("stacked" if model.design.plain else "sheets"),
        15 * math.ceil(widest / 15),
        300 * math.ceil((len(values.item(model.front.answer)) + _ROOM_TO_RETYPE) / 300),
        bool(values.item(model.evidence.grid_leads)),
        (0 if low < high - low else None, 1 if 1 - high < high - low else None),
    )
    return lay_out(model, look)
