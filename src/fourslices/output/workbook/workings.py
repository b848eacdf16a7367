"""Every block that no other sheet shows, in the order of working, under a sentence that says what it is for."""

from collections.abc import Iterable
from dataclasses import replace

from fourslices.files.areas import Area
from fourslices.formula.expression import Block, read_by
from fourslices.formula.scope import Section
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.writer.sheet import Sheet

_NOTE = (
    "The answer can be followed without this sheet, which places the grid, checks it with curves and words the "
    "results. Only its first sections print."
)
_PRINTED_ROWS, _PRINTED_COLUMNS = 45, 8


def needed(placer: Placer, sections: Iterable[Section], sheets: Iterable[Sheet]) -> list[Section]:
    """The sections, with only the blocks that have a name, or that a sheet or a chart reads, however indirectly."""
    wanted = [block for section in sections for block in section.blocks if block.key in placer.names]
    for sheet in sheets:
        wanted += [each.block for each in sheet.placed]
        wanted += [block for plot, _ in sheet.charts for block in plot.blocks()]
    found = read_by(wanted)
    return [replace(section, blocks=[each for each in section.blocks if each.key in found]) for section in sections]


def workings(placer: Placer, sections: Iterable[Section]) -> Sheet:
    """The sheet for every block that has no home yet. As many whole sections print as fill one page."""
    sheet = Sheet("Workings", [48, 20, 11.5], workings=True)
    sheet.start("Workings", _NOTE)
    add_sections(placer, sheet, 4, sections, first=3)
    cut = max(cell.row for cell in sheet.fixed if cell.style == "section" and cell.row < _PRINTED_ROWS)
    sheet.print_area = Area(sheet.name, 1, 1, cut - 1, 2 + _PRINTED_COLUMNS)
    return sheet


def add_sections(placer: Placer, sheet: Sheet, row: int, sections: Iterable[Section], *, first: int) -> int:
    """Add the blocks that have no home, from column `first`, with names just before it. Returns the next free row."""
    for section in sections:
        if blocks := [block for block in section.blocks if block.key not in placer.homes]:
            sheet.text(row, 1, section.title, "section")
            placer.words(sheet, row + 1, 1, section.note, "paragraph", first + _PRINTED_COLUMNS - 1)
            row = _add_blocks(placer, sheet, row + 2, blocks, first) + 1
    return row


def _add_blocks(placer: Placer, sheet: Sheet, row: int, blocks: list[Block], first: int) -> int:
    """Single cells and rows go one under another. Columns and tables of one height go side by side below them."""
    tall: dict[int, list[Block]] = {}
    for block in blocks:
        if block.shape[0] > 1:
            tall.setdefault(block.shape[0], []).append(block)
            continue
        sheet.text(row, 1, block.label)
        if block.key in placer.names:
            sheet.text(row, first - 1, block.key, "name")
        placer.put(sheet, row, first, block, "label" if block.kind == "text" else "value", kind="number")
        row += 1
    for height, group in tall.items():
        column = first
        for block in group:
            placer.words(sheet, row, column, block.label, "column", block.shape[1])
            column = placer.put(sheet, row + 1, column, block, kind="number").last_column + 1
        row += height + 1
    return row
