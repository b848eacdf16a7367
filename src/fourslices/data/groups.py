"""Which column names the groups, and which of them are compared."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fourslices.data.cells import Integers, fold, is_missing, is_total, plain, same
from fourslices.data.table import Table
from fourslices.errors import InputError, listed, option
from fourslices.study.extras import MAX_GROUPS

_MOST_NAMES = 10_000
_ROLES = {
    "control": ("control", "controls", "ctrl", "placebo", "original"),
    "treatment": ("treatment", "treated", "experimental", "intervention"),
}
CODE = re.compile(r"-\d+|9{2,}|9+[78]|7{2,}|8{2,}")
"""What statistics packages put for a missing value."""


@dataclass(frozen=True)
class Grouping:
    names: list[str]
    """The groups that are compared, with the control first."""
    places: Integers
    """Each row's place among them. Other groups have later places, and a row with no group has -1."""


def role_of(name: str) -> str | None:
    word = plain(name).lstrip("0123456789_").removesuffix("_group").removesuffix("_arm")
    return next((role for role, words in _ROLES.items() if word in words), None)


def holding_groups(table: Table, columns: Collection[int], labels: Collection[str]) -> list[int]:
    """Those of the columns that hold the labels or, with none given, a word such as 'control'."""
    table.load(columns)
    if labels:
        return [at for at in columns if set(map(fold, labels)) <= set(map(fold, table.column(at).values))]
    return [at for at in columns if any(map(role_of, table.column(at).values))]


def require_sole_group(table: Table, at: int, labels: Collection[str]) -> None:
    """A header such as 'version' does not settle it where another column holds the labels, or 'control'."""

    def holds(values: set[str]) -> bool:
        return set(map(fold, labels)) <= set(map(fold, values)) if labels else "control" in map(role_of, values)

    rivals = [other for other, values in enumerate(table.sampled) if len(values) <= MAX_GROUPS and holds(values)]
    if rivals and at not in rivals and not holding_groups(table, [at], labels):
        raise which_column(table, [*rivals, at])


def which_column(table: Table, columns: Collection[int], more: str = "") -> InputError:
    choices = [option("group_column", table.header[at]) for at in list(columns)[:6] if table.header[at]]
    return InputError(
        f"{table.name} has the columns {table.headers}. Say which names the groups: "
        f"{' or '.join(choices) or '--group-column HEADER'}. For one proportion, give {option('group_column', 'none')}."
        f" {more}".rstrip()
    )


def group_rows(table: Table, at: int | None, labels: Mapping[str, str], *, are_subjects: bool) -> Grouping:
    if at is None:
        if labels.keys() & _ROLES:
            raise which_column(table, ())
        return Grouping([labels.get("group", "")], np.zeros(len(table.rows), np.int8))
    column = table.stored(at)
    if len(column.values) > _MOST_NAMES:
        raise InputError(
            f"{table.name} has {len(column.values):,} values in {table.header[at]!r}, which are too many to be groups. "
            "Name the right column with --group-column HEADER, or keep fewer rows with --where COLUMN=VALUE."
        )
    sizes = np.bincount(column.codes, minlength=len(column.values))
    spellings: dict[str, str] = {}
    for place in np.argsort(-sizes, kind="stable").tolist():
        spellings.setdefault(fold(column.values[place]), column.values[place])
    labelled = set(map(fold, labels.values()))
    names = [
        spellings[key]
        for key in dict.fromkeys(map(fold, column.values))
        if key in labelled or not (is_missing(key.upper()) or is_total(key))
    ]
    # The order of subjects means nothing.
    chosen = choose(table.name, sorted(names, key=plain) if are_subjects else names, labels)
    order = {key: place for place, key in enumerate(dict.fromkeys(map(fold, [*chosen, *names])))}
    places = np.array([order.get(fold(value), -1) for value in column.values], np.min_scalar_type(-1 - len(order)))
    places = places.take(column.codes)
    return Grouping(chosen, places)


def choose(where: str, names: Sequence[str], labels: Mapping[str, str]) -> list[str]:
    """A group's role comes from the user, from a name that says it, or from being the only other group."""
    picked = {}
    for role, label in labels.items():
        picked[role] = next((name for name in names if same(name, label)), "")
        if not picked[role]:
            flag = "--label" if role == "group" else f"--{role}-label"
            raise InputError(f"{flag} is {label!r}, but the groups in {where} are {listed(names) or 'missing'}.")
    if "group" in picked or (len(names) == 1 and not picked and not role_of(names[0])):
        return [picked.get("group", names[0])]
    for role in _ROLES:
        fits = [name for name in names if role_of(name) == role and name not in picked.values()]
        if role not in picked and len(fits) == 1:
            picked[role] = fits[0]
    if 2 < len(names) <= MAX_GROUPS and "treatment" not in labels:
        return list(dict.fromkeys([picked.get("control", names[0]), *names]))
    if len(picked) == 1 and len(names) == 2:
        other = next(name for name in names if name not in picked.values())
        picked = dict.fromkeys(_ROLES, other) | picked
    if len(set(picked.values())) == 2 and (len(names) == 2 or "treatment" in labels):
        return [picked["control"], picked["treatment"]]
    fix = "Say which two to compare with --treatment-label NAME and --control-label NAME."
    if len(names) < 2:
        fix = "Two are needed for a comparison. For one proportion, name it with --label NAME."
    raise InputError(f"the groups in {where} are {listed(names) or 'missing'}. {fix}")


def refuse_slips(table: Table, at: int | None, grouping: Grouping) -> None:
    """Among rows of subjects or frequencies, a misspelling or a code is not taken for one more group."""
    names = grouping.names
    if at is None or len(names) < 3:
        return
    sizes = np.bincount(grouping.places[grouping.places >= 0])
    # A group of frequencies that a slip has split leaves two with one row each.
    least = 1 if (sizes == 1).sum() > 1 else min(2, sizes.max() / 5)
    odd = [name for name, size in zip(names, sizes, strict=True) if CODE.fullmatch(name) or size <= least]
    stems = [re.sub(r"[\d_]+|(?<![^_\d])\w$", "", plain(name)) for name in names]
    for first, second in combinations(range(len(names)), 2):
        if stems[first] != stems[second] and difflib.get_close_matches(stems[first], [stems[second]], cutoff=0.85):
            odd.append(names[min(first, second, key=sizes.__getitem__)])
    if odd:
        raise InputError(
            f"{table.first(at, lambda value: same(value, odd[0]))} is {odd[0]!r}, among the groups {listed(names)}. "
            "Correct it, or pick two groups with --treatment-label NAME and --control-label NAME."
        )


def refuse_unnamed_total(table: Table, names: Sequence[str], *counts: Integers) -> None:
    """A total under a name that we do not know is not taken for one more group."""
    if len(names) > 2 and all(2 * each[-1] == each.sum() for each in counts):
        raise InputError(
            f"{table.name} ends with {names[-1]!r}, which is the sum of the other groups. "
            "If it is their total, name it Total. If it is a group, move it up."
        )
