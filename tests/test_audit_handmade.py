import json
import random
import re

import numpy as np
import openpyxl
import pytest
from openpyxl.worksheet.cell_range import CellRange
from support.by_hand import FAULTS, ByHand
from support.figures import PUBLISHED
from support.gallery import BODY, FIFTHS, GALLERY, WHOLE, C, T, build, column_table, grids, listed
from support.layouts import LAYOUTS, USUAL
from support.programs import libreoffice, parts_of, save_parts, some
from support.wordings import HIGHER, WORDINGS

import fourslices as fs
from fourslices.auditing import calculation

WORKBOOKS = GALLERY | LAYOUTS
SLIPS = [(name, slip) for name, (_, slips) in WORKBOOKS.items() for slip in slips]


def faults(audit):
    return [(each.sheet, each.cells) for each in audit.findings if each.severity != "note"]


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


@pytest.mark.parametrize("seed", range(4, 16))
def test_varied_sheets_give_the_planted_cause_and_no_other(seed, tmp_path):
    sheet = ByHand(seed, (None, None, None, None, *FAULTS)[seed % 12])
    audit = fs.audit(sheet.live(tmp_path / "a.xlsx"), **(given(sheet) if seed % 5 == 0 else {}))
    assert faults(audit) == [sheet.cause] * bool(sheet.fault), audit
    assert tuple(audit.inputs.values()) == (*sheet.treatment, *sheet.control)


@pytest.mark.parametrize("seed", range(4))
def test_printed_values_are_judged_at_their_own_precision(seed, tmp_path):
    sheet = ByHand(seed, "misprint" if seed % 2 else None)
    audit = fs.audit(sheet.printed(tmp_path / "a.xlsx"))
    assert faults(audit) == [sheet.cause] * bool(sheet.fault), audit


@pytest.mark.parametrize("numbers", [(1, 2, 3, 4), (2, 4), (4,)])
def test_chapter_8_pasted_into_one_sheet(numbers, tmp_path):
    audit = fs.audit(pasted(tmp_path / "a.xlsx", chapter8_rows(*numbers)))
    assert audit.passed and list(audit.inputs.values()) == [14, 15, 2, 15], audit
    assert sum(each.startswith("the ") for each in audit.checked) == len(numbers)


@pytest.mark.parametrize(("cell", "value"), [("M5", 0.0909091 + 0.001), ("D18", 0.0000681), ("O66", 0.6), ("A7", 0.65)])
def test_margins_means_and_axes_are_checked(cell, value, tmp_path):
    path = pasted(tmp_path / "a.xlsx", chapter8_rows(1, 2, 3, 4))
    workbook = openpyxl.load_workbook(path)
    cell = {
        "O66": next(each.coordinate for each in workbook.active["O"] if each.value == 0.859075),
        "D18": next(each.coordinate for each in workbook.active["D"] if each.value == 0.0000581),
    }.get(cell, cell)
    workbook.active[cell] = value
    workbook.save(path)
    assert faults(fs.audit(path)) == [("Sheet", cell)]


@pytest.mark.parametrize("prior", [{"prior_equal": 0.5}, {}])
@pytest.mark.parametrize(
    ("treatment", "control", "table", "cell"),
    [
        ("4/16", "8/16", ".000 .001 .000/.016 .131 .016/.248 .480 .119", "B4"),
        ("8/32", "16/32", ".000 .067 .000/.001 .030 .001/.100 .817 .050", "C2"),
    ],
)
def test_two_real_misprints(treatment, control, table, cell, prior, tmp_path):
    """J. Albert and A. Rossman, Workshop Statistics (2009 draft), activity 21-2."""
    rows = [
        ["", ".3", ".5", ".7"],
        *([axis, *line.split()] for axis, line in zip((".7", ".5", ".3"), table.split("/"), strict=True)),
    ]
    assert faults(fs.audit(pasted(tmp_path / "a.xlsx", rows), treatment=treatment, control=control, **prior)) == [
        ("Sheet", cell)
    ]


def rewritten(sheet, path, edits):
    """A right sheet, with some of each slice's cells then replaced: edits[name](row, column) is the new content."""
    sheet.live(path)
    for name, edit in edits.items():
        for i, j in np.ndindex(len(sheet.rows), len(sheet.columns)):
            sheet.cell(name, i, j).value = edit(i, j)
    sheet.workbook.save(path)
    return fs.audit(path)


