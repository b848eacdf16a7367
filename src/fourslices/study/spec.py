"""A study, valid by construction."""

from dataclasses import dataclass, field, replace
from typing import Any

from fourslices.errors import InputError, bad
from fourslices.study import extras, inputs
from fourslices.study.extras import Compared, Look, Question
from fourslices.study.grid import MAX_POINTS as MAX_POINTS
from fourslices.study.grid import Grid as Grid
from fourslices.study.grid import simplest, values_of
from fourslices.study.group import FLAT, checked_group
from fourslices.study.group import GROUPS as GROUPS
from fourslices.study.group import Group as Group
from fourslices.study.inputs import MAX_TRIALS as MAX_TRIALS
from fourslices.study.limits import checked, sequence
from fourslices.study.limits import printable as printable
from fourslices.study.limits import whole as whole
from fourslices.study.limits import within as within
from fourslices.study.limits import writable as writable
from fourslices.study.prior import Baseline, Pair, StatedPrior

MIN_DRAWS, MAX_DRAWS = 10, 20_000
WHOLE_GRID = (0.0, 1.0, 0.0, 1.0)
_NO_COUNTS = Group(0, 0)
_ONLY_FOR_TWO = ("threshold", "margin", "ratio_threshold", "effect_prior", "compare")
_NOT_TOGETHER = (
    ("prior_table", ("prior_equal", "effect_prior"), "a table is a whole prior by itself"),
    ("prior_table", ("draws", "look", "planned"), "a table has no beta curves to work from"),
    ("effect_prior", ("draws", "look", "planned", "next"), "a prior on the effect has no beta curves to work from"),
    ("prior_equal", ("planned",), "the chance of ending over the bar is worked out only for beta priors"),
    (
        "group",
        ("prior_table", "prior_equal", "effect_prior"),
        "several groups need independent beta priors",
    ),
    ("group", ("look", "planned", "compare"), "that is worked out for one comparison"),
)


