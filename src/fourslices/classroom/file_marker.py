"""Mark one returned file: whose it is, what it earns, and whether its figures are a classmate's."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fourslices.classroom.answer_marker import mark_answers
from fourslices.classroom.answers import Target, judge
from fourslices.classroom.key import Key
from fourslices.classroom.mark_book import digest_of
from fourslices.classroom.marks import Mark
from fourslices.classroom.owners import Clues, Directory, conflicts, owner_by
from fourslices.classroom.record import Exercise
from fourslices.classroom.returns import Returned
from fourslices.classroom.slice_marker import SliceMarker
from fourslices.classroom.students import Student
from fourslices.classroom.submission import Submission
from fourslices.errors import InputError
from fourslices.files.others import read_any
from fourslices.files.writing import making
from fourslices.output.workbook.writer.package import is_untouched
from fourslices.study.limits import printable

_SAME_FIGURE = 0.0006
"""Answers that were copied may have been rounded to three decimals."""


class FileMarker:
    """Marks some of the files, perhaps in another process."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self.directory = exercise, Directory(exercise.students)

    def __call__(self, files: Sequence[Returned]) -> list[Mark]:
        with np.errstate(all="ignore"), making(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory() as scratch:
            return [self._mark(file, scratch) for file in files]

    @cached_property
    def _keys(self) -> list[tuple[Student, Key]]:
        return [(student, self.exercise.key(student)) for student in self.exercise.students]

    def _mark(self, file: Returned, scratch: str) -> Mark:
        # The readers take a path, which a zip's entry does not have, so that is read through a copy.
        path = Path(scratch, f"copy{Path(file.trail).suffix}") if file.entry else file.path
        mark = Mark(printable(Path(file.trail).stem), self.exercise.out_of, file=str(file))
        # Until the file is read, only its path can say whose it is.
        if sender := owner_by(self.directory.clues(file.trail, None), file.trail):
            mark.owner = sender.code
        try:
            data = file.contents()
            mark.digest = digest_of(data)
            if file.entry:
                path.write_bytes(data)
            book, mark.is_untouched = read_any(path), is_untouched(path)
        except InputError as error:
            return replace(mark, remarks=["unreadable"], notes=[printable(str(error).replace(str(path), str(file)))])
        try:
            self._fill(mark, Submission(book), file.trail)
        except Exception as error:  # Whatever one file holds, the others are still marked.
            mark.concerns.append(printable(f"It was not marked: {error}."))
        return mark

    def _fill(self, mark: Mark, submission: Submission, trail: str) -> None:
        """Give the mark its owner and its steps, or raise the reason why not."""
        students, clues = self.exercise.students, self.directory.clues(trail, submission)
        if not (owner := owner_by(clues, trail) if self.exercise.has_roster else students[0]):
            raise InputError("whose work this is cannot be told from its name, its code or its counts")
        mark.student, mark.owner = printable(submission.name) or mark.student, owner.code if owner.name else ""
        if submission.code not in ["", *(each.code for each in students)]:
            raise InputError("it was handed out for another exercise")
        mark.owner, mark.concerns = mark.owner or f"{owner.code} {mark.student} {trail}", conflicts(owner, clues)
        slices = SliceMarker(submission, self.exercise.key(owner))
        steps = slices.marks | mark_answers(slices, owner.questions)
        if all(step.earned is None for step in steps.values()):
            raise InputError("no slice or answer of this exercise was found in it")
        is_changed = not submission.counts.items() <= slices.key.counts.items()
        is_typed = any(table.is_typed for name, table in slices.tables.items() if name != "prior")
        mark.steps, mark.remarks = steps, ["changed counts"] * is_changed + ["no formulas"] * is_typed
        mark.concerns += conflicts(owner, self._sources(mark, slices, owner))

    def _sources(self, mark: Mark, slices: SliceMarker, owner: Student) -> Clues:
        """The classmates for whom the wrong figures would be right. A usual slip may give their counts by chance."""
        sources = {
            f"The figures in the {name} are those of": [
                each for each, key in self._keys if table.has_shape_of(key.slices[name])
            ]
            for name in ("likelihood", "posterior")
            if (table := slices.tables.get(name)) and mark.steps[name].comment and not slices.miscounts
        }
        # One wrong probability may be a classmate's by chance, but hardly two.
        wrong = {
            at: slices.submission.value(slices.submission.answer_cell(each)) or ""
            for at, each in enumerate(owner.questions[:3])
            if mark.steps[each.step].earned == 0
        }
        sources["The figures in the answers are those of"] = [
            each
            for each in self.exercise.students
            if len(wrong) > 1
            and all(
                judge(given, [Target(each.questions[at].answer or 0, _SAME_FIGURE, 0)]) for at, given in wrong.items()
            )
        ]
        return sources
