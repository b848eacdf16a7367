"""The laws of any workbook: it stores what its formulas give, and it shows no error."""

from collections.abc import Iterator

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Finding, question
from fourslices.auditing.geometry import marked_cells
from fourslices.auditing.operands import stored_operand
from fourslices.errors import plural
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address

_DIALECTS = ("IF", "MATCH(", "LOOKUP(", "SUMPRODUCT(", "ROUND", "INT(", "<", "=", ">", '"')
"""Programs differ over these: on ties, on text, and on what they make of a range."""
_MOST_TRACED = 300


def stale_values(calc: Calculation) -> list[Finding]:
    """The first formula that is stored with another value than it gives. Recalculating it is the witness."""
    differing: list[Address] = []
    for area, formula in ((each.area, each.formula) for each in calc.blocks if each.formula and calc.has_stored):
        stored, found = stored_operand(calc.book, area), calc.read(area)
        size = abs(found.numbers)
        # Google Sheets keeps ten digits, and stores tiny numbers as 0. Huge odds divide by 1 minus nearly 1.
        slack = (1e-6 + 1e-14 * size) * size + np.where(stored.numbers == 0, 1e-9, 1e-13 * formula.uses("-") + 1e-19)
        differs = (abs(stored.numbers - found.numbers) > slack) | (stored.is_error & ~found.is_error)
        differing += marked_cells(area, differs & stored.is_number & found.is_number)
    everything = set(differing)
    for at in differing[:: 1 + len(differing) // _MOST_TRACED]:
        formula = calc.trace(at).formula
        read = {each for area in calc.reads(at) for each in calc.book.filled(area)}
        if formula.uses("RAND") or not everything.isdisjoint(read):
            continue
        stored = stored_operand(calc.book, Area(*at))
        shown = "an error (look for 0^0)" if stored.is_error.any() else f"{stored.numbers.item():.10g}"
        words = (
            f"The file shows {shown} here, but the formula gives {calc.number(at):.10g}:"
            f" recalculate it. In all, {plural(len(differing), 'cell')} went stale."
        )
        is_sure = not formula.uses(*_DIALECTS) and calc.is_worked_out(Area(*at))
        return [Finding("wrong" if is_sure else "question", "stale-value", Area(*at), words)]
    return []


def errors(calc: Calculation) -> Iterator[Finding]:
    """The cells where an error starts. NA() is left alone, since it is how a chart is told to leave a point out."""
    failed = [marked_cells(block.area, calc.read(block.area).is_error) for block in calc.blocks]
    everything = {at for cells in failed for at in cells}
    for cells in filter(None, failed):
        at = cells[0]
        is_first = everything.isdisjoint(calc.precedents([Area(*at)], everything))
        if is_first and at not in calc.unproven and not calc.trace(at).formula.uses("NA()"):
            yield question("error-cell", cells, "This gives an error. Is that meant?")
