"""Looks, prediction, the planned end and updating, against sums that share nothing with the package."""

import random

import numpy as np
import openpyxl
import pytest
from scipy import stats
from scipy.special import betaln, expit
from support.endings import chance_of_success, p_higher, sum_over_endings
from support.exact import chance_above
from support.programs import Stored, gnumeric, libreoffice, retype, some

import fourslices as fs
from fourslices.model.solve import solve
from fourslices.output.summary import everything
from fourslices.study.options import with_options

PAIR = {"treatment": "15/20", "control": "10/20"}
LOOKS = ["3/5,2/5", "7/10,4/10"]
TABLE = {"grid": "0:1:0.25", "prior_table": [[1 + (3 * i + j) % 7 * (i != j) for j in range(5)] for i in range(5)]}


def study(**options):
    return with_options(None, options)


def results(**options):
    return everything(solve(study(**options)).values)


def ending(**options):
    return solve(study(**options)).values.item("predictive_p_success")


def random_studies(count, groups, most):
    """Each study's options, and each group's posterior shapes and trials. Outcomes are often rare."""
    source = random.Random(f"{count} {groups} {most}")
    for _ in range(count):
        rate = source.choice([source.random(), 10 ** source.uniform(-3, -1), 1 - 10 ** source.uniform(-3, -1)])
        prior = source.choice([(1, 1), (0.5, 0.5), (source.uniform(0.5, 20), source.uniform(0.5, 20))])
        options, posteriors = {"prior": prior, "lower_is_better": source.random() < 0.5, "points": 11}, []
        for name in ("treatment", "control") if groups == 2 else ("counts",):
            trials = int(most ** source.random())
            successes = sum(source.random() < rate for _ in range(trials))
            options[name] = f"{successes}/{trials}"
            posteriors.append((prior[0] + successes, prior[1] + trials - successes, trials))
        yield source, options, posteriors


def predicted(m, a, b):
    return stats.betabinom.pmf(np.arange(m + 1), m, a, b)


def test_looks_match_the_abtest_package_s_counts():
    looks = ["26/50,20/50", "58/100,45/100", "116/200,100/200", "171/300,149/300", "223/400,199/400"]
    found = results(treatment="269/500", control="249/500", look=looks)
    assert found["look_p_higher"] == pytest.approx([0.88341, 0.96652, 0.94538, 0.96390, 0.95523, 0.89698], abs=1e-4)
    assert found["look_p_higher"][-1] == found["continuous_p_higher"]


def test_looks_on_random_studies():
    for source, options, posteriors in random_studies(15, 2, 5000):
        (a, b), shares = options["prior"], sorted(source.random() for _ in range(3))
        totals = [(round(each[0] - a), round(each[1] - b)) for each in posteriors]
        looks = [[(int(s * share), int(f * share)) for s, f in totals] for share in shares]
        right = [p_higher(a + s, b + f, a + t, b + g) for (s, f), (t, g) in looks]
        found = results(**options, look=[[(s, s + f) for s, f in look] for look in looks])
        assert found["look_p_higher"][:-1] == pytest.approx(right, abs=1e-4), options


@pytest.mark.parametrize("equal", [None, 0.3])
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(("groups", "threshold"), [(1, None), (2, 0), (2, 0.1), (2, -0.1)])
def test_a_look_is_the_answer_for_its_counts(groups, threshold, lower, equal):
    def counts(*each):
        return dict(zip(("treatment", "control") if groups == 2 else ("counts",), each, strict=False))

    earlier = study(**counts("4/9", "6/8"), prior="2,3", prior_equal=equal)
    options = {"prior_from": earlier, "discount": 0.5, "lower_is_better": lower, "threshold": threshold}
    look = ",".join(counts("7/10", "4/10").values())
    values = solve(study(**counts("15/20", "10/20"), **options, look=[look])).values
    then = results(**counts("7/10", "4/10"), **options)
    higher, other = ("p_higher", "p_lower") if groups == 2 else ("p_above", "p_below")
    assert values[f"look_{higher}"][0, 0] == pytest.approx(then[f"continuous_{higher}"], abs=1e-4)
    sides = ("p_at_least", "p_at_most") if threshold else (higher, other)
    assert values["look_probability"][0, 0] == pytest.approx(then[f"continuous_{sides[lower]}"], abs=1e-4)
    assert values["look_probability"][1, 0] == values.item("answer_probability")


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("threshold", [0, 0.1, -0.1])
def test_equality_counts_for_a_look_s_claim_only_if_the_threshold_allows_it(threshold, lower):
    found = results(**PAIR, look=["7/10,4/10"], prior_equal=0.3, threshold=threshold, lower_is_better=lower)
    equal = expit(np.log(0.3 / 0.7) + betaln(12, 10) - betaln(8, 4) - betaln(5, 7))
    above = chance_above(8, 4, 5, 7, threshold)
    apart, allows = (1 - above, threshold > 0) if lower else (above, threshold < 0)
    assert found["look_probability"][0] == pytest.approx((1 - equal) * apart + equal * allows, abs=2e-5)


