"""Read any xlsx file: each cell's formula and stored value in one pass, keeping only the cells that hold something.

openpyxl needs a pass for each, and fills the gaps up to a stray cell. Nothing here follows a link to another file.
"""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse

from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.files.references import area_of, areas_in, column_number, shifted
from fourslices.files.sizes import MAX_CELLS, opening_spreadsheet


class ErrorValue(str):
    """An error such as #DIV/0!, as opposed to text that reads the same."""


Value = float | str | None


class Cell(NamedTuple):
    value: Value
    formula: str | None = None

    def __str__(self) -> str:
        if isinstance(self.value, float):
            return f"{self.value:.10g}"
        if self.value is None:
            return "empty"
        return f"the error {self.value}" if isinstance(self.value, ErrorValue) else f"the text {self.value[:80]!r}"


Address = tuple[str, int, int]
Rows = dict[int, dict[int, Cell]]
EMPTY = Cell(None)
_Styles = dict[str, Callable[[float], Value]]
"""How to read a number, by its cell's style."""


class ExcelTable(NamedTuple):
    """`body` leaves out the header and the row of totals."""

    body: Area
    headers: list[str]


class Spreadsheet:
    """The filled cells of an .xlsx, .xls or .ods file, by sheet, row and column."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names: dict[str, str] = {}
        """Each workbook-level defined name's formula."""
        self.local_names: dict[tuple[str, str], str] = {}
        """By sheet and name."""
        self.arrays: dict[Address, Area] = {}
        """For the first cell of each array formula or spill, the cells that it fills."""
        self.excel_tables: dict[str, ExcelTable] = {}
        self.parts: dict[str, str] = {}
        """Where each sheet is in the file."""
        self.formulas_read = True
        self.manual = False
        self.calculates_on_opening = False
        self.hidden_sheets: set[str] = set()
        self.hidden_rows: dict[str, set[int]] = defaultdict(set)
        self.sheets: dict[str, Rows] = {}
        self._size = 0

    def make_room(self, cells: int) -> None:
        """Count filled cells that are being read, and refuse the file once it has too many."""
        self._size += cells
        if self._size > MAX_CELLS:
            raise InputError(
                f"{self.path} has over {MAX_CELLS:,} filled cells, which is the limit. Use a smaller file."
            )

    @property
    def first_cell(self) -> Area:
        """Where to point for something that belongs to the whole workbook."""
        return Area(next(iter(self.sheets)), 1, 1)

    def area(self, name: str) -> Area | None:
        area = area_of(self.names.get(name, ""))
        return area if area and area.sheet in self.sheets else None

    def cell(self, sheet: str, row: int, column: int) -> Cell:
        return self.sheets[sheet].get(row, {}).get(column, EMPTY)

    def filled(self, area: Area) -> Iterator[Address]:
        """The addresses in the area that hold something. A huge area costs no more than the sheet's cells."""
        rows = self.sheets.get(area.sheet, {})
        for row in _among(rows, area.row, area.last_row):
            for column in _among(rows[row], area.column, area.last_column):
                yield area.sheet, row, column

    def cells(self, area: Area) -> Iterator[list[Cell]]:
        rows, columns = self.sheets[area.sheet], range(area.column, area.last_column + 1)
        for number in area.row_numbers:
            row = rows.get(number, {})
            yield [row.get(column, EMPTY) for column in columns]


def _among(keys: Collection[int], first: int, last: int) -> list[int]:
    if last - first < len(keys):
        return [key for key in range(first, last + 1) if key in keys]
    return [key for key in keys if first <= key <= last]


def read_spreadsheet(path: Path, only: tuple[str, ...] | None = None, *, as_shown: bool = False) -> Spreadsheet:
    """Read an .xlsx file.

    With `only`, the sheets that hold none of those defined names are left empty. With `as_shown`, a date, a number
    that is shown with zeros in front, and a formula's empty result are text.
    """
    book = Spreadsheet(path)
    with opening_spreadsheet(path), zipfile.ZipFile(path) as archive:
        main = dict(relations_of(archive, "").values())["officeDocument"]
        relations, root = relations_of(archive, main), fromstring(archive.read(main))
        sheets, parts = root.findall("{*}sheets/{*}sheet"), dict(relations.values())
        titles = {str(at): sheet.attrib["name"] for at, sheet in enumerate(sheets)}
        for name in root.iterfind("{*}definedNames/{*}definedName"):
            key, formula = name.attrib["name"].lower(), name.text or ""
            if owner := name.get("localSheetId"):
                book.local_names[titles.get(owner, ""), key] = formula
            else:
                book.names[key] = formula
        book.manual = root.find("{*}calcPr[@calcMode='manual']") is not None
        book.calculates_on_opening = root.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        strings = list(_strings(archive, parts["sharedStrings"])) if "sharedStrings" in parts else []
        styles: _Styles | None = {} if as_shown else None
        if as_shown and "styles" in parts:
            is_1904 = any(each.get("date1904") in ("1", "true") for each in root.iterfind("{*}workbookPr"))
            styles = _number_styles(fromstring(archive.read(parts["styles"])), is_1904)
        wanted = {area.sheet for name in only or () if (area := area_of(book.names.get(name, "")))}
        for sheet in sheets:
            title = sheet.attrib["name"]
            kind, target = relations[next(value for key, value in sheet.attrib.items() if key.endswith("}id"))]
            book.sheets[title], book.parts[title] = {}, target
            if sheet.get("state", "visible") != "visible":
                book.hidden_sheets.add(title)
            if kind == "worksheet" and (only is None or title in wanted):
                with archive.open(target) as part:
                    _read_sheet(part, book, title, strings, styles)
                book.excel_tables |= _excel_tables(archive, target, title)
    return book


