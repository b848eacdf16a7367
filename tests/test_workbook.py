"""The written file: Chapter 8's layout, and nothing that Excel rejects or computes differently."""

import json
import re
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.worksheet.cell_range import CellRange
from support.figures import PUBLISHED, ROOT, published_study, result, study
from support.programs import Stored, libreoffice, named_cell, parts_of, program, some

import fourslices as fs
from fourslices.model.solve import solve
from fourslices.output.summary import everything
from fourslices.output.workbook.map import pattern_of

SLICES = ("prior", "likelihood", "product", "posterior")
ALLOWED = set(
    re.findall(
        r"\w+",
        "ABS AND ASIN AVERAGE BETADIST BETAINV CHOOSE COLUMNS COS COUNT COUNTA EXP FIXED GAMMALN IF INDEX INT ISNUMBER "
        "LN LOG10 LOWER MAX MEDIAN MIN MMULT NORMSDIST NORMSINV OR PI PRODUCT ROUND ROWS "
        "SIGN SIN SMALL SQRT STDEV SUM SUMIF SUMPRODUCT",
    )
)
EXAMPLES = ("chapter8", "chapter8-plain", "topic21")
AWKWARD = {"title": '=1+1 & <b> "50%" %s', "treatment_label": "#N/A", "control_label": "対照 &B"}
STUDIES = {
    "chapter8": lambda: fs.load_study("chapter8"),
    "topic21": lambda: fs.load_study("topic21"),
    "testing": lambda: study("2216/29011", "2103/29039", prior_equal=0.5, draws=10, **AWKWARD),
    "table": lambda: published_study("minitab_table_prior"),
    "extreme": lambda: study("99999999/100000000", "0/1000000000", treatment_label="W" * 60),
}


@pytest.fixture(scope="module", params=some(STUDIES, 2))
def built(request, tmp_path_factory):
    return fs.analyse(STUDIES[request.param]()).to_excel(tmp_path_factory.mktemp("built") / f"{request.param}.xlsx")


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("layout", ["sheets", "stacked"])
def test_all_675_numbers_are_where_chapter_8_has_them(layout, plain, tmp_path):
    workbook = openpyxl.load_workbook(
        result().to_excel(tmp_path / "a.xlsx", layout=layout, plain=plain), data_only=True
    )
    compared = 0
    for number, (name, top, left, decimals) in enumerate(
        zip(SLICES, (2, 2, 1, 1), (1, 2, 1, 1), (8, 7, 9, 3), strict=True), 1
    ):
        corner = named_cell(workbook, f"slice_{name}")
        assert corner.number_format == corner.offset(11, 11).number_format == "0." + "0" * decimals
        for row, line in enumerate((PUBLISHED / f"chapter8-{number}-{name}.tsv").read_text().splitlines()):
            for column, text in enumerate(line.split("\t")):
                if re.fullmatch(r"[\d.E-]+", text):
                    digits, _, exponent = text.partition("E")
                    slack = 0.51 * 10.0 ** (int(exponent or 0) - (len(digits.partition(".")[2]) or 12))
                    cell = corner.offset(row - top + (name == "prior" and row == 0), column - left)
                    assert abs(cell.value - float(text)) <= slack, (name, cell.coordinate)
                    compared += 1
    assert compared == 675


def test_formulas_are_short_and_share_addresses(chapter8):
    workbook = openpyxl.load_workbook(chapter8)
    assert workbook.sheetnames[:6] == ["Answer", "Prior", "Likelihood", "Product", "Posterior", "Difference"]
    assert [workbook[name.title()]["D8"].value for name in SLICES] == [
        "=IF(prior_is_flat=1,1/number_of_models,$A8*D$5)",
        "=$A8*D$5",
        "=Prior!D8*Likelihood!D8",
        "=Product!D8/Product!$N$18",
    ]
    assert Stored(chapter8)("subset_probability") == pytest.approx(0.149, abs=5e-4)
    assert pd.read_excel(chapter8, "Posterior", header=None, engine="openpyxl").iloc[7, 3] == pytest.approx(
        0.292, abs=5e-4
    )


def test_stored_values_are_the_results_and_the_study_reads_back(built):
    wanted, stored = STUDIES[built.stem](), Stored(built)
    found = fs.analyse(fs.load_study(built))
    assert found.summary.equals(fs.analyse(wanted).summary) and found.study.title == wanted.title
    for key, value in everything(found._solution.values).items():
        if value is None:
            assert key not in stored.names or not stored(key), key
        else:
            assert np.array_equal(np.ravel(stored(key)), np.ravel(value)), key


def formulas(sheet):
    return [cell.value for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]


