import random
import re
import zipfile

import openpyxl
import pytest
from openpyxl.formula.translate import Translator
from support.edits import faults, place_of, rewritten, with_cell
from support.figures import ROOT, study
from support.programs import Stored, gnumeric, libreoffice, named_cell, parts_of, retype, save_parts

import fourslices as fs
from fourslices.auditing.findings import Expected
from fourslices.auditing.own.judge import audit_own
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Cell, ErrorValue, read_spreadsheet
from fourslices.formula.expression import Values
from fourslices.model.assemble import Model
from fourslices.model.cells import cells_of
from fourslices.model.results import intervals
from fourslices.model.solve import Solution
from fourslices.output.theme import default_theme
from fourslices.output.workbook.map import read_map
from fourslices.output.workbook.write import write_workbook


def edited(source, target, edit):
    workbook = openpyxl.load_workbook(source)
    edit(workbook)
    workbook.save(target)
    return target


def label_of(path, key):
    """The sheet and the address of the text nearest to the left of a block."""
    book = read_spreadsheet(path)
    sheet, row, column = book.area(key)[:3]
    at = max(at for at, cell in book.sheets[sheet][row].items() if at < column and isinstance(cell.value, str))
    return sheet, Area(sheet, row, at).cells()


@pytest.fixture(scope="module")
def specimen(tmp_path_factory):
    result = fs.analyse(study("9/14", "5/16", prior_equal=0.3, draws=10))
    return result.to_excel(tmp_path_factory.mktemp("own") / "a.xlsx")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A prior table has no curves, so its workbook is quick to audit."""
    result = fs.analyse(fs.load_study(ROOT / "tests" / "stored" / "format1" / "table.toml"))
    return result.to_excel(tmp_path_factory.mktemp("own") / "small.xlsx")


@pytest.mark.parametrize(("name", "changes"), [("small", 20), ("specimen", 5)])
def test_every_single_cell_change_is_found_at_its_cell(request, name, changes):
    book, chance = read_spreadsheet(request.getfixturevalue(name)), random.Random(1)
    lines = [line for line in read_map(book).lines.values() if line.is_formula]
    for line in chance.sample(lines, changes):
        sheet, row, column = chance.choice(list(book.filled(line.area)))
        value, formula = book.cell(sheet, row, column)
        other = "other" if line.is_text else 1.5 * (value or 0) + 0.01
        kind, book.sheets[sheet][row][column] = chance.choice(
            [
                ("typed-over", Cell(other)),
                ("typed-over", Cell(value or "x")),
                ("changed-formula", Cell(value, formula + ('&"!"' if line.is_text else "+0.001"))),
                ("stale-value", Cell(other, formula)),
                ("error-cell", Cell(ErrorValue("#DIV/0!"), formula)),
                ("empty-cell", Cell(None)),
            ]
        )
        (finding,) = audit_own(book, Expected()).faults
        assert (finding.kind, finding.area) == (kind, Area(sheet, row, column))
        book.sheets[sheet][row][column] = Cell(value, finding.fix.removeprefix("="))
    assert audit_own(book, Expected()).passed, "every fix is a right formula"


def test_a_repaired_copy_audits_clean_and_recalculates_to_the_right_answer(cli, small, tmp_path):
    path = with_cell(small, tmp_path / "a.xlsx", "Likelihood", "D8", 0.5)
    path = with_cell(path, path, *label_of(small, "treatment_trials"), "Name")
    path = rewritten(path, path, b'"control_trials">Answer!$C$8', b'"control_trials">Answer!$B$8')
    assert {each[1] for each in faults(path)} == {"typed-over", "wrong-label", "wrong-name"}
    cli("audit", path, "--repair", "mended.xlsx")
    assert fs.audit(tmp_path / "mended.xlsx").passed
    found, right = (Stored(each) for each in (gnumeric([tmp_path / "mended.xlsx"], tmp_path / "out")[0], small))
    assert found("slice_posterior") == pytest.approx(right("slice_posterior"))


def test_harmless_edits_are_not_faults(small, tmp_path):
    def edit(workbook):
        named_cell(workbook, "treatment_successes").value = "=10+2"
        workbook["Prior"]["R30"] = "a note"
        workbook["Product"]["D8"].number_format = "0%"
        workbook["Product"]["D8"] = "=+(Likelihood!D8) * Prior!$D8"
        workbook.create_sheet("Mine", 0).append(["Ward", 7])

    audit = fs.audit(edited(small, tmp_path / "a.xlsx", edit))
    assert audit.passed and audit.inputs["treatment_successes"] == 12, audit


@pytest.mark.parametrize(
    ("formula", "found"),
    [
        ("=Product!D8/SUM(Product!$C$7:$F$9)", []),
        ("=PRODUCT(Prior!D8,Likelihood!D8)*(1/product_total)", []),
        ("=Product!D8/product_total*MIN(1,treatment_trials)", ["fragile"]),
        ("=Product!D8/product_total*treatment_trials/control_trials", ["fragile"]),
        ("=Product!D8/SUM(Product!$C$7:$F$8)", ["wrong"]),
        ("=D8", ["wrong"]),
    ],
)
def test_a_formula_written_another_way(small, tmp_path, formula, found):
    assert [each[0] for each in faults(with_cell(small, tmp_path / "a.xlsx", "Posterior", "D8", formula))] == found


@pytest.mark.parametrize(
    ("cells", "computes", "is_confirmed"),
    [
        (["Mine", "=SUM(Posterior!C7:F7)"], "P(Treatment = 0.6)", False),
        (["P(higher)", 0.97], "nothing: it is typed", False),
        (["Percent", "=100*grid_p_higher"], "100 × P(Treatment > Control)", False),
        (["P(treatment ≤ control)", "=1-grid_p_higher"], "P(Treatment ≤ Control)", True),
    ],
)
def test_an_added_result_is_described(small, tmp_path, cells, computes, is_confirmed):
    audit = fs.audit(edited(small, tmp_path / "a.xlsx", lambda workbook: workbook.create_sheet("New").append(cells)))
    assert [(each.sheet, each.cells, each.computes) for each in audit.readings] == [("New", "B1", computes)]
    assert audit.calculation == "proved" and audit.passed == is_confirmed


def test_a_result_of_ours_may_be_named(small):
    cell = "!".join(place_of(small, "grid_p_higher"))
    assert fs.audit(small, expect={cell: "p_higher"}).passed
    assert [each[1] for each in faults(small, expect={cell: "p_lower"})] == ["wrong-result"]


def test_saves_by_other_programs(small, tmp_path):
    typed = with_cell(small, tmp_path / "typed.xlsx", *place_of(small, "grid_p_higher"), 0.95)
    clean, spoiled = gnumeric([small, typed], tmp_path / "gnumeric")
    assert fs.audit(clean).passed and fs.load_study(clean) == fs.load_study(small)
    assert faults(spoiled) == [("wrong", "typed-over", *place_of(small, "grid_p_higher"))]
    for suffix, verdict, kind in (("ods", "passed", "typed-over"), ("xls", "partly checked", "wrong-value")):
        clean, spoiled = libreoffice([small, typed], tmp_path / "libreoffice", to=suffix)
        assert fs.audit(clean).verdict == verdict
        assert faults(spoiled) == [("wrong", kind, *place_of(small, "grid_p_higher"))]


def test_values_as_google_sheets_stores_them(chapter8):
    book = read_spreadsheet(chapter8)
    for cells in (cells for rows in book.sheets.values() for cells in rows.values()):
        for column, (value, formula) in cells.items():
            if formula and isinstance(value, float):
                cells[column] = Cell(float(f"{value:.10g}") if abs(value) > 1e-11 else 0.0, formula)
    assert audit_own(book, Expected()).passed


def test_renamed_sheets(small, tmp_path):
    path = small
    for old, new in (("Likelihood", "Bob's L"), ("Map", "Liste")):
        quoted = "'" + new.replace("'", "''") + "'!"
        path = rewritten(path, tmp_path / "a.xlsx", f"{old}!".encode(), quoted.encode())
        path = rewritten(path, path, f'name="{old}"'.encode(), f'name="{new}"'.encode())
    # A link's stored text comes of a name in quotes, which no program renames.
    path = rewritten(path, path, b"<v>'Bob''s L'!", b"<v>Likelihood!")
    assert fs.audit(path).passed and fs.load_study(path) == fs.load_study(small)


def test_a_row_inserted_above_a_slice(small, tmp_path):
    def lower(text, everywhere):
        pattern = r"[A-Z]+\$?\d+(?::\$?[A-Z]+\$?\d+)?"
        pattern = rf"(?<![\w!$:])\$?{pattern}" if everywhere else rf"(?<=Product!)\$?{pattern}"
        return re.sub(pattern, lambda found: re.sub(r"\d+", lambda row: str(int(row[0]) + 1), found[0]), text)

    def insert(workbook):
        workbook["Product"].merged_cells.ranges.clear()
        workbook["Product"].insert_rows(1)
        for name in workbook.defined_names.values():
            name.attr_text = lower(name.attr_text, False)
        for cell in (cell for sheet in workbook for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.value = lower(cell.value, cell.parent.title == "Product")

    assert fs.audit(edited(small, tmp_path / "a.xlsx", insert)).passed
    careless = faults(edited(small, tmp_path / "b.xlsx", lambda workbook: workbook["Product"].insert_rows(1)))
    assert 0 < len(careless) < 20 and {each[2] for each in careless} == {"Product"}


def test_one_cause_is_one_finding_that_quotes_true_values(chapter8, tmp_path):
    typed = with_cell(chapter8, tmp_path / "a.xlsx", "Likelihood", "C8", 0.2)
    spoiled = gnumeric([typed], tmp_path / "out")[0]
    (finding,) = fs.audit(spoiled).faults
    assert (finding.severity, finding.sheet, finding.cells) == ("wrong", "Likelihood", "C8")
    quoted = re.search(r"typed over with 0\.2\..*which gives (.*)\.$", finding.message)
    assert float(quoted[1]) == pytest.approx(read_spreadsheet(chapter8).cell("Likelihood", 8, 3).value)


def test_a_right_number_and_a_forgotten_prior_are_fragile(chapter8, tmp_path):
    def edit(workbook):
        workbook["Prior"]["D8"] = 1 / 121
        for row in workbook["Product"]["C7:M17"]:
            for cell in row:
                cell.value = Translator("=Likelihood!C7/121", "C7").translate_formula(cell.coordinate)

    assert faults(edited(chapter8, tmp_path / "a.xlsx", edit)) == [
        ("fragile", "typed-over", "Prior", "D8"),
        ("fragile", "changed-formula", "Product", "C7:M17"),
    ]


def test_a_lost_anchor_is_wrong_wherever_it_was_copied(small, tmp_path):
    def edit(workbook):
        first = workbook["Posterior"]["C7"].value = "=Product!C7/Product!G$10"
        for row in workbook["Posterior"]["C7:F9"]:
            for cell in row:
                cell.value = Translator(first, "C7").translate_formula(cell.coordinate)

    assert faults(edited(small, tmp_path / "a.xlsx", edit)) == [("wrong", "changed-formula", "Posterior", "D7:F9")]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("treatment_successes", 21),
        ("control_trials", "20"),
        ("control_trials", -1),
        ("level", 90),
        ("control_label", "#N/A"),
    ],
)
def test_invalid_inputs(small, tmp_path, key, value):
    path = retype(small, tmp_path / "a.xlsx", **{key: value})
    assert faults(path) == [("wrong", "invalid-input", *place_of(small, key))]
    with pytest.raises(fs.InputError, match=key.partition("_")[0]):
        fs.load_study(path)


def test_inputs_that_differ_from_the_options(small):
    assert faults(small, treatment="8/20", control="3/20", level="90%") == [
        ("wrong", "inputs-differ", *place_of(small, "control_successes"))
    ]


def test_manual_calculation_with_a_retyped_count(small, tmp_path):
    path = rewritten(small, tmp_path / "a.xlsx", b"<calcPr ", b'<calcPr calcMode="manual" ')
    path = with_cell(path, path, *place_of(small, "treatment_successes"), 9)
    assert [each[1] for each in faults(path)] == ["manual-calculation", "stale-value"]


def test_a_deleted_sheet_and_a_copy_of_values_only(small, tmp_path):
    path = edited(small, tmp_path / "a.xlsx", lambda workbook: workbook.remove(workbook["Product"]))
    assert {each[1:3] for each in faults(path)} == {("structure", "Product")}
    parts = {name: re.sub(rb"<f>[^<]*</f>", b"", data) for name, data in parts_of(small).items()}
    assert [each[:2] for each in faults(save_parts(parts, path))] == [("fragile", "pasted-values")]
    moved = edited(path, path, lambda workbook: workbook["Prior"].insert_rows(1))
    assert fs.audit(moved).verdict == "partly checked"


def test_a_changed_random_number(specimen, tmp_path):
    place = place_of(specimen, "control_uniforms")
    assert faults(with_cell(specimen, tmp_path / "a.xlsx", *place, 0.5)) == [("wrong", "changed-constant", *place)]


def test_a_name_pointed_elsewhere_or_deleted(small, tmp_path):
    def repoint(workbook):
        workbook.defined_names["control_trials"].attr_text = workbook.defined_names["treatment_trials"].attr_text

    for edit in (repoint, lambda workbook: workbook.defined_names.pop("control_trials")):
        path = edited(small, tmp_path / "a.xlsx", edit)
        assert faults(path) == [("wrong", "wrong-name", *place_of(small, "control_trials"))]


def test_exchanged_labels_are_wrong_and_a_reworded_one_is_not_passed(small, tmp_path):
    first, second = (label_of(small, key) for key in ("treatment_label", "treatment_trials"))

    def exchange(workbook):
        one, other = (workbook[sheet][cell] for sheet, cell in (first, second))
        one.value, other.value = other.value, one.value

    assert sorted(faults(edited(small, tmp_path / "a.xlsx", exchange))) == [
        ("wrong", "wrong-label", *place) for place in (first, second)
    ]
    assert fs.audit(with_cell(small, tmp_path / "a.xlsx", *first, "Failures avoided")).verdict == "partly checked"


def test_a_map_changed_to_suit_a_wrong_formula(small, tmp_path):
    def edit(workbook):
        cell = named_cell(workbook, "grid_p_higher")
        cell.value = cell.value.replace(">", ">=")
        (row,) = (row for row in workbook["Map"].iter_rows() if row[0].value == "grid_p_higher")
        row[5].value = row[5].value.replace(">", ">=")

    found = faults(edited(small, tmp_path / "a.xlsx", edit))
    assert [each[1] for each in found] == ["changed-map", "wrong-answer"]
    assert found[1][2:] == place_of(small, "grid_p_higher")


def test_a_map_that_has_lost_a_line(small, tmp_path):
    path = with_cell(small, tmp_path / "a.xlsx", "Map", "E5", "no longer a kind")
    assert faults(path)[0] == ("fragile", "changed-map", "Map", "A1")
    with pytest.raises(fs.InputError, match="Map sheet edited"):
        fs.load_study(path)


def test_a_deleted_map_and_a_later_format(small, tmp_path):
    path = edited(small, tmp_path / "a.xlsx", lambda workbook: workbook.remove(workbook["Map"]))
    assert fs.audit(path).findings[-1].kind == "no-map", "it is left to the audit of hand-made sheets"
    with pytest.raises(fs.InputError, match="lost its Map"):
        fs.load_study(path)
    with pytest.raises(fs.InputError, match="Upgrade"):
        fs.audit(retype(small, path, fourslices_format=3))


def test_unreadable_files_do_not_stop_the_rest(cli, chapter8, tmp_path):
    (tmp_path / "text.xlsx").write_text("no")
    (tmp_path / "cut.xlsx").write_bytes(chapter8.read_bytes()[:5000])
    (tmp_path / "locked.xlsx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    with (
        zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.xml", "w") as part,
    ):
        part.writelines([bytes(10**6)] * 401)
    retype(chapter8, tmp_path / "spoiled.xlsx", slice_posterior=0.5)
    before = (tmp_path / "spoiled.xlsx").read_bytes()
    run = cli(
        "audit",
        "text.xlsx",
        "cut.xlsx",
        "locked.xlsx",
        "bomb.xlsx",
        "spoiled.xlsx",
        chapter8,
        "--json",
        "-o",
        "report.xlsx",
    )
    assert run.status == 2 and (tmp_path / "spoiled.xlsx").read_bytes() == before
    for each, words in zip(run.json, ("not a workbook", "cut short", "encrypted", "unpacks to"), strict=False):
        assert words in each["error"]
    assert [len(each["findings"]) for each in run.json[4:]] == [1, 0]
    report = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert (report["Files"]["B10"].value, report["Findings"]["E5"].value) == ("passed", "C7")
    assert report["Findings"]["G5"].value == "0.5"
    assert [cli("audit", path).status for path in (chapter8, "spoiled.xlsx")] == [0, 1]


def test_another_search_for_the_ends_of_an_extreme_interval_is_no_fault(tmp_path, monkeypatch):
    result = fs.analyse(study("1/1188040", "8363/8363", level=0.999999))
    monkeypatch.setattr(intervals, "_FARTHEST", 99)
    model = Model(result._solution.model.design)
    other = Solution(result.study, model, Values(model.blocks, cells_of(result.study)))
    assert other.values.item("continuous_interval_high") > result.summary["continuous_interval_high"] + 0.1
    assert not faults(write_workbook(other, tmp_path / "a.xlsx", default_theme()))
