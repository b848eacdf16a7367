"""The rows of a batch table that are not studies of their own."""

import re
from collections.abc import Sequence

import numpy as np

from fourslices.data.cells import Integers, Mask, is_total
from fourslices.data.table import Table

_POOLED = re.compile(r"\b((sub)?totals?|overall|pooled|combined|all (studies|trials))\b", re.IGNORECASE)
_TOTAL = re.compile(r"(sub|grand )?totals?( \(.*\))?", re.IGNORECASE)


def pooled_rows(table: Table, names: Sequence[str], columns: Sequence[int]) -> Mask:
    """Those called Total, and those with a name such as 'All studies' that are the sum of the rows above or below."""
    says_so = np.array([is_total(name) or bool(_POOLED.search(name)) for name in names], bool)
    if not says_so.any():
        return says_so
    counts = _counts(table, columns)
    reached = np.where(says_so[:, None], 0, counts).cumsum(axis=0)
    sums = {(0,) * len(columns), *map(tuple, reached.tolist())}
    for at in np.flatnonzero(says_so).tolist():
        is_sum = tuple(reached[at] - counts[at]) in sums or tuple(reached[at] + counts[at]) in sums
        says_so[at] = is_sum or bool(_TOTAL.fullmatch(names[at]))
    return says_so


def revman_extras(table: Table, columns: Sequence[int]) -> Mask:
    """RevMan lists comparisons, outcomes and subgroups among the studies, and continuous outcomes among the counted."""
    at = table.find("Data Type")
    kinds = [] if at is None else list(table.column(at))
    if not ({"DIC", "CON"} & set(kinds) and "" in kinds):
        return np.zeros(len(table.rows), bool)
    counts = _counts(table, columns)
    reached = counts.cumsum(axis=0)
    sums = {tuple(row) for row in reached.tolist()}
    extras, outcome, has_subgroups = [], "", False
    for row, (kind, own) in enumerate(zip(kinds, counts, strict=True)):
        is_sum = tuple(reached[row] + own) in sums
        if kind:
            outcome = kind
        elif kinds[row - 1]:
            has_subgroups = is_sum
        extras.append(bool(kind) or outcome != "DIC" or not own.any() or (has_subgroups and is_sum))
    return np.array(extras, bool)


def _counts(table: Table, columns: Sequence[int]) -> Integers:
    """A row for each of the table's. What is no count is 0."""
    digits = ([re.sub(r"[,.\s]", "", text) for text in table.column(at)] for at in columns)
    return np.array([[int(text) if re.fullmatch("[0-9]{1,12}", text) else 0 for text in each] for each in digits]).T
