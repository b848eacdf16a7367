"""A text file of separated values, read a block at a time, keeping only the columns that are asked for."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, TypeVar, cast

import numpy as np

from fourslices.data.block import Block
from fourslices.data.cells import HEAD_ROWS, TAIL_ROWS, Body, Column, Integers
from fourslices.errors import InputError, bad
from fourslices.files.text import encoding_of
from fourslices.workers import cores

MAX_ROWS = 20_000_000
MAX_BYTES = 2_000_000_000
MAX_LINE = 1_000_000
_BLOCK = 1 << 21
T = TypeVar("T")
R = TypeVar("R")


class Delimited:
    """A text file, which `reopen` gives from its start. It may be gzipped."""

    def __init__(self, name: str, reopen: Callable[[], IO[bytes]], encoding: str | None, *, spaces: bool) -> None:
        self.name, self._reopen = name, reopen
        self.encoding = encoding or encoding_of(self._first_special_block(), name)
        start = next(self._texts(), "")
        if re.match(r"\s*<(!doctype|html|\?xml|table)\b", start, re.IGNORECASE):
            raise InputError(f"{name} is a web page or XML. Open it in a spreadsheet program, and save it as .xlsx.")
        lines = [line for line in start.split("\n", 300)[:300] if line.strip() and not line.startswith("# ")]
        self.separator, self._width = _separator(lines, spaces)
        self._is_padded = 2 * start.count(self.separator + " ") > start.count(self.separator)
        first = self._block(start)
        self.head = first.rows(first.filled[:HEAD_ROWS])

    def body(self, top: int, width: int, columns: Collection[int], ids: Collection[int]) -> Body:
        """The rows below line `top`, which is in the first block."""

        def cut(numbered: tuple[int, str]) -> tuple[Block, Integers, Body]:
            block = self._block(numbered[1])
            rows = block.filled if numbered[0] else block.filled[block.lines[block.filled] > top]
            found = {at: block.column(rows, at) for at in columns}
            keys = {at: block.ids(rows, at) for at in ids}
            return block, rows, Body(block.lines[rows], found, keys, overlong=block.overlong(rows, width))

        body = Body(np.empty(0, np.int32), {})
        places: dict[int, dict[str, int]] = {at: {} for at in columns}
        codes: dict[int, list[Integers]] = {at: [] for at in columns}
        keys: dict[int, list[Integers]] = {at: [] for at in ids}
        lines, above, room = [], 0, MAX_ROWS
        for block, rows, part in _ahead(cut, enumerate(self._texts())):
            if (room := room - len(rows)) < 0:
                raise InputError(
                    f"{self.name} has over {MAX_ROWS:,} rows, which is the limit. "
                    "Tally it first, with a frequency column."
                )
            lines.append((above + part.lines).astype(np.int32))
            for at, column in part.columns.items():
                new = [places[at].setdefault(value, len(places[at])) for value in column.values]
                codes[at].append(np.array(new, np.min_scalar_type(len(places[at])))[column.codes])
            for at in ids:
                keys[at].append(part.keys[at])
            body.overlong |= {above + line: cells for line, cells in part.overlong.items()}
            body.stray_quotes += [above + line for line in block.stray_quotes]
            if len(rows):
                last = above, block, rows[-TAIL_ROWS:]
            above += block.height
        body.lines = np.concatenate(lines)
        if len(body.lines):
            above, block, rows = last
            body.tail = {above + line: cells for line, cells in block.rows(rows).items()}
        body.columns = {at: Column(list(places[at]), np.concatenate(codes.pop(at))) for at in columns}
        body.keys = {at: np.concatenate(keys.pop(at)) for at in ids}
        return body

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        try:
            with self._reopen() as file:
                is_gzip = file.read(2) == b"\x1f\x8b"
                file.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_gzip else file
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{self.name} is cut short or damaged ({error}). Get it again.") from None

    def _check_size(self, file: IO[bytes]) -> None:
        if file.tell() > MAX_BYTES:
            raise InputError(f"{self.name} unpacks to over {MAX_BYTES / 1e6:,.0f} MB, which is the limit.")

    def _first_special_block(self) -> bytes:
        """The first block that is not plain ASCII, or else the first."""
        with self._bytes() as file:
            first = block = file.read(_BLOCK)
            while block and block.isascii():
                block = file.read(_BLOCK)
                self._check_size(file)
            return (block + file.read(100_000)) or first[:100_000]

    def _texts(self) -> Iterator[str]:
        """Blocks of whole lines, which do not end inside quotes."""
        try:
            with self._bytes() as file, io.TextIOWrapper(file, self.encoding) as stream:
                text = stream.read(_BLOCK).removeprefix("\ufeff")
                while text:
                    lines = [text, stream.readline(MAX_LINE)]
                    quotes = sum(line.count('"') for line in lines if '"' in line)
                    while quotes % 2 and lines[-1].endswith("\n") and len(lines) < 200:
                        lines.append(stream.readline(MAX_LINE))
                        quotes += lines[-1].count('"')
                    if len(lines[-1]) == MAX_LINE:
                        raise InputError(f"{self.name} is not a table: it has a line of over {MAX_LINE:,} characters.")
                    self._check_size(file)
                    yield "".join(lines)
                    text = stream.read(_BLOCK)
        except LookupError:
            raise bad("--encoding", self.encoding, "give a name such as utf-8, cp1252 or cp1251.") from None
        except UnicodeError:
            raise InputError(
                f"{self.name} is not all in the encoding {self.encoding}. "
                "Name the right one with --encoding, or save it again as UTF-8."
            ) from None

    def _block(self, text: str) -> Block:
        if self.separator == " ":
            text = re.sub(r"(?m)^ | $|(?<=^#) ", "", re.sub(r"[ \t]+", " ", text))
        return Block(text, self.separator, self._is_row)

    def _is_row(self, line: bytes) -> bool:
        """Whether a line inside quotes has a row's separators. Those of prose are followed by a space."""
        separator = self.separator.encode()
        in_prose = 0 if self._is_padded else line.count(separator + b" ")
        return line.count(separator) - in_prose >= self._width - 1


def _separator(lines: list[str], spaces: bool) -> tuple[str, int]:
    """The mark that cuts the most lines into the same number of cells, and that number."""
    best, most = ("\t", 1), 0
    for mark in "\t;,|":
        widths = _widths(lines, mark)
        cut = Counter({width: times for width, times in widths.items() if width > 1})
        if 2 * cut.total() >= widths.total() > 0 and max(cut.values()) > most:
            width, most = max(cut.items(), key=lambda pair: pair[::-1])
            best = mark, width
    if spaces and not most and len(lines) > 1:
        widths = _widths([" ".join(line.split()) for line in lines], " ")
        width, times = widths.most_common(1)[0]
        if width > 1 and times > widths.total() / 2 and not widths[1]:
            return " ", width
    return best


def _widths(lines: list[str], mark: str) -> Counter[int]:
    return Counter(len(next(csv.reader([line[:100_000]], delimiter=mark))) for line in lines)


def _ahead(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Results in order, with a few under way. NumPy lets threads run side by side."""
    with ThreadPoolExecutor(threads := min(cores(), 4)) as pool:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
