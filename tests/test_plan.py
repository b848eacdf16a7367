"""Sizing a study: against the sum over every outcome, and in real spreadsheet programs."""

import subprocess
import sys
from dataclasses import asdict

import numpy as np
import openpyxl
import pytest
from scipy import stats
from support.programs import PROGRAMS, Stored, named_cell, retype

import fourslices as fs
from fourslices.model import sizing

RATES = {"treatment_rate": 0.024, "control_rate": 0.02}


def summed(n, treatment_rate, control_rate, bar=0.95, threshold=0, lower_is_better=False):
    """The chance of ending over the bar, from every pair of counts that is not all but impossible."""
    t, c = (
        np.arange(*stats.binom.interval(1 - 1e-7, n, rate) + np.array([0, 1]))
        for rate in (treatment_rate, control_rate)
    )
    edges = np.linspace(
        stats.beta.ppf(1e-8, c[0] + 1, n - c[0] + 1), stats.beta.isf(1e-8, c[-1] + 1, n - c[-1] + 1), 600
    )
    control = np.diff(stats.beta.cdf(edges[:, None], c + 1, n - c + 1), axis=0)
    above = stats.beta.sf((edges[1:] + edges[:-1]) / 2 + threshold, t[:, None] + 1, n - t[:, None] + 1) @ control
    passes = (1 - above if lower_is_better else above) > bar
    return stats.binom.pmf(t, n, treatment_rate) @ passes @ stats.binom.pmf(c, n, control_rate)


def designs(count, seed):
    random = np.random.default_rng(seed)
    for _ in range(count):
        control, lower = 10 ** random.uniform(-2, -0.1), bool(random.integers(2))
        room = min(control, 1 - control)
        threshold = random.choice([0, 0, 0.3, -0.2]) * room
        treatment = control + threshold + (-1 if lower else 1) * random.uniform(0.12, 0.6) * room
        bar = random.choice([0.9, 0.95, 0.975, 0.99])
        rates = {"treatment_rate": treatment, "control_rate": control}
        yield rates | {"bar": bar, "threshold": threshold, "lower_is_better": lower}


@pytest.mark.parametrize("design", [*designs(25, 5)])
def test_the_chances_are_near_the_sum_over_every_outcome(design):
    found = fs.plan(**design)
    rarest = min(min(design[key], 1 - design[key]) for key in RATES)
    for n, chance in ((found.size, 0.8), (found.sizes[3], found.chances[3]), (found.sizes[-1], found.chances[-1])):
        if n * rarest >= 10:
            assert chance == pytest.approx(summed(n, **design), abs=0.008 if n * rarest >= 100 else 0.03)
    null = design | {"treatment_rate": design["control_rate"] + design["threshold"]}
    assert found.false_alarm == pytest.approx(summed(found.size, **null), abs=0.02)
    assert ("rough" in found.answer) == (found.size * rarest < 10)


@pytest.mark.parametrize("design", [*designs(10, 6), {"treatment_rate": 0.5001, "control_rate": 0.5}])
def test_the_size_is_the_first_to_reach_the_power(design):
    size = fs.plan(**design, power=0.9).size
    assert fs.plan(**design, planned=size - 1).chance < 0.9 <= fs.plan(**design, planned=size).chance


def test_the_command_and_python_agree(cli):
    options = "--treatment-rate 10% --control-rate 0.1 --lower-is-better --threshold 5% --bar 97.5% --planned 1,200"
    found = fs.plan(treatment_rate=0.1, control_rate=0.1, lower_is_better=True, threshold=0.05, bar=0.975, planned=1200)
    assert cli("plan", *options.split(), "--json").json == asdict(found)
    assert "rate is below the control's plus 5 points. With 1,200 in each" in found.answer
    assert cli("plan", *options.split()).out == f"{found}\n"


