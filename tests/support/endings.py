"""The chance of ending over the bar, by two methods that share nothing with the package."""

from math import exp, lgamma

import numpy as np
from scipy import integrate, stats
from scipy.special import betainc, betaincinv

TIE = 1e-9


def p_higher(a, b, c, d):
    """P(beta(a, b) > beta(c, d)), over the quantiles of the narrower curve."""
    if stats.beta.var(a, b) < stats.beta.var(c, d):
        return 1 - p_higher(c, d, a, b)

    def tail(u):
        return 1 - betainc(a, b, betaincinv(c, d, u))

    return integrate.quad(tail, 0, 1, epsabs=1e-11, epsrel=1e-11, limit=200, full_output=1)[0]


def _log_beta(a, b):
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def _gain(a, b, c, d):
    """What P(higher) gains when one of the first curve's failures becomes a success."""
    return exp(_log_beta(a + c, b - 1 + d) - _log_beta(a, b - 1) - _log_beta(c, d)) * (1 / a + 1 / (b - 1))


def chance_of_success(a, b, m, c, d, n, bar):
    """Walk the winning counts' edge. The treatment has beta(a, b) and m to come; the control, beta(c, d) and n."""
    needed, k, p = [], 0, p_higher(a, b + m, c, d + n)
    for j in range(n + 1):
        while p <= bar + TIE and k < m:
            p += _gain(a + k, b + m - k, c + j, d + n - j)
            k += 1
        needed.append(k + (p <= bar + TIE))
        if j < n:
            p -= _gain(c + j, d + n - j, a + k, b + m - k)
    at_least = np.append(stats.betabinom.pmf(np.arange(m + 1), m, a, b)[::-1].cumsum()[::-1], 0)
    return float(stats.betabinom.pmf(np.arange(n + 1), n, c, d) @ at_least[needed])


def _endings(a, b, m):
    """The final shapes of all but two millionths of the endings, and their probabilities."""
    chances = stats.betabinom.pmf(np.arange(m + 1), m, a, b)
    k = np.flatnonzero((chances.cumsum() > 1e-6) & (chances[::-1].cumsum()[::-1] > 1e-6))
    return a + k[:, None], b + m - k[:, None], chances[k]


def sum_over_endings(a, b, m, c, d, n, bar, lead, strips=1500):
    """The same for the claim that the first is higher by `lead`: each pair of endings has its own integral."""
    (a, b, first), (c, d, second) = _endings(a, b, m), _endings(c, d, n)
    span = np.arcsin(np.sqrt([betaincinv(c, d, 1e-8).min(), betaincinv(c, d, 1 - 1e-8).max()]))
    points = np.sin(np.linspace(*span, 2 * strips + 1)) ** 2
    masses = np.diff(betainc(c, d, points[::2]))
    claims = (1 - betainc(a, b, np.clip(points[1::2] + lead, 0, 1))) @ masses.T
    return float(first @ (claims > bar) @ second)
