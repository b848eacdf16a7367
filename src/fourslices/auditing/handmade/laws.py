"""The table law: each table is a constant, times tables that it reads cell by cell, times whole powers of p and 1 - p.

It holds of a likelihood, a product and a posterior alike, so no table needs a title. A prior obeys no law.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Finding, question
from fourslices.auditing.handmade.figures import exponents, likelihood, out_of_proportion
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.formula.expression import Array

Pair = tuple[float, ...]
"""The powers of p and of 1 - p: successes and failures."""
_MOST_PARTS = 5000
"""More than a chain of updates has within the time limit. Tables that square each other would double the list."""


@dataclass(frozen=True, eq=False)
class Factor:
    """A step that another multiplies by. Its axes are that one's `axes`, and `index` gives its cell for each model."""

    step: "Step"
    axes: Sequence[int]
    index: Array


class Step(ModelTable):
    """A table, and how it stands to the law once `find_powers` has held it to that.

    `reads` has the steps that its formulas read, directly or through other cells.
    """

    bad: Array
    """Which of its cells break the law."""

    def __init__(self, table: ModelTable, factors: Sequence[Factor], reads: Sequence["Step"] = ()) -> None:
        # This takes over all that the table has cached, which is slow to work out again for a fine grid.
        vars(self).update(vars(table))
        self.factors, self.reads = factors, reads
        self.own_powers = np.zeros((len(self.axes), 2))
        """The powers that it brings in itself, in a row for each axis."""
        self.lawful_share = -1.0
        """The share of its cells that obey the law."""
        self.is_weighted = False
        """Whether it breaks the law only by weighting the models, as a prior inside its formulas would."""
        inherited = [
            (step, [factor.axes[axis] for axis in axes]) for factor in factors for step, axes in factor.step.lineage
        ]
        self.lineage: list[tuple[Step, list[int]]] = [*inherited[-_MOST_PARTS:], (self, list(range(len(self.axes))))]
        """Every step that is multiplied into it, and itself last, each with the axes that it lies along."""
        self.parts = [step for step, _ in self.lineage]
        self.factor_steps = [factor.step for factor in factors]
        direct = {*reads, *self.factor_steps}
        self.ancestors: set[Step] = direct.union(*(step.ancestors for step in direct))
        """Every step that it depends on in any way."""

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

    @property
    def powers(self) -> Array:
        """Its own powers and all those of its factors."""
        total = np.zeros(self.own_powers.shape)
        for step, axes in self.lineage:
            total[axes] += step.own_powers
        return total

    def ask(self, kind: str, words: str) -> Finding:
        return question(kind, self.cells, words)

    def expected(self, calc: Calculation, own: Array) -> Array:
        """What the law makes it proportional to, in a column for each scenario."""
        found = likelihood(self.models, own)[:, None]
        for factor in self.factors:
            values = factor.step.read(calc)[factor.index]
            found = found * values / np.fmax.reduce(abs(values))
        return found

    def compared(self, calc: Calculation, own: Array, scenarios: Sequence[int] = (0,)) -> tuple[Array, float]:
        """The cells that break the law with these powers, and the share that obey it."""
        values, expected = np.broadcast_arrays(self.read(calc), self.expected(calc, own))
        # A subtraction leaves noise, and p is often nudged off 0 and 1 to keep a logarithm finite.
        noise = np.where(self.is_inside, 1e-14 if self.factors else 1e-20, 1e-7)
        slack = self.rounding + noise * np.nanmax(abs(values), initial=0)
        for factor in self.factors if self.is_pasted else ():
            loose = (factor.step.rounding / (factor.step.values - factor.step.rounding))[factor.index]
            slack = np.where(loose >= 0, slack + loose * (abs(values[:, 0]) + slack), 1e100)
        bad, shares = zip(*(out_of_proportion(values[:, at], expected[:, at], slack) for at in scenarios), strict=True)
        return np.any(bad, axis=0), min(shares)

    def find_powers(self, calc: Calculation, hints: Sequence[Pair], scenarios: Sequence[int] = (0,)) -> None:
        """Give it the whole powers that the most cells obey, or none if too few do."""
        for own in self._powers_to_try(calc, hints):
            bad, share = self.compared(calc, own, scenarios)
            if share > self.lawful_share and (share > 0.5 or not own.any()):
                self.own_powers, self.bad, self.lawful_share = own, bad, share
            if self.is_lawful:
                break

    def _powers_to_try(self, calc: Calculation, hints: Sequence[Pair]) -> Iterator[Array]:
        yield (none := self.own_powers)
        yield from map(np.array, permutations(hints, len(self.axes)))
        base, values = self.expected(calc, none)[:, 0], self.read(calc)[:, 0]
        # The usual formula speaks for a table that is too short to outvote a stray cell.
        for chosen in (values, np.where(self.is_usual, values, np.nan)):
            if (powers := exponents(self.models, chosen / base, self.rounding / base)) is not None:
                yield powers.round().clip(0) + 0

    def steady_total(self, calc: Calculation) -> float | None:
        """What it adds up to, if that stays the same whatever it is made from."""
        if self.is_pasted or not self.factors:
            return next(filter(self.adds_up, (1, 100)), None)
        if self.log_base:
            return None
        chance, changes = np.random.default_rng(0), {}
        for root in self.parts:
            if not root.factors:
                # New values of one size make every cell matter, however small it is now.
                values = root.values[:, None]
                others = chance.uniform(0.5, 1.5, (len(values), 2)) * values.max()
                factors = np.where(values > 1e-280, np.hstack([values, others]) / values, 1)
                changes[root.area] = root.scaled(calc, factors)
        totals = self.read(calc.supposing(changes)).sum(0)
        is_steady = np.ptp(totals) < 1e-9 * totals[0] + min(self.rounding.sum(), 0.05 * totals[0])
        return float(totals[0]) if is_steady else None


