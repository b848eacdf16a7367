"""The questions about priors. A prior obeys no law, so only a break in its own pattern can show a slip."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from fourslices.auditing.findings import Finding
from fourslices.auditing.geometry import cell_name
from fourslices.auditing.handmade.laws import Step
from fourslices.auditing.handmade.survey import Survey
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.formula.expression import Array


def odd_priors(survey: Survey) -> Iterator[Finding]:
    for step in survey.slices:
        if survey.is_prior(step):
            for words in (*_odd_references(survey, step), *_odd_shapes(step), *_odd_powers(survey, step)):
                yield step.ask("prior", f"This prior {words}. Is that meant?")
    yield from _misused(survey)


def outliers(table: ModelTable) -> Array:
    """Which typed weights stand apart: from a value that most of them have, or over twofold from both neighbours."""
    values = table.values
    if (is_odd := values != np.median(values)).mean() < 1 / 3:
        return np.asarray(is_odd)
    padded = np.pad(values, 1, "edge")
    low, high = np.sort([padded[:-2], padded[2:]], axis=0)
    return np.asarray(((values > 2 * high) | (2 * values < low)) & (high > 0) & (len(table.axes) == 1))


def _odd_references(survey: Survey, step: Step) -> Iterator[str]:
    """A reference should follow the models, along an axis or another table, or else stay on one input."""
    copies = step.where(step.is_usual) if step.usual else []
    reads = [survey.calc.cells_read(at) for at in copies[:2] + copies[-2:]]
    by_model = {at for each in survey.slices for at in (*each.cells, *each.axis_cells)}.difference(copies)
    for at in sorted(set().union(*reads)):
        if all(at in each for each in reads):
            if at in by_model:
                yield f"reads {cell_name(at)} for every model"
        elif at not in by_model and (at in copies or not survey.calc.formula(at)):
            yield f"reads {cell_name(at)} for only some models, though that is no axis or factor of it"


def _odd_shapes(step: Step) -> Iterator[str]:
    """Weights that were meant to add up to 1 should, and a curve should fall somewhere and treat the groups alike."""
    total = step.values.sum()
    # Typed weights whose total is far from 1, or from 100, are taken for relative ones.
    is_near = 0.7 < total / (1 if (step.values % 1).any() else 100) < 1.95 and (step.values != 1).any()
    is_shared_out = is_near if step.is_pasted else step.uses("/") and step.values.max() < 1 and not step.has_powers
    if is_shared_out and not step.adds_up(1, 100):
        yield f"adds up to {total:.6g}, not 1"
    lines, places = zip(*(np.unique(each, return_inverse=True) for each in step.models.T), strict=True)
    grid = np.zeros(list(map(len, lines)))
    grid[places] = step.values / total
    rises = [np.diff(grid, axis=axis) for axis in range(grid.ndim)]
    if step.usual and grid.ndim == 2 and np.ptp(grid) and np.allclose(np.diff(rises[0]), 0, atol=1e-12):
        yield "has weights for only one group, or adds those of the two"
    if step.usual and not step.is_lawful and not step.adds_up(1):
        # A step or two up is a weight on some models. A cumulative curve rises for much of its length.
        if any(each.min() >= 0 and (each > 0).mean() > 0.3 for each in rises):
            yield "only ever rises, as a cumulative probability does"
        if np.array_equal(lines[0], lines[-1]) and not np.allclose(grid, grid.T):
            yield "treats the two groups differently"


def _odd_powers(survey: Survey, step: Step) -> Iterator[str]:
    """Each power should fall short of its input by as much as the others do: by 1, if the inputs are beta shapes."""
    inputs, shortfalls = survey.scalars(step), set()
    for axis in survey.counts:
        shares = [share for at, share in axis.shares.items() if at in inputs]
        for source, index in axis.sources:
            if source is step and len(shares) > 1:
                shortfalls.update(sum(shares) - step.own_powers[index])
    if len(shortfalls) > 1:
        yield "does not treat its inputs alike"


def _misused(survey: Survey) -> Iterator[Finding]:
    """A table that looks like a prior and is multiplied into no posterior, or a prior that is used again."""
    counted = {axis.powers for axis in survey.matched}
    finals = {axis.posterior for axis in survey.counts if axis.powers in counted} or survey.finals
    used = {step for final in finals for step in final.parts}
    for step in survey.steps:
        if step in used or step.values.min() < 0 or np.array_equal(step.values, step.models[:, 0]):
            continue
        # It may be a prior if it is a posterior, carried over for an update that then leaves it out;
        is_copy = len(finals) > 1 and step.factors and step.adds_up(1) and step not in survey.slices
        # or if it is weights with no data in them: typed, flat, or adding up to 1;
        is_plain = (step.adds_up(1) or step.is_pasted or np.ptp(step.values) == 0) and not step.has_powers
        # or if a slice reads it but does not multiply by it. A column of p or of 1 - p is only a helper.
        is_passed_over = step.powers.sum() != 1 and any(step in each.reads for each in used)
        for final in survey.posteriors:
            # It can have been left out only of a posterior that is in use, has its models, and is not its source.
            if final not in used - step.ancestors or not final.fits(step):
                continue
            # So may any spare table that is not made from the counts, if the posterior has no other prior.
            is_bare = not any(map(survey.is_prior, final.parts))
            is_spare = is_bare and used.isdisjoint(step.ancestors) and not survey.reads_counts(step)
            if is_copy or (not survey.is_result(step) and (is_passed_over or is_spare or is_plain)):
                first, *others = final.factor_steps or [final]
                product = first if first.factors and not others else final
                words = f"This is not multiplied by {step}, cell by cell. If that is the prior, it has been left out."
                yield product.ask("prior", words)
    for first, second in combinations(survey.finals, 2):
        shared = {step for step in first.parts if not step.has_powers}
        readers = [step for step in second.parts if step not in shared and shared.intersection(step.reads)]
        if readers and len(survey.matched) < len(survey.counts) and not np.array_equal(first.powers, second.powers):
            words = f"This starts from the same prior as {first}. Should it start from that posterior instead?"
            yield readers[0].ask("prior", words)
