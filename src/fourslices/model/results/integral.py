"""The chance that one beta curve exceeds another, by integration in ordinary formulas.

The treatment beats each value of the control by exceeding a bar. Where the bar is under the treatment's whole curve it
always does, and where it is over it never does. Only the stretch between is integrated. That is no wider than either
curve, so a few points serve however unequal the groups are.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from numpy.polynomial.legendre import leggauss

from fourslices.formula.expression import Array, Block, Expr
from fourslices.formula.functions import (
    ASIN,
    BETADIST,
    COS,
    EXP,
    IF,
    LN,
    MAX,
    MEDIAN,
    MIN,
    PI,
    ROUND,
    SIN,
    SQRT,
    column_sums,
    row_sums,
)
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import Beta

_FINE, _ROUGH, _QUICK = 32, 16, 24
"""How many points each kind of integral takes."""


Rule = tuple[Block, Block]
"""Where to take points, as fractions of a stretch, and their weights."""


class Integral(NamedTuple):
    """The chance that the treatment is above a bar, and its working.

    It has a column for each question, and `weights` and `bars` a row for each point. `scale` makes weights sum to
    the probability of their stretch.
    """

    weights: Block
    scale: Block
    bars: Block
    above: Block


class CurvePair:
    """Two beta curves, and what all the integrals over them share."""

    def __init__(self, scope: Scope, treatment: Beta, control: Beta) -> None:
        note = (
            "Each curve's extent, and Gauss-Legendre nodes on 0 to 1. "
            "The nodes are crowded towards an end where a small shape makes a curve steep; a crowding of 1 is none."
        )
        scope = scope.subsection("nodes", "Points for integration", note)
        self.treatment, self.control = treatment, control
        self._extents = _extent(scope, "treatment", treatment), _extent(scope, "control", control)
        p = scope.add("crowding_low", "Crowding towards 0", 1 + ROUND(2 / MIN(treatment.a, control.a), 0))
        q = scope.add("crowding_high", "Crowding towards 1", 1 + ROUND(2 / MIN(treatment.b, control.b), 0))
        self.fine, self.rough = _rule(scope, "fine", _FINE, p, q), _rule(scope, "rough", _ROUGH, p, q)

    def integrate(
        self, scope: Scope, rule: Rule, bar: Callable[[Block], Expr], inverse: Callable[[Block], Expr]
    ) -> Integral:
        """P(treatment > bar(control)), where `bar` rises and `inverse` undoes it."""
        add, c, d, mean = scope.add, self.control.a, self.control.b, self.control.mean
        ((least, most), (start, end)), (fractions, node_weights) = self._extents, rule
        low = add("low", "Treatment always clears the bar below", MEDIAN(start, inverse(least), end))
        high = add("high", "... and never above", MEDIAN(start, inverse(most), end))
        step = (high - low) * fractions
        x = add("points", "Control's value", low + step)
        # 1 - x would lose its digits close to 1.
        density = EXP((c - 1) * LN(x / mean) + (d - 1) * LN((1 - low - step) / (1 - mean)))
        weights = add("weights", "Its weight", IF(high > low, node_weights * density, 0))
        bars = add("bars", "The bar for treatment", MEDIAN(0, bar(x), 1))
        tails = add("tails", "P(treatment clears it)", 1 - BETADIST(bars, self.treatment.a, self.treatment.b))
        under = add("under", "P(control is below that stretch)", BETADIST(low, c, d))
        between = BETADIST(high, c, d) - under
        scale = add("scale", "Probability per unit of weight", between / MAX(column_sums(weights), 1e-300))
        above = under + scale * column_sums(weights * tails)
        return Integral(weights, scale, bars, add("above", "P(treatment is above)", MEDIAN(0, above, 1)))


def _extent(scope: Scope, role: str, curve: Beta) -> tuple[Block, Block]:
    """Where all but a millionth of a curve lies: five standard deviations each way, and more along a long tail."""
    mean, sd, add = curve.mean, curve.sd, scope.within(role).add
    low = add("low", f"{role.title()} curve: from", mean / EXP(5 * sd / mean + 12 / curve.a))
    return low, add("high", "... to", 1 - (1 - mean) / EXP(5 * sd / (1 - mean) + 12 / curve.b))


@cache
def gauss(count: int) -> tuple[Array, Array]:
    """Columns of Gauss-Legendre nodes on 0 to 1, and of their weights."""
    roots, weights = leggauss(count)
    return (roots[:, None] + 1) / 2, weights[:, None] / 2


def _rule(scope: Scope, name: str, count: int, p: Block, q: Block) -> Rule:
    """Gauss-Legendre points, moved along a beta(p, q) so that they crowd towards the ends."""
    scope, (roots, weights) = scope.within(name), gauss(count)
    node = scope.constant("gauss", f"{name.title()} node", roots.round(14))
    weight = scope.constant("gauss_weights", "Weight", weights.round(14))
    return (
        scope.add("fractions", "Crowded node", MIN(BETADIST(node, p, q), 0.9999999999999)),
        scope.add("weights", "Crowded weight", weight * node ** (p - 1) * (1 - node) ** (q - 1)),
    )


def angle_span(scope: Scope, title: str, a: Expr, b: Expr) -> tuple[Block, Block, Block]:
    """A beta curve's mean, and five standard deviations below and above it, as angles whose sine squared is the rate.

    On that scale a proportion is nearly normal, with a standard deviation of 0.5 / √(a + b).
    """
    centre, reach = scope.add("angle", f"{title}: its mean's angle", ASIN(SQRT(a / (a + b)))), 2.5 / SQRT(a + b)
    low = scope.add("from", "... from", MAX(centre - reach, 0))
    return centre, low, scope.add("to", "... to", MIN(centre + reach, PI() / 2))


def chance_higher(scope: Scope, a: Expr, b: Expr, c: Expr, d: Expr, by: Expr | None = None) -> Block:
    """P(beta(a, b) > beta(c, d) + by) to 0.00002, in 85 formulas a pair. The shapes are cells, or a line of them."""
    add, in_rows = scope.add, (a + b + c + d).shape[0] > 1
    roots, weights_at = (numbers.T if in_rows else numbers for numbers in gauss(_QUICK))
    sums = row_sums if in_rows else column_sums
    fraction = scope.constant("fractions", "Node, crowded towards both ends", (roots**2 * (3 - 2 * roots)).round(14))
    weight = scope.constant("node_weights", "Weight", (6 * weights_at * roots * (1 - roots)).round(14))
    _, *ends = angle_span(scope.within("first"), "First curve", a, b)
    second, start, end = angle_span(scope.within("second"), "Second curve", c, d)
    least, most = ends if by is None else (ASIN(SQRT(MEDIAN(0, SIN(each) ** 2 - by, 1))) for each in ends)
    low = add("low", "First is always higher below", MEDIAN(start, least, end))
    high = add("high", "... and never above", MEDIAN(start, most, end))
    angle = add("angles", "Second's angle", low + (high - low) * fraction)
    sine, cosine = (MAX(side(angle), 1e-15) / side(second) for side in (SIN, COS))
    density = EXP((2 * c - 1) * LN(sine) + (2 * d - 1) * LN(cosine))
    weights = add("weights", "Its weight", weight * density)
    bar = SIN(angle) ** 2 if by is None else MEDIAN(0, SIN(angle) ** 2 + by, 1)
    tails = add("tails", "P(first is higher)", 1 - BETADIST(bar, a, b))
    mean_tail = add("mean_tail", "Weighted mean of those", sums(weights * tails) / sums(weights))
    higher = (1 - mean_tail) * BETADIST(SIN(low) ** 2, c, d) + mean_tail * BETADIST(SIN(high) ** 2, c, d)
    return add("p_higher", "P(higher)", higher, "probability")
