"""Topic 21's simulation. Stored uniforms are inverted, so the draws follow the counts and never change alone."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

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
    rows_at,
    smallest,
    spread,
    total,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.bayes.axes import round_step
from fourslices.model.bayes.sample import Sample
from fourslices.model.extras.part import Addition
from fourslices.model.results.exhibit import Columns, Exhibit, Item, Plot, Row, Series, figures, row
from fourslices.study.grid import DECIMALS
from fourslices.study.inputs import SEED
from fourslices.study.prior import Cells
from fourslices.study.spec import Study

_BINS, _MOST_DOTS = 20, 200
_WIDE_SD = 0.075
"""From this posterior standard deviation up, the bins cover the whole range, as Topic 21's do."""
_UNIFORMS = Input("uniforms", "Random number", "", "fixed", fixed=True)


@dataclass(frozen=True)
class Bins:
    low: Block
    high: Block
    counts: Block
    width: Block


def size_of(study: Study) -> int:
    return study.draws


def cells_of(study: Study) -> Cells:
    """Python promises that random() gives the same sequence in every version; numpy makes no such promise."""
    source = random.Random(study.seed)
    numbers = np.array([source.random() for _ in range(3 * study.draws)]).round(9).clip(1e-9, 1 - 1e-9)
    first, second, third = numbers.reshape(study.draws, 3, 1).swapaxes(0, 1)
    columns = {"uniforms": first, "treatment_uniforms": first, "control_uniforms": second, "equal_uniforms": third}
    return {SEED.name: study.seed, **columns}


def options_of(cells: Cells) -> dict[str, Any]:
    return {"seed": cells[SEED.name], "draws": len(cells.get("uniforms", cells.get("treatment_uniforms", ())))}


def add(scope: Scope, evidence: Evidence, size: int) -> Addition:
    curves = evidence.curves
    assert curves is not None
    reading, line = curves.reading, evidence.query.line
    is_wide = MIN(*(curve.sd for curve in evidence.prior.posteriors)) >= _WIDE_SD
    scope = scope.section("The draws", "Each is the posterior's quantile at a stored random number between 0 and 1.")
    seed, (draws, uniforms) = scope.input(SEED), _draws(scope, evidence, size)
    estimates = scope.within("simulated")

    def estimate(name: str, label: str, value: Expr, kind: str, error: Any, exact: Block) -> Row:
        found = estimates.add(name, label, value, kind)
        return row(label, found, estimates.add(f"{name}_error", "Monte Carlo error", error(found), "amount"), exact)

    def share(name: str, label: str, event: Expr, exact: Block) -> Row:
        return estimate(name, label, total(event * 1) / size, "share", lambda p: SQRT(p * (1 - p) / size), exact)

    plots: list[Item]
    if len(draws) == 1:
        rows = [share("p_above", "P(above the value)", draws[0] > line, reading.p_higher)]
        bins = _bins(scope, draws[0], 0, is_wide)
        plots, listed = [_dot_plot(scope, draws[0], bins.width), _histogram("The draws", "Proportion", bins)], draws
    else:
        assert reading.threshold is not None
        gap = scope.add("difference_draws", "Difference", draws[0] - draws[1], "amount")
        rows = [
            share("p_higher", "P(higher)", gap > 0, reading.p_higher),
            share(
                "p_at_least",
                "P(difference at least the threshold)",
                gap >= line,
                reading.threshold.at_least,
            ),
        ]
        bins = _bins(scope.within("difference"), gap, -1, is_wide)
        plots, listed = (
            [
                _pairs(scope, draws, evidence.query.samples),
                _histogram("The differences", "Treatment minus control", bins),
            ],
            [*draws, gap],
        )
        for sample, column in zip(evidence.query.samples, draws, strict=True):
            own = _bins(scope.within(sample.role), column, 0, is_wide)
            plots.append(_histogram(sample.titled("The draws"), "Proportion", own))
    for sample, column, mean in zip(evidence.query.samples, draws, reading.means, strict=True):
        error = spread(column) / SQRT(size)
        name = Scope(prefix=sample.role).key("mean")
        rows.append(
            estimate(name, sample.titled("Mean"), average(column), "amount", lambda _, error=error: error, mean)
        )
    table = figures("Estimates from the draws", ("Estimate", "Monte Carlo error", "Exact"), *rows)
    grouped = Columns("The draws, grouped", (bins.low, bins.high, bins.counts))
    note = "Each is the posterior's quantile at a stored random number. Only the first few print."
    return Addition(
        (
            Exhibit("Simulation", "Simulation", f"{size:,} draws from the posterior.", (table, grouped, *plots)),
            Exhibit(
                "Draws",
                "The draws",
                note,
                (figures("The random numbers", ("",), row(seed.label, seed)), Columns("", (*listed, *uniforms))),
                is_listing=True,
            ),
        )
    )


