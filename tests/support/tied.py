"""The posterior under a prior on the effect, by brute force. It shares no code or rule with the package.

It integrates over the log odds ratio and the control's logit, with Gauss panels between ends found by bisection.
"""

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import expit, log_expit, logit
from scipy.stats import norm

_ROOTS, _WEIGHTS = leggauss(10)


def _panels(low, high, count):
    at = ((np.arange(count)[:, None] + (_ROOTS + 1) / 2) / count).ravel()
    return low + (high - low) * at, (high - low) * np.tile(_WEIGHTS, count) / 2 / count


def _last_that(holds, low, high, steps):
    for _ in range(steps):
        middle = (low + high) / 2
        is_true = holds(middle)
        low, high = np.where(is_true, middle, low), np.where(is_true, high, middle)
    return low


class Tied:
    """`counts` are each group's successes and failures, with any beta shapes added."""

    def __init__(self, counts, effect, baseline):
        self.counts, self.effect, self.baseline = counts, effect, (0, np.inf) if baseline == "beta" else baseline
        self.low, self.high, inside = -1500.0, 1500.0, ()
        while len(inside) < 40:
            effects = np.linspace(self.low, self.high, 65)
            heights = self._log(effects, self._ridge(effects))
            inside = np.flatnonzero(heights > heights.max() - 24)
            self.low, self.high = effects[max(inside[0] - 1, 0)], effects[min(inside[-1] + 1, 64)]
        self.top = heights.max()
        weights, *rates = self._table(self.low)
        self.total = weights.sum()
        self.means = [(weights * rate).sum() / self.total for rate in rates]
        logits, widths = self._row(0.0)
        logs = self._log(0.0, logits) - self.top
        self.log_density_at_zero = logs.max() + np.log((np.exp(logs - logs.max()) * widths).sum() / self.total)
        at_zero = np.exp(logs - logs.max()) * widths
        self.common_mean = (at_zero * expit(logits)).sum() / at_zero.sum()

    def above(self, effect):
        return self._table(np.clip(effect, self.low, self.high))[0].sum() / self.total

    def difference_above(self, threshold):
        """P(T - C > threshold): for each value of the control's logit, the effects beyond the one that just does it."""
        effects = np.linspace(self.low, self.high, 41)[:, None]
        logits = self._row(effects)[0]
        y, widths = _panels(logits.min(), logits.max(), 60)
        y, needed = y[:, None], expit(y[:, None]) + threshold
        least = np.clip(logit(np.clip(needed, 0, 1)) - y, self.low, self.high)
        effects, heights = _panels(least, self.high, 30)
        return widths @ (np.exp(self._log(effects, y) - self.top) * heights).sum(1) / self.total

    def _log(self, effect, y):
        (a, b, c, d), (mean, sd), (level, spread), x = self.counts, self.effect, self.baseline, y + effect
        data = a * log_expit(x) + b * log_expit(-x) + c * log_expit(y) + d * log_expit(-y)
        return data - ((effect - mean) / sd) ** 2 / 2 - (((x + y) / 2 - level) / spread) ** 2 / 2

    def _ridge(self, effect):
        (a, b, c, d), (level, spread) = self.counts, self.baseline

        def rises(y):
            data = a * expit(-y - effect) - b * expit(y + effect) + c * expit(-y) - d * expit(y)
            return data > (y + effect / 2 - level) / spread**2

        return _last_that(rises, -3000.0, 3000.0, 36)

    def _row(self, effect):
        y = self._ridge(effect)
        floor = self._log(effect, y) - 22
        left = np.exp(_last_that(lambda log: self._log(effect, y - np.exp(log)) > floor, -14.0, 9.0, 11))
        right = np.exp(_last_that(lambda log: self._log(effect, y + np.exp(log)) > floor, -14.0, 9.0, 11))
        return _panels(y - left, y + right, int(np.clip(np.max(left + right) / 5, 6, 100)))

    def _table(self, low):
        effects, heights = (
            each[:, None] for each in _panels(low, self.high, int(np.clip((self.high - self.low) / 4, 10, 120)))
        )
        y, widths = self._row(effects)
        return np.exp(self._log(effects, y) - self.top) * widths * heights, expit(y + effects), expit(y)


def errors(study, result):
    """How far each result is out, in probability. `result` gives one by its name."""
    is_howard, groups = study.baseline_prior == "beta", study.groups.values()
    shapes = np.ravel([group.prior for group in groups]) * is_howard
    counts = np.ravel([(group.successes, group.failures) for group in groups])
    exact = Tied(counts + shapes, study.effect_prior, study.baseline_prior)
    before = Tied(shapes, study.effect_prior, "beta").log_density_at_zero if is_howard else None
    log_factor = exact.log_density_at_zero - (norm.logpdf(0, *study.effect_prior) if before is None else before)
    equal = expit(log_factor + np.log(study.prior_equal / (1 - study.prior_equal))) if study.prior_equal else 0
    ends = []
    for end, wanted in (("low", (1 + study.level) / 2), ("high", (1 - study.level) / 2)):
        effect = np.log(result(f"odds_ratio_interval_{end}"))
        over = (1 - equal) * exact.above(effect) + equal * (effect < 0)
        ends.append(abs(np.clip(wanted, over, over + equal * (effect == 0)) - wanted))
    means = [(1 - equal) * mean + equal * exact.common_mean for mean in exact.means]
    factor = result("bayes_factor_equal")
    return {
        "p_higher": abs(result("continuous_p_higher") - (1 - equal) * exact.above(0)),
        "means": max(
            abs(result(f"continuous_{role}_mean") - mean) for role, mean in zip(study.groups, means, strict=True)
        ),
        "interval": max(ends),
        "equal": abs(factor / (1 + factor) - expit(log_factor)),
    }


def random_options(rng, *, wild=False):
    """Up to 100 million trials, half of them with zero events or nearly. Wild priors span all that may be typed."""
    trials = np.round(10 ** rng.uniform(0, rng.choice([2, 4, 8]), 2)).astype(int)[rng.choice([[0, 0], [0, 1]])]
    trials[rng.random(2) < 0.04] = 0
    successes = rng.binomial(trials, expit(rng.normal(-1, 3) + rng.normal(0, rng.choice([0.01, 0.3, 1.5]), 2)))
    if rng.random() < 0.5:
        successes = np.minimum(successes, rng.choice([0, 0, 0, 1, 2, 10**9], 2))
    if rng.random() < 0.2:
        successes = trials - successes
    effect = rng.choice([0, rng.normal()]), 10 ** rng.uniform(-1.3, 1)
    baseline = [(0, 10), (0, 1), (rng.normal(-1, 2), 10 ** rng.uniform(-0.5, 1))][rng.integers(3)]
    if wild:
        effect, baseline = ((rng.uniform(-most, most), 10 ** rng.uniform(-3, 2)) for most in (10, 20))
    options = {role: f"{s}/{n}" for role, s, n in zip(("treatment", "control"), successes, trials, strict=True)}
    options |= {"effect_prior": effect, "baseline_prior": baseline, "level": rng.choice([0.5, 0.9, 0.95, 0.99])}
    if rng.random() < 0.3:
        shapes = [(1, 1), (0.5, 0.5), tuple(10 ** rng.uniform(-0.3, 2, 2))][rng.integers(3)]
        options |= {
            "baseline_prior": "beta",
            "treatment_prior": shapes,
            "control_prior": [(1, 1), shapes][rng.integers(2)],
        }
    return options | ({"prior_equal": rng.uniform(0.05, 0.95)} if rng.random() < 0.3 else {})
