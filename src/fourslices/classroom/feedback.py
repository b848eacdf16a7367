"""A page of feedback for each student. It names no other student."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fourslices.classroom.exercise import check_folder, left_over
from fourslices.classroom.mark_book import MarkBook
from fourslices.classroom.marks import Mark
from fourslices.classroom.record import RECORD
from fourslices.errors import InputError
from fourslices.files.writing import check_replaceable, distinct_stems
from fourslices.output.handout.render.document import Document, Listing, Passage, Text
from fourslices.output.handout.render.seals import is_sealed
from fourslices.output.handout.render.write import write_document
from fourslices.output.theme import Theme
from fourslices.progress import progress
from fourslices.study.spec import Study
from fourslices.workers import in_parallel

_USUAL_STEPS = {4: "Question 1", 5: "Question 2", 6: "Question 3", 7: "Questions 4 and 5"}
"""What the student knows them as, by their places after the four slices."""


def write_feedback(book: MarkBook, folder: Path, theme: Theme, *, force: bool) -> list[str]:
    """Write the pages, and return what the lecturer should be told."""
    check_folder(folder)
    if (folder / RECORD).exists():
        raise InputError(f"--feedback {folder} is an exercise's folder, and holds its question sheets. Give another.")
    known = {student.code: student.stem for student in book.exercise.students}
    stems = distinct_stems(known.get(mark.owner, mark.student) for mark in book.marks)
    pages = [(folder / f"{stem}.pdf", mark) for stem, mark in zip(stems, book.marks, strict=True)]
    for path, _ in pages:
        check_replaceable(path, force=force, untouched=is_sealed)
    write = partial(_write, book.exercise.study, theme)
    written = list(progress(in_parallel(write, pages, 40), len(pages), "Writing feedback"))
    return [f"Wrote a page for each student in {folder}.", *left_over(folder.glob("*.pdf"), written)]


def _write(study: Study, theme: Theme, pages: Sequence[tuple[Path, Mark]]) -> list[Path]:
    return [write_document(_page(study, mark), path, theme, force=True) for path, mark in pages]


def _page(study: Study, mark: Mark) -> Document:
    if mark.to_check:
        verdict = "Your mark is not settled yet: some of this work will be marked by hand."
    elif mark.total is None:
        verdict = "No workbook was returned that could be read."
    else:
        verdict = f"Your mark is {mark.total} out of {mark.out_of}."
    parts: list[Text | Listing] = [Text(verdict, "answer"), Text(mark.words)]
    if mark.steps and not mark.concerns:
        rows = []
        for at, (name, step) in enumerate(mark.steps.items()):
            label = _USUAL_STEPS.get(at, name.capitalize())
            if step.earned is None:
                rows.append((label, "", "To be marked by hand." if mark.to_check else "Counted in your total."))
            else:
                rows.append(
                    (label, f"{step.earned}/{step.out_of}", step.comment.removeprefix(f"{label}: ") or "Right.")
                )
        note = "" if mark.settled is None else "Your total was given by hand, and need not be the sum of these."
        parts += [Listing(("Step", "Mark", "Why"), rows, word_columns=(0, 2)), Text(note, "note")]
    return Document(f"Feedback: {study.title}", mark.name, [Passage("", parts, together=False)], study.course)
