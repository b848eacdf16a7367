"""A sheet's cells as XML, each formula with its value.

A block's XML is made once, for one of its cells, with a gap for whatever varies. The posterior's is

    <c r="[column][own row]" s="[style]"><f>Product![column][other row]/Product!$N$18</f><v>[value]</v></c>

Each kind of gap is filled as seldom as it can be:

    [column]     once for a layout, by `_rows_of`, which gives the XML of one whole row
    [style]      once for a study, by `_filled`, since a number's format depends on its size
    [own row]    for each row, by one join
    [other row]  for each row, by one %, along with
    [value]      the row's values
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape
from itertools import count, islice
from operator import itemgetter
from typing import NamedTuple

import orjson

from fourslices.files.areas import letters
from fourslices.formula.expression import Array, Block, Expr, Values
from fourslices.output.figures import number_format, shared_format
from fourslices.output.workbook.writer.formulas import ROW_GAP, column_gap, row_gap, with_columns, with_gaps
from fourslices.output.workbook.writer.sheet import Book, Fixed, Placement, Sheet
from fourslices.output.workbook.writer.styles import Styles
from fourslices.study.limits import printable

_STYLE_GAP, _OWN_ROW_GAP, _VALUE_GAP = "\3", "\4", row_gap(0)
_CELLS_AT_ONCE, _PIECES_AT_ONCE = 1000, 64
"""So many stay in the processor's cache, from the numbers' text to the compressor."""


class _Rows(NamedTuple):
    """Rows of a block that have the same formulas."""

    placed: Placement
    offsets: range
    xml: bytes
    gaps: list[int]
    """For each % in turn: 0 for a value, or else the number of the row that the block's first row reads."""


def numbers(cells: Array) -> list[bytes]:
    return orjson.dumps(cells.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",")


def sheet_data(sheet: Sheet, book: Book, styles: Styles, values: Values) -> Iterator[bytes]:
    """The XML of a sheet's cells with these values, in chunks."""
    order, blocks = _plan(sheet, book, styles)
    filled = [_filled(rows, styles, values) for rows in blocks]
    pieces = (piece if isinstance(piece, bytes) else next(filled[piece]) for piece in order)
    while chunk := b"".join(islice(pieces, _PIECES_AT_ONCE)):
        yield chunk


def _filled(rows: _Rows, styles: Styles, values: Values) -> Iterator[bytes]:
    """The XML of each of these rows in turn."""
    placed, start, stop = rows.placed, rows.offsets.start, rows.offsets.stop
    cells = values[placed.block]
    style = styles.of_cell[placed.style, shared_format(placed.kind, values[placed.size] if placed.size else cells)]
    parts = rows.xml.replace(_STYLE_GAP.encode(), b"%d" % style).split(_OWN_ROW_GAP.encode())
    step = _CELLS_AT_ONCE // placed.area.columns + 1
    for at in range(start, stop, step):
        texts = iter(_texts(placed.block, cells[at : at + step]))
        fillings = zip(*[count(first + at) if first else texts for first in rows.gaps], strict=False)
        for row, filling in enumerate(fillings, placed.area.row + at):
            yield (b"%d" % row).join(parts) % filling


def _texts(block: Block, cells: Array) -> list[bytes]:
    """What fills a block's gaps. A cell that may be blank has two: for its type and for its value."""
    if block.may_be_blank:
        return [part for text in numbers(cells) for part in ((b"str", b"") if text == b"null" else (b"n", text))]
    if block.kind == "text":
        return [escape(text, quote=False).encode() for text in cells.flat]
    if block.is_input:
        return [b"" if text == b"null" else b"<v>%b</v>" % text.removesuffix(b".0") for text in numbers(cells)]
    if not math.isfinite(cells.sum()):
        raise ArithmeticError(f"{block.key} would be an error cell")
    return numbers(cells)


@lru_cache(maxsize=256)
def _plan(sheet: Sheet, book: Book, styles: Styles) -> tuple[list[bytes | int], list[_Rows]]:
    """What a batch's studies share: the sheet's pieces in order, each either XML or the index of a block's rows."""
    blocks = [rows for each in sheet.placed for rows in _rows_of(each, book)]
    pieces: list[tuple[int, int, Iterable[int], bytes | int]]
    pieces = [(cell.column, cell.row, [0], _fixed(cell, styles).encode()) for cell in sheet.fixed]
    pieces += [(each.placed.area.column, each.placed.area.row, each.offsets, at) for at, each in enumerate(blocks)]
    contents = defaultdict(list)
    for _, top, offsets, piece in sorted(pieces, key=itemgetter(0)):
        for offset in offsets:
            contents[top + offset].append(piece)
    order: list[bytes | int] = [b"<sheetData>"]
    for row in sorted({*contents, *sheet.grouped}):
        order += [_row_start(sheet, row), *contents[row], b"</row>"]
    return [*order, b"</sheetData>"], blocks


def _row_start(sheet: Sheet, row: int) -> bytes:
    tag = f'<row r="{row}"'
    if row in sheet.heights:
        tag += f' ht="{sheet.heights[row]}" customHeight="1"'
    if row in sheet.grouped:
        tag += ' hidden="1" outlineLevel="1"'
    elif row + 1 in sheet.grouped:
        tag += ' collapsed="1"'
    return f"{tag}>".encode()


def _rows_of(placed: Placement, book: Book) -> Iterator[_Rows]:
    """A block's rows with gaps: all together, unless some of its cells hold only a branch of its formula."""
    area, source = placed.area, placed.block.source
    if source is None or source.bare is None:
        runs = [(range(area.rows), [source] * area.columns)]
    else:
        runs = [(range(at, at + 1), [source.at(at, each) for each in range(area.columns)]) for at in range(area.rows)]
    for offsets, formulas in runs:
        cells = {each: _cell(placed, each, book) for each in set(formulas)}
        xml = "".join(with_columns([cells[each] for each in formulas])).replace(row_gap(area.row), _OWN_ROW_GAP)
        gaps = [*map(int, ROW_GAP.findall(xml))]
        for first in set(gaps):
            xml = xml.replace(row_gap(first), "%d" if first else "%b")
        yield _Rows(placed, offsets, xml.encode(), gaps)


def _cell(placed: Placement, formula: Expr | None, book: Book) -> str:
    block = placed.block
    if formula is not None:
        kind = f' t="{_VALUE_GAP}"' if block.may_be_blank else ' t="str"' if block.kind == "text" else ""
        text = escape(with_gaps(formula, block, book), quote=False).replace("%", "%%")
        inside = f"{kind}><f>{text}</f><v>{_VALUE_GAP}</v>"
    elif block.kind == "text":
        inside = f' t="inlineStr"><is><t xml:space="preserve">{_VALUE_GAP}</t></is>'
    else:
        inside = f">{_VALUE_GAP}" if block.is_input else f"><v>{_VALUE_GAP}</v>"
    return f'<c r="{column_gap(placed.area.column)}{_OWN_ROW_GAP}" s="{_STYLE_GAP}"{inside}</c>'


def _fixed(cell: Fixed, styles: Styles) -> str:
    row, column, value, role, kind, formula = cell
    start = f'<c r="{letters(column)}{row}" s="{styles.of_cell[role, number_format(kind, value)]}"'
    if formula:
        return f"{start}><f>{escape(formula, quote=False)}</f><v>{value}</v></c>"
    if isinstance(value, str):
        return f'{start} t="inlineStr"><is><t xml:space="preserve">{escape(printable(value), quote=False)}</t></is></c>'
    return f"{start}/>" if value is None or not math.isfinite(value) else f"{start}><v>{value}</v></c>"
