"""Files in released formats. They are never regenerated: a release that cannot open them needs a migration."""

import pytest
from support.figures import ROOT

import fourslices as fs
from fourslices.classroom.marking import mark_class

STORED = ROOT / "tests" / "stored" / "format1"
STUDY = fs.Study(
    fs.Group(7, 9, "Né", (2, 1), fs.Grid(0.3, 0.7, 0.2), 0.6),
    fs.Group(3, 8, "Old", (1, 2), fs.Grid(0.3, 0.7, 0.2), 0.4),
    title="Format 1",
    source="Made up.",
    level=0.8,
    threshold=0.2,
    margin=0.1,
    lower_is_better=True,
    prior_equal=0.25,
    subset=(0.5, 0.7, 0.3, 0.3),
    draws=10,
    seed=5,
)


@pytest.mark.parametrize("name", ["study.toml", "workbook.xlsx"])
def test_a_study_opens_whole(name):
    assert fs.load_study(STORED / name) == STUDY


def test_a_workbook_passes_its_audit():
    assert fs.audit(STORED / "workbook.xlsx").passed


def test_an_exercise_can_still_be_marked():
    marks = mark_class(STORED / "exercise", [STORED / "returned.xlsx"]).marks
    assert [(mark.student, mark.total) for mark in marks] == [("Ann", 8), ("Bo", None)]
