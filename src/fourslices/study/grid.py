"""The values that a proportion may take: evenly spaced, or any list."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from fourslices.errors import bad
from fourslices.study.limits import sequence, within

MAX_POINTS = 501
MAX_TERMS = 30_000_000
"""For two lists of models: the models times their distinct differences."""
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
        for name, least in (("start", 0), ("stop", 0), ("step", MIN_STEP)):
            vars(self)[name] = within(f"the grid's {name}", getattr(self, name), least, 1)
        if self.stop <= self.start:
            raise bad("grid", self, "make the stop larger than the start, as in 0:1:0.1.")
        if self.points > MAX_POINTS:
            raise bad("grid", self, f"that is {self.points:,} points; the limit is {MAX_POINTS}. Use a larger step.")
        if self.points < 2 or abs(self.start + (self.points - 1) * self.step - self.stop) > 1e-4 * self.step:
            raise bad("grid", self, "the steps do not land on the stop. Use a step that divides the span.")

    @property
    def points(self) -> int:
        return round((self.stop - self.start) / self.step) + 1

    def __str__(self) -> str:
        return f"{self.start:.15g}:{self.stop:.15g}:{self.step:.15g}"


Listed = tuple[float, ...]
"""A number for each value of an axis: the proportion, or its weight."""
Models = Grid | Listed


def values_of(grid: Models) -> Listed:
    """Each proportion that a grid or a list holds."""
    if isinstance(grid, Grid):
        return tuple(round(grid.start + at * grid.step, DECIMALS) for at in range(grid.points))
    return grid


def checked_models(name: str, grid: object) -> Models:
    """A Grid, or a list of proportions. A list keeps its order, which its weights follow."""
    if isinstance(grid, Grid):
        return grid
    fix = f"give START:STOP:STEP, such as 0:1:0.1, or a list of 2 to {MAX_POINTS} values, each once."
    if isinstance(grid, str) and ":" in grid:
        return Grid(*sequence(name, grid.split(":"), fix, 3))
    values = tuple(round(within(f"a value of the {name}", each, 0, 1), DECIMALS) for each in sequence(name, grid, fix))
    if not 2 <= len(values) <= MAX_POINTS or min(_gaps(values)) < MIN_STEP:
        raise bad(name, grid, fix)
    return values


def simplest(grids: list[Models]) -> Sequence[Models]:
    """The same values: as Grids if all are evenly spaced, and otherwise as lists in ascending order."""
    if all(isinstance(grid, Grid) for grid in grids):
        return grids
    lists = [tuple(sorted(values_of(grid))) for grid in grids]
    if any(max(gaps) - min(gaps) > 3e-13 for gaps in map(_gaps, lists)):
        return lists
    return [Grid(each[0], each[-1], float(f"{(each[-1] - each[0]) / (len(each) - 1):.14g}")) for each in lists]


def _gaps(values: Listed) -> list[float]:
    return [b - a for a, b in pairwise(sorted(values))]
