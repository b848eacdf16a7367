"""How each kind of number is shown. One table serves the workbook, the terminal and the page."""

from fourslices.formula.expression import Values
from fourslices.formula.functions import fixed
from fourslices.model.slices import SLICES

SCIENTIFIC = -1
TIERS: dict[str, tuple[tuple[float, int], ...]] = {
    "prior": ((1e-7, 8), (0, SCIENTIFIC)),
    "likelihood": ((1e-6, 7), (0, SCIENTIFIC)),
    "product": ((1e-8, 9), (0, SCIENTIFIC)),
    "posterior": ((0.01, 3), (1e-5, 6), (0, SCIENTIFIC)),
    "group": ((1e-7, 8), (0, SCIENTIFIC)),
    "term": ((1e-4, 6), (0, SCIENTIFIC)),
    "amount": ((1e6, SCIENTIFIC), (1000, 1), (0.01, 4), (1e-4, 6), (0, SCIENTIFIC)),
    "share": ((0, 4),),
}
"""For each kind, the decimals that apply above each magnitude. A slice's first entry is Chapter 8's."""
_FORMATS = {
    "probability": '[<0.0001]"under 0.0001";[>0.9999]"over 0.9999";0.0000',
    "percent": "0.0%",
    "level": "0.0##%",
    "count": "#,##0",
    "axis": "0.0#########",
}


def size_key(key: str, kind: str) -> str | None:
    """The block whose magnitude sets the format of all this block's cells; None if each cell goes by its own."""
    if kind in SLICES:
        return f"{kind}_largest"
    return f"{key}_largest" if key.endswith("_likelihood") and kind == "group" else None


def decimals(kind: str, size: float) -> int:
    return next((digits for above, digits in TIERS[kind] if abs(size) > above), max(d for _, d in TIERS[kind][:3]))


def decimals_format(digits: int) -> str:
    return "0.00E+00" if digits == SCIENTIFIC else "0." + "0" * digits


def excel_format(kind: str, size: float = 1) -> str:
    return decimals_format(decimals(kind, size)) if kind in TIERS else _FORMATS.get(kind, "General")


def show(value: float | str, kind: str, size: float | None = None) -> str:
    """The text that the workbook shows for this value."""
    if isinstance(value, str):
        return value
    if kind in TIERS:
        digits = decimals(kind, value if size is None else size)
        return f"{value:.2E}" if digits == SCIENTIFIC else fixed(value, digits)
    if kind == "probability":
        return "under 0.0001" if value < 0.0001 else "over 0.9999" if value > 0.9999 else fixed(value, 4)
    if kind == "percent":
        return fixed(100 * value, 1) + "%"
    if kind == "axis":
        text = fixed(value, 10).rstrip("0")
        return text + "0" if text.endswith(".") else text
    return f"{value:,.0f}" if kind == "count" else f"{value:.10g}"


def figure(values: Values, key: str | None) -> str:
    """A single result as text, or nothing where the study has no such result."""
    if key is None or key not in values:
        return ""
    kind = values.blocks[key].kind
    return show(values.item(key), "amount" if kind == "term" else kind)


def figures(values: Values, key: str) -> list[list[str]]:
    kind = values.blocks[key].kind
    size = values.item(source) if (source := size_key(key, kind)) else None
    return [[show(value, kind, size) for value in row] for row in values[key].tolist()]
