"""Read a sheet's words. They name the groups, and may confirm a reading or raise a question about it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.geometry import (
    LEFT,
    RIGHT,
    UP,
    Direction,
    moved,
    top_left,
)
from fourslices.auditing.handmade.counts import AxisCounts
from fourslices.auditing.handmade.laws import Pair
from fourslices.auditing.handmade.quantities import LINEAR, Quantity, probability
from fourslices.auditing.operands import number_in
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address

STATISTICS = {
    "mean": "mean",
    "median": "quantile",
    "mode": "mode",
    "variance": "variance",
    "sd": "standard deviation",
    "deviation": "standard deviation",
    "lower": "quantile",
    "upper": "quantile",
}
COUNTS: list[dict[Pair, str]] = [
    {(1, 0): "successes", (0, 1): "failures"},
    {(1, -1): "successes", (0, 1): "trials"},
    {(-1, 1): "failures", (1, 0): "trials"},
]
"""What two inputs are, by how they move the powers."""
NEUTRAL = {"the", "of", "for", "p", "θ", "rate", "proportion", "posterior", "standard", "credible", "interval"}
"""With the words above and the groups' roles, these are all that the audit knows. The list does not grow."""
_FARTHEST = 60
_NOTATION = re.compile(r"(.*?)\bP(?:r|rob)?\s*\(([^()|]+)\)(.*)")


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def text_beside(calc: Calculation, at: Address, direction: Direction, gap: int = 1) -> str:
    """The nearest words that way, past any numbers and up to `gap` empty cells."""
    for steps in range(1, _FARTHEST):
        other = moved(at, direction, steps)
        if calc.is_text(other):
            return " ".join(str(calc.value(other)).split())[:200]
        if not calc.block(other) and (gap := gap - 1) < 0:
            break
    return ""


def label_of(calc: Calculation, area: Area) -> str:
    """A block's label as it is written. A cell in a row of numbers has its row's and its column's."""
    at = top_left(area)
    left, above = text_beside(calc, at, LEFT, 3), text_beside(calc, at, UP, 0)
    if area.rows > 1 or (calc.is_text(moved(at, UP)) and not calc.block(moved(at, LEFT))):
        return above
    is_in_a_row = area.columns == 1 and any(np.isfinite(calc.number(moved(at, way))) for way in (LEFT, RIGHT))
    return ", ".join(filter(None, (left, above * is_in_a_row)))


def _headings(calc: Calculation, at: Address) -> str:
    return f"{text_beside(calc, at, LEFT)} {text_beside(calc, at, UP)}"


def names_of(calc: Calculation, axes: Sequence[AxisCounts]) -> list[str]:
    """For each axis of one posterior, the words that head all its counts and not all of another axis's."""
    headings = [[re.findall(r"[^\W_]+", _headings(calc, at)) for at in axis.effects] for axis in axes]
    shared = [
        [word for word in each[0] if all(word in other for other in each)] if each[1:] else [] for each in headings
    ]
    names = [[word for word in dict.fromkeys(own) if not all(word in each for each in shared)] for own in shared]
    return [" ".join(name[:4]) or axis.role for name, axis in zip(names, axes, strict=True)]


def count_labels(calc: Calculation, axis: AxisCounts) -> Iterator[tuple[Address, str, set[str]]]:
    """For each of an axis's two inputs, what it acts as, and which kinds of count its labels name."""
    for kinds in COUNTS:
        if sorted(kinds) == sorted(axis.effects.values()):
            for at, effect in axis.effects.items():
                yield at, kinds[effect], words_in(_headings(calc, at)) & {"successes", "failures", "trials"}


class Groups(NamedTuple):
    """What each axis of a posterior is called, and which is the treatment's, if that is known."""

    names: Sequence[str]
    treatment: int | None = None

    def spelled(self) -> dict[str, str]:
        """What to write for x and y."""
        if len(self.names) == 1:
            return {"x": "p"}
        return {"x": self.names[0] or "rows", "y": self.names[1] or "columns"}

    def variable(self, text: str) -> str:
        """The variable, x or y, that these words name and no more. As in pT, a name may be cut short after a p."""
        words = words_in(text) - NEUTRAL
        if len(self.names) == 1:
            return "" if words else "x"
        short = tuple(word[1:] for word in words if word[0] in "pθ" and len(words) == 1)
        named = [
            variable
            for variable, name in zip("xy", map(words_in, self.names), strict=True)
            if words and (words <= name or any(each.startswith(short) for each in name))
        ]
        return named[0] if len(named) == 1 else ""

    def meanings(self, label: str) -> tuple[list[Quantity], bool]:
        """What a label's notation or its statistic may stand for, and whether every word of it was understood."""
        label = label.replace(">=", "≥").replace("<=", "≤").replace("−", "-")
        if found := _NOTATION.fullmatch(label):
            meanings, is_understood = self._chances(re.split("([<>≤≥=])", found[2]))
            return meanings, is_understood and words_in(found[1] + found[3]) <= NEUTRAL
        levels = [float(each) / 100 for each in re.findall(r"(\d+(?:\.\d+)?) ?%", label)]
        words = words_in(re.sub(r"[\d.]+ ?%", "", label))
        said = sorted(words & STATISTICS.keys())
        if len(said) != 1 or len(levels) != (said[0] in ("lower", "upper")):
            return [], False
        share = (1 + {"lower": -1, "upper": 1}.get(said[0], 0) * sum(levels)) / 2
        variable = self.variable(" ".join(words - STATISTICS.keys()))
        is_bare = words <= {*NEUTRAL, *STATISTICS}
        variables = [variable] if variable else LINEAR * is_bare
        return [Quantity(STATISTICS[said[0]], each, share=share) for each in variables], bool(variable)

    def _chances(self, parts: list[str]) -> tuple[list[Quantity], bool]:
        """`parts` has what stands inside P(...): its sides, with the signs between them."""
        if len(parts) != 3:
            return [], False
        left, sign, right = parts
        if not np.isnan(bound := number_in(right)):
            variable = " - ".join(map(self.variable, left.split(" - ")))
            is_known = variable in LINEAR and abs(bound) <= 1
            return [probability(variable, sign, bound)] * is_known, is_known
        if (variable := f"{self.variable(left)} - {self.variable(right)}") in LINEAR:
            return [probability(variable, sign)], True
        # Whether ties count does not depend on which group is which.
        is_plain = len(self.names) == 2 and not re.search(r"[-+*/\d]", left + right)
        return [probability(each, sign) for each in ("x - y", "y - x") if is_plain], False
