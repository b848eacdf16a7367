"""Find the tables in a student's workbook by their numbers: each has a cell for every model, beside the key's axes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fourslices.classroom.key import Models
from fourslices.classroom.work import Work
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import ErrorValue, Value
from fourslices.formula.expression import Array
from fourslices.study import spelling

_MOST_CELLS, _MOST_TABLES = 2_000_000, 500
"""On one sheet. What lies beyond them is not found, and so is left to the lecturer."""
_DECIMALS = 9
_BY_HAND = 0.01
"""How far a figure may be out, for its size, when it is worked from others that were rounded."""
_COARSEST, _MOST_LOST = 0.1, 0.05
"""Rounding may move a cell by this share of the largest, and the total by this share of itself."""


@dataclass(frozen=True, eq=False)
class StudentTable:
    """A student's figures, laid out as the key's are. An empty cell is NaN, and an error is infinite."""

    work: Work
    sheet: str
    rows: Array
    columns: Array
    numbers: Array

    def __str__(self) -> str:
        return f"{self.sheet}!{self.area.cells()}"

    def cell(self, at: int) -> Area:
        return Area(self.sheet, self.rows.item(at), self.columns.item(at))

    @cached_property
    def area(self) -> Area:
        top, left = self.rows.min(), self.columns.min()
        return Area(self.sheet, top, left, self.rows.max() - top + 1, self.columns.max() - left + 1)

    @property
    def is_filled(self) -> bool:
        """Whether it holds more than a worked cell."""
        return bool((~np.isnan(self.numbers)).sum() > 1)

    @cached_property
    def computed(self) -> Array:
        """The cells with formulas. Where a file's formulas cannot be read, those that are not rounded."""
        if not self.work.book.formulas_read:
            return np.asarray(self._units == 0)
        return np.reshape([self.work.has_formula(self.cell(at)) for at in range(self.rows.size)], self.rows.shape)

    @cached_property
    def values(self) -> Array:
        """The numbers, with 0 for an empty cell."""
        return np.where(np.isnan(self.numbers), 0, self.numbers)

    @cached_property
    def _counted(self) -> Array:
        """The cells to judge. Figures that are typed around the worked cell may be on another scale than it."""
        return np.asarray(~self.computed | (self.computed.sum() > 1))

    def factor(self, expected: Array) -> float:
        """What the expected figures are multiplied by here, going by the largest of them."""
        expected = expected * self._counted
        largest = expected >= max(np.sort(expected, axis=None)[-5:][0], 0.02 * expected.max())
        factor = np.median(self.values[largest] / expected[largest])
        return float(factor) if 0 < factor < np.inf else np.nan

    def misfits(self, expected: Array) -> Array:
        """The cells that differ from these figures by more than rounding explains."""
        gaps, largest = (self.values - expected) * self._counted, expected.max()
        slack = _BY_HAND * expected + 1e-12 * largest
        wrong = ~(abs(gaps) <= slack + np.minimum(0.505 * self._units, _COARSEST * largest)) | (
            not 0 < largest < np.inf
        )
        is_too_coarse = not wrong.any() and abs(gaps.sum()) > _MOST_LOST * expected.sum()
        return np.asarray(abs(gaps) > slack if is_too_coarse else wrong)

    def nearly_fits(self, expected: Array) -> bool:
        """Whether all but one cell fit, since the worked cell stays right when the others share a slip."""
        return bool(self.misfits(expected).sum() <= (expected.size > 4))

    @cached_property
    def _units(self) -> Array:
        """A unit in each figure's last digit. The largest figures tell how many zeros the others lack."""
        sizes = 10 ** np.floor(np.log10(abs(self.values)))
        leading, units = self.values / sizes, np.zeros(sizes.shape)
        for digits in range(8, -1, -1):
            units = np.where(np.isclose(leading, leading.round(digits), 1e-12, 0), sizes / 10**digits, units)
        usual = np.median(units.flat[np.argsort(self.values, axis=None)[-5:]])
        return np.asarray(np.where(self.values == 0, usual, np.minimum(units, 10 * usual)))


def tables_in(work: Work, models: Models) -> Iterator[StudentTable]:
    """Every reading of the cells as a table, sheet by sheet. Those that lie the way the key's do come first."""
    for sheet, cells in work.book.sheets.items():
        rows, columns = sorted(cells), sorted(set().union(*cells.values()))
        if not 0 < len(rows) * len(columns) <= _MOST_CELLS:
            continue
        numbers = np.full((len(rows), len(columns)), np.nan)
        for at, row in enumerate(rows):
            figures = [_number(work.value(Area(sheet, row, column))) for column in cells[row]]
            numbers[at, np.searchsorted(columns, list(cells[row]))] = figures
        layers = np.stack([*np.meshgrid(rows, columns, indexing="ij"), numbers])
        for turned in (layers, layers.swapaxes(1, 2)):
            for down, across in islice(_places(turned[2].round(_DECIMALS), models), _MOST_TABLES):
                found = turned[:, down, across]
                yield StudentTable(work, sheet, found[0].astype(int), found[1].astype(int), found[2])


def _number(value: Value) -> float:
    if isinstance(value, ErrorValue):
        return np.inf
    if isinstance(value, str):
        return next(iter(spelling.readings(value).values()), np.nan)
    return np.nan if value is None else value


def _places(numbers: Array, models: Models) -> Iterator[tuple[Array, Array]]:
    """The rows and columns of each table: a grid between two axes, or a column beside a list of the models."""
    if len(models.axes) == 2:
        yield from product(
            [rows[:, None] for rows in _lists(numbers, models.axes[:1])], _lists(numbers.T, models.axes[1:])
        )
    for rows in _lists(numbers, np.broadcast_arrays(*models.axes)):
        yield from product([rows.reshape(models.prior.shape)], np.arange(numbers.shape[1])[:, None, None])


def _lists(numbers: Array, axes: Sequence[Array]) -> Iterator[Array]:
    """Runs of rows that list these values, a column for each axis, in any order. Each is put in the axes' order."""
    wanted = np.array([axis.ravel() for axis in axes]).round(_DECIMALS)
    length = wanted.shape[1]
    if len(numbers) < length:
        return
    fits = np.array([sliding_window_view(np.isin(numbers, axis), length, 0).all(-1) for axis in wanted])
    for top in np.flatnonzero(fits[0].any(1)):
        for columns in product(*(np.flatnonzero(each[top]) for each in fits)):
            found = numbers[top : top + length, columns].T
            order = np.lexsort(found)[np.lexsort(wanted).argsort()]
            if (found[:, order] == wanted).all():
                yield top + order
