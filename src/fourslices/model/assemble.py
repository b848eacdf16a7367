"""Put a design's model together, in the order of working."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

from fourslices.formula.checks import Checks, tally
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import IF, join
from fourslices.formula.scope import Scope, Section
from fourslices.model.answer.conclusion import Conclusion, conclude
from fourslices.model.answer.details import more_results, results_table
from fourslices.model.answer.evidence import Evidence
from fourslices.model.answer.first_sheet import Trail, chart, headlines, trail
from fourslices.model.answer.switch import switched
from fourslices.model.bayes.axes import Axes, following_axes, listed_axes
from fourslices.model.bayes.likelihood import plain_likelihood, safe_likelihood
from fourslices.model.bayes.sample import Sample, typed_sample
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.bayes.update import Bayes, Writer, update
from fourslices.model.design import Design
from fourslices.model.extras import Addition
from fourslices.model.extras.groups import picked_samples
from fourslices.model.priors import prior_of, textbook_prior_of
from fourslices.model.priors.prior import Prior, PriorSlice
from fourslices.model.rates.one import OneRate
from fourslices.model.rates.rates import Rates, ReadOff
from fourslices.model.rates.two import TwoRates
from fourslices.model.results.exhibit import Figures, Item, Plot, Row
from fourslices.model.results.fit import Fit, check_sums, check_underflow, fit_plainly, fit_to_curves
from fourslices.model.results.reading import Curves
from fourslices.study import inputs
from fourslices.study.group import roles_of


@dataclass(frozen=True, eq=False)
class Model:
    """Every block of a design, and what each output shows of them."""

    design: Design
    blocks: dict[str, Block]
    sections: list[Section]
    evidence: Evidence
    prior: PriorSlice
    """The first prior. After an update, the slices' own prior is the posterior of `earlier`."""
    earlier: Bayes | None
    additions: tuple[Addition, ...]
    checks: Checks
    conclusion: Conclusion
    headlines: tuple[Row, ...]
    chart: Plot
    trail: Trail
    results: Figures
    more: tuple[Item, ...]
    """The details that only the curves give."""
    title: Block
    notes: tuple[Block, Block, Block]
    """On the prior, the grid and the source."""
    gridless: tuple[str, ...] = ()
    """The blocks that are the same on any grid."""

    @property
    def samples(self) -> tuple[Sample, ...]:
        return self.evidence.rates.samples

    @property
    def axes(self) -> Axes:
        return self.evidence.axes

    @property
    def bayes(self) -> Bayes:
        return self.evidence.bayes

    @property
    def slices(self) -> FourSlices:
        return self.evidence.bayes.slices

    @property
    def read_off(self) -> ReadOff:
        return self.evidence.read_off


@lru_cache(maxsize=32)
def model_of(design: Design) -> Model:
    """The model of a design. Studies that differ only in their inputs share one."""
    scope = Scope().section("The inputs", "The inputs, in the forms that the formulas need.")
    return (_plain if design.plain else _full)(scope, design)


def _plain(scope: Scope, design: Design) -> Model:
    """The chapter's calculation alone, in its own formulas, on a list of models."""
    rates, counts = _rates(scope, design)
    prior = textbook_prior_of(scope, rates, design.prior, flat=design.is_flat)
    axes = listed_axes(scope, rates.samples, design.lists or ())
    first, earlier, bayes = _slices(scope, prior, axes, plain_likelihood)
    fit = fit_plainly(scope, rates.samples, axes, bayes.slices)
    return _concluded(scope, design, _evidence(scope, design, prior, axes, bayes, None, fit), first, earlier, counts)


def _full(scope: Scope, design: Design) -> Model:
    """Slices that hold any counts, with the curves to check them."""
    rates, counts = _rates(scope, design)
    prior, samples = prior_of(scope, rates, design.prior), rates.samples
    if design.lists:
        axes = listed_axes(scope, samples, design.lists)
    else:
        axes = following_axes(scope, samples, prior.posteriors, design.points, diagonal=design.prior.tests_equality)
    first, earlier, bayes = _slices(scope, prior, axes, safe_likelihood)
    check_underflow(scope, bayes.slices)
    fit = fit_to_curves(scope, samples, axes, prior.posteriors)
    before = len(scope.register.blocks)
    curves = prior.curves()
    gridless = tuple(scope.register.blocks)[before:]
    evidence = _evidence(scope, design, prior, axes, bayes, curves, fit)
    return replace(_concluded(scope, design, evidence, first, earlier, counts), gridless=gridless)


