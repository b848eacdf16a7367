"""A sheet's cells as XML, each formula with its value. openpyxl cannot store both, and is slow cell by cell."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from operator import itemgetter

import numpy as np
import orjson

from fourslices.files.areas import letters
from fourslices.formula.expression import Array, Values
from fourslices.output.figures import TIERS, axis_decimals, decimals_format, excel_format
from fourslices.output.workbook.writer.formulas import RowTemplate, escaped, formulas_across, row_gap
from fourslices.output.workbook.writer.sheet import Book, Fixed, Placement, Sheet
from fourslices.output.workbook.writer.skeleton import Skeleton
from fourslices.study.limits import printable

_SMALL = 20_000
"""Up to this many cells, a sheet's XML is kept, with a gap for each value, to serve the next study of a batch."""
Piece = tuple[bytes, list[tuple[int, int]]]
"""XML with gaps, and the rows of blocks that fill them, each as (the block's place in the sheet, its row)."""


def numbers(row: Array) -> list[bytes]:
    return orjson.dumps(np.ascontiguousarray(row), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",")


def sheet_data(sheet: Sheet, book: Book, skeleton: Skeleton, values: Values) -> Iterator[bytes]:
    styles = tuple(skeleton.styles[each.style, _format(each, values)] for each in sheet.placed)
    arrays = [_stored(each, values) for each in sheet.placed]
    if sum(array.size for array in arrays) + len(sheet.fixed) > _SMALL:
        for xml, gaps in _rows(sheet, book, skeleton, styles):
            texts: list[bytes] = []
            for at, row in gaps:
                texts += _texts(sheet.placed[at], arrays[at][row])
            yield xml % tuple(texts)
    else:
        xml, order = _whole(sheet, book, skeleton, styles)
        texts = [text for each, array in zip(sheet.placed, arrays, strict=True) for text in _texts(each, array.ravel())]
        yield xml % tuple([texts[at] for at in order])


def _stored(placed: Placement, values: Values) -> Array:
    block = placed.block
    array = values[block]
    if block.kind != "text" and not block.is_input and not block.may_be_blank and not math.isfinite(array.sum()):
        raise ArithmeticError(f"{block.key} would be an error cell")
    return array


def _format(placed: Placement, values: Values) -> str:
    if placed.kind == "axis":
        return decimals_format(axis_decimals(values[placed.block]))
    if placed.kind not in TIERS:
        return excel_format(placed.kind)
    return excel_format(placed.kind, np.fmax.reduce(abs(values[placed.size or placed.block]), axis=None))


def _texts(placed: Placement, row: Array) -> list[bytes]:
    if placed.block.may_be_blank:
        return [part for text in numbers(row) for part in ((b"str", b"") if text == b"null" else (b"n", text))]
    if placed.block.kind == "text":
        return [escape(text, quote=False).encode() for text in row]
    if placed.block.is_input:
        return [b"" if text == b"null" else b"<v>%b</v>" % text.removesuffix(b".0") for text in numbers(row)]
    return numbers(row)


@lru_cache(maxsize=128)
def _whole(sheet: Sheet, book: Book, skeleton: Skeleton, styles: tuple[int, ...]) -> tuple[bytes, list[int]]:
    widths = [each.area.columns * (2 if each.block.may_be_blank else 1) for each in sheet.placed]
    starts = np.cumsum(
        [0] + [each.area.rows * width for each, width in zip(sheet.placed, widths, strict=True)]
    ).tolist()
    pieces = list(_rows(sheet, book, skeleton, styles))
    order: list[int] = []
    for _, gaps in pieces:
        for at, row in gaps:
            order += range(starts[at] + row * widths[at], starts[at] + (row + 1) * widths[at])
    return b"".join(xml for xml, _ in pieces), order


def _rows(sheet: Sheet, book: Book, skeleton: Skeleton, styles: tuple[int, ...]) -> Iterator[Piece]:
    contents: defaultdict[int, list[tuple[int, Fixed | tuple[RowTemplate, int, int]]]] = defaultdict(list)
    for cell in sheet.fixed:
        contents[cell.row].append((cell.column, cell))
    for at, each in enumerate(sheet.placed):
        rows_differ = each.block.source is not None and each.block.source.bare is not None
        for offset in range(each.area.rows):
            if rows_differ or not offset:
                template = _template(each, book, styles[at], offset)
            contents[each.area.row + offset].append((each.area.column, (template, at, offset)))
    for row in sorted({*contents, *sheet.grouped}):
        parts, gaps = [_row_start(sheet, row)], []
        for _, item in sorted(contents[row], key=itemgetter(0)):
            if isinstance(item, Fixed):
                parts.append(_fixed(item, skeleton).encode())
            else:
                template, at, offset = item
                gaps.append((at, offset))
                parts.append(template.filled(offset))
        yield b"".join([*parts, b"</row>"]), gaps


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
    code = excel_format(cell.kind, value if isinstance(value, float) else 1)
    start = f'<c r="{letters(cell.column)}{cell.row}" s="{skeleton.styles[cell.style, code]}"'
    if cell.formula:
        return f"{start}><f>{escaped(cell.formula)}</f><v>{value}</v></c>"
    if isinstance(value, str):
        return f'{start} t="inlineStr"><is><t xml:space="preserve">{escaped(printable(value))}</t></is></c>'
    return f"{start}/>" if value is None or not math.isfinite(value) else f"{start}><v>{value}</v></c>"
