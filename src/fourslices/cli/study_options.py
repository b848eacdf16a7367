"""The study options on the command line, made from the table of settings."""

import functools
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import click

from fourslices.cli import data_options
from fourslices.cli.common import STUDIES
from fourslices.cli.guard import GuardedCommand, typed_names
from fourslices.cli.output import tell
from fourslices.errors import InputError, option
from fourslices.study.clashes import refuse_clashes
from fourslices.study.limits import Options
from fourslices.study.settings import AHEAD, COUNTS, GRID, NAMES, PRIORS, QUESTIONS, Setting
from fourslices.study.spec import SETTINGS, Study

DATA = "Data files"
_OPTIONS = {name: each for name, each in SETTINGS.items() if each.topic} | {
    name: Setting(text, DATA, form) for name, (form, text) in data_options.OPTIONS.items()
}


class TopicCommand(GuardedCommand):
    """A command whose help lists its own options, and then the study's under their topics."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for topic in ("", COUNTS, NAMES, QUESTIONS, GRID, PRIORS, AHEAD, DATA):
            own = [each for each in self.get_params(ctx) if _OPTIONS.get(str(each.name), Setting()).topic == topic]
            if rows := [each.get_help_record(ctx) for each in own if isinstance(each, click.Option)]:
                with formatter.section(topic or "Options"):
                    formatter.write_dl(rows)  # type: ignore[arg-type]


def study_command(callback: Callable[..., None]) -> click.Command:
    """Make a command that takes a STUDY."""
    return click.command(cls=TopicCommand, epilog=STUDIES)(callback)


class StudyOptions(NamedTuple):
    """The options that were given, as typed."""

    given: Options

    def settings(self) -> Options:
        """Those that lie over a study, with the files that they name read."""
        settings = {key: value for key, value in self.given.items() if key in SETTINGS}
        if "prior_table" in settings:
            from fourslices.data.prior_table import read_prior_table

            settings |= read_prior_table(Path(settings["prior_table"]))
        if "prior_from" in settings:
            from fourslices.api.loading import load_study

            settings["prior_from"] = load_study(settings["prior_from"])
        return settings

    def refuse(self, *keys: str, why: str) -> None:
        for key in keys:
            if key in self.given:
                raise InputError(f"{option(key)} {why}")

    def study(self, source: str | None = None) -> Study:
        """The study that STUDY and the options give. With no counts at all, it is Chapter 8's."""
        from fourslices.api.loading import load_study, study_to_answer

        is_example = self.given.keys().isdisjoint(("treatment", "control", "counts", "group", "data", "planned"))
        study = load_study(source or "chapter8") if source or is_example else None
        if "data" in self.given:
            study = data_options.read(self.given, study)
            tell(study.source)
        else:
            self.refuse(*data_options.OPTIONS, why="says how to read a file: add --data FILE.")
        typed = typed_names()
        if "counts" in self.given or (study and not study.control):
            refuse_clashes({"counts", *typed} - {"data"})
        return study_to_answer(study, self.settings(), typed)


def study_options(without: Collection[str] = ()) -> Callable[[Any], Any]:
    """Offer the study options, except these, and pass them on as one `options` argument."""
    offered = {name: each for name, each in _OPTIONS.items() if name not in without}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            typed = typed_names()
            given = {name: arguments.pop(name) for name in offered}
            command(options=StudyOptions({name: given[name] for name in offered if name in typed}), **arguments)

        for name, each in reversed(offered.items()):
            click.option(
                f"--{name.replace('_', '-')}",
                metavar=each.form or None,
                is_flag=None if each.form else True,
                help=each.help,
                multiple=name in ("group", "look", *data_options.REPEATED),
            )(run)
        return run

    return decorate
