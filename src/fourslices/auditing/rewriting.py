"""Change some cells of an .xlsx file, each with a fill and a note, and leave everything else in it as it was."""

import copy
import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, partial
from itertools import count
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from fourslices.auditing.audit import content_of
from fourslices.auditing.findings import Content
from fourslices.auditing.geometry import cell_name
from fourslices.files.references import column_number
from fourslices.files.spreadsheet import Address, Spreadsheet, Value, relations_of, relations_part
from fourslices.output.workbook.writer.elements import RELATIONSHIPS

_ID = f"{{{RELATIONSHIPS}}}id"
_CONTENT = "application/vnd.openxmlformats-officedocument"
_MARK = "FFFFE699"
_AFTER_DRAWING = (
    "legacyDrawingHF",
    "drawingHF",
    "picture",
    "oleObjects",
    "controls",
    "webPublishItems",
    "tableParts",
    "extLst",
)
_AFTER_NAMES = ("oleSize", "customWorkbookViews", "pivotCaches", "webPublishing", "fileRecoveryPr", "extLst")
_VML = (
    '<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office" '
    'xmlns:x="urn:schemas-microsoft-com:office:excel">{}</xml>'
)
_BOX_TYPE = (
    '<v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202" path="m,l,21600r21600,l21600,xe">'
    '<v:stroke joinstyle="miter"/><v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>'
)
_BOX = (
    '<v:shape id="mended_{row}_{column}" type="#_x0000_t202" fillcolor="#ffffe1" '
    'style="position:absolute;width:240pt;height:80pt;visibility:hidden"><v:textbox/><x:ClientData ObjectType="Note">'
    "<x:MoveWithCells/><x:SizeWithCells/><x:AutoFill>False</x:AutoFill><x:Row>{row}</x:Row>"
    "<x:Column>{column}</x:Column></x:ClientData></v:shape>"
)
Element = Any


class _Package:
    """Only the parts that are asked for are parsed and written again."""

    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        self.data = {name: self.archive.read(name) for name in self.archive.namelist()}
        self.trees: dict[str, Element] = {}

    def tree(self, part: str, otherwise: str = "") -> Element:
        if part not in self.trees:
            parser = etree.XMLParser(resolve_entities=False, recover=part.endswith(".vml"), huge_tree=True)
            self.trees[part] = etree.fromstring(self.data.setdefault(part, otherwise.encode()), parser)
        return self.trees[part]

    def relations(self, part: str) -> Element:
        empty = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
        return self.tree(relations_part(part), empty)

    def related(self, part: str, kind: str) -> str:
        """The part of this kind that another referred to in the original file, if any."""
        return dict(relations_of(self.archive, part).values()).get(kind, "")

    def add(self, owner: str, kind: str, name: str, content_type: str, text: str) -> Element:
        """A new part, under a name that is free. The id of its relation is `kind`."""
        part = next(part for part in map(name.format, count(1)) if part not in self.data)
        _child(self.relations(owner), "Relationship", Id=kind, Type=f"{RELATIONSHIPS}/{kind}", Target="/" + part)
        _child(self.tree("[Content_Types].xml"), "Override", PartName="/" + part, ContentType=content_type)
        return self.tree(part, text)

    def remove(self, owner: str, kind: str) -> None:
        if part := self.related(owner, kind):
            self.data.pop(part, None)
            for parent in (self.relations(owner), self.tree("[Content_Types].xml")):
                for each in parent.xpath("*[contains(@Type, $kind) or @PartName = $part]", kind=kind, part="/" + part):
                    parent.remove(each)

    def as_bytes(self) -> bytes:
        for name, tree in self.trees.items():
            self.data[name] = etree.tostring(tree, xml_declaration=True, encoding="UTF-8")
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self.data.items():
                archive.writestr(name, data)
        return buffer.getvalue()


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
    package = _Package(book.path.read_bytes())
    main = package.related("", "officeDocument")
    _set_up(package.tree(main), names)
    # The chain lists the cells that have formulas. Excel makes a new one, but objects to one that is out of date.
    package.remove(main, "calcChain")
    marked = cache(partial(_marked, package.tree(styles))) if (styles := package.related(main, "styles")) else str
    for sheet in filter(book.sheets.get, book.sheets):
        changed = sorted(at for at in edits if at[0] == sheet)
        for at, cell in _cells(package.tree(book.parts[sheet]).find("{*}sheetData"), sheet, changed).items():
            formula = cell.find("{*}f")
            if at in edits:
                _write(cell, edits[at])
                cell.set("s", marked(cell.get("s", "0")))
            elif changed and formula is not None and formula.get("t") == "shared":
                # The cell that it was shared from may be among those changed.
                formula.attrib.clear()
                formula.text = book.cell(*at).formula
            if cell.find("{*}f") is not None or at in values:
                _store(cell, values.get(at))
        if changed:
            _add_notes(package, book.parts[sheet], {at: content_of(book, at) for at in changed})
    return package.as_bytes()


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
    rows = defaultdict[int, Element](partial(_child, data, "row"))
    cells, number = {}, 0
    for row in data:
        number, column = int(row.get("r", number + 1)), 0
        rows[number] = row
        for cell in row.iterfind("{*}c"):
            column = column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
            cells[sheet, number, column] = cell
    for at in set(wanted) - cells.keys():
        cells[at] = _child(rows[at[1]], "c")
    # Appending an element moves it to the end, so this puts all in order.
    for number, row in sorted(rows.items()):
        row.attrib.pop("spans", None)
        row.set("r", str(number))
        data.append(row)
    for at, cell in sorted(cells.items()):
        cell.set("r", cell_name(at))
        rows[at[1]].append(cell)
    return cells


