"""Data with a row per subject, or a row per group and outcome with a frequency."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from fourslices.data.cells import Integers, Mask, is_missing, same
from fourslices.data.columns import (
    is_ordinary,
    names_a_measure,
    names_a_size,
    names_a_time,
    names_ids,
    names_subjects,
    other_shapes,
    words,
)
from fourslices.data.frequencies import find_frequencies
from fourslices.data.groups import CODE, group_rows, holding_groups, refuse_slips, require_sole_group, which_column
from fourslices.data.looks import look_of_rows, running
from fourslices.data.outcomes import find_outcome, require_sole_outcome, split
from fourslices.data.per_group import drop_subtotals
from fourslices.data.reading import Reading, Tally
from fourslices.data.table import Table
from fourslices.errors import InputError, listed, option
from fourslices.study import spelling

_SERIAL = re.compile(r"[A-Za-z]+[-_]?\d+|\S+@\S+")
_FEW, _MOST_VALUES = 12, 200


def columns_to_load(table: Table, found: Mapping[str, int], how: Reading) -> tuple[list[int], list[int]]:
    """The columns, and those of IDs, that a row per subject will need, so that one pass reads them all."""
    columns = [at for name, at in found.items() if name != "id"]
    if "outcome" not in found or ("group" not in found and not how.denies("group")):
        columns += _few_valued(table, found)
    return columns, _id_columns(table, found, how)


def tally_subjects(table: Table, found: Mapping[str, int], how: Reading) -> Tally:
    group, outcome = _group_and_outcome(table, found, how)
    count = found.get("count")
    if count is None and not how.denies("count") and "id" not in found:
        count = find_frequencies(table, group, outcome, [found.get("look"), *map(table.find, how.where)])
    if count is None:
        shape = "a row per subject"
        how.refuse("rows", shape=shape)
    else:
        shape = f"frequencies in {table.header[count]!r}"
        how.refuse("id", *(["rows"] if how.rows == "last" else []), shape=shape)
        drop_subtotals(table, group, [outcome, count])
    if group is not None and "" in table.column(group).values:
        # A pivot table, or merged cells, name each group only on its first row.
        unnamed = table.column(group).where("".__eq__) & table.column(outcome).where(bool)
        if unnamed.any() and (count is not None or unnamed.mean() > 0.4):
            raise InputError(f"{table.cell(table.rows[unnamed.argmax()], group)} is empty: name every row's group.")

    grouping = group_rows(table, group, how.labels, are_subjects=count is None)
    refuse_slips(table, group, grouping)
    places, outcomes = grouping.places, table.stored(outcome)
    is_compared = (places >= 0) & (places < len(grouping.names))
    values = outcomes.values if is_compared.all() else outcomes.only(is_compared).values
    wins, losses = split(values, how, f"the column {table.header[outcome]!r} of {table.name}")
    won = is_compared & outcomes.where(wins.__contains__)
    counted = won | (is_compared & outcomes.where(losses.__contains__))
    table.left_out |= {
        "with no group": int((places < 0).sum()),
        "in other groups": int((places >= len(grouping.names)).sum()),
        "with no outcome": int((is_compared & ~counted).sum()),
    }
    looks, look_names = look_of_rows(table, found.get("look"), np.where(counted, places, -1))
    size = int(looks.max()) + 1, len(grouping.names)
    if "id" in found:
        shape = f"a subject for each {table.header[found['id']]!r}"
        won, counted = _once_each(table, found["id"], places, looks, won, counted)
    elif count is None:
        for at in set(_id_columns(table, found, how) or _nested_columns(table, group, how)) - {group, outcome}:
            _refuse_repeats(table, at, counted)
    if count is not None and (strata := _strata(table, (group, outcome, count, found.get("look")))):
        shape += f", added up over {listed(strata)}"
    weights = None if count is None else table.counts(count, rows=counted)[0]
    successes = running(looks[won], places[won], size, None if weights is None else weights[won[counted]])
    success = f"{listed(wins) or 'absent'} in {table.header[outcome]!r}, and a failure {listed(losses) or 'absent'}"
    trials = running(looks[counted], places[counted], size, weights)
    return Tally(shape, success, grouping.names, successes, trials, looks=look_names)


def _strata(table: Table, used: Collection[int | None]) -> list[str]:
    """The other columns of a frequency table that hold several words."""
    worded = [at for at, values in enumerate(table.sampled) if not any(map(spelling.readings, values))]
    return [table.header[at] for at in worded if at not in used and len(table.column(at).values) > 1]


def _few_valued(table: Table, found: Mapping[str, int]) -> list[int]:
    return [at for at, values in enumerate(table.sampled) if len(values) <= _FEW and at not in found.values()]


def _group_and_outcome(table: Table, found: Mapping[str, int], how: Reading) -> tuple[int | None, int]:
    group, outcome = found.get("group"), found.get("outcome")
    if group is not None and "group" not in how.columns:
        require_sole_group(table, group, how.labels.values())
    must_find_group = group is None and not how.denies("group")
    few = _few_valued(table, found) if outcome is None or must_find_group else []
    table.load(few)
    # In a short table, any column has few values. One in which none is repeated is a measurement or a remark.
    few = [at for at in few if not names_a_size(table.header[at])]
    few = [at for at in few if len(table.column(at).values) <= min(2 * _FEW, max(3, len(table.rows) * 2 / 3))]
    if must_find_group:
        holding = holding_groups(table, few, how.labels.values())
        possible = holding or [at for at in few if len(table.column(at).values) > 1 and _could_group(table.header[at])]
        if len(holding) == 1:
            group = holding[0]
        elif holding or len(possible) > (outcome is None):
            raise which_column(table, possible, other_shapes(table))
    if outcome is None:
        outcome = find_outcome(table, few, [group, *found.values()], how)
    elif "outcome" not in how.columns:
        require_sole_outcome(table, outcome, [group, *map(table.find, how.where)])
    if must_find_group and group is None and possible not in ([], [outcome]):
        raise which_column(table, possible, other_shapes(table))

    used = [outcome] if group is None else [group, outcome]
    is_in_column = [any(same(table.header[at], value) for value in table.column(at).values) for at in used]
    # Headers may be values too, as in 'treatment' and 'success'.
    is_vouched_for = how.columns.keys() & {"group", "outcome"} or any(map(is_ordinary, table.header))
    if (all(is_in_column) and not is_vouched_for) or table.header[outcome].lower() in (
        "0",
        "1",
        "yes",
        "no",
        "true",
        "false",
    ):
        raise InputError(
            f"{table.name} has {table.headers} on line {table.line}, and such values in the rows below. "
            "Put one header at the top, such as group and outcome, and none elsewhere. "
            f"If that line is the header, confirm it with {option('outcome_column', 'HEADER')}."
        )
    values = [value for value in table.column(outcome).values if not (is_missing(value) or CODE.fullmatch(value))]
    are_counts = all(map(spelling.readings, values)) and 2 * len(values) > len(table.rows) and {*values} - {"0", "1"}
    if len(values) > _MOST_VALUES or (are_counts and "outcome" not in how.columns and how.success is None):
        raise InputError(
            f"{table.name} has {listed(values, 6)} in {table.header[outcome]!r}. If a row is a subject, say "
            "which column holds the outcome with --outcome-column HEADER, and name the success with --success VALUE. "
            f"{other_shapes(table)}"
        )
    return group, outcome


def _could_group(header: str) -> bool:
    return not (names_subjects(header) or names_a_time(header) or names_a_measure(header))


def _id_columns(table: Table, found: Mapping[str, int], how: Reading) -> list[int]:
    """Those that may identify a subject. IDs of other things, such as doctors, have many rows to each."""
    if "id" in how.columns:
        return [found["id"]] if "id" in found else []
    free = {at: values for at, values in enumerate(table.sampled) if len(values) > 2 and at not in found.values()}
    return [at for at in free if names_subjects(table.header[at])] or [
        at
        for at, values in free.items()
        if len(values) > len(table.sample) / 5 and _could_be_ids(table.header[at], values, len(table.sample))
    ]


def _could_be_ids(header: str, values: Collection[str], rows: int) -> bool:
    is_numbered = words(header)[-1:] in (["no"], ["nr"], ["number"]) and len(values) > 0.8 * rows
    return names_ids(header) or is_numbered or (not is_ordinary(header) and all(map(_SERIAL.fullmatch, values)))


def _nested_columns(table: Table, group: int | None, how: Reading) -> list[int]:
    """Whatever its header, a column of many values whose repeats never leave their group holds subjects."""
    if group is None or "id" in how.columns:
        return []
    rows = list(table.sample.values())
    if not rows or 5 * max(Counter(row[group] for row in rows).values()) > 4 * len(rows):
        return []
    found = []
    for at, values in enumerate(table.sampled):
        if len(values) > len(rows) / 5 and not names_a_time(table.header[at]):
            pairs = [(row[at], row[group]) for row in rows if row[at] in values]
            if len(set(pairs)) == len(values) <= len(pairs) - _FEW:
                found.append(at)
    return found


def _refuse_repeats(table: Table, at: int, counted: Mask) -> None:
    keys = table.keys(at)
    ordered = keys[counted & (keys != 0)]
    ordered.sort()
    if len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        first, second = table.rows[counted & (keys == repeated[0])][:2]
        raise InputError(
            f"{table.name} has the same {table.header[at]!r} on lines {first} and {second} "
            f"(repeats in all: {len(repeated):,}). To count each subject once, give "
            f"{option('id_column', table.header[at])}; to count every row, {option('id_column', 'none')}; "
            "or pick one visit with --where COLUMN=VALUE."
        )


def _once_each(table: Table, at: int, places: Integers, looks: Integers, won: Mask, counted: Mask) -> tuple[Mask, Mask]:
    """The row of each subject's first success, and that of its first outcome, unless it is in two groups."""
    keys = table.keys(at)
    distinct, subjects = np.unique(keys, return_inverse=True)
    grouped = places >= 0
    any_group = np.zeros(len(distinct), places.dtype)
    any_group[subjects[grouped]] = places[grouped]
    in_two = np.zeros(len(distinct), bool)
    in_two[subjects[grouped & (places != any_group[subjects])]] = True
    usable = (keys != 0) & ~in_two[subjects]
    turns = looks.astype(np.int64) * len(keys) + np.arange(len(keys))

    def firsts(rows: Mask) -> Mask:
        earliest = np.full(len(distinct), turns.max() + 1)
        np.minimum.at(earliest, subjects[rows & usable], turns[rows & usable])
        return np.asarray(earliest[subjects] == turns)

    entered = firsts(counted)
    table.left_out |= {
        "with no ID": int((counted & (keys == 0)).sum()),
        "of subjects seen in two groups": int((counted & (keys != 0) & ~usable).sum()),
        "that repeat a subject": int((counted & usable & ~entered).sum()),
    }
    return firsts(won), entered
