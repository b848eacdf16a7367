"""The tables, plots and words by which a result describes itself, with a solution's numbers in them."""

import math
from collections.abc import Iterable

import numpy as np

from fourslices.formula.expression import Array, Block, Values
from fourslices.model.assemble import Model
from fourslices.model.bayes.slices import SLICES
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Item, Plot
from fourslices.output.figures import formatted, shared_format, show
from fourslices.output.handout.charts import chart_of, words_of
from fourslices.output.handout.numbers import typeset
from fourslices.output.handout.render.document import Beside, Chart, Content, Listing, Passage, Run, Text

_MOST_ROWS = 25


def exhibits_of(model: Model) -> dict[str, Exhibit]:
    """What each of the study's extras shows of itself, by its name. Its long lists are only for the workbook."""
    return {each.name.lower(): each for extra in model.additions for each in extra.exhibits if not each.is_listing}


def passage_of(exhibit: Exhibit, values: Values) -> Passage:
    parts = parts_of([exhibit.note, *exhibit.items], values)
    return Passage(exhibit.title, parts, sum(len(part.rows) for part in parts if isinstance(part, Listing)) <= 20)


def parts_of(items: Iterable[Item], values: Values) -> list[Content]:
    """Fill items with their numbers. Plots that follow each other stand in pairs."""
    parts: list[Content] = []
    for item in items:
        match item:
            case Plot():
                chart = chart_of(item, values)
                parts.append(Beside([parts.pop()], [chart]) if parts and isinstance(parts[-1], Chart) else chart)
            case Figures():
                rows = [
                    [words_of(row.label, values), *(figure(values, cell) for cell in row.cells)] for row in item.rows
                ]
                if rows := [row for row in rows if any(row[1:])]:
                    parts.append(Listing([words_of(each, values) for each in (item.title, *item.columns)], rows))
            case Columns():
                parts += columns(item, values)
            case _:
                parts.append(Text(words_of(item, values)))
    return parts


def columns(table: Columns, values: Values, keep: Iterable[int] = ()) -> list[Content]:
    """Fill a table. A long one of probabilities is cut to rows that span nearly all of it, and those to `keep`."""
    shown = rows = list(zip(*(texts_of(block, values) for block in table.blocks), strict=True))
    chances = [values[block] for block in table.blocks if block.kind in ("share", "posterior")]
    if distributions := [each for each in chances if abs(each.sum() - 1) < 1e-6]:
        kept = {*_spanning(np.mean(distributions, 0)), *keep}
        shown = [row for at, row in enumerate(rows) if at in kept]
    note = f"Shown are {len(shown)} of its {len(rows):,} rows, spanning nearly all the probability."
    totals = [figure(values, total) for total in table.totals]
    words = [at for at, block in enumerate(table.blocks) if block.kind == "text"]
    listing = Listing([block.label for block in table.blocks], [row for row in (*shown, totals) if any(row)], words)
    return [Text(table.title and [Run(table.title, "bold")]), listing, Text("" if shown == rows else note, "note")]


def figure(values: Values, cell: Block | None) -> str:
    """A single result as text, or nothing where the study has no such result."""
    return typeset(show(values.item(cell), "amount" if cell.kind == "term" else cell.kind)) if cell else ""


def texts_of(block: Block, values: Values) -> list[str]:
    """A row or a column, as text. A slice's cells share one format, and so do an axis's."""
    array, kind = values[block], block.kind
    code = kind in (*SLICES, "axis") and shared_format(kind, array)
    return [typeset(formatted(value, code) if code else show(value, kind)) for value in array.flat]


def _spanning(weights: Array) -> range:
    """All the places of a short list, or else evenly spaced ones that span nearly all the weight."""
    if weights.size <= _MOST_ROWS:
        return range(weights.size)
    first, last = weights.cumsum().searchsorted([0.0005, 0.9995])
    stride = math.ceil((last - first + 1) / _MOST_ROWS)
    return range(first, last + stride, stride)
