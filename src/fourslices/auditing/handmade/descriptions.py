"""Say what a result computes, by putting made-up slices through the workbook and matching what comes out."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import starmap
from math import isclose
from typing import NamedTuple

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.geometry import (
    around,
    cell_name,
    cells_of,
    shape_of,
    top_left,
)
from fourslices.auditing.handmade.figures import common_rounding
from fourslices.auditing.handmade.quantities import FINE_GRID, Quantity, fitting, listed
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.files.areas import Area
from fourslices.formula.expression import Array

_SCENARIOS = 32
_MOST_SAMPLED = 12


class Description(NamedTuple):
    """What some cells compute from a table, in `words` that have x and y for its axes. None if it was not told."""

    area: Area
    words: str | None = None
    table: ModelTable | None = None
    quantity: Quantity | None = None
    scale: float = 1
    is_evident: bool = False
    """Whether its place says what it is, as a margin's does."""
    is_irregular: bool = False


class MadeUp:
    """Made-up `weights` for a table: rough humps that add up to 1, in a column for each scenario."""

    def __init__(self, table: ModelTable, chance: np.random.Generator) -> None:
        self.models = models = table.models
        self.total = 1 if table.adds_up(1) else np.nansum(table.values) or 1
        self.is_possible = table.is_inside | (table.values != 0)
        """A sum may rightly skip the models at p = 0 or 1 that the data rule out."""
        places = (models - models.min(0)) / np.ptp(models, axis=0)
        squares = (places[..., None] - chance.uniform(0.25, 0.75, (len(table.axes), _SCENARIOS))) ** 2
        humps = np.exp(squares.sum(1) * -chance.uniform(5, 50, _SCENARIOS)) + 1e-3
        humps *= chance.uniform(0.5, 1.5, humps.shape) * self.is_possible[:, None]
        self.weights = humps / humps.sum(0)

    def gives(self, response: Array, quantity: Quantity, scale: float) -> bool:
        """Whether a response is a multiple of the quantity, within any rounding. A value of an axis is round itself."""
        wanted = scale * quantity.of(self.models, self.weights)
        rounding = common_rounding(response) * (common_rounding(wanted) < 1e-13)
        return np.allclose(response, wanted, 0, 1e-9 * abs(wanted).max() + min(rounding, 0.1 * np.ptp(wanted)))

    @cached_property
    def _listed(self) -> tuple[list[Quantity], Array]:
        known = dict(listed(self.models, self.weights))
        return list(known), np.nan_to_num(list(known.values()), posinf=0)

    def candidates(self, response: Array) -> Iterator[tuple[Quantity, float]]:
        """The nearest of the listed quantities, their multiples, and then those that can be fitted."""
        if not np.ptp(response) > 1e-9 * abs(response).max():
            return
        quantities, values = self._listed
        products, squares = values @ response, (values**2).sum(1)
        for scale in (1, 100):  # The least squared distance from the response, as a share or a percentage
            yield quantities[(scale * squares - 2 * products).round(10).argmin()], scale
        multiples = np.flatnonzero(products**2 > (1 - 1e-13) * squares * (response @ response))
        for index in sorted(multiples.tolist(), key=lambda index: products[index] < 0):
            yield quantities[index], products[index] / squares[index]
        for scale in (1, 100):
            yield from ((each, scale) for each in fitting(self.models, self.weights, response / scale))


