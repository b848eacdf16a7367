"""All that comes from the table of settings."""

import json
import re
import shutil
import subprocess
import sys

import openpyxl
import pytest
from support.figures import ROOT, study

import fourslices as fs
from fourslices.model.design import design_of
from fourslices.output.summary import COUNTS
from fourslices.study.prior import PriorKind
from fourslices.study.spec import SETTINGS

FOUR = ["A=400/20000", "B=452/20100", "C=470/19900", "D=391/20050"]


def test_the_help_and_the_reference_name_every_setting(cli):
    text, offered = (ROOT / "docs" / "reference.md").read_text("utf-8"), cli("show", "--help").out
    for name, setting in SETTINGS.items():
        spelled = f"--{name.replace('_', '-')}"
        assert bool(re.search(rf"^  {spelled} ", offered, re.M)) == bool(setting.topic), name
        assert re.search(rf"`(\[\[)?{spelled if setting.topic else name}[] `]", text), name


def test_text_and_values_give_the_same_study():
    typed = fs.Study(fs.Group("3", "9", prior="2,3", grid="0:1:0.5"), level="95%", lower_is_better="yes", next="4")
    given = fs.Study(fs.Group(3, 9, prior=(2, 3), grid=fs.Grid(0, 1, 0.5)), level=0.95, lower_is_better=True, next=4)
    assert typed == given and hash(typed) == hash(given)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"prior": "2,2"}, PriorKind("beta")),
        ({"prior_equal": 0.5}, PriorKind("beta", tests_equality=True)),
        ({"grid": "0.2,0.4", "prior_weights": "1,2"}, PriorKind("table")),
        ({"effect_prior": "1,1"}, PriorKind("effect")),
        ({"effect_prior": "0,1", "baseline_prior": "beta", "prior_equal": 0.2}, PriorKind("howard", True)),
    ],
)
def test_a_prior_knows_its_kind_and_comes_back_from_its_cells(options, kind, tmp_path):
    given = study(**options)
    assert given.prior.kind == kind
    assert fs.load_study(fs.analyse(given).to_excel(tmp_path / "a.xlsx")).prior == given.prior


def test_a_study_file_is_always_of_format_2(cli, tmp_path):
    cli("new", "s.toml", "--treatment", "1/2", "--control", "1/3")
    assert "format = 2\n" in (tmp_path / "s.toml").read_text("utf-8")


def test_a_study_files_errors_name_its_keys(cli, tmp_path):
    (tmp_path / "s.toml").write_text('counts = "1/2"\nratio_threshold = 2')
    assert "s.toml: one proportion (counts) cannot go with ratio_threshold" in cli("show", "s.toml").err


@pytest.mark.parametrize(
    ("options", "label"),
    [
        ({}, "C"),
        ({"lower_is_better": True}, "D"),
        ({"treatment_label": "b"}, "B"),
        ({"group": ["A=5/100", "B=1/2", "C=30/100"]}, "B"),
        ({"group": ["A=5/100", "B=1/2", "C=30/100"], "prior": "1,19"}, "C"),
    ],
)
def test_the_slices_start_on_the_best_rival_unless_one_is_picked(options, label):
    assert fs.analyse(**{"group": FOUR} | options).summary["treatment_label"] == label


def test_a_later_option_moves_the_best_rival_but_not_a_picked_one():
    best, picked = (fs.analyse(group=FOUR, treatment_label=label).study for label in (None, "B"))
    assert [fs.analyse(each, lower_is_better=True).study.treatment.label for each in (best, picked)] == ["D", "B"]


def test_unequal_steps_have_an_exact_table_of_differences_and_read_back(tmp_path):
    found = fs.analyse(
        treatment="30/100", control="20/100", treatment_grid="0.1:0.9:0.2", control_grid="0.05:0.95:0.15"
    )
    cells = found.posterior.stack()
    exact = cells.groupby([round(t - c, 10) for t, c in cells.index]).sum()
    assert found.difference.round(14).to_dict() == pytest.approx(exact.to_dict(), abs=1e-12)
    assert found.summary[["grid_interval_low", "grid_interval_high"]].tolist() == pytest.approx([0.1, 0.1])
    path = found.to_excel(tmp_path / "a.xlsx")
    assert fs.load_study(path) == found.study and fs.audit(path).passed


def test_unequal_steps_that_are_too_many_to_list_stay_grids():
    assert design_of(study(treatment_grid="0:1:0.002", control_grid="0:1:0.0025"), 0).lists is None


def test_a_study_may_have_passed_its_planned_size():
    summary = fs.analyse(treatment="14/15", control="2/15", planned=10).summary
    assert summary["answer_probability"] > 0.99 and summary["predictive_p_success"] is None


def test_a_setting_takes_one_entry_and_its_use(tmp_path):
    """Apply the recipe in the docs to a copy of the source, and meet the setting in every interface."""
    package = shutil.copytree(ROOT / "src" / "fourslices", tmp_path / "fourslices")
    if not (package / "templates").exists():
        shutil.copytree(ROOT / "templates", package / "templates")
    recipe = (ROOT / "docs" / "architecture.md").read_text("utf-8").partition("## Adding a setting")[2]
    for name, anchor, added in re.findall(r"```diff\n@@ (\S+)\n (.*)\n((?:\+.*\n)+)```", recipe):
        before, found, after = (package / name).read_text("utf-8").partition(f"{anchor}\n")
        assert found, anchor
        (package / name).write_text(before + found + re.sub(r"(?m)^\+", "", added) + after, "utf-8")
    (tmp_path / "t.csv").write_text(f"study,{','.join(COUNTS)},audience\nA,1,2,1,4,30\n")
    commands = [
        "build 9/18 3/18 --audience 200 -o a.xlsx",
        "audit a.xlsx",
        "new a.toml a.xlsx",
        "show a.toml --json",
        "batch t.csv --summary-only --json",
        "show --audience 0.5",
    ]
    runs = [
        subprocess.run(
            [sys.executable, "-m", "fourslices", *each.split()], cwd=tmp_path, capture_output=True, text=True
        )
        for each in commands
    ]
    assert [run.returncode for run in runs] == [0, 0, 0, 0, 0, 2], [run.stderr for run in runs]
    assert "audience = 200" in (tmp_path / "a.toml").read_text("utf-8") and "whole number" in runs[-1].stderr
    assert (json.loads(runs[3].stdout)["audience"], json.loads(runs[4].stdout)[0]["audience"]) == (200, 30)
    details = openpyxl.load_workbook(tmp_path / "a.xlsx", data_only=True)["Details"]
    assert {row[0]: row[1] for row in details.values}["More successes in it"] == pytest.approx(200 * (10 - 4) / 20)


def test_a_look_with_thousands_separators_needs_a_semicolon():
    counts = {"treatment": "5000/9000", "control": "4000/9000"}
    assert study(**counts, look=["1,000/2,000;900/2,000"]).look == (((1000, 2000), (900, 2000)),)
    with pytest.raises(fs.InputError, match="no thousands separators"):
        study(**counts, look=["1,000/2,000,900/2,000"])
