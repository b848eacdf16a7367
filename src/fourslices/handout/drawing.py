"""The report's plots as SVG, which serves both the PDF and the HTML page. Lengths are in points."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourslices.formula.expression import Array, Values
from fourslices.handout.page import Item
from fourslices.report.plots import Plot

_LEFT, _RIGHT, _TOP, _BOTTOM = 46.0, 238.0, 20.0, 140.0
_MOST_DOTS, _MOST_TILES = 2000, 64


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: float
    end: float

    def at(self, values: Any) -> Any:
        return np.round(
            self.start + (np.asarray(values) - self.low) / (self.high - self.low) * (self.end - self.start), 2
        ).tolist()

    def ticks(self) -> list[tuple[float, str]]:
        span = self.high - self.low
        for most in (6, 3, 2):
            power = 10.0 ** math.floor(math.log10(span / most))
            step = next(each * power for each in (1, 2, 5, 10) if each * power >= span / most)
            values = np.arange(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1) * step + 0.0
            labels = [
                f"{value:.12g}" if self.start < self.end or abs(value) < 1e5 else f"{value:.1e}" for value in values
            ]
            if sum(map(len, labels)) < 36 or self.start > self.end:
                break
        return list(zip(self.at(values), labels, strict=True))


def _frame(title: str, x_label: str, y_label: str, x: _Axis, y: _Axis) -> Item:
    box = {"left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM}
    return {
        "kind": "plot",
        "title": title,
        "x_label": x_label,
        "y_label": y_label,
        "x_ticks": x.ticks(),
        "y_ticks": y.ticks(),
        "shapes": [],
        "lines": [],
        "legend": [],
        **box,
    }


def draw(plot: Plot, values: Values) -> Item:
    xs, ys = ([values[getattr(series, side)].ravel() for series in plot.series] for side in "xy")
    mark = plot.series[0].mark
    width = xs[0][1] - xs[0][0] if mark == "bars" else 0
    if mark == "bars":
        held = np.flatnonzero(ys[0] > 1e-4 * ys[0].max())
        keep = slice(max(held[0] - 2, 0), held[-1] + 3)
        # A bin is drawn from its low end; a grid value is drawn around itself.
        xs, ys = [xs[0][keep] - width / 2 * (not plot.series[0].x.endswith("_from"))], [ys[0][keep]]
    low, high = min(each.min() for each in xs), max(each.max() for each in xs) + width
    x = _Axis(low, max(high, low + 1e-12), _LEFT, _RIGHT)
    floor = min(each.min() for each in ys) if mark == "dots" else 0
    y = _Axis(floor, floor + 1.04 * max(max(each.max() for each in ys) - floor, 1e-12), _BOTTOM, _TOP)
    cut = f" (first {_MOST_DOTS:,})" * (mark == "dots" and len(xs[0]) > _MOST_DOTS)
    item = _frame(plot.title + cut, plot.x_label, plot.y_label, x, y)
    for series, across, up in zip(plot.series, xs, ys, strict=True):
        points = list(zip(x.at(across), y.at(up), strict=True))
        if series.mark == "bars":
            wide = (x.at(low + width) - _LEFT) * 0.86
            item["shapes"] += [
                (round(left + wide * 0.08, 2), top, round(wide, 2), round(_BOTTOM - top, 2), "accent", 1)
                for left, top in points
            ]
        elif series.mark == "dots":
            item["shapes"] += [(left - 0.7, top - 0.7, 1.4, 1.4, "accent", 0.6) for left, top in points[:_MOST_DOTS]]
        else:
            item["lines"].append((points, series.mark == "dashes"))
        if series.name:
            item["legend"].append((values.item(series.name), series.mark == "dashes"))
    return item


def heat_map(values: Values) -> Item:
    posterior = values["slice_posterior"][::-1]
    edges = []
    for axis, role in enumerate(("treatment", "control")):
        starts = np.arange(0, posterior.shape[axis], math.ceil(posterior.shape[axis] / _MOST_TILES))
        edges.append(
            values.item(f"{role}_start")
            + (np.append(starts, posterior.shape[axis]) - 0.5) * values.item(f"{role}_step")
        )
        posterior = np.add.reduceat(posterior, starts, axis)
    y, x = _Axis(edges[0][0], edges[0][-1], _BOTTOM, _TOP), _Axis(edges[1][0], edges[1][-1], _LEFT, _RIGHT)
    item = _frame("The posterior: darker is more probable", "Control (dashes: equality)", "Treatment", x, y)
    tops, lefts = y.at(edges[0]), x.at(edges[1])
    shade: Array = (posterior / posterior.max()).round(2)
    for row, column in np.argwhere(shade).tolist():
        size = round(lefts[column + 1] - lefts[column], 2), round(tops[row] - tops[row + 1], 2)
        item["shapes"].append((lefts[column], tops[row + 1], *size, "accent", float(shade[row, column])))
    ends = max(x.low, y.low), min(x.high, y.high)
    if ends[0] < ends[1]:
        item["lines"].append((list(zip(x.at(ends), y.at(ends), strict=True)), True))
    return item
