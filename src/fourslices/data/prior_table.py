"""A prior table: treatment values down the first column, control values across the first row."""

from functools import partial
from pathlib import Path

import numpy as np

from fourslices.data.cells import is_total
from fourslices.data.formats import only_table, open_tables
from fourslices.errors import InputError, listed
from fourslices.study import spelling
from fourslices.study.grid import MAX_POINTS, Grid, Models
from fourslices.study.limits import Options


def read_prior_table(path: Path) -> Options:
    """Study options: the weights in sheet order, and the two grids."""
    with open_tables(path) as tables:
        table = only_table(tables)
        # There may be a row and a column of totals.
        if max(table.height, sum(map(bool, table.header[1:]))) > MAX_POINTS + 1:
            raise InputError(f"{path} has over {MAX_POINTS} values on a side, which is the limit. Use a coarser grid.")
        table.load(table.columns)
    used = [each for each in table.columns if not is_total(each.header) and (each.header or each.seen)]
    table.drop((used or table.columns)[0].where(is_total), "of totals")
    if len(used) < 3 or len(table.rows) < 2:
        raise InputError(
            f"{path} is not a prior table: put treatment values down the first column, control values "
            "across the first row, and weights between."
        )
    side, *body = used
    mark = spelling.decimal_mark([*table.header, *side.values]) or spelling.decimal_mark(
        text for each in body for text in each.values
    )
    read = partial(spelling.number, mark=mark)
    across = [read(f"{path}, line {table.line},", each.header) for each in body]
    down, weights = side.numbers(read), np.array([each.numbers(read) for each in body]).T
    table.refuse((weights < 0).any(axis=1), "a weight is negative, which it cannot be.")
    grids = {f"{role}_grid": _grid(path, role, values) for role, values in (("treatment", down), ("control", across))}
    return grids | {"prior_table": weights[np.argsort(down)[::-1]][:, np.argsort(across)].tolist()}


def _grid(path: Path, role: str, values: list[float]) -> Models:
    ordered = sorted(map(float, values))
    steps = np.diff(ordered)
    if ordered[0] < 0 or ordered[-1] > 1 or steps.min() <= 0:
        raise InputError(
            f"{path} has the {role} values {listed(map(float, values))}: give values from 0 to 1, each once."
        )
    if np.ptp(steps) > 1e-6 * steps.max():
        return tuple(ordered)
    return Grid(ordered[0], ordered[-1], float(f"{steps.mean():.14g}"))
