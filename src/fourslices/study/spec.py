"""A study, valid by construction. Its fields are the table of settings."""

# ruff: noqa: RUF009
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from fourslices.errors import InputError, bad, listed, option
from fourslices.formula.inputs import Input
from fourslices.study import extras, inputs
from fourslices.study.clashes import refuse_clashes, refuse_idle
from fourslices.study.extras import Compared, Look, Question
from fourslices.study.grid import MAX_POINTS, Listed, simplest, values_of
from fourslices.study.group import GROUPS, Group, Pair, checked_group, checked_shapes
from fourslices.study.limits import checked, sequence, several, whole, writable
from fourslices.study.prior import Baseline, StatedPrior, Table, checked_baseline, checked_effect, fill_baseline
from fourslices.study.settings import (
    AHEAD,
    COUNTS,
    GRID,
    NAMES,
    PRIORS,
    QUESTIONS,
    Setting,
    changed,
    read_fields,
    setting,
)

MIN_DRAWS, MAX_DRAWS = 10, 20_000
WHOLE_GRID = (0.0, 1.0, 0.0, 1.0)
_NO_COUNTS = Group(0, 0)
_subset = partial(
    several,
    fix="give four numbers: treatment from and to, then control from and to.",
    declared=(inputs.SUBSET_FROM, inputs.SUBSET_TO) * 2,
)
_paragraphs = partial(writable, longest=10_000, lines=True)


def _weights(name: str, value: object) -> Listed:
    return tuple(checked(inputs.PRIOR_WEIGHTS, each, f"a weight of {name}") for each in sequence(name, value))


def _table(name: str, value: object) -> Table:
    return tuple(_weights(f"{name} row {number}", row) for number, row in enumerate(sequence(name, value), 1))


def _draws(name: str, value: object) -> Any:
    return 0 if value in (0, "0") else whole(name, value, MIN_DRAWS, MAX_DRAWS)


def _names(name: str, value: object) -> tuple[str, ...]:
    return tuple(writable(f"one of {name}", each, 60) for each in sequence(name, value))


