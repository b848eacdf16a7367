"""Put a design's model together, in the order of working."""

from functools import lru_cache, partial
from importlib import import_module

from fourslices.formula.checks import tally
from fourslices.formula.expression import Blocks, Expr
from fourslices.formula.functions import IF, join, joined
from fourslices.formula.scope import Scope
from fourslices.model.answer.conclusion import Conclusion
from fourslices.model.answer.details import more_results, results_table
from fourslices.model.answer.evidence import Evidence
from fourslices.model.answer.first_sheet import Trail, chart, headlines
from fourslices.model.bayes.likelihood import plain_likelihood, safe_likelihood
from fourslices.model.bayes.sample import typed_sample
from fourslices.model.design import Design
from fourslices.model.extras import Addition
from fourslices.model.extras.groups import picked_samples
from fourslices.model.priors import prior_of
from fourslices.model.priors.textbook import TextbookPrior
from fourslices.model.rates import Rates
from fourslices.model.rates.one import OneRate
from fourslices.model.rates.two import TwoRates
from fourslices.model.results.fit import check_not_outgrown, check_underflow
from fourslices.study import inputs
from fourslices.study.group import roles_of


class Model(Evidence):
    """Every block of a design: the evidence, the extras, and what each output shows of them."""

    def __init__(self, design: Design) -> None:
        scope = Scope().section("The inputs", "The inputs, in the forms that the formulas need.")
        self.design, self.blocks, self.sections = design, scope.register.blocks, scope.register.sections
        rates, counts = _rates(scope, design)
        if design.plain:
            # The chapter's calculation alone, in its own formulas.
            prior = prior_of(scope, rates, design.prior, partial(TextbookPrior, flat=design.is_flat))
            super().__init__(scope, design, prior, plain_likelihood)
            check_not_outgrown(scope, self.samples, self.axes, self.fit, self.slices)
        else:
            # Slices that hold any counts, with the curves to check them.
            super().__init__(scope, design, prior_of(scope, rates, design.prior), safe_likelihood)
            check_underflow(scope, self.slices)
        self.additions: list[Addition] = [
            import_module(f"fourslices.model.extras.{module}").add(scope, self, size) for module, size in design.extras
        ]

        # The words come last, since a failed check replaces them.
        scope = scope.section("Notes", "Sentences for the other sheets.")
        self.title, self.notes = scope.input(inputs.TITLE), _notes(scope, self, counts)
        self.checks = tally(scope)
        self.conclusion = Conclusion(scope, self, self.checks, self.additions)
        self.headlines = headlines(scope, self)
        self.chart, self.trail = chart(scope, self), Trail(scope, self)
        self.results, self.more = results_table(scope), more_results(scope, self)


model_of = lru_cache(maxsize=32)(Model)
"""The model of a design. Studies that differ only in their inputs share one."""


def _rates(scope: Scope, design: Design) -> tuple[Rates, Expr]:
    """The groups on the axes, and all the counts in words. Among several groups, one is picked."""
    if size := dict(design.extras).get("groups"):
        samples, words = picked_samples(scope, size)
    else:
        discount = scope.input(inputs.DISCOUNT) if design.is_updated else None
        samples = tuple(typed_sample(scope, role, discount) for role in roles_of(len(design.points)))
        words = joined(", ", (join(each.counts.successes, " of ", each.trials) for each in samples))
    return OneRate(scope, samples) if len(samples) == 1 else TwoRates(scope, samples, design.questions), words


def _notes(scope: Scope, evidence: Evidence, counts: Expr) -> Blocks:
    """A note each on the prior, the grid and the source. The credit for the counts stands until they are retyped."""
    flat = IF(evidence.is_flat, ": before the data, every rate is as likely as any other.", ".")
    fixed = "The grid is fixed: only its values are taken to be possible."
    window = "The grid follows the counts. The prior on it is the whole prior, scaled to the grid's span."
    source, built_with = scope.input(inputs.SOURCE), scope.input(inputs.SOURCE_COUNTS)
    retyped = join("The counts have been retyped. This workbook was built with ", built_with, ".")
    is_as_built = scope.text("counts_words", "The counts", counts).equals(built_with)
    return (
        scope.text("prior_note", "Prior", "The prior is ", evidence.prior_words, flat),
        scope.text("grid_note", "Grid", evidence.axes.if_fixed(fixed, window)),
        scope.text("source_note", "Source", IF(is_as_built, join(source, ""), retyped)),
    )
