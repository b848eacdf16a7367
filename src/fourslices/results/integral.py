"""P(treatment > factor × control + shift) for two beta curves, in ordinary formulas."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import leggauss

from fourslices.bayes.beta import Beta
from fourslices.formula.expression import Block
from fourslices.formula.functions import (
    AND,
    BETADIST,
    EXP,
    IF,
    LN,
    MAX,
    MEDIAN,
    MIN,
    PI,
    SIN,
    SQRT,
    column_sums,
    flag,
)
from fourslices.formula.scope import Scope

NODES = 48


@dataclass(frozen=True)
class Nodes:
    at: Block
    weights: Block


def integration_nodes(scope: Scope) -> Nodes:
    scope = scope.section(
        "Points for integration",
        "Gauss-Legendre nodes on 0 to 1, bent by a sine so that a density that is infinite at an end still integrates.",
    )
    roots, weights = leggauss(NODES)
    node = scope.constant("gauss_nodes", "Node", np.round((roots[:, None] + 1) / 2, 14))
    weight = scope.constant("gauss_weights", "Weight", np.round(weights[:, None] / 2, 14))
    bent = scope.add("bent_nodes", "Bent node", SIN(PI() * node / 2) ** 2)
    return Nodes(bent, scope.add("bent_weights", "Bent weight", weight * SIN(PI() * node)))


def chance_above(scope: Scope, nodes: Nodes, treatment: Beta, control: Beta, factor: Block, shift: Block) -> Block:
    """One column per question. It averages the wider curve's tail over the narrower curve: the reverse is inexact."""
    add = scope.add
    swapped = add("swapped", "Treatment is the narrower curve (1 = yes)", flag(treatment.sd < control.sd * factor))
    a = add("wide_a", "Wide curve: shape a", IF(swapped.equals(1), control.a, treatment.a))
    b = add("wide_b", "Wide curve: shape b", IF(swapped.equals(1), control.b, treatment.b))
    c = add("narrow_a", "Narrow curve: shape a", IF(swapped.equals(1), treatment.a, control.a))
    d = add("narrow_b", "Narrow curve: shape b", IF(swapped.equals(1), treatment.b, control.b))
    mean = add("narrow_mean", "Narrow curve: mean", IF(swapped.equals(1), treatment.mean, control.mean))
    sd = add("narrow_sd", "Narrow curve: standard deviation", IF(swapped.equals(1), treatment.sd, control.sd))
    slope = add("slope", "Wide must exceed narrow times this", IF(swapped.equals(1), 1 / factor, factor))
    offset = add("offset", "... plus this", IF(swapped.equals(1), -slope * shift, shift))
    always = add("always", "It always does for narrow below", MEDIAN(0, -offset / slope, 1))
    never = add("never", "It never does for narrow above", MEDIAN(0, (1 - offset) / slope, 1))
    # A small shape makes a long tail on the far side.
    bulk_low = add("bulk_low", "Narrow curve: low end", MAX(0, mean - (6 + 6 / SQRT(d)) * sd))
    bulk_high = add("bulk_high", "Narrow curve: high end", MIN(1, mean + (6 + 6 / SQRT(c)) * sd))
    low = add("low", "Integrate from", MEDIAN(bulk_low, always, bulk_high))
    high = add("high", "Integrate to", MEDIAN(bulk_low, never, bulk_high))
    t = add("points", "Narrow curve's value", low + (high - low) * nodes.at)
    density = EXP((c - 1) * LN(t / mean) + (d - 1) * LN((1 - t) / (1 - mean)))
    weight = add("weights", "Its weight", IF(AND(t > 0, t < 0.999999999999999), nodes.weights * density, 0))
    tail = add("tails", "P(wide exceeds it)", 1 - BETADIST(MEDIAN(0, slope * t + offset, 1), a, b))
    mean_tail = add(
        "mean_tail", "Weighted mean of those", column_sums(weight * tail) / MAX(column_sums(weight), 1e-300)
    )
    sure = add("sure", "P(narrow is where it always does)", BETADIST(always, c, d))
    exceeds = add("exceeds", "P(wide exceeds narrow)", sure + (BETADIST(never, c, d) - sure) * mean_tail)
    return add("above", "P(treatment is above)", MEDIAN(0, IF(swapped.equals(1), 1 - exceeds, exceeds), 1))
