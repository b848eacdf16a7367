"""What the spreadsheet functions mean, for the audit of other people's formulas."""

import math
import re
from collections.abc import Callable
from functools import partial, reduce
from operator import eq, ge, gt, le, lt, ne
from typing import Any

import numpy as np
import scipy

from fourslices.auditing.operands import BLANK, ERROR, MOST_NUMBERS, ONE, ZERO, Operand, Unsupported, number, text
from fourslices.files.areas import letters
from fourslices.formula.expression import Array
from fourslices.formula.functions import positive, spelled

Function = Callable[..., Operand]
Arithmetic = Callable[..., Any]


def _close(x: Array, y: Array) -> Array:
    """Spreadsheets take numbers that agree to 15 digits as equal."""
    return abs(x - y) <= 3.6e-15 * abs(x)


def _round(x: Array, digits: Any = 0, way: Callable[[Array], Array] = lambda size: np.floor(size + 0.5)) -> Array:
    return np.asarray(np.sign(x) * way(np.round(abs(x) * 10.0**digits, 9)) / 10.0**digits)


def _log_gamma(x: Array) -> Array:
    """Most sheets need nothing else from scipy, which is slow to load."""
    return np.asarray(np.frompyfunc(math.lgamma, 1, 1)(positive(x)), float)


def _log_ways(n: Array, k: Array) -> Array:
    return np.asarray(_log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1))


def _binomial(k: Array, n: Array, p: Array, cumulative: Array) -> Array:
    mass = np.exp(_log_ways(n, k) + np.where(k == 0, 0, k * np.log(p)) + np.where(k == n, 0, (n - k) * np.log1p(-p)))
    chance = np.where(cumulative, scipy.special.betainc(n - k, k + 1, 1 - p), mass) if cumulative.any() else mass
    return np.where((k >= 0) & (k <= n), chance, np.nan)


def _beta(x: Array, a: Array, b: Array, cumulative: Any = 1, low: Any = 0, high: Any = 1) -> Array:
    if np.any(high != 1) or np.any(low):
        raise Unsupported
    density = np.exp(scipy.special.xlogy(a - 1, x) + scipy.special.xlog1py(b - 1, -x) - scipy.special.betaln(a, b))
    return np.where(cumulative, scipy.special.betainc(a, b, x), density)


def _normal(x: Array, mean: Any, sd: Any, cumulative: Any) -> Array:
    z = (x - mean) / sd
    return np.asarray(np.where(cumulative, scipy.special.ndtr(z), np.exp(-z * z / 2) / sd / np.sqrt(2 * np.pi)))


_IN_NUMPY = "ABS", "ASIN", "ASINH", "COS", "COSH", "EXP", "LOG10", "MOD", "SIGN", "SIN", "SINH", "SQRT"
ARITHMETIC: dict[str, Arithmetic] = {
    "+": lambda x, y: np.where(_close(x, -y), 0, x + y),
    "-": lambda x, y=None: -x if y is None else np.where(_close(x, y), 0, x - y),
    "*": np.multiply,
    "/": np.divide,
    "^": lambda x, y: np.where(np.isnan(x + y), np.nan, np.power(x, y)),
    **{name: getattr(np, name.lower()) for name in _IN_NUMPY},
    "BETADIST": _beta,
    "BETAINV": lambda p, a, b, low=0, high=1: low + (high - low) * scipy.special.betaincinv(a, b, p),
    "BINOMDIST": _binomial,
    "COMBIN": lambda n, k: np.rint(np.exp(_log_ways(n, k))),
    "CEILING": lambda x, step: np.ceil(np.round(x / step, 9)) * step,
    "FACT": lambda n: np.rint(np.exp(_log_gamma(n + 1))),
    "FALSE": lambda: 0,
    "FLOOR": lambda x, step: np.floor(np.round(x / step, 9)) * step,
    "GAMMA": lambda x: np.exp(_log_gamma(x)),
    "GAMMALN": _log_gamma,
    "INT": lambda x: np.floor(np.round(x, 12)),
    "LN": np.log,
    "LOG": lambda x, base=10: np.log(x) / np.log(base),
    "MROUND": lambda x, step: _round(x / step) * step,
    "NA": lambda: np.nan,
    "NORMDIST": _normal,
    "NORMINV": lambda p, mean, sd: mean + sd * scipy.special.ndtri(p),
    "NORMSDIST": lambda z, cumulative=1: _normal(z, 0, 1, cumulative),
    "NORMSINV": lambda p: scipy.special.ndtri(p),
    "NOT": lambda x: 1 - np.sign(abs(x)),
    "PI": lambda: np.pi,
    "QUOTIENT": lambda x, y: np.trunc(x / y),
    "ROUND": _round,
    "ROUNDDOWN": partial(_round, way=np.floor),
    "ROUNDUP": partial(_round, way=np.ceil),
    "TRUE": lambda: 1,
    "VALUE": np.asarray,
}
"""From numbers to numbers, cell by cell."""

