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
from fourslices.output.workbook.placing import Measures
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book
from fourslices.study import inputs

_LINE, _SPARE_LINES = 180, 3
"""The characters in a line of the answer, and the lines that it may gain when the study is retyped."""


def write_workbook(
    solution: Solution, path: Where, theme: Theme, *, layout: str | None = None, force: bool = False
) -> Path:
    return write_book(book_of(solution, layout), path, theme, solution.values, force=force)


def book_of(solution: Solution, layout: str | None = None) -> Book:
    """Lay out a study's workbook. By default a plain workbook is stacked, and a full one is not."""
    study, model, values = solution
    if layout not in (None, "sheets", "stacked"):
        raise bad("layout", layout, "use sheets or stacked.")
    names = [each.label for each in (*(study.group or study.groups.values()), *study.compare)]
    # The measures are rounded up coarsely, so that most studies of a batch share a layout, which is cached.
    # A wide East Asian character takes the room of 1.9 small letters, and a capital that of 1.4.
    widest = max(
        sum(1.9 if east_asian_width(each) in "WF" else 1 + 0.4 * each.isupper() for each in name) for name in names
    )
    axes = [values[axis] for axis in model.axes.values]
    # Only the charts of draws have these ends. Without draws, more studies can share a layout.
    low, high = (min(axis.min() for axis in axes), max(axis.max() for axis in axes)) if study.draws else (0, 1)
    lines = sum(len(line) // _LINE + 1 for line in values.item(model.conclusion.lines).splitlines())
    # The headline's type is larger, and a retyped study may make it say more.
    lengths = {key: 50 * math.ceil(len(values.item(key)) / 40 + 0.8) for key in ("headline", "prior_note", "source")}
    lengths |= {"lines": _LINE * (lines + _SPARE_LINES), "outcome": max(10, len(study.outcome)), "lower_is_better": 3}
    measures = Measures(
        name_length=max(10, 5 * math.ceil(widest / 5)),
        lengths=tuple(lengths.items()),
        unasked=_unasked(solution),
        proportions=(0 if low < high - low else None, 1 if 1 - high < high - low else None),
    )
    return lay_out(model, measures, stacked=layout == "stacked" if layout else model.design.plain)


def _unasked(solution: Solution) -> frozenset[str]:
    """The results that are empty, and those for a value to exceed that nobody gave."""
    blocks, groups = solution.model.blocks, solution.study.groups
    keys = {key for key, block in blocks.items() if block.may_be_blank and np.isnan(solution.values[block]).all()}
    if all(role and group.above == inputs.ABOVE.default for role, group in groups.items()):
        keys |= {f"{role}_{name}" for role in groups for name in ("above", "p_above")}
    return frozenset(keys)
