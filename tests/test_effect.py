"""Priors on the effect, and priors side by side."""

import random
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from scipy import special, stats
from support.exact import chance_above
from support.figures import asking, study, usual_counts
from support.programs import PROGRAMS, Stored, named_cell, retype, some
from support.tied import Tied, errors, random_options

import fourslices as fs
from fourslices.errors import InputError
from fourslices.model.solve import solve
from fourslices.output.summary import everything
from fourslices.study.options import with_options

SCEPTIC = "0,0.353647"
FIVE = [
    {"label": "Jeffreys", "prior": "0.5,0.5"},
    {"label": "Sceptic", "effect_prior": SCEPTIC},
    {"label": "Testing", "prior_equal": 0.5},
    {"label": "Howard", "effect_prior": "0,2", "baseline_prior": "beta", "treatment_prior": "6,14"},
    {"label": "Enthusiast", "effect_prior": "-2.5,0.1", "baseline_prior": "0,1", "prior_equal": 0.01},
]


def great(**options):
    return study("13/163", "23/148", **options)


def values_of(*counts, **options):
    return solve(study(*counts, **options)).values


def answer(*counts, **options):
    return values_of(*counts, **options).item("answer")


@pytest.mark.parametrize(
    ("counts", "effect", "baseline", "higher"),
    [
        # Pearson's data under Howard's prior, as LearnBayes::howardprior has it.
        (("3/18", "7/12"), "0,2", "beta", 0.0159665),
        (("3/18", "7/12"), "0,0.25", "beta", 0.2344981),
        # JASP's own test case.
        (("3/4", "2/4"), "0,1", "0,1", 0.6617541),
        # GREAT, where Spiegelhalter's normal likelihood gives 0.08 and 0.005.
        (("13/163", "23/148"), SCEPTIC, None, 0.0704239),
        (("13/163", "23/148"), "-0.26,0.13", None, 0.0047329),
        (("0/500", "50/50000"), "0,1", None, 0.3216158),
    ],
)
def test_known_probabilities(counts, effect, baseline, higher):
    values = values_of(*counts, effect_prior=effect, baseline_prior=baseline)
    assert values.item("continuous_p_higher") == pytest.approx(higher, abs=2e-5)


def test_jasps_bayes_factor_is_the_integral_and_not_laplaces():
    values = values_of("3/4", "2/4", effect_prior="0,1", baseline_prior="0,1")
    assert 1 / values.item("bayes_factor_equal") == pytest.approx(0.9086, abs=1e-4)


def test_with_no_data_the_prior_comes_back():
    values = values_of("0/0", "0/0", effect_prior="0.3,0.5", level=0.95)
    ends = [values.item(f"odds_ratio_interval_{end}") for end in ("low", "high")]
    assert np.log(ends) == pytest.approx(stats.norm.ppf([0.025, 0.975], 0.3, 0.5), abs=1e-4)
    assert values.item("bayes_factor_equal") == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("wild", [False, True])
def test_random_studies_agree_with_an_independent_integral(wild):
    """A prior from anywhere in the range that may be typed is either right or refused."""
    rng, answered = np.random.default_rng(16), 0
    for _ in range(12):
        given = with_options(None, random_options(rng, wild=wild) | {"points": 11})
        try:
            values = solve(given).values
        except InputError:
            continue
        answered += 1
        assert max(errors(given, values.item).values()) < 1e-4, given
    assert answered >= (8 if wild else 12)


@pytest.mark.parametrize("counts", [("0/100000000", "0/100000000"), ("0/10", "10/10"), ("0/170609", "0/3")])
@pytest.mark.parametrize("more", [{"effect_prior": "0,10"}, {"baseline_prior": "0,1", "prior_equal": 0.8}])
def test_zero_events(counts, more):
    given = study(*counts, **{"effect_prior": "0,3", **more})
    assert max(errors(given, solve(given).values.item).values()) < 1e-4


