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
    is_whole,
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
        self.names = [text or "column " * (str(at) in header) + str(at) for at, text in enumerate(header, 1)]
        """A column with no header goes by its number."""
        self.about = name
        """The file's name, with its sheet, or with its encoding if that is not Unicode."""
        self.hidden_rows: Collection[int] = ()
        self.left_out: dict[str, int] = {}
        """How many rows were dropped for each reason."""
        self.faults: dict[int, str] | None = None
        """What is wrong on each line. Only a batch sets this: without it, the first fault refuses the whole table."""
        head = {at: cells for at, cells in source.head.items() if at > line}
        notes = self._notes(source.head)
        rows = [(cells + [""] * len(header))[: len(header)] for at, cells in head.items() if at not in notes]
        self.sample = pd.DataFrame(rows, columns=self.places, dtype=object)
        """The first rows, which are known before `load`, whether or not they are dropped later."""
        self.sampled = [[text for text in cells.unique() if not is_missing(text)] for _, cells in self.sample.items()]
        """The values, other than missing ones, that each column has in them."""
        self._start = min(head, default=line + 1)
        self._keys = list(map(header_key, self.names))

    def _notes(self, rows: dict[int, list[str]]) -> list[int]:
        return notes_below(rows, sum(map(bool, self.header))) if self.line else []

    def load(self, columns: Iterable[int], ids: Iterable[int] = (), *, notes: bool = True) -> None:
        """Read these columns, and these columns of IDs, in one pass. Leave out blank rows, and any `notes` below."""
        beyond, columns = len(self.header), set(columns)
        # It takes a column that is always filled to tell a blank row from one whose outcome is blank.
        if len(self.source.head) < HEAD_ROWS or not self.sample[[*columns, *ids]].all().any():
            columns = set(self.places)
        self._frame = self._read(columns | {beyond}, set(ids) - columns)
        blank = [cells == "" if cells.dtype == "category" else cells.isna() for _, cells in self._frame.items()]
        self.drop(np.all(blank, axis=0), "")
        if notes:
            self.drop(self.rows.isin(self._notes(self.source.tail)), "of notes")
            self.drop(self.where(beyond, is_total), "of totals")
        self.refuse(
            self.column(beyond) != "",
            f"the row has more cells than the header. Put quotes around any value with {self.source.separator!r}.",
        )

    def _read(self, columns: Collection[int], ids: Collection[int] = ()) -> Any:
        frame = self.source.read(self._start, len(self.header), columns, ids)
        return pd.DataFrame({at: cells if at in ids else as_texts(cells) for at, cells in frame.items()}, frame.index)

    def _cells(self, at: int) -> Any:
        """A column as a Series. If that takes another pass, it brings the others that a question may show."""
        if at not in self._frame:
            few = {at for at in self.places if len(self.sampled[at]) <= FEW}
            self._frame = self._frame.join(self._read({at, *few} - set(self._frame)))
        return self._frame[at]

    @property
    def rows(self) -> Any:
        """Each row's line number, as an index."""
        return self._frame.index

    def column(self, at: int) -> Any:
        """A column, as a Categorical of text."""
        cells = self._cells(at).array
        return cells if isinstance(cells, pd.Categorical) else as_texts(cells)

    def values(self, at: int) -> list[str]:
        """The distinct texts of a column, in the order that they first come."""
        return list(self.column(at).unique())

    def where(self, at: int, test: Callable[[str], object]) -> Any:
        """The rows whose text passes the test, which is run once for each distinct text."""
        column = self.column(at)
        return np.array([bool(test(text)) for text in column.categories], bool).take(column.codes)

    def stored(self, at: int) -> Any:
        """A column that the answer rests on, which must have no formula without a value."""
        fix = "Open the file in a spreadsheet program, and save it."
        self.refuse(self.column(at) == UNSTORED, f"column {self.names[at]!r} is {UNSTORED}. {fix}")
        return self.column(at)

    def ids(self, at: int) -> Any:
        """A column of IDs as a Series, without the rows that have none."""
        cells = self._cells(at)
        return cells.dropna() if cells.dtype.kind == "i" else cells[~self.where(at, is_missing)].astype(str)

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

    def refuse(self, rows: Any, complaint: str) -> None:
        """Complain of the first of these rows, or in a batch, note the fault of each."""
        for line in self.rows[rows]:
            if self.faults is None:
                raise InputError(f"{self.name}, line {line}, {complaint}")
            self.faults.setdefault(line, complaint)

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
        self.require_rows()

    def require_rows(self) -> None:
        if self.rows.empty:
            raise InputError(f"{self.name} has no rows to count. {self.what_was_left_out()}")

    def what_was_left_out(self) -> str:
        reasons = ", ".join(f"{rows:,} {why}" for why, rows in self.left_out.items() if why) or "none"
        hidden = self.hidden_rows and self.rows.isin(self.hidden_rows).sum()
        remark = f" Rows hidden in the sheet, as by a filter, are read too: {hidden:,}." if hidden else ""
        return f"Rows left out: {reasons}.{remark}"

    def numbers(self, at: int, read: Callable[[str, str], float]) -> Any:
        """A column as an array of numbers. `read` takes the column's name and a text, as `spelling.number` does."""
        numbers = dict.fromkeys(self.stored(at).unique(), 0.0)
        for text in numbers:
            try:
                numbers[text] = read(f"column {self.names[at]!r}", text)
            except InputError as error:
                self.refuse(self.column(at) == text, str(error))
        return np.asarray(self.column(at).map(numbers, None), float)

    def counts(self, columns: Collection[int], blank: str = "") -> list[Integers]:
        """The whole numbers in these columns, by the decimal mark that they show. An empty cell is read as `blank`."""
        texts = [text for at in columns for text in self.values(at)]
        mark = spelling.decimal_mark(filter(is_whole, texts))
        # Files with semicolons come from places where 2.216 is a whole number, and 14,000 may be 14.
        grouped = {found[1] for text in texts if (found := re.fullmatch(r"\d{1,3}([.,])(?!000)\d{3}", text))}
        is_unsettled = not mark and self.source.separator == ";"

        def read(name: str, text: str) -> int:
            if is_unsettled and not grouped and re.fullmatch(r"\d{1,3},000", text):
                spelling.number(name, text, None)
            return min(spelling.count(name, text or blank, "," if is_unsettled and grouped == {"."} else mark), 10**11)

        return [self.numbers(at, read).astype(np.int64) for at in columns]


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """A DataFrame as a table, whose rows are numbered from 1."""
    if any(frame.index.names) or (len(frame) and isinstance(frame.index[0], str)):
        frame = frame.reset_index(allow_duplicates=True)
    return Table(name, InMemory(frame.set_axis(range(1, len(frame) + 1))), list(map(as_text, frame.columns)))
