"""A beta prior from what someone believes: a mean and a weight, or two quantiles."""

from fourslices.errors import bad
from fourslices.study import spelling
from fourslices.study.inputs import MAX_TRIALS

_LEAST_SHAPE = 0.1


def shapes_from(name: str, text: str, fix: str) -> tuple[float, float]:
    """The shapes that "mean=0.3,weight=20" or "50%=0.3,90%=0.5" stands for. A weight is a + b."""
    pairs = sorted(part.strip().lower().partition("=") for part in spelling.parts(text))
    keys, values = [key.strip() for key, _, _ in pairs], [spelling.number(name, value) for _, _, value in pairs]
    if keys == ["mean", "weight"]:
        mean, weight = values
        if not 0 < mean < 1 or weight <= 0:
            raise bad(name, text, "give a mean between 0 and 1, and a weight above 0.")
        return float(f"{mean * weight:.15g}"), float(f"{(1 - mean) * weight:.15g}")
    if len(keys) != 2 or not all(map(spelling.readings, keys)):
        raise bad(name, text, fix)

    from scipy.special import betainc, btdtria

    (p, x), (q, y) = sorted((spelling.number(name, key), value) for key, value in zip(keys, values, strict=True))
    if not (0 < p < q < 1 and 0 < x < y < 1):
        raise bad(name, text, "no beta fits these. Give values between 0 and 1 that rise with their percentages.")
    # Each b has one a that meets the first quantile, and a larger b then puts more below the second value.
    low, high = _LEAST_SHAPE, float(MAX_TRIALS)
    for _ in range(60):
        b = (low * high) ** 0.5
        a = btdtria(p, b, x)
        low, high = (b, high) if betainc(a, b, y) < q else (low, b)
    if not (abs(betainc(a, b, y) - q) < 1e-6 and _LEAST_SHAPE <= a <= MAX_TRIALS):
        raise bad(name, text, "no usable beta fits these: it would be nearly all at 0 and 1, or at one value.")
    return float(f"{a:.8g}"), float(f"{b:.8g}")
