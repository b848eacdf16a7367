"""A returned workbook: what its cells show, and where the exercise's own cells are in it."""

import re
from functools import cached_property

from fourslices.auditing.calculation import Calculation
from fourslices.classroom.key import Counts
from fourslices.classroom.questions import StudentQuestion
from fourslices.classroom.student_book import CODE_NAME, NAME_LABEL, SHEETS, STUDENT_NAME
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Spreadsheet, Value
from fourslices.output.summary import COUNTS


class Work:
    """Defined names say where things are. Many programs lose them, and then the exercise's own text does."""

    def __init__(self, book: Spreadsheet) -> None:
        self.book = book
        self.texts: dict[str, Area] = {}
        for sheet, rows in book.sheets.items():
            for row, cells in rows.items():
                for column, cell in cells.items():
                    if isinstance(cell.value, str):
                        self.texts.setdefault(" ".join(cell.value.split()), Area(sheet, row, column))
        self.own_sheet = next((name for name, rows in book.sheets.items() if rows and name not in SHEETS), None)
        """A sheet that the student added."""

    @cached_property
    def calculation(self) -> Calculation:
        return Calculation(self.book)

    def value(self, area: Area | None) -> Value:
        """What the student saw. Some programs store no result, or 0 for a small one, and then it is worked out."""
        if area is None:
            return None
        cell = self.book.cell(*area[:3])
        return self.calculation.value(area[:3]) if not cell.value and self.has_formula(area) else cell.value

    def has_formula(self, area: Area) -> bool:
        return bool(self.book.cell(*area[:3]).formula) or any(map(area.overlaps, self.book.arrays.values()))

    @cached_property
    def code(self) -> str:
        """The code that says whose it is. One of format 1 has no prefix, and the defined name itself may hold it."""
        in_cells = (text for text in self.texts if re.fullmatch("fs[0-9a-f]{12}", text))
        named = self.value(self.book.area(CODE_NAME)) or self.book.names.get(CODE_NAME)
        in_name = re.fullmatch(r'=?"?([0-9a-f]{12})"?', str(named))
        return next(in_cells, in_name[1] if in_name else "")

    @property
    def name(self) -> str:
        return str(self.value(self.book.area(STUDENT_NAME) or self._beside(NAME_LABEL)) or "").strip()

    @cached_property
    def counts(self) -> Counts:
        """The counts that still have their defined names, as the file has them."""
        values = {name: self.value(self.book.area(name)) for name in (*COUNTS, "successes", "trials")}
        return {name: int(value) for name, value in values.items() if isinstance(value, float) and value.is_integer()}

    def answer_cell(self, question: StudentQuestion) -> Area | None:
        """The cell beside the question, unless that is empty and its name has moved with the answer."""
        beside = self._beside(" ".join(question.prompt.split()))
        return beside if beside and any(self.book.filled(beside)) else self.book.area(question.name) or beside

    def _beside(self, ending: str) -> Area | None:
        found = (area for text, area in self.texts.items() if text.endswith(ending))
        return next((area._replace(column=area.column + 1) for area in found), None)