def _write(cell: Element, content: Content) -> None:
    cell[:] = []
    etree.strip_attributes(cell, "t", "cm", "vm")
    if isinstance(content, str) and content.startswith("="):
        _child(cell, "f", text=content[1:])
    else:
        _store(cell, content)


def _store(cell: Element, value: Value) -> None:
    is_truth = cell.attrib.pop("t", None) == "b" and value in (0, 1)
    cell[:] = cell.findall("{*}f")
    if is_truth or isinstance(value, str):
        cell.set("t", "b" if is_truth else "str")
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


def _add_notes(package: _Package, part: str, held: Mapping[Address, str]) -> None:
    """A note is a comment in one part, and the box that shows it in another."""
    root = package.tree(part)
    empty = f'<comments xmlns="{etree.QName(root).namespace}"><authors/><commentList/></comments>'
    if name := package.related(part, "comments"):
        comments = package.tree(name)
    else:
        comments = package.add(part, "comments", "xl/comments{}.xml", f"{_CONTENT}.spreadsheetml.comments+xml", empty)
    if (link := root.find("{*}legacyDrawing")) is not None:
        boxes = package.tree(relations_of(package.archive, part)[link.get(_ID)][1])
    else:
        boxes = package.add(
            part, "vmlDrawing", "xl/drawings/notes{}.vml", f"{_CONTENT}.vmlDrawing", _VML.format(_BOX_TYPE)
        )
        _child(root, "legacyDrawing", _AFTER_DRAWING).set(_ID, "vmlDrawing")
    authors, listed = comments.find("{*}authors"), comments.find("{*}commentList")
    _child(authors, "author", text="fourslices")
    old = {each.get("ref"): each.find("{*}text") for each in listed}
    for at, content in held.items():
        if (text := old.get(ref := cell_name(at))) is None:
            text = _child(_child(listed, "comment", ref=ref, authorId=str(len(authors) - 1)), "text")
            boxes.extend(etree.fromstring(_VML.format(_BOX.format(row=at[1] - 1, column=at[2] - 1))))
        words = "".join(
            each if each.isprintable() else " " for each in f"Mended by fourslices. It held: {content or 'nothing'}"
        )
        _child(_child(text, "r", ("rPh", "phoneticPr")), "t", text=f" ({words})" if len(text) > 1 else words)
