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
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fourslices.classroom.grid import counts_option, solution_of
from fourslices.classroom.questions import Examiner, Question
from fourslices.errors import listed
from fourslices.files.writing import distinct_stems
from fourslices.study.options import with_options
from fourslices.study.spec import MAX_TRIALS, Group, Study

if TYPE_CHECKING:
    from fourslices.data.roster import Person


@dataclass(frozen=True)
class Student:
    """`name` is empty for the one exercise that a whole class shares. `options` lie over the class's study."""

    name: str
    stem: str
    code: str
    options: dict[str, str]
    id: str = ""
    email: str = ""
    questions: list[Question] = field(default_factory=list)
    on_roster: bool = True
    """False once a later roster has left the student out. Work that they return is still marked."""

    def study(self, shared: Study) -> Study:
        return with_options(shared, self.options)

    def files(self, folder: Path) -> tuple[Path, Path]:
        """The question sheet and the workbook."""
        return folder / f"{self.stem}.pdf", folder / f"{self.stem}.xlsx"

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


def everyone(study: Study) -> Student:
    """With no roster, the whole class works on the study's own counts."""
    return _student(study, "", {counts_option(role): str(group) for role, group in study.groups.items()}, "exercise")


def enrol(study: Study, people: Sequence["Person"], earlier: Sequence[Student] = ()) -> list[Student]:
    """The roster's students in its order, and then any `earlier` ones that it leaves out. None of those changes."""
    known = _recognised(people, earlier)
    namesakes = Counter(person.name.casefold() for person in people)
    newcomers = {at: person for at, person in enumerate(people) if at not in known}
    labels = (
        f"{person.name} ({person.id})" if person.id and namesakes[person.name.casefold()] > 1 else person.name
        for person in newcomers.values()
    )
    # A spreadsheet would take a file's name that began with a sign for a formula.
    labels = (re.sub(r"^\W+", "", label) for label in labels)
    stems = dict(zip(newcomers, distinct_stems(labels, ["key", *(each.stem for each in earlier)]), strict=True))
    students, seen = [], Counter[str]()
    for at, person in enumerate(people):
        identity = person.id or f"{person.name}|{person.email.casefold()}"
        seen[identity] += 1
        if at in known:
            student = known[at]
        else:
            identity += f"|{seen[identity]}"
            chance = random.Random(f"{study.seed}|{identity}")
            counts = {counts_option(role): _nearby(group, chance) for role, group in study.groups.items()}
            student = _student(study, identity, counts, stems[at])
        email = person.email or student.email
        students.append(replace(student, name=person.name, id=person.id or student.id, email=email, on_roster=True))
    if alike := [identity.partition("|")[0] for identity, times in seen.items() if times > 1]:
        warnings.warn(f"the roster has {listed(alike)} more than once, with no ID. Each line gets files.", stacklevel=2)
    codes = {student.code for student in students}
    return students + [replace(each, on_roster=False) for each in earlier if each.code not in codes]


def _recognised(people: Sequence["Person"], earlier: Sequence[Student]) -> dict[int, Student]:
    """The earlier student at each place in the roster. A name may have been corrected, or an ID added."""
    known: dict[int, Student] = {}
    waiting = {student.code: student for student in earlier}
    for fields in (("id",), ("name", "email"), ("email",), ("name",)):
        alike: dict[tuple[str, ...], list[Student]] = {}
        for student in waiting.values():
            alike.setdefault(tuple(getattr(student, name) for name in fields), []).append(student)
        for at, person in enumerate(people):
            details = tuple(getattr(person, name) for name in fields)
            if at in known or not all(details):
                continue
            for student in alike.get(details, ()):
                # One ID against another is two students, unless the name and the email both say otherwise.
                is_other = person.id and student.id and person.id != student.id and len(fields) == 1
                if student.code in waiting and not is_other:
                    known[at] = waiting.pop(student.code)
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


def _student(shared: Study, identity: str, counts: dict[str, str], stem: str) -> Student:
    examiner = Examiner(solution_of(with_options(shared, counts)))
    models = examiner.models
    # No wording is part of the code, so files that were handed out outlive a corrected title.
    work = (identity, counts, [axis.round(12).tolist() for axis in models.axes], models.prior.round(9).tolist())
    asked = (shared.level, shared.subset, [(each.marks, each.result) for each in shared.question])
    code = "fs" + hashlib.sha256(repr((work, asked)).encode()).hexdigest()[:12]
    return Student("", stem, code, counts, questions=examiner.questions())


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """A list of students as a CSV file in which text stays text.

    An apostrophe stops a spreadsheet from running text as a formula, and the BOM tells Excel that it is UTF-8.
    """
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if str(cell).startswith(tuple("=+-@")) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
