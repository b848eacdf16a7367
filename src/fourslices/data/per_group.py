"""Data with successes and trials in a row for each group, or in several rows."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from fourslices.data.cells import Integers, Mask, is_total, plain
from fourslices.data.columns import COUNTS, names_a_time
from fourslices.data.groups import group_rows, holding_groups, refuse_unnamed_total, require_sole_group, which_column
from fourslices.data.looks import look_of_rows, running
from fourslices.data.reading import Reading, Tally
from fourslices.data.table import Table
from fourslices.errors import InputError, option
from fourslices.study import spelling

_RIVALS = {
    "successes": (("events",), r"purchas|buyers|orders|conver|sign_?ups|respon|deaths|died|cured"),
    "trials": (("n", "total", "totals", "patients", "participants"), r"analy[sz]ed|evalua|assessed|complete[dr]"),
}
_RATE = r"rate|%|percent|pct"


def tally_per_group(table: Table, found: Mapping[str, int], how: Reading) -> Tally:
    shape = "a row per group"
    how.refuse("id", "missing", shape=shape)
    if how.success is not None and table.find(how.success) != found["successes"]:
        how.refuse("success", shape=shape)
    group = found.get("group")
    if group is None and not how.denies("group"):
        group = _find_group(table, found, how)
    elif group is not None and "group" not in how.columns:
        require_sole_group(table, group, how.labels.values())
    _require_sole_counts(table, found, how)
    drop_subtotals(table, group, [found[key] for key in COUNTS if key in found])
    grouping = group_rows(table, group, how.labels, are_subjects=False)
    names, places = grouping.names, grouping.places
    counted = (places >= 0) & (places < len(names))
    successes, trials = _counts(table, found, counted)
    if group is not None and (unnamed := table.column(group).where("".__eq__)).any():
        could_be_total = unnamed.sum() == 1 and _counts(table, found, unnamed)[1][0] >= trials.sum()
        if not could_be_total:
            raise InputError(f"{table.first(group, ''.__eq__)} is empty: name every row's group.")
    table.left_out["of totals or other groups"] = int((~counted).sum())
    looks, look_names = look_of_rows(table, found.get("look"), np.where(counted, places, -1))
    looks, places, lines = looks[counted], places[counted], table.rows[counted]

    rows_of = [np.flatnonzero(places == place) for place in range(len(names))]
    rows_of = [rows[np.argsort(looks[rows], kind="stable")] for rows in rows_of]
    remark = ""
    for name, rows in zip(names, rows_of, strict=True):
        try:
            if how.rows == "last" and "look" not in found and trials[rows[0]] > trials[rows[-1]]:
                rows = rows[::-1]
            successes[rows], trials[rows] = increments(successes[rows], trials[rows], lines[rows], how.rows)
        except InputError as error:
            raise InputError(f"{table.name} has {f'the group {name!r}' if name else 'counts'} {error}") from None
    if how.rows == "sum":
        shape = "rows that are added up"
        if all(are_running_totals(successes[rows], trials[rows]) for rows in rows_of):
            remark = f"The rows never fall, so they may be running totals: if so, give {option('rows', 'last')}."
        if all(_has_own_total(trials[rows], successes[rows]) for rows in rows_of):
            line = lines[rows_of[0][trials[rows_of[0]].argmax()]]
            raise InputError(f"{table.name}, line {line}, is the sum of its group's other rows. Name it Total.")
    elif how.rows == "last":
        shape = "running totals"
        _require_one_series(table, found, counted, places)
    size = int(looks.max()) + 1, len(names)
    shape += ", with " + " and ".join(f"{key} in {table.header[found[key]]!r}" for key in COUNTS[1:] if key in found)
    success = f"counted in {table.header[found['successes']]!r}"
    totals = running(looks, places, size, successes), running(looks, places, size, trials)
    refuse_unnamed_total(table, names, *(each[-1] for each in totals))
    return Tally(shape, success, names, *totals, remark, look_names)


def _require_sole_counts(table: Table, found: Mapping[str, int], how: Reading) -> None:
    """A loose header, such as 'events' or 'n', does not settle it beside one such as 'purchasers' or 'analysed'."""
    for key, (loose, rival) in _RIVALS.items():
        if key not in found or key in how.columns or plain(table.header[found[key]]) not in loose:
            continue
        others = [
            header
            for at, header in enumerate(table.header)
            if at not in found.values() and re.search(rival, plain(header)) and not re.search(_RATE, plain(header))
        ]
        if others:
            choices = " or ".join(option("columns", {key: each}) for each in (table.header[found[key]], *others))
            raise InputError(f"{table.name} has several columns that could hold the {key}. Give {choices}.")


def _counts(table: Table, found: Mapping[str, int], rows: Mask) -> tuple[Integers, Integers]:
    """The successes and trials of these rows."""
    keys = [key for key in COUNTS if key in found]
    counts = dict(zip(keys, table.counts(*(found[key] for key in keys), rows=rows), strict=True))
    successes = counts["successes"]
    trials = counts["trials"] if "trials" in counts else successes + counts["failures"]
    for wrong, fix in (
        (successes > trials, "successes cannot exceed trials."),
        (
            trials - successes != counts.get("failures", trials - successes),
            "successes, failures and trials must agree.",
        ),
    ):
        if wrong.any():
            cell = table.cell(table.rows[rows][wrong.argmax()], found["successes"])
            raise InputError(f"{cell} is {successes[wrong][0]:,} of {trials[wrong][0]:,}: {fix}")
    return successes, trials


def increments(successes: Integers, trials: Integers, lines: Integers, rows: str | None) -> tuple[Integers, Integers]:
    """What each of a group's rows adds to its counts. An error's words follow the group's name."""
    if rows is None and len(lines) > 1:
        hint = " They look like running totals." if are_running_totals(successes, trials) else ""
        raise InputError(
            f"on lines {lines[0]} and {lines[1]}.{hint} To add the rows up, give {option('rows', 'sum')}; if they are "
            f"running totals, {option('rows', 'last')}; or pick one comparison with --where COLUMN=VALUE."
        )
    if rows != "last":
        return successes, trials
    more_successes, more_trials = np.diff(successes, prepend=0), np.diff(trials, prepend=0)
    if (falls := (more_successes < 0) | (more_trials < 0)).any():
        raise InputError(
            f"falling on line {lines[falls.argmax()]}, so these are not running totals in order of time. "
            f"Sort the rows, pick one series with --where COLUMN=VALUE, or add them up with {option('rows', 'sum')}."
        )
    return more_successes, more_trials


