"""The commands for one study: build, show and new."""

import re
import shutil
from pathlib import Path

import click

from fourslices.cli.common import (
    OUTPUT,
    PATH,
    force_option,
    json_option,
    output_option,
    study_argument,
    theme_option,
)
from fourslices.cli.output import print_json, tell
from fourslices.cli.study_options import StudyOptions, study_command, study_options
from fourslices.errors import InputError
from fourslices.study.spec import Study

words_argument = click.argument("words", nargs=-1, metavar="[STUDY]")


def _study(options: StudyOptions, words: tuple[str, ...]) -> Study:
    """The study asked for. Counts may stand in place of STUDY: the treatment's and the control's, or one group's."""
    if len(words) in (1, 2) and all(re.fullmatch(r"[\d,]+/[\d,]+", word) for word in words):
        roles = ("treatment", "control") if len(words) == 2 else ("counts",)
        options.refuse(
            "treatment", "control", "counts", "group", "data", why=f"and {' '.join(words)} both give counts: use one."
        )
        return StudyOptions(options.given | dict(zip(roles, words, strict=True))).study()
    if len(words) > 1:
        raise InputError(
            f"{' '.join(words)!r} is too many words. Give one STUDY, or two counts as in 14/15 2/15, "
            "or each of several groups as in --group A=7/15."
        )
    return options.study(*words)


@study_command
@words_argument
@click.option("--plain", is_flag=True, help="Only the chapter's calculation, in its own formulas, on one sheet.")
@click.option("--layout", metavar="sheets|stacked", help="A sheet for each slice, or all down one.")
@output_option
@theme_option
@force_option
@study_options()
def build(
    options: StudyOptions,
    words: tuple[str, ...],
    plain: bool,
    layout: str | None,
    output: Path | None,
    theme: Path | None,
    force: bool,
) -> None:
    """Write a workbook of live formulas.

    \b
    fourslices build --plain
    fourslices build --treatment 38/55 --control 17/52 -o trial.xlsx
    fourslices build --data visits.csv --treatment-label B --control-label A
    """
    from fourslices.model.solve import solve
    from fourslices.output.theme import load_theme
    from fourslices.output.workbook.write import write_workbook

    solution = solve(_study(options, words), plain=plain)
    name = solution.study.stem + ("-plain" if plain else "")
    path = write_workbook(solution, output or OUTPUT / f"{name}.xlsx", load_theme(theme), layout=layout, force=force)
    said = solution.model.conclusion
    print(*filter(None, map(solution.values.item, (said.headline, said.lines, said.caution))), sep="\n")
    tell(f"Wrote {path}")


@study_command
@words_argument
@json_option
@study_options()
def show(options: StudyOptions, words: tuple[str, ...], json: bool) -> None:
    """Print the answer and the four slices.

    \b
    fourslices show 14/15 2/15
    fourslices show topic21
    fourslices show output/chapter8.xlsx --json
    """
    from fourslices.model.solve import solve
    from fourslices.output.summary import everything
    from fourslices.output.terminal import as_text

    solution = solve(_study(options, words))
    if json:
        print_json(everything(solution.values))
    else:
        print(as_text(solution, max(shutil.get_terminal_size().columns, 40)))


@study_command
@click.argument("file", metavar="FILE.toml", type=PATH)
@study_argument
@force_option
@study_options()
def new(options: StudyOptions, file: Path, study: str | None, force: bool) -> None:
    """Write a study file to edit.

    \b
    fourslices new trial.toml clinical-trial
    """
    from fourslices.data.study_file import study_text
    from fourslices.files.writing import with_suffix, write_file
    from fourslices.model.solve import solve

    text = study_text(solve(options.study(study)).study).encode()
    write_file(with_suffix(file, ".toml"), text, force=force, untouched=lambda path: path.read_bytes() == text)
    tell(f"Wrote {file}")
