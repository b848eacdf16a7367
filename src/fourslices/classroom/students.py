"""Enrol students. Each one's counts and code depend on the exercise and on that student alone."""

import csv
import hashlib
import io
import math
import random
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from fourslices.classroom.key import Key
from fourslices.classroom.questions import StudentQuestion, questions_for
from fourslices.errors import listed
from fourslices.files.writing import distinct_stems
from fourslices.study.group import Group
from fourslices.study.inputs import MAX_TRIALS
from fourslices.study.options import with_options
from fourslices.study.spec import Study

if TYPE_CHECKING:
    from fourslices.data.roster import Person


@dataclass(frozen=True)
class Student:
    """One student's version of the exercise.

    `name` is empty for the one that a whole class shares. `options` lie over the class's study.
    """

    name: str
    stem: str
    code: str
    options: dict[str, str]
    questions: list[StudentQuestion]
    id: str = ""
    email: str = ""
    on_roster: bool = True
    """False once a later roster has left the student out. Work that they return is still marked."""

    @property
    def counts(self) -> str:
        """Each group's successes and trials, as in 3/4/1/4."""
        return "/".join(each for each in self.options.values() if "/" in each)

    def files(self, folder: Path) -> tuple[Path, Path]:
        """The question sheet and the workbook."""
        return folder / f"{self.stem}.pdf", folder / f"{self.stem}.xlsx"

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


def everyone(study: Study) -> Student:
    """With no roster, the whole class works on the study's own counts."""
    return _student(study, "", "exercise")


def enrol(study: Study, people: Sequence["Person"], earlier: Sequence[Student] = ()) -> list[Student]:
    """The roster's students in its order, and then any `earlier` ones that it leaves out. None of those changes."""
    known = _recognised(people, earlier)
    namesakes = Counter(person.name.casefold() for person in people)
    stems = ["key", *(each.stem for each in earlier)]
    students, seen = [], Counter[str]()
    for at, person in enumerate(people):
        identity = person.id or f"{person.name}|{person.email.casefold()}"
        seen[identity] += 1
        if not (student := known.get(at)):
            identity += f"|{seen[identity]}"
            label = (
                f"{person.name} ({person.id})" if person.id and namesakes[person.name.casefold()] > 1 else person.name
            )
            # A spreadsheet would take a file's name that began with a sign for a formula.
            stems += distinct_stems([re.sub(r"^\W+", "", label)], stems)
            student = _student(study, identity, stems[-1])
        # What the roster leaves blank stays as it was.
        students.append(replace(student, on_roster=True, **{name: text for name, text in vars(person).items() if text}))
    if alike := [identity.partition("|")[0] for identity, times in seen.items() if times > 1]:
        warnings.warn(f"the roster has {listed(alike)} more than once, with no ID. Each line gets files.", stacklevel=2)
    codes = {student.code for student in students}
    return students + [replace(each, on_roster=False) for each in earlier if each.code not in codes]


def _recognised(people: Sequence["Person"], earlier: Sequence[Student]) -> dict[int, Student]:
    """The earlier student at each place in the roster. A name may have been corrected, or an ID added."""
    known: dict[int, Student] = {}
    waiting = list(earlier)
    for fields in (["id"], ["name", "email"], ["email"], ["name"]):
        details = attrgetter(*fields)
        for at, person in enumerate(people):
            for student in waiting if at not in known and all(getattr(person, each) for each in fields) else ():
                # One ID against another is two students, unless the name and the email both say otherwise.
                is_other = person.id and student.id and person.id != student.id and len(fields) == 1
                if details(person) == details(student) and not is_other:
                    known[at] = student
                    waiting.remove(student)
                    break
    return known


def _nearby(group: Group, chance: random.Random) -> str:
    """What a similar study might have found. Small studies grow more than they shrink, so that few students match."""
    fewest = max(2, group.trials - group.trials // 5)
    most = min(MAX_TRIALS, max(4, group.trials + max(min(10, 2 * group.trials), group.trials // 5)))
    trials = fewest + int(chance.random() * (most - fewest + 1))
    rate = (group.successes + 0.5) / (group.trials + 1)
    successes = round(trials * rate + (2 * chance.random() - 1) * 1.5 * math.sqrt(trials * rate * (1 - rate)))
    # A grid may have 0 or 1 on it, so an outcome that the study saw is seen by every student.
    return f"{min(max(successes, min(group.successes, 1)), trials - min(group.failures, 1))}/{trials}"


def _student(shared: Study, identity: str, stem: str) -> Student:
    """Draw the counts of the student with this identity, or with none take the study's own."""
    chance = random.Random(f"{shared.seed}|{identity}")
    counts = {
        role or "counts": _nearby(group, chance) if identity else str(group) for role, group in shared.groups.items()
    }
    key = Key(with_options(shared, counts))
    questions = questions_for(key)
    # No wording is part of the code, so files that were handed out outlive a corrected title.
    work = (identity, counts, [axis.round(12).tolist() for axis in key.axes], key.slices["prior"].round(9).tolist())
    asked = [(each.marks, each.figure) for each in questions]
    code = "fs" + hashlib.sha256(repr((work, asked)).encode()).hexdigest()[:12]
    return Student("", stem, code, counts, questions)


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """A list of students as a CSV file in which text stays text.

    An apostrophe stops a spreadsheet from running text as a formula, and the BOM tells Excel that it is UTF-8.
    """
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if str(cell).startswith(tuple("=+-@")) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
