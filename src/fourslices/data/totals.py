"""From rows of counts to each group's totals, for data files and batches alike.

`counts` is always an array of two rows, the successes and the trials, with a column for each row of the table.
"""

import math
from collections.abc import Collection, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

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
        # The unused columns whose values vary and repeat, as a day's or a site's do.
        strata = [each for each in interview.others if 1 < len(each.seen) <= table.height / 1.5]
        rise = []
        for place, name in enumerate(groups):
            rows = np.flatnonzero(places == place)
            rows = rows[np.argsort(looks[rows], kind="stable")]
            if "look" not in found and len(rows) and counts[1, rows[0]] > counts[1, rows[-1]]:
                rows = rows[::-1]
            rise.append(are_running_totals(counts[:, rows]))
            counts[:, rows] = increments(counts[:, rows], table.rows[rows], way, f"{table.name} has {name or 'counts'}")
    if way == "sum":
        description += f". Rows are added up over {listed(strata, 4) or 'each group'}"
        if all(rise):
            description += f" (they never fall, so they may be running totals: if so, give {option('rows', 'last')})"
    elif way:
        description += ". Rows are running totals"
        # With a row for each day and segment, the last row would give only one segment.
        sizes = [len(names), *(len(each.values) for each in strata)]
        if any(min(pair) > 1 and math.prod(pair) in np.bincount(places) for pair in combinations(sizes, 2)):
            raise InputError(
                f"{table.name} is not one series of running totals. Pick one with {option('where', FILTER)}."
            )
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
    # The first or last row may be a total with no name, though small or doubling numbers can add up so by chance.
    elif len(lines) > 2 and counts[1].max() > 20 and counts[1, 1] != 2 * counts[1, 0] and counts[0].any():
        for at in (0, -1):
            if is_sum(counts, at):
                raise InputError(f"{subject} on line {lines[at]} as the sum of its other rows. Name that row Total.")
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


def drop_subtotals(table: Table, found: Found) -> None:
    """Leave out rows that say 'Total' or 'All' where others of their study and group give a day or a segment."""
    keys = [found[name] for name in ("study", "group") if name in found]
    for column in table.columns:
        # A column is read whole only if there is a total near one of its ends.
        last = (text for cells in table.source.tail.values() for text in cells[column.place :][:1])
        if column not in keys and any(map(is_total, [*column.seen, *last])):
            totals, alike = column.where(is_total), [key.cells.map(fold, None) for key in keys]
            parts = pd.Series(~totals & column.where(bool)).groupby(alike or totals * 0)
            table.drop(totals & parts.transform("any").to_numpy(), "of totals")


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
