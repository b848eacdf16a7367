"""Whose work a file is."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fourslices.classroom.key import Counts
from fourslices.classroom.students import Student

_MOST_WORDS = 8
_SHORTEST_ID = 5
"""A shorter one would be found by chance among the dates and serial numbers of a download."""


@dataclass(frozen=True)
class Clue:
    students: list[Student]
    words: str
    """What to say, before their names, when the file is taken to be someone else's."""


class Directory:
    """Finds students by whatever a download or a workbook calls them."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students
        self._called: dict[str, list[Student]] = {}
        for student in students:
            words = _words(student.name)
            # The surname may come first or last, and Canvas runs the words together.
            spellings = [words[at:] + words[:at] for at in range(len(words))]
            details = (student.id, student.email.partition("@")[0])
            spellings += [_words(text) for text in details if len(text) >= _SHORTEST_ID]
            for spelling in dict.fromkeys(map(_run_together, spellings)):
                self._called.setdefault(spelling, []).append(student)

    def in_trail(self, trail: str) -> Clue:
        """The first to be named, since a gradebook puts the sender's name before the file's own."""
        return Clue(next(filter(None, map(self._called.get, _phrases(trail))), []), "The file is named for")

    def named(self, texts: Iterable[str]) -> Clue:
        found = (self._called.get(_run_together(_words(text)), []) for text in texts if 0 < len(text) <= 200)
        return Clue(list({each.code: each for students in found for each in students}.values()), "The name in it is")

    def with_code(self, code: str) -> Clue:
        return Clue([each for each in self._students if each.code == code], "This is the workbook that was given to")

    def with_counts(self, counts: Counts) -> Clue:
        typed = "/".join(map(str, counts.values()))
        found = [each for each in self._students if typed == "/".join(list(each.options.values())[: len(counts) // 2])]
        return Clue(found if counts else [], "Its counts are those of")

    def owner(self, clues: Sequence[Clue], trail: str) -> Student | None:
        """The first clue that names anyone decides. Later ones choose between namesakes, as may even a short ID."""
        candidates = next((clue.students for clue in clues if clue.students), [])
        with_id = [each for each in candidates if _run_together(_words(each.id)) in _phrases(trail)]
        for named in (*(clue.students for clue in clues), with_id):
            candidates = [each for each in candidates if each in named] or candidates
        return candidates[0] if len(candidates) == 1 else None


def conflicts(owner: Student, clues: Sequence[Clue]) -> list[str]:
    return [
        f"{clue.words} {names_of(clue.students)}." for clue in clues if clue.students and owner not in clue.students
    ]


def names_of(students: Sequence[Student]) -> str:
    names = " or ".join(map(str, students[:3]))
    return names if len(students) <= 3 else f"{names}, among others"


def _phrases(trail: str) -> Iterator[str]:
    """Each run of words in a path: the earliest first, and of those the longest."""
    words = _words(trail.rpartition(".")[0] or trail)
    for start in range(len(words)):
        for stop in range(min(len(words), start + _MOST_WORDS), start, -1):
            yield _run_together(words[start:stop])


def _words(text: str) -> list[str]:
    bare = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", bare.casefold()))


def _run_together(words: list[str]) -> str:
    """Two numbers stay apart."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))
