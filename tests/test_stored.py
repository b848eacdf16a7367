"""Files in released formats. They are never regenerated: a release that cannot open them needs a migration.

Those of format 1, and their figures, were written by commit 4111949. libreoffice.xlsx was then saved by LibreOffice.
Those of format 2 were written by version 0.2.0, commit 795a19c.
"""

import json
from dataclasses import replace

import numpy as np
import pytest
from support.edits import faults, place_of, rewritten, with_cell
from support.figures import ROOT

import fourslices as fs
from fourslices.auditing.own.compute import block_value
from fourslices.auditing.own.formulas import Formulas, keys_read
from fourslices.classroom.marking import mark_class
from fourslices.files.spreadsheet import read_spreadsheet
from fourslices.output.workbook.formats import map_of
from fourslices.output.workbook.inputs import stored_in

STORED = ROOT / "tests" / "stored" / "format1"
FIGURES = json.loads((STORED / "figures.json").read_text())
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


def has_unequal_steps(study):
    """Such a grid's differences were binned, and are now exact."""
    return len({getattr(group.grid, "step", None) for group in study.groups.values()}) > 1


@pytest.mark.parametrize("name", ["study.toml", "workbook.xlsx"])
def test_a_study_opens_whole(name):
    assert fs.load_study(STORED / name) == STUDY


@pytest.mark.parametrize("name", FIGURES)
def test_a_workbook_and_its_study_file_give_the_same_figures(name):
    study = fs.load_study(STORED / f"{name}.xlsx")
    # A workbook fixes its number of points, and always had a margin.
    from_file = fs.load_study(STORED / ("study.toml" if name == "workbook" else f"{name}.toml"))
    assert replace(from_file, points=study.points, margin=study.margin) == study
    summary = fs.analyse(study).summary
    # An automatic window may move from release to release.
    moves = ("grid_", "likelihood_") if name in ("beta", "testing", "points", "libreoffice") else ()
    moves += ("grid_interval_",) if has_unequal_steps(study) else ()
    figures = {key: value for key, value in FIGURES[name].items() if not key.startswith(moves)}
    assert {key: summary[key] for key in figures} == pytest.approx(figures, rel=2e-3, abs=1e-5)


@pytest.mark.parametrize("name", FIGURES)
def test_a_workbook_passes_its_audit(name):
    audit = fs.audit(STORED / f"{name}.xlsx")
    assert audit.passed and not audit.faults, audit
    assert audit.results[0].values["grid_p_higher"] == pytest.approx(FIGURES[name]["grid_p_higher"])


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("beta", "slice_product"),
        ("beta", "search_end_value"),
        ("libreoffice", "treatment_log_likelihood"),
        ("points", "slice_likelihood"),
        ("points", "gauss_weights"),
        ("stacked", "slice_posterior"),
        ("stacked", "control_draws"),
        ("table", "slice_prior"),
        ("table", "cell_entries"),
        ("testing", "diagonal_share"),
        ("workbook", "continuous_p_equal"),
    ],
)
def test_a_planted_fault_is_shown_at_its_cell(name, key, tmp_path):
    source = STORED / f"{name}.xlsx"
    sheet, cell = place_of(source, key, last=True)
    ((severity, _, *where),) = faults(with_cell(source, tmp_path / "a.xlsx", sheet, cell, 0.123))
    assert (severity, where) == ("wrong", [sheet, cell])


@pytest.mark.parametrize("name", ["workbook", "table"])
def test_every_formula_can_be_worked_out_from_the_map_alone(name):
    book = read_spreadsheet(STORED / f"{name}.xlsx")
    lines = map_of(book).lines
    stored = {key: stored_in(line, list(book.cells(line.area))) for key, line in lines.items()}
    formulas = Formulas(book, {key: line.area for key, line in lines.items()})
    for key, line in lines.items():
        if keys_read(line):
            value = block_value(formulas, line, stored)
            assert value == (stored[key] if line.is_text else pytest.approx(stored[key], rel=1e-9, abs=1e-12)), key


def test_a_name_pointed_at_another_input(tmp_path):
    path = rewritten(STORED / "table.xlsx", tmp_path / "a.xlsx", b">Answer!$C$7<", b">Answer!$B$7<")
    (finding,) = fs.audit(path).faults
    assert (finding.kind, finding.cells, finding.names) == ("wrong-name", "C7", {"control_trials": "Answer!$C$7"})
    with pytest.raises(fs.InputError, match="wrong cell"):
        fs.load_study(path)


