"""What a study may add to its one comparison: other priors, earlier looks, more groups and a lecturer's questions."""

# ruff: noqa: RUF009
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from fourslices.errors import InputError, bad
from fourslices.study import inputs, spelling
from fourslices.study.clashes import refuse_clashes, refuse_idle
from fourslices.study.group import FLAT, Group, Pair, checked_counts, checked_group, checked_shapes, group_from
from fourslices.study.limits import keyed, sequence, whole, within, writable
from fourslices.study.prior import Baseline, StatedPrior, checked_baseline, checked_effect, fill_baseline
from fourslices.study.settings import read_fields, setting

MAX_LOOKS, MAX_NEXT, MAX_COMPARED, MAX_GROUPS = 200, 1000, 5, 10
Look = tuple[tuple[int, int], ...]
"""Each group's successes and trials so far."""


@dataclass(frozen=True)
class Question:
    """A lecturer's own question. `result` names the result that answers it; without one, it is marked by hand.

    `tolerance` is how far an answer may be from that result.
    """

    text: str = ""
    marks: int = 1
    result: str | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        if not writable("a question's text", self.text, 1000, lines=True).strip():
            raise InputError("a question has no text: add it.")
        vars(self)["marks"] = whole("a question's marks", self.marks, 1, 100)
        writable("a question's result", self.result or "", 60)
        if self.tolerance is not None:
            vars(self)["tolerance"] = within("a question's tolerance", self.tolerance, 0, inputs.MAX_TRIALS)
            if not self.result:
                raise InputError("a question has a tolerance but no result to be near: add result, or remove it.")


@dataclass(frozen=True)
class Compared:
    """Another prior, to set beside the study's own. Its fields are a study's."""

    label: str = ""
    treatment_prior: Pair = setting(checked_shapes, default=FLAT)
    control_prior: Pair = setting(checked_shapes, default=FLAT)
    prior_equal: float | None = setting(inputs.PRIOR_EQUAL)
    effect_prior: Pair | None = setting(checked_effect)
    baseline_prior: Baseline | None = setting(checked_baseline)

    def __post_init__(self) -> None:
        if not writable("a compared prior's label", self.label, 60).strip():
            raise InputError("a compared prior has no label: add one.")
        read_fields(self)
        fill_baseline(self)
        refuse_clashes(self.prior.names())
        refuse_idle(self.prior.names())

    @property
    def prior(self) -> StatedPrior:
        shapes = self.treatment_prior, self.control_prior
        return StatedPrior(shapes, self.prior_equal, None, self.effect_prior, self.baseline_prior)


def checked_questions(name: str, items: object) -> tuple[Question, ...]:
    """A lecturer's questions, each given as a Question or as its keys."""
    return tuple(
        item if isinstance(item, Question) else Question(**keyed(name, item, Question.__match_args__))
        for item in sequence(name, items)
    )


def checked_compared(name: str, items: object) -> tuple[Compared, ...]:
    """Other priors, each given as a Compared or as its keys, among which `prior` is for both groups."""
    found = []
    for item in sequence(name, items):
        if not isinstance(item, Compared):
            keys = keyed(name, item, ("prior", *Compared.__match_args__))
            shapes = keys.pop("prior", FLAT)
            item = Compared(**{"treatment_prior": shapes, "control_prior": shapes} | keys)
        found.append(item)
    return _labelled("compared priors", found, 0, MAX_COMPARED)


def checked_groups(name: str, items: object) -> tuple[Group, ...]:
    """Several groups, each given as a Group, as its keys or as "LABEL=S/N"."""
    found = []
    for number, item in enumerate(sequence(name, items), 1):
        title = f"group {number}"
        if isinstance(item, str):
            label, _, counts = item.rpartition("=")
            item = Group(*spelling.counts(title, counts), label)
        elif isinstance(item, dict):
            item = group_from(title, keyed(name, item, ("label", "successes", "trials", "failures")))
        group = checked_group(title, item)
        if group != Group(group.successes, group.trials, group.label):
            raise InputError(f"{group.label} has settings of its own: several groups take only a label and counts.")
        found.append(group)
    return _labelled("groups", found, 3, MAX_GROUPS)


def _labelled(kind: str, items: Sequence[Any], least: int, most: int) -> tuple[Any, ...]:
    """The items, if there are none or a fit number, and each has a label of its own."""
    if items and not least <= len(items) <= most:
        raise bad(f"the number of {kind}", len(items), f"give {least} to {most}.")
    labels = [each.label.casefold() for each in items]
    for each in items:
        if labels.count(each.label.casefold()) > 1:
            raise bad("a label", each.label, f"two {kind} have it. Give each its own.")
    return tuple(items)


def checked_looks(looks: Any, groups: Sequence[Group]) -> tuple[Look, ...]:
    """Running totals, each given as pairs or as "26/50,20/50", that lead up to the groups' own counts."""
    if len(looks) > MAX_LOOKS:
        raise InputError(f"there are {len(looks):,} looks, and the limit is {MAX_LOOKS}. Use fewer.")
    fix, found = "give successes/trials for each group, with no thousands separators, as in 26/50,20/50.", []
    for number, look in enumerate(looks, 1):
        name = f"look {number}"
        pairs = sequence(name, look, fix, len(groups))
        found.append(tuple(checked_counts(name, counts) for counts in pairs))
    own = [(group.successes, group.trials) for group in groups]
    for number, (before, after) in enumerate(pairwise((*found, own)), 1):
        for group, (s0, n0), (s1, n1) in zip(groups, before, after, strict=True):
            if s1 < s0 or n1 - s1 < n0 - s0:
                raise InputError(
                    f"look {number} has {s0}/{n0} for {group.label}, and next comes {s1}/{n1}. "
                    "Looks are running totals, so neither successes nor failures can fall: give them in order."
                )
    return tuple(found)
