"""The one reader of tables: data files, batch tables, prior tables and rosters."""

import io
import re
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from fourslices.data import delimited
from fourslices.data.cells import UNSTORED, Body, Column, Integers, Mask, Rows, is_missing, is_total, same
from fourslices.data.cells import plain as plain
from fourslices.data.surroundings import find_header, header_key, notes_below
from fourslices.errors import InputError, listed
from fourslices.files.sizes import file_size
from fourslices.study import spelling

MAX_COLUMNS = 2_000
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CALCULATE = "Open the file in a spreadsheet program, and save it."


class Source(Protocol):
    head: Rows

    def body(self, top: int, width: int, columns: Collection[int], ids: Collection[int]) -> Body: ...


class Table:
    """Columns of text under a header, without the blank rows. A column is read when it is first asked for."""

    def __init__(self, name: str, source: Source, header: list[str], line: int) -> None:
        self.name, self.header, self.line = name, header, line
        self.about = name
        """The file's name, with its sheet, or with its encoding if that is not Unicode."""
        self.separator = ""
        self.hidden_rows: Collection[int] = ()
        self.left_out: dict[str, int] = {}
        """How many rows were dropped for each reason."""
        self.sample = {at: cells + [""] * (len(header) - len(cells)) for at, cells in source.head.items() if at > line}
        """The first rows, by line, whether or not they have been dropped."""
        self._source = source
        self._body: Body | None = None
        self._kept: Mask | None = None
        self._columns: dict[int, Column] = {}

    def load(self, columns: Iterable[int] = (), ids: Iterable[int] = ()) -> Body:
        """Read these columns in one pass, where asking for each would take a pass of its own."""
        body = self._body
        columns = [at for at in set(columns) if not body or at not in body.columns]
        ids = [at for at in set(ids) if not body or (at not in body.keys and at not in body.columns)]
        if body is None:
            body = self._body = self._source.body(self.line, len(self.header), columns, ids)
        elif columns or ids:
            more = self._source.body(self.line, len(self.header), columns, ids)
            body.columns |= more.columns
            body.keys |= more.keys
        return body

    @property
    def rows(self) -> Integers:
        """Each row's line number."""
        return self.load().lines if self._kept is None else self.load().lines[self._kept]

    @property
    def above(self) -> list[list[str]]:
        """The lines that were passed over as a title."""
        return [self._source.head.get(line, []) for line in range(1, self.line)]

    def column(self, at: int) -> Column:
        if at not in self._columns:
            column = self.load([at]).columns[at]
            self._columns[at] = column if self._kept is None else column.only(self._kept)
        return self._columns[at]

    def keys(self, at: int) -> Integers:
        """A number for each row, alike where the text is alike, and 0 where it is missing."""
        if (keys := self.load(ids=[at]).keys.get(at)) is not None:
            return keys if self._kept is None else keys[self._kept]
        column = self.stored(at)
        return np.where(column.where(is_missing), 0, column.codes.astype(np.int64) + 1)

    def stored(self, at: int) -> Column:
        """A column that the answer rests on, which must have no formula without a value."""
        column = self.column(at)
        if UNSTORED in column.values:
            raise InputError(f"{self.first(at, UNSTORED.__eq__)} is {UNSTORED}. {_CALCULATE}")
        return column

    @cached_property
    def sampled(self) -> list[set[str]]:
        """The values, other than missing ones, that each column has in the first rows."""
        columns = ({cells[at] for cells in self.sample.values()} for at in range(len(self.header)))
        return [{value for value in values if not is_missing(value)} for values in columns]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, name in enumerate(self.header):
            places.setdefault(header_key(name), []).append(at)
        return places

    def find(self, header: str) -> int | None:
        found = self._places.get(header_key(header), []) if header else []
        if len(found) > 1:
            raise InputError(f"{self.name} has {len(found)} columns called {header!r}. Rename or remove all but one.")
        return found[0] if found else None

    def need(self, header: str, option: str) -> int:
        """A column with no header goes by its number."""
        at = self.find(header)
        if at is None and header in [str(place) for place, name in enumerate(self.header, 1) if not name]:
            return int(header) - 1
        if at is None:
            raise InputError(f"{option} names {header!r}, but the columns of {self.name} are {self.headers}.")
        return at

    @property
    def headers(self) -> str:
        return listed(filter(None, self.header), most=30)

    def cell(self, line: object, at: int) -> str:
        return f"{self.name}, line {line}, column {self.header[at] or at + 1!r},"

    def first(self, at: int, test: Callable[[str], object]) -> str:
        """The first cell of the column that passes the test, for a message."""
        return self.cell(self.rows[self.column(at).where(test).argmax()], at)

    def drop(self, rows: Mask, why: str) -> None:
        if rows.any():
            self._kept = np.ones(len(rows), bool) if self._kept is None else self._kept
            self._kept[self._kept] = ~rows
            self._columns.clear()
            self.left_out[why] = self.left_out.get(why, 0) + int(rows.sum())

    def drop_notes(self) -> None:
        """Also a rule under the header, and a total named beyond the last column, as Google Analytics writes it."""
        body = self.load()
        notes = notes_below(body.tail, sum(map(bool, self.header)))
        if re.fullmatch(r"[-+=:| ]{6,}", "".join(self.sample.get(self.line + 1, ()))):
            notes.append(self.line + 1)
        totals = [line for line, cells in body.overlong.items() if is_total(cells[-1])]
        for lines, why in ((notes, "of notes"), (totals, "of totals")):
            if lines:
                self.drop(np.isin(self.rows, lines), why)
            for line in lines:
                body.overlong.pop(line, None)

    def keep(self, where: Mapping[str, str]) -> None:
        for header, value in where.items():
            column = self.stored(self.need(header, "--where"))
            matches = column.where(lambda text, value=value: same(text, value))  # type: ignore[misc]
            if not matches.any():
                raise InputError(f"--where leaves no rows: {header!r} holds {listed(column.values)}, not {value!r}.")
            self.drop(~matches, "that the filter excludes")

    @property
    def overlong(self) -> dict[int, str]:
        """The complaint about each line that has more cells than the header."""
        fix = f"has more cells than the header. Put quotes around any value that holds {self.separator!r}."
        return {line: f"line {line} {fix}" for line in self.load().overlong}

    def require_whole_rows(self) -> None:
        if stray := self.load().stray_quotes:
            raise InputError(
                f"{self.name}, line {stray[0]}, has a quote that would swallow the rows below it. Delete the quote."
            )
        if overlong := self.overlong:
            raise InputError(f"{self.name}, {overlong[min(overlong)]}")

    def count_reader(self, columns: Iterable[int]) -> Callable[[str, str], int]:
        """Reads a named cell of these columns, by the decimal mark that they show between them."""
        texts = {text for at in columns for text in self.column(at).values if not text.isdigit()}
        whole = [text for text in texts if all(value.is_integer() for value in spelling.readings(text).values())]
        mark = spelling.decimal_mark(whole)
        # Files with semicolons come from places where 2.216 is a whole number, and 14,000 may be 14.
        grouped = {found[1] for text in texts if (found := re.fullmatch(r"\d{1,3}([.,])(?!000)\d{3}", text))}
        is_unsettled = not mark and self.separator == ";"

        def read(name: str, text: str) -> int:
            if text == UNSTORED:
                raise InputError(f"{name} is {UNSTORED}. {_CALCULATE}")
            if is_unsettled and not grouped and re.fullmatch(r"\d{1,3},000", text):
                spelling.number(name, text, None)
            return min(spelling.count(name, text, "," if is_unsettled and grouped == {"."} else mark), 10**11)

        return read

    def counts(self, *columns: int, rows: Mask) -> list[Integers]:
        """The whole numbers in these columns of these rows."""
        read, lines = self.count_reader(columns), self.rows[rows]
        found: list[Integers] = []
        for at in columns:
            column = self.column(at).only(rows)
            firsts = np.full(len(column.values), lines.max(initial=0))
            np.minimum.at(firsts, column.codes, lines)
            numbers = [read(self.cell(line, at), text) for line, text in zip(firsts, column.values, strict=True)]
            found.append(np.array(numbers, np.int64)[column.codes])
        return found


