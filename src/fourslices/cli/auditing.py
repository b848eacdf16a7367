"""The audit command."""

import sys
from pathlib import Path

import click

from fourslices.cli.common import (
    files_argument,
    force_option,
    json_option,
    output_option,
    theme_option,
)
from fourslices.cli.output import print_json, progress, tell
from fourslices.cli.study_options import StudyOptions, with_study_options


@click.command()
@files_argument
@json_option
@output_option
@theme_option
@force_option
@with_study_options
def audit(
    options: StudyOptions, files: tuple[Path, ...], json: bool, output: Path | None, theme: Path | None, force: bool
) -> None:
    """Check four-slice spreadsheets, and name the cell that is wrong.

    \b
    fourslices audit homework.xlsx
    fourslices audit *.xlsx --treatment 14/15 --control 2/15 -o report.xlsx
    """
    from fourslices.auditing.audit import audit_or_refusal, workbooks_in
    from fourslices.auditing.findings import Expected, exit_status
    from fourslices.report.theme import load_theme

    if "data" in options.given:
        expected = Expected.of(options.study(None), **options.settings())
    else:
        expected = Expected(options.settings())
    paths = workbooks_in(files)
    audits = [audit_or_refusal(path, expected) for path in progress(paths, len(paths), "Auditing")]
    for each in audits:
        if each.error:
            tell(f"Error: {each.error}")
    if json:
        print_json([each.as_json() for each in audits])
    elif readable := [str(each) for each in audits if not each.error]:
        print(*readable, sep="\n\n")
    if output:
        from fourslices.auditing.report import write_report

        tell(f"Wrote {write_report(audits, output, load_theme(theme), force=force)}")
    sys.exit(exit_status(audits))
