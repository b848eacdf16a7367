"""A table of text under a header: the one form that data files, batch tables, prior tables and rosters take."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from fourslices.data.cells import (
    HEAD_ROWS,
    UNSTORED,
    Integers,
    Mask,
    as_text,
    as_texts,
    header_key,
    is_missing,
    is_total,
    same,
)
from fourslices.data.delimited import Delimited
from fourslices.data.surroundings import notes_below
from fourslices.errors import InputError, listed, option
from fourslices.study import spelling

MAX_COLUMNS = 2_000
FEW = 12
"""A column with no more values than this may hold outcomes, and is shown in full."""


class InMemory:
    """Cells in a DataFrame that is indexed by line, to be read as a `Delimited` file's are."""

    separator = ""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame.set_axis(range(frame.shape[1]), axis=1)
        self.head, self.tail = (
            {line: cells for line, *cells in part.apply(as_texts).itertuples() if any(cells)}
            for part in (frame.head(HEAD_ROWS), frame.tail(50))
        )

    def read(self, start: int, width: int, columns: Collection[int], ids: Collection[int]) -> pd.DataFrame:
        return self._frame.loc[start:].reindex(columns=[*columns, *ids])


class Table:
    """The rows under a header, of which only the columns that are asked for are read.

    Columns go by their place, from 0. Call `load` before anything that needs more than the first rows.
    """

    def __init__(self, name: str, source: Delimited | InMemory, header: list[str], line: int = 0) -> None:
        """`line` is the header's, or 0 for a DataFrame."""
        if len(header) > MAX_COLUMNS:
            raise InputError(f"{name} has over {MAX_COLUMNS:,} columns, which is the limit. Keep those that matter.")
        self.name, self.source, self.header, self.line = name, source, header, line
        self.places = range(len(header))
        self.names = [text or str(at) for at, text in enumerate(header, 1)]
        """A column with no header goes by its number."""
        self.about = name
        """The file's name, with its sheet, or with its encoding if that is not Unicode."""
        self.hidden_rows: Collection[int] = ()
        self.left_out: dict[str, int] = {}
        """How many rows were dropped for each reason."""
        head = {at: cells for at, cells in source.head.items() if at > line}
        notes = self._notes(source.head)
        rows = [(cells + [""] * len(header))[: len(header)] for at, cells in head.items() if at not in notes]
        self.sample = pd.DataFrame(rows, columns=self.places, dtype=object)
        """The first rows, whether or not they are dropped later."""
        self.sampled = [[text for text in cells.unique() if not is_missing(text)] for _, cells in self.sample.items()]
        """The values, other than missing ones, that each column has in them."""
        self._start = min(head, default=line + 1)
        self._keys = list(map(header_key, self.names))

    def _notes(self, rows: dict[int, list[str]]) -> list[int]:
        return notes_below(rows, sum(map(bool, self.header))) if self.line else []

    def load(self, columns: Iterable[int], ids: Iterable[int] = (), *, notes: bool = True) -> None:
        """Read these columns, and these columns of IDs, in one pass. Leave out blank rows, and any `notes` below."""
        width, columns = len(self.header), set(columns)
        # It takes a column that is always filled to tell a blank row from one whose outcome is blank.
        if len(self.source.head) < HEAD_ROWS or not self.sample[[*columns, *ids]].all().any():
            columns = set(self.places)
        self._frame = self._read(columns | {width}, set(ids) - columns)
        filled = [self.where(at, bool) if at in columns | {width} else self._frame[at].notna() for at in self._frame]
        self.drop(~np.any(filled, axis=0), "")
        if notes:
            self.drop(self.rows.isin(self._notes(self.source.tail)), "of notes")
            # Google Analytics names its row of totals beyond the last column.
            self.drop(self.where(width, is_total), "of totals")
        fix = f"has more cells than the header. Put quotes around any value that holds {self.source.separator!r}."
        self.overlong = {line: f"line {line} {fix}" for line in self.rows[self.where(width, bool)]}
        """The complaint about each such line."""

    def load_more(self, columns: Iterable[int]) -> None:
        """Read these columns in one pass, where asking for each would take a pass of its own."""
        if more := set(columns) - set(self._frame):
            self._frame = self._frame.join(self._read(more, ()))

    def _read(self, columns: Collection[int], ids: Collection[int]) -> Any:
        frame = self.source.read(self._start, len(self.header), columns, ids)
        return pd.DataFrame({at: cells if at in ids else as_texts(cells) for at, cells in frame.items()}, frame.index)

    @property
    def rows(self) -> Any:
        """Each row's line number, as an index."""
        return self._frame.index

    def column(self, at: int) -> Any:
        """A column, as a Categorical of text."""
        self.load_more([at])
        cells = self._frame[at].array
        return cells if isinstance(cells, pd.Categorical) else as_texts(cells)

    def values(self, at: int) -> list[str]:
        """The distinct texts of a column, in the order that they first come."""
        return list(self.column(at).unique())

    def where(self, at: int, test: Callable[[str], object]) -> Mask:
        """The rows whose text passes the test, which is run once for each distinct text."""
        column = self.column(at)
        return np.asarray(np.array([bool(test(value)) for value in column.categories], bool).take(column.codes))

    def stored(self, at: int) -> Any:
        """A column that the answer rests on, which must have no formula without a value."""
        self.refuse(
            at, self.column(at) == UNSTORED, f"is {UNSTORED}. Open the file in a spreadsheet program, and save it."
        )
        return self.column(at)

    def ids(self, at: int) -> Any:
        """A column of IDs as a Series, without the rows that have none."""
        self.load_more([at])
        cells = self._frame[at]
        return cells[~self.where(at, is_missing)] if cells.dtype == "category" else cells.dropna()

    def find(self, header: str) -> int | None:
        if (times := self._keys.count(header_key(header))) > 1:
            raise InputError(f"{self.name} has {times} columns called {header!r}. Rename or remove all but one.")
        return self._keys.index(header_key(header)) if times else None

    def need(self, header: str, given_by: str) -> int:
        if (at := self.find(header)) is None:
            raise InputError(f"{given_by} names {header!r}, but the columns of {self.name} are {self.headers}.")
        return at

    @property
    def headers(self) -> str:
        return listed(self.names, most=30)

    def cell(self, line: object, at: int) -> str:
        """A cell's place, for a message."""
        return f"{self.name}, line {line}, column {self.names[at]!r},"

    def refuse(self, at: int, rows: Mask, complaint: str) -> None:
        """Complain of this column's cell in the first of these rows, if there are any."""
        if rows.any():
            raise InputError(f"{self.cell(self.rows[rows][0], at)} {complaint}")

    def require_whole_rows(self) -> None:
        if self.overlong:
            raise InputError(f"{self.name}, {self.overlong[min(self.overlong)]}")

    def drop(self, rows: Mask, why: str) -> None:
        if rows.any():
            self._frame = self._frame[~rows]
            self.left_out[why] = self.left_out.get(why, 0) + rows.sum()

    def keep(self, filters: Mapping[str, str]) -> None:
        """Drop the rows that do not have these values under these headers. Some rows must be left."""
        for header, value in filters.items():
            at = self.need(header, option("where"))
            if not (matches := self.stored(at).isin([text for text in self.values(at) if same(text, value)])).any():
                raise InputError(f"{option('where')} leaves no rows: {header!r} holds {listed(self.values(at))}.")
            self.drop(~matches, "that the filter excludes")
        if self.rows.empty:
            raise InputError(f"{self.name} has no rows to count. {self.what_was_left_out()}")

    def what_was_left_out(self) -> str:
        reasons = ", ".join(f"{rows:,} {why}" for why, rows in self.left_out.items() if why) or "none"
        hidden = self.hidden_rows and self.rows.isin(self.hidden_rows).sum()
        remark = f" Rows hidden in the sheet, as by a filter, are read too: {hidden:,}." if hidden else ""
        return f"Rows left out: {reasons}.{remark}"

    def count_reader(self, columns: Iterable[int]) -> Callable[[str, str], int]:
        """A function that reads a named cell of these columns, by the decimal mark that they show between them."""
        texts = [text for at in columns for text in self.values(at) if not text.isdigit()]
        mark = spelling.decimal_mark(
            text for text in texts if all(map(float.is_integer, spelling.readings(text).values()))
        )
        # Files with semicolons come from places where 2.216 is a whole number, and 14,000 may be 14.
        grouped = {found[1] for text in texts if (found := re.fullmatch(r"\d{1,3}([.,])(?!000)\d{3}", text))}
        is_unsettled = not mark and self.source.separator == ";"

        def read(name: str, text: str) -> int:
            if is_unsettled and not grouped and re.fullmatch(r"\d{1,3},000", text):
                spelling.number(name, text, None)
            return min(spelling.count(name, text, "," if is_unsettled and grouped == {"."} else mark), 10**11)

        return read

    def counts(self, columns: Collection[int], blank: str = "") -> list[Integers]:
        """The whole numbers in these columns. An empty cell is read as `blank`."""
        read, found = self.count_reader(columns), list[Integers]()
        for at in columns:
            firsts = pd.Series(self.stored(at), self.rows).drop_duplicates()
            numbers = {text: read(self.cell(line, at), text or blank) for line, text in firsts.items()}
            found.append(np.asarray(self.column(at).map(numbers, None), np.int64))
        return found


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """A DataFrame as a table, whose rows are numbered from 1."""
    if any(frame.index.names) or (len(frame) and isinstance(frame.index[0], str)):
        frame = frame.reset_index(allow_duplicates=True)
    return Table(name, InMemory(frame.set_axis(range(1, len(frame) + 1))), list(map(as_text, frame.columns)))
