"""Lay options, typed as text or given as values, over a study."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from fourslices.errors import InputError, bad, listed, suggest
from fourslices.study import spelling
from fourslices.study.extras import Compared, Question
from fourslices.study.group import FLAT, Group
from fourslices.study.limits import sequence
from fourslices.study.spec import GROUPS, Study
from fourslices.study.updating import updated_from

Options = Mapping[str, Any]

_NUMBERS = ("level", "threshold", "margin", "ratio_threshold", "prior_equal", "above", "discount", "bar")
_SPELLINGS: dict[str, Callable[[str, str], object]] = {
    **dict.fromkeys(_NUMBERS, spelling.number),
    **dict.fromkeys(("successes", "trials", "failures", "points", "draws", "seed", "next", "planned"), spelling.count),
    **dict.fromkeys(("prior_weights", "effect_prior"), spelling.numbers),
    "baseline_prior": lambda name, text: "beta" if text.strip().lower() == "beta" else spelling.numbers(name, text),
    "lower_is_better": spelling.yes_or_no,
    "prior": spelling.shapes,
    "grid": spelling.grid,
}
_FIELDS = {field.name for field in dataclasses.fields(Study)}
GROUP_KEYS = ("label", "successes", "trials", "failures", "prior", "grid", "above", "earlier")
SHARED_KEYS = ("prior", "grid", "above")
"""Without a group's name before it, each of these is for every group."""
COMPARED_KEYS = ("prior", *(field.name for field in dataclasses.fields(Compared)))


def with_options(study: Study | None, options: Options) -> Study:
    """Keys are a Study's fields, a group's role for its counts, or a group's key, as in `control_label`.

    One proportion has `counts`, and its group's keys as they are. `prior_from` takes an earlier Study.
    """
    given = {key: value for key, value in options.items() if value is not None}
    earlier = given.pop("prior_from", None)
    if "group" in given or (study and study.group):
        given = _with_several(study, given)
    roles = _roles(study, given)
    if roles == GROUPS:
        for key in given.keys() & SHARED_KEYS:
            given = dict.fromkeys((f"{role}_{key}" for role in GROUPS), given.pop(key)) | given
    if study is not None:
        given = _displaced(study, given, roles) | given
    discount = given.pop("discount", 1.0) if earlier else 1.0
    changes: dict[str, Any] = {}
    for field, role in zip(GROUPS, roles, strict=False):
        names = {key: _key(role, key) for key in GROUP_KEYS}
        fields = {key: _read(key, given.pop(name), name) for key, name in names.items() if name in given}
        if (name := role or "counts") in given:
            fields["successes"], fields["trials"] = _counts(name, given.pop(name))
        changes[field] = _group(role, study.groups[role] if study else None, fields)
    for key in given.keys() - _FIELDS:
        raise InputError(_unknown(key, roles))
    changes |= {key: _read(key, value, key) for key, value in given.items()}
    if study and any(str(changes[field]) != str(getattr(study, field)) for field in GROUPS[: len(roles)]):
        # The old name and credit describe the old counts.
        changes = changes if study.group and changes["group"] == study.group else {"name": "", "source": ""} | changes
    found = replace(study, **changes) if study else Study(**changes)
    return updated_from(found, earlier, _read("discount", discount, "discount")) if earlier else found


def without_data(options: Options, *, one: bool = False) -> Study:
    """The study that these options give before any counts are known. Making it checks them."""
    if one or "counts" in options:
        return with_options(None, {"counts": "0/0", **options})
    return with_options(None, options if "group" in options else {"treatment": "0/0", "control": "0/0", **options})


def _key(role: str, key: str) -> str:
    return f"{role}_{key}" if role else key


def _roles(study: Study | None, given: Options) -> tuple[str, ...]:
    has_one = bool(given.keys() & {"counts", "successes"})
    has_two = any(key in given for role in GROUPS for key in (role, f"{role}_successes"))
    if has_one and (has_two or (study and study.control)):
        raise InputError("counts is for one proportion, and this study has two groups: give treatment and control.")
    if has_two and study and not study.control:
        raise InputError("this study is of one proportion, so it has no treatment or control: give counts.")
    return ("",) if has_one or (study and not study.control) else GROUPS


def _unknown(key: str, roles: tuple[str, ...]) -> str:
    if roles != GROUPS and key.startswith(GROUPS):
        return f"{key} is for two proportions, and this study has one: give {key.partition('_')[2]}."
    if key in GROUP_KEYS:
        return f"{key} is for one proportion: give treatment_{key} and control_{key}."
    return f"unknown option {key!r}: {suggest(key, _FIELDS)}"


