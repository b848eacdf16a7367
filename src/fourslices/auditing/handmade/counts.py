"""Find the counts by changing inputs and seeing which powers move, and hold them against the counts given."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, permutations

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.geometry import (
    top_left,
)
from fourslices.auditing.handmade.figures import exponents
from fourslices.auditing.handmade.laws import Pair, Step
from fourslices.auditing.handmade.survey import Survey
from fourslices.auditing.handmade.witnesses import Suspect, Witness, variants, witness
from fourslices.auditing.operands import Operand, number
from fourslices.files.areas import Area, sheet_prefix
from fourslices.files.references import Reference
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

COUNT_EFFECTS = {(1, 0), (0, 1), (1, -1), (-1, 1)}
"""How one more of a count can move the powers."""
_MOST_INPUTS = 40


@dataclass(eq=False)
class AxisCounts:
    """One axis of a final posterior, and the data along it."""

    posterior: Step
    index: int
    sources: list[tuple[Step, int]]
    """The steps that bring in its powers, each with its own axis."""
    effects: dict[Address, Pair]
    """For each input, how adding 1 to it moves the powers."""
    given: int | None = None
    """Which of the counts given it uses: 0 for the treatment's."""
    pair: Pair | None = None
    """Those counts."""

    @property
    def powers(self) -> Pair:
        return _pair(self.posterior.powers[self.index])

    @property
    def counts(self) -> tuple[int, int]:
        """Its successes and its trials."""
        pair = self.pair or self.powers
        return round(pair[0]), round(sum(pair))

    def is_explained(self, calc: Calculation) -> bool:
        """Whether all its powers come from inputs."""
        return np.array_equal(np.sum(self.shares(calc), axis=0), self.powers)

    def shares(self, calc: Calculation) -> list[Array]:
        """What each input adds to the powers."""
        return [calc.number(at) * np.array(effect) for at, effect in self.effects.items()]


def _pair(row: Array) -> Pair:
    return float(row[0]), float(row[1])


def in_words(pair: Pair) -> str:
    return f"{pair[0]:.10g} successes and {pair[1]:.10g} failures"


def axes_of(survey: Survey) -> list[AxisCounts]:
    """The axes of the final posteriors, each matched to the counts given if some of its data are those."""
    found = []
    for posterior in survey.finals:
        effects = _effects(survey, posterior)
        for index in range(len(posterior.own_powers)):
            sources = [(step, axes.index(index)) for step, axes in posterior.lineage if index in axes]
            sources = [(step, own) for step, own in sources if step.own_powers[own].any()]
            moving = {at: _pair(each[index]) for at, each in effects.items() if each[index].any()}
            found.append(AxisCounts(posterior, index, sources, moving))
    for group, pair in enumerate(survey.given):
        for axis in [axis for axis in found if axis.given is None and _holds(survey.calc, axis, pair)][:1]:
            axis.given, axis.pair = group, pair
    return found


def _holds(calc: Calculation, axis: AxisCounts, pair: Pair) -> bool:
    """Whether some of its sources, or some of its inputs, add up to these counts."""
    for parts in ([step.own_powers[index] for step, index in axis.sources], axis.shares(calc)):
        sizes = range(1, len(parts) + 1) if len(parts) < 12 else (1, 2)
        if any(_pair(np.sum(chosen, axis=0)) == pair for size in sizes for chosen in combinations(parts, size)):
            return True
    return axis.powers == pair


def scalars(survey: Survey, steps: Iterable[Step]) -> list[Address]:
    """The whole numbers outside the tables and the axes that these steps read, one cell at a time."""
    calc = survey.calc
    waiting, seen = [at for step in steps for at in step.table.samples[:2]], set[Address]()
    while waiting:
        reads = calc.cells_read(waiting.pop()) - seen - survey.axis_cells
        seen |= reads
        waiting += reads
    return sorted(at for at in seen - survey.owners.keys() if calc.number(at).is_integer())


def reads_counts(survey: Survey, step: Step) -> bool:
    """Whether a table reads two or more numbers that are among the counts given."""
    return len({survey.calc.number(at) for at in scalars(survey, [step])}.intersection(counts_in(survey.given))) > 1


def _effects(survey: Survey, posterior: Step) -> dict[Address, Array]:
    """Add 1 to each input, and see how the powers move. The prior cancels, so it need not be known."""
    calc, steps = survey.calc, [step for step, _ in posterior.lineage]
    numbers = scalars(survey, steps)
    inputs = [at for at in numbers if calc.cells_read(at).isdisjoint(numbers)]
    exact = (
        step.table
        for step, axes in posterior.lineage[::-1]
        if np.array_equal(step.powers, posterior.powers)
        and axes == tuple(sorted(axes))
        and not step.table.rounding.any()
    )
    if (table := next(exact, None)) is None or not 0 < len(inputs) <= _MOST_INPUTS:
        return {}
    nudges = np.eye(len(inputs))[:, None, None]
    changes = {Area(*at): Operand(calc.number(at) + nudge) for at, nudge in zip(inputs, nudges, strict=True)}
    values = np.broadcast_to(table.read(calc.supposing(changes)).T, (len(inputs), len(table.cells)))
    ratios = np.where(np.fmin(values, table.values) > 1e-280, values / table.values, np.nan)
    effects = {at: exponents(table.models, ratio) for at, ratio in zip(inputs, ratios, strict=True)}
    return {at: effect.round(4) + 0 for at, effect in effects.items() if effect is not None}


