"""Mark one student's workbook. Each step is judged from the student's own previous step."""

from dataclasses import dataclass, field

import numpy as np

from fourslices.classroom.answers import Answer, judge, read_answer, targets
from fourslices.classroom.copies import COMPARED, Figures, has_shape_of
from fourslices.classroom.marks import CARRIED, StepMark
from fourslices.classroom.places import Places
from fourslices.classroom.questions import Question
from fourslices.classroom.record import Key
from fourslices.classroom.slices import match_percentages, slice_marks, work_in
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import ErrorValue, Value
from fourslices.formula.expression import Array
from fourslices.study.spec import printable


@dataclass
class Marked:
    steps: dict[str, StepMark] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    figures: Figures = field(default_factory=Figures)


class Marker:
    def __init__(self, places: Places, key: Key) -> None:
        self.places, self.key = places, key
        self.in_percent = match_percentages(places, key)
        self.work, prior = work_in(places, key), key.models.prior
        self.values = {
            name: step.values.reshape(prior.shape) for name, step in self.work.steps.items() if step.values is not None
        }
        self.astray: dict[str, Array] = {
            name: self.values[name]
            for name in COMPARED
            if name in self.values and not has_shape_of(self.values[name], key.slices[name])
        }
        """The slices that are not right for the student's own counts, be it only for an earlier slip."""

    def mark(self) -> Marked:
        marked = Marked(slice_marks(self.work, self.values, self.places, self.key))
        if self.work.changed_counts:
            marked.remarks.append("changed counts")
        later = [step for name, step in self.work.steps.items() if name != "prior"]
        typed = any(step.is_typed and not (step.area and self.places.is_given(step.area)) for step in later)
        if typed and self.places.book.formulas_read:
            marked.remarks.append("no formulas")
            marked.notes.append("A slice holds typed numbers, not formulas.")

        cells = [self.places.answer(question) for question in self.key.questions]
        given = [self.work.value(cell[:3]) if cell else None for cell in cells]
        answers = [None if value is None else read_answer(value) for value in given]
        percents = any(
            answer and answer.is_bare_percent and question.measure
            for question, answer in zip(self.key.questions, answers, strict=True)
        )
        crowded = any(answer and not answer.is_plain and len(answer.numbers) > 1 for answer in answers)
        wrong = {}
        for at, (question, cell, value, answer) in enumerate(
            zip(self.key.questions, cells, given, answers, strict=True)
        ):
            mark = self._question(question, cell, value, answer, percents)
            if mark.earned == 0 and answer is None and crowded:
                mark = StepMark(None, mark.out_of, f"{mark.comment} Another answer's cell may hold it.")
            if mark.earned == 0 and answer and answer.numbers and question.is_probability:
                wrong[at] = answer.numbers[0].readings[0] / (100 if answer.is_bare_percent else 1)
            marked.steps[question.step] = _together(marked.steps.get(question.step), mark)
        marked.figures = Figures(self.astray, wrong)
        return marked

    def _posteriors(self) -> list[Array]:
        """A slip that is carried through costs only its own step. Slices that were left blank carry nothing."""
        right, own = self.key.slices["posterior"], self.values.get("posterior")
        if own is None or any(step.status == "blank" for step in self.work.steps.values()):
            return [right]
        own = np.nan_to_num(own, posinf=0, neginf=0)
        if np.count_nonzero(own) < 2:
            return [right]
        return [right, own / 100 if abs(own.sum() - 100) < 5 else own]

    def _question(
        self, question: Question, cell: Area | None, value: Value, answer: Answer | None, percents: bool
    ) -> StepMark:
        def outcome(earned: int | None, words: str) -> StepMark:
            return StepMark(earned, question.marks, printable(f"“{question.words}” {words}"))

        if cell is None:
            return outcome(None, "The cell for its answer was not found.")
        where = f"{cell.sheet}!{cell.cells()}"
        if answer is None:
            return outcome(*self._unanswered(question, cell))
        shown = repr(value[:200]) if isinstance(value, str) else f"{value:.6g}"
        if question.answer is None:
            return outcome(None, f"This is marked by hand. {where} has {shown}.")
        if isinstance(value, ErrorValue):
            if isinstance(stored := self.places.book.cell(*cell[:3]).value, ErrorValue):
                return outcome(0, f"{where} shows the error {stored}. The answer is {question.figure}.")
            return outcome(None, f"The formula in {where} could not be worked out.")
        posteriors = self._posteriors()
        for used, comment in ((posteriors[:1], ""), (posteriors, CARRIED)):
            verdict = judge(answer, targets(question, self.key.models, used), writes_percents=percents)
            if verdict == "right":
                return StepMark(question.marks, question.marks, comment)
        facts = f"{where} has {shown}, and the answer is {question.figure}."
        if verdict == "unsure":
            return outcome(None, f"{facts} What it means is not clear.")
        # A product's formulas mix a prior in percent with the worked cell, which is not.
        is_mixed = "prior" in self.in_percent and not self.work.steps["product"].is_typed
        if is_mixed or self.work.steps["posterior"].status == "unsure" or (question.measure is None and self.astray):
            return outcome(None, f"{facts} It may follow from an earlier slip.")
        return outcome(0, facts)

    def _unanswered(self, question: Question, cell: Area) -> tuple[int | None, str]:
        book = self.places.book
        if book.cell(*cell[:3]).formula:
            return None, f"The formula in {cell.sheet}!{cell.cells()} could not be worked out."
        if any(column > cell.column for column in book.sheets[cell.sheet].get(cell.row, ())):
            return None, "Its cell is empty, but something is written beside it."
        if sheet := self.places.own_sheet:
            return None, f"Its cell is empty, but the answer may be on the sheet {sheet!r}."
        if question.answer is None:
            return None, "This is marked by hand. Its cell is empty, but it may be answered on paper."
        return 0, "There is no answer."


def _together(first: StepMark | None, second: StepMark) -> StepMark:
    """Both ends of an interval must be right for its mark. If either is unclear, it may speak of both."""
    if first is None or first.earned:
        return second
    if second.earned:
        return first
    earned = None if None in (first.earned, second.earned) else 0
    return StepMark(earned, first.out_of, f"{first.comment} {second.comment}")