def test_a_name_pointed_at_another_slice(tmp_path):
    path = rewritten(STORED / "table.xlsx", tmp_path / "a.xlsx", b">Posterior!$C$7:$F$9<", b">Product!$C$7:$F$9<")
    assert faults(path) == [("wrong", "structure", "Product", "C7:F9")]


def test_the_loss_of_the_name_that_gave_the_format(tmp_path):
    path = rewritten(STORED / "table.xlsx", tmp_path / "a.xlsx", b'"fourslices_format"', b'"other"')
    assert "format 1" in fs.audit(path).checked[0] and fs.load_study(path) == fs.load_study(STORED / "table.toml")


def test_an_exercise_can_still_be_marked():
    marks = mark_class(STORED / "exercise", [STORED / "returned.xlsx"]).marks
    assert [(mark.student, mark.total) for mark in marks] == [("Ann", 8), ("Bo", None)]


FORMAT2 = STORED.with_name("format2")
FIGURES2 = json.loads((FORMAT2 / "figures.json").read_text())
# An automatic window may move from release to release, and with it all that is read off the grid.
ON_THE_GRID = ("grid_", "likelihood_", "slice_", "difference_", "treatment_grid", "control_grid")
AUTOMATIC = ("automatic", "effect", "groups", "one", "planned", "testing")
# The key of a block that only this design has, or has in this form.
PLANTED = {
    "automatic": "slice_likelihood",
    "compared": "compared_p_higher",
    "effect": "slice_prior",
    "effect-testing": "continuous_p_equal",
    "groups": "group_p_best",
    "lists": "difference_probabilities",
    "one": "predictive",
    "one-testing": "slice_prior",
    "one-weights": "slice_product",
    "plain": "slice_posterior",
    "plain-testing": "slice_prior",
    "planned": "predictive_p_success",
    "stacked": "control_draws",
    "table": "slice_prior",
    "testing": "bayes_factor_equal",
    "updated": "look_p_higher",
}


@pytest.mark.parametrize("name", FIGURES2)
def test_format_2_gives_the_same_figures(name):
    study = fs.load_study(FORMAT2 / f"{name}.xlsx")
    assert study == fs.load_study(FORMAT2 / f"{name}.toml")
    found = fs.analyse(study).to_dict()
    for key, figure in FIGURES2[name].items():
        if key.endswith(("label", "labels")):
            assert found[key] == figure
        elif has_unequal_steps(study) and key.startswith(("grid_interval_", "difference_")):
            continue
        elif not (name in AUTOMATIC and key.startswith(ON_THE_GRID)):
            wanted = np.array(figure, float)
            assert np.array(found[key], float) == pytest.approx(wanted, rel=1e-4, abs=1e-7, nan_ok=True), key


@pytest.mark.parametrize("name", FIGURES2)
def test_format_2_passes_its_audit_on_its_own_grid(name):
    audit = fs.audit(FORMAT2 / f"{name}.xlsx")
    assert audit.passed and not audit.faults, audit
    key = "grid_mean" if name.startswith("one") else "grid_p_higher"
    assert audit.results[0].values[key] == pytest.approx(FIGURES2[name][key])


@pytest.mark.parametrize("name", FIGURES2)
def test_format_2_shows_a_planted_fault_at_its_cell(name, tmp_path):
    source = FORMAT2 / f"{name}.xlsx"
    sheet, cell = place_of(source, PLANTED[name], last=True)
    ((severity, _, *where),) = faults(with_cell(source, tmp_path / "a.xlsx", sheet, cell, 0.123))
    assert (severity, where) == ("wrong", [sheet, cell])


def test_a_testing_prior_passes_where_only_one_axis_has_moved_since():
    """127/200 against 60/80. Under a testing prior, the other axis would copy the one that is fixed as the file's."""
    assert fs.audit(FORMAT2 / "testing-window.xlsx").passed


def test_a_lecturers_material_opens_whole():
    assert fs.load_study(FORMAT2 / "lesson.toml") == fs.Study(
        fs.Group(7, 9, above=0.6),
        fs.Group(3, 8),
        title="A lesson",
        source="Made up.",
        course="STAT 101",
        introduction="First.\n\nSecond.",
        closing="Last.",
        leave_out=["curves"],
        include=["bayes-factor"],
        subset=(0.5, 0.7, 0.3, 0.3),
        look=[((3, 4), (1, 4))],
        look_labels=["May", "June"],
        question=[fs.Question("Why?", 2), fs.Question("How likely?", result="grid_p_higher")],
    )
