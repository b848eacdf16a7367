"""The text of cells, and columns of it."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Rows = dict[int, list[str]]
"""The cells of each line that has any, by its number."""

HEAD_ROWS, TAIL_ROWS = 2_000, 50
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "\\n", "<na>", "missing", "unknown", "(blank)", ".", "?", "-")
UNSTORED = "a formula with no stored value"
_TOTAL = re.compile(r"(sub|.+_)?totals?|sum|overall|all(_(?!others)[a-z]+s)?")
_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def plain(text: str) -> str:
    """A header or a value, without the differences that people do not mean."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", text).strip().casefold())


def fold(value: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", plain(value))


def same(first: str, second: str) -> bool:
    return fold(first) == fold(second)


def is_missing(value: str) -> bool:
    return not value[:1].isdigit() and (plain(value) in MISSING or bool(_ERROR.fullmatch(value)))


def is_total(value: str) -> bool:
    """Also such as 'Monday Total' and 'All users'."""
    return bool(_TOTAL.fullmatch(plain(value)))


def as_text(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value).strip()


@dataclass(frozen=True)
class Column:
    """Each distinct text is held once, so work on a million rows is done once for each."""

    values: list[str]
    codes: Integers
    """For each row, the place of its text in `values`."""

    @staticmethod
    def of(cells: Iterable[Hashable]) -> "Column":
        places: dict[Hashable, int] = {}
        codes = np.array([places.setdefault(cell, len(places)) for cell in cells], np.int32)
        return Column(list(map(as_text, places)), codes).merged(str)

    def merged(self, key: Callable[[str], str]) -> "Column":
        """Values with the same key become one, spelt as the first of them."""
        places: dict[str, int] = {}
        new = np.array([places.setdefault(key(value), len(places)) for value in self.values], np.int32)
        if len(places) == len(self.values):
            return self
        return Column([self.values[at] for at in np.unique(new, return_index=True)[1]], new[self.codes])

    def only(self, rows: Mask) -> "Column":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        places = (np.cumsum(used) - 1).astype(codes.dtype)
        return Column([value for value, is_used in zip(self.values, used, strict=True) if is_used], places[codes])

    def where(self, test: Callable[[str], object]) -> Mask:
        return np.array([bool(test(value)) for value in self.values], bool).take(self.codes)

    def __iter__(self) -> Iterator[str]:
        return map(self.values.__getitem__, self.codes.tolist())


@dataclass
class Body:
    """What one pass finds below the header. Blank rows are left out."""

    lines: Integers
    columns: dict[int, Column]
    keys: dict[int, Integers] = field(default_factory=dict)
    """For columns of IDs, a number that stands for each row's text, or 0 where it is missing."""
    tail: Rows = field(default_factory=dict)
    overlong: Rows = field(default_factory=dict)
    """The rows with more cells than the header."""
    stray_quotes: list[int] = field(default_factory=list)
