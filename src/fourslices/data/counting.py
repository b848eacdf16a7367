"""One study's counts, from data in the shape that people have them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from fourslices.data import guards
from fourslices.data.asking import OPTIONS, Interview, UnsettledError, overview
from fourslices.data.cells import as_text, fold, is_missing, is_whole, plain
from fourslices.data.columns import (
    COMPARISON,
    COUNTS,
    KNOWN,
    OF_COUNTS,
    PER_SUBJECT,
    given_columns,
    has_comparisons,
    has_counts,
    locate,
)
from fourslices.data.formats import open_tables
from fourslices.data.outcomes import meaning
from fourslices.data.reading import Reading
from fourslices.data.rows_of_counts import (
    ask_for_counts,
    tally_comparison,
    tally_per_group,
    tally_two_by_two,
)
from fourslices.data.subjects import join_subjects, tally_subjects
from fourslices.data.table import FEW, Table, from_frame
from fourslices.data.totals import Tally, as_options, is_sum
from fourslices.errors import InputError, listed, option
from fourslices.files.writing import Where
from fourslices.study import spelling
from fourslices.study.group import GROUPS
from fourslices.study.limits import Options, printable
from fourslices.study.options import with_options
from fourslices.study.spec import Study


def read_data(
    data: Where | pd.DataFrame,
    *,
    treatment_label: str | None = None,
    control_label: str | None = None,
    label: str | None = None,
    group_column: str | None = None,
    outcome_column: str | None = None,
    count_column: str | None = None,
    id_column: str | None = None,
    look_column: str | None = None,
    success: object = None,
    missing: str | Iterable[object] | None = None,
    rows: str | None = None,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, object] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    study: Study | None = None,
) -> Study:
    """Count the rows of a file or a DataFrame. Where more than one reading fits, InputError says what to give.

    Args:
        data: A DataFrame, or the path of a text, spreadsheet, JSON, Stata, SPSS, SAS or Parquet file.
        treatment_label: The group that is the treatment. Without it, 3 to 10 groups are all compared.
        control_label: The group that is the control.
        label: The one group to take, for one proportion.
        group_column: The header over the groups, or "none" for one proportion.
        outcome_column: The header over the outcomes.
        count_column: The header over frequencies, or "none" if each row is one subject.
        id_column: Count each of this column's subjects once, as a success if any of its rows is one, and leave out
            those seen in two groups. With "none", every row is counted.
        look_column: Give a look for each of this column's values, such as dates, in order.
        success: The outcome that is a success, or several with commas, unless the outcomes are yes and no.
        missing: Outcomes to leave out, as in [99, -9]. With "none", every outcome but the success is a failure.
        rows: Where a group has several rows of counts: "sum" adds them up, and "last" takes them as running totals.
        columns: Our names with the table's headers, as in {"successes": "orders", "trials": "users"}.
        where: Keep only the rows with these values, as in {"site": "A"}.
        sheet: The sheet to read, of a workbook with several.
        encoding: A text file's encoding. The default is to detect it.
        study: The settings to lay the counts over.

    Returns:
        A study, whose `source` says what was read and what was left out.
    """
    labels = {"treatment": treatment_label, "control": control_label, "group": label}
    if study and set(labels.values()) == {None}:
        labels = {
            role: each.label for role, each in study.groups.items() if role in GROUPS and each.label != role.title()
        }
    named = {
        "group": group_column,
        "outcome": outcome_column,
        "count": count_column,
        "id": id_column,
        "look": look_column,
    }
    mapped = {**(columns or {}), **{name: header for name, header in named.items() if header is not None}}
    how = Reading(mapped, where or {}, labels, as_text(success) or None, _missing(missing), rows)
    with open_tables(data, [*KNOWN, *how.columns.values(), *how.where], sheet, encoding) as tables:
        table, *more = tables.values()
        if more:
            shown = "\n\n".join(_preview(each, how) for each in tables.values())
            raise UnsettledError(shown, {"sheet": list(tables)}, {name: [] for name in OPTIONS})
        table, how = _by_rows(_with_header(table), how)
        tally = _tally(table, how)
    source = _read_back(table, tally, how)
    if not tally.totals[1, -1].all():
        raise InputError(f"a group has no subjects left to count. {source}")
    try:
        return with_options(study, _as_options(tally) | {"source": source})
    except InputError as error:
        raise InputError(f"{error} {source}") from None


def _preview(table: Table, how: Reading) -> str:
    """One of several tables, with the reasons for whatever it would ask if it were chosen."""
    try:
        _tally(table, how)
    except InputError as error:
        return getattr(error, "shown", "") or overview(table)
    return overview(table)


def _missing(values: str | Iterable[object] | None) -> tuple[str, ...] | None:
    if isinstance(values, str):
        return () if values == "none" else (values, *values.split(","))
    return None if values is None else tuple(map(as_text, values if isinstance(values, Iterable) else [values]))


def _tally(table: Table, how: Reading) -> Tally:
    """Count a table, in the shape that its headers and the options show."""
    given = given_columns(table, how.columns, {*OF_COUNTS, *PER_SUBJECT, "id", "look"})
    found = locate(table, OF_COUNTS, how.columns, given)
    # What the user has named settles the shape. Otherwise the known headers do.
    says_counts = how.columns.keys() & {*COUNTS, *COMPARISON} or how.denies("outcome")
    says_subjects = given.keys() & {"outcome", "count", "id"}
    counts_success = how.success is None or table.find(how.success) == found.get("successes")
    outcomes = {meaning(how.success)} if how.success else {True, False}
    if has_comparisons(found):
        count = tally_comparison
    elif says_counts or (has_counts(found) and counts_success and not says_subjects):
        count = tally_per_group if has_counts(found) else ask_for_counts
    elif not says_subjects and table.height <= 2 * FEW and outcomes <= set(map(meaning, table.header)):
        count, found = tally_two_by_two, {name: each for name, each in found.items() if name not in COUNTS}
    else:
        count, found = tally_subjects, locate(table, PER_SUBJECT, how.columns, given)
    ids = [found["id"]] if "id" in found else guards.id_columns(table.columns)
    filtered = [table.need(header, option("where")) for header in how.where]
    table.load([*(each for name, each in found.items() if name != "id"), *filtered], ids)
    if found.keys() >= {"id", "group", "outcome"}:
        join_subjects(table, found["id"], found["group"], found["outcome"])
    table.keep(how.where)
    interview = Interview(table, how, found)
    tally = count(interview)
    trials = tally.totals[1, -1]
    if len(trials) > 2 and not how.labels and (is_sum(tally.totals[:, -1], -1) or max(trials) > 1.5 * min(trials)):
        why = "One group is much smaller than another, or is the sum of the others, so they are not all ranked unasked."
        interview.ask("treatment_label", tally.groups, why)
        interview.ask("control_label", tally.groups)
    interview.settle()
    return tally


def _with_header(table: Table) -> Table:
    """The table, with its columns numbered if its first row is data: its cells come again below, or are numbers."""
    again = [each.header in each.seen for each in table.columns]
    new = sum(not (each.header in each.seen or spelling.readings(each.header)) for each in table.columns)
    may_have_id = table.height > 2 * FEW and len(again) > 2
    # A long table may have one new cell, which is the first subject's ID.
    if table.line and any(again) and new <= may_have_id and len(KNOWN & {*map(plain, table.header)}) < 2:
        return Table(table.name, table.source, [""] * len(again), table.line - 1)
    return table


def _by_rows(table: Table, how: Reading) -> tuple[Table, Reading]:
    """The table and the reading to use, where the user names rows, and not columns, for the counts.

    If each name comes once, the groups run across the top, and the table is turned. Else the names are outcomes.
    """
    named = {key: how.columns[key] for key in COUNTS if key in how.columns}
    if all(map(table.find, named.values())) or not has_counts(named):
        return table, how
    among = [table.find(how.columns["outcome"])] if how.names("outcome") else table.columns
    sides = [each for each in among if each and {*map(fold, named.values())} <= {*map(fold, each.seen)}]
    if not sides:
        return table, how
    side, *rivals = sides
    if rivals:
        raise InputError(f"several columns hold {listed(named.values())}. Say which, with {option('outcome_column')}.")
    if how.where or sum(not is_missing(text) for text in side.head) > len(side.seen):
        columns = {key: header for key, header in how.columns.items() if key not in named}
        columns["outcome"] = side.name
        # What is left once the successes are taken out is the failures, or else the trials.
        return table, replace(how, columns=columns, success=named.pop("successes"), against=min(named.items()))
    across = [each for each in table.columns if each is not side and any(map(is_whole, each.seen))]
    if not across:
        raise InputError(f"{table.name} has no whole numbers beside {listed(named.values())}. Type the counts instead.")
    cells = pd.DataFrame([[each.name, *each.head] for each in across], columns=["group", *side.head])
    turned = from_frame(f"{table.name} (with its rows as columns)", cells)
    turned.source.separator = table.source.separator
    return turned, replace(how, columns=named | {"group": "group"})


def _as_options(tally: Tally) -> Options:
    """The tally as a study's options."""
    *earlier, last = tally.totals.transpose(1, 2, 0).tolist()
    counts, options = as_options(tally.groups, last)
    if earlier and not counts:
        raise InputError(
            f"{option('look_column')} is for one or two groups. Pick one with {option('treatment_label')}."
        )
    if earlier:
        options["look"] = [look[::-1] for look in earlier]
        options["look_labels"] = [printable(name)[:60] for name in tally.looks]
    return options | counts


