"""Data with counts in each row: one group's, or both groups' side by side."""

from typing import NoReturn

import numpy as np

from fourslices.data.asking import Interview
from fourslices.data.cells import is_missing, is_total
from fourslices.data.columns import of_counts
from fourslices.data.groups import find_group, keep_groups, role_of
from fourslices.data.outcomes import meaning
from fourslices.data.totals import Tally, add_up, ask_for_rows, drop_subtotals, require_names, row_counts
from fourslices.errors import option

_LOOSE = {"events", "n", "total"}
"""Headers that another column of counts could rival, as 'analysed' does 'n'."""


def tally_per_group(interview: Interview) -> Tally:
    """Count rows of successes, with trials or failures."""
    table, how, found = interview.table, interview.how, interview.found
    how.refuse("outcome", "count", "id", "missing", shape="rows of counts")
    if how.success and table.find(how.success) != found["successes"]:
        how.refuse("success", shape="rows of counts")
    # A day or a site is shared between the groups, and counts are not.
    has_rivals = any(each.is_whole and 1.5 * len(each.seen) > table.height for each in interview.others)
    if has_rivals and "group" in found and any(found[name].key in _LOOSE for name in found.keys() - how.columns):
        ask_for_counts(interview)
    return _tally(interview, _groups(interview))


def tally_comparison(interview: Interview) -> Tally:
    """Count a row of a batch table, or the days of one comparison."""
    how = interview.how
    how.refuse("group", "outcome", "count", "id", "success", "missing", shape="a row per comparison")
    _tidy(interview)
    if len(interview.table.rows) > 1:
        ask_for_rows(interview, ["sum", "last"])
    return _tally(interview, [how.labels.get(role, role.title()) for role in ("control", "treatment")])


def tally_two_by_two(interview: Interview) -> Tally:
    """Count a table with a column for each of two outcomes, or ask.

    The column beside the successes is taken for failures only if a total or its header shows that it is not the trials.
    """
    table, how = interview.table, interview.how
    body = [each for each in interview.others if each.is_whole and each.header]
    totals = [each for each in body if is_total(each.header)]
    outcomes = {meaning(each.header): each for each in body if each not in totals and not is_missing(each.header)}
    successes = outcomes.pop(meaning(how.success or "yes"), None)
    is_flag = outcomes.keys() <= {True, False} and not table.find("n")
    if not successes or len(outcomes) != 1 or not (totals or is_flag):
        ask_for_counts(interview)
    interview.found |= {"successes": successes, "failures": outcomes.popitem()[1]}
    # A pivot table leaves a zero empty, and its totals show that.
    blank = "0" if totals else ""
    whole = np.sum(table.counts([each for each in body if each not in totals], blank), axis=0)
    for total in table.counts(totals, blank):
        table.refuse(total != whole, "the outcomes do not add up to the total. Make them agree.")
    if (abs(whole[:2] - 100) < 2).all():
        interview.ask("columns", body, "The groups add up to 100. If these are percentages, type the counts instead.")
    return _tally(interview, _groups(interview), blank)


def ask_for_counts(interview: Interview) -> NoReturn:
    """Ask which columns, or rows, hold the successes and trials, and whatever else rows of counts need."""
    interview.found = {name: column for name, column in interview.found.items() if name in ("group", "look")}
    _groups(interview)
    interview.ask("columns", (each for each in interview.others if each.is_whole))
    if "group" not in interview.found and (side := interview.table.columns[0]).has_few:
        why = (
            f"If the groups run across the top, give {option('columns')} the names of rows, "
            f"take the labels from the headers, and leave out {option('group_column')}."
        )
        interview.ask("columns", side.seen, why)
    raise interview.error()


def _tidy(interview: Interview) -> None:
    """Leave out subtotals, and rows that have none of their counts, as for a day with no record."""
    table, found = interview.table, interview.found
    if counts := of_counts(found).values():
        table.drop(np.all([each.where(is_missing) for each in counts], axis=0), "with no counts")
    drop_subtotals(interview)
    if counts:
        require_names(table, found.get("group"), counts)


def _groups(interview: Interview) -> list[str]:
    """Find the groups, and leave only their rows. With no known header, a value such as 'control' shows the column."""
    table, how, others = interview.table, interview.how, interview.others
    with_roles = [each for each in others if any(map(role_of, each.seen))]
    if "group" not in how.columns and len(with_roles) == 1:
        interview.found.setdefault("group", with_roles[0])
    # One row for each day is one proportion, if the user has said how to take the rows.
    is_series = how.rows and not how.labels
    find_group(interview, [each for each in others if not is_series or len(each.seen) < table.height])
    _tidy(interview)
    groups = keep_groups(interview)
    if len(table.rows) > len(groups):
        ask_for_rows(interview, ["sum", "last"], optional="group_column" in interview.needed)
    return groups


def _tally(interview: Interview, groups: list[str], blank: str = "") -> Tally:
    interview.settle()
    columns = ", ".join(f"{name} in {column}" for name, column in of_counts(interview.found).items())
    description, counts = f"rows of counts, with {columns}", row_counts(interview.table, interview.found, blank)
    if len(counts) == 1:
        return add_up(interview, groups, counts[0], description)
    control, treatment = (add_up(interview, [""], each, description) for each in counts)
    return treatment._replace(groups=groups, totals=np.dstack([control.totals, treatment.totals]))