@dataclass(frozen=True)
class Study:
    """One proportion, two, or several, and what to ask of them. A setting is a value, or text as in a study file.

    Args:
        treatment: The group down the rows, or the only group.
        control: The group across the columns. Without it, the study is of one proportion.
        name: What to call the study's files.
    """

    treatment: Group = _NO_COUNTS
    control: Group | None = None
    title: str = setting(inputs.TITLE, "The study's title.", NAMES, "TEXT")
    source: str = setting(inputs.SOURCE, "A credit for the counts.")
    level: float = setting(inputs.LEVEL, "The intervals' level, as 0.9 or 90% (the default).", QUESTIONS, "LEVEL")
    threshold: float = setting(inputs.THRESHOLD, "Ask whether the difference is at least X.", QUESTIONS, "X")
    margin: float | None = setting(inputs.MARGIN, "Ask whether the difference is within X of zero.", QUESTIONS, "X")
    lower_is_better: bool = setting(inputs.LOWER_IS_BETTER, "The counted event is bad, such as a death.", QUESTIONS)
    points: int | None = setting(
        partial(whole, low=3, high=MAX_POINTS), "Points per group on the automatic grid.", GRID, "N"
    )
    prior_equal: float | None = setting(
        inputs.PRIOR_EQUAL, "A testing prior: the probability of equality.", PRIORS, "Q"
    )
    prior_table: Table | None = setting(
        _table, "Weights: treatment values down, control values across.", PRIORS, "FILE", in_batch=False
    )
    subset: tuple[float, float, float, float] = setting(
        _subset, "The treatment's lowest and highest proportion in a subset, then the control's.", default=WHOLE_GRID
    )
    draws: int = setting(_draws, "Add a simulation of N draws.", AHEAD, "N", in_batch=False, default=0)
    seed: int = setting(inputs.SEED, "For the draws, and for a roster's counts.", AHEAD, "N", in_batch=False)
    name: str = field(default="", compare=False)
    outcome: str = setting(inputs.OUTCOME, "What is counted, such as deaths.", NAMES, "TEXT")
    ratio_threshold: float | None = setting(
        inputs.RATIO_THRESHOLD, "Ask whether treatment / control is at least R.", QUESTIONS, "R"
    )
    prior_weights: Listed | None = setting(_weights, "A weight for each grid value.", PRIORS, "W,W,...", in_batch=False)
    discount: float = setting(
        inputs.DISCOUNT, "The weight of an earlier study's data. The default is 1.", PRIORS, "W", in_batch=False
    )
    look: tuple[Look, ...] = setting(
        sequence, "Running totals at an earlier look. Repeat it.", AHEAD, "S/N,S/N", in_batch=False, default=()
    )
    look_labels: tuple[str, ...] = setting(
        _names, "A name for each look, and one for the study's own counts.", default=()
    )
    next: int | None = setting(
        partial(whole, low=1, high=extras.MAX_NEXT), "Predict the next M subjects in each group.", AHEAD, "M"
    )
    planned: int | None = setting(
        inputs.PLANNED, "Each group's final trials, for the chance of ending over the bar.", AHEAD, "N"
    )
    bar: float = setting(inputs.BAR, "The probability to end over. The default is 95%.", AHEAD, "P")
    effect_prior: Pair | None = setting(checked_effect, "A normal prior on the log odds ratio.", PRIORS, "MEAN,SD")
    baseline_prior: Baseline | None = setting(
        checked_baseline, "With it, one on the mean logit (default 0,10); or beta.", PRIORS, "MEAN,SD"
    )
    compare: tuple[Compared, ...] = setting(extras.checked_compared, "Up to five more priors.", default=())
    group: tuple[Group, ...] = setting(
        extras.checked_groups, "One of 3 to 10 groups, the control first. Repeat it.", COUNTS, "LABEL=S/N", default=()
    )
    course: str = setting(partial(writable, longest=150), "The course, for handouts and exercises.", default="")
    introduction: str = setting(_paragraphs, "Their opening text.", default="")
    closing: str = setting(_paragraphs, "Their closing text.", default="")
    leave_out: tuple[str, ...] = setting(_names, "Parts that a handout leaves out.", default=())
    include: tuple[str, ...] = setting(_names, "Parts that it adds.", default=())
    question: tuple[Question, ...] = setting(extras.checked_questions, "The lecturer's own questions.", default=())

    def __post_init__(self) -> None:
        read_fields(self)
        fill_baseline(self)
        self._check_groups()
        names = self.names()
        refuse_clashes(names, ", from the options or from the study")
        refuse_idle(names)
        self._check_grids()
        self._check_history()
        if self.title == inputs.TITLE.default and (self.group or not self.control):
            vars(self)["title"] = "Comparing several groups" if self.group else "One proportion"

    @property
    def groups(self) -> dict[str, Group]:
        """The groups on the axes, by role. One proportion's role is empty."""
        return {"treatment": self.treatment, "control": self.control} if self.control else {"": self.treatment}

    @property
    def prior(self) -> StatedPrior:
        """The prior, as one value. After an earlier study, it is that study's own."""
        shapes = tuple(group.prior for group in self.groups.values())
        return StatedPrior(shapes, self.prior_equal, self.prior_table, self.effect_prior, self.baseline_prior)

    @property
    def counts_in_words(self) -> str:
        return ", ".join(f"{group.successes} of {group.trials}" for group in self.group or self.groups.values())

    @property
    def stem(self) -> str:
        """What to call this study's files."""
        return self.name or self.counts_in_words.replace(", ", "-vs-").replace(" ", "")[:100]

    def names(self) -> set[str]:
        """What it has, by the names in the table of clashes. A seed may wait for a roster, and so does not count."""
        has = {
            "counts": not self.control,
            "grid": all(group.grid for group in self.groups.values()),
            "earlier": self.treatment.earlier,
        }
        return {*changed(self), *self.prior.names(), *filter(has.get, has)} - {*GROUPS, "seed"}

    def rivals(self) -> list[Group]:
        """Of several groups, all but the control, from the best posterior mean to the worst."""
        a, b = checked_shapes("treatment prior", self.treatment.prior)
        return sorted(
            self.group[1:],
            key=lambda each: (each.successes + a) / (each.trials + a + b),
            reverse=not self.lower_is_better,
        )

    def _check_groups(self) -> None:
        if self.group:
            vars(self).update(
                treatment=_picked("treatment", self.treatment, self.rivals()),
                control=_picked("control", self.control or _NO_COUNTS, [self.group[0]]),
            )
        if self.treatment is _NO_COUNTS:
            raise InputError("the study has no counts: give a Group, or two, such as Group(14, 15).")
        for role, group in self.groups.items():
            vars(self)[role or "treatment"] = checked_group(role or "group", group)

    def _check_grids(self) -> None:
        """Give fixed grids their simplest form, and turn weights into a table that fits them."""
        groups = self.groups.values()
        grids = [group.grid for group in groups if group.grid]
        if len(grids) < len(groups):
            if any(isinstance(grid, tuple) for grid in grids):
                raise InputError(
                    f"with a list of models, give both {option('treatment_grid')} and {option('control_grid')}."
                )
            return
        for role, group, grid in zip(GROUPS, groups, simplest(grids), strict=False):
            vars(self)[role] = replace(group, grid=grid)
        # These are still in the order that they were given in, which is that of the weights.
        values = [values_of(grid) for grid in grids]
        if self.prior_weights is not None:
            vars(self).update(prior_table=_table_of(self.prior_weights, values), prior_weights=None)
        if self.prior_table is not None:
            rows, columns = len(values[0]), len(values[1]) if self.control else 1
            if list(map(len, self.prior_table)) != [columns] * rows:
                raise InputError(f"prior_table does not fit the grid: give {rows} rows of {columns} weights.")
            if not any(map(any, self.prior_table)):
                raise InputError("the prior's weights are all zeros: give at least one model a weight above 0.")

    def _check_history(self) -> None:
        """Check what came before the counts: an earlier study, and earlier looks."""
        groups = list(self.groups.values())
        updated = [group.earlier for group in groups]
        if any(updated) and (self.group or not all(updated)):
            raise InputError("earlier counts are for one group or two, and each needs them.")
        vars(self)["look"] = extras.checked_looks(self.look, groups)
        if len(self.look_labels) not in (0, len(self.look) + 1):
            raise bad("look_labels", self.look_labels, "give one for each look, and one for the study's own counts.")


