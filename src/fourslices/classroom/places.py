"""Where things are in a returned workbook. Defined names say, but many programs lose them, and then labels must."""

import difflib
import re
from collections.abc import Iterator

from fourslices.classroom.key import Counts
from fourslices.classroom.questions import Question
from fourslices.classroom.record import Key
from fourslices.classroom.student_book import CODE_NAME, COUNT_LABELS, NAME_LABEL, STUDENT_NAME
from fourslices.files.areas import Area
from fourslices.files.references import column_number
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.model.bayes.slices import LABELS

_WORKED = re.compile(r"(?:Row |(?P<column>[A-Z]{1,3}))(?P<row>\d{1,7}) is worked for you")
_SHEETS = {"Exercise", "Prior", "Likelihood", "Product", "Posterior", "Table"}


class Places:
    def __init__(self, book: Spreadsheet) -> None:
        self.book = book
        self._texts: dict[str, Area] = {}
        self._worked: dict[str, re.Match[str]] = {}
        for text, area in self._all_texts():
            self._texts.setdefault(text, area)
            if found := _WORKED.match(text):
                self._worked[area.sheet] = found

    def _all_texts(self) -> Iterator[tuple[str, Area]]:
        for sheet, rows in self.book.sheets.items():
            for row, cells in rows.items():
                for column, cell in cells.items():
                    if isinstance(cell.value, str):
                        yield " ".join(cell.value.split()), Area(sheet, row, column)

    @property
    def texts(self) -> list[str]:
        return list(self._texts)

    @property
    def code(self) -> str:
        """A code of format 1 has no prefix, and the defined name itself may hold it."""
        in_cells = (text for text in self._texts if re.fullmatch("fs[0-9a-f]{12}", text))
        area = self.book.area(CODE_NAME)
        named = str(self.book.cell(*area[:3]).value) if area else self.book.names.get(CODE_NAME, "")
        in_name = re.fullmatch(r'=?"?([0-9a-f]{12})"?', named)
        return next(in_cells, in_name[1] if in_name else "")

    @property
    def name(self) -> str:
        area = self.book.area(STUDENT_NAME) or self._beside(NAME_LABEL)
        value = area and self.book.cell(*area[:3]).value
        return " ".join(value.split()) if isinstance(value, str) else ""

    @property
    def own_sheet(self) -> str | None:
        """One that the student added."""
        return next((name for name, rows in self.book.sheets.items() if rows and name not in _SHEETS), None)

    def is_given(self, area: Area) -> bool:
        """Whether this is the column of likelihoods that one proportion's table may supply."""
        return self.book.cell(area.sheet, area.row - 1, area.column).value == "Given: likelihood"

    def may_be_supplied(self, worked: Area) -> bool:
        """A worked cell is the student's own only once it is plainly typed over."""
        return bool(self.book.cell(*worked[:3]).formula) or not self.book.formulas_read

    def answer(self, question: Question) -> Area | None:
        """Beside the question, unless that cell is empty and its name has moved with the answer."""
        words = " ".join(question.prompt.split())
        beside, named = self._beside(words), self.book.area(question.name)
        if beside and any(self.book.filled(beside)):
            return beside
        if named or beside:
            return named or beside
        nearest = difflib.get_close_matches(words, self._texts, 1, 0.98)
        return self._beside(nearest[0]) if nearest else None

    def counts(self, groups: int) -> Counts:
        """As the file has them, or nothing."""
        cells = [area for name, area in self._count_cells(groups).items() if not name.endswith("failures")]
        values = [self.book.cell(*area[:3]).value for area in cells]
        counts = [int(value) for value in values if isinstance(value, float) and value.is_integer()]
        return tuple(zip(counts[::2], counts[1::2], strict=True)) if len(counts) == 2 * groups else ()

    def _count_cells(self, groups: int) -> dict[str, Area]:
        return {
            prefix + name: area
            for offset, prefix in enumerate(("treatment_", "control_") if groups == 2 else ("",), 1)
            for name, label in COUNT_LABELS.items()
            if (area := self.book.area(prefix + name) or self._beside(label, offset))
        }

    def restore_names(self, key: Key) -> None:
        """Name the counts, the slices and the worked cells again, so that the audit knows them."""
        found = self._count_cells(len(key.counts))
        for name in key.slices:
            body = self._column(name, key) if len(key.counts) == 1 else self._body(name.title(), key)
            if body is None:
                continue
            found[f"slice_{name}"] = body
            if worked := self._worked.get(body.sheet):
                column = column_number(worked["column"]) if worked["column"] else body.column
                found[f"worked_{name}"] = Area(body.sheet, int(worked["row"]), column)
        for name, area in found.items():
            if not self.book.area(name):
                self.book.names[name] = area.reference()

    def _column(self, name: str, key: Key) -> Area | None:
        """Under its heading in one proportion's table, and level with the axis."""
        heading, models = self._texts.get(LABELS[name]), self._texts.get("p")
        if heading is None or models is None or heading[:2] != models[:2]:
            return None
        axis = key.models.axes[0].ravel().tolist()
        side = (self.book.cell(models.sheet, models.row + 1 + at, models.column).value for at in range(len(axis)))
        return heading._replace(row=heading.row + 1, rows=len(axis)) if all(map(_is_same, side, axis)) else None

    def _body(self, sheet: str, key: Key) -> Area | None:
        """Under and beside the axes, on the sheet that the exercise gave it."""
        down, across = (axis.ravel().tolist() for axis in key.models.axes)
        for row, cells in self.book.sheets.get(sheet, {}).items():
            for column in cells:
                top = (self.book.cell(sheet, row, column + at).value for at in range(len(across)))
                side = (self.book.cell(sheet, row + 1 + at, column - 1).value for at in range(len(down)))
                if all(map(_is_same, top, across)) and all(map(_is_same, side, down)):
                    return Area(sheet, row + 1, column, len(down), len(across))
        return None

    def _beside(self, label: str, offset: int = 1) -> Area | None:
        area = self._texts.get(label)
        return area and area._replace(column=area.column + offset)


def _is_same(value: object, number: float) -> bool:
    return isinstance(value, float) and abs(value - number) < 1e-12
