"""Say what a result computes, by putting made-up slices through the workbook and matching what comes out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.geometry import (
    around,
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


@dataclass(frozen=True)
class Description:
    """What some cells compute from a table, in `words` that have x and y for its axes. None if it was not told."""

    area: Area
    words: str | None = None
    table: ModelTable | None = None
    quantity: Quantity | None = None
    scale: float = 1
    is_evident: bool = False
    """Whether its place says what it is, as a margin's does."""
    is_irregular: bool = False


class Probe:
    """The workbook with made-up numbers in each of these tables, whatever the others hold."""

    def __init__(self, calc: Calculation, tables: Sequence[ModelTable]) -> None:
        self.calc = calc
        self.owners = {at: table for table in tables for at in table.cells}
        chance = np.random.default_rng(0)
        self.weights = {table: _made_up(table, chance) for table in tables}
        changes = {table.area: table.holding(each * _total(table)) for table, each in self.weights.items()}
        self._made_up = calc.supposing(changes)
        self._lists: dict[ModelTable, tuple[Sequence[Quantity], Array]] = {}

    def responses(self, area: Area) -> Array:
        """A row for each cell, and a column for each scenario. Text counts as 0."""
        numbers = self._made_up.read(area).numbers_or(0)
        return np.broadcast_to(numbers, (area.rows, area.columns, _SCENARIOS)).reshape(-1, _SCENARIOS)

    def gives(self, response: Array, quantity: Quantity, table: ModelTable, scales: Sequence[float] = (1, 100)) -> bool:
        """Whether a response is the quantity, within any rounding. A value of an axis is round of itself."""
        wanted = quantity.of(table.models, self.weights[table])[:, None] * scales
        rounding = common_rounding(response) * (common_rounding(wanted) < 1e-13)
        slack = 1e-9 * abs(wanted).max(0) + np.fmin(rounding, 0.1 * np.ptp(wanted, axis=0))
        return bool((abs(response[:, None] - wanted) <= slack).all(0).any())

    def tables_read(self, area: Area) -> list[ModelTable]:
        read = list(self.calc.sources([area], self.owners))
        return [table for table in reversed(self.weights) if any(map(table.area.overlaps, read))]

    def describe(self, area: Area) -> Iterator[Description]:
        """Describe a block as a whole where its cells belong together, and else each of them."""
        tables, responses, cells = self.tables_read(area), self.responses(area), [Area(*at) for at in cells_of(area)]
        moving = np.flatnonzero(np.ptp(responses, axis=1) > 1e-9 * abs(responses).max(1))
        if len(moving) > 2:
            sample = moving[np.linspace(0, len(moving) - 1, min(len(moving), _MOST_SAMPLED)).astype(int)]
            each = [self._match(cells[index], responses[index], tables) for index in sample]
            kinds = {one.quantity and (one.table, one.quantity.variable, round(one.scale, 6)) for one in each}
            if len(kinds) == 1 and None not in kinds:
                words = f"from {each[0].words} to {each[-1].words}"
                yield Description(area, words, each[0].table, is_evident=all(one.is_evident for one in each))
                return
        whole = self._match(area, responses.sum(0), tables)
        if len(cells) > _MOST_SAMPLED or (len(cells) > 2 and whole.quantity):
            yield Description(area, whole.words and f"terms that add up to {whole.words}", whole.table)
            return
        for cell, response in zip(cells, responses, strict=True):
            tables = self.tables_read(cell)
            found = self._match(cell, response, tables)
            yield found if found.words or len(tables) != 1 else self._weighed(cell, response, tables[0])

    def as_weights(self, helper: ModelTable) -> Iterator[Description]:
        """What a table that reads no slice would give, if each slice, from the last, were weighted by it."""
        for table, weights in reversed(self.weights.items()):
            if table.fits(helper) and (found := self._match(helper.area, helper.values @ weights, [table])).quantity:
                yield Description(helper.area, f"the weights that give {found.words}", table)

    def _match(self, area: Area, response: Array, tables: Sequence[ModelTable]) -> Description:
        for table in tables:
            if np.allclose(response, _total(table), 1e-9, 0):
                return Description(area, "the total", table, is_evident=_is_near(area, table))
            for quantity, scale in self._candidates(table, response):
                if self.gives(response, quantity, table, [scale]):
                    times = "" if np.isclose(scale, 1) else f"{scale:.6g} × "
                    is_evident = _is_margin(area, quantity, table) and np.isclose(scale, _total(table), atol=0)
                    return Description(area, times + str(quantity), table, quantity, scale, bool(is_evident))
        return Description(area)

    def _candidates(self, table: ModelTable, response: Array) -> Iterator[tuple[Quantity, float]]:
        """The nearest of the listed quantities, those that can be fitted, and then multiples."""
        if not np.ptp(response) > 1e-9 * abs(response).max():
            return
        if table not in self._lists:
            known = dict(listed(table.models, self.weights[table]))
            self._lists[table] = list(known), np.nan_to_num(list(known.values()), posinf=0)
        quantities, values = self._lists[table]
        products, squares = values @ response, np.einsum("ij,ij->i", values, values)
        for scale in (1, 100):
            yield quantities[(scale * squares - 2 * products).round(10).argmin()], scale
        multiples = np.flatnonzero(products**2 > (1 - 1e-13) * squares * (response @ response))
        for index in sorted(multiples.tolist(), key=lambda index: products[index] < 0):
            yield quantities[index], products[index] / squares[index]
        for scale in (1, 100):
            yield from ((each, scale) for each in fitting(table.models, self.weights[table], response / scale))

    def _weighed(self, area: Area, response: Array, table: ModelTable) -> Description:
        """Put all the probability on each model in turn, to see which cells a sum takes in."""
        if len(table.cells) > FINE_GRID:
            return Description(area)
        units, is_possible = table.holding(np.eye(len(table.cells))), self.weights[table][:, 0] > 0
        taken = self.calc.supposing({table.area: units}).read(area).numbers.ravel().round(9) * is_possible
        if not (taken.any() and np.isin(taken, (0, 1, 2)).all() and np.allclose(response, taken @ self.weights[table])):
            return Description(area)
        chosen = table.models[taken > 0].T.round(10)
        sides = [Quantity("probability", name, min(each), max(each)) for name, each in zip("xy", chosen, strict=False)]
        if (np.prod([side.mask(table.models) for side in sides], axis=0) * is_possible == taken).all():
            return Description(area, f"P({' and '.join(side.condition for side in sides)})", table)
        costs = dict(listed(table.models, np.where(taken, -1, is_possible)[:, None]))
        plain = (each for each in costs if each.statistic == "probability" and each.variable in ("x - y", "x", "y"))
        nearest = min(plain, key=lambda each: costs[each][0])
        extra, words = taken - nearest.mask(table.models) * is_possible, []
        for verb, cells in (("leaves out", table.where(extra < 0)), ("also adds", table.where(extra > 0))):
            names = ", ".join(Area(*at).cells() for at in cells[:4])
            words += [f"{verb} {names}{' and more' * (len(cells) > 4)}"] * bool(cells)
        return Description(area, f"{nearest}, but it {' and '.join(words)}", table, is_irregular=True)


def _made_up(table: ModelTable, chance: np.random.Generator) -> Array:
    """Rough humps that add up to 1. A sum may rightly skip the models at p = 0 or 1 that the data rule out."""
    places = (table.models - table.models.min(0)) / np.ptp(table.models, axis=0)
    peaks = chance.uniform(0.25, 0.75, (len(table.axes), _SCENARIOS))
    squares = ((places[..., None] - peaks) ** 2).sum(1)
    humps = np.exp(squares * -chance.uniform(5, 50, _SCENARIOS)) + 1e-3
    humps *= chance.uniform(0.5, 1.5, humps.shape) * (table.is_inside | (table.values != 0))[:, None]
    return np.asarray(humps / humps.sum(0))


def _total(table: ModelTable) -> float:
    return 1 if table.adds_up(1) else np.nansum(table.values) or 1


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
