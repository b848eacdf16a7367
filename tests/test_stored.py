"""Files in released formats. They are never regenerated: a release that cannot open them needs a migration.

Those of format 1, and their figures, were written by commit 4111949. libreoffice.xlsx was then saved by LibreOffice.
"""

import json
from dataclasses import replace

import pytest
from support.edits import faults, place_of, rewritten, with_cell
from support.figures import ROOT

import fourslices as fs
from fourslices.auditing.own.compute import block_value
from fourslices.auditing.own.formulas import keys_read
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
    moves = ("grid_", "likelihood_") if name in ("testing", "points", "libreoffice") else ()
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
    for key, line in lines.items():
        if keys_read(line):
            value = block_value(line, stored, None)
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
