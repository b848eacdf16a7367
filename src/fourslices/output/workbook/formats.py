"""The map of a workbook of any format. Format 1 carries none, and its defined names say where each block is."""

import csv
from string import Template

from fourslices.errors import bad
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.files.text import template
from fourslices.output.workbook.map import FORMAT, Holds, Line, Map, format_of, read_map
from fourslices.study.grid import MAX_POINTS
from fourslices.study.limits import whole
from fourslices.study.spec import MAX_DRAWS, MIN_DRAWS


def is_ours(book: Spreadsheet) -> bool:
    return format_of(book) is not None or _has_format1_names(book)


def map_of(book: Spreadsheet) -> Map | None:
    """A workbook's map, or None if its Map sheet has been deleted."""
    version = format_of(book)
    if isinstance(version, float) and version > FORMAT:
        advice = f"this fourslices reads formats 1 to {FORMAT}. Upgrade fourslices."
        raise bad(f"the format of {book.path}", int(version), advice)
    if version == "1" or (version is None and _has_format1_names(book)):
        return _format1_map(book)
    return read_map(book)


def _has_format1_names(book: Spreadsheet) -> bool:
    """Format 1 named every block. Google Sheets may drop the one name that gives the format's number."""
    return book.names.keys() >= {"treatment_steps_taken", "entries_control_axis", "failed_by_range"}


def _format1_map(book: Spreadsheet) -> Map:
    design = "table" if "prior_weights" in book.names else "testing" if "prior_equal" in book.names else "beta"
    if "simulated_p_higher" in book.names:
        design += "+draws"
    listed = csv.DictReader(template("maps/format1.csv").splitlines())
    records = [record for record in listed if design in record["designs"].split()]
    sizes = {name: f"{size:.15G}" for name, size in _sizes(book, records).items()}
    lines = {}
    for record in records:
        key, label, sheet, left, above = (record[field] for field in ("key", "label", "sheet", "left", "above"))
        rows, columns, pattern = (Template(record[field]).substitute(sizes) for field in ("rows", "columns", "pattern"))
        built = Area(sheet, 1, 1, int(rows), int(columns))
        lines[key] = Line(key, label, Holds(record["holds"]), pattern, built, book.area(key), left, above)
    return Map(lines)


def _sizes(book: Spreadsheet, records: list[dict[str, str]]) -> dict[str, float]:
    def voted(size: str, side: str, least: int, most: int) -> int:
        """The blocks vote, so that a row inserted into one of them does not change the design."""
        areas = (book.area(record["key"]) for record in records if record[side] == f"${size}")
        votes = [getattr(area, side) for area in areas if area]
        return whole(f"the number of {size} in {book.path}", max(votes, key=votes.count, default=least), least, most)

    rows, columns = voted("rows", "rows", 2, MAX_POINTS), voted("columns", "columns", 2, MAX_POINTS)
    steps = {"row_steps": rows - 1, "column_steps": columns - 1, "entry_steps": rows + columns - 2}
    return {
        "rows": rows,
        "columns": columns,
        "cells": rows * columns,
        "entries": rows + columns - 1,
        "draws": voted("draws", "rows", MIN_DRAWS, MAX_DRAWS),
        **steps,
        **{f"half_{name}": count / 2 for name, count in steps.items()},
    }