def _picked(role: str, own: Group, choices: list[Group]) -> Group:
    """The one of several groups that `own` names, or else the first, with the prior and the grid of `own`."""
    for each in choices:
        if str(own.label).strip().casefold() in ("", each.label.casefold()) and str(own) in ("0/0", str(each)):
            return replace(own, successes=each.successes, trials=each.trials, label=each.label)
    labels = listed(sorted(each.label for each in choices))
    advice = f"pick one of {labels}. Of several groups, the one given first is the control, and each keeps its counts."
    raise bad(option(f"{role}_label"), own.label, advice)


def _table_of(weights: Listed, grids: list[Listed]) -> Table:
    """A weight for each model. For two proportions, it is that of its row times that of its column."""
    ascending = []
    for values in grids:
        if len(values) != len(weights):
            raise InputError(f"there are {len(weights)} prior weights and {len(values)} grid values: match them.")
        ascending.append([weight for _, weight in sorted(zip(values, weights, strict=True))])
    rows, columns = (ascending[0][::-1], ascending[1]) if len(grids) == 2 else (ascending[0], [1.0])
    return tuple(tuple(row * column for column in columns) for row in rows)


_OF_GROUPS = {
    "treatment": Setting("The treatment's successes/trials, as in 14/15.", COUNTS, "S/N"),
    "control": Setting("The control's successes/trials.", COUNTS, "S/N"),
    "counts": Setting("Successes/trials, for one proportion.", COUNTS, "S/N"),
    "treatment_label": Setting("The treatment's name. With data, or several groups, it picks one.", NAMES, "TEXT"),
    "control_label": Setting("The control's name. With data, it picks the group.", NAMES, "TEXT"),
    "label": Setting("The name of one proportion's group.", NAMES, "TEXT", in_batch=False),
    "above": Setting("The value to compare a proportion with. The default is 0.5.", QUESTIONS, "X"),
    "grid": Setting("START:STOP:STEP, or a list such as 0.1,0.3,0.7. The default is automatic.", GRID, "VALUES"),
    "treatment_grid": Setting("The same, for the treatment alone.", GRID, "VALUES"),
    "control_grid": Setting("The same, for the control alone.", GRID, "VALUES"),
    "prior": Setting(
        "Every group's beta shapes; or mean=0.3,weight=20; or 50%=0.3,90%=0.5. The default is flat.", PRIORS, "A,B"
    ),
    "treatment_prior": Setting("The same, for the treatment alone.", PRIORS, "A,B"),
    "control_prior": Setting("The same, for the control alone.", PRIORS, "A,B"),
    "prior_from": Setting("An earlier study's posterior is the prior.", PRIORS, "STUDY", in_batch=False),
}
"""The options that set a Group's fields."""
_DECLARED = {each.name: each.metadata for each in fields(Study) if each.metadata}
SETTINGS = _OF_GROUPS | {name: each["setting"] for name, each in _DECLARED.items()}
CELLS = {name: each["read"] for name, each in _DECLARED.items() if isinstance(each["read"], Input)}
"""The settings that an input cell holds."""
BATCH_COLUMNS = [name for name, each in SETTINGS.items() if each.in_batch and each.topic not in ("", COUNTS)]
Study.__doc__ = f"{Study.__doc__}".rstrip() + "".join(f"\n        {name}: {SETTINGS[name].help}" for name in _DECLARED)
