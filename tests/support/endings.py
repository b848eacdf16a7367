"""The chance of ending over the bar, by walking the edge of the winning counts. It shares nothing with the package."""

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
    """The treatment has beta(a, b) and m trials to come; the control, beta(c, d) and n."""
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
