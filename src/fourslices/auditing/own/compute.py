"""What the cells of a workbook of ours give, when the blocks that they read hold known values."""

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.operands import Operand, text
from fourslices.auditing.own.formulas import BlockValues, Formulas, keys_read
from fourslices.files.areas import Area
from fourslices.formula.expression import Array, Block, Values
from fourslices.output.workbook.map import Line, pattern_of


def supposed(formulas: Formulas, values: BlockValues) -> Calculation:
    """The workbook with these values in these blocks. NaN stands for a blank."""
    changes: dict[Area, Operand | str] = {}
    for key, value in values.items():
        cells = value[..., None]
        is_text = value.dtype == object
        changes[formulas.areas[key]] = (
            text(cells) if is_text else Operand(np.nan_to_num(cells), np.where(np.isnan(cells), "", np.array(None)))
        )
    return formulas.calc.supposing(changes)


def shown(calc: Calculation, area: Area, line: Line) -> Array:
    """What some of a block's cells give, as its values are held."""
    found = calc.read(area)
    return (found.words() if line.is_text else found.numbers_or(np.nan))[..., 0]


def block_value(formulas: Formulas, line: Line, known: BlockValues, today: Block | None) -> Array | None:
    """What a line's formula gives from these values. Today's block computes it, if it has the same formula."""
    if any(key not in known for key in keys_read(line)):
        return None
    read = {key: known[key] for key in keys_read(line)}
    if (
        today is not None
        and today.source is not None
        and (today.shape, pattern_of(today)) == (line.shape, line.pattern)
        and all(each.shape == read[each.key].shape for each in today.source.blocks())
    ):
        return Values({}, read)[today]
    area = formulas.areas[line.key]
    calc = supposed(formulas, read).supposing({area: formulas.expected(line, by_name=False)})
    value = shown(calc, area, line)
    return None if calc.unproven else value