def test_chapter_8_is_small_enough_to_inspect(chapter8, tmp_path):
    workbook = openpyxl.load_workbook(chapter8)
    assert len(workbook.sheetnames) <= 10 and len(workbook.defined_names) <= 130
    assert "$B8^treatment_successes*(1-$B8)^treatment_failures" in workbook["Likelihood"]["A8"].value
    assert {named_cell(workbook, f"treatment_{each}").parent.title for each in ("successes", "failures")} == {"Answer"}
    info = subprocess.run(
        [program("pdfinfo"), libreoffice([chapter8], tmp_path, to="pdf")[0]], capture_output=True, check=True
    )
    assert int(re.search(rb"Pages: +(\d+)", info.stdout)[1]) <= 12


@pytest.mark.parametrize(
    ("counts", "by_logs"), [(("14/15", "2/15"), 0), (("0/3", "1/2"), 1), (("900/2000", "1/2"), 11)]
)
def test_the_textbook_formula_is_in_use_wherever_it_is_safe(counts, by_logs):
    assert solve(study(*counts, points=11)).values["treatment_needs_logs"].sum() == by_logs


@pytest.mark.parametrize("options", [{}, {"prior_equal": 0.5}, {"prior": "0.5,0.5"}])
def test_the_slices_read_no_betainv_and_no_huge_exponent(options):
    waiting, seen = [solve(study(**options)).model.slices.posterior.cells], {}
    while waiting:
        if (block := waiting.pop()).source is not None and block.key not in seen:
            seen[block.key] = pattern_of(block)
            waiting += block.source.blocks()
    assert len(seen) > 40 and not any("BETAINV" in text for text in seen.values())
    assert all("EXP(MAX(" in text or "EXP(MIN(" in text for text in seen.values() if "EXP(" in text)


def test_the_plain_workbook_has_only_the_textbooks_formulas():
    workbook = openpyxl.load_workbook(ROOT / "output" / "examples" / "chapter8-plain.xlsx")
    assert workbook.sheetnames == ["Slices", "Map"] and sum(len(formulas(sheet)) for sheet in workbook) < 1000
    assert not re.search(r"LN\(|LOG|EXP\(|BETA|GAMMA", " ".join(formulas(workbook["Slices"])))
    assert named_cell(workbook, "slice_prior").value == "=1/number_of_models"


def test_formats_read_only_their_own_sheet_and_every_input_has_a_prompt(built):
    workbook = openpyxl.load_workbook(built)
    for sheet in workbook:
        tests = " ".join(text for each in sheet.conditional_formatting for rule in each.rules for text in rule.formula)
        assert "!" not in tests and not re.search("[a-z]_[a-z]", tests)
        prompted = [
            rule.sqref for rule in sheet.data_validations.dataValidation if rule.prompt and rule.showInputMessage
        ]
        typed = [cell for row in sheet.iter_rows() for cell in row if cell.style == "Fourslices input"]
        assert all(any(cell.coordinate in cells for cells in prompted) for cell in typed if cell.value is not None)


def test_the_first_sheet_is_plain_to_read(tmp_path):
    path = result("8/18198", "162/18325", lower_is_better=True, outcome="infections").to_excel(tmp_path / "a.xlsx")
    shown = [cell.value for row in openpyxl.load_workbook(path, data_only=True)["Answer"].iter_rows() for cell in row]
    text = " ".join(str(each) for each in shown if each is not None)
    assert "infections" in text and not re.search(r"\de[-+]|leads|really holds|Checks failed|Bayes factor", text, re.I)


def test_a_slice_never_shows_as_all_zeros(tmp_path):
    workbook = openpyxl.load_workbook(result("38/55", "17/52").to_excel(tmp_path / "a.xlsx"))
    assert named_cell(workbook, "slice_product").number_format == "0.00E+00"
    formats = {rule.dxf.numFmt.formatCode for each in workbook["Product"].conditional_formatting for rule in each.rules}
    assert formats > {"0.000000000", "0.00E+00"}


def assert_fit_for_excel(path):
    trees = {name: ElementTree.fromstring(data) for name, data in parts_of(path).items()}
    book = trees["xl/workbook.xml"]
    assert all(len(sheet.get("name")) <= 31 for sheet in book.iterfind(".//{*}sheet"))
    for name in book.iterfind(".//{*}definedName"):
        assert re.fullmatch(r"_xlnm\.\w+|(?![a-z]{1,3}\d+$|r\d*c?\d*$|c\d*$)[a-z]\w+", name.get("name"))
    styles = len(trees["xl/styles.xml"].find("{*}cellXfs"))
    for sheet in (tree for name, tree in trees.items() if re.fullmatch(r"xl/worksheets/sheet\d+.xml", name)):
        cells = sheet.findall(".//{*}c")
        order = [openpyxl.utils.coordinate_to_tuple(cell.get("r")) for cell in cells]
        assert order == sorted(set(order))
        for cell in cells:
            formula, value = cell.find("{*}f"), cell.findtext("{*}v")
            assert int(cell.get("s")) < styles
            if value is not None and cell.get("t") != "str":
                assert float(value) == 0 or 2.2e-308 < abs(float(value)) < 1e308
            if formula is not None:
                assert value is not None and not formula.attrib and len(formula.text) < 1200
                assert_formula_is_safe(formula.text)
        merges = [CellRange(each.get("ref")) for each in sheet.iterfind(".//{*}mergeCell")]
        assert all(first.isdisjoint(second) for first, second in combinations(merges, 2))
        spans = [(int(each.get("min")), int(each.get("max"))) for each in sheet.iterfind(".//{*}col")]
        assert all(first[1] < second[0] for first, second in combinations(spans, 2))
        for rule in sheet.iterfind(".//{*}dataValidation"):
            assert (
                rule.get("showErrorMessage") == "1"
                and len(rule.get("error")) <= 255
                and len(rule.get("errorTitle")) <= 32
            )
    for chart in (tree for name, tree in trees.items() if name.startswith("xl/charts/chart")):
        assert [each.get("val") for each in chart.iterfind(".//{*}delete")] == ["0", "0"]
        assert all(each.find("{*}numCache") is not None for each in chart.iterfind(".//{*}numRef"))
        assert chart.find("{*}roundedCorners").get("val") == "0"