def _rates(scope: Scope, design: Design) -> tuple[Rates, Expr]:
    """The groups on the axes, and all the counts in words. Among several groups, one is picked."""
    if size := next((size for extra, size in design.extras if extra.field == "group"), None):
        samples, words = picked_samples(scope, cast(int, size))
    else:
        discount = scope.input(inputs.DISCOUNT) if design.is_updated else None
        samples = tuple(typed_sample(scope, role, discount) for role in roles_of(len(design.points)))
        words = join(*[part for each in samples for part in (", ", each.counts.successes, " of ", each.trials)][1:])
    if len(samples) == 1:
        return OneRate(scope, samples), words
    optional = [each for each in (inputs.RATIO_THRESHOLD, inputs.MARGIN) if each.name in design.questions]
    return TwoRates(scope, samples, optional), words


def _slices(scope: Scope, prior: Prior, axes: Axes, write: Writer) -> tuple[PriorSlice, Bayes | None, Bayes]:
    """The first prior, any earlier study's update of it, and this study's."""
    first, earlier = prior.on_grid(axes), None
    if counts := [sample.earlier for sample in prior.samples if sample.earlier]:
        earlier = update(scope.within("earlier"), axes, first.cells, counts, write)
    cells = earlier.slices.posterior.cells if earlier else first.cells
    return first, earlier, update(scope, axes, cells, [sample.counts for sample in prior.samples], write)


def _evidence(
    scope: Scope, design: Design, prior: Prior, axes: Axes, bayes: Bayes, curves: Curves | None, fit: Fit
) -> Evidence:
    """Read the answer from the slices."""
    rates = prior.rates
    check_sums(scope, bayes.slices)
    scope = scope.section("Read from the posterior", "What no other sheet has room for.")
    read_off = rates.read_slices(scope, axes, bayes, tests_equality=design.prior.tests_equality)
    opening = ["an earlier study's posterior, from its counts and a first prior that is "] if design.is_updated else []
    return Evidence(
        rates=rates,
        prior=prior,
        axes=axes,
        bayes=bayes,
        read_off=read_off,
        curves=curves,
        answer=switched(scope, rates, axes, read_off, curves),
        fit=fit,
        prior_words=scope.text("prior_in_words", "The prior", join(*opening, prior.words())),
        conflict=prior.conflict(bayes.slices),
    )


def _concluded(
    scope: Scope, design: Design, evidence: Evidence, first: PriorSlice, earlier: Bayes | None, counts: Expr
) -> Model:
    """Add the extras, and then the words, which come last since a failed check replaces them."""
    additions = tuple(extra.add(scope, evidence, size) for extra, size in design.extras)
    scope = scope.section("Notes", "Sentences for the other sheets.")
    title, notes, checks = scope.input(inputs.TITLE), _notes(scope, evidence, counts), tally(scope)
    leading = [each.sentence for each in additions if each.sentence and each.leads]
    following = [each.sentence for each in additions if each.sentence and not each.leads]
    return Model(
        design=design,
        blocks=scope.register.blocks,
        sections=scope.register.sections,
        evidence=evidence,
        prior=first,
        earlier=earlier,
        additions=additions,
        checks=checks,
        conclusion=conclude(scope, evidence, checks, leading, following),
        headlines=headlines(scope, evidence),
        chart=chart(scope, evidence),
        trail=trail(scope, evidence),
        results=results_table(scope),
        more=more_results(scope, evidence),
        title=title,
        notes=notes,
    )


def _notes(scope: Scope, evidence: Evidence, counts: Expr) -> tuple[Block, Block, Block]:
    """The credit for the counts stands only until they are retyped."""
    flat = IF(evidence.is_flat, ": before the data, every rate is as likely as any other.", ".")
    fixed = "The grid is fixed: only its values are taken to be possible."
    window = "The grid follows the counts. The prior on it is the whole prior, scaled to the grid's span."
    source, built_with = scope.input(inputs.SOURCE), scope.input(inputs.SOURCE_COUNTS)
    retyped = join("The counts have been retyped. This workbook was built with ", built_with, ".")
    is_as_built = scope.text("counts_words", "The counts", counts).equals(built_with)
    return (
        scope.text("prior_note", "Prior", join("The prior is ", evidence.prior_words, flat)),
        scope.text("grid_note", "Grid", evidence.axes.if_fixed(fixed, window)),
        scope.text("source_note", "Source", IF(is_as_built, join(source, ""), retyped)),
    )
