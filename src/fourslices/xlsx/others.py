"""Read .xls and .ods files."""

from pathlib import Path

from fourslices.sources.sizes import opening_spreadsheet
from fourslices.xlsx.read import Cell, Spreadsheet


def read_values(path: Path) -> Spreadsheet:
    """An .xls or .ods file, without its formulas."""
    from python_calamine import CalamineWorkbook

    book = Spreadsheet(path)
    with opening_spreadsheet(path), CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = book.sheets[name] = {}
            for row, values in enumerate(sheet.iter_rows() if sheet.start else (), 1):
                if values.count("") < len(values):
                    first = sheet.end[1] + 2 - len(values) if sheet.end else 1
                    cells = (Cell(float(value) if isinstance(value, int | float) else str(value)) for value in values)
                    rows[row] = {column: cell for column, cell in enumerate(cells, first) if cell.value != ""}
    return book
