"""Compare numbers at the precision that they were given to, and read exponents off them."""

from decimal import Decimal

import numpy as np

from fourslices.formula.expression import Array, evaluate, given
from fourslices.model.bayes.likelihood import log_likelihood

EXACT = 1e-8
_HALF = 0.505
"""Of a unit in the last place, and a little for the arithmetic."""
_MOST_FITTED = 900


def _places(number: float) -> tuple[int, int]:
    """Its decimals and its significant digits."""
    _, digits, exponent = Decimal(f"{number:.15g}").normalize().as_tuple()
    return max(0, -int(exponent)), len(digits)


def own_rounding(values: Array, least: int = 1) -> Array:
    """Half a unit in each number's own last place, where it has at least so many digits."""
    rounding = np.zeros(values.shape)
    for at in zip(*np.nonzero(np.isfinite(values) & (values != 0)), strict=True):
        decimals, digits = _places(values[at])
        rounding[at] = _HALF * 10.0**-decimals * (digits >= least and decimals > 0)
    return rounding


def shared_rounding(values: Array, typed: Array) -> Array:
    """Half a unit in the last place, for numbers that were all rounded in one way."""
    numbers = values[typed & np.isfinite(values) & (values != 0)]
    places = [_places(number) for number in numbers[:: 1 + len(numbers) // 2000].tolist()]
    if not any(decimals for decimals, _ in places):
        # Whole numbers may be rounded too, if they are large. Nothing but zeros were rounded too far to say anything.
        return np.full(values.shape, _HALF * (not places or numbers.max() > 20))
    decimals, digits = (sorted(each, reverse=True) for each in zip(*places, strict=True))
    # The second largest, so that one misprint cannot set the precision of the rest.
    fixed = decimals[len(decimals) > 3]
    # They are rounded to so many decimals or so many digits. The wrong one of the two allows less.
    by_digits = _HALF * 10 ** (np.floor(np.log10(abs(values))) - digits[0] + 1)
    # Among full-precision numbers, a short one was cut by the program that saved it.
    cut = own_rounding(values, least=5) if digits[0] >= 14 else 0
    return np.asarray(np.fmax(np.fmax(by_digits, cut), _HALF * 10.0**-fixed))


def cancellation(values: Array | float) -> Array:
    """The relative error of huge odds, which divide by 1 minus nearly 1."""
    return np.asarray(np.minimum(1e-14 * np.abs(values), 0.9))


def mismatch(actual: Array, expected: Array, rounding: Array | float = 0) -> Array:
    """Where the expected number is unknown, nothing is held against the cell."""
    return np.asarray(np.isfinite(expected) & ~(abs(actual - expected) <= rounding + EXACT * abs(expected) + 1e-300))


def best_scale(actual: Array, expected: Array, rounding: Array) -> float:
    """The constant factor that the most cells agree on, each within its rounding. 1 wins a tie."""
    usable = np.isfinite(actual) & (expected > 1e-290)
    if not (usable & (actual > rounding)).any():
        # Any factor will do that leaves every cell too small to show.
        return min(1.0, float(rounding.max() / expected[usable].max())) if usable.any() and rounding.any() else 1.0
    slack = (rounding + EXACT * abs(actual) / 2)[usable]
    low, high = (actual[usable] - slack) / expected[usable], (actual[usable] + slack) / expected[usable]
    trials = np.append(low[low > 0], 1.0)
    agreeing = np.sort(low).searchsorted(trials, "right") - np.sort(high).searchsorted(trials)
    if agreeing[-1] == agreeing.max():
        return 1.0
    start = trials[agreeing.argmax()]
    return float((start + high[(low <= start) & (high >= start)].min()) / 2)


def agreement(actual: Array, expected: Array, rounding: Array) -> float:
    """Of the cells that are large enough to show, the share that match up to a constant factor."""
    expected = expected * best_scale(actual, expected, rounding)
    shown = np.isfinite(actual) & np.isfinite(expected) & (np.maximum(abs(actual), abs(expected)) > rounding)
    return float((shown & ~mismatch(actual, expected, rounding)).sum() / max(shown.sum(), 1))


def likelihood(models: Array, counts: Array) -> Array:
    """`counts` has the shape (axes, 2, scenarios): successes and failures. It is scaled up if it would underflow."""
    logs = sum(
        evaluate(log_likelihood(given(p[:, None]), given(successes), given(failures)))
        for p, (successes, failures) in zip(models.T, counts, strict=True)
    )
    largest = np.max(logs, axis=0)
    return np.asarray(np.exp(logs - largest * (largest < -300)))


def exponents(models: Array, values: Array, rounding: Array | float = 0) -> Array | None:
    """The powers of p and 1 - p for each axis, fitted by least absolute deviations, which ignore a few faulty cells."""
    usable = np.flatnonzero(
        (values > np.maximum(rounding, 1e-290)) & np.isfinite(values) & ((models > 0) & (models < 1)).all(1)
    )
    usable = usable[:: 1 + len(usable) // _MOST_FITTED]
    terms = np.column_stack(
        [term for p in models[usable].T for term in (np.log(p), np.log1p(-p))] + [np.ones(len(usable))]
    )
    if len(usable) < terms.shape[1] or np.linalg.matrix_rank(terms) < terms.shape[1]:
        return None
    target = np.log(values[usable])
    spread = noise = np.maximum((rounding / values)[usable], 1e-3)
    for _ in range(40):
        solution = np.linalg.lstsq(terms / spread[:, None], target / spread, rcond=None)[0]
        misses = abs(terms @ solution - target)
        if misses.max() < 1e-9:
            break
        spread = np.sqrt(noise * np.maximum(misses, 1e-7))
    return solution[:-1].reshape(-1, 2) if (abs(solution) < 2e9).all() else None


def fitted_counts(models: Array, values: Array, rounding: Array, prior: Array | float = 1.0) -> Array | None:
    """The counts that most of these numbers are the likelihood of (times the prior), if just one set of counts is."""
    powers = exponents(models, values / prior, rounding / prior)
    if powers is None:
        return None
    best = tuple(np.round(powers).clip(0).ravel().tolist())
    scores: dict[tuple[float, ...], float] = {}

    def score(counts: tuple[float, ...]) -> float:
        if counts not in scores:
            scores[counts] = agreement(
                values, prior * likelihood(models, np.reshape(counts, (-1, 2, 1)))[:, 0], rounding
            )
        return scores[counts]

    # Rounded figures fit a neighbouring count nearly as well, so the neighbours are tried too.
    for _ in range(4 if rounding.max() > 1e-9 * np.nanmax(values) else 0):
        near = [
            (*best[:at], max(0, best[at] + more), max(0, best[at + 1] + fewer), *best[at + 2 :])
            for at in range(0, len(best), 2)
            for more in (0, -1, 1)
            for fewer in (0, -1, 1)
        ]
        best = max(near, key=score)
    is_clear = score(best) > 0.6 and list(scores.values()).count(score(best)) == 1
    return np.reshape(best, (-1, 2)) if is_clear and any(best) else None
