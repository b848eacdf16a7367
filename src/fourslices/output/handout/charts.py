"""The model's plots, and two that only a page can draw, with a solution's numbers in them."""

import math
from typing import Any

import numpy as np

from fourslices.formula.expression import Array, Values
from fourslices.model.results.exhibit import Plot, Words
from fourslices.model.solve import Solution
from fourslices.output.handout.render.document import Chart, Trace

_MOST_DOTS, _MOST_TILES = 2000, 64
_PILES, _TALLEST_PILE = 44, 22


def words_of(words: Words, values: Values) -> str:
    return words if isinstance(words, str) else str(values.item(words))


def trace(mark: str, x: object, y: object, name: str = "") -> Trace:
    return Trace(mark, _listed(x), _listed(y), name)


def chart_of(plot: Plot, values: Values) -> Chart:
    """Fill a plot with its numbers. Where x is names, or an area's own scale, the points are counted from 0."""
    title, first = words_of(plot.title, values), plot.series[0]
    names = first.x if first.x.kind == "text" else first.mark != "bars" and plot.ticks
    is_counted = names and (names is first.x or first.mark == "area")
    keep = slice(None)
    if first.mark == "dots" and values[first.x].size > _MOST_DOTS:
        title, keep = f"{title} (first {_MOST_DOTS:,})", slice(_MOST_DOTS)
    drawn = []
    for each in plot.series:
        x = np.arange(values[each.x].size) if is_counted else values[each.x]
        drawn.append(trace(each.mark, x[keep], values[each.y][keep], words_of(each.name, values)))
    for line in plot.lines:
        at, name = [values.item(line.at)] * 2, words_of(line.name, values)
        if not line.is_vertical:
            drawn.append(trace("dashes", (min(drawn[0].x), max(drawn[0].x)), at, name))
        elif values[line.heights].max() > 0:
            drawn.append(trace("dashes", at, (0, max(drawn[0].y)), name))
    x_label, y_label = words_of(plot.x_label, values), words_of(plot.y_label, values)
    return Chart(title, x_label, y_label, drawn, _listed(values[names]) if names else (), y_top=plot.of_probabilities)


def dot_plot(draws: Array, label: str) -> Chart:
    """Albert's dot plot: where there are many draws, each dot stands for several."""
    counts, edges = np.histogram(draws, _PILES, (draws.min(), draws.max() + 1e-9))
    each = math.ceil(counts.max() / _TALLEST_PILE)
    title = "Each dot is one draw" if each == 1 else f"Each dot is up to {each:,} draws"
    return Chart(title, label, "", [trace("piles", (edges[:-1] + edges[1:]) / 2, np.ceil(counts / each))])


def heat_map(solution: Solution, name: str = "posterior") -> Chart:
    """A whole slice, with its diagonal and any threshold.

    Each tile reaches halfway to its neighbours. On a large grid, a tile is the largest of several cells.
    """
    _, model, values = solution
    shades, edges = values[f"slice_{name}"][::-1], []
    for axis, block in enumerate(model.axes.values):
        points = np.sort(values[block], None)
        padded = np.pad(points, 1, "reflect", reflect_type="odd")
        starts = range(0, len(points), math.ceil(len(points) / _MOST_TILES))
        edges.append(_listed(((padded[:-1] + padded[1:]) / 2).clip(0, 1)[[*starts, -1]]))
        shades = np.maximum.reduceat(shades, starts, axis)
    y, x = edges
    series = [Trace("tiles", x, y, shades=(shades / shades.max()).tolist())]
    lines = {solution.study.threshold: ("dashes", "The threshold"), 0: ("diagonal", "The diagonal: equal rates")}
    for gap, (mark, label) in lines.items():
        ends = np.array([max(x[0], y[0] - gap), min(x[-1], y[-1] - gap)])
        if ends[0] < ends[1]:
            series.append(trace(mark, ends, ends + gap, label))
    down, across = (values.item(sample.label) for sample in model.samples)
    return Chart(f"The whole {name}: darker is larger", across, down, series, width=190)


def _listed(values: Any) -> tuple[Any, ...]:
    return tuple(np.ravel(values).tolist())
