"""The commands for a class: exercise and mark."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fourslices.cli import data_options
from fourslices.cli.common import (
    OUTPUT,
    PATH,
    force_option,
    json_option,
    output_option,
    paper_option,
    study_argument,
    theme_option,
)
from fourslices.cli.guard import GuardedCommand
from fourslices.cli.output import print_json, tell
from fourslices.cli.study_options import StudyOptions, study_command, study_options
from fourslices.errors import InputError, option
from fourslices.files.writing import ending

if TYPE_CHECKING:
    from fourslices.data.roster import Person


@study_command
@study_argument
@click.option("--roster", metavar="FILE", type=PATH, help="A class list: each student gets their own counts.")
@click.option("--unworked", is_flag=True, help="Work no cell for the students, on the page or in the workbook.")
@paper_option
@output_option
@theme_option
@force_option
@study_options(without=("group", "draws", "look", "next", "planned", "bar", "look_column"))
def exercise(
    options: StudyOptions,
    study: str | None,
    roster: Path | None,
    unworked: bool,
    paper: str | None,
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
    from fourslices.output.theme import load_theme

    people = None
    if roster:
        options, people = _take_roster(options, roster)
    chosen = options.study(study)
    for name in ("threshold", "ratio_threshold", "margin", *(["above"] if chosen.control else [])):
        if name in options.given and not any(question.result for question in chosen.question):
            raise InputError(
                f"{option(name)} matters to an exercise only through a [[question]] with a result. "
                "Add one to the study, or leave it out."
            )
    folder = output or OUTPUT / f"{chosen.stem}-exercise"
    look = load_theme(theme, paper)
    for note in write_exercise(chosen, folder, people, look, is_worked=not unworked, force=force):
        tell(note)
    tell(f"Wrote {folder}. Hand out the files in it, and keep {folder / 'key'} to yourself.")


def _take_roster(options: StudyOptions, path: Path) -> tuple[StudyOptions, list["Person"]]:
    """Read it, and return the options that are left. With --data, only the roster's own --columns are for it."""
    from fourslices.data.roster import COLUMNS, read_roster

    given, (columns, _) = dict(options.given), data_options.filters(options.given)
    how = {}
    given.pop("columns", None)
    if "data" in given:
        given["columns"] = [f"{name}={header}" for name, header in columns.items() if name.lower() not in COLUMNS]
        columns = {name: header for name, header in columns.items() if name.lower() in COLUMNS}
    else:
        how = {key: given.pop(key) for key in ("sheet", "encoding") if key in given}
    roster = read_roster(path, columns, **how)
    tell(roster.note)
    return StudyOptions(given), roster.people


@click.command(cls=GuardedCommand)
@click.argument("folder", metavar="EXERCISE_FOLDER", type=PATH)
@click.argument("files", metavar="[FILE...]", nargs=-1, type=PATH)
@json_option
@output_option
@click.option("--feedback", metavar="FOLDER", type=PATH, help="Write a page of feedback for each student.")
@click.option(
    "--settled", metavar="FILE", type=PATH, help="Keep the marks and feedback that you typed into a mark sheet."
)
@click.option("--gradebook", metavar="FILE", type=PATH, help="A course system's export, to give back with the totals.")
@click.option("--column", metavar="TITLE", help="The gradebook's column to add or fill.")
@paper_option
@theme_option
@force_option
def mark(
    folder: Path,
    files: tuple[Path, ...],
    json: bool,
    output: Path | None,
    feedback: Path | None,
    settled: Path | None,
    gradebook: Path | None,
    column: str | None,
    paper: str | None,
    theme: Path | None,
    force: bool,
) -> None:
    """Mark returned workbooks, folders or zips, and add them to the marks so far.

    \b
    fourslices mark week8 download.zip -o marks.xlsx
    fourslices mark week8 late.xlsx --settled marks.xlsx -o final.csv --feedback pages
    fourslices mark week8 --gradebook export.csv --column "Week 8" -o upload.csv
    """
    from fourslices.classroom.gradebook import with_marks
    from fourslices.classroom.mark_book import MarkBook
    from fourslices.classroom.mark_sheets import mark_sheet
    from fourslices.classroom.marking import mark_class
    from fourslices.classroom.record import locked, read_record
    from fourslices.files.writing import check_replaceable, with_suffix
    from fourslices.output.theme import load_theme

    path = output or OUTPUT / f"{folder.resolve().name}-{'gradebook.csv' if gradebook else 'marks.xlsx'}"
    with_suffix(path, *((".csv", ".txt", ".xls") if gradebook else (".xlsx", ".csv")))
    if theme and not feedback and ending(path) != ".xlsx":
        raise InputError("--theme gives fonts and colours, which a CSV file does not have. Leave it out.")
    look, notes = load_theme(theme, paper), list[str]()
    read_record(folder)  # Locking would make a folder that is not there.
    with locked(folder):
        wrote = MarkBook(folder).wrote
        check_replaceable(path, force=force, untouched=wrote)
        # An earlier mark sheet may lie among the returned work, but any other file there is somebody's.
        ours = [each for each in (path.exists() and wrote(path) and path, feedback, settled, gradebook) if each]
        book = mark_class(folder, files, ours, settled)
        if gradebook and column:
            data, notes = with_marks(gradebook, column, book.marks)
        else:
            data = mark_sheet(book, path, look)
        if feedback:
            from fourslices.classroom.feedback import write_feedback

            notes += write_feedback(book, feedback, look, force=force)
        book.save_with(path, data, force=force)
    if json:
        print_json([each.as_json() for each in book.marks + book.strays])
    else:
        print(*book.by_need, sep="\n")
    tell("\n".join([*notes, f"Wrote {path}. {book.summary}."]))
