"""What a formula gives, by the numpy meanings of the functions that the model uses.

A value has four axes: the row and the column of the cell that is being computed, then those of a range that it reads.
"""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from fourslices.auditing.own.formulas import Read, keys_read
from fourslices.files.trees import Call, Unreadable, parsed, plain_name
from fourslices.formula import functions
from fourslices.formula.expression import Array, Block, Expr, Values, evaluate, term
from fourslices.output.workbook.map import Line, pattern_of

_RANGE = (-2, -1)
_OF_CELLS: dict[str, Callable[..., Expr]] = {
    "+": operator.add,
    "-": lambda *terms: operator.sub(*terms) if terms[1:] else -terms[0],
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "&": functions.join,
    "=": Expr.equals,
    "<>": Expr.differs,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _over_ranges(reduce: Callable[..., Any], *values: Array) -> Array:
    """Reduce each argument's range, and then the arguments."""
    parts = [reduce(np.array(value, ndmin=4, copy=None), axis=_RANGE, keepdims=True) for value in values]
    return np.asarray(reduce(np.broadcast_arrays(*parts), axis=0))


def _index(table: Array, row: Array, column: Array) -> Array:
    for axis, at in zip(_RANGE, (row, column), strict=True):
        index = np.array(np.nan_to_num(at, nan=1), int, ndmin=4) - 1
        table = np.take_along_axis(table, index.clip(0, table.shape[axis] - 1), axis)
    return table


def _sum_if(keys: Array, wanted: Array, weights: Array) -> Array:
    distinct, groups = np.unique(keys, return_inverse=True)
    sums = dict(zip(distinct.tolist(), np.bincount(groups.ravel(), weights.ravel()), strict=True))
    return np.asarray(np.vectorize(lambda key: sums.get(key, 0.0), [float])(wanted))


_OF_RANGES: dict[str, Callable[..., Any]] = {
    "SUM": partial(_over_ranges, np.nansum),
    "MAX": partial(_over_ranges, np.fmax.reduce),
    "MIN": partial(_over_ranges, np.fmin.reduce),
    "COUNT": lambda *values: _over_ranges(np.sum, *map(np.isfinite, values)),
    "SUMPRODUCT": lambda *values: _over_ranges(np.sum, np.prod(np.broadcast_arrays(*values), axis=0)),
    "PRODUCT": partial(_over_ranges, np.prod),
    "AVERAGE": lambda value: value.mean(_RANGE, keepdims=True),
    "STDEV": lambda value: value.std(_RANGE, ddof=1, keepdims=True),
    "INDEX": _index,
    "SMALL": lambda cells, rank: np.sort(cells.ravel())[rank.astype(int) - 1],
    "MMULT": np.matmul,
    "SUMIF": _sum_if,
}


def _expression(tree: Any, is_number: bool, nudge: int) -> Expr:
    """Where a number is wanted, "" is a blank, which computes as NaN."""
    if isinstance(tree, np.ndarray):
        result = Expr("", lambda: tree)
    elif isinstance(tree, Call):
        name = plain_name(tree.name)
        arguments = [_expression(argument, is_number and name == "IF", nudge) for argument in tree.arguments]
        if name in _OF_RANGES:
            result = Expr("", _OF_RANGES[name], *arguments)
        else:
            result = term((_OF_CELLS.get(name) or getattr(functions, name))(*arguments))
    else:
        return term(np.nan if is_number and tree == "" else tree)
    return Expr("", partial(_nudged, nudge), result) if nudge else result


def _nudged(nudge: int, value: Array) -> Array:
    """Changed in the tenth digit, which is the last that every program stores. Whole or equal numbers stay so."""
    if np.asarray(value).dtype != float:
        return value
    return np.where(value == np.round(value), value, value * (1 + 1e-9 * np.sin(1e6 * nudge * np.frexp(value)[0])))


def computed(formula: str, read: Callable[[Any], Array], *, is_number: bool, nudge: int = 0) -> Array | None:
    """`read` gives the value of each reference. None if the formula is beyond the functions known here."""
    try:
        value = np.array(evaluate(_expression(parsed(formula, read), is_number, nudge)), ndmin=4, copy=None)
    except (Unreadable, ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return None
    return value[:, :, 0, 0] if value.shape[2:] == (1, 1) else None


def block_value(line: Line, known: Mapping[str, Array], today: Block | None, nudge: int = 0) -> Array | None:
    """What a line's formula gives from these values. Today's block computes it, if it has the same formula.

    Without today's block, each `nudge` above 0 is another way for the last digits of every step to fall.
    """
    if any(key not in known for key in keys_read(line)):
        return None
    if today is not None and _is_alike(today, line, known):
        return Values({}, {key: known[key] for key in keys_read(line)})[today]

    def read(token: Any) -> Array:
        key, down, along = Read.of(token)
        value = known[key][None, None]
        value = value.swapaxes(0, 2) if down else value
        return value.swapaxes(1, 3) if along else value

    value = computed(line.pattern, read, is_number=not line.is_text, nudge=nudge)
    if value is None or any(size not in (1, whole) for size, whole in zip(value.shape, line.shape, strict=True)):
        return None
    if value.dtype == object and not line.is_text:
        return None
    block = Block(line.key, line.label, "text" if line.is_text else "number", line.shape)
    return Values({}, {line.key: value})[block]


def _is_alike(today: Block, line: Line, known: Mapping[str, Array]) -> bool:
    return (
        today.source is not None
        and (today.shape, pattern_of(today)) == (line.shape, line.pattern)
        and all(read.shape == known[read.key].shape for read in today.source.blocks())
    )
