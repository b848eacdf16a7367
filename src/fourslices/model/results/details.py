"""Every single result beside its label, from the curves and from the grid."""

from fourslices.formula.expression import Block, Term
from fourslices.formula.functions import ABS, IF, join, written
from fourslices.formula.scope import Scope
from fourslices.model.results.evidence import Evidence
from fourslices.model.results.exhibit import Figures, Item, Row, figures, row
from fourslices.model.results.reading import Interval, Reading

_WHY_THEY_DIFFER = (
    "Why the two columns differ: the curves let a rate take any value, and the grid only its own few. "
    "So the grid gives exact equality a share that depends on its step, and rounds the ends to a step. "
    "The answer comes from the curves, unless the grid is fixed, which makes it your own model."
)


def _results(reading: Reading | None, is_pair: bool) -> dict[str, Block | None]:
    if reading is None:
        return {}
    interval, threshold, ratio, margin = reading.interval, reading.threshold, reading.ratio_threshold, reading.margin
    if not is_pair:
        assert interval is not None
        return {
            "P(above the value)": reading.p_higher,
            "P(equal to it)": reading.p_equal,
            "P(below it)": reading.p_lower,
            "Mean": reading.means[0],
            "Interval, or most probable values: low end": interval.low,
            "Interval, or most probable values: high end": interval.high,
        }
    return {
        "P(treatment is higher)": reading.p_higher,
        "P(equal)": reading.p_equal,
        "P(treatment is lower)": reading.p_lower,
        "Treatment mean": reading.means[0],
        "Control mean": reading.means[1],
        "Difference: interval's low end": interval.low if interval else None,
        "Difference: interval's high end": interval.high if interval else None,
        "P(difference at least the threshold)": threshold.at_least if threshold else None,
        "P(difference at most the threshold)": threshold.at_most if threshold else None,
        "P(ratio at least its threshold)": ratio.at_least if ratio else None,
        "P(ratio at most its threshold)": ratio.at_most if ratio else None,
        "P(difference below minus the margin)": margin.below if margin else None,
        "P(difference within the margin)": margin.within if margin else None,
        "P(difference above the margin)": margin.above if margin else None,
    }


def results_table(evidence: Evidence, content: Block) -> Figures:
    """`content` is the probability that the grid's interval or set holds."""
    is_pair = len(evidence.samples) == 2
    grid, curves = (
        _results(evidence.grid, is_pair),
        _results(evidence.curves.reading if evidence.curves else None, is_pair),
    )
    smoothed = {label: cell for label, cell in _results(evidence.smoothed, is_pair).items() if cell is not grid[label]}
    rows = [row(label, curves.get(label), cell, smoothed.get(label)) for label, cell in grid.items()]
    label = "Probability between the grid's two ends" if is_pair else "Probability of the set"
    rows.insert(7 if is_pair else len(rows), row(label, None, content, None))
    return figures("Results", ("Curves" if is_pair else "Curve", "Grid", "Grid, smoothed"), *rows)


def more_results(scope: Scope, evidence: Evidence, prior_name: Term) -> list[Item]:
    """What only the curves give. `prior_name` completes the Bayes factor's label."""
    curves = evidence.curves
    if curves is None:
        return []
    scope = scope.section("Labels for the details", "They name the prior, and word the number needed to treat.")
    rows: list[Row] = []
    for name, interval in (("Ratio", curves.ratio), ("Odds ratio", curves.odds_ratio)):
        if interval:
            rows += [
                row(f"{name}: interval's low end", interval.low),
                row(f"{name}: interval's high end", interval.high),
            ]
    rows += curves.rows
    if curves.bayes_factor is not None:
        label = scope.text("bayes_factor_label", "Label", join("Bayes factor for equality, given ", prior_name))
        rows.append(row(label, curves.bayes_factor))
    items: list[Item] = [_WHY_THEY_DIFFER, figures("More, with no grid", ("",), *rows)]
    if len(evidence.samples) == 2 and curves.reading.interval:
        items.append(_needed_to_treat(scope, evidence, curves.reading.interval))
    return [*items, *curves.items]


def _needed_to_treat(scope: Scope, evidence: Evidence, interval: Interval) -> Block:
    """One over each end of the difference's interval. Across zero it passes through infinity, after Altman."""
    lower = evidence.settings.prefers_lower
    least = scope.add("least_benefit", "Least benefit in the interval", IF(lower, -interval.high, interval.low))
    most = scope.add("most_benefit", "Most benefit", IF(lower, -interval.low, interval.high))
    first, last = (
        scope.text(
            f"needed_at_{name}",
            f"Number needed at the {name}",
            IF(ABS(end) < 1e-12, "infinity", written(1 / ABS(end), IF(ABS(end) > 0.1, 1, 0))),
        )
        for name, end in (("most", most), ("least", least))
    )
    across = join(first, " for one to benefit, through infinity, to ", last, " for one to be harmed")
    words = IF(
        least >= 0,
        join(first, " to ", last, " for one to benefit"),
        IF(most <= 0, join(last, " to ", first, " for one to be harmed"), across),
    )
    opening = join("Number needed to treat, ", evidence.settings.level_words, " credible interval: from ")
    return scope.text("needed_to_treat", "Number needed to treat", join(opening, words, "."))
