"""The text of cells, and columns of it."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fourslices.study import spelling

Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Places = Collection[int]
"""Columns by their places, from 0."""
Chosen = Mapping[str, str]
"""The header, the group or the value that the user has chosen for each of some names."""
Rows = dict[int, list[str]]
"""The cells of each line that has any, by its number."""

HEAD_ROWS = 2_000
MISSING = ("", "NA", "N/A", "#N/A", "NaN", "NULL", "\\N", "<NA>", "missing", "unknown", "(blank)", ".", "?", "-")
UNSTORED = "a formula with no stored value"
_MISSING = re.compile("|".join([*map(re.escape, MISSING), "#[A-Z/0]+[!?]"]), re.IGNORECASE)
_TOTAL = re.compile(r"(.+_)?(sub)?totals?|sum|overall|all(_(?!others)[a-z]+s)?")


def plain(text: str) -> str:
    """A header or a value, without the differences that people do not mean."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", text).strip().casefold())


def fold(value: str) -> str:
    """What a value is matched by: as `plain`, and 1.0 is 1."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", plain(value))


def header_key(header: str) -> str:
    """What a header is matched by: as `plain`, without punctuation."""
    return re.sub(r"(?<=\w)[-.](?=\w)", "_", plain(header).strip("?:*#_") or plain(header))


def same(first: str, second: str) -> bool:
    return fold(first) == fold(second)


def is_missing(value: str) -> bool:
    return bool(_MISSING.fullmatch(value))


def is_total(value: str) -> bool:
    """Whether this names a total, as 'Sum', 'Monday Total' and 'All users' do."""
    return bool(_TOTAL.fullmatch(plain(value)))


def is_whole(text: str) -> bool:
    text = without_percentage(text)
    return "%" not in text and any(each >= 0 and each.is_integer() for each in spelling.readings(text).values())


def without_percentage(text: str) -> str:
    """The count in a cell such as '9 (7.5%)'."""
    return re.sub(r"(?<=\d)\s*\([\d.,]+\s*%\)$", "", text)


def as_text(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value).strip()


def as_texts(cells: Any) -> Any:
    """A Series of anything, as one of the categories that are its texts."""
    try:
        categories = cells.astype("category")
    except TypeError:  # Lists and the like have no hash.
        categories = cells.astype(str).astype("category")
    return categories.map(as_text, na_action=None).astype("category")
