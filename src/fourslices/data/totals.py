"""From rows of counts to each group's totals, for data files and batches alike.

`counts` is always an array of two rows, the successes and the trials, with a column for each row of the table.
"""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fourslices.data.asking import FILTER, Interview
from fourslices.data.cells import Integers, fold, is_total, same
from fourslices.data.columns import Found, of_counts
from fourslices.data.looks import look_of_rows
from fourslices.data.table import Column, Table
from fourslices.errors import InputError, listed, option
from fourslices.study.group import Group, key_of, roles_of
from fourslices.study.limits import Options, printable


class Tally(NamedTuple):
    groups: list[str]
    """The control is first."""
    totals: Integers
    """Running totals: the successes and then the trials, each with a row for a look and a column for a group."""
    looks: list[str]
    description: str
    """The table's shape, and what a success is."""


def row_counts(table: Table, found: Found, blank: str = "") -> list[Integers]:
    """The counts of rows that hold one group; or those of the control and of the treatment, if they hold both."""
    columns = of_counts(found)
    read, groups = dict(zip(columns, table.counts(columns.values(), blank), strict=True)), []
    for role in [""] if "successes" in read else ["control_", "treatment_"]:
        successes, column = read[f"{role}successes"], found[f"{role}successes"]
        trials = read.get(f"{role}trials", successes + read.get(f"{role}failures", 0))
        table.refuse(successes > trials, f"column {column} is too large: successes cannot exceed trials.")
        table.refuse(
            successes + read.get(f"{role}failures", trials - successes) != trials,
            f"column {column} and the failures do not add up to the trials. Make them agree.",
        )
        groups.append(np.array([successes, trials]))
    return groups


def add_up(interview: Interview, groups: list[str], counts: Integers, description: str) -> Tally:
    """Add the rows up by group and by look. Running totals in `counts` are first overwritten with their increments."""
    table, way, found = interview.table, interview.how.rows, interview.found
    table.require_rows()
    places = np.zeros(len(table.rows), np.int8)
    for place, name in enumerate(groups[1:], 1):
        places += found["group"].where(partial(same, name)) * np.int8(place)
    looks, names = look_of_rows(found["look"], places) if "look" in found else (places * 0, [""])
    if way:
        rise = []
        for place, name in enumerate(groups):
            rows = np.flatnonzero(places == place)
            rows = rows[np.argsort(looks[rows], kind="stable")]
            if "look" not in found and len(rows) and counts[1, rows[0]] > counts[1, rows[-1]]:
                rows = rows[::-1]
            rise.append(are_running_totals(counts[:, rows]))
            counts[:, rows] = increments(counts[:, rows], table.rows[rows], way, f"{table.name} has {name or 'counts'}")
        taken = "added up" if way == "sum" else "running totals"
        description += f". Rows are {taken} over {listed(_strata(interview), 4) or 'each group'}"
        if way == "last":
            require_one_series(interview)
        elif all(rise):
            description += f" (they only rise or only fall: if they are running totals, give {option('rows', 'last')})"
    cells = (looks * len(groups) + places).astype(np.intp)
    sums = np.array([np.bincount(cells, each, len(names) * len(groups)) for each in counts])
    return Tally(groups, sums.astype(np.int64).reshape(2, len(names), -1).cumsum(axis=1), names, description)


def increments(counts: Integers, lines: Sequence[int], way: str | None, subject: str) -> Integers:
    """What each of one group's rows adds to its total. `subject` begins any complaint, as in "it has 'A'"."""
    if way == "last":
        # Failures may fall, as when a visitor comes back to buy.
        counts = np.diff(counts, prepend=0)
        for at in np.flatnonzero((counts < 0).any(axis=0)).tolist():
            raise InputError(
                f"{subject} falling on line {lines[at]}, so these are not running totals. "
                f"Sort them, pick one series with {option('where')}, or add them up with {option('rows', 'sum')}."
            )
    # The first or last row may be a total with no name, of the rows next to it or of them all. But small or doubling
    # numbers can add up so by chance.
    elif len(lines) > 2 and counts[1].max() > 20 and counts[1, 1] != 2 * counts[1, 0] and counts[0].any():
        for line, rows in ((lines[0], counts.T), (lines[-1], counts.T[::-1])):
            # The end row, against the sums of the next two, three and so on.
            if (rows[1:].cumsum(0)[1:] == rows[0]).all(1).any():
                raise InputError(
                    f"{subject} on line {line} as the sum of the rows next to it. Name all such rows Total. "
                    "If it is a part like the others, move it in among them."
                )
    return counts


def is_sum(counts: Integers, at: int) -> bool:
    """Whether the counts at this place are the sum of the others."""
    return np.array_equal(2 * counts[:, at], counts.sum(axis=1))


