"""Study files in TOML, and the shipped templates."""

import tomllib
from dataclasses import fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from fourslices.errors import InputError, bad, suggest
from fourslices.files.text import read_toml
from fourslices.study.grid import Grid
from fourslices.study.options import COMPARED_KEYS, GROUP_KEYS, SHARED_KEYS, with_options
from fourslices.study.spec import GROUPS, Study

FORMAT = 2
_FIELDS = [field.name for field in fields(Study)]
_KEYS = ("format", "counts", "prior_from", *SHARED_KEYS, *(name for name in _FIELDS if name != "name"))
_FORMAT_1_KEYS = {"format", *_FIELDS[: _FIELDS.index("name")]}
_LIST_KEYS = {"group": GROUP_KEYS[:4], "compare": COMPARED_KEYS, "question": ("text", "marks", "result", "tolerance")}
_TEMPLATES = files("fourslices.templates.studies")


def template_names() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _TEMPLATES.iterdir() if entry.name.endswith(".toml"))


def read_template(name: str) -> Study:
    return replace(
        study_from_document(tomllib.loads((_TEMPLATES / f"{name}.toml").read_text("utf-8")), Path()), name=name
    )


def read_study(path: Path, later: tuple[Path, ...] = ()) -> Study:
    """`later` holds the study files that take their prior from this one."""
    if path.resolve() in later or len(later) > 100:
        raise InputError("prior_from leads in a circle, or through over 100 files.")
    document = read_toml(path)
    try:
        return replace(study_from_document(document, path.parent, (*later, path.resolve())), name=path.stem)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def study_from_document(document: dict[str, Any], folder: Path, later: tuple[Path, ...] = ()) -> Study:
    options = _known(document, _KEYS, "")
    if str(version := options.pop("format", FORMAT)) not in ("1", "2"):
        raise bad("format", version, f"this version of fourslices reads formats 1 and {FORMAT}. Upgrade fourslices.")
    for name in (*GROUPS, "group"):
        if isinstance(options.get(name), dict):
            prefix = "" if name == "group" else f"{name}_"
            options |= {prefix + key: value for key, value in _known(options.pop(name), GROUP_KEYS, f"{name}.").items()}
    if not options.keys() & {"counts", "successes", "group"}:
        for role in GROUPS:
            if role not in options and f"{role}_successes" not in options:
                raise InputError(
                    f"{role} has no counts: add a [{role}] section with successes, and trials or failures. "
                    "One proportion has a [group] section instead."
                )
    for name, keys in _LIST_KEYS.items():
        if isinstance(items := options.get(name), list):
            options[name] = [_known(item, keys, f"{name}.") if isinstance(item, dict) else item for item in items]
    if (earlier := options.get("prior_from")) is not None:
        options["prior_from"] = _earlier_study(earlier, folder, later)
    table = options.get("prior_table", [])
    if isinstance(table, str):
        from fourslices.data.prior_table import read_prior_table

        options |= read_prior_table(folder / table)
    elif not isinstance(table, list) or not all(isinstance(row, list) for row in table):
        raise bad("prior_table", table, "give a file's name, or a list of rows of weights.")
    return with_options(None, options)


def _earlier_study(name: object, folder: Path, later: tuple[Path, ...]) -> Study:
    if isinstance(name, str) and name.lower().endswith(".toml"):
        return read_study(folder / name, later)
    if name not in template_names():
        raise bad("prior_from", name, "give a study file or a template. `fourslices new` makes one from a workbook.")
    return read_template(str(name))


def _known(table: dict[str, Any], keys: tuple[str, ...], prefix: str) -> dict[str, Any]:
    found = {}
    for typed, value in table.items():
        key = typed.lower().replace("-", "_")
        if key not in keys:
            if prefix == "compare." and key in ("prior_table", "prior_weights", "grid"):
                raise InputError(
                    f"a compared prior has {key}, but only priors with no grid can be compared: remove it."
                )
            misplaced = "move it above the first [section]." if prefix and key in _KEYS else suggest(key, keys)
            raise InputError(f"unknown key {prefix + typed!r}: {misplaced}")
        if key in found:
            raise InputError(f"the key {prefix + key!r} is given twice: remove one.")
        found[key] = value
    return found


def study_text(study: Study) -> str:
    """The study as TOML, with the usual settings spelled out so that they are easy to change."""
    import tomli_w

    always = ("title", "level", "threshold", "lower_is_better") if study.control else ("title", "level")
    document = _settings(study, always)
    for name in ("name", *GROUPS):
        document.pop(name, None)
    groups = {role or "group": _settings(group, ("label", "prior")) for role, group in study.groups.items()}
    for name in _LIST_KEYS.keys() & document.keys():
        document[name] = [_settings(item, ()) for item in document[name]]
    if study.look:
        document["look"] = [",".join(f"{s}/{n}" for s, n in look) for look in study.look]
    if study.prior_table and not study.control:
        document["prior_weights"] = [weight for (weight,) in document.pop("prior_table")]
    for group in groups.values() if study.group else ():
        del group["successes"], group["trials"]
    is_new = not document.keys() <= _FORMAT_1_KEYS or "group" in groups
    is_new |= any(group.earlier or isinstance(group.grid, tuple) for group in study.groups.values())
    text = tomli_w.dumps({"format": FORMAT if is_new else 1} | document | groups, multiline_strings=True)
    return "# A fourslices study. Build it with: fourslices build THIS_FILE\n" + text


def _settings(item: Any, always: tuple[str, ...]) -> dict[str, Any]:
    values = ((field, getattr(item, field.name)) for field in fields(item))
    return {
        field.name: str(value) if isinstance(value, Grid) else value
        for field, value in values
        if field.name in always or value != field.default
    }
