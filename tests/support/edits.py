"""Edits to a workbook of ours that leave its other stored values as they are."""

import re
from html import escape

import fourslices as fs
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import read_spreadsheet
from fourslices.output.workbook.formats import map_of
from support.programs import parts_of, save_parts


def faults(path, **options):
    return [(each.severity, each.kind, each.sheet, each.cells) for each in fs.audit(path, **options).faults]


def place_of(path, key, last=False):
    """The sheet and the address of a block's first cell, or of its last."""
    area = map_of(read_spreadsheet(path, only=("fourslices_format",))).lines[key].area
    return area.sheet, (Area("", area.last_row, area.last_column) if last else Area(*area[:3])).cells()


def rewritten(source, target, old, new):
    """Replace bytes throughout the package."""
    parts = parts_of(source)
    assert any(old in data for data in parts.values())
    return save_parts({name: data.replace(old, new) for name, data in parts.items()}, target)


def with_cell(source, target, sheet, cell, content):
    """Type a number, a text or a formula, which is then left with no stored value."""
    parts = parts_of(source)
    part = f"xl/worksheets/sheet{list(read_spreadsheet(source, only=()).sheets).index(sheet) + 1}.xml"
    if not isinstance(content, str):
        inside = f"><v>{content}</v>"
    elif content.startswith("="):
        inside = f"><f>{escape(content[1:])}</f>"
    else:
        inside = f' t="inlineStr"><is><t>{escape(content)}</t></is>'
    new = f'<c r="{cell}"{inside}</c>'.encode()
    parts[part], count = re.subn(rb'<c r="%b"[^>]*?(/>|>.*?</c>)' % cell.encode(), lambda _: new, parts[part])
    assert count == 1
    return save_parts(parts, target)
