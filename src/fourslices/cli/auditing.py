"""The audit command."""

import sys
from pathlib import Path

import click

from fourslices.cli import data_options
from fourslices.cli.common import PATH, files_argument, force_option, json_option, output_option, theme_option
from fourslices.cli.output import print_json, tell
from fourslices.cli.study_options import StudyOptions, TopicCommand, study_options
from fourslices.errors import InputError, bad
from fourslices.files.writing import check_replaceable, with_suffix
from fourslices.progress import progress


@click.command(cls=TopicCommand)
@files_argument
@json_option
@output_option
@click.option("--repair", metavar="FILE.xlsx", type=PATH, help="Write a mended copy of one workbook.")
@click.option(
    "--expect", metavar="CELL=NAME", multiple=True, help="Say what a result is meant to be, as in Sheet1!B61=p_higher."
)
@theme_option
@force_option
@study_options()
def audit(
    options: StudyOptions,
    files: tuple[Path, ...],
    json: bool,
    output: Path | None,
    repair: Path | None,
    expect: tuple[str, ...],
    theme: Path | None,
    force: bool,
) -> None:
    """Check four-slice spreadsheets, name the cell that is wrong, and say what each result computes.

    \b
    fourslices audit homework.xlsx --repair mended.xlsx
    fourslices audit *.xlsx --treatment 14/15 --control 2/15 -o report.xlsx

    The exit status is 0 for a pass, 1 for faults, 2 if a file was not audited, and 3 if one was only partly checked.
    """
    from fourslices.auditing.audit import audit_or_refusal, workbooks_in
    from fourslices.auditing.findings import Expected, exit_status

    cells = {cell: name for cell, _, name in (each.rpartition("=") for each in expect)}
    if "" in cells:
        raise bad("--expect", cells[""], "give a cell and a result's name, as in Sheet1!B61=p_higher.")
    if "data" in options.given:
        settings = {key: value for key, value in options.settings().items() if not key.endswith("_label")}
        expected = Expected.of(options.study(), settings, cells)
    else:
        options.refuse(*data_options.OPTIONS, why="says how to read a file: add --data FILE.")
        expected = Expected(options.settings(), cells)
    paths = workbooks_in(files)
    if repair:
        from fourslices.auditing import repair as repairing

        if len(paths) != 1:
            raise InputError(f"--repair mends one workbook, and {len(paths)} were given.")
        if output and output.resolve() == repair.resolve():
            raise InputError("-o and --repair name the same file: give each its own.")
        repairing.check_repairable(paths[0], repair, force=force)
    if output:
        from fourslices.auditing.report import write_report
        from fourslices.output.theme import load_theme
        from fourslices.output.workbook.writer.package import is_untouched

        look = load_theme(theme)
        check_replaceable(with_suffix(output, ".xlsx"), force=force, untouched=is_untouched)

    audits = [audit_or_refusal(path, expected) for path in progress(paths, len(paths), "Auditing")]
    for each in audits:
        if each.error:
            tell(f"Error: {each.error}")
    if json:
        print_json([each.as_json() for each in audits])
    elif readable := [str(each) for each in audits if not each.error]:
        print(*readable, sep="\n\n")
    if output:
        tell(f"Wrote {write_report(audits, output, look, force=force)}")
    if repair and not audits[0].error:
        copy = repairing.repair(paths[0], audits[0], repair, expected, force=force)
        tell(f"Wrote {repair}, whose own verdict is: {copy.verdict}. {copy.summary}")
        for finding in copy.faults:
            tell(f"Left to mend by hand: {finding}")
    sys.exit(exit_status(audits))