def unmatched(survey: Survey, axes: list[AxisCounts]) -> dict[AxisCounts, Pair]:
    """For counts given that no axis uses, the axis that comes nearest to each."""
    pairs = [pair for group, pair in enumerate(survey.given) if all(axis.given != group for axis in axes)]
    free = [axis for axis in axes if axis.given is None][:8]
    size = min(len(pairs), len(free))
    ways = (
        dict(zip(chosen, order, strict=True))
        for chosen in combinations(free, size)
        for order in permutations(pairs, size)
    )
    # A slip most often leaves one of the two counts right.
    return min(
        ways, key=lambda way: sum(np.sqrt(abs(np.subtract(axis.powers, pair))).sum() for axis, pair in way.items())
    )


def wrong_counts(survey: Survey, axes: list[AxisCounts]) -> Iterator[Witness | None]:
    """The claim that a likelihood is for the counts given.

    It is judged only where one table of formulas has a group's data, from inputs that act as counts do.
    """
    calc, wanted = survey.calc, unmatched(survey, axes)
    for axis, pair in wanted.items():
        is_plain = all(abs(each) in (0, 1) for effect in axis.effects.values() for each in effect)
        has_count = any(calc.number(at) in counts_in(survey.given) for at in axis.effects)
        if not (is_plain and has_count and len(axes) == len(survey.given) and len(axis.sources) == 1):
            continue
        ((step, index),) = axis.sources
        own = step.own_powers.copy()
        own[index] = pair
        words = f"{step.table} is for {in_words(axis.powers)}, not the {pair[0]:g} and {pair[1]:g} that were given."
        yield witness(calc, _suspects(survey, axes, axis, pair, words), partial(step.obeys, own))
        if axis.is_explained(calc) and step.is_lawful:
            # No one reference is to blame, so the right values stand witness for the whole table.
            for other, right in wanted.items():
                own[[each for source, each in other.sources if source is step]] = right
            values = step.expected(calc, own)
            numbers = step.table.holding(
                calc, np.log(values + 1e-300) / np.log(step.table.log_base) if step.table.log_base else values
            )
            suspect = Suspect({step.table.area: numbers}, "wrong-counts", words)
            yield witness(calc, [suspect], partial(step.obeys, own))


def counts_in(pairs: Iterable[Pair]) -> list[float]:
    return [count for pair in pairs for count in (*pair, sum(pair))]


def _suspects(survey: Survey, axes: list[AxisCounts], axis: AxisCounts, pair: Pair, words: str) -> Iterator[Suspect]:
    """The edits that may give an axis its counts. A cell that holds a count given is suspected last."""
    calc, step = survey.calc, axis.sources[0][0]
    cells = scalars(survey, [step])
    elsewhere = {at for other in axes for at in other.effects} - axis.effects.keys()
    near = {at for each in cells for at in calc.book.filled(Area(each[0], each[1] - 3, each[2] - 3, 7, 7))}
    counts = [
        at
        for at in near - survey.owners.keys()
        if calc.number(at) in counts_in([pair]) and elsewhere.isdisjoint({at, *calc.precedents([Area(*at)])})
    ]

    def others(reference: Reference, first: Address) -> Iterator[str]:
        old, corner = reference.area(first[0]), reference.corners[0]
        if top_left(old) not in survey.axis_cells and top_left(old) not in survey.owners:
            for sheet, row, column in sorted(
                counts, key=lambda at: (abs(at[1] - old.row) + abs(at[2] - old.column), at)
            ):
                yield sheet_prefix(sheet) * (sheet != first[0]) + str(corner._replace(row=row, column=column))

    def pointed(copies: Sequence[Address]) -> Iterator[Suspect]:
        for edit in variants(calc, copies, others):
            yield Suspect(edit, "wrong-formula", f"This reads the wrong cell, so {words}")

    for at in sorted(cells, key=lambda at: at not in axis.effects):
        if calc.number(at) not in counts_in(survey.given):
            yield from pointed([at])
            for count in counts_in([pair]):
                yield Suspect({Area(*at): number(count)}, "inputs-differ", f"This should be {count:g}: {words}")
    for copies in (step.table.where(step.table.is_usual), *([at] for at in cells)):
        yield from pointed(copies)
