import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import exact
from support.figures import (
    TABLES,
    TRIALS,
    assert_published,
    assert_trial,
    awkward_counts,
    published_study,
    result,
    study,
)

import fourslices as fs
from fourslices.data.study_file import study_text
from fourslices.model.solve import solve

small_counts = st.integers(0, 30).flatmap(lambda trials: st.tuples(st.integers(0, trials), st.just(trials)))
any_counts = st.integers(0, 10**6).map(lambda seed: awkward_counts(random.Random(seed)))


def text(counts):
    return "{}/{}".format(*counts)


@pytest.mark.parametrize("name", TABLES)
def test_published_tables(name, cli, tmp_path):
    found = fs.analyse(published_study(name))
    assert_published(name, {"slice_posterior": found.posterior, "difference_probabilities": found.difference}.get)
    (tmp_path / "s.toml").write_text(study_text(found.study))
    assert_published(name, cli("show", "s.toml", "--json").json.get)


@pytest.mark.parametrize("name", TRIALS)
def test_real_trials(name, cli):
    assert_trial(name, result(*TRIALS[name][:2]).summary.get)
    assert_trial(name, cli("show", "--treatment", TRIALS[name][0], "--control", TRIALS[name][1], "--json").json.get)


def test_losses_and_ratio_match_the_cprior_library():
    summary = result("69/158", "39/98").summary
    keys = ["continuous_p_higher", "loss_treatment", "loss_control", "ratio_interval_low", "ratio_interval_high"]
    assert list(summary[keys]) == pytest.approx(
        [0.7262717462, 0.0106119843, 0.0481119843, 0.8575440, 1.4175275], abs=1e-7
    )


def test_topic21():
    summary = fs.analyse(fs.load_study("topic21")).summary
    assert list(summary[["grid_p_equal", "grid_p_higher", "grid_interval_low", "grid_interval_high"]]) == pytest.approx(
        [0.0766, 0.8992, 0, 0.4], abs=5e-5
    )
    assert abs(summary["simulated_p_higher"] - 0.944551) < 4 * summary["simulated_p_higher_error"]
    assert result("10/15", "1/2").summary["treatment_p_above"] == pytest.approx(0.8949, abs=5e-5)


@given(
    small_counts,
    small_counts,
    st.integers(0, 3),
    st.integers(3, 8),
    st.integers(3, 8),
    st.sampled_from(["beta", "testing", "table"]),
    st.integers(-3, 3),
)
def test_grid_agrees_with_exact_fractions(treatment, control, start, height, width, prior, tenths):
    width = height if prior == "testing" else width
    rows, columns = (
        [Fraction(start + at, 10) for at in range(height)][::-1],
        [Fraction(start + at, 10) for at in range(width)],
    )
    weight = {
        "beta": lambda t, c: t * (1 - t) ** 2 * c**2,
        "testing": lambda t, c: Fraction(3, height) if t == c else Fraction(7, height**2 - height),
        "table": lambda t, c: 1 + (70 * t + 30 * c) % 4,
    }[prior]
    options = {
        "beta": {"treatment_prior": (2, 3), "control_prior": (3, 1)},
        "testing": {"prior_equal": 0.3},
        "table": {"prior_table": [[float(weight(t, c)) for c in columns] for t in rows]},
    }[prior]
    grids = {
        f"{role}_grid": f"{start / 10}:{float(max(axis))}:0.1"
        for role, axis in (("treatment", rows), ("control", columns))
    }
    values = solve(study(text(treatment), text(control), threshold=tenths / 10, **grids, **options)).values
    for key, right in exact.grid_answers(
        treatment, control, rows, columns, weight, threshold=Fraction(tenths, 10)
    ).items():
        slack = 2e-15 if key == "difference_probabilities" else 1e-300  # differences of running totals
        assert np.allclose(values[key].ravel(), np.array(right, float).ravel(), 1e-10, slack), key


