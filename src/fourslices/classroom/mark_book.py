"""The book that keeps an exercise's marks through a term, so that marking a late file loses none of the others."""

import hashlib
from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from fourslices.classroom.marks import BY_LECTURER, FEEDBACK, TOTAL, Mark, StepMark, Typed
from fourslices.classroom.record import RECORD, read_record, reading_json, save_json
from fourslices.files.writing import write_file


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


class MarkBook:
    """Every file's marks and the lecturer's edits, from which each student's mark follows."""

    def __init__(self, folder: Path) -> None:
        self.exercise, self._path = read_record(folder), folder / RECORD.with_name("marks.json")
        self.files: list[Mark] = []
        """The marks of every file that has an owner."""
        self.strays: list[Mark] = []
        """This run's files that are no student's. They are not saved."""
        self.written: list[str] = []
        """The digests of the files that were made from the book. Only those may be replaced unasked."""
        self.edits: dict[str, list[Typed]] = {}
        """What the lecturer typed, by `work_code` and then sheet by sheet."""
        if self._path.exists():
            advice = "It holds the earlier marks: restore it, or remove it and mark every file again."
            with reading_json(self._path, advice) as saved:
                for each in saved["marks"]:
                    each["steps"] = {name: StepMark(**step) for name, step in each["steps"].items()}
                    self.files.append(Mark(**each))
                # Format 2 kept only totals.
                totals = {work: [{TOTAL: total}] for work, total in saved.get("settled", {}).items()}
                self.written, self.edits = saved["written"], saved.get("edits", totals)

    @cached_property
    def marks(self) -> list[Mark]:
        """Each student's mark, in the roster's order. Ask for it once the files and the edits are in."""
        return [self.with_edits(mark) for mark in self.unedited()]

    @property
    def by_need(self) -> list[Mark]:
        """The marks and the strays: first the files that are in doubt, and then those with the most to check."""
        return sorted(
            self.strays + self.marks,
            key=lambda mark: (not mark.concerns, "unreadable" not in mark.remarks, -len(mark.to_check)),
        )

    @property
    def summary(self) -> str:
        states = Counter(
            "to check by hand" if mark.to_check else mark.status if mark.total is None else "marked"
            for mark in self.marks
        )
        states["not matched to a student"] = len(self.strays)
        return ", ".join(f"{count:,} {words}" for words, count in states.items() if count) or "No marks yet"

    def wrote(self, path: Path) -> bool:
        """Whether this file is as it was made from the book. Any other may hold marks that the book does not."""
        return digest_of(path.read_bytes()) in self.written

    def save_with(self, path: Path, data: bytes, *, force: bool) -> None:
        """Save the book, and then a file that was made from it."""
        self.written.append(digest_of(data))
        save_json(self._path, {"format": 3, "marks": self.files, "written": self.written, "edits": self.edits})
        write_file(path, data, force=force, untouched=self.wrote)

    def add(self, marks: list[Mark]) -> None:
        """Add these files' marks. One that was seen before keeps its run, so it displaces no resubmission."""
        kept = {(mark.owner, mark.digest): mark for mark in self.files}
        run = max((mark.run for mark in self.files), default=0) + 1
        for mark in marks:
            file = mark.owner, mark.digest
            if mark.owner:
                kept[file] = replace(mark, run=kept[file].run if file in kept else run)
            else:
                self.strays.append(mark)
        self.files = list(kept.values())

    def unedited(self) -> list[Mark]:
        """The mark of the file that counts for each student, or with no roster for each sender."""
        exercise = self.exercise
        counting = {mark.owner: _counting(self._sent_by(mark.owner)) for mark in self.files}
        if not exercise.has_roster:
            return [mark for mark in counting.values() if mark.owner.startswith(exercise.students[0].code)]
        missing = Mark("", exercise.out_of, remarks=["missing"], notes=["No workbook was returned."])
        return [
            replace(counting.get(each.code, missing), student=each.name, id=each.id, email=each.email, owner=each.code)
            for each in exercise.students
            if each.on_roster or each.code in counting
        ]

    def work_code(self, mark: Mark) -> str:
        """A code for the owner, and after a hyphen one for the files that they have sent."""
        files = sorted(each.digest for each in self._sent_by(mark.owner) if not each.is_untouched)
        return f"w{digest_of(mark.owner.encode())[:10]}-{digest_of(''.join(files).encode())[:6]}"

    def with_edits(self, mark: Mark, count: int | None = None) -> Mark:
        """Lay the lecturer's edits over a mark, or the first `count` of them. They hold until another file comes.

        The mark's `work` becomes its `work_code`, a hyphen, and the number of edits that it shows.
        """
        work, steps = self.work_code(mark), self.exercise.steps
        edits = self.edits.get(work, [])[:count]
        typed = {heading: value for edit in edits for heading, value in edit.items()}
        mark = replace(mark, work=f"{work}-{len(edits)}", settled=typed.get(TOTAL), words=typed.get(FEEDBACK) or "")
        owner = work.partition("-")[0]
        if earlier := [each for code, each in self.edits.items() if code.startswith(owner) and code != work]:
            recalled = ", ".join(f"{heading} {value}" for edit in earlier[-1] for heading, value in edit.items())
            mark.concerns = [*mark.concerns, f"Another file has come since you typed: {recalled}."]
        by_hand = {name: earned for name in steps if (earned := typed.get(name.capitalize())) is not None}
        if by_hand:
            mark.steps = {
                name: StepMark(None, out_of, f"The {name} has no mark.") for name, out_of in steps.items()
            } | mark.steps
        for name, earned in by_hand.items():
            ours = mark.steps[name]
            comment = ours.comment if ours.earned == 0 and earned < ours.out_of else BY_LECTURER
            mark.steps[name] = StepMark(earned, ours.out_of, comment)
        if mark.settled is not None or len(by_hand) == len(steps) or (by_hand and not mark.to_check):
            mark.concerns, mark.remarks = [], ["settled by hand"]
        return mark

    def _sent_by(self, owner: str) -> list[Mark]:
        return [mark for mark in self.files if mark.owner == owner]


def _counting(marks: list[Mark]) -> Mark:
    """Of one owner's files, the latest that could be marked; of those that came together, the best."""
    marks = [mark for mark in marks if not mark.is_untouched] or marks
    chosen = max(marks, key=lambda mark: (bool(mark.steps), mark.run, mark.total or 0, not mark.to_check))
    remarks, concerns = list(chosen.remarks), list(chosen.concerns)
    for other in marks:
        if other is not chosen and chosen.steps:
            is_earlier = other.run < chosen.run
            remarks.append("resubmitted" if is_earlier else "more than one file")
            if (other.total or 0) > (chosen.total or 0) if is_earlier else other.total != chosen.total:
                score = f"scores {other.total}" if other.steps else "could not be marked"
                concerns.append(f"Another file, {other.file_name}, {score}. Which should count?")
            concerns += [f"In {other.file_name}: {concern}" for concern in other.concerns]
    return replace(chosen, remarks=list(dict.fromkeys(remarks)), concerns=concerns)
