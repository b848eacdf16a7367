"""Signs that a row is not one subject. They lead to a question, and never to a count."""

import math
import re
from collections import Counter

from fourslices.data.cells import is_missing
from fourslices.data.columns import words
from fourslices.data.table import FEW, Column, Table

_SUBJECT = re.compile(
    r"(subject|patient|participant|person|respondent|student|record|user|visitor|customer)(id|no|number)?|id|email"
)
_SERIAL = re.compile(r"[A-Za-z]+[-_]?\d+|\S+@\S+")
_SIZES = {"n", "count", "counts", "freq", "frequency"}
_MOST_STRATA = 30


def id_columns(among: list[Column]) -> list[Column]:
    """Those headed as a subject's ID; or else those of many values that are headed as any ID, or look like K102."""
    subjects = [each for each in among if _SUBJECT.fullmatch("".join(words(each))) and each.seen[2:]]
    many = (each for each in among if len(each.seen) > min(FEW, len(each.head) / 2) > 2)
    return subjects or [each for each in many if words(each)[-1:] == ["id"] or all(map(_SERIAL.fullmatch, each.seen))]


def numbers_rows(column: Column) -> bool:
    """Whether a column only numbers the rows, from 0 or from 1."""
    return all(text.lstrip("#") == str(at) for at, text in enumerate(column.head, column.head[:1] != ["0"]))


def is_nested(column: Column, group: Column) -> bool:
    """Whether a column of many values repeats a dozen times, yet never in two groups, as subjects' names would."""
    pairs = [pair for pair in zip(column.head, group.head, strict=True) if not is_missing(pair[0])]
    is_mixed = all(size <= 0.8 * len(pairs) for size in Counter(name for _, name in pairs).values())
    return is_mixed and FEW < len(column.seen) == len(set(pairs)) <= len(pairs) - FEW


def count_columns(table: Table, among: list[Column], ids: list[Column]) -> list[Column]:
    """Those that may say how many subjects each row stands for.

    Such a column holds figures other than 0 and 1. Either its header says 'count' or the like, or the rows all differ
    without it, as those of a frequency table do. Subjects with many traits differ too, so the rows must also take up
    most combinations of the other columns' values, or else have no ID and at most two such columns.
    """
    rows = table.height
    figures = [each for each in among if _holds_figures(each.seen[:100]) and not numbers_rows(each)]
    # An ID or a measurement would make any two rows differ.
    strata = [each for each in table.columns if len(each.seen) <= (rows / 2 if each in figures + ids else rows - 1)]
    # For each column without which the rows all differ, how many combinations the other columns have.
    # These have 4 without the last:   A,yes,14   A,no,1   B,yes,2   B,no,13
    combinations = {}
    for column in figures if len(table.columns) <= _MOST_STRATA else ():
        rest = [each for each in strata if each is not column]
        if len(set(zip(*(each.head for each in rest), strict=True))) == rows:
            combinations[column] = math.prod(len(each.seen) or 1 for each in rest)
    most = 2 * rows if ids or len(combinations) > 2 else math.inf
    return [each for each in figures if _SIZES.intersection(words(each)) or combinations.get(each, most) < most]


def _holds_figures(values: list[str]) -> bool:
    """Whether most are written as amounts, such as 12, 30.5%, 1.2K or 91 (38%), and are more than flags."""
    figures = [value for value in values if re.fullmatch(r"[<~]?\d[\d.,'’\s]*[kKM%]?( ?\(.*\))?", value)]
    return 2 * len(figures) > len(values) and any(not re.fullmatch(r"[01]([.,]0+)?", each) for each in figures)
