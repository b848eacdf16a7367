"""Write a study's workbook."""

import math
from pathlib import Path
from unicodedata import east_asian_width

import numpy as np

from fourslices.errors import bad
from fourslices.files.writing import Where
from fourslices.model.solve import Solution
from fourslices.output.theme import Theme
from fourslices.output.workbook.layout import lay_out
from fourslices.output.workbook.placing import Look
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book
from fourslices.study import inputs

_ROOM_TO_RETYPE, _LINE = 300, 45
"""Characters that a retyped study's answer may gain, and those that a line may leave empty at its end."""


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
    headline, lines = values.item(model.conclusion.headline), values.item(model.conclusion.lines)
    look = Look(
        layout=layout or ("stacked" if model.design.plain else "sheets"),
        name_length=15 * math.ceil(widest / 15),
        headline_length=70 * math.ceil(len(headline) / 70 + 0.6),
        lines_length=200 * math.ceil((len(lines) + _LINE * lines.count("\n") + _ROOM_TO_RETYPE) / 200),
        prior_length=80 * math.ceil(len(values.item(model.notes[0])) / 80 + 0.5),
        unasked=_unasked(solution),
        proportions=(0 if low < high - low else None, 1 if 1 - high < high - low else None),
    )
    return lay_out(model, look)


def _unasked(solution: Solution) -> frozenset[str]:
    """The results that are empty, and those for a value to exceed that nobody gave."""
    blocks, groups = solution.model.blocks, solution.study.groups
    keys = {key for key, block in blocks.items() if block.may_be_blank and np.isnan(solution.values[block]).all()}
    if all(role and group.above == inputs.ABOVE.default for role, group in groups.items()):
        keys |= {f"{role}_{name}" for role in groups for name in ("above", "p_above")}
    return frozenset(keys)
