"""The integrals over two beta curves, against adaptive integration and in real spreadsheet programs."""

import random

import numpy as np
import pytest
from scipy import integrate, special
from support.exact import chance_above as exact_above
from support.expressions import given
from support.figures import TRIALS, awkward_counts, study

from fourslices.formula.expression import Values
from fourslices.formula.functions import pick
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import beta_curve
from fourslices.model.results.integral import CurvePair, chance_higher
from fourslices.model.results.intervals import intervals
from fourslices.model.results.reading import PointMass
from fourslices.model.solve import solve

QUESTIONS = [(1, 0), (1, 0.02), (1, -0.0001), (1.25, 0), (0.001, 0)]
HARD = [
    (1200.5, 0.5, 10.5, 0.5, 0.9),  # an end in the spike at equality
    (0.5, 305.5, 0.5, 63.5, 0.5),
    (98.5, 55827.5, 0.5, 49.5, 0.9),  # an end where a narrow curve meets an infinite density
    (1.5, 0.5, 17338.5, 23191.5, 0.95),
    (11, 1, 252516, 1, 0.999),
    (0.5, 0.5, 0.5, 0.5, 0.999),
    (1e8 + 0.5, 0.5, 1e8 + 0.5, 0.5, 0.9),  # both within a hundred-millionth of 1
    (15.5, 0.5, 0.5, 118.5, 0.8),  # an odds ratio that spans many powers of ten
    (6.5, 3306.5, 1e8 + 0.5, 0.5, 0.9),
    (12829313.5, 87170687.5, 39768585.5, 0.5, 0.999),  # a stretch too short to hold a point
    (0.7, 12.7, 2.7, 0.7, 0.95),
]


def seeded(count):
    chance = random.Random(11)
    for _ in range(count):
        prior, counts = chance.choice([0.5, 1]), [awkward_counts(chance) for _ in "tc"]
        yield *(prior + each for s, n in counts for each in (s, n - s)), chance.choice([0.5, 0.8, 0.95, 0.999])


CASES = [*HARD, *seeded(60)]


class Comparison:
    def __init__(self, a, b, c, d, level=0.9, equal=None):
        self.scope = scope = Scope()
        curves = (
            beta_curve(scope.within("t"), given(a), given(b)),
            beta_curve(scope.within("c"), given(c), given(d)),
        )
        pair = CurvePair(scope, *curves)
        factor, shift = map(given, np.transpose(QUESTIONS))
        self.above = pair.integrate(
            scope.within("question"), pair.fine, lambda x: factor * x + shift, lambda y: (y - shift) / factor
        ).above
        higher = scope.add("higher", "", pick(self.above, 1))
        lower = scope.add("lower", "", (1 - (equal or 0)) * (1 - higher))
        found = intervals(scope, pair, given(level), PointMass(equal and given(equal)), lower, higher)
        self.intervals = dict(zip(("difference", "ratio", "odds_ratio"), found, strict=True))
        self.values = Values(scope.register.blocks, {})

    def __call__(self, block):
        return self.values[block].ravel()

    def ends(self, name):
        interval = self.intervals[name]
        return self.values.item(interval.low), self.values.item(interval.high)


def odds_ratio_above(a, b, c, d, ratio):
    """Over the quantiles of the curve that is narrower in log odds, keeping the digits of a proportion close to 1."""
    if 1 / a + 1 / b < 1 / c + 1 / d:
        return 1 - odds_ratio_above(c, d, a, b, 1 / ratio)

    def tail(z):
        odds = ratio * special.betaincinv(c, d, special.ndtr(z)) / special.betaincinv(d, c, special.ndtr(-z))
        above = special.betaincc(a, b, odds / (1 + odds)) if odds < 1 else special.betainc(b, a, 1 / (1 + odds))
        return above * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)

    return integrate.quad(tail, -6, 6, epsabs=1e-7)[0]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_probabilities_and_ends_agree_with_adaptive_integration(case):
    *shapes, level = case
    got = Comparison(*case)
    assert got(got.above) == pytest.approx([exact_above(*shapes, s, factor) for factor, s in QUESTIONS], abs=1e-5)
    tails = pytest.approx([(1 + level) / 2, (1 - level) / 2], abs=1e-4)
    assert [exact_above(*shapes, end) for end in got.ends("difference")] == tails
    assert [exact_above(*shapes, factor=end) for end in got.ends("ratio")] == tails
    assert [odds_ratio_above(*shapes, end) for end in got.ends("odds_ratio")] == tails
    assert got("search_end_miss").max() < 0.01
    assert all(np.isfinite(got(block)).all() for block in got.scope.register.blocks.values())


def test_the_ratio_agrees_with_the_cprior_library():
    assert Comparison(70, 90, 40, 60).ends("ratio") == pytest.approx((0.8575440, 1.4175275), abs=2e-7)


@pytest.mark.parametrize("equal", [0.01, 0.3, 0.94, 1])
def test_ends_allow_for_the_chance_of_equality(equal):
    shapes = 16, 6, 11, 11
    got = Comparison(*shapes, 0.9, equal)
    for name, at_equality, above in (
        ("difference", 0, lambda end: exact_above(*shapes, end)),
        ("ratio", 1, lambda end: exact_above(*shapes, factor=end)),
        ("odds_ratio", 1, lambda end: odds_ratio_above(*shapes, end)),
    ):
        for end, tail in zip(got.ends(name), (0.95, 0.05), strict=True):
            beyond = (1 - equal) * above(end)
            assert beyond + equal * (end < at_equality) - 1e-5 <= tail <= beyond + equal * (end <= at_equality) + 1e-5
    assert got("search_end_miss").max() < 0.01


