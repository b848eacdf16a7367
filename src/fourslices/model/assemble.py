"""Put the parts together, in the order of working."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fourslices.formula.checks import Checks, tally
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import IF, LOWER, ROUND, join, sum_of
from fourslices.formula.scope import Scope, Section
from fourslices.model.bayes.axes import Axes, following_axes, listed_axes
from fourslices.model.bayes.likelihood import plain_likelihood, safe_likelihood
from fourslices.model.bayes.sample import Counts, Sample, typed_sample
from fourslices.model.bayes.slices import SLICES, FourSlices, four_slices
from fourslices.model.design import Design
from fourslices.model.extras.part import Addition, Core
from fourslices.model.priors import prior_class
from fourslices.model.priors.prior import Prior, PriorSlice
from fourslices.model.results import answer, details, fit, grid, remarks
from fourslices.model.results.difference import Difference, difference
from fourslices.model.results.evidence import Evidence
from fourslices.model.results.exhibit import Exhibit, Figures, Item, Row
from fourslices.model.results.reading import Reading, Settings
from fourslices.model.results.smoothed import smoothed
from fourslices.model.results.words import sentences
from fourslices.study import inputs
from fourslices.study.spec import GROUPS


@dataclass(frozen=True, eq=False)
class Bayes:
    """The four slices, and what stands around them."""

    slices: FourSlices
    axes: dict[str, tuple[Block, ...]]
    """The axes as they stand around each slice."""
    likelihoods: tuple[Block, ...]
    """Each of two groups' own. One proportion's is the slice itself."""
    log_scale: Block | None
    needs_logs: tuple[Block, ...]
    """For each value of each axis, 1 if logs stand in for the textbook's formula."""


@dataclass(frozen=True, eq=False)
class ReadOff:
    """What is read from the posterior. Two proportions have a difference and a subset; one has its probable set."""

    reading: Reading
    means: tuple[grid.Mean, ...]
    content: Block
    difference: Difference | None = None
    subset: grid.Subset | None = None
    probable: grid.ProbableSet | None = None


@dataclass(frozen=True, eq=False)
class Front:
    """What a reader sees first."""

    title: Block
    answer: Block
    caution: Block
    rates: tuple[Block, ...]
    headlines: tuple[Row, ...]
    settings: tuple[Block, ...]
    source: Block
    """The credit for the counts, unless they have been retyped."""


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    blocks: dict[str, Block]
    sections: list[Section]
    evidence: Evidence
    prior: PriorSlice
    """The first prior. After an update, the slices' own prior is the posterior of `earlier`."""
    bayes: Bayes
    earlier: Bayes | None
    read_off: ReadOff
    front: Front
    results: Figures
    more: tuple[Item, ...]
    """The details that only the curves give."""
    notes: tuple[Block, ...]
    """On the prior and the grid."""
    additions: tuple[Addition, ...]
    checks: Checks
    gridless: tuple[str, ...]
    """The blocks that are the same on any grid."""

    @property
    def samples(self) -> tuple[Sample, ...]:
        return self.evidence.samples

    @property
    def axes(self) -> Axes:
        return self.evidence.axes

    @property
    def slices(self) -> FourSlices:
        return self.bayes.slices

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for addition in self.additions for exhibit in addition.exhibits]


