import datetime
import errno
import gc
import hashlib
import json
import os
import re
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import LineChart, Reference
from openpyxl.comments import Comment
from support.gallery import GALLERY, build, grids
from support.programs import libreoffice, parts_of, save_parts

import fourslices as fs

WORDS = GALLERY["words"][0]
SLIPS = {
    "words": {"C4": "=B3-C2", "D19": None, "H28": "=SUM(B24:F27)"},
    "one proportion": {"D12": "=B12*C11", "E6:E16": "=D6/D17"},
}
COUNTS = {"words": ["--treatment", "13/20", "--control", "6/18"], "one proportion": ["--counts", "7/12"]}


def values(path):
    workbook = openpyxl.load_workbook(path, data_only=True)
    cells = (cell for row in workbook.worksheets[0].rows for cell in row if cell.value is not None)
    return {cell.coordinate: cell.value for cell in cells}


def test_a_mended_copy_audits_clean_and_recalculates_to_the_right_answer(cli, tmp_path):
    right = [build(tmp_path / f"right{at}.xlsx", GALLERY[name][0]) for at, name in enumerate(SLIPS)]
    spoilt = [build(tmp_path / f"spoilt{at}.xlsx", GALLERY[name][0], SLIPS[name]) for at, name in enumerate(SLIPS)]
    saved = libreoffice(right + spoilt, tmp_path / "saved")
    copies = [tmp_path / f"copy{at}.xlsx" for at in range(len(SLIPS))]
    for name, path, copy in zip(SLIPS, saved[len(SLIPS) :], copies, strict=True):
        run = cli("audit", path, "--repair", copy, "--json", *COUNTS[name])
        assert run.status == 1 and "The calculation is proved" in run.err
        first = json.loads(run.out)[0]["findings"][2 * (name == "words")]
        quoted = re.findall(r"([A-Z]\d+) gives ([-\d.e]+); mended, it gives ([-\d.e]*\d)", first["message"])
        before, after = values(path), values(copy)
        assert quoted and all(
            (float(now), float(then)) == pytest.approx((before[cell], after[cell])) for cell, now, then in quoted
        )
    for path, copy, recalculated in zip(saved, copies, libreoffice(copies, tmp_path / "again"), strict=False):
        assert values(copy) == pytest.approx(values(path)) == values(recalculated)


def test_only_the_mended_cells_change_and_each_is_marked(cli, tmp_path):
    workbook = openpyxl.load_workbook(path := build(tmp_path / "a.xlsx", WORDS, {"C33": 0.25, "D26": "=D10*D17"}))
    workbook.active["D26"].comment, workbook.active["A1"].comment = Comment("Mine", "Ann"), Comment("Hello", "Ann")
    workbook.active.add_chart(chart := LineChart(), "M2")
    chart.add_data(Reference(workbook.active, 7, 32, 7, 36))
    workbook.calculation.calcMode = "manual"
    workbook.save(path)
    original = path.read_bytes()
    assert "is proved" in cli("audit", path, "--repair", tmp_path / "b.xlsx").err
    assert path.read_bytes() == original
    assert parts_of(tmp_path / "b.xlsx")["xl/charts/chart1.xml"] == parts_of(path)["xl/charts/chart1.xml"]
    copy = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    cells = [cell for row in copy.rows for cell in row]
    assert {cell.coordinate for cell in cells if cell.value != workbook.active[cell.coordinate].value} == {"C33", "D26"}
    assert {cell.coordinate for cell in cells if cell.fill.patternType} == {"C33", "D26"}
    assert "0.25" in copy["C33"].comment.text and copy["A1"].comment.text == "Hello"
    assert "Mine" in copy["D26"].comment.text and "=D10*D17" in copy["D26"].comment.text


def test_a_repair_drops_the_calculation_chain(cli, tmp_path):
    parts = parts_of(build(tmp_path / "a.xlsx", WORDS, {"C33": 0.25}))
    kind = b"http://schemas.openxmlformats.org/officeDocument/2006/relationships/calcChain"
    for part, end, entry in (
        ("xl/_rels/workbook.xml.rels", b"</Rel", b'<Relationship Id="chain" Type="%s" Target="calcChain.xml"/>' % kind),
        ("[Content_Types].xml", b"</Types", b'<Override PartName="/xl/calcChain.xml" ContentType="text/xml"/>'),
    ):
        assert end in parts[part]
        parts[part] = parts[part].replace(end, entry + end)
    parts["xl/calcChain.xml"] = b"<calcChain/>"
    assert "is proved" in cli("audit", save_parts(parts, tmp_path / "a.xlsx"), "--repair", tmp_path / "b.xlsx").err
    mended = parts_of(tmp_path / "b.xlsx")
    assert parts.keys() - mended.keys() == {"xl/calcChain.xml"}
    assert not any(b"calcChain" in data for data in mended.values())


