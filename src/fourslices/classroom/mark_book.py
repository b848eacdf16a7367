"""The book that keeps an exercise's marks through a term, so that marking a late file loses none of the others."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import orjson

from fourslices.classroom.marks import BY_LECTURER, FEEDBACK, TOTAL, Mark, StepMark, Typed
from fourslices.errors import InputError
from fourslices.files.writing import write_file

MARK_BOOK = Path("key", "marks.json")


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


@dataclass
class MarkBook:
    path: Path
    marks: list[Mark] = field(default_factory=list)
    """One for every file that has been marked."""
    written: list[str] = field(default_factory=list)
    """The digests of the files that were made from it. Only those may be replaced unasked."""
    edits: dict[str, list[Typed]] = field(default_factory=dict)
    """What the lecturer typed for each owner's files, sheet by sheet."""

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
            # Format 2 kept only totals.
            totals = {work: [{TOTAL: total}] for work, total in document.get("settled", {}).items()}
            return cls(path, marks, document["written"], document.get("edits", totals))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{path} holds the earlier marks, and is damaged. Restore it, or remove it and mark every file again."
            ) from None

    def wrote(self, path: Path) -> bool:
        """Whether this file is as it was made from the book. Any other may hold marks that the book does not."""
        return digest_of(path.read_bytes()) in self.written

    def save_with(self, path: Path, data: bytes, *, force: bool) -> None:
        """Save the book, and then a file that was made from it."""
        self.written.append(digest_of(data))
        document = {"format": 3, "marks": self.marks, "written": self.written, "edits": self.edits}
        write_file(self.path, orjson.dumps(document, option=orjson.OPT_INDENT_2), force=True, untouched=Path.exists)
        write_file(path, data, force=force, untouched=self.wrote)

    def add(self, marks: list[Mark]) -> None:
        """Add the files that have owners. One that was seen before keeps its place, so it displaces no resubmission."""
        kept = {(mark.owner, mark.digest): mark for mark in self.marks}
        run = max((mark.run for mark in self.marks), default=0) + 1
        for mark in marks:
            file = mark.owner, mark.digest
            kept[file] = replace(mark, run=kept[file].run if file in kept else run)
        self.marks = [mark for mark in kept.values() if mark.owner]

    def with_edits(self, mark: Mark, steps: dict[str, int], count: int | None = None) -> Mark:
        """Lay the lecturer's edits over a mark, or the first `count` of them. They hold until another file comes."""
        files = sorted(each.digest for each in self.marks if each.owner == mark.owner and not each.is_untouched)
        owner = f"w{digest_of(mark.owner.encode())[:10]}"
        work = f"{owner}-{digest_of(''.join(files).encode())[:6]}"
        edits = self.edits.get(work, [])[:count]
        typed = {heading: value for edit in edits for heading, value in edit.items()}
        mark = replace(mark, work=f"{work}-{len(edits)}", settled=typed.get(TOTAL), words=typed.get(FEEDBACK) or "")
        if earlier := [each for code, each in self.edits.items() if code.startswith(owner) and code != work]:
            recalled = ", ".join(f"{heading} {value}" for edit in earlier[-1] for heading, value in edit.items())
            mark.concerns = [*mark.concerns, f"Another file has come since you typed: {recalled}."]
        by_hand = {name: earned for name in steps if (earned := typed.get(name.capitalize())) is not None}
        if by_hand:
            unmarked = {name: StepMark(None, out_of, f"The {name} has no mark.") for name, out_of in steps.items()}
            mark.steps = unmarked | mark.steps
        for name, earned in by_hand.items():
            ours = mark.steps[name]
            comment = ours.comment if ours.earned == 0 and earned < ours.out_of else BY_LECTURER
            mark.steps[name] = StepMark(earned, ours.out_of, comment)
        if mark.settled is not None or len(by_hand) == len(steps):
            mark.concerns = []
        if (by_hand or mark.settled is not None) and not mark.to_check:
            mark.remarks = ["settled by hand"]
        return mark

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
        if other is not chosen and chosen.steps:
            name, is_earlier = Path(other.file).name, other.run < chosen.run
            remarks.append("resubmitted" if is_earlier else "more than one file")
            if (other.total or 0) > (chosen.total or 0) if is_earlier else other.total != chosen.total:
                score = f"scores {other.total}" if other.steps else "could not be marked"
                concerns.append(f"Another file, {name}, {score}. Which should count?")
            concerns += [f"In {name}: {concern}" for concern in other.concerns]
    return replace(chosen, remarks=list(dict.fromkeys(remarks)), concerns=concerns)
