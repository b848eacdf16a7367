"""Read .xls and .ods files as if they were .xlsx, in time and memory that follow their filled cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse

from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.files.sizes import opening_spreadsheet
from fourslices.files.spreadsheet import Cell, ErrorValue, Spreadsheet, Value, number_style, read_spreadsheet

XLS_START = b"\xd0\xcf\x11\xe0"
"""The first bytes of an .xls file, and of an encrypted .xlsx file."""
_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office", "text", "style")
)
_KIND = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_PIECE = re.compile(r"""(?:"[^"]*")|\[(?:'[^']*'|[^\]'])*\]|COM\.MICROSOFT\.|LEGACY\.|#[A-Z/0]+!|[;~!]""")
_END = re.compile(r"\$?((?:'[^']*')+|[^.:']*)\.([$A-Z\d]+)")
_RESPELT = {"COM.MICROSOFT.": "_xlfn.", "LEGACY.": "", ";": ",", "~": ",", "!": " "}


def read_any(path: Path, *, as_shown: bool = False) -> Spreadsheet:
    """Read an .xlsx, .ods or .xls file, whichever it really is. The last gives only its values.

    With `as_shown`, a date and a number that is shown with zeros in front are text. In the last two a date always is.
    """
    book = Spreadsheet(path)
    with opening_spreadsheet(path), path.open("rb") as file:
        if file.read(4) == XLS_START:
            book.formulas_read = False
            _read_xls(book, as_shown)
        elif "content.xml" in zipfile.ZipFile(file).namelist():
            _read_ods(book, as_shown)
        else:
            return read_spreadsheet(path, as_shown=as_shown)
    return book


def _read_xls(book: Spreadsheet, as_shown: bool) -> None:
    import xlrd  # type: ignore[import-untyped]

    def value(cell: xlrd.sheet.Cell) -> Value:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return ErrorValue(xlrd.error_text_from_code[cell.value])
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        is_shown = cell.ctype == xlrd.XL_CELL_DATE or (as_shown and cell.ctype == xlrd.XL_CELL_NUMBER)
        return styles[cell.xf_index](cell.value) if is_shown else cell.value  # type: ignore[no-any-return]

    with xlrd.open_workbook(book.path, io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True) as file:
        styles = [
            number_style(file.format_map[each.format_key].format_str or "", file.datemode) for each in file.xf_list
        ]
        for name in file.sheet_names():
            sheet, rows = file.sheet_by_name(name), book.sheets.setdefault(name, {})
            book.hidden_rows[name] = {row + 1 for row, about in sheet.rowinfo_map.items() if about.hidden}
            if sheet.visibility:
                book.hidden_sheets.add(name)
            for row in range(sheet.nrows):
                filled = compress(range(sheet.row_len(row)), sheet.row_types(row))
                if cells := {at + 1: Cell(value(cell)) for at in filled if (cell := sheet.cell(row, at)).value != ""}:
                    rows[row + 1] = cells
                book.make_room(len(cells))
            file.unload_sheet(name)


