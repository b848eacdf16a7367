"""A sheet's cells as XML, each formula with its value. openpyxl cannot store both, and is slow cell by cell."""

import errno
import math
import re
from collections import defaultdict
from functools import lru_cache
from html import escape
from itertools import chain

import orjson

from fourslices.files.areas import letters
from fourslices.formula.expression import Array, Block, Values
from fourslices.output.figures import number_format, shared_format
from fourslices.output.workbook.writer.formulas import RowTemplate, escaped, formulas_across, row_gap
from fourslices.output.workbook.writer.sheet import Book, Fixed, Placement, Sheet
from fourslices.output.workbook.writer.skeleton import Skeleton
from fourslices.study.limits import printable

_SMALL = 20_000
"""Up to this many cells, a sheet's XML is kept, with a gap for each value, to serve the next study of a batch."""
_SHEET_DATA = re.compile(rb"<sheetData\s*/>|<sheetData>.*</sheetData>", re.DOTALL)


def numbers(cells: Array) -> list[bytes]:
    return orjson.dumps(cells.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",")


def sheet_xml(empty: bytes, sheet: Sheet, book: Book, skeleton: Skeleton, values: Values) -> bytes:
    """Put a sheet's cells, with these values, into its part of the skeleton."""
    styles = tuple(
        skeleton.styles[each.style, shared_format(each.kind, values[each.size or each.block])] for each in sheet.placed
    )
    texts: list[bytes] = []
    for each in sheet.placed:
        texts += _texts(each.block, values[each.block].ravel())
    with_gaps = _with_gaps if len(texts) + len(sheet.fixed) > _SMALL else _kept
    xml, runs = with_gaps(empty, sheet, book, skeleton, styles)
    return xml % tuple(chain.from_iterable(map(texts.__getitem__, runs)))


def _texts(block: Block, cells: Array) -> list[bytes]:
    """What fills a block's gaps. A cell that may be blank has two: for its type and for its value."""
    if block.may_be_blank:
        return [part for text in numbers(cells) for part in ((b"str", b"") if text == b"null" else (b"n", text))]
    if block.kind == "text":
        return [escape(text, quote=False).encode() for text in cells]
    if block.is_input:
        return [b"" if text == b"null" else b"<v>%b</v>" % text.removesuffix(b".0") for text in numbers(cells)]
    if not math.isfinite(cells.sum()):
        raise ArithmeticError(f"{block.key} would be an error cell")
    return numbers(cells)


def _with_gaps(
    empty: bytes, sheet: Sheet, book: Book, skeleton: Skeleton, styles: tuple[int, ...]
) -> tuple[bytes, list[slice]]:
    """The sheet's XML with gaps, and the runs of its blocks' texts that fill them in turn."""
    if not empty.endswith(b"</worksheet>"):
        # lxml does not report a failure to write the end of openpyxl's temporary file.
        raise OSError(errno.ENOSPC, "a temporary file was cut short")
    head, tail = _SHEET_DATA.split(empty.replace(b"%", b"%%"))
    contents = defaultdict(list)
    for cell in sheet.fixed:
        contents[cell.row].append((cell.column, _fixed(cell, skeleton).encode(), slice(0)))
    start = 0
    for each, style in zip(sheet.placed, styles, strict=True):
        area, source = each.area, each.block.source
        gaps = area.columns * (1 + each.block.may_be_blank)
        for offset in range(area.rows):
            if not offset or (source is not None and source.bare is not None):
                template = _template(each, book, style, offset)
            contents[area.row + offset].append((area.column, template.filled(offset), slice(start, start + gaps)))
            start += gaps
    parts = [re.sub(rb'(?<=<dimension ref=")[^"]*', sheet.extent().cells().encode(), head), b"<sheetData>"]
    runs = []
    for row in sorted({*contents, *sheet.grouped}):
        parts.append(_row_start(sheet, row))
        for _, xml, run in sorted(contents[row]):
            parts.append(xml)
            runs.append(run)
        parts.append(b"</row>")
    return b"".join([*parts, b"</sheetData>", tail]), runs


_kept = lru_cache(maxsize=256)(_with_gaps)


def _row_start(sheet: Sheet, row: int) -> bytes:
    tag = f'<row r="{row}"'
    if row in sheet.heights:
        tag += f' ht="{sheet.heights[row]}" customHeight="1"'
    if row in sheet.grouped:
        tag += ' hidden="1" outlineLevel="1"'
    elif row + 1 in sheet.grouped:
        tag += ' collapsed="1"'
    return f"{tag}>".encode()


def _template(placed: Placement, book: Book, style: int, offset: int) -> RowTemplate:
    block, area = placed.block, placed.area
    if block.source is not None:
        kind = ' t="%b"' if block.may_be_blank else ' t="str"' if block.kind == "text" else ""
        insides = [f"{kind}><f>{formula}</f><v>%b</v>" for formula in formulas_across(block, book, offset)]
    elif block.kind == "text":
        insides = [' t="inlineStr"><is><t xml:space="preserve">%b</t></is>']
    else:
        insides = [">%b" if block.is_input else "><v>%b</v>"] * area.columns
    row = row_gap(area.row)
    cells = [f'<c r="{letters(at)}{row}" s="{style}"{inside}</c>' for at, inside in enumerate(insides, area.column)]
    return RowTemplate("".join(cells), area.row)


def _fixed(cell: Fixed, skeleton: Skeleton) -> str:
    value = cell.value
    style = skeleton.styles[cell.style, number_format(cell.kind, value)]
    start = f'<c r="{letters(cell.column)}{cell.row}" s="{style}"'
    if cell.formula:
        return f"{start}><f>{escaped(cell.formula)}</f><v>{value}</v></c>"
    if isinstance(value, str):
        return f'{start} t="inlineStr"><is><t xml:space="preserve">{escaped(printable(value))}</t></is></c>'
    return f"{start}/>" if value is None or not math.isfinite(value) else f"{start}><v>{value}</v></c>"
