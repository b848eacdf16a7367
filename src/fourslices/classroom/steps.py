"""Mark one student's workbook: the slices, and then the answers. A slip that is carried through costs only its step."""

from typing import Any

import numpy as np

from fourslices.classroom.answers import Answer, Target, judge, near, read_answer, targets
from fourslices.classroom.marks import CARRIED, StepMark
from fourslices.classroom.questions import Question, rounded
from fourslices.classroom.record import Key
from fourslices.classroom.slices import SliceMarker
from fourslices.classroom.slips import reading_slips
from fourslices.classroom.work import Work
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import ErrorValue
from fourslices.formula.expression import Array

Outcome = tuple[int | None, str]
"""The marks earned, or None if the lecturer must decide, and why."""


class Marker:
    def __init__(self, work: Work, key: Key) -> None:
        self.work, self.key, self.slices = work, key, SliceMarker(work, key)
        own = np.nan_to_num(self.slices.own["posterior"], posinf=0)
        self._posterior: Array = own / 100 if 50 < own.sum() < 150 else own
        # The lecturer's own questions come last, in the study's order.
        asked = key.solution.study.question
        self._own = {each.name: own for each, own in zip(key.questions[::-1], asked[::-1], strict=False)}
        cells = [work.answer_cell(question) for question in key.questions]
        self._answers = [None if (value := work.value(cell)) is None else read_answer(value) for cell in cells]
        self.steps = dict(self.slices.marks)
        self.wrong_answers: dict[int, float] = {}
        """The probabilities that lost their marks, by the question's place."""
        for at, (question, cell, answer) in enumerate(zip(key.questions, cells, self._answers, strict=True)):
            earned, words = (
                self._judged(question, cell, answer) if cell and answer else self._unanswered(question, cell)
            )
            comment = words if earned else f"Question {at + 1}: {words}"
            mark = StepMark(earned, question.marks, comment, is_written=question.answer is None)
            self.steps[question.step] = _together(self.steps.get(question.step), mark)
            if earned == 0 and answer and answer.numbers and question.is_probability:
                self.wrong_answers[at] = answer.numbers[0].readings[0] / (100 if answer.is_bare_percent else 1)

    @property
    def remarks(self) -> list[str]:
        """Words for the status."""
        is_changed = self.work.counts(self.key.counts) not in ({}, self.key.counts)
        is_typed = any(table.computed.mean() <= 0.5 for name, table in self.slices.tables.items() if name != "prior")
        return ["changed counts"] * is_changed + ["no formulas"] * (is_typed and self.work.book.formulas_read)

    def _judged(self, question: Question, cell: Area, answer: Answer) -> Outcome:
        value = self.work.value(cell)
        shown = repr(value[:500]) if isinstance(value, str) else rounded(value or 0)
        if question.answer is None:
            return None, f"The answer is {shown}."
        if isinstance(value, ErrorValue):
            # The error may be only ours, or may come of the posterior's own.
            is_own = value == self.work.book.cell(*cell[:3]).value and not self.slices.is_empty
            return 0 if is_own else None, f"Its formula gives an error, and the answer is {question.figure}."
        verdict = self._verdict(answer, self._targets(question, {}))
        if verdict == "right":
            return question.marks, ""
        facts = f"You gave {shown}, and the answer is {question.figure}."
        figures = {**self.slices.counts, "slice_posterior": self._posterior}
        following = self._verdict(answer, self._targets(question, figures))
        if following == "right":
            if self.slices.is_empty or not 0.5 < self._posterior.sum() < 2:
                return None, f"{facts} It follows from a slip that left nothing to work from."
            return question.marks, "" if all(mark.earned for mark in self.slices.marks.values()) else CARRIED
        if "unsure" in (verdict, following):
            return None, f"{facts} What it means is not clear."
        for posterior in (self.key.slices["posterior"], self._posterior):
            for wrong, words in reading_slips(question.measure, self.key.models, posterior) if question.measure else ():
                if wrong and self._verdict(answer, [near(wrong)]) == "right":
                    return 0, f"{facts} {words}"
        if "posterior" not in self.slices.tables and self.slices.marks["posterior"].earned is None:
            return None, f"{facts} It may follow from a posterior that was not found."
        return 0, facts

    def _targets(self, question: Question, figures: dict[str, Any]) -> list[Target]:
        """What earns the mark, if these figures of the student's stand in for the key's."""
        values, own = self.key.supposing(figures), self._own.get(question.name)
        if own and own.result and (own.tolerance is not None or not question.measure):
            value = values.item(own.result) if figures else question.answer or 0
            return [near(value) if own.tolerance is None else Target(value, own.tolerance + 1e-12, 0)]
        assert question.measure is not None
        return targets(question.measure, self.key.models, values["slice_posterior"])

    def _verdict(self, answer: Answer, wanted: list[Target]) -> str:
        pairs = zip(self.key.questions, self._answers, strict=True)
        writes_percents = any(question.measure and each and each.is_bare_percent for question, each in pairs)
        return judge(answer, wanted, writes_percents=writes_percents)

    def _unanswered(self, question: Question, cell: Area | None) -> Outcome:
        if cell is None:
            return None, "The cell for its answer was not found."
        if question.answer is None:
            return None, "Its cell is empty, but it may be answered on paper."
        is_beside = any(column >= cell.column for column in self.work.book.sheets[cell.sheet].get(cell.row, ()))
        is_crowded = any(each and not each.is_plain and len(each.numbers) > 1 for each in self._answers)
        if is_beside or is_crowded or self.work.own_sheet:
            return None, "Its cell is empty, but the answer may be elsewhere in the workbook."
        return 0, f"You gave no answer. It is {question.figure}."


def _together(first: StepMark | None, second: StepMark) -> StepMark:
    """Both ends of an interval must be right for its mark. If either is unclear, it may speak of both."""
    if first is None or (first.earned and (second.comment or not first.comment)):
        return second
    if second.earned:
        return first
    earned = None if None in (first.earned, second.earned) else 0
    return StepMark(earned, first.out_of, f"{first.comment} {second.comment}")
