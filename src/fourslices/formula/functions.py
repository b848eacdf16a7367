"""The spreadsheet functions that the model uses, each beside its numpy meaning."""

import math
import operator
from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import partial, reduce
from typing import Any

import numpy as np
import scipy

from fourslices.files.areas import letters
from fourslices.formula.expression import CELL, JOIN, WHOLE, Array, Block, Expr, SomeStudies, Span, Term, Values, term

ROW, COLUMN = (False, True), (True, False)
"""The spans of a reference to each of a block's rows, and to each of its columns."""


def _function(name: str, meaning: Callable[..., Any]) -> Callable[..., Expr]:
    return lambda *arguments: Expr(f"{name}({','.join(['{}'] * len(arguments))})", meaning, *arguments)


def _fold(combine: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    return lambda *values: reduce(combine, values)


def positive(x: Array) -> Array:
    """The numbers, with an error in place of any that has no logarithm."""
    return np.where(x > 0, x, np.nan)


def _proper(p: Array) -> Array:
    return np.where((p > 0) & (p < 1), p, np.nan)


def _round(x: Array, digits: Array) -> Array:
    scale = 10.0**digits
    return np.asarray(np.sign(x) * np.floor(abs(x) * scale + 0.5) / scale)


def fixed(value: float, digits: float) -> str:
    """A number to so many decimals. Spreadsheets round halves away from zero, where Python goes to even."""
    if not abs(value) < 1e15 or not 0 <= digits <= 12:
        return f"{value:.3E}"
    return f"{Decimal(f'{value:.15g}').quantize(Decimal(1).scaleb(-int(digits)), ROUND_HALF_UP) + 0:f}"


def _spell(value: float, places: float, no_commas: float) -> str:
    return f"{value + 0:{'' if no_commas else ','}.{int(places) if 0 <= places < 20 else 0}f}"


spelled = np.frompyfunc(_spell, 3, 1)
"""What FIXED gives for numbers that are already rounded."""


def _choose(number: Array, chosen: Array, *others: Array) -> Array:
    for at, other in enumerate(others, 2):
        chosen = np.where(number >= at, other, chosen)
    return chosen


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else f"{value:.15G}"


class Choice(Expr):
    """One of two values, by a test. As in a spreadsheet, a branch that no cell takes is not computed."""

    def __init__(self, test: Expr, yes: Term, no: Term) -> None:
        super().__init__("IF({},{},{})", np.where, test, yes, no)

    def compute(self, values: Values) -> Any:
        test, yes, no = self.arguments
        taken = np.asarray(test.compute(values) != 0)
        if (count := np.count_nonzero(taken)) in (0, taken.size):
            return (yes if count else no).compute(values)
        return np.where(taken, _branch(yes, taken, values), _branch(no, ~taken, values))


def IF(test: Expr, yes: Term, no: Term) -> Expr:
    return Choice(test, yes, no)


def _branch(formula: Expr, taken: Any, values: Values) -> Any:
    """Compute a branch. If few studies take it, it is computed for those alone, and the others borrow their values."""
    if taken.ndim < 3 or (takes := taken.any((1, 2))).mean() > 0.5:
        return formula.compute(values)
    found = formula.compute(SomeStudies(values, takes))
    return found[takes.cumsum() - 1] if np.ndim(found) > 2 else found


ABS = _function("ABS", np.abs)
ADDRESS = _function("ADDRESS", np.frompyfunc(lambda row, column, _: f"{letters(int(column))}{row:.0f}", 3, 1))
AND = _function("AND", _fold(np.logical_and))
ASIN = _function("ASIN", np.arcsin)
ASINH = _function("ASINH", np.arcsinh)
BETADIST = _function("BETADIST", lambda x, a, b: scipy.special.betainc(a, b, x))
BETAINV = _function("BETAINV", lambda p, a, b: scipy.special.betaincinv(a, b, _proper(p)))
CHAR = _function("CHAR", lambda code: np.asarray(chr(int(code)), object))
CHOOSE = _function("CHOOSE", _choose)
COS = _function("COS", np.cos)
COSH = _function("COSH", np.cosh)
COUNT = _function("COUNT", lambda *cells: sum(map(np.isfinite, cells)))
COUNTA = _function("COUNTA", lambda *cells: sum(~np.isnan(cell) for cell in cells))
EXP = _function("EXP", np.exp)
FIXED = _function("FIXED", spelled)
GAMMALN = _function("GAMMALN", lambda x: scipy.special.gammaln(positive(x)))
HYPERLINK = _function("HYPERLINK", lambda _target, text: text)
INT = _function("INT", np.floor)
ISNUMBER = _function("ISNUMBER", np.isfinite)
LN = _function("LN", lambda x: np.log(positive(x)))
LOG10 = _function("LOG10", lambda x: np.log10(positive(x)))
LOWER = _function("LOWER", np.frompyfunc(str.lower, 1, 1))
MAX = _function("MAX", _fold(np.maximum))
MEDIAN = _function("MEDIAN", lambda x, y, z: np.maximum(np.minimum(x, y), np.minimum(np.maximum(x, y), z)))
MIN = _function("MIN", _fold(np.minimum))
NORMSDIST = _function("NORMSDIST", lambda z: scipy.special.ndtr(z))
NORMSINV = _function("NORMSINV", lambda p: scipy.special.ndtri(_proper(p)))
OR = _function("OR", _fold(np.logical_or))
PI = _function("PI", lambda: np.float64(np.pi))
ROUND = _function("ROUND", _round)
SIGN = _function("SIGN", np.sign)
SIN = _function("SIN", np.sin)
SINH = _function("SINH", np.sinh)
SQRT = _function("SQRT", np.sqrt)
SUBSTITUTE = _function("SUBSTITUTE", np.frompyfunc(str.replace, 3, 1))


_as_texts = np.frompyfunc(_as_text, 1, 1)


def _glued(*parts: Array) -> Array:
    return np.asarray(reduce(operator.add, map(_as_texts, parts)), object)


def join(*parts: Term) -> Expr:
    """Text and numbers as one text."""
    terms = [term(part) for part in parts]
    return Expr("&".join("({})" if each.rank < JOIN else "{}" for each in terms), _glued, *terms, rank=JOIN)


def joined(separator: Term, parts: Iterable[Term]) -> Expr:
    """The same, with a separator between them."""
    return join(*[each for part in parts for each in (separator, part)][1:])


def written(x: Term, digits: Term) -> Expr:
    """A number as text, to so many decimals. Unlike TEXT, this reads the same in every locale."""
    return FIXED(ROUND(x, digits), digits, 1)


def blank_unless(test: Expr, value: Term) -> Expr:
    """A result that is there only when its question is asked. What reads it must first ask ISNUMBER."""
    result = IF(test, value, Expr('""', lambda: np.float64(np.nan)))
    result.may_be_blank = True
    return result


def all_numbers(*cells: Expr) -> Expr:
    """A test, that none of these single cells is empty, text or an error."""
    return COUNT(*cells).equals(len(cells))


def product_of(*factors: Expr) -> Expr:
    return reduce(operator.mul, factors)


def sum_of(*terms: Expr) -> Expr:
    return reduce(operator.add, terms)


def _sums_by(places: Array, weights: Array, rows: int) -> Array:
    """For each study, a column with the weight of the cells at each place, from 0. Any other, or NaN, is left out."""
    places, weights = np.broadcast_arrays(np.fmax(places, -1).clip(max=rows).astype(int) + 1, weights)
    studies = places.shape[:-2]
    offsets = (rows + 2) * np.arange(math.prod(studies)).reshape(*studies, 1, 1)
    sums = np.bincount((places + offsets).ravel(), weights.ravel(), offsets.size * (rows + 2))
    return sums.reshape(*studies, rows + 2, 1)[..., 1:-1, :]


def weight_up_to(rows: Block, columns: Block, weights: Expr, values: Block, slack: Term) -> Expr:
    """For each of some ascending values, the weight of the cells whose row minus column is no more than it.

    Values that differ from study to study must be evenly spaced.
    """

    def meaning(row: Array, column: Array, weight: Array, value: Array, tie: Array) -> Array:
        if value.ndim == 2:
            places = np.searchsorted(value.ravel(), row - tie - column)
        else:
            first, step = value[..., :1, :], np.ptp(value, -2, keepdims=True) / (values.shape[0] - 1)
            places = np.ceil((row - tie - first) / step - column / step)
        return _sums_by(places, weight, values.shape[0]).cumsum(-2)

    arguments, spans = (rows, columns, weights, values, slack), (WHOLE, WHOLE, WHOLE, CELL, CELL)
    return Expr("SUMPRODUCT(({0}-{1}<={3}+{4})*{2})", meaning, *arguments, shape=values.shape, spans=spans)


def weight_just_over(rows: Block, columns: Block, weights: Expr, values: Block, slack: Term, step: Term) -> Expr:
    """For each of some values a step apart, the cells between it and the next, each weighed by its nearness to it."""

    def meaning(row: Array, column: Array, weight: Array, value: Array, tie: Array, gap: Array) -> Array:
        at = (row - value[..., :1, :]) / gap - column / gap
        below = np.ceil(at - tie / gap) - 1
        return _sums_by(below, np.maximum(below + 1 - at, 0) * weight, values.shape[0])

    form = "SUMPRODUCT(({0}-{1}>{3}+{4})*({0}-{1}<{3}+{5})*(1-({0}-{1}-{3})/{5})*{2})"
    spans = (WHOLE, WHOLE, WHOLE, CELL, CELL, CELL)
    return Expr(form, meaning, rows, columns, weights, values, slack, step, shape=values.shape, spans=spans)


def every(column: Block) -> Expr:
    """A whole column, for each row of a formula to add up with `row_sums`."""
    return Expr("{}", np.matrix_transpose, column, shape=(1, column.shape[0]), spans=(WHOLE,))


def matrix_product(left: Block, right: Block) -> Expr:
    """The product of two matrices. Each cell multiplies one row by one column, so it needs no array entry."""
    return Expr("SUM(MMULT({},{}))", np.matmul, left, right, shape=(left.shape[0], right.shape[1]), spans=(ROW, COLUMN))


def flag(test: Expr) -> Expr:
    """1 if the test holds, and otherwise 0."""
    return IF(test, 1, 0)


def logistic(log_odds: Expr) -> Expr:
    return 1 / (1 + EXP(MIN(-log_odds, 700)))


def _over(name: str, combine: Callable[..., Any], x: Expr, span: Span = WHOLE) -> Expr:
    """A function that takes a range: all of `x`, or each of its rows or columns."""
    axes = tuple(axis for axis, spanned in zip((-2, -1), span, strict=True) if spanned)
    shape = (1 if span[0] else x.shape[0], 1 if span[1] else x.shape[1])
    return Expr(name + "({})", lambda value: combine(value, axis=axes, keepdims=True), x, shape=shape, spans=(span,))


def total(x: Expr, span: Span = WHOLE) -> Expr:
    """The sum of a block, or of arithmetic on blocks. Excel allows no function call inside that arithmetic."""
    return _over("SUM" if isinstance(x, Block) else "SUMPRODUCT", np.sum, x, span)


def largest(x: Block, span: Span = WHOLE) -> Expr:
    return _over("MAX", np.fmax.reduce if x.may_be_blank else np.max, x, span)


def smallest(x: Block) -> Expr:
    return _over("MIN", np.fmin.reduce if x.may_be_blank else np.min, x)


row_sums = partial(total, span=ROW)
column_sums = partial(total, span=COLUMN)
row_products = partial(_over, "PRODUCT", np.prod, span=ROW)
average = partial(_over, "AVERAGE", np.mean)
spread = partial(_over, "STDEV", partial(np.std, ddof=1))
numbers_in = partial(_over, "COUNT", lambda value, **axes: np.isfinite(value).sum(**axes))


def _nth(cells: Array, numbers: Array) -> Array:
    """For each study, the cells with those numbers, counted from 1 along the rows, and laid out as the numbers are."""
    flat = cells.reshape(*cells.shape[:-2], 1, 1, -1)
    at = np.nan_to_num(numbers - 1)[..., None].clip(0, flat.shape[-1] - 1).astype(int)
    axes = max(flat.ndim, at.ndim)
    return np.take_along_axis(np.array(flat, ndmin=axes), np.array(at, ndmin=axes), -1)[..., 0]


def cell_at(table: Block, row: Term, column: Term) -> Expr:
    """A cell of a block, by its row and column, counted from 1. Several of those give as many cells."""

    def meaning(cells: Array, down: Array, along: Array) -> Array:
        return _nth(cells, (down - 1) * table.shape[1] + along)

    shape = (term(row) + column).shape
    return Expr("INDEX({},{},{})", meaning, table, row, column, shape=shape, spans=(WHOLE, CELL, CELL))


def pick(line: Block, position: Term) -> Expr:
    """The same for a row or a column."""
    return cell_at(line, position, 1) if line.shape[0] > 1 else cell_at(line, 1, position)


def kth_smallest(line: Block, ranks: Expr) -> Expr:
    """For each rank, counted from 1, that cell of a row or a column in ascending order."""

    def meaning(cells: Array, at: Array) -> Array:
        return _nth(np.sort(np.sort(cells), -2), at)

    return Expr("SMALL({},{})", meaning, line, ranks, shape=ranks.shape, spans=(WHOLE, CELL))


def from_here_on(ascending: Block, weights: Block) -> Expr:
    """For each row, the weight of that row and of those with a larger value."""
    return row_sums((every(ascending) >= ascending) * every(weights))