def _read_back(table: Table, tally: Tally, how: Reading) -> str:
    """What was read, and what was left out."""
    groups, (successes, trials) = tally.groups, tally.totals[:, -1]
    counts = [f"{part:,} of {whole:,}" for part, whole in zip(successes, trials, strict=True)]
    said = [f"Read from {table.name} as {tally.description}."]
    said += [f"The rows are those where {header} is {value}." for header, value in how.where.items()]
    if len(groups) == 1:
        said.append(f"There is one group: {counts[0]}.")
    elif len(groups) == 2:
        said.append(f"The treatment is {groups[1]!r}: {counts[1]}. The control is {groups[0]!r}: {counts[0]}.")
    else:
        named = "; ".join(f"{name[:30]!r}: {each}" for name, each in zip(groups, counts, strict=True))
        said.append(f"The groups, with the control first, are {named}.")
    if how.names("look"):
        said.append(f"The looks are the {len(tally.looks)} values of {how.columns['look']!r}.")
    said.append(table.what_was_left_out())
    # An even split gives such sizes under once in 1,000 times.
    low, high = min(trials), max(trials)
    if high < 1.2 * low and high - low > (3.3 if len(trials) == 2 else 4.3) * (high + low) ** 0.5:
        said.append(
            f"If the groups were meant to be equal, {low:,} and {high:,} differ by more than chance allows: "
            "check how subjects were assigned and recorded."
        )
    return printable(" ".join(said))[:1000]
