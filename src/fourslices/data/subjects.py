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
    """Count the rows, or their frequencies."""
    table, how, found = interview.table, interview.how, interview.found
    if (
        "outcome" in found.keys() - how.columns
        and not (how.success or how.missing)
        and not _could_be_outcomes(table, found["outcome"])
    ):
        del found["outcome"]
    ids = guards.id_columns(table, interview.others)
    traits = [at for at in interview.others if at not in ids and not guards.numbers_rows(table, at)]
    sizes = [found["count"]] if "count" in found else guards.count_columns(table, interview.others, ids)
    few = [at for at in traits if _could_be_outcomes(table, at)]
    # Which shape is asked about first changes only the question.
    has_flags = any(isinstance(meaning(value), bool) for at in {*few} - {*sizes} for value in table.sampled[at])
    is_short = len(table.sample) <= FEW and len(traits) > 1
    is_counted = (len(sizes) > 1 and not has_flags) if few else is_short or len(whole_columns(table, traits)) > 1
    if is_counted and "outcome" not in found and not (few and how.success):
        ask_for_counts(interview)
    find_group(interview, traits if len(traits) > 1 or "outcome" in found else [])
    _find_outcome(interview, [at for at in traits if at != found.get("group")], few)

    if "count" in found:
        drop_subtotals(interview)
    if "count" in found or ("group" in found and table.where(found["group"], bool).mean() < 0.6):
        require_names(interview, [found["count"]] if "count" in found else [])
    if "id" in found:
        _drop_unplaced(table, found["id"], found.get("group"))
    groups, wins, losses = keep_groups(interview), list[str](), list[str]()
    if (outcome := found.get("outcome")) is not None:
        wins, losses = split(interview, table.stored(outcome).unique().tolist(), f"the column {table.names[outcome]!r}")
        if not interview.needed:
            table.drop(~table.where(outcome, {*wins, *losses}.__contains__), "with no outcome")
    _ask_if_rows_are_counted(interview, [at for at in sizes if at not in (outcome, found.get("group"))])
    if "id" not in how.columns and "count" not in found:
        _ask_if_subjects_repeat(interview, ids, traits)
    # Only the user can say whether the rows beside 'orders' are those who did not order, or all who came.
    worded = [at for at in (few if outcome is None else [outcome]) if at not in (*sizes, found.get("group"))]
    names = [value for at in worded for value in table.sampled[at]]
    may_be_measures = bool(sizes and names) and not (
        how.against or how.denies("count") or any(map(spelling.truth, names)) or table.find("outcome") in worded
    )
    if may_be_measures and "success" in interview.needed:
        for name in interview.needed.keys() & {"outcome_column", "success", "missing"}:
            interview.optional[name] = interview.needed.pop(name)
        interview.ask("columns", names, _measures())
    if interview.needed or outcome is None:
        raise interview.error()

    won, shape = table.where(outcome, wins.__contains__), "a row per subject"
    are_trials = how.against and how.against[0] == "trials"
    counts: Integers = np.array([won, ~won if are_trials else won | True], np.int8)
    if "count" in found:
        shape, counts = f"frequencies in {table.names[found['count']]!r}", counts * table.counts([found["count"]])[0]
        how.refuse("id", *["rows"] * (how.rows == "last"), shape=shape)
    else:
        how.refuse("rows", shape=shape)
    if "id" in found:
        shape, counts = f"a subject for each {table.names[found['id']]!r}", _once_each(interview, won)
    other = "a trial" if are_trials else "a failure"
    success = f"{listed(wins) or 'absent'} in {table.names[outcome]!r}, and {other} {listed(losses) or 'absent'}"
    tally = add_up(interview, groups, counts, shape, success)
    if may_be_measures and how.missing != () and (2 * tally.totals[0] <= tally.totals[1]).all():
        interview.ask("columns", [*wins, *losses], _measures())
        raise interview.error()
    return tally


def _measures() -> str:
    return (
        f"Name the rows of successes, and the rows that they are set against: failures=NAME if no subject is in both, "
        f"as with died and lived; trials=NAME if those include the successes, as visitors do buyers. For more than two "
        f"outcomes, with each subject in just one, give {option('success')} and {option('missing', 'none')} instead."
    )


def _could_be_outcomes(table: Table, at: int) -> bool:
    """Whether a column has few values, which are yes and no, are words, or mostly repeat."""
    values = table.sampled[at]
    are_figures = any(value[0].isdigit() and not isinstance(meaning(value), bool) for value in values)
    return len(values) <= min(
        FEW, len(table.sample) / 2 if are_figures else len(table.sample) - (not any(map(spelling.truth, values)))
    )


def _find_outcome(interview: Interview, traits: list[int], few: list[int]) -> None:
    """Find the column of outcomes, or ask for it.

    It is the one that is named or has a known header, the only one left, or the only one that holds the success.
    """
    table, how = interview.table, interview.how
    if "outcome" in interview.found:
        return
    few, word = [at for at in few if at in traits], meaning(how.success or "yes")
    table.load_more(few)
    holding = [at for at in few if isinstance(word, str) and word in map(meaning, table.values(at))]
    if len(holding) == 1 or (len(traits) == len(few) == 1 and not role_of(table.header[few[0]])):
        interview.found["outcome"] = (holding or few)[0]
        return
    choices = holding or [at for at in few if len(table.values(at)) > 1] or traits
    interview.ask("outcome_column", [*choices, "none"])
    if how.success is None:
        interview.ask("success")
    if how.missing is None and not (few and {len(table.values(at)) for at in choices} == {2}):
        why = f"A column of more than two outcomes needs {option('missing')}, unless the others are blank or NA."
        interview.ask("missing", why=why, optional=True)


def _ask_if_rows_are_counted(interview: Interview, sizes: list[int]) -> None:
    """Ask whether a row is one subject or as many as one of the `sizes` says, and whether to add frequencies up."""
    table, how, found = interview.table, interview.how, interview.found
    is_known, has_twins = not interview.needed.keys() & {"group_column", "outcome_column"}, True
    if is_known and len(table.rows) <= len(table.sample):
        keys = [
            map(meaning, table.column(found[name]))
            for name in ("outcome", "group", "look" if "count" in found else "")
            if name in found
        ]
        cells = set(zip(*keys, strict=True))
        has_twins = len(cells) < len(table.rows)
        # With one row to a group, a 0 or a 1 beside a size may as well be a number of successes.
        if "count" in found and len(cells) > len({cell[1:] for cell in cells}) and (how.rows or not has_twins):
            return
    if "count" not in how.columns and "id" not in found and (sizes or not has_twins):
        why = (
            "A row may stand for many subjects. Frequencies must count each subject in just one row: if the rows are "
            f"measures, such as visitors and orders, name them in {option('columns', COUNT_COLUMNS)}. "
            "If the figures are percentages, type the counts instead."
        )
        interview.ask("count_column", [*(sizes or whole_columns(table, interview.others)), "none"], why)
    if has_twins and ("count" in found or "count_column" in interview.needed):
        ask_for_rows(interview, ["sum"], optional=not (is_known and "count" in found))


def _ask_if_subjects_repeat(interview: Interview, ids: list[int], traits: list[int]) -> None:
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
    table.keep({})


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
