"""A returned workbook: what its cells show, and where the exercise's own cells are in it."""

import re

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.geometry import RIGHT, moved
from fourslices.auditing.operands import number_in
from fourslices.classroom.questions import StudentQuestion
from fourslices.classroom.student_book import CODE_NAME, NAME_LABEL, SHEETS, STUDENT_NAME
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address, ErrorValue, Spreadsheet, Value
from fourslices.output.summary import COUNTS


class Submission:
    """A workbook that a student returned.

    Defined names say where things are. Many programs lose them, and then the exercise's own text does.
    """

    def __init__(self, book: Spreadsheet) -> None:
        self.book, self.calculation = book, Calculation(book)
        self.texts = {
            (sheet, row, column): " ".join(cell.value.split())
            for sheet, rows in book.sheets.items()
            for row, cells in rows.items()
            for column, cell in cells.items()
            if isinstance(cell.value, str)
        }
        self.has_own_sheet = any(rows and name not in SHEETS for name, rows in book.sheets.items())
        """The student added a sheet, on which anything that seems to be missing may be."""
        self.named = {name: area for name in book.names if (area := book.area(name))}
        self.name = str(self.value(self._cell(STUDENT_NAME) or self._beside(NAME_LABEL)) or "").strip()
        counts = {name: self.value(self._cell(name)) for name in (*COUNTS, "successes", "trials")}
        self.counts = {
            name: int(each) for name, each in counts.items() if isinstance(each, float) and each.is_integer()
        }
        """The counts that still have their defined names, as the file has them."""
        # A code of format 1 has no prefix, and the defined name itself may hold it.
        old = re.fullmatch(r'=?"?([0-9a-f]{12})"?', str(self.value(self._cell(CODE_NAME)) or book.names.get(CODE_NAME)))
        self.code = next(filter(re.compile("fs[0-9a-f]{12}").fullmatch, self.texts.values()), old[1] if old else "")
        """The code that says whose it is."""

    def value(self, at: Address | None) -> Value:
        """What the student saw. Some programs store no result, or 0 for a small one, and then it is worked out."""
        if at is None:
            return None
        stored = self.book.cell(*at).value
        return self.calculation.value(at) if not stored and self.has_formula(at) else stored

    def number(self, at: Address, may_be_zero: bool = False) -> float:
        """A cell's number, even if it is written as text. An error is infinite, and anything else is NaN.

        Where the right figure may be 0, a stored 0 is believed, which saves working out the whole workbook.
        """
        if may_be_zero and self.calculation.has_stored and self.book.cell(*at).value == 0:
            return 0
        value = self.value(at)
        if isinstance(value, ErrorValue):
            return np.inf
        return value if isinstance(value, float) else number_in(value or "")

    def has_formula(self, at: Address) -> bool:
        return bool(self.book.cell(*at).formula) or any(each.overlaps(Area(*at)) for each in self.book.arrays.values())

    def answer_cell(self, question: StudentQuestion) -> Address | None:
        """The cell beside the question, unless that is empty and its name has moved with the answer."""
        beside = self._beside(" ".join(question.prompt.split()))
        return beside if self.value(beside) is not None else self._cell(question.name) or beside

    def _cell(self, name: str) -> Address | None:
        return self.named[name][:3] if name in self.named else None

    def _beside(self, ending: str) -> Address | None:
        return next((moved(at, RIGHT) for at, text in self.texts.items() if text.endswith(ending)), None)