def are_running_totals(counts: Integers) -> bool:
    """Whether three or more successes and trials look like them: trials rise, and neither outcome falls."""
    successes, trials = np.diff(counts)
    return len(trials) > 1 and bool(((trials > 0) & (successes >= 0) & (successes <= trials)).all())


def as_options(groups: list[str], totals: list[list[int]]) -> tuple[dict[str, int], Options]:
    """Groups, with the control first, and each one's successes and trials, as a study's counts and its settings."""
    labels = [printable(name)[:60] for name in groups]
    if len(groups) > 2:
        return {}, {"group": [Group(part, whole, label) for (part, whole), label in zip(totals, labels, strict=True)]}
    counts, settings = dict[str, int](), {}
    for role, label, (successes, trials) in zip(roles_of(len(groups)), labels[::-1], totals[::-1], strict=True):
        counts |= {key_of(role, "successes"): successes, key_of(role, "trials"): trials}
        if label:
            settings[key_of(role, "label")] = label
    return counts, settings


def ask_for_rows(interview: Interview, ways: list[str], *, optional: bool = False) -> None:
    """Ask what to do with a group's several rows, unless the user has said."""
    if interview.how.rows is None:
        why = f"Rows are not added up unasked. If a group's are of several kinds, use {option('where')} to keep one."
        interview.ask("rows", ways, why, optional=optional)
        interview.ask("where", optional=True)


def drop_subtotals(interview: Interview) -> None:
    """Leave out rows that say 'Total' or 'All' where others of their study and group give a day or a segment.

    A name alone does not make a total. In every column of counts, such rows must come to what the others do, or to a
    multiple of it where there are totals of totals.
    """
    table, found = interview.table, interview.found
    keys, totals = _keys(found), np.zeros(len(table.rows), bool)

    def by_group(values: Any, way: Any = "sum") -> Any:
        alike = [key.cells.map(fold, None) for key in keys]
        return pd.Series(values).groupby(alike or values * 0).transform(way).to_numpy()

    for column in table.columns:
        # A column is read whole only if there is a total near one of its ends.
        last = (text for cells in table.source.tail.values() for text in cells[column.place :][:1])
        if column not in keys and any(map(is_total, [*column.seen, *last])):
            named = column.where(is_total)
            totals |= named & (by_group(~named & column.where(bool)) > 0)
    if totals.any():
        for counts in table.counts([found["count"]] if "count" in found else of_counts(found).values(), "0"):
            whole = by_group(counts * ~totals, "max" if interview.how.rows == "last" else "sum")
            is_odd = totals & (by_group(counts * totals) % whole.clip(1) > 0)
            table.refuse(
                is_odd,
                "the row reads like a total, but its group's other rows do not come to it. If it is their total, take "
                f"it alone with {option('where')}, or delete any row that is no part of it, such as an average. "
                "If it is a part like them, rename it.",
            )
            # In a batch such a row stays, to spoil its study.
            totals &= ~is_odd
    table.drop(totals, "of totals")


def require_one_series(interview: Interview) -> None:
    """Refuse running totals with a row for each day and segment, where the last would give only one segment.

    In one series, some one of the columns that split a group tells as many of its rows apart as they all do.
    """

    def kinds(*columns: Column) -> int:
        return len(set(zip(*(each.cells for each in (*_keys(interview.found), *columns)), strict=True)))

    if (strata := _strata(interview)) and kinds(*strata) > max(map(kinds, strata)):
        raise InputError(
            f"{interview.table.name} is not one series of running totals. Pick one with {option('where', FILTER)}. "
            f"For all the series together, pick the last day in that way, and give {option('rows', 'sum')}."
        )


def _keys(found: Found) -> list[Column]:
    """The columns that say whose counts a row holds."""
    return [found[name] for name in ("study", "group") if name in found]


def _strata(interview: Interview) -> list[Column]:
    """The column of looks, and the unused ones whose values vary and repeat, as a day's or a site's do."""
    repeating = [each for each in interview.others if 1 < len(each.seen) <= interview.table.height / 1.5]
    return [*filter(None, [interview.found.get("look")]), *repeating]


def require_names(table: Table, group: Column | None, columns: Collection[Column] = ()) -> None:
    """Refuse a row with no group, as under merged cells, unless it holds the totals of these columns of counts."""
    if group and (nameless := group.cells == "").any():
        if columns and is_sum(np.array(table.counts(columns, "0")), first := nameless.argmax()):
            table.drop(table.rows == table.rows[first], "of totals")
        table.refuse(
            group.cells == "",
            f"column {group} is empty: name every row's group. If it is on another of the subject's rows, "
            f"give {option('id_column')} and {option('outcome_column')}.",
        )
