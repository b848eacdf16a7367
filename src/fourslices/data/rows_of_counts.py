"""Data with a group's counts in a row: successes and trials, or a column for each outcome."""

from collections.abc import Iterable
from typing import NoReturn

import numpy as np

from fourslices.data.asking import Interview
from fourslices.data.cells import Integers, header_key, is_missing, is_total
from fourslices.data.columns import COUNTS, whole_columns
from fourslices.data.groups import find_group, keep_groups, role_of
from fourslices.data.outcomes import meaning, split
from fourslices.data.table import FEW, Table
from fourslices.data.totals import Tally, add_up, ask_for_rows, drop_subtotals, require_names
from fourslices.errors import InputError, listed, option
from fourslices.study import spelling

_LOOSE = {"events", "n", "total"}
"""Headers that another column of counts could rival, as 'analysed' does 'n'."""


def tally_per_group(interview: Interview) -> Tally:
    """Count rows of successes, with trials or failures."""
    table, how, found = interview.table, interview.how, interview.found
    how.refuse("outcome", "count", "id", "missing", shape="rows of counts")
    if how.success is not None and table.find(how.success) != found["successes"]:
        how.refuse("success", shape="rows of counts")
    # A day or a site is shared between the groups, and counts are not.
    rivals = [at for at in whole_columns(table, interview.others) if 1.5 * len(table.sampled[at]) > len(table.sample)]
    if (
        rivals
        and "group" in found
        and _LOOSE & {header_key(table.header[found[key]]) for key in found.keys() - how.columns}
    ):
        ask_for_counts(interview)
    groups = _groups(interview)
    columns = " and ".join(f"{key} in {table.names[found[key]]!r}" for key in COUNTS[1:] if key in found)
    success = f"counted in {table.names[found['successes']]!r}"
    return add_up(interview, groups, _counts(interview), f"rows of counts, with {columns}", success)


def tally_comparison(interview: Interview) -> Tally:
    """Count a row of a batch table, or the days of one comparison."""
    table, how, shape = interview.table, interview.how, "a row per comparison"
    how.refuse("group", "outcome", "count", "id", "success", "missing", shape=shape)
    drop_subtotals(interview)
    drop_uncounted(table, [at for name, at in interview.found.items() if name != "look"])
    if len(table.rows) > 1:
        ask_for_rows(interview, ["sum", "last"], optional=False)
    roles = "control", "treatment"
    success = f"counted in {listed(table.names[interview.found[f'{role}_successes']] for role in roles)}"
    control, treatment = (add_up(interview, [""], _counts(interview, f"{role}_"), shape, success) for role in roles)
    groups = [how.labels.get(role, role.title()) for role in roles]
    return treatment._replace(groups=groups, totals=np.dstack([control.totals, treatment.totals]))


def names_outcomes(names: Iterable[str], success: str | None) -> bool:
    """Whether these headers, or names of rows, include the success, or else both a yes and a no."""
    return set(map(meaning, names)) >= ({True, False} if success is None else {meaning(success)})


def tally_cross_table(interview: Interview) -> Tally:
    """Count a table with a column for each outcome.

    A column beside the successes is taken for failures only if its header, a total or its size shows that it cannot
    be the trials.
    """
    table, how, shape = interview.table, interview.how, "a table of groups by outcomes"
    body = {table.header[at]: at for at in whole_columns(table, interview.others) if table.header[at]}
    sizes = [name for name in body if is_total(name) or header_key(name) == "trials"]
    parts = [name for name in body if name not in sizes]
    if not names_outcomes(parts, how.success or "yes") or not (sizes or len(parts) == 2 or how.missing is not None):
        ask_for_counts(interview)
    interview.found |= {f"outcome {name}": at for name, at in body.items()}
    groups = _groups(interview)
    wins, losses = split(interview, parts, "the header")
    # A pivot table leaves a zero empty, and its totals show that.
    counts = dict(zip(body, table.counts(body.values(), blank="0" * bool(sizes)), strict=True))
    successes, failures, whole = (
        sum((counts[name] for name in each), table.rows.to_numpy() * 0) for each in (wins, losses, parts)
    )
    if sizes and len(parts) == 1:
        failures = counts[sizes[0]] - successes
    elif any((counts[name] != whole).any() for name in sizes):
        raise InputError(f"{table.name} has outcomes that do not add up to its totals. Make them agree.")
    is_no = losses and all(spelling.truth(name) is not None and name != "n" for name in map(str.lower, losses))
    if not (sizes or is_no or how.missing is not None or (losses and (failures < successes).any())):
        interview.ask("columns", body.values(), f"{listed(losses)} may be the failures, or the trials.")
    if (abs(whole - 100) < 2).all():
        why = "Each group adds up to 100. If these are percentages, type the counts instead."
        interview.ask("columns", body.values(), why)
    success = f"{listed(wins)}, and a failure {listed(losses) or 'any other'}"
    return add_up(interview, groups, np.array([successes, successes + failures]), shape, success)


def ask_for_counts(interview: Interview) -> NoReturn:
    """Ask which columns hold the successes and trials, and whatever else rows of counts need."""
    interview.found = {name: at for name, at in interview.found.items() if name in ("group", "look")}
    table = interview.table
    interview.ask("columns", whole_columns(table, interview.others))
    if "group" not in interview.found and len(table.rows) <= FEW and not whole_columns(table, [0]):
        why = (
            f"If the groups run across the top, give {option('columns')} the names of rows, "
            f"take the labels from the headers, and leave out {option('group_column')}."
        )
        interview.ask("columns", table.sampled[0], why)
    _groups(interview)
    raise interview.error()


def _groups(interview: Interview) -> list[str]:
    """Find the groups, and leave only their rows. With no known header, a value such as 'control' shows the column."""
    table, how, found, others = interview.table, interview.how, interview.found, interview.others
    with_roles = [at for at in others if any(map(role_of, table.sampled[at]))]
    if "group" not in (*found, *how.columns) and len(with_roles) == 1:
        found["group"] = with_roles[0]
    # One row for each day is one proportion, if the user has said how to take the rows.
    find_group(
        interview, [at for at in others if not how.rows or how.labels or len(table.sampled[at]) < len(table.sample)]
    )
    drop_subtotals(interview)
    if counts := [at for name, at in found.items() if name not in ("group", "look")]:
        drop_uncounted(table, counts)
    if "columns" not in interview.needed:
        require_names(interview, counts)
    groups = keep_groups(interview)
    if len(table.rows) > len(groups):
        ask_for_rows(interview, ["sum", "last"], optional="group_column" in interview.needed)
    if "group_column" in interview.needed:
        raise interview.error()
    return groups


def drop_uncounted(table: Table, counts: list[int]) -> None:
    """Leave out rows that have none of their counts, as for a day with no record."""
    table.drop(np.all([table.where(at, is_missing) for at in counts], axis=0), "with no counts")


def _counts(interview: Interview, prefix: str = "") -> Integers:
    """Each row's successes, and each row's trials."""
    table, columns = (
        interview.table,
        {key: interview.found[prefix + key] for key in COUNTS if prefix + key in interview.found},
    )
    counts = dict(zip(columns, table.counts(columns.values()), strict=True))
    successes = counts["successes"]
    trials = counts["trials"] if "trials" in counts else successes + counts["failures"]
    table.refuse(columns["successes"], successes > trials, "is too large: successes cannot exceed trials.")
    disagree = successes + counts.get("failures", trials - successes) != trials
    table.refuse(columns["successes"], disagree, "and the failures do not add up to the trials. Make them agree.")
    return np.array([successes, trials])
