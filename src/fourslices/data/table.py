"""A table of text under a header: the one form that data files, batch tables, prior tables and rosters take."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from fourslices.data.cells import (
    HEAD_ROWS,
    UNSTORED,
    Chosen,
    Integers,
    Mask,
    Places,
    Rows,
    as_text,
    as_texts,
    header_key,
    is_missing,
    is_total,
    is_whole,
    same,
    without_percentage,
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

    def read(self, start: int, width: int, columns: Places, ids: Places) -> pd.DataFrame:
        return self._frame.loc[start:].reindex(columns=[*columns, *ids])


class Column:
    """One column of a table. Its first rows are known at once, and its `cells` after the table's `load`."""

    def __init__(self, table: "Table", place: int, header: str, head: list[str]) -> None:
        self.table, self.place, self.header = table, place, header
        self.name = header or "column " * (f"{place + 1}" in table.header) + f"{place + 1}"
        """With no header, it goes by its number."""
        self.head = head
        """Its texts in the first rows, whether or not those are dropped later."""
        self.seen = [text for text in dict.fromkeys(head) if not is_missing(text)]
        """The values among them, other than missing ones."""
        self.has_few = len(self.seen) <= FEW
        self.key = header_key(self.name)

    def __repr__(self) -> str:
        return repr(self.name)

    @property
    def is_whole(self) -> bool:
        """Whether its first rows hold whole numbers, and nothing else."""
        return bool(self.seen) and all(map(is_whole, self.seen))

    @property
    def cells(self) -> Any:
        """Its texts in the rows that are left, as a Categorical."""
        cells = self.table.series(self)
        return (cells if cells.dtype == "category" else as_texts(cells)).array

    @property
    def values(self) -> list[str]:
        """Its distinct texts, in the order that they first come."""
        return self.cells.unique().tolist()  # type: ignore[no-any-return]

    def where(self, test: Callable[[str], object]) -> Any:
        """The rows whose text passes the test, which is run once for each distinct text."""
        cells = self.cells
        return np.array([bool(test(text)) for text in cells.categories], bool).take(cells.codes)

    def stored(self) -> Any:
        """The cells of a column that the answer rests on, which must have no formula without a value."""
        fix = "Open the file in a spreadsheet program, and save it."
        self.table.refuse(self.cells == UNSTORED, f"column {self} is {UNSTORED}. {fix}")
        return self.cells

    def ids(self) -> Any:
        """Its IDs as a Series, without the rows that have none."""
        cells = self.table.series(self)
        return cells.dropna() if cells.dtype.kind == "i" else cells[~self.where(is_missing)].astype(str)

    def numbers(self, read: Callable[[str, str], float]) -> Any:
        """Its cells as an array of numbers. `read` takes a field's name and a text, as `spelling.number` does."""
        numbers = dict.fromkeys(self.stored().unique(), 0.0)
        for text in numbers:
            try:
                numbers[text] = read(f"column {self}", text)
            except InputError as error:
                self.table.refuse(self.cells == text, str(error))
        return np.asarray(self.cells.map(numbers, None), float)