@dataclass(frozen=True)
class Study:
    """One proportion, two, or several, and what to ask of them.

    Args:
        treatment: The group down the rows, or the only group.
        control: The group across the columns. Without it, the study is of one proportion.
        title: The study's title.
        source: A credit for the counts.
        level: The intervals' level.
        threshold: For the probability that the difference is at least this.
        margin: For the probability that the difference is within this of zero.
        lower_is_better: Whether the counted event is bad.
        points: The size of the automatic grid.
        prior_equal: The testing prior's probability of equality.
        prior_table: Rows of weights, with the treatment descending.
        subset: The treatment's lowest and highest proportion in a subset of the grid, then the control's.
        draws: How many draws to simulate.
        seed: For the draws, and for a roster's counts.
        name: What to call the study's files.
        outcome: What is counted, such as "deaths".
        ratio_threshold: For the probability that treatment over control is at least this.
        prior_weights: A weight for each grid value. It becomes `prior_table`.
        discount: The weight of each group's `earlier` counts.
        look: Earlier looks, each with every group's (successes, trials) so far.
        look_labels: A name for each look, and one for the study's own counts.
        next: Predict this many more subjects in each group.
        planned: Each group's final number of trials.
        bar: The probability that the planned study must end over.
        effect_prior: The mean and sd of a normal prior on the log odds ratio.
        baseline_prior: With it, the mean and sd of the mean logit, or "beta".
        compare: Up to five more priors.
        group: Three to ten groups, the control first, in place of `treatment` and `control`.
        course: The course, for handouts and exercises.
        introduction: Their opening text.
        closing: Their closing text.
        leave_out: Parts that a handout leaves out.
        include: Parts that it adds.
        question: The lecturer's own questions.
    """

    treatment: Group = _NO_COUNTS
    control: Group | None = None
    title: str = inputs.DEFAULT_TITLE
    source: str = ""
    level: float = 0.9
    threshold: float = 0.0
    margin: float | None = None
    lower_is_better: bool = False
    points: int | None = None
    prior_equal: float | None = None
    prior_table: tuple[tuple[float, ...], ...] | None = None
    subset: tuple[float, float, float, float] = WHOLE_GRID
    draws: int = 0
    seed: int = 1
    name: str = field(default="", compare=False)
    outcome: str = ""
    ratio_threshold: float | None = None
    prior_weights: tuple[float, ...] | None = None
    discount: float = 1.0
    look: tuple[Look, ...] = ()
    look_labels: tuple[str, ...] = ()
    next: int | None = None
    planned: int | None = None
    bar: float = 0.95
    effect_prior: Pair | None = None
    baseline_prior: Baseline | None = None
    compare: tuple[Compared, ...] = ()
    group: tuple[Group, ...] = ()
    course: str = ""
    introduction: str = ""
    closing: str = ""
    leave_out: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    question: tuple[Question, ...] = ()

    def __post_init__(self) -> None:
        self._check_groups()
        self._check_settings()
        self._check_prior()
        self._check_extras()
        for name, others, reason in _NOT_TOGETHER:
            for other in others if getattr(self, name) else ():
                if getattr(self, other):
                    raise InputError(f"{name} cannot go with {other}: {reason}. Remove one of them.")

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
    def stem(self) -> str:
        """What to call this study's files."""
        return self.name or "-vs-".join(map(str, self.group or self.groups.values())).replace("/", "of")[:100]

    def _set(self, **fields: Any) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def _check_groups(self) -> None:
        if self.group:
            self._set(group=extras.checked_groups(self.group))
            first, *rest = self.group
            picked = rest[0] if self.treatment is _NO_COUNTS else self.treatment
            self._set(treatment=picked, control=self.control or first)
            named = [(group.label, str(group)) for group in (*self.groups.values(), *self.group)]
            if named[1] != named[2] or named[0] not in named[3:]:
                raise InputError("with several groups, the control is the first and the treatment one of the others.")
        if self.treatment is _NO_COUNTS:
            raise InputError("the study has no counts: give a Group, or two, such as Group(14, 15).")
        if self.control is None:
            self._set(treatment=checked_group("group", self.treatment))
            for name in _ONLY_FOR_TWO:
                if getattr(self, name):
                    raise InputError(f"{name} is for two proportions, and this study has one. Use above, or remove it.")
        else:
            self._set(**{role: checked_group(role, getattr(self, role)) for role in GROUPS})

    def _check_settings(self) -> None:
        for name, longest in (("title", 150), ("source", 1000), ("outcome", 40), ("course", 150)):
            writable(name, getattr(self, name), longest)
        if self.title == inputs.DEFAULT_TITLE and (self.group or not self.control):
            self._set(title="Comparing several groups" if self.group else "One proportion")
        for declared in (inputs.LEVEL, inputs.THRESHOLD, inputs.MARGIN, inputs.RATIO_THRESHOLD, inputs.SEED):
            self._set(**{declared.name: checked(declared, getattr(self, declared.name))})
        if not isinstance(self.lower_is_better, bool):
            raise bad("lower_is_better", self.lower_is_better, "give true or false.")
        ends = sequence("subset", self.subset, "give four numbers: treatment from and to, then control from and to.", 4)
        self._set(subset=tuple(checked(inputs.SUBSET_FROM, end, "subset") for end in ends))
        if self.draws != 0:
            self._set(draws=whole("draws", self.draws, MIN_DRAWS, MAX_DRAWS))
        if self.points is not None:
            self._set(points=whole("points", self.points, 3, MAX_POINTS))
            if all(group.grid for group in self.groups.values()):
                raise bad("points", self.points, "it sizes the automatic grid, but the grid is fixed. Give only one.")

    def _check_prior(self) -> None:
        groups = list(self.groups.values())
        grids = [group.grid for group in groups if group.grid]
        prior = self.prior.checked()
        self._set(effect_prior=prior.effect_prior, baseline_prior=prior.baseline_prior)
        if len(grids) < len(groups):
            if self.prior_table is not None or self.prior_weights is not None:
                raise InputError("the prior's weights have no grid: give the values that they stand for, as grid.")
            if not all(isinstance(grid, Grid) for grid in grids):
                raise InputError("one group has a list of models and the other no grid: give that a grid too.")
            return
        values = [values_of(grid) for grid in grids]
        if self.prior_weights is not None:
            self._set(prior_table=self._table_of_weights(values), prior_weights=None)
        if self.prior_table is not None:
            self._set(prior_table=self._checked_table(len(values[0]), len(values[1]) if self.control else 1))
        for role, group, grid in zip(GROUPS, groups, simplest(grids), strict=False):
            self._set(**{role: replace(group, grid=grid)})

    def _table_of_weights(self, grids: list[tuple[float, ...]]) -> list[list[float]]:
        """For two proportions, a model's weight is that of its row times that of its column."""
        given = sequence("prior_weights", self.prior_weights, "give a list of weights, such as 1,2,1.")
        weights = [checked(inputs.PRIOR_WEIGHTS, weight, "a prior weight") for weight in given]
        for values in grids:
            if len(values) != len(weights):
                raise InputError(
                    f"there are {len(weights)} prior weights and {len(values)} grid values: give one for each value."
                )
        ascending = [[weight for _, weight in sorted(zip(values, weights, strict=True))] for values in grids]
        if len(grids) == 1:
            return [[weight] for weight in ascending[0]]
        return [[row * column for column in ascending[1]] for row in reversed(ascending[0])]

    def _checked_table(self, rows: int, columns: int) -> tuple[tuple[float, ...], ...]:
        if any(group.prior != FLAT for group in self.groups.values()):
            raise InputError("prior_table is a whole prior by itself: remove the beta shapes, or it.")
        table: Any = self.prior_table
        if len(table) != rows or any(not hasattr(row, "__len__") or len(row) != columns for row in table):
            raise InputError(f"prior_table does not fit the grid: give {rows} rows of {columns} weights.")
        weights = tuple(
            tuple(
                checked(inputs.PRIOR_WEIGHTS, each, f"prior_table row {i}, column {j}") for j, each in enumerate(row, 1)
            )
            for i, row in enumerate(table, 1)
        )
        if not any(map(any, weights)):
            raise InputError("the prior's weights are all zeros: give at least one model a weight above 0.")
        return weights

    def _check_extras(self) -> None:
        groups = list(self.groups.values())
        self._set(discount=checked(inputs.DISCOUNT, self.discount), bar=checked(inputs.BAR, self.bar))
        updated = [group.earlier is not None for group in groups]
        if any(updated) and (self.group or not all(updated)):
            raise InputError("earlier counts are for one group or two, and each needs them: use prior_from.")
        if self.discount != 1 and not any(updated):
            raise bad("discount", self.discount, "it weighs an earlier study's data. Add prior_from, or remove it.")
        if self.look or self.look_labels:
            labels = sequence("look_labels", self.look_labels, "give a list of names.")
            self._set(look=extras.checked_looks(self.look, groups))
            self._set(look_labels=tuple(writable("a look's label", label, 60) for label in labels))
            if labels and len(labels) != len(self.look) + 1:
                raise bad("look_labels", labels, "give one for each look, and one for the study's own counts.")
        if self.next is not None:
            self._set(next=whole("next", self.next, 1, extras.MAX_NEXT))
        if self.planned is not None:
            self._set(planned=checked(inputs.PLANNED, self.planned))
            if self.planned < (most := max(1, *(group.trials for group in groups))):
                raise bad("planned", self.planned, f"it is each group's final number of trials. Give {most:,} or more.")
        elif self.bar != inputs.BAR.default:
            raise bad("bar", self.bar, "it is for a study's planned end. Add planned, or remove it.")
        for name, kind in (("compare", Compared), ("question", Question), ("leave_out", str), ("include", str)):
            items = sequence(name, getattr(self, name), "give a list.")
            if not all(isinstance(item, kind) for item in items):
                raise bad(name, items, f"give a list of {'names' if kind is str else kind.__name__ + ' objects'}.")
            self._set(**{name: items})
        if len({each.label.casefold() for each in self.compare}) < len(self.compare):
            raise InputError("two compared priors have the same label: give each its own.")
        if len(self.compare) > extras.MAX_COMPARED:
            raise InputError(f"{len(self.compare)} priors are compared, and the limit is {extras.MAX_COMPARED}.")
        for name in ("introduction", "closing"):
            writable(name, getattr(self, name), 10_000, lines=True)
