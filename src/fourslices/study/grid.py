"""The values that a proportion may take: evenly spaced, or any list."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from fourslices.errors import bad
from fourslices.study.limits import sequence, within

MAX_POINTS = 501
MIN_STEP = 1e-11
DECIMALS = 13
"""Grid values are rounded to this many decimals, so that equal proportions compare as equal."""


@dataclass(frozen=True)
class Grid:
    """Evenly spaced proportions from start to stop, both included."""

    start: float
    stop: float
    step: float

    def __post_init__(self) -> None:
        within("the grid's start", self.start, 0, 1)
        within("the grid's stop", self.stop, 0, 1)
        within("the grid's step", self.step, MIN_STEP, 1)
        if self.stop <= self.start:
            raise bad("grid", str(self), "make the stop larger than the start, as in 0:1:0.1.")
        if self.points > MAX_POINTS:
            raise bad(
                "grid", str(self), f"that is {self.points:,} points; the limit is {MAX_POINTS}. Use a larger step."
            )
        if self.points < 2 or abs(self.start + (self.points - 1) * self.step - self.stop) > 1e-4 * self.step:
            raise bad("grid", str(self), "the steps do not land on the stop. Use a step that divides the span.")

    @property
    def points(self) -> int:
        return round((self.stop - self.start) / self.step) + 1

    def __str__(self) -> str:
        return f"{self.start:.15g}:{self.stop:.15g}:{self.step:.15g}"


Models: TypeAlias = Grid | tuple[float, ...]


def values_of(grid: Models) -> tuple[float, ...]:
    if isinstance(grid, Grid):
        return tuple(round(grid.start + at * grid.step, DECIMALS) for at in range(grid.points))
    return grid


def checked_models(name: str, grid: object) -> Models:
    """A list keeps its order, which its weights follow."""
    if isinstance(grid, Grid):
        return grid
    given = sequence(name, grid, "give a Grid, such as Grid(0, 1, 0.1), or a list of proportions.")
    values = tuple(round(within(f"a value of the {name}", value, 0, 1), DECIMALS) for value in given)
    if not 2 <= len(values) <= MAX_POINTS or min(b - a for a, b in pairwise(sorted(values))) < MIN_STEP:
        raise bad(name, given, f"give from 2 to {MAX_POINTS} values, each once.")
    return values


def simplest(grids: list[Models]) -> list[Models]:
    """Lists in ascending order; or Grids, if all are evenly spaced with one step."""
    if all(isinstance(grid, Grid) for grid in grids):
        return grids
    lists = [tuple(sorted(values_of(grid))) for grid in grids]
    gaps = [b - a for values in lists for a, b in pairwise(values)]
    if max(gaps) - min(gaps) > 3e-13:
        return [*lists]
    return [
        Grid(values[0], values[-1], float(f"{(values[-1] - values[0]) / (len(values) - 1):.14g}")) for values in lists
    ]