@pytest.mark.parametrize(
    ("counts", "effect", "baseline"),
    [
        (("0/12", "0/10"), "-3,0.04", "-19.6,21"),
        (("0/2", "0/2"), "-2.7,40", "-14,1.6"),
        (("0/135", "0/7930"), "1,5", "20,0.01"),
    ],
)
def test_what_cannot_be_integrated_is_refused_for_that_reason_alone(counts, effect, baseline):
    with pytest.raises(InputError, match=r"no answer\. The prior on the effect could not be .* mean and sd\.$"):
        values_of(*counts, effect_prior=effect, baseline_prior=baseline)


@pytest.mark.parametrize("baseline", ["-1,2", "beta"])
@pytest.mark.parametrize("equal", [None, 0.3])
def test_the_prior_slice_is_the_density_on_the_grid(baseline, equal):
    shapes = "2,3" if baseline == "beta" else None
    values = values_of(effect_prior="0.4,0.7", baseline_prior=baseline, prior=shapes, prior_equal=equal, grid="0:1:0.1")
    t, c = values["treatment_grid"][1:-1], values["control_grid"][:, 1:-1]
    x, y = special.logit(t), special.logit(c)
    rest = stats.norm.pdf((x + y) / 2, -1, 2) / (t * (1 - t) * c * (1 - c))
    rest = stats.beta.pdf(t, 2, 3) * stats.beta.pdf(c, 2, 3) if shapes else rest
    apart, together = stats.norm.pdf(x - y, 0.4, 0.7) * rest, (t == c) * rest * t * (1 - t)
    apart *= t != c if equal else 1
    right = (1 - (equal or 0)) * apart / apart.sum() + (equal or 0) * together / together.sum()
    assert values["slice_prior"] == pytest.approx(np.pad(right, 1))


@pytest.mark.parametrize("baseline", ["0,1", "beta"])
def test_a_fine_window_agrees_with_the_integral_on_equality(baseline):
    values = values_of("130/900", "160/900", effect_prior="0.2,1", baseline_prior=baseline, prior_equal=0.4, points=101)
    assert values.item("grid_p_equal") == pytest.approx(values.item("continuous_p_equal"), abs=0.01)


def test_the_window_follows_a_posterior_that_the_prior_pulls_away():
    values = values_of("300/1000", "150/1000", effect_prior="0,0.05", baseline_prior="0,1")
    for role in ("treatment", "control"):
        assert values.item(f"grid_{role}_mean") == pytest.approx(values.item(f"continuous_{role}_mean"), abs=1e-3)
    assert values.item("grid_interval_low") > 0
    assert "conflict" in values.item("answer")


def test_conflict_is_told_only_where_there_is_some():
    assert "conflict" not in answer("13/163", "23/148", effect_prior=SCEPTIC)
    assert "conflict" not in answer("0/100000", "0/100000", effect_prior="0,1")
    assert "conflict" in answer("50/100", "50/100", effect_prior="2,0.2")
    assert "conflict" not in answer("50/100", "50/100", effect_prior="2,0.2", prior_equal=0.5)
    howard = {"effect_prior": "0,1", "baseline_prior": "beta", "prior": "20,80"}
    assert "conflict" not in answer("20/100", "24/100", **howard)
    assert "conflict" in answer("60/100", "64/100", **howard)


def test_an_earlier_study_adds_its_counts_and_may_conflict():
    earlier = great(effect_prior=SCEPTIC)
    later, pooled = (
        values_of("10/100", "14/100", prior_from=earlier),
        values_of("23/263", "37/248", effect_prior=SCEPTIC),
    )
    assert later.item("continuous_p_higher") == pytest.approx(pooled.item("continuous_p_higher"))
    assert "conflict" not in later.item("answer")
    assert "conflict" in answer("50/100", "55/100", prior_from=earlier)


