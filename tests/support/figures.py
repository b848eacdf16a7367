"""Published figures, and seeded random counts."""

import json
from pathlib import Path

import numpy as np

import fourslices as fs
from fourslices.study.options import with_options

ROOT = Path(__file__).parents[2]
PUBLISHED = ROOT / "tests" / "published"
TABLES = json.loads((PUBLISHED / "tables.json").read_text())

# P(higher), the 90% interval and the Bayes factor under flat priors, from exact integration.
TRIALS = {
    "chapter8": ("14/15", "2/15", 0.999997, 0.492302, 0.875111, 8.9439e-5),
    "topic21": ("15/20", "10/20", 0.944551, -0.007409, 0.452275, None),
    "streptomycin": ("38/55", "17/52", 0.999918, 0.202385, 0.492293, 0.0034366),
    "isis4": ("2216/29011", "2103/29039", 0.965623, 0.000381619, 0.00754853, 34.950),
    "cookie-cats": ("8279/45489", "8502/44700", 0.000777, -0.0124648, -0.00393789, 1.0306),
    "salk": ("33/200745", "115/201229", 0, -0.000508713, -0.00030855, 3.103e-7),
    "no-successes": ("0/20", "3/20", 0.053471, -0.295027, 0.0028872, 1.2411),
    "very-unequal": ("3/10", "2500000/10000000", 0.713304, -0.114925, 0.314374, 2.7531),
}


def study(treatment="14/15", control="2/15", **options):
    return with_options(None, {"treatment": treatment, "control": control, **options})


def one(counts="10/15", **options):
    return with_options(None, {"counts": counts, **options})


def result(*counts, **options):
    return fs.analyse(study(*counts, **options))


def published_study(name):
    case = TABLES[name]
    table = [[float(text) for text in row.split()] for row in case["prior_table"]] if "prior_table" in case else None
    return study(
        case["treatment"], case["control"], grid=case["grid"], prior_equal=case.get("prior_equal"), prior_table=table
    )


def assert_published(name, got):
    """Each figure to the precision that it was printed with."""
    case = TABLES[name]
    for key in ("slice_posterior", "difference_probabilities"):
        if key in case:
            texts = (" ".join(case[key]) if isinstance(case[key], list) else case[key]).split()
            slack = [case.get("tolerance", 0.51 * 10.0 ** -(len(text.partition(".")[2]) or 3)) for text in texts]
            assert (abs(np.ravel(got(key)) - np.array(texts, float)) <= slack).all(), key


def assert_trial(name, got):
    _, _, higher, low, high, factor = TRIALS[name]
    assert abs(got("continuous_p_higher") - higher) < 1e-6
    assert np.allclose(
        [got("continuous_interval_low"), got("continuous_interval_high")], [low, high], 0, 2e-6 * (high - low) + 1e-10
    )
    assert factor is None or abs(got("bayes_factor_equal") / factor - 1) < 1e-4


def awkward_counts(chance):
    trials = chance.choice([0, 1, 3, 10, 10**8, *(int(10 ** chance.uniform(0, 8)) for _ in range(5))])
    successes = chance.choice(
        [0, trials, min(trials, 1), int(trials * chance.random()), int(trials * chance.random() ** 4)]
    )
    return successes, trials


def usual_counts(chance, groups, least=3):
    """From 10 to a million trials, in groups up to 100 times apart in size, with `least` or more of each outcome."""
    rate, size = 10 ** chance.uniform(-3, -0.2), 10 ** chance.uniform(1, 6)
    rate, counts = chance.choice([rate, rate, 1 - rate]), []
    for _ in range(groups):
        trials = int(np.clip(size * 10 ** chance.choice([0, chance.uniform(-1, 1)]), 10, 10**6))
        successes = round(chance.gauss(trials * rate, 1.5 * (trials * rate * (1 - rate)) ** 0.5))
        counts.append((int(np.clip(successes, least, trials - least)), trials))
    return counts


def asking(chance, counts):
    """A study of those counts, with a level, a direction, and often a threshold or a margin near the data."""
    rates = [(successes + 1) / (trials + 2) for successes, trials in counts]
    sd = sum(p * (1 - p) / (trials + 3) for p, (_, trials) in zip(rates, counts, strict=True)) ** 0.5
    options = {"level": chance.choice([0.8, 0.9, 0.9, 0.95, 0.99]), "lower_is_better": chance.random() < 0.5}
    typed = ["{}/{}".format(*each) for each in counts]

    def near(value, low):
        return float(f"{np.clip(chance.gauss(value, 1.5 * sd), low, 0.999999):.6g}")

    if len(counts) == 1:
        return one(*typed, above=near(rates[0], 1e-9), **options)
    threshold = chance.choice([0, near(rates[0] - rates[1], -0.999)])
    margin = chance.choice([None, None, near(2 * sd, sd / 10)])
    return study(*typed, threshold=threshold, margin=margin, **options)
