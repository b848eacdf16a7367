"""Worst errors against independent methods, on seeded random studies: python tests/benchmark/accuracy.py [NAME ...]"""

import random
import sys
from collections import Counter
from pathlib import Path

from fourslices.model.solve import solve

sys.path.append(str(Path(__file__).parents[1]))
from support.exact import chance_above, shares_of_bounds
from support.figures import awkward_counts, study
from test_ahead import ending, planned_with_thresholds
from test_effect import claims_with_thresholds
from test_groups import random_groups, worst_errors
from test_integrals import odds_ratio_above
from test_slices_answer import seeded

worst, tally = Counter(), Counter()


def note(name, error):
    worst[name] = max(worst[name], abs(error))


def answers(count=1000, least=3):
    for each in seeded(count, least):
        solution = solve(each)
        got = solution.values.item
        tally[got("answer_from"), solution.model.design.points[0]] += 1
        for name, share in shares_of_bounds(each, got).items():
            note(f"{name}, as a share of its bound", share)


def rare():
    answers(300, 0)


def curves():
    chance = random.Random(2027)
    for _ in range(1000):
        counts = [awkward_counts(chance) for _ in "tc"]
        shape, level = chance.choice([1, 0.5]), chance.choice([0.5, 0.9, 0.99])
        typed = (f"{s}/{n}" for s, n in counts)
        got = solve(study(*typed, level=level, threshold=0.01, prior=(shape, shape), points=11)).values.item
        shapes = [count + shape for s, n in counts for count in (s, n - s)]
        note("a probability", got("continuous_p_higher") - chance_above(*shapes))
        note("a probability", got("continuous_p_at_least") - chance_above(*shapes, 0.01))
        for end, above in (("low", (1 + level) / 2), ("high", (1 - level) / 2)):
            note("the difference's tail", chance_above(*shapes, got(f"continuous_interval_{end}")) - above)
            note("the ratio's tail", chance_above(*shapes, factor=got(f"ratio_interval_{end}")) - above)
            note("the odds ratio's tail", odds_ratio_above(*shapes, got(f"odds_ratio_interval_{end}")) - above)


def groups():
    chance = random.Random(2027)
    for _ in range(40):
        best, loss = worst_errors(random_groups(chance, 10), chance.choice([1, 0.5]), chance.random() < 0.5)
        note("P(best)", best)
        note("expected loss", loss)


def planned():
    for options, right in planned_with_thresholds(700):
        note("the chance of ending over the bar", ending(**options) - right)


def effect():
    for solution, right in claims_with_thresholds(150):
        kind = "said to be rough" if "are rough" in solution.values.item("answer") else "not said to be rough"
        tally[kind] += 1
        note(f"a threshold's probability, {kind}", solution.values.item("answer_probability") - right)


MEASURES = {each.__name__: each for each in (answers, rare, curves, groups, planned, effect)}

if __name__ == "__main__":
    for name in sys.argv[1:] or MEASURES:
        worst.clear()
        tally.clear()
        MEASURES[name]()
        print(name, *(f"  {key}: {error:.2g}" for key, error in worst.items()), sep="\n")
        print(*(f"  {key}: {count} studies" for key, count in sorted(tally.items())), sep="\n", flush=True)
