"""The record of an exercise, which `exercise` writes and `mark` reads."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock

from fourslices.classroom.grid import format1_options
from fourslices.classroom.key import Key, Measure
from fourslices.classroom.questions import StudentQuestion, questions_for
from fourslices.classroom.students import Student
from fourslices.data.study_file import study_from_document, study_text
from fourslices.errors import bad, refusing_damage
from fourslices.files.writing import making, write_file
from fourslices.model.bayes.slices import SLICES
from fourslices.study.options import with_options
from fourslices.study.spec import Study

FORMAT = 2
RECORD = Path("key", "exercise.json")


@dataclass
class Exercise:
    """A study on a fixed grid, and its students. With no roster there is one, who has no name."""

    study: Study
    students: list[Student]
    is_worked: bool = True
    """Whether one cell of each slice is worked for the students."""

    @property
    def has_roster(self) -> bool:
        return bool(self.students[0].name)

    @property
    def steps(self) -> dict[str, int]:
        """Each step's marks. They are the same for every student."""
        return dict.fromkeys(SLICES, 1) | {each.step: each.marks for each in self.students[0].questions}

    @property
    def out_of(self) -> int:
        return sum(self.steps.values())

    def key(self, student: Student) -> Key:
        return Key(with_options(self.study, student.options))

    def save(self, folder: Path) -> None:
        save_json(folder / RECORD, {"format": FORMAT, **vars(self), "study": study_text(self.study)})


def save_json(path: Path, document: object) -> None:
    write_file(path, orjson.dumps(document, option=orjson.OPT_INDENT_2), force=True, untouched=Path.exists)


@contextmanager
def reading_json(path: Path, advice: str) -> Iterator[Any]:
    """Give a file's contents. Any error that comes of what it holds is turned into a refusal with this advice."""
    with refusing_damage(f"{path} is missing or damaged", advice):
        yield json.loads(path.read_bytes())


def read_record(folder: Path) -> Exercise:
    path = folder / RECORD
    with reading_json(path, "Give the folder that `fourslices exercise` wrote, with its key.") as document:
        if document["format"] not in (1, FORMAT):
            raise bad(f"the format of {path}", document["format"], "that is newer than this fourslices. Upgrade it.")
        study = study_from_document(tomllib.loads(document["study"]), folder)
        first, *others = (_student(each, study) for each in document["students"])
        return Exercise(study, [first, *others], document.get("is_worked", True))


def _student(recorded: dict[str, Any], study: Study) -> Student:
    """Read one student of either format."""
    if "points" in recorded["options"]:
        recorded["options"] = format1_options(study, recorded["options"])
    questions = [
        StudentQuestion(**each | {"measure": each["measure"] and Measure(**each["measure"])})
        for each in recorded.pop("questions", ())
    ]
    # Format 1 always asked the usual questions, and did not record them.
    questions = questions or questions_for(Key(with_options(study, recorded["options"])), may_be_guessed=True)
    return Student(**recorded, questions=questions)


def locked(folder: Path) -> AbstractContextManager[object]:
    """Wait for any other run on this exercise, so that neither loses what the other writes."""
    path = folder / RECORD.with_name(".lock")
    with making(path):
        return FileLock(path).acquire()
