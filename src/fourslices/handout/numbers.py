"""The slices as printed: scaled where tiny, and with digits chosen so that each follows from the one before."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from fourslices.formula.expression import Array, Values
from fourslices.formula.functions import fixed
from fourslices.report.excerpt import Window
from fourslices.report.figures import decimals

_LINE = 126
"""Characters that fit across a page in the smallest type."""
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def raised(exponent: int) -> str:
    return str(exponent).translate(_RAISED)


@dataclass(frozen=True)
class Scale:
    """A table's figures are its values over 10^power, to so many decimals."""

    power: int
    decimals: int

    @classmethod
    def of(cls, largest: float, digits: int, room: int) -> "Scale":
        magnitude = math.floor(math.log10(largest))
        plain = digits - 1 - magnitude
        return cls(0, plain) if -4 <= magnitude <= 0 and plain + 2 <= room else cls(magnitude, digits - 1)

    def figure(self, value: float) -> str:
        return fixed(value / 10.0**self.power, self.decimals)

    def in_full(self, value: float) -> str:
        return self.figure(value) + f" × 10{raised(self.power)}" * bool(self.power)

    def rounded(self, values: Array) -> Array:
        return np.asarray(
            np.floor(values / 10.0 ** (self.power - self.decimals) + 0.5 + 1e-9) * 10.0 ** (self.power - self.decimals)
        )


@dataclass(frozen=True)
class Printed:
    scales: dict[str, Scale]
    """For each slice, and for each group's likelihood."""
    exact: Array
    """Where every printed figure is just what the printed figures before it give."""
    ranked: list[tuple[int, int]]
    """The shown cells' rows and columns in the whole grid, the worked cell first and then by probability."""


def printed(values: Values, part: Window) -> Printed:
    shown = {
        name: values[f"slice_{name}"][part.rows, part.columns]
        for name in ("prior", "likelihood", "product", "posterior")
    }
    shown |= {
        "treatment": values["treatment_likelihood"][part.rows],
        "control": values["control_likelihood"][:, part.columns],
    }
    room = min(12, _LINE // (shown["prior"].shape[1] + 3) - 1)
    peak = values.item("posterior_largest")
    posterior = Scale(0, max(decimals("posterior", peak), 3)) if peak > 1e-5 else Scale.of(peak, 3, room)

    def scales(prior: int, group: int, likelihood: int, joint: int) -> dict[str, Scale]:
        digits = {"prior": prior, "treatment": group, "control": group, "likelihood": likelihood, "product": joint}
        return {
            name: Scale.of(max(shown[name].max(), 1e-300), each, max(room, 10) if name == "prior" else room)
            for name, each in digits.items()
        } | {"posterior": posterior}

    def follows(scale: dict[str, Scale]) -> Array:
        page = {name: scale[name].rounded(numbers) for name, numbers in shown.items()}
        total = scale["product"].rounded(values["product_total"])
        redone = {
            "likelihood": page["treatment"] * page["control"],
            "product": page["prior"] * page["likelihood"],
            "posterior": page["product"] / total,
        }
        return np.asarray(
            np.logical_and.reduce([scale[name].rounded(each) == page[name] for name, each in redone.items()])
        )

    choices = [
        (prior, group, likelihood, joint)
        for joint, likelihood, group, prior in product((4, 5, 6), (4, 5, 6, 7), (6, 7, 8), (6, 7))
        if joint <= likelihood < group
    ]
    best = max((scales(*choice) for choice in sorted(choices, key=sum)), key=lambda scale: follows(scale).sum())
    exact = follows(best)
    order = np.argsort(-shown["posterior"].round(12), axis=None, kind="stable").tolist()
    worked = next((at for at in order[:5] if exact.flat[at]), order[0])
    order.sort(key=lambda at: at != worked)
    rows, columns = part.places
    return Printed(best, exact, [(rows[at // len(columns)], columns[at % len(columns)]) for at in order])
