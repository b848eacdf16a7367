"""P(treatment > factor × control + shift) for two beta curves, and its inverse, in ordinary formulas."""

import numpy as np
from numpy.polynomial.legendre import leggauss

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    ABS,
    AND,
    BETADIST,
    BETAINV,
    EXP,
    IF,
    LN,
    MAX,
    MEDIAN,
    MIN,
    NORMSDIST,
    NORMSINV,
    PI,
    SIN,
    SQRT,
    column_sums,
    flag,
)
from fourslices.model.blocks import Model

NODES = 48
ROUNDS = 7
_USUAL_SLOPE = 1.2
"""Between normal curves, the score reached is 1 to 1.41 times the score tried."""


def add_nodes(m: Model) -> None:
    m.section(
        "integrals",
        "Points for integration",
        "Gauss-Legendre nodes on 0 to 1, bent by a sine so that a density that is infinite at an end still integrates.",
    )
    roots, weights = leggauss(NODES)
    node = m.constant("gauss_nodes", "Node", np.round((roots[:, None] + 1) / 2, 14))
    weight = m.constant("gauss_weights", "Weight", np.round(weights[:, None] / 2, 14))
    m.add("bent_nodes", "Bent node", SIN(PI() * node / 2) ** 2)
    m.add("bent_weights", "Bent weight", weight * SIN(PI() * node))


def chance_above(m: Model, key: str, factor: Block, shift: Block) -> Block:
    """One column per question. It averages the wider curve's tail over the narrower curve: the reverse is inexact."""

    def add(name: str, label: str, formula: Expr) -> Block:
        return m.add(f"{key}_{name}", label, formula)

    treatment_sd, control_sd = m.pair("beta_sd")
    swapped = add("swapped", "Treatment is the narrower curve (1 = yes)", flag(treatment_sd < control_sd * factor))

    def of(curve: str, name: str, label: str) -> Block:
        first, second = m.pair(f"beta_{name}")[:: 1 if curve == "narrow" else -1]
        return add(f"{curve}_{name}", f"{curve.title()} curve: {label}", IF(swapped.equals(1), first, second))

    a, b = of("wide", "a", "shape a"), of("wide", "b", "shape b")
    c, d = of("narrow", "a", "shape a"), of("narrow", "b", "shape b")
    mean, sd = of("narrow", "mean", "mean"), of("narrow", "sd", "standard deviation")
    slope = add("slope", "Wide must exceed narrow times this", IF(swapped.equals(1), 1 / factor, factor))
    offset = add("offset", "... plus this", IF(swapped.equals(1), -slope * shift, shift))
    always = add("always", "It always does for narrow below", MEDIAN(0, -offset / slope, 1))
    never = add("never", "It never does for narrow above", MEDIAN(0, (1 - offset) / slope, 1))
    # A small shape makes a long tail on the far side.
    bulk_low = add("bulk_low", "Narrow curve: low end", MAX(0, mean - (6 + 6 / SQRT(d)) * sd))
    bulk_high = add("bulk_high", "Narrow curve: high end", MIN(1, mean + (6 + 6 / SQRT(c)) * sd))
    low = add("low", "Integrate from", MEDIAN(bulk_low, always, bulk_high))
    high = add("high", "Integrate to", MEDIAN(bulk_low, never, bulk_high))
    t = add("points", "Narrow curve's value", low + (high - low) * m["bent_nodes"])
    density = EXP((c - 1) * LN(t / mean) + (d - 1) * LN((1 - t) / (1 - mean)))
    weight = add("weights", "Its weight", IF(AND(t > 0, t < 0.999999999999999), m["bent_weights"] * density, 0))
    tail = add("tails", "P(wide exceeds it)", 1 - BETADIST(MEDIAN(0, slope * t + offset, 1), a, b))
    mean_tail = add(
        "mean_tail", "Weighted mean of those", column_sums(weight * tail) / MAX(column_sums(weight), 1e-300)
    )
    sure = add("sure", "P(narrow is where it always does)", BETADIST(always, c, d))
    exceeds = add("exceeds", "P(wide exceeds narrow)", sure + (BETADIST(never, c, d) - sure) * mean_tail)
    return add("above", "P(treatment is above)", MEDIAN(0, IF(swapped.equals(1), 1 - exceeds, exceeds), 1))


def quantiles(m: Model, below: Block, is_ratio: Block) -> Block:
    """The differences and ratios that have probability `below` under them.

    A normal score z pairs the treatment's quantile at z with the control's at -z. Their difference or ratio covers
    the whole range as z varies, and its own normal score is nearly a straight line in z. So a few secant steps find
    it, however skewed the curves are.
    """
    goal = m.add("search_goal", "Normal score to reach", _score(below))
    score, slope = goal / _USUAL_SLOPE, None
    before: tuple[Block, Block] | None = None
    for number in range(1, ROUNDS + 1):
        key = f"search_{number}"
        m.section("integrals", f"Interval ends: round {number} of {ROUNDS}")
        tried, value = _candidate(m, key, score, is_ratio)
        factor = m.add(f"{key}_factor", "Compare with control times this", IF(is_ratio.equals(1), value, 1))
        shift = m.add(f"{key}_shift", "... plus this", IF(is_ratio.equals(1), 0, value))
        reached = m.add(f"{key}_reached", "Normal score reached", _score(1 - chance_above(m, key, factor, shift)))
        if before is not None:
            run, rise = tried - before[0], reached - before[1]
            secant = IF(ABS(run) > 1e-5, MEDIAN(0.8, rise / run, 50), _USUAL_SLOPE if slope is None else slope)
            slope = m.add(f"{key}_secant", "Score gained per score tried", secant)
        score, before = tried + (goal - reached) / (_USUAL_SLOPE if slope is None else slope), (tried, reached)
    m.section("integrals", "Interval ends: found")
    m.add("search_miss", "Probability by which the last round missed", ABS(NORMSDIST(reached) - NORMSDIST(goal)))
    return _candidate(m, "search_end", score, is_ratio)[1]


def _score(probability: Expr) -> Expr:
    return NORMSINV(MEDIAN(1e-9, probability, 0.999999999))


def _candidate(m: Model, key: str, score: Expr, is_ratio: Block) -> tuple[Block, Block]:
    z = m.add(f"{key}_tried", "Normal score tried", MEDIAN(-6, score, 6))
    (a, c), (b, d) = m.pair("beta_a"), m.pair("beta_b")
    first = m.add(f"{key}_treatment", "Treatment quantile at that score", MAX(BETAINV(NORMSDIST(z), a, b), 1e-99))
    second = m.add(f"{key}_control", "Control quantile at minus that score", MAX(BETAINV(NORMSDIST(-z), c, d), 1e-99))
    return z, m.add(f"{key}_value", "Their difference or ratio", IF(is_ratio.equals(1), first / second, first - second))
