"""The questions that follow the slices, each chosen so that its answer cannot be guessed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np

from fourslices.auditing.handmade.quantities import distribution
from fourslices.classroom.key import LEAST, Key, Measure
from fourslices.errors import bad, plural, suggest
from fourslices.output import views
from fourslices.output.figures import show
from fourslices.output.summary import SINGLE
from fourslices.output.views import Bounds

USUAL_QUESTIONS = 5
_GUESSES, _NEAR_A_GUESS = (0, 0.5, 1), 0.01
_RELATIONS = {"exactly": (0, 0), "at least": (0, 2), "below": (-2, -LEAST), "above": (LEAST, 2)}
"""The bounds of the cells that count, from the value that is named. No two values are more than 2 apart."""
_Event = tuple[str, str, Bounds]
"""A name for its probability, the words that follow "What is the probability that", and its cells."""


@dataclass(frozen=True)
class StudentQuestion:
    """A question as one student is asked it. Those of one `step` earn its marks together."""

    step: str
    name: str
    """The defined name of the cell for the student's answer."""
    words: str
    answer: float | None
    """None for a written question, which the lecturer marks."""
    measure: Measure | None = None
    marks: int = 1
    is_own: bool = False
    """It is one of the lecturer's own, from the study. The others are the usual questions."""

    @property
    def prompt(self) -> str:
        """The words as the student sees them. The usual questions are worth a mark each, and do not say so."""
        return f"{self.words} [{plural(self.marks, 'mark')}]" if self.is_own else self.words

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
    """Three probabilities, the two ends of the interval, and then the lecturer's own questions."""

    def ask(step: str, name: str, words: str, measure: Measure) -> StudentQuestion:
        return StudentQuestion(step, f"answer_{name}", words, measure.of(key, key.posterior), measure)

    chosen: list[StudentQuestion] = []
    for step, events in _events(key).items():
        others = (
            ask(step, name, f"What is the probability that {words}", Measure("probability", bounds))
            for name, words, bounds in events
        )
        usual, taken = next(others), [each.measure for each in chosen]
        fair = (each for each in chain([usual], others) if not each.can_be_guessed and each.measure not in taken)
        chosen.append(usual if may_be_guessed else next(fair, usual))
    chosen += [ask("interval", *end) for end in _interval(key)]
    return chosen + [
        StudentQuestion(
            f"question {number}",
            f"answer_{number}",
            own.text.strip(),
            _result(key, own.result) if own.result else None,
            marks=own.marks,
            is_own=True,
        )
        for number, own in enumerate(key.study.question, USUAL_QUESTIONS + 1)
    ]


def _events(key: Key) -> dict[str, Iterable[_Event]]:
    """What each step may ask about: the usual event, and then others in case its probability could be guessed."""
    study = key.study
    if not study.control:
        above = _compared(key, "above", study.treatment.above)
        return {"subset": _subsets(key), "below": _compared(key, "below"), "above": above}
    equal: _Event = "p_equal", "the proportions are equal? Add up the diagonal.", {"difference": [0, 0]}
    is_higher = f"{study.treatment.label} has a higher proportion than {study.control.label}?"
    return {
        "subset": _subsets(key),
        "diagonal": chain([equal], _compared(key, "exactly")),
        "higher": chain([("p_higher", is_higher, {"difference": [LEAST, 1]})], _compared(key, "at least")),
    }


def _subsets(key: Key) -> Iterator[_Event]:
    """The study's own subset, if it has one, and then likely values: of one group, or in a range for one proportion."""
    study = key.study
    if study.control:
        likely = [{role: [value] * 2} for role in reversed(study.groups) for value in _likeliest(key, role)]
    else:
        values = _likeliest(key, "proportion")
        likely = [
            {"proportion": sorted(ends)} for ends in (*combinations(values[:4], 2), *zip(values, values, strict=True))
        ]
    for bounds in filter(None, [views.subset_of(study), *likely]):
        yield "subset_probability", f"{views.within(study, bounds)}?", bounds


def _compared(key: Key, relation: str, *first: float) -> Iterator[_Event]:
    """The difference, or the one proportion, in this relation to each value in turn: `first`, then the likeliest."""
    hint = " Add up the cells with that difference." * (relation == "exactly")
    for value in (*first, *_likeliest(key, key.subject)):
        yield (
            f"p_{relation.replace(' ', '_')}",
            f"{_subject(key)} is {relation} {show(value, 'axis')}?{hint}",
            {key.subject: [value + offset for offset in _RELATIONS[relation]]},
        )


def _interval(key: Key) -> Iterator[tuple[str, str, Measure]]:
    """The name, the words and the measure of each end."""
    level = key.study.level
    if key.study.control:
        for end, tail in (("low", (1 - level) / 2), ("high", (1 + level) / 2)):
            words = (
                f"Where is the {end} end of the {100 * level:g}% interval for {_subject(key)}? "
                f"It is the smallest difference whose cumulative probability reaches {tail:.6g}."
            )
            yield f"interval_{end}", words, Measure("quantile", level=tail)
    else:
        for kind in ("lowest", "highest"):
            words = (
                f"What is the {kind} proportion in the {100 * level:g}% probability set? "
                f"Take models, the most probable first, until they hold at least {100 * level:g}%."
            )
            yield f"set_{kind}", words, Measure(kind, level=level)


def _likeliest(key: Key, quantity: str) -> list[float]:
    values, chances = distribution(key.quantities[quantity], key.posterior.ravel())
    return list(values[np.argsort(-chances, kind="stable")].tolist())


def _subject(key: Key) -> str:
    return f"{key.study.treatment.label} minus {key.study.control.label}" if key.study.control else "the proportion"


def _result(key: Key, name: str) -> float:
    known = [each for each in (*SINGLE, "subset_probability") if each in key.values]
    if name in known and isinstance(answer := key.values.item(name), float) and np.isfinite(answer):
        return answer
    raise bad("a question's result", name, f"that is not a number for every student's counts: {suggest(name, known)}")