TESTS = {"=": eq, "<>": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


def _order(x: Operand, y: Operand) -> Array:
    """-1, 0 or 1. Text comes after every number."""
    order = np.where(_close(x.numbers, y.numbers), 0, np.sign(x.numbers - y.numbers))
    if x.texts is None and y.texts is None:
        return order

    def of_texts(first: str | None, second: str | None, of_numbers: float) -> float:
        if first is None or second is None:
            return of_numbers if not (first or second) and of_numbers == of_numbers else 1 if second is None else -1
        return (first.casefold() > second.casefold()) - (first.casefold() < second.casefold())

    return np.where(x.is_number & y.is_number, order, np.vectorize(of_texts, [float])(x.texts, y.texts, order))


def _compare(test: Arithmetic, x: Operand, y: Operand) -> Operand:
    order = _order(x, y)
    return Operand(test(order, 0) + 0 * order)


def _if(test: Operand, yes: Operand, no: Operand = ZERO) -> Operand:
    numbers = np.where(test.numbers != 0, yes.numbers, no.numbers) + 0 * test.numbers
    if yes.texts is None and no.texts is None:
        return Operand(numbers)
    return Operand(numbers, np.where(test.numbers != 0, np.array(yes.texts), np.array(no.texts)))


def _join(*parts: Operand) -> Operand:
    return _if(number(sum(part.is_error for part in parts)), ERROR, text(reduce(np.add, map(Operand.words, parts))))


def _fixed(x: Operand, digits: Operand, has_no_commas: Operand = ZERO) -> Operand:
    rounded = _round(x.numbers, digits.numbers)
    return _if(number(np.isnan(rounded)), ERROR, text(spelled(rounded, digits.numbers, has_no_commas.numbers)))


def _formatted(x: Operand, form: Operand) -> Operand:
    found = re.fullmatch(r"(?:\+?[#,]*0(?:\.([0#]+))?(%?))(?:;.*)?", form.words().flat[0])
    if not found:
        raise Unsupported
    return _join(
        _fixed(Operand(x.numbers * (100 if found[2] else 1)), number(len(found[1] or "")), ONE), text(found[2])
    )


def _of_words(meaning: Callable[..., str]) -> Function:
    """For a function that gives text. Its arguments all come as text."""
    return lambda *operands: text(np.frompyfunc(meaning, len(operands), 1)(*map(Operand.words, operands)))


CELL_BY_CELL: dict[str, Function] = {
    **{sign: partial(_compare, test) for sign, test in TESTS.items()},
    "&": _join,
    "ADDRESS": lambda row, column, way=ONE: text(
        f"{'$' * (way.whole() % 2)}{letters(column.whole())}{'$' * (way.whole() < 3)}{row.whole()}"
    ),
    "CHAR": _of_words(lambda code: chr(int(code))),
    "CHOOSE": lambda k, *choices: reduce(
        lambda rest, pair: _if(number(k.numbers == pair[0]), pair[1], rest), enumerate(choices, 1), ERROR
    ),
    "IFS": lambda test, yes, *rest: _if(test, yes, CELL_BY_CELL["IFS"](*rest) if rest else ERROR),
    "LOWER": _of_words(str.lower),
    "FIXED": _fixed,
    "HYPERLINK": lambda target, shown=None: shown or target,
    "IF": _if,
    **dict.fromkeys(("IFERROR", "IFNA"), lambda x, instead: _if(number(x.is_error), instead, x)),
    "ISBLANK": lambda x: number(x.words() == ""),
    "ISERROR": lambda x: number(x.is_error),
    "ISNUMBER": lambda x: number(np.isfinite(x.numbers_or(np.nan))),
    "LEN": lambda x: number(np.frompyfunc(len, 1, 1)(x.words())),
    "LEFT": _of_words(lambda x, count: x[: int(count)]),
    "MID": _of_words(lambda x, start, count: x[int(start) - 1 :][: int(count)]),
    "N": lambda x: Operand(x.numbers_or(0)),
    "RIGHT": _of_words(lambda x, count: x[-int(count) :]),
    "SEQUENCE": lambda rows, columns=ONE, start=ONE, step=ONE: Operand(
        start.numbers + step.numbers * counting(rows.whole(), columns.whole())
    ),
    "SUBSTITUTE": _of_words(str.replace),
    "TEXT": _formatted,
}
"""These may meet text."""


def counting(rows: int, columns: int) -> Array:
    if rows * columns > MOST_NUMBERS:
        raise Unsupported
    return np.arange(float(rows * columns)).reshape(rows, columns, 1)


def _gathered(operands: tuple[Operand, ...], otherwise: float = np.nan) -> Array:
    """All their cells in one column, with `otherwise` for text and empty cells."""
    columns = [each.line().numbers_or(otherwise) for each in operands]
    scenarios = max(column.shape[2] for column in columns)
    return np.concatenate([column.repeat(scenarios // column.shape[2], 2) for column in columns])


def _over(combine: Arithmetic, neutral: float) -> Function:
    return lambda *operands: number(combine(_gathered(operands, neutral), axis=0))


def _of_numbers(combine: Arithmetic) -> Function:
    """For a statistic that has no neutral value. `combine` must pass over NaN, and the sum brings back any error."""
    return lambda *operands: Operand(combine(_gathered(operands), axis=0) + 0 * _sum(*operands).numbers)


_sum = _over(np.sum, 0)


def _sumproduct(*operands: Operand) -> Operand:
    if len({each.shape for each in operands}) > 1:
        return ERROR
    return _sum(Operand(reduce(np.multiply, [each.numbers_or(0) for each in operands])))


def _meeting(*pairs: Operand) -> Operand:
    """1 where every range meets its criterion."""
    met = ONE.numbers
    for cells, criterion in zip(pairs[::2], pairs[1::2], strict=True):
        if criterion.shape != (1, 1):
            raise Unsupported
        test: Arithmetic = eq
        if criterion.texts is not None:
            parts = [re.findall(r"(<=|>=|<>|[<>=]|)(.*)", each)[0] for each in criterion.words().flat]
            test, criterion = TESTS.get(parts[0][0], eq), text([rest for _, rest in parts])
            if np.isfinite(criterion.numbers).any():
                criterion = Operand(criterion.numbers)
        comparable = (cells.is_number == criterion.is_number) | (test is ne)
        met = met * comparable * (_compare(test, cells, criterion).numbers == 1)
    return Operand(met)


def _where(name: str) -> Function:
    return lambda cells, *pairs: OF_RANGES[name](_if(_meeting(*pairs), cells, BLANK))


def _pick(x: Operand, place: Array) -> Operand:
    """The cell at this place in its line, counted from 0."""
    found = (place >= 0) & (place < math.prod(x.shape))
    index = np.where(found, place, 0).astype(int)
    picked = x.line().map(lambda each: each[index, 0, np.arange(each.shape[2])])
    return _if(number(found), picked, ERROR)


def _index(x: Operand, row: Operand, column: Operand | None = None) -> Operand:
    """A row or a column of 0 stands for them all."""
    rows, columns = x.shape
    if column is None:
        row, column = (ONE, row) if rows == 1 else (row, ONE if columns == 1 else ZERO)
    down = np.floor(row.numbers) - 1 if row.numbers.any() else counting(rows, 1)
    along = np.floor(column.numbers) - 1 if column.numbers.any() else counting(1, columns)
    return _pick(x, np.where(along < columns, down * columns + along, -1))


def _match(sought: Operand, among: Operand, way: Operand = ONE) -> Operand:
    if sought.shape != (1, 1):
        raise Unsupported
    line, sign = among.line(), way.whole()
    order, comparable = _order(line, sought), line.is_number == sought.is_number
    hits = comparable & (order * sign <= 0 if sign else order == 0)
    place = len(hits) - hits[::-1].argmax(0) if sign else hits.argmax(0) + 1
    return number(np.where(hits.any(0), place, np.nan))


def _xmatch(sought: Operand, among: Operand, way: Operand = ZERO) -> Operand:
    """With `way` 1 or -1, the nearest that is not smaller, or not larger."""
    if way.whole():
        nearest, test = ("MIN", ge) if way.whole() > 0 else ("MAX", le)
        sought = _where(nearest)(among, _compare(test, among, sought), ONE)
    return _match(sought, among, ZERO)


def _vlookup(sought: Operand, cells: Operand, column: Operand, nearest: Operand = ONE) -> Operand:
    return _index(cells, _match(sought, _index(cells, ZERO, ONE), nearest), column)


def _transpose(x: Operand) -> Operand:
    return x.map(lambda each: each.swapaxes(0, 1))


def _percentile(x: Operand, share: Operand, method: Any = "linear") -> Operand:
    return number(np.nanquantile(_gathered((x,)), share.constant(), axis=0, method=method))


def _subtotal(code: Operand, *cells: Operand) -> Operand:
    return OF_RANGES[{1: "AVERAGE", 2: "COUNT", 4: "MAX", 5: "MIN", 9: "SUM"}[code.whole() % 100]](*cells)


OF_RANGES: dict[str, Function] = {
    "AND": _over(np.all, 1),
    "AVERAGE": _of_numbers(np.nanmean),
    "AVERAGEIF": lambda cells, test, other=None: _where("AVERAGE")(other or cells, cells, test),
    "COLUMNS": lambda x: number(x.shape[1]),
    "COUNT": lambda *operands: _sum(*map(CELL_BY_CELL["ISNUMBER"], operands)),
    "COUNTA": lambda *operands: _sum(*(number(each.words() != "") for each in operands)),
    "COUNTIFS": lambda *pairs: _sum(_meeting(*pairs)),
    "HLOOKUP": lambda sought, cells, *rest: _vlookup(sought, _transpose(cells), *rest),
    "INDEX": _index,
    "LARGE": lambda x, k: _pick(Operand(-np.sort(-_gathered((x,)), axis=0)), k.numbers - 1),
    "LOOKUP": lambda sought, among, result: _pick(result, _match(sought, among).numbers - 1),
    "MATCH": _match,
    "MAX": _over(np.max, -np.inf),
    "MAXIFS": _where("MAX"),
    "MEDIAN": _of_numbers(np.nanmedian),
    "MIN": _over(np.min, np.inf),
    "MINIFS": _where("MIN"),
    "MMULT": lambda x, y: Operand(np.einsum("ij...,jk...->ik...", x.numbers, y.numbers)),
    "OR": _over(np.any, 0),
    "PERCENTILE": _percentile,
    "PERCENTILEEXC": partial(_percentile, method="weibull"),
    "PRODUCT": _over(np.prod, 1),
    "ROWS": lambda x: number(x.shape[0]),
    "SMALL": lambda x, k: _pick(Operand(np.sort(_gathered((x,)), axis=0)), k.numbers - 1),
    "STDEV": _of_numbers(partial(np.nanstd, ddof=1)),
    "STDEVP": _of_numbers(np.nanstd),
    "SUBTOTAL": _subtotal,
    "SUM": _sum,
    "SUMIF": lambda cells, test, other=None: _where("SUM")(other or cells, cells, test),
    "SUMIFS": _where("SUM"),
    "SUMPRODUCT": _sumproduct,
    "SUMSQ": _over(lambda cells, axis: np.sum(cells**2, axis), 0),
    "TRANSPOSE": _transpose,
    "VLOOKUP": _vlookup,
    "XLOOKUP": lambda sought, among, result, _=None, way=ZERO: _pick(result, _xmatch(sought, among, way).numbers - 1),
    "XMATCH": _xmatch,
}
"""These take a range whole."""
OF_ARRAYS = {"SUMPRODUCT", "MMULT", "INDEX", "LOOKUP", "XLOOKUP", "XMATCH"}
"""These also work arithmetic on ranges, as an array formula does."""
