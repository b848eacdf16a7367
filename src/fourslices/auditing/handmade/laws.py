"""The table law: each table is a constant, times tables that it reads cell by cell, times whole powers of p and 1 - p.

It holds of a likelihood, a product and a posterior alike, so no table needs a title. A prior obeys no law.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.figures import exponents, likelihood, out_of_proportion
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.formula.expression import Array

Pair = tuple[float, float]
"""The powers of p and of 1 - p: successes and failures."""


@dataclass(frozen=True, eq=False)
class Factor:
    """A step that another multiplies by. Its axes are that one's `axes`, and `index` gives its cell for each model."""

    step: "Step"
    axes: tuple[int, ...]
    index: Array


@dataclass(frozen=True, eq=False)
class Step:
    """A table, and how it stands to the law."""

    table: ModelTable
    reads: list["Step"]
    """The steps that its formulas read, directly or through other cells."""
    factors: list[Factor]
    own_powers: Array
    """The powers that it brings in itself, in a row for each axis."""
    bad: Array
    """Which of its cells break the law."""
    lawful_share: float = 0
    """The share of its cells that obey it."""
    is_weighted: bool = False
    """Whether it breaks the law only by weighting the models, as a prior inside its formulas would."""

    @property
    def is_lawful(self) -> bool:
        return not self.bad.any()

    @property
    def has_powers(self) -> bool:
        return bool(self.powers.any())

    @property
    def brings_data(self) -> bool:
        """Whether its own powers are higher than those that weight a mean or a variance."""
        return bool(self.own_powers.sum() > 2)

    @cached_property
    def lineage(self) -> list[tuple["Step", tuple[int, ...]]]:
        """Every step that is multiplied into it, and itself last, each with the axes that it lies along."""
        inherited = [
            (step, tuple(factor.axes[axis] for axis in axes))
            for factor in self.factors
            for step, axes in factor.step.lineage
        ]
        return [*inherited[-200:], (self, tuple(range(len(self.own_powers))))]

    @cached_property
    def ancestors(self) -> set["Step"]:
        """Every step that it depends on in any way."""
        direct = {*self.reads, *(factor.step for factor in self.factors)}
        return direct.union(*(step.ancestors for step in direct))

    @cached_property
    def powers(self) -> Array:
        """Its own powers and all those of its factors."""
        total = np.zeros(self.own_powers.shape)
        for step, axes in self.lineage:
            total[list(axes)] += step.own_powers
        return total

    def expected(self, calc: Calculation, own: Array) -> Array:
        """What the law makes it proportional to, in a column for each scenario."""
        found = likelihood(self.table.models, own)[:, None]
        for factor in self.factors:
            values = factor.step.table.read(calc)[factor.index]
            found = found * values / np.fmax.reduce(abs(values), axis=0)
        return found

    def compared(self, calc: Calculation, own: Array, scenarios: Sequence[int] = (0,)) -> tuple[Array, float]:
        """The cells that break the law with these powers, and the share that obey it."""
        table = self.table
        values, expected = np.broadcast_arrays(table.read(calc), self.expected(calc, own))
        # A subtraction leaves noise, and p is often nudged off 0 and 1 to keep a logarithm finite.
        slack = table.rounding + np.where(table.is_inside, 1e-14 if self.factors else 1e-20, 1e-7) * np.nanmax(
            abs(values), initial=0
        )
        for factor in self.factors if table.is_pasted else ():
            other = factor.step.table
            loose = (other.rounding / (other.values - other.rounding))[factor.index]
            slack = np.where(loose >= 0, slack + loose * (abs(values[:, 0]) + slack), 1e100)
        results = [out_of_proportion(values[:, each], expected[:, each], slack) for each in scenarios]
        return np.any([bad for bad, _ in results], axis=0), min(share for _, share in results)

    def obeys(self, own: Array, calc: Calculation) -> bool:
        return not self.compared(calc, own)[0].any()


