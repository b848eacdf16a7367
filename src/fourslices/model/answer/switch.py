"""The answer's figures. They are the slices' own, unless the grid is automatic and the curves disagree with them."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import ABS, IF, INT, ISNUMBER, LOG10, MAX, MEDIAN, MIN, OR, largest
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import Axes
from fourslices.model.rates import Rates
from fourslices.model.results.exhibit import Figures, row
from fourslices.model.results.grid import ReadOff
from fourslices.model.results.reading import Curves, Estimates
from fourslices.model.results.words import decimals_for

_PROBABILITY, _SHARE_OF_TAIL, _SHARE_OF_WIDTH = 0.001, 0.1, 0.005
"""How far the slices may be from the curves."""
_SMALLEST_TAIL = 0.0001
_CURVES_MARGIN = 0.98
"""The curves have an error of their own, so the slices must come a little nearer than they may be."""
_STEPS_IN_AN_INTERVAL = 10
"""Where no curve gives the interval, it is as exact as the others once it spans this many steps."""
_MOST_IN_A_ROW = 0.1
"""Where no curve gives a threshold's probability, it is good to 0.005 once no difference holds more than this."""
_LABELS = {
    "probability": "Probability of the claim",
    "estimate": "Estimate",
    "low": "Interval: low end",
    "high": "Interval: high end",
    "within": "P(within the margin)",
    "beyond": "P(better by more than the margin)",
}
_AMOUNTS = ("estimate", "low", "high")


@dataclass(frozen=True, eq=False)
class Answer:
    """The figures that every output gives. `source` holds the word slices or curves."""

    figures: dict[str, Block]
    source: Block
    decimals: Block
    """How many the estimate and its ends support, as percentages."""
    exact: dict[str, Block] | None
    """The curves' own figures."""
    disagreement: Expr
    """The largest gap between the two, as a share of what is allowed."""
    comparison: tuple[Figures, ...]

    @property
    def is_from_slices(self) -> Expr:
        return self.source.equals("slices")


def switched(scope: Scope, rates: Rates, axes: Axes, read_off: ReadOff, curves: Curves | None) -> Answer:
    """Take each figure from the slices, or from the curves if they stand in."""
    scope = scope.section(
        "The curves check the slices", "The answer is the slices' own while no gap is over its limit."
    )
    slices = read_off.figures
    exact = _blocks(scope.within("curves"), rates.figures(curves.reading, slices)) if curves else None
    source, chosen, disagreement = term("slices"), slices, term(0)
    comparison: tuple[Figures, ...] = ()
    if curves and exact and not axes.is_listed:
        unchecked = [] if curves.reading.interval else _roughness(scope, rates, axes, read_off, curves)
        disagreement, table = _compare(scope, _blocks(scope.within("own"), slices), exact, unchecked)
        comparison, source = (table,), axes.if_fixed(source, IF(disagreement < _CURVES_MARGIN, source, "curves"))
    switch = scope.text("answer_from", "Read from the four slices, or the exact curves", source)
    if comparison and exact:
        chosen = {name: IF(switch.equals("slices"), slices[name], exact[name]) for name in slices}
    figures = _blocks(scope.within("answer"), chosen)
    # Two figures of the interval's width, or of the step. Off a fixed grid, none finer than the limit on its error.
    width = 100 * (figures["high"] - figures["low"])
    width = scope.add("answer_width", "The interval's width, times 100", IF(width > 0, width, 100 * axes.larger_step))
    supported = MEDIAN(0, INT(-LOG10(_SHARE_OF_WIDTH * width)), 10)
    decimals = scope.add("answer_decimals", "Decimals shown", axes.if_fixed(decimals_for(width), supported), "count")
    return Answer(figures, switch, decimals, exact, disagreement, comparison)


def _blocks(scope: Scope, figures: Estimates) -> dict[str, Block]:
    kinds = {name: "amount" if name in _AMOUNTS else "probability" for name in figures}
    return {name: scope.add(name, _LABELS[name], formula, kinds[name]) for name, formula in figures.items()}


def _roughness(scope: Scope, rates: Rates, axes: Axes, read_off: ReadOff, curves: Curves) -> list[Block]:
    """Where no curve can check a figure, measure how coarse the slices are, as shares of what is allowed."""
    table, (low, high) = read_off.distribution, read_off.ends
    steps = _STEPS_IN_AN_INTERVAL * axes.larger_step / MAX(high.place - low.place, 1e-12)
    spread = table.probabilities - table.values.equals(0) * (curves.tie.probability or 0)
    peak = largest(scope.add("spread", "Each difference's probability, less any of equality", spread))
    is_asked = OR(rates.line.differs(0), ISNUMBER(rates.margin))
    return [
        scope.add("coarseness", f"{_STEPS_IN_AN_INTERVAL} steps over the interval's width", steps),
        scope.add("peak", "The largest over its limit", IF(is_asked, peak / _MOST_IN_A_ROW, 0)),
    ]


def _compare(
    scope: Scope, slices: dict[str, Block], exact: dict[str, Block], unchecked: list[Block]
) -> tuple[Expr, Figures]:
    """The largest gap as a share of its limit, and the table of them."""
    width, gaps, rows = MAX(exact["high"] - exact["low"], 1e-12), [], []
    for name, own in slices.items():
        other = exact[name]
        tail = MIN(other, 1 - other)
        is_printed = MAX(tail, MIN(own, 1 - own)) >= _SMALLEST_TAIL
        limit = IF(is_printed, MEDIAN(1e-9, _SHARE_OF_TAIL * tail, _PROBABILITY), _PROBABILITY)
        if name in _AMOUNTS:
            limit = _SHARE_OF_WIDTH * width
        allowed = scope.add(f"{name}_limit", f"{_LABELS[name]}: limit", limit, "amount")
        gaps.append(scope.add(f"{name}_gap", "Gap over limit", ABS(own - other) / allowed, "tally"))
        rows.append(row(_LABELS[name], own, other, allowed, gaps[-1]))
    worst = scope.add("disagreement", "The largest gap over its limit", MAX(*gaps, *unchecked), named=True)
    columns = ("Slices", "Curves", "Limit on the gap", "Gap over limit")
    return worst, Figures("The curves check an automatic grid", columns, tuple(rows[: len(_AMOUNTS) + 1]))
