"""Cut some lines of text into cells.

NumPy finds the separators, and Python sees each distinct text once. A general parser would make every cell of every
column, and would not say which line is too long or which quote is astray.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import cast

import numpy as np

from fourslices.data.cells import MISSING, Column, Integers, Rows

_NEWLINE, _SPACE, _QUOTE = b'\n "'
_MOST_PADDING = 250
_QUOTED = re.compile(rb'"(?:[^"]++|"")*+"')
_FIRST_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)


class Block:
    """Whole lines, numbered from 1. A row is known by its place among the block's rows."""

    def __init__(self, text: str, separator: str, is_row: Callable[[bytes], bool]) -> None:
        # The zeros let eight bytes be read from any place.
        self._data = text.encode() + (bytes(8) if text.endswith("\n") else b"\n" + bytes(8))
        self._bytes = data = np.frombuffer(self._data, np.uint8)
        self._separator = ord(separator)
        self.stray_quotes: list[int] = []
        is_end = data == self._separator
        is_end |= data == _NEWLINE
        ends = np.flatnonzero(is_end)
        self._last = np.flatnonzero(data[ends] == _NEWLINE)
        self.lines = np.arange(1, len(self._last) + 1)
        self.height = len(self._last)
        if b'"' in self._data:
            breaks = ends[self._last]
            is_quote = np.zeros(len(data), bool)
            is_quote[self._quotes(breaks, is_row)] = True
            marks = np.flatnonzero(is_end | is_quote)
            is_quote = is_quote[marks]
            ends = marks[~(is_quote | np.logical_xor.accumulate(is_quote))]
            self._last = np.flatnonzero(data[ends] == _NEWLINE)
            self.lines = 1 + np.searchsorted(breaks, np.append(0, ends[self._last[:-1]] + 1))
        self._bounds = np.append(-1, ends)
        self._first = np.append(0, self._last[:-1] + 1)
        self.filled = self._with_cells(np.arange(len(self._last)), 0)

    def _quotes(self, breaks: Integers, is_row: Callable[[bytes], bool]) -> Integers:
        """The places of the quotes that open and close cells. Any other quote is part of a cell's text."""
        data, edges = self._data, (self._separator, _NEWLINE, 0)
        quotes = np.flatnonzero(self._bytes == _QUOTE)
        outside = self._bytes[np.append(quotes[::2] - 1, quotes[1::2] + 1)]
        if (
            not outside.tobytes().translate(None, bytes([*edges, _QUOTE]))
            and not (np.searchsorted(quotes, breaks) % 2).any()
        ):
            return quotes
        padding = b"" if self._separator == _SPACE else b" "
        found, start = [], data.find(b'"')
        while start >= 0:
            end = start + 1
            before = b"\n" + data[max(start - _MOST_PADDING, 0) : start]
            if before.rstrip(padding)[-1] in edges and (quoted := _QUOTED.match(data, start)):
                closes = (data[quoted.end() : quoted.end() + _MOST_PADDING].lstrip(padding) or b"\n")[0] in edges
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
        is_text = np.ones(256, bool)
        is_text[list(nothing)] = False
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
        if b'"' in self._data and (is_quoted := (ends - starts > 1) & (self._bytes[starts] == _QUOTE)).any():
            is_quoted &= self._bytes[ends - 1] == _QUOTE
            starts, ends = self._unpadded(starts + is_quoted, ends - is_quoted)
        words, sizes = np.ndarray(len(self._data) - 7, "<u8", self._data, strides=(1,)), ends - starts
        keys = _mixed(words[starts] & _FIRST_BYTES.take(sizes, mode="clip"))
        live, done = np.flatnonzero(sizes > 8), 8
        while len(live):
            left = sizes[live] - done
            keys[live] = _mixed(keys[live] ^ (words[starts[live] + done] & _FIRST_BYTES.take(left, mode="clip")))
            live, done = live[left > 8], done + 8
        return keys

    def _unpadded(self, starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
        if b" " in self._data:
            starts, ends = starts.copy(), ends.copy()
            for edge, step, inside in ((starts, 1, 0), (ends, -1, -1)):
                live = np.flatnonzero(self._bytes[edge + inside] == _SPACE)
                for _ in range(_MOST_PADDING):
                    live = live[(starts[live] < ends[live]) & (self._bytes[edge[live] + inside] == _SPACE)]
                    if not len(live):
                        break
                    edge[live] += step
        return starts, ends

    def ids(self, rows: Integers, column: int) -> Integers:
        """The cells' keys, with 0 for a missing value."""
        keys = self.keys(*self.spans(rows, column))
        # np.isin would load numpy.ma, which a command defers in a way that threads cannot share.
        is_suspect = np.zeros(1 << 16, bool)
        is_suspect[_missing_keys().astype(np.uint16)] = True
        suspects = np.flatnonzero(is_suspect.take(keys.astype(np.uint16)))
        keys[suspects[(keys[suspects, None] == _missing_keys()).any(axis=1)]] = 0
        return keys

    def column(self, rows: Integers, column: int) -> Column:
        """Its values are in the order that they come."""
        starts, ends = self.spans(rows, column)
        keys = self.keys(starts, ends)
        ordered = np.sort(keys)
        distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        kinds = np.searchsorted(distinct, keys)
        firsts = np.full(len(distinct), len(keys))
        np.minimum.at(firsts, kinds, np.arange(len(keys)))
        order = np.argsort(firsts)
        texts = map(self._text, starts[firsts[order]].tolist(), ends[firsts[order]].tolist())
        return Column(list(texts), np.argsort(order)[kinds])


def _mixed(words: Integers) -> Integers:
    """The last step of the SplitMix64 generator, under which different words stay different."""
    words = (words ^ (words >> 30)) * 0xBF58476D1CE4E5B9
    words = (words ^ (words >> 27)) * 0x94D049BB133111EB
    return words ^ (words >> 31)


@cache
def _missing_keys() -> Integers:
    words = [spell(word) for word in (*MISSING, "none") for spell in (str.lower, str.upper, str.title)]
    block = Block("\n".join([*words, "NaN"]), "\t", bool)
    return block.keys(*block.spans(block.filled, 0))
