"""How the tables of a workbook hang together: which follow from which, which are posteriors, and of what counts."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.counts import counts_in, counts_of, match
from fourslices.auditing.handmade.finder import FoundTables
from fourslices.auditing.handmade.laws import Pair, Step, fitted, fitted_by_value
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address


class Survey(FoundTables):
    """The tables of a workbook, each fitted to the law. `given` has the counts that the user gave."""

    def __init__(self, calc: Calculation, given: Sequence[Pair]) -> None:
        super().__init__(calc)
        self.given = given
        self._steps: dict[ModelTable, Step] = {}
        for table in self.tables:
            self._step(table)
        self.steps = list(self._steps.values())
        """A step for each table, after those that it reads."""
        self.posteriors: list[Step] = []
        for step in self.steps:
            if self._is_posterior(step):
                self.posteriors.append(step)
        earlier = {step for posterior in self.posteriors for step in posterior.parts[:-1]}
        self.slices = [step for step in self.steps if step in earlier or step in self.posteriors]
        """The posteriors, and the steps that are multiplied into them."""
        self.finals = [step for step in self.posteriors if step not in earlier]
        """The posteriors that are not the prior of another."""
        self.counts = [axis for step in self.finals for axis in counts_of(step, self.scalars(*step.parts))]
        self.matched, self.unmatched = match(self.counts, given)

    def _step(self, table: ModelTable, *readers: ModelTable) -> Step:
        if table not in self._steps:
            self.calc.check_time()
            if table.is_pasted:
                self._steps[table] = fitted_by_value(table, self._steps.values(), self.given)
            else:
                read = set(map(self.owners.get, self.workings([*table.samples, min(table.cells)]))) - {table, *readers}
                reads = [self._step(each, table, *readers) for each in self.tables if each in read]
                self._steps[table] = fitted(self.calc, table, reads, self.given)
        return self._steps[table]

    def workings(self, cells: Sequence[Address]) -> set[Address]:
        """What these cells read, as far as the nearest tables and axes."""
        return self.calc.precedents(starmap(Area, cells), self.placed)

    def scalars(self, *steps: Step) -> list[Address]:
        """The whole numbers outside the tables and the axes that these steps read, one cell at a time."""
        waiting, seen = [at for step in steps for at in step.samples[:2]], set[Address]()
        while waiting:
            reads = self.calc.cells_read(waiting.pop()) - seen - self.axis_cells
            seen |= reads
            waiting += reads
        return sorted(at for at in seen - self.placed if self.calc.number(at).is_integer())

    def reads_counts(self, step: Step) -> bool:
        """Whether a step reads two or more numbers that are among the counts given."""
        return len(set(map(self.calc.number, self.scalars(step))).intersection(counts_in(*self.given))) > 1

    def is_result(self, step: Step) -> bool:
        """Whether it comes of a posterior and brings in no new data."""
        known = {each for posterior in step.ancestors.intersection(self.posteriors) for each in posterior.parts}
        fresh = {*step.ancestors, step} - known
        # A margin of a posterior has powers, but they are not new. Nor are those that weight a mean or a variance.
        is_new = (each.brings_data and (each.factors or known.isdisjoint(each.ancestors)) for each in fresh)
        return bool(known) and not any(is_new)

    def _is_posterior(self, step: Step) -> bool:
        """Whether it has data, and keeps its total whatever its factors hold. A copy or a margin of one is not."""
        if not step.has_powers or not (step.is_lawful or step.is_weighted or step.is_pasted):
            return False
        for earlier in step.ancestors.intersection(self.posteriors):
            if not step.factors or (earlier.fits(step) and np.array_equal(earlier.powers, step.powers)):
                return False
        return step.steady_total(self.calc) is not None

    def may_be_prior(self, step: Step) -> bool:
        """Whether other data are multiplied into it later, and none of its own are the counts given."""
        self.calc.check_time()
        if any(tuple(row) in self.given for each in step.parts for row in (*each.own_powers, *each.powers)):
            return False
        # A step that is fitted again after an edit is known by its area.
        own = {each.area for each in step.parts}
        for later in self.steps:
            along = {axis for each, axes in later.lineage if each.area == step.area for axis in axes}
            if any(each.brings_data and each.area not in own and along & set(axes) for each, axes in later.lineage):
                return True
        return False

    def is_prior(self, step: Step) -> bool:
        return not step.has_powers or self.may_be_prior(step)
