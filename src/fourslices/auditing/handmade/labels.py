"""The text that belongs to a cell, and the words in it."""

import re
from collections.abc import Iterator

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.operands import number_in
from fourslices.files.spreadsheet import Address, ErrorValue

LEFT, UP, RIGHT, DOWN = (0, -1), (-1, 0), (0, 1), (1, 0)
Direction = tuple[int, int]
_FARTHEST = 60
_SIGNS = str.maketrans(
    {"≥": ">=", "⩾": ">=", "≤": "<=", "⩽": "<=", "≠": "<>", "−": "-", "–": "-", "—": ",", "×": "*", "·": "*", "’": "'"}
    | {
        "Δ": " difference ",
        "δ": " difference ",
        "θ": "p",
        "π": "p",
        "\u03b1": " alpha ",
        "β": " beta ",
        "\u03c3": " sd ",
    }
    | {"₀": "0", "₁": "1", "₂": "2", "½": "0.5"}
)


def moved(at: Address, direction: Direction, steps: int = 1) -> Address:
    return at[0], at[1] + steps * direction[0], at[2] + steps * direction[1]


def text_at(calc: Calculation, at: Address) -> str:
    value = calc.value(at)
    if not isinstance(value, str) or isinstance(value, ErrorValue) or np.isfinite(number_in(value)):
        return ""
    return value.strip()[:300]


def is_filled(calc: Calculation, at: Address) -> bool:
    return at in calc.formulas or calc.book.cell(*at).value is not None


def walk(calc: Calculation, at: Address, direction: Direction, gap: int) -> Iterator[Address]:
    """The filled cells that way, until more than `gap` empty ones come together."""
    empty = 0
    while empty <= gap:
        at = moved(at, direction)
        empty = 0 if is_filled(calc, at) else empty + 1
        if not empty:
            yield at


def nearest_text(calc: Calculation, at: Address, direction: Direction, gap: int) -> Address | None:
    cells = zip(range(_FARTHEST), walk(calc, at, direction, gap), strict=False)
    return next((each for _, each in cells if text_at(calc, each)), None)


def beside(calc: Calculation, at: Address, direction: Direction, gap: int = 0) -> str:
    found = nearest_text(calc, at, direction, gap)
    return text_at(calc, found) if found else ""


def heading(calc: Calculation, at: Address) -> str:
    """The text over a list of labels, which has no number beside it."""
    label = nearest_text(calc, at, LEFT, 3)
    for _, each in zip(range(12), walk(calc, label, UP, 0) if label else (), strict=False):
        neighbour = next(walk(calc, each, RIGHT, max(0, at[2] - each[2] - 1)), None)
        if neighbour is None or text_at(calc, neighbour):
            return text_at(calc, each)
    return ""


def defined_name(calc: Calculation, at: Address) -> str:
    names = (name for name in calc.book.names if (area := calc.book.area(name)) and area == (*at, 1, 1))
    return next(names, "").replace("_", " ")


def plain(text: str) -> str:
    """In lower case and with plain signs. A letter or digit that may name a group, as in pT or Arm 2, gets an @."""
    text = re.sub(r"\b[Tt]heta|\bpi(?=[\b_\dA-Z])", "p", text.translate(_SIGNS).replace("CrI", "CI"))
    text = re.sub(r"\b(?:P|Pr|[Pp]rob|p)\s*(?=[(\[{])", "probability ", text)
    text = re.sub(r"\bE\s*(?=[(\[])", "mean ", text)
    text = re.sub(r"\b([pP])_?(?![ir]\b)([A-Za-z1-2])\b", r"\1 @\2", text)
    text = re.sub(r"\b([sfnxykabN])(?:_([A-Za-z1-2])|([A-Z1-2]))\b", r"\1 @\2\3", text)
    text = re.sub(
        r"(?i)\b(group|arm|sample|variant|version|treatment|drug|proportion)\s+([12])\b(?![.,]\d)", r"\1 @\2", text
    )
    text = re.sub(r"(?<![@\w'])([A-EG-JMOQ-RTU-WZ])\b", r"@\1", text)
    text = re.sub(r"(?<=[a-z])(?=[A-Z])(?!AL\b|AL\d)|_", " ", text)
    return " ".join(text.casefold().split())


def words_in(text: str) -> list[str]:
    return re.findall(r"@?[^\W_]+", plain(text))


def says(pattern: str, text: str) -> bool:
    """Whether some word starts with the pattern."""
    return bool(re.search(rf"(?<![\w@])(?:{pattern})", plain(text)))


def has_number(calc: Calculation, at: Address) -> bool:
    return is_filled(calc, at) and not text_at(calc, at)


def stands_alone(calc: Calculation, at: Address) -> bool:
    """A number with a label of its own."""
    is_headed = text_at(calc, moved(at, UP)) and not has_number(calc, moved(at, DOWN))
    return bool(text_at(calc, moved(at, LEFT)) or is_headed) and np.isfinite(calc.number(at))


def result_labels(calc: Calculation, at: Address) -> list[str]:
    """The wordings to try, the nearest first. A row's label may need its column's, or the heading over it.

    The header of a column of numbers is not the label of any one of them.
    """
    nearest = next(walk(calc, at, LEFT, 4), None)
    written = calc.value(nearest) if nearest else None
    is_direct = isinstance(written, str) and not isinstance(written, ErrorValue)
    left, above = str(written) if is_direct else beside(calc, at, LEFT, 4), beside(calc, at, UP)
    is_in_a_row = has_number(calc, moved(at, RIGHT)) or (bool(left) and not is_direct)
    is_headed = bool(text_at(calc, moved(at, UP))) and not has_number(calc, moved(at, DOWN))
    is_near = nearest == moved(at, LEFT) and is_direct
    found = [f"{left} {above}"] if left and above and is_in_a_row else []
    found += [above] if is_headed and not is_near else []
    if is_direct or not above:
        found += [left, f"{heading(calc, at)} {left}", f"{left} {beside(calc, at, RIGHT).lstrip('<-← ')}"]
    if is_direct:
        found.append(f"{left} {above}")
    if is_in_a_row and says(r"interval|credible|ci\b", left):
        found.append(f"{left} {'lower' if is_direct else 'upper'}")
    return list(dict.fromkeys(filter(None, map(str.strip, [*found, defined_name(calc, at)]))))
