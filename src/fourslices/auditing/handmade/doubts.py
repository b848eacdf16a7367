"""The questions that numbers and formulas raise: a broken law with no witness, or something out of the usual."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np

from fourslices.auditing.findings import Finding, question
from fourslices.auditing.geometry import (
    place,
    top_left,
)
from fourslices.auditing.handmade.breaches import law_in_words
from fourslices.auditing.handmade.counts import COUNT_EFFECTS, AxisCounts, in_words, reads_counts, scalars, unmatched
from fourslices.auditing.handmade.laws import Step
from fourslices.auditing.handmade.priors import odd_priors, outliers
from fourslices.auditing.handmade.survey import Survey
from fourslices.auditing.handmade.tables import AXIS_ROUNDING
from fourslices.files.areas import Area


def obstacles(survey: Survey, axes: list[AxisCounts]) -> Iterator[Finding]:
    """Whatever keeps the calculation from being proved."""
    wanted = unmatched(survey, axes)
    for axis, pair in wanted.items():
        words = f"This is for {in_words(axis.powers)}, not the {pair[0]:g} and {pair[1]:g} that were given."
        for step, _ in axis.sources or axis.posterior.lineage:
            if step.has_powers:
                yield question("counts", step.table.cells, words)
    yield from _unwitnessed(survey, lacks_data=bool(wanted or not axes or not all(any(axis.powers) for axis in axes)))
    for step in survey.slices:
        yield from _other_axes(step)
    for table in (step.table for step in survey.posteriors):
        density = 1 / np.prod([np.diff(np.unique(each)).mean() for each in table.models.T])
        if not table.adds_up(1, 100, 1000, density):
            yield question("total", table.cells, f"This adds up to {table.values.sum():.6g}, not 1.")


def _unwitnessed(survey: Survey, *, lacks_data: bool) -> Iterator[Finding]:
    """The first steps that break the table law, and then the data that reach no posterior."""
    others = [step for step in survey.steps if step not in survey.slices and not survey.is_result(step)]
    # A stranded step has data, or comes of a step that has, and yet is no part of a posterior.
    lost = {step for step in others if step.brings_data or reads_counts(survey, step) or not survey.posteriors}
    stranded = [step for step in others if lost & {step, *step.ancestors}]
    dividing = [step for step in stranded if step.table.uses("/") and len(step.ancestors) > 1]
    if not (lacks_data or dividing):
        stranded = []
    told: set[Step] = set()
    for step in (step for step in survey.steps if step in survey.slices + stranded):
        table = step.table
        is_prior = (step.is_weighted or survey.is_prior(step)) and table.values.min() >= 0
        # What looks like a prior may be the likelihood that is missing.
        is_suspect = (lacks_data or stranded) and table.usual and not table.adds_up(1) and not step.has_powers
        is_broken = not step.is_lawful and (is_suspect or not is_prior or (lacks_data and reads_counts(survey, step)))
        if (is_broken or (is_suspect and scalars(survey, [step]))) and told.isdisjoint(step.ancestors):
            if step.has_powers or reads_counts(survey, step):
                told.add(step)
            cells = table.where(step.bad) if is_broken and step.lawful_share > 0.5 else table.cells
            yield question("law", cells, f"Here {law_in_words(step)}. Is that meant?")
    for step in (step for step in dividing or stranded[-1:] if told.isdisjoint({step, *step.ancestors})):
        words = f"{step.table} adds up to {step.table.values.sum():.6g}, and nothing divides it by its own total."
        reads = survey.calc.reads(step.table.cells[0]) if step.table.uses("/") else []
        divisors = [area for area in reads if top_left(area) not in survey.owners]
        yield from (Finding("question", "total", area, words) for area in (step.table.area, *divisors))


def _other_axes(step: Step) -> Iterator[Finding]:
    """Tables that are multiplied cell by cell must give each cell the same model."""
    for factor in step.factors:
        table, other = step.table, factor.step.table
        differs = abs(table.models[:, factor.axes] - other.models[factor.index]) > AXIS_ROUNDING
        for row, axis in np.argwhere(differs)[:1]:
            cells = table.axes[factor.axes[axis]][row], other.axes[axis][factor.index[row]]
            for at, there in (cells, cells[::-1]):
                yield question("axis", [at], f"This differs from {place(Area(*there))}, which is for the same cells.")


def oddities(survey: Survey, axes: list[AxisCounts]) -> Iterator[Finding]:
    """What is unusual, though it breaks no law."""
    for step in survey.slices:
        table = step.table
        is_prior = survey.is_prior(step)
        if table.is_pasted and not is_prior and not all(each.table.is_pasted for each in survey.slices):
            yield question("pasted-values", table.cells, "These are values, so they will not follow the inputs.")
        if len({(each.step, each.axes) for each in step.factors}) < len(step.factors):
            yield question("law", table.cells, "This multiplies by one table twice. Is that meant?")
        is_odd = ~table.is_usual & (table.is_inside | is_prior) if table.usual else is_prior & outliers(table)
        if 0 < is_odd.mean() < 1 / 3 and not (is_prior and table.adds_up(1, 100)):
            yield question("odd-cell", table.where(is_odd), "This breaks the pattern of its table. Is that meant?")
    yield from _odd_axes(survey)
    for table in (step.table for step in survey.finals):
        if len(np.unique(table.models, axis=0)) < len(table.cells):
            yield question("axis", table.axes[-1], "One model is listed twice here. Is that meant?")
    yield from _odd_inputs(survey, axes)
    yield from odd_priors(survey, axes)


def _odd_axes(survey: Survey) -> Iterator[Finding]:
    for table in survey.tables:
        for cells, models in zip(table.axes, table.models.T.round(9), strict=True):
            line = dict(zip(cells, models, strict=True))
            values = np.array(list(line.values()))
            offsets = values - np.median(np.diff(values)) * np.arange(len(line))
            is_odd = abs(offsets - np.median(offsets)) > 1e-6
            if len(times := Counter(values)) < len(line) / 2:  # A list of pairs has each value many times.
                is_odd = np.array([times[each] == 1 for each in values])
            if is_odd.sum() == 1 and len(line) > 4:
                yield question(
                    "axis", list(compress(line, is_odd)), "This is out of step with its axis. Is that meant?"
                )


def _odd_inputs(survey: Survey, axes: list[AxisCounts]) -> Iterator[Finding]:
    """Inputs that act as no count does, or on both groups, and powers that come from no count."""
    for axis in axes:
        others = [other.effects for other in axes if other is not axis and other.posterior is axis.posterior]
        for at, effect in axis.effects.items():
            steps = [step for step, _ in axis.sources if at in survey.workings(step.table.samples)]
            # The groups may share a prior.
            is_shared = all(survey.may_be_prior(step) and not np.ptp(step.own_powers, axis=0).any() for step in steps)
            if effect in COUNT_EFFECTS and all(is_shared and each[at] == effect for each in others if at in each):
                continue
            readers = [[each] for each in scalars(survey, steps) if at in survey.calc.cells_read(each)]
            for cells in (*readers, *(step.table.cells for step in steps[-1:])):
                yield question(
                    "counts", cells, f"Through this, {Area(*at).cells()} acts as no count of one group does."
                )
        for step, index in axis.sources[-1:]:
            is_excess = axis.pair not in (None, axis.powers, tuple(step.own_powers[index]))
            if is_excess and not survey.may_be_prior(step):
                words = f"This is for {in_words(axis.powers)}. Is the excess a prior?"
                yield question("counts", step.table.cells, words)
