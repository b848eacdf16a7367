"""Everything in a workbook but its cells: styles, names, rules, charts and print set-up, built by openpyxl."""

import io
import zipfile
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.properties import Outline
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from fourslices.files.areas import letters
from fourslices.output.figures import possible_formats
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.charts import chart_of
from fourslices.output.workbook.writer.printing import set_up_printing
from fourslices.output.workbook.writer.rules import add_rules
from fourslices.output.workbook.writer.sheet import Book, Sheet

SEAL = "fourslices-unsealed"
_WIDTHS_ARE_FOR = 11


@dataclass(frozen=True, eq=False)
class Skeleton:
    parts: dict[str, bytes]
    styles: dict[tuple[str, str], int]
    """The style's number in the file, by role and number format."""


@lru_cache(maxsize=24)
def skeleton_of(book: Book, theme: Theme) -> Skeleton:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.security = None
    # With no clock in it, the same study always gives the same file.
    workbook.properties.created = workbook.properties.modified = datetime(2000, 1, 1)
    workbook.properties.creator, workbook.properties.identifier = "fourslices", SEAL
    for name, area in book.names.items():
        workbook.defined_names[name] = DefinedName(name, attr_text=area.reference())
    for sheet in book.sheets:
        page = workbook.create_sheet(sheet.name)
        _shape(page, sheet, theme)
        add_rules(page, sheet, theme)
        set_up_printing(page, sheet, theme.size / _WIDTHS_ARE_FOR)
        for plot, area in sheet.charts:
            page.add_chart(chart_of(plot, area, book, theme))
    styles = _register_styles(workbook, book, theme)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as package:
        ExcelWriter(workbook, package).write_data()
    # On Windows, an archive that is still open for writing cannot read back a part that came from a file.
    with zipfile.ZipFile(buffer) as package:
        return Skeleton({name: package.read(name) for name in package.namelist()}, styles)


def _shape(page: Worksheet, sheet: Sheet, theme: Theme) -> None:
    page.sheet_view.showGridLines = False
    page.sheet_view.zoomScale = sheet.zoom
    page.sheet_properties.tabColor = theme.colours["rule" if sheet.workings else "accent"]
    for column, width in enumerate(sheet.widths, 1):
        dimension = page.column_dimensions[letters(column)]
        dimension.width, dimension.hidden = width * theme.size / _WIDTHS_ARE_FOR, not width
        dimension.min = dimension.max = column
    dimension.max = max(column, sheet.extent().columns)
    if any(sheet.frozen):
        page.freeze_panes = f"{letters(sheet.frozen[1] + 1)}{sheet.frozen[0] + 1}"
    for area in sheet.merged:
        page.merged_cells.add(area.cells())
    for cell, target in sheet.links.items():
        page[cell].hyperlink = target
    if sheet.grouped:
        # The button that opens a group stands by the row above it.
        page.sheet_properties.outlinePr = Outline(summaryBelow=False)
        page.sheet_format.outlineLevelRow = 1


def _register_styles(workbook: Workbook, book: Book, theme: Theme) -> dict[tuple[str, str], int]:
    used = {(each.style, each.kind) for sheet in book.sheets for each in sheet.fixed}
    used |= {(each.style, each.kind) for each in book.placed.values()}
    styles = {}
    for role, pairs in groupby(sorted(used), itemgetter(0)):
        workbook.add_named_style(named := _named_style(role, theme))
        for code in (code for _, kind in pairs for code in possible_formats(kind)):
            cell = Cell(workbook.worksheets[0], 1, 1, style_array=named.as_tuple())
            cell.number_format = code
            styles[role, code] = cell.style_id
    return styles


def _named_style(role: str, theme: Theme) -> NamedStyle:
    look, colours = theme.styles[role], theme.colours
    style = NamedStyle("Fourslices " + role.replace("_", " "))
    size = round(2 * theme.size * look.get("scale", 1)) / 2
    style.font = Font(
        theme.font, size, look.get("bold"), look.get("italic"), color="FF" + colours[look.get("colour", "ink")]
    )
    style.alignment = Alignment(
        look.get("align", "left"),
        "top" if look.get("top") else "center",
        wrap_text=look.get("wrap"),
        shrink_to_fit=look.get("shrink"),
        indent=int(look.get("indent", 0)),
    )
    if "fill" in look:
        style.fill = PatternFill("solid", "FF" + colours[look["fill"]])
    edges = (edge for edge in ("left", "right", "top", "bottom") if look.get("border") in (edge, "box"))
    sides: dict[str, Any] = dict.fromkeys(edges, Side("thin", "FF" + colours["rule"]))
    style.border = Border(**sides)
    return style
