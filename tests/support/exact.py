"""Independent answers: exact fractions for the grid, adaptive integration for the curves. Nothing is imported from
the package."""

import warnings
from collections import Counter
from fractions import Fraction

from scipy import integrate, optimize, special


def grid_answers(treatment, control, rows, columns, weight, level=Fraction(9, 10), threshold=0):
    """Each group is (successes, trials), and `weight(t, c)` is the prior up to a factor."""

    def likelihood(p, successes, trials):
        return p**successes * (1 - p) ** (trials - successes)

    def table(cell):
        return [[cell(t, c) for c in columns] for t in rows]

    prior_total = sum(map(sum, table(weight)))
    joint = {
        (t, c): Fraction(weight(t, c)) / prior_total * likelihood(t, *treatment) * likelihood(c, *control)
        for t in rows
        for c in columns
    }
    total = sum(joint.values())
    differences = Counter()
    for (t, c), value in joint.items():
        differences[t - c] += value / total

    def chance(event):
        return sum(value for difference, value in differences.items() if event(difference))

    def quantile(tail):
        return min(end for end in differences if chance(lambda difference, end=end: difference <= end) >= tail)

    return {
        "slice_prior": table(lambda t, c: Fraction(weight(t, c)) / prior_total),
        "slice_likelihood": table(lambda t, c: likelihood(t, *treatment) * likelihood(c, *control)),
        "slice_product": table(lambda t, c: joint[t, c]),
        "slice_posterior": table(lambda t, c: joint[t, c] / total),
        "difference_probabilities": [differences[each] for each in sorted(differences)],
        "grid_p_higher": chance(lambda difference: difference > 0),
        "grid_p_equal": chance(lambda difference: difference == 0),
        "grid_p_lower": chance(lambda difference: difference < 0),
        "grid_p_at_least": chance(lambda difference: difference >= threshold),
        "grid_treatment_mean": sum(t * value for (t, _), value in joint.items()) / total,
        "grid_control_mean": sum(c * value for (_, c), value in joint.items()) / total,
        "grid_interval_low": quantile((1 - level) / 2),
        "grid_interval_high": quantile((1 + level) / 2),
    }


def chance_above(a, b, c, d, shift=0.0, factor=1.0):
    """P(X > factor * Y + shift) for X ~ beta(a, b) and Y ~ beta(c, d), integrated over the narrower one's quantiles."""

    def variance(a, b):
        return a * b / (a + b) ** 2 / (a + b + 1)

    def over_y(u):
        return 1 - special.betainc(a, b, min(1, max(0, factor * special.betaincinv(c, d, u) + shift)))

    def over_x(u):
        return special.betainc(c, d, min(1, max(0, (special.betaincinv(a, b, u) - shift) / factor)))

    integrand = over_y if factor**2 * variance(c, d) <= variance(a, b) else over_x
    with warnings.catch_warnings(action="ignore"):
        return integrate.quad(integrand, 0, 1, epsabs=1e-7, points=[1e-4, 0.01, 0.5, 0.99, 1 - 1e-4], limit=200)[0]


def assert_curves_right(got, shapes, level, threshold):
    """`got` maps a result's name to its value."""
    tail = (1 - level) / 2
    assert abs(got("continuous_p_higher") - chance_above(*shapes)) < 1e-4
    assert abs(got("continuous_p_at_least") - chance_above(*shapes, threshold)) < 1e-4
    for end, above in (("low", 1 - tail), ("high", tail)):
        assert abs(chance_above(*shapes, got(f"continuous_interval_{end}")) - above) < 5e-4
        assert abs(chance_above(*shapes, factor=got(f"ratio_interval_{end}")) - above) < 5e-4


def answer_of(study):
    """The answer's figures for a study under beta priors, of one rate or two."""
    groups, tail = list(study.groups.values()), (1 - study.level) / 2
    shapes = [each for group in groups for each in (group.successes + group.prior[0], group.failures + group.prior[1])]
    means = [a / (a + b) for a, b in zip(shapes[::2], shapes[1::2], strict=True)]
    if len(groups) == 1:
        above, estimate = special.betaincc(*shapes, groups[0].above), means[0]
        low, high = special.betaincinv(*shapes, [tail, 1 - tail])
    else:
        above, estimate = chance_above(*shapes, study.threshold), means[0] - means[1]
        sd = sum(m * (1 - m) / (a + b + 1) for m, a, b in zip(means, shapes[::2], shapes[1::2], strict=True)) ** 0.5
        reach = 1.01 * sd / tail**0.5  # Chebyshev's inequality
        low, high = (
            optimize.brentq(
                lambda end, beyond=beyond: chance_above(*shapes, end) - beyond,
                estimate - reach,
                estimate + reach,
                xtol=1e-5 * sd,
            )
            for beyond in (1 - tail, tail)
        )
    found = {"probability": 1 - above if study.lower_is_better else above, "estimate": estimate}
    if study.margin is not None:
        over, under = chance_above(*shapes, study.margin), 1 - chance_above(*shapes, -study.margin)
        found |= {"within": 1 - over - under, "beyond": under if study.lower_is_better else over}
    return found | {"low": low, "high": high}


def shares_of_bounds(study, got):
    """Each error of the answer, over its bound. `got` maps a result's name to its value.

    A probability may be 0.001 out, and a tenth of its smaller tail unless that prints as under 0.01%. The estimate
    and the ends may be out by 0.5% of the interval's width.
    """
    right, shares = answer_of(study), {}
    for name, value in right.items():
        if name in ("estimate", "low", "high"):
            bound = 0.005 * (right["high"] - right["low"])
        else:
            tail, own = (min(each, 1 - each) for each in (value, got(f"answer_{name}")))
            bound = min(0.001, tail / 10) if max(tail, own) >= 1e-4 else 0.001
        shares[name] = abs(got(f"answer_{name}") - value) / bound
    return shares