def test_the_words_give_the_prior_and_the_odds_ratio_and_the_slices_give_the_rest():
    values = solve(great(effect_prior=SCEPTIC, margin=0.02)).values
    assert "95% sure that the odds ratio is between 0.5 and 2 " in values.item("prior_note")
    assert "95% sure that the odds ratio is between 0.5 and 2 " in values.item("answer")
    assert values.item("result_last") == "0.46 to 1.04"
    assert values.item("odds_ratio_median") == pytest.approx(0.69, abs=0.005)
    assert values.item("answer_from") == "slices" and "the rates are within 2 percentage" in values.item("answer")


def test_a_grid_of_only_0_and_1_and_a_plain_workbook_are_refused():
    with pytest.raises(InputError, match="no weight to 0 or 1"):
        values_of("0/5", "0/5", effect_prior="0,1", grid="0,1")
    with pytest.raises(InputError, match="textbook"):
        solve(great(effect_prior="0,1"), plain=True)


def test_each_compared_prior_gives_what_it_gives_alone():
    found = everything(solve(great(compare=FIVE)).values)
    alone = [solve(great(**{k: v for k, v in each.items() if k != "label"})).values for each in FIVE]
    assert found["compared_labels"] == [each["label"] for each in FIVE]
    assert found["compared_p_higher"] == pytest.approx([each.item("continuous_p_higher") for each in alone])
    assert found["continuous_p_higher"] == solve(great()).values.item("continuous_p_higher")


def test_the_sentence_says_whether_the_priors_agree():
    assert "The 2 priors compared agree" in answer("13/163", "23/148", compare=FIVE[:1])
    said = solve(fs.load_study("great")).values.item("answer")
    assert "The 3 priors compared disagree" in said
    found = re.search(r"better than In hospital runs from (\S+)% \(this study's own\) to 99.5% \(Expert\)", said)
    assert float(found[1]) == pytest.approx(92.96, abs=0.15)


def claims_with_thresholds(count):
    """Each study's values, and its claim's probability by brute force."""
    chance = random.Random(22)
    for _ in range(count):
        counts = usual_counts(chance, 2, least=chance.choice([0, 3]))
        effect = chance.choice([0, chance.gauss(0, 0.5)]), 10 ** chance.uniform(-1.3, 0.5)
        given = replace(asking(chance, counts), effect_prior=effect, margin=None)
        means = [solve(replace(given, points=11)).values.item(f"continuous_{role}_mean") for role in given.groups]
        given = replace(given, threshold=(means[0] - means[1]) * chance.uniform(-1, 2))
        tied = Tied([each for s, n in counts for each in (s, n - s)], effect, given.baseline_prior)
        above = tied.difference_above(given.threshold)
        yield solve(given), 1 - above if given.lower_is_better else above


def test_a_claim_with_a_threshold_is_right_or_said_to_be_rough():
    close = 0
    for solution, right in claims_with_thresholds(len(some(range(120), 10))):
        if "are rough" not in solution.values.item("answer"):
            close += 1
            assert solution.values.item("answer_probability") == pytest.approx(right, abs=0.005), solution.study
    assert close >= 6


def test_compared_priors_speak_of_the_claim_or_say_that_they_cannot():
    trial = {"lower_is_better": True, "threshold": 0.05, "compare": FIVE[:3]}
    values = values_of("52/480", "45/475", **trial)
    equal = special.expit(special.betaln(98, 859) - special.betaln(53, 429) - special.betaln(46, 431))
    flat, jeffreys = (1 - chance_above(52 + a, 428 + a, 45 + a, 430 + a, 0.05) for a in (1, 0.5))
    right = [pytest.approx(jeffreys, abs=1e-5), None, pytest.approx(equal + (1 - equal) * flat, abs=1e-5)]
    assert everything(values)["compared_probability"] == right
    assert "The 3 priors compared agree" in values.item("answer")
    names = [values.item(f"compared_{at}_name") for at in ("own", 1, 2, 3)]
    assert ["cannot be given" in name for name in names] == [False, False, True, False]


