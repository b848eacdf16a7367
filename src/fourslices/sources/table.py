"""The one reader of tables: data files, batch tables, prior tables and rosters."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fourslices.errors import InputError, listed
from fourslices.sources.sizes import file_size, opening_spreadsheet
from fourslices.sources.text import encoding_of
from fourslices.study import spelling

MAX_ROWS = 20_000_000
MAX_BYTES = 2_000_000_000
MAX_COLUMNS = 2_000
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_SAMPLE = 2_000


def plain(text: str) -> str:
    """A header or a value, without the differences that people do not mean."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", text).strip().casefold())


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.15g}"
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


class Table:
    """Columns of text under a header, indexed by line number, without the blank rows.

    Columns are categorical, so work on a million rows is done once for each distinct value.
    """

    def __init__(
        self, name: str, header: list[str], line: int, fetch: Callable[[int], "pd.Series[Any]"], rows: "pd.Index[Any]"
    ) -> None:
        self.name, self.header, self.line, self.rows = name, header, line, rows
        self.semicolons = False
        self.about = name
        """The file's name, with its sheet, or with its encoding if that is not Unicode."""
        self.overlong: dict[int, str] = {}
        """The complaint about each line that has more cells than the header."""
        self.above: list[list[str]] = []
        """The lines that were passed over as a title."""
        self.varied: set[int] = set()
        """Columns with too many values to be a group or an outcome. They are read only when asked for."""
        self._fetch = fetch
        self._columns: dict[int, pd.Series[Any]] = {}

    def column(self, at: int) -> "pd.Series[Any]":
        if at not in self._columns:
            self._columns[at] = _as_categories(self._fetch(at))
        column = self._columns[at]
        return column if len(column) == len(self.rows) else column.loc[self.rows].cat.remove_unused_categories()

    def find(self, header: str) -> int | None:
        found = [at for at, name in enumerate(self.header) if name and plain(name) == plain(header)]
        if len(found) > 1:
            raise InputError(f"{self.name} has {len(found)} columns called {header!r}. Rename or remove all but one.")
        return found[0] if found else None

    def need(self, header: str, option: str) -> int:
        if (at := self.find(header)) is None:
            raise InputError(f"{option} names {header!r}, but the columns of {self.name} are {self.headers}.")
        return at

    @property
    def headers(self) -> str:
        return listed(filter(None, self.header), most=30)

    def cell(self, line: object, at: int) -> str:
        return f"{self.name}, line {line}, column {self.header[at] or at + 1!r},"

    def decimal_mark(self, columns: Iterable[int]) -> str | None:
        """The mark that these columns of counts show. A cell that is no count shows nothing."""
        cells = {text: at for at in columns for text in self.column(at).cat.categories if not text.isdigit()}
        mark = spelling.decimal_mark(
            text for text in cells if all(value.is_integer() for value in spelling.readings(text).values())
        )
        if mark or not self.semicolons:
            return mark
        # Files with semicolons come from places where 2.216 is a whole number, and 14,000 may be 14.
        grouped = {found[1] for text in cells if (found := re.fullmatch(r"\d{1,3}([.,])(?!000)\d{3}", text))}
        if not grouped and (text := next((text for text in cells if re.fullmatch(r"\d{1,3},000", text)), None)):
            spelling.number(self.cell(self.column(cells[text]).eq(text).idxmax(), cells[text]), text, None)
        return "," if grouped == {"."} else None

    def counts(self, at: int, mark: str | None) -> "pd.Series[int]":
        column = self.column(at)
        firsts = column.drop_duplicates()
        numbers = {text: min(spelling.count(self.cell(line, at), text, mark), 10**11) for line, text in firsts.items()}
        return column.map(numbers).astype("int64")

    def keep(self, where: Mapping[str, str]) -> int:
        """Drop the rows that do not match, and say how many those were."""
        before = len(self.rows)
        for header, value in where.items():
            column = self.column(self.need(header, "--where"))
            matches = column.isin([text for text in column.cat.categories if same(text, value)])
            if not matches.any():
                raise InputError(
                    f"--where {header}={value} leaves no rows: that column holds {listed(column.unique())}."
                )
            self.rows = self.rows[matches.to_numpy()]
        return before - len(self.rows)


