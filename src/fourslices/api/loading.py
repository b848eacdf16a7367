"""A study from wherever it is kept."""

from pathlib import Path

from fourslices.data.study_file import read_study, read_template, template_names
from fourslices.errors import InputError, suggest
from fourslices.files.writing import Where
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
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from fourslices.output.workbook.inputs import read_workbook

        return read_workbook(path)
    if path.suffix.lower() in (".csv", ".tsv", ".xls", ".ods"):
        raise InputError(f"{path} is not a study file. To take counts from it, use --data {path}.")
    return read_study(path)
