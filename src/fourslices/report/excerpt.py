"""Slices and the difference table as text, cut down to the part that holds the probability."""

import math
from dataclasses import dataclass

import numpy as np

from fourslices.formula.expression import Array, Values
from fourslices.report.figures import figures, show
from fourslices.report.tables import DIFFERENCE


def bulk(weights: Array, most: int) -> slice:
    """At most `most` evenly spaced entries that span nearly all the weight."""
    weights = weights.ravel()
    first, last = weights.cumsum().searchsorted([0.002, 0.998]).clip(0, len(weights) - 1).tolist()
    stride = max(1, math.ceil((last - first) / (most - 1)))
    reach = min((most - 1) * stride, len(weights) - 1)
    start = min(max(0, (first + last - reach + 1) // 2), len(weights) - 1 - reach)
    return slice(start, start + reach + 1, stride)


@dataclass(frozen=True)
class Window:
    rows: slice
    columns: slice
    note: str
    """Says what is left out, if anything is."""

    @property
    def places(self) -> tuple[list[int], list[int]]:
        """The positions of its rows, and of its columns, in the whole grid."""
        rows, columns = (list(range(cut.start, cut.stop, cut.step)) for cut in (self.rows, self.columns))
        return rows, columns


def window(values: Values, most_rows: int, most_columns: int) -> Window:
    rows = bulk(values["posterior_row_sums"], most_rows)
    columns = bulk(values["posterior_column_sums"], most_columns)
    posterior = values["slice_posterior"]
    if posterior[rows, columns].shape == posterior.shape:
        return Window(rows, columns, "")
    held = show(float(posterior[rows.start : rows.stop, columns.start : columns.stop].sum()), "percent")
    thinned = [f"one {what} in {part.step}" for what, part in (("row", rows), ("column", columns)) if part.step > 1]
    note = (
        f"The grid has {posterior.shape[0]} by {posterior.shape[1]} values. Shown is the part that holds {held} of the "
        f"posterior probability{', thinned to ' * bool(thinned)}{' and '.join(thinned)}. Sums cover the whole grid."
    )
    return Window(rows, columns, note)


def difference_rows(values: Values, most: int) -> tuple[list[tuple[str, ...]], str]:
    """The difference table's rows, and a note on any that are left out."""
    chances = values["difference_probabilities"]
    part = bulk(chances, most)
    rows = list(zip(*([row[0] for row in figures(values, key)[part]] for key in DIFFERENCE), strict=True))
    cut = f" Shown are {len(rows)} of its {len(chances)} entries, spanning nearly all the probability."
    return rows, values.item("difference_note") + cut * (len(rows) < len(chances))


def axes(values: Values, part: Window) -> tuple[list[str], list[str]]:
    return [row[0] for row in figures(values, "treatment_grid")[part.rows]], figures(values, "control_grid")[0][
        part.columns
    ]


def with_margins(values: Values, name: str, part: Window) -> Array:
    """The slice's body, with its row sums to the right, its column sums below and its total in the corner."""
    return np.block(
        [
            [values[f"slice_{name}"][part.rows, part.columns], values[f"{name}_row_sums"][part.rows]],
            [values[f"{name}_column_sums"][:, part.columns], values[f"{name}_total"]],
        ]
    )


def diagonal(values: Values, part: Window) -> Array:
    return np.pad(values["treatment_grid"][part.rows] == values["control_grid"][:, part.columns], (0, 1))
