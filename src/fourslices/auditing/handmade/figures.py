"""Compare numbers at the precision that they were given to, and read exponents off them."""

from decimal import Decimal
from itertools import takewhile

import numpy as np

from fourslices.formula.expression import Array

EXACT = 1e-7
_HALF = 0.505
"""Of a unit in the last place, and a little for the arithmetic."""
_MOST_FITTED = 900


def printed_rounding(values: Array) -> Array:
    """Half a unit in the last place, for typed numbers that were all rounded in one way."""
    numbers = values[np.isfinite(values) & (values != 0)]
    if (numbers % 1 == 0).all():
        # Whole numbers may be rounded too, if they are large.
        return np.full(values.shape, _HALF * (numbers > 20).any())
    written = [Decimal(f"{number:.15g}").normalize().as_tuple() for number in numbers[:: 1 + len(numbers) // 2000]]
    digits = max(len(each.digits) for each in written)
    # The second largest, so that one misprint cannot set the precision of the rest.
    decimals = sorted(-int(each.exponent) for each in written)[-1 - (len(written) > 3)]
    # They are rounded to so many decimals or so many digits. The wrong one of the two allows less.
    return np.asarray(_HALF * 10 ** np.fmax(np.floor(np.log10(abs(values))) - digits + 1, -decimals))


def common_rounding(values: Array) -> float:
    """Half a unit in the last place that any of these computed numbers has, if a formula has rounded them."""
    numbers = values[np.isfinite(values)]
    places = takewhile(
        lambda each: (abs(numbers - numbers.round(each)) <= 1e-15 * abs(numbers)).all(), range(12, -1, -1)
    )
    return _HALF * 10.0 ** -min(places, default=300)


def best_scale(actual: Array, expected: Array, rounding: Array) -> float:
    """The constant factor that the most cells agree on, each within its rounding."""
    usable = np.isfinite(actual) & (expected > 1e-290)
    if not (usable & (actual > 2 * rounding)).any():
        return 1.0
    slack = rounding + EXACT * abs(actual) / 2
    low, high = (np.sort((end / expected)[usable]) for end in (actual - slack, actual + slack))
    trials = low[low > 0]
    agreeing = low.searchsorted(trials, "right") - high.searchsorted(trials)
    start = trials[agreeing.argmax()]
    return float((start + high[high >= start].min()) / 2)


def out_of_proportion(actual: Array, expected: Array, rounding: Array) -> tuple[Array, float]:
    """The cells that do not match up to a constant factor, and the share that do, of those large enough to show."""
    expected = expected * best_scale(actual, expected, rounding)
    # Where the expected number is unknown, nothing is held against the cell.
    bad = np.isfinite(expected) & ~(abs(actual - expected) <= rounding + EXACT * abs(expected) + 1e-300)
    shown = np.isfinite(expected) & (np.fmax(abs(actual), abs(expected)) > rounding)
    return bad, float((shown & ~bad).sum() / max(shown.sum(), 1))


def _logs(models: Array) -> Array:
    """A row for each model, with the logarithms of p and of 1 - p for each axis in turn."""
    return np.column_stack([np.log(chance.clip(0)) for p in models.T for chance in (p, 1 - p)])


def likelihood(models: Array, powers: Array) -> Array:
    """The powers of p and 1 - p, which have a row for each axis, multiplied out and scaled to a largest value of 1."""
    logs = _logs(models)[:, powers.ravel() != 0] @ powers[powers != 0]
    return np.asarray(np.exp(logs - logs.max()))


def exponents(models: Array, values: Array, rounding: Array | float = 0) -> Array | None:
    """The powers of p and 1 - p for each axis, fitted by least absolute deviations, which ignore a few faulty cells."""
    terms = np.insert(_logs(models), 0, 1, axis=1)
    usable = np.flatnonzero((values > np.maximum(rounding, 1e-290)) & np.isfinite(values + terms.sum(1)))
    usable = usable[:: 1 + len(usable) // _MOST_FITTED]
    terms, target = terms[usable], np.log(values[usable])
    spread = noise = np.maximum((rounding / values)[usable], 1e-3)
    for _ in range(40):
        solution, _, rank, _ = np.linalg.lstsq(terms / spread[:, None], target / spread)
        if rank < len(solution):
            return None
        misses = abs(terms @ solution - target)
        if misses.max() < 1e-9:
            break
        spread = np.sqrt(noise * np.maximum(misses, 1e-7))
    return solution[1:].reshape(-1, 2) if (abs(solution) < 2e9).all() else None
