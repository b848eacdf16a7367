"""The questions that numbers and formulas raise: a broken law with no witness, or something out of the usual."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress, permutations

import numpy as np

from fourslices.auditing.findings import Finding, question
from fourslices.auditing.geometry import cell_name, place, top_left
from fourslices.auditing.handmade.breaches import law_in_words
from fourslices.auditing.handmade.counts import COUNT_EFFECTS, in_words
from fourslices.auditing.handmade.laws import Step
from fourslices.auditing.handmade.priors import odd_priors, outliers
from fourslices.auditing.handmade.survey import Survey
from fourslices.auditing.handmade.tables import AXIS_ROUNDING
from fourslices.files.areas import Area


def obstacles(survey: Survey) -> Iterator[Finding]:
    """Whatever keeps the calculation from being proved."""
    for axis, pair in survey.unmatched.items():
        words = f"This is for {in_words(axis.powers)}, not the {pair[0]:g} and {pair[1]:g} that were given."
        for step, _ in axis.sources or axis.posterior.lineage:
            if step.has_powers:
                yield step.ask("counts", words)
    yield from _unwitnessed(survey)
    yield from _other_axes(survey)
    for step in survey.posteriors:
        density = 1 / np.prod([np.diff(np.unique(each)).mean() for each in step.models.T])
        if not step.adds_up(1, 100, 1000, density):
            yield step.ask("total", f"This adds up to {step.values.sum():.6g}, not 1.")


def _unwitnessed(survey: Survey) -> Iterator[Finding]:
    """The first steps that break the table law, and then the data that reach no posterior.

    A sheet may hold spare tables, so those outside the slices are asked about only if something is missing: a
    posterior lacks data, or a table that was divided, as a posterior is, has failed to be one.
    """
    lacks_data = survey.unmatched or not survey.counts or not all(any(axis.powers) for axis in survey.counts)
    others = [step for step in survey.steps if step not in survey.slices and not survey.is_result(step)]
    # A stranded step has data, or comes of a step that has, and yet is no part of a posterior.
    lost = {step for step in others if step.brings_data or survey.reads_counts(step) or not survey.posteriors}
    stranded = [step for step in others if lost & {step, *step.ancestors}]
    dividing = [step for step in stranded if step.uses("/") and len(step.ancestors) > 1]
    is_incomplete = lacks_data or dividing
    if not is_incomplete:
        stranded = []
    # Once a step with data has been asked about, nothing that comes of it is.
    told: set[Step] = set()
    for step in survey.steps:
        if step not in survey.slices + stranded or told & step.ancestors:
            continue
        is_prior = (step.is_weighted or survey.is_prior(step)) and step.values.min() >= 0
        # What looks like a prior may be the likelihood that is missing.
        is_suspect = is_incomplete and step.usual and not step.adds_up(1) and not step.has_powers
        # A prior need not obey the law, unless it is suspect, or reads the counts that the posterior lacks.
        is_broken = not step.is_lawful and (is_suspect or not is_prior or (lacks_data and survey.reads_counts(step)))
        if is_broken or (is_suspect and survey.scalars(step)):
            if step.has_powers or survey.reads_counts(step):
                told.add(step)
            cells = step.where(step.bad) if is_broken and step.lawful_share > 0.5 else step.cells
            yield question("law", cells, f"Here {law_in_words(step)}. Is that meant?")
    for step in dividing or stranded[-1:]:
        if told.isdisjoint({step, *step.ancestors}):
            words = f"{step} adds up to {step.values.sum():.6g}, and nothing divides it by its own total."
            yield step.ask("total", words)
            for area in survey.calc.reads(step.cells[0]) if step.uses("/") else ():
                if top_left(area) not in survey.owners:
                    yield Finding("question", "total", area, words)


def _other_axes(survey: Survey) -> Iterator[Finding]:
    """Tables that are multiplied cell by cell must give each cell the same model."""
    for step in survey.slices:
        for factor in step.factors:
            differs = abs(step.models[:, factor.axes] - factor.step.models[factor.index]) > AXIS_ROUNDING
            for row, axis in np.argwhere(differs)[:1]:
                cells = step.axes[factor.axes[axis]][row], factor.step.axes[axis][factor.index[row]]
                for at, there in permutations(cells):
                    yield question(
                        "axis", [at], f"This differs from {place(Area(*there))}, which is for the same cells."
                    )


def oddities(survey: Survey) -> Iterator[Finding]:
    """What is unusual, though it breaks no law."""
    for step in survey.slices:
        is_prior = survey.is_prior(step)
        if step.is_pasted and not is_prior and not all(each.is_pasted for each in survey.slices):
            yield step.ask("pasted-values", "These are values, so they will not follow the inputs.")
        if len({(each.step, each.axes) for each in step.factors}) < len(step.factors):
            yield step.ask("law", "This multiplies by one table twice. Is that meant?")
        is_odd = ~step.is_usual & (step.is_inside | is_prior) if step.usual else is_prior & outliers(step)
        if 0 < is_odd.mean() < 1 / 3 and not (is_prior and step.adds_up(1, 100)):
            yield question("odd-cell", step.where(is_odd), "This breaks the pattern of its table. Is that meant?")
    yield from _odd_axes(survey)
    for step in survey.finals:
        if len(np.unique(step.models, axis=0)) < len(step.cells):
            yield question("axis", step.axes[-1], "One model is listed twice here. Is that meant?")
    yield from _odd_inputs(survey)
    yield from odd_priors(survey)


def _odd_axes(survey: Survey) -> Iterator[Finding]:
    for step in survey.steps:
        for cells, models in zip(step.axes, step.models.T.round(9), strict=True):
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


def _odd_inputs(survey: Survey) -> Iterator[Finding]:
    """Inputs that act as no count does, or on both groups, and powers that come from no count."""
    for axis in survey.counts:
        others = [other.effects for other in survey.counts if other is not axis and other.posterior is axis.posterior]
        for at, effect in axis.effects.items():
            steps = [step for step, _ in axis.sources if at in survey.workings(step.samples)]
            # The groups may share a prior.
            is_shared = all(survey.may_be_prior(step) and not np.ptp(step.own_powers, axis=0).any() for step in steps)
            if effect in COUNT_EFFECTS and all(is_shared and each[at] == effect for each in others if at in each):
                continue
            readers = [[each] for each in survey.scalars(*steps) if at in survey.calc.cells_read(each)]
            for cells in (*readers, *(step.cells for step in steps[-1:])):
                yield question("counts", cells, f"Through this, {cell_name(at)} acts as no count of one group does.")
        for step, index in axis.sources[-1:]:
            is_excess = axis.pair not in (None, axis.powers, tuple(step.own_powers[index]))
            if is_excess and not survey.may_be_prior(step):
                words = f"This is for {in_words(axis.powers)}. Is the excess a prior?"
                yield step.ask("counts", words)
