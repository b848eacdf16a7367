"""The calculation of a hand-made workbook: proved, faulty, or not established."""

import json
import re

import openpyxl
import pytest
from openpyxl.worksheet.cell_range import CellRange
from support.by_hand import FAULTS, ByHand
from support.figures import PUBLISHED
from support.gallery import BODY, GALLERY, C, T, build, column_table, grids, listed
from support.layouts import LAYOUTS
from support.programs import libreoffice, parts_of, save_parts, some

import fourslices as fs
from fourslices.auditing import calculation
from fourslices.auditing.handmade.survey import Survey
from fourslices.files.spreadsheet import read_spreadsheet

WORKBOOKS = GALLERY | LAYOUTS
SLIPS = [(name, slip) for name, (_, slips) in WORKBOOKS.items() for slip in slips]
BOTH = {"treatment": "13/20", "control": "6/18"}


def places(findings):
    return [(each.sheet, each.cells) for each in findings]


def counts_of(audit):
    counts = list(audit.inputs.values())
    keys = ("treatment", "control") if len(counts) == 4 else ("counts",)
    return {key: f"{s}/{n}" for key, s, n in zip(keys, counts[::2], counts[1::2], strict=False)}


def given(sheet):
    return {"treatment": "{}/{}".format(*sheet.treatment), "control": "{}/{}".format(*sheet.control)}


