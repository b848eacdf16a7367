"""Treatment against control from the two beta curves, with no grid."""

from collections.abc import Sequence
from dataclasses import replace

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    ABS,
    AND,
    BETADIST,
    BETAINV,
    CHOOSE,
    COUNT,
    EXP,
    IF,
    ISNUMBER,
    MAX,
    blank_unless,
    flag,
    join,
    largest,
    pick,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.beta import Beta, log_beta
from fourslices.model.results.density import difference_density
from fourslices.model.results.exhibit import Figures, Row, figures, row
from fourslices.model.results.integral import Nodes, integrate, integration_nodes
from fourslices.model.results.intervals import intervals
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Curves, Margin, Reading, Sides, Tie
from fourslices.model.results.strips import beta_plot
from fourslices.study import inputs


def compare_curves(scope: Scope, query: Query, curves: Sequence[Beta], tie: Tie) -> Curves:
    """All that two beta curves say of the question."""
    treatment, control = curves
    nodes = integration_nodes(scope, treatment, control)
    reading, higher = _probabilities(scope, nodes, query, curves, tie)
    found = intervals(scope, nodes, query.level, tie, reading.p_lower, higher)
    ends = [end for each in (found.difference, found.ratio, found.odds_ratio) for end in (each.low, each.high)]
    message = "The beta curves could not be compared. A formula may have been typed over."
    miss = scope.add(
        "search_worst_miss", "The largest miss", IF(COUNT(*ends).equals(len(ends)), largest(found.miss), 1)
    )
    scope.check("curves", "The curves' results have converged", miss < 0.01, message, Stage.SUMS)

    def height(values: Block, step: Expr) -> Expr:
        return tie.mixed(step * difference_density(scope, treatment, control, values), ABS(values) < step / 2)

    return Curves(
        replace(reading, interval=found.difference),
        found.ratio,
        found.odds_ratio,
        height=height,
        rows=_losses(scope, query, curves, higher, tie),
        items=(_each_group(scope, query, curves, tie), beta_plot(scope, query.samples, curves)),
    )


def _probabilities(scope: Scope, nodes: Nodes, query: Query, curves: Sequence[Beta], tie: Tie) -> tuple[Reading, Block]:
    """The probabilities and the means, and then P(higher) if the proportions differ."""
    threshold, margin, ratio = query.line, query.margin, query.ratio_threshold
    assert margin is not None and ratio is not None
    note = (
        "P(higher), and then a column each for the threshold, minus the margin, the margin and the ratio's threshold."
    )
    scope = scope.section("Probabilities from the curves", note)
    higher = integrate(scope.within("null"), nodes, nodes.fine, lambda x: x, lambda bar: bar).above
    asking, width = scope.within("question"), IF(ISNUMBER(margin), margin, 0)
    number = asking.constant("number", "Column", [1, 2, 3, 4])
    factor = asking.add("factor", "Compare with control times this", IF(AND(number > 3, ISNUMBER(ratio)), ratio, 1))
    shift = asking.add("shift", "... plus this", CHOOSE(number, threshold, -width, width, 0))
    above = integrate(asking, nodes, nodes.fine, lambda x: factor * x + shift, lambda y: (y - shift) / factor).above
    over_threshold = IF(threshold.equals(0), higher, pick(above, 1))
    scope = scope.within("continuous")

    def chance(name: str, label: str, apart: Expr, if_equal: Expr | None = None, asked: Block | None = None) -> Block:
        mixed = tie.mixed(apart, if_equal)
        return scope.add(name, label, mixed if asked is None else blank_unless(ISNUMBER(asked), mixed), "probability")

    return Reading(
        chance("p_higher", "P(higher)", higher),
        tie.probability,
        chance("p_lower", "P(lower)", 1 - higher),
        tuple(
            scope.within(sample.role).add("mean", sample.titled("Mean"), tie.mean(curve.mean), "amount")
            for sample, curve in zip(query.samples, curves, strict=True)
        ),
        None,
        Sides(
            chance("p_at_least", "P(at least the threshold)", over_threshold, flag(threshold <= 0)),
            chance("p_at_most", "P(at most the threshold)", 1 - over_threshold, flag(threshold >= 0)),
        ),
        Sides(
            chance("p_ratio_at_least", "P(ratio at least its threshold)", pick(above, 4), flag(ratio <= 1), ratio),
            chance("p_ratio_at_most", "P(ratio at most its threshold)", 1 - pick(above, 4), flag(ratio >= 1), ratio),
        ),
        Margin(
            chance("p_below_margin", "P(below the margin)", 1 - pick(above, 2), None, margin),
            chance(
                "p_within", "P(within the margin)", MAX(pick(above, 2) - pick(above, 3), 0), flag(margin >= 0), margin
            ),
            chance("p_above_margin", "P(above the margin)", pick(above, 3), None, margin),
        ),
    ), higher


