"""Formulas that somebody has written another way: what they give, and whether it is the same arithmetic."""

import numpy as np

from fourslices.auditing.own.compute import block_value, shown, supposed
from fourslices.auditing.own.formulas import BlockValues, Formulas
from fourslices.files.references import Token, lex
from fourslices.formula.expression import Array
from fourslices.output.workbook.map import Line

_ARITHMETIC = {*"+-*/^(),", "SUM", "SUMPRODUCT", "PRODUCT", "POWER", "EXP", "LN", "SQRT"}


def rewritten_value(formulas: Formulas, line: Line, values: BlockValues) -> Array:
    """What a block's own formulas give, when the other blocks hold these values."""
    others = {key: value for key, value in values.items() if key != line.key}
    return shown(supposed(formulas, others), formulas.areas[line.key], line)


def same_arithmetic(formulas: Formulas, lines: list[Line], right: BlockValues) -> Array:
    """Which cells of the last line are identities: arithmetic that agrees on random numbers, and on the true ones."""
    chance, line = np.random.default_rng(0), lines[-1]
    trial: dict[str, Array] = {}
    for each in (each for each in lines if not each.is_text):
        value = block_value(formulas, each, trial, None) if each.is_formula and _is_arithmetic(each.pattern) else None
        trial[each.key] = chance.uniform(0.2, 0.8, each.shape) if value is None else value
    is_same = np.array(
        [[_is_arithmetic(cell.formula or "") for cell in row] for row in formulas.book.cells(formulas.areas[line.key])]
    )
    for values in (right, trial):
        is_same &= not line.is_text and np.isclose(rewritten_value(formulas, line, values), values[line.key], 1e-12, 0)
    return is_same


def _is_arithmetic(formula: str) -> bool:
    tokens = (token for token in lex(formula) if isinstance(token, Token))
    return all(token.text in _ARITHMETIC for token in tokens if token.kind in ("sign", "function", "text", "error"))
