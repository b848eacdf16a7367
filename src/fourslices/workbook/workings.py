"""Every block that no other sheet shows, in the order of working, under a sentence that says what it is for."""

from collections.abc import Container, Iterable

from fourslices.formula.expression import Block
from fourslices.formula.scope import Section
from fourslices.workbook.placing import Placer
from fourslices.xlsx.sheet import Area, Sheet

_LONGEST_PRINTED, _PRINTED_COLUMNS = 12, 12


def workings(placer: Placer, sections: Iterable[Section], names: Container[str]) -> Sheet:
    sheet = Sheet("Workings", [54, 26, 13], workings=True)
    sheet.title(
        1,
        "Workings",
        "Nothing here needs changing. A name in grey is one that formulas use. The Map lists every formula.",
    )
    sections = list(sections)
    row = add_sections(placer, sheet, 4, sections, names, first=3, small_only=True)
    sheet.print_area = Area(sheet.name, 1, 1, row - 1, 2 + _PRINTED_COLUMNS)
    breaks = list(sheet.breaks or ())
    sheet.title(row + 1, "Long tables", "These belong to the sections above, and are not printed.")
    add_sections(placer, sheet, row + 4, sections, names, first=3)
    sheet.breaks = breaks[1:]
    return sheet


def add_sections(
    placer: Placer,
    sheet: Sheet,
    row: int,
    sections: Iterable[Section],
    names: Container[str],
    *,
    first: int,
    small_only: bool = False,
) -> int:
    """Values start in column `first`, and names stand just before it. Returns the next free row."""
    for section in sections:
        blocks = [block for block in section.blocks if block.key not in placer.placed]
        if small_only:
            blocks = [
                each for each in blocks if each.shape[0] <= _LONGEST_PRINTED and each.shape[1] <= _PRINTED_COLUMNS
            ]
        if blocks:
            if sheet.breaks is not None:
                sheet.breaks.append(row)
            sheet.text(row, 1, f"{section.title}. {section.note}", "section")
            row = _add_blocks(placer, sheet, row + 1, blocks, names, first) + 1
    return row


def _add_blocks(placer: Placer, sheet: Sheet, row: int, blocks: list[Block], names: Container[str], first: int) -> int:
    """Single cells and rows go one under another. Columns and tables of one height go side by side below them."""
    tall: dict[int, list[Block]] = {}
    for block in blocks:
        if block.shape[0] > 1:
            tall.setdefault(block.shape[0], []).append(block)
            continue
        sheet.text(row, 1, block.label)
        if block.key in names:
            sheet.text(row, first - 1, block.key, "name")
        if block.kind == "text" and placer.length(block) > 100:
            placer.words(sheet, row, first, block, "question", _PRINTED_COLUMNS)
        else:
            placer.placed[block.key] += 1
            sheet.put(row, first, block, "label" if block.kind == "text" else "value", "number")
        row += 1
    for height, group in tall.items():
        column = first
        for block in group:
            placer.words(sheet, row, column, block.label, "column", block.shape[1])
            placer.placed[block.key] += 1
            column = sheet.put(row + 1, column, block, kind="number").last_column + 1
        row += height + 1
    return row
