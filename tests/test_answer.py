"""What the answer says. The probabilities quoted here come from adaptive integration."""

import io
import random
import re

import numpy as np
import openpyxl
import pytest
from support import exact
from support.figures import awkward_counts, result, study
from support.programs import Stored, libreoffice, retype

import fourslices as fs
from fourslices.model.solve import solve

WINDOW = {"grid": "0.1:0.9:0.1"}


@pytest.mark.parametrize(
    ("counts", "options", "words"),
    [
        (("38/55", "17/52"), {}, ["69.1%", "32.7%", "is 35 percentage points", "20 to 49", "over 99.99%"]),
        (("130/100000", "100/100000"), {}, ["0.130%", "0.100%", "97.6%"]),
        (
            ("22/680", "39/674"),
            {"lower_is_better": True, "outcome": "deaths"},
            ["rate of deaths", "is -2.5 percentage points", "-4.4 to -0.7", "lower is better"],
        ),
        (("39/674", "22/680"), {"lower_is_better": True}, ["Most likely, Treatment is worse", "is 2.5 percentage"]),
        (("425/500", "435/500"), {"threshold": -0.1}, ["no more than 10 percentage points worse than Control is 99.9"]),
        (
            ("60/500", "55/500"),
            {"threshold": 0.05, "lower_is_better": True},
            ["no more than 5 percentage points worse than Control is 97.6%"],
        ),
        (("60/500", "95/500"), {"threshold": -0.05, "lower_is_better": True}, ["at least 5 percentage points better"]),
        (("130/100000", "100/100000"), {"ratio_threshold": 1.05}, ["at least 1.05 times that for Control is 94.6%"]),
        (("100/100000", "130/100000"), {"ratio_threshold": 0.9, "lower_is_better": True}, ["at most 0.9 times"]),
        (("130/100000", "100/100000"), {"margin": 0.0001}, ["within 0.01 percentage points of each other is 9.0%"]),
        (("0/500", "50/50000"), {}, ["too few", "60.1% under a flat prior", "31.7% under Jeffreys'"]),
        (("22/40", "18/40"), WINDOW, ["On this grid", "67.0%", "rates are equal is 24.9%"]),
        (("520/1000", "480/1000"), WINDOW, ["too coarse", "96.3%"]),
        (("1/100", "3/100"), WINDOW, ["misses", "18.4%"]),
        (("18/20", "11/20"), {"grid": "0.1,0.2,0.3", "prior_weights": "1,2,1"}, ["table of weights", "grid misses"]),
        (("14/15", "2/15"), {"prior": "mean=0.1,weight=200"}, ["conflict"]),
        (("45/50", "40/50"), {"grid": "0:1:0.25", "prior_weights": "1,1,1,1e-6,1"}, ["conflict"]),
        (("30/50", "20/50"), {"prior_equal": 0.5}, ["that the two rates are equal is 36.2%"]),
        (
            ("24/55", "17/52"),
            {"treatment_prior": "60,40", "control_prior": "30,70"},
            ["The prior is beta(60, 40) for Treatment", "data alone", "87.5%", "not the observed 10.9"],
        ),
    ],
)
def test_the_answer_says(counts, options, words):
    answer = result(*counts, **options).answer
    assert [each for each in words if each not in answer] == []


@pytest.mark.parametrize(
    ("counts", "options", "word"),
    [
        (("38/55", "17/52"), {}, "prior"),
        (("380/550", "170/520"), {}, "not the observed"),
        (("22/40", "18/40"), {}, "Most likely"),
        (("0/500", "50/50000"), {"prior": "0.5,0.5"}, "too few"),
        (("14/15", "2/15"), {"prior": "2,2"}, "conflict"),
        (("0/1000000", "1000000/1000000"), {}, "conflict"),
        (("15/20", "10/20"), WINDOW, "coarse"),
    ],
)
def test_the_answer_does_not_say(counts, options, word):
    assert word not in result(*counts, **options).answer


def test_under_a_prior_on_the_effect_the_grids_step_does_not_decide_the_margin():
    """Integration gives 42.3% within the margin, and an interval of 1.2 to 21.1 points."""
    got = result("31/77", "19/80", effect_prior="0,0.5", margin=0.1)._solution.values.item
    assert [got("answer_low"), got("answer_high")] == pytest.approx([0.012, 0.211], abs=0.0015)
    assert float(re.search(r"of each other is (\S+)%", got("answer"))[1]) == pytest.approx(42.3, abs=0.15)