def test_predictions_match_albert_s_macros():
    on_grid = results(counts="0/0", grid="0.2,0.25,0.3,0.35", next=20)["predictive"]
    assert on_grid[:4] == pytest.approx([0.00392, 0.021895, 0.060422, 0.11078], abs=1e-6)
    on_curve = results(counts="0/0", prior="20.4,47.6", next=20)["predictive"]
    assert on_curve[:4] == pytest.approx([0.002119, 0.012982, 0.040232, 0.083703], abs=5e-6)


def test_predictions_from_the_curves_on_random_studies():
    for source, options, posteriors in random_studies(12, 2, 5000):
        m = source.choice([1, 7, 1000])
        found, (first, second) = results(**options, next=m), (predicted(m, a, b) for a, b, _ in posteriors)
        assert found["treatment_predictive"] == pytest.approx(first, abs=1e-9)
        assert found["control_predictive"] == pytest.approx(second, abs=1e-9)
        assert found["predictive_p_more"] == pytest.approx(np.tril(np.outer(first, second), -1).sum(), abs=1e-9)


@pytest.mark.parametrize(
    "options",
    [{"grid": "0:1:0.1"}, {"grid": "0.1,0.3,0.7", "prior": "2,5"}, {"grid": "0:1:0.1", "prior_equal": 0.4}, TABLE],
    ids=["flat", "list", "testing", "table"],
)
def test_a_fixed_grid_predicts_both_groups_jointly(options):
    values, k = solve(study(treatment="3/5", control="2/6", next=9, **options)).values, np.arange(10)[:, None]
    first, second = (stats.binom.pmf(k, 9, values[f"{role}_grid"].ravel()) for role in ("treatment", "control"))
    joint = first @ values["slice_posterior"] @ second.T
    assert values["treatment_predictive"].ravel() == pytest.approx(joint.sum(1))
    assert values["control_predictive"].ravel() == pytest.approx(joint.sum(0))
    right = np.tril(joint, -1).sum(), joint.trace(), np.triu(joint, 1).sum()
    assert [values.item(f"predictive_p_{name}") for name in ("more", "same", "fewer")] == pytest.approx(right)
    assert "from the grid" in values.item("predictive_caption")


def test_predictions_from_the_curves_allow_for_equality():
    k = np.arange(10)
    equal = expit(np.log(0.4 / 0.6) + betaln(26, 16) - betaln(16, 6) - betaln(11, 11))
    both = k[:, None] + k
    together = predicted(18, 26, 16)[both] * stats.hypergeom.pmf(k, 18, 9, both)
    joint = equal * together + (1 - equal) * np.outer(predicted(9, 16, 6), predicted(9, 11, 11))
    found = results(**PAIR, prior_equal=0.4, next=9)
    assert found["treatment_predictive"] == pytest.approx(joint.sum(1))
    assert found["predictive_p_more"] == pytest.approx(np.tril(joint, -1).sum())
    one = results(counts="5/20", above=0.3, prior_equal=0.5, next=9)
    equal = one["continuous_p_equal"]
    assert one["predictive"] == pytest.approx(equal * stats.binom.pmf(k, 9, 0.3) + (1 - equal) * predicted(9, 6, 16))


