"""Everything in a workbook but its cells and its charts' data: the parts, and what ties them together."""

from collections import defaultdict
from functools import lru_cache
from html import escape

from fourslices.files.areas import letters
from fourslices.files.text import template
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.charts import anchor_xml, chart_xml
from fourslices.output.workbook.writer.elements import DRAWING, GAP, RELATIONSHIPS, SCHEMAS, SPREADSHEET, list_of
from fourslices.output.workbook.writer.printing import print_names, print_set_up
from fourslices.output.workbook.writer.rules import conditional_formats, validations
from fourslices.output.workbook.writer.sheet import Book, Sheet
from fourslices.output.workbook.writer.styles import Styles

SEALED_PART = "docProps/core.xml"
_WORKBOOK, _PACKAGE = "xl/workbook.xml", f"{SCHEMAS}/package/2006"
_CONTENT = "application/vnd.openxmlformats-"
_CONTENT_TYPES = {
    "officeDocument": "officedocument.spreadsheetml.sheet.main",
    "worksheet": "officedocument.spreadsheetml.worksheet",
    "styles": "officedocument.spreadsheetml.styles",
    "theme": "officedocument.theme",
    "drawing": "officedocument.drawing",
    "chart": "officedocument.drawingml.chart",
    "extended-properties": "officedocument.extended-properties",
    "metadata/core-properties": "package.core-properties",
}
"""For each kind of relationship, the type of the part that it leads to."""
_NAMESPACES = f' xmlns="{SPREADSHEET}" xmlns:r="{RELATIONSHIPS}"'
_WIDTHS_ARE_FOR = 11


class Skeleton:
    """The XML of each part by its name, with a gap in each sheet for its cells."""

    def __init__(self, book: Book, theme: Theme) -> None:
        self.styles, self._book, self._theme = Styles(book, theme), book, theme
        self.parts: dict[str, str] = {}
        self.sheets = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in enumerate(book.sheets, 1)}
        self._types = [
            f'<Default Extension="rels" ContentType="{_CONTENT}package.relationships+xml"/>'
            '<Default Extension="xml" ContentType="application/xml"/>'
        ]
        self._relationships: dict[str, list[str]] = defaultdict(list)
        self._charts = 0
        self._add("", "officeDocument", _WORKBOOK, self._workbook())
        self._add(_WORKBOOK, "styles", "xl/styles.xml", self.styles.xml())
        self._add(_WORKBOOK, "theme", "xl/theme/theme1.xml", template("office_theme.xml"))
        self._add("", "extended-properties", "docProps/app.xml", template("application.xml"))
        self._add("", "metadata/core-properties", SEALED_PART, template("properties.xml"), f"{_PACKAGE}/relationships")
        for name, listed in self._relationships.items():
            self.parts[name] = list_of("Relationships", listed, f' xmlns="{_PACKAGE}/relationships"')
        self.parts["[Content_Types].xml"] = list_of("Types", self._types, f' xmlns="{_PACKAGE}/content-types"')

    def _add(self, owner: str, kind: str, name: str, xml: str, schema: str = RELATIONSHIPS) -> str:
        """Add a part. Returns the ID by which its owner refers to it."""
        self.parts[name] = xml
        self._types.append(f'<Override PartName="/{name}" ContentType="{_CONTENT}{_CONTENT_TYPES[kind]}+xml"/>')
        target = f"/{name}" if owner else name
        return self._relate(owner, f'Type="{schema}/{kind}" Target="{target}"')

    def _relate(self, owner: str, attributes: str) -> str:
        folder, slash, name = owner.rpartition("/")
        listed = self._relationships[f"{folder}{slash}_rels/{name}.rels"]
        identifier = f"rId{len(listed) + 1}"
        listed.append(f'<Relationship Id="{identifier}" {attributes}/>')
        return identifier

    def _workbook(self) -> str:
        sheets = ""
        names = [
            f'<definedName name="{name}">{escape(area.reference())}</definedName>'
            for name, area in self._book.names.items()
        ]
        for at, (name, sheet) in enumerate(self.sheets.items()):
            identifier = self._add(_WORKBOOK, "worksheet", name, self._worksheet(name, sheet))
            sheets += f'<sheet name="{escape(sheet.name)}" sheetId="{at + 1}" r:id="{identifier}"/>'
            names += print_names(sheet, at)
        children = (
            f"<workbookPr/><bookViews><workbookView/></bookViews><sheets>{sheets}</sheets>",
            list_of("definedNames", names),
            '<calcPr calcId="124519" fullCalcOnLoad="1"/>',
        )
        return list_of("workbook", children, _NAMESPACES)

    def _worksheet(self, name: str, sheet: Sheet) -> str:
        zoom, links = self._theme.size / _WIDTHS_ARE_FOR, []
        for cell, file in sheet.links.items():
            link = self._relate(name, f'Type="{RELATIONSHIPS}/hyperlink" Target="{escape(file)}" TargetMode="External"')
            links.append(f'<hyperlink ref="{cell}" r:id="{link}"/>')
        children = (
            _shape(sheet, self._theme, zoom),
            GAP,
            list_of("mergeCells", (f'<mergeCell ref="{area.cells()}"/>' for area in sheet.merged)),
            conditional_formats(sheet, self.styles),
            list_of("dataValidations", validations(sheet)),
            list_of("hyperlinks", links),
            print_set_up(sheet, zoom),
            self._drawing(name, sheet) if sheet.charts else "",
        )
        return list_of("worksheet", children, _NAMESPACES)

    def _drawing(self, owner: str, sheet: Sheet) -> str:
        """Add a sheet's charts, and the part that places them."""
        name, anchors = f"xl/drawings/drawing{self._charts + 1}.xml", []
        for plot, area in sheet.charts:
            self._charts += 1
            chart = chart_xml(plot, area, self._book, self._theme)
            identifier = self._add(name, "chart", f"xl/charts/chart{self._charts}.xml", chart)
            anchors.append(anchor_xml(area, self._charts, identifier))
        identifier = self._add(
            owner, "drawing", name, list_of("wsDr", anchors, f' xmlns="{DRAWING}/spreadsheetDrawing"')
        )
        return f'<drawing r:id="{identifier}"/>'


