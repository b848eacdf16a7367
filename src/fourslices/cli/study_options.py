"""The study options, declared once for every command that takes them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fourslices.cli import data_options
from fourslices.cli.output import tell
from fourslices.errors import InputError

if TYPE_CHECKING:
    from fourslices.study.spec import Study

_STUDY = {
    "treatment": ("S/N", "The treatment's successes/trials, as in 14/15."),
    "control": ("S/N", "The control's successes/trials."),
    "treatment_label": ("TEXT", "The treatment's name. With --data it picks the group."),
    "control_label": ("TEXT", "The control's name. With --data it picks the group."),
    "title": ("TEXT", "The study's title."),
    "grid": ("START:STOP:STEP", "A fixed grid for both groups. The default is automatic."),
    "treatment_grid": ("START:STOP:STEP", "A fixed grid for the treatment."),
    "control_grid": ("START:STOP:STEP", "A fixed grid for the control."),
    "points": ("N", "Points per group on the automatic grid."),
    "treatment_prior": ("A,B", "Beta shapes. The default, 1,1, is flat."),
    "control_prior": ("A,B", "Beta shapes."),
    "prior_equal": ("Q", "The testing prior: the probability that the proportions are equal."),
    "prior_table": ("FILE", "Weights: treatment values down, control values across."),
    "level": ("LEVEL", "The intervals' level, as 0.9 or 90% (the default)."),
    "threshold": ("X", "For P(difference at least X). The default is 0."),
    "draws": ("N", "Add a simulation of N pairs."),
    "seed": ("N", "For the draws, and for a roster's counts."),
}


@dataclass(frozen=True)
class StudyOptions:
    """The options that were given, as typed."""

    given: dict[str, Any]

    def settings(self) -> dict[str, Any]:
        """Those that lie over a study."""
        settings = {key: value for key, value in self.given.items() if key not in data_options.OPTIONS}
        if "prior_table" in settings:
            from fourslices.sources.prior_table import read_prior_table

            if settings.keys() & {"grid", "treatment_grid", "control_grid", "points"}:
                raise InputError("--prior-table sets the grid too: leave out --grid and --points.")
            settings |= read_prior_table(Path(settings["prior_table"]))
        return settings

    def refuse(self, *keys: str, why: str) -> None:
        for key in keys:
            if key in self.given:
                raise InputError(f"--{key.replace('_', '-')} {why}")

    def refuse_counts(self, why: str) -> None:
        self.refuse("treatment", "control", *data_options.ONE_COMPARISON, why=why)

    def study(self, source: str | None) -> "Study":
        from fourslices.studies import load_study
        from fourslices.study.options import with_options

        has_counts = self.given.keys() & {"treatment", "control", "data"}
        study = load_study(source or "chapter8") if source or not has_counts else None
        settings = self.settings()
        if "data" not in self.given:
            self.refuse(*data_options.OPTIONS, why="says how to read a file: add --data FILE.")
            return with_options(study, settings)
        self.refuse("treatment", "control", why="and --data both give counts: use one.")
        study = data_options.read(self.given, study)
        tell(study.source)
        return with_options(study, settings)


def with_study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the study options to a command, and hand them to it as one `options` argument."""
    texts = _STUDY | data_options.OPTIONS

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {
            name: value
            for name in (*texts, "lower_is_better")
            if (value := arguments.pop(name)) not in (None, False, ())
        }
        command(options=StudyOptions(given), **arguments)

    for name, (form, text) in reversed(texts.items()):
        click.option(f"--{name.replace('_', '-')}", metavar=form, help=text, multiple=name in data_options.REPEATED)(
            run
        )
        if name == "draws":
            click.option("--lower-is-better", is_flag=True, help="The counted event is bad, such as a death.")(run)
    return run
