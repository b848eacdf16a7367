"""The next subjects: a mixture of binomials on a fixed grid, and otherwise a beta-binomial."""

import numpy as np

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    BETADIST,
    IF,
    INT,
    MAX,
    MIN,
    every,
    from_here_on,
    join,
    matrix_product,
    pick,
    row_sums,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.extras import Addition
from fourslices.model.extras.future import Outcomes, log_ways
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Item, Plot, Series, listed, row
from fourslices.model.results.query import Query

_MOST_BARS, _UNSEEN = 26, 0.0005
"""A chart of more counts than that groups them, and may leave out this much at each end."""
_NOTE = "These allow both for chance and for what is still unknown of the true rate."


class _Forecast:
    """One group's next subjects: each count's probability on the grid and on the curve, and the one in use."""

    def __init__(self, scope: Scope, evidence: Evidence, at: int, outcomes: Outcomes, if_equal: Expr | None) -> None:
        axes, sample, curve = evidence.axes, evidence.samples[at], evidence.prior.posteriors[at]
        note = (
            "Each row is a count. A fixed grid has a column for each value. On the curve, it is the number of ways, "
            "times B(a + successes, b + failures) / B(a, b), where B is the beta function."
        )
        scope = scope.within(sample.role, "predictive").section(sample.titled("The next subjects"), note)
        add, number = scope.add, scope.constant("model_number", "Place on the grid", np.arange(axes.shape[at]) + 1)
        values = add("values", "Proportion", pick(axes.values[at], number))
        weights = add("weights", "Its posterior probability", pick(evidence.slices.posterior.sums[at], number))
        self.binomials = add("binomials", "Binomial probability", axes.if_fixed(outcomes.at(values), 0))
        self.on_curve = add("on_curve", "Beta-binomial", outcomes.on_curve(curve.a, curve.b))
        chances = axes.if_fixed(row_sums(self.binomials * weights), evidence.tie.mixed(self.on_curve, if_equal))
        self.chances = add("", sample.titled("Probability"), chances, "share")
        at_least = from_here_on(outcomes.successes, self.chances)
        self.at_least = add("at_least", sample.titled("At least this"), at_least, "probability")
        self.mean = row(sample.label, add("mean", "Expected count", total(outcomes.successes * self.chances), "tally"))


def add(scope: Scope, evidence: Evidence, size: int) -> Addition:
    """The Prediction sheet."""
    own = scope.subsection("predictive", "The next subjects", "Each row is one outcome.")
    counts = own.constant("counts", "Count", np.arange(size + 1)[:, None], "count")
    ways = own.add("log_ways", "Log of the number of ways", log_ways(size, counts))
    outcomes = Outcomes(ways, counts, own.add("failures", "Failures", size - counts))
    grid = "They come from the grid: each model's binomial probabilities, weighted by its posterior probability."
    smooth, if_equal = "They come from the beta curves, with no grid: they are beta-binomial probabilities", None
    if null := evidence.tie.null:
        smooth += ", allowing for the probability of equality"
        if_equal = outcomes.on_curve(*null.shapes) if null.shapes else outcomes.at(null.mean)
    groups = [_Forecast(scope, evidence, at, outcomes, if_equal) for at in range(len(evidence.samples))]
    chances, tails = [each.chances for each in groups], [each.at_least for each in groups]
    title, contest = f"The next {size:,} subjects" if size > 1 else "The next subject", []
    if len(groups) == 2:
        title += " in each group"
        if isinstance(evidence.prior, BetaPrior):
            more, same = _independently(own, counts, *chances)
        else:
            more, same = _jointly(own, evidence, outcomes, *groups)
        contest.append(_contest_table(own, evidence.rates, more, same))
    items: tuple[Item, ...] = (
        own.text("caption", "The model", evidence.axes.if_fixed(grid, f"{smooth}.")),
        listed("The expected count", *(each.mean for each in groups)),
        *contest,
        _plot(own, evidence.rates, title, counts, chances, tails),
        Columns("Each count's probability", (counts, *chances, *tails)),
    )
    return Addition((Exhibit("Prediction", title, _NOTE, items),))


