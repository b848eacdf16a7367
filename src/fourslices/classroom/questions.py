"""The questions that follow the slices, each chosen so that its answer cannot be guessed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Literal

import numpy as np

from fourslices.classroom.key import LEAST, Measure, Models, Quantity
from fourslices.errors import bad, suggest
from fourslices.formula.expression import Values
from fourslices.model.solve import Solution
from fourslices.output.figures import show
from fourslices.output.summary import SINGLE
from fourslices.study.spec import WHOLE_GRID

_GUESSES = (0, 0.5, 1)
_NEAR_A_GUESS = 0.01
Bounds = dict[Quantity, list[float]]
_HIGHER: Bounds = {"difference": [LEAST, 1]}
_EQUAL: Bounds = {"difference": [0, 0]}
_LOWER: Bounds = {"difference": [-1, -LEAST]}


@dataclass(frozen=True)
class Question:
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
        if not self.is_own:
            return self.words
        return f"{self.words} [{self.marks} {'mark' if self.marks == 1 else 'marks'}]"

    @property
    def gist(self) -> str:
        """Without the hint that follows a usual question."""
        return self.words if self.is_own else self.words.rpartition("?")[0] + "?"

    @property
    def figure(self) -> str:
        return "marked by hand" if self.answer is None else rounded(self.answer)

    @property
    def is_probability(self) -> bool:
        return self.measure is not None and self.measure.kind == "probability"

    @property
    def can_be_guessed(self) -> bool:
        return self.is_probability and any(abs((self.answer or 0) - guess) < _NEAR_A_GUESS for guess in _GUESSES)


class Examiner:
    """Sets one student's questions. Each step has a usual question, and others to fall back on."""

    def __init__(self, solution: Solution) -> None:
        self.study, self.values, self.models = solution.study, solution.values, Models.of(solution)
        self.posterior = solution.values["slice_posterior"]

    def questions(self) -> list[Question]:
        chosen: list[Question] = []
        for candidates in self._candidates():
            usual = next(candidates)
            taken = [each.measure for each in chosen]
            fair = (
                each for each in chain([usual], candidates) if not each.can_be_guessed and each.measure not in taken
            )
            chosen.append(next(fair, usual))
        chosen += self._interval()
        return chosen + self._own(len(chosen) + 1)

    def usual_questions(self) -> list[Question]:
        """Those that an exercise of format 1 asked, whatever their answers."""
        return [next(candidates) for candidates in self._candidates()] + self._interval()

    def _candidates(self) -> list[Iterator[Question]]:
        if self.study.control is None:
            return [self._ranges(), self._below(), self._above()]
        return [self._subsets(), self._diagonals(), self._triangles()]

    def _ask(self, step: str, name: str, words: str, measure: Measure) -> Question:
        return Question(step, f"answer_{name}", words, measure.of(self.models, self.posterior), measure)

    def _chance(self, step: str, name: str, event: str, bounds: Bounds, hint: str = "") -> Question:
        words = f"What is the probability that {event}? {hint}".strip()
        return self._ask(step, name, words, Measure("probability", bounds))

    def _likeliest(self, quantity: Quantity) -> list[float]:
        values, chances = self.models.distribution(quantity, self.posterior)
        return [float(value) for value in values[np.argsort(-chances, kind="stable")]]

    @property
    def _labels(self) -> list[str]:
        return [group.label for group in self.study.groups.values()]

    @property
    def _difference(self) -> str:
        return " minus ".join(self._labels)

    def _subsets(self) -> Iterator[Question]:
        subset = self.study.subset
        if subset != WHOLE_GRID:
            yield self._subset({"treatment": list(subset[:2]), "control": list(subset[2:])})
        roles: tuple[Quantity, ...] = ("control", "treatment")
        for role in roles:
            for value in self._likeliest(role):
                yield self._subset({role: [value, value]})

    def _subset(self, bounds: Bounds) -> Question:
        ranges = [
            f"the proportion for {self.study.groups[role].label} is {_span(low, high)}"
            for role, (low, high) in bounds.items()
            if (low, high) != (0, 1)
        ]
        return self._chance("subset", "subset_probability", " and ".join(ranges), bounds)

    def _diagonals(self) -> Iterator[Question]:
        yield self._chance("diagonal", "p_equal", "the proportions are equal", _EQUAL, "Add up the diagonal.")
        for value in self._likeliest("difference"):
            event, hint = f"{self._difference} is exactly {_figure(value)}", "Add up the cells with that difference."
            yield self._chance("diagonal", "p_exactly", event, {"difference": [value, value]}, hint)

    def _triangles(self) -> Iterator[Question]:
        yield self._chance("higher", "p_higher", " has a higher proportion than ".join(self._labels), _HIGHER)
        for value in self._likeliest("difference"):
            event = f"{self._difference} is at least {_figure(value)}"
            yield self._chance("higher", "p_at_least", event, {"difference": [value, 1]})

    def _ranges(self) -> Iterator[Question]:
        likeliest = self._likeliest("proportion")
        ranges = [sorted(pair) for pair in combinations(likeliest[:4], 2)] + [[value] * 2 for value in likeliest]
        if self.study.subset[:2] != WHOLE_GRID[:2]:
            ranges.insert(0, list(self.study.subset[:2]))
        for ends in ranges:
            yield self._chance(
                "subset", "subset_probability", f"the proportion is {_span(*ends)}", {"proportion": ends}
            )

    def _below(self) -> Iterator[Question]:
        for value in self._likeliest("proportion"):
            event = f"the proportion is below {_figure(value)}"
            yield self._chance("below", "p_below", event, {"proportion": [0, value - LEAST]})

    def _above(self) -> Iterator[Question]:
        for value in (self.study.treatment.above, *self._likeliest("proportion")):
            event = f"the proportion is above {_figure(value)}"
            yield self._chance("above", "p_above", event, {"proportion": [value + LEAST, 1]})

    def _interval(self) -> list[Question]:
        level = self.study.level
        if self.study.control is None:
            ends: tuple[Literal["lowest", "highest"], ...] = ("lowest", "highest")
            hint = f"Take models, the most probable first, until they hold at least {100 * level:g}%."
            words = {
                end: f"What is the {end} proportion in the {100 * level:g}% probability set? {hint}" for end in ends
            }
            return [self._ask("interval", f"set_{end}", words[end], Measure(end, level=level)) for end in ends]
        return [
            self._ask(
                "interval",
                f"interval_{end}",
                f"Where is the {end} end of the {100 * level:g}% interval for {self._difference}? "
                f"It is the smallest difference whose cumulative probability reaches {tail:.6g}.",
                Measure("quantile", level=tail),
            )
            for end, tail in (("low", (1 - level) / 2), ("high", (1 + level) / 2))
        ]

    def _own(self, first: int) -> list[Question]:
        """A result that can be added up from the cells is, so that a slip can be followed through to it."""
        measures = {}
        if self.study.control is not None:
            measures = {f"grid_{each.name.removeprefix('answer_')}": each.measure for each in self._interval()}
            sums = {"grid_p_higher": _HIGHER, "grid_p_equal": _EQUAL, "grid_p_lower": _LOWER}
            measures |= {name: Measure("probability", bounds) for name, bounds in sums.items()}
        questions = []
        for number, own in enumerate(self.study.question, first):
            answer = None
            if measure := measures.get(own.result or ""):
                answer = measure.of(self.models, self.posterior)
            elif own.result:
                answer = _result(self.values, own.result)
            step, words = f"question {number}", own.text.strip()
            questions.append(Question(step, f"answer_{number}", words, answer, measure, own.marks, is_own=True))
        return questions


def _result(values: Values, name: str) -> float:
    known = [key for key in (*SINGLE, "subset_probability") if key in values]
    if name not in known or values[name].dtype == object:
        known = [key for key in known if values[key].dtype != object]
        raise bad("a question's result", name, f"this study has no such number: {suggest(name, known)}")
    if not np.isfinite(answer := values.item(name)):
        raise bad("a question's result", name, "it has no value for some of the counts. Choose another.")
    return float(answer)


def rounded(value: float) -> str:
    """Four digits, or the whole number if that has more."""
    return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"


def _figure(value: float) -> str:
    return show(value, "axis")


def _span(low: float, high: float) -> str:
    return _figure(low) if low == high else f"from {_figure(low)} to {_figure(high)}"