@given(
    any_counts, any_counts, st.sampled_from([1, 0.5]), st.sampled_from([0.5, 0.9, 0.99]), st.sampled_from([0.01, -0.3])
)
def test_curves_agree_with_adaptive_integration(treatment, control, shape, level, threshold):
    priors = {f"{role}_prior": (shape, shape) for role in ("treatment", "control")}
    values = solve(study(text(treatment), text(control), level=level, threshold=threshold, **priors)).values
    shapes = [count + shape for s, n in (treatment, control) for count in (s, n - s)]
    exact.assert_curves_right(values.item, shapes, level, threshold)


@given(any_counts, any_counts, st.sampled_from([None, 0.4]), st.booleans())
def test_swapping_mirrors_every_result(first, second, equal, swap_groups):
    # Successes mirror failures cell for cell only on steps that divide 1, as a small grid's do.
    options = {"prior_equal": equal, "points": 21 if swap_groups else 11}
    one = result(text(first), text(second), **options)
    mirror = (second, first) if swap_groups else [(n - s, n) for s, n in (first, second)]
    other = result(*map(text, mirror), **options)
    a, b = one.summary, other.summary
    posterior = other.posterior.to_numpy()[::-1, ::-1]
    assert np.allclose(one.posterior, posterior.T if swap_groups else posterior, 0, 1e-6)
    assert {d: p for d, p in one.difference.items() if p > 1e-4} == pytest.approx(
        {-d: p for d, p in other.difference.items() if p > 1e-4}, abs=1e-6
    )
    for method in ("grid", "continuous"):
        assert a[f"{method}_p_higher"] == pytest.approx(b[f"{method}_p_lower"], abs=1e-5)
        assert a[f"{method}_p_equal"] == pytest.approx(b[f"{method}_p_equal"], abs=1e-5)
        assert a[f"{method}_treatment_mean"] == pytest.approx(
            b[f"{method}_control_mean"] if swap_groups else 1 - b[f"{method}_treatment_mean"], abs=1e-6
        )
    width = a["continuous_interval_high"] - a["continuous_interval_low"]
    assert a["continuous_interval_low"] == pytest.approx(-b["continuous_interval_high"], abs=1e-3 * width + 1e-12)
    assert a["loss_treatment"] == pytest.approx(b["loss_control"], abs=1e-6)
    assert a["bayes_factor_equal"] == pytest.approx(b["bayes_factor_equal"], rel=1e-5, abs=1e-300)
    if swap_groups:
        assert a["ratio_interval_low"] * b["ratio_interval_high"] == pytest.approx(1, rel=1e-3)


def test_testing_prior_agrees_with_drawing_from_the_mixture():
    summary = result("30/50", "20/50", prior_equal=0.5, threshold=0.1).summary
    equal = summary["bayes_factor_equal"] / (1 + summary["bayes_factor_equal"])
    draws = np.random.default_rng(1)
    difference = (draws.beta(31, 21, 10**6) - draws.beta(21, 31, 10**6)) * (draws.random(10**6) > equal)
    keys = [
        "continuous_p_equal",
        "continuous_p_higher",
        "continuous_p_at_least",
        "continuous_interval_low",
        "continuous_interval_high",
        "loss_control",
    ]
    right = [
        equal,
        (difference > 0).mean(),
        (difference >= 0.1).mean(),
        *np.quantile(difference, [0.05, 0.95]),
        difference.clip(0).mean(),
    ]
    assert list(summary[keys]) == pytest.approx(right, abs=2e-3)


def test_a_window_holds_its_share_of_the_testing_prior():
    summary = result("2216/29011", "2103/29039", prior_equal=0.5).summary
    assert summary["continuous_p_equal"] == pytest.approx(34.95 / 35.95, abs=1e-4)
    assert summary["grid_p_equal"] == pytest.approx(summary["continuous_p_equal"], abs=0.005)