def fitted(calc: Calculation, table: ModelTable, reads: Sequence[Step], hints: Sequence[Pair]) -> Step:
    """Hold a table of formulas to the law. Its factors are the steps that it follows when they are changed."""
    options = {step: ways for step in reads if (ways := list(_ways(step, table)))}
    chance, nudges, changes = np.random.default_rng(0), {}, {}
    # Scenario 0 is the workbook as it is. Each other one changes the cells of one step at random.
    for scenario, step in enumerate(options, 1):
        nudges[step] = np.ones((len(step.cells), 1 + len(options)))
        nudges[step][:, scenario] = chance.uniform(0.5, 1.5, len(step.cells))
        changes[step.area] = step.scaled(calc, nudges[step])
    probe = calc.supposing(changes)
    values = np.broadcast_to(table.read(probe), (len(table.cells), 1 + len(options)))
    slack = 3 * table.rounding + 1e-200
    factors: list[Factor] = []
    scenarios = [0]
    for scenario, (step, ways) in enumerate(options.items(), 1):
        # It is a factor if multiplying by its change explains over half the cells, and no fewer than ignoring it does.
        # It may come in twice: one list may serve both axes, or a table be multiplied in again.
        best = max(0.5, out_of_proportion(values[:, scenario], values[:, 0], slack)[1] - 1e-9)
        for chosen in (*combinations(ways, 1), *combinations_with_replacement(ways, 2)):
            nudge = np.prod([nudges[step][way.index, scenario] for way in chosen], axis=0)
            if out_of_proportion(values[:, scenario], values[:, 0] * nudge, slack)[1] > best:
                factors += chosen
                scenarios.append(scenario)
                break
    step = Step(table, factors, reads)
    step.find_powers(probe, hints, scenarios)
    if factors and not step.is_lawful and (values >= 0).all() and not step.is_typed.any():
        # A broken law is a prior inside the formulas if the same weights are left over in every scenario.
        first, *others = (values / step.expected(probe, 0 * step.own_powers)).T
        if not any(out_of_proportion(each, first, 0 * slack)[0].any() for each in others):
            step.own_powers, step.is_weighted = 0 * step.own_powers, True
    return step


def fitted_by_value(table: ModelTable, earlier: Iterable[Step], hints: Sequence[Pair]) -> Step:
    """Hold a pasted table to the law. Its factors are whichever one or two of the last four steps suit it best."""
    ways = [next(_ways(step, table)) for step in earlier if step.fits(table)][::-1][:4]
    steps = [Step(table, factors) for size in range(3) for factors in combinations(ways, size)]
    for step in steps:
        step.find_powers(table.calc, hints)
    # A few typed weights may happen to be low powers, or a multiple of other weights.
    if likely := [step for step in steps if step.powers.sum() > 2 and step.lawful_share > 0.6]:
        return max(likely, key=lambda step: (round(step.lawful_share, 1), -step.own_powers.sum(), len(step.parts)))
    steps[0].own_powers *= 0
    return steps[0]


def _ways(step: Step, table: ModelTable) -> Iterator[Factor]:
    """The ways in which a step's models are among the table's: cell for cell, or else looked up along some axes."""
    if is_alike := step.fits(table):
        yield Factor(step, range(len(table.axes)), np.arange(len(table.cells)))
    # The first of these has the axes in order, which is the way just given.
    for axes in list(permutations(range(len(table.axes)), len(step.axes)))[is_alike:]:
        own, wanted = _keys(step.models), _keys(table.models[:, axes])
        order = own.argsort()
        index = order[own.searchsorted(wanted, sorter=order) % len(own)]
        if (own[index] == wanted).all():
            yield Factor(step, axes, index)


def _keys(models: Array) -> Array:
    """A number for each model, by which to look it up."""
    return models[:, 0].round(9) + 1j * models[:, -1].round(9)
