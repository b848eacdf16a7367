"""A workbook describes itself: in every design, and whatever a later release changes."""

import numpy as np
import pytest
from support.edits import faults, place_of, with_cell
from support.figures import ROOT
from support.programs import gnumeric, libreoffice, some

import fourslices as fs
from fourslices.auditing.own.compute import block_value
from fourslices.auditing.own.formulas import Formulas
from fourslices.files.spreadsheet import read_spreadsheet
from fourslices.formula.functions import join
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model import assemble, cells, solve
from fourslices.output.workbook.inputs import stored_in
from fourslices.output.workbook.map import read_map
from fourslices.study.options import with_options

TWO = {"treatment": "9/14", "control": "5/16"}
DESIGNS = {
    "plain": (TWO, "slice_likelihood"),
    "plain-one": ({"counts": "10/15", "prior": "2,3"}, "slice_product"),
    "one": ({"counts": "5/20", "prior_equal": 0.5, "draws": 10}, "continuous_p_equal"),
    "list": (TWO | {"grid": "0.1,0.3,0.7", "prior_weights": "1,2,1"}, "difference_probabilities"),
    "updated": (TWO | {"prior_from": fs.load_study("by-hand"), "margin": 0.1}, "earlier_slice_posterior"),
    "looks": (TWO | {"look": ["2/5,1/6", "5/9,3/11"], "planned": 10**9}, "look_p_higher"),
    "next": (TWO | {"next": 5, "prior_equal": 0.5}, "control_predictive"),
    "effect": (TWO | {"effect_prior": "0,0.5"}, "slice_prior"),
    "compared": (TWO | {"compare": [{"label": "Sceptic", "prior": "20,20"}]}, "compared_p_higher"),
    "groups": ({"group": ["A=5/20", "B=9/20", "C=7/25"]}, "group_p_best"),
}
"""Each design's options, and a block of its own in which to plant a fault."""


def lines_of(path):
    return read_map(read_spreadsheet(path, only=("fourslices_format",))).lines


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("designs")
    return {
        name: fs.analyse(with_options(None, options)).to_excel(folder / f"{name}.xlsx", plain=name.startswith("plain"))
        for name, (options, _) in DESIGNS.items()
    }


@pytest.fixture(scope="module")
def saved(built, tmp_path_factory):
    """Each design with its level retyped and a fault planted, then recalculated and saved by LibreOffice."""
    folder = tmp_path_factory.mktemp("edited")
    paths = {name: folder / built[name].name for name in some(DESIGNS, 3)}
    for name, path in paths.items():
        with_cell(built[name], path, *place_of(built[name], "level"), 0.8)
        with_cell(path, path, *place_of(built[name], DESIGNS[name][1]), 0.0123)
    return dict(zip(paths, libreoffice(list(paths.values()), folder / "out"), strict=True))


@pytest.mark.parametrize("name", some(DESIGNS, 3))
def test_each_design_shows_just_its_fault_and_serves_as_a_study(saved, name):
    (options, key), path = DESIGNS[name], saved[name]
    audit = fs.audit(path)
    assert [(each.kind, each.sheet, each.cells) for each in audit.faults] == [("typed-over", *place_of(path, key))]
    assert audit.not_checked == []
    study = with_options(None, options | {"level": 0.8})
    results = [fs.analyse(each).to_dict() for each in (fs.load_study(path), study)]
    for result in ("level", "continuous_p_higher", "continuous_interval_low", "look_p_higher", "group_p_best"):
        assert results[0][result] == pytest.approx(results[1][result])


@pytest.mark.parametrize("name", DESIGNS)
def test_a_later_release_could_work_out_every_formula_from_the_map_alone(built, name, monkeypatch):
    monkeypatch.setattr("fourslices.auditing.calculation.MOST_SECONDS", float("inf"))
    book = read_spreadsheet(built[name])
    lines = read_map(book).lines
    stored = {key: stored_in(line, list(book.cells(line.area))) for key, line in lines.items()}
    formulas = Formulas(book, {key: line.area for key, line in lines.items()})
    for key, line in lines.items():
        if line.is_formula:
            value = block_value(formulas, line, stored)
            assert value is not None, key
            assert (value == stored[key]).all() if line.is_text else np.allclose(value, stored[key], equal_nan=True), (
                key
            )


