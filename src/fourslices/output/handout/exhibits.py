"""The tables, plots and words by which a result describes itself, with a solution's numbers in them."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from fourslices.formula.expression import Values
from fourslices.model.results.exhibit import Columns, Figures, Item, Plot
from fourslices.output.excerpt import bulk
from fourslices.output.figures import figure, figures
from fourslices.output.handout.charts import chart_of, words_of
from fourslices.output.handout.numbers import typeset
from fourslices.output.handout.render.document import Beside, Listing, Part, Span, Text

_MOST_ROWS = 25


def parts_of(items: Iterable[Item], values: Values) -> tuple[Part, ...]:
    """Plots that follow each other stand in pairs."""
    parts: list[Part] = []
    for are_plots, run in groupby(items, lambda item: isinstance(item, Plot)):
        made = [part for item in run for part in _parts(item, values)]
        if are_plots:
            made = [Beside((made[at],), tuple(made[at + 1 : at + 2])) for at in range(0, len(made), 2)]
        parts += made
    return tuple(parts)


def _parts(item: Item, values: Values) -> list[Part]:
    match item:
        case Plot():
            return [chart_of(item, values)]
        case Figures():
            rows = [
                (words_of(row.label, values), *(typeset(figure(values, cell)) for cell in row.cells))
                for row in item.rows
            ]
            header = (item.title, *(words_of(column, values) for column in item.columns))
            filled = tuple(row for row in rows if any(row[1:]))
            return [Listing(header, filled)] if filled else []
        case Columns():
            return _columns(item, values)
        case _:
            return [Text(words_of(item, values))]


def _columns(table: Columns, values: Values) -> list[Part]:
    """A long table of probabilities is cut to the rows that hold nearly all of it."""
    columns = ([typeset(text) for row in figures(values, block) for text in row] for block in table.blocks)
    shown = rows = list(zip(*columns, strict=True))
    chances = [values[block].ravel() for block in table.blocks if block.kind == "share"]
    if distributions := [each for each in chances if abs(each.sum() - 1) < 1e-6]:
        shown = rows[bulk(np.mean(distributions, 0), _MOST_ROWS)]
    note = f"Shown are {len(shown)} of its {len(rows):,} rows, spanning nearly all the probability."
    totals = [figure(values, total) or ("" if at else "Sum") for at, total in enumerate(table.totals)]
    listing = Listing(
        tuple(block.label for block in table.blocks),
        tuple(row for row in (*shown, tuple(totals)) if any(row)),
        tuple(at for at, block in enumerate(table.blocks) if block.kind == "text"),
    )
    return [
        Text((Span(table.title, "bold"),) if table.title else ""),
        listing,
        Text(note if len(shown) < len(rows) else "", "note"),
    ]
