"""The next subjects: a mixture of binomials if the grid leads, and a beta-binomial if the curves do."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import (
    BETADIST,
    IF,
    INT,
    LN,
    MAX,
    MIN,
    from_here_on,
    join,
    matrix_product,
    row_sums,
    rows_at,
    sum_by,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.bayes.likelihood import LOG_ZERO, from_log, log_likelihood
from fourslices.model.extras.future import beta_binomial, log_ways
from fourslices.model.extras.part import Addition
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Item, Plot, Series, row
from fourslices.study.prior import Cells
from fourslices.study.spec import Study

_MOST_BARS, _UNSEEN = 26, 0.0005
"""A chart of more counts than that groups them, and may leave out this much at each end."""


@dataclass(frozen=True)
class Outcomes:
    """A row for each number of successes, from none to all."""

    successes: Block
    failures: Block
    log_ways: Block


@dataclass(frozen=True)
class Mixture:
    """One group's grid along a row, each outcome's probability at each of its values, and their weighted mean."""

    values: Block
    binomials: Block
    probabilities: Block


@dataclass(frozen=True)
class FromCurve:
    """One group's outcomes under its own beta curve, and overall, which allows for a testing prior's equality."""

    own: Block
    overall: Expr


@dataclass(frozen=True)
class Contest:
    """The chances that the treatment gets more than the control, and just as many."""

    more: Expr
    same: Expr


def size_of(study: Study) -> int | None:
    return study.next


def cells_of(study: Study) -> Cells:
    return {}


def options_of(cells: Cells) -> dict[str, Any]:
    return {"next": len(cells["predictive_counts"]) - 1}


def add(scope: Scope, evidence: Evidence, size: int) -> Addition:
    samples = evidence.query.samples
    own = scope.within("predictive").section("The next subjects", "Each row is one outcome.")
    counts = own.constant("counts", "Count", np.arange(size + 1)[:, None], "count")
    ways = own.add("log_ways", "Log of the number of ways", log_ways(size, counts))
    outcomes = Outcomes(counts, own.add("failures", "Failures", size - counts), ways)
    mixtures = [_mixture(own, evidence, outcomes, at) for at in range(len(samples))]
    curves = _from_curves(own, evidence, outcomes) if _has_curves(evidence) else None

    chances, tails, means = [], [], []
    for at, sample in enumerate(samples):
        chance = mixtures[at].probabilities
        leading = evidence.axes.if_fixed(chance, curves[at].overall) if curves else chance
        add = scope.within(sample.role, "predictive").add
        chances.append(add("", sample.titled("Probability"), leading, "share"))
        tails.append(add("at_least", sample.titled("At least this"), from_here_on(counts, chances[-1]), "probability"))
        means.append(row(sample.label, add("mean", "Expected count", total(counts * chances[-1]), "tally")))
    items: list[Item] = [_caption(own, evidence), Figures("The expected count", ("",), tuple(means))]
    if len(samples) == 2:
        contest = _independently(chances[0], tails[0], chances[1])
        if not isinstance(evidence.prior, BetaPrior):
            contest = _jointly(own, evidence, outcomes, mixtures, curves)
        items.append(_contest_table(own, evidence, contest))
    subjects = f"{size:,} subjects" if size > 1 else "subject"
    title = f"The next {subjects} in each group" if len(samples) == 2 else f"The next {subjects}"
    items += [
        _plot(own, evidence, title, counts, chances, tails),
        Columns("Each count's probability", (counts, *chances, *tails)),
    ]
    note = "These allow both for chance and for what is still unknown of the true rate."
    return Addition((Exhibit("Prediction", title, note, tuple(items)),))


def _plot(
    scope: Scope, evidence: Evidence, title: str, counts: Block, chances: list[Block], tails: list[Block]
) -> Plot:
    note = "Its bars span nearly all the probability, and group the counts if there are many."
    scope, samples = scope.within("chart").section("The chart of the next subjects", note), evidence.query.samples
    name, x, heights = join("Number of ", evidence.query.outcome), counts, chances
    if counts.shape[0] > _MOST_BARS:
        low = scope.add("low", "Lowest count to show", MIN(*(total((each > 1 - _UNSEEN) * 1) for each in tails)) - 1)
        high = scope.add("high", "Highest count", MAX(*(total((each > _UNSEEN) * 1) for each in tails)) - 1)
        width = scope.add("width", "Counts in a bar", 1 + INT((high - low) / _MOST_BARS))
        start = scope.add("start", "First count", MAX(0, MIN(low, counts.shape[0] - _MOST_BARS * width)))
        bars = scope.counter("number", "Bar", 1, _MOST_BARS)
        bar = scope.add("bar", "The bar that the count is in", 1 + INT((counts - start) / width))
        x = scope.add("from", "Its first count", start + (bars - 1) * width)
        heights = [
            scope.within(sample.role).add("heights", sample.titled("Probability"), sum_by(bar, bars, each))
            for sample, each in zip(samples, chances, strict=True)
        ]
        name = join(name, IF(width > 1, join(", in groups of ", width, " from this"), ""))
    series = tuple(
        Series(x, each, "bars", sample.label if len(samples) == 2 else "")
        for sample, each in zip(samples, heights, strict=True)
    )
    return Plot(
        title,
        scope.text("axis", "Successes (where a bar holds several counts, its lowest)", name),
        "Probability",
        series,
    )


def _has_curves(evidence: Evidence) -> bool:
    """Whether beta curves may lead."""
    return evidence.betas is not None and not evidence.axes.is_listed


def _if_grid_leads(evidence: Evidence, formula: Term) -> Expr:
    """The large tables rest while the curves lead."""
    return evidence.axes.if_fixed(formula, 0 if _has_curves(evidence) else formula)


def _caption(scope: Scope, evidence: Evidence) -> Block:
    grid = "They come from the grid: each model's binomial probabilities, weighted by its posterior probability."
    curves = "They come from the beta curves, with no grid: they are beta-binomial probabilities"
    curves += ", allowing for the probability of equality." if evidence.tie.probability else "."
    return scope.text("caption", "The model", evidence.axes.if_fixed(grid, curves) if _has_curves(evidence) else grid)


def _mixture(scope: Scope, evidence: Evidence, outcomes: Outcomes, at: int) -> Mixture:
    sample, values, weights = (
        evidence.query.samples[at],
        evidence.axes.values[at],
        evidence.bayes.slices.posterior.sums[at],
    )
    note = "Each column is a value of the grid, and each row a count. It is used only if the grid leads."
    scope = scope.within(sample.role).section(sample.titled("The next subjects, on the grid"), note)
    if values.shape[0] > 1:
        number = scope.constant("model_number", "Row of the grid", np.arange(values.shape[0]) + 1)
        values = scope.add("values", "Proportion", rows_at(values, number))
        weights = scope.add("weights", "Its posterior probability", rows_at(weights, number))
    log_p = scope.add("log_p", "Log of the proportion", IF(values > 0, LN(values), LOG_ZERO))
    log_q = scope.add("log_q", "Log of 1 minus it", IF(values < 1, LN(1 - values), LOG_ZERO))
    binomial = from_log(outcomes.log_ways + outcomes.successes * log_p + outcomes.failures * log_q)
    table = scope.add("binomials", "Binomial probability", _if_grid_leads(evidence, binomial).filling(binomial.shape))
    return Mixture(values, table, scope.add("on_grid", "Weighted mean", row_sums(table * weights)))


def _from_curves(scope: Scope, evidence: Evidence, outcomes: Outcomes) -> list[FromCurve]:
    note = "The number of ways, times B(a + successes, b + failures) / B(a, b), where B is the beta function."
    scope = scope.section("The next subjects, on the curves", note)
    row = outcomes.log_ways, outcomes.successes, outcomes.failures
    columns = [
        scope.within(sample.role).add("on_curve", sample.titled("Beta-binomial"), beta_binomial(*row, curve.a, curve.b))
        for sample, curve in zip(evidence.query.samples, evidence.prior.posteriors, strict=True)
    ]
    if (null := evidence.tie.null) is None:
        return [FromCurve(column, column) for column in columns]
    at_value = from_log(outcomes.log_ways + log_likelihood(null.mean, outcomes.successes, outcomes.failures))
    if_equal = scope.add(
        "if_equal", "Probability, if equal", beta_binomial(*row, *null.shapes) if null.shapes else at_value
    )
    return [FromCurve(column, evidence.tie.mixed(column, if_equal)) for column in columns]


def _independently(treatment: Block, at_least: Block, control: Block) -> Contest:
    return Contest(total((at_least - treatment) * control), total(treatment * control))


def _jointly(
    scope: Scope, evidence: Evidence, outcomes: Outcomes, mixtures: list[Mixture], curves: list[FromCurve] | None
) -> Contest:
    """For a prior that ties the groups together, so that their own distributions are not enough."""
    note = "Each column is a value of the control's grid, and each row a count for the treatment."
    (treatment, control), k = mixtures, outcomes.successes
    add = scope.section("The two groups' next subjects together, on the grid", note).add
    product = matrix_product(treatment.binomials, evidence.bayes.slices.posterior.cells)
    both = add("joint", "P(this count and this value)", _if_grid_leads(evidence, product))
    under = IF(k > 0, BETADIST(1 - control.values, outcomes.failures + 1, k), 0)
    fewer = add("control_fewer", "P(the control gets fewer, at this value)", _if_grid_leads(evidence, under))
    on_grid = Contest(total(both * fewer), total(both * control.binomials))
    if curves is None:
        return on_grid
    on_curves, either = _allowing_for_equality(scope, evidence, outcomes, curves), evidence.axes.if_fixed
    return Contest(
        either(add("grid_p_more", "P(the treatment gets more)", on_grid.more), on_curves.more),
        either(add("grid_p_same", "P(they get the same)", on_grid.same), on_curves.same),
    )


def _allowing_for_equality(scope: Scope, evidence: Evidence, outcomes: Outcomes, curves: list[FromCurve]) -> Contest:
    note = "If the rates are equal, each group is as likely as the other to get more."
    add = scope.section("The two groups' next subjects together, on the curves", note).add
    tie, (treatment, control) = evidence.tie, (each.own for each in curves)
    assert tie.null and tie.null.shapes
    at_least = add("different_at_least", "Treatment: at least this", from_here_on(outcomes.successes, treatment))
    apart = _independently(treatment, at_least, control)
    twice = beta_binomial(2 * outcomes.log_ways, 2 * outcomes.successes, 2 * outcomes.failures, *tie.null.shapes)
    both = add("equal_both", "If equal: P(both get this count)", twice)
    same = add("equal_p_same", "If equal: P(they get the same)", total(both))
    return Contest(
        add("curves_p_more", "P(the treatment gets more)", tie.mixed(apart.more, (1 - same) / 2)),
        add("curves_p_same", "P(they get the same)", tie.mixed(apart.same, same)),
    )


def _contest_table(scope: Scope, evidence: Evidence, contest: Contest) -> Figures:
    treatment, outcome = evidence.query.samples[0].label, evidence.query.outcome
    more = scope.add("p_more", "P(the treatment gets more)", contest.more, "probability")
    same = scope.add("p_same", "P(they get the same)", contest.same, "probability")
    fewer = scope.add("p_fewer", "P(the treatment gets fewer)", MAX(1 - more - same, 0), "probability")
    rows = (
        row(scope.text("more_label", "Label", join(treatment, " gets more ", outcome)), more),
        row("They get the same number", same),
        row(scope.text("fewer_label", "Label", join(treatment, " gets fewer ", outcome)), fewer),
    )
    return Figures("Which group gets more", ("Probability",), rows)
