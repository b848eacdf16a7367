"""The ends of the intervals for the difference, the ratio and the odds ratio of two beta curves.

A score z picks a pair of proportions: the treatment z spreads above its centre in log odds, and the control z spreads
below its own. As z varies, the pair's difference or ratio covers its whole range, and the normal score of the
probability below that is nearly a straight line in z. So three Newton steps find an end, however skewed the curves are.

"Score" alone is z. A "normal score" is a probability on the scale of NORMSINV. The starts, the longest steps, the least
slope and the stretch of a long tail were set by trial. They decide only how soon the search settles, which is checked.
"""

from typing import NamedTuple

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    ABS,
    AND,
    CHOOSE,
    EXP,
    IF,
    LN,
    MAX,
    MEDIAN,
    MIN,
    NORMSINV,
    OR,
    PI,
    SQRT,
    column_sums,
    flag,
    largest,
    logistic,
    numbers_in,
    pick,
    sum_of,
)
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.beta import Beta, log_beta
from fourslices.model.results.integral import CurvePair, Rule
from fourslices.model.results.reading import Interval, PointMass

_RARE = 10
"""With a shape under this, a curve may be far from normal. So may any curve's far tail."""
_USUAL = 0.75
"""The score to try is 0.71 to 1 times the normal score to reach, or thereabouts."""
_FARTHEST = 4.5
"""A normal score beyond this may be only the millionth that an integral leaves out."""
_MEASURES = {"continuous": "Difference", "ratio": "Ratio", "odds_ratio": "Odds ratio"}


def intervals(
    scope: Scope, pair: CurvePair, level: Block, tie: PointMass, p_lower: Block, higher: Expr
) -> list[Interval]:
    """The intervals of the difference, the ratio and the odds ratio. `higher` is P(higher) if the rates differ."""
    note = (
        "Each column seeks one end. A score picks a pair of proportions, treatment so many spreads above its centre "
        "and control as many below, and the pair's difference or ratio is tried as the end."
    )
    own = scope.subsection("search", "Interval ends", note)
    side = own.constant("side", "Low end (-1) or high end (1)", [-1, 1] * 3)
    below = own.add("below", "Probability below the end", (1 + side * level) / 2)
    sought = tie.tail(own, below, p_lower)
    goal = own.add("goal", "Normal score to reach", _normal_score(sought))
    search = _Search(own, pair, goal)

    shapes = MIN(pair.treatment.a, pair.treatment.b, pair.control.a, pair.control.b)
    is_skewed = own.flag("skewed", f"A shape is under {_RARE}, or the level over 97%", OR(shapes < _RARE, level > 0.97))
    # With rare events the curve has a spike at equality, which a step from afar would jump over.
    at_even = own.add("even_reached", "Normal score reached there", _normal_score(1 - higher))
    is_near = AND(ABS(goal - at_even) < 1, ABS(at_even) < _FARTHEST)
    cautious = IF(is_near, search.even + 0.4 * (goal - at_even), _USUAL * goal)
    # Between normal curves, spreads add as squares. That start is so good that it needs one rough round, not two.
    treatment, control = search.paces(pair.treatment.mean, pair.control.mean)
    ratio = own.add("paces", "Treatment's pace over control's", treatment / control)
    start = IF(is_skewed, cautious, goal * SQRT(1 + ratio**2) / (1 + ratio))
    first = search.round(own, 1, pair.rough, start, longest=1.4)
    second = search.round(own, 2, pair.rough, first.next_score, longest=1.4)
    start = IF(is_skewed, second.next_score, first.next_score)
    last = search.round(own, 3, pair.fine, start, longest=0.4)

    scope = scope.section("Interval ends: found", "One more step gives the ends.")
    own = scope.within("search", "end")
    *_, found = search.proportions(own, own.add("score", "Score", last.next_score))
    ends = own.add("", "The end", tie.quantile(below, p_lower, found, flag(search.measure > 1)))
    missed = tie.quantile(below, p_lower, ABS(1 - last.above - sought), 0)
    missed = own.add("miss", "Probability by which the last round missed", missed)
    miss = own.add("worst_miss", "The largest of those", IF(numbers_in(ends).equals(6), largest(missed), 1))
    message = "The beta curves could not be compared. A formula may have been typed over."
    scope.check("curves", "The curves' results have converged", miss < 0.01, message, Stage.SUMS)
    return [
        Interval(
            scope.add(f"{name}_interval_low", f"{label}: low end", pick(ends, 2 * at - 1), "amount"),
            scope.add(f"{name}_interval_high", f"{label}: high end", pick(ends, 2 * at), "amount"),
        )
        for at, (name, label) in enumerate(_MEASURES.items(), 1)
    ]


