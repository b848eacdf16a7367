"""A beta prior from what someone believes: a mean and a weight, or two quantiles."""

from fourslices.errors import bad
from fourslices.study.inputs import MAX_TRIALS

_LEAST_SHAPE = 0.1


def from_mean(name: str, mean: float, weight: float) -> tuple[float, float]:
    """The weight is a + b: the number of trials that the belief is worth."""
    if not 0 < mean < 1 or weight <= 0:
        raise bad(name, f"mean={mean:g},weight={weight:g}", "give a mean between 0 and 1, and a weight above 0.")
    return float(f"{mean * weight:.15g}"), float(f"{(1 - mean) * weight:.15g}")


def from_quantiles(name: str, quantiles: dict[float, float]) -> tuple[float, float]:
    """`quantiles` maps each of two probabilities to the value that has that probability below it."""
    from scipy.special import betainc, btdtria

    (p, x), (q, y) = sorted(quantiles.items())
    typed = f"{100 * p:g}%={x:g},{100 * q:g}%={y:g}"
    if not (0 < p < q < 1 and 0 < x < y < 1):
        raise bad(name, typed, "no beta fits these. Give values between 0 and 1 that rise with their percentages.")
    # Each b has one a that meets the first quantile, and a larger b then puts more below the second value.
    low, high = _LEAST_SHAPE, float(MAX_TRIALS)
    for _ in range(60):
        b = (low * high) ** 0.5
        a = float(btdtria(p, b, x))
        low, high = (b, high) if betainc(a, b, y) < q else (low, b)
    if not (abs(betainc(a, b, y) - q) < 1e-6 and _LEAST_SHAPE <= a <= MAX_TRIALS):
        raise bad(name, typed, "no usable beta fits these: it would be nearly all at 0 and 1, or at one value.")
    return float(f"{a:.8g}"), float(f"{b:.8g}")
