"""Data with a row per subject, or a row per group and outcome with a frequency."""

import numpy as np
import pandas as pd

from fourslices.data import guards
from fourslices.data.asking import COUNT_COLUMNS, FILTER, Interview
from fourslices.data.cells import Integers, Mask, fold, is_missing
from fourslices.data.columns import Found
from fourslices.data.groups import find_group, is_group, keep_groups, role_of
from fourslices.data.looks import look_of_rows
from fourslices.data.outcomes import meaning, split
from fourslices.data.rows_of_counts import ask_for_counts
from fourslices.data.table import FEW, Column, Table
from fourslices.data.totals import Tally, add_up, ask_for_rows, drop_subtotals, require_names
from fourslices.errors import listed, option
from fourslices.study import spelling


def tally_subjects(interview: Interview) -> Tally:
    """Count the rows, or their frequencies.

    The other columns are `ids`, which may name subjects, or `traits`. The `sizes` may say how many subjects a row is.
    """
    table, how, found = interview.table, interview.how, interview.found
    ids = guards.id_columns(interview.others)
    sizes = [found["count"]] if "count" in found else guards.count_columns(table, interview.others, ids)
    by_header = found.keys() - how.columns
    # A header such as 'treatment' may stand over that group's counts, and 'converted' over numbers of successes.
    if "group" in by_header and found["group"].is_whole and len(found["group"].seen) == table.height:
        del found["group"]
        ask_for_counts(interview)
    if "outcome" in by_header and not (how.success or how.missing or _may_be_outcomes(found["outcome"])):
        ask_for_counts(interview)
    traits = [each for each in interview.others if each not in ids and not guards.numbers_rows(each)]
    candidates = _find_columns(interview, traits, sizes)

    group = found.get("group")
    if "count" in found:
        drop_subtotals(interview)
        require_names(table, group, sizes)
    elif group and (group.cells == "").mean() > 0.4:
        require_names(table, group)
    if "id" in found:
        _drop_unplaced(table, found["id"], group)
    groups = keep_groups(interview)
    if "outcome" in found:
        wins, losses = split(interview)
    _ask_if_rows_are_counted(interview, [each for each in sizes if each not in (found.get("outcome"), group)])
    if "id" not in how.columns and "count" not in found:
        _ask_if_subjects_repeat(interview, ids, traits)

    # What look like outcomes may be measures, as in these rows:   B,orders,30   B,visitors,900
    # Only the user can say whether the rows beside 'orders' are those who did not order, or all who came. So that is
    # asked in place of the success if that is needed anyway, and otherwise after the count.
    names = [value for each in candidates if each not in sizes for value in each.seen]
    is_said = how.against or how.denies("count") or how.missing == () or table.find("outcome") in candidates
    may_be_measures = sizes and names and not is_said and not any(map(spelling.truth, names))
    why = (
        f"Name the rows of successes, and the rows that they are set against: failures=NAME if no subject is in both, "
        f"as with died and lived; trials=NAME if those include the successes, as visitors do buyers. For more than two "
        f"outcomes, with each subject in just one, give {option('success')} and {option('missing', 'none')} instead."
    )
    if may_be_measures and "success" in interview.needed:
        for name in interview.needed.keys() & {"outcome_column", "success", "missing"}:
            interview.optional[name] = interview.needed.pop(name)
        interview.ask("columns", names, why)
    interview.settle()
    tally = _count(interview, groups, wins, losses)
    # Successes that never outnumber the other rows may be among them.
    if may_be_measures and (2 * tally.totals[0] <= tally.totals[1]).all():
        interview.ask("columns", names, why)
    return tally


def _count(interview: Interview, groups: list[str], wins: list[str], losses: list[str]) -> Tally:
    """Count the rows, once nothing is left to ask."""
    table, how, found = interview.table, interview.how, interview.found
    won, shape = found["outcome"].where(wins.__contains__), "a row per subject"
    other = how.against[0] if how.against else "failures"
    counts: Integers = np.array([won, ~won if other == "trials" else won | True], np.int8)
    if "count" in found:
        shape, counts = f"frequencies in {found['count']}", counts * table.counts([found["count"]])[0]
        how.refuse("id", *["rows"] * (how.rows == "last"), shape=shape)
    else:
        how.refuse("rows", shape=shape)
    if "id" in found:
        shape = f"a subject for each {found['id']}, and a success if any of its rows is one"
        counts = _once_each(table, found, won)
    success = f"{listed(wins) or 'absent'} in {found['outcome']}"
    return add_up(
        interview, groups, counts, f"{shape}. A success is {success}, and the {other} are {listed(losses) or 'absent'}"
    )


def _may_be_outcomes(column: Column) -> bool:
    """Whether a column has few values, which are yes and no, are words that repeat, or are codes that mostly do."""
    values, rows = column.seen, len(column.head)
    if any(value[0].isdigit() and spelling.truth(value) is None for value in values):
        return 1 < len(values) <= min(FEW, rows / 2)
    return column.has_few and (len(values) < rows or any(map(spelling.truth, values)))


