"""Whose work a file is, and whether it holds anything of another student's."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.classroom.key import Counts
from fourslices.classroom.record import Exercise
from fourslices.classroom.students import Student
from fourslices.formula.expression import Array

_MOST_WORDS = 8
_SHORTEST_ID = 5
"""A shorter one would be found by chance among the dates and serial numbers of a download."""
_SAME_FIGURE = 0.0006
"""Figures that were copied may have been rounded to three decimals."""


@dataclass(frozen=True)
class Clue:
    students: list[Student]
    words: str
    """What to say, before their names, when the file is taken to be someone else's."""


class Directory:
    """Finds students by whatever a download or a workbook calls them."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students
        self._called: dict[str, list[Student]] = {}
        for student in students:
            words = _words(student.name)
            # The surname may come first or last, and Canvas runs the words together.
            spellings = [words[at:] + words[:at] for at in range(len(words))]
            details = (student.id, student.email.partition("@")[0])
            spellings += [_words(text) for text in details if len(text) >= _SHORTEST_ID]
            for spelling in dict.fromkeys(map(_run_together, spellings)):
                self._called.setdefault(spelling, []).append(student)

    def in_trail(self, trail: str) -> Clue:
        """The first to be named, since a gradebook puts the sender's name before the file's own."""
        words = _words(trail.rpartition(".")[0] or trail)
        phrases = (words[at : at + length] for at in range(len(words)) for length in range(_MOST_WORDS, 0, -1))
        found = next(filter(None, map(self._called.get, map(_run_together, phrases))), [])
        return Clue(found, "The file is named for")

    def with_id_in(self, trail: str) -> Clue:
        """Even a short ID tells two students of one name apart."""
        text = f" {' '.join(_words(trail))} "
        return Clue([each for each in self._students if each.id and f" {' '.join(_words(each.id))} " in text], "")

    def named(self, texts: Iterable[str]) -> Clue:
        found = (self._called.get(_run_together(_words(text)), []) for text in texts if 0 < len(text) <= 200)
        return Clue(list({each.code: each for students in found for each in students}.values()), "The name in it is")

    def with_code(self, code: str) -> Clue:
        return Clue([each for each in self._students if each.code == code], "This is the workbook that was given to")

    def with_counts(self, counts: Counts) -> Clue:
        typed = [f"{successes}/{trials}" for successes, trials in counts]
        found = [each for each in self._students if typed and list(each.options.values())[: len(typed)] == typed]
        return Clue(found, "Its counts are those of")


def owner_by(clues: Sequence[Clue]) -> Student | None:
    """The first clue that names anyone decides, and later ones only choose between namesakes."""
    candidates: list[Student] = []
    for clue in clues:
        codes = {student.code for student in clue.students}
        candidates = [each for each in candidates if each.code in codes] or candidates or clue.students
    return candidates[0] if len(candidates) == 1 else None


def conflicts(owner: Student, clues: Sequence[Clue]) -> list[str]:
    return [
        f"{clue.words} {_names(clue.students)}."
        for clue in clues
        if clue.words and clue.students and all(each.code != owner.code for each in clue.students)
    ]


@dataclass(frozen=True)
class Figures:
    """What a student handed in that is not right for their own counts."""

    slices: Mapping[str, Array]
    answers: Mapping[int, float]
    """Probabilities, by the question's place."""


def copies(exercise: Exercise, owner: str, figures: Figures) -> list[str]:
    """Classmates for whom the wrong figures would be right."""
    if not figures.slices and len(figures.answers) < 2:
        return []
    found: dict[str, list[Student]] = {}
    for other in exercise.students:
        if other.code == owner:
            continue
        key = exercise.key(other)
        parts = [f"the {name}" for name, values in figures.slices.items() if has_shape_of(values, key.slices[name])]
        if len(figures.answers) > 1 and all(
            at < len(key.questions) and abs(number - (key.questions[at].answer or 0)) <= _SAME_FIGURE
            for at, number in figures.answers.items()
        ):
            parts.append("the answers")
        if parts:
            found.setdefault(" and ".join(parts), []).append(other)
    return [f"The figures in {parts} are those of {_names(others)}." for parts, others in found.items()]


def has_shape_of(values: Array, right: Array) -> bool:
    """Equal but for a constant factor and rounding, leaving aside one cell, which may be the worked one."""
    if values.shape != right.shape:
        return False
    values, right = np.nan_to_num(values), right / right.sum()
    large = right >= np.sort(right, axis=None)[-min(5, right.size)]
    factor = float(np.median(values[large] / np.maximum(right[large], 1e-300)))
    if not 0 < factor < np.inf:
        return False
    allowed = min(_SAME_FIGURE, 0.03 * right.max()) + 0.01 * right
    return bool((abs(values / factor - right) > allowed).sum() <= (1 if right.size > 4 else 0))


def _names(students: Sequence[Student]) -> str:
    names = " or ".join(map(str, students[:3]))
    return names if len(students) <= 3 else f"{names}, among others"


def _words(text: str) -> list[str]:
    bare = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", bare.casefold()))


def _run_together(words: list[str]) -> str:
    """Two numbers stay apart."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))
