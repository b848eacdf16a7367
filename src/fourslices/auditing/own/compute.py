"""What the cells of a workbook of ours give, when the blocks that they read hold known values."""

from contextlib import suppress

import numpy as np

from fourslices.auditing.operands import NO_TEXT, Operand, Unsupported, text
from fourslices.auditing.own.formulas import Formulas, keys_read
from fourslices.files.references import Token, lex
from fourslices.files.spreadsheet import Cell
from fourslices.formula.expression import Array, Block, BlockValues, Values
from fourslices.output.workbook.map import Line, pattern_of

_ARITHMETIC = {*"+-*/^(),", "SUM", "SUMPRODUCT", "PRODUCT", "POWER", "EXP", "LN", "SQRT"}


def worked_out(formulas: Formulas, line: Line, known: BlockValues, formula: str = "") -> Array:
    """What a block's cells give when the other blocks hold these values, in which NaN stands for a blank.

    With `formula`, they hold copies of that in place of their own, and no stored value may stand in for it.
    """
    area = formulas.areas[line.key]
    others = {formulas.areas[key]: _operand(value[..., None]) for key, value in known.items() if key != line.key}
    calc = formulas.calc.supposing({**others, area: formula} if formula else others)
    found = calc.read(area)
    if formula and calc.unproven:
        raise Unsupported
    return (found.words() if line.is_text else found.numbers_or(np.nan))[..., 0]


def _operand(cells: Array) -> Operand:
    return (
        text(cells) if cells.dtype == object else Operand(np.nan_to_num(cells), np.where(np.isnan(cells), "", NO_TEXT))
    )


def block_value(formulas: Formulas, line: Line, known: BlockValues, today: Block | None = None) -> Array | None:
    """What a line's formula gives from these values. Today's block computes it, if it has the same formula."""
    if known.keys() >= set(keys_read(line)):
        read = {key: known[key] for key in keys_read(line)}
        if (
            today
            and today.source is not None
            and (today.shape, pattern_of(today)) == (line.shape, line.pattern)
            and all(each.shape == read[each.key].shape for each in today.source.blocks())
        ):
            return Values({}, read)[today]
        with suppress(Unsupported):
            return worked_out(formulas, line, read, formulas.expected(line, by_name=False))
    return None


def same_arithmetic(formulas: Formulas, lines: list[Line], right: BlockValues, cells: list[Cell]) -> Array:
    """Which of the last line's cells are identities: arithmetic that agrees on random numbers, and the true ones."""
    chance, line = np.random.default_rng(0), lines[-1]
    trial: BlockValues = {}
    for each in (each for each in lines if not each.is_text):
        value = block_value(formulas, each, trial) if each.is_formula and _is_arithmetic(each.pattern) else None
        trial[each.key] = chance.uniform(0.2, 0.8, each.shape) if value is None else value
    is_same = np.reshape([_is_arithmetic(cell.formula or "") for cell in cells], line.shape)
    for values in (right, trial):
        is_same &= not line.is_text and np.isclose(worked_out(formulas, line, values), values[line.key], 1e-12, 0)
    return is_same


def _is_arithmetic(formula: str) -> bool:
    tokens = (token for token in lex(formula) if isinstance(token, Token))
    return all(token.text in _ARITHMETIC for token in tokens if token.kind in ("sign", "function", "text", "error"))
