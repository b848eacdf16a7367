"""Find the classmates for whom a student's wrong figures would be right."""

from functools import cached_property

from fourslices.classroom.owners import names_of
from fourslices.classroom.record import Exercise, Key
from fourslices.classroom.steps import Marker
from fourslices.classroom.students import Student

_SAME_FIGURE = 0.0006
"""Answers that were copied may have been rounded to three decimals."""


class Copies:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise

    @cached_property
    def _keys(self) -> list[tuple[Student, Key]]:
        return [(student, self._exercise.key(student)) for student in self._exercise.students]

    def concerns(self, owner: Student, marker: Marker) -> list[str]:
        """What to tell the lecturer, who alone may see another student's name."""
        sources = {name: self._with_slice(name, marker) for name in ("likelihood", "posterior")}
        if len(wrong := marker.wrong_answers) > 1:
            sources["answers"] = [
                student
                for student, key in self._keys
                if all(abs((key.questions[at].answer or 0) - given) <= _SAME_FIGURE for at, given in wrong.items())
            ]
        others = {part: [each for each in found if each.options != owner.options] for part, found in sources.items()}
        return [f"The figures in the {part} are those of {names_of(found)}." for part, found in others.items() if found]

    def _with_slice(self, name: str, marker: Marker) -> list[Student]:
        """Those whose slice this is. A usual slip may give a classmate's counts by chance, and is no sign."""
        table, mark = marker.slices.tables.get(name), marker.steps[name]
        if table is None or marker.slices.counts or (mark.earned and not mark.comment):
            return []
        return [
            student
            for student, key in self._keys
            if (right := key.slices[name]).shape == table.values.shape
            and table.nearly_fits(right * table.factor(right))
        ]
