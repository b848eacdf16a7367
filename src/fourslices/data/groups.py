"""Which column names the groups, and which of them are compared."""

import re
from collections.abc import Collection, Mapping, Sequence

from fourslices.data.asking import Interview
from fourslices.data.cells import fold, is_missing, is_total, plain, same
from fourslices.data.table import FEW, Table
from fourslices.errors import InputError, listed, option
from fourslices.study.extras import MAX_GROUPS

_ROLES = {
    "control": ("control", "controls", "ctrl", "placebo", "original"),
    "treatment": ("treatment", "treated", "experimental", "intervention"),
}


def role_of(name: str) -> str | None:
    word = plain(name).lstrip("0123456789_").removesuffix("_group").removesuffix("_arm")
    return next((role for role, words in _ROLES.items() if word in words), None)


def is_group(name: str) -> bool:
    """Whether a name may be a group's unasked: blanks, totals and stand-ins such as '(not set)' are not."""
    return not (is_missing(name) or is_total(name) or re.fullmatch(r"\(.*\)|<\D*>", name))


def holding_labels(table: Table, columns: Collection[int], labels: Collection[str]) -> list[int]:
    """Those of the columns that hold every one of the labels, if there are any."""
    table.load_more(columns if labels else ())
    return [at for at in columns if labels and set(map(fold, labels)) <= set(map(fold, table.values(at)))]


def find_group(interview: Interview, candidates: list[int]) -> None:
    """Find the column that names the groups, or ask for it.

    It is the one that the user names, the one with a known header, or else the only one that holds the user's labels.
    With no candidates, there is one proportion.
    """
    table, how, found = interview.table, interview.how, interview.found
    labels = how.labels.values()
    if "group" in how.columns or ("group" in found and (not labels or holding_labels(table, [found["group"]], labels))):
        return
    few = [at for at in candidates if len(table.sampled[at]) <= 5 * FEW]
    table.load_more(few)
    varying = [at for at in few if len(table.values(at)) > 1]
    if len(holding := holding_labels(table, few, labels)) == 1:
        found["group"] = holding[0]
    elif "group" not in found and (varying or few != candidates or how.labels.keys() & _ROLES):
        interview.ask(
            "group_column", [*(holding or [at for at in varying if len(table.values(at)) <= FEW] or varying), "none"]
        )
        for role in () if labels else _ROLES:
            interview.ask(f"{role}_label")


def keep_groups(interview: Interview) -> list[str]:
    """The groups to compare, with the control first. Other rows are dropped. If the labels are needed, ask for them."""
    table, labels, at = interview.table, interview.how.labels, interview.found.get("group")
    if at is None:
        if labels.keys() & _ROLES and interview.how.denies("group"):
            raise InputError(f"a treatment or a control is named, but {option('group_column')} is none. Leave out one.")
        return [labels.get("group", "")]
    named = set(map(fold, labels.values()))
    spellings: dict[str, str] = {}
    for value in table.stored(at).unique():
        if is_group(value) or fold(value) in named:
            spellings.setdefault(fold(value), value)
    names = sorted(spellings.values(), key=plain) if "outcome" in interview.found else [*spellings.values()]
    chosen = choose(table.name, names, labels)
    if not chosen or (len(chosen) > 2 and not labels):
        is_settled, chosen = bool(chosen) and role_of(chosen[0]) == "control", chosen or names
        for role in _ROLES.keys() - labels.keys():
            interview.ask(f"{role}_label", (name for name in names if fold(name) not in named), optional=is_settled)
    kept = set(map(fold, chosen))
    if others := [value for value in table.values(at) if fold(value) not in kept]:
        table.drop(table.column(at).isin(others), f"whose group is {listed(others, 4)}")
    return chosen


def choose(where: str, names: Sequence[str], labels: Mapping[str, str]) -> list[str]:
    """The groups to compare, with the control first; or none, if that is not settled.

    A group's role comes from the user, from a name that says it, or from being the only other group.
    """
    picked = {role: next((name for name in names if same(name, label)), "") for role, label in labels.items()}
    for role in (role for role in picked if not picked[role]):
        given = option("label" if role == "group" else f"{role}_label")
        raise InputError(f"{given} is {labels[role]!r}, but the groups in {where} are {listed(names) or 'missing'}.")
    if "group" in picked or (len(names) == 1 and not picked and not role_of(names[0])):
        return [picked.get("group", names[0])]
    if len(names) < 2 or len(set(picked.values())) < len(picked):
        raise InputError(
            f"the groups in {where} are {listed(names) or 'missing'}, and a comparison needs two that differ. "
            f"For one proportion, name it with {option('label', 'NAME')}."
        )
    for role in _ROLES:
        fits = [name for name in names if role_of(name) == role and name not in picked.values()]
        if role not in picked and len(fits) == 1:
            picked[role] = fits[0]
    if len(names) > 2 and "treatment" not in labels:
        return list(dict.fromkeys([picked.get("control", names[0]), *names])) if len(names) <= MAX_GROUPS else []
    if len(picked) == 1 and len(names) == 2:
        picked = dict.fromkeys(_ROLES, next(name for name in names if name not in picked.values())) | picked
    return [picked["control"], picked["treatment"]] if len(picked) == 2 else []
