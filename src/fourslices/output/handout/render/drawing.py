"""Lay a chart out as shapes and labels, and write them as SVG. Lengths are in points."""

import math
import textwrap
from dataclasses import dataclass, field

import numpy as np

from fourslices.output.handout.render.chart import Chart, Numbers, Series, Tiles
from fourslices.output.handout.render.designs import template
from fourslices.output.theme import Theme

WIDTH = 250
_RIGHT, _PLOT_HEIGHT, _LINE = 238, 120, 10
_DIGIT = 4.4
"""The width of a figure in a tick's label."""
_PENS = ("accent", "second", "muted", "heat")
_DASHES = ("none", "4 2.5", "1.3 1.8", "6 2 1.3 2", "9 2.5")
"""With the pens, these tell twenty lines apart, and five of them in grey."""


@dataclass(frozen=True)
class Shape:
    """An SVG path, filled unless it has a stroke's width."""

    path: str
    colour: str
    opacity: float = 1
    stroke: float = 0
    dashes: str = "none"


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float
    anchor: str = "middle"
    bold: bool = False
    upright: bool = True


@dataclass(frozen=True)
class Axis:
    """Maps the values from `low` to `high` onto the page from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def at(self, values: Numbers) -> list[float]:
        along = (np.array(values) - self.low) / (self.high - self.low)
        places: list[float] = (self.start + along * (self.end - self.start)).round(2).tolist()
        return places


@dataclass
class Drawing:
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    height: float = 4

    def write(self, text: str, x: float, anchor: str = "middle", *, bold: bool = False) -> None:
        """Add lines of text at the foot of what is drawn so far."""
        for line in _wrapped(text, 54):
            self.height += _LINE
            self.labels.append(Label(line, x, self.height, anchor, bold))


def as_svg(chart: Chart, theme: Theme, zoom: float = 1) -> str:
    return template("chart.svg").render(title=chart.title, drawing=draw(chart), width=WIDTH, zoom=zoom, theme=theme)


def draw(chart: Chart) -> Drawing:
    drawing = Drawing()
    (x_low, x_high), (y_low, y_high) = _limits(chart)
    y_ticks = _ticks(y_low, y_high, 6) if chart.y_label else {}
    y_label = _wrapped(chart.y_label, 30)
    left = max(14, _LINE * len(y_label) + _DIGIT * max(map(len, y_ticks.values()), default=0) + 10)
    drawing.write(chart.title, WIDTH / 2, bold=True)
    top = drawing.height + 6
    x, y = Axis(x_low, x_high, left, _RIGHT), Axis(y_low, y_high, top + _PLOT_HEIGHT, top)

    if chart.tiles:
        drawing.shapes += _tiles(chart.tiles, x, y)
    _add_axes(drawing, x, y, _x_ticks(chart, x), y_ticks)
    drawing.shapes += [_shape(chart, series, _path(chart, series, x, y)) for series in chart.series]
    drawing.labels += [
        Label(line, _LINE * number - 1, top + _PLOT_HEIGHT / 2, upright=False) for number, line in enumerate(y_label, 1)
    ]
    drawing.height = y.start + 14
    drawing.write(chart.x_label, (left + _RIGHT) / 2)
    for series in chart.series:
        if series.name:
            middle = drawing.height + _LINE - 2.5
            line = f"M4 {middle}h18"
            key = {"line": line, "dashes": line, "dots": _dot(13, middle, 2)}.get(
                series.mark, f"M4 {middle - 3}h18v6h-18z"
            )
            drawing.shapes.append(_shape(chart, series, key))
            drawing.write(series.name, 26, "start")
    drawing.height += 6
    return drawing


def _wrapped(text: str, letters: int) -> list[str]:
    """Capitals, and the letters of some scripts, take up to twice the room of the others."""
    wide = sum(letter.isupper() or letter > "\u2e7f" for letter in text)
    return textwrap.wrap(text, int(letters / (1 + wide / max(len(text), 1))))


def _limits(chart: Chart) -> tuple[tuple[float, float], tuple[float, float]]:
    if tiles := chart.tiles:
        return (tiles.x_edges[0], tiles.x_edges[-1]), (tiles.y_edges[0], tiles.y_edges[-1])
    low = min(min(series.x) - _spacing(series) / 2 for series in chart.series)
    high = max(max(series.x) + _spacing(series) / 2 for series in chart.series)
    floor = min(min(series.y) for series in chart.series)
    if chart.series[0].mark != "dots" or chart.y_top:
        floor = min(floor, 0)
    reach = max(max(series.y) for series in chart.series) - floor
    if not chart.y_label and floor:
        floor, reach = floor - 0.04 * reach, 1.04 * reach
    return (low, max(high, low + 1e-12)), (
        floor,
        floor + 1.04 * max(reach, 1e-12) if chart.y_top is None else chart.y_top,
    )


def _spacing(series: Series) -> float:
    """The room that each bar or pile has to itself."""
    if series.mark not in ("bars", "piles"):
        return 0
    gaps = np.diff(np.unique(series.x))
    return float(gaps.min()) if gaps.size else 0.1


def _ticks(low: float, high: float, most: int) -> dict[float, str]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= (high - low) / most)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {each * step: f"{each * step:,.{decimals}f}".replace("-", "−") for each in steps}


def _x_ticks(chart: Chart, x: Axis) -> dict[float, str]:
    """As many as have room for their labels."""
    for most in (10, 8, 5, 3, 2):
        if names := chart.x_names:
            ticks = {float(at): names[at] for at in range(0, len(names), math.ceil(len(names) / most))}
        else:
            ticks = _ticks(x.low, x.high, most)
        if len(ticks) * (_DIGIT * max(map(len, ticks.values()), default=0) + 8) < x.end - x.start:
            break
    return ticks


def _add_axes(drawing: Drawing, x: Axis, y: Axis, x_ticks: dict[float, str], y_ticks: dict[float, str]) -> None:
    path = f"M{x.start} {y.end}V{y.start}H{x.end}" if y_ticks else f"M{x.start} {y.start}H{x.end}"
    for place, label in zip(x.at(tuple(x_ticks)), x_ticks.values(), strict=True):
        path += f"M{place} {y.start}v3"
        half = _DIGIT * len(label) / 2
        drawing.labels.append(Label(label, min(max(place, half), WIDTH - half), y.start + 12))
    for place, label in zip(y.at(tuple(y_ticks)), y_ticks.values(), strict=True):
        path += f"M{x.start} {place}h-3"
        drawing.labels.append(Label(label, x.start - 5, place + 2.6, "end"))
    drawing.shapes.append(Shape(path, "muted", stroke=0.6))


def _path(chart: Chart, series: Series, x: Axis, y: Axis) -> str:
    points = list(zip(x.at(series.x), y.at(series.y), strict=True))
    room = _spacing(series) / (x.high - x.low) * (x.end - x.start)
    line = "L".join(f"{across} {up}" for across, up in points)
    match series.mark:
        case "bars":
            bars = [each for each in chart.series if each.mark == "bars"] if series.name else [series]
            width = max(0.86 * room / len(bars), 0.5)
            shift = width * (bars.index(series) - len(bars) / 2)
            return "".join(f"M{across + shift:.2f} {y.start}V{up}h{width:.2f}V{y.start}z" for across, up in points)
        case "piles":
            rise = min((y.start - y.end) / y.high, room)
            return "".join(
                _dot(across, y.start - (level + 0.6) * rise, 0.44 * rise)
                for (across, _), count in zip(points, series.y, strict=True)
                for level in range(int(count))
            )
        case "dots":
            return "".join(_dot(across, up, 0.8 if len(points) > 50 else 2) for across, up in points)
        case "area":
            return f"M{points[0][0]} {y.start}L{line}V{y.start}z"
        case "line" | "dashes":
            return f"M{line}"


def _dot(x: float, y: float, radius: float) -> str:
    arc = f"a{radius:.2f} {radius:.2f} 0 0 0"
    return f"M{x - radius:.2f} {y:.2f}{arc} {2 * radius:.2f} 0{arc} {-2 * radius:.2f} 0"


def _shape(chart: Chart, series: Series, path: str) -> Shape:
    alike = [each for each in chart.series if each.mark == series.mark]
    match series.mark:
        case "dashes" if sum(each.mark == "line" for each in chart.series) > 1:
            return Shape(path, "ink", stroke=0.6, dashes=_DASHES[1])
        case "dashes":
            return Shape(path, "second", stroke=1.3, dashes=_DASHES[1])
        case "line":
            number = alike.index(series)
            return Shape(path, _PENS[number % len(_PENS)], stroke=1.3, dashes=_DASHES[number % len(_DASHES)])
        case _ if series.is_pale:
            return Shape(path, "heat", 0.45)
        case _:
            return Shape(path, "accent" if series is alike[-1] else "rule")


def _tiles(tiles: Tiles, x: Axis, y: Axis) -> list[Shape]:
    xs, ys = x.at(tiles.x_edges), y.at(tiles.y_edges)
    return [
        Shape(f"M{xs[column]} {ys[row]}H{xs[column + 1]}V{ys[row + 1]}H{xs[column]}z", "accent", round(shade, 2))
        for row, shades in enumerate(tiles.shades)
        for column, shade in enumerate(shades)
        if shade >= 0.005
    ]
