"""Find the counts by changing inputs and seeing which powers move, and match them to the counts given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from fourslices.auditing.handmade.figures import exponents
from fourslices.auditing.handmade.laws import Pair, Step
from fourslices.auditing.operands import Operand
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array
from fourslices.study.group import GROUPS

COUNT_EFFECTS = {(1, 0), (0, 1), (1, -1), (-1, 1)}
"""How one more of a count can move the powers."""
_MOST_INPUTS = 40


@dataclass(eq=False)
class AxisCounts:
    """One axis of a final posterior, and the data along it."""

    posterior: Step
    index: int
    powers: Pair
    sources: list[tuple[Step, int]]
    """The steps that bring in its powers, each with its own axis."""
    effects: dict[Address, Pair]
    """For each input, how adding 1 to it moves the powers."""
    pair: Pair | None = None
    """The counts given that it uses."""
    role: str = ""
    """The group that they were given for."""

    @property
    def counts(self) -> tuple[int, int]:
        """Its successes and its trials."""
        pair = self.pair or self.powers
        return round(pair[0]), round(sum(pair))

    @property
    def shares(self) -> dict[Address, Array]:
        """What each input adds to the powers."""
        return {at: self.posterior.calc.number(at) * np.array(effect) for at, effect in self.effects.items()}

    @property
    def is_explained(self) -> bool:
        """Whether all its powers come from inputs."""
        return np.array_equal(sum(self.shares.values()), self.powers)

    def includes(self, pair: Pair) -> bool:
        """Whether some of its sources, or some of its inputs, add up to these counts."""
        for parts in ([step.own_powers[index] for step, index in self.sources], self.shares.values()):
            sizes = range(1, len(parts) + 1) if len(parts) < 12 else (1, 2)
            if any(np.array_equal(sum(chosen), pair) for size in sizes for chosen in combinations(parts, size)):
                return True
        return self.powers == pair


def in_words(pair: Pair) -> str:
    return f"{pair[0]:.10g} successes and {pair[1]:.10g} failures"


def counts_in(*pairs: Pair) -> list[float]:
    return [count for pair in pairs for count in (*pair, sum(pair))]


def counts_of(posterior: Step, scalars: list[Address]) -> Iterator[AxisCounts]:
    """The data along each axis of a posterior, which reads these whole numbers."""
    effects = dict(_effects(posterior, [at for at in scalars if posterior.calc.cells_read(at).isdisjoint(scalars)]))
    for index, powers in enumerate(posterior.powers):
        sources = [
            (step, own)
            for step, axes in posterior.lineage
            for own, axis in enumerate(axes)
            if axis == index and step.own_powers[own].any()
        ]
        moving = {at: tuple(each[index]) for at, each in effects.items() if each[index].any()}
        yield AxisCounts(posterior, index, tuple(powers), sources, moving)


def _effects(posterior: Step, inputs: list[Address]) -> Iterator[tuple[Address, Array]]:
    """Add 1 to each input, and see how the powers move. The prior cancels, so it need not be known."""
    exact = [
        step
        for step, axes in posterior.lineage
        if np.array_equal(step.powers, posterior.powers) and axes == sorted(axes) and not step.rounding.any()
    ]
    if not exact or not 0 < len(inputs) <= _MOST_INPUTS:
        return
    calc, step, nudges = posterior.calc, exact[-1], np.eye(len(inputs))[:, None, None]
    changes = {Area(*at): Operand(calc.number(at) + nudge) for at, nudge in zip(inputs, nudges, strict=True)}
    # If no input moves it, there is just one scenario, and it has no effects.
    for at, values in zip(inputs, step.read(calc.supposing(changes)).T, strict=False):
        ratios = np.where(np.fmin(values, step.values) > 1e-280, values / step.values, np.nan)
        if (effect := exponents(step.models, ratios)) is not None:
            yield at, effect.round(4) + 0


def match(axes: list[AxisCounts], given: Sequence[Pair]) -> tuple[list[AxisCounts], dict[AxisCounts, Pair]]:
    """The axes that use the counts given, the treatment's first, and for any counts left the axis that is nearest."""
    matched, pairs = [], []
    for role, pair in zip(GROUPS, given, strict=False):
        if axis := next((axis for axis in axes if not axis.pair and axis.includes(pair)), None):
            axis.pair, axis.role = pair, role
            matched.append(axis)
        else:
            pairs.append(pair)
    free = [axis for axis in axes if not axis.pair][:8]
    size = min(len(pairs), len(free))
    ways = (
        dict(zip(chosen, order, strict=True))
        for chosen in combinations(free, size)
        for order in permutations(pairs, size)
    )
    # A slip most often leaves one of the two counts right.
    return matched, min(
        ways, key=lambda way: sum(np.sqrt(abs(np.subtract(axis.powers, pair))).sum() for axis, pair in way.items())
    )
