"""Read any xlsx file: each cell's formula and stored value in one pass, keeping only the cells that hold something.

openpyxl needs a pass for each, and fills the gaps up to a stray cell. Nothing here follows a link to another file.
"""

import posixpath
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse

from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.files.references import area_of, areas_in, column_number, shifted
from fourslices.files.sizes import MAX_SPREADSHEET_BYTES, check_unpacked, file_size

MAX_CELLS = 2_000_000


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


class ExcelTable(NamedTuple):
    """`body` leaves out the header and the row of totals."""

    body: Area
    headers: list[str]


class Spreadsheet:
    """`names` holds each workbook-level defined name's formula."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names: dict[str, str] = {}
        self.local_names: dict[tuple[str, str], str] = {}
        """By sheet and name."""
        self.arrays: dict[Address, Area] = {}
        """For the first cell of each array formula or spill, the cells that it fills."""
        self.excel_tables: dict[str, ExcelTable] = {}
        self.parts: dict[str, str] = {}
        """Where each sheet is in the file."""
        self.formulas_read = True
        self.manual = False
        self.sheets: dict[str, Rows] = {}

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
        for number in range(area.row, area.last_row + 1):
            row = rows.get(number, {})
            yield [row.get(column, EMPTY) for column in columns]


def _among(keys: Collection[int], first: int, last: int) -> list[int]:
    if last - first < len(keys):
        return [key for key in range(first, last + 1) if key in keys]
    return [key for key in keys if first <= key <= last]


def read_spreadsheet(path: Path, only: tuple[str, ...] | None = None) -> Spreadsheet:
    """With `only`, the sheets that hold none of those defined names are left empty."""
    book = Spreadsheet(path)
    with _opened(path) as archive:
        main = next(target for kind, target in _relations(archive, "").values() if kind == "officeDocument")
        relations, root = _relations(archive, main), fromstring(archive.read(main))
        titles = [sheet.attrib["name"] for sheet in root.iterfind("{*}sheets/{*}sheet")]
        for name in root.iterfind("{*}definedNames/{*}definedName"):
            if "localSheetId" in name.attrib:
                owner = dict(enumerate(titles)).get(int(name.attrib["localSheetId"]), "")
                book.local_names[owner, name.attrib["name"].lower()] = name.text or ""
            else:
                book.names[name.attrib["name"].lower()] = name.text or ""
        book.manual = root.find("{*}calcPr[@calcMode='manual']") is not None
        strings: list[str] = []
        for kind, target in relations.values():
            if kind == "sharedStrings":
                with archive.open(target) as part:
                    strings += _strings(part)
        wanted = {area.sheet for name in only or () if (area := area_of(book.names.get(name, "")))}
        room = MAX_CELLS
        for sheet in root.iterfind("{*}sheets/{*}sheet"):
            title = sheet.attrib["name"]
            kind, target = relations[next(value for key, value in sheet.attrib.items() if key.endswith("}id"))]
            book.sheets[title], book.parts[title] = {}, target
            if kind != "worksheet" or (only is not None and title not in wanted):
                continue
            arrays: list[str] = []
            with archive.open(target) as part:
                book.sheets[title] = _rows(part, strings, room, arrays)
            book.arrays |= {area[:3]: area for cells in arrays for area in areas_in(cells, title)}
            book.excel_tables |= dict(_excel_tables(archive, target, title))
            room -= sum(map(len, book.sheets[title].values()))
    return book


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    file_size(path, MAX_SPREADSHEET_BYTES)
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is encrypted, or is an old .xls file renamed. Save it as .xlsx with no password.")
    if not start.startswith(b"PK"):
        raise InputError(f"{path} is not a workbook. Give an .xlsx file.")
    try:
        check_unpacked(path, MAX_SPREADSHEET_BYTES)
        with zipfile.ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    except _TooManyCells:
        raise InputError(
            f"{path} has over {MAX_CELLS:,} filled cells, which is the limit. Use a smaller file."
        ) from None
    except Exception as error:  # Damage shows as nearly any error of zipfile, zlib, the XML parser or a lookup.
        raise InputError(f"{path} is cut short, damaged or not a workbook ({error}). Save it again as .xlsx.") from None


class _TooManyCells(Exception):
    pass


def _relations(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    folder, name = posixpath.split(part)
    listed = posixpath.join(folder, "_rels", name + ".rels")
    if part and listed not in archive.namelist():
        return {}
    root = fromstring(archive.read(listed))
    return {
        each.attrib["Id"]: (
            each.attrib["Type"].rpartition("/")[2],
            posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/"),
        )
        for each in root
    }


def _excel_tables(archive: zipfile.ZipFile, part: str, sheet: str) -> Iterator[tuple[str, ExcelTable]]:
    for kind, target in _relations(archive, part).values():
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


def _strings(file: IO[bytes]) -> Iterator[str]:
    for _, element in iterparse(file):
        if element.tag.endswith("}si"):
            yield _text(element)
            element.clear()


@cache
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _rows(file: IO[bytes], strings: list[str], room: int, arrays: list[str]) -> Rows:
    """The cells of each array formula are added to `arrays`."""
    rows: Rows = {}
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
                arrays.append(written.get("ref", address or ""))
            kind = element.get("t", "n")
            value = float(stored) if stored and kind == "n" else _value(kind, stored, element, strings)
            if formula or (value is not None and value != ""):
                row[column] = Cell(value, formula)
                if (room := room - 1) < 0:
                    raise _TooManyCells
            stored = written = None
            element.clear()
        elif tag == "row":
            number = int(element.get("r", number + 1))
            if row:
                rows[number], row = row, {}
            column = 0
            element.clear()
    return rows


def _value(kind: str, stored: str | None, cell: Element, strings: list[str]) -> Value:
    if kind == "inlineStr":
        return "".join(map(_text, cell.iterfind("{*}is")))
    if stored is None:
        return None
    if kind == "b":
        return "TRUE" if stored == "1" else "FALSE"
    return strings[int(stored)] if kind == "s" else ErrorValue(stored) if kind == "e" else stored