@lru_cache(maxsize=16)
def model_of(design: Design) -> Model:
    scope = Scope().section("The inputs", "The inputs, in the forms that the formulas need.")
    samples, counts_in_words = _samples(scope, design)
    settings, typed_settings = _settings(scope, design)
    kind = prior_class(design.prior, len(samples))
    prior = None if design.plain else kind(scope, samples, settings)
    if design.lists or prior is None:
        axes = listed_axes(scope, samples, design.lists or ())
    else:
        axes = following_axes(scope, samples, prior.posteriors, design.points, diagonal=prior.needs_diagonal)
    first = prior.on_grid(axes) if prior else kind.plainly(scope, axes, settings, flat=design.is_flat)

    earlier = None
    if counts := [sample.earlier for sample in samples if sample.earlier]:
        earlier = _bayes(scope.within("earlier"), design, axes, first.cells, counts)
    prior_cells = earlier.slices.posterior.cells if earlier else first.cells
    bayes = _bayes(scope, design, axes, prior_cells, [sample.counts for sample in samples])
    read_off = _read_off(scope, design, samples, axes, bayes, settings)

    before = len(scope.register.blocks)
    curves = prior.curves() if prior else None
    gridless = tuple(scope.register.blocks)[before:]
    fit.check_sums(scope, bayes.slices)
    conflict = None
    if prior:
        fit.check_underflow(scope, bayes.slices)
        fitted, conflict = fit.fit_to_curves(scope, samples, axes, prior.posteriors), prior.conflict(bayes.slices)
    else:
        fitted = fit.fit_plainly(scope, samples, axes, bayes.slices)
        if first.weights or earlier or not design.is_flat:
            conflict = Prior.predicted_badly(bayes.slices)
    smooth = None
    if curves and not curves.reading.interval and read_off.difference and not axes.is_listed:
        smooth = smoothed(
            scope, read_off.difference, read_off.reading, settings, tests_equality=bool(curves.reading.p_equal)
        )
    decimals = _percent_decimals(design) if design.plain else None
    evidence = Evidence(
        samples, settings, axes, read_off.reading, curves, fitted, conflict, bool(first.weights), decimals, smooth
    )

    core = prior and Core(prior, bayes.slices, evidence, first.words)
    additions = tuple(part.load().add(scope, core, size) for part, size in design.parts if core)
    scope = scope.section("Notes", "Sentences for the other sheets.")
    notes = _notes(scope, first, evidence, has_earlier=earlier is not None)
    more = details.more_results(scope, evidence, prior.short_name() if prior else "")
    front, checks = _front(scope, evidence, additions, typed_settings, counts_in_words)
    return Model(
        *(design, scope.register.blocks, scope.register.sections, evidence, first, bayes, earlier, read_off, front),
        *(details.results_table(evidence, read_off.content), tuple(more), notes, additions, checks, gridless),
    )


def _front(
    scope: Scope, evidence: Evidence, additions: Sequence[Addition], settings: tuple[Block, ...], counts: Expr
) -> tuple[Front, Checks]:
    """This comes last, since a failed check replaces the answer."""
    title, source, source_counts = map(scope.input, (inputs.TITLE, inputs.SOURCE, inputs.SOURCE_COUNTS))
    retyped = join("The counts have been retyped. This workbook was built with ", source_counts, ".")
    credit = scope.text("source_note", "Source", IF(counts.equals(source_counts), join(source, ""), retyped))
    said, caution = answer.say(scope, evidence), remarks.caution(scope, evidence)
    leading = [each.sentence for each in additions if each.sentence and each.leads]
    following = [each.sentence for each in additions if each.sentence and not each.leads]
    checks = tally(scope)
    whole = IF(
        checks.failed > 0, join("Check failed.", checks.messages), sentences(*leading, *said.sentences, *following)
    )
    words = scope.text("answer", "Answer", whole), scope.text("caution", "Caution", IF(checks.failed > 0, "", caution))
    return Front(title, *words, said.rates, said.headlines, settings, credit), checks


def _samples(scope: Scope, design: Design) -> tuple[tuple[Sample, ...], Expr]:
    """The groups on the axes, and all the counts in words. A part may supply them."""
    for part, size in design.parts:
        if supply := getattr(part.load(), "samples", None):
            found: tuple[tuple[Sample, ...], Expr] = supply(scope, size)
            return found
    discount = scope.input(inputs.DISCOUNT) if design.is_updated else None
    samples = tuple(typed_sample(scope, role, discount) for role in (GROUPS if len(design.points) == 2 else ("",)))
    words = [part for sample in samples for part in (", ", sample.counts.successes, " of ", sample.trials)]
    return samples, join(*words[1:])