def _losses(scope: Scope, query: Query, curves: Sequence[Beta], higher: Block, tie: Tie) -> tuple[Row, ...]:
    """The expected loss of choosing each group.

    E[max(T - C, 0)] = (mT - mC) P(T > C) + (1/(a+b) + 1/(c+d)) B(a+c, b+d) / (B(a, b) B(c, d)), by parts.
    """
    scope = scope.section("Expected loss", "The mean lead of one group over the other, counting 0 where it is behind.")
    treatment, control = curves
    a, b, c, d = treatment.a, treatment.b, control.a, control.b
    apart = scope.add("separate_log_beta", "Log of the two beta functions", log_beta(a, b) + (log_beta(c, d)))
    log = scope.add("overlap_log", "Log of the curves' overlap", log_beta(a + c, b + d) - apart)
    overlap = scope.add("overlap_term", "Term for the overlap", EXP(MAX(log, -1000)) * (1 / (a + b) + 1 / (c + d)))
    gap = treatment.mean - control.mean
    up = scope.add("treatment_lead", "Mean lead of treatment", tie.mixed(MAX(0, overlap + gap * higher)))
    down = scope.add("control_lead", "Mean lead of control", tie.mixed(MAX(0, overlap - gap * (1 - higher))))
    is_rare = MAX(treatment.mean, control.mean) < 0.01
    unit = join(
        " ",
        IF(query.prefers_lower, "more", "fewer"),
        " ",
        query.outcome,
        " per ",
        IF(is_rare, "100,000", "1,000"),
    )
    rows = []
    for sample, behind, ahead in zip(query.samples, (down, up), (up, down), strict=True):
        name = f"loss_{sample.role}"
        loss = scope.add(
            name, f"Expected loss of choosing {sample.role}", IF(query.prefers_lower, ahead, behind), "amount"
        )
        label = scope.text(f"{name}_label", "Label", join("Expected loss of choosing ", sample.label, ":", unit))
        rows.append(
            row(label, scope.add(f"{name}_scaled", "The same, scaled", loss * IF(is_rare, 100_000, 1000), "tally"))
        )
    return tuple(rows)


def _each_group(scope: Scope, query: Query, curves: Sequence[Beta], tie: Tie) -> Figures:
    columns = []
    for sample, curve in zip(query.samples, curves, strict=True):
        own, a, b = scope.within(sample.role), curve.a, curve.b
        low = own.add("interval_low", "Interval: low end", BETAINV((1 - query.level) / 2, a, b), "amount")
        high = own.add("interval_high", "Interval: high end", BETAINV((1 + query.level) / 2, a, b), "amount")
        value = own.input(inputs.ABOVE)
        above = own.add("p_above", "P(the rate exceeds it)", 1 - BETADIST(value, a, b), "probability")
        columns.append((a, b, curve.mean, curve.sd, low, high, value, above))
    title = "Each group's beta curve, if the rates differ" if tie.probability else "Each group's beta curve"
    rows = (row(cells[0].label, *cells) for cells in zip(*columns, strict=True))
    return figures(title, tuple(sample.label for sample in query.samples), *rows)