@pytest.mark.parametrize("seed", range(3))
def test_a_prior_that_rules_out_one_side(seed, tmp_path):
    sheet = ByHand(seed)
    sign = ">=" if sheet.groups[0] is sheet.treatment else "<="

    def ahead(i, j):
        return f"=IF({sheet.ref('prior', i, -1, '', '$')}{sign}{sheet.ref('prior', -1, j, '$')},1,0)"

    audit = rewritten(sheet, tmp_path / "a.xlsx", {"prior": ahead})
    assert audit.passed and audit.results[0].values["grid_p_lower"] == 0, audit


@pytest.mark.parametrize("seed", range(3))
def test_a_product_with_the_likelihood_inside_it(seed, tmp_path):
    sheet = ByHand(seed)
    sheet.margins = False

    def inline(i, j):
        p, q = sheet.ref("product", i, -1, "", "$"), sheet.ref("product", -1, j, "$")
        return f"={sheet.ref('prior', i, j)}*{sheet.term(0, p)}*{sheet.term(1, q)}"

    audit = rewritten(sheet, tmp_path / "b.xlsx", {"likelihood": lambda i, j: None, "product": inline})
    assert audit.passed and not any(each.startswith("the likelihood") for each in audit.checked), audit


@pytest.mark.parametrize(("seed", "place"), [(0, 0), (1, 2), (2, -1), (3, 0)])
def test_a_mistyped_axis_value_is_one_finding(seed, place, tmp_path):
    sheet = ByHand(seed)
    cell = sheet.cell("likelihood", place % len(sheet.rows), -1)
    cell.value = abs(cell.value - 0.033)
    assert faults(fs.audit(sheet.live(tmp_path / "a.xlsx"))) == [(cell.parent.title, cell.coordinate)]


def test_other_counts_than_those_given(tmp_path):
    sheet = ByHand(2)
    wanted = given(sheet) | {"treatment": f"{sheet.treatment[0] + 1}/{sheet.treatment[1] + sheet.uses_failures}"}
    assert faults(fs.audit(sheet.live(tmp_path / "a.xlsx"), **wanted)) == [("Sheet", "B2")]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_files_saved_by_libreoffice(suffix, tmp_path):
    sheets = [ByHand(3), ByHand(4, "wrong number")]
    paths = libreoffice(
        [sheet.live(tmp_path / f"{at}.xlsx") for at, sheet in enumerate(sheets)], tmp_path / "out", to=suffix
    )
    audits = [fs.audit(path) for path in paths]
    assert [faults(each) for each in audits] == [[], [sheets[1].cause]]
    assert audits[0].verdict == ("partly checked" if suffix == "xls" else "passed")


def test_a_stray_cell_a_false_dimension_and_an_external_link(tmp_path):
    sheet = ByHand(5)
    sheet.workbook.active["XFD1048576"] = 5
    sheet.workbook.active["A6"] = "=[1]Other!A1+SUM(A1000:XFD1048575)+NOSUCHFUNCTION(1)"
    parts = {
        name: re.sub(rb'dimension ref="[^"]*"', b'dimension ref="A1"', data)
        for name, data in parts_of(sheet.live(tmp_path / "a.xlsx")).items()
    }
    audit = fs.audit(save_parts(parts, tmp_path / "a.xlsx"))
    assert audit.passed and tuple(audit.inputs.values()) == (*sheet.treatment, *sheet.control), audit


def test_no_slice_or_no_counts_is_never_a_pass(cli, tmp_path):
    run = cli("audit", pasted(tmp_path / "a.xlsx", [["budget", "1", "2"], ["rent", "0.5", "0.2"]]))
    assert run.status == 2 and "could be found" in run.err
    rows = [["", ".3", ".5", ".7"], [".7", "0", "0", "0"], [".5", "0", ".123", "0"], [".3", "0", ".877", "0"]]
    run = cli("audit", pasted(tmp_path / "b.xlsx", rows))
    assert run.status == 3 and "--treatment" in run.out
    audit = fs.audit(pasted(tmp_path / "c.xlsx", chapter8_rows(1, 3)))
    assert audit.verdict == "partly checked" and audit.not_checked == ["the posterior, which was not found"]