def _draws(scope: Scope, evidence: Evidence, size: int) -> tuple[list[Block], list[Block]]:
    """Each group's draws, and the random numbers behind them."""
    owners = [scope.within(sample.role) for sample in evidence.query.samples]
    uniforms = [
        own.input(replace(_UNIFORMS, label=each.titled(_UNIFORMS.label)), (size, 1))
        for own, each in zip(owners, evidence.query.samples, strict=True)
    ]
    drawn = [BETAINV(u, curve.a, curve.b) for u, curve in zip(uniforms, evidence.prior.posteriors, strict=True)]
    equal, null = evidence.tie.probability, evidence.tie.null
    if equal and null:
        uniforms.append(scope.within("equal").input(replace(_UNIFORMS, label="Equality: random number"), (size, 1)))
        if_equal = BETAINV(uniforms[0], *null.shapes) if null.shapes else null.mean
        drawn[0] = IF(uniforms[-1] < equal, if_equal, drawn[0])
    draws = [owners[0].add("draws", evidence.query.samples[0].role.title() or "Draw", drawn[0], "amount")]
    if len(owners) == 2:
        second = drawn[1] if equal is None else IF(uniforms[-1] < equal, draws[0], drawn[1])
        draws.append(owners[1].add("draws", "Control", second, "amount"))
    return draws, uniforms


def _bins(scope: Scope, column: Block, lowest: int, is_wide: Expr) -> Bins:
    scope = scope.section(
        "Bins for the draws", "They cover the whole range while the posteriors are wide, and zoom otherwise."
    )
    whole = (1 - lowest) / _BINS
    zoomed = round_step(scope, "bin_zoom", "Zoomed width", MAX(largest(column) - smallest(column), 1e-11) / (_BINS - 2))
    width = scope.add("bin_width", "Width", IF(is_wide, whole, MIN(zoomed, whole)))
    start = scope.add("bin_start", "Start", MIN(width * INT(smallest(column) / width), 1 - _BINS * width))
    index = scope.counter("bin_number", "Bins from the start", 0, _BINS)
    low = scope.add("bin_from", "From", ROUND(start + index * width, DECIMALS), "axis")
    high = scope.add("bin_to", "Up to", ROUND(start + (index + 1) * width, DECIMALS), "axis")
    return Bins(
        low,
        high,
        scope.add("bin_counts", "Draws", row_sums((every(column) >= low) * (every(column) < high)), "count"),
        width,
    )


def _histogram(title: str, name: str, bins: Bins) -> Plot:
    return Plot(title, f"{name} (each bin's low end)", "Draws", (Series(bins.low, bins.counts, "bars"),))


def _pairs(scope: Scope, draws: list[Block], samples: Sequence[Sample]) -> Plot:
    scope = scope.section("The line of equality", "Its two ends, for the chart of the pairs.")
    (treatment, control), ends = draws, scope.counter("equality_ends", "Low end (0) or high end (1)", 0, 2)
    line = scope.add("equality_line", "Proportion", IF(ends.equals(0), smallest(control), largest(control)))
    series = Series(control, treatment, "dots"), Series(line, line, "dashes")
    up, across = (scope.within(each.role).text("pairs_axis", each.role.title(), each.label) for each in samples)
    return Plot("The pairs, and the line of equality", across, up, series, of_proportions=True)


def _dot_plot(scope: Scope, draws: Block, width: Block) -> Plot:
    scope = scope.within("dot").section("The dot plot", "Each draw is rounded, and piled on its equals.")
    number = scope.counter("number", "Draw", 1, min(draws.shape[0], _MOST_DOTS))
    pile = scope.add("pile", "Pile", ROUND(rows_at(draws, number) / (width / 2), 0))
    series = Series(
        scope.add("place", "Its place", pile * width / 2),
        scope.add("height", "Height", row_sums(every(pile).equals(pile) * (every(number) <= number))),
        "dots",
    )
    return Plot(f"Dot plot of the first {number.shape[0]} draws", "Proportion", "", (series,), of_proportions=True)