def test_there_is_no_default_margin():
    summary = result().summary
    assert summary["margin"] is None and summary["continuous_p_within"] is None


def test_the_margin_splits_the_probability_in_three():
    summary = result("30/50", "20/50", margin=0.1).summary
    assert summary["continuous_p_above_margin"] == pytest.approx(exact.chance_above(31, 21, 21, 31, 0.1), abs=1e-5)
    for method in ("grid", "continuous"):
        assert sum(
            summary[f"{method}_p_{side}"] for side in ("below_margin", "within", "above_margin")
        ) == pytest.approx(1)


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        (("38/55", "17/52"), "from one more in 4.9 to one more in 2.0 trials"),
        (("15/20", "10/20"), "from one fewer in 135 to one more in 2.2 trials"),
    ],
)
def test_the_number_needed_to_treat_inverts_the_interval(counts, words):
    good, bad = (result(*counts, lower_is_better=lower)._solution.values.item("in_cases") for lower in (False, True))
    assert good.endswith(f"{words}.") and bad.endswith(f"{words}: the numbers needed to treat.")


def test_no_table_lists_a_difference_beyond_1():
    chance = random.Random(2)
    studies = [study(*("{}/{}".format(*awkward_counts(chance)) for _ in "tc")) for _ in range(40)]
    for each in [*studies, study("6/10", "10/100", treatment_grid="0:1:0.1", control_grid="0:0.2:0.01")]:
        table = fs.analyse(each).difference
        assert np.abs(table.index).max() <= 1 and table.sum() == pytest.approx(1)


def test_the_source_note_does_not_outlive_its_counts(chapter8, tmp_path):
    retyped = retype(chapter8, tmp_path / "a.xlsx", control_successes=3)
    shown = [cell for row in Stored(libreoffice([retyped], tmp_path / "out")[0]).sheets["Answer"] for cell in row]
    assert not any("Berry" in str(cell) for cell in shown) and any("retyped" in str(cell) for cell in shown)
    assert fs.load_study(retyped).source == "" and "Berry" in fs.load_study(chapter8).source


@pytest.mark.parametrize(
    ("counts", "words"),
    [(("99999999/100000000", "0/1000000000"), "over a million times"), (("14/15", "2/15"), "2.5 to 16.7 times")],
)
def test_a_large_ratio_is_given_in_few_figures(counts, words):
    solution = solve(study(*counts))
    assert solution.values.item(solution.model.headlines[-1].cells[0]) == words


def test_the_estimate_says_which_way_round_it_is():
    found = fs.analyse("chapter8", treatment_label="Drug", control_label="Placebo")
    assert "The estimated difference, Drug minus Placebo, is 67.9 percentage points" in found.answer


@pytest.mark.parametrize(("prior", "worth"), [("0.5,0.5", "worth 1 trial)"), ("1,0.5", "worth 1.5 trials)")])
def test_a_prior_worth_one_trial_is_singular(prior, worth):
    assert worth in fs.analyse(counts="3/9", prior=prior).answer


@pytest.mark.parametrize(
    ("options", "claim", "event"),
    [
        ({"threshold": 0.2}, "Treatment is at least 20 percentage points better than Control", "difference > 0.2"),
        ({"lower_is_better": True, "prior_equal": 0.5}, "Treatment is better than Control", "difference < 0"),
        ({"counts": "3/9", "above": 0.3, "lower_is_better": True}, "the true rate is below 30%", "proportion < 0.3"),
    ],
)
def test_the_simulation_begins_with_the_claim(options, claim, event):
    counts = {} if "counts" in options else {"treatment": "15/20", "control": "10/20"}
    found = fs.analyse(draws=2000, **counts, **options)
    sheet = openpyxl.load_workbook(found.to_excel(io.BytesIO()), data_only=True)["Simulation"]
    label, share, error, exact = next(row[:4] for row in sheet.values if isinstance(row[1], float))
    assert label == f"Probability that {claim}"
    assert share == found.draws.eval(event).mean()
    assert abs(exact - found.summary["answer_probability"]) < 0.001 and abs(share - exact) < 4 * error
