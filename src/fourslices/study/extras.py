"""What a study may add to its one comparison: other priors, earlier looks, more groups and a lecturer's questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

from fourslices.errors import InputError, bad
from fourslices.study import inputs
from fourslices.study.group import FLAT, Group, checked_counts, checked_group, checked_shapes
from fourslices.study.limits import sequence, whole, within, writable
from fourslices.study.prior import Baseline, Pair, StatedPrior

MAX_LOOKS, MAX_NEXT, MAX_COMPARED, MAX_GROUPS = 200, 1000, 5, 10
Look: TypeAlias = tuple[tuple[int, int], ...]
"""Each group's successes and trials so far."""


@dataclass(frozen=True)
class Question:
    """A lecturer's own question. `result` names the result that answers it; without one, it is marked by hand.

    `tolerance` is how far an answer may be from that result.
    """

    text: str
    marks: int = 1
    result: str | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        if not writable("a question's text", self.text, 1000, lines=True).strip():
            raise InputError("a question has no text: add it.")
        whole("a question's marks", self.marks, 1, 100)
        if self.result is not None:
            writable("a question's result", self.result, 60)
        if self.tolerance is not None:
            within("a question's tolerance", self.tolerance, 0, inputs.MAX_TRIALS)
            if self.result is None:
                raise InputError("a question has a tolerance but no result to be near: add result, or remove it.")


@dataclass(frozen=True)
class Compared:
    """Another prior, to set beside the study's own. Its fields are a study's."""

    label: str
    treatment_prior: tuple[float, float] = FLAT
    control_prior: tuple[float, float] = FLAT
    prior_equal: float | None = None
    effect_prior: Pair | None = None
    baseline_prior: Baseline | None = None

    def __post_init__(self) -> None:
        if not writable("a compared prior's label", self.label, 60).strip():
            raise InputError("a compared prior has no label: add one.")
        for name in ("treatment_prior", "control_prior"):
            object.__setattr__(self, name, checked_shapes("compared prior", getattr(self, name)))
        prior = self.prior.checked()
        object.__setattr__(self, "effect_prior", prior.effect_prior)
        object.__setattr__(self, "baseline_prior", prior.baseline_prior)

    @property
    def prior(self) -> StatedPrior:
        shapes = self.treatment_prior, self.control_prior
        return StatedPrior(shapes, self.prior_equal, None, self.effect_prior, self.baseline_prior)


def checked_looks(looks: Any, groups: Sequence[Group]) -> tuple[Look, ...]:
    fix = f"give successes/trials for each group, such as {'26/50,20/50' if len(groups) == 2 else '26/50'}."
    found = tuple(
        tuple(
            checked_counts(f"look {number}", *sequence(f"look {number}", counts, fix, 2))
            for counts in sequence(f"look {number}", look, fix, len(groups))
        )
        for number, look in enumerate(sequence("look", looks, "give a list of looks."), 1)
    )
    if len(found) > MAX_LOOKS:
        raise InputError(f"there are {len(found):,} looks, and the limit is {MAX_LOOKS}. Use fewer.")
    own = tuple((group.successes, group.trials) for group in groups)
    for number, (before, after) in enumerate(pairwise((*found, own)), 1):
        for group, (s0, n0), (s1, n1) in zip(groups, before, after, strict=True):
            if s1 < s0 or n1 - s1 < n0 - s0:
                raise InputError(
                    f"look {number} has {s0}/{n0} for {group.label}, and next comes {s1}/{n1}. "
                    "Looks are running totals, so neither successes nor failures can fall: give them in order."
                )
    return found


def checked_groups(groups: Any) -> tuple[Group, ...]:
    given = sequence("group", groups, "give a list of groups, the control first.")
    if not 3 <= len(given) <= MAX_GROUPS:
        raise InputError(
            f"group has {len(given)} entries: give 3 to {MAX_GROUPS}, the control first. "
            "Two groups are given as treatment and control."
        )
    found = tuple(checked_group(f"group {number}", group) for number, group in enumerate(given, 1))
    labels = [group.label.casefold() for group in found]
    for group in found:
        if labels.count(group.label.casefold()) > 1:
            raise bad("a group's label", group.label, "two groups have it. Give each its own.")
        if group != Group(group.successes, group.trials, group.label):
            raise InputError(f"{group.label} has settings of its own: several groups take only a label and counts.")
    return found
