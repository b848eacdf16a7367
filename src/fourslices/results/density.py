"""Points to plot: each group's beta curve, and the curve of their difference."""

from dataclasses import dataclass

import numpy as np

from fourslices.bayes.beta import Beta
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import BETADIST, BETAINV, EXP, IF, LN, MAX, MEDIAN, MIN, SQRT, flag, row_sums
from fourslices.formula.scope import Scope

_POINTS = 41
_QUANTILES = 20


@dataclass(frozen=True)
class Density:
    """Heights at evenly spaced values."""

    values: Block
    heights: Block


def group_density(scope: Scope, curve: Beta, log_beta: Block, along: Block) -> Density:
    p = scope.add("curve_values", "Proportion", MIN(curve.low + (curve.high - curve.low) * along, 0.99999999999999))
    return Density(p, scope.add("curve", "Density", EXP((curve.a - 1) * LN(p) + (curve.b - 1) * LN(1 - p) - log_beta)))


def fractions(scope: Scope) -> Block:
    return scope.constant("curve_fraction", "Fraction of the way", np.linspace(0, 1, _POINTS).round(6)[:, None])


def difference_density(scope: Scope, treatment: Beta, control: Beta, mean: Block, along: Block) -> Density:
    scope = scope.within("difference").section(
        "The curve of the difference",
        "For drawing only: the wider curve, shifted by evenly spaced quantiles of the narrower, and averaged.",
    )
    sd = scope.add("sd", "Standard deviation of the difference", SQRT(treatment.sd**2 + control.sd**2))
    add = scope.within("curve").add
    low, high = add("low", "From", MAX(-1, mean - 4 * sd)), add("high", "To", MIN(1, mean + 4 * sd))
    half = add("half", "Half the width of a strip", (high - low) / (2 * (_POINTS - 1)))
    swapped = add("swapped", "Treatment is the narrower curve (1 = yes)", flag(treatment.sd < control.sd)).equals(1)
    a = add("wide_a", "Wide curve: shape a", IF(swapped, control.a, treatment.a))
    b = add("wide_b", "Wide curve: shape b", IF(swapped, control.b, treatment.b))
    c = add("narrow_a", "Narrow curve: shape a", IF(swapped, treatment.a, control.a))
    d = add("narrow_b", "Narrow curve: shape b", IF(swapped, treatment.b, control.b))
    share = scope.constant("curve_shares", "Probability", (np.arange(_QUANTILES) + 0.5) / _QUANTILES)
    narrow = add("quantiles", "Narrow curve's quantile", BETAINV(share, c, d))
    x = add("values", "Difference", low + (high - low) * along)
    lead = add("leads", "Wide minus narrow", IF(swapped, -x, x))

    def below(edge: Expr) -> Expr:
        return BETADIST(MEDIAN(0, edge, 1), a, b)

    strips = add("strips", "Probability of the strip", below(narrow + lead + half) - below(narrow + lead - half))
    return Density(x, scope.add("curve", "Density", row_sums(strips) / (2 * _QUANTILES * half)))
