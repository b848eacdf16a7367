"""The model's plots, and two that only a page can draw, with a solution's numbers in them."""

import math
from dataclasses import replace

import numpy as np

from fourslices.formula.expression import Array, Values
from fourslices.model.results.exhibit import Plot, Words
from fourslices.model.solve import Solution
from fourslices.output.figures import figures
from fourslices.output.handout.render.chart import Chart, Numbers, Series, Tiles

_MOST_DOTS, _MOST_TILES = 2000, 64
_PILES, _TALLEST_PILE = 44, 22


def words_of(words: Words, values: Values) -> str:
    return words if isinstance(words, str) else str(values.item(words))


def chart_of(plot: Plot, values: Values) -> Chart:
    """Fill a plot with its numbers. Bars too low to see are left off its ends."""
    title, first = words_of(plot.title, values), plot.series[0]
    shared = _shared_x(plot, values)
    names = tuple(text for row in figures(values, first.x) for text in row) if shared is None else ()
    keep = slice(None)
    if first.mark == "bars" and not names:
        heights = np.max([values[series.y].ravel() for series in plot.series], 0)
        held = np.flatnonzero(heights >= 1e-4 * heights.max())
        keep = slice(max(held[0] - 2, 0), held[-1] + 3)
    elif first.mark == "dots" and values[first.x].size > _MOST_DOTS:
        title, keep = f"{title} (first {_MOST_DOTS:,})", slice(_MOST_DOTS)

    drawn: list[Series] = []
    for series in plot.series:
        y = values[series.y].ravel()[keep]
        x = np.arange(len(y)) if shared is None else shared[keep]
        if plot.is_scatter:
            x = values[series.x].ravel()[keep]
        name = words_of(series.name, values)
        if series.mark == "area":
            drawn += [
                Series("area", _numbers(x), _numbers(y), is_pale=True),
                Series("line", _numbers(x), _numbers(y), name),
            ]
        elif series.mark == "interval":
            drawn.append(Series("line", _numbers(x), _numbers(y), name))
        elif series.mark == "shade" and first.mark == "bars":
            drawn[-1] = replace(drawn[-1], is_pale=True)
            drawn.append(Series("bars", _numbers(x), _numbers(y), name))
        elif series.mark == "shade":
            drawn += [Series("area", _numbers(x[y > 0]), _numbers(y[y > 0]), name)] if y.any() else []
        else:
            drawn.append(Series(series.mark, _numbers(x), _numbers(y), name))
    if first.mark == "interval":
        intervals = [each for each in drawn if each.mark == "line"]
        drawn.insert(0, Series("dots", tuple(each.x[1] for each in intervals), tuple(each.y[1] for each in intervals)))
    across, top = (min(drawn[0].x), max(drawn[0].x)), max(drawn[0].y)
    for line in plot.lines:
        at, name = values.item(line.at), words_of(line.name, values)
        if not line.is_vertical:
            drawn.append(Series("dashes", across, (at, at), name))
        elif values[line.heights].max() > 0:
            at = at if shared is not None else float(np.interp(at, values[first.x].ravel(), drawn[0].x))
            drawn.append(Series("dashes", (at, at), (0, top), name))
    x_label = words_of(plot.x_label, values)
    return Chart(
        title,
        x_label,
        words_of(plot.y_label, values),
        tuple(drawn),
        x_names=names,
        y_top=1 if plot.of_probabilities else None,
    )


def _shared_x(plot: Plot, values: Values) -> Array | None:
    """A curve's x values come rounded, as labels. None if they are names, or not evenly spaced, as on a log scale."""
    first = plot.series[0]
    if first.x.kind == "text":
        return None
    labels = values[first.x].ravel()
    if first.mark == "bars" or plot.is_scatter or len(labels) < 3:
        return labels
    steps = np.arange(len(labels))
    even = np.polyval(np.polyfit(steps, labels, 1), steps)
    decimals = next((each for each in range(14) if np.allclose(labels.round(each), labels, 0, 1e-14)), 14)
    return even if abs(even - labels).max() <= 0.75 * 10.0**-decimals + 1e-6 * np.ptp(labels) else None


def dot_plot(draws: Array, label: str) -> Chart:
    """Albert's dot plot: where there are many draws, each dot stands for several."""
    low, high = draws.min(), draws.max()
    counts, edges = np.histogram(draws, _PILES, (low, max(high, low + 1e-9)))
    each = math.ceil(counts.max() / _TALLEST_PILE)
    title = "Each dot is one draw" if each == 1 else f"Each dot is up to {each:,} draws"
    piles = Series("piles", _numbers((edges[:-1] + edges[1:]) / 2), _numbers(np.ceil(counts / each)))
    return Chart(title, label, "", (piles,))


def heat_map(solution: Solution) -> Chart:
    """Each tile reaches halfway to its neighbours. On a large grid, a tile is the mean of several cells."""
    model, values = solution.model, solution.values
    shades, edges = values[model.slices.posterior.cells][::-1], []
    for axis, block in enumerate(model.axes.values):
        points = np.sort(values[block], None)
        padded = (
            np.pad(points, 1, "reflect", reflect_type="odd") if len(points) > 1 else points + np.array([-0.1, 0, 0.1])
        )
        starts = np.arange(0, len(points), math.ceil(len(points) / _MOST_TILES))
        bounds = np.append(starts, len(points))
        edges.append(_numbers(((padded[:-1] + padded[1:]) / 2).clip(0, 1)[bounds]))
        shades = np.add.reduceat(shades, starts, axis) / np.expand_dims(np.diff(bounds), 1 - axis)
    y, x = edges
    ends = max(x[0], y[0]), min(x[-1], y[-1])
    down, across = (group.label for group in solution.study.groups.values())
    equal = (Series("dashes", ends, ends, "Equal proportions"),) if ends[0] < ends[1] else ()
    tiles = Tiles(x, y, tuple(map(_numbers, shades / shades.max())))
    return Chart("The posterior: darker is more probable", across, down, equal, tiles)


def _numbers(values: Array) -> Numbers:
    return tuple(values.ravel().tolist())