class _Round(NamedTuple):
    """The probability above the value tried, and where Newton's step leads."""

    above: Block
    next_score: Expr


class _Search:
    """The line through the two groups' log odds along which each end is sought."""

    def __init__(self, scope: Scope, pair: CurvePair, goal: Block) -> None:
        self.pair, self.goal = pair, goal
        self.measure = scope.constant("measure", "Difference (1), ratio (2) or odds ratio (3)", [1, 1, 2, 2, 3, 3])
        self.t_centre, self.t_spread = _log_odds(scope, "treatment", pair.treatment, goal)
        self.c_centre, self.c_spread = _log_odds(scope, "control", pair.control, -goal)
        even = (self.c_centre - self.t_centre) / (self.t_spread + self.c_spread)
        self.even = scope.add("even", "Score at which the pair is equal", even)

    def proportions(self, scope: Scope, z: Block) -> tuple[Block, Block, Block]:
        """The treatment and the control that a score picks, and their difference or ratio."""
        t = scope.add("treatment", "Treatment at that score", logistic(self.t_centre + z * self.t_spread))
        c = scope.add("control", "Control at minus that score", logistic(self.c_centre - z * self.c_spread))
        odds_ratio = EXP((z - self.even) * (self.t_spread + self.c_spread))
        return t, c, scope.add("value", "Their difference or ratio", CHOOSE(self.measure, t - c, t / c, odds_ratio))

    def paces(self, t: Expr, c: Expr) -> tuple[Expr, Expr]:
        """How fast each of two proportions moves their difference, or the log of their ratio, as the score grows."""
        return (
            self.t_spread * CHOOSE(self.measure, t * (1 - t), 1 - t, 1),
            self.c_spread * CHOOSE(self.measure, c * (1 - c), 1 - c, 1),
        )

    def round(self, scope: Scope, number: int, rule: Rule, score: Expr, *, longest: float) -> _Round:
        """Try a score, and take Newton's step from it. A step that nears the longest allowed is shortened."""
        note = "Integrate to find the probability below the value tried, and how fast it grows with the score."
        scope = scope.subsection(str(number), f"Interval ends: round {number}", note)
        z = scope.add("score", "Score", score)
        (t, c, value), measure, add = self.proportions(scope, z), self.measure, scope.add
        integral = self.pair.integrate(
            scope,
            rule,
            lambda x: CHOOSE(measure, x + value, x * value, x * value / (1 - x + x * value)),
            lambda bar: CHOOSE(measure, bar - value, bar / value, bar / (bar + (1 - bar) * value)),
        )
        reached = add("reached", "Normal score reached", _normal_score(1 - integral.above))

        # The slope is by the chain rule, through the difference or the log of the ratio.
        bar, a, b = integral.bars, self.pair.treatment.a, self.pair.treatment.b
        scale = add("log_beta", "Log of the beta function: treatment", log_beta(a, b))
        density = EXP((a - 1) * LN(bar) + (b - 1) * LN(MAX(1 - bar, 1e-15)) - scale)
        on_scale = density * CHOOSE(measure, 1, bar, bar * (1 - bar))
        densities = add("densities", "Treatment's density at the bar", IF(bar > 0, on_scale, 0))
        pace = add("pace", "Pace of the difference, or of the ratio's log", sum_of(*self.paces(t, c)))
        growth = integral.scale * column_sums(integral.weights * densities) * pace
        slope = add("slope", "Normal score gained per score", MAX(growth * SQRT(2 * PI() * EXP(reached**2)), 0.5))
        gap = self.goal - reached
        return _Round(integral.above, z + gap / SQRT(slope**2 + (gap / longest) ** 2))


def _normal_score(probability: Expr) -> Expr:
    return NORMSINV(MEDIAN(1e-9, probability, 0.999999999))


def _log_odds(scope: Scope, role: str, curve: Beta, goal: Expr) -> tuple[Block, Block]:
    """A curve's centre in log odds, close to its median, and its spread, stretched on the side of the long tail."""
    a, b, add = curve.a, curve.b, scope.within(role).add
    centre = add("centre", f"{role.title()}: centre, in log odds", LN((3 * a - 1) / (3 * b - 1)))
    sd = add("sd", "Its standard deviation", SQRT(3 / (3 * a - 1) + 3 / (3 * b - 1)))
    return centre, add("spread", "Its spread on this side", sd * EXP(goal * sd * (2 * curve.mean - 1) / 12))
