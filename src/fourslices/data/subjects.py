"""Data with a row per subject, or a row per group and outcome with a frequency."""

import numpy as np
import pandas as pd

from fourslices.data import guards
from fourslices.data.asking import COUNT_COLUMNS, FILTER, Interview
from fourslices.data.cells import Integers, Mask, fold
from fourslices.data.columns import whole_columns
from fourslices.data.groups import find_group, is_group, keep_groups, role_of
from fourslices.data.looks import look_of_rows
from fourslices.data.outcomes import meaning, split
from fourslices.data.rows_of_counts import ask_for_counts
from fourslices.data.table import FEW, Table
from fourslices.data.totals import Tally, add_up, ask_for_rows, drop_subtotals, require_names
from fourslices.errors import listed, option
from fourslices.study import spelling


def tally_subjects(interview: Interview) -> Tally:
    """Count the rows, or their frequencies.

    The other columns are `ids`, which may name subjects, or `traits`. The `sizes` may say how many subjects a row is.
    """
    table, how, found = interview.table, interview.how, interview.found
    ids = guards.id_columns(table, interview.others)
    sizes = [found["count"]] if "count" in found else guards.count_columns(table, interview.others, ids)
    # A header such as 'converted' may stand over a number of successes.
    if (
        "outcome" in found.keys() - how.columns
        and not (how.success or how.missing)
        and not _has_outcomes(table, found["outcome"])
    ):
        ask_for_counts(interview)
    # A header such as 'treatment' may stand over that group's counts.
    group = [found["group"]] if "group" in found.keys() - how.columns else []
    if whole_columns(table, group) and table.sample[group[0]].is_unique:
        del found["group"]
        ask_for_counts(interview)
    traits = [at for at in interview.others if at not in ids and not guards.numbers_rows(table, at)]
    candidates = _find_columns(interview, traits, sizes)

    if "count" in found:
        drop_subtotals(interview)
        require_names(interview, sizes)
    elif "group" in found and table.where(found["group"], bool).mean() < 0.6:
        require_names(interview, [])
    if "id" in found:
        _drop_unplaced(table, found["id"], found.get("group"))
    groups = keep_groups(interview)
    if "outcome" in found:
        wins, losses = split(interview)
    _ask_if_rows_are_counted(interview, [at for at in sizes if at not in (found.get("outcome"), found.get("group"))])
    if "id" not in how.columns and "count" not in found:
        _ask_if_subjects_repeat(interview, ids, traits)

    # Only the user can say whether the rows beside 'orders' are those who did not order, or all who came.
    names = [value for at in candidates if at not in sizes for value in table.sampled[at]]
    is_said = how.against or how.denies("count") or how.missing == () or table.find("outcome") in candidates
    may_be_measures = sizes and names and not is_said and not any(map(spelling.truth, names))
    if may_be_measures and "success" in interview.needed:
        for name in interview.needed.keys() & {"outcome_column", "success", "missing"}:
            interview.optional[name] = interview.needed.pop(name)
        interview.ask("columns", names, _measures())
    interview.settle()
    tally = _count(interview, groups, wins, losses)
    if may_be_measures and (2 * tally.totals[0] <= tally.totals[1]).all():
        interview.ask("columns", names, _measures())
    return tally


def _count(interview: Interview, groups: list[str], wins: list[str], losses: list[str]) -> Tally:
    """Count the rows, once nothing is left to ask."""
    table, how, found = interview.table, interview.how, interview.found
    won, shape = table.where(found["outcome"], wins.__contains__), "a row per subject"
    other = how.against[0] if how.against else "failures"
    counts: Integers = np.array([won, ~won if other == "trials" else won | True], np.int8)
    if "count" in found:
        shape, counts = f"frequencies in {table.names[found['count']]!r}", counts * table.counts([found["count"]])[0]
        how.refuse("id", *["rows"] * (how.rows == "last"), shape=shape)
    else:
        how.refuse("rows", shape=shape)
    if "id" in found:
        shape, counts = f"a subject for each {table.names[found['id']]!r}", _once_each(interview, won)
    success = f"{listed(wins) or 'absent'} in {table.names[found['outcome']]!r}"
    return add_up(
        interview, groups, counts, f"{shape}. A success is {success}, and the {other} are {listed(losses) or 'absent'}"
    )


def _measures() -> str:
    """How to answer for a table whose rows may be measures."""
    return (
        f"Name the rows of successes, and the rows that they are set against: failures=NAME if no subject is in both, "
        f"as with died and lived; trials=NAME if those include the successes, as visitors do buyers. For more than two "
        f"outcomes, with each subject in just one, give {option('success')} and {option('missing', 'none')} instead."
    )


def _has_outcomes(table: Table, at: int) -> bool:
    """Whether a column could hold outcomes: it has few values, which are yes and no, are words, or mostly repeat."""
    values = table.sampled[at]
    are_figures = any(value[0].isdigit() and spelling.truth(value) is None for value in values)
    return len(values) <= min(
        FEW, len(table.sample) / 2 if are_figures else len(table.sample) - (not any(map(spelling.truth, values)))
    )


