"""Mark one returned file: whose it is, what it earns, and whether its figures are a classmate's."""

import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from fourslices.auditing.audit import read_any
from fourslices.classroom.answers import Target, judge
from fourslices.classroom.key import Key
from fourslices.classroom.mark_book import digest_of
from fourslices.classroom.marks import Mark
from fourslices.classroom.owners import Clues, Directory, conflicts, owner_by
from fourslices.classroom.record import Exercise
from fourslices.classroom.returns import Returned
from fourslices.classroom.steps import Marker
from fourslices.classroom.students import Student
from fourslices.classroom.work import Work
from fourslices.errors import InputError
from fourslices.files.writing import making
from fourslices.output.workbook.writer.package import is_untouched
from fourslices.study.limits import printable

_SAME_FIGURE = 0.0006
"""Answers that were copied may have been rounded to three decimals."""


def assign(mark: Mark, student: Student | None) -> Mark:
    """Give the mark to this student, if they are on a roster."""
    if student and student.name:
        mark.student, mark.id, mark.email, mark.owner = student.name, student.id, student.email, student.code
    return mark


class FileMarker:
    """Marks some of the files, perhaps in another process."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self.directory = exercise, Directory(exercise.students)

    def __call__(self, files: Sequence[Returned]) -> list[Mark]:
        # The readers take a path, which a zip's entry does not have, so each file is read through a copy.
        with np.errstate(all="ignore"), making(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory() as scratch:
            return [self._mark(file, Path(scratch, f"copy{PurePosixPath(file.trail).suffix}")) for file in files]

    @cached_property
    def _keys(self) -> list[tuple[Student, Key]]:
        return [(student, self.exercise.key(student)) for student in self.exercise.students]

    def _mark(self, file: Returned, copy: Path) -> Mark:
        mark = Mark(printable(PurePosixPath(file.trail).stem), self.exercise.out_of, file=str(file))
        try:
            data = file.contents()
            mark.digest = digest_of(data)
            copy.write_bytes(data)
            work, mark.is_untouched = Work(read_any(copy)), is_untouched(copy)
        except InputError as error:
            mark.remarks, mark.notes = ["unreadable"], [printable(str(error).replace(str(copy), str(file)))]
            assign(mark, owner_by(self.directory.clues(file.trail, None), file.trail))
            return mark
        try:
            self._fill(mark, work, file.trail)
        except Exception as error:  # Whatever one file holds, the others are still marked.
            mark.concerns.append(printable(f"It was not marked: {error}."))
        return mark

    def _fill(self, mark: Mark, work: Work, trail: str) -> None:
        """Give the mark its owner and its steps, or raise the reason why not."""
        students, clues = self.exercise.students, self.directory.clues(trail, work)
        if not (owner := owner_by(clues, trail) if self.exercise.has_roster else students[0]):
            raise InputError("whose work this is cannot be told from its name, its code or its counts")
        mark.student = printable(work.name) or mark.student
        assign(mark, owner)
        if work.code and all(work.code != each.code for each in students):
            raise InputError("it was handed out for another exercise")
        mark.owner, mark.concerns = mark.owner or f"{owner.code} {mark.student} {trail}", conflicts(owner, clues)
        marker = Marker(work, self.exercise.key(owner))
        marker.mark_answers(owner.questions)
        if all(step.earned is None for step in marker.marks.values()):
            raise InputError("no slice or answer of this exercise was found in it")
        is_changed = not work.counts.items() <= marker.key.counts.items()
        is_typed = any(
            2 * table.computed.sum() <= table.filled for name, table in marker.tables.items() if name != "prior"
        )
        mark.remarks = ["changed counts"] * is_changed + ["no formulas"] * (is_typed and work.book.formulas_read)
        mark.steps = marker.marks
        mark.concerns += conflicts(owner, self._sources(marker, owner))

    def _sources(self, marker: Marker, owner: Student) -> Clues:
        """The classmates for whom the wrong figures would be right. A usual slip may give their counts by chance."""
        sources = {}
        for name in ("likelihood", "posterior"):
            if (table := marker.tables.get(name)) and marker.marks[name].comment and not marker.counts:
                alike = (
                    (each, key.slices[name]) for each, key in self._keys if key.posterior.shape == table.values.shape
                )
                sources[f"The figures in the {name} are those of"] = [
                    each for each, right in alike if table.has_shape_of(right)
                ]
        wrong = [
            (at, marker.work.value(marker.work.answer_cell(each)))
            for at, each in enumerate(owner.questions[:3])
            if marker.marks[each.step].earned == 0
        ]
        if len(wrong) > 1:
            sources["The figures in the answers are those of"] = [
                each
                for each in self.exercise.students
                if all(
                    judge(given or "", [Target(each.questions[at].answer or 0, _SAME_FIGURE, 0)]) for at, given in wrong
                )
            ]
        return sources
