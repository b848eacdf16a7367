"""The ends of the intervals for the difference and the ratio of two beta curves."""

from dataclasses import dataclass

from fourslices.bayes.beta import Beta
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import ABS, AND, BETAINV, IF, MAX, MEDIAN, NORMSDIST, NORMSINV, pick
from fourslices.formula.scope import Scope
from fourslices.results.integral import Nodes, chance_above
from fourslices.results.reading import Interval, Tie

ROUNDS = 7
_USUAL_SLOPE = 1.2
"""Between normal curves, the score reached is 1 to 1.41 times the score tried."""


@dataclass(frozen=True)
class Intervals:
    difference: Interval
    ratio: Interval
    miss: Block
    """By how much probability the search missed each end."""


@dataclass(frozen=True)
class Quantiles:
    values: Block
    miss: Block


def intervals(
    scope: Scope, nodes: Nodes, treatment: Beta, control: Beta, level: Block, tie: Tie | None, p_lower: Block
) -> Intervals:
    note = "Columns 1 and 2 seek the ends of the difference's interval, and 3 and 4 those of the ratio's."
    search = scope.within("search").section("Interval ends", note)
    search.constant("number", "Column", [1, 2, 3, 4])
    is_ratio = search.constant("is_ratio", "It is a ratio (1 = yes)", [0, 0, 1, 1])
    side = search.constant("side", "Low end (-1) or high end (1)", [-1, 1, -1, 1])
    sought = below = search.add("below", "Probability below the end", (1 + side * level) / 2)
    if tie:
        share = IF(below <= p_lower, below, below - tie.probability) / MAX(1 - tie.probability, 1e-12)
        sought = search.add("share", "The same, if the proportions differ", share)
    found = quantiles(search, nodes, treatment, control, sought, is_ratio)
    ends, scope = found.values, scope.section("Intervals", "The ends that the search found.")
    if tie:
        at_equality = AND(below > p_lower, below <= p_lower + tie.probability)
        ends = scope.add("search_ends", "The end, allowing for equality", IF(at_equality, is_ratio, ends))

    def interval(name: str, column: int) -> Interval:
        low = scope.add(f"{name}_interval_low", "Interval: low end", pick(ends, column), "amount")
        return Interval(low, scope.add(f"{name}_interval_high", "Interval: high end", pick(ends, column + 1), "amount"))

    return Intervals(interval("continuous", 1), interval("ratio", 3), found.miss)


def quantiles(scope: Scope, nodes: Nodes, treatment: Beta, control: Beta, below: Block, is_ratio: Block) -> Quantiles:
    """The differences and ratios that have probability `below` under them.

    A normal score z pairs the treatment's quantile at z with the control's at -z. Their difference or ratio covers
    the whole range as z varies, and its own normal score is nearly a straight line in z. So a few secant steps find
    it, however skewed the curves are.
    """
    goal = scope.add("goal", "Normal score to reach", _score(below))
    score, slope = goal / _USUAL_SLOPE, None
    before: tuple[Block, Block] | None = None
    for number in range(1, ROUNDS + 1):
        own = scope.within(str(number)).section(f"Interval ends: round {number} of {ROUNDS}", "One secant step.")
        tried, value = _candidate(own, treatment, control, score, is_ratio)
        factor = own.add("factor", "Compare with control times this", IF(is_ratio.equals(1), value, 1))
        shift = own.add("shift", "... plus this", IF(is_ratio.equals(1), 0, value))
        reached = own.add(
            "reached", "Normal score reached", _score(1 - chance_above(own, nodes, treatment, control, factor, shift))
        )
        if before is not None:
            run, rise = tried - before[0], reached - before[1]
            secant = IF(ABS(run) > 1e-5, MEDIAN(0.8, rise / run, 50), _USUAL_SLOPE if slope is None else slope)
            slope = own.add("secant", "Score gained per score tried", secant)
        score, before = tried + (goal - reached) / (_USUAL_SLOPE if slope is None else slope), (tried, reached)
    scope = scope.section("Interval ends: found", "One more step gives the ends.")
    miss = scope.add("miss", "Probability by which the last round missed", ABS(NORMSDIST(reached) - NORMSDIST(goal)))
    return Quantiles(_candidate(scope.within("end"), treatment, control, score, is_ratio)[1], miss)


def _score(probability: Expr) -> Expr:
    return NORMSINV(MEDIAN(1e-9, probability, 0.999999999))


def _candidate(own: Scope, treatment: Beta, control: Beta, score: Expr, is_ratio: Block) -> tuple[Block, Block]:
    z = own.add("tried", "Normal score tried", MEDIAN(-6, score, 6))
    a, b, c, d = treatment.a, treatment.b, control.a, control.b
    first = own.add("treatment", "Treatment quantile at that score", MAX(BETAINV(NORMSDIST(z), a, b), 1e-99))
    second = own.add("control", "Control quantile at minus that score", MAX(BETAINV(NORMSDIST(-z), c, d), 1e-99))
    return z, own.add("value", "Their difference or ratio", IF(is_ratio.equals(1), first / second, first - second))