@pytest.mark.parametrize("counts", [("0/900", "900/900"), ("3/500", "9/500"), ("1/2", "1/2")])
@pytest.mark.parametrize("m", [1, 25, 26, 1000])
def test_the_chart_of_many_counts_holds_nearly_all_of_each_group(counts, m):
    values = solve(study(treatment=counts[0], control=counts[1], next=m)).values
    for role in ("treatment", "control"):
        assert 0.999 <= values[f"predictive_chart_{role}_predictive"].sum() <= 1 + 1e-9


def test_the_planned_end_matches_lee_and_liu_s_example():
    found = results(counts="16/23", prior="0.6,0.4", above=0.6, planned=40, bar=0.9)
    assert found["predictive_p_success"] == pytest.approx(0.5655589, abs=1e-7)
    assert "the chance is 56.6% that it ends more than 90% sure that the true rate is above 60%." in found["answer"]


def test_the_planned_end_of_one_proportion_on_random_studies():
    for source, options, ((a, b, trials),) in random_studies(60, 1, 3000):
        m, bar = source.choice([0, 1, 20, 1000, 1001, 9000]), source.uniform(0.5, 0.999)
        value, k = stats.beta.ppf(source.uniform(0.05, 0.95), a, b), np.arange(m + 1)
        final = (stats.beta.cdf if options["lower_is_better"] else stats.beta.sf)(value, a + k, b + m - k)
        found = ending(**options, above=value, planned=trials + m, bar=bar)
        assert found == pytest.approx(predicted(m, a, b) @ (final > bar), abs=1e-9 if m <= 1000 else 1e-4), options


def test_the_planned_end_of_two_groups_on_random_studies():
    for source, options, posteriors in random_studies(80, 2, 3000):
        planned = max(each[2] for each in posteriors) + int(3000 ** source.random()) - 1
        bar = source.choice([0.5, 0.9, 0.95, 0.999, source.uniform(0.02, 0.99)])
        first, second = ((a, b, planned - trials) for a, b, trials in posteriors)
        right = chance_of_success(*(second + first if options["lower_is_better"] else first + second), bar)
        found = ending(**options, planned=planned, bar=bar)
        assert found == pytest.approx(right, abs=0.005), (options, planned, bar)


def planned_with_thresholds(count):
    """Each study's options, and the sum over its endings. The threshold leaves the outcome open."""
    for source, options, posteriors in random_studies(count, 2, 2000):
        planned = max(each[2] for each in posteriors) + int(1000 ** source.random()) - 1
        bar = source.choice([0.8, 0.95, 0.975, 0.999, 0.9995, source.uniform(0.02, 0.99)])
        side = -1 if options["lower_is_better"] else 1
        first, second = [(a, b, planned - trials) for a, b, trials in posteriors][::side]
        gap = stats.beta.mean(*first[:2]) - stats.beta.mean(*second[:2])
        sd = np.hypot(stats.beta.std(*first[:2]), stats.beta.std(*second[:2]))
        lead = float(np.clip(gap - sd * source.uniform(0, 1.2) * stats.norm.ppf(bar), -0.99, 0.99))
        options |= {"planned": planned, "bar": bar, "threshold": side * lead}
        yield options, sum_over_endings(*first, *second, bar, lead)


def test_the_planned_end_with_a_threshold_on_random_studies():
    for options, right in planned_with_thresholds(len(some(range(200), 8))):
        assert ending(**options) == pytest.approx(right, abs=0.005), options


def test_the_two_sums_over_endings_agree():
    design = 8.5, 13.5, 40, 4.5, 20.5, 36, 0.95
    assert sum_over_endings(*design, 0) == pytest.approx(chance_of_success(*design), abs=1e-5)


def test_a_non_inferiority_trial_is_planned_on_its_own_claim():
    trial = {"treatment": "52/480", "control": "45/475", "lower_is_better": True, "threshold": 0.05}
    found = results(**trial, planned=800, bar=0.975)
    right = sum_over_endings(46, 431, 325, 53, 429, 320, 0.975, -0.05)
    assert found["predictive_p_success"] == pytest.approx(right, abs=0.005)
    assert "about 71% that it ends more than 97.5% sure that Treatment is no more than 5 percentage" in found["answer"]


