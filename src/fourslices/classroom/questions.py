"""The questions that follow the slices, each chosen so that its answer cannot be guessed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fourslices.classroom.key import DECIMALS, Measure, Models, Quantity
from fourslices.formula.expression import Array
from fourslices.report.figures import show
from fourslices.study.spec import Study

_GUESSES = (0, 0.5, 1)
_NEAR_A_GUESS = 0.01
_LEAST = 10.0**-DECIMALS
"""A difference of at least this is above zero."""
HIGHER = Measure("probability", {"difference": [_LEAST, 1]})
EQUAL = Measure("probability", {"difference": [0, 0]})


@dataclass(frozen=True)
class Question:
    """Questions of one `step` earn its marks together. With no `answer`, the lecturer marks it."""

    step: str
    name: str
    """The defined name of the cell for the student's answer."""
    words: str
    answer: float | None
    measure: Measure | None = None
    marks: float = 1

    @property
    def prompt(self) -> str:
        """As the student sees it. The usual questions are worth a mark each, and do not say so."""
        if not self.step.startswith("question"):
            return self.words
        return f"{self.words} [{self.marks:g} {'mark' if self.marks == 1 else 'marks'}]"

    @property
    def gist(self) -> str:
        """Without the hint that follows a usual question."""
        return self.words if self.step.startswith("question") else self.words.rpartition("?")[0] + "?"

    @property
    def figure(self) -> str:
        if self.answer is None:
            return "marked by hand"
        if self.measure is None:
            return show(self.answer, "amount")
        return show(self.answer, {"quantile": "axis", "probability": "share", "mean": "amount"}[self.measure.kind])

    @property
    def is_probability(self) -> bool:
        return self.measure is not None and self.measure.kind == "probability"

    @property
    def can_be_guessed(self) -> bool:
        return self.is_probability and any(abs((self.answer or 0) - guess) < _NEAR_A_GUESS for guess in _GUESSES)


@dataclass(frozen=True)
class Examiner:
    """Sets one student's questions. Each step has a usual question, and others to fall back on."""

    study: Study
    models: Models
    posterior: Array

    def questions(self) -> list[Question]:
        chosen: list[Question] = []
        for candidates in self._candidates():
            usual = next(candidates)
            taken = [each.measure for each in chosen]
            fair = (each for each in candidates if not each.can_be_guessed and each.measure not in taken)
            chosen.append(next(fair, usual) if usual.can_be_guessed else usual)
        return chosen + self._interval()

    def usual_questions(self) -> list[Question]:
        """Those that an exercise of format 1 asked, whatever their answers."""
        return [next(candidates) for candidates in self._candidates()] + self._interval()

    def _candidates(self) -> list[Iterator[Question]]:
        return [self._subsets(), self._diagonals(), self._triangles()]

    def _ask(self, step: str, name: str, words: str, measure: Measure) -> Question:
        return Question(step, f"answer_{name}", words, measure.of(self.models, self.posterior), measure)

    def _likeliest(self, quantity: Quantity) -> list[float]:
        values, chances = self.models.distribution(quantity, self.posterior)
        return [float(value) for value in values[np.argsort(-chances, kind="stable")]]

    @property
    def _difference(self) -> str:
        return f"{self.study.treatment.label} minus {self.study.control.label}"

    def _subsets(self) -> Iterator[Question]:
        subset = self.study.subset
        if subset != (0, 1, 0, 1):
            yield self._subset({"treatment": list(subset[:2]), "control": list(subset[2:])})
        roles: tuple[Quantity, ...] = ("control", "treatment")
        for role in roles:
            for value in self._likeliest(role):
                yield self._subset({role: [value, value]})

    def _subset(self, bounds: dict[Quantity, list[float]]) -> Question:
        ranges = [
            f"the proportion for {self.study.groups[role].label} is {_span(low, high)}"
            for role, (low, high) in bounds.items()
            if (low, high) != (0, 1)
        ]
        words = f"What is the probability that {' and '.join(ranges)}?"
        return self._ask("subset", "subset_probability", words, Measure("probability", bounds))

    def _diagonals(self) -> Iterator[Question]:
        words = "What is the probability that the proportions are equal? Add up the diagonal."
        yield self._ask("diagonal", "p_equal", words, EQUAL)
        for value in self._likeliest("difference"):
            words = (
                f"What is the probability that {self._difference} is exactly {show(value, 'axis')}? "
                "Add up the cells with that difference."
            )
            yield self._ask("diagonal", "p_exactly", words, Measure("probability", {"difference": [value, value]}))

    def _triangles(self) -> Iterator[Question]:
        treatment, control = self.study.treatment.label, self.study.control.label
        words = f"What is the probability that {treatment} has a higher proportion than {control}?"
        yield self._ask("higher", "p_higher", words, HIGHER)
        for value in self._likeliest("difference"):
            words = f"What is the probability that {self._difference} is at least {show(value, 'axis')}?"
            yield self._ask("higher", "p_at_least", words, Measure("probability", {"difference": [value, 1]}))

    def _interval(self) -> list[Question]:
        level = self.study.level
        return [
            self._ask(
                "interval",
                f"interval_{end}",
                f"Where is the {end} end of the {100 * level:g}% interval for {self._difference}? "
                f"It is the smallest difference whose cumulative probability reaches {tail:.6g}.",
                Measure("quantile", tail=tail),
            )
            for end, tail in (("low", (1 - level) / 2), ("high", (1 + level) / 2))
        ]


def _span(low: float, high: float) -> str:
    return show(low, "axis") if low == high else f"from {show(low, 'axis')} to {show(high, 'axis')}"
