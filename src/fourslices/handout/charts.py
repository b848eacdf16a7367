"""The report's plots, with a solution's numbers in them."""

import math

import numpy as np

from fourslices.formula.expression import Array, Values
from fourslices.pages.chart import Chart, Numbers, Series, Tiles
from fourslices.report.plots import Plot

_MOST_DOTS, _MOST_TILES = 2000, 64
_PILES, _TALLEST_PILE = 44, 22


def numbers(values: Array) -> Numbers:
    return tuple(values.ravel().tolist())


def chart_of(plot: Plot, values: Values) -> Chart:
    title, drawn = plot.title, []
    for series in plot.series:
        x, y = values[series.x].ravel(), values[series.y].ravel()
        if series.mark == "bars":
            held = np.flatnonzero(y > 1e-4 * y.max())
            keep = slice(max(held[0] - 2, 0), held[-1] + 3)
            x, y = x[keep] + (x[1] - x[0]) / 2 * series.x.endswith("_from"), y[keep]
        elif series.mark == "dots" and len(x) > _MOST_DOTS:
            title, x, y = f"{title} (first {_MOST_DOTS:,})", x[:_MOST_DOTS], y[:_MOST_DOTS]
        drawn.append(Series(series.mark, numbers(x), numbers(y), values.item(series.name) if series.name else ""))
    return Chart(title, _named(plot.x_label, values), _named(plot.y_label, values), tuple(drawn))


def _named(label: str, values: Values) -> str:
    treatment, control = str(values.item("treatment_label")), str(values.item("control_label"))
    return {"Treatment": treatment, "Control": control, "Treatment minus control": f"{treatment} minus {control}"}.get(
        label, label
    )


def dot_plot(draws: Array, label: str) -> Chart:
    """Albert's dot plot: where there are many draws, each dot stands for several."""
    low, high = draws.min(), draws.max()
    counts, edges = np.histogram(draws, _PILES, (low, max(high, low + 1e-9)))
    each = math.ceil(counts.max() / _TALLEST_PILE)
    title = "Each dot is one draw" if each == 1 else f"Each dot is up to {each:,} draws"
    return Chart(
        title, label, "", (Series("piles", numbers((edges[:-1] + edges[1:]) / 2), numbers(np.ceil(counts / each))),)
    )


def heat_map(values: Values) -> Chart:
    posterior = values["slice_posterior"][::-1]
    edges = []
    for axis, role in enumerate(("treatment", "control")):
        starts = np.arange(0, posterior.shape[axis], math.ceil(posterior.shape[axis] / _MOST_TILES))
        steps = np.append(starts, posterior.shape[axis]) - 0.5
        edges.append(numbers(values.item(f"{role}_start") + steps * values.item(f"{role}_step")))
        posterior = np.add.reduceat(posterior, starts, axis)
    y, x = edges
    ends = max(x[0], y[0]), min(x[-1], y[-1])
    return Chart(
        "The posterior: darker is more probable",
        values.item("control_label"),
        values.item("treatment_label"),
        (Series("dashes", ends, ends, "Equal proportions"),) if ends[0] < ends[1] else (),
        Tiles(x, y, tuple(map(numbers, posterior / posterior.max()))),
    )
