"""Look for a witness against each law of the slices that is broken: the table law, and the law of totals."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, islice

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import differs
from fourslices.auditing.geometry import (
    marked_cells,
    top_left,
)
from fourslices.auditing.handmade.laws import Step, fitted
from fourslices.auditing.handmade.survey import Survey
from fourslices.auditing.handmade.witnesses import (
    Suspect,
    Witness,
    anchorings,
    odd_ones,
    refilled,
    resizings,
    variants,
    witness,
)
from fourslices.files.references import Reference
from fourslices.files.spreadsheet import Address

_MOST_SUMS = 6


def breaches(survey: Survey) -> Iterator[Witness | None]:
    """Try each step in the order of working, so that a cause comes before what follows from it."""
    for step in survey.steps:
        if step.table.usual and step.table.is_whole and survey.calc.is_worked_out(step.table.area):
            yield _table_law(survey, step)
            yield _total(survey, step)


def law_in_words(step: Step) -> str:
    parts = [str(factor.step.table) for factor in step.factors]
    parts += ["a binomial likelihood"] * bool(step.own_powers.any() or not parts)
    return f"{step.table} is not in proportion to {' times '.join(parts)}"


def _table_law(survey: Survey, step: Step) -> Witness | None:
    """Look for a witness that a table breaks its law: a stray cell, a stray working, or a lost anchor."""
    calc, table = survey.calc, step.table
    # At p = 0 or 1 a typed value avoids 0^0. A typed 0 rules a model out, and a weight in a formula is a prior.
    broken = step.bad | (table.is_typed & table.is_inside & (table.values != 0))
    is_ruled_out = any(calc.number(at) == 0 for at in table.where(step.bad & table.is_typed))
    if not broken.any() or is_ruled_out or (step.is_weighted and not table.is_usual.all()):
        return None

    def suspects() -> Iterator[Suspect]:
        assert table.usual
        words = f"{law_in_words(step)}." if step.bad.any() else "it will not follow the inputs."
        # A stray formula is wrong wherever it was copied, even where the numbers are too small to show it.
        strays = set(compress(table.formulas, broken)) - {None}
        odd = (broken | [each in strays for each in table.formulas]) & ~table.is_usual
        if odd.mean() < 0.4 and (odd.sum() == 1 or not survey.is_result(step)):
            yield from refilled(calc, table.usual, table.where(odd), words)
        if not survey.is_result(step):
            yield from odd_ones(calc, survey.workings(table.where(broken)[:50]) - survey.axis_cells, words)
            for edit in variants(calc, table.where(table.is_usual), others):
                yield Suspect(edit, "wrong-formula", f"A reference goes astray as this formula is copied, so {words}")

    def others(reference: Reference, first: Address) -> Iterator[str]:
        """Only a scale's range is suspected, or a reference of which some copy finds no number, or its own table."""
        copies = (reference.moved(at[1] - first[1], at[2] - first[2]) for at in (*table.samples, max(table.cells)))
        targets = [top_left(each.area(first[0])) for each in copies]
        if len(reference.corners) == 2:
            yield from islice(anchorings(reference), table.uses("/", "MAX"))
        elif any(np.isnan(calc.number(at)) or survey.owners.get(at) is table for at in targets):
            yield from anchorings(reference)

    def holds(trial: Calculation) -> bool:
        mended = fitted(trial, table, step.reads, survey.given)
        keeps_factors = {each.step for each in step.factors} <= {each.step for each in mended.factors}
        has_data = mended.powers.any(1).all() and mended.powers.sum() > 2 and np.isfinite(table.read(trial)).all()
        return bool(mended.is_lawful and keeps_factors and has_data and not survey.may_be_prior(mended))

    # A table that leads nowhere may be anything, unless all but one cell obey the law already.
    is_slice = broken.sum() == 1 or table.uses("/") or any(step in each.reads for each in survey.steps)
    return witness(calc, suspects(), holds) if is_slice else None


def _total(survey: Survey, step: Step) -> Witness | None:
    """Look for a witness that a divisor does not total the table that it divides."""
    calc, table = survey.calc, step.table
    if not (step.is_lawful and step.factors and step.has_powers and table.uses("/")) or survey.is_result(step):
        return None

    def holds(trial: Calculation) -> bool:
        return round(survey.total(step, trial) or 0, 2 if table.rounding.any() else 9) in (1, 100)

    if holds(calc) or (survey.may_be_prior(step) and len(step.lineage) < 3):
        return None
    read, divided = survey.workings(table.samples), [factor.step.table for factor in step.factors]
    if any(calc.formula(at) is each.usual for each in divided if each.usual for at in read - set(each.cells)):
        return None  # The table that is totalled is larger than the one that was found.
    totals = (
        at
        for block in calc.using("SUM")
        for at in marked_cells(block.area, ~differs(calc.read(block.area).numbers, divided[0].values.sum(), 1e-12))
    )
    if not read.issuperset(totals):
        return None  # Another cell has the right total, so the slip may as well be in the reference to the divisor.
    workings = sorted(read - survey.axis_cells - survey.owners.keys())
    sums = defaultdict(list)
    for at in workings + table.cells:
        if (formula := calc.formula(at)) and formula.uses("SUM"):
            sums[formula].append(at)

    def suspects() -> Iterator[Suspect]:
        words = f"the divisor of {table} is not the total of the cells that it divides."
        yield from odd_ones(calc, workings, words)
        for cells in sorted(sums.values(), key=len)[:_MOST_SUMS]:
            for edit in variants(calc, cells, ranges):
                yield Suspect(edit, "wrong-formula", f"This adds up the wrong range, so {words}")

    def ranges(reference: Reference, first: Address) -> Iterator[str]:
        """A range that lies on another table says nothing of whether it or the divided cells are the wrong ones."""
        area = reference.area(first[0])
        for whole in (each.area for each in divided if each.area.overlaps(area)):
            # A single row or column of a grid is a margin, and may be right as it is.
            if (area.rows > 1, area.columns > 1) == (whole.rows > 1, whole.columns > 1):
                yield reference.prefix + whole.cells(reference.corners[0].row_anchor)
        if survey.owners.get(top_left(area)) in (None, *divided):
            yield from resizings(reference)

    return witness(calc, suspects(), holds)
