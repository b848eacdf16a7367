"""How the tables of a workbook hang together: which follow from which, and which are posteriors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.finder import find_tables
from fourslices.auditing.handmade.laws import Pair, Step, fitted, fitted_by_value
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address


class Survey:
    """The tables of a workbook, each fitted to the law.

    `steps` has a step for each table, after those that it reads. `given` has the counts that the user gave.
    """

    def __init__(self, calc: Calculation, given: Sequence[Pair]) -> None:
        self.calc, self.given = calc, given
        found = find_tables(calc)
        self.tables, self.owners, self.axis_cells = found.tables, found.owners, found.axis_cells
        self._stops = {*self.owners, *self.axis_cells}
        self._steps: dict[ModelTable, Step] = {}
        for table in self.tables:
            self._step(table, ())
        self.steps = list(self._steps.values())
        self.posteriors: list[Step] = []
        for step in self.steps:
            if self._is_posterior(step):
                self.posteriors.append(step)

    def _step(self, table: ModelTable, readers: tuple[ModelTable, ...]) -> Step:
        if table not in self._steps:
            self.calc.check_time()
            if table.is_pasted:
                step = fitted_by_value(table, list(self._steps.values()), self.given)
            else:
                read = {self.owners.get(at) for at in self.workings([*table.samples, min(table.cells)])}
                others = [each for each in self.tables if each in read and each not in (table, *readers)]
                step = fitted(self.calc, table, [self._step(each, (table, *readers)) for each in others], self.given)
            self._steps[table] = step
        return self._steps[table]

    def workings(self, cells: Sequence[Address]) -> set[Address]:
        """What these cells read, as far as the nearest tables and axes."""
        return self.calc.precedents([Area(*at) for at in cells], self._stops)

    @cached_property
    def slices(self) -> list[Step]:
        """The steps that are multiplied into some posterior."""
        used = {step for posterior in self.posteriors for step, _ in posterior.lineage}
        return [step for step in self.steps if step in used]

    @cached_property
    def finals(self) -> list[Step]:
        """The posteriors that are not the prior of another."""
        earlier = {step for posterior in self.posteriors for step, _ in posterior.lineage[:-1]}
        return [step for step in self.posteriors if step not in earlier]

    def is_result(self, step: Step) -> bool:
        """Whether it comes of a posterior and brings in no new data."""
        earlier = [each for each in self.posteriors if each in step.ancestors]
        known = {each for posterior in earlier for each, _ in posterior.lineage}
        fresh = [each for each in (*step.ancestors, step) if each not in known]
        # A margin of a posterior has powers, but they are not new. Nor are those that weight a mean or a variance.
        is_new = (each.brings_data and (each.factors or known.isdisjoint(each.ancestors)) for each in fresh)
        return bool(earlier) and not any(is_new)

    def _is_posterior(self, step: Step) -> bool:
        if not step.has_powers or not (step.is_lawful or step.is_weighted or step.table.is_pasted):
            return False
        earlier = [each for each in self.posteriors if each in step.ancestors]
        if earlier and (
            not step.factors
            or any(np.array_equal(each.powers, step.powers) for each in earlier if each.table.fits(step.table))
        ):
            return False
        return self.total(step, self.calc) is not None

    def total(self, step: Step, calc: Calculation) -> float | None:
        """What a step adds up to, if that stays the same whatever it is made from."""
        table = step.table
        if table.is_pasted or not step.factors:
            return next((total for total in (1, 100) if table.adds_up(total)), None) if calc is self.calc else None
        if table.log_base:
            return None
        chance, changes = np.random.default_rng(0), {}
        for root in (each for each, _ in step.lineage if not each.factors):
            # New values of one size make every cell matter, however small it is now.
            values = root.table.values[:, None]
            others = chance.uniform(0.5, 1.5, (len(values), 2)) * values.max()
            factors = np.where(values > 1e-280, np.hstack([values, others]) / values, 1)
            changes[root.table.area] = root.table.scaled(calc, factors)
        totals = table.read(calc.supposing(changes)).sum(0)
        is_steady = np.ptp(totals) < 1e-9 * totals[0] + min(table.rounding.sum(), 0.05 * totals[0])
        return float(totals[0]) if is_steady else None

    def may_be_prior(self, step: Step) -> bool:
        """Whether other data are multiplied into it later, and none of its own are the counts given."""
        own = {each for each, _ in step.lineage}
        if any(tuple(row) in self.given for each in own for row in (*each.own_powers, *each.powers)):
            return False
        for later in self.steps:
            along = {axis for each, axes in later.lineage if each.table is step.table for axis in axes}
            others = (each for each, axes in later.lineage if each not in own and along.intersection(axes))
            if any(each.brings_data and each.table is not step.table for each in others):
                return True
        return False

    def is_prior(self, step: Step) -> bool:
        return not step.has_powers or self.may_be_prior(step)
