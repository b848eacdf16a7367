"""Read back a workbook of ours: its inputs as they now stand."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fourslices.errors import InputError, about_file, data_reader
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Cell, ErrorValue, Spreadsheet, read_spreadsheet
from fourslices.formula.expression import Array, BlockValues
from fourslices.formula.inputs import Input
from fourslices.model.cells import DECLARED, study_from
from fourslices.output.workbook.formats import is_ours, map_of
from fourslices.output.workbook.map import FORMAT_NAME, Holds, Line, Map, as_text
from fourslices.study.spec import Study


class BadInput(NamedTuple):
    area: Area
    message: str


def stored_in(line: Line, cells: list[list[Cell]]) -> Array:
    """A block's values. Among numbers, NaN is a cell that holds no number."""
    if line.is_text:
        return np.array([[as_text(cell.value) for cell in row] for row in cells], object)
    return np.array([[cell.value if isinstance(cell.value, float) else np.nan for cell in row] for row in cells])


def read_inputs(book: Spreadsheet, map: Map) -> BlockValues:
    inputs = {}
    for line in map.lines.values():
        if line.is_input:
            if line.area is None or line.is_reshaped:
                raise InputError(
                    f"{book.path} has lost its input {line.key}: its cells were deleted or split. "
                    "Undo that, or build it again."
                )
            inputs[line.key] = stored_in(line, list(book.cells(line.area)))
    return inputs


def bad_inputs(book: Spreadsheet, map: Map, declarations: Mapping[str, Input] = DECLARED) -> Iterator[BadInput]:
    """The input cells that do not hold their kind of value."""
    for line in map.lines.values():
        declared = declarations.get(line.key) if line.is_input else None
        if declared is None or line.area is None:
            continue
        for row, cells in enumerate(book.cells(line.area), line.area.row):
            for column, cell in enumerate(cells, line.area.column):
                if cell.formula and cell.value is None:
                    message = "a formula with no stored value: open the workbook, and save it again."
                elif isinstance(cell.value, ErrorValue):
                    message = f"{cell}: type a value in its place."
                elif (declared.choices or not line.is_text) and (advice := declared.fault(cell.value)):
                    message = f"{cell}: {advice}"
                else:
                    continue
                yield BadInput(Area(line.area.sheet, row, column), f"{line.key} is {message}")


def plain_value(value: Array) -> str | float | None:
    """One input as Python would write it: a whole number as an int, and an empty cell as None."""
    item = value.item()
    if isinstance(item, str):
        return " ".join(item.splitlines())
    return None if not math.isfinite(item) else int(item) if item.is_integer() else float(item)


def study_of(inputs: BlockValues, map: Map) -> Study:
    cells: dict[str, object] = {
        key: line.numbers() if line.holds == Holds.NUMBERS else np.broadcast_to(np.nan, line.shape)
        for key, line in map.lines.items()
    }
    return study_from(cells | {key: plain_value(value) if value.size == 1 else value for key, value in inputs.items()})


def read_workbook(path: Path) -> Study:
    """The study in a workbook of ours, with its inputs as they now stand."""
    book = read_spreadsheet(path, only=(FORMAT_NAME,))
    if not is_ours(book):
        raise InputError(
            f"{path} was not written by fourslices, so it holds no study. For its counts, use {data_reader(path)}."
        )
    map = map_of(book)
    if map is None or map.is_edited:
        what = "had its Map sheet edited" if map else "lost its Map sheet"
        raise InputError(f"{path} has {what}, and that lists its inputs. Undo that, or build it again.")
    places = {line.key: line.area for line in map.lines.values() if line.is_input and line.area}
    for key, area in places.items():
        if (book.area(key) or area) != area or list(places.values()).count(area) > 1:
            raise InputError(f"{path}: the name {key} may point at the wrong cell. Audit the workbook to find out.")
    book = read_spreadsheet(path, only=tuple(places))
    inputs = read_inputs(book, map)
    for fault in bad_inputs(book, map):
        raise InputError(f"{path}, {fault.area.sheet}!{fault.area.cells()}: {fault.message}")
    with about_file(path):
        return replace(study_of(inputs, map), name=path.stem)
