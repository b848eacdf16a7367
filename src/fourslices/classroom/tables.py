"""The tables in a student's workbook that have a cell for every model, and how closely they fit other figures."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fourslices.auditing.geometry import around, cells_of
from fourslices.classroom.answers import rounding_of
from fourslices.classroom.key import Key
from fourslices.classroom.submission import Submission
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array
from fourslices.model.bayes.axes import axis_name

_MOST_CELLS, _MOST_TABLES = 500_000, 200
"""On one sheet. What lies beyond them is not found, and so is left to the lecturer."""
_DECIMALS = 9
_BY_HAND = 0.01
"""How far a figure may be out, for its size, when it is worked from others that were rounded."""
_COARSEST, _MOST_LOST = 0.1, 0.05
"""Rounding may move a cell by this share of the largest, and the total by this share of itself."""


class StudentTable:
    """A student's figures, laid out as the key's are."""

    def __init__(self, submission: Submission, cells: list[Address], key: Key) -> None:
        self.cells, self.area = cells, around(cells)
        may_be_zero = (key.posterior == 0).flat
        self.numbers = np.reshape([*map(submission.number, cells, may_be_zero)], key.posterior.shape)
        """An empty cell is NaN, and an error is infinite."""
        filled = ~np.isnan(self.numbers)
        self.values = np.where(filled, self.numbers, 0)
        """The numbers as a formula would read them."""
        self.is_filled = filled.sum() > 1
        """One cell may be only the worked one."""
        own = np.vectorize(rounding_of)(self.values)
        # The five largest figures other than 0 tell how many zeros were left off the end of the others.
        usual = np.median(own.flat[np.argsort(self.values, axis=None)[-np.count_nonzero(self.values) :][-5:]])
        self.rounding = np.where(self.values == 0, usual, np.minimum(own, 10 * usual))
        """How far rounding may have moved each figure."""
        # Where a file's formulas cannot be read, the cells that are not rounded are taken to hold them.
        computed = (
            np.reshape([*map(submission.has_formula, cells)], own.shape)
            if submission.book.formulas_read
            else own < 1e-9 * self.values
        )
        self.is_typed = submission.book.formulas_read and 2 * computed.sum() <= filled.sum()
        self._compared = ~computed | (computed.sum() > 1)
        """Every cell but a lone formula: figures that are typed around the worked cell may be on another scale."""

    def factor(self, expected: Array) -> float:
        """What the expected figures are multiplied by here, going by the largest of them."""
        expected = expected * self._compared
        largest = expected >= max(np.sort(expected, axis=None)[-5:][0], 0.02 * expected.max())
        factor = np.median(self.values[largest] / expected[largest])
        return float(factor) if 0 < factor < np.inf else np.nan

    def misfits(self, expected: Array) -> Array:
        """The cells that differ from these figures by more than rounding explains."""
        gaps, largest = (self.values - expected) * self._compared, expected.max()
        slack = _BY_HAND * expected + 1e-12 * largest
        wrong = ~(abs(gaps) <= slack + np.minimum(self.rounding, _COARSEST * largest)) | (not 0 < largest < np.inf)
        # Rounding may explain each cell and yet lose too much of the total. Then it excuses none.
        is_too_coarse = not wrong.any() and abs(gaps.sum()) > _MOST_LOST * expected.sum()
        return np.asarray(abs(gaps) > slack if is_too_coarse else wrong)

    def nearly_fits(self, expected: Array) -> bool:
        """Whether all but one cell fit, since the worked cell stays right when the others share a slip."""
        return bool(self.misfits(expected).sum() <= (expected.size > 4))

    def has_shape_of(self, expected: Array) -> bool:
        """Whether it nearly fits some multiple of these figures."""
        return expected.shape == self.values.shape and self.nearly_fits(expected * self.factor(expected))


def in_place(submission: Submission, key: Key, area: Area | None) -> StudentTable | None:
    """The table in a slice's own area, with no search, unless its rows have been sorted or added to."""
    side = submission.named.get(axis_name(next(iter(key.study.groups))))
    if not (area and side and area[3:] == key.posterior.shape and side[3:] == key.axes[0].shape):
        return None
    is_in_order = np.allclose([*map(submission.number, cells_of(side))], key.axes[0].ravel())
    return StudentTable(submission, cells_of(area), key) if is_in_order else None


def tables_in(submission: Submission, key: Key) -> Iterator[StudentTable]:
    """Search every sheet for the key's axes. The tables that lie the way the key's do come first."""
    for sheet, rows in submission.book.sheets.items():
        columns = sorted(set().union(*rows.values()))
        if 0 < len(rows) * len(columns) <= _MOST_CELLS:
            cells = list(product([sheet], sorted(rows), columns))
            numbers = np.round([*map(submission.number, cells)], _DECIMALS)
            places = np.arange(len(cells)).reshape(len(rows), -1)
            for turned in (places, places.T):
                for found in islice(_places(numbers[turned], key), _MOST_TABLES):
                    yield StudentTable(submission, [cells[at] for at in turned[found].flat], key)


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
    # By axis, first row and column: whether the run of cells there holds only values of that axis.
    fits = np.array([sliding_window_view(np.isin(numbers, axis), length, 0).all(-1) for axis in wanted])
    for top in np.flatnonzero(fits[0].any(1)):
        for columns in product(*(np.flatnonzero(each[top]) for each in fits)):
            found = numbers[top : top + length, columns].T
            order = np.lexsort(found)[np.lexsort(wanted).argsort()]
            if (found[:, order] == wanted).all():
                yield top + order