def open_table(
    path: Path, known: Collection[str] = (), sheet: str | None = None, encoding: str | None = None, spaces: bool = True
) -> Table:
    """Find the header, and read no more. `known` lists headers to expect, which tells it from a title above it.

    The file's contents say what kind it is, whatever its name. `-` is standard input.
    """
    if str(path) == "-":
        name, data = "standard input", sys.stdin.buffer.read(delimited.MAX_BYTES + 1)
        if data.startswith(_WORKBOOK_STARTS):
            raise InputError("standard input is a workbook, and only text can be piped. Give the file's name.")
    else:
        file_size(path, delimited.MAX_BYTES)
        with path.open("rb") as file:
            name, data = path.name, file.read(4)
    if not data:
        raise InputError(f"{name} is empty.")
    if data.startswith(_WORKBOOK_STARTS):
        from fourslices.data.sheets import read_sheet

        if encoding:
            raise InputError(f"{name} is a workbook, so leave out --encoding: it is for text files.")
        cells = read_sheet(path, sheet)
        table = _under_header(name, cells, known)
        table.about, table.hidden_rows = f"{name} (sheet {cells.name!r})", cells.hidden_rows
        return table
    if sheet is not None:
        raise InputError(f"{name} is text and has no sheets, so leave out --sheet.")
    reopen = (lambda: io.BytesIO(data)) if str(path) == "-" else (lambda: path.open("rb"))
    text = delimited.Delimited(name, reopen, encoding, spaces=spaces)
    table = _under_header(name, text, known)
    table.separator = text.separator
    if not text.encoding.lower().startswith(("utf", "ascii")):
        table.about = f"{name} (in the encoding {text.encoding})"
    return table


def _under_header(name: str, source: Source, known: Collection[str]) -> Table:
    if not source.head:
        raise InputError(f"{name} is empty.")
    line, header = find_header(source.head, {header_key(each) for each in known})
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns, which is the limit. Keep only those that matter.")
    return Table(name, source, header, line)


def read_table(
    path: Path, known: Collection[str] = (), *, sheet: str | None = None, encoding: str | None = None
) -> Table:
    """A list, such as a roster, in which a space separates nothing and no row is a note."""
    table = open_table(path, known, sheet, encoding, spaces=False)
    table.require_whole_rows()
    return table