class Table:
    """The rows under a header, of which only the columns that are asked for are read."""

    def __init__(self, name: str, source: Delimited | InMemory, header: list[str], line: int = 0) -> None:
        """`name` is the file's, with any sheet or unusual encoding. `line` is the header's, or 0 for a DataFrame."""
        if len(header) > MAX_COLUMNS:
            raise InputError(f"{name} has over {MAX_COLUMNS:,} columns, which is the limit. Keep those that matter.")
        self.name, self.source, self.header, self.line = name, source, header, line
        self.hidden_rows: Collection[int] = ()
        self.left_out = Counter[str]()
        """How many rows were dropped for each reason."""
        self.faults: dict[int, str] | None = None
        """What is wrong on each line. Only a batch sets this: without it, the first fault refuses the whole table."""
        self._start = min(filter(line.__lt__, source.head), default=line + 1)
        notes = self._notes(source.head)
        head = [cells + [""] * len(header) for at, cells in source.head.items() if at > line and at not in notes]
        self.height = len(head)
        """How many first rows there are. That is the whole table's height only if it is short."""
        # The last column holds whatever lies beyond the header.
        *self.columns, self._beyond = (
            Column(self, at, text, [row[at] for row in head]) for at, text in enumerate([*header, ""])
        )

    def _notes(self, rows: Rows) -> list[int]:
        return notes_below(rows, sum(map(bool, self.header))) if self.line else []

    def load(self, columns: Collection[Column], ids: Collection[Column] = (), *, notes: bool = True) -> None:
        """Read these columns, and these columns of IDs, in one pass. Leave out blank rows, and any `notes` below."""
        # It takes a column that is always filled to tell a blank row from one whose outcome is blank.
        if len(self.source.head) < HEAD_ROWS or not any(all(each.head) for each in (*columns, *ids)):
            columns = self.columns
        texts = {each.place for each in (*columns, self._beyond)}
        self._frame = self._read(texts, {each.place for each in ids} - texts)
        blank = [cells == "" if cells.dtype == "category" else cells.isna() for _, cells in self._frame.items()]
        self.drop(np.all(blank, axis=0), "")
        if notes:
            self.drop(self.rows.isin(self._notes(self.source.tail)), "of notes")
            self.drop(self._beyond.where(is_total), "of totals")
        self.refuse(
            self._beyond.cells != "",
            f"the row has more cells than the header. Put quotes around any value with {self.source.separator!r}.",
        )

    def _read(self, texts: Places, ids: Places = ()) -> Any:
        frame = self.source.read(self._start, len(self.header), texts, ids)
        for at in texts:
            frame[at] = as_texts(frame[at])
        return frame

    def series(self, column: Column) -> Any:
        """A column as it was read. If that takes another pass, it brings the others that a question may show."""
        if column.place not in self._frame:
            wanted = {each.place for each in self.columns if each.has_few or each is column}
            self._frame = self._frame.join(self._read(wanted.difference(self._frame)))
        return self._frame[column.place]

    def replace(self, column: Column, cells: Any) -> None:
        self._frame[column.place] = as_texts(cells)

    @property
    def rows(self) -> Any:
        """Each row's line number, as an index."""
        return self._frame.index

    def lines(self, columns: Iterable[Column]) -> Iterator[tuple[Any, ...]]:
        """Each row's line number, and then its texts in these columns."""
        return zip(self.rows, *(each.cells.tolist() for each in columns), strict=True)

    def find(self, header: str) -> Column | None:
        key = header_key(header)
        found = [each for each in self.columns if each.key == key]
        if found[1:]:
            raise InputError(f"{self.name} has {len(found)} columns called {header!r}. Rename or remove all but one.")
        return next(iter(found), None)

    def need(self, header: str, given_by: str) -> Column:
        if column := self.find(header):
            return column
        raise InputError(f"{given_by} names {header!r}, but the columns of {self.name} are {listed(self.columns, 30)}.")

    def refuse(self, rows: Any, complaint: str) -> None:
        """Complain of the first of these rows, or in a batch, note the fault of each."""
        for line in self.rows[rows]:
            if self.faults is None:
                raise InputError(f"{self.name}, line {line}, {complaint}")
            self.faults.setdefault(line, complaint)

    def drop(self, rows: Mask, why: str) -> None:
        if rows.any():
            self._frame = self._frame[~rows]
            self.left_out[why] += rows.sum()

    def keep(self, filters: Chosen) -> None:
        """Drop the rows that do not have these values under these headers. Some rows must be left."""
        for header, value in filters.items():
            column = self.need(header, option("where"))
            if not (matches := column.stored().isin([text for text in column.values if same(text, value)])).any():
                raise InputError(f"{option('where')} leaves no rows: {header!r} holds {listed(column.values)}.")
            self.drop(~matches, "that the filter excludes")
        self.require_rows()

    def require_rows(self) -> None:
        if self.rows.empty:
            raise InputError(f"{self.name} has no rows to count. {self.what_was_left_out()}")

    def what_was_left_out(self) -> str:
        reasons = ", ".join(f"{rows:,} {why}" for why, rows in self.left_out.items() if why and rows) or "none"
        hidden = self.hidden_rows and self.rows.isin(self.hidden_rows).sum()
        remark = f" Rows hidden in the sheet, as by a filter, are read too: {hidden:,}." if hidden else ""
        return f"Rows left out: {reasons}.{remark}"

    def counts(self, columns: Collection[Column], blank: str = "") -> list[Integers]:
        """The whole numbers in these columns, by the decimal mark that they show. An empty cell is read as `blank`."""
        texts = [text for each in columns for text in each.values if not text.isdecimal()]
        mark = spelling.decimal_mark(filter(is_whole, texts))
        # Files with semicolons come from places where 2.216 is a whole number, and 14,000 may be 14.
        grouped = {found[1] for text in texts if (found := re.fullmatch(r"\d{1,3}([.,])(?!000)\d{3}", text))}
        is_unsettled = not mark and self.source.separator == ";"
        if is_unsettled and grouped == {"."}:
            mark = ","

        def read(name: str, text: str) -> int:
            if is_unsettled and not grouped and re.fullmatch(r"\d{1,3},000", text):
                spelling.number(name, text, None)
            return min(spelling.count(name, without_percentage(text) or blank, mark), 10**11)

        return [each.numbers(read).astype(np.int64) for each in columns]


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """A DataFrame as a table, whose rows are numbered from 1."""
    if any(frame.index.names) or (len(frame) and isinstance(frame.index[0], str)):
        frame = frame.reset_index(allow_duplicates=True)
    return Table(name, InMemory(frame.set_axis(range(1, len(frame) + 1))), list(map(as_text, frame.columns)))
