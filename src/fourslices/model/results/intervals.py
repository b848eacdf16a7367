"""The ends of the intervals for the difference, the ratio and the odds ratio of two beta curves.

A score z picks a pair of proportions: the treatment z spreads above its centre in log odds, and the control z spreads
below its own. As z varies, the pair's difference or ratio covers its whole range, and the normal score of the
probability below that is nearly a straight line in z. So three Newton steps find an end, however skewed the curves are.
"""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import ABS, CHOOSE, EXP, IF, LN, MAX, MEDIAN, NORMSINV, PI, SQRT, flag, pick
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import Beta, log_beta
from fourslices.model.results.integral import Nodes, Rule, integrate
from fourslices.model.results.reading import Interval, Tie

_USUAL = 0.75
"""Between normal curves, the score to try is 0.71 to 1 times the score to reach."""


@dataclass(frozen=True, eq=False)
class Intervals:
    difference: Interval
    ratio: Interval
    odds_ratio: Interval
    miss: Block
    """By how much probability each end was missed before the last step, which corrects nearly all of it."""


@dataclass(frozen=True, eq=False)
class _Line:
    """A group's log odds at each score."""

    centre: Block
    spread: Block


@dataclass(frozen=True, eq=False)
class _Search:
    """What every round needs. `measure` is 1 for a difference, 2 for a ratio and 3 for an odds ratio."""

    nodes: Nodes
    log_beta: Block
    measure: Block
    up: _Line
    down: _Line
    even: Block


@dataclass(frozen=True, eq=False)
class _Pair:
    score: Block
    treatment: Block
    control: Block
    value: Block


@dataclass(frozen=True, eq=False)
class _Round:
    score: Block
    above: Block
    reached: Block
    slope: Block


def intervals(scope: Scope, nodes: Nodes, level: Block, tie: Tie, p_lower: Block, higher: Block) -> Intervals:
    """Find the three intervals. `higher` is P(higher) if the rates differ."""
    treatment, control = nodes.treatment, nodes.control
    note = (
        "Each column seeks one end. A score picks a pair of proportions, treatment so many spreads above its centre "
        "and control as many below, and the pair's difference or ratio is tried as the end."
    )
    own = scope.within("search").section("Interval ends", note)
    measure = own.constant("measure", "Difference (1), ratio (2) or odds ratio (3)", [1, 1, 2, 2, 3, 3])
    side = own.constant("side", "Low end (-1) or high end (1)", [-1, 1] * 3)
    below = own.add("below", "Probability below the end", (1 + side * level) / 2)
    sought = tie.tail(own, below, p_lower)
    goal = own.add("goal", "Normal score to reach", _normal_score(sought))
    up, down = _line(own, "treatment", treatment, goal), _line(own, "control", control, -goal)
    even = own.add("even", "Score at which the pair is equal", (down.centre - up.centre) / (up.spread + down.spread))
    at_even = own.add("even_reached", "Normal score reached there", _normal_score(1 - higher))
    log = own.add("log_beta", "Log of the beta function: treatment", log_beta(treatment.a, treatment.b))
    search = _Search(nodes, log, measure, up, down, even)

    # With rare events the curve has a spike at equality, which a step from afar would jump over.
    score = IF(ABS(goal - at_even) < 1, even + 0.4 * (goal - at_even), _USUAL * goal)
    for number, (rule, longest) in enumerate([(nodes.rough, 1.4), (nodes.rough, 1.4), (nodes.fine, 0.4)], 1):
        note = "Integrate to find the probability below the value tried, and how fast it grows with the score."
        last = _round(own.within(str(number)).section(f"Interval ends: round {number}", note), search, rule, score)
        # Newton's step is gap / slope. One that nears the longest allowed is shortened.
        gap = goal - last.reached
        score = last.score + gap / SQRT(last.slope**2 + (gap / longest) ** 2)

    scope = scope.section("Interval ends: found", "One more step gives the ends.")
    own = scope.within("search")
    found = _pair(own.within("end"), search, score).value
    ends = own.add("ends", "The end", tie.quantile(below, p_lower, found, flag(measure > 1)))
    missed = tie.quantile(below, p_lower, ABS(1 - last.above - sought), 0)
    miss = own.add("miss", "Probability by which the last round missed", missed)

    def interval(name: str, label: str, column: int) -> Interval:
        low = scope.add(f"{name}_interval_low", f"{label}: low end", pick(ends, column), "amount")
        return Interval(low, scope.add(f"{name}_interval_high", f"{label}: high end", pick(ends, column + 1), "amount"))

    return Intervals(
        interval("continuous", "Difference", 1),
        interval("ratio", "Ratio", 3),
        interval("odds_ratio", "Odds ratio", 5),
        miss,
    )


def _normal_score(probability: Expr) -> Expr:
    return NORMSINV(MEDIAN(1e-9, probability, 0.999999999))


def _line(scope: Scope, role: str, curve: Beta, goal: Expr) -> _Line:
    """The centre is close to the median. The spread is stretched on the side of the long tail."""
    a, b, add = curve.a, curve.b, scope.within(role).add
    centre = add("centre", f"{role.title()}: centre, in log odds", LN((3 * a - 1) / (3 * b - 1)))
    sd = add("sd", "Its standard deviation", SQRT(3 / (3 * a - 1) + 3 / (3 * b - 1)))
    return _Line(centre, add("spread", "Its spread on this side", sd * EXP(goal * sd * (2 * curve.mean - 1) / 12)))


def _pair(scope: Scope, search: _Search, score: Expr) -> _Pair:
    up, down = search.up, search.down
    z = scope.add("score", "Score", score)
    t = scope.add("treatment", "Treatment at that score", 1 / (1 + EXP(-up.centre - z * up.spread)))
    c = scope.add("control", "Control at minus that score", 1 / (1 + EXP(-down.centre + z * down.spread)))
    odds_ratio = EXP((z - search.even) * (up.spread + down.spread))
    value = scope.add("value", "Their difference or ratio", CHOOSE(search.measure, t - c, t / c, odds_ratio))
    return _Pair(z, t, c, value)


def _round(scope: Scope, search: _Search, rule: Rule, score: Expr) -> _Round:
    pair, measure, add = _pair(scope, search, score), search.measure, scope.add
    t, c, value = pair.treatment, pair.control, pair.value
    integral = integrate(
        scope,
        search.nodes,
        rule,
        lambda x: CHOOSE(measure, x + value, x * value, x * value / (1 - x + x * value)),
        lambda bar: CHOOSE(measure, bar - value, bar / value, bar / (bar + (1 - bar) * value)),
    )
    reached = add("reached", "Normal score reached", _normal_score(1 - integral.above))

    # The slope is by the chain rule, through the difference or the log of the ratio.
    bar, a, b = integral.bars, search.nodes.treatment.a, search.nodes.treatment.b
    density = EXP((a - 1) * LN(bar) + (b - 1) * LN(MAX(1 - bar, 1e-15)) - search.log_beta)
    on_scale = density * CHOOSE(measure, 1, bar, bar * (1 - bar))
    densities = add("densities", "Treatment's density at the bar", IF(bar > 0, on_scale, 0))
    first = search.up.spread * CHOOSE(measure, t * (1 - t), 1 - t, 1)
    second = search.down.spread * CHOOSE(measure, c * (1 - c), 1 - c, 1)
    pace = add("pace", "Pace of the difference, or of the ratio's log", first + second)
    growth = integral.mean(densities) * pace
    slope = add("slope", "Normal score gained per score", MAX(growth * SQRT(2 * PI() * EXP(reached**2)), 0.5))
    return _Round(pair.score, integral.above, reached, slope)
