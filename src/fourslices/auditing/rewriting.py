"""Change some cells of an .xlsx file, each with a fill, and leave everything else in it as it was."""

import copy
import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from fourslices.auditing.findings import Content
from fourslices.files.areas import letters
from fourslices.files.references import column_number
from fourslices.files.spreadsheet import Address, ErrorValue, Spreadsheet, Value, _relations

_MARK = "FFFFE699"
_AFTER_NAMES = ("oleSize", "customWorkbookViews", "pivotCaches", "webPublishing", "fileRecoveryPr", "extLst")
Element = Any


def _child(
    parent: Element, tag: str, before: tuple[str, ...] = (), text: str | None = None, **attributes: str
) -> Element:
    """A new child, put before any of those named."""
    child = etree.SubElement(parent, f"{{{etree.QName(parent).namespace}}}{tag}", attributes)
    child.text = text
    if later := [each for name in before for each in parent.iterfind("{*}" + name)]:
        min(later, key=parent.index).addprevious(child)
    return child


def rewritten(
    book: Spreadsheet,
    edits: Mapping[Address, Content],
    names: Mapping[str, str],
    values: Mapping[Address, Value],
) -> bytes:
    """The file with these cells and names changed, and with `values` in place of those stored with formulas."""
    with zipfile.ZipFile(book.path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
        main = dict(_relations(archive, "").values())["officeDocument"]
        related = dict(_relations(archive, main).values())

    @contextmanager
    def editing(part: str) -> Iterator[Element]:
        root = etree.fromstring(parts[part], etree.XMLParser(resolve_entities=False, huge_tree=True))
        yield root
        parts[part] = etree.tostring(root, xml_declaration=True, encoding="UTF-8")

    @cache
    def marked(style: str) -> str:
        with editing(related["styles"]) as styles:
            return _marked(styles, style)

    with editing(main) as workbook:
        _set_up(workbook, names)
    # The chain lists the cells that have formulas. Excel makes a new one, but objects to one that is out of date.
    if parts.pop(related.get("calcChain", ""), None):
        for part in (name for name in parts if name.endswith((".rels", "[Content_Types].xml"))):
            with editing(part) as listed:
                listed[:] = listed.xpath("*[not(@*[contains(., 'calcChain')])]")
    for sheet in (sheet for sheet, rows in book.sheets.items() if rows):
        with editing(book.parts[sheet]) as root:
            for at, cell in _cells(root.find("{*}sheetData"), sheet, [at for at in edits if at[0] == sheet]).items():
                if at in edits:
                    _write(cell, edits[at])
                    if "styles" in related:
                        cell.set("s", marked(cell.get("s", "0")))
                elif (formula := cell.find("{*}f[@t='shared']")) is not None:
                    # The cell that it was shared from may be among those changed.
                    formula.attrib.clear()
                    formula.text = book.cell(*at).formula
                if cell.find("{*}f") is not None or at in values:
                    _store(cell, values.get(at))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _set_up(workbook: Element, names: Mapping[str, str]) -> None:
    """Point the names, and have the workbook recalculate by itself."""
    settings = workbook.find("{*}calcPr")
    settings = _child(workbook, "calcPr", _AFTER_NAMES) if settings is None else settings
    settings.attrib.pop("calcMode", None)
    settings.set("fullCalcOnLoad", "1")
    for name, reference in names.items():
        listed = workbook.find("{*}definedNames")
        listed = _child(workbook, "definedNames", ("calcPr",)) if listed is None else listed
        found = [each for each in listed if each.get("name").lower() == name and each.get("localSheetId") is None]
        (found or [_child(listed, "definedName", name=name)])[0].text = reference


def _cells(data: Element, sheet: str, wanted: list[Address]) -> dict[Address, Element]:
    """Every cell of the sheet, with new ones where those wanted are missing."""
    rows, cells, number = {}, {}, 0
    for row in data:
        number, column = int(row.get("r", number + 1)), 0
        rows[number] = row
        for cell in row.iterfind("{*}c"):
            column = _column(cell) or column + 1
            cells[sheet, number, column] = cell
            cell.set("r", f"{letters(column)}{number}")
        row.set("r", str(number))
    for _, number, column in (at for at in wanted if at not in cells):
        if number not in rows:
            rows[number] = _child(data, "row", r=str(number))
            data.insert(sum(each < number for each in rows), rows[number])
        row = rows[number]
        row.attrib.pop("spans", None)
        place = sum(_column(each) < column for each in row.iterfind("{*}c"))
        cells[sheet, number, column] = _child(row, "c", r=f"{letters(column)}{number}")
        row.insert(place, cells[sheet, number, column])
    return cells


def _column(cell: Element) -> int:
    """A cell's column, or 0 if it does not say."""
    return column_number(cell.get("r", "").rstrip("0123456789"))


def _write(cell: Element, content: Content) -> None:
    cell[:] = []
    for key in ("t", "cm", "vm"):
        cell.attrib.pop(key, None)
    if isinstance(content, str) and content.startswith("="):
        _child(cell, "f", text=content[1:])
    elif isinstance(content, str):
        cell.set("t", "inlineStr")
        _child(_child(cell, "is"), "t", text=content).set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    elif content is not None:
        _child(cell, "v", text=repr(float(content)))


def _store(cell: Element, value: Value) -> None:
    is_truth = cell.attrib.pop("t", None) == "b" and value in (0, 1)
    cell[:] = cell.findall("{*}f")
    if is_truth or isinstance(value, str):
        cell.set("t", "b" if is_truth else "e" if isinstance(value, ErrorValue) else "str")
    if value is not None:
        _child(cell, "v", text=value if isinstance(value, str) else f"{value:.17g}")


def _marked(styles: Element, old: str) -> str:
    """Add a copy of a style, with the fill that marks a mended cell."""
    fills, formats = styles.find("{*}fills"), styles.find("{*}cellXfs")
    _child(_child(_child(fills, "fill"), "patternFill", patternType="solid"), "fgColor", rgb=_MARK)
    formats.append(copy.deepcopy(formats[int(old)]))
    formats[-1].attrib.update({"fillId": str(len(fills) - 1), "applyFill": "1"})
    for each in (fills, formats):
        each.set("count", str(len(each)))
    return str(len(formats) - 1)