@pytest.mark.parametrize("shapes", [(2, 8e7, 13, 472), (13, 472, 2, 8e7)])
def test_certain_equality_is_not_counted_as_a_miss(shapes):
    got = Comparison(*shapes, 0.999, 1)
    assert got.ends("difference") == (0, 0) and got.ends("odds_ratio") == (1, 1)
    assert got("search_end_miss").max() == 0


@pytest.mark.parametrize("shape", [(-1, 1), (1, -1)], ids=["a pair per row", "a pair per column"])
def test_the_quick_chance_serves_a_table(shape):
    scope, pairs = Scope(), np.array(CASES)[:, :4]
    higher = chance_higher(scope, *(given(column.reshape(shape)) for column in pairs.T))
    got = Values(scope.register.blocks, {})[higher]
    assert got == pytest.approx(np.reshape([exact_above(*pair) for pair in pairs], shape), abs=2e-5)
    cells = sum(np.prod(block.shape) for block in scope.register.blocks.values() if block.source is not None)
    assert cells <= 85 * len(pairs)


@pytest.mark.parametrize("by", [0.02, -0.0001, -0.3])
def test_the_quick_chance_takes_a_shift(by):
    scope, pairs = Scope(), np.array(CASES)[:, :4]
    higher = chance_higher(scope, *(given(column[:, None]) for column in pairs.T), given(by))
    got = Values(scope.register.blocks, {})[higher].ravel()
    assert got == pytest.approx([exact_above(*pair, by) for pair in pairs], abs=2e-5)


def chart_from_the_curves(treatment, control, **options):
    """The differences, their step and the heights of their bars, when the curves stand in."""
    solution = solve(study(treatment, control, points=31, **options))
    values = Values(solution.model.blocks, {**solution.values.given, "answer_from": "curves"})
    return values["difference_values"].ravel(), values.item("larger_step"), values["chart_all_heights"].ravel()


@pytest.mark.parametrize("case", [(12, 1, 1, 2), (1, 2, 12, 1), (1, 1, 1, 1), (1, 5, 2, 5000), *CASES], ids=str)
def test_the_chart_from_the_curves_holds_the_right_probability(case):
    shapes = a, b, c, d = case[:4]
    (s, f), (t, g) = (int(a - 0.01), int(b - 0.01)), (int(c - 0.01), int(d - 0.01))
    priors = {"treatment_prior": (a - s, b - f), "control_prior": (c - t, d - g)}
    values, width, heights = chart_from_the_curves(f"{s}/{s + f}", f"{t}/{t + g}", **priors)
    assert -1 <= values[0] < values[-1] <= 1
    assert np.diff(values) == pytest.approx(width, rel=1e-4)
    for at in (15, 30, 45):
        # Each curve is rounded to its strips, so a difference can move by one strip.
        least, most = (exact_above(*shapes, values[at] + edge * width) for edge in (1.5, -0.5))
        assert least - 0.005 <= heights[at + 1 :].sum() <= most + 0.005
    assert heights.sum() == pytest.approx(1, abs=0.01)
    if min(shapes) >= 1:
        peak, slack = heights.argmax(), 0.002 * heights.max()
        assert (np.diff(heights[: peak + 1]) >= -slack).all() and (np.diff(heights[peak:]) <= slack).all()


def test_the_chart_from_the_curves_is_empty_where_nothing_can_be():
    values, _, heights = chart_from_the_curves("0/4", "1/5000")
    assert (values < -0.05).any() and not heights[values < -0.05].any()


@pytest.mark.parametrize("name", ["chapter8", "topic21", "salk", "very-unequal"])
def test_the_chart_from_the_curves_has_the_right_height(name):
    counts = [map(int, group.split("/")) for group in TRIALS[name][:2]]
    shapes = [1 + each for s, n in counts for each in (s, n - s)]
    values, width, heights = chart_from_the_curves(*TRIALS[name][:2])
    right = [exact_above(*shapes, x - width / 2) - exact_above(*shapes, x + width / 2) for x in values[::2]]
    assert heights[::2] == pytest.approx(right, abs=0.01 * heights.max())


@pytest.mark.parametrize("shapes", [(10, 10, 10, 10), (10, 9e5, 4000, 10), (10, 300, 10, 3e5), (700, 12, 15, 20)])
@pytest.mark.parametrize("level", [0.1, 0.9, 0.97])
def test_nearly_normal_curves_need_no_second_round(shapes, level):
    got = Comparison(*shapes, level)
    tails = pytest.approx([(1 + level) / 2, (1 - level) / 2], abs=1e-6)
    assert [exact_above(*shapes, end) for end in got.ends("difference")] == tails
    assert [exact_above(*shapes, factor=end) for end in got.ends("ratio")] == tails
    assert not got.values.has("search_2_tails")


@pytest.mark.parametrize("level", [0.99999, 0.999999])
@pytest.mark.parametrize(
    "case", [(4977, 1, 1, 173046), (2, 1188040, 8364, 1), (1091326, 54948, 1, 5674), (300, 2, 3, 900)]
)
def test_a_far_tail_is_not_sought_at_equality_when_the_curves_are_far_apart(case, level):
    a, b, c, d = case
    low, high = Comparison(*case, level).ends("difference")
    tails = np.array([1 - level, 3 + level]) / 4
    least, most = special.betaincinv(a, b, tails) - special.betaincinv(c, d, tails[::-1])
    assert (low, high) == pytest.approx((least, most), abs=0.3 * (most - least))


@pytest.mark.parametrize("level", [0.9, 0.97, 0.99, 0.9999])
def test_nearly_normal_curves_keep_their_digits_at_any_level(level):
    shapes = 32, 10, 10, 32
    _, high = Comparison(*shapes, level).ends("ratio")
    assert exact_above(*shapes, factor=high) == pytest.approx((1 - level) / 2, rel=2e-4)
