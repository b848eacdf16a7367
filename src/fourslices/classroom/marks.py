"""The marks for one returned file, and what the lecturer has typed over them."""

from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from typing import Any

from fourslices.study.limits import Results

CARRIED = "This follows from your own earlier slip, so it keeps its mark."
BY_LECTURER = "Marked by hand."
_BRIEF = 120
TOTAL, FEEDBACK = "Total", "Feedback"
Outcome = tuple[int | None, str]
"""The marks earned, or None if the lecturer must decide, and why."""
Typed = dict[str, Any]
"""A row of the mark sheet, or what the lecturer typed into it, by the column's heading. An empty cell is None."""


@dataclass
class StepMark:
    """One step's mark, which is None if it is referred, and the reason for anything but a plain "right"."""

    earned: float | None
    out_of: int = 1
    comment: str = ""


@dataclass
class Mark:
    """The marks of one file, or of the student for whom it counts. `steps` is empty for work that was not marked.

    The student reads `comments` and the lecturer's `words`. The lecturer also reads `to_check`, which is the `concerns`
    about the file and the steps that were referred. The fields' names are those of key/marks.json.
    """

    student: str
    out_of: int
    id: str = ""
    email: str = ""
    owner: str = ""
    """The student's code; with no roster, the class's code, the name and the path. Empty where the file is nobody's."""
    file: str = ""
    digest: str = ""
    is_untouched: bool = False
    """The file is just as it was handed out."""
    run: int = 0
    """Which run of `mark` first saw this file."""
    steps: dict[str, StepMark] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    """Words for the status."""
    notes: list[str] = field(default_factory=list)
    """For the student and the lecturer."""
    concerns: list[str] = field(default_factory=list)
    """For the lecturer alone, since they may name another student."""
    work: str = ""
    """A code for the owner, their files and the lecturer's edits so far, by which a mark sheet's row is known again."""
    settled: float | None = None
    """The total that the lecturer gave."""
    words: str = ""
    """The lecturer's own feedback."""

    @property
    def total(self) -> float | None:
        """What is established so far."""
        if self.settled is not None or not self.steps:
            return self.settled
        return round(sum(step.earned or 0 for step in self.steps.values()), 6)

    @property
    def name(self) -> str:
        return f"{self.student} ({self.id})" if self.id else self.student

    @property
    def file_name(self) -> str:
        return Path(self.file).name

    @property
    def to_check(self) -> list[str]:
        """What needs the lecturer: the concerns, and why each step was referred, unless they have given the total."""
        return self.concerns + [
            step.comment for step in self.steps.values() if step.earned is None and self.settled is None
        ]

    @property
    def status(self) -> str:
        return ", ".join(["check by hand"] * bool(self.to_check) + self.remarks) or "marked"

    @property
    def comments(self) -> list[str]:
        """The cause of each lost mark, and the notes."""
        causes = [step.comment for step in self.steps.values() if step.earned not in (None, step.out_of)]
        is_perfect = self.total == self.out_of and self.settled is None and not self.to_check
        return ["Every step is right."] * is_perfect + [each for each in causes if each != BY_LECTURER] + self.notes

    def row(self, steps: dict[str, int]) -> Typed:
        """Its row of the mark sheet. A total that is not settled is left empty, so that it is not used by accident."""
        return {
            "Student": self.student,
            "ID": self.id,
            "Email": self.email,
            TOTAL: None if self.to_check else self.total,
            "Out of": self.out_of,
            "Status": self.status,
            "So far": self.total if self.to_check else None,
            **{name.capitalize(): self.steps[name].earned if self.steps else None for name in steps},
            FEEDBACK: " ".join([*self.comments, self.words]).strip(),
            "To check": " ".join(self.to_check),
            "Work": self.work,
            "File": self.file_name,
        }

    @property
    def feedback(self) -> str:
        return " ".join([*self.to_check, *self.comments, self.words]).strip()

    def as_json(self) -> Results:
        return {
            "student": self.student,
            "id": self.id or None,
            "email": self.email or None,
            "file": self.file,
            "status": self.status,
            "marks": {name: step.earned for name, step in self.steps.items()},
            "total": self.total,
            "out_of": self.out_of,
            "feedback": self.feedback,
        }

    def __str__(self) -> str:
        score = "" if self.total is None else f"{self.total}/{self.out_of}{' so far' if self.to_check else ''}, "
        reason = next(iter(self.to_check + self.notes), "")
        return f"{self.name}: {score}{self.status}. {shorten(reason, _BRIEF)}".strip()