def _find_columns(interview: Interview, traits: list[int], sizes: list[int]) -> list[int]:
    """Find the columns of groups and outcomes among the `traits`, or ask. Returns those that may hold the outcomes.

    The outcomes are in the column that is named or has a known header, or else in the only one left.
    """
    table, how, found = interview.table, interview.how, interview.found
    if "outcome" in found:
        find_group(interview, traits)
        return [found["outcome"]]
    few = [at for at in traits if _has_outcomes(table, at)]
    # A table that looks like rows of counts gets the question for those. This changes only the question.
    has_flags = any(spelling.truth(value) for at in {*few} - {*sizes} for value in table.sampled[at])
    if (len(sizes) > 1 and not has_flags and not how.success) if few else len(traits) + ("count" in found) > 1:
        ask_for_counts(interview)
    find_group(interview, traits if len(traits) > 1 else [])
    few, traits = ([at for at in each if at != found.get("group")] for each in (few, traits))
    if len(traits) == len(few) == 1 and not role_of(table.header[few[0]]):
        found["outcome"] = few[0]
        return few
    interview.ask("outcome_column", [*(few or traits), "none"])
    if how.success is None:
        interview.ask("success")
    interview.ask("missing", optional=True)
    return few


def _ask_if_rows_are_counted(interview: Interview, sizes: list[int]) -> None:
    """Ask whether a row is one subject or as many as one of the `sizes` says, and whether to add frequencies up."""
    table, how, found = interview.table, interview.how, interview.found
    # A table in which no group and outcome comes twice is never taken for subjects unasked.
    is_known, has_repeats = not interview.needed.keys() & {"group_column", "outcome_column"}, True
    if is_known and len(table.rows) <= len(table.sample):
        keys = [
            map(meaning, table.column(found[name]))
            for name in ("outcome", "group", "look" if "count" in found else "")
            if name in found
        ]
        cells = set(zip(*keys, strict=True))
        has_repeats = len(cells) < len(table.rows)
        # With one row to a group, a 0 or a 1 beside a size may as well be a number of successes.
        if "count" in found and len(cells) > len({cell[1:] for cell in cells}) and (how.rows or not has_repeats):
            return
    if "count" not in how.columns and "id" not in found and (sizes or not has_repeats):
        why = (
            "A row may stand for many subjects. Frequencies must count each subject in just one row: if the rows are "
            f"measures, such as visitors and orders, name them in {option('columns', COUNT_COLUMNS)}. "
            "If the figures are percentages, type the counts instead."
        )
        interview.ask("count_column", [*(sizes or whole_columns(table, interview.others)), "none"], why)
    if has_repeats and ("count" in found or "count_column" in interview.needed):
        ask_for_rows(interview, ["sum"], optional=not (is_known and "count" in found))


def _ask_if_subjects_repeat(interview: Interview, ids: list[int], traits: list[int]) -> None:
    """Ask how to count subjects whose ID comes twice. With no `ids`, a trait that keeps to its groups may be one."""
    table, group = interview.table, interview.found.get("group")
    if not ids and "group_column" in interview.needed:
        interview.ask("id_column", optional=True)
    for at in ids or [at for at in traits if group not in (None, at) and guards.is_nested(table, at, group or 0)]:
        cells = table.ids(at)
        # Sorting numbers is several times quicker than hashing them.
        ordered = np.sort(cells.to_numpy() if cells.dtype.kind == "i" else cells.factorize()[0])
        if repeats := (ordered[1:] == ordered[:-1]).sum():
            first, second = cells.index[cells == cells[cells.duplicated()].iloc[0]][:2]
            why = (
                f"{table.names[at]!r} is the same on lines {first} and {second} (repeats in all: {repeats:,}). "
                f"To keep only one visit, give {option('where', FILTER)} in place of {option('id_column')}."
            )
            interview.ask("id_column", [at, "none"], why)


def _drop_unplaced(table: Table, at: int, group: int | None) -> None:
    """Leave out the rows that have no ID, and those of subjects who are seen in two groups."""
    table.drop(~table.rows.isin(table.ids(at).index), "with no ID")
    if group is not None:
        names = table.column(group).map(lambda name: fold(name) if is_group(name) else None, None)
        groups = pd.Series(names, table.rows).groupby(table.ids(at), observed=True).transform("nunique")
        table.drop(groups.to_numpy() > 1, "of subjects seen in two groups")
    table.require_rows()


def _once_each(interview: Interview, won: Mask) -> Integers:
    """A success on the row of each subject's first success, and a trial on its first row."""
    table, found = interview.table, interview.found
    looks = (
        look_of_rows(table, found["look"], table.column(found.get("group", found["look"])).codes)[0]
        if "look" in found
        else won * 0
    )
    rows = pd.DataFrame({"id": table.ids(found["id"]), "won": won}).iloc[np.argsort(looks, kind="stable")]
    first, first_alike = (~rows.duplicated(columns).sort_index() for columns in (["id"], ["id", "won"]))
    if repeats := (~first).sum():
        table.left_out["that repeat a subject"] = repeats
    return np.array([first_alike & won, first], np.int8)