def test_trials_beyond_the_planned_size_end_only_the_plan_s_sentence():
    found = results(**PAIR, planned=19)
    passed = " The study has passed its planned size of 19 trials in each group."
    assert found["answer"] == results(**PAIR)["answer"] + passed
    assert found["predictive_p_success"] is None


def test_an_endless_study_ends_over_the_bar_if_the_claim_is_true():
    two, one = results(**PAIR, planned=10**9), results(counts="10/15", planned=10**9)
    assert two["predictive_p_success"] == pytest.approx(two["continuous_p_higher"], abs=1e-3)
    assert one["predictive_p_success"] == pytest.approx(one["continuous_p_above"], abs=1e-3)


@pytest.mark.parametrize(
    ("options", "chance", "words"),
    [
        ({"treatment": "2/2", "control": "0/2", "planned": 2}, 0, "under 1%"),
        ({"treatment": "2/2", "control": "0/2", "planned": 2, "bar": 0.949}, 1, "over 99%"),
        ({"treatment": "20/40", "control": "20/40", "planned": 40, "bar": 0.5}, 0, "under 1%"),
        ({"counts": "1/1", "planned": 1, "bar": 0.75}, 0, "0%"),
        ({"counts": "1/1", "planned": 1, "bar": 0.749}, 1, "100%"),
    ],
)
def test_ending_on_the_bar_is_not_ending_over_it(options, chance, words):
    found = results(**options)
    assert found["predictive_p_success"] == chance
    assert f"the chance is {words} that" in found["answer"]


def test_the_sentence_has_whole_percents_for_two_groups_and_names_its_model():
    words = "f the study runs to 40 trials in each group, the chance is about 71% that it ends more than 95% sure"
    assert f" I{words}" in results(**PAIR, planned=40)["answer"]
    assert f" With no grid, i{words}" in results(**PAIR, planned=40, grid="0:1:0.1")["answer"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"look": ["7/10,4/10", "6/12,5/12"]}, "neither successes nor failures can fall"),
        ({"look": ["0/3,1/3"], "prior": "0.1,0.1"}, "Look 1 has a group with no successes or no failures"),
        ({"planned": 0}, "from 1 to"),
        ({"planned": 40, "bar": 0.9999}, "at most 99.95%"),
        ({"planned": 40, "prior_equal": 0.5}, "only for beta priors"),
        ({"look": LOOKS, **TABLE}, "no beta curves"),
    ],
)
def test_what_cannot_be_right_is_refused(options, reason):
    with pytest.raises(fs.InputError, match=reason):
        results(**PAIR, **options)


@pytest.mark.parametrize(
    "prior",
    [
        {"prior": "2,3"},
        {"prior": "2,3", "grid": "0.1:0.9:0.1"},
        {"prior_equal": 0.3},
        {"prior_equal": 0.3, "grid": "0:1:0.1"},
        TABLE,
    ],
    ids=["beta", "beta-grid", "testing", "testing-grid", "table"],
)
@pytest.mark.parametrize("discount", [1, 0.5])
def test_updates_in_turn_equal_one_on_the_pooled_counts(prior, discount):
    first = study(treatment="6/8", control="2/4", **prior)
    second = study(treatment="24/32", control="18/36", prior_from=first)
    steps = results(treatment="9/15", control="6/16", prior_from=second, discount=discount, next=5)
    pooled = {1: ("39/55", "26/56"), 0.5: ("24/35", "16/36")}[discount]
    at_once = results(treatment=pooled[0], control=pooled[1], **prior, next=5)
    keys = [key for key in at_once if key.startswith(("grid_", "continuous_", "bayes_", "predictive"))]
    for key in (*keys, "slice_posterior", "treatment_predictive"):
        if at_once[key] is not None:
            assert np.allclose(steps[key], at_once[key], 1e-9, 1e-12), key