def _number_styles(root: Element, is_1904: bool) -> _Styles:
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    codes = BUILTIN_FORMATS | {
        int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in root.iterfind("{*}numFmts/*")
    }
    styles = enumerate(root.iterfind("{*}cellXfs/*"))
    return {str(at): number_style(codes.get(int(each.get("numFmtId", 0)), ""), is_1904) for at, each in styles}


def number_style(code: str, is_1904: bool) -> Callable[[float], Value]:
    """How to read a number in this format: as text if it is a date or has zeros in front, and else as it is."""
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    if re.fullmatch("00+", code):
        return lambda number: f"{number:0{len(code)}.0f}" if number.is_integer() else number
    if is_date_format(code):
        epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        return lambda days: str(from_excel(days, epoch)).removesuffix(" 00:00:00") if 0 <= days < 2_900_000 else days
    return float


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def relations_of(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the name of each part that this one refers to, by the relation's id."""
    if relations_part(part) not in archive.namelist():
        return {}
    return {
        each.attrib["Id"]: (
            each.attrib["Type"].rpartition("/")[2],
            posixpath.normpath(posixpath.join(posixpath.dirname(part), each.attrib["Target"])).lstrip("/"),
        )
        for each in fromstring(archive.read(relations_part(part)))
    }


def _excel_tables(archive: zipfile.ZipFile, part: str, sheet: str) -> Iterator[tuple[str, ExcelTable]]:
    for kind, target in relations_of(archive, part).values():
        if kind == "table":
            root = fromstring(archive.read(target))
            whole = next(areas_in(root.attrib["ref"], sheet))
            above, below = int(root.get("headerRowCount", 1)), int(root.get("totalsRowCount", 0))
            body = whole._replace(row=whole.row + above, rows=whole.rows - above - below)
            headers = [column.attrib["name"].lower() for column in root.iterfind("{*}tableColumns/{*}tableColumn")]
            yield root.attrib["displayName"].lower(), ExcelTable(body, headers)


def _text(item: Element) -> str:
    text = "".join(run.text or "" for pattern in ("{*}t", "{*}r/{*}t") for run in item.iterfind(pattern))
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


def _strings(archive: zipfile.ZipFile, part: str) -> Iterator[str]:
    with archive.open(part) as file:
        for _, element in iterparse(file):
            if element.tag.endswith("}si"):
                yield _text(element)
                element.clear()


@cache
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _read_sheet(file: IO[bytes], book: Spreadsheet, title: str, strings: list[str], styles: _Styles | None) -> None:
    """Add a sheet's cells to the book."""
    shared: dict[str | None, tuple[str, int, int]] = {}
    row: dict[int, Cell] = {}
    number = column = 0
    stored: str | None = None
    written: Element | None = None
    for _, element in iterparse(file):
        tag = _local(element.tag)
        if tag == "v":
            stored = element.text
        elif tag == "f":
            written = element
        elif tag == "c":
            address = element.get("r")
            column = column_number(address.rstrip("0123456789")) if address else column + 1
            formula = written.text if written is not None else None
            if written is not None and written.get("t") == "shared":
                at = int((address or "").lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ") or number + 1)
                text, first_row, first_column = shared.setdefault(written.get("si"), (formula or "", at, column))
                formula = formula or shifted(text, at - first_row, column - first_column)
            elif written is not None and written.get("t") == "array":
                book.arrays |= {area[:3]: area for area in areas_in(written.get("ref", address or ""), title)}
            kind = element.get("t", "n")
            value = float(stored) if stored and kind == "n" else _value(kind, stored, element, strings)
            if styles and isinstance(value, float):
                value = styles.get(element.get("s", "0"), float)(value)
            elif styles is not None and kind == "str":
                value = value or ""
            if formula or (value is not None and value != ""):
                row[column] = Cell(value, formula)
            stored = written = None
            element.clear()
        elif tag == "row":
            number = int(element.get("r", number + 1))
            if row:
                book.make_room(len(row))
                book.sheets[title][number], row = row, {}
                if element.get("hidden") in ("1", "true"):
                    book.hidden_rows[title].add(number)
            column = 0
            element.clear()


def _value(kind: str, stored: str | None, cell: Element, strings: list[str]) -> Value:
    if kind == "inlineStr":
        return "".join(map(_text, cell.iterfind("{*}is")))
    if stored is None:
        return None
    if kind == "b":
        return "TRUE" if stored == "1" else "FALSE"
    return strings[int(stored)] if kind == "s" else ErrorValue(stored) if kind == "e" else stored
