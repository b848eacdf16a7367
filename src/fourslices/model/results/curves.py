"""Treatment against control from the two beta curves, with no grid."""

from collections.abc import Sequence
from dataclasses import replace

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    AND,
    BETADIST,
    BETAINV,
    CHOOSE,
    EXP,
    IF,
    INT,
    ISNUMBER,
    MAX,
    MEDIAN,
    MIN,
    SQRT,
    all_numbers,
    blank_unless,
    flag,
    join,
    largest,
    pick,
    rows_at,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.beta import Beta, log_beta
from fourslices.model.bayes.sample import Sample
from fourslices.model.results.density import difference_density
from fourslices.model.results.exhibit import Figures, Plot, Row, Series, figures, row
from fourslices.model.results.integral import Nodes, chance_above, integration_nodes
from fourslices.model.results.intervals import intervals
from fourslices.model.results.reading import Curves, Interval, Margin, Reading, Settings, Sides, Tie
from fourslices.model.results.strips import round_scale, shaded
from fourslices.study import inputs


def _mixed(tie: Tie | None, if_different: Expr, if_equal: Expr | None = None) -> Expr:
    """Under a testing prior, a result weighs the two cases by their posterior probabilities."""
    if tie is None:
        return if_different
    weighted = (1 - tie.probability) * if_different
    return weighted if if_equal is None else weighted + tie.probability * if_equal


def compare_curves(
    scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta], settings: Settings, tie: Tie | None = None
) -> Curves:
    treatment, control = curves
    nodes = integration_nodes(scope, treatment, control)
    reading, higher = _probabilities(scope, nodes, samples, curves, settings, tie)
    found = intervals(scope, nodes, treatment, control, settings.level, tie, reading.p_lower)
    ends = [end for each in (found.difference, found.ratio, found.odds_ratio) for end in (each.low, each.high)]
    message = (
        "The beta curves could not be compared accurately. A formula may have been typed over, "
        "or the counts are too large."
    )
    miss = largest(found.miss)
    scope.check(
        "curves", "The curves' results have converged", miss < 0.01, message, Stage.SUMS, all_numbers(miss, *ends)
    )
    return Curves(
        replace(reading, interval=found.difference),
        found.ratio,
        found.odds_ratio,
        plot=_difference_plot(scope, samples, curves, found.difference, tie),
        rows=_losses(scope, samples, curves, higher, settings, tie),
        items=(_each_group(scope, samples, curves, settings, tie), _both_curves(scope, samples, curves)),
    )


def _probabilities(
    scope: Scope, nodes: Nodes, samples: Sequence[Sample], curves: Sequence[Beta], settings: Settings, tie: Tie | None
) -> tuple[Reading, Block]:
    """Also gives P(higher) if the proportions differ."""
    threshold, margin, ratio = settings.threshold, settings.margin, settings.ratio_threshold
    assert threshold is not None and margin is not None and ratio is not None
    note = "The columns ask about zero, the threshold, minus the margin, the margin, and the ratio's threshold."
    scope = scope.section("Probabilities from the curves", note)
    asking, width = scope.within("question"), IF(ISNUMBER(margin), margin, 0)
    number = asking.constant("number", "Column", [1, 2, 3, 4, 5])
    times = IF(number.equals(5), IF(ISNUMBER(ratio), ratio, 1), 1)
    factor = asking.add("factor", "Compare with control times this", times)
    shift = asking.add("shift", "... plus this", CHOOSE(number, 0, threshold, -width, width, 0))
    above = chance_above(asking, nodes, curves[0], curves[1], factor, shift)
    higher = scope.add("curves_p_higher", "P(higher), if the proportions differ", pick(above, 1))
    scope = scope.within("continuous")

    def chance(name: str, label: str, apart: Expr, if_equal: Expr | None = None, asked: Block | None = None) -> Block:
        mixed = _mixed(tie, apart, if_equal)
        return scope.add(name, label, mixed if asked is None else blank_unless(ISNUMBER(asked), mixed), "probability")

    common_mean = tie.a / (tie.a + tie.b) if tie else None
    return Reading(
        chance("p_higher", "P(higher)", higher),
        tie.probability if tie else None,
        chance("p_lower", "P(lower)", 1 - higher),
        tuple(
            scope.within(sample.role).add("mean", sample.titled("Mean"), _mixed(tie, curve.mean, common_mean), "amount")
            for sample, curve in zip(samples, curves, strict=True)
        ),
        None,
        Sides(
            chance("p_at_least", "P(at least the threshold)", pick(above, 2), flag(threshold <= 0)),
            chance("p_at_most", "P(at most the threshold)", 1 - pick(above, 2), flag(threshold >= 0)),
        ),
        Sides(
            chance("p_ratio_at_least", "P(ratio at least its threshold)", pick(above, 5), flag(ratio <= 1), ratio),
            chance("p_ratio_at_most", "P(ratio at most its threshold)", 1 - pick(above, 5), flag(ratio >= 1), ratio),
        ),
        Margin(
            chance("p_below_margin", "P(below the margin)", 1 - pick(above, 3), None, margin),
            chance(
                "p_within", "P(within the margin)", MAX(pick(above, 3) - pick(above, 4), 0), flag(margin >= 0), margin
            ),
            chance("p_above_margin", "P(above the margin)", pick(above, 4), None, margin),
        ),
    ), higher


