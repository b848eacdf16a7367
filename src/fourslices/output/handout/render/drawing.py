"""Where a chart's numbers fall on the page, in points. templates/pages/chart.svg draws them."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from fourslices.output.handout.numbers import round_step
from fourslices.output.handout.render.document import Chart, Trace

_LINE, _PLOT_HEIGHT = 10, 105
_DIGIT = 4.4
"""The width of a figure in a label."""


class Drawing:
    """A chart's plotting area, from `left` to `right` and `top` to `bottom`, and its ticks by their values."""

    def __init__(self, chart: Chart) -> None:
        self.width, first = chart.width, chart.series[0]
        xs, ys = np.hstack([each.x for each in chart.series]), np.hstack([each.y for each in chart.series])
        gaps = np.diff(np.unique(first.x))
        self.spacing = min(gaps, default=0.1) if first.mark in ("bars", "piles") else 0
        """The room that each bar or pile has to itself."""
        self.x_ends = xs.min() - self.spacing / 2, xs.max() + self.spacing / 2 + 1e-15
        floor = ys.min() if first.mark in ("dots", "tiles", "interval") else 0
        headroom = 1 if first.mark == "tiles" else 1.04
        self.y_ends = floor, chart.y_top or floor + headroom * (ys.max() - floor) + 1e-15
        self.y_ticks = _round_ticks(*self.y_ends, 6) if chart.y_label else {}
        self.left = 14 + _LINE * len(self.wrapped(chart.y_label, _PLOT_HEIGHT)) + _widest(self.y_ticks)
        self.right = self.width - 12
        self.top = _LINE * (1 + len(self.wrapped(chart.title)))
        self.bottom = self.top + _PLOT_HEIGHT

        names = [(at, name) for at, name in zip(first.x, chart.x_names, strict=False) if name]
        for most in (10, 8, 5, 3, 2):
            self.x_ticks = dict(names[:: math.ceil(len(names) / most)]) if names else _round_ticks(*self.x_ends, most)
            if len(self.x_ticks) * (_widest(self.x_ticks) + 8) < self.right - self.left:
                break

    def x(self, values: Any) -> Any:
        """Where a value falls, or each of several."""
        return np.interp(values, self.x_ends, (self.left, self.right)).round(2).tolist()

    def y(self, values: Any) -> Any:
        return np.interp(values, self.y_ends, (self.bottom, self.top)).round(2).tolist()

    def points(self, trace: Trace) -> list[tuple[float, float]]:
        return list(zip(self.x(trace.x), self.y(trace.y), strict=True))

    def tiles(self, trace: Trace) -> dict[float, str]:
        """For each shade, the path around its tiles."""
        xs, ys = self.x(trace.x), self.y(trace.y)
        paths: dict[float, str] = {}
        for (row, column), shade in np.ndenumerate(np.round(trace.shades, 2)):
            tile = f"M{xs[column]} {ys[row]}H{xs[column + 1]}V{ys[row + 1]}H{xs[column]}z"
            paths[shade] = paths.get(shade, "") + tile
        return paths

    def wrapped(self, text: str, room: float = 0) -> Sequence[str]:
        """Break text into lines. Capitals, and the letters of some scripts, take up to twice the room of the others."""
        wide = sum(letter.isupper() or letter > "\u2e7f" for letter in text)
        return textwrap.wrap(text, int((room or self.width - 24) / 4 / (1 + wide / max(len(text), 1))))


def _round_ticks(low: float, high: float, most: int) -> dict[float, str]:
    step = round_step((high - low) / most)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {each * step: f"{each * step:,.{decimals}f}".replace("-", "−") for each in steps}


def _widest(ticks: dict[float, str]) -> float:
    return _DIGIT * max(map(len, ticks.values()), default=0)