@pytest.mark.parametrize("prior", [{"prior": "2,3"}, {"prior_equal": 0.3}, {"grid": "0.2,0.5", "prior_weights": "1,3"}])
def test_updates_of_one_proportion_equal_one(prior):
    steps = results(counts="9/15", prior_from=study(counts="6/8", **prior))
    at_once = results(counts="15/23", **prior)
    assert steps["slice_posterior"] == pytest.approx(at_once["slice_posterior"])
    assert steps["continuous_p_above"] == pytest.approx(at_once["continuous_p_above"])


BUILT = {
    "two": {**PAIR, "look": LOOKS, "look_labels": ["May", "=June", "3"], "next": 30, "planned": 40, "points": 21},
    "one": {"counts": "16/23", "above": 0.6, "look": ["3/5"], "next": 8, "planned": 40, "bar": 0.9, "points": 21},
    "testing": {**PAIR, "prior_equal": 0.5, "look": LOOKS, "next": 6, "points": 21},
    "table": {**PAIR, **TABLE, "next": 1},
}
LARGE = {"treatment_successes": 5050, "treatment_trials": 10**5, "control_successes": 5010, "control_trials": 10**5}
PINNED = {f"{role}_grid_{name}": x for role in ("treatment", "control") for name, x in (("start", 0), ("step", 0.05))}
RETYPED = {
    "large": ("two", {**LARGE, "planned": 300_000, "look_treatment_successes": 2}),
    "lower": ("two", {"lower_is_better": "yes", "control_successes": 17, "control_trials": 23, "bar": 0.8, **PINNED}),
    "one-far": ("one", {"planned": 10**6, "look_successes": 0, "lower_is_better": "yes"}),
    "one-pinned": ("one", {"successes": 17, "planned": 1023, "grid_start": 0, "grid_step": 0.05}),
    "passed": ("two", {"control_trials": 41, "threshold": -0.05}),
    "testing": ("testing", {"prior_equal": 0.2, "look_control_trials": 4, **PINNED}),
}
INVALID = {
    "behind": ("testing", {"control_trials": 12}, "Look 2 has more successes or more failures"),
    "fraction": ("testing", {"look_control_successes": 1.5}, "Look 1 has a count that is not a whole number"),
    "over": ("one", {"look_trials": 2}, "Look 1 has more successes than trials"),
    "no-size": ("one", {"planned": 22.5}, "must be a whole number"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ahead")
    return {name: fs.analyse(study(**each)).to_excel(folder / f"{name}.xlsx") for name, each in BUILT.items()}


@pytest.fixture(scope="module")
def typed(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed")
    cases = {name: each[name] for each in (RETYPED, INVALID) for name in some(each, 2)}
    return {name: retype(built[each[0]], folder / f"{name}.xlsx", **each[1]) for name, each in cases.items()}


@pytest.fixture(scope="module", params=some([libreoffice, gnumeric], 2))
def recalculated(request, typed, tmp_path_factory):
    return dict(zip(typed, request.param(list(typed.values()), tmp_path_factory.mktemp("out")), strict=True))


@pytest.mark.parametrize("name", BUILT)
def test_a_workbook_reads_back_and_audits_clean(name, built):
    assert fs.load_study(built[name]) == study(**BUILT[name])
    assert fs.audit(built[name]).verdict == "passed"


def test_a_look_s_label_stays_text(built):
    cells = [cell for row in openpyxl.load_workbook(built["two"])["Looks"] for cell in row if cell.value == "=June"]
    assert [cell.data_type for cell in cells] == ["s"]


@pytest.mark.parametrize("name", some(RETYPED, 2))
def test_programs_follow_retyped_inputs(name, typed, recalculated):
    stored, right = Stored(recalculated[name]), everything(solve(fs.load_study(typed[name])).values)
    assert stored.errors == 0
    assert stored("answer").replace("−", "-") == right["answer"]
    assert ("has passed its planned size" in right["answer"]) == (name == "passed")
    for key in (key for key in right if ("look_" in key or "predictive" in key) and right[key] is not None):
        assert np.allclose(np.ravel(stored(key)).astype(float), right[key], 0, 1e-8), key


@pytest.mark.parametrize("name", some(INVALID, 2))
def test_a_bad_input_fails_a_check(name, recalculated):
    answer = Stored(recalculated[name])("answer")
    assert answer.startswith("Check failed.") and INVALID[name][2] in answer
