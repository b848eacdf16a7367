"""A student's marks, and the mark sheet."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fourslices.model.slices import SLICES
from fourslices.report.theme import Theme
from fourslices.xlsx.listing import Column, listing
from fourslices.xlsx.package import write_book
from fourslices.xlsx.sheet import Book

STEPS = (*SLICES, "subset", "diagonal", "higher", "interval")


@dataclass
class Mark:
    """`marks` is empty for a workbook that is missing or unreadable."""

    student: str
    file: str
    feedback: str
    marks: dict[str, int] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    code: str = ""

    @property
    def status(self) -> str:
        return ", ".join(self.remarks) or "marked"

    @property
    def total(self) -> int | None:
        return sum(self.marks.values()) if self.marks else None

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("student", "file", "status", "marks", "total", "feedback")} | {
            "out_of": len(STEPS)
        }

    def __str__(self) -> str:
        score = f"{self.total}/{len(STEPS)}, " * bool(self.marks)
        return f"{self.student}: {score}{self.status}. {self.feedback}"


def write_marks(marks: list[Mark], path: Path, theme: Theme, *, force: bool) -> Path:
    steps = [Column(step.title(), 11, "count") for step in STEPS]
    columns = [
        Column("Student", 26),
        Column(f"Total, of {len(STEPS)}", 9, "count"),
        *steps,
        Column("Status", 18),
        Column("Feedback", 70),
        Column("File", 28),
    ]
    rows = (
        [each.student, each.total, *map(each.marks.get, STEPS), each.status, each.feedback, Path(each.file).name]
        for each in marks
    )
    note = "One mark for each step. A slip that is carried through correctly costs only its own step."
    return write_book(Book([listing("Marks", "Marks", note, columns, rows)]), path, theme, force=force)
