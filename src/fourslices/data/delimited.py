"""A text file of separated values.

The csv module looks at its two ends, and pandas reads the columns asked for, in blocks: each half of
the file in a thread of its own.
"""

import csv
import io
import re
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from statistics import mode, multimode
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from pandas.errors import DtypeWarning, ParserError

from fourslices.data.cells import HEAD_ROWS, MISSING, Places, Rows
from fourslices.errors import InputError, bad, option
from fourslices.files.text import encoding_of

MAX_ROWS = 20_000_000
MAX_LINE = 1_000_000
_BLOCK = 1 << 18
_FIRST_SHARE = 0.55
"""The first half is the longer, since the second thread must also skip over it."""
_PLAIN_ID = re.compile(r"0?|[1-9]\d{0,14}")
_RULE = re.compile(r"\s*|(?=.*---)[-+=:| ]*")
"""A line that is blank, or only ruled, as databases print them."""


class Delimited:
    """`head` holds the first rows, and after `read`, `tail` holds the last."""

    def __init__(self, path: Path, name: str, encoding: str | None, *, spaces: bool) -> None:
        self._path, self._name, self.separator = path, name, ""
        with path.open("rb") as file:
            self.encoding = encoding or encoding_of(file.read(16 * _BLOCK), name)
        start = next(self._blocks(), "")
        if re.match(r"\s*<(!doctype|html|\?xml|table)\b", start, re.IGNORECASE):
            raise InputError(f"{name} is a web page or XML. Open it in a spreadsheet program, and save it as .xlsx.")
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        lines = [line for line in start.split("\n", 300)[:300] if not (_RULE.fullmatch(line) or line[:2] == "# ")]
        self.separator, self._width = _separator(lines, spaces)
        self._pads_quotes = bool(re.search(f'[{self.separator}] +"', start))
        rows = ((line, cells) for line, cells in self._records() if not _RULE.fullmatch(" ".join(cells)))
        self.head = dict(islice(rows, HEAD_ROWS))
        self.tail: Rows = {}
        self._end = 0

    def read(self, start: int, width: int, columns: Places, ids: Places) -> pd.DataFrame:
        """The rows from line `start`, by line. Column `width` holds whatever lies beyond the header."""
        # IDs take less time and memory as numbers, so those that are not plain numbers are hashed.
        rows = [cells for line, cells in self.head.items() if line >= start]
        worded = [at for at in ids if not all(_PLAIN_ID.fullmatch(row[at]) for row in rows if row[at:])]
        middle = int(_FIRST_SHARE * self._path.stat().st_size / _BLOCK)
        # The quick pass has two halves, and reads plain IDs as numbers. But the cut may fall inside quotes, or a later
        # ID be no number. Then the safe pass reads the file in one piece, and hashes every ID.
        for hashed, cut in ((worded, middle), (ids, 0)):
            with suppress(ParserError):
                frame = self._parse(start, width, columns, ids, hashed, cut)
                if all(frame[at].dtype.kind == "i" for at in ids):
                    break
        else:
            raise self._stray_quote(max(line for line, _ in self._records()))
        lines: range | list[int] = range(start, self._end)
        # Where a quoted cell has several lines, only the csv module can number the rows.
        if len(lines) != len(frame):
            lines = [line for line, _ in self._records() if line >= start]
        if len(lines) != len(frame):
            raise InputError(f"{self._name} has quotes that do not pair up. Save it again from a spreadsheet program.")
        return frame.set_axis(lines)

    def _parse(self, start: int, width: int, columns: Places, ids: Places, hashed: Places, cut: int) -> pd.DataFrame:
        """Have pandas read the rows, in two halves that meet after `cut` blocks."""
        parse: Any = partial(
            pd.read_csv,
            sep=self.separator,
            usecols=[*columns, *ids],
            dtype=dict.fromkeys(columns, "category"),
            converters=dict.fromkeys(hashed, hash),
            dtype_backend="numpy_nullable",
            na_values=dict.fromkeys(ids, MISSING),
            keep_default_na=False,
            header=0,
            names=range(width + 1),
            skip_blank_lines=False,
            skipinitialspace=self._pads_quotes,
        )
        halves = islice(self._body(start), cut), islice(self._body(start), cut, None)
        # The first row sets the width, and the second stops pandas from taking a category such as 007 for a number.
        top = 2 * (self.separator.join(["NA"] * (width + 1)) + "\n")
        with ThreadPoolExecutor() as pool, warnings.catch_warnings(action="ignore", category=DtypeWarning):
            parts = [part[1:] for part in pool.map(parse, (_Stream(top, each) for each in halves))]
        frame: pd.DataFrame = pd.concat([part[[*ids]] for part in parts], ignore_index=True)
        for at in columns:
            frame[at] = union_categoricals([part[at] for part in parts])
        for at in hashed:
            frame[at] = frame[at].astype("Int64").mask(frame[at].isin(map(hash, MISSING)))
        return frame

    def _body(self, start: int) -> Iterator[str]:
        """The blocks from this line on, within the limit on rows. At the end, it sets `tail` and `_end`."""
        last, end = deque[str](maxlen=2), start
        for block in self._blocks(start):
            yield block
            last.append(block)
            # This is several times as quick as `block.count`.
            end += int(np.count_nonzero(np.frombuffer(block.encode(), np.uint8) == ord("\n")))
            if end - start > MAX_ROWS:
                raise InputError(f"{self._name} has over {MAX_ROWS:,} rows, which is the limit. Tally it first.")
        self._end = end
        lines = "".join(last).split("\n")[-50:-1]
        rows = (_cells(text.strip(" "), self.separator) for text in lines)
        self.tail = {line: cells for line, cells in enumerate(rows, end - len(lines)) if cells}

    def _blocks(self, start: int = 1) -> Iterator[str]:
        """The text from this line on, in blocks of whole lines."""
        try:
            with self._path.open(encoding=self.encoding) as file:
                deque(islice(file, start - 1), maxlen=0)
                while block := (file.read(_BLOCK) + file.readline(MAX_LINE + 1)).removeprefix("\ufeff"):
                    block += "" if block.endswith("\n") else "\n"
                    if len(block) - block.rfind("\n", 0, -1) - 2 > MAX_LINE:
                        raise InputError(
                            f"{self._name} has a line of over {MAX_LINE:,} characters, which is the limit."
                        )
                    yield _single_spaced(block) if self.separator == " " else block
        except LookupError:
            raise bad(option("encoding"), self.encoding, "give a name such as utf-8, cp1252 or cp1251.") from None
        except UnicodeError:
            raise InputError(
                f"{self._name} is not all in the encoding {self.encoding}. "
                f"Name the right one, as in {option('encoding', 'cp1252')}, or save it again as UTF-8."
            ) from None

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line and its cells. A quoted cell may have several lines, but none that is a whole row."""
        lines = chain.from_iterable(map(io.StringIO, self._blocks()))
        reader, line = csv.reader(lines, delimiter=self.separator, skipinitialspace=self._pads_quotes), 1
        # In prose, a space follows a comma.
        separators = re.compile(re.escape(self.separator) + ("" if self._pads_quotes else "(?! )"))
        try:
            for cells in reader:
                inner = (text for cell in cells for text in cell.rstrip("\n").split("\n")[1:])
                if reader.line_num > line and any(len(separators.findall(text)) + 1 >= self._width for text in inner):
                    raise self._stray_quote(line)
                yield line, [cell.strip() for cell in cells]
                line = reader.line_num + 1
        except csv.Error:
            raise self._stray_quote(line) from None

    def _stray_quote(self, line: int) -> InputError:
        return InputError(f"{self._name}, line {line}, has a quote that would swallow the rows below it. Delete it.")


class _Stream(io.TextIOBase):
    """Some first lines and then blocks of text, as a file for pandas."""

    def __init__(self, top: str, blocks: Iterator[str]) -> None:
        self._blocks = chain([top], blocks)

    def read(self, size: int | None = -1) -> str:
        return next(self._blocks, "")


def _single_spaced(text: str) -> str:
    return re.sub(r"(?m)^ | $|(?<=^#) ", "", re.sub(r"[ \t]+", " ", text))


def _separator(lines: list[str], spaces: bool) -> tuple[str, int]:
    """The mark that cuts the most lines into the same number of cells, and that number."""
    best, most = ("\t", 1), 0
    for mark in "\t;,|":
        widths = [width for line in lines if (width := len(_cells(line, mark))) > 1]
        if 2 * len(widths) >= len(lines) > 0 and widths.count(usual := max(multimode(widths))) > most:
            best, most = (mark, usual), widths.count(usual)
    if spaces and not most and len(lines) > 1:
        widths = [len(_cells(_single_spaced(line), " ")) for line in lines]
        if 2 * widths.count(mode(widths)) > len(lines) and 1 not in widths:
            return " ", mode(widths)
    return best


def _cells(line: str, mark: str) -> list[str]:
    return next(csv.reader([line], delimiter=mark))