skeleton_of = lru_cache(maxsize=24)(Skeleton)


def _shape(sheet: Sheet, theme: Theme, zoom: float) -> str:
    """What comes before a sheet's cells: its tab, its view and its columns."""
    extent, (rows, columns), pane, widths = sheet.extent(), sheet.frozen, "", ""
    if rows or columns:
        active = ("bottom" if rows else "top") + ("Right" if columns else "Left")
        pane = (
            f'<pane xSplit="{columns}" ySplit="{rows}" topLeftCell="{letters(columns + 1)}{rows + 1}" '
            f'activePane="{active}" state="frozen"/><selection pane="{active}"/>'
        )
    for column, width in enumerate(sheet.widths, 1):
        last = max(column, extent.columns) if column == len(sheet.widths) else column
        size = f'width="{width * zoom:.15g}" customWidth="1"' if width else 'hidden="1"'
        widths += f'<col min="{column}" max="{last}" {size}/>'
    tab, fits, levels = theme.colours["rule" if sheet.workings else "accent"], not sheet.breaks, bool(sheet.grouped)
    # The button that opens a group of rows stands by the row above it.
    return (
        f'<sheetPr><tabColor rgb="FF{tab}"/><outlinePr summaryBelow="0"/><pageSetUpPr fitToPage="{fits:d}"/></sheetPr>'
        f'<dimension ref="{extent.cells()}"/><sheetViews>'
        f'<sheetView showGridLines="0" zoomScale="{sheet.zoom}" workbookViewId="0">{pane}</sheetView></sheetViews>'
        f'<sheetFormatPr defaultRowHeight="15" outlineLevelRow="{levels:d}"/><cols>{widths}</cols>'
    )
