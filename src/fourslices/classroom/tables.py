"""Find the tables in a student's workbook by their numbers: each has a cell for every model, beside the key's axes."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fourslices.classroom.answers import rounding_of
from fourslices.classroom.key import Key
from fourslices.classroom.work import Work
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import ErrorValue, Value
from fourslices.formula.expression import Array
from fourslices.study import spelling

_MOST_CELLS, _MOST_TABLES = 500_000, 200
"""On one sheet. What lies beyond them is not found, and so is left to the lecturer."""
_DECIMALS = 9
_BY_HAND = 0.01
"""How far a figure may be out, for its size, when it is worked from others that were rounded."""
_COARSEST, _MOST_LOST = 0.1, 0.05
"""Rounding may move a cell by this share of the largest, and the total by this share of itself."""


class StudentTable:
    """A student's figures, laid out as the key's are. An empty cell is NaN, and an error is infinite."""

    def __init__(self, work: Work, cells: list[Area], numbers: Array) -> None:
        self.cells, self.numbers, self.values = cells, numbers, np.where(np.isnan(numbers), 0, numbers)
        first, last = min(cells), max(cells)
        self.area = first._replace(rows=last.row - first.row + 1, columns=last.column - first.column + 1)
        self.filled = (~np.isnan(numbers)).sum()
        """How many cells hold something. One may be only the worked cell."""
        own = np.vectorize(rounding_of)(self.values)
        # The largest figures tell how many zeros were left off the end of the others.
        usual = np.median(own.flat[np.argsort(self.values, axis=None)[-np.count_nonzero(self.values) :][-5:]])
        self.rounding = np.where(self.values == 0, usual, np.minimum(own, 10 * usual))
        # Where a file's formulas cannot be read, the cells that are not rounded are taken to hold them.
        self.computed = (
            np.reshape([*map(work.has_formula, cells)], numbers.shape)
            if work.book.formulas_read
            else own < 1e-9 * self.values
        )
        # Figures that are typed around the worked cell may be on another scale than it.
        self._counted = ~self.computed | (self.computed.sum() > 1)

    def __str__(self) -> str:
        return f"{self.area.sheet}!{self.area.cells()}"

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
        wrong = ~(abs(gaps) <= slack + np.minimum(self.rounding, _COARSEST * largest)) | (not 0 < largest < np.inf)
        is_too_coarse = not wrong.any() and abs(gaps.sum()) > _MOST_LOST * expected.sum()
        return np.asarray(abs(gaps) > slack if is_too_coarse else wrong)

    def nearly_fits(self, expected: Array) -> bool:
        """Whether all but one cell fit, since the worked cell stays right when the others share a slip."""
        return bool(self.misfits(expected).sum() <= (expected.size > 4))

    def has_shape_of(self, expected: Array) -> bool:
        """Whether it nearly fits some multiple of these figures."""
        return self.nearly_fits(expected * self.factor(expected))


def tables_in(work: Work, key: Key) -> Iterator[StudentTable]:
    """Every reading of the cells as a table, sheet by sheet. Those that lie the way the key's do come first."""
    for sheet, rows in work.book.sheets.items():
        columns = sorted(set().union(*rows.values()))
        if 0 < len(rows) * len(columns) <= _MOST_CELLS:
            cells = [Area(sheet, row, column) for row in sorted(rows) for column in columns]
            numbers = np.array([_number(work.value(cell)) for cell in cells])
            places = np.arange(len(cells)).reshape(len(rows), -1)
            for turned in (places, places.T):
                for found in islice(_places(numbers[turned].round(_DECIMALS), key), _MOST_TABLES):
                    yield StudentTable(work, [cells[at] for at in turned[found].flat], numbers[turned[found]])


def _number(value: Value) -> float:
    if isinstance(value, ErrorValue):
        return np.inf
    if isinstance(value, str):
        return next(iter(spelling.readings(value).values()), np.nan)
    return np.nan if value is None else value


def _places(numbers: Array, key: Key) -> Iterator[tuple[Array, Array]]:
    """The rows and columns of each table: a grid between two axes, or a column beside a list of the models."""
    if key.study.control:
        yield from product([rows[:, None] for rows in _lists(numbers, key.axes[:1])], _lists(numbers.T, key.axes[1:]))
    for rows in _lists(numbers, np.broadcast_arrays(*key.axes)):
        yield from product([rows.reshape(key.posterior.shape)], np.arange(numbers.shape[1])[:, None, None])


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
