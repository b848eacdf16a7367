"""Put the cells into the skeleton, and seal the package."""

import hashlib
import zipfile
from collections.abc import Iterable
from html import escape
from itertools import chain
from pathlib import Path

from fourslices.files.writing import Where, with_suffix, write_file
from fourslices.formula.expression import Block, Values
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.archive import archive, member
from fourslices.output.workbook.writer.cells import numbers, sheet_data
from fourslices.output.workbook.writer.elements import GAP
from fourslices.output.workbook.writer.sheet import Book
from fourslices.output.workbook.writer.skeleton import SEALED_PART, skeleton_of

_UNSEALED = b"fourslices-unsealed"


def write_book(book: Book, path: Where, theme: Theme, values: Values | None = None, *, force: bool) -> Path:
    data = package(book, theme, values or Values({}, {}))
    return write_file(with_suffix(path, ".xlsx"), data, force=force, untouched=is_untouched)


def package(book: Book, theme: Theme, values: Values) -> bytes:
    skeleton = skeleton_of(book, theme)

    def filled(name: str) -> Iterable[bytes]:
        pieces = skeleton.parts[name].encode().split(GAP.encode())
        if sheet := skeleton.sheets.get(name):
            return chain(pieces[:1], sheet_data(sheet, book, skeleton.styles, values), pieces[1:])
        pieces[1::2] = [_cache(book.placed[key.decode()].block, values) for key in pieces[1::2]]
        return pieces

    members = [member(name, filled(name)) for name in sorted(skeleton.parts.keys() - {SEALED_PART})]
    sealed = skeleton.parts[SEALED_PART].encode().replace(_UNSEALED, _seal(each[:3] for each in members))
    return archive([*members, member(SEALED_PART, [sealed])])


def _cache(block: Block, values: Values) -> bytes:
    """Copy a block's values for a chart to carry."""
    column, is_text = values[block].ravel(), block.kind == "text"
    texts = [escape(text).encode() for text in column] if is_text else numbers(column)
    points = b"".join([b'<pt idx="%d"><v>%b</v></pt>' % pair for pair in enumerate(texts) if pair[1] != b"null"])
    tag = b"strCache" if is_text else b"numCache"
    return b'<%b><ptCount val="%d"/>%b</%b>' % (tag, len(texts), points, tag)


def _seal(parts: Iterable[tuple[str, int, int]]) -> bytes:
    """A digest of every other part's name, checksum and size. Any program that saves the workbook changes some part."""
    others = sorted(part for part in parts if part[0] != SEALED_PART)
    return b"fourslices-" + hashlib.sha256(repr(others).encode()).hexdigest()[:32].encode()


def is_untouched(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as package, package.open(SEALED_PART) as part:
            return _seal((each.filename, each.CRC, each.file_size) for each in package.infolist()) in part.read(10_000)
    except Exception:  # zipfile has many ways to say that a file is damaged.
        return False
