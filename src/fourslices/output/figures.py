"""How each kind of number is shown. One table of number formats serves the workbook, the terminal and the page."""

import math
import operator
import re

import numpy as np

from fourslices.formula.expression import Array
from fourslices.formula.functions import fixed

_SCIENTIFIC, _GENERAL = "0.00E+00", "General"
_MOST_DECIMALS = 13
_RATE = {0.1: "0.0%", 0.001: "0.00%", 1e-4: "0.000%", 1e-5: "0.0000%", 0: "0.000000%"}
_UNITS = {"rate": "%", "points": '%" points"'}
TIERS = {
    "prior": {1e-7: "0.00000000", 0: _SCIENTIFIC},
    "likelihood": {1e-6: "0.0000000", 0: _SCIENTIFIC},
    "product": {1e-8: "0.000000000", 0: _SCIENTIFIC},
    "posterior": {0.03: "0.000", 0.003: "0.0000", 3e-4: "0.00000", 1e-5: "0.000000", 0: _SCIENTIFIC},
    "rate": _RATE,
    "points": {above: code + '" points"' for above, code in _RATE.items()},
    "term": {1e-4: "0.000000", 0: _SCIENTIFIC},
    "amount": {1e6: _SCIENTIFIC, 1000: "0.0", 0.01: "0.0000", 1e-4: "0.000000", 0: _SCIENTIFIC},
}
"""For each kind whose format goes by its size, the format above each magnitude. A slice's first is Chapter 8's."""
_FORMATS = {
    "probability": '[<0.0001]"under 0.0001";[>0.9999]"over 0.9999";0.0000',
    "chance": '[<0.001]"under 0.1%";[>0.999]"over 99.9%";0.0%',
    "group": "[=0]0;[<0.0000001]0.00E+00;0.00000000",
    "scientific": _SCIENTIFIC,
    "share": "0.0000",
    "tally": "0.00",
    "percent": "0.0%",
    "level": "0.0##%",
    "count": "#,##0",
    "axis": "0.0#########",
}
_SECTION = re.compile(r"(?:\[(.)([\d.]+)\])?([#,]*0\.?(0*)(#*))?([^;]*);?")
"""A format's section: any condition and its bound, any number with its decimals and optional ones, and the rest."""
_CONDITIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def decimals_format(digits: int, kind: str = "") -> str:
    return f"{0:.{digits}f}{_UNITS.get(kind, '')}"


def number_format(kind: str, size: float | str | None = 1) -> str:
    """The format for a number of this kind and size. Zero, or what is no number, is shown as 1 is."""
    if kind not in TIERS:
        return _FORMATS.get(kind, _GENERAL)
    magnitude = abs(size) if isinstance(size, float) and abs(size) > 0 else 1
    return next(code for above, code in TIERS[kind].items() if magnitude > above)


def shared_format(kind: str, values: Array) -> str:
    """One format for all these: that of the largest.

    An axis has the fewest decimals that show every value exactly, or else three figures of the smallest gap.
    """
    if kind != "axis":
        return number_format(kind, np.fmax.reduce(abs(values), axis=None) if kind in TIERS else 1)
    values = np.sort(values[np.isfinite(values)], axis=None)
    gap = np.diff(values).min() if values.size > 1 else 0.001
    most = min(2 - math.floor(math.log10(max(gap, 1e-13))), _MOST_DECIMALS)
    exact = (digits for digits in range(1, most) if np.allclose(values.round(digits), values, 0, 1e-14))
    return decimals_format(next(exact, most))


def possible_formats(kind: str) -> list[str]:
    """All that a cell of this kind may be given."""
    decimals = range(1, _MOST_DECIMALS + 1) if kind == "axis" else ()
    return [*TIERS.get(kind, {}).values(), number_format(kind), *map(decimals_format, decimals)]


def formatted(value: float | str, code: str) -> str:
    """The text that a spreadsheet shows for a value in one of the formats above."""
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return ""
    number, decimals, optional, rest = next(
        parts for sign, bound, *parts in _SECTION.findall(code) if not sign or _CONDITIONS[sign](value, float(bound))
    )
    if special := {_GENERAL: ".10g", _SCIENTIFIC: ".2E", _FORMATS["count"]: ",.0f"}.get(number + rest):
        return format(value, special)
    digits = number and fixed(100 * value if "%" in rest else value, len(decimals + optional))
    return re.sub(f"0{{0,{len(optional)}}}$", "", digits) + str(rest).replace('"', "")


def show(value: float | str, kind: str) -> str:
    """The text that the workbook shows for a value of this kind."""
    return formatted(value, number_format(kind, value))
