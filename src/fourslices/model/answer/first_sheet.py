"""What stands beside the conclusion: the box of results, the chart, and the trail from the counts to the answer."""

from fourslices.formula.expression import Expr, Term
from fourslices.formula.functions import (
    ABS,
    FIXED,
    IF,
    INT,
    MAX,
    MEDIAN,
    cell_at,
    column_sums,
    join,
    joined,
    largest,
    pick,
    product_of,
    written,
)
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.bayes.axes import TIE
from fourslices.model.bayes.beta import between
from fourslices.model.priors.effect.reading import odds_ratio_words
from fourslices.model.results.exhibit import Plot, Row, Series, Words, row
from fourslices.model.results.query import Query
from fourslices.model.results.reading import PosteriorReading
from fourslices.model.results.strips import shaded, ticks
from fourslices.model.results.words import decimals_for

_LEAST_BARS = 31
_ALL_BUT = 0.999999
"""Cells this near the largest tie with it, so that every program picks the same."""


def headlines(scope: Scope, evidence: Evidence) -> tuple[Row, ...]:
    """The answer's figures under their labels, and then one more result."""
    scope = scope.subsection("result", "Labels of the results", "The first sheet shows them.")
    rates, figures = evidence.rates, evidence.answer.figures
    interval = scope.text("interval", "Label", rates.level_words, " credible interval: from")
    return (
        row(evidence.claim_label, figures["probability"]),
        row(f"Estimated {rates.estimated_in_full}", figures["estimate"]),
        row(interval, figures["low"]),
        row("... to", figures["high"]),
        *_from_curves(scope, rates, evidence.curves),
    )


def _from_curves(scope: Scope, query: Query, curves: PosteriorReading | None) -> list[Row]:
    """The Bayes factor under a testing prior, and otherwise the ratio's interval or the odds ratio's."""
    if curves and curves.tie.probability and (factor := curves.bayes_factor):
        odds = MAX(factor, 1 / MAX(factor, 1e-9))
        name = join("Bayes factor")
        words = join(_in_words(odds, 1), " to 1 ", IF(factor < 1, "against", "for"), " equality")
    elif curves and (ratio := curves.ratio):
        is_large = ratio.high > 3
        name = join(
            query.level_words,
            " interval for the ",
            IF(is_large, "ratio of the rates", "relative change (treatment ÷ control − 1)"),
        )
        digits = scope.add("change_decimals", "Decimals of the change", decimals_for(100 * (ratio.high - ratio.low)))
        change = join(written(100 * ratio.low - 100, digits), "% to ", written(100 * ratio.high - 100, digits), "%")
        places = scope.add("times_decimals", "Decimals of the ratio", decimals_for(ratio.low))
        least = scope.text("least", "The ratio's low end", _in_words(ratio.low, places))
        times = join(least, IF(ratio.low > 1e6, "", join(" to ", _in_words(ratio.high, 1))), " times")
        words = IF(is_large, scope.text("times", "As a ratio", times), scope.text("change", "As a change", change))
    elif curves and (ratio := curves.odds_ratio):
        name = join(query.level_words, " interval for the odds ratio")
        words = odds_ratio_words(scope, ratio.low, " to ", ratio.high)
    else:
        return []
    return [row(scope.text("last_label", "Label", name, ", from the curves"), scope.text("last", "In words", words))]


def _in_words(ratio: Expr, decimals: Term) -> Expr:
    """A ratio that may be huge. From 100 up it has no decimals."""
    return IF(ratio > 1e6, "over a million", FIXED(ratio, IF(ratio < 100, decimals, 0), 0))


