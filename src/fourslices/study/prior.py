"""The prior that a study states, as one value: which kind it is, and its numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from fourslices.errors import InputError, option
from fourslices.study import inputs
from fourslices.study.group import FLAT, key_of, roles_of
from fourslices.study.limits import checked, sequence

Pair: TypeAlias = tuple[float, float]
Baseline: TypeAlias = Pair | Literal["beta"]
Table: TypeAlias = tuple[tuple[float, ...], ...]
Cells: TypeAlias = Mapping[str, Any]
"""Values by their blocks' names. An empty cell is None."""

_PAIRS = {
    "prior": (inputs.PRIOR_A.name, inputs.PRIOR_B.name),
    "treatment_prior": ("treatment_prior_a", "treatment_prior_b"),
    "control_prior": ("control_prior_a", "control_prior_b"),
    "effect_prior": (inputs.EFFECT_MEAN.name, inputs.EFFECT_SD.name),
    "baseline_prior": (inputs.BASELINE_MEAN.name, inputs.BASELINE_SD.name),
}
"""The two cells of each option that is a pair of numbers."""


@dataclass(frozen=True)
class PriorKind:
    """All about a prior that decides its formulas. Howard's is a prior on the effect with a beta for each group."""

    family: Literal["beta", "table", "effect", "howard"] = "beta"
    tests_equality: bool = False


@dataclass(frozen=True)
class StatedPrior:
    """`shapes` holds a beta prior for each group on the axes. The other fields are a study's."""

    shapes: tuple[Pair, ...]
    prior_equal: float | None = None
    prior_table: Table | None = None
    effect_prior: Pair | None = None
    baseline_prior: Baseline | None = None

    @property
    def kind(self) -> PriorKind:
        if self.prior_table is not None:
            return PriorKind("table")
        tests_equality = self.prior_equal is not None
        if self.effect_prior is None:
            return PriorKind("beta", tests_equality)
        return PriorKind("howard" if self.baseline_prior == "beta" else "effect", tests_equality)

    @property
    def is_flat(self) -> bool:
        return self == StatedPrior((FLAT,) * len(self.shapes))

    def options(self) -> dict[str, Any]:
        """The options that state it."""
        given = dict(vars(self))
        shapes = zip(roles_of(len(self.shapes)), given.pop("shapes"), strict=True)
        return given | {key_of(role, "prior"): each for role, each in shapes}

    def cells(self) -> Cells:
        """The values of its input cells."""
        cells = {inputs.PRIOR_EQUAL.name: self.prior_equal, inputs.PRIOR_WEIGHTS.name: self.prior_table}
        for name, value in self.options().items():
            if name in _PAIRS and isinstance(value, tuple):
                cells |= zip(_PAIRS[name], value, strict=True)
        return {name: value for name, value in cells.items() if value is not None}

    def checked(self) -> "StatedPrior":
        """The same prior with valid numbers, and with the usual baseline if it needs one."""
        if self.prior_equal is not None:
            checked(inputs.PRIOR_EQUAL, self.prior_equal)
        if self.effect_prior is None:
            if self.baseline_prior is not None:
                raise InputError(f"{option('baseline_prior')} needs {option('effect_prior')}: add that, or remove it.")
            return self
        mean, sd = sequence("effect_prior", self.effect_prior, "give a mean and an sd, such as 0,0.35.", 2)
        prior = replace(self, effect_prior=(checked(inputs.EFFECT_MEAN, mean), checked(inputs.EFFECT_SD, sd)))
        if self.baseline_prior == "beta":
            return prior
        if any(each != FLAT for each in self.shapes):
            raise InputError("a normal baseline replaces the beta priors: remove them, or give baseline_prior as beta.")
        usual = inputs.BASELINE_MEAN.default, inputs.BASELINE_SD.default
        fix = "give a mean and an sd, such as 0,1, or beta."
        mean, sd = sequence("baseline_prior", self.baseline_prior or usual, fix, 2)
        return replace(prior, baseline_prior=(checked(inputs.BASELINE_MEAN, mean), checked(inputs.BASELINE_SD, sd)))


def prior_options(cells: Cells) -> dict[str, Any]:
    """The options that state the prior whose input cells these are."""
    options: dict[str, Any] = {name: (cells[a], cells[b]) for name, (a, b) in _PAIRS.items() if a in cells}
    if "effect_prior" in options:
        options.setdefault("baseline_prior", "beta")
    if inputs.PRIOR_WEIGHTS.name in cells:
        options["prior_table"] = cells[inputs.PRIOR_WEIGHTS.name].tolist()
    return options | {"prior_equal": cells.get(inputs.PRIOR_EQUAL.name)}
