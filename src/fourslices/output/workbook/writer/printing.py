"""Print set-up that keeps each table on one page, on A4 or Letter."""

from collections.abc import Iterator
from html import escape
from itertools import pairwise

from fourslices.files.areas import sheet_prefix
from fourslices.output.workbook.writer.elements import list_of
from fourslices.output.workbook.writer.sheet import Sheet

_PAGES = {"landscape": (700, 490), "portrait": (505, 680)}
"""Points that a page of either size has inside its margins, less an allowance for other fonts."""
_POINTS_PER_CHARACTER, _ROW_POINTS = 5.7, 15.5


def print_set_up(sheet: Sheet, zoom: float) -> str:
    """The margins, the way and scale of the page, its footer and its breaks. A sheet with no breaks fits the page."""
    extent = sheet.print_area or sheet.extent()
    width = max(sheet.width(1, extent.columns), 115) * _POINTS_PER_CHARACTER * zoom
    starts = [1, *(sheet.breaks or ()), extent.rows + 1]
    bands = [zoom * sum(sheet.heights.get(row, _ROW_POINTS) for row in range(*rows)) for rows in pairwise(starts)]
    scales = {way: min(1, across / width, down / max(bands)) for way, (across, down) in _PAGES.items()}
    way = "landscape" if sheet.breaks is None and not sheet.repeated_row else max(scales, key=scales.__getitem__)
    # Excel ignores page breaks when it fits to a page, so the scale is worked out here.
    scale, used, breaks = max(0.1, scales[way]), 0.0, []
    for start, height in zip(starts, bands, strict=False):
        if start > 1 and (used + height) * scale > _PAGES[way][1]:
            breaks.append(f'<brk id="{start - 1}" max="16383" man="1"/>')
            used = 0
        used += height
    size = f'scale="{int(100 * scale)}"' if sheet.breaks else f'fitToHeight="{sheet.breaks is not None:d}"'
    return (
        '<pageMargins left="0.5" right="0.5" top="0.5" bottom="0.7" header="0.5" footer="0.3"/>'
        f'<pageSetup orientation="{way}" {size}/>'
        "<headerFooter><oddFooter>&amp;C&amp;A, page &amp;P of &amp;N</oddFooter></headerFooter>"
    ) + list_of("rowBreaks", breaks, f' count="{len(breaks)}" manualBreakCount="{len(breaks)}"')


def print_names(sheet: Sheet, number: int) -> Iterator[str]:
    """The defined names of the row that is printed on every page, and of the area that is printed."""
    if sheet.breaks is None and (header := sheet.repeated_row or sheet.frozen[0]):
        rows = escape(f"{sheet_prefix(sheet.name)}${header}:${header}")
        yield f'<definedName name="_xlnm.Print_Titles" localSheetId="{number}">{rows}</definedName>'
    if sheet.print_area:
        cells = escape(sheet.print_area.reference())
        yield f'<definedName name="_xlnm.Print_Area" localSheetId="{number}">{cells}</definedName>'
