"""Worst errors against adaptive integration, on seeded random counts: python tests/benchmark/accuracy.py"""

import random
import sys
from collections import Counter
from pathlib import Path

from fourslices.model.solve import solve, weighted_p_higher

sys.path.append(str(Path(__file__).parents[1]))
from support.exact import chance_above
from support.figures import awkward_counts, study
from test_groups import random_groups, worst_errors
from test_integrals import odds_ratio_above

chance, worst, points = random.Random(2027), Counter(), Counter()


def note(name, error):
    worst[name] = max(worst[name], abs(error))


for _ in range(1000):
    counts, shape, level = (
        [awkward_counts(chance) for _ in "tc"],
        chance.choice([1, 0.5]),
        chance.choice([0.5, 0.9, 0.99]),
    )
    priors = {f"{role}_prior": (shape, shape) for role in ("treatment", "control")}
    got = solve(study(*(f"{s}/{n}" for s, n in counts), level=level, threshold=0.01, **priors)).values.item
    shapes = [count + shape for s, n in counts for count in (s, n - s)]
    note("a probability", got("continuous_p_higher") - chance_above(*shapes))
    note("a probability", got("continuous_p_at_least") - chance_above(*shapes, 0.01))
    for end, above in (("low", (1 + level) / 2), ("high", (1 - level) / 2)):
        note("the difference's tail", chance_above(*shapes, got(f"continuous_interval_{end}")) - above)
        note("the ratio's tail", chance_above(*shapes, factor=got(f"ratio_interval_{end}")) - above)
        note("the odds ratio's tail", odds_ratio_above(*shapes, got(f"odds_ratio_interval_{end}")) - above)

for _ in range(2000):
    rate, sizes = 10 ** chance.uniform(-3.3, -0.3), [int(10 ** chance.uniform(1, 7)) for _ in "tc"]
    counts = [(min(n, max(0, round(chance.gauss(n * rate, (n * rate) ** 0.5)))), n) for n in sizes]
    solution = solve(study(*(f"{s}/{n}" for s, n in counts)))
    values = solution.values
    kind = "3 or more of each" if min(min(s, n - s) for s, n in counts) >= 3 else "rarer events"
    note(f"the grid, {kind}", weighted_p_higher(solution.model, values).item() - values.item("continuous_p_higher"))
    points[kind, values["treatment_grid"].size] += 1

for _ in range(40):
    best, loss = worst_errors(random_groups(chance, 10), chance.choice([1, 0.5]), chance.random() < 0.5)
    note("several groups: P(best)", best)
    note("several groups: expected loss", loss)

print(*(f"{name}: {error:.1e}" for name, error in worst.items()), sorted(points.items()), sep="\n")
