"""Look for a witness against each law that is broken.

The table law is in `laws`. By the law of totals, a product that is divided adds up to 1 or 100, whatever its factors
hold. And a likelihood must be for the counts that were given.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, islice

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import differs
from fourslices.auditing.geometry import marked_cells, top_left
from fourslices.auditing.handmade.counts import AxisCounts, counts_in, in_words
from fourslices.auditing.handmade.laws import Pair, Step, fitted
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
from fourslices.auditing.operands import number
from fourslices.files.areas import Area, sheet_prefix
from fourslices.files.references import Reference
from fourslices.files.spreadsheet import Address

_MOST_SUMS = 6


def first_fault(survey: Survey) -> Witness | None:
    """Try each step in the order of working, so that a cause comes before what follows from it, and then the counts."""
    for step in survey.steps:
        is_judged = step.usual and step.is_complete and survey.calc.is_worked_out(step.area)
        if is_judged and (found := _table_law(survey, step) or _total(survey, step)):
            return found
    for axis, pair in survey.unmatched.items():
        if found := _wrong_counts(survey, axis, pair):
            return found
    return None


def law_in_words(step: Step) -> str:
    parts = list(map(str, step.factor_steps))
    parts += ["a binomial likelihood"] * bool(step.own_powers.any() or not parts)
    return f"{step} is not in proportion to {' times '.join(parts)}"


def _table_law(survey: Survey, step: Step) -> Witness | None:
    """Look for a witness that a table breaks its law: a stray cell, a stray working, or a lost anchor."""
    calc = survey.calc
    # At p = 0 or 1 a typed value avoids 0^0. A typed 0 rules a model out, and a weight in a formula is a prior.
    broken = step.bad | (step.is_typed & step.is_inside & (step.values != 0))
    is_ruled_out = 0 in map(calc.number, step.where(step.bad & step.is_typed))
    if not broken.any() or is_ruled_out or (step.is_weighted and not step.is_usual.all()):
        return None

    def suspects() -> Iterator[Suspect]:
        assert step.usual
        words = "it will not follow the inputs." if step.is_lawful else f"{law_in_words(step)}."
        # A stray formula is wrong wherever it was copied, even where the numbers are too small to show it.
        strays = set(compress(step.formulas, broken)) - {None}
        odd = (broken | [each in strays for each in step.formulas]) & ~step.is_usual
        if odd.mean() < 0.4 and (odd.sum() == 1 or not survey.is_result(step)):
            yield from refilled(calc, step.usual, step.where(odd), words)
        if not survey.is_result(step):
            yield from odd_ones(calc, survey.workings(step.where(broken)[:50]) - survey.axis_cells, words)
            words = f"A reference goes astray as this formula is copied, so {words}"
            yield from variants(calc, step.where(step.is_usual), others, words)

    def others(reference: Reference, first: Address) -> Iterator[Reference]:
        """Only a scale's range is suspected, or a reference of which some copy finds no number, or its own table."""
        copies = (reference.moved(at[1] - first[1], at[2] - first[2]) for at in (*step.samples, max(step.cells)))
        targets = (top_left(each.area(first[0])) for each in copies)
        if len(reference.corners) == 2:
            # Its first anchoring, which is the full one, is tried if the formula scales, and none otherwise.
            yield from islice(anchorings(reference), step.uses("/", "MAX"))
        elif any(np.isnan(calc.number(at)) or at in step.cells for at in targets):
            yield from anchorings(reference)

    def holds(trial: Calculation) -> bool:
        mended = fitted(trial, step, step.reads, survey.given)
        keeps_factors = set(step.factor_steps) <= set(mended.factor_steps)
        has_data = mended.powers.any(1).all() and mended.powers.sum() > 2 and np.isfinite(step.read(trial)).all()
        return bool(mended.is_lawful and keeps_factors and has_data and not survey.may_be_prior(mended))

    # A table that leads nowhere may be anything, unless all but one cell obey the law already.
    is_slice = broken.sum() == 1 or step.uses("/") or any(step in each.reads for each in survey.steps)
    return witness(calc, suspects(), holds) if is_slice else None


