"""A study from wherever it is kept."""

from collections.abc import Collection
from pathlib import Path

from fourslices.data.study_file import read_study, read_template, template_names
from fourslices.errors import InputError, data_reader, option, suggest
from fourslices.files.writing import Where, ending
from fourslices.study.clashes import refuse_clashes, refuse_idle
from fourslices.study.limits import Options
from fourslices.study.options import with_options
from fourslices.study.spec import Study


def load_study(source: Where) -> Study:
    """Read a TOML study file, a shipped template by name, or a fourslices workbook with its inputs as they stand.

    Args:
        source: The file, or the template's name.
    """
    path = Path(source)
    if isinstance(source, str) and source.lower() in template_names() and not path.is_file():
        return read_template(source.lower())
    if not path.suffix and not path.is_file():
        raise InputError(
            f"the study {str(source)!r} is neither a file nor a template: {suggest(str(source), template_names())}"
        )
    if ending(path) in (".xlsx", ".xlsm"):
        from fourslices.output.workbook.inputs import read_workbook

        return read_workbook(path)
    if ending(path) in (".csv", ".tsv", ".xls", ".ods"):
        raise InputError(f"{path} is not a study file. To take counts from it, use {data_reader(path)}.")
    return read_study(path)


def study_to_answer(study: Study | None, options: Options, typed: Collection[str]) -> Study:
    """The study with these options laid over it, unless it asks what cannot be answered.

    A stored study may hold such settings, and still opens. `typed` names all that the caller gave.
    """
    for key in ("prior", "grid"):
        if {f"treatment_{key}", f"control_{key}"} <= {*typed}:
            refuse_clashes({f"both {key}s", *{key, "points"} & {*typed}})
    has_counts = study or any(key.endswith(("treatment", "control", "counts", "group", "successes")) for key in options)
    if has_counts or not options.get("planned"):
        study = with_options(study, options)
        if study.control and options.get("above") is not None:
            refuse_clashes(("above for two", *typed))
        refuse_idle(typed, study.names())
        if not study.planned or any(group.trials for group in study.groups.values()):
            return study
    raise InputError(
        f"{option('planned')} is for a study under way, and this has no counts. "
        "To size one before it starts, use `fourslices plan`, or fourslices.plan in Python."
    )