def _read_ods(book: Spreadsheet, as_shown: bool) -> None:
    hiding_styles, name, row = set(), "", 1
    with zipfile.ZipFile(book.path) as archive, archive.open("content.xml") as content:
        for event, element in iterparse(content, ("start", "end")):
            if event == "start":
                if element.tag == f"{_TABLE}table":
                    name, row = element.get(f"{_TABLE}name", ""), 1
                    book.sheets[name] = {}
            elif element.tag == f"{_TABLE}table-row":
                rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
                cells: dict[int, Cell] = {}
                for columns, cell, spans in _runs(element, as_shown):
                    book.make_room(len(columns) * len(rows))
                    cells |= dict.fromkeys(columns, cell)
                    if any(spans):
                        book.arrays[name, row, columns[0]] = Area(name, row, columns[0], *spans)
                if cells:
                    book.sheets[name] |= dict.fromkeys(rows, cells)
                    if element.get(f"{_TABLE}visibility", "visible") != "visible":
                        book.hidden_rows[name].update(rows)
                row = rows.stop
                element.clear()
            elif element.tag == f"{_TABLE}table":
                if element.get(f"{_TABLE}style-name") in hiding_styles:
                    book.hidden_sheets.add(name)
                # A table with a source is the copy that is kept of another file's sheet.
                if element.find(f"{_TABLE}table-source") is not None and name.startswith("'"):
                    del book.sheets[name]
                element.clear()
            elif element.tag == f"{_STYLE}style" and element.find(f"*[@{_TABLE}display='false']") is not None:
                hiding_styles.add(element.get(f"{_STYLE}name"))
            elif element.tag == f"{_OFFICE}body":
                for named in element.iterfind(f"*/{_TABLE}named-expressions/*"):
                    formula = named.get(f"{_TABLE}expression") or f"[{named.get(_TABLE + 'cell-range-address')}]"
                    book.names[named.get(f"{_TABLE}name", "").lower()] = in_a1(formula)
    if not book.sheets:
        raise InputError(f"{book.path} is not a spreadsheet: it has no sheets. Give an .xlsx, .xls or .ods workbook.")


def _runs(row: Element, as_shown: bool) -> Iterator[tuple[range, Cell, list[int]]]:
    """Each filled cell, with the columns that it is repeated over, and the rows and columns that its array fills."""
    column = 1
    for element in row:
        columns = range(column, column + int(element.get(f"{_TABLE}number-columns-repeated", 1)))
        value, formula = _value(element, as_shown), element.get(f"{_TABLE}formula")
        if formula or value not in (None, ""):
            spans = [int(element.get(f"{_TABLE}number-matrix-{each}-spanned", 0)) for each in ("rows", "columns")]
            yield columns, Cell(value, formula and in_a1(formula)), spans
        column = columns.stop


def _value(cell: Element, as_shown: bool) -> Value:
    kind = "error" if cell.get(_KIND) == "error" else cell.get(f"{_OFFICE}value-type")
    has_zeros = as_shown and re.fullmatch(r"0\d+", cell.findtext(f"{_TEXT}p", ""))
    if kind in ("float", "percentage", "currency") and not has_zeros:
        return float(cell.attrib[f"{_OFFICE}value"])
    if kind == "boolean":
        return "TRUE" if cell.get(f"{_OFFICE}boolean-value", "").lower() in ("true", "1") else "FALSE"
    if kind == "date":
        return cell.attrib[f"{_OFFICE}date-value"].replace("T", " ").removesuffix(" 00:00:00")
    lines = ["".join(_pieces(line)) for line in cell.iterfind(f"{_TEXT}p")]
    text = "\n".join(lines) if lines else cell.get(f"{_OFFICE}string-value")
    return ErrorValue(text) if kind == "error" else text


def _pieces(element: Element) -> Iterator[str]:
    """An element's text, in which runs of spaces, tabs and line breaks are elements of their own."""
    space = {"s": " ", "tab": "\t", "line-break": "\n"}.get(element.tag.removeprefix(_TEXT), "")
    yield space * min(int(element.get(f"{_TEXT}c", 1)), 100) + (element.text or "")
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""


def in_a1(formula: str) -> str:
    """OpenFormula's `of:=SUM([$Data.A1:.A3];1)` is Excel's `SUM(Data!A1:A3,1)`. No array constant is worked out."""
    return _PIECE.sub(lambda found: _respelt(found[0]), re.sub(r"^(\w+:)?=", "", formula))


@lru_cache(maxsize=10_000)
def _respelt(piece: str) -> str:
    if not piece.startswith("["):
        return _RESPELT.get(piece, piece)
    if "#REF!" in piece:
        return "#REF!"
    ends = _END.findall(piece[1:-1].rpartition("'#")[2])
    sheets = ":".join(dict.fromkeys(sheet for sheet, _ in ends if sheet))
    other_file = "[1]" if "'#" in piece else ""
    return (f"{other_file}{sheets}!" if sheets else "") + ":".join(cell for _, cell in ends)