class Probe:
    """The workbook with made-up numbers in each of these tables, whatever the others hold. The last is tried first."""

    def __init__(self, calc: Calculation, tables: Sequence[ModelTable]) -> None:
        self.calc = calc
        self.cells = {at for table in tables for at in table.cells}
        chance = np.random.default_rng(0)
        self._made_up = {table: MadeUp(table, chance) for table in tables}
        changes = {table.area: table.holding(each.weights * each.total) for table, each in self._made_up.items()}
        self._trial = calc.supposing(changes)

    def responses(self, area: Area) -> Array:
        """A row for each cell, and a column for each scenario. Text counts as 0."""
        numbers = self._trial.read(area).numbers_or(0)
        return np.broadcast_to(numbers, (area.rows, area.columns, _SCENARIOS)).reshape(-1, _SCENARIOS)

    def computes(self, cell: Area, quantity: Quantity, table: ModelTable) -> bool:
        """Whether a cell computes this quantity of a table, or its percentage."""
        return any(self._made_up[table].gives(self.responses(cell)[0], quantity, scale) for scale in (1, 100))

    def tables_read(self, area: Area) -> list[ModelTable]:
        read = list(self.calc.sources([area], self.cells))
        return [table for table in reversed(self._made_up) if any(map(table.area.overlaps, read))]

    def describe(self, area: Area) -> Iterator[Description]:
        """Describe a block as a whole where its cells belong together, and else each of them."""
        tables, responses, cells = self.tables_read(area), self.responses(area), cells_of(area)
        moving = np.flatnonzero(np.ptp(responses, axis=1) > 1e-9 * abs(responses).max(1))
        if len(moving) > 2:
            sample = moving[np.linspace(0, len(moving) - 1, min(len(moving), _MOST_SAMPLED), dtype=int)]
            each = [self._match(Area(*cells[index]), responses[index], tables) for index in sample]
            kinds = {one.quantity and (one.table, one.quantity.variable, round(one.scale, 6)) for one in each}
            if len(kinds) == 1 and None not in kinds:
                words = f"from {each[0].words} to {each[-1].words}"
                yield Description(area, words, each[0].table, is_evident=all(one.is_evident for one in each))
                return
        whole = self._match(area, responses.sum(0), tables)
        if len(cells) > _MOST_SAMPLED or (len(cells) > 2 and whole.quantity):
            yield Description(area, whole.words and f"terms that add up to {whole.words}", whole.table)
            return
        for cell, response in zip(starmap(Area, cells), responses, strict=True):
            tables = self.tables_read(cell)
            found = self._match(cell, response, tables)
            yield found if found.words or len(tables) != 1 else self._weighed(cell, response, tables[0])

    def _match(self, area: Area, response: Array, tables: Sequence[ModelTable]) -> Description:
        for table in tables:
            made_up = self._made_up[table]
            if np.allclose(response, made_up.total, 1e-9, 0):
                return Description(area, "the total", table, is_evident=_is_near(area, table))
            for quantity, scale in made_up.candidates(response):
                if made_up.gives(response, quantity, scale):
                    times = "" if np.isclose(scale, 1) else f"{scale:.6g} × "
                    is_evident = _is_margin(area, quantity, table) and isclose(scale, made_up.total, rel_tol=1e-5)
                    return Description(area, times + str(quantity), table, quantity, scale, is_evident)
        return Description(area)

    def _weighed(self, area: Area, response: Array, table: ModelTable) -> Description:
        """Put all the probability on each model in turn, to see which cells a sum takes in."""
        models, made_up = table.models, self._made_up[table]
        if len(models) > FINE_GRID:
            return Description(area)
        units = self.calc.supposing({table.area: table.holding(np.eye(len(models)))})
        taken = units.read(area).numbers.ravel().round(9) * made_up.is_possible
        if not (taken.any() and np.isin(taken, (0, 1, 2)).all() and np.allclose(response, taken @ made_up.weights)):
            return Description(area)
        chosen = models[taken > 0].T.round(10)
        sides = [Quantity("probability", name, min(each), max(each)) for name, each in zip("xy", chosen, strict=False)]
        if np.array_equal(sides[0].mask(models) & sides[-1].mask(models) & made_up.is_possible, taken):
            return Description(area, f"P({' and '.join(side.condition for side in sides)})", table)
        # A cell that it adds costs -1 and any other 1, so the region of least cost is the nearest.
        costs = dict(listed(models, np.where(taken, -1, made_up.is_possible)[:, None]))
        plain = (each for each in costs if each.statistic == "probability" and each.variable in ("x - y", "x", "y"))
        nearest = min(plain, key=costs.__getitem__)
        extra, words = taken - nearest.mask(models) * made_up.is_possible, []
        for verb, sign in (("leaves out", -1), ("also adds", 1)):
            if cells := table.where(sign * extra > 0):
                names = ", ".join(cell_name(at) for at in cells[:4])
                words.append(f"{verb} {names}{' and more' * (len(cells) > 4)}")
        return Description(area, f"{nearest}, but it {' and '.join(words)}", table, is_irregular=True)


def _is_near(area: Area, table: ModelTable) -> bool:
    """Whether it is at the end of a list, or within two cells of a grid."""
    sheet, row, column, rows, columns = table.area
    down, along = 2 * (rows > 1), 2 * (columns > 1)
    return area.overlaps(Area(sheet, row - down, column - along, rows + 2 * down, columns + 2 * along))


def _is_margin(area: Area, quantity: Quantity, table: ModelTable) -> bool:
    """Whether it is the sum of one row or column of a grid, at the end of that row or column."""
    if not _is_near(area, table) or len(table.axes) == 1 or quantity.low != quantity.high:
        return False
    return 1 in shape_of(around([*table.where(quantity.mask(table.models)), top_left(area)]))
