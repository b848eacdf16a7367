"""Find the classmates for whom a student's wrong figures would be right."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fourslices.classroom.owners import names_of
from fourslices.classroom.record import Exercise
from fourslices.classroom.students import Student
from fourslices.formula.expression import Array

COMPARED = ("likelihood", "posterior")
_SAME_FIGURE = 0.0006
"""Figures that were copied may have been rounded to three decimals."""


@dataclass(frozen=True)
class Figures:
    """What a student handed in that is not right for their own counts."""

    slices: Mapping[str, Array] = field(default_factory=dict)
    answers: Mapping[int, float] = field(default_factory=dict)
    """Probabilities, by the question's place."""


class Patterns:
    """Slices of one shape, to be recognised whatever their constant factor and rounding."""

    def __init__(self, slices: list[Array]) -> None:
        self._rights = np.array([(each / each.sum()).ravel() for each in slices], np.float32)
        self._largest = np.argsort(self._rights)[:, -5:].copy()

    def fitting(self, values: Array) -> Array:
        """Which of them the values fit, leaving aside one cell, which may be the worked one."""
        values, rights = np.nan_to_num(values).ravel(), self._rights
        with np.errstate(all="ignore"):
            tops = np.take_along_axis(rights, self._largest, 1)
            ratios = np.where(tops > 0.02 * tops[:, -1:], values[self._largest] / tops, np.nan)
            middle = np.isfinite(ratios).sum(1, keepdims=True) // 2
            factors = np.take_along_axis(np.sort(ratios), middle, 1)
            allowed = np.minimum(_SAME_FIGURE, 0.03 * tops[:, -1:]) + 0.01 * rights
            misfits = (~(abs(values / factors - rights) <= allowed)).sum(1)
        return np.asarray(misfits <= (1 if values.size > 4 else 0))


def has_shape_of(values: Array, right: Array) -> bool:
    return bool(Patterns([right]).fitting(values)[0])


@dataclass
class _Classmates:
    students: list[Student]
    patterns: dict[str, Patterns]
    answers: Array


class Copies:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise

    @cached_property
    def _by_shape(self) -> dict[tuple[int, ...], _Classmates]:
        """Only in format 1 is there more than one."""
        keys = {student.code: self._exercise.key(student) for student in self._exercise.students}
        found = {}
        for shape in {key.models.prior.shape for key in keys.values()}:
            students = [each for each in self._exercise.students if keys[each.code].models.prior.shape == shape]
            alike = [keys[each.code] for each in students]
            found[shape] = _Classmates(
                students,
                {name: Patterns([key.slices[name] for key in alike]) for name in COMPARED},
                np.array([[question.answer for question in key.questions] for key in alike], float),
            )
        return found

    def concerns(self, owner: str, figures: Figures) -> list[str]:
        if not figures.slices and len(figures.answers) < 2:
            return []
        sources: dict[str, list[Student]] = {}
        for shape, classmates in self._by_shape.items():
            fits = {
                f"the {name}": classmates.patterns[name].fitting(values)
                for name, values in figures.slices.items()
                if values.shape == shape
            }
            if len(figures.answers) > 1:
                gaps = classmates.answers[:, list(figures.answers)] - list(figures.answers.values())
                fits["the answers"] = np.asarray((abs(gaps) <= _SAME_FIGURE).all(1))
            for at in np.flatnonzero(np.any(list(fits.values()), 0)):
                if classmates.students[at].code != owner:
                    parts = " and ".join(part for part, fit in fits.items() if fit[at])
                    sources.setdefault(parts, []).append(classmates.students[at])
        return [f"The figures in {parts} are those of {names_of(others)}." for parts, others in sources.items()]
