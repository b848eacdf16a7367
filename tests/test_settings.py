"""All that comes from the table of settings."""

import re

import pytest
from support.figures import ROOT, study

import fourslices as fs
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
