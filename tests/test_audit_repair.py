import datetime
import hashlib
import json
import re

import openpyxl
import pytest
from openpyxl.chart import LineChart, Reference
from openpyxl.comments import Comment
from support.gallery import GALLERY, build
from support.programs import libreoffice, parts_of, save_parts

import fourslices as fs

WORDS = GALLERY["words"][0]
SLIPS = {
    "words": {"C4": "=B3-C2", "D19": None, "B32:F36": "=B24/SUM($B24:$F24)", "K3": 0.5},
    "one proportion": {"C6:C16": "=BINOMDIST($B$1,$B$2,A6,TRUE)", "A9": 0.35},
    "no titles, and all in one step": {"B13:F17": ("=B5:F9/SUM(B5:F8)",)},
}


def values(path):
    workbook = openpyxl.load_workbook(path, data_only=True)
    cells = (cell for row in workbook.worksheets[0].rows for cell in row if cell.value is not None)
    return {cell.coordinate: cell.value for cell in cells}


def test_a_mended_copy_audits_clean_and_recalculates_to_the_right_answer(cli, tmp_path):
    right = [build(tmp_path / f"right{at}.xlsx", GALLERY[name][0]) for at, name in enumerate(SLIPS)]
    spoilt = [build(tmp_path / f"spoilt{at}.xlsx", GALLERY[name][0], SLIPS[name]) for at, name in enumerate(SLIPS)]
    saved = libreoffice(right + spoilt, tmp_path / "saved")
    copies = [tmp_path / f"copy{at}.xlsx" for at in range(len(SLIPS))]
    for path, copy in zip(saved[len(SLIPS) :], copies, strict=True):
        run = cli("audit", path, "--repair", copy, "--json")
        assert run.status == 1 and "verdict is: passed" in run.err
        quoted = [
            found
            for each in json.loads(run.out)[0]["findings"]
            for found in re.findall(r"([A-Z]\d+) is ([-\d.e]+); mended, it is ([-\d.e]*\d)", each["message"])
        ]
        before, after = values(path), values(copy)
        assert quoted and all(
            (float(now), float(then)) == pytest.approx((before[cell], after[cell])) for cell, now, then in quoted
        )
    for path, copy, recalculated in zip(saved, copies, libreoffice(copies, tmp_path / "again"), strict=False):
        assert values(copy) == pytest.approx(values(path)) == values(recalculated)


def test_only_the_mended_cells_change_and_each_is_marked(cli, tmp_path):
    workbook = openpyxl.load_workbook(path := build(tmp_path / "a.xlsx", WORDS, {"C33": 0.25, "K3": "=B32"}))
    workbook.active["K3"].comment, workbook.active["A1"].comment = Comment("Mine", "Ann"), Comment("Hello", "Ann")
    workbook.active.add_chart(chart := LineChart(), "M2")
    chart.add_data(Reference(workbook.active, 7, 32, 7, 36))
    workbook.calculation.calcMode = "manual"
    workbook.save(path)
    original = path.read_bytes()
    assert "verdict is: passed" in cli("audit", path, "--repair", tmp_path / "b.xlsx").err
    assert path.read_bytes() == original
    assert parts_of(tmp_path / "b.xlsx")["xl/charts/chart1.xml"] == parts_of(path)["xl/charts/chart1.xml"]
    copy = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    cells = [cell for row in copy.rows for cell in row]
    assert {cell.coordinate for cell in cells if cell.value != workbook.active[cell.coordinate].value} == {"C33", "K3"}
    assert {cell.coordinate for cell in cells if cell.fill.patternType} == {"C33", "K3"}
    assert "0.25" in copy["C33"].comment.text and copy["A1"].comment.text == "Hello"
    assert "Mine" in copy["K3"].comment.text and "=B32" in copy["K3"].comment.text


def test_mending_the_cell_that_a_formula_is_shared_from(cli, tmp_path):
    parts = parts_of(build(tmp_path / "a.xlsx", WORDS, {"G32:G36": "=SUM(C32:F32)", "G34:G36": "=SUM(B34:F34)"}))
    sheet = parts["xl/worksheets/sheet1.xml"].replace(
        b"<f>SUM(C32:F32)</f>", b'<f t="shared" ref="G32:G33" si="0">SUM(C32:F32)</f>'
    )
    parts["xl/worksheets/sheet1.xml"] = sheet.replace(b"<f>SUM(C33:F33)</f>", b'<f t="shared" si="0"/>')
    assert (
        "verdict is: passed"
        in cli("audit", save_parts(parts, tmp_path / "a.xlsx"), "--repair", tmp_path / "b.xlsx").err
    )
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["G33"].value == "=SUM(B33:F33)"


def test_a_workbook_of_ours_is_mended(cli, tmp_path):
    workbook = openpyxl.load_workbook(fs.analyse(fs.load_study("topic21")).to_excel(tmp_path / "a.xlsx"))
    sheet, cells = next(workbook.defined_names["slice_posterior"].destinations)
    cell = workbook[sheet][cells][2][3]
    right, cell.value = cell.value, 0.5
    workbook.defined_names["grid_p_higher"].attr_text = workbook.defined_names["grid_p_lower"].attr_text
    workbook.save(tmp_path / "a.xlsx")
    run = cli("audit", tmp_path / "a.xlsx", "--repair", tmp_path / "b.xlsx")
    assert run.status == 1 and fs.audit(tmp_path / "b.xlsx").passed
    assert openpyxl.load_workbook(tmp_path / "b.xlsx")[sheet][cell.coordinate].value == right


def test_a_repair_replaces_nothing(cli, tmp_path):
    path, other = build(tmp_path / "a.xlsx", WORDS, {"C33": 0.25}), build(tmp_path / "b.xlsx", WORDS)
    before = path.read_bytes(), other.read_bytes()
    for more in (
        ["--repair", path, "--force"],
        ["--repair", other],
        [other, "--repair", tmp_path / "c.xlsx"],
        ["-o", path, "--force"],
    ):
        assert cli("audit", path, *more).status == 2
    assert before == (path.read_bytes(), other.read_bytes()) and not (tmp_path / "c.xlsx").exists()


def test_the_report_can_be_signed(cli, tmp_path):
    slips = [{}, {"K4": "=1-K2"}, {"J2": "Zorp", "J11": None, "K11": None, "J30": "Zorp", "K30": "=B32*7"}]
    paths = [*(build(tmp_path / f"{at}.xlsx", WORDS, slip) for at, slip in enumerate(slips)), tmp_path / "missing.xlsx"]
    assert cli("audit", *paths, "-o", tmp_path / "report.xlsx").status == 2
    report = openpyxl.load_workbook(tmp_path / "report.xlsx")
    text = " ".join(str(cell) for row in report["Files"].values for cell in row)
    for words in (
        fs.__version__,
        str(datetime.date.today().year),
        "Reviewed by",
        hashlib.sha256(paths[1].read_bytes()).hexdigest(),
    ):
        assert words in text
    verdicts = [row[0] for row in report["Files"]["B5:B8"]]
    assert [cell.value[2:] for cell in verdicts] == ["passed", "faults", "partly checked", "not audited"]
    assert len({cell.fill.fgColor.rgb for cell in verdicts}) == 4
    assert report["Findings"]["G5"].value == "=1-K2" and report["Findings"]["H5"].value.startswith("=SUMPRODUCT(")
    assert report["Findings"]["G5"].data_type == "s"
