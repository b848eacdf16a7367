"""A chart, in the units of its data."""

from dataclasses import dataclass
from typing import Literal

Numbers = tuple[float, ...]


@dataclass(frozen=True)
class Series:
    """Bars are centred on x. A pile is y dots stacked at x. An area shades under the points."""

    mark: Literal["bars", "piles", "dots", "line", "dashes", "area"]
    x: Numbers
    y: Numbers
    name: str = ""
    """Its entry in the legend, if it has one. Bars with names stand side by side."""
    is_pale: bool = False


@dataclass(frozen=True)
class Tiles:
    """A heat map, with a shade from 0 to 1 between each pair of edges. Rows ascend."""

    x_edges: Numbers
    y_edges: Numbers
    shades: tuple[Numbers, ...]


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    """Without one, there is no vertical axis."""
    series: tuple[Series, ...]
    tiles: Tiles | None = None
    x_names: tuple[str, ...] = ()
    """If x counts from 0, what each place is called."""
    y_top: float | None = None
    """With one, the vertical axis runs from 0 to it."""
