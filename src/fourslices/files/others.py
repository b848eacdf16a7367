"""Read .xls and .ods files as if they were .xlsx. An .xls file gives only its values."""

import re
from functools import lru_cache
from pathlib import Path

from fourslices.files.areas import Area
from fourslices.files.sizes import opening_spreadsheet
from fourslices.files.spreadsheet import Cell, ErrorValue, Spreadsheet
from fourslices.files.stored import StoredCell, is_xls, read_stored

_PIECE = re.compile(
    r"""(?:"[^"]*")|\[(?:'[^']*'|[^\]'])*\]|\{(?:"[^"]*"|[^}"])*\}|COM\.MICROSOFT\.|LEGACY\.|#[A-Z/0]+!|[;~!]"""
)
_END = re.compile(r"\$?((?:'[^']*')+|[^.:']*)\.([$A-Z\d]+)")
_RESPELT = {"COM.MICROSOFT.": "_xlfn.", "LEGACY.": "", ";": ",", "~": ",", "!": " "}


def read_values(path: Path) -> Spreadsheet:
    with opening_spreadsheet(path):
        stored = read_stored(path)
    book = Spreadsheet(path)
    book.formulas_read = not is_xls(path)
    book.names = {name.lower(): in_a1(formula) for name, formula in stored.ranges.items()}
    for sheet in stored.sheets:
        book.sheets[sheet.name] = {
            row: {column: _cell(cell) for column, cell in cells.items()} for row, cells in sheet.rows.items()
        }
        for row, cells in sheet.rows.items():
            for column, cell in cells.items():
                if cell.spans:
                    book.arrays[sheet.name, row, column] = Area(sheet.name, row, column, *cell.spans)
    return book


def _cell(cell: StoredCell) -> Cell:
    return Cell(ErrorValue(cell.value) if cell.is_error else cell.value, cell.formula and in_a1(cell.formula))


def in_a1(formula: str) -> str:
    """OpenFormula's `of:=SUM([$Data.A1:.A3];1)` is Excel's `SUM(Data!A1:A3,1)`."""
    return _PIECE.sub(lambda found: _respelt(found[0]), re.sub(r"^(\w+:)?=", "", formula))


@lru_cache(maxsize=10_000)
def _respelt(piece: str) -> str:
    if piece.startswith("{"):
        return re.sub(r'"[^"]*"|[;|]', lambda found: {";": ",", "|": ";"}.get(found[0], found[0]), piece)
    if not piece.startswith("["):
        return _RESPELT.get(piece, piece)
    if "#REF!" in piece:
        return "#REF!"
    ends = _END.findall(piece[1:-1].rpartition("'#")[2])
    sheets = ":".join(dict.fromkeys(sheet for sheet, _ in ends if sheet))
    other_file = "[1]" if "'#" in piece else ""
    return (f"{other_file}{sheets}!" if sheets else "") + ":".join(cell for _, cell in ends)