def same(first: str, second: str) -> bool:
    return fold(first) == fold(second)


def fold(value: str) -> str:
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", plain(value))


def _as_categories(column: "pd.Series[Any]") -> "pd.Series[Any]":
    old, values = pd.factorize(column)
    # A missing value has the code -1, which picks the empty text at the end.
    codes, texts = pd.factorize(np.array([*map(as_text, values), *[""] * bool(old.min(initial=0) < 0)], object))
    changed = pd.Categorical.from_codes(codes.astype(np.int32)[old], pd.Index(texts, dtype=object), validate=False)
    return pd.Series(changed, column.index)


def from_frame(frame: pd.DataFrame) -> Table:
    if any(frame.index.names) or (len(frame) and isinstance(frame.index[0], str)):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    rows = frame.index[frame.notna().any(axis=1).to_numpy()]
    return Table("the DataFrame", [as_text(name) for name in frame.columns], 0, lambda at: frame.iloc[:, at], rows)


def read_table(
    path: Path,
    known: Collection[str] = (),
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    keep_overlong: bool = False,
) -> Table:
    """`known` lists headers to expect, which helps to tell the header from a title above it."""
    if not file_size(path, MAX_BYTES):
        raise InputError(f"{path} is empty.")
    wanted = {plain(name) for name in known}
    table = (
        _read_sheet(path, wanted, sheet) if path.suffix.lower() in SPREADSHEETS else _read_text(path, wanted, encoding)
    )
    if table.overlong and not keep_overlong:
        raise InputError(f"{path}, {table.overlong[min(table.overlong)]}")
    return table


def _read_sheets(path: Path) -> dict[str, pd.DataFrame]:
    with opening_spreadsheet(path), warnings.catch_warnings(action="ignore"):
        return pd.read_excel(path, None, header=None, dtype=object, engine="calamine", na_filter=False)


def _read_sheet(path: Path, known: set[str], chosen: str | None) -> Table:
    found = []
    for name, sheet in _read_sheets(path).items():
        sample = [[as_text(value) for value in row] for row in sheet.head(100).to_numpy().tolist()]
        if any(map(any, sample)) and chosen in (None, name):
            top = _header_row(path, sample, known)
            found.append(
                (
                    len(known.intersection(map(plain, sample[top]))),
                    len(sheet) > top + 1 and sum(map(bool, sample[top])) > 1,
                    name,
                    sheet,
                    sample,
                    top,
                )
            )
    if not found:
        raise InputError(f"{path} is empty.")
    best = [each for each in found if each[:2] == max(each[:2] for each in found)]
    if len(best) > 1:
        raise InputError(
            f"{path} has tables on several sheets ({listed(each[2] for each in best)}). Save the one to read by itself."
        )
    *_, sheet, sample, top = best[0]
    body = sheet.iloc[top + 1 :].map(as_text).set_axis(pd.RangeIndex(top + 2, len(sheet) + 1))
    return Table(
        path.name, sample[top], top + 1, lambda at: body.iloc[:, at], body.index[(body != "").any(axis=1).to_numpy()]
    )