def _losses(
    scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta], higher: Block, settings: Settings, tie: Tie | None
) -> tuple[Row, ...]:
    """E[max(T - C, 0)] = (mT - mC) P(T > C) + (1/(a+b) + 1/(c+d)) B(a+c, b+d) / (B(a, b) B(c, d)), by parts."""
    scope = scope.section("Expected loss", "The mean lead of one group over the other, counting 0 where it is behind.")
    treatment, control = curves
    a, b, c, d = treatment.a, treatment.b, control.a, control.b
    apart = scope.add("separate_log_beta", "Log of the two beta functions", log_beta(a, b) + (log_beta(c, d)))
    log = scope.add("overlap_log", "Log of the curves' overlap", log_beta(a + c, b + d) - apart)
    overlap = scope.add("overlap_term", "Term for the overlap", EXP(MAX(log, -1000)) * (1 / (a + b) + 1 / (c + d)))
    gap = treatment.mean - control.mean
    up = scope.add("treatment_lead", "Mean lead of treatment", _mixed(tie, MAX(0, overlap + gap * higher)))
    down = scope.add("control_lead", "Mean lead of control", _mixed(tie, MAX(0, overlap - gap * (1 - higher))))
    is_rare = MAX(treatment.mean, control.mean) < 0.01
    unit = join(
        " ",
        IF(settings.prefers_lower, "more", "fewer"),
        " ",
        settings.outcome,
        " per ",
        IF(is_rare, "100,000", "1,000"),
    )
    rows = []
    for sample, behind, ahead in zip(samples, (down, up), (up, down), strict=True):
        name = f"loss_{sample.role}"
        loss = scope.add(
            name, f"Expected loss of choosing {sample.role}", IF(settings.prefers_lower, ahead, behind), "amount"
        )
        label = scope.text(f"{name}_label", "Label", join("Expected loss of choosing ", sample.label, ":", unit))
        rows.append(
            row(label, scope.add(f"{name}_scaled", "The same, scaled", loss * IF(is_rare, 100_000, 1000), "tally"))
        )
    return tuple(rows)


def _each_group(
    scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta], settings: Settings, tie: Tie | None
) -> Figures:
    columns = []
    for sample, curve in zip(samples, curves, strict=True):
        own, a, b = scope.within(sample.role), curve.a, curve.b
        low = own.add("interval_low", "Interval: low end", BETAINV((1 - settings.level) / 2, a, b), "amount")
        high = own.add("interval_high", "Interval: high end", BETAINV((1 + settings.level) / 2, a, b), "amount")
        value = own.input(inputs.ABOVE)
        above = own.add("p_above", "P(the rate exceeds it)", 1 - BETADIST(value, a, b), "probability")
        columns.append((a, b, curve.mean, curve.sd, low, high, value, above))
    title = "Each group's beta curve, if the rates differ" if tie else "Each group's beta curve"
    rows = (row(cells[0].label, *cells) for cells in zip(*columns, strict=True))
    return figures(title, tuple(sample.label for sample in samples), *rows)


def _both_curves(scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta]) -> Plot:
    scope = scope.section("The chart of the two curves", "Each curve's mean height over strips that span them both.")
    low, high = MIN(*(curve.low for curve in curves)), MAX(*(curve.high for curve in curves))
    along = round_scale(scope.within("curves"), low, high)
    first, second = (
        scope.within(sample.role).add("curve", sample.titled("Height"), along.heights(curve.a, curve.b))
        for sample, curve in zip(samples, curves, strict=True)
    )
    series = (
        Series(along.values, first, "line", samples[0].label),
        Series(along.values, second, "dashes", samples[1].label),
    )
    return Plot("Where each group's true rate may be", "Proportion", "", series, ticks=along.ticks)


def _difference_plot(
    scope: Scope, samples: Sequence[Sample], curves: Sequence[Beta], interval: Interval, tie: Tie | None
) -> Plot:
    (treatment, control), density = curves, difference_density(scope, curves[0], curves[1])
    note = "The curve of the difference, read off between its points along a scale with round ticks."
    scope = scope.within("chart").section("The first sheet's chart", note)
    first, last = pick(density.values, 1), pick(density.values, points := density.values.shape[0])
    mean, reach = treatment.mean - control.mean, 3.5 * SQRT(treatment.sd**2 + control.sd**2)
    low, high = scope.add("low", "From", MAX(first, mean - reach)), scope.add("high", "To", MIN(last, mean + reach))
    along = round_scale(scope, low, high, least=-1, unit=100)
    place = scope.add(
        "place", "Place among the curve's points", 1 + (points - 1) * (along.unscaled - first) / (last - first)
    )
    before = scope.add("before", "The point before it", MEDIAN(1, INT(place), points - 1))
    left, right = rows_at(density.heights, before), rows_at(density.heights, before + 1)
    heights = scope.add(
        "heights", "Height", IF(AND(place >= 1, place <= points), left + (place - before) * (right - left), 0)
    )
    words = join(samples[0].label, " minus ", samples[1].label, ", in percentage points")
    name = scope.text("axis", "Treatment minus control, in percentage points", words)
    title = "If the rates differ: by how much (interval in dark)" if tie else "The true difference (interval in dark)"
    return shaded(scope, title, name, Series(along.values, heights, "area"), along.unscaled, interval, along.ticks)
