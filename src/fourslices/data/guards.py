"""Signs that a row is not one subject. They lead to a question, and never to a count."""

import math
import re
from collections.abc import Collection

from fourslices.data.columns import words
from fourslices.data.table import FEW, Table

_SUBJECT = re.compile(
    r"(subject|patient|participant|person|respondent|student|record|user|visitor|customer)(id|no|number)?|id|email"
)
_SERIAL = re.compile(r"[A-Za-z]+[-_]?\d+|\S+@\S+")
_SIZES = {"n", "count", "counts", "freq", "frequency"}
_MOST_STRATA = 30


def id_columns(table: Table, among: Collection[int]) -> list[int]:
    """Those headed as a subject's ID; or else those of many values that are headed as any ID, or look like K102."""
    subjects = [at for at in among if _SUBJECT.fullmatch("".join(words(table.header[at]))) and table.sampled[at][2:]]
    many = (at for at in among if len(table.sampled[at]) > min(FEW, len(table.sample) / 2) > 2)
    return subjects or [
        at for at in many if words(table.header[at])[-1:] == ["id"] or all(map(_SERIAL.fullmatch, table.sampled[at]))
    ]


def numbers_rows(table: Table, at: int) -> bool:
    """Whether a column only numbers the rows, from 0 or from 1."""
    values = [value.lstrip("#") for value in table.sampled[at]]
    return any(values == list(map(str, range(first, first + len(table.sample)))) for first in (0, 1))


def is_nested(table: Table, at: int, group: int) -> bool:
    """Whether a column of many values repeats a dozen times, yet never in two groups, as subjects' names would."""
    values = table.sampled[at]
    rows = table.sample.loc[table.sample[at].isin(values), [at, group]]
    is_mixed = rows[group].value_counts(normalize=True).max() <= 0.8
    return bool(FEW < len(values) <= len(rows) - FEW and is_mixed and len(rows.drop_duplicates()) == len(values))


def count_columns(table: Table, among: Collection[int], ids: Collection[int]) -> list[int]:
    """Those that may say how many subjects each row stands for.

    Such a column holds figures other than 0 and 1. Either its header says 'count' or the like, or the rows all differ
    without it, as those of a frequency table do. Subjects with many traits differ too, so the rows must also take up
    most combinations of the other columns' values, or else have no ID and at most two such columns.
    """
    rows, sizes = len(table.sample), [len(values) for values in table.sampled]
    figures = [at for at in among if _holds_figures(table.sampled[at]) and not numbers_rows(table, at)]
    # An ID or a measurement would make any two rows differ.
    strata = [at for at in table.places if sizes[at] <= rows / 2 or (sizes[at] < rows and at not in (*figures, *ids))]
    spare = {}
    for at in figures if len(table.header) <= _MOST_STRATA else ():
        rest = [other for other in strata if other != at]
        if rest and not table.sample.duplicated(rest).any():
            spare[at] = math.prod(max(sizes[other], 1) for other in rest)
    is_bare = not ids and len(spare) <= 2
    named = [at for at in figures if _SIZES.intersection(words(table.header[at]))]
    return [at for at in figures if at in named or (at in spare and (is_bare or 2 * rows > spare[at]))]


def _holds_figures(values: list[str]) -> bool:
    """Whether most are written as amounts, such as 12, 30.5%, 1.2K or 91 (38%), and are more than flags."""
    figures = [value for value in values[:100] if re.fullmatch(r"[<~]?\d[\d.,'’\s]*[kKM%]?( ?\(.*\))?", value)]
    return 2 * len(figures) > len(values[:100]) and any(not re.fullmatch(r"[01]([.,]0+)?", each) for each in figures)