def _read_text(path: Path, known: set[str], encoding: str | None) -> Table:
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or an archive, not text. Give it its own ending, such as .xlsx.")
    if len(data) > MAX_ROWS and data.count(b"\n") > MAX_ROWS + 1:
        raise InputError(
            f"{path} has over {MAX_ROWS:,} rows, which is the limit. Tally it first, with a frequency column."
        )
    encoding = encoding or encoding_of(data, path)
    start = data[:2_000_000].decode(encoding, "ignore").removeprefix("\ufeff")
    try:
        samples = {
            mark: list(islice(csv.reader(io.StringIO(start, None), delimiter=mark, skipinitialspace=True), _SAMPLE))
            for mark in "\t;,|"
        }
    except csv.Error as error:
        raise InputError(f"{path} is not a table of text ({error}). Look for an unclosed quote.") from None
    separator = max(samples, key=lambda mark: _regularity(samples[mark]))
    sample = samples[separator]
    top = _header_row(path, [[text.strip() for text in row] for row in sample[:100]], known)
    header = [text.strip() for text in sample[top]]
    seen = [{row[at] for row in sample[top + 1 :] if len(row) > at} for at in range(len(header))]
    varied = {at for at, texts in enumerate(seen) if len(texts) > _SAMPLE // 4}
    # Spare columns catch a row that a stray separator has made too long.
    width = max(len(header) + 1, *map(len, sample[top:]))
    if width > MAX_COLUMNS:
        raise InputError(f"{path} has over {MAX_COLUMNS:,} columns, which is the limit. Keep only those that matter.")

    def parse(**options: Any) -> pd.DataFrame:
        try:
            frame: pd.DataFrame = pd.read_csv(
                path.absolute(),
                compression=None,
                sep=separator,
                encoding=encoding,
                header=None,
                skiprows=top + 1,
                names=range(width),
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            )
        except ValueError as error:
            raise InputError(
                f"{path} has a row that does not fit its header ({str(error).strip()}). "
                f"Look for a stray {separator!r} or quote."
            ) from None
        return frame.set_axis(pd.RangeIndex(top + 2, top + 2 + len(frame)))

    # One byte of a varied column tells whether it is blank, and costs far less than a million different strings.
    kinds: dict[int, Any] = {at: "S1" if at in varied or at >= len(header) else object for at in range(width)}
    # Categories are quicker still, but pandas turns those that look like numbers into numbers, losing their spelling.
    for at, texts in enumerate(seen if len(sample) == _SAMPLE else ()):
        if at not in varied and any(texts) and not any(map(spelling.readings, texts - {"0", "1"})):
            kinds[at] = "category"
    frame = parse(dtype=kinds)
    blank, overlong = np.arange(len(frame)), set()
    for at, kind in kinds.items():
        if at >= len(header):
            overlong.update(frame.index[frame[at].to_numpy() != b""].tolist())
        cells = frame[at] if len(blank) == len(frame) else frame[at].iloc[blank]
        blank = blank[cells.to_numpy() == b"" if kind == "S1" else cells.eq("").to_numpy()]

    def fetch(at: int) -> "pd.Series[Any]":
        return parse(dtype=kinds | {at: object})[at] if at in varied else frame[at]

    table = Table(path.name, header, top + 1, fetch, frame.index.delete(blank) if len(blank) else frame.index)
    table.semicolons, table.varied, table.above = separator == ";", varied, sample[:top]
    fix = f"has more cells than the header. Put quotes around any value that holds {separator!r}."
    table.overlong = {line: f"line {line} {fix}" for line in overlong}
    return table


def _regularity(rows: list[list[str]]) -> int:
    """How many rows this separator cuts into the same number of cells, if it cuts most of them at all."""
    widths = Counter(len(row) for row in rows[:200] if row)
    cut = [times for width, times in widths.items() if width > 1]
    return max(cut) if 2 * sum(cut) >= widths.total() > 0 else 0


def _header_row(path: Path, rows: list[list[str]], known: set[str]) -> int:
    """The first row that is as wide as the table, unless one near the top names more of the known headers."""
    reach = {at: max(column for column, text in enumerate(row) if text) for at, row in enumerate(rows) if any(row)}
    if not reach:
        raise InputError(f"{path} has no table in its first {len(rows)} lines.")
    usual = max(Counter(reach.values()).items(), key=lambda pair: (pair[1], pair[0]))[0]
    wide = [at for at in reach if reach[at] >= usual]
    # A title that happens to hold the separator stands apart from the table below it.
    first = wide[1] if len(wide) > 2 and wide[0] + 1 not in reach and wide[1] + 1 in reach and usual < 2 else wide[0]
    # A two-by-two table with its names on the right has no header over them.
    if (
        usual > 1
        and reach.get(first - 1) == usual - 1
        and all(map(spelling.readings, rows[first][:usual]))
        and not spelling.readings(rows[first][usual])
    ):
        first -= 1
    named = {
        at: len(known.intersection(map(plain, rows[at])))
        for at in list(reach)[:10]
        if not any(map(spelling.readings, rows[at]))
    }
    best = max(named, key=named.__getitem__, default=first)
    return best if named.get(best, 0) > max(named.get(first, 0), usual > 0) else first
