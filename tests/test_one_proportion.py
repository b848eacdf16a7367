"""One proportion, lists of models, and priors as people hold them."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import exact
from support.figures import one, study

import fourslices as fs

counts = st.integers(0, 40).flatmap(lambda trials: st.tuples(st.integers(0, trials), st.just(trials)))
models = st.lists(st.integers(1, 99), min_size=2, max_size=7, unique=True)


def test_topic_21():
    found = fs.analyse("one-proportion")
    assert list(found.summary[["continuous_mean", "continuous_p_above"]]) == pytest.approx([0.6471, 0.8949], abs=5e-5)
    assert abs(found.summary["simulated_p_above"] - 0.8949) < 4 * found.summary["simulated_p_above_error"]
    assert found.summary["answer_probability"] == pytest.approx(0.8949, abs=0.001)
    assert f"{found.summary['answer_probability']:.1%}" in found.answer and found.draws.shape == (1000, 1)
    assert fs.analyse(fs.Study(fs.Group(10, 15))).posterior.equals(found.posterior)


def test_alberts_minitab_example():
    found = fs.analyse(one("5/20", grid="0.2,0.25,0.3,0.35"))
    assert list(found.posterior) == pytest.approx([0.255595, 0.296259, 0.261897, 0.186249], abs=5e-6)


def test_the_probable_set_of_learnbayes():
    found = fs.analyse(one("20/32", grid="0:1:0.01")).to_dict()
    assert found["grid_set_content"] == pytest.approx(0.9001245, abs=1e-6)
    assert found["grid_set"] == pytest.approx(np.arange(49, 76) / 100)


def test_equally_probable_values_enter_the_set_together():
    assert fs.analyse(one("5/10", grid="0.2,0.5,0.8", level=0.9)).to_dict()["grid_set"] == [0.2, 0.5, 0.8]


@given(counts, models, st.randoms())
def test_a_weighted_list_agrees_with_exact_fractions(data, hundredths, chance):
    (successes, trials), weights = data, [chance.randint(1, 9) for _ in hundredths]
    products = {
        at: weight * Fraction(at, 100) ** successes * Fraction(100 - at, 100) ** (trials - successes)
        for at, weight in zip(hundredths, weights, strict=True)
    }
    found = fs.analyse(one(f"{successes}/{trials}", grid=[at / 100 for at in hundredths], prior_weights=weights))
    right = [float(products[at] / sum(products.values())) for at in sorted(products)]
    assert list(found.posterior) == pytest.approx(right, rel=1e-10)
    assert found.summary["grid_p_above"] == pytest.approx(
        sum(p for at, p in zip(sorted(products), right, strict=True) if at > 50)
    )


@given(counts, counts, models, models)
def test_two_lists_have_each_distinct_difference(treatment, control, down, across):
    rows, columns = [Fraction(at, 100) for at in sorted(down)[::-1]], [Fraction(at, 100) for at in sorted(across)]
    found = fs.analyse(
        study(
            "{}/{}".format(*treatment),
            "{}/{}".format(*control),
            treatment_grid=list(map(float, rows)),
            control_grid=list(map(float, columns)),
        )
    ).to_dict()
    for key, right in exact.grid_answers(treatment, control, rows, columns, lambda t, c: 1).items():
        assert np.allclose(np.ravel(found[key]), np.array(right, float).ravel(), 1e-9, 1e-12), key


@given(st.integers(1, 8), st.floats(0, 1), st.sampled_from([1, 0.5]))
def test_the_curve_and_its_window(digits, rate, shape):
    trials = 10**digits
    successes = round(rate * trials)
    curve = stats.beta(successes + shape, trials - successes + shape)
    found = fs.analyse(one(f"{successes}/{trials}", prior=(shape, shape), above=float(curve.ppf(0.3)))).summary
    assert found["continuous_p_above"] == pytest.approx(0.7, abs=1e-6)
    assert curve.cdf([found["continuous_interval_low"], found["continuous_interval_high"]]) == pytest.approx(
        [0.05, 0.95], abs=1e-6
    )
    assert abs(found["grid_mean"] - curve.mean()) < curve.std()


def test_a_testing_prior_on_one_value():
    found = fs.analyse(one("5/20", prior="10,10", prior_equal=0.5)).summary
    assert list(found[["bayes_factor_equal", "continuous_p_equal"]]) == pytest.approx([0.3893163, 0.2802215], abs=1e-6)
    large = fs.analyse(one("5100/10000", prior_equal=0.5)).summary
    assert large["grid_p_equal"] == pytest.approx(large["continuous_p_equal"], abs=0.02)
    with pytest.raises(fs.InputError, match="needs the null hypothesis on the grid"):
        fs.analyse(one(grid="0.2,0.3,0.7", prior_equal=0.5))


def test_a_prior_from_a_mean_and_a_weight_is_read_back_in_words():
    found = fs.analyse(one(prior="mean=0.3,weight=20"))
    assert found.study.treatment.prior == (6, 14)
    assert "a mean of 30.0%, worth 20 trials" in found._solution.values.item("prior_note")


@given(st.floats(0.3, 3000), st.floats(0.3, 3000), st.sampled_from([(5, 95), (50, 90), (25, 50)]))
def test_two_quantiles_give_their_beta_back(a, b, percents):
    typed = ",".join(f"{each}%={stats.beta(a, b).ppf(each / 100):.17g}" for each in percents)
    assert one(prior=typed).treatment.prior == pytest.approx((a, b), rel=1e-4)
