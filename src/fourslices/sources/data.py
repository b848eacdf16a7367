"""One comparison's counts, from data in the shape that people have them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from fourslices.errors import InputError, listed
from fourslices.files import Where
from fourslices.sources.columns import COMPARISON, has_counts, locate
from fourslices.sources.subjects import tally_subjects
from fourslices.sources.table import Table, as_text, fold, from_frame, plain, read_table
from fourslices.sources.tallies import TOTALS, Tally, per_group, two_by_two
from fourslices.study.options import with_options
from fourslices.study.spec import GROUPS, Study, printable

_NAMES: dict[str, tuple[str, ...]] = {
    "group": ("arm", "variant", "version", "treatment", "condition", "rx"),
    "outcome": ("result", "response", "converted"),
    "count": (),
    "successes": ("events", "conversions"),
    "trials": (*TOTALS, "visitors", "users", "participants", "patients"),
    "failures": (),
    **dict.fromkeys(COMPARISON, ()),
}
_ROLES = {"treatment": {"treatment", "treated", "experimental", "intervention"}, "control": {"control", "placebo"}}


@dataclass(frozen=True)
class Reading:
    """How to read the data. `columns` maps our names to headers, and `labels` picks each group by its role."""

    columns: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, str] = field(default_factory=dict)
    success: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None


def read_data(
    data: Where | pd.DataFrame,
    *,
    treatment_label: str | None = None,
    control_label: str | None = None,
    group_column: str | None = None,
    outcome_column: str | None = None,
    count_column: str | None = None,
    success: object = None,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, object] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    study: Study | None = None,
) -> Study:
    """Count a file's or a DataFrame's rows. The study's `source` says what was read; `study` gives the settings."""

    def given(**values: Any) -> dict[str, str]:
        return {key: as_text(value) for key, value in values.items() if value is not None}

    labels = given(treatment=treatment_label, control=control_label)
    if study and not labels:
        labels = {role: study.groups[role].label for role in GROUPS if study.groups[role].label != role.title()}
    mapped = {**(columns or {}), **given(group=group_column, outcome=outcome_column, count=count_column)}
    how = Reading(mapped, given(**(where or {})), given(success=success).get("success"), labels, sheet, encoding)
    counts = read_counts(data if isinstance(data, pd.DataFrame) else Path(data), how)
    try:
        return with_options(study, counts)
    except InputError as error:
        raise InputError(f"{error} {counts['source']}") from None


def read_counts(data: Path | pd.DataFrame, how: Reading) -> dict[str, Any]:
    """Study options: the counts, the labels, and a `source` that says what was read."""
    known = [*_NAMES, *(other for others in _NAMES.values() for other in others), *how.columns.values(), *how.where]
    table = (
        from_frame(data)
        if isinstance(data, pd.DataFrame)
        else read_table(data, known, sheet=how.sheet, encoding=how.encoding)
    )
    dropped = table.keep(how.where)
    if not len(table.rows):
        raise InputError(f"{table.name} has a header but no rows.")
    tally = _tally(table, how)
    picked = _pick(table, tally, how.labels)
    left_out = {"that --where excludes": dropped, **tally.left_out}
    left_out["in other groups"] = sum(rows for name, rows in tally.rows.items() if name not in picked.values())
    options: dict[str, Any] = {}
    said = []
    for role, name in picked.items():
        counts = tally.counts[name]
        options |= {f"{role}_{key}": value for key, value in counts.items()}
        options[f"{role}_label"] = printable(name)[:60]
        said.append(
            f"The {role} is {name!r}: {counts['successes']:,} of {counts.get('trials', sum(counts.values())):,}."
        )
    reasons = ", ".join(f"{rows:,} {why}" for why, rows in left_out.items() if rows) or "none"
    chosen = "".join(f", where {header} is {value}" for header, value in how.where.items())
    source = (
        f"Read from {table.name} as {tally.shape}{chosen}. A success is {tally.success}. "
        f"{' '.join(said)} Rows left out: {reasons}."
    )
    return options | {"source": printable(source)[:1000]}


def _tally(table: Table, how: Reading) -> Tally:
    told = {plain(name): header for name, header in how.columns.items()}
    unweighted = told.get("count") == "none"
    found = locate(table, _NAMES, {name: header for name, header in told.items() if name != "count" or not unweighted})
    if unweighted:
        found["count"] = -1
    elif "count" not in told:
        found.pop("count", None)
    if all(has_counts(found, f"{role}_") for role in GROUPS):
        return _one_comparison(table, found, how.labels)
    if not told.keys() & {"outcome", "count"}:
        if has_counts(found) and (
            how.success is None or "successes" in told or table.find(how.success) == found["successes"]
        ):
            return per_group(table, found, how.labels.values())
        if told.keys() & {"successes", "trials", "failures"} or "successes" in found:
            raise InputError(
                f"{table.name} has the columns {table.headers}. "
                "Say which holds the successes, and which the trials or the "
                "failures: --columns successes=HEADER,trials=HEADER or --columns successes=HEADER,failures=HEADER."
            )
        if tally := two_by_two(table, how.success, found.get("outcome")):
            return tally
    return tally_subjects(table, found, how.success, how.labels.values())


def _one_comparison(table: Table, found: Mapping[str, int], labels: Mapping[str, str]) -> Tally:
    if len(table.rows) > 1:
        raise InputError(
            f"{table.name} has {len(table.rows):,} comparisons. "
            "Pick one with --where COLUMN=VALUE, or run them all with batch."
        )
    mark = table.decimal_mark(found[name] for name in COMPARISON if name in found)
    counts = {
        labels.get(role, role.title()): {
            name.removeprefix(f"{role}_"): int(table.counts(at, mark).iloc[0])
            for name, at in found.items()
            if name.startswith(f"{role}_")
        }
        for role in GROUPS
    }
    return Tally(
        "one comparison",
        f"counted in {table.header[found['treatment_successes']]!r} and {table.header[found['control_successes']]!r}",
        counts,
    )


def _pick(table: Table, tally: Tally, labels: Mapping[str, str]) -> dict[str, str]:
    """A group's role comes from the user, from a name that says it, or from being the only other group."""
    names = list(tally.counts)
    picked = {}
    for role, label in labels.items():
        picked[role] = next((name for name in names if fold(name) == fold(label)), "")
        if not picked[role]:
            raise InputError(
                f"the {role}'s label is {label!r}, but the groups in {table.name} are "
                f"{listed(names) or 'missing'}. Give one of them as --{role}-label."
            )
    for role, words in _ROLES.items():
        fits = [name for name in names if plain(name).lstrip("0123456789_") in words and name not in picked.values()]
        if role not in picked and len(fits) == 1 and (len(names) == 2 or labels):
            picked[role] = fits[0]
    if len(picked) == 1 and len(names) == 2:
        picked[GROUPS["treatment" in picked]] = next(name for name in names if name not in picked.values())
    if len(set(picked.values())) < 2:
        fix = (
            "Say which to compare with --treatment-label NAME and --control-label NAME."
            if len(names) > 1
            else "Two are needed."
        )
        raise InputError(f"the groups in {table.name} are {listed(names) or 'missing'}. {fix}")
    return {role: picked[role] for role in GROUPS}
