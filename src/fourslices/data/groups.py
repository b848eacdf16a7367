"""Which column names the groups, and which of them are compared."""

import re
from collections.abc import Iterable, Sequence

from fourslices.data.asking import Interview
from fourslices.data.cells import Chosen, fold, is_missing, is_total, plain, same
from fourslices.data.table import Column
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


def group_names(texts: Iterable[str], labels: Chosen) -> list[str]:
    """The groups among these texts, each as it is first spelt."""
    named, names = set(map(fold, labels.values())), dict[str, str]()
    for text in texts:
        if is_group(text) or fold(text) in named:
            names.setdefault(fold(text), text)
    return [*names.values()]


def find_group(interview: Interview, candidates: list[Column]) -> None:
    """Find the column that names the groups, or ask for it.

    It is the one that the user names, the one with a known header, or else the only one that holds the user's labels.
    With no candidates, there is one proportion.
    """
    how, found = interview.how, interview.found
    if "group" in (*found, *how.columns):
        return
    labels = set(map(fold, how.labels.values()))
    few = [each for each in candidates if each.has_few]
    varying = [each for each in few if each.values[1:]]
    holding = [each for each in few if labels <= set(map(fold, each.values))]
    if labels and len(holding) == 1:
        found["group"] = holding[0]
    elif varying or few != candidates or how.labels.keys() & _ROLES:
        interview.ask("group_column", [*(varying or candidates), "none"])
        for role in () if labels else _ROLES:
            interview.ask(f"{role}_label")


def keep_groups(interview: Interview) -> list[str]:
    """The groups to compare, with the control first. Other rows are dropped. If the labels are needed, ask for them."""
    table, labels, column = interview.table, interview.how.labels, interview.found.get("group")
    if not column:
        if labels.keys() & _ROLES and interview.how.denies("group"):
            raise InputError(f"a treatment or a control is named, but {option('group_column')} is none. Leave out one.")
        return [labels.get("group", "")]
    names = group_names(column.stored().unique(), labels)
    # Subjects come in no order of their own.
    if "outcome" in interview.found:
        names.sort(key=plain)
    chosen = choose(f"{table.name} (with {option('group_column', column.name)})", names, labels)
    if not chosen or (len(chosen) > 2 and not labels and role_of(chosen[0]) != "control"):
        for role in _ROLES.keys() - labels.keys():
            interview.ask(f"{role}_label", names)
    kept = set(map(fold, chosen or names))
    others = [value for value in column.values if fold(value) not in kept]
    table.drop(column.cells.isin(others), f"whose group is {listed(others, 4)}")
    return chosen or names


def choose(where: str, names: Sequence[str], labels: Chosen) -> list[str]:
    """The groups to compare, with the control first; or none, if that is not settled.

    A group's role comes from the user, from a name that says it, or from being the only other group.
    """
    picked = {role: name for role, label in labels.items() for name in names if same(name, label)}
    for role in labels.keys() - picked.keys():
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
