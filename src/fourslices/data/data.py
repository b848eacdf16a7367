"""One study's counts, from data in the shape that people have them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fourslices.data.cells import as_text, plain
from fourslices.data.columns import COMPARISON, COUNTS, PER_GROUP, has_counts, known_headers, locate
from fourslices.data.cross_table import tally_cross_table
from fourslices.data.per_group import tally_per_group
from fourslices.data.reading import Reading, Tally
from fourslices.data.subjects import columns_to_load, tally_subjects
from fourslices.data.table import Table, open_table
from fourslices.errors import InputError, bad, option
from fourslices.files.writing import Where
from fourslices.study.options import with_options
from fourslices.study.spec import GROUPS, Study, printable

if TYPE_CHECKING:
    import pandas as pd

_NAMES: dict[str, tuple[str, ...]] = {
    **PER_GROUP,
    "outcome": ("result", "response", "converted"),
    **dict.fromkeys(("count", "id", "look", *COMPARISON), ()),
}


def read_data(
    data: "Where | pd.DataFrame",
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
        data: A DataFrame, or the path of a text file (which may be gzipped) or of an .xlsx, .xls or .ods workbook.
        treatment_label: The group that is the treatment. Without it, 3 to 10 groups are all compared.
        control_label: The group that is the control.
        label: The one group to take, for one proportion.
        group_column: The header over the groups, or "none" for one proportion.
        outcome_column: The header over the outcomes.
        count_column: The header over frequencies, or "none" if each row is one subject.
        id_column: Count each of this column's subjects once, as a success if any of its rows is one, and leave out
            those seen in two groups. With "none", every row is counted.
        look_column: Give a look for each of this column's values, such as dates, in order.
        success: The outcome that is a success, unless the outcomes are yes and no.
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
    labels = _texts(treatment=treatment_label, control=control_label, group=label)
    if study and not labels:
        labels = {
            role: group.label for role, group in study.groups.items() if role in GROUPS and group.label != role.title()
        }
    mapped = _texts(**{plain(name): header for name, header in (columns or {}).items()})
    mapped |= _texts(group=group_column, outcome=outcome_column, count=count_column, id=id_column, look=look_column)
    filters = {as_text(header): as_text(value) for header, value in (where or {}).items()}
    how = Reading(mapped, filters, labels, _texts(it=success).get("it"), _missing(missing), rows, sheet, encoding)
    table = table_of(data, known_headers(_NAMES, mapped.values(), filters), how)
    tally = _tally(table, how)
    source = _read_back(table, tally, how)
    options = _as_options(tally) | {"source": source}
    try:
        return with_options(study, options)
    except InputError as error:
        raise InputError(f"{error} {source}") from None


def _texts(**values: object) -> dict[str, str]:
    return {key: as_text(value) for key, value in values.items() if value is not None}


def _missing(values: str | Iterable[object] | None) -> tuple[str, ...] | None:
    if values is None:
        return None
    if isinstance(values, str):
        return () if values == "none" else tuple(map(str.strip, values.split(",")))
    return tuple(map(as_text, values if isinstance(values, Iterable) else [values]))


def table_of(data: "Where | pd.DataFrame", known: list[str], how: Reading) -> Table:
    if isinstance(data, str | os.PathLike):
        return open_table(Path(data), known, how.sheet, how.encoding)
    import pandas as pd

    from fourslices.data.frames import from_frame

    if not isinstance(data, pd.DataFrame):
        raise bad("the table", data, "give a DataFrame, or the path of a file.")
    how.refuse("sheet", "encoding", shape="a DataFrame")
    return from_frame(data)


def _tally(table: Table, how: Reading) -> Tally:
    found = locate(table, _NAMES, how.columns)
    # These are never taken from a header alone.
    found = {name: at for name, at in found.items() if name in how.columns or name not in ("count", "id", "look")}
    is_one_comparison = all(has_counts(found, f"{role}_") for role in GROUPS)
    says_counts = bool(how.columns.keys() & COUNTS)
    says_subjects = bool(how.columns.keys() & {"outcome", "count"})
    if says_counts:
        how.refuse("outcome", "count", shape="a table of successes and trials")
    names_successes = how.success is None or table.find(how.success) == found.get("successes")
    is_per_group = has_counts(found) and (says_counts or (not says_subjects and names_successes))
    if is_per_group:
        found.pop("outcome", None)
    elif not is_one_comparison:
        if says_counts or ("successes" in found and "outcome" not in found and not says_subjects):
            raise InputError(
                f"{table.name} has the columns {table.headers}. Say which hold the counts: "
                f"{option('columns', {'successes': 'HEADER', 'trials': 'HEADER'})} (failures may replace trials). "
                "If a row is a subject, say which holds the outcome with --outcome-column HEADER."
            )
        found = {name: at for name, at in found.items() if name not in (*COUNTS, *COMPARISON)}
    columns, ids = ([*found.values()], []) if is_per_group or is_one_comparison else columns_to_load(table, found, how)
    table.load([*columns, *(table.need(header, "--where") for header in how.where)], ids)
    table.drop_notes()
    table.require_whole_rows()
    if not len(table.rows):
        raise InputError(f"{table.name} has a header but no rows.")
    table.keep(how.where)
    if is_one_comparison:
        return _one_comparison(table, found, how)
    if is_per_group:
        return tally_per_group(table, found, how)
    return (None if says_subjects else tally_cross_table(table, found, how)) or tally_subjects(table, found, how)


def _one_comparison(table: Table, found: Mapping[str, int], how: Reading) -> Tally:
    shape = "a row per comparison"
    how.refuse("group", "outcome", "count", "id", "success", "missing", shape=shape)
    if len(table.rows) > 1 and not how.rows:
        raise InputError(
            f"{table.name} has {len(table.rows):,} comparisons. Pick one with --where COLUMN=VALUE, or run "
            "them all as a batch. "
            f"If they are days of one, give {option('rows', 'sum')}, or {option('rows', 'last')} for running totals."
        )
    rest = {name: at for name, at in found.items() if name == "look"}
    roles = GROUPS[::-1]
    each = Reading({"group": "none"}, rows=how.rows)
    control, treatment = (
        tally_per_group(table, rest | {key: found[f"{role}_{key}"] for key in COUNTS if f"{role}_{key}" in found}, each)
        for role in roles
    )
    return Tally(
        shape,
        f"{treatment.success} and {table.header[found['control_successes']]!r}",
        [how.labels.get(role, role.title()) for role in roles],
        np.hstack([control.successes, treatment.successes]),
        np.hstack([control.trials, treatment.trials]),
        control.remark and treatment.remark,
        control.looks,
    )


def _as_options(tally: Tally) -> dict[str, Any]:
    labels = [printable(name)[:60] for name in tally.groups]
    *earlier, last = (
        [f"{part}/{whole}" for part, whole in zip(*look, strict=True)]
        for look in zip(tally.successes.tolist(), tally.trials.tolist(), strict=True)
    )
    options: dict[str, Any] = {}
    if earlier:
        options["look"] = [",".join(reversed(look)) for look in earlier]
        options["look_labels"] = [printable(name)[:60] for name in tally.looks]
    if len(labels) == 1:
        return (
            options
            | {
                "counts": last[0],
            }
            | ({"label": labels[0]} if labels[0] else {})
        )
    if len(labels) == 2:
        return options | {
            "control": last[0],
            "treatment": last[1],
            "control_label": labels[0],
            "treatment_label": labels[1],
        }
    if earlier:
        raise InputError(f"--look-column is for one or two groups, not {len(labels)}. Pick one with --treatment-label.")
    return {"group": [f"{label}={counts}" for label, counts in zip(labels, last, strict=True)]}


def _read_back(table: Table, tally: Tally, how: Reading) -> str:
    counts = [
        f"{successes:,} of {trials:,}" for successes, trials in zip(tally.successes[-1], tally.trials[-1], strict=True)
    ]
    chosen = "".join(f", where {header} is {value}" for header, value in how.where.items())
    said = [f"Read from {table.about} as {tally.shape}{chosen}.", f"A success is {tally.success}."]
    if len(counts) == 1:
        said.append(f"There is one group: {counts[0]}.")
    elif len(counts) == 2:
        said += [f"The {role} is {tally.groups[at]!r}: {counts[at]}." for role, at in zip(GROUPS, (1, 0), strict=True)]
    else:
        groups = "; ".join(f"{name[:30]!r}: {each}" for name, each in zip(tally.groups, counts, strict=True))
        said.append(f"The groups, with the control first, are {groups}.")
    if "look" in how.columns:
        said.append(f"The looks are the {len(tally.trials)} values of {how.columns['look']!r}.")
    said += [left_out(table), tally.remark, _imbalance(tally.trials[-1].tolist())]
    return printable(" ".join(filter(None, said)))[:1000]


def left_out(table: Table) -> str:
    reasons = ", ".join(f"{rows:,} {why}" for why, rows in table.left_out.items() if rows) or "none"
    if table.hidden_rows and (hidden := np.isin(table.rows, list(table.hidden_rows)).sum()):
        return f"Rows left out: {reasons}. Rows hidden in the sheet, as by a filter, are read too: {hidden:,}."
    return f"Rows left out: {reasons}."


def _imbalance(sizes: list[int]) -> str:
    """Near-equal sizes that an even split gives under once in 1,000 times mean that subjects were lost."""
    low, high = min(sizes), max(sizes)
    bar = 3.3 if len(sizes) == 2 else 4.3
    if high < 1.2 * low and high - low > bar * (high + low) ** 0.5:
        return (
            f"If the groups were meant to be equal, {low:,} and {high:,} differ by more than chance allows: "
            "check how subjects were assigned and recorded."
        )
    return ""