@pytest.mark.parametrize("name", WORKBOOKS)
def test_each_layout_passes(name, tmp_path):
    audit = fs.audit(build(tmp_path / "a.xlsx", WORKBOOKS[name][0]))
    assert audit.passed and audit.results, audit


@pytest.mark.parametrize(("name", "slip"), some(SLIPS, 4), ids=str)
def test_each_slip_is_one_finding_at_its_cells(name, slip, tmp_path):
    (finding,) = fs.audit(build(tmp_path / "a.xlsx", WORKBOOKS[name][0], slip)).faults
    sheet, _, cells = next(iter(slip)).rpartition("!")
    assert finding.sheet == (sheet or "Sheet1") and not CellRange(finding.cells).isdisjoint(CellRange(cells))
    assert finding.changes


def with_results(path, *rows, **options):
    return fs.audit(build(path / "a.xlsx", grids(), listed("J", "K", 2, *rows)), **options)


def test_many_wordings_are_understood(tmp_path):
    pairs = [(label, formula) for formula, labels in WORDINGS.items() for label in labels]
    rows = [listed("J", "K", 40 + 2 * at, pair) for at, pair in enumerate(pairs)]
    audit = fs.audit(build(tmp_path / "a.xlsx", USUAL, *rows))
    assert audit.passed, audit


def test_a_workbook_of_ours_without_its_map_says_so(tmp_path):
    workbook = openpyxl.load_workbook(fs.analyse(fs.load_study("chapter8")).to_excel(tmp_path / "a.xlsx", plain=True))
    del workbook["Map"]
    workbook.save(tmp_path / "a.xlsx")
    audit = fs.audit(tmp_path / "a.xlsx")
    assert "no-map" in [each.kind for each in audit.findings] and not audit.faults, audit
    assert list(audit.inputs.values()) == [14, 15, 2, 15]


def test_a_pass_gives_the_true_results_and_the_treatments_axis(tmp_path):
    audit = with_results(tmp_path, ("P(higher)", HIGHER))
    right = fs.analyse(
        fs.Study(fs.Group(13, 20, grid=fs.Grid(0.1, 0.9, 0.2)), fs.Group(6, 18, grid=fs.Grid(0.1, 0.9, 0.2)))
    )
    (results,) = audit.results
    assert "treatment down the rows" in results.where and len(results.values) == 8
    assert results.values == pytest.approx(
        {key: right.to_dict()[key] for key in results.values if key != "level"} | {"level": 0.9}
    )


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (HIGHER.replace(">", ">="), "sums the cells where treatment is at least control"),
        (HIGHER.replace(BODY, "$B$8:$F$12"), "sums the prior cells where treatment is above control"),
        ("=SUM(B33,B34:C34,B35:C35,B36:E36,F36)", "leaves out D35. It takes in F36."),
    ],
)
def test_a_wrong_result_is_put_in_words(formula, words, tmp_path):
    (finding,) = with_results(tmp_path, ("P(drug is better)", formula)).faults
    assert words in finding.message


@pytest.mark.parametrize(
    "row", [("Zorp index", HIGHER), ("Zorp index", 0.91), ("P(higher)", f"=ZORP({BODY})"), (None, HIGHER)]
)
def test_what_is_not_understood_is_partly_checked(row, cli, tmp_path):
    run = cli("audit", build(tmp_path / "a.xlsx", grids(), listed("J", "K", 2, row)))
    assert run.status == 3 and "partly checked" in run.out and "Sheet1!K2" in run.out


@pytest.mark.parametrize(
    ("cells", "unused"),
    [
        ({"C6:C16": "=BINOMDIST(5,12,A6,FALSE)", "A2": None, "B2": None}, "B1"),
        ({"A1:A3": ["Heads", "Zorps", "Tails"], "B3": "=14-B1", "C6:C16": "=A6^$B$1*(1-A6)^$B$3"}, "B2"),
    ],
)
def test_a_count_that_is_not_used_keeps_a_file_from_passing(cells, unused, tmp_path):
    audit = fs.audit(build(tmp_path / "a.xlsx", column_table(), cells))
    assert f"Sheet1!{unused}, which looks like a count, but is not used" in audit.not_checked


