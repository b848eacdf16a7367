"""What an .ods or .xls file holds, in time and memory that follow its filled cells."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse

from fourslices.errors import InputError
from fourslices.files.sizes import MAX_CELLS

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office", "text", "style")
)
_KIND = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_TYPE, _NUMBER, _LINE = _OFFICE + "value-type", _OFFICE + "value", _TEXT + "p"
_FORMULA, _COLUMNS = _TABLE + "formula", _TABLE + "number-columns-repeated"
_SPANNED_ROWS, _SPANNED_COLUMNS = (f"{_TABLE}number-matrix-{each}-spanned" for each in ("rows", "columns"))


class StoredCell(NamedTuple):
    value: float | str | None
    formula: str | None = None
    """In OpenFormula's spelling."""
    is_error: bool = False
    spans: tuple[int, int] | None = None
    """The rows and columns that an array formula fills."""


@dataclass
class StoredSheet:
    name: str
    is_hidden: bool = False
    rows: dict[int, dict[int, StoredCell]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)


@dataclass
class StoredBook:
    sheets: list[StoredSheet] = field(default_factory=list)
    ranges: dict[str, str] = field(default_factory=dict)
    """Each workbook-level name's formula, in OpenFormula's spelling."""


def read_stored(path: Path) -> StoredBook:
    """Call this within `opening_spreadsheet`."""
    return _read_ods(path) if zipfile.is_zipfile(path) and not is_xls(path) else _read_xls(path)


def is_xls(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\xd0\xcf\x11\xe0"


def _too_many(path: Path) -> InputError:
    return InputError(f"{path} has over {MAX_CELLS:,} filled cells, which is the limit. Use a smaller file.")


def _read_xls(path: Path) -> StoredBook:
    import xlrd  # type: ignore[import-untyped]

    def cell(kind: int, value: float | str) -> StoredCell:
        if kind == xlrd.XL_CELL_ERROR:
            return StoredCell(xlrd.error_text_from_code[value], is_error=True)
        if kind == xlrd.XL_CELL_BOOLEAN:
            return StoredCell("TRUE" if value else "FALSE")
        if kind == xlrd.XL_CELL_DATE and 0 <= float(value) < 2_900_000:
            return StoredCell(str(xlrd.xldate_as_datetime(value, file.datemode)).removesuffix(" 00:00:00"))
        return StoredCell(value)

    book, room = StoredBook(), MAX_CELLS
    with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True) as file:
        for name in file.sheet_names():
            source = file.sheet_by_name(name)
            hidden = {row + 1 for row, about in source.rowinfo_map.items() if about.hidden}
            sheet = StoredSheet(name, bool(source.visibility), hidden_rows=hidden)
            for row in range(source.nrows):
                kinds, values = source.row_types(row), source.row_values(row)
                filled = compress(range(len(kinds)), kinds)
                if cells := {at + 1: cell(kinds[at], values[at]) for at in filled if values[at] != ""}:
                    sheet.rows[row + 1] = cells
                if (room := room - len(cells)) < 0:
                    raise _too_many(path)
            book.sheets.append(sheet)
            file.unload_sheet(name)
    return book


def _read_ods(path: Path) -> StoredBook:
    book, sheet = StoredBook(), StoredSheet("")
    hiding_styles, row, room = set(), 1, MAX_CELLS
    row_tag, table_tag, style_tag, book_tag = _TABLE + "table-row", _TABLE + "table", _STYLE + "style", _OFFICE + "body"
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        for _, element in iterparse(content):
            if element.tag == row_tag:
                times = int(element.get(_TABLE + "number-rows-repeated", 1))
                cells: dict[int, StoredCell] = {}
                for columns, cell in _runs(element):
                    if (room := room - len(columns) * times) < 0:
                        raise _too_many(path)
                    cells.update(dict.fromkeys(columns, cell))
                if cells:
                    sheet.rows.update(dict.fromkeys(range(row, row + times), cells))
                    if element.get(_TABLE + "visibility", "visible") != "visible":
                        sheet.hidden_rows.update(range(row, row + times))
                row += times
                element.clear()
            elif element.tag == table_tag:
                sheet.name = element.get(_TABLE + "name", "")
                sheet.is_hidden = element.get(_TABLE + "style-name") in hiding_styles
                # A table with a source is the copy that is kept of another file's sheet.
                if element.find(_TABLE + "table-source") is None or not sheet.name.startswith("'"):
                    book.sheets.append(sheet)
                sheet, row = StoredSheet(""), 1
                element.clear()
            elif element.tag == style_tag and element.find(f"*[@{_TABLE}display='false']") is not None:
                hiding_styles.add(element.get(_STYLE + "name"))
            elif element.tag == book_tag:
                for named in element.iterfind(f"*/{_TABLE}named-expressions/*"):
                    formula = named.get(_TABLE + "expression") or f"[{named.get(_TABLE + 'cell-range-address')}]"
                    book.ranges[named.get(_TABLE + "name", "")] = formula
    if not book.sheets:
        raise InputError(f"{path} is not a spreadsheet: it has no sheets. Give an .xlsx, .xls or .ods workbook.")
    return book


def _runs(row: Element) -> Iterator[tuple[range, StoredCell]]:
    """Each filled cell, with the columns that it is repeated over."""
    column = 1
    for element in row:
        about = element.attrib
        times = int(about.get(_COLUMNS, 1))
        value = _value(element, about)
        if _FORMULA in about:
            spans = (int(about[_SPANNED_ROWS]), int(about.get(_SPANNED_COLUMNS, 1))) if _SPANNED_ROWS in about else None
            yield range(column, column + times), StoredCell(value, about[_FORMULA], about.get(_KIND) == "error", spans)
        elif value is not None and value != "":
            yield range(column, column + times), StoredCell(value, None, about.get(_KIND) == "error")
        column += times


def _value(cell: Element, about: dict[str, str]) -> float | str | None:
    kind = "error" if about.get(_KIND) == "error" else about.get(_TYPE)
    if kind in ("float", "percentage", "currency"):
        return float(about[_NUMBER])
    if kind == "boolean":
        return "TRUE" if about.get(_OFFICE + "boolean-value", "").lower() in ("true", "1") else "FALSE"
    if kind == "date":
        return about[_OFFICE + "date-value"].replace("T", " ").removesuffix(" 00:00:00")
    lines = ["".join(_pieces(line)) if len(line) else line.text or "" for line in cell if line.tag == _LINE]
    return "\n".join(lines) if lines else about.get(_OFFICE + "string-value")


def _pieces(element: Element) -> Iterator[str]:
    if element.tag == _TEXT + "s":
        yield " " * min(int(element.get(_TEXT + "c", 1)), 100)
    elif element.tag in (_TEXT + "tab", _TEXT + "line-break"):
        yield "\t" if element.tag.endswith("tab") else "\n"
    yield element.text or ""
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""
