"""How each kind of number is shown. One table serves the workbook, the terminal and the page."""

import math

import numpy as np

from fourslices.formula.expression import Array, Block, Values
from fourslices.formula.functions import fixed
from fourslices.model.bayes.slices import SLICES

SCIENTIFIC = -1
MOST_DECIMALS = 13
TIERS: dict[str, tuple[tuple[float, int], ...]] = {
    "prior": ((1e-7, 8), (0, SCIENTIFIC)),
    "likelihood": ((1e-6, 7), (0, SCIENTIFIC)),
    "product": ((1e-8, 9), (0, SCIENTIFIC)),
    "posterior": ((0.03, 3), (0.003, 4), (3e-4, 5), (1e-5, 6), (0, SCIENTIFIC)),
    "scientific": ((0, SCIENTIFIC),),
    **dict.fromkeys(("rate", "points"), ((0.1, 1), (0.001, 2), (1e-4, 3), (1e-5, 4), (0, 6))),
    "term": ((1e-4, 6), (0, SCIENTIFIC)),
    "amount": ((1e6, SCIENTIFIC), (1000, 1), (0.01, 4), (1e-4, 6), (0, SCIENTIFIC)),
    "share": ((0, 4),),
    "tally": ((0, 2),),
}
"""For each kind, the decimals that apply above each magnitude. A slice's first entry is Chapter 8's."""
PERCENTAGES = {"rate": "%", "points": '%" points"'}
"""The kinds that are shown times 100, and how their format ends."""
_SMALLEST_FACTOR = 1e-7
_FORMATS = {
    "probability": '[<0.0001]"under 0.0001";[>0.9999]"over 0.9999";0.0000',
    "chance": '[<0.001]"under 0.1%";[>0.999]"over 99.9%";0.0%',
    "group": f"[=0]0;[<{_SMALLEST_FACTOR:.7f}]0.00E+00;0.00000000",
    "percent": "0.0%",
    "level": "0.0##%",
    "count": "#,##0",
    "axis": "0.0#########",
}


def decimals(kind: str, size: float) -> int:
    """The decimals for a number of this kind and size. Zero has those of a small one."""
    return next(
        (digits for above, digits in TIERS[kind] if abs(size) > above),
        1 if kind in PERCENTAGES else max(d for _, d in TIERS[kind][:3]),
    )


def axis_decimals(values: Array) -> int:
    """The fewest that show every value exactly, or else three figures of the smallest gap."""
    values = np.sort(values[np.isfinite(values)], axis=None)
    gap = np.diff(values).min() if values.size > 1 else 0.001
    most = min(2 - math.floor(math.log10(max(gap, 1e-13))), MOST_DECIMALS)
    return next((digits for digits in range(1, most) if np.allclose(values.round(digits), values, 0, 1e-14)), most)


def decimals_format(digits: int, kind: str = "") -> str:
    return "0.00E+00" if digits == SCIENTIFIC else f"{0:.{digits}f}{PERCENTAGES.get(kind, '')}"


def excel_format(kind: str, size: float = 1) -> str:
    return decimals_format(decimals(kind, size), kind) if kind in TIERS else _FORMATS.get(kind, "General")


def excel_formats(kind: str) -> list[str]:
    """All that a cell of this kind may be given."""
    if kind == "axis":
        return [_FORMATS[kind], *map(decimals_format, range(1, MOST_DECIMALS + 1))]
    return [decimals_format(digits, kind) for _, digits in TIERS[kind]] if kind in TIERS else [excel_format(kind)]


def show(value: float | str, kind: str, size: float | None = None) -> str:
    """The text that the workbook shows for this value."""
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return ""
    if kind in TIERS:
        digits = decimals(kind, value if size is None else size)
        if kind in PERCENTAGES:
            return fixed(100 * value, digits) + PERCENTAGES[kind].replace('"', "")
        return f"{value:.2E}" if digits == SCIENTIFIC else fixed(value, digits)
    if kind == "group":
        return "0" if value == 0 else f"{value:.2E}" if value < _SMALLEST_FACTOR else fixed(value, 8)
    if kind == "probability":
        return "under 0.0001" if value < 0.0001 else "over 0.9999" if value > 0.9999 else fixed(value, 4)
    if kind == "chance" and not 0.001 <= value <= 0.999:
        return "under 0.1%" if value < 0.5 else "over 99.9%"
    if kind in ("percent", "chance"):
        return fixed(100 * value, 1) + "%"
    if kind == "level":
        return f"{100 * value:.6g}%"
    if kind == "axis":
        text = fixed(value, 10).rstrip("0")
        return text + "0" if text.endswith(".") else text
    return f"{value:,.0f}" if kind == "count" else f"{value:.10g}"


def figure(values: Values, cell: Block | str | None) -> str:
    """A single result as text, or nothing where the study has no such result."""
    block = values.blocks.get(cell) if isinstance(cell, str) else cell
    return "" if block is None else show(values.item(block), "amount" if block.kind == "term" else block.kind)


def figures(values: Values, cells: Block | str) -> list[list[str]]:
    """A block as text. A slice's cells share one format, and so do an axis's."""
    block = values.blocks[cells] if isinstance(cells, str) else cells
    array = values[block]
    if block.kind == "axis":
        digits = axis_decimals(array)
        return [["" if math.isnan(value) else f"{value + 0:.{digits}f}" for value in row] for row in array.tolist()]
    size = array.max() if block.kind in SLICES else None
    return [[show(value, block.kind, size) for value in row] for row in array.tolist()]
