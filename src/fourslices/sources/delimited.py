"""Cut text into cells, a block at a time, keeping only the columns that are asked for.

NumPy finds the separators, and Python sees each distinct text of a block once. A general parser would make every
cell of every column, and would not say which line is too long or which quote is astray.
"""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import islice, pairwise
from typing import IO, cast

import numpy as np

from fourslices.errors import InputError, bad
from fourslices.sources.cells import HEAD_ROWS, MISSING, TAIL_ROWS, Body, Column, Integers, Rows
from fourslices.sources.text import encoding_of

MAX_ROWS = 20_000_000
MAX_BYTES = 2_000_000_000
MAX_LINE = 1_000_000
_BLOCK = 1 << 19
_NEWLINE, _SPACE, _QUOTE = b'\n "'
_QUOTED = re.compile(rb'"(?:[^"]++|"")*+"')
_FIRST_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)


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
        rows = (row for block in islice(self._blocks(), 4) for row in block.rows(block.filled[:HEAD_ROWS]).items())
        self.head: Rows = dict(islice(rows, HEAD_ROWS))

    def body(self, top: int, width: int, columns: Collection[int], ids: Collection[int]) -> Body:
        """The rows below line `top`."""
        body = Body(np.empty(0, np.int32), {})
        places: dict[int, dict[str, int]] = {at: {} for at in columns}
        codes: dict[int, list[Integers]] = {at: [] for at in columns}
        keys: dict[int, list[Integers]] = {at: [] for at in ids}
        lines, room = [], MAX_ROWS
        for block in self._blocks():
            rows = block.filled[block.lines[block.filled] > top]
            if (room := room - len(rows)) < 0:
                raise InputError(
                    f"{self.name} has over {MAX_ROWS:,} rows, which is the limit. "
                    "Tally it first, with a frequency column."
                )
            lines.append(block.lines[rows].astype(np.int32))
            for at in columns:
                codes[at].append(block.codes(rows, at, places[at]))
            for at in ids:
                keys[at].append(block.keys(*block.spans(rows, at)))
            body.overlong |= block.overlong(rows, width)
            body.stray_quotes += block.stray_quotes
            if len(rows):
                last = block, rows[-TAIL_ROWS:]
        body.lines = np.concatenate(lines)
        body.tail = last[0].rows(last[1]) if len(body.lines) else {}
        body.columns = {at: Column(list(places[at]), np.concatenate(codes.pop(at))) for at in columns}
        body.keys = {at: _without_missing(np.concatenate(keys.pop(at))) for at in ids}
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
            return block + file.read(_BLOCK // 8) or first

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

    def _blocks(self) -> Iterator["_Block"]:
        line = 1
        for text in self._texts():
            if self.separator == " ":
                text = re.sub(r"(?m)^ | $|(?<=^#) ", "", re.sub(r"[ \t]+", " ", text))
            block = _Block(text, self.separator, line, self._is_row)
            line = block.next_line
            yield block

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


def _without_missing(keys: Integers) -> Integers:
    words = "\n".join(spell(word) for word in (*MISSING, "none") for spell in (str.lower, str.upper, str.title))
    block = _Block(words + "\nNaN", "\t", 1, bool)
    keys[np.isin(keys, block.keys(*block.spans(block.filled, 0)))] = 0
    return keys


class _Block:
    """Some whole lines. A row is known by its place among the block's rows."""

    def __init__(self, text: str, separator: str, line: int, is_row: Callable[[bytes], bool]) -> None:
        # The zeros let eight bytes be read from any place.
        self._data = text.encode() + (b"" if text.endswith("\n") else b"\n") + bytes(8)
        self._bytes = data = np.frombuffer(self._data, np.uint8)
        self._separator = ord(separator)
        self.stray_quotes: list[int] = []
        ends = np.flatnonzero((data == self._separator) | (data == _NEWLINE))
        self._last = np.flatnonzero(data[ends] == _NEWLINE)
        self.lines = np.arange(line, line + len(self._last))
        self.next_line = line + len(self._last)
        if b'"' in self._data:
            breaks = ends[self._last]
            ends = ends[np.searchsorted(self._quotes(breaks, is_row), ends) % 2 == 0]
            self._last = np.flatnonzero(data[ends] == _NEWLINE)
            self.lines = line + np.searchsorted(breaks, np.append(0, ends[self._last[:-1]] + 1))
        self._bounds = np.append(-1, ends)
        self._first = np.append(0, self._last[:-1] + 1)
        self.filled = self._with_cells(np.arange(len(self._last)), 0)

    def _quotes(self, breaks: Integers, is_row: Callable[[bytes], bool]) -> Integers:
        """The places of the quotes that open and close cells. Any other quote is part of a cell's text."""
        data, edges = self._data, (self._separator, _NEWLINE, 0)
        quotes = np.flatnonzero(self._bytes == _QUOTE)
        outside = self._bytes[np.append(quotes[::2] - 1, quotes[1::2] + 1)]
        if np.isin(outside, (*edges, _QUOTE)).all() and not (np.searchsorted(quotes, breaks) % 2).any():
            return quotes
        padding = b"" if self._separator == _SPACE else b" "
        found, start = [], data.find(b'"')
        while start >= 0:
            end = start + 1
            before = b"\n" + data[max(start - 40, 0) : start]
            if before.rstrip(padding)[-1] in edges and (quoted := _QUOTED.match(data, start)):
                closes = (data[quoted.end() : quoted.end() + 40].lstrip(padding) or b"\n")[0] in edges
                if closes and b"\n" in quoted[0] and sum(map(is_row, self._lines_of(*quoted.span()))) > 1:
                    self.stray_quotes.append(int(self.lines[np.searchsorted(breaks, start)]))
                elif closes:
                    end = quoted.end()
                    found += [start, end - 1]
            start = data.find(b'"', end)
        return np.array(found, np.int64)

    def _lines_of(self, start: int, end: int) -> list[bytes]:
        return self._data[self._data.rfind(b"\n", 0, start) + 1 : self._data.find(b"\n", end)].split(b"\n")

    def _with_cells(self, rows: Integers, column: int) -> Integers:
        """Those of the rows that have any text from this column on."""
        rows = rows[self._first[rows] + column <= self._last[rows]]
        starts, ends = self._bounds[self._first[rows] + column] + 1, self._bounds[self._last[rows] + 1]
        nothing = bytes([self._separator, _SPACE, _QUOTE])
        is_text = ~np.isin(np.arange(256), list(nothing))
        # The first two bytes settle nearly every row.
        sizes = ends - starts
        filled = ((sizes > 0) & is_text[self._bytes[starts]]) | ((sizes > 1) & is_text[self._bytes[starts + 1]])
        for at in np.flatnonzero(~filled & (sizes > 2)).tolist():
            filled[at] = bool(self._data[starts[at] : ends[at]].strip(nothing))
        return cast(Integers, rows[filled])

    def overlong(self, rows: Integers, width: int) -> Rows:
        return self.rows(self._with_cells(rows, width))

    def rows(self, rows: Integers) -> Rows:
        found = {}
        for line, first, last in zip(
            *(each[rows].tolist() for each in (self.lines, self._first, self._last)), strict=True
        ):
            bounds = self._bounds[first : last + 2].tolist()
            found[line] = [self._text(start + 1, end) for start, end in pairwise(bounds)]
        return found

    def _text(self, start: int, end: int) -> str:
        text = self._data[start:end].decode().strip()
        return text[1:-1].replace('""', '"').strip() if len(text) > 1 and text[0] == text[-1] == '"' else text

    def spans(self, rows: Integers, column: int) -> tuple[Integers, Integers]:
        """Where each row's cell starts and ends. A row that stops short has an empty one."""
        wanted = self._first[rows] + column
        cells = np.minimum(wanted, self._last[rows])
        starts = self._bounds[cells] + 1
        return starts, np.where(cells == wanted, self._bounds[cells + 1], starts)

    def keys(self, starts: Integers, ends: Integers) -> Integers:
        """A 64-bit hash of each cell, without the spaces and quotes around it. That of an empty cell is 0."""
        starts, ends = self._unpadded(starts, ends)
        is_quoted = (ends - starts > 1) & (self._bytes[starts] == _QUOTE)
        if (is_quoted := is_quoted & (self._bytes[ends - 1] == _QUOTE)).any():
            starts, ends = self._unpadded(starts + is_quoted, ends - is_quoted)
        words = np.ndarray(len(self._data) - 7, "<u8", self._data, strides=(1,))
        keys = _mixed(words[starts] & _FIRST_BYTES[np.minimum(ends - starts, 8)])
        live = np.arange(len(keys))
        while len(live := live[ends[live] - starts[live] > 8]):
            starts[live] += 8
            word = words[starts[live]] & _FIRST_BYTES[np.minimum(ends[live] - starts[live], 8)]
            keys[live] = _mixed(keys[live] ^ word)
        return keys

    def _unpadded(self, starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
        starts, ends = starts.copy(), ends.copy()
        for edge, step, inside in ((starts, 1, 0), (ends, -1, -1)):
            live = np.flatnonzero(self._bytes[edge + inside] == _SPACE)
            while len(live := live[(starts[live] < ends[live]) & (self._bytes[edge[live] + inside] == _SPACE)]):
                edge[live] += step
        return starts, ends

    def codes(self, rows: Integers, column: int, places: dict[str, int]) -> Integers:
        """The place of each row's text in `places`, which gains the new ones in the order that they come."""
        starts, ends = self.spans(rows, column)
        keys = self.keys(starts, ends)
        ordered = np.sort(keys)
        distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        kinds = np.searchsorted(distinct, keys)
        firsts = np.full(len(distinct), len(keys))
        np.minimum.at(firsts, kinds, np.arange(len(keys)))
        firsts.sort()
        texts = map(self._text, starts[firsts].tolist(), ends[firsts].tolist())
        codes = np.empty(len(distinct), np.int32)
        codes[kinds[firsts]] = [places.setdefault(text, len(places)) for text in texts]
        return codes.astype(np.min_scalar_type(len(places)))[kinds]


def _mixed(words: Integers) -> Integers:
    """The last step of the SplitMix64 generator, under which different words stay different."""
    words = (words ^ (words >> 30)) * 0xBF58476D1CE4E5B9
    words = (words ^ (words >> 27)) * 0x94D049BB133111EB
    return words ^ (words >> 31)
