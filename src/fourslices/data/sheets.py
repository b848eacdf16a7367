"""The one sheet of a workbook that holds the table."""

import posixpath
import re
import zipfile
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import fromstring

import numpy as np

from fourslices.data.cells import HEAD_ROWS, TAIL_ROWS, UNSTORED, Body, Column, Rows, as_text, same
from fourslices.errors import InputError, listed, option
from fourslices.files.sizes import opening_spreadsheet
from fourslices.files.stored import StoredSheet, is_xls, read_stored

_FILLED = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>/]*>\s*<(?!/)""")
_FORMULA = re.compile(
    rb"""<(?:\w+:)?c\s([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?(v)\b[^>]*>([^<]*))?"""
)
_HIDDEN = re.compile(rb"""<(?:\w+:)?row\s(?=[^>]*\bhidden=["'](?:1|true))[^>]*?\br=["'](\d+)""")


@dataclass
class SheetOfCells:
    name: str
    lines: list[int]
    columns: list[Sequence[Hashable]]
    """Those that hold anything, with a cell for each of the lines. An empty cell is ""."""
    hidden_rows: Collection[int]

    def __post_init__(self) -> None:
        self.head = self._rows(range(min(len(self.lines), HEAD_ROWS)))

    def _rows(self, places: range) -> Rows:
        rows = {self.lines[at]: [as_text(column[at]) for column in self.columns] for at in places}
        return {line: cells for line, cells in rows.items() if any(cells)}

    @property
    def has_table(self) -> bool:
        return sum(sum(map(bool, cells)) > 1 for cells in self.head.values()) > 1

    def body(self, top: int, width: int, columns: Collection[int], ids: Collection[int]) -> Body:
        below = range(self.lines.index(top) + 1, len(self.lines))
        found = {at: Column.of(islice(self.columns[at], below.start, None)) for at in {*columns, *ids}}
        return Body(np.array(self.lines[below.start :], np.int32), found, tail=self._rows(below[-TAIL_ROWS:]))


def read_sheet(path: Path, chosen: str | None) -> SheetOfCells:
    """Unless one is chosen, this is the only sheet in view that holds a table."""
    with opening_spreadsheet(path):
        if is_xls(path) or _is_ods(path):
            stored = {sheet.name: sheet for sheet in read_stored(path).sheets}
            names = _candidates(path, {name: sheet.is_hidden for name, sheet in stored.items()}, chosen)
            sheets = [_from_stored(path, stored[name]) for name in names]
        else:
            sheets = _from_xlsx(path, chosen)
    sheets = [sheet for sheet in sheets if sheet.has_table] or [sheet for sheet in sheets if sheet.head]
    if not sheets:
        raise InputError(f"{path.name} is empty where it was read. For another or a hidden sheet, give --sheet NAME.")
    if len(sheets) > 1:
        choices = " or ".join(option("sheet", sheet.name) for sheet in sheets[:12])
        raise InputError(f"{path.name} has tables on several sheets. Choose one: {choices}.")
    return sheets[0]


def _is_ods(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return "content.xml" in archive.namelist()


def _candidates(path: Path, is_hidden: dict[str, bool], chosen: str | None) -> list[str]:
    if chosen is None:
        return [name for name in is_hidden if not is_hidden[name]]
    if not (found := [chosen] if chosen in is_hidden else [name for name in is_hidden if same(name, chosen)]):
        raise InputError(f"--sheet names {chosen!r}, but the sheets of {path.name} are {listed(is_hidden, 30)}.")
    return found


def _check_density(path: Path, sheet: str, rows: int, columns: int, filled: int) -> None:
    """A table is held with its gaps, so one stray cell could take all the memory."""
    if rows * columns > 3_000_000 + 30 * filled:
        raise InputError(
            f"{path.name} has a cell far from its table: the sheet {sheet!r} reaches row {rows:,} and column "
            f"{columns:,}. Delete the stray cell, or choose another sheet with --sheet."
        )


def _from_stored(path: Path, sheet: StoredSheet) -> SheetOfCells:
    places = {column: at for at, column in enumerate(sorted({column for row in sheet.rows.values() for column in row}))}
    _check_density(path, sheet.name, len(sheet.rows), len(places), sum(map(len, sheet.rows.values())))
    columns: list[list[Hashable]] = [[""] * len(sheet.rows) for _ in places]
    for at, row in enumerate(sheet.rows.values()):
        for column, cell in row.items():
            columns[places[column]][at] = UNSTORED if cell.value is None else cell.value
    return SheetOfCells(sheet.name, list(sheet.rows), list(columns), sheet.hidden_rows)


def _from_xlsx(path: Path, chosen: str | None) -> list[SheetOfCells]:
    """calamine reads the values quickly. What it does not tell is found in the sheet's XML."""
    from python_calamine import CalamineWorkbook

    sheets = []
    with zipfile.ZipFile(path) as archive, path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path.name} is not an .xlsx, .xls or .ods workbook. Save it as one, or as CSV.")
        book = fromstring(archive.read("xl/workbook.xml"))
        targets = {
            each.get("Id"): each.attrib["Target"] for each in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        }
        entries = {each.attrib["name"]: each.attrib for each in book.iterfind("{*}sheets/{*}sheet")}
        is_hidden = {name: entry.get("state", "visible") != "visible" for name, entry in entries.items()}
        for name in _candidates(path, is_hidden, chosen):
            target = targets[next(value for key, value in entries[name].items() if key.endswith("}id"))]
            if "chartsheets/" in target:
                continue
            with archive.open(posixpath.normpath(posixpath.join("xl", target)).lstrip("/")) as part:
                survey = _Survey(part, is_uncalculated=book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None)
            _check_density(path, name, survey.rows, survey.columns, survey.filled)
            source = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows: list[list[Hashable]] = source.to_python(skip_empty_area=False, preserve_errors=False)  # type: ignore[assignment]
            rows += [[] for _ in range(survey.rows - len(rows))]
            width = max(survey.columns, len(rows[0]) if rows else 0)
            for row in rows:
                row += [""] * (width - len(row))
            for line, column in survey.unstored:
                rows[line - 1][column - 1] = UNSTORED
            lines = [line for line, row in enumerate(rows, 1) if row.count("") < width]
            columns = zip(*(rows[line - 1] for line in lines), strict=True)
            kept: list[Sequence[Hashable]] = [column for column in columns if column.count("") < len(lines)]
            sheets.append(SheetOfCells(name, lines, kept, survey.hidden_rows))
    return sheets


class _Survey:
    """How far a sheet's cells reach, which rows are hidden, and which formulas have no value."""

    def __init__(self, part: IO[bytes], *, is_uncalculated: bool) -> None:
        self.rows = self.columns = self.filled = 0
        self.hidden_rows: set[int] = set()
        self.unstored: list[tuple[int, int]] = []
        zeros: list[tuple[int, int]] = []
        for xml in _whole_rows(part):
            if cells := _FILLED.findall(xml):
                letters, numbers = zip(*cells, strict=True)
                self.columns = max(self.columns, *map(_column_number, set(letters)))
                self.rows = max(self.rows, *map(int, set(numbers)))
                self.filled += len(cells)
            if b"hidden=" in xml:
                self.hidden_rows.update(map(int, _HIDDEN.findall(xml)))
            for attributes, has_value, value in _FORMULA.findall(xml) if re.search(rb"[<:]f[ >]", xml) else ():
                if found := re.search(rb"""\br=["']([A-Z]+)(\d+)""", attributes):
                    place = int(found[2]), _column_number(found[1])
                    if value == b"0":
                        zeros.append(place)
                    elif value or (has_value and b'"str"' in attributes):
                        is_uncalculated = False
                    else:
                        self.unstored.append(place)
        # XlsxWriter stores 0 for every formula, and asks for them to be calculated on opening.
        if is_uncalculated:
            self.unstored += zeros


def _whole_rows(part: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := part.read(1 << 22):
        rows, end, rest = (rest + block).rpartition(b"row>")
        yield rows + end
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
