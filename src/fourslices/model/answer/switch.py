"""The answer's figures. They are the slices' own, unless the grid is automatic and the curves disagree with them."""

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import ABS, IF, INT, ISNUMBER, LOG10, MAX, MEDIAN, MIN, OR, largest
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import Axes
from fourslices.model.rates import Rates
from fourslices.model.results.exhibit import Figures, row
from fourslices.model.results.grid import ReadOff
from fourslices.model.results.reading import Estimates, PosteriorReading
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


class Answer:
    """The figures that every output gives: each from the slices, or from the curves if they stand in."""

    def __init__(
        self, scope: Scope, rates: Rates, axes: Axes, read_off: ReadOff, curves: PosteriorReading | None
    ) -> None:
        note = "The answer is the slices' own while no gap is over its limit."
        scope, slices = scope.section("The curves check the slices", note), read_off.figures
        exact = self.exact = _blocks(scope.within("curves"), rates.figures(curves, slices)) if curves else {}
        """The curves' own figures, if there are curves."""
        source, self.disagreement = term("slices"), term(0)
        self.comparison: list[Figures] = []
        if curves and not axes.is_listed:
            unchecked = [] if curves.interval else _roughness(scope, rates, axes, read_off, curves)
            self.disagreement, table = _compare(scope, _blocks(scope.within("own"), slices), exact, unchecked)
            self.comparison.append(table)
            source = axes.if_fixed(source, IF(self.disagreement < _CURVES_MARGIN, source, "curves"))
        self.source = scope.text("answer_from", "Read from the four slices, or the exact curves", source)
        self.is_from_slices = self.source.equals("slices")
        if self.comparison:
            slices = {name: IF(self.is_from_slices, each, exact[name]) for name, each in slices.items()}
        self.figures = _blocks(scope.within("answer"), slices)

        # Two figures of the interval's width, or of the step. Off a fixed grid, none finer than the limit on its error.
        width = 100 * (self.figures["high"] - self.figures["low"])
        width = IF(width > 0, width, 100 * axes.larger_step)
        width = scope.add("answer_width", "The interval's width, times 100", width)
        decimals = axes.if_fixed(decimals_for(width), MEDIAN(0, INT(-LOG10(_SHARE_OF_WIDTH * width)), 10))
        self.decimals = scope.add("answer_decimals", "Decimals shown", decimals, "count")
        """How many the estimate and its ends support, as percentages."""


def _blocks(scope: Scope, figures: Estimates) -> dict[str, Block]:
    return {
        name: scope.add(name, _LABELS[name], formula, "amount" if name in _AMOUNTS else "probability")
        for name, formula in figures.items()
    }


def _roughness(scope: Scope, rates: Rates, axes: Axes, read_off: ReadOff, curves: PosteriorReading) -> list[Block]:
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
