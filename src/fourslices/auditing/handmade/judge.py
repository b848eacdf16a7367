"""Audit a hand-made spreadsheet: prove its calculation, then describe every result, then ask what is left to ask."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourslices.auditing.calculation import Calculation, TooMuchWork
from fourslices.auditing.findings import (
    Audit,
    Expected,
    Finding,
    ResultReading,
    TrueResults,
    manual_calculation,
    question,
)
from fourslices.auditing.geometry import (
    LEFT,
    UP,
    around,
    cell_name,
    cells_of,
    is_cell,
    moved,
    top_left,
)
from fourslices.auditing.handmade.claims import (
    PRIOR_OPTIONS,
    RESULT_OPTIONS,
    has_stated_prior,
    named_results,
    true_value,
)
from fourslices.auditing.handmade.counts import AxisCounts, counts_in
from fourslices.auditing.handmade.descriptions import Probe
from fourslices.auditing.handmade.labels import Groups, count_labels, label_of, names_of, text_beside
from fourslices.auditing.handmade.proof import prove
from fourslices.auditing.handmade.readings import Reader
from fourslices.auditing.handmade.stored import stale_values
from fourslices.auditing.handmade.survey import Survey
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.errors import InputError, option
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address, Spreadsheet
from fourslices.study.group import GROUPS

_MOST_QUESTIONS = 40
_OPTIONS = {*GROUPS, "counts", *RESULT_OPTIONS, *PRIOR_OPTIONS}


def audit_handmade(book: Spreadsheet, expected: Expected) -> Audit:
    grids = {"treatment_grid", "control_grid"} if "prior_table" in expected.options else set()
    for key in sorted(expected.options.keys() - _OPTIONS - grids):
        raise InputError(f"{option(key)} has no use for {book.path}, which was built by hand: leave it out.")
    audit = Audit(str(book.path))
    try:
        _audit(Calculation(book), audit, expected)
    except TooMuchWork as reason:
        audit.not_checked.append(f"the rest of the file, because {reason}")
    faults = audit.faults
    # Each place gets one question at most, and none if it has a fault.
    questions: dict[Area, Finding] = {}
    for each in (*faults, *audit.questions):
        questions.setdefault(each.area, each)
    audit.findings = faults + [each for each in questions.values() if each not in faults][:_MOST_QUESTIONS]
    if any(each.kind != "wrong-result" for each in faults):
        audit.calculation = "faulty"
    return audit


def _audit(original: Calculation, audit: Audit, expected: Expected) -> None:
    audit.findings += stale_values(original)
    survey = prove(original, expected.given_counts, audit)
    calc = survey.calc
    if not survey.steps and not calc.using("BETA"):
        raise InputError(
            f"{calc.book.path} has no likelihood, product or posterior that could be found. "
            "A slice is a table of numbers, with a proportion beside each row or above each column."
        )
    audit.findings += manual_calculation(calc.book, "question")
    audit.inputs = _inputs(survey)
    posteriors: dict[ModelTable, Groups] = {}
    for step in survey.posteriors:
        if step in survey.finals:
            axes = [axis for axis in survey.counts if axis.posterior is step]
            treatment = next((axis.index for axis in axes if axis.role == "treatment"), None)
            groups = posteriors[step] = Groups(names_of(calc, axes), treatment)
            audit.findings += [*_count_questions(calc, axes, groups), *_crossed(calc, axes[0], groups)]
            if audit.calculation == "proved":
                audit.results.append(_true_results(step, groups, expected))
        elif step.factors:
            posteriors[step] = Groups([""] * len(step.axes))

    slices = survey.slices or [step for step in survey.steps if step.has_powers]
    working = {at for step in slices for at in step.cells} | calc.precedents([step.area for step in slices])
    reader = Reader(Probe(calc, [step for step in slices if not step.log_base]), posteriors, expected)
    results = reader.readings(_results(survey, working))
    audit.readings = [
        *_priors(survey, reader),
        *(replace(each, value=original.value(top_left(each.area))) if is_cell(each.area) else each for each in results),
    ]
    audit.findings += reader.findings


def _inputs(survey: Survey) -> dict[str, int]:
    """The counts that were given, or else those of the first posterior."""
    chosen = survey.matched or [axis for axis in survey.counts if axis.posterior is survey.finals[0]]
    prefixes = [f"{role}_" for role in GROUPS] if len(chosen) == 2 else [""]
    inputs = {}
    for prefix, axis in zip(prefixes, chosen, strict=False):
        inputs[f"{prefix}successes"], inputs[f"{prefix}trials"] = axis.counts
    return inputs


def _count_questions(calc: Calculation, axes: list[AxisCounts], groups: Groups) -> Iterator[Finding]:
    """Ask about the counts, unless they were given or their labels call them what they act as."""
    said, options, doubted = [], [], []
    for axis, name, key in zip(axes, groups.spelled().values(), GROUPS if axes[1:] else ["counts"], strict=True):
        cells = ", ".join(cell_name(at) for at in list(axis.effects)[:4])
        said.append(f"{name}: {axis.counts[0]} of {axis.counts[1]}" + f" ({cells})" * bool(cells))
        options.append(option(key, f"{axis.counts[0]}/{axis.counts[1]}"))
        if axis.pair:
            continue
        confirming = 0
        for at, kind, named in count_labels(calc, axis):
            confirming += named == {kind}
            if named and kind not in named:
                yield question("label", [at], f"Its label is {label_of(calc, Area(*at))!r}, but it acts as the {kind}.")
        if confirming < 2 or not axis.is_explained:
            doubted += axis.sources
    words = f"The counts used are {'; '.join(said)}. If those are right, say so with {' '.join(options)}."
    for step, _ in doubted:
        yield step.ask("counts", words)


def _true_results(table: ModelTable, groups: Groups, expected: Expected) -> TrueResults:
    treatment = groups.treatment or 0
    results = named_results(expected, len(table.axes), treatment)
    values = {f"grid_{name}": round(true_value(quantity, table), 12) + 0 for name, quantity in results.items()}
    taking = f", taking {groups.spelled()['xy'[treatment]]} as the treatment" * (len(table.axes) == 2)
    return TrueResults(f"{table}{taking}", {"level": expected.level, **values})


def _priors(survey: Survey, reader: Reader) -> Iterator[ResultReading]:
    """A reading of whatever is multiplied in besides the counts. A flat prior, or typed probabilities, need no more."""
    # A step holds a group's counts, and so is no prior, unless the counts given are only those of another step.
    counted = {
        step
        for axis in survey.counts
        for step, index in axis.sources
        if len(axis.sources) == 1 or axis.pair in (None, axis.powers, tuple(step.own_powers[index]))
    }
    is_stated = has_stated_prior(survey.matched, reader.expected.options)
    for step in survey.slices:
        values, is_scaled = step.values, step.adds_up(1, 100)
        # A product of other slices adds no prior of its own. But one that divides, and misses 1, is worth reading.
        is_product = step.factors and step.is_lawful and not step.own_powers.any()
        if step in counted or (is_product and (step.has_powers or is_scaled or not step.uses("/"))):
            continue
        is_flat = np.ptp(values) <= 1e-12 * values.max()
        shape = "flat" if is_flat else f"weights from {values.min():.4g} to {values.max():.4g}"
        if step.own_powers.any():
            shape = " and ".join(f"beta({s + 1:g}, {f + 1:g})" for s, f in step.own_powers)
        words = (
            "a prior inside its formulas" if step.is_weighted else f"a prior: {shape}, adding up to {values.sum():.6g}"
        )
        # These confirm themselves: one whole number throughout, or probabilities that are flat or typed.
        is_plain = (is_flat and values[0] % 1 == 0) or (is_scaled and (is_flat or step.is_typed.all()))
        is_named = any(name == "prior" and step.area.overlaps(area) for area, name in reader.claims.items())
        yield ResultReading(
            step.area, label_of(survey.calc, step.area), None, words, bool(is_plain or is_stated or is_named)
        )
    if is_stated is False:
        words = "This could not be shown to come of the prior and the counts that were given."
        reader.findings += [step.ask("prior", words) for step in survey.finals]


def _crossed(calc: Calculation, rows: AxisCounts, groups: Groups) -> Iterator[Finding]:
    """Ask about a likelihood if the title of the posterior's rows names the other group."""
    for way in (LEFT, UP):
        title = text_beside(calc, min(rows.posterior.axes[0]), way, 0)
        if rows.sources and groups.variable(title.partition("\\")[0]) == "y":
            words = f"The title is {title!r}, but the rows have the counts of {groups.spelled()['x']}."
            yield rows.sources[-1][0].ask("label", words)


def _results(survey: Survey, working: set[Address]) -> Iterator[Area]:
    """The numbers and formulas that are no part of the slices.

    A count that is only shown again is no result, unless a result reads it. A typed number is taken for one if it is a
    fraction, if a result reads it, or if it has text on its left. More than four typed ones make one table.
    """
    calc = survey.calc
    counts = {count for step in survey.slices for count in counts_in(*step.own_powers) if count > 1}
    axes = {at for step in survey.steps if any(map(step.fits, survey.slices)) for at in step.axis_cells}
    read = calc.precedents([block.area for block in calc.blocks if top_left(block.area) not in working], working)
    for block in calc.blocks:
        numbers = {at: calc.number(at) for at in cells_of(block.area) if at not in working and at not in axes}
        cells = [at for at, number in numbers.items() if number not in counts or at in read]
        if block.formula is None:
            cells = [
                at
                for at in cells
                if np.isfinite(numbers[at]) and (numbers[at] % 1 or at in read or calc.is_text(moved(at, LEFT)))
            ]
        if len(cells) > 4 or (cells and block.formula):
            yield around(cells)
        else:
            yield from (Area(*at) for at in cells)
