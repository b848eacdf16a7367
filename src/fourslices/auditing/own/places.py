"""Check that each block is whole, and that its defined name points at it."""

import math
from collections import defaultdict
from itertools import combinations

from fourslices.auditing.findings import Finding
from fourslices.auditing.geometry import cells_of
from fourslices.auditing.own.labels import Labels
from fourslices.errors import plural
from fourslices.files.areas import Area
from fourslices.files.references import LAST_COLUMN, LAST_ROW
from fourslices.files.spreadsheet import EMPTY, Address, Spreadsheet
from fourslices.output.workbook.map import Line, Map


def found_by_labels(book: Spreadsheet, map: Map) -> Map:
    """Correct a map of format 1, where a name has left its labels standing by a cell that no block claims."""
    labels, lines = Labels(book, map.lines), dict(map.lines)
    for line in map.lines.values():
        if line.left and line.shape == (1, 1) and (not line.area or any(labels.missing(line, line.area))):
            cells = (Area(*at) for at in _unlisted(book, map) if at[0] == line.built.sheet)
            if len(free := [area for area in cells if not any(labels.missing(line, area))]) == 1:
                lines[line.key] = line._replace(area=free[0])
    return map._replace(lines=lines)


def misnamed(book: Spreadsheet, map: Map) -> set[str]:
    return {key for key, line in map.lines.items() if line.area and key in book.names and book.area(key) != line.area}


def name_finding(book: Spreadsheet, key: str, area: Area) -> Finding:
    there = f"points at {book.names[key].replace('$', '')}" if key in book.names else "has been deleted"
    message = f"The name {key}, by which formulas read this, {there}. It should point here."
    return Finding("wrong", "wrong-name", area, message, names={key: area.reference()})


def whole_areas(map: Map) -> tuple[dict[str, Area], list[Finding]]:
    """The blocks that can be trusted to be where the map says, and a finding for each sheet that has others."""
    areas, lost, findings = {}, defaultdict(list), []
    for key, line in map.lines.items():
        if line.area and not line.is_reshaped:
            areas[key] = line.area
        else:
            lost[line.built.sheet].append(line)
    for (first, one), (second, other) in combinations(list(areas.items()), 2):
        if one.overlaps(other) and first in areas and second in areas:
            message = (
                f"{first} and {second} are both said to be here, so the name of one points at the wrong cells. "
                "Undo that, or build the workbook again."
            )
            findings.append(Finding("wrong", "structure", areas.pop(first), message))
            del areas[second]
    return areas, [_lost(lines) for lines in lost.values()] + findings


def has_shifted(book: Spreadsheet, map: Map) -> bool:
    """Whether a cell of some block of numbers is empty, as one is when rows have been inserted above or within it."""
    full = (line for line in map.lines.values() if not (line.is_input or line.is_text or '""' in line.pattern))
    areas = (line.area for line in full if line.area)
    return any(cell == EMPTY for area in areas for row in book.cells(area) for cell in row)


def added_cells(book: Spreadsheet, map: Map) -> list[Area]:
    """The cells that the map does not list and that may be results: formulas, and typed fractions."""
    cells = ((at, book.cell(*at)) for at in _unlisted(book, map))
    return [Area(*at) for at, (value, formula) in cells if formula or (isinstance(value, float) and value % 1)]


def _unlisted(book: Spreadsheet, map: Map) -> list[Address]:
    listed = {at for line in map.lines.values() if line.area and not line.is_reshaped for at in cells_of(line.area)}
    sheets = (Area(sheet, 1, 1, LAST_ROW, LAST_COLUMN) for sheet in book.sheets if sheet != map.sheet)
    return [at for sheet in sheets for at in book.filled(sheet) if at not in listed]


def _lost(lines: list[Line]) -> Finding:
    largest = max(lines, key=lambda line: math.prod(line.shape))
    rows, columns = largest.shape
    what = f"is no longer {rows} by {columns} cells" if largest.area else "has been deleted, or its name has"
    others = f" and {plural(len(lines) - 1, 'other block')}" if lines[1:] else ""
    message = f"{largest.key} {what}, so it{others} cannot be trusted. Undo that, or build the workbook again."
    return Finding("wrong", "structure", largest.area or Area(largest.built.sheet, 1, 1), message)
