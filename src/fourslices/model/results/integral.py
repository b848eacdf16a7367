"""The chance that one beta curve exceeds another, by integration in ordinary formulas.

The treatment beats each value of the control by exceeding a bar. Where the bar is under the treatment's whole curve it
always does, and where it is over it never does. Only the stretch between is integrated. That is no wider than either
curve, so a few points serve however unequal the groups are.

The points are spread over the angle whose sine squared is the rate. On that scale a proportion is nearly normal, with a
standard deviation of 0.5 / √(a + b), and even Jeffreys' curve has no infinite density.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

from numpy.polynomial.legendre import leggauss

from fourslices.formula.expression import Array, Block, Expr, Term
from fourslices.formula.functions import (
    ASIN,
    BETADIST,
    EXP,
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

Rule: TypeAlias = tuple[Block, Block]
"""Where to take points, as fractions of a stretch, and their weights."""


class Integral(NamedTuple):
    """The chance that the treatment is above a bar, and its working.

    `weights` and `bars` have a cell for each point. `scale` makes the weights sum to the probability of their stretch.
    """

    weights: Block
    scale: Block
    bars: Expr
    above: Block


class Overlap:
    """The treatment's beta(a, b) and the control's beta(c, d), out to so many standard deviations from their means.

    The shapes are cells, or a line of them.
    """

    def __init__(self, scope: Scope, a: Expr, b: Expr, c: Expr, d: Expr, *, sds: int) -> None:
        self.shapes = a, b, c, d
        self._treatment = angle_span(scope.within("first"), "First curve", a, b, sds)
        self._control = angle_span(scope.within("second"), "Second curve", c, d, sds)

    def integrate(
        self, scope: Scope, rule: Rule, bar: Callable[[Block], Expr], inverse: Callable[[Expr], Expr]
    ) -> Integral:
        """P(treatment > bar(control)), where `bar` rises, within 0 to 1, and `inverse` undoes it."""
        add, (a, b, c, d), (start, end) = scope.add, self.shapes, self._control
        fractions, node_weights = rule
        sums = column_sums if fractions.shape[0] > 1 else row_sums
        least, most = (ASIN(SQRT(MEDIAN(0, inverse(SIN(angle) ** 2), 1))) for angle in self._treatment)
        low = add("low", "First always clears the bar below this angle", MEDIAN(start, least, end))
        high = add("high", "... and never above", MEDIAN(start, most, end))
        x = add("points", "Second's value", SIN(low + (high - low) * fractions) ** 2)
        log_density = (c - 0.5) * LN(MAX(x, 1e-30) * (1 + d / c)) + (d - 0.5) * LN(MAX(1 - x, 1e-16) * (1 + c / d))
        weights, bars = add("weights", "Its weight", node_weights * EXP(log_density)), bar(x)
        tails = add("tails", "P(first clears the bar)", 1 - BETADIST(bars, a, b))
        under = add("under", "P(second is below that stretch)", BETADIST(SIN(low) ** 2, c, d))
        between = BETADIST(SIN(high) ** 2, c, d) - under
        scale = add("scale", "Probability per unit of weight", between / MAX(sums(weights), 1e-300))
        above = MEDIAN(0, under + scale * sums(weights * tails), 1)
        return Integral(weights, scale, bars, add("p_higher", "P(higher)", above, "probability"))


class CurvePair(Overlap):
    """A study's two posterior curves, and the points that all the integrals over them share."""

    def __init__(self, scope: Scope, treatment: Beta, control: Beta) -> None:
        note = (
            "Each curve's extent, as angles whose sine squared is the rate, and Gauss-Legendre nodes on 0 to 1. "
            "The nodes are crowded towards an end where a small shape makes a curve steep; a crowding of 1 is none."
        )
        scope = scope.subsection("nodes", "Points for integration", note)
        super().__init__(scope, treatment.a, treatment.b, control.a, control.b, sds=6)
        self.treatment, self.control = treatment, control
        p = scope.add("crowding_low", "Crowding towards 0", 1 + ROUND(1 / MIN(treatment.a, control.a), 0))
        q = scope.add("crowding_high", "Crowding towards 1", 1 + ROUND(1 / MIN(treatment.b, control.b), 0))
        self.fine, self.rough = _rule(scope, "fine", _FINE, p, q), _rule(scope, "rough", _ROUGH, p, q)


def _rule(scope: Scope, name: str, count: int, p: Block, q: Block) -> Rule:
    """Gauss-Legendre points, moved along a beta(p, q) so that they crowd towards the ends."""
    scope, (roots, weights) = scope.within(name), gauss(count)
    node = scope.constant("gauss", f"{name.title()} node", roots.round(14))
    weight = scope.constant("gauss_weights", "Weight", weights.round(14))
    return (
        scope.add("fractions", "Crowded node", BETADIST(node, p, q)),
        scope.add("weights", "Crowded weight", weight * node ** (p - 1) * (1 - node) ** (q - 1)),
    )


@cache
def gauss(count: int) -> tuple[Array, Array]:
    """Columns of Gauss-Legendre nodes on 0 to 1, and of their weights."""
    roots, weights = leggauss(count)
    return (roots[:, None] + 1) / 2, weights[:, None] / 2


def angle_span(scope: Scope, title: str, a: Expr, b: Expr, sds: int = 5) -> tuple[Block, Block]:
    """The angles at so many standard deviations below and above a beta curve's mean."""
    centre = scope.add("angle", f"{title}: its mean's angle", ASIN(SQRT(a / (a + b))))
    reach = sds / 2 / SQRT(a + b)
    return scope.add("from", "... from", MAX(centre - reach, 0)), scope.add(
        "to", "... to", MIN(centre + reach, PI() / 2)
    )


def chance_higher(scope: Scope, a: Expr, b: Expr, c: Expr, d: Expr, by: Term = 0) -> Block:
    """P(beta(a, b) > beta(c, d) + by) to 0.00002, in 85 formulas a pair. The shapes are cells, or a line of them."""
    roots, weights = (each.T if (a + b + c + d).shape[0] > 1 else each for each in gauss(_QUICK))
    rule = (
        scope.constant("fractions", "Node, crowded towards both ends", (roots**2 * (3 - 2 * roots)).round(14)),
        scope.constant("node_weights", "Weight", (6 * weights * roots * (1 - roots)).round(14)),
    )
    overlap = Overlap(scope, a, b, c, d, sds=5)
    return overlap.integrate(scope, rule, lambda x: MEDIAN(0, x + by, 1), lambda bar: bar - by).above