def _settings(scope: Scope, design: Design) -> tuple[Settings, tuple[Block, ...]]:
    """Also gives the inputs that belong on the first sheet."""
    outcome, direction, level = map(scope.input, (inputs.OUTCOME, inputs.LOWER_IS_BETTER, inputs.LEVEL))
    lower = scope.add(
        "prefers_lower", "Lower is better (1 = yes)", IF(LOWER(direction).equals("yes"), 1, 0), named=True
    )
    counted = scope.text("outcome_words", "What is counted", IF(outcome.equals(""), "successes", outcome))
    level_words = scope.text("level_words", "The level", join(ROUND(100 * level, 6), "%"))
    if len(design.points) == 1:
        above = scope.input(inputs.ABOVE)
        return Settings(level, level_words, counted, lower.equals(1), above=above), (outcome, above, direction, level)
    declared = (inputs.THRESHOLD, inputs.RATIO_THRESHOLD, inputs.MARGIN)
    asked = {each.name: scope.input(each) for each in declared if each.name in design.questions}
    return Settings(level, level_words, counted, lower.equals(1), **asked), (outcome, direction, level)


def _bayes(scope: Scope, design: Design, axes: Axes, prior: Expr, counts: Sequence[Counts]) -> Bayes:
    note = "Logs tell where the textbook's formula would meet 0^0 or underflow, and stand in for it there."
    scope = scope.section("The slices", "What stands around them.")
    around = {name: axes.repeated(scope.within(name)) for name in SLICES[1:]}
    around["prior"] = axes.repeated(scope.within("prior")) if scope.prefix else axes.values
    likelihoods = tuple(
        plain_likelihood(p, each, has_ends=axis.has_ends)
        if design.plain
        else safe_likelihood(
            scope.within(axis.role).section(f"{scope.prefix} {axis.role} likelihood".strip().capitalize(), note),
            p,
            each,
        )
        for axis, p, each in zip(axes.each, around["likelihood"], counts, strict=True)
    )
    scales = [each.log_scale for each in likelihoods if each.log_scale is not None]
    scale = scope.add("likelihood_log_scale", "Log of the factor taken out", sum_of(*scales)) if scales else None
    flags = tuple(each.needs_logs for each in likelihoods if each.needs_logs)
    if len(likelihoods) == 1:
        return Bayes(four_slices(scope, prior, likelihoods[0].formula), around, (), scale, flags)
    rows, columns = (
        scope.within(axis.role).add("likelihood", "Likelihood", each.formula, "group")
        for axis, each in zip(axes.each, likelihoods, strict=True)
    )
    return Bayes(four_slices(scope, prior, rows * columns), around, (rows, columns), scale, flags)


def _read_off(
    scope: Scope, design: Design, samples: Sequence[Sample], axes: Axes, bayes: Bayes, settings: Settings
) -> ReadOff:
    posterior = bayes.slices.posterior
    means = grid.means_of(scope, axes, bayes.axes["posterior"], posterior)
    if settings.above is not None:
        probable = grid.probable_set(scope, axes.values[0], posterior.cells, settings.level)
        reading = grid.compare_with_value(
            scope, axes.values[0], posterior.cells, settings.above, means[0], probable.ends
        )
        return ReadOff(reading, means, probable.content, probable=probable)
    name = scope.text("difference_name", "Treatment minus control", join(samples[0].label, " minus ", samples[1].label))
    found = difference(scope, axes, posterior.cells, settings.level, sum(design.points) - 1, name)
    reading = grid.compare_cells(scope, axes, posterior.cells, settings, means, found.interval)
    return ReadOff(reading, means, found.content, found, grid.subset_of(scope, axes, posterior.cells))


def _percent_decimals(design: Design) -> int:
    least_gap = min(np.diff(values).min() for values in design.lists or ())
    return max(1, int(-np.log10(100 * least_gap) + 1.5))


def _notes(scope: Scope, prior: PriorSlice, evidence: Evidence, *, has_earlier: bool) -> tuple[Block, ...]:
    opening = "Prior: an earlier study's posterior, from its counts and a first prior: " if has_earlier else "Prior: "
    window = "The grid is a window that follows the counts. The prior on it is the full prior restricted to the window."
    whole = "The grid is automatic: 0 to 1 for these counts, zooming in for larger samples."
    axes, fixed = evidence.axes, "The grid is fixed: only its values are taken to be possible."
    on_grid = (
        fixed if axes.is_listed else IF(axes.is_fixed.equals(1), fixed, IF(axes.is_window.equals(1), window, whole))
    )
    return scope.text("prior_note", "Prior", join(opening, prior.words, ".")), scope.text("grid_note", "Grid", on_grid)
