"""Treatment against control from the two beta curves, with no grid."""

from collections.abc import Sequence
from functools import partial

from fourslices.formula.expression import Expr
from fourslices.formula.functions import (
    AND,
    BETADIST,
    BETAINV,
    CHOOSE,
    IF,
    ISNUMBER,
    MAX,
    join,
    pick,
)
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import Beta, log_beta
from fourslices.model.bayes.likelihood import from_log
from fourslices.model.results.exhibit import Figures, Row, figures, row
from fourslices.model.results.integral import CurvePair
from fourslices.model.results.intervals import intervals
from fourslices.model.results.query import Query
from fourslices.model.results.reading import PointMass, PosteriorReading, add_chances
from fourslices.model.results.strips import beta_plot
from fourslices.study import inputs


def compare_curves(query: Query, scope: Scope, curves: Sequence[Beta], tie: PointMass) -> PosteriorReading:
    """All that two beta curves say of the claim, the margin and the ratio's threshold."""
    pair, line, margin, ratio = CurvePair(scope, *curves), query.line, query.margin, query.ratio_threshold
    assert margin and ratio
    note = "The treatment's tail beyond each value of the control, averaged over the control's curve."
    own = scope.subsection("higher", "P(higher) from the curves", note)
    higher = pair.integrate(own, pair.fine, lambda x: x, lambda y: y).above

    note = "The same, with a column each for the threshold, minus the margin, the margin and the ratio's threshold."
    own = scope.subsection("question", "Other probabilities from the curves", note)
    number, width = own.constant("number", "Column", range(1, 5)), IF(ISNUMBER(margin), margin, 0)
    factor = own.add("factor", "Compare with control times this", IF(AND(number > 3, ISNUMBER(ratio)), ratio, 1))
    shift = own.add("shift", "... plus this", CHOOSE(number, line, -width, width, 0))
    above = pair.integrate(own, pair.fine, lambda x: factor * x + shift, lambda y: (y - shift) / factor).above
    over_line = IF(line.equals(0), higher, pick(above, 1))
    over_less_margin, over_margin, over_ratio = (pick(above, at) for at in (2, 3, 4))

    scope = scope.section("Results from the curves", "Under a testing prior, they allow for equality.")
    reading = tie.reading(scope, query.samples, [each.mean for each in curves], p_higher=higher, p_lower=1 - higher)
    add, mixed = partial(add_chances, scope.within("continuous")), tie.mixed
    chances = add(p_at_least=mixed(over_line, line <= 0), p_at_most=mixed(1 - over_line, line >= 0))
    chances |= add(
        ratio, p_ratio_at_least=mixed(over_ratio, ratio <= 1), p_ratio_at_most=mixed(1 - over_ratio, ratio >= 1)
    )
    chances |= add(
        margin,
        p_below_margin=mixed(1 - over_less_margin),
        p_within=mixed(MAX(over_less_margin - over_margin, 0), 1),
        p_above_margin=mixed(over_margin),
    )
    difference, of_ratio, of_odds = intervals(scope, pair, query.level, tie, reading.chances["p_lower"], higher)
    return reading._replace(
        chances=reading.chances | chances,
        interval=difference,
        ratio=of_ratio,
        odds_ratio=of_odds,
        rows=_losses(scope, query, curves, higher, tie),
        items=(_each_group(scope, query, curves, tie), beta_plot(scope, query.samples, curves)),
    )


def _losses(scope: Scope, query: Query, curves: Sequence[Beta], higher: Expr, tie: PointMass) -> tuple[Row, ...]:
    """The expected loss of choosing each group.

    E[max(T - C, 0)] = (mT - mC) P(T > C) + (1/(a+b) + 1/(c+d)) B(a+c, b+d) / (B(a, b) B(c, d)), by parts.
    """
    scope = scope.section("Expected loss", "The mean lead of one group over the other, counting 0 where it is behind.")
    treatment, control = curves
    a, b, c, d = treatment.a, treatment.b, control.a, control.b
    apart = scope.add("separate_log_beta", "Log of the two beta functions", log_beta(a, b) + log_beta(c, d))
    log = scope.add("overlap_log", "Log of the curves' overlap", log_beta(a + c, b + d) - apart)
    overlap = scope.add("overlap_term", "Term for the overlap", from_log(log) * (1 / (a + b) + 1 / (c + d)))
    gap = treatment.mean - control.mean
    up = scope.add("treatment_lead", "Mean lead of treatment", tie.mixed(MAX(0, overlap + gap * higher)))
    down = scope.add("control_lead", "Mean lead of control", tie.mixed(MAX(0, overlap - gap * (1 - higher))))
    is_rare = MAX(treatment.mean, control.mean) < 0.01
    unit = join(query.better(" fewer ", " more "), query.outcome, " per ", IF(is_rare, "100,000", "1,000"))
    rows = []
    for sample, behind, ahead in zip(query.samples, (down, up), (up, down), strict=True):
        name = f"loss_{sample.role}"
        loss = scope.add(name, f"Expected loss of choosing {sample.role}", query.better(behind, ahead), "amount")
        label = scope.text(f"{name}_label", "Label", "Expected loss of choosing ", sample.label, ":", unit)
        rows.append(
            row(label, scope.add(f"{name}_scaled", "The same, scaled", loss * IF(is_rare, 100_000, 1000), "tally"))
        )
    return tuple(rows)


def _each_group(scope: Scope, query: Query, curves: Sequence[Beta], tie: PointMass) -> Figures:
    """Each group's own curve and interval, and its chance of exceeding a value."""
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
