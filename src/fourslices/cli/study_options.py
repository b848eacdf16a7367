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

_COUNTS = ("treatment", "control", "counts", "group")
_REPEATED = ("group", "look", *data_options.REPEATED)
TOPICS: dict[str, dict[str, tuple[str, str]]] = {
    "Counts": {
        "treatment": ("S/N", "The treatment's successes/trials, as in 14/15."),
        "control": ("S/N", "The control's successes/trials."),
        "counts": ("S/N", "Successes/trials, for one proportion."),
        "group": ("LABEL=S/N", "One of 3 to 10 groups, the control first. Repeat it."),
    },
    "Names": {
        "treatment_label": ("TEXT", "The treatment's name. With --data or --group it picks the group."),
        "control_label": ("TEXT", "The control's name. With --data it picks the group."),
        "label": ("TEXT", "The name of one proportion's group."),
        "outcome": ("TEXT", "What is counted, such as deaths."),
        "title": ("TEXT", "The study's title."),
    },
    "Questions": {
        "lower_is_better": ("", "The counted event is bad, such as a death."),
        "level": ("LEVEL", "The intervals' level, as 0.9 or 90% (the default)."),
        "threshold": ("X", "Ask whether the difference is at least X."),
        "ratio_threshold": ("R", "Ask whether treatment / control is at least R."),
        "margin": ("X", "Ask whether the difference is within X of zero."),
        "above": ("X", "The value to compare a proportion with. The default is 0.5."),
    },
    "Grid": {
        "grid": ("VALUES", "START:STOP:STEP, or a list such as 0.1,0.3,0.7. The default is automatic."),
        "treatment_grid": ("VALUES", "The same, for the treatment alone."),
        "control_grid": ("VALUES", "The same, for the control alone."),
        "points": ("N", "Points per group on the automatic grid."),
    },
    "Priors": {
        "prior": ("A,B", "Every group's beta shapes; or mean=0.3,weight=20; or 50%=0.3,90%=0.5. The default is flat."),
        "treatment_prior": ("A,B", "The same, for the treatment alone."),
        "control_prior": ("A,B", "The same, for the control alone."),
        "prior_equal": ("Q", "A testing prior: the probability of equality."),
        "prior_weights": ("W,W,...", "A weight for each grid value."),
        "prior_table": ("FILE", "Weights: treatment values down, control values across."),
        "effect_prior": ("MEAN,SD", "A normal prior on the log odds ratio."),
        "baseline_prior": ("MEAN,SD", "With it, one on the mean logit (default 0,10); or beta."),
        "prior_from": ("STUDY", "An earlier study's posterior is the prior."),
        "discount": ("W", "With it, the weight of the earlier data. The default is 1."),
    },
    "Looking back and ahead": {
        "look": ("S/N,S/N", "Running totals at an earlier look. Repeat it."),
        "next": ("M", "Predict the next M subjects in each group."),
        "planned": ("N", "Each group's final trials, for the chance of ending over the bar."),
        "bar": ("P", "With it, the bar. The default is 95%."),
        "draws": ("N", "Add a simulation of N draws."),
        "seed": ("N", "For the draws, and for a roster's counts."),
    },
    "Data files": data_options.OPTIONS,
}


class TopicCommand(click.Command):
    """Its help lists the command's own options, and then the study's under their topics."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {each.name: record for each in self.get_params(ctx) if (record := each.get_help_record(ctx))}
        topics = {topic: [records.pop(name) for name in names if name in records] for topic, names in TOPICS.items()}
        for topic, rows in {"Options": list(records.values()), **topics}.items():
            if rows:
                with formatter.section(topic):
                    formatter.write_dl(rows)


@dataclass(frozen=True)
class StudyOptions:
    """The options that were given, as typed."""

    given: dict[str, Any]

    def settings(self) -> dict[str, Any]:
        """Those that lie over a study."""
        settings = {key: value for key, value in self.given.items() if key not in data_options.OPTIONS}
        if "prior_table" in settings:
            from fourslices.data.prior_table import read_prior_table

            if settings.keys() & {"grid", "treatment_grid", "control_grid", "points"}:
                raise InputError("--prior-table sets the grid too: leave out --grid and --points.")
            settings |= read_prior_table(Path(settings["prior_table"]))
        if "prior_from" in settings:
            from fourslices.api.loading import load_study

            settings["prior_from"] = load_study(settings["prior_from"])
        return settings

    def refuse(self, *keys: str, why: str) -> None:
        for key in keys:
            if key in self.given:
                raise InputError(f"--{key.replace('_', '-')} {why}")

    def refuse_counts(self, why: str) -> None:
        self.refuse(*_COUNTS, *data_options.ONE_COMPARISON, why=why)

    def study(self, source: str | None) -> "Study":
        from fourslices.api.loading import load_study
        from fourslices.study.options import with_options

        has_counts = self.given.keys() & {*_COUNTS, "data"}
        study = load_study(source or "chapter8") if source or not has_counts else None
        settings = self.settings()
        if "data" not in self.given:
            self.refuse(*data_options.OPTIONS, why="says how to read a file: add --data FILE.")
            return with_options(study, settings)
        self.refuse(*_COUNTS, why="and --data both give counts: use one.")
        study = data_options.read(self.given, study)
        tell(study.source)
        return with_options(study, settings)


def with_study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the study options to a command, and hand them to it as one `options` argument."""
    texts = {name: text for topic in TOPICS.values() for name, text in topic.items()}

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: value for name in texts if (value := arguments.pop(name)) not in (None, False, ())}
        command(options=StudyOptions(given), **arguments)

    for name, (form, text) in reversed(texts.items()):
        option = f"--{name.replace('_', '-')}"
        click.option(
            option, metavar=form or None, is_flag=None if form else True, help=text, multiple=name in _REPEATED
        )(run)
    return run
