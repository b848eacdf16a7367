"""Slices and tables, cut down to the part that holds the probability."""

import math
from dataclasses import dataclass

import numpy as np

from fourslices.formula.expression import Array, Values
from fourslices.output.figures import figures, show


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
    posterior = values["slice_posterior"]
    rows, columns = bulk(posterior.sum(1), most_rows), bulk(posterior.sum(0), most_columns)
    if posterior[rows, columns].shape == posterior.shape:
        return Window(rows, columns, "")
    size = " by ".join(str(points) for points in posterior.shape if points > 1)
    held = show(float(posterior[rows.start : rows.stop, columns.start : columns.stop].sum()), "percent")
    note = f"The grid has {size} values. Shown is the part that holds {held} of the posterior probability"
    if cuts := [f"one {what} in {part.step}" for what, part in (("row", rows), ("column", columns)) if part.step > 1]:
        note += f", thinned to {' and '.join(cuts)}"
    return Window(rows, columns, f"{note}. Sums cover the whole grid.")


def axes(values: Values, part: Window) -> tuple[list[str], list[str]]:
    down, (across,) = figures(values, "treatment_grid"), figures(values, "control_grid")
    return [text for (text,) in down[part.rows]], across[part.columns]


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