def test_jeffreys_prior_takes_the_half_cell_at_the_ends():
    weights = result("0/3", "3/3", treatment_prior="0.5,0.5", grid="0:1:0.1").prior.sum(axis=1)
    curve = stats.beta(0.5, 0.5)
    assert weights[0.0] / weights[0.5] == pytest.approx(curve.cdf(0.05) / 0.05 / curve.pdf(0.5))


def test_lower_is_better_changes_words_and_losses_but_no_sign():
    usual, lower = result("5/40", "12/40").summary, result("5/40", "12/40", lower_is_better=True).summary
    changed = {key for key in usual.index if usual[key] != lower[key]}
    assert changed == {"answer", "answer_probability", "loss_treatment", "loss_control"}
    assert lower["answer_probability"] == pytest.approx(1 - usual["answer_probability"])
    assert lower["loss_treatment"] == usual["loss_control"]


def test_a_fixed_grid_leads_and_is_cautioned_when_unfit():
    automatic, coarse, off = (
        result("2216/29011", "2103/29039", grid=grid).summary for grid in (None, "0:1:0.1", "0.2:0.3:0.001")
    )
    assert automatic["answer_probability"] == pytest.approx(0.965623, abs=0.001) and not automatic["caution"]
    assert "On this grid" not in automatic["answer"] and "with no grid, the probability is 96.6%" in coarse["answer"]
    assert "On this grid" in coarse["answer"] and "too coarse" in coarse["caution"] and coarse["checks_failed"] == 0
    assert "misses" in off["caution"]


@pytest.mark.parametrize(
    "options",
    [
        {"grid": "0.1:0.9:0.1", "treatment": "0/100000", "treatment_prior": (1e5, 1)},
        {"grid": "0:0.5:0.5", "prior_table": [[0, 0], [1, 1]]},
        {"treatment": "0/5", "treatment_prior": (0.01, 0.01)},
        {"treatment": "0/0", "control": "0/0", "treatment_prior": (0.01, 0.5), "control_prior": (0.01, 0.5)},
        {"treatment_grid": "0:1:0.5", "control_grid": "0.1:0.9:0.8", "prior_equal": 0.5},
    ],
)
def test_what_cannot_be_computed_is_refused(options):
    with pytest.raises(fs.InputError, match="have no answer"):
        result(**options)


@pytest.mark.parametrize(
    ("counts", "rows", "columns"),
    [(((30, 100), (20, 100)), (10, 90, 20), (5, 95, 15)), (((6, 10), (30, 100)), (10, 90, 10), (21, 39, 3))],
)
def test_unequal_steps_give_a_true_interval(counts, rows, columns):
    grids = ["{}:{}:{}".format(*(each / 100 for each in axis)) for axis in (rows, columns)]
    found = result(*map(text, counts), treatment_grid=grids[0], control_grid=grids[1]).to_dict()
    down, across = ([Fraction(at, 100) for at in range(low, high + 1, step)] for low, high, step in (rows, columns))
    for key, right in exact.grid_answers(*counts, down[::-1], across, lambda t, c: 1).items():
        assert np.allclose(np.ravel(found[key]), np.array(right, float).ravel(), 1e-9, 2e-15), key
    assert (found["answer_low"], found["answer_high"]) == (found["grid_interval_low"], found["grid_interval_high"])


def test_chapter_8_gives_its_own_tables_answer():
    found = fs.analyse("chapter8")
    assert found.summary["answer_estimate"] == pytest.approx(0.859075 - 0.18035291, abs=1e-6)
    assert "67.9 percentage points (90% credible interval: 50.0 to 80.0)" in found.answer


def test_python_interface():
    found = fs.analyse(fs.Study(treatment=fs.Group(14, 15), control=fs.Group(2, 15)), grid="0:1:0.1")
    assert found.posterior.loc[0.9, 0.1] == pytest.approx(0.292, abs=5e-4)
    assert (found.posterior.index.name, found.posterior.columns.name) == ("treatment", "control")
    assert np.allclose(found.prior * found.likelihood, found.product)
    assert found.summary["continuous_p_equal"] is None