def _with_several(study: Study | None, given: dict[str, Any]) -> dict[str, Any]:
    """The first group is the control, and `treatment_label` picks the treatment."""
    if given.keys() & {*GROUPS, "counts"}:
        raise InputError("a study of several groups takes all its counts from group: give each group there.")
    groups = _read("group", given["group"], "group") if "group" in given else study.group if study else ()
    first, *rest = Study(group=groups).group
    kept = study.treatment.label if study and "group" not in given else rest[0].label
    label = given.get("treatment_label", kept)
    picked = next((group for group in rest if group.label.casefold() == label.strip().casefold()), None)
    if picked is None:
        raise bad("treatment_label", label, f"pick one of {listed(group.label for group in rest)}.")
    if given.get("control_label", first.label).strip().casefold() != first.label.casefold():
        raise bad("control_label", given["control_label"], f"the control is the first group, {first.label!r}.")
    chosen = {"treatment": str(picked), "control": str(first), "group": (first, *rest)}
    return given | chosen | {"treatment_label": picked.label, "control_label": first.label}


def _displaced(study: Study, given: Options, roles: tuple[str, ...]) -> dict[str, Any]:
    """Clear the study's settings that an option replaces with another kind."""
    cleared: dict[str, Any] = {}
    grids, priors = ([_key(role, key) for role in roles] for key in ("grid", "prior"))
    if given.keys() & {"prior_table", "prior_weights", "effect_prior"}:
        cleared |= {"draws": 0, "prior_table": None}
    if given.keys() & {"prior_table", "prior_weights"}:
        cleared |= dict.fromkeys(priors, FLAT) | dict.fromkeys(("prior_equal", "effect_prior", "baseline_prior"))
    if given.keys() & {"prior_equal", *priors}:
        cleared |= {"prior_table": None}
    if given.keys() & priors and study.baseline_prior != "beta" and "baseline_prior" not in given:
        cleared |= dict.fromkeys(("effect_prior", "baseline_prior"))
    if all(key in given or study.groups[role].grid for role, key in zip(roles, grids, strict=True)):
        cleared["points"] = None
    if "points" in given and study.prior_table is None and not given.keys() & grids:
        cleared |= dict.fromkeys(grids)
    return cleared


def _read(key: str, value: Any, name: str) -> Any:
    if isinstance(value, str) and key in _SPELLINGS:
        return _SPELLINGS[key](name.replace("_", " ", 1) if name != key else name, value)
    if key in _LISTS:
        return tuple(map(_LISTS[key], sequence(name, value, "give a list.")))
    return value


def _counts(name: str, value: object) -> tuple[int, int]:
    if not isinstance(value, str | Group):
        raise bad(name, value, "give successes/trials, such as 14/15.")
    return spelling.counts(name, str(value))


def _group(role: str, group: Group | None, fields: dict[str, Any]) -> Group:
    name = role or "the group"
    if "failures" in fields and "successes" in fields:
        successes, failures = (
            spelling.count(f"{name} {key}", str(fields[key]), ".") for key in ("successes", "failures")
        )
        if fields.setdefault("trials", successes + failures) != successes + failures:
            raise InputError(
                f"{name} has {successes} successes and {failures} failures but {fields['trials']} trials: "
                "give trials or failures, or make them agree."
            )
    fields.pop("failures", None)
    if group is not None:
        return replace(group, **fields)
    if not {"successes", "trials"} <= fields.keys():
        advice = " Both groups need them; for one proportion, use --counts 10/15." if role else ""
        raise InputError(
            f"{name} has no counts: give its successes and trials, as in --{role or 'counts'} 14/15.{advice}"
        )
    return Group(**fields)


def _listed_group(value: Any) -> Any:
    if isinstance(value, dict):
        return _group("", None, {key: _read(key, each, key) for key, each in value.items()})
    if isinstance(value, str):
        label, _, counts = value.rpartition("=")
        return Group(*spelling.counts(f"group {label}".strip(), counts), label)
    return value


def _compared(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    given = dict(value)
    if "prior" in given:
        given = dict.fromkeys(("treatment_prior", "control_prior"), given.pop("prior")) | given
    fields = {key: _read("prior" if key.startswith(GROUPS) else key, each, key) for key, each in given.items()}
    return Compared(**{"label": "", **fields})


_LISTS: dict[str, Callable[[Any], Any]] = {
    "group": _listed_group,
    "compare": _compared,
    "look": lambda value: spelling.look("look", value) if isinstance(value, str) else value,
    "question": lambda value: Question(**{"text": "", **value}) if isinstance(value, dict) else value,
}
