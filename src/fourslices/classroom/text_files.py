"""Rows as a CSV file in which text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence


def as_csv(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """An apostrophe stops a spreadsheet from running text as a formula, and the BOM tells Excel that it is UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _written(cell: str | float | None) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
    return "" if cell is None else str(cell)