def test_a_transposed_slice_is_not_accused(tmp_path):
    turned = {"A31": "Placebo \\ Drug", "B32:F36": ("=TRANSPOSE(B24:F28)/H28",)}
    audit = fs.audit(build(tmp_path / "a.xlsx", grids(), turned, listed("J", "K", 2, ("P(lower)", HIGHER))))
    assert audit.verdict == "partly checked" and audit.not_checked[0].endswith("the same group down the rows")


def test_counts_stated_in_german_are_held_against_the_likelihood(tmp_path):
    cells = {"A1:B2": ["7 von 12 geheilt", None, None, None], "C6:C16": "=BINOMDIST(7,19,A6,FALSE)"}
    (fault,) = fs.audit(build(tmp_path / "a.xlsx", column_table(), cells)).faults
    assert fault.cells == "C6:C16"


def test_a_later_week_that_starts_afresh_is_partly_checked(tmp_path):
    cells = {"F6:F16": "=B6", "A20:B21": [None] * 4}
    audit = fs.audit(build(tmp_path / "a.xlsx", WORKBOOKS["two weeks under headings"][0], cells))
    assert audit.not_checked == ["whether Sheet1!F6:F16 should be the posterior at Sheet1!E6:E16"]


def test_a_result_is_not_blamed_for_a_table_that_was_not_understood(tmp_path):
    second = {"F5:H5": ["Prior", "Product", "Posterior"], "F6:F16": WHOLE[::-1], "G6:G16": "=F6*E6"}
    second |= {"H6:H16": "=G6/SUM(G$6:G$16)", "J1": "Posterior mean", "K1": "=SUMPRODUCT(A6:A16,H6:H16)"}
    audit = fs.audit(build(tmp_path / "a.xlsx", column_table(), second))
    assert not audit.passed and "K1" not in [each.cells for each in audit.faults]


@pytest.mark.parametrize(
    "row", [("Expected ratio Boots/Acme", f"=SUMPRODUCT({C}/{T}*{BODY})"), ("P(lower)", HIGHER)], ids=["ratio", "side"]
)
def test_a_direction_that_is_not_established_is_not_accused(row, tmp_path):
    audit = fs.audit(build(tmp_path / "a.xlsx", grids(("Acme", "Boots"), "Acme \\ Boots"), listed("J", "K", 2, row)))
    assert audit.verdict == "partly checked"


@pytest.mark.parametrize(
    "cells",
    [
        {"B3": '=COUNTIFS(M2:M5,"Drug")'},
        {"B2": '=COUNTIFS(M2:M9,"Drug",N2:N9,1)', "B3": "=B2+B4", "B4": "=COUNTIF(M2:M9,B1)*2"},
    ],
    ids=["short", "too many"],
)
def test_a_wrong_tally_of_a_short_list_does_not_pass(cells, tmp_path):
    subjects = {"M1:M9": ["Arm", *["Drug"] * 8], "N1:N9": ["Cured", 1, 1, 0, 1, 0, 1, 1, 0], "B2": 3}
    assert not fs.audit(build(tmp_path / "a.xlsx", grids(), subjects, cells)).passed


@pytest.mark.parametrize(
    "cells",
    [
        listed("J", "K", 2, ("P(next two on the drug are cured)", f"=SUMPRODUCT({T}^2*{BODY})")),
        {"A40": "Flag", "B41:F41": FIFTHS, "A42:A46": FIFTHS, "B42:F46": "=IF($A42-B$41>0.3,1,0)"}
        | listed("J", "K", 2, ("P(drug - placebo > 0.3)", f"=SUMPRODUCT(B42:F46,{BODY})")),
    ],
    ids=["next two", "flags"],
)
def test_a_near_miss_of_a_known_result_is_not_accused(cells, tmp_path):
    assert not fs.audit(build(tmp_path / "a.xlsx", grids(), cells)).faults


def test_a_prior_that_only_one_of_two_lists_uses_is_asked_about(tmp_path):
    cells = {"B6:B10": [0.1, 0.2, 0.4, 0.2, 0.1], "E6:E10": "=A6^$B$3*(1-A6)^$C$3"}
    audit = fs.audit(build(tmp_path / "a.xlsx", WORKBOOKS["two lists above their joint table"][0], cells))
    assert "whether Sheet1!F6:F10 should use the prior at Sheet1!B6:B10" in audit.not_checked


