"""Points to plot: each group's beta curve, and the curve of their difference."""

import numpy as np

from fourslices.formula.expression import Expr
from fourslices.formula.functions import BETADIST, BETAINV, EXP, IF, LN, MAX, MEDIAN, MIN, SQRT, flag, row_sums
from fourslices.model.blocks import Model
from fourslices.study.spec import GROUPS

_POINTS = 41
_QUANTILES = 20


def add_curves(m: Model) -> None:
    m.section("plots", "The two beta curves", "Each is drawn from its 0.1% to its 99.9% quantile.")
    along = m.constant("curve_fraction", "Fraction of the way", np.linspace(0, 1, _POINTS).round(6)[:, None])
    for role in GROUPS:
        a, b, low, high = (m[f"{role}_{part}"] for part in ("beta_a", "beta_b", "bulk_low", "bulk_high"))
        p = m.add(
            f"{role}_curve_values", f"{role.title()} proportion", MIN(low + (high - low) * along, 0.99999999999999)
        )
        m.add(f"{role}_curve", "Density", EXP((a - 1) * LN(p) + (b - 1) * LN(1 - p) - m[f"{role}_log_beta"]))

    m.section(
        "plots",
        "The curve of the difference",
        "For drawing only: the wider curve, shifted by evenly spaced quantiles of the narrower, and averaged.",
    )
    first, second = m.pair("beta_sd")
    sd = m.add("difference_sd", "Standard deviation of the difference", SQRT(first**2 + second**2))
    low = m.add("difference_curve_low", "From", MAX(-1, m["mean_difference"] - 4 * sd))
    high = m.add("difference_curve_high", "To", MIN(1, m["mean_difference"] + 4 * sd))
    half = m.add("difference_curve_half", "Half the width of a strip", (high - low) / (2 * (_POINTS - 1)))
    swapped = m.add(
        "difference_curve_swapped", "Treatment is the narrower curve (1 = yes)", flag(first < second)
    ).equals(1)
    a, b, c, d = (
        m.add(
            f"difference_curve_{curve}_{shape}",
            f"{curve.title()} curve: shape {shape}",
            IF(swapped, *m.pair(f"beta_{shape}")[::order]),
        )
        for curve, order in (("wide", -1), ("narrow", 1))
        for shape in "ab"
    )
    share = m.constant("difference_curve_shares", "Probability", (np.arange(_QUANTILES) + 0.5) / _QUANTILES)
    narrow = m.add("difference_curve_quantiles", "Narrow curve's quantile", BETAINV(share, c, d))
    x = m.add("difference_curve_values", "Difference", low + (high - low) * along)
    lead = m.add("difference_curve_leads", "Wide minus narrow", IF(swapped, -x, x))

    def below(edge: Expr) -> Expr:
        return BETADIST(MEDIAN(0, edge, 1), a, b)

    strips = m.add(
        "difference_curve_strips", "Probability of the strip", below(narrow + lead + half) - below(narrow + lead - half)
    )
    m.add("difference_curve", "Density", row_sums(strips) / (2 * _QUANTILES * half))
