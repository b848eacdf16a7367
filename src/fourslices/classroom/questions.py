"""The questions that follow the slices, each chosen so that its answer cannot be guessed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np

from fourslices.classroom.key import LEAST, Bounds, Key, Measure
from fourslices.errors import bad, suggest
from fourslices.output.figures import show
from fourslices.output.summary import SINGLE
from fourslices.study.spec import WHOLE_GRID

_GUESSES, _NEAR_A_GUESS = (0, 0.5, 1), 0.01


@dataclass(frozen=True)
class StudentQuestion:
    """Questions of one `step` earn its marks together. With no `answer`, the lecturer marks it."""

    step: str
    name: str
    """The defined name of the cell for the student's answer."""
    words: str
    answer: float | None
    measure: Measure | None = None
    marks: int = 1
    is_own: bool = False
    """The lecturer set it."""

    @property
    def prompt(self) -> str:
        """As the student sees it. The usual questions are worth a mark each, and do not say so."""
        return f"{self.words} [{self.marks} mark{'s' * (self.marks > 1)}]" if self.is_own else self.words

    @property
    def figure(self) -> str:
        return "marked by hand" if self.answer is None else rounded(self.answer)

    @property
    def can_be_guessed(self) -> bool:
        is_probability = bool(self.measure and self.measure.bounds)
        return is_probability and any(abs((self.answer or 0) - guess) < _NEAR_A_GUESS for guess in _GUESSES)


def rounded(value: float) -> str:
    """Four digits, or the whole number if that has more."""
    return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"


def questions_for(key: Key, *, may_be_guessed: bool = False) -> list[StudentQuestion]:
    """Each step has a usual question, and others to fall back on if its answer could be guessed."""
    chosen: list[StudentQuestion] = []
    steps: tuple[Iterator[StudentQuestion], ...]
    if key.study.control:
        equal = _chance(
            key, "diagonal", "p_equal", "the proportions are equal", {"difference": [0, 0]}, " Add up the diagonal."
        )
        higher = _chance(
            key, "higher", "p_higher", _between(key, "has a higher proportion than"), {"difference": [LEAST, 1]}
        )
        exactly = _likely(key, "diagonal", "exactly", 0, 0, " Add up the cells with that difference.")
        steps = _subsets(key), chain([equal], exactly), chain([higher], _likely(key, "higher", "at least", 0, 2))
    else:
        steps = _ranges(key), _likely(key, "below", "below", -2, -LEAST), _likely(key, "above", "above", LEAST, 2)
    for others in steps:
        usual, taken = next(others), [each.measure for each in chosen]
        fair = (each for each in chain([usual], others) if not each.can_be_guessed and each.measure not in taken)
        chosen.append(usual if may_be_guessed else next(fair, usual))
    chosen += _interval(key)
    for number, own in enumerate(key.study.question, len(chosen) + 1):
        answer = _result(key, own.result) if own.result else None
        chosen.append(
            StudentQuestion(f"question {number}", f"answer_{number}", own.text.strip(), answer, None, own.marks, True)
        )
    return chosen


def _ask(key: Key, step: str, name: str, words: str, measure: Measure) -> StudentQuestion:
    return StudentQuestion(step, f"answer_{name}", words, measure.of(key, key.posterior), measure)


def _chance(key: Key, step: str, name: str, event: str, bounds: Bounds, hint: str = "") -> StudentQuestion:
    return _ask(key, step, name, f"What is the probability that {event}?{hint}", Measure("probability", bounds))


def _likeliest(key: Key, quantity: str) -> list[float]:
    values, chances = key.distribution(quantity, key.posterior)
    return list(values[np.argsort(-chances, kind="stable")].tolist())


def _between(key: Key, words: str) -> str:
    """The two groups' names with these words between them."""
    return f" {words} ".join(group.label for group in key.study.groups.values())


def _subsets(key: Key) -> Iterator[StudentQuestion]:
    subset = key.study.subset
    given = [{"treatment": list(subset[:2]), "control": list(subset[2:])}] * (subset != WHOLE_GRID)
    for bounds in given + [{role: [value] * 2} for role in ("control", "treatment") for value in _likeliest(key, role)]:
        ranges = [
            f"the proportion for {key.study.groups[role].label} is {_span(*ends)}"
            for role, ends in bounds.items()
            if ends != [0, 1]
        ]
        yield _chance(key, "subset", "subset_probability", " and ".join(ranges), bounds)


def _ranges(key: Key) -> Iterator[StudentQuestion]:
    likeliest, given = _likeliest(key, "proportion"), list(key.study.subset[:2])
    ranges = [given] * (given != [0, 1]) + [*map(sorted, combinations(likeliest[:4], 2))]
    for ends in ranges + [[value] * 2 for value in likeliest]:
        yield _chance(key, "subset", "subset_probability", f"the proportion is {_span(*ends)}", {"proportion": ends})


def _likely(key: Key, step: str, relation: str, low: float, high: float, hint: str = "") -> Iterator[StudentQuestion]:
    """Ask about each value in turn, the likeliest first. The cells that count are from `low` to `high` beyond it."""
    subject = _between(key, "minus") if key.study.control else "the proportion"
    for value in [key.study.treatment.above] * (step == "above") + _likeliest(key, key.subject):
        event, bounds = f"{subject} is {relation} {show(value, 'axis')}", {key.subject: [value + low, value + high]}
        yield _chance(key, step, f"p_{relation.replace(' ', '_')}", event, bounds, hint)


def _interval(key: Key) -> Iterator[StudentQuestion]:
    level = key.study.level
    if key.study.control:
        for end, tail in (("low", (1 - level) / 2), ("high", (1 + level) / 2)):
            words = (
                f"Where is the {end} end of the {100 * level:g}% interval for {_between(key, 'minus')}? "
                f"It is the smallest difference whose cumulative probability reaches {tail:.6g}."
            )
            yield _ask(key, "interval", f"interval_{end}", words, Measure("quantile", level=tail))
    else:
        for kind in ("lowest", "highest"):
            words = (
                f"What is the {kind} proportion in the {100 * level:g}% probability set? "
                f"Take models, the most probable first, until they hold at least {100 * level:g}%."
            )
            yield _ask(key, "interval", f"set_{kind}", words, Measure(kind, level=level))


def _result(key: Key, name: str) -> float:
    known = [each for each in (*SINGLE, "subset_probability") if each in key.values]
    if name in known and isinstance(answer := key.values.item(name), float) and np.isfinite(answer):
        return answer
    raise bad("a question's result", name, f"that is not a number for every student's counts: {suggest(name, known)}")


def _span(low: float, high: float) -> str:
    return show(low, "axis") if low == high else f"from {show(low, 'axis')} to {show(high, 'axis')}"
