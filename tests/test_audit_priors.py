"""A prior may be anything, so a slip in one is a question at its cells and never a fault."""

import pytest
from support.gallery import build, column_table, grids

import fourslices as fs

BOTH = {"treatment": "13/20", "control": "6/18"}
SHAPES = {"H1:I1": [3, 2], "H2:I2": [2, 4]}
BETAS = "=_xlfn.BETA.DIST($A8,$H$1,$I$1,FALSE)*_xlfn.BETA.DIST(B$7,$H$1,$I$1,FALSE)"
POWERS = "=$A8^($H$1-1)*(1-$A8)^($I$1-1)*B$7^($H$2-1)*(1-B$7)^($I$2-1)"
WEIGHTS = {"H8:H12": [1, 2, 3, 2, 1], "B6:F6": [2, 3, 3, 2, 1]}
GRIDS = {
    "a wrong divisor": ("=IF($A8=B$7,0.5/5,0.5/20)", "/20", "/25", "adds up to 0.9"),
    "a cumulative curve": (BETAS, "FALSE)*", "TRUE)*", "only ever rises"),
    "an axis held still": (BETAS, "$A8", "$A$8", "reads A8 for every model"),
    "an input that slides": ("=1+$H$1*($A8=B$7)", "$H$1", "H1", "only some models"),
    "one group's shapes swapped": (BETAS, "B$7,$H$1,$I$1", "B$7,$I$1,$H$1", "no count of one group"),
    "the other group's shape": (POWERS, "$H$2", "$H$1", "no count of one group"),
    "a lost minus one": (POWERS, "($I$2-1)", "$I$2", "inputs alike"),
    "a bracket closed early": ("=9/SQRT($A8*(1-$A8)*B$7*(1-B$7))", ")*B$7*(1-B$7))", "))*B$7*(1-B$7)", "differently"),
    "curves added": (BETAS, ")*_", ")+_", "adds those of the two"),
    "weights held still": ("=$H8*B$6", "$H8", "$H$8", "only one group"),
    "weights squared and added": ("=$H8*B$6", "$H8*B$6", "($H8+B$6)^2", "no axis or factor"),
}


def asked(audit, cells):
    assert not audit.faults, str(audit)
    return " ".join(each.message for each in audit.questions if each.cells == cells)


@pytest.mark.parametrize("name", GRIDS)
def test_a_slip_in_a_priors_formula_is_asked_about_and_the_right_one_is_not(name, tmp_path):
    formula, old, new, words = GRIDS[name]
    inputs = WEIGHTS if "B$6" in formula else SHAPES
    right = fs.audit(build(tmp_path / "a.xlsx", grids(), inputs, {"B8:F12": formula}), **BOTH)
    assert right.calculation == "proved" and not right.findings, str(right)
    audit = fs.audit(build(tmp_path / "b.xlsx", grids(), inputs, {"B8:F12": formula.replace(old, new)}), **BOTH)
    assert words in asked(audit, "B8:F12"), str(audit)


@pytest.mark.parametrize(
    ("weights", "cell", "typed", "cells"),
    [
        ([1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1], "B9", 44, "B9"),
        ([0, 0.02, 0.05, 0.11, 0.17, 0.3, 0.17, 0.11, 0.05, 0.02, 0], "B10", 0.11, "B6:B16"),
        ([0, 2, 5, 11, 17, 30, 17, 11, 5, 2, 0], "B10", 27, "B6:B16"),
        ("=1/11", "B6", 0.5, "B6"),
    ],
)
def test_a_mistyped_weight_is_asked_about(weights, cell, typed, cells, tmp_path):
    right = column_table() | {"B6:B16": weights}
    assert not fs.audit(build(tmp_path / "a.xlsx", right), counts="7/12").findings
    assert asked(fs.audit(build(tmp_path / "b.xlsx", right, {cell: typed}), counts="7/12"), cells)


@pytest.mark.parametrize(
    "slip",
    [{"D6:D16": "=PRODUCT(A6:C6)"}, {"D6:D16": "=C6"}, {"C6:C16": "=BINOMDIST($B$1,$B$2,A6,TRUE)"}],
    ids=["a product that takes in p", "the prior left out", "a cumulative likelihood"],
)
def test_a_beta_prior_is_not_taken_for_the_data(slip, tmp_path):
    prior = {"G6:G16": "=A6^2*(1-A6)^3", "B6:B16": "=G6/SUM(G$6:G$16)"}
    assert not fs.audit(build(tmp_path / "a.xlsx", column_table(), prior), counts="7/12").findings
    audit = fs.audit(build(tmp_path / "b.xlsx", column_table(), prior, slip), counts="7/12")
    assert asked(audit, next(iter(slip))), str(audit)


def test_a_prior_may_follow_a_class_that_is_worked_out_for_each_model(tmp_path):
    prior = {"G6:G16": '=IF(A6=0.5,"fair","bent")', "B6:B16": '=IF(G6="fair",10,1)'}
    audit = fs.audit(build(tmp_path / "a.xlsx", column_table(), prior), counts="7/12")
    assert audit.calculation == "proved" and not audit.findings, str(audit)