def test_a_table_may_have_other_priors_beside_it():
    said = answer(grid="0.1,0.5,0.9", prior_weights="1,2,1", compare=FIVE[:1])
    assert "The 2 priors compared agree" in said


@pytest.mark.parametrize(
    "prior",
    [
        {"prior": "0.1,0.1"},
        {"effect_prior": "-3,0.04", "baseline_prior": "-20,30"},
        {"effect_prior": "0,100", "baseline_prior": "beta", "prior": "0.01,0.01"},
    ],
)
def test_a_compared_prior_with_no_sound_answer_is_named(prior):
    with pytest.raises(InputError, match="Compared prior 2: "):
        values_of("0/2", "0/1", compare=[FIVE[0], {"label": "Odd", **prior}])


def typed_counts(*numbers):
    names = [f"{role}_{name}" for role in ("treatment", "control") for name in ("successes", "trials")]
    return dict(zip(names, numbers, strict=True))


RETYPED = {
    "great": (
        lambda: fs.load_study("great"),
        typed_counts(0, 500, 0, 480) | {"effect_prior_sd": 10, "compared_2_effect_prior_sd": 5},
    ),
    "huge": (
        lambda: great(effect_prior="0,1", prior_equal=0.5),
        typed_counts(50_010_000, 10**8, 50_000_000, 10**8) | {"effect_prior_sd": 0.002, "level": 0.99},
    ),
    "howard": (
        lambda: great(effect_prior="0,1", baseline_prior="beta", prior_equal=0.2, compare=FIVE[2:3]),
        typed_counts(9, 9, 2, 7) | {"control_prior_a": 0.5, "compared_1_label": "Mine", "lower_is_better": "yes"},
    ),
    "opposite": (lambda: great(effect_prior="0,10"), typed_counts(10**8, 10**8, 0, 10**8)),
    "refused": (lambda: great(effect_prior="0,1", baseline_prior="-19.6,21"), typed_counts(0, 12, 0, 10)),
}


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("effect")
    return {
        name: retype(fs.analyse(start()).to_excel(folder / f"built-{name}.xlsx"), folder / f"{name}.xlsx", **inputs)
        for name, (start, inputs) in RETYPED.items()
    }


def test_a_workbook_reads_back_and_audits_clean(tmp_path):
    given = great(effect_prior="0,1", baseline_prior="beta", prior="2,9", points=11, compare=FIVE[2:])
    built = fs.analyse(given).to_excel(tmp_path / "built.xlsx")
    assert fs.load_study(built) == given
    assert fs.audit(built).passed


def test_the_prior_slices_formula_names_its_inputs(typed):
    formula = named_cell(openpyxl.load_workbook(typed["refused"]), "slice_prior").value
    assert "($A7-C$5-effect_prior_mean)/effect_prior_sd" in formula


@pytest.mark.parametrize("program", some(["gnumeric", "libreoffice-german"], 2))
def test_programs_agree_after_retyping(program, typed, tmp_path):
    for name, path in zip(typed, PROGRAMS[program](list(typed.values()), tmp_path), strict=True):
        stored = Stored(path)
        if name == "refused":
            assert stored("checks_failed") == 1
            assert "could not be integrated" in stored("answer")
            continue
        given = fs.load_study(typed[name])
        assert stored.errors == 0
        assert name != "opposite" or fs.audit(path).passed
        assert max(errors(given, stored).values()) < 1e-4
        right = everything(solve(given).values)
        assert stored("answer").replace(",", ".").replace("−", "-") == right["answer"].replace(",", ".")
        for key in ("slice_posterior", "compared_p_higher"):
            assert right[key] is None or np.allclose(np.ravel(stored(key)), np.ravel(right[key]), 0, 1e-6), key
