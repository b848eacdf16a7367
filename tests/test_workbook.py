"""The written file: Chapter 8's layout, and nothing that Excel rejects or computes differently."""

import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.edits import faults, place_of, with_cell
from support.figures import PUBLISHED, ROOT, one, published_study, result, study
from support.programs import Stored, gnumeric, libreoffice, named_cell, parts_of, program, retype, some

import fourslices as fs
from fourslices.model.solve import _POINTS, solve
from fourslices.output.summary import everything
from fourslices.output.workbook.map import pattern_of

SLICES = ("prior", "likelihood", "product", "posterior")
EXAMPLES = ("chapter8", "chapter8-plain", "topic21", "own-counts")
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
    path = fs.analyse("chapter8").to_excel(tmp_path / "a.xlsx", layout=layout, plain=plain)
    workbook = openpyxl.load_workbook(path, data_only=True)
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


def printed(path, folder):
    """The text of each page."""
    command = [program("pdftotext"), "-layout", libreoffice([path], folder, to="pdf")[0], "-"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split("\f")[:-1]


@pytest.mark.parametrize("points", [11, *_POINTS])
def test_the_default_workbook_is_small_enough_to_inspect(points, tmp_path):
    workbook = openpyxl.load_workbook(result("38/55", "17/52", points=points).to_excel(tmp_path / "a.xlsx"))
    assert len(workbook.sheetnames) <= 10 and len(workbook.defined_names) <= 130
    assert max(len(text) for sheet in workbook for text in formulas(sheet)) <= 250
    assert "$B8^treatment_successes*(1-$B8)^treatment_failures" in workbook["Likelihood"]["A8"].value
    assert {named_cell(workbook, f"treatment_{each}").parent.title for each in ("successes", "failures")} == {"Answer"}


@pytest.mark.parametrize("points", some(_POINTS[::-1], 4))
def test_the_default_workbook_prints_on_twelve_pages(points, tmp_path):
    assert len(printed(result("38/55", "17/52", points=points).to_excel(tmp_path / "a.xlsx"), tmp_path)) <= 12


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


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return fs.analyse("chapter8").to_excel(tmp_path_factory.mktemp("plain") / "plain.xlsx", plain=True)


def test_the_plain_workbook_shows_only_the_textbooks_formulas(plain):
    workbook = openpyxl.load_workbook(plain)
    sheet = workbook["Slices"]
    closed = {row for row, each in sheet.row_dimensions.items() if each.hidden and each.outlineLevel}
    shown = [
        cell.value for row in sheet.iter_rows() for cell in row if cell.data_type == "f" and cell.row not in closed
    ]
    assert workbook.sheetnames == ["Slices", "Map"] and len(shown) < 850 and sheet.max_row in closed
    assert not re.search(r"LN\(|LOG|EXP\(|BETA|GAMMA", " ".join(shown))
    assert named_cell(workbook, "slice_prior").value == "=1/number_of_models"
    frozen = sheet[sheet.freeze_panes].row
    assert all(named_cell(workbook, name).row < frozen for name in ("control_trials", "threshold", "level"))


def test_a_plain_likelihood_is_bare_away_from_0_and_1(plain):
    sheet = openpyxl.load_workbook(plain)["Slices"]
    top = sheet[place_of(plain, "treatment_likelihood")[1]].row
    for row in range(top, top + 11):
        bare = f"$B{row}^treatment_successes*(1-$B{row})^treatment_failures"
        assert bare in sheet.cell(row, 1).value
        assert (sheet.cell(row, 1).value == f"={bare}") == (top < row < top + 10)


@pytest.mark.parametrize("recalculate", [libreoffice, gnumeric])
def test_a_plain_workbook_takes_no_successes_and_audits_clean_once_saved(recalculate, plain, tmp_path):
    strong = result(prior="1,3", prior_equal=0.5).to_excel(tmp_path / "strong.xlsx", plain=True)
    single = fs.analyse(one()).to_excel(tmp_path / "single.xlsx", plain=True)
    extreme = {"treatment_successes": 15, "control_successes": 0}
    typed = [retype(plain, tmp_path / "a.xlsx", **extreme), retype(strong, tmp_path / "b.xlsx", **extreme)]
    saved = recalculate([*typed, retype(single, tmp_path / "c.xlsx", successes=0)], tmp_path / "saved")
    assert [(Stored(path).errors, faults(path)) for path in saved] == [(0, [])] * 3
    grid = np.linspace(0, 1, 11)
    assert Stored(saved[0])("answer_estimate") == pytest.approx(2 * np.average(grid, weights=grid**15) - 1)


def test_a_bare_formula_is_a_fault_where_the_guard_is_needed(plain, chapter8, tmp_path):
    """At 1 on a list, and anywhere on a grid that follows the counts."""
    assert faults(plain) == []
    for path, sheet, cell in ((plain, *place_of(plain, "treatment_likelihood")), (chapter8, "Likelihood", "A9")):
        bare = f"=$B{cell[1:]}^treatment_successes*(1-$B{cell[1:]})^treatment_failures"
        edited = with_cell(path, tmp_path / "a.xlsx", sheet, cell, bare)
        assert faults(edited) == [("fragile", "changed-formula", sheet, cell)]


@pytest.mark.parametrize("prior", ["50,950", "950,50"])
def test_a_prior_whose_powers_would_underflow_is_refused_plainly(prior, tmp_path):
    with pytest.raises(fs.InputError, match="prior is too strong for the plain formulas"):
        result(prior=prior).to_excel(tmp_path / "a.xlsx", plain=True)


def test_such_a_prior_fails_a_check_when_it_is_typed_in(tmp_path):
    path = result(prior="2,3").to_excel(tmp_path / "a.xlsx", plain=True)
    (saved,) = libreoffice([retype(path, path, control_prior_b=950)], tmp_path / "saved")
    assert Stored(saved)("answer").startswith("Check failed. The control prior is too strong")


@pytest.mark.parametrize("recalculate", [libreoffice, gnumeric])
def test_each_link_of_the_trail_leads_to_the_value_beside_it(recalculate, tmp_path):
    pair, typed = result("38/55", "17/52"), {"treatment_successes": 3, "control_trials": 400}
    paths = [
        retype(pair.to_excel(tmp_path / "sheets.xlsx"), tmp_path / "a.xlsx", **typed),
        retype(pair.to_excel(tmp_path / "stacked.xlsx", layout="stacked"), tmp_path / "b.xlsx", **typed),
        retype(fs.analyse(one()).to_excel(tmp_path / "one.xlsx"), tmp_path / "c.xlsx", successes=2),
    ]
    for path in recalculate(paths, tmp_path / "saved"):
        sheets = Stored(path).sheets
        steps = [(row[1], *row[2].split("!")) for row in sheets["Answer"] if "!" in str(row[2])]
        assert len(steps) == 8
        for value, sheet, cell in steps:
            row, column = openpyxl.utils.coordinate_to_tuple(cell)
            assert sheets[sheet][row - 1][column - 1] == value != 0


def test_among_several_groups_the_first_sheet_holds_the_whole_answer(cli, tmp_path):
    groups = ("A=200/10000", "B=215/10000", "C=262/10000", "D=190/10000")
    cli("build", *(part for each in groups for part in ("--group", each)), "-o", "a.xlsx")
    first = next(iter(Stored(tmp_path / "a.xlsx").sheets.values()))
    text = " ".join(str(row[0]) for row in first)
    assert all(part in text for part in ("C (262 of 10,000) is the most likely", "C is better than A", "prior is flat"))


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
    text = " ".join(each for each in shown if isinstance(each, str))
    assert "infections" in text and not re.search(r"\de[-+]|leads|really holds|Checks failed|Bayes factor", text, re.I)


@pytest.mark.parametrize("points", [11, 41, 101])
def test_a_slice_never_shows_as_all_zeros(points, tmp_path):
    path = result("38/55", "17/52", points=points).to_excel(tmp_path / "a.xlsx")
    workbook, stored = openpyxl.load_workbook(path), Stored(path)
    for name in SLICES:
        code = named_cell(workbook, f"slice_{name}").number_format
        assert code == "0.00E+00" or stored(f"slice_{name}").max() >= 30 * 10.0 ** (2 - len(code))


def test_a_small_slices_format_follows_retyped_counts(chapter8):
    rules = [rule for each in openpyxl.load_workbook(chapter8)["Product"].conditional_formatting for rule in each.rules]
    assert {rule.dxf.numFmt.formatCode for rule in rules} > {"0.000000000", "0.00E+00"}


def test_printed_pages_hold_a_whole_slice_and_no_hashes(built, tmp_path):
    pages = printed(built, tmp_path)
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
        """Each sheet but the last, the Map, whose constants end in digits that vary with numpy's build."""
        parts = parts_of(path)
        count = sum(part.startswith("xl/worksheets/sheet") for part in parts)
        sheets = [parts[f"xl/worksheets/sheet{number}.xml"] for number in range(1, count)]
        return [ElementTree.canonicalize(re.sub(rb"<v>[-+\d.e]+</v>", b"", data)) for data in sheets]

    kept, fresh = (
        ROOT / "output" / "examples" / f"{name}.xlsx",
        fs.analyse(name.removesuffix("-plain")).to_excel(tmp_path / "a.xlsx", plain=name.endswith("-plain")),
    )
    assert without_values(kept) == without_values(fresh), "run: python output/examples/regenerate.py"
    assert np.allclose(Stored(kept)("slice_posterior"), Stored(fresh)("slice_posterior"))
