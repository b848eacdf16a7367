"""The commands for a class: exercise and mark."""

from pathlib import Path

import click

from fourslices.cli.common import (
    OUTPUT,
    PATH,
    STUDIES,
    files_argument,
    force_option,
    json_option,
    output_option,
    paper_option,
    study_argument,
    theme_option,
)
from fourslices.cli.output import print_json, progress, tell
from fourslices.cli.study_options import StudyOptions, with_study_options


@click.command(epilog=STUDIES)
@study_argument
@click.option("--roster", metavar="FILE", type=PATH, help="Names: each student gets their own counts.")
@paper_option
@output_option
@theme_option
@force_option
@with_study_options
def exercise(
    options: StudyOptions,
    study: str | None,
    roster: Path | None,
    paper: str,
    output: Path | None,
    theme: Path | None,
    force: bool,
) -> None:
    """Write a question sheet, a student workbook and an answer key.

    \b
    fourslices exercise by-hand
    fourslices exercise topic21 --roster class.csv -o week8
    """
    from fourslices.classroom.exercise import write_exercise
    from fourslices.report.theme import load_theme

    chosen = options.study(study)
    folder = output or OUTPUT / f"{chosen.stem}-exercise"
    write_exercise(chosen, folder, roster, load_theme(theme), paper=paper, force=force, progress=progress)
    tell(f"Wrote {folder}. Hand out the files in it, and keep {folder / 'key'} to yourself.")


@click.command()
@click.argument("folder", metavar="EXERCISE_FOLDER", type=PATH)
@files_argument
@json_option
@output_option
@theme_option
@force_option
def mark(
    folder: Path, files: tuple[Path, ...], json: bool, output: Path | None, theme: Path | None, force: bool
) -> None:
    """Mark the workbooks that students return.

    \b
    fourslices mark week8 returned/*.xlsx -o marks.xlsx
    """
    from fourslices.auditing.audit import workbooks_in
    from fourslices.classroom.marking import mark_class
    from fourslices.classroom.marks import write_marks
    from fourslices.report.theme import load_theme

    marks = mark_class(folder, workbooks_in(files), progress)
    if json:
        print_json([each.as_json() for each in marks])
    else:
        print(*marks, sep="\n")
    path = output or OUTPUT / f"{folder.resolve().name}-marks.xlsx"
    tell(f"Wrote {write_marks(marks, path, load_theme(theme), force=force)}")
