"""The prior that a study states, as one value: which kind it is, and its numbers."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from fourslices.study import inputs
from fourslices.study.grid import Listed
from fourslices.study.group import FLAT, Pair, key_of, roles_of
from fourslices.study.limits import Options, several

Baseline = Pair | Literal["beta"]
Table = tuple[Listed, ...]
"""Weights as the slices have them: the treatment descending and the control ascending, or one ascending column."""
Cells = dict[str, Any]
"""Values by their blocks' names. An empty cell is None."""

_PAIRS = {
    "prior": ("prior_a", "prior_b"),
    "treatment_prior": ("treatment_prior_a", "treatment_prior_b"),
    "control_prior": ("control_prior_a", "control_prior_b"),
    "effect_prior": ("effect_prior_mean", "effect_prior_sd"),
    "baseline_prior": ("baseline_prior_mean", "baseline_prior_sd"),
}
"""The two cells of each option that is a pair of numbers."""


class PriorKind(NamedTuple):
    """All about a prior that decides its formulas. Howard's is a prior on the effect with a beta for each group."""

    family: Literal["beta", "table", "effect", "howard"] = "beta"
    tests_equality: bool = False


@dataclass(frozen=True)
class StatedPrior:
    """A study's whole prior. `shapes` has a beta for each group on the axes, and the other fields are a study's."""

    shapes: tuple[Pair, ...]
    prior_equal: float | None
    prior_table: Table | None
    effect_prior: Pair | None
    baseline_prior: Baseline | None

    @property
    def kind(self) -> PriorKind:
        tests_equality = self.prior_equal is not None
        if self.effect_prior:
            return PriorKind("howard" if self.baseline_prior == "beta" else "effect", tests_equality)
        return PriorKind("table" if self.prior_table else "beta", tests_equality)

    def options(self) -> Options:
        """The options that state it. A flat prior needs none."""
        given = {name: value for name, value in vars(self).items() if value}
        shapes = zip(roles_of(len(self.shapes)), given.pop("shapes"), strict=True)
        return given | {key_of(role, "prior"): each for role, each in shapes if each != FLAT}

    def names(self) -> set[str]:
        """Its names in the table of clashes."""
        has = {"prior": FLAT != self.shapes[0] == self.shapes[-1], "normal baseline": self.kind.family == "effect"}
        return {*self.options(), *filter(has.get, has)}

    def cells(self) -> Cells:
        """The values of its input cells."""
        cells = {"prior_equal": self.prior_equal, "prior_weights": self.prior_table}
        for name, (first, second) in _PAIRS.items():
            if (pair := self.options().get(name, FLAT)) != "beta":
                cells[first], cells[second] = pair
        return cells


def prior_options(cells: Cells) -> Options:
    """The options that state the prior whose input cells these are."""
    options: Options = {name: (cells[a], cells[b]) for name, (a, b) in _PAIRS.items() if a in cells}
    if "effect_prior" in options:
        options.setdefault("baseline_prior", "beta")
    if "prior_weights" in cells:
        options["prior_table"] = cells["prior_weights"]
    return options | {"prior_equal": cells.get("prior_equal")}


checked_effect = partial(
    several,
    fix="give the log odds ratio's mean and sd, such as 0,0.35.",
    declared=(inputs.EFFECT_MEAN, inputs.EFFECT_SD),
)


def checked_baseline(name: str, value: object) -> Any:
    if str(value).strip().lower() == "beta":
        return "beta"
    fix = "give a mean and an sd, such as 0,1, or beta."
    return several(name, value, fix, (inputs.BASELINE_MEAN, inputs.BASELINE_SD))


def fill_baseline(item: Any) -> None:
    """Give a study or a compared prior the usual baseline, if it has a prior on the effect and names none."""
    if item.effect_prior and not item.baseline_prior:
        vars(item)["baseline_prior"] = inputs.BASELINE_MEAN.default, inputs.BASELINE_SD.default
