"""Print set-up that keeps each table on one page, on A4 or Letter."""

from itertools import pairwise
from typing import Any

from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.worksheet import Worksheet

from fourslices.output.workbook.writer.sheet import Sheet

_PAGES: dict[Any, tuple[int, int]] = {"landscape": (700, 490), "portrait": (505, 680)}
"""Points that a page of either size has inside its margins, less an allowance for other fonts."""
_POINTS_PER_CHARACTER, _ROW_POINTS = 5.7, 15.5


def set_up_printing(page: Worksheet, sheet: Sheet, zoom: float) -> None:
    page.page_margins = PageMargins(left=0.5, right=0.5, top=0.5, bottom=0.7, footer=0.3)
    margins: Any = page.HeaderFooter
    margins.oddFooter.center.text = "&A, page &P of &N"
    # Gnumeric complains of these when they are empty.
    margins.evenHeader = margins.evenFooter = margins.firstHeader = margins.firstFooter = None
    if sheet.print_area:
        page.print_area = sheet.print_area.cells()
    extent = sheet.print_area or sheet.extent()
    width = max(sheet.width(1, extent.columns), 115) * _POINTS_PER_CHARACTER * zoom
    starts = [1, *(sheet.breaks or ()), extent.rows + 1]
    bands = [zoom * sum(sheet.heights.get(row, _ROW_POINTS) for row in range(*rows)) for rows in pairwise(starts)]
    scales = {way: min(1, across / width, down / max(bands)) for way, (across, down) in _PAGES.items()}
    way: Any = "landscape" if sheet.breaks is None and not sheet.repeated_row else max(scales, key=scales.__getitem__)
    page.page_setup.orientation = way
    if not sheet.breaks:
        page.page_setup.fitToPage = True
        page.page_setup.fitToHeight = int(sheet.breaks is not None)
        if sheet.breaks is None and (header := sheet.repeated_row or sheet.frozen[0]):
            page.print_title_rows = f"{header}:{header}"
        return
    # Excel ignores page breaks when it fits to a page, so the scale is worked out here.
    scale = max(0.1, scales[way])
    page.page_setup.scale = int(100 * scale)
    used = 0.0
    for start, height in zip(starts, bands, strict=False):
        if start > 1 and (used + height) * scale > _PAGES[way][1]:
            page.row_breaks.append(Break(start - 1))
            used = 0
        used += height
