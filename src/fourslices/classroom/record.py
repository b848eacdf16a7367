"""The record of an exercise, which `exercise` writes and `mark` reads."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock

from fourslices.classroom.format1 import fixed_options
from fourslices.classroom.grid import solution_of
from fourslices.classroom.key import Counts, Measure, Models
from fourslices.classroom.questions import Examiner, Question
from fourslices.classroom.students import Student
from fourslices.data.study_file import study_from_document, study_text
from fourslices.errors import InputError, bad
from fourslices.files.writing import making
from fourslices.formula.expression import Array, Values
from fourslices.model.bayes.slices import SLICES
from fourslices.model.solve import Solution
from fourslices.study.spec import Study

FORMAT = 2
RECORD = Path("key", "exercise.json")


@dataclass(frozen=True, eq=False)
class Key:
    """All that is right for one student."""

    solution: Solution
    questions: list[Question]

    @cached_property
    def models(self) -> Models:
        return Models.of(self.solution)

    @cached_property
    def counts(self) -> Counts:
        return {
            f"{role}_{count}".lstrip("_"): getattr(group, count)
            for role, group in self.solution.study.groups.items()
            for count in ("successes", "trials")
        }

    @cached_property
    def slices(self) -> dict[str, Array]:
        return {name: self.solution.values[f"slice_{name}"] for name in SLICES}

    def supposing(self, figures: Mapping[str, Any]) -> Values:
        """Every result as it would be with these counts or slices in place of the right ones."""
        values = self.solution.values
        return Values(values.blocks, {**values.given, **figures})


@dataclass(eq=False)
class Exercise:
    study: Study
    students: list[Student]
    is_worked: bool = True
    """Whether one cell of each slice is worked for the students."""

    @property
    def has_roster(self) -> bool:
        return bool(self.students[0].name)

    @cached_property
    def first_key(self) -> Key:
        """A key that stands for all, where only its names and marks matter."""
        return self.key(self.students[0])

    @cached_property
    def steps(self) -> dict[str, int]:
        """Each step's marks. They are the same for every student."""
        return dict.fromkeys(SLICES, 1) | {each.step: each.marks for each in self.first_key.questions}

    @property
    def out_of(self) -> int:
        return sum(self.steps.values())

    def key(self, student: Student) -> Key:
        solution = solution_of(student.study(self.study))
        # Format 1 did not record the questions.
        return Key(solution, student.questions or Examiner(solution).usual_questions())

    def as_record(self) -> bytes:
        document = {
            "format": FORMAT,
            "study": study_text(self.study),
            "students": self.students,
            "is_worked": self.is_worked,
        }
        return orjson.dumps(document, option=orjson.OPT_INDENT_2)


def read_record(folder: Path) -> Exercise:
    try:
        document = json.loads((folder / RECORD).read_bytes())
        if document["format"] not in (1, FORMAT):
            fix = f"this fourslices reads formats 1 and {FORMAT}. Upgrade fourslices."
            raise bad(f"the format of {folder / RECORD}", document["format"], fix)
        study = study_from_document(tomllib.loads(document["study"]), folder)
        first, *others = (_student(each, study) for each in document["students"])
        return Exercise(study, [first, *others], document.get("is_worked", True))
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{folder / RECORD} is missing or damaged. Give the folder that `fourslices exercise` wrote, with its key."
        ) from None


def _student(recorded: dict[str, Any], study: Study) -> Student:
    questions = [
        Question(**each | {"measure": each["measure"] and Measure(**each["measure"])})
        for each in recorded.get("questions", ())
    ]
    student = replace(Student(**recorded), questions=questions)
    if "points" in student.options:
        return replace(student, options=fixed_options(study, student.options))
    return student


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for any other run on this exercise, so that neither loses what the other writes."""
    path = folder / RECORD.with_name(".lock")
    with ExitStack() as held:
        with making(path):
            held.enter_context(FileLock(path))
        yield