def assert_formula_is_safe(formula):
    literals = re.findall(r'"([^"]*)"', formula)
    assert all(len(text) <= 255 and not re.search(r"\d\.\d", text) for text in literals)
    bare = re.sub(r'"[^"]*"', "", formula)
    assert set(re.findall(r"([A-Z][A-Z0-9.]*)\(", bare)) <= ALLOWED
    for start in re.finditer(r"SUMPRODUCT\(", bare):
        depth = np.cumsum([{"(": 1, ")": -1}.get(each, 0) for each in bare[start.end() :]])
        assert not re.search(r"[A-Z]\(", bare[start.end() :][: np.argmax(depth < 0)]), (
            "a function of one value is given a range"
        )


def test_nothing_that_excel_rejects(built):
    assert_fit_for_excel(built)


def test_reports_and_exercises_are_fit_for_excel_too(cli, tmp_path):
    (tmp_path / "t.csv").write_text(
        "study,treatment_successes,treatment_trials,control_successes,control_trials\n=a\x02 & b,1,2,3,4\nc,5,2,3,4\n"
    )
    cli("batch", "t.csv", "-o", "all")
    cli("exercise", "testing-prior", "-o", "all")
    cli("mark", "all", "all/exercise.xlsx", "t.csv", "-o", "all/marks.xlsx")
    cli("audit", "all/exercise.xlsx", "all/key/worked.xlsx", "--level", "0.5", "-o", "all/report.xlsx")
    paths = list(tmp_path.glob("all/*.xlsx"))
    assert len(paths) == 5
    for path in paths:
        assert_fit_for_excel(path)


def test_printed_pages_hold_a_whole_slice_and_no_hashes(built, tmp_path):
    pdf = libreoffice([built], tmp_path, to="pdf")[0]
    pages = subprocess.run(
        [program("pdftotext"), "-layout", pdf, "-"], capture_output=True, text=True, check=True
    ).stdout.split("\f")
    assert not any("###" in page for page in pages)
    assert [f"Slice {number}" in pages[number] and pages[number].count("Sum") >= 2 for number in range(1, 5)] == [
        True
    ] * 4


def test_a_theme_changes_the_named_styles(cli, tmp_path):
    (tmp_path / "look.toml").write_text('font = "Arial"\n[colours]\naccent = "#006400"\n')
    assert cli("build", "--theme", "look.toml", "-o", "a.xlsx").status == 0
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx")["Prior"]["A1"]
    assert (cell.style, cell.font.name, cell.font.color.rgb) == ("Fourslices title", "Arial", "FF006400")


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_are_up_to_date(name, tmp_path):
    def without_values(path):
        sheets = {part: data for part, data in parts_of(path).items() if part.startswith("xl/worksheets/")}
        return {
            part: ElementTree.canonicalize(re.sub(rb"<v>[-+\d.e]+</v>", b"", data)) for part, data in sheets.items()
        }

    kept, fresh = (
        ROOT / "output" / "examples" / f"{name}.xlsx",
        fs.analyse(name.removesuffix("-plain")).to_excel(tmp_path / "a.xlsx", plain=name.endswith("-plain")),
    )
    assert without_values(kept) == without_values(fresh), "run: python output/examples/regenerate.py"
    assert np.allclose(Stored(kept)("slice_posterior"), Stored(fresh)("slice_posterior"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_open_xml_validator_accepts_the_examples(name):
    """It objects to openpyxl's order of children inside <font>, which Excel accepts."""
    run = subprocess.run(
        [program("ooxml-validator"), ROOT / "output" / "examples" / f"{name}.xlsx"], capture_output=True, check=False
    )
    assert [
        error for error in json.loads(run.stdout)["errors"] if not re.search(r"x:font\[\d+\]$", error["xPath"])
    ] == []
