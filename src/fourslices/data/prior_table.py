"""A prior table: treatment values down the first column, control values across the first row."""

from pathlib import Path
from typing import Any

import numpy as np

from fourslices.data.cells import TAIL_ROWS, is_total
from fourslices.data.table import open_table
from fourslices.errors import InputError, bad, listed
from fourslices.study import spelling
from fourslices.study.grid import MAX_POINTS, Grid, Models


def read_prior_table(path: Path) -> dict[str, Any]:
    """Study options: the weights in sheet order, and the two grids."""
    table = open_table(path)
    if max(len(table.sample), sum(map(bool, table.header))) > MAX_POINTS + TAIL_ROWS:
        raise _too_large(path)
    table.load(range(len(table.header)))
    table.drop_notes()
    table.require_whole_rows()
    used = [at for at, name in enumerate(table.header) if not is_total(name) and (name or any(table.column(at).values))]
    if used:
        table.drop(table.column(used[0]).where(is_total), "of totals")
    if max(len(table.rows), len(used) - 1) > MAX_POINTS:
        raise _too_large(path)
    if len(used) < 3 or len(table.rows) < 2:
        raise InputError(
            f"{path} is not a prior table: put treatment values down the first column, control values "
            "across the first row, and weights between."
        )
    side, *body = used
    mark = spelling.decimal_mark([*table.header, *table.column(side)]) or spelling.decimal_mark(
        text for at in body for text in table.column(at).values
    )
    across = [spelling.number(table.cell(table.line, at), table.header[at], mark) for at in body]
    down, *weights = (
        [
            spelling.number(table.cell(line, at), text, mark)
            for line, text in zip(table.rows, table.column(at), strict=True)
        ]
        for at in (side, *body)
    )
    for at, column in zip(body, weights, strict=True):
        if min(column) < 0:
            raise bad(
                table.cell(table.rows[column.index(min(column))], at), min(column), "a weight cannot be negative."
            )
    grids = {f"{role}_grid": _grid(path, role, values) for role, values in (("treatment", down), ("control", across))}
    return grids | {"prior_table": np.array(weights).T[np.argsort(down)[::-1]][:, np.argsort(across)].tolist()}


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} has over {MAX_POINTS} values on a side, which is the limit. Use a coarser grid.")


def _grid(path: Path, role: str, values: list[float]) -> Models:
    ordered = np.sort(values)
    steps = np.diff(ordered)
    if ordered[0] < 0 or ordered[-1] > 1 or steps.min() <= 0:
        raise InputError(f"{path} has the {role} values {listed(values)}: give values from 0 to 1, each once.")
    if np.ptp(steps) > 1e-6 * steps.max():
        return tuple(ordered.tolist())
    return Grid(float(ordered[0]), float(ordered[-1]), float(f"{steps.mean():.14g}"))
