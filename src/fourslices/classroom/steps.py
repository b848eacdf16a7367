"""Mark a student's answers. A slip in the slices that is carried through to them costs only its own step."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fourslices.classroom.answers import CLOSE_ENOUGH, Target, judge, near
from fourslices.classroom.marks import CARRIED, Outcome, StepMark
from fourslices.classroom.questions import StudentQuestion, rounded
from fourslices.classroom.slices import SliceMarker
from fourslices.classroom.slips import reading_slips
from fourslices.files.spreadsheet import ErrorValue


class Marker(SliceMarker):
    """Marks the questions after the slices."""

    def mark_answers(self, questions: list[StudentQuestion]) -> None:
        for number, question in enumerate(questions, 1):
            earned, words = self._answer(question, number - len(questions) - 1)
            mark = StepMark(
                earned, question.marks, words if earned else f"Question {number}: {words}", question.answer is None
            )
            # Both ends of an interval must be right for its mark. If either is unclear, it may speak of both.
            if first := self.marks.get(question.step):
                ends = [each for each in (first, mark) if not each.earned] or [first if first.comment else mark]
                mark.earned = None if None in (first.earned, earned) else ends[0].earned
                mark.comment = " ".join(each.comment for each in ends)
            self.marks[question.step] = mark

    def _answer(self, question: StudentQuestion, from_end: int) -> Outcome:
        work = self.work
        if not (cell := work.answer_cell(question)):
            return None, "The cell for its answer was not found."
        if (value := work.value(cell)) is None or not str(value).strip(" ?-"):
            is_beside = max(work.book.sheets[cell.sheet].get(cell.row, [0])) > cell.column
            if question.answer is None or is_beside or work.own_sheet:
                return None, "Its cell is empty, but it may be answered elsewhere."
            return 0, f"You gave no answer. It is {question.figure}."
        shown = repr(value[:500]) if isinstance(value, str) else rounded(value)
        if question.answer is None:
            return None, f"The answer is {shown}."
        if isinstance(value, ErrorValue):
            # The error may be only ours, or may come of the posterior's own.
            is_own = value == work.book.cell(*cell[:3]).value and not self.is_empty
            return 0 if is_own else None, f"Its formula gives an error, and the answer is {question.figure}."
        posterior = np.nan_to_num(self.own["posterior"], posinf=0)
        posterior = posterior / 100 if 50 < posterior.sum() < 150 else posterior
        verdict, following = (
            judge(value, self._targets(question, from_end, figures))
            for figures in ({}, {**self.counts, "slice_posterior": posterior})
        )
        facts = f"You gave {shown}, and the answer is {question.figure}."
        if verdict:
            return question.marks, ""
        if following and (self.is_empty or not 0.5 < posterior.sum() < 2):
            return None, f"{facts} It follows from a slip that left nothing to work from."
        if following:
            return question.marks, CARRIED * self.has_slipped
        if None in (verdict, following):
            return None, f"{facts} What it means is not clear."
        for wrong, words in reading_slips(question.measure, self.key, posterior) if question.measure else ():
            if wrong and judge(value, [near(wrong)]):
                return 0, f"{facts} {words}"
        if "posterior" not in self.tables and self.marks["posterior"].earned is None:
            return None, f"{facts} It may follow from a posterior that was not found."
        return 0, facts

    def _targets(self, question: StudentQuestion, from_end: int, figures: Mapping[str, Any]) -> list[Target]:
        """What earns the mark, if these figures of the student's stand in for the key's."""
        values, measure = self.key.supposing(figures), question.measure
        if question.is_own or not measure:
            # The lecturer's own questions come last, in the study's order.
            own = self.key.study.question[from_end]
            value = values.item(str(own.result)) if figures else question.answer or 0
            return [near(value) if own.tolerance is None else Target(value, own.tolerance + 1e-12, 0)]
        if measure.bounds:
            return [Target(measure.of(self.key, values["slice_posterior"]), CLOSE_ENOUGH)]
        # A running total that only just reaches its level may fall either side of it when the cells are rounded.
        levels = measure.level + np.array([-CLOSE_ENOUGH, 0, CLOSE_ENOUGH])
        ends = (replace(measure, level=level).of(self.key, values["slice_posterior"]) for level in levels)
        return [replace(near(end), slack=1e-9) for end in ends]