def _independently(scope: Scope, counts: Block, treatment: Block, control: Block) -> tuple[Expr, Expr]:
    """The chances that the treatment gets more than the control, and just as many."""
    more = scope.add("treatment_more", "Treatment: more than this", from_here_on(counts, treatment) - treatment)
    return total(more * control), total(treatment * control)


def _jointly(
    scope: Scope, evidence: Evidence, outcomes: Outcomes, treatment: _Forecast, control: _Forecast
) -> tuple[Expr, Expr]:
    """The same under a prior that ties the groups together, so that their own distributions are not enough."""
    note = "Each column is a value of the control's grid, and each row a count for the treatment."
    k, axes, tie = outcomes.successes, evidence.axes, evidence.tie
    add = scope.section("The two groups' next subjects together, on the grid", note).add
    product = matrix_product(treatment.binomials, evidence.slices.posterior.cells)
    both = add("joint", "P(this count and this value)", axes.if_fixed(product, 0))
    under = IF(k > 0, BETADIST(1 - axes.values[1], outcomes.failures + 1, k), 0)
    fewer = add("control_fewer", "P(the control gets fewer, at this value)", axes.if_fixed(under, 0))
    more, same = total(both * fewer), total(both * control.binomials)
    if not (tie.null and tie.null.shapes):
        return more, same
    note = "If the rates are equal, each group is as likely as the other to get more."
    scope = scope.section("The two groups' next subjects together, on the curves", note)
    more_apart, same_apart = _independently(scope, k, treatment.on_curve, control.on_curve)
    twice = Outcomes(2 * outcomes.log_ways, scope.add("twice", "Both groups' successes", 2 * k), 2 * outcomes.failures)
    tied = total(scope.add("equal_both", "If equal: P(both get this count)", twice.on_curve(*tie.null.shapes)))
    return axes.if_fixed(more, tie.mixed(more_apart, (1 - tied) / 2)), axes.if_fixed(same, tie.mixed(same_apart, tied))


def _contest_table(scope: Scope, query: Query, more: Expr, same: Expr) -> Figures:
    more = scope.add("p_more", "P(the treatment gets more)", more, "probability")
    same = scope.add("p_same", "P(they get the same)", same, "probability")
    fewer = scope.add("p_fewer", "P(the treatment gets fewer)", MAX(1 - more - same, 0), "probability")
    gets_more, gets_fewer = (
        scope.text(f"{word}_label", "Label", query.samples[0].label, f" gets {word} ", query.outcome)
        for word in ("more", "fewer")
    )
    rows = row(gets_more, more), row("They get the same number", same), row(gets_fewer, fewer)
    return Figures("Which group gets more", ("Probability",), rows)


def _plot(scope: Scope, query: Query, title: str, counts: Block, chances: list[Block], tails: list[Block]) -> Plot:
    note = "Its bars span nearly all the probability, and group the counts if there are many."
    scope, rows = scope.subsection("chart", "The chart of the next subjects", note), counts.shape[0]
    add = scope.add
    low = add("low", "Lowest count to show", MIN(*(total((each > 1 - _UNSEEN) * 1) for each in tails)) - 1)
    high = add("high", "Highest count", MAX(*(total((each > _UNSEEN) * 1) for each in tails)) - 1)
    width = add("width", "Counts in a bar", 1 + INT((high - low) / _MOST_BARS))
    start = add("start", "First count", MAX(0, MIN(low, rows - _MOST_BARS * width)))
    x = add("from", "Its first count", start + scope.counter("number", "Bar", 0, min(rows, _MOST_BARS)) * width)
    is_in_bar = (every(counts) >= x) * (every(counts) < x + width)
    series = tuple(
        Series(
            x,
            add(each.key, each.label, row_sums(is_in_bar * every(each))),
            "bars",
            sample.role and sample.label,
        )
        for sample, each in zip(query.samples, chances, strict=True)
    )
    grouped = IF(width > 1, join(", in groups of ", width, " from this"), "")
    axis = scope.text(
        "axis", "Successes (where a bar holds several counts, its lowest)", "Number of ", query.outcome, grouped
    )
    return Plot(title, axis, "Probability", series)
