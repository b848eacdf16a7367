"""The handout command."""

from pathlib import Path

import click

from fourslices.cli.common import (
    OUTPUT,
    STUDIES,
    force_option,
    output_option,
    paper_option,
    study_argument,
    theme_option,
)
from fourslices.cli.output import tell
from fourslices.cli.study_options import StudyOptions, with_study_options


@click.command(epilog=STUDIES)
@study_argument
@click.option("--only", metavar="PART", help="Write one part, such as posterior. It may then be a .png or an .svg.")
@paper_option
@output_option
@theme_option
@force_option
@with_study_options
def handout(
    options: StudyOptions,
    study: str | None,
    only: str | None,
    paper: str,
    output: Path | None,
    theme: Path | None,
    force: bool,
) -> None:
    """Typeset a worked example, as PDF, HTML or Word.

    \b
    fourslices handout topic21 --paper letter
    fourslices handout --treatment 38/55 --control 17/52 -o trial.docx
    fourslices handout --only posterior -o posterior.png
    """
    from fourslices.handout.write import write_handout
    from fourslices.model.solve import solve
    from fourslices.report.theme import load_theme

    solution = solve(options.study(study))
    stem = solution.study.stem
    path = output or OUTPUT / (f"{stem}-{only}.png" if only else f"{stem}.pdf")
    tell(f"Wrote {write_handout(solution, path, load_theme(theme), paper=paper, only=only, force=force)}")
