"""Mark a student's answers. A slip in the slices that is carried through to them costs only its own step."""

from dataclasses import replace

import numpy as np

from fourslices.classroom.answers import CLOSE_ENOUGH, Target, judge, near
from fourslices.classroom.key import Counts, Key, Measure
from fourslices.classroom.marks import CARRIED, Outcome, StepMark
from fourslices.classroom.questions import USUAL_QUESTIONS, StudentQuestion, rounded
from fourslices.classroom.slice_marker import SliceMarker
from fourslices.classroom.slips import reading_slips
from fourslices.files.spreadsheet import ErrorValue
from fourslices.formula.expression import Array


def mark_answers(slices: SliceMarker, questions: list[StudentQuestion]) -> dict[str, StepMark]:
    """The marks of the steps that follow these slices."""
    marks: dict[str, StepMark] = {}
    for number, question in enumerate(questions, 1):
        earned, words = _outcome(slices, question, number)
        mark = StepMark(earned, question.marks, words if earned else f"Question {number}: {words}")
        marks[question.step] = _together(marks[question.step], mark) if question.step in marks else mark
    return marks


def _together(low: StepMark, high: StepMark) -> StepMark:
    """The interval's mark, which needs both ends. An unclear one may speak of both, so the step is referred."""
    if faults := [each.comment for each in (low, high) if not each.earned]:
        return StepMark(None if None in (low.earned, high.earned) else 0, 1, " ".join(faults))
    return low if low.comment else high


def _outcome(slices: SliceMarker, question: StudentQuestion, number: int) -> Outcome:
    """Judge an answer against the key, then against the student's own posterior, then against the usual slips."""
    submission, key = slices.submission, slices.key
    if not (cell := submission.answer_cell(question)):
        return None, "The cell for its answer was not found."
    if (value := submission.value(cell)) is None or not str(value).strip(" ?-"):
        is_beside = max(submission.book.sheets[cell[0]].get(cell[1], [0])) > cell[2]
        if question.answer is None or is_beside or submission.has_own_sheet:
            return None, "Its cell is empty, but it may be answered elsewhere."
        return 0, f"You gave no answer. It is {question.figure}."
    shown = repr(value[:500]) if isinstance(value, str) else rounded(value)
    if question.answer is None:
        return None, f"The answer is {shown}."
    if isinstance(value, ErrorValue):
        # An error that the file does not store may be only ours, and one after a ruined slice may come of that.
        is_theirs = value == submission.book.cell(*cell).value and not slices.is_ruined
        return 0 if is_theirs else None, f"Its formula gives an error, and the answer is {question.figure}."

    def earns(posterior: Array, counts: Counts) -> bool | None:
        """Whether the answer is right for this posterior and these counts, or None if that is not clear."""
        if question.measure:
            return judge(value, _targets(question.measure, key, posterior))
        own = key.study.question[number - USUAL_QUESTIONS - 1]
        result = key.supposing({**counts, "slice_posterior": posterior}).item(str(own.result))
        return judge(value, [near(result) if own.tolerance is None else Target(result, own.tolerance + 1e-12, 0)])

    if is_right := earns(key.posterior, {}):
        return question.marks, ""
    posterior = np.nan_to_num(slices.figures["posterior"], posinf=0)
    posterior = posterior / 100 if 50 < posterior.sum() < 150 else posterior
    follows = earns(posterior, slices.miscounts)
    facts = f"You gave {shown}, and the answer is {question.figure}."
    if follows and (slices.is_ruined or not 0.5 < posterior.sum() < 2):
        return None, f"{facts} It follows from a slip that left nothing to work from."
    if follows:
        return question.marks, CARRIED * slices.has_slipped
    if None in (is_right, follows):
        return None, f"{facts} What it means is not clear."
    for wrong, words in reading_slips(question.measure, key, posterior) if question.measure else ():
        if wrong and judge(value, [near(wrong)]):
            return 0, f"{facts} {words}"
    if "posterior" not in slices.tables and slices.marks["posterior"].earned is None:
        return None, f"{facts} It may follow from a posterior that was not found."
    return 0, facts


def _targets(measure: Measure, key: Key, posterior: Array) -> list[Target]:
    """What earns the mark for a usual question."""
    if measure.bounds:
        return [Target(measure.of(key, posterior), CLOSE_ENOUGH)]
    # A running total that only just reaches its level may fall either side of it when the cells are rounded.
    levels = measure.level + np.array([-CLOSE_ENOUGH, 0, CLOSE_ENOUGH])
    return [near(replace(measure, level=level).of(key, posterior))._replace(slack=1e-9) for level in levels]
