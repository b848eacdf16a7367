"""The commands for one study: build, show and new."""

import sys
from pathlib import Path

import click

from fourslices.cli.common import (
    OUTPUT,
    PATH,
    STUDIES,
    force_option,
    json_option,
    output_option,
    study_argument,
    theme_option,
)
from fourslices.cli.output import print_json, tell
from fourslices.cli.study_options import StudyOptions, with_study_options


@click.command(epilog=STUDIES)
@study_argument
@click.option("--layout", metavar="sheets|stacked", default="sheets", help="A sheet for each slice, or all down one.")
@output_option
@theme_option
@force_option
@with_study_options
def build(
    options: StudyOptions, study: str | None, layout: str, output: Path | None, theme: Path | None, force: bool
) -> None:
    """Write a workbook of live formulas.

    \b
    fourslices build
    fourslices build --treatment 38/55 --control 17/52 -o trial.xlsx
    fourslices build --data visits.csv --treatment-label B --control-label A
    """
    from fourslices.model.solve import solve
    from fourslices.report.theme import load_theme
    from fourslices.workbook.write import write_workbook

    solution = solve(options.study(study))
    path = write_workbook(
        solution, output or OUTPUT / f"{solution.study.stem}.xlsx", load_theme(theme), layout=layout, force=force
    )
    print(solution.values.item("answer"), solution.values.item("caution"))
    tell(f"Wrote {path}")


@click.command(epilog=STUDIES)
@study_argument
@json_option
@with_study_options
def show(options: StudyOptions, study: str | None, json: bool) -> None:
    """Print the four slices and the answer.

    \b
    fourslices show topic21
    fourslices show output/chapter8.xlsx --json
    """
    from fourslices.model.solve import solve
    from fourslices.report.summary import everything

    solution = solve(options.study(study))
    if json:
        print_json(everything(solution.values))
    else:
        from rich.console import Console

        from fourslices.report.terminal import print_solution

        print_solution(solution, Console(width=None if sys.stdout.isatty() else 200, highlight=False))


@click.command(epilog=STUDIES)
@click.argument("file", metavar="FILE.toml", type=PATH)
@study_argument
@force_option
@with_study_options
def new(options: StudyOptions, file: Path, study: str | None, force: bool) -> None:
    """Write a study file to edit.

    \b
    fourslices new trial.toml clinical-trial
    """
    from fourslices.files import with_suffix, write_file
    from fourslices.model.solve import solve
    from fourslices.sources.study_file import study_text

    text = study_text(solve(options.study(study)).study).encode()
    write_file(with_suffix(file, ".toml"), text, force=force, untouched=lambda path: path.read_bytes() == text)
    tell(f"Wrote {file}")
