"""Open a table, whatever kind of file holds it."""

import gzip
import json
import os
import re
import sys
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd

from fourslices.data.cells import UNSTORED, same
from fourslices.data.delimited import Delimited
from fourslices.data.surroundings import find_header
from fourslices.data.table import InMemory, Table, from_frame
from fourslices.errors import InputError, bad, listed, option, refusing_damage
from fourslices.files.others import XLS_START, read_any
from fourslices.files.sizes import MAX_CELLS, MAX_SPREADSHEET_BYTES, check_unpacked, file_size
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.files.writing import Where, ending

MAX_BYTES = 2_000_000_000
_READERS: dict[str, Callable[[Path], Any]] = {
    ".dta": pd.read_stata,
    ".sav": pd.read_spss,
    ".parquet": pd.read_parquet,
    ".xpt": lambda path: import_module("pyreadstat").read_xport(path)[0],
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), lambda path: _records(_documents(path))),
}
_NO_TABLE = re.compile(r"/$|(^|/)(\.|readme|licen[cs]e)|\.(md|pdf|docx?)$", re.IGNORECASE)
_EXPORTS = {
    **dict.fromkeys(
        (".rds", ".rda", ".rdata"), 'an R file. Load it in R, and export the table with write.csv(table, "table.csv")'
    ),
    ".sas7bdat": "a SAS file. Export it as CSV, with PROC EXPORT",
    ".jasp": "a JASP file. In JASP's menu, choose Export Data, and save it as CSV",
    ".omv": "a jamovi file. In jamovi's menu, choose Export, and save it as CSV",
}