def _find_columns(interview: Interview, traits: list[Column], sizes: list[Column]) -> list[Column]:
    """Find the columns of groups and outcomes among the `traits`, or ask. Returns those that may hold the outcomes.

    The outcomes are in the column that is named or has a known header, or else in the only one left.
    """
    how, found = interview.how, interview.found
    if "outcome" in found:
        find_group(interview, traits)
        return [found["outcome"]]
    few = list(filter(_may_be_outcomes, traits))
    # A table that looks like rows of counts gets the question for those. This changes only the question.
    # Such a table has two columns of whole numbers, and none of yes and no. It also has a size, or is short, or has no
    # column of few values to spare for the outcomes once the groups have theirs.
    has_flags = any(spelling.truth(value) for each in {*few} - {*sizes} for value in each.seen)
    wholes = {each for each in traits + sizes if each.is_whole and each not in few}
    is_tallied = sizes or interview.table.height <= FEW or len(few) <= ("group" not in found)
    looks_like_counts = len(wholes) > 1 and is_tallied and not has_flags
    has_yes_and_no = {True, False} <= {meaning(each.header) for each in few}
    if few and (looks_like_counts or has_yes_and_no) and not how.success:
        ask_for_counts(interview)
    # So does one in which none of several columns could hold outcomes.
    if not few and len(traits) + ("count" in found) > 1:
        ask_for_counts(interview)
    find_group(interview, traits if len(traits) > 1 else [])
    few, traits = ([each for each in columns if each not in found.values()] for columns in (few, traits))
    if len(traits) == len(few) == 1 and not role_of(few[0].header):
        found["outcome"] = few[0]
        return few
    interview.ask("outcome_column", [*(few or traits), "none"])
    if how.success is None:
        interview.ask("success")
    interview.ask("missing", optional=True)
    return few


def _ask_if_rows_are_counted(interview: Interview, sizes: list[Column]) -> None:
    """Ask whether a row is one subject or as many as one of the `sizes` says, and whether to add frequencies up."""
    table, how, found = interview.table, interview.how, interview.found
    # A table in which no group and outcome comes twice is never taken for subjects unasked.
    is_known, has_repeats = not interview.needed.keys() & {"group_column", "outcome_column"}, True
    # One that is too long to be held among its first rows is sure to have repeats.
    if is_known and len(table.rows) <= table.height:
        names = ("outcome", "group", "look" if "count" in found else "")
        cells = set(zip(*(map(meaning, found[name].cells) for name in names if name in found), strict=True))
        has_repeats = len(cells) < len(table.rows)
        # Some group must have two outcomes, so that two cells agree in all that follows theirs. Otherwise a 0 or a 1
        # beside its size may as well be a number of successes.
        if "count" in found and len(cells) > len({cell[1:] for cell in cells}) and (how.rows or not has_repeats):
            return
    if "count" not in how.columns and "id" not in found and (sizes or not has_repeats):
        why = (
            "A row may stand for many subjects. Frequencies must count each subject in just one row: if the rows are "
            f"measures, such as visitors and orders, name them in {option('columns', COUNT_COLUMNS)}. "
            "If the figures are percentages, type the counts instead."
        )
        interview.ask("count_column", [*(sizes or (each for each in interview.others if each.is_whole)), "none"], why)
    if has_repeats and ("count" in found or "count_column" in interview.needed):
        ask_for_rows(interview, ["sum"], optional=not (is_known and "count" in found))


def _ask_if_subjects_repeat(interview: Interview, ids: list[Column], traits: list[Column]) -> None:
    """Ask how to count subjects whose ID comes twice. With no `ids`, a trait that keeps to its groups may be one."""
    group = interview.found.get("group")
    if not ids and "group_column" in interview.needed:
        interview.ask("id_column", optional=True)
        interview.ask("where", optional=True)
    for column in ids or [each for each in traits if group and each is not group and guards.is_nested(each, group)]:
        cells = column.ids()
        # Sorting numbers is several times quicker than hashing them.
        ordered = np.sort(cells.to_numpy() if cells.dtype.kind == "i" else cells.factorize()[0])
        if repeats := (ordered[1:] == ordered[:-1]).sum():
            first, second = cells.index[cells == cells[cells.duplicated()].iloc[0]][:2]
            why = (
                f"{column} is the same on lines {first} and {second} (repeats in all: {repeats:,}). "
                f"If the rows are visits, and the outcome is that of one, also give {option('where', FILTER)}."
            )
            interview.ask("id_column", [column, "none"], why)


def join_subjects(table: Table, subject: Column, group: Column, outcome: Column) -> None:
    """Give every row its subject's group, if no row has both a group and an outcome, as where each is one form."""
    is_named = group.where(is_group)
    if not (is_named & ~outcome.where(is_missing)).any():
        table.replace(group, table.series(group).where(is_named).groupby(subject.ids()).transform("first"))


def _drop_unplaced(table: Table, subject: Column, group: Column | None) -> None:
    """Leave out the rows that have no ID, and those of subjects who are seen in two groups."""
    table.drop(~table.rows.isin(subject.ids().index), "with no ID")
    if group:
        names = table.series(group).map(lambda name: fold(name) if is_group(name) else None)
        table.drop(names.groupby(subject.ids()).transform("nunique").to_numpy() > 1, "of subjects seen in two groups")
    table.require_rows()


def _once_each(table: Table, found: Found, won: Mask) -> Integers:
    """A success on the row of each subject's first success, and a trial on its first row."""
    rows = pd.DataFrame({"id": found["id"].ids(), "won": won})
    if look := found.get("look"):
        rows = rows.iloc[np.argsort(look_of_rows(look, found.get("group", look).cells.codes)[0], kind="stable")]
    first, first_alike = (~rows.duplicated(columns).sort_index() for columns in (["id"], ["id", "won"]))
    table.left_out["that repeat a subject"] = (~first).sum()
    return np.array([first_alike & won, first], np.int8)