def fitted(calc: Calculation, table: ModelTable, reads: list[Step], hints: Sequence[Pair]) -> Step:
    """Hold a table of formulas to the law. Its factors are the steps that it follows when they are changed."""
    options = {step: ways for step in reads if (ways := list(_ways(step, table)))}
    chance = np.random.default_rng(0)
    # Scenario 0 is the workbook as it is. Each other one changes the cells of one step at random.
    nudges = {step: np.ones((len(step.table.cells), 1 + len(options))) for step in options}
    for scenario, step in enumerate(options, 1):
        nudges[step][:, scenario] = chance.uniform(0.5, 1.5, len(step.table.cells))
    probe = calc.supposing({step.table.area: step.table.scaled(calc, each) for step, each in nudges.items()})
    values = np.broadcast_to(table.read(probe), (len(table.cells), 1 + len(options)))
    slack = 3 * table.rounding + 1e-200
    factors: list[Factor] = []
    scenarios = [0]
    for scenario, (step, ways) in enumerate(options.items(), 1):
        best = max(0.5, out_of_proportion(values[:, scenario], values[:, 0], slack)[1] - 1e-9)
        for chosen in (*combinations(ways, 1), *combinations_with_replacement(ways, 2)):
            nudge = np.prod([nudges[step][way.index, scenario] for way in chosen], axis=0)
            if out_of_proportion(values[:, scenario], values[:, 0] * nudge, slack)[1] > best:
                factors += chosen
                scenarios.append(scenario)
                break
    step = _with_powers(
        probe, Step(table, reads, factors, np.zeros((len(table.axes), 2)), table.is_typed), hints, scenarios
    )
    # A broken law is a prior inside the formulas if the same weights are left over in every scenario.
    ratios = values / step.expected(probe, 0 * step.own_powers)
    is_steady = all(not out_of_proportion(each, ratios[:, 0], 0 * slack)[0].any() for each in ratios.T[1:])
    if step.is_lawful or not (factors and is_steady and (values >= 0).all()) or table.is_typed.any():
        return step
    return replace(step, own_powers=0 * step.own_powers, is_weighted=True)


def fitted_by_value(table: ModelTable, earlier: list[Step], hints: Sequence[Pair]) -> Step:
    """Hold a pasted table to the law. Its factors are whichever of the steps before it suit it best."""
    ways = [next(_ways(step, table)) for step in earlier if step.table.fits(table)][-4:]
    zero = np.zeros((len(table.axes), 2))
    steps = [
        _with_powers(table.calc, Step(table, [], list(factors), zero, table.is_typed), hints)
        for size in (0, 1, 2)
        for factors in combinations(ways[::-1], size)
    ]
    # A few typed weights may happen to be low powers, or a multiple of other weights.
    steps = [step for step in steps if step.powers.sum() > 2 and step.lawful_share > 0.6] or [
        replace(steps[0], own_powers=zero)
    ]
    return max(steps, key=lambda step: (round(step.lawful_share, 1), -step.own_powers.sum(), len(step.lineage)))


def _with_powers(calc: Calculation, step: Step, hints: Sequence[Pair], scenarios: Sequence[int] = (0,)) -> Step:
    """The step with the whole powers that the most cells obey, or with none if too few do."""
    best = None
    for own in _powers_to_try(calc, step, hints):
        bad, share = step.compared(calc, own, scenarios)
        if best is None or (share > max(best.lawful_share, 0.5)):
            best = replace(step, own_powers=own, bad=bad, lawful_share=share)
        if best.is_lawful:
            break
    assert best is not None
    return best


def _powers_to_try(calc: Calculation, step: Step, hints: Sequence[Pair]) -> Iterator[Array]:
    table = step.table
    yield step.own_powers
    yield from map(np.array, permutations(hints, len(table.axes)))
    base = step.expected(calc, step.own_powers)[:, 0]
    values = table.read(calc)[:, 0]
    # The usual formula speaks for a table that is too short to outvote a stray cell.
    for chosen in (values, np.where(table.is_usual, values, np.nan)):
        if (powers := exponents(table.models, chosen / base, table.rounding / base)) is not None:
            yield powers.round().clip(0) + 0


def _ways(step: Step, table: ModelTable) -> Iterator[Factor]:
    """The ways in which a step's models are among the table's."""
    other = step.table
    if is_alike := other.fits(table):
        yield Factor(step, tuple(range(len(table.axes))), np.arange(len(table.cells)))
    for axes in list(permutations(range(len(table.axes)), len(other.axes)))[is_alike:]:
        own, wanted = _keys(other.models), _keys(table.models[:, axes])
        order = own.argsort()
        index = order[own.searchsorted(wanted, sorter=order) % len(own)]
        if (own[index] == wanted).all():
            yield Factor(step, axes, index)


def _keys(models: Array) -> Array:
    """A number for each model, by which to look it up."""
    return np.asarray(models[:, 0].round(9) + 1j * models[:, -1].round(9))