def test_a_small_planned_size_is_said_to_be_rough():
    assert "rough" in fs.plan(**RATES, planned=400).answer and "rough" not in fs.plan(**RATES, planned=600).answer


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treatment_rate": 0.02}, "never reach the power.*above"),
        ({"lower_is_better": True}, "never reach the power.*below.*Is lower better"),
        ({"treatment_rate": 0.17, "threshold": 0.15}, "never reach the power"),
        ({"treatment_rate": 0.0200001}, "over a billion"),
        ({"threshold": -0.05}, "plus the threshold"),
        ({"treatment_rate": 2.4}, "treatment_rate is 2.4: .* between 0% and 100%"),
        ({"control_rate": 0}, "control_rate is 0"),
        ({"control_rate": float("nan")}, "control_rate is nan"),
        ({"power": "80"}, "power is 80"),
        ({"planned": 0}, "planned is 0"),
        ({"planned": "2.5"}, "whole number"),
        ({"lower_is_better": "perhaps"}, "yes or no"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fs.InputError, match=message):
        fs.plan(**RATES | options)


@pytest.fixture
def book(tmp_path):
    return fs.plan(**RATES).to_excel(tmp_path / "plan.xlsx")


@pytest.mark.parametrize("name", PROGRAMS)
def test_retyped_inputs_move_the_plan_and_it_still_audits(name, book, tmp_path):
    changes = [
        {"treatment_rate": 0.03, "planned": 2000},
        {"treatment_rate": 0.1, "control_rate": 0.1, "lower_is_better": "yes", "threshold": 0.05, "power": 0.9},
        {"treatment_rate": 0.9, "control_rate": 0.1, "bar": 0.975},
        {"treatment_rate": 0.02},
        {"control_rate": "low"},
    ]
    copies = [retype(book, tmp_path / f"{at}.xlsx", **change) for at, change in enumerate(changes)]
    *good, equal, text = PROGRAMS[name](copies, tmp_path / "out")
    for path, change in zip(good, changes, strict=False):
        stored, found = Stored(path), fs.plan(**RATES | change)
        assert (stored("size"), stored("sizes").ravel().tolist(), stored.errors) == (found.size, found.sizes, 0)
        assert (stored("chance") or None, stored("false_alarm")) == pytest.approx((found.chance, found.false_alarm))
        assert stored("chances").ravel() == pytest.approx(found.chances)
        assert stored("answer").replace(",", ".") == found.answer.replace(",", ".")
        audit = fs.audit(path)
        assert (audit.findings, audit.not_checked) == ([], [])
    for path, message in ((equal, "never reach"), (text, "Each rate must be")):
        assert message in Stored(path)("answer") and Stored(path)("size") == ""
        assert [each.kind for each in fs.audit(path).findings] == ["invalid-input"]


def test_it_is_one_sheet_of_short_formulas_and_a_map(book):
    workbook = openpyxl.load_workbook(book)
    formulas = [cell.value for row in workbook["Plan"] for cell in row if cell.data_type == "f"]
    assert workbook.sheetnames == ["Plan", "Map"] and len(workbook["Plan"]._charts) == 1
    assert max(map(len, formulas)) <= 250


def test_the_audit_finds_a_typed_result(book):
    workbook = openpyxl.load_workbook(book)
    named_cell(workbook, "size").value = 5000
    workbook.save(book)
    assert [(each.kind, each.area.cells()) for each in fs.audit(book).faults] == [("typed-over", "B14")]


def test_the_audit_finds_formulas_and_a_map_that_were_changed_together(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sizing, "NORMSINV", lambda bar: bar)
        sizing.sizing.cache_clear()
        path = fs.plan(**RATES).to_excel(tmp_path / "plan.xlsx")
    sizing.sizing.cache_clear()
    assert {each.kind for each in fs.audit(path).faults} == {"wrong-answer"}


def test_the_command_loads_no_pandas(tmp_path):
    command = "-X importtime -m fourslices plan --treatment-rate 3% --control-rate 2% -o a.xlsx"
    run = subprocess.run([sys.executable, *command.split()], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "numpy" in run.stderr and "pandas" not in run.stderr
