"""The handout command."""

from dataclasses import replace
from pathlib import Path

import click

from fourslices.cli.common import (
    OUTPUT,
    force_option,
    output_option,
    paper_option,
    study_argument,
    theme_option,
)
from fourslices.cli.guard import typed_names
from fourslices.cli.output import tell
from fourslices.cli.study_options import StudyOptions, study_command, study_options
from fourslices.errors import InputError
from fourslices.files.writing import ending
from fourslices.study.clashes import refuse_clashes


@study_command
@study_argument
@click.option("--only", metavar="PART", help="Write one part, such as posterior. It may then be a .png or an .svg.")
@click.option("--include", metavar="PART,...", multiple=True, help="Add parts, such as lift, loss or bayes-factor.")
@click.option("--leave-out", metavar="PART,...", multiple=True, help="Leave parts out, such as curves.")
@paper_option
@output_option
@theme_option
@force_option
@study_options()
def handout(
    options: StudyOptions,
    study: str | None,
    only: str | None,
    include: tuple[str, ...],
    leave_out: tuple[str, ...],
    paper: str | None,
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
    from fourslices.model.solve import solve
    from fourslices.output.handout.example import write_handout
    from fourslices.output.theme import load_theme

    chosen = options.study(study)
    more, fewer = ([name for names in given for name in names.split(",")] for given in (include, leave_out))
    for name in set(more) & set(fewer):
        raise InputError(f"--include and --leave-out both name {name!r}: remove it from one of them.")
    # Of two proportions, only the details say whether each exceeds a value.
    implied = ["details"] if chosen.control and "above" in options.given else []
    kept = [name for name in (*chosen.include, *implied) if name not in fewer]
    solution = solve(replace(chosen, include=(*kept, *more), leave_out=(*chosen.leave_out, *fewer)))
    path = output or OUTPUT / (chosen.stem + (f"-{only}.png" if only else ".pdf"))
    refuse_clashes({ending(path), *typed_names()})
    tell(f"Wrote {write_handout(solution, path, load_theme(theme, paper), only=only, force=force)}")