@contextmanager
def open_tables(
    data: Where | pd.DataFrame,
    known: Collection[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    spaces: bool = True,
) -> Iterator[dict[str, Table]]:
    """A file's table, or by name that of each sheet that could be meant, with no more read than its first rows.

    `known` lists headers to expect, which tells the header from a title above it. `spaces` may separate columns.
    The name `-` is standard input.
    """
    with ExitStack() as stack:
        if isinstance(data, pd.DataFrame):
            tables = {"": from_frame("the DataFrame", data)}
        elif not isinstance(data, str | os.PathLike):
            raise bad("the table", data, "give a DataFrame, or the path of a file.")
        else:
            path, name = _unpacked(Path(data), stack), "standard input" if str(data) == "-" else Path(data).name
            if ending(path) in _READERS:
                tables = {"": from_frame(name, _read_frame(path, name))}
            elif _start(path) in (XLS_START, b"PK\x03\x04"):
                tables = _sheets(name, read_any(path, as_shown=True), sheet, known)
            else:
                text = Delimited(path, name, encoding, spaces=spaces)
                if not text.encoding.lower().startswith("utf"):
                    name += f" (in the encoding {text.encoding})"
                tables = {"": _under_header(name, text, known)}
        if sheet and "" in tables:
            raise InputError(f"{option('sheet')} is only for workbooks, so leave it out.")
        if encoding and not any(table.source.separator for table in tables.values()):
            raise InputError(f"{option('encoding')} is only for text files, so leave it out.")
        yield tables


def only_table(tables: dict[str, Table]) -> Table:
    first, *more = tables.values()
    if more:
        sheets = "".join(
            f"\n  {option('sheet', name)} has the columns {listed(each.columns, 30)}" for name, each in tables.items()
        )
        raise InputError(f"{first.name} is one of several tables. Choose one:{sheets}")
    return first


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _members(path: Path) -> list[str]:
    """The files in a zip, without documents and those that macOS adds. A damaged zip has none."""
    with suppress(Exception), zipfile.ZipFile(path) as archive:  # Damage shows as nearly any error.
        return [name for name in archive.namelist() if not _NO_TABLE.search(name)]
    return []


def _unpacked(path: Path, stack: ExitStack) -> Path:
    """The file itself, or a temporary copy of what is piped, gzipped or zipped."""

    def copy(source: IO[bytes] | BufferedIOBase, name: str) -> Path:
        _refuse_by_name(Path(name))
        target = Path(stack.enter_context(TemporaryDirectory()), "table" + re.sub(r"[^\w.]", "", Path(name).suffix))
        with target.open("wb") as file:
            while block := source.read(1 << 20):
                if file.write(block) and file.tell() > MAX_BYTES:
                    raise InputError(f"{path} unpacks to over {MAX_BYTES / 1e6:,.0f} MB, which is the limit.")
        return target

    found = copy(sys.stdin.buffer, "") if str(path) == "-" else path
    if not file_size(found, MAX_BYTES):
        raise InputError(f"{path} is empty.")
    _refuse_by_name(path)
    members = _members(found)
    with refusing_damage(f"{path} cannot be unpacked", "Get it again, or unpack it yourself."):
        if _start(found).startswith(b"\x1f\x8b"):
            return copy(stack.enter_context(gzip.open(found)), path.stem)
        if not members or {"[Content_Types].xml", "content.xml"} & set(members):
            return found
        if members[1:]:
            raise InputError(f"{path} holds {listed(members)}. Unzip it, and give the one that is the table.")
        check_unpacked(found, MAX_BYTES)
        with zipfile.ZipFile(found) as archive, archive.open(members[0]) as source:
            return copy(source, source.name)


def _documents(path: Path) -> Any:
    """The one document in a JSON file, or the list of those on its lines."""
    data = path.read_bytes()
    text = re.sub(r"}(?=[ \t\r]*\n\s*{)", "},", data.decode(json.detect_encoding(data)))
    documents = json.loads(f"[{text}]")
    return documents[0] if ending(path) == ".json" and len(documents) == 1 else documents


def _records(document: Any) -> Any:
    """The table in JSON: a list of records or an object of columns, within any objects that only wrap it."""
    if isinstance(document, list):
        return pd.json_normalize(document)
    inner: list[Any] = [
        each for each in document.values() if isinstance(each, list) and each and isinstance(each[0], dict)
    ]
    inner = inner or [each for each in document.values() if isinstance(each, dict)]
    return _records(inner[0]) if len(inner) == 1 else pd.DataFrame(document)


def _refuse_by_name(path: Path) -> None:
    if advice := _EXPORTS.get(ending(path)):
        raise InputError(f"{path} is {advice}.")


def _read_frame(path: Path, name: str) -> Any:
    file_size(path, MAX_SPREADSHEET_BYTES)
    with refusing_damage(f"{name} cannot be read as a {path.suffix} table", "Export it as CSV."), suppress(ImportError):
        return _READERS[ending(path)](path)
    raise InputError(f"to read {name}, first run: pip install pyarrow pyreadstat. Or export it as CSV.")


def _under_header(name: str, source: Delimited | InMemory, known: Collection[str]) -> Table:
    if not source.head:
        raise InputError(f"{name} is empty.")
    line, header = find_header(source.head, known)
    return Table(name, source, header, line)


def _sheets(name: str, book: Spreadsheet, chosen: str | None, known: Collection[str]) -> dict[str, Table]:
    """The chosen sheet, or else those in view that have two rows of several cells."""
    titles = [title for title in book.sheets if (same(title, chosen) if chosen else title not in book.hidden_sheets)]
    if not (filled := [title for title in titles if book.sheets[title]]):
        raise InputError(
            f"{name} has no table where it was read. Give {option('sheet')} one of {listed(book.sheets, 30)}."
        )
    tables = {}
    for title in [each for each in filled if sum(len(row) > 1 for row in book.sheets[each].values()) > 1] or filled:
        tables[title] = _under_header(f"{name} (sheet {title!r})", InMemory(_values(book, title)), known)
        tables[title].hidden_rows = book.hidden_rows[title]
    return tables


def _values(book: Spreadsheet, title: str) -> pd.DataFrame:
    """A sheet's values, without its empty rows and columns."""
    rows = book.sheets[title]
    columns = sorted({column for row in rows.values() for column in row})
    if len(rows) * len(columns) > 10 * MAX_CELLS:
        raise InputError(f"the cells of the sheet {title!r} are too scattered to be a table. Delete the stray ones.")
    # XlsxWriter stores 0 for every formula, and asks for them to be calculated on opening.
    are_stored = not book.calculates_on_opening or any(
        cell.value for row in rows.values() for cell in row.values() if cell.formula
    )
    values = [
        {
            at: UNSTORED if cell.formula and (cell.value is None or not are_stored) else cell.value
            for at, cell in row.items()
        }
        for row in rows.values()
    ]
    return pd.DataFrame(values, list(rows), columns, object).sort_index()
