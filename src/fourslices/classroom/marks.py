"""The marks for one returned file, and the book that keeps them through a term."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from fourslices.errors import InputError
from fourslices.files.writing import write_file

BY_HAND = "check by hand"
SETTLED = "settled by hand"
CARRIED = "This follows from your own earlier slip, so it keeps its mark."
MARK_BOOK = Path("key", "marks.json")


@dataclass
class StepMark:
    """`earned` is None where the lecturer must decide. `comment` gives the reason for anything but a plain "right"."""

    earned: int | None
    out_of: int = 1
    comment: str = ""
    is_written: bool = False
    """It is a question with no result, which the lecturer always marks."""


@dataclass
class Mark:
    """`steps` is empty for work that is missing or unreadable."""

    student: str
    out_of: int
    id: str = ""
    email: str = ""
    owner: str = ""
    """The student's code; with no roster, the name and the file. Empty where the file is nobody's."""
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
    """A code for the owner and all their files, by which a row of the mark sheet is known again."""
    settled: float | None = None
    """The total that the lecturer gave."""

    @property
    def total(self) -> float | None:
        """What is established so far."""
        if self.settled is not None:
            return self.settled
        return sum(step.earned or 0 for step in self.steps.values()) if self.steps else None

    @property
    def name(self) -> str:
        return f"{self.student} ({self.id})" if self.id else self.student

    @property
    def to_check(self) -> list[str]:
        if self.settled is not None:
            return []
        return [*self.concerns, *dict.fromkeys(step.comment for step in self.steps.values() if step.earned is None)]

    @property
    def status(self) -> str:
        if self.settled is not None:
            return SETTLED
        return ", ".join([BY_HAND, *self.remarks] if self.to_check else self.remarks) or "marked"

    @property
    def comments(self) -> list[str]:
        """The cause of each lost mark, and the notes."""
        if self.settled is not None:
            return ["This mark was settled by hand."]
        causes = [step.comment for step in self.steps.values() if step.earned == 0]
        if self.steps and not causes and not self.to_check:
            causes = ["Every step is right."]
        return causes + self.notes

    @property
    def feedback(self) -> str:
        return " ".join(self.to_check + self.comments)

    def as_json(self) -> dict[str, Any]:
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
        score = f"{self.total}/{self.out_of}{' so far' if self.to_check else ''}, " if self.total is not None else ""
        return f"{self.name}: {score}{self.status}. {self.feedback}"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


@dataclass
class MarkBook:
    """Every file that has been marked, so that marking a late one loses none of the others."""

    path: Path
    marks: list[Mark] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    """The digests of the mark sheets that were made from it. Only those may be replaced unasked."""
    settled: dict[str, float] = field(default_factory=dict)
    """The totals that the lecturer gave, by each mark's `work`."""

    @classmethod
    def of(cls, folder: Path) -> "MarkBook":
        path = folder / MARK_BOOK
        if not path.exists():
            return cls(path)
        try:
            document = json.loads(path.read_bytes())
            marks = [
                Mark(**each | {"steps": {name: StepMark(**step) for name, step in each["steps"].items()}})
                for each in document["marks"]
            ]
            return cls(path, marks, list(document["written"]), dict(document.get("settled", {})))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{path} holds the earlier marks, and is damaged. Restore it, or remove it and mark every file again."
            ) from None

    def save(self) -> None:
        document = {
            "format": 2,
            "marks": list(map(asdict, self.marks)),
            "written": self.written,
            "settled": self.settled,
        }
        write_file(self.path, json.dumps(document, indent=1).encode(), force=True, untouched=Path.exists)

    def add(self, marks: list[Mark]) -> None:
        """A file that was seen before keeps its place in time, so it cannot displace a resubmission."""
        runs = {(mark.owner, mark.digest): mark.run for mark in self.marks}
        run = max(runs.values(), default=0) + 1
        new = [replace(mark, run=runs.get((mark.owner, mark.digest), run)) for mark in marks if mark.owner]
        seen = {(mark.owner, mark.digest) for mark in new}
        self.marks = [mark for mark in self.marks if (mark.owner, mark.digest) not in seen] + new

    def with_settled(self, mark: Mark) -> Mark:
        """A total that was given by hand holds until its owner sends another file."""
        files = sorted(each.digest for each in self.marks if each.owner == mark.owner and not each.is_untouched)
        owner = f"w{digest_of(mark.owner.encode())[:10]}"
        work = f"{owner}-{digest_of(''.join(files).encode())[:6]}"
        if work in self.settled:
            return replace(mark, work=work, settled=self.settled[work])
        earlier = [total for code, total in self.settled.items() if code.startswith(owner)]
        concerns = [f"You gave {total} by hand, and another file has come since." for total in earlier[-1:]]
        return replace(mark, work=work, concerns=[*mark.concerns, *concerns])

    def standing(self) -> dict[str, Mark]:
        """The one mark that counts for each owner."""
        files: dict[str, list[Mark]] = {}
        for mark in self.marks:
            files.setdefault(mark.owner, []).append(mark)
        return {owner: _standing(marks) for owner, marks in files.items()}


def _standing(marks: list[Mark]) -> Mark:
    """The latest work that could be marked; of files that came together, the best."""
    marks = [mark for mark in marks if not mark.is_untouched] or marks
    chosen = max(marks, key=lambda mark: (bool(mark.steps), mark.run, mark.total or 0, not mark.to_check))
    remarks, concerns = list(chosen.remarks), list(chosen.concerns)
    for other in marks:
        if other is chosen or not chosen.steps:
            continue
        name = Path(other.file).name
        score = f"scores {other.total}" if other.steps else "could not be marked"
        if other.run < chosen.run:
            remarks.append("resubmitted")
            if (other.total or 0) > (chosen.total or 0):
                concerns.append(f"The earlier file, {name}, {score}, which is more than this one.")
        else:
            remarks.append("more than one file")
            if other.total != chosen.total:
                concerns.append(f"Another file, {name}, {score}. Which should count?")
        concerns += [f"In {name}: {concern}" for concern in other.concerns]
    return replace(chosen, remarks=list(dict.fromkeys(remarks)), concerns=list(dict.fromkeys(concerns)))
