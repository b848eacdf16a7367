"""Three to ten groups."""

import random

import numpy as np
import openpyxl
import pytest
from scipy import integrate, stats
from support.exact import chance_above
from support.figures import awkward_counts
from support.programs import PROGRAMS, Stored, named_cell

import fourslices as fs
from fourslices.model.solve import solve

THREE = ["A=39/638", "B=69/968", "C=99/1498"]


def best_and_loss(curves):
    """Adaptive integration over each group's own quantiles."""

    def over(curve, others, value):
        def integrand(u):
            x = curve.ppf(u)
            return value(x) * np.prod(others.cdf(x))

        marks = np.clip(curve.cdf(others.ppf([[0.001], [0.5], [0.999]])).ravel(), 1e-9, 1 - 1e-9)
        return integrate.quad(
            integrand, 0, 1, epsabs=1e-6, points=np.unique(marks.round(6)), limit=200, full_output=True
        )[0]

    a, b = np.array(curves).T
    rivals = [(stats.beta(a[at], b[at]), stats.beta(np.delete(a, at), np.delete(b, at))) for at in range(len(a))]
    top = sum(over(*each, lambda x: x) for each in rivals)
    return [over(*each, lambda _: 1) for each in rivals], top - a / (a + b)


def random_groups(chance, most):
    rate = 10 ** chance.uniform(-4, 0)
    sizes = [int(10 ** chance.uniform(0, 8)) for _ in range(chance.randint(3, most))]
    near = [(min(n, max(0, round(chance.gauss(n * rate, (n * rate) ** 0.5)))), n) for n in sizes]
    return [awkward_counts(chance) if chance.random() < 0.15 else each for each in near]


def worst_errors(counts, shape, lower):
    groups = [f"G{at}={s}/{n}" for at, (s, n) in enumerate(counts)]
    found = fs.analyse(group=groups, prior=(shape, shape), lower_is_better=lower).to_dict()
    best, loss = best_and_loss([(s + shape, n - s + shape)[:: -1 if lower else 1] for s, n in counts])
    return np.abs(np.array([found["group_p_best"], found["group_loss"]]) - [best, loss]).max(axis=1)


def test_the_cprior_librarys_example():
    found = fs.analyse(group=THREE).to_dict()
    assert (found["group_p_best"][1], found["group_loss"][1]) == pytest.approx((0.5996840, 0.0030241), abs=1e-5)
    assert found["group_p_higher"][:2] == [None, pytest.approx(found["continuous_p_higher"], abs=1e-4)]
    assert found["group_labels"] == ["A", "B", "C"] and "B (69 of 968) is the most likely" in found["answer"]


@pytest.mark.parametrize("seed", range(4))
def test_random_groups_agree_with_adaptive_integration(seed):
    assert worst_errors(random_groups(random.Random(seed), 4), [1, 0.5][seed % 2], seed > 1).max() < 1e-4


def test_a_group_that_leads_on_few_data_owes_it_to_the_prior():
    assert "owes that to the prior" in fs.analyse(group=["A=50/1000", "B=0/5", "C=52/1000"]).answer
    assert "owes much to the prior" in fs.analyse(group=["A=500/10000", "B=600/10000", "C=1/2"]).answer
    assert "3 are tied" in fs.analyse(group=[f"{name}=50/1000" for name in "ABC"]).answer
    assert "prior" not in fs.analyse(group=THREE).answer


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("threshold", [0, 0.01, -0.02])
def test_each_group_has_an_interval_and_the_claim_s_probability(threshold, lower):
    values = solve(fs.Study(group=THREE, threshold=threshold, lower_is_better=lower)).values
    a, b = np.array([40, 70, 100]), np.array([600, 900, 1400])
    above = np.array([chance_above(*rival, 40, 600, threshold) for rival in zip(a[1:], b[1:], strict=True)])
    assert values["group_probability"].ravel()[1:] == pytest.approx(1 - above if lower else above, abs=2e-5)
    ends = np.hstack([values["group_low"], values["group_high"]])
    assert ends == pytest.approx(stats.beta.ppf([0.05, 0.95], a[:, None], b[:, None]))


def test_the_slices_start_on_the_best_rival():
    groups = ["A=50/1000", "B=45/1000", "C=80/1000", "D=60/1000"]
    assert "What follows compares C with A." in fs.analyse(group=groups).answer
    assert "What follows compares B with A." in fs.analyse(group=groups, lower_is_better=True).answer


def test_a_label_picks_the_group_for_the_slices():
    assert str(fs.analyse(group=THREE, treatment_label="c", control_label="a").study.treatment) == "99/1498"
    assert fs.Study(group=[fs.Group(1, 9, name) for name in "abc"]).treatment.label == "b"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"group": THREE[:2]}, "3 to 10"),
        ({"group": [f"G{at}=1/2" for at in range(11)]}, "3 to 10"),
        ({"group": [*THREE, "a=1/2"]}, "two groups have it"),
        ({"treatment_label": "A"}, "pick one of 'B', 'C'"),
        ({"prior_equal": 0.5}, "independent beta priors"),
        ({"treatment": "1/2"}, "two, or several groups"),
    ],
)
def test_what_is_not_offered_is_refused(options, words):
    with pytest.raises(fs.InputError, match=words):
        fs.analyse(**{"group": THREE} | options)


@pytest.mark.parametrize("program", ["libreoffice", "gnumeric"])
def test_programs_follow_retyped_groups(program, tmp_path):
    workbook = openpyxl.load_workbook(fs.analyse(group=THREE, points=31).to_excel(tmp_path / "built.xlsx"))
    assert [rule.formula1 for rule in workbook["Groups"].data_validations.dataValidation if rule.type == "list"]
    named_cell(workbook, "group_picked").value = "C"
    named_cell(workbook, "lower_is_better").value = "yes"
    named_cell(workbook, "group_successes").offset(2).value = 0
    named_cell(workbook, "group_trials").offset(2).value = 12
    workbook.save(tmp_path / "good.xlsx")
    named_cell(workbook, "group_successes").value = 639
    workbook.save(tmp_path / "bad.xlsx")
    good, bad = PROGRAMS[program]([tmp_path / "good.xlsx", tmp_path / "bad.xlsx"], tmp_path / "out")
    stored = Stored(good)
    right = fs.analyse(group=[*THREE[:2], "C=0/12"], treatment_label="C", lower_is_better=True, points=31)
    assert stored.errors == 0 and stored("answer") == right.answer == fs.analyse(good).answer
    for key in ("group_p_best", "group_loss", "slice_posterior"):
        assert np.allclose(np.ravel(stored(key)), np.ravel(right.to_dict()[key]), 0, 1e-9), key
    assert fs.audit(good).passed and "no more successes than trials" in Stored(bad)("answer")
