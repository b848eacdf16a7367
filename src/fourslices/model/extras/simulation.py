"""Topic 21's simulation. Stored uniforms are inverted, so the draws follow the counts and never change alone."""

from collections.abc import Sequence
from dataclasses import replace

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    BETAINV,
    IF,
    INT,
    MAX,
    MIN,
    ROUND,
    SQRT,
    average,
    every,
    largest,
    row_sums,
    smallest,
    spread,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.bayes.axes import round_step
from fourslices.model.bayes.sample import Sample
from fourslices.model.extras import Addition
from fourslices.model.extras.inputs import UNIFORMS
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Plot, Row, Series, Words, listed, row
from fourslices.study.grid import DECIMALS
from fourslices.study.inputs import SEED

_BINS = 20
_WIDE_SD = 0.075
"""From this posterior standard deviation up, the bins cover the whole range, as Topic 21's do."""


def add(scope: Scope, evidence: Evidence, size: int) -> Addition:
    """The Simulation sheet, and the list of the draws."""
    assert evidence.curves
    reading, rates, samples = evidence.curves, evidence.rates, evidence.samples
    scope = scope.section("The draws", "Each is the posterior's quantile at a stored random number between 0 and 1.")
    seed, (draws, uniforms) = scope.input(SEED), _draws(scope, evidence, size)
    means, plots, estimates = [], [], scope.within("simulated")
    for sample, column, mean in zip(samples, draws, reading.means, strict=True):
        own, label = estimates.within(sample.role), sample.titled("Mean")
        error = own.add("mean_error", "Monte Carlo error", spread(column) / SQRT(size), "amount")
        means.append(row(label, own.add("mean", label, average(column), "amount"), error, mean))
        grouped, plot = _histogram(scope.within(sample.role), evidence, sample.titled("The draws"), column, 0)
        plots.append(plot)
    if len(samples) == 2:
        column = scope.add("difference_draws", "Difference", rates.contrast(draws), "amount")
        grouped, plot = _histogram(scope.within("difference"), evidence, "The differences", column, -1)
        plots[:0] = _pairs(scope, draws, samples), plot
        draws.append(column)
    higher, is_claimed = reading.chances[rates.above], rates.side * (column - rates.line) > 0
    rows = (
        _share(estimates, "probability", evidence.claim_label, is_claimed, evidence.answer.exact["probability"]),
        _share(estimates, rates.above, higher.label, column > rates.null_value, higher),
        *means,
    )
    table = Figures("Estimates from the draws", ("Estimate", "Monte Carlo error", "Exact"), rows)
    sheet = Exhibit("Simulation", "Simulation", f"{size:,} draws from the posterior.", (table, grouped, *plots))
    note = "Each is the posterior's quantile at a stored random number. Only the first few print."
    items = listed("The random numbers", seed), Columns("", (*draws, *uniforms))
    return Addition((sheet, Exhibit("Draws", "The draws", note, items, is_listing=True)))


def _share(scope: Scope, name: str, label: Words, event: Expr, exact: Block) -> Row:
    """The share of the draws in which something holds, with its error and the exact probability."""
    size = event.shape[0]
    p = scope.add(name, exact.label, total(event * 1) / size, "share")
    return row(label, p, scope.add(f"{name}_error", "Monte Carlo error", SQRT(p * (1 - p) / size), "amount"), exact)


def _draws(scope: Scope, evidence: Evidence, size: int) -> tuple[list[Block], list[Block]]:
    """Each group's draws, and the random numbers behind them. Under a testing prior, some draws are of equality."""
    uniforms, draws = [], []
    equal, null = evidence.tie.probability, evidence.tie.null
    if equal:
        case = scope.within("equal").input(replace(UNIFORMS, label="Equality: random number"), (size, 1))
    for sample, curve in zip(evidence.samples, evidence.prior.posteriors, strict=True):
        own = scope.within(sample.role)
        uniforms.append(own.input(replace(UNIFORMS, label=sample.titled(UNIFORMS.label)), (size, 1)))
        drawn = BETAINV(uniforms[-1], curve.a, curve.b)
        if equal and null:
            drawn = IF(case < equal, BETAINV(uniforms[0], *null.shapes) if null.shapes else null.mean, drawn)
        draws.append(own.add("draws", sample.role.title() or "Draw", drawn, "amount"))
    return draws, [*uniforms, case] if equal else uniforms


def _histogram(scope: Scope, evidence: Evidence, title: str, column: Block, lowest: int) -> tuple[Columns, Plot]:
    """The draws counted in bins, and their chart. Differences may be as low as -1."""
    is_wide = MIN(*(curve.sd for curve in evidence.prior.posteriors)) >= _WIDE_SD
    note = "They cover the whole range while the posteriors are wide, and zoom otherwise."
    scope, whole = scope.subsection("bin", "Bins for the draws", note), (1 - lowest) / _BINS
    zoomed = round_step(scope, "Zoomed width", MAX(largest(column) - smallest(column), 1e-11) / (_BINS - 2))
    width = scope.add("width", "Width", IF(is_wide, whole, MIN(zoomed, whole)))
    start = scope.add("start", "Start", MIN(width * INT(smallest(column) / width), 1 - _BINS * width))
    edge = start + scope.counter("number", "Bins from the start", 0, _BINS) * width
    low = scope.add("from", "From", ROUND(edge, DECIMALS), "axis")
    high = scope.add("to", "Up to", ROUND(edge + width, DECIMALS), "axis")
    counts = scope.add("counts", "Draws", row_sums((every(column) >= low) * (every(column) < high)), "count")
    axis = "Treatment minus control" if lowest else "Proportion"
    plot = Plot(title, f"{axis} (each bin's low end)", "Draws", (Series(low, counts, "bars"),))
    return Columns("The draws, grouped", (low, high, counts)), plot


def _pairs(scope: Scope, draws: list[Block], samples: Sequence[Sample]) -> Plot:
    scope = scope.section("The line of equality", "Its two ends, for the chart of the pairs.")
    (treatment, control), is_high = draws, scope.counter("equality_ends", "Low end (0) or high end (1)", 0, 2)
    line = scope.add("equality_line", "Proportion", IF(is_high, largest(control), smallest(control)))
    series = Series(control, treatment, "dots"), Series(line, line, "dashes")
    up, across = (scope.within(each.role).text("pairs_axis", each.role.title(), each.label) for each in samples)
    return Plot("The pairs, and the line of equality", across, up, series, of_proportions=True)
