"""A page of feedback for each student. It names no other student."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fourslices.classroom.marking import Marking
from fourslices.classroom.marks import Mark, StepMark
from fourslices.classroom.record import RECORD
from fourslices.errors import InputError, listed
from fourslices.files.writing import distinct_stems
from fourslices.output.handout.render.document import Document, Listing, Section, Text
from fourslices.output.handout.render.write import check_page, paper_named, write_document
from fourslices.output.theme import Theme
from fourslices.study.spec import Study
from fourslices.workers import Progress, in_parallel, quietly


def write_feedback(
    marking: Marking,
    folder: Path,
    theme: Theme,
    *,
    paper: str = "a4",
    force: bool = False,
    progress: Progress = quietly,
) -> list[str]:
    """Returns what the lecturer should be told."""
    if (folder / RECORD).exists():
        raise InputError(f"--feedback {folder} is an exercise's folder, and holds its question sheets. Give another.")
    if folder.is_file():
        raise InputError(f"--feedback {folder} is a file: give a folder.")
    if marking.exercise.has_roster:
        known = {student.code: student.stem for student in marking.exercise.students}
        stems = [known[mark.owner] for mark in marking.marks]
    else:
        stems = distinct_stems(mark.student for mark in marking.marks)
    pages = {folder / f"{stem}.pdf": mark for stem, mark in zip(stems, marking.marks, strict=True)}
    for path in pages:
        check_page(path, force=force)
    write = partial(_write, marking.exercise.study, theme, paper_named(paper))
    written = set(progress(in_parallel(write, list(pages.items()), 40), len(pages), "Writing feedback"))
    notes = [f"Wrote a page for each student in {folder}."]
    if stale := sorted(path.name for path in folder.glob("*.pdf") if path not in written):
        notes.append(f"Not from these marks, and left as they are: {listed(stale, most=len(stale))}.")
    return notes


def _write(study: Study, theme: Theme, paper: str, pages: Sequence[tuple[Path, Mark]]) -> list[Path]:
    return [write_document(_page(study, mark), path, theme, paper=paper, force=True) for path, mark in pages]


def _page(study: Study, mark: Mark) -> Document:
    if mark.to_check:
        verdict = "Your mark is not settled yet: some of this work will be marked by hand."
    elif mark.total is not None:
        verdict = f"Your mark is {mark.total} out of {mark.out_of}."
    elif mark.file:
        verdict = f"{Path(mark.file).name} could not be read as a workbook, so it has no mark."
    else:
        verdict = "No workbook was returned."
    parts: list[Text | Listing] = [Text(verdict, "answer")]
    if mark.settled is not None:
        parts.append(Text("It was settled by hand, and stands in place of any step's mark."))
    if mark.steps and not mark.concerns:
        rows = tuple((name.capitalize(), *_outcome(step)) for name, step in mark.steps.items())
        parts.append(Listing(("Step", "Mark", "Why"), rows, word_columns=(0, 2)))
        parts += [Text(note) for note in mark.notes]
        parts.append(Text("A slip that is carried through correctly costs only its own step.", "note"))
    return Document(f"Feedback: {study.title}", mark.name, (Section("", tuple(parts), together=False),), study.course)


def _outcome(step: StepMark) -> tuple[str, str]:
    if step.earned is None:
        return f"?/{step.out_of}", "This step is marked by hand."
    return f"{step.earned}/{step.out_of}", step.comment or "Right."