def chart(scope: Scope, evidence: Evidence) -> Plot:
    """A bar for each row of the posterior's distribution, from the curves if they stand in."""
    scope = scope.subsection("chart", "The first sheet's chart", "A bar for each row of the distribution.")
    rates, answer, table = evidence.rates, evidence.answer, evidence.read_off.distribution
    heights: Expr = table.probabilities
    if answer.comparison and evidence.betas:
        heights = IF(answer.is_from_slices, heights, _under_the_curves(scope, evidence))
    # The far ends of a long table of differences hold next to nothing.
    rows, (low, high) = table.values.shape[0], evidence.read_off.ends
    bars = rows if evidence.axes.is_listed else min(rows, max(_LEAST_BARS, max(evidence.axes.shape) * 4 // 3))
    number = scope.counter("number", "Bar", 0, bars)
    first = scope.add(
        "first", "Row of the first bar", MEDIAN(1, INT((low.row + high.row - bars) / 2) + 1, rows - bars + 1)
    )
    values = scope.add("values", "Value", pick(table.values, first + number))
    shown = pick(scope.add("all_heights", "Probability", heights), first + number)
    x = scope.add("x", "Value, times 100", 100 * values)
    drawn = Series(x, scope.add("heights", "Height", shown), "bars")
    series = shaded(scope, drawn, values, answer.figures["low"] - TIE, answer.figures["high"] + TIE)
    labels = ticks(scope, number, written(x, MAX(answer.decimals, 1)))
    plot = Plot(f"Where the {rates.estimated} may be (interval in dark)", rates.axis_label, "", series, ticks=labels)
    return plot.with_vertical(scope, 100 * rates.line, rates.line_name)


def _under_the_curves(scope: Scope, evidence: Evidence) -> Expr:
    """Each row's probability, if each value on an axis has all of its beta curve within half a step."""
    axes, table, strips = evidence.axes, evidence.read_off.distribution, []
    for axis, curve in zip(axes.each, evidence.prior.posteriors, strict=True):
        strip = between(axis.values - axis.step / 2, axis.values + axis.step / 2, curve.a, curve.b)
        strips.append(scope.within(axis.role).add("strips", "The curve's probability within half a step", strip))
    cells = product_of(*strips)
    heights = table.add_up(scope.within("curves"), cells, evidence.answer.is_from_slices)[-1] if table.add_up else cells
    return evidence.tie.mixed(heights, ABS(table.values - evidence.rates.null_value) < axes.larger_step / 2)


class Trail:
    """The likeliest model, taken through the four slices: its row and column, and a step for each slice."""

    def __init__(self, scope: Scope, evidence: Evidence) -> None:
        scope = scope.subsection("trail", "The likeliest model", "Its row and column, for the first sheet's trail.")
        axes, slices, scale = evidence.axes, evidence.slices, evidence.bayes.log_scale
        posterior, (rows, columns) = slices.posterior.cells, axes.shape
        down, across = scope.counter("rows", "Row", 1, rows), scope.constant("columns", "Column", range(1, columns + 1))
        peaks = scope.add("row_peaks", "Its largest cell", largest(posterior, (False, True)))
        self.row = scope.first("row", "The likeliest model's row", down, peaks >= _ALL_BUT * largest(peaks))
        in_row = scope.add("in_row", "The cells of that row", column_sums(down.equals(self.row) * posterior))
        self.column = scope.first("column", "... and column", across, in_row >= _ALL_BUT * largest(in_row))

        place, rates, factors = (self.row, self.column), [], []
        for sample, axis, at in zip(evidence.samples, axes.each, place, strict=False):
            value = written(pick(axis.values, at), decimals_for(axis.finest_step))
            p = sample.add(scope, "value", "Its rate", value, "text")
            formula = join(p, "^", sample.counts.successes, " × (1 − ", p, ")^", sample.counts.failures)
            rates.append(sample.whose(p))
            factors.append(sample.add(scope, "likelihood", "Its likelihood", formula, "text"))
        likelihood = join("Its likelihood: ", joined(" × ", factors), IF(scale < 0, ", rescaled", "") if scale else "")
        labels: tuple[Words, ...] = (
            "Its prior: how probable it was before the data",
            scope.text("likelihood_label", "Label", likelihood),
            "Its prior times its likelihood",
            "Its posterior: that product, over the total of all the products",
        )
        self.steps = [
            row(label, scope.add(f"{each.name}_cell", each.cells.label, cell_at(each.cells, *place), "amount"))
            for label, each in zip(labels, slices, strict=True)
        ]
        opening = f"Each of the {rows * columns:,} models has a cell in each slice. The likeliest has a rate of "
        self.model = scope.text("model", "The model", opening, joined(" and ", rates), ".")
        self.sum_label = scope.text("sum", "Label", "The sum of the posteriors in which ", evidence.rates.claim)
