"""Put the cells into the skeleton, and seal the package."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path

from isal import isal_zlib

from fourslices.files import Where, check_replaceable, with_suffix, write_file
from fourslices.formula.expression import Values
from fourslices.report.theme import Theme
from fourslices.xlsx.cells import numbers, sheet_data
from fourslices.xlsx.sheet import Book
from fourslices.xlsx.skeleton import SEAL, skeleton_of

_SEALED_PART = "docProps/core.xml"
_SHEET_DATA = re.compile(rb"<sheetData\s*/>|<sheetData>.*</sheetData>", re.DOTALL)
_CHART_SOURCE = re.compile(rb"(?<=Ref>)<f>([^<]+)</f>")


def write_book(book: Book, path: Where, theme: Theme, values: Values | None = None, *, force: bool) -> Path:
    path = with_suffix(path, ".xlsx")
    check_replaceable(path, force=force, untouched=is_untouched)
    return write_file(path, package(book, theme, values or Values({}, {})), force=force, untouched=is_untouched)


def package(book: Book, theme: Theme, values: Values) -> bytes:
    skeleton = skeleton_of(book, theme)
    sheets = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in enumerate(book.sheets, 1)}

    def chunks(name: str) -> Iterator[bytes]:
        part = skeleton.parts[name]
        if sheet := sheets.get(name):
            head, tail = _SHEET_DATA.split(part)
            yield re.sub(rb'(?<=<dimension ref=")[^"]*', sheet.extent().cells().encode(), head) + b"<sheetData>"
            yield from sheet_data(sheet, book, skeleton, values)
            yield b"</sheetData>" + tail
        elif name.startswith("xl/charts/"):
            yield _CHART_SOURCE.sub(lambda found: found[0] + _cache(found[1].decode(), book, values), part)
        else:
            yield part

    buffer = io.BytesIO()
    # One part is compressed while the next is made.
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive, ThreadPoolExecutor(1) as helper:
        names = sorted(skeleton.parts.keys() - {_SEALED_PART})
        for job in [helper.submit(_add, archive, name, b"".join(chunks(name))) for name in names]:
            job.result()
        _add(archive, _SEALED_PART, skeleton.parts[_SEALED_PART].replace(SEAL.encode(), _seal(archive)))
    return buffer.getvalue()


def _add(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    with archive.open(name, "w") as member:
        # ISA-L deflates several times faster than zlib. Should zipfile drop this attribute, zlib does the job.
        member._compressor = isal_zlib.compressobj(1, wbits=-15)  # type: ignore[attr-defined]
        member.write(data)


def _cache(reference: str, book: Book, values: Values) -> bytes:
    """Previews draw a chart from the copy of its data that it carries."""
    block = book.placed[book.references[reference]].block
    column, is_text = values.of(block).ravel(), block.kind == "text"
    texts = [escape(text).encode() for text in column] if is_text else numbers(column)
    points = b"".join([b'<pt idx="%d"><v>%b</v></pt>' % pair for pair in enumerate(texts)])
    tag = b"strCache" if is_text else b"numCache"
    return b'<%b><ptCount val="%d"/>%b</%b>' % (tag, len(texts), points, tag)


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A digest of every other part. Any program that saves the workbook changes some part."""
    parts = sorted(
        (part.filename, part.CRC, part.file_size) for part in archive.infolist() if part.filename != _SEALED_PART
    )
    return b"fourslices-" + hashlib.sha256(repr(parts).encode()).hexdigest()[:32].encode()


def is_untouched(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_SEALED_PART) as part:
            return _seal(archive) in part.read(10_000)
    except Exception:  # zipfile has many ways to say that a file is damaged.
        return False
