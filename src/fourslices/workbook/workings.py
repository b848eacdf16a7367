"""Every block that no other sheet shows, labelled and in the order of working."""

from collections.abc import Container

from fourslices.formula.expression import Block
from fourslices.model.blocks import Model
from fourslices.xlsx.sheet import Sheet

_SHEETS = {"Workings": "Workings"}
_FIRST = 3


def workings(m: Model, placed: Container[str]) -> list[Sheet]:
    sheets = []
    for name, title in _SHEETS.items():
        sheet = Sheet(name, [58, 26, 15], workings=True)
        sheet.title(1, title, "Nothing here needs changing. Formulas refer to these cells by the names in grey.")
        row, breaks = 4, []
        for section in m.sections:
            blocks = [block for block in section.blocks if block.key not in placed]
            if blocks:
                breaks.append(row)
                sheet.text(row, 1, section.title, "section")
                if section.note:
                    row += 1
                    sheet.text(row, 1, section.note, "note")
                row = _add_blocks(sheet, row + 1, blocks) + 1
        sheet.breaks = breaks[1:]
        if sheet.placed:
            sheets.append(sheet)
    return sheets


def _add_blocks(sheet: Sheet, row: int, blocks: list[Block]) -> int:
    """Single cells and rows go one under another. Columns and tables of one height go side by side below them."""
    tall: dict[int, list[Block]] = {}
    for block in blocks:
        if block.shape[0] > 1:
            tall.setdefault(block.shape[0], []).append(block)
            continue
        sheet.text(row, 1, block.label)
        sheet.text(row, 2, block.key, "name")
        sheet.put(row, _FIRST, block, "label" if block.kind == "text" else "value", "number")
        row += 1
    for height, group in tall.items():
        column = _FIRST
        sheet.heights[row] = 32
        for block in group:
            sheet.text(row, column, block.label, "column")
            sheet.text(row + 1, column, block.key, "name")
            if block.shape[1] > 1:
                sheet.merge(row, column, 1, block.shape[1])
            column = sheet.put(row + 2, column, block, kind="number").last_column + 1
        row += height + 2
    return row