def _total(survey: Survey, step: Step) -> Witness | None:
    """Look for a witness that a divisor does not total the table that it divides."""
    calc = survey.calc
    if not (step.is_lawful and step.factors and step.has_powers and step.uses("/")) or survey.is_result(step):
        return None

    def holds(trial: Calculation) -> bool:
        return round(step.steady_total(trial) or 0, 2 if step.rounding.any() else 9) in (1, 100)

    if holds(calc) or (survey.may_be_prior(step) and len(step.parts) < 3):
        return None
    read, divided = survey.workings(step.samples), step.factor_steps
    if any(each.usual in map(calc.formula, read - set(each.cells)) for each in divided if each.usual):
        return None  # The table that is totalled is larger than the one that was found.
    totals = (
        at
        for block in calc.using("SUM")
        for at in marked_cells(block.area, ~differs(calc.read(block.area).numbers, divided[0].values.sum(), 1e-12))
    )
    if not read.issuperset(totals):
        return None  # Another cell has the right total, so the slip may as well be in the reference to the divisor.

    def suspects() -> Iterator[Suspect]:
        words = f"the divisor of {step} is not the total of the cells that it divides."
        workings, sums = sorted(read - survey.placed), defaultdict(list)
        yield from odd_ones(calc, workings, words)
        for at in workings + step.cells:
            if (formula := calc.formula(at)) and formula.uses("SUM"):
                sums[formula].append(at)
        for cells in sorted(sums.values(), key=len)[:_MOST_SUMS]:
            yield from variants(calc, cells, ranges, f"This adds up the wrong range, so {words}")

    def ranges(reference: Reference, first: Address) -> Iterator[object]:
        """A range that lies on another table says nothing of whether it or the divided cells are the wrong ones."""
        area = reference.area(first[0])
        for whole in (each.area for each in divided):
            # A single row or column of a grid is a margin, and may be right as it is.
            if whole.overlaps(area) and (area.rows > 1, area.columns > 1) == (whole.rows > 1, whole.columns > 1):
                yield reference.prefix + whole.cells(reference.corners[0].row_anchor)
        if top_left(area) not in survey.owners or any(top_left(area) in each.cells for each in divided):
            yield from resizings(reference)

    return witness(calc, suspects(), holds)


def _wrong_counts(survey: Survey, axis: AxisCounts, pair: Pair) -> Witness | None:
    """Look for a witness that a likelihood is not for the counts given.

    It is judged only where one table of formulas has a group's data, from inputs that act as counts do.
    """
    calc = survey.calc
    is_plain = np.isin(list(axis.effects.values()), (-1, 0, 1)).all()
    has_count = any(calc.number(at) in counts_in(*survey.given) for at in axis.effects)
    if not (is_plain and has_count and len(survey.counts) == len(survey.given) and len(axis.sources) == 1):
        return None
    step, index = axis.sources[0]
    own = step.own_powers.copy()
    own[index] = pair
    words = f"{step} is for {in_words(axis.powers)}, not the {pair[0]:g} and {pair[1]:g} that were given."

    def holds(trial: Calculation) -> bool:
        return not step.compared(trial, own)[0].any()

    found = witness(calc, _miscounts(survey, axis, pair, words), holds)
    if found or not (axis.is_explained and step.is_lawful):
        return found
    # No one reference is to blame, so the right values stand witness for the whole table.
    for other, right in survey.unmatched.items():
        own[[each for source, each in other.sources if source is step]] = right
    values = step.expected(calc, own)
    numbers = step.holding(np.log(values + 1e-300) / np.log(step.log_base) if step.log_base else values)
    return witness(calc, [Suspect({step.area: numbers}, "wrong-counts", words)], holds)


def _miscounts(survey: Survey, axis: AxisCounts, pair: Pair, words: str) -> Iterator[Suspect]:
    """The edits that may give an axis its counts. A cell that holds a count given is suspected last."""
    calc, step = survey.calc, axis.sources[0][0]
    cells, misread = survey.scalars(step), f"This reads the wrong cell, so {words}"
    elsewhere = {at for other in survey.counts for at in other.effects if at not in axis.effects}
    near = {at for sheet, row, column in cells for at in calc.book.filled(Area(sheet, row - 3, column - 3, 7, 7))}
    counts = [
        at
        for at in sorted(near - survey.owners.keys())
        if calc.number(at) in counts_in(pair) and elsewhere.isdisjoint({at, *calc.precedents([Area(*at)])})
    ]

    def others(reference: Reference, first: Address) -> Iterator[str]:
        old = reference.area(first[0])
        if top_left(old) not in survey.placed:
            for sheet, row, column in sorted(counts, key=lambda at: abs(at[1] - old.row) + abs(at[2] - old.column)):
                corner = reference.corners[0]._replace(row=row, column=column)
                yield sheet_prefix(sheet) * (sheet != first[0]) + str(corner)

    for at in sorted(cells, key=lambda at: at not in axis.effects):
        if calc.number(at) not in counts_in(*survey.given):
            yield from variants(calc, [at], others, misread)
            for count in counts_in(pair):
                yield Suspect({Area(*at): number(count)}, "inputs-differ", f"This should be {count:g}: {words}")
    for copies in (step.where(step.is_usual), *([at] for at in cells)):
        yield from variants(calc, copies, others, misread)
