"""Study files in TOML, and the shipped templates."""

import warnings
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from fourslices.errors import InputError, about_file, bad
from fourslices.files.text import read_toml
from fourslices.study.clashes import refuse_clashes
from fourslices.study.grid import Grid
from fourslices.study.group import GROUPS, key_of
from fourslices.study.limits import Options, keyed
from fourslices.study.options import GROUP_KEYS, with_options
from fourslices.study.settings import changed
from fourslices.study.spec import SETTINGS, Study

FORMAT = 2
_TEMPLATES = files("fourslices.templates.studies")


def template_names() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _TEMPLATES.iterdir() if entry.name.endswith(".toml"))


def read_template(name: str) -> Study:
    return read_study(Path(str(_TEMPLATES / f"{name}.toml")))


def read_study(path: Path, later: tuple[Path, ...] = ()) -> Study:
    """Read a study file. `later` holds the study files that take their prior from this one."""
    if path.resolve() in later or len(later) > 100:
        raise InputError("prior_from leads in a circle, or through over 100 files.")
    document = read_toml(path)
    with about_file(path):
        return replace(study_from_document(document, path.parent, (*later, path.resolve())), name=path.stem)


def study_from_document(document: Options, folder: Path, later: tuple[Path, ...] = ()) -> Study:
    """The study in a parsed file, which names other files from `folder`."""
    options = keyed("", document, ("format", *SETTINGS))
    if str(version := options.pop("format", FORMAT)) not in ("1", "2"):
        raise bad("format", version, f"this version of fourslices reads formats 1 and {FORMAT}. Upgrade fourslices.")
    for role in (*GROUPS, ""):
        if isinstance(options.get(section := role or "group"), dict):
            options |= {
                key_of(role, key): each for key, each in keyed(section, options.pop(section), GROUP_KEYS).items()
            }
    if (earlier := str(options.get("prior_from", ""))) in template_names():
        options["prior_from"] = read_template(earlier)
    elif earlier.lower().endswith(".toml"):
        options["prior_from"] = read_study(folder / earlier, later)
    elif earlier:
        raise bad(
            "prior_from",
            earlier,
            "give a study file or a template. `fourslices new` makes one from a workbook.",
        )
    if isinstance(table := options.get("prior_table"), str):
        from fourslices.data.prior_table import read_prior_table

        refuse_clashes(("table file", "successes" in options and "counts", *options.keys() & {"counts", "points"}))
        # Released study files may have these, and must still open.
        for key in options.keys() & {"grid", "treatment_grid", "control_grid", "prior_weights"}:
            warnings.warn(f"{key} and the file for prior_table overlap, so not all is used. Remove one.", stacklevel=2)
        options |= read_prior_table(folder / table)
    return with_options(None, options)


def study_text(study: Study) -> str:
    """The study as TOML, with the usual settings spelled out so that they are easy to change."""
    import tomli_w

    usual = ("title", "level", "threshold", "lower_is_better") if study.control else ("title", "level")
    document = {"format": FORMAT, **_table(study, *usual)}
    for name in ("name", *GROUPS):
        document.pop(name, None)
    for name in document.keys() & {"group", "compare", "question"}:
        document[name] = list(map(_table, document[name]))
    if study.look:
        document["look"] = [",".join(f"{s}/{n}" for s, n in look) for look in study.look]
    if study.prior_table and not study.control:
        document["prior_weights"] = [weight for (weight,) in document.pop("prior_table")]
    for role, group in study.groups.items():
        keys = document[role or "group"] = _table(group, "label", "prior")
        if study.group:
            del keys["successes"], keys["trials"]
    text = tomli_w.dumps(document, multiline_strings=True)
    return "# A fourslices study. Build it with: fourslices build THIS_FILE\n" + text


def _table(item: Any, *usual: str) -> Options:
    """The usual fields, and those that differ from their defaults."""
    shown = (*usual, *changed(item))
    return {
        name: str(value) if isinstance(value, Grid) else value for name, value in vars(item).items() if name in shown
    }