def test_mending_the_cell_that_a_formula_is_shared_from(cli, tmp_path):
    parts = parts_of(build(tmp_path / "a.xlsx", WORDS, {"B24:C24": "=B8*B17"}))
    sheet = parts["xl/worksheets/sheet1.xml"].replace(
        b"<f>B8*B17</f>", b'<f t="shared" ref="B24:C24" si="0">B8*B17</f>'
    )
    parts["xl/worksheets/sheet1.xml"] = sheet.replace(b"<f>C8*C17</f>", b'<f t="shared" si="0"/>')
    assert "is proved" in cli("audit", save_parts(parts, tmp_path / "a.xlsx"), "--repair", tmp_path / "b.xlsx").err
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["C24"].value == "=C8*C16"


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


def test_a_workbook_with_no_names_gets_them_back(cli, chapter8, tmp_path):
    parts = parts_of(chapter8)
    parts["xl/workbook.xml"] = re.sub(rb"<definedNames>.*</definedNames>", b"", parts["xl/workbook.xml"])
    save_parts(parts, tmp_path / "a.xlsx")
    run = cli("audit", tmp_path / "a.xlsx", "--repair", tmp_path / "b.xlsx")
    assert run.status == 1 and fs.audit(tmp_path / "b.xlsx").passed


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
    slips = [{}, {"H28": "=SUM(B24:F27)"}, {"J30": "Zorp", "K30": "=B32*7"}]
    labelled = grids(kinds=("Successes", "Trials", "Failures"))
    paths = [
        *(build(tmp_path / f"{at}.xlsx", labelled, slip) for at, slip in enumerate(slips)),
        tmp_path / "missing.xlsx",
    ]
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
    assert [cell.value for cell in verdicts] == ["passed", "faults", "partly checked", "not audited"]
    assert len({cell.fill.fgColor.rgb for cell in verdicts}) == 4
    assert report["Findings"]["G5"].value == "=SUM(B24:F27)" and report["Findings"]["H5"].value == "=SUM(B24:F28)"
    assert [cell.value for cell in report["Readings"][report["Readings"].max_row]][1::2] == [
        "Sheet1!K30",
        pytest.approx(0, abs=1e-3),
        "no",
    ]
    assert report["Findings"]["G5"].data_type == "s"


@pytest.mark.parametrize("slip", [{"B3": 21}, {"B16:F20": "=$A16^$B$4*(1-$A16)^$B$2*B$15^$C$2*(1-B$15)^$C$4"}])
def test_a_repair_changes_no_input_and_writes_no_count(slip, cli, tmp_path):
    path = build(tmp_path / "a.xlsx", grids(), slip)
    run = cli("audit", path, "--repair", tmp_path / "b.xlsx", *COUNTS["words"])
    assert run.status == 1 and "Left to mend by hand" in run.err
    before, after = (list(openpyxl.load_workbook(each).active.values) for each in (path, tmp_path / "b.xlsx"))
    assert before == after


def test_a_full_disk_names_the_copy(cli, monkeypatch, tmp_path):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = build(tmp_path / "a.xlsx", WORDS, {"C33": 0.25})
    monkeypatch.setattr(os, "fsync", full)
    run = cli("audit", path, "--repair", tmp_path / "b.xlsx")
    assert run.status == 2 and "b.xlsx: No space left" in run.err and list(tmp_path.glob("*b.xlsx")) == []


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="only Linux lists a process's open files there")
def test_a_repair_leaves_no_file_open(cli, tmp_path):
    gc.disable()
    try:
        cli("audit", build(tmp_path / "a.xlsx", WORDS, {"C33": 0.25}), "--repair", tmp_path / "b.xlsx")
        assert not [each for each in Path("/proc/self/fd").iterdir() if each.resolve().suffix == ".xlsx"]
    finally:
        gc.enable()
