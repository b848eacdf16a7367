"""Whose work a file is."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from fourslices.classroom.students import Student
from fourslices.classroom.submission import Submission

Clues = dict[str, list[Student]]
"""The students whom each clue points to, the strongest first, by what to say before their names."""
_MOST_WORDS = 8
_SHORTEST_ID = 5
"""A shorter one would be found by chance among the dates and serial numbers of a download."""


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
            for spelling in set(map(_run_together, spellings)):
                self._called.setdefault(spelling, []).append(student)

    def clues(self, trail: str, submission: Submission | None) -> Clues:
        """Whom the file's path and contents point to.

        In a path the first name counts, since a course system puts the sender's before the file's own.
        """
        clues = {"The file is named for": self._first(_phrases(trail))}
        if submission:
            texts = [submission.name] if submission.name else submission.texts.values()
            counts = "/".join(map(str, submission.counts.values()))
            clues |= {
                "The name in it is": self._first(_run_together(_words(text[:200])) for text in texts),
                "This is the workbook that was given to": [
                    each for each in self._students if each.code == submission.code
                ],
                "Its counts are those of": [each for each in self._students if each.counts == counts],
            }
        return clues

    def _first(self, spellings: Iterable[str]) -> list[Student]:
        return next(filter(None, map(self._called.get, spellings)), [])


def owner_by(clues: Clues, trail: str) -> Student | None:
    """The first clue that names anyone decides. Later ones choose between namesakes, as may even a short ID."""
    candidates = next(filter(None, clues.values()), [])
    for named in (*clues.values(), [each for each in candidates if _run_together(_words(each.id)) in _phrases(trail)]):
        candidates = [each for each in candidates if each in named] or candidates
    return candidates[0] if len(candidates) == 1 else None


def conflicts(owner: Student, clues: Clues) -> list[str]:
    """A sentence for each clue that points only to others."""
    return [
        f"{words} {' or '.join(map(str, students[:3]))}{', among others' * (len(students) > 3)}."
        for words, students in clues.items()
        if students and owner not in students
    ]


def _phrases(trail: str) -> Iterator[str]:
    """Each run of words in a path: the earliest first, and of those the longest."""
    words = _words(trail)
    for start in range(len(words)):
        for length in range(_MOST_WORDS, 0, -1):
            yield _run_together(words[start : start + length])


def _words(text: str) -> list[str]:
    bare = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", bare.casefold()))


def _run_together(words: list[str]) -> str:
    """Join the words, but keep two numbers apart."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))
