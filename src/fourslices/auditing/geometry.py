"""Areas and the addresses of their cells. An address is (sheet, row, column), and `Area(*address)` is that cell."""

from collections.abc import Sequence
from itertools import product, repeat

import numpy as np

from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

Direction = tuple[int, int]
LEFT, UP, RIGHT, DOWN = (0, -1), (-1, 0), (0, 1), (1, 0)


def top_left(area: Area) -> Address:
    return area[:3]


def bottom_right(area: Area) -> Address:
    return area.sheet, area.last_row, area.last_column


def shape_of(area: Area) -> tuple[int, int]:
    return area[3:]


def is_cell(area: Area) -> bool:
    return area.rows == area.columns == 1


def cells_of(area: Area) -> list[Address]:
    return list(product([area.sheet], area.row_numbers, range(area.column, area.last_column + 1)))


def marked_cells(area: Area, mask: Array) -> list[Address]:
    """The cells of an area that a mask of its shape marks."""
    rows, columns = np.nonzero(mask)[:2]
    return list(zip(repeat(area.sheet), (rows + area.row).tolist(), (columns + area.column).tolist()))


def common(first: Area, second: Area) -> Area:
    """The cells of two areas that overlap."""
    row, column = max(first.row, second.row), max(first.column, second.column)
    last_row, last_column = min(first.last_row, second.last_row), min(first.last_column, second.last_column)
    return Area(first.sheet, row, column, last_row - row + 1, last_column - column + 1)


def window(part: Area, whole: Area) -> tuple[slice, slice]:
    """Where a part lies in an array of the whole."""
    down, along = part.row - whole.row, part.column - whole.column
    return slice(down, down + part.rows), slice(along, along + part.columns)


def moved(at: Address, direction: Direction, steps: int = 1) -> Address:
    return at[0], at[1] + steps * direction[0], at[2] + steps * direction[1]


def around(cells: Sequence[Address]) -> Area:
    """The smallest area that holds those of the cells that are on the first one's sheet."""
    sheet = cells[0][0]
    _, rows, columns = zip(*(at for at in cells if at[0] == sheet), strict=True)
    return Area(sheet, min(rows), min(columns), max(rows) - min(rows) + 1, max(columns) - min(columns) + 1)


def place(area: Area) -> str:
    return f"{area.sheet}!{area.cells()}"


def cell_name(at: Address) -> str:
    """As in B7, without the sheet."""
    return Area(*at).cells()