def test_a_bad_input_of_a_part_is_shown_at_its_own_cell(built, tmp_path):
    place = place_of(built["looks"], "look_control_trials", last=True)
    assert faults(with_cell(built["looks"], tmp_path / "a.xlsx", *place, -3)) == [("wrong", "invalid-input", *place)]


def test_a_search_that_another_program_ends_differently_is_not_stale(tmp_path):
    study = with_options(None, TWO | {"effect_prior": "0,0.5", "baseline_prior": "beta"})
    assert fs.audit(gnumeric([fs.analyse(study).to_excel(tmp_path / "a.xlsx")], tmp_path / "out")[0]).passed


@pytest.fixture
def next_release(chapter8, monkeypatch):
    """It changes a formula, rewords a sentence, and adds an input and a result."""
    add, cells_of = Scope.add, cells.cells_of

    def changed(scope, name, label, formula, *more, **named):
        if scope.key(name) == "slice_product":
            formula = 2 * formula
        elif scope.key(name) == "answer":
            formula = join("In short: ", formula)
        elif scope.key(name) == "grid_p_higher":
            top = Scope(scope.register, current=scope.current)
            add(
                top,
                "expected_gain",
                "Expected gain",
                formula * top.input(Input("gain", "Gain", "", high=9)),
                named=True,
            )
        return add(scope, name, label, formula, *more, **named)

    monkeypatch.setattr(Scope, "add", changed)
    for module in (cells, solve):
        monkeypatch.setattr(module, "cells_of", lambda *given: cells_of(*given) | {"gain": 2.0})
    assemble.model_of.cache_clear()
    yield
    assemble.model_of.cache_clear()


def test_workbooks_outlive_a_change_to_the_model(chapter8, next_release, tmp_path):
    now, before = lines_of(fs.analyse(fs.load_study(chapter8)).to_excel(tmp_path / "new.xlsx")), lines_of(chapter8)
    assert now.keys() - before.keys() >= {"gain", "expected_gain"}
    assert all(now[key].pattern != before[key].pattern for key in ("slice_product", "answer"))
    for path in (chapter8, ROOT / "tests" / "stored" / "format1" / "beta.xlsx"):
        assert str(fs.load_study(path).treatment) == "14/15" and fs.audit(path).passed
        assert faults(with_cell(path, tmp_path / "a.xlsx", "Product", "D8", 0.5)) == [
            ("wrong", "typed-over", "Product", "D8")
        ]


def test_the_map_reads_as_the_list_of_formulas(chapter8):
    lines = lines_of(chapter8)
    assert lines["slice_product"].pattern == "slice_prior[i,j]*slice_likelihood[i,j]"
    assert lines["product_row_sums"].pattern == "SUM(slice_product[i])"
    assert lines["slice_product"].area == ("Product", 7, 3, 11, 11)
    assert (lines["control_trials"].left, lines["control_trials"].above) == ("Trials", "Control")


def test_labels_are_found_across_a_wide_table(tmp_path):
    study = with_options(None, TWO | {"treatment_grid": "0.4:0.6:0.2", "control_grid": "0:1:0.004"})
    assert fs.audit(fs.analyse(study).to_excel(tmp_path / "a.xlsx")).passed


def test_a_long_list_runs_on_over_several_rows(tmp_path):
    values = np.sort(np.random.default_rng(1).random(300)).round(9)
    study = with_options(None, {"counts": "3/9", "grid": tuple(values.tolist())})
    path = fs.analyse(study).to_excel(tmp_path / "a.xlsx")
    assert (lines_of(path)["grid_values"].numbers().ravel() == values).all()