def pasted(path, rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append([float(text) if re.fullmatch(r"[\d.E-]+", text) else text or None for text in row])
    workbook.save(path)
    return path


def chapter8_rows(*numbers):
    paths = [next(PUBLISHED.glob(f"chapter8-{number}-*")) for number in numbers]
    return [line.split("\t") for path in paths for line in [*path.read_text().splitlines(), "", ""]]


@pytest.mark.parametrize("seed", range(36))
def test_varied_sheets_show_the_planted_cause_and_accuse_no_other(seed, tmp_path):
    sheet = ByHand(seed, (None, None, None, None, *FAULTS)[seed % 12])
    audit = fs.audit(sheet.live(tmp_path / "a.xlsx"), **given(sheet))
    if sheet.fault:
        assert places(audit.faults) == [sheet.cause] or (not audit.faults and sheet.cause in places(audit.questions))
    else:
        assert audit.calculation == "proved" and not audit.findings, str(audit)
        assert tuple(audit.inputs.values()) == (*sheet.treatment, *sheet.control)


@pytest.mark.parametrize("seed", range(6))
def test_printed_values_are_judged_at_their_own_precision(seed, tmp_path):
    sheet = ByHand(seed, "misprint" if seed % 2 else None)
    audit = fs.audit(sheet.printed(tmp_path / "a.xlsx"), **given(sheet))
    assert not audit.faults and bool(audit.questions) == bool(sheet.fault), str(audit)
    assert not sheet.fault or not CellRange(audit.questions[0].cells).isdisjoint(CellRange(sheet.cause[1]))
    assert audit.calculation == ("not established" if sheet.fault else "proved")


@pytest.mark.parametrize("numbers", [(1, 2, 3, 4), (2, 4), (4,)])
def test_chapter_8_pasted_into_one_sheet(numbers, tmp_path):
    audit = fs.audit(pasted(tmp_path / "a.xlsx", chapter8_rows(*numbers)))
    assert audit.calculation == "proved" and list(audit.inputs.values()) == [14, 15, 2, 15], str(audit)


def test_a_real_misprint(tmp_path):
    """J. Albert and A. Rossman, Workshop Statistics (2009 draft), activity 21-2."""
    rows = [row.split(" ") for row in (" .3 .5 .7", ".7 .000 .001 .000", ".5 .016 .131 .016", ".3 .248 .480 .119")]
    audit = fs.audit(pasted(tmp_path / "a.xlsx", rows), treatment="4/16", control="8/16")
    assert audit.calculation == "not established" and audit.questions and not audit.faults


@pytest.mark.parametrize(("seed", "place"), [(0, 0), (1, 2), (2, -1), (3, 0)])
def test_a_mistyped_axis_value_is_asked_about(seed, place, tmp_path):
    sheet = ByHand(seed)
    cell = sheet.cell("likelihood", place % len(sheet.rows), -1)
    cell.value = abs(cell.value - 0.033)
    audit = fs.audit(sheet.live(tmp_path / "a.xlsx"))
    assert audit.calculation == "not established" and (cell.parent.title, cell.coordinate) in places(audit.questions)


@pytest.mark.parametrize(
    ("slip", "kind", "fix", "words"),
    [
        ({"D18": 0.5}, "typed-over", "=$A18^$B$2*(1-$A18)^$B$4*D$15^$C$2*(1-D$15)^$C$4", "D18 gives 0.5; mended"),
        ({"D26": None}, "empty-cell", "=D10*D18", "not in proportion to Sheet1!B8:F12 times Sheet1!B16:F20"),
        ({"B26:F26": "=B10*B17"}, "wrong-formula", "=B10*B18", "lacks the formula that the cells around it have"),
        ({"B32:F36": "=B24/H28"}, "wrong-formula", "=B24/$H$28", "goes astray"),
        ({"H28": "=SUM(B24:F27)"}, "wrong-formula", "=SUM(B24:F28)", "wrong range"),
        ({"G24:G28": "=SUM(B24:C24)", "H28": "=SUM(G24:G28)"}, "wrong-formula", "=SUM(B24:F24)", "wrong range"),
        ({"C4": "=B3-C2"}, "wrong-formula", "=C3-C2", "6 successes and 14 failures, not the 6 and 12"),
        ({"B3": 21}, "inputs-differ", None, "should be 20"),
        ({"B16:F20": "=$A16^$B$4*(1-$A16)^$B$2*B$15^$C$4*(1-B$15)^$C$2"}, "wrong-counts", None, "7 successes and 13"),
    ],
)
def test_a_fault_has_its_cells_its_words_and_a_fix_unless_an_input_may_be_to_blame(slip, kind, fix, words, tmp_path):
    audit = fs.audit(build(tmp_path / "a.xlsx", grids(), slip), **BOTH)
    (fault,) = audit.faults
    assert (fault.cells, fault.kind, fault.fix, bool(fault.edits)) == (next(iter(slip)), kind, fix, bool(fix))
    assert words in fault.message and audit.calculation == "faulty"


@pytest.mark.parametrize(
    "slip",
    [
        {"B32:F36": "=B24/$G$27", "G24:G28": "=SUM(B24:F24)"},
        {"B32:F36": "=B24/$G$27", "G27": "=SUM(B26:F28)"},
        {"B24:F28": "=B8*B16*B8"},
        {"B24:F28": "=B$8*B16", "B8:F12": "=$A8^2*B$7"},
    ],
    ids=["a row's total", "a subtotal", "the prior twice", "one row of the prior"],
)
def test_a_slip_that_no_one_edit_proves_is_asked_about(slip, tmp_path):
    audit = fs.audit(build(tmp_path / "a.xlsx", grids(), slip), **BOTH)
    assert not audit.faults and next(iter(slip)) in [each.cells for each in audit.questions], str(audit)


def test_a_typed_divisor_is_asked_about_where_there_is_no_prior(tmp_path):
    cells = {
        "A1:B1": [7, 5],
        "A3:A7": [0.1, 0.3, 0.5, 0.7, 0.9],
        "B3:B7": "=A3^$A$1*(1-A3)^$B$1",
        "B8": 0.0004,
        "C3:C7": "=B3/$B$8",
    }
    audit = fs.audit(build(tmp_path / "a.xlsx", cells), counts="7/12")
    assert not audit.faults and "B8" in [each.cells for each in audit.questions], str(audit)


def test_a_right_value_typed_over_is_fragile(tmp_path):
    (fault,) = fs.audit(build(tmp_path / "a.xlsx", grids(), {"D18": 0.5**38})).faults
    assert (fault.severity, fault.cells) == ("fragile", "D18")


def test_a_stale_value_is_a_fault(tmp_path):
    (saved,) = libreoffice([build(tmp_path / "a.xlsx", grids())], tmp_path / "out")
    parts = {name: data.replace(b"<v>13</v>", b"<v>12</v>") for name, data in parts_of(saved).items()}
    assert [(each.kind, each.cells) for each in fs.audit(save_parts(parts, saved)).faults] == [("stale-value", "B4")]


@pytest.mark.parametrize(
    ("kinds", "cells"),
    [
        (("Successes", "Trials", "Failures"), []),
        (("Lost", "Shipped", "Arrived"), ["B16:F20"]),
        (("Failures", "Units tested", "Others"), ["B2", "C2", "B16:F20"]),
    ],
)
def test_labels_may_confirm_the_counts_or_raise_a_question(kinds, cells, tmp_path):
    path = build(tmp_path / "a.xlsx", grids(kinds=kinds))
    audit = fs.audit(path)
    assert [each.cells for each in audit.findings] == [each.cells for each in audit.questions] == cells
    assert list(audit.inputs.values()) == [13, 20, 6, 18] and audit.passed == (not cells)
    assert fs.audit(path, **BOTH).passed


def test_groups_on_each_others_axes_do_not_pass(tmp_path):
    slip = {"B16:F20": "=$A16^$C$2*(1-$A16)^$C$4*B$15^$B$2*(1-B$15)^$B$4"}
    audit = fs.audit(build(tmp_path / "a.xlsx", grids(), slip), **BOTH)
    (asked,) = audit.findings
    assert (asked.severity, asked.cells) == ("question", "B16:F20") and not audit.passed
    assert "Drug" in asked.message and "the rows have the counts of Placebo" in asked.message


def test_a_prior_is_confirmed_by_its_options_or_by_its_name(tmp_path):
    path = build(tmp_path / "a.xlsx", grids(), {"B8:F12": "=IF($A8=B$7,0.5/5,0.5/20)"})
    assert [each.cells for each in fs.audit(path, **BOTH).unconfirmed] == ["B8:F12"]
    assert fs.audit(path, **BOTH, prior_equal=0.5).passed and fs.audit(path, **BOTH, expect={"B8": "prior"}).passed
    assert [each.kind for each in fs.audit(path, **BOTH, prior_equal=0.4).questions] == ["prior"]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_files_saved_by_libreoffice(suffix, tmp_path):
    sheets = [ByHand(3), ByHand(4, "wrong number")]
    paths = libreoffice(
        [sheet.live(tmp_path / f"{at}.xlsx") for at, sheet in enumerate(sheets)], tmp_path / "out", to=suffix
    )
    right, faulty = (fs.audit(path, **given(sheet)) for path, sheet in zip(paths, sheets, strict=True))
    assert right.calculation == "proved" and not right.findings and places(faulty.findings)[0] == sheets[1].cause
    assert bool(right.not_checked) == (suffix == "xls")


def test_a_stray_cell_a_false_dimension_and_an_external_link(tmp_path):
    path = build(tmp_path / "a.xlsx", grids(), {"XFD1048576": 5, "A5": "=[1]Other!A1+SUM(A1000:XFD1048575)+NOSUCH(1)"})
    parts = {
        name: re.sub(rb'dimension ref="[^"]*"', b'dimension ref="A1"', data) for name, data in parts_of(path).items()
    }
    audit = fs.audit(save_parts(parts, path), **BOTH)
    assert audit.calculation == "proved" and places(audit.findings) == [("Sheet1", "A5")], str(audit)


def test_no_slice_or_no_posterior_is_never_a_pass(cli, tmp_path):
    run = cli("audit", pasted(tmp_path / "a.xlsx", [["budget", "1", "2"], ["rent", "0.5", "0.2"]]))
    assert run.status == 2 and "could be found" in run.err
    audit = fs.audit(pasted(tmp_path / "c.xlsx", chapter8_rows(1, 3)))
    assert audit.verdict == "partly checked" and audit.not_checked == ["the posterior, which was not found"]


def test_a_slice_that_cannot_be_worked_out_is_not_proved(tmp_path):
    audit = fs.audit(build(tmp_path / "a.xlsx", column_table(), {"B6:B16": "=ZORP(A6)"}), counts="7/12")
    assert audit.calculation == "not established" and not audit.faults


@pytest.mark.parametrize("name", WORKBOOKS)
def test_each_layout_is_proved(name, tmp_path):
    audit = fs.audit(build(tmp_path / "a.xlsx", WORKBOOKS[name][0]))
    assert (audit.calculation == "proved" or name == "across, with two models") and not audit.faults, str(audit)


@pytest.mark.parametrize(("name", "slip"), some(SLIPS, 4), ids=str)
def test_each_slip_is_shown_at_its_cells(name, slip, tmp_path):
    counts = counts_of(fs.audit(build(tmp_path / "right.xlsx", WORKBOOKS[name][0]))) or {"counts": "8/10"}
    audit = fs.audit(build(tmp_path / "a.xlsx", WORKBOOKS[name][0], slip), **counts)
    sheet, _, cells = next(iter(slip)).rpartition("!")
    meets = [
        each.sheet == (sheet or "Sheet1") and not CellRange(each.cells).isdisjoint(CellRange(cells))
        for each in audit.faults or (*audit.questions, *audit.unconfirmed)
    ]
    assert all(meets) if audit.faults else any(meets), str(audit)


def test_a_workbook_of_ours_without_its_map_says_so(tmp_path):
    workbook = openpyxl.load_workbook(fs.analyse(fs.load_study("chapter8")).to_excel(tmp_path / "a.xlsx", plain=True))
    del workbook["Map"]
    workbook.save(tmp_path / "a.xlsx")
    audit = fs.audit(tmp_path / "a.xlsx")
    assert "no-map" in [each.kind for each in audit.findings] and not audit.faults, audit
    assert list(audit.inputs.values()) == [14, 15, 2, 15]


def test_a_proof_gives_the_true_results_and_the_treatments_axis(tmp_path):
    (results,) = fs.audit(build(tmp_path / "a.xlsx", grids()), treatment="6/18", control="13/20").results
    grid = fs.Grid(0.1, 0.9, 0.2)
    right = fs.analyse(fs.Study(fs.Group(6, 18, grid=grid), fs.Group(13, 20, grid=grid))).to_dict() | {"level": 0.9}
    assert "Placebo as the treatment" in results.where and len(results.values) == 8
    assert results.values == pytest.approx({key: right[key] for key in results.values})


def test_the_gravest_verdict_is_the_exit_status(cli, tmp_path):
    layers = {0: {}, 1: {"D34": 0.5}, 3: listed("J", "K", 2, ("Zorp", f"=SUMPRODUCT(({T}>{C})*{BODY})"))}
    files = {status: build(tmp_path / f"{status}.xlsx", grids(), layer) for status, layer in layers.items()}
    files[2] = tmp_path / "missing.xlsx"
    for statuses in ([0, 0], [3, 0], [1, 3], [2, 1]):
        run = cli("audit", *(files[each] for each in statuses), "--treatment", "13/20", "--control", "6/18", "--json")
        assert run.status == statuses[0] and len(json.loads(run.out)) == len(set(statuses))


@pytest.mark.parametrize("option", [["--draws", "50"], ["--success", "yes"], ["--force"], ["--theme", "a.toml"]])
def test_options_that_would_be_ignored_are_refused(option, cli, tmp_path):
    run = cli("audit", build(tmp_path / "a.xlsx", grids()), *option)
    assert run.status == 2 and option[0] in run.err


def test_a_whole_column_formula_across_a_slice_is_quick_work(tmp_path):
    path = build(
        tmp_path / "a.xlsx",
        grids(),
        {"B32:F36": "=B24/SUMPRODUCT($H:$H*($G:$G=$G$28))", "B24:F28": "=B8*B16+SUM($Z:$AZ)"},
    )
    assert fs.audit(path, **BOTH).passed


def test_the_questions_about_priors_keep_to_the_time_limit(tmp_path):
    """Their work grows fastest with a long chain of updates."""
    survey = Survey(calculation.Calculation(read_spreadsheet(build(tmp_path / "a.xlsx", grids()))), [])
    survey.calc.deadline = 0
    with pytest.raises(calculation.TooMuchWork):
        survey.is_prior(survey.finals[0])


def test_a_file_that_needs_too_long_is_partly_checked(monkeypatch, tmp_path):
    monkeypatch.setattr(calculation, "MOST_SECONDS", -1)
    audit = fs.audit(build(tmp_path / "a.xlsx", grids()))
    assert audit.verdict == "partly checked" and "seconds" in audit.not_checked[0]