def test_the_gravest_verdict_is_the_exit_status(cli, tmp_path):
    rows = {0: ("P(higher)", HIGHER), 1: ("P(lower)", HIGHER), 3: ("Zorp", HIGHER)}
    files = {
        status: build(tmp_path / f"{status}.xlsx", grids(), listed("J", "K", 2, row)) for status, row in rows.items()
    }
    files[2] = tmp_path / "missing.xlsx"
    for statuses in ([3, 0], [1, 3], [2, 1]):
        run = cli("audit", *(files[each] for each in statuses), "--json")
        assert run.status == statuses[0] and len(json.loads(run.out)) == 2


@pytest.mark.parametrize("option", [["--draws", "50"], ["--success", "yes"], ["--force"], ["--theme", "a.toml"]])
def test_options_that_would_be_ignored_are_refused(option, cli, tmp_path):
    run = cli("audit", build(tmp_path / "a.xlsx", grids()), *option)
    assert run.status == 2 and option[0] in run.err


def test_the_counts_of_one_proportion_may_be_given(tmp_path):
    path = build(tmp_path / "a.xlsx", GALLERY["one proportion"][0])
    assert fs.audit(path, counts="7/12").passed
    assert faults(fs.audit(path, counts="7/13")) == [("Sheet1", "B2")]


def test_a_whole_column_formula_across_a_slice_is_quick_work(tmp_path):
    path = build(
        tmp_path / "a.xlsx",
        grids(),
        {"B32:F36": "=B24/SUMPRODUCT($H:$H*($G:$G=$G$28))", "B24:F28": "=B8*B16+SUM($Z:$AZ)"},
    )
    assert fs.audit(path).passed


def test_a_file_that_needs_too_long_is_partly_checked(monkeypatch, tmp_path):
    monkeypatch.setattr(calculation, "MOST_SECONDS", -1)
    audit = fs.audit(build(tmp_path / "a.xlsx", grids()))
    assert audit.verdict == "partly checked" and "seconds" in audit.not_checked[0]


def shown(path):
    workbook = openpyxl.load_workbook(path, data_only=True)
    return {(sheet.title, cell.coordinate): cell.value for sheet in workbook for row in sheet.rows for cell in row}


def mutations(cell, chance):
    """A value typed over it, its deletion, and for a formula a moved reference or another operator."""
    yield from (round(chance.uniform(0.01, 0.99), 3), None)
    if isinstance(cell.value, str):
        for pattern, change in (
            (r"(?<=[A-Z$])\d+", lambda row: str(int(row) + 1)),
            (r"[-*/>]", lambda sign: "<" if sign == ">" else "+"),
        ):
            if found := list(re.finditer(pattern, cell.value)):
                spot = chance.choice(found)
                yield cell.value[: spot.start()] + change(spot[0]) + cell.value[spot.end() :]


def test_no_mutation_that_changes_what_is_shown_passes(
    tmp_path,
):
    """LibreOffice says what is shown. The counts and a typed prior are inputs, which may be anything."""
    chance, paths = random.Random(0), {}
    for number, name in enumerate(("words", "masks", "one proportion")):
        right = build(tmp_path / f"{number}.xlsx", GALLERY[name][0])
        for trial in range(6):
            workbook = openpyxl.load_workbook(right)
            cells = [
                cell for sheet in workbook for row in sheet.rows for cell in row if str(cell.value).startswith("=")
            ]
            cell = chance.choice(cells)
            cell.value = chance.choice(list(mutations(cell, chance)))
            workbook.save(path := tmp_path / f"{number}-{trial}-{cell.coordinate}.xlsx")
            paths[path] = right, (cell.parent.title, cell.coordinate), cell.value
    everything = [*paths, *{right for right, *_ in paths.values()}]
    saved = dict(zip(everything, libreoffice(everything, tmp_path / "out"), strict=True))
    missed, changed = [], 0
    for path, (right, place, content) in paths.items():
        before, after = shown(saved[right]), shown(saved[path])
        # An emptied cell shows no result.
        if any(
            after.get(at) != (pytest.approx(value, rel=1e-6) if isinstance(value, float) else value)
            for at, value in before.items()
            if at != place or content is not None
        ):
            changed += 1
            missed += [(path.name, content)] * fs.audit(saved[path]).passed
    assert not missed and changed > len(paths) / 2
