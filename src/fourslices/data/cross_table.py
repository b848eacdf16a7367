"""A table of groups by outcomes, either way round, such as a two-by-two or a pivot table."""

import re
from dataclasses import dataclass

import numpy as np

from fourslices.data.cells import Integers, fold, is_missing, is_total, plain, same
from fourslices.data.groups import choose, refuse_unnamed_total
from fourslices.data.outcomes import split
from fourslices.data.reading import Reading, Tally
from fourslices.data.table import Table
from fourslices.errors import InputError, listed
from fourslices.study import spelling
from fourslices.study.extras import MAX_GROUPS

_OPPOSITE = re.compile(
    r"(no|not|non|did.?n.?t|without)[_-].+|un\w+ed|fail(ed|ures?)?|pass(ed)?|died|dead|survived|alive|lived|worse"
)
"""Headers that name an outcome, and so cannot be the number of trials."""


@dataclass(frozen=True)
class _Crossing:
    groups: list[str]
    outcomes: list[str]
    counts: Integers
    """A row for each group. An empty cell is -1."""

    def could_be(self, how: Reading) -> bool:
        """Another outcome is failures only if its name, a total or its size shows that it is not the trials."""
        names = [name for name in self.groups if not is_total(name)]
        if not names or len(set(map(fold, names))) < len(names):
            return False
        wins = [
            at
            for at, name in enumerate(self.outcomes)
            if (spelling.truth(name) is True if how.success is None else same(name, how.success))
        ]
        if len(wins) != 1:
            return False
        others = [at for at, name in enumerate(self.outcomes) if at != wins[0] and not is_missing(name)]
        if any(_is_size(self.outcomes[at]) for at in others):
            return True
        return bool(others) and all(
            (spelling.truth(self.outcomes[at]) is not None and plain(self.outcomes[at]) != "n")
            or _OPPOSITE.fullmatch(plain(self.outcomes[at]))
            or (how.success is not None and len(others) == 1 and (self.counts[:, at] < self.counts[:, wins[0]]).any())
            for at in others
        )


def _is_rate(text: str) -> bool:
    return "%" in text or bool(re.fullmatch(r"0?[.,]\d*[1-9]\d*", text))


def _is_size(name: str) -> bool:
    return is_total(name) or plain(name) == "trials"


def tally_cross_table(table: Table, found: dict[str, int], how: Reading) -> Tally | None:
    """None if the table has another shape."""
    if len(table.rows) > MAX_GROUPS + 2 or len(table.header) > 3 * MAX_GROUPS:
        return None
    table.load(range(len(table.header)))
    cells = {at: list(table.column(at)) for at in range(len(table.header)) if any(table.column(at).values)}
    if not cells:
        return None
    numeric = [
        at for at in cells if 2 * sum(bool(spelling.readings(text)) or not text for text in cells[at]) >= len(cells[at])
    ]
    numeric = [at for at in numeric if any(map(spelling.readings, cells[at]))]
    if found.get("group") in numeric and len(numeric) < len(cells) and "group" not in how.columns:
        # Over counts, a header such as 'treatment' names one group.
        found = {name: at for name, at in found.items() if name != "group"}
    worded = sorted(
        (at for at in cells if at not in numeric), key=lambda at: (at != found.get("group"), bool(table.header[at]))
    )
    side = found.get("group", found.get("outcome", (worded or [*cells])[0]))
    body = [at for at in numeric if at != side and not any(map(_is_rate, cells[at]))]
    if side not in cells or found.get("outcome", side) != side or not body:
        return None
    read, across = table.count_reader(body), [table.header[at] for at in body]
    sizes = np.array([[max(spelling.readings(text).values(), default=-1) for text in cells[at]] for at in body])
    ways = [_Crossing(cells[side], across, sizes.T), _Crossing(across, cells[side], sizes)]
    fitting = [way.could_be(how) for way in ways]
    # Beside other words, yes and no may be flags, and the words the groups.
    fitting[0] &= "outcome" not in found and (len(worded) < 2 or "group" in found or len(table.rows) < 4)
    fitting[1] &= "group" not in found and len(worded) < 2 <= len(body)
    if not any(fitting):
        return None
    if all(fitting):
        raise InputError(
            f"{table.name} could have its outcomes across ({listed(across)}) or down ({listed(cells[side])}). "
            "Put the header 'group' or 'outcome' over its first column."
        )
    counts = np.array(
        [
            [read(table.cell(line, at), text) if text else -1 for line, text in zip(table.rows, cells[at], strict=True)]
            for at in body
        ]
    )
    way = _Crossing(cells[side], across, counts.T) if fitting[0] else _Crossing(across, cells[side], counts)
    tally = _tally(table, way, how)
    notes = [line for at, line in table.sample.items() if at not in table.rows]
    remarks = " ".join(text for line in (*table.above, *notes) for text in line)
    if (abs(tally.trials - 100) < 2).all() and re.search(r"percentages|\(%\)|\bin %|row %", remarks, re.IGNORECASE):
        raise InputError(
            f"{table.name} speaks of percentages, and each group adds up to 100. Give counts, and no such note."
        )
    return tally


def _tally(table: Table, crossing: _Crossing, how: Reading) -> Tally:
    shape = "a table of groups by outcomes"
    how.refuse("id", "look", "rows", shape=shape)
    groups, outcomes, counts = crossing.groups, crossing.outcomes, np.maximum(crossing.counts, 0)
    is_sum, is_size = np.array([*map(is_total, groups)]), np.array([*map(_is_size, outcomes)])
    parts = [name for name in outcomes if not _is_size(name)]
    # A pivot table leaves a zero empty, and its totals show that.
    if (crossing.counts < 0).any() and not (is_sum.any() or (is_size.any() and len(parts) > 1)):
        raise InputError(f"{table.name} has an empty count. Fill it in, with 0 if there were none.")
    if (counts[is_sum] != counts[~is_sum].sum(axis=0)).any():
        raise InputError(f"{table.name} has a total that is not the sum of the groups. Check its figures.")
    labelled = set(map(fold, how.labels.values()))
    named = [name for name in groups if fold(name) in labelled or not (is_total(name) or is_missing(name))]
    names = choose(table.name, named, how.labels)
    counts = counts[[groups.index(name) for name in names]]
    refuse_unnamed_total(table, names, *counts.T)

    def total(which: list[str]) -> Integers:
        return np.array([counts[:, np.isin(outcomes, which)].sum(axis=1)])

    if len(parts) == 1:
        return Tally(shape, repr(parts[0]), names, total(parts), counts[:, is_size][:, :1].T)
    if (counts[:, is_size] != total(parts).T).any():
        raise InputError(f"{table.name} has outcomes that do not add up to its totals. Make them agree.")
    wins, losses = split(parts, how, table.name)
    left_out = int((total(parts) - total(wins + losses)).sum())
    remark = f"{left_out:,} with no outcome are left out." if left_out else ""
    success = f"{listed(wins)}, and a failure {listed(losses)}"
    return Tally(shape, success, names, total(wins), total(wins + losses), remark)
