"""Add each row's successes and trials up by group and by look."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourslices.data.asking import FILTER, Interview
from fourslices.data.cells import Integers, fold, is_total
from fourslices.data.looks import look_of_rows
from fourslices.errors import InputError, listed, option


class Tally(NamedTuple):
    groups: list[str]
    """The control is first."""
    totals: Integers
    """Running totals: the successes and then the trials, each with a row for a look and a column for a group."""
    looks: list[str]
    how: str
    """The table's shape, and what a success is."""


def add_up(interview: Interview, groups: list[str], counts: Integers, shape: str, success: str) -> Tally:
    """The tally of rows whose successes and trials are the two rows of `counts`, unless there is something to ask."""
    if interview.needed:
        raise interview.error()
    table, way, found = interview.table, interview.how.rows, interview.found
    table.keep({})
    places = np.zeros(len(table.rows), np.int8)
    if "group" in found:
        column, order = table.column(found["group"]), {fold(name): place for place, name in enumerate(groups)}
        places = np.array([order.get(fold(name), 0) for name in column.categories], np.int8).take(column.codes)
    looks, names = look_of_rows(table, found["look"], places) if "look" in found else (places * 0, [""])
    rise = []
    for place, name in enumerate(groups) if way else ():
        rows = np.flatnonzero(places == place)
        rows = rows[np.argsort(looks[rows], kind="stable")]
        if "look" not in found and len(rows) and counts[1, rows[0]] > counts[1, rows[-1]]:
            rows = rows[::-1]
        rise.append(are_running_totals(counts[:, rows]))
        counts[:, rows] = increments(counts[:, rows], table.rows[rows], way, f"{table.name} has {name or 'counts'}")
    if way == "sum":
        strata = [table.names[at] for at in _strata(interview)]
        shape += f", added up over {listed(strata, 4) or 'rows'}"
        if all(rise):
            shape += f" (they never fall, so they may be running totals: if so, give {option('rows', 'last')})"
    elif way == "last":
        shape = "running totals"
        # With a row for each day and segment, the last row would give only one segment.
        sizes = [len(table.values(at)) for at in _strata(interview)] + [len(names)]
        if any(1 < size < len(rows) and len(rows) // size in sizes and not len(rows) % size for size in sizes):
            raise InputError(
                f"{table.name} is not one series of running totals. Pick one with {option('where', FILTER)}."
            )
    cells = looks * len(groups) + places
    sums = np.array([np.bincount(cells, each, len(names) * len(groups)) for each in counts], np.int64)
    return Tally(groups, sums.reshape(2, len(names), -1).cumsum(axis=1), names, f"{shape}. A success is {success}")


def increments(counts: Integers, lines: Sequence[int], way: str | None, subject: str) -> Integers:
    """What each of a group's rows adds to its successes and to its trials, which are the two rows of `counts`."""
    if way == "last":
        counts = np.diff(counts, prepend=0)
        if (falls := (counts < 0).any(axis=0)).any():
            raise InputError(
                f"{subject} falling on line {lines[int(falls.argmax())]}, so these are not running totals. "
                f"Sort them, pick one series with {option('where')}, or add them up with {option('rows', 'sum')}."
            )
    # Small or doubling numbers can add up so by chance.
    elif len(lines) > 2 and counts[1].max() > 20 and counts[1, 1] != 2 * counts[1, 0] and counts[0].any():
        for at in (0, -1):
            if (2 * counts[:, at] == counts.sum(axis=1)).all():
                raise InputError(f"{subject} on line {lines[at]} as the sum of its other rows. Name that row Total.")
    return counts


def are_running_totals(counts: Integers) -> bool:
    """Whether three or more successes and trials look like them: trials rise, and neither outcome falls."""
    successes, trials = np.diff(counts)
    return len(trials) > 1 and bool(((trials > 0) & (successes >= 0) & (successes <= trials)).all())


def ask_for_rows(interview: Interview, ways: list[str], *, optional: bool) -> None:
    """Ask what to do with a group's several rows, unless the user has said."""
    why = (
        "Rows are not added up unasked. If a group's rows are of different experiments, measures or visits, keep one "
        f"with {option('where', FILTER)} in place of {option('rows')}."
    )
    if interview.how.rows is None:
        interview.ask("rows", ways, why, optional=optional)


def _strata(interview: Interview) -> list[int]:
    """The unused columns whose values vary and repeat, as a day's or a site's do."""
    rows = len(interview.table.sample)
    return [at for at in interview.others if 1 < len(interview.table.sampled[at]) <= rows / 1.5]


def drop_subtotals(interview: Interview) -> None:
    """Leave out rows that say 'Total' or 'All' where others of their group give a day or a segment."""
    table, found = interview.table, interview.found
    for at in table.places:
        if at != found.get("group") and any(map(is_total, table.sampled[at])):
            totals = table.where(at, is_total)
            groups = table.column(found["group"]).codes if "group" in found else totals * 0
            table.drop(totals & np.isin(groups, groups[~totals & table.where(at, bool)]), "of totals")


def require_names(interview: Interview, counts: list[int]) -> None:
    """Refuse a row with no group, as where merged cells name each group only once, unless its `counts` are totals."""
    table, at = interview.table, interview.found.get("group")
    if at is not None and (nameless := ~table.where(at, bool)).any():
        if (
            counts
            and nameless.sum() == 1
            and all(2 * each[nameless] == each.sum() for each in table.counts(counts, "0"))
        ):
            table.drop(nameless, "of totals")
        else:
            table.refuse(at, nameless, "is empty: name every row's group, and a total Total.")