def are_running_totals(successes: Integers, trials: Integers) -> bool:
    """Whether three or more rows look like them: trials rise, and neither outcome falls."""
    more_successes, more_trials = np.diff(successes), np.diff(trials)
    return len(trials) > 2 and bool(((more_trials > 0) & (more_successes >= 0) & (more_successes <= more_trials)).all())


def _require_one_series(table: Table, found: Mapping[str, int], counted: Mask, places: Integers) -> None:
    """With a series for each segment, the last row would give only one of them."""
    times = [at for at, header in enumerate(table.header) if names_a_time(header) or at == found.get("look")]
    table.load(times)
    moments = np.array([places, *(table.column(at).codes[counted] for at in times)])
    if times and np.unique(moments, axis=1).shape != moments.shape:
        raise InputError(
            f"{table.name} has several rows for one group and {table.header[times[0]]!r}, so they are not one series "
            "of running totals. Pick one with --where COLUMN=VALUE."
        )


def _has_own_total(*counts: Integers) -> bool:
    """Whether the first or the last row is the sum of the rest, beyond the chance of small or doubling numbers."""
    trials = counts[0]
    is_sum = any(all(2 * each[end] == each.sum() for each in counts) for end in (0, -1))
    return len(trials) > 2 and is_sum and trials.max() > 20 and not (len(trials) == 3 and trials[1] == 2 * trials[0])


def drop_subtotals(table: Table, groups: int | None, used: Collection[int]) -> None:
    """Rows that say 'Total' or 'All' where others give a day or a segment would be counted twice."""
    others = [at for at in range(len(table.header)) if at != groups and at not in used]
    if len(table.rows) > len(table.sample):
        others = [at for at in others if len(table.sampled[at]) < len(table.sample)]
    table.load(others)
    for at in others:
        column = table.column(at)
        if (totals := column.where(is_total)).any():
            codes = np.zeros(len(totals), int) if groups is None else table.column(groups).codes
            has_parts = np.isin(codes, codes[~totals & column.where(bool)])
            table.drop(totals & has_parts, "of totals")


def _find_group(table: Table, found: Mapping[str, int], how: Reading) -> int | None:
    others = [at for at in range(len(table.header)) if at not in found.values() and table.sampled[at]]
    holding = holding_groups(table, others, how.labels.values())
    possible = holding or [
        at for at in others if len(table.column(at).values) > 1 and not names_a_time(table.header[at])
    ]
    worded = [at for at in possible if not any(map(spelling.readings, table.column(at).values))]
    if len(holding) == 1 or len(worded) == 1:
        return (worded or holding)[0]
    if possible:
        raise which_column(table, possible)
    return None
