"""What a formula works on.

It has the shape (rows, columns, scenarios), so that one pass answers many what-if questions. An error is NaN.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fourslices.files.areas import Area
from fourslices.files.spreadsheet import ErrorValue, Spreadsheet, Value
from fourslices.formula.expression import Array
from fourslices.study import spelling

MOST_NUMBERS = 8_000_000
NO_TEXT = np.array(None)
_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#NULL!", "#SPILL!", "#ERROR!")
"""Google Sheets stores errors as text."""


class Unsupported(Exception):
    """The audit cannot work this formula out."""


class Operand(NamedTuple):
    """The values of some cells.

    `texts` has None for a number and "" for an empty cell. `numbers` is what arithmetic makes of each."""

    numbers: Array
    texts: Array | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """Its rows and columns."""
        return self.numbers.shape[:2]

    @property
    def is_number(self) -> Array:
        return np.ones(self.numbers.shape, bool) & (self.texts is None or np.equal(self.texts, NO_TEXT))

    @property
    def is_error(self) -> Array:
        return self.is_number & np.isnan(self.numbers)

    def numbers_or(self, otherwise: float) -> Array:
        """Its numbers, with `otherwise` for text and empty cells."""
        return self.numbers if self.texts is None else np.where(self.is_number, self.numbers, otherwise)

    def map(self, change: Callable[[Array], Array]) -> "Operand":
        if self.texts is None:
            return Operand(change(self.numbers))
        return Operand(*map(change, np.broadcast_arrays(self.numbers, self.texts)))

    def line(self) -> "Operand":
        """Its cells in one column."""
        return self.map(lambda each: each.reshape(-1, 1, each.shape[2]))

    def words(self) -> Array:
        spell = np.frompyfunc(lambda number, text: f"{number:.15g}" if text is None else text, 2, 1)
        return np.asarray(spell(self.numbers, self.texts))

    def constant(self) -> float:
        """Its one number, for an argument that must be the same in every scenario."""
        if np.ptp(self.numbers) != 0:
            raise Unsupported
        return float(self.numbers.item(0))

    def whole(self) -> int:
        return int(self.constant())


def number(value: ArrayLike) -> Operand:
    """One number, or an array whose last axis is the scenarios."""
    return Operand(np.array(value, float, ndmin=3, copy=None))


@functools.lru_cache(maxsize=4096)
def number_in(text: str) -> float:
    found = spelling.readings(text) if len(text) < 30 else {}
    return next(iter(found.values()), np.nan)


def text(words: Any) -> Operand:
    texts = np.array(words, object, ndmin=3)
    return Operand(np.frompyfunc(number_in, 1, 1)(texts).astype(float), texts)


ZERO, ONE, ERROR = number(0), number(1), number(np.nan)
BLANK = Operand(ZERO.numbers, text("").texts)


def stored_operand(book: Spreadsheet, area: Area) -> Operand:
    """The values that the file holds in an area."""
    both = np.array([[_number_and_text(cell.value) for cell in row] for row in book.cells(area)], object)
    return Operand(both[..., :1].astype(float), both[..., 1:])


def _number_and_text(value: Value) -> tuple[float, str | None]:
    if not isinstance(value, str):
        return (0, "") if value is None else (value, None)
    if isinstance(value, ErrorValue) or value in _ERRORS:
        return np.nan, None
    return (value == "TRUE", None) if value in ("TRUE", "FALSE") else (number_in(value), value)
