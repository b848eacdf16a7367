"""Marking: right work in any form, faults, copies, downloads, and marks that last a term."""

import csv
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.worksheet.formula import ArrayFormula
from pypdf import PdfReader
from support.figures import ROOT
from support.programs import libreoffice, named_cell, parts_of, retype, save_parts
from support.students import FAULTS, SLICES, fill_in, named_range, slices_of

import fourslices as fs
from fourslices.classroom import returns
from fourslices.classroom.answers import Target, judge
from fourslices.classroom.exercise import write_exercise
from fourslices.classroom.marking import mark_class
from fourslices.classroom.record import RECORD, locked, read_record
from fourslices.data.roster import Person
from fourslices.output.theme import default_theme

NAMES = ["Ada Quill", "Ben Moss", "Zoë O'Hara", "Li Wu", "Li Wu", "=Sum A1"]
PEOPLE = [Person(name, f"00{at}", f"{at}@x.org") for at, name in enumerate(NAMES)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Only the command line saves marks, so tests that use it take a copy."""
    home = tmp_path_factory.mktemp("class") / "week8"
    write_exercise(fs.load_study("topic21"), home, PEOPLE, default_theme())
    return home


@pytest.fixture
def own_folder(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "week8")


def marked(folder, *paths):
    return [mark for mark in mark_class(folder, paths).marks if mark.file]


def lost(mark):
    return [name for name, step in mark.steps.items() if step.earned == 0]


def edited(path, change):
    workbook = openpyxl.load_workbook(path)
    change(workbook)
    workbook.save(path)
    return path


def without_names(path, folder):
    """As a program leaves it that keeps the results and loses the defined names."""
    parts = parts_of(libreoffice([path], folder / "unnamed")[0])
    parts["xl/workbook.xml"] = re.sub(b"<definedNames>.*</definedNames>", b"", parts["xl/workbook.xml"])
    return save_parts(parts, path)


def answers_of(folder, number):
    return {each.name: each.answer for each in read_record(folder).students[number].questions}


def test_a_folder_of_format_2_keeps_its_marks_and_takes_more(cli, tmp_path):
    """Release 0.2.0 wrote these files, and LibreOffice saved the returned one. They are never regenerated."""
    stored = ROOT / "tests" / "stored" / "format2"
    shutil.copytree(stored / "exercise", tmp_path / "x")
    returned = stored / "exercise-returned.xlsx"
    ann, bo, cy = cli("mark", "x", returned, "--settled", stored / "exercise-marks.csv", "--json").json
    assert [(row["id"], row["total"]) for row in (ann, bo, cy)] == [("001", 12.5), ("002", 9), ("003", 10)]
    assert ann["status"] == "settled by hand" and "the likelihood alone" in bo["feedback"]

    def plant(workbook):
        workbook["Product"]["E9"] = "=Prior!E9+Likelihood!E9"

    (*_, cy) = marked(tmp_path / "x", edited(shutil.copy(returned, tmp_path / "slip.xlsx"), plant))
    assert lost(cy)[0] == "product" and "Product!E9" in cy.steps["product"].comment


def test_each_fault_costs_its_own_step(folder, tmp_path):
    planted = [*FAULTS, None]
    marks = marked(
        folder, *(fill_in(folder, at, tmp_path / f"{9 - at}.xlsx", fault) for at, fault in enumerate(planted))
    )
    assert [(mark.student, mark.status) for mark in marks] == [(name, "marked") for name in NAMES]
    assert [lost(mark) for mark in marks] == [[FAULTS[fault]] if fault else [] for fault in planted]
    assert "failures are exchanged for the treatment" in marks[1].feedback
    assert all(mark.feedback.startswith(step.title()) for mark, step in zip(marks, FAULTS.values(), strict=False))


def test_a_slip_carried_through_costs_only_its_own_step(folder, tmp_path):
    first, second, *_ = read_record(folder).students[0].questions
    value = first.measure.bounds["control"][0]
    answers = {first.name: f"=SUMPRODUCT((control_grid={value})*slice_posterior)", second.name: 0.77}
    (mark,) = marked(folder, fill_in(folder, 0, tmp_path / "a.xlsx", "typed", **answers))
    assert lost(mark) == ["likelihood", "diagonal"]
    assert f"Question 2: You gave 0.77, and the answer is {second.answer:.4g}." in mark.feedback


def test_right_numbers_earn_their_mark_with_the_counts_typed_into_the_formula(folder, tmp_path):
    def type_in(workbook):
        successes = str(named_cell(workbook, "treatment_successes").value)
        for row in named_range(workbook, "slice_likelihood"):
            for cell in row:
                cell.value = cell.value.replace("treatment_successes", successes)

    for fault in (None, "divides likelihood"):
        (mark,) = marked(folder, edited(fill_in(folder, 0, tmp_path / "a.xlsx", fault), type_in))
        assert (lost(mark), mark.status) == (["posterior"] if fault else [], "marked")


def test_guessing_earns_nothing(tmp_path):
    write_exercise(fs.load_study("chapter8"), tmp_path, None, default_theme())
    for guess in (0, 0.5, 1, "?"):
        path = retype(tmp_path / "exercise.xlsx", tmp_path / "a.xlsx", **dict.fromkeys(answers_of(tmp_path, 0), guess))
        assert [(mark.total, mark.status) for mark in marked(tmp_path, path)] == [(0, "marked")]


def test_right_work_gets_its_marks_in_any_format_and_with_its_names_lost(folder, tmp_path):
    done = [fill_in(folder, at, tmp_path / "done" / f"{at}.xlsx") for at in (0, 3, 4)]
    done[2] = without_names(done[2], tmp_path)
    paths = [*libreoffice(done[:1], tmp_path, to="ods"), *libreoffice(done[1:2], tmp_path, to="xls"), done[2]]
    assert [(mark.id, mark.total, mark.status) for mark in marked(folder, *paths)] == [
        (each, 8, "marked") for each in ("000", "003", "004")
    ]


def test_right_work_with_spills(folder, tmp_path):
    def spill(workbook):
        formulas = {"Product": "Prior!C7:K15*Likelihood!C7:K15", "Posterior": "Product!C7:K15/SUM(Product!C7:K15)"}
        for sheet, formula in formulas.items():
            for row in workbook[sheet]["C7:K15"]:
                for cell in row:
                    cell.value = None
            workbook[sheet]["C7"] = ArrayFormula("C7:K15", f"={formula}")

    (mark,) = marked(folder, edited(fill_in(folder, 0, tmp_path / "a.xlsx"), spill))
    assert (mark.total, mark.status) == (8, "marked")


def test_one_proportion_is_marked_step_by_step_with_its_names_lost(tmp_path):
    folder = tmp_path / "week5"
    write_exercise(fs.load_study("one-proportion"), folder, PEOPLE[:3], default_theme())
    paths = [fill_in(folder, at, tmp_path / f"{at}.xlsx", fault) for at, fault in enumerate([None, "no prior"])]
    paths.append(fill_in(folder, 2, tmp_path / "2.xlsx", answer_p_above=1))
    paths[0] = without_names(paths[0], tmp_path)
    assert [(lost(mark), mark.status) for mark in marked(folder, *paths)] == [
        ([], "marked"),
        (["product"], "marked"),
        (["above"], "marked"),
    ]


def test_right_work_on_the_students_own_sheet(folder, tmp_path):
    def move(workbook):
        axes, slices = slices_of(workbook, np.full((9, 9), 1 / 81))
        sheet = workbook.create_sheet("Mine")
        for name, values in slices.items():
            sheet.append([name.title()])
            sheet.append([None, *axes["control"].ravel().tolist()])
            for p, row in zip(axes["treatment"].ravel().tolist(), values.tolist(), strict=True):
                sheet.append([p, *row])
            sheet.append([])

    path = edited(retype(folder / "Ben Moss.xlsx", tmp_path / "a.xlsx", **answers_of(folder, 1)), move)
    assert [(mark.total, mark.to_check) for mark in marked(folder, path)] == [(8, [])]


@pytest.mark.parametrize("digits", [3, 4, 6])
@pytest.mark.parametrize("scaled", [False, True])
def test_figures_typed_from_the_page_around_the_worked_cell(digits, scaled, folder, tmp_path):
    def type_in(workbook):
        for name, values in slices_of(workbook, np.full((9, 9), 1 / 81))[1].items():
            if scaled and name in ("likelihood", "product"):
                values = (values / 10 ** np.floor(np.log10(values.max()))).round(digits)
            for row, numbers in zip(named_range(workbook, f"slice_{name}"), values.tolist(), strict=True):
                for cell, number in zip(row, numbers, strict=True):
                    cell.value = cell.value or float(f"{number:.{digits}g}")

    answers = {name: round(answer, 2) for name, answer in answers_of(folder, 0).items()}
    (mark,) = marked(folder, edited(retype(folder / "Ada Quill.xlsx", tmp_path / "a.xlsx", **answers), type_in))
    assert (mark.total, mark.status) == (8, "no formulas"), mark


@pytest.mark.parametrize(
    ("written", "right", "verdict"),
    [
        *((text, 0.403, "right") for text in ("about 0.40", "~.4", "0,403", "40.3", "40 %", "40 per cent", 40.3, 0.4)),
        *((text, 0.403, "right") for text in ("P(p2 = 0.5) = 0.403", "0.403 (40.3%)", "0.2 + 0.203 = 0.403", "2/5")),
        *((text, 0.403, "right") for text in ("4.03 × 10⁻¹", "4.03e-1", "０.４０３", "The answer is 0.403.")),  # noqa: RUF001
        *((text, -0.1, "right") for text in ("−0,1", "d = - 0.1", "minus 0.1", "-10%", -10.0)),
        *((text, 0.403, "wrong") for text in ("0.41", "about 0.3", "0.403%", 4.03, -0.403, 0.0, "P = 1", "1e999")[:7]),
        *(
            (text, 0.403, "unsure")
            for text in ("0.403 or 0.597", "not 0.403", "< 0.403", "see my sheet", "1e999", "1/0")
        ),
        *((text, 0.403, "right") for text in ("0.403 (sum of 5 cells)", "40 percentage points")),
        (0.6, 0.006, "unsure"),
        ("zero", 0, "right"),
        (0.1, 0, "wrong"),
    ],
)
def test_answers_as_people_write_them(written, right, verdict):
    assert judge(written, [Target(right, 0.002)]) is {"right": True, "wrong": False, "unsure": None}[verdict]


@given(st.text("0123456789.,e-+/%×^()= Pabout⁻²", max_size=25) | st.text(max_size=12), st.integers(11, 989))
def test_only_the_right_number_is_right(noise, thousandths):
    target = [Target(thousandths / 1000, 0.002)]
    assert judge(f"{noise} = {thousandths / 1000}", target) is True
    assert judge(f"{noise} = {thousandths / 1000 + 0.011:.3f}", target) is False
    assert judge(noise, [Target(1234.5678, 1e-9, 0)]) is not True


def test_percentages_throughout_and_what_is_unclear(folder, tmp_path):
    answers = answers_of(folder, 0)
    percents = {name: round(100 * answer, 1) for name, answer in answers.items()}
    assert marked(folder, fill_in(folder, 0, tmp_path / "a.xlsx", **percents))[0].total == 8
    (mark,) = marked(folder, fill_in(folder, 0, tmp_path / "b.xlsx", answer_interval_low="see the chart"))
    assert (mark.status, mark.total, lost(mark)) == ("check by hand", 7, []) and "'see the chart'" in mark.feedback


@pytest.mark.parametrize(
    "cells",
    [
        {"answer_interval_low": "0.0 to 0.4", "answer_interval_high": None},
        {"answer_interval_low": 0.9, "answer_interval_high": "from 0.0 to 0.4"},
        {"answer_interval_low": "=MY_OWN_FUNCTION(1)"},
    ],
)
def test_no_mark_is_taken_away_when_the_marker_is_unsure(cells, folder, tmp_path):
    (mark,) = marked(folder, fill_in(folder, 0, tmp_path / "a.xlsx", **cells))
    assert (mark.status, lost(mark), mark.steps["interval"].earned) == ("check by hand", [], None)


@pytest.mark.parametrize("slip", [None, "prior", "posterior"])
@pytest.mark.parametrize("typed", [SLICES, ("posterior",), ("prior", "posterior")])
def test_slices_typed_as_percentages_around_the_worked_cell(typed, slip, folder, tmp_path):
    wanted = {}

    def type_in(workbook):
        for name, values in slices_of(workbook, np.full((9, 9), 1 / 81))[1].items():
            worked, cells = named_cell(workbook, f"worked_{name}"), sum(named_range(workbook, f"slice_{name}"), ())
            values = (100 * values).round(2) if name in ("prior", "posterior") else values
            others = [
                (value, cell) for value, cell in zip(values.ravel().tolist(), cells, strict=True) if cell != worked
            ]
            for value, cell in others if name in typed else ():
                cell.value = value
            if name == slip and name in typed:
                value, cell = max(others, key=lambda each: each[0])
                cell.value = round(value + 5, 2)
                wanted[name] = f"{cell.coordinate} is {cell.value}, and the {name} there should be {str(value)[:3]}"

    path = edited(fill_in(folder, 0, tmp_path / "a.xlsx"), type_in)
    if (typed, slip) == (SLICES, None):
        assert marked(folder, *libreoffice([path], tmp_path, to="xls"))[0].total == 8
    (mark,) = marked(folder, path)
    assert (lost(mark), mark.total) == (list(wanted), 8 - len(wanted)), mark
    assert all(words in mark.feedback for words in wanted.values()), mark.feedback


def test_feedback_names_the_slip_and_no_error_that_it_has_not_seen(folder, tmp_path):
    def spoil(workbook):
        for cell in sum(named_range(workbook, "slice_likelihood"), ()):
            if cell != named_cell(workbook, "worked_likelihood"):
                cell.value = cell.value.replace("_failures", "_trials")
        workbook["Posterior"]["C7"] = "=Product!C7/Product!Z99"

    (mark,) = marked(folder, edited(fill_in(folder, 0, tmp_path / "a.xlsx"), spoil))
    assert "The trials are used as the failures." in mark.steps["likelihood"].comment
    assert "C7 is an error" in mark.steps["posterior"].comment and "#" not in mark.feedback


def test_marks_settled_by_hand_outlast_a_late_file(own_folder, cli, tmp_path):
    def mark(*arguments):
        assert cli("mark", own_folder, *arguments, "-o", "m.csv").status == 0
        with (tmp_path / "m.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def settle(rows, *totals):
        with (tmp_path / "mine.csv").open("w", encoding="utf-8", newline="") as file:
            sheet = csv.DictWriter(file, rows[0], delimiter=";")
            sheet.writeheader()
            sheet.writerows(row | {"Total": total} for row, total in zip(rows, totals, strict=False))
        return "--settled", "mine.csv"

    def totals(rows):
        return [(row["Total"], row["Status"]) for row in rows[:4]]

    unclear = fill_in(own_folder, 0, tmp_path / "a.xlsx", answer_interval_low="see the chart")
    first = mark(unclear, fill_in(own_folder, 1, tmp_path / "b.xlsx"))
    for wrong in ("9", "-1", "75%", "most"):
        assert "from 0 to 8" in cli("mark", own_folder, *settle(first, wrong)).err
    assert "a.xlsx has no table" in cli("mark", own_folder, "--settled", unclear).err
    rows = [("7.5", "settled by hand"), ("8", "marked"), ("6", "settled by hand"), ("8", "marked")]
    late = fill_in(own_folder, 3, tmp_path / "d.xlsx")
    assert totals(mark(late, *settle(first, "7,5", "8", "6", ""))) == rows
    assert totals(mark(unclear, "--feedback", "pages")) == rows
    assert "7.5 out of 8" in PdfReader(tmp_path / "pages" / "Ada Quill.pdf").pages[0].extract_text()

    again = mark(fill_in(own_folder, 0, tmp_path / "again.xlsx"))
    assert again[0]["Total"] == "" and "since you typed: Total 7.5" in again[0]["To check"]
    assert "nothing was taken for 'Ada Quill'" in cli("mark", own_folder, "--settled", "mine.csv").err
    assert totals(mark(*settle(again, "8"))) == [("8", "settled by hand"), *rows[1:]]


def test_copies_are_checked_by_hand_and_name_their_source(folder, tmp_path):
    ada = openpyxl.load_workbook(fill_in(folder, 0, tmp_path / "ada.xlsx", "pasted"))
    ben = openpyxl.load_workbook(folder / "Ben Moss.xlsx")
    counts = {name: named_cell(ben, name).value for name in ben.defined_names if name.endswith(("successes", "trials"))}

    def paste(workbook):
        for name in SLICES:
            for source, target in zip(*(named_range(each, f"slice_{name}") for each in (ada, workbook)), strict=True):
                for old, new in zip(source, target, strict=True):
                    new.value = old.value

    hers = dict(zip(answers_of(folder, 1), answers_of(folder, 0).values(), strict=True))
    copies = [
        fill_in(folder, 0, tmp_path / "Ben Moss_12_assignsubmission_file" / "Ada Quill.xlsx"),
        fill_in(folder, 0, tmp_path / "mossben_12_345_work.xlsx"),
        fill_in(folder, 0, tmp_path / "a.xlsx", student_name="moss, ben", **counts),
        fill_in(folder, 1, tmp_path / "b.xlsx", **{name: named_cell(ada, name).value for name in counts}),
        edited(fill_in(folder, 1, tmp_path / "c.xlsx"), paste),
        fill_in(folder, 1, tmp_path / "d.xlsx", **hers),
    ]
    for path in copies:
        (mark,) = marked(folder, path)
        assert mark.student == "Ben Moss" and "check by hand" in mark.status and "Ada Quill" in mark.feedback, mark


def test_unusual_returns_never_stop_the_others(folder, tmp_path):
    back = tmp_path / "back"
    fill_in(folder, 0, back / "deep" / "er" / "a.xlsx", treatment_successes=3)
    (back / "Ben Moss late.xlsx").write_text("not a workbook")
    (back / "ohara zoe.pdf").write_text("a scan")
    (back / "Li Wu (004).zip").write_text("not a zip")
    (back / "nobody.ods").write_text("not a workbook")
    (back / "~$Li Wu (003).xlsx").write_text("a lock")
    write_exercise(fs.load_study("by-hand"), tmp_path / "week7", PEOPLE[5:], default_theme())
    fill_in(tmp_path / "week7", 0, back / "old.xlsx")
    marking = mark_class(folder, [back])
    assert [(mark.status, mark.total) for mark in marking.marks] == [
        ("changed counts", 7),
        ("unreadable", None),
        ("unreadable", None),
        ("missing", None),
        ("unreadable", None),
        ("check by hand", None),
    ]
    assert "another exercise" in marking.marks[5].feedback and [each.student for each in marking.strays] == ["nobody"]


def zipped(path, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return path


def test_a_zip_is_read_in_place_and_within_its_limits(folder, tmp_path, monkeypatch):
    work = fill_in(folder, 0, tmp_path / "a.xlsx").read_bytes()
    entries = {"../../x/a.xlsx": work, "__MACOSX/._a.xlsx": "", "Ben Moss\\b.xlsx": work + b" "}
    path = zipped(tmp_path / "all.zip", entries)
    for name, limit in (("MAX_ENTRIES", 3), ("MAX_WORKBOOK_BYTES", len(work)), ("MAX_ZIP_BYTES", 2 * len(work) + 1)):
        monkeypatch.setattr(returns, name, limit)
    ada, ben = marked(folder, path)
    assert (ada.total, ben.status) == (8, "unreadable") and "limit" in ben.feedback
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.xlsx", "all.zip"]
    for more, words in (
        ({**entries, "d": ""}, "4 entries"),
        (dict.fromkeys(("a.ods", "b.ods", "c.ods"), bytes(len(work))), "unpacks"),
    ):
        with pytest.raises(fs.InputError, match=words):
            mark_class(folder, [zipped(path, more)])
    assert "unusual" in marked(folder, zipped(path, {"Ada Quill.xlsx": work}, zipfile.ZIP_BZIP2))[0].feedback


def test_a_term_from_an_exported_roster_to_the_gradebook(cli, tmp_path):
    def enrol(*lines):
        (tmp_path / "r.csv").write_text("\n".join(["Student,ID,Email", "  Points Possible,,", *lines]), "utf-8")
        assert cli("exercise", "topic21", "--roster", "r.csv", "-o", "week8").status == 0

    def mark(*arguments):
        assert cli("mark", "week8", *arguments, "-o", "marks.csv").status == 0
        with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
            return [(row["ID"], row["Email"], row["Total"], row["Status"]) for row in csv.DictReader(file)]

    folder = tmp_path / "week8"
    lines = ['"Quill, Ada",011,a@x.org', '"Moss, Ben",012,b@x.org', '"Wu, Li",013,c@x.org', '"Wu, Li",014,@d']
    enrol(*lines, '"Student, Test",099,')
    ada = fill_in(folder, 0, tmp_path / "a.xlsx").read_bytes()
    faulty = fill_in(folder, 2, tmp_path / "c.xlsx", "no prior").read_bytes()
    zipped(tmp_path / "all.zip", {"quillada_11_1_a.xlsx": ada, "mossben_12_2_a.xlsx": ada, "wuli_13_3_c.xlsx": faulty})
    rows = [
        ("011", "a@x.org", "8", "marked"),
        ("012", "b@x.org", "", "check by hand, changed counts"),
        ("013", "c@x.org", "7", "marked"),
        ("014", "'@d", "", "missing"),
    ]
    assert mark("all.zip") == rows

    enrol(*lines, '"Late, Eve",015,e@x.org')
    rows[3:] = [("014", "'@d", "8", "marked"), ("015", "e@x.org", "8", "marked")]
    assert mark(fill_in(folder, 3, tmp_path / "d.xlsx"), fill_in(folder, 4, tmp_path / "e.xlsx")) == rows
    rows[2] = ("013", "c@x.org", "8", "resubmitted")
    assert mark(fill_in(folder, 2, tmp_path / "again.xlsx")) == mark("all.zip") == mark() == rows

    assert cli("mark", "week8", "-o", "marks.xlsx", "--feedback", "pages").status == 0
    sheet, steps = openpyxl.load_workbook(tmp_path / "marks.xlsx").worksheets
    assert [row[1].value for row in sheet.iter_rows(min_row=5)] == ["012", "011", "013", "014", "015"]
    assert [cell.value for cell in steps[5]][:4] == ["Likelihood", 0.2, 1, 0]
    pages = {path.stem: PdfReader(path).pages[0].extract_text() for path in (tmp_path / "pages").iterdir()}
    assert len(pages) == 5 and "8 out of 8" in pages["Wu, Li (013)"]
    assert "not settled" in pages["Moss, Ben"] and "Quill" not in pages["Moss, Ben"]


def test_a_later_file_never_lowers_a_mark_in_silence(own_folder, cli, tmp_path):
    def mark(*paths):
        row = cli("mark", own_folder, *paths, "--json").json[0]
        return row["total"], row["status"]

    good, bad = (fill_in(own_folder, 0, tmp_path / f"{fault}.xlsx", fault) for fault in (None, "no prior"))
    assert marked(own_folder, bad, good)[0].status == "check by hand, more than one file"
    assert mark(good) == mark(own_folder) == (8, "marked")
    (tmp_path / "Ada Quill.xlsx").write_text("damaged")
    assert mark("Ada Quill.xlsx") == (8, "check by hand, more than one file")
    assert mark(bad) == (7, "check by hand, resubmitted")


def test_the_files_that_were_handed_out_are_not_taken_for_returns(own_folder, tmp_path):
    fill_in(own_folder, 1, own_folder / "returned" / "a.xlsx")
    assert [(mark.student, mark.total, mark.status) for mark in marked(own_folder, tmp_path)] == [
        ("Ben Moss", 8, "marked")
    ]


def test_with_no_roster_each_file_is_listed_once(cli, tmp_path):
    cli("exercise", "by-hand", "-o", "x")
    work = fill_in(tmp_path / "x", 0, tmp_path / "back" / "a.xlsx", student_name="Al Bo")
    openpyxl.Workbook().save(tmp_path / "back" / "b.xlsx")
    cli("mark", "x", "back", "-o", "m.csv")
    (tmp_path / "mine.csv").write_bytes((tmp_path / "m.csv").read_bytes().replace(b"Al Bo,,,8,", b"Al Bo,,,5,"))
    cli("mark", "x", "--settled", "mine.csv")
    rows = cli("mark", "x", zipped(tmp_path / "all.zip", {"a.xlsx": work.read_bytes()}), "--json").json
    assert [(row["student"], row["total"], row["status"]) for row in rows] == [
        ("Al Bo", 5, "settled by hand"),
        ("b", None, "check by hand"),
    ]


def test_a_mark_sheet_that_holds_other_marks_is_kept(own_folder, cli, tmp_path):
    work = fill_in(own_folder, 0, tmp_path / "a.xlsx")
    assert [cli("mark", own_folder, work, "-o", name).status for name in ("m.csv", "m.csv", "m.xlsx")] == [0, 0, 0]
    (tmp_path / "m.csv").write_text("marks typed in by hand")
    (own_folder / "key" / "marks.json").unlink()
    for name in ("m.csv", "m.xlsx"):
        assert "someone's work" in cli("mark", own_folder, work, "-o", name).err
    assert (tmp_path / "m.csv").read_text() == "marks typed in by hand"


@pytest.mark.parametrize(
    "options",
    [
        ("--paper", "letter"),
        ("-o", "m.txt"),
        ("--feedback", "week8"),
        ("--feedback", "pages.pdf"),
        ("--column", "Week 8"),
        ("absent.xlsx",),
        ("week8/key",),
    ],
)
def test_what_mark_cannot_do_is_refused(options, own_folder, cli):
    assert cli("mark", "week8", *options).status == 2 and not (own_folder / "key" / "marks.json").exists()


def typed_into(workbook, name, content):
    """Put this in every cell of a slice: a value, or a function of the cell."""
    for cell in sum(named_range(workbook, f"slice_{name}"), ()):
        cell.value = content(cell) if callable(content) else content


@pytest.mark.parametrize(("prior", "earned"), [(0.1, 0), ("=1/10", 0), (0.091, 1), (0.09, 1), ("=1/11", 1)])
def test_a_prior_is_judged_by_its_numbers_however_they_were_made(prior, earned, tmp_path):
    write_exercise(fs.load_study("one-proportion"), tmp_path / "x", None, default_theme())
    path = edited(fill_in(tmp_path / "x", 0, tmp_path / "a.xlsx"), lambda book: typed_into(book, "prior", prior))
    (mark,) = marked(tmp_path / "x", path)
    assert (mark.steps["prior"].earned, mark.total, mark.to_check) == (earned, 7 + earned, [])
    assert earned or "The prior adds up to 1.1, not to 1." in mark.feedback


def test_the_likelihood_alone_is_no_product_under_a_prior_of_a_tenth(cli, tmp_path):
    cli("exercise", "--counts", "6/9", "--grid", "0.05:0.95:0.1", "-o", "x")
    (mark,) = marked(tmp_path / "x", fill_in(tmp_path / "x", 0, tmp_path / "a.xlsx", "no prior"))
    assert lost(mark) == ["product"] and "the likelihood alone" in mark.feedback


@pytest.mark.parametrize("labels", [("Successes", "Trials"), ("Lost", "Shipped"), ("Posterior", "Prior")])
@pytest.mark.parametrize("layout", ["turned", "long"])
def test_no_label_or_layout_decides_a_mark(labels, layout, folder, tmp_path):
    def rebuild(workbook):
        axes, slices = slices_of(workbook, np.full((9, 9), 1 / 81))
        down, across = (axes[role].ravel().tolist() for role in ("treatment", "control"))
        sheet = workbook.create_sheet("Mine")
        sheet.append([labels[0], 3, labels[1], 40])
        if layout == "long":
            for row, column in sorted(np.ndindex(9, 9), key=lambda at: at[::-1]):
                sheet.append([across[column], down[row], *(each[row, column] for each in slices.values())])
        for values in slices.values() if layout == "turned" else ():
            sheet.append([labels[0], *down[::-1]])
            for p, row in zip(across, values[::-1].T.tolist(), strict=True):
                sheet.append([p, *row])
        for name in SLICES:
            del workbook[name.title()]

    path = edited(retype(folder / "Ben Moss.xlsx", tmp_path / "a.xlsx", **answers_of(folder, 1)), rebuild)
    assert [(mark.total, mark.to_check) for mark in marked(folder, path)] == [(8, [])]


def test_a_wrong_table_on_the_students_own_sheet_goes_to_the_lecturer(folder, tmp_path):
    def add(workbook):
        sheet = workbook.create_sheet("Mine")
        sheet.append(["Likelihood", *(tenths / 10 for tenths in range(1, 10))])
        for tenths in range(1, 10):
            sheet.append([tenths / 10, *range(tenths, tenths + 9)])

    (mark,) = marked(folder, edited(retype(folder / "Ben Moss.xlsx", tmp_path / "a.xlsx"), add))
    assert "check by hand" in mark.status and not lost(mark)


FORMULAS = {
    "answer_subset_probability": "=SUMPRODUCT((control_grid={})*slice_posterior)",
    "answer_p_equal": "=SUMPRODUCT((treatment_grid=control_grid)*slice_posterior)",
    "answer_p_higher": "=SUMPRODUCT((treatment_grid>control_grid)*slice_posterior)",
}


def read_off(folder, number):
    """Formulas for the first three answers, which follow whatever the posterior holds."""
    value = read_record(folder).students[number].questions[0].measure.bounds["control"][0]
    return {name: formula.format(value) for name, formula in FORMULAS.items()}


@pytest.mark.parametrize(
    ("name", "content", "referred"),
    [
        ("likelihood", 1, ["product", "posterior", "subset", "diagonal", "higher"]),
        (
            "product",
            lambda cell: f"=Prior!{cell.coordinate}+Likelihood!{cell.coordinate}",
            ["posterior", "subset", "diagonal", "higher"],
        ),
        ("posterior", lambda cell: f"=Product!{cell.coordinate}", ["subset", "diagonal", "higher"]),
    ],
)
def test_what_follows_from_an_empty_slice_earns_nothing_unseen(name, content, referred, folder, tmp_path):
    path = fill_in(folder, 0, tmp_path / "a.xlsx", **read_off(folder, 0))
    (mark,) = marked(folder, edited(path, lambda workbook: typed_into(workbook, name, content)))
    assert lost(mark) == [name] and [step for step, each in mark.steps.items() if each.earned is None] == referred


def test_a_read_offs_usual_slips_are_named(folder, tmp_path):
    workbook = openpyxl.load_workbook(folder / "Ada Quill.xlsx")
    axes, slices = slices_of(workbook, np.full((9, 9), 1 / 81))
    posterior, difference = slices["posterior"], (axes["treatment"] - axes["control"]).round(9)
    value = read_record(folder).students[0].questions[0].measure.bounds["control"][0]
    right = answers_of(folder, 0)
    slips = [
        ("answer_p_higher", posterior[difference >= 0].sum(), "Question 3", "diagonal is included"),
        ("answer_p_higher", posterior[difference < 0].sum(), "Question 3", "difference is reversed"),
        (
            "answer_p_equal",
            posterior[(axes["treatment"] + axes["control"]).round(9) == 1].sum(),
            "Question 2",
            "wrong diagonal",
        ),
        ("answer_subset_probability", (posterior * (axes["treatment"] == value)).sum(), "Question 1", "wrong group"),
        ("answer_interval_low", -right["answer_interval_high"], "Question 4", "difference is reversed"),
    ]
    for name, answer, question, words in slips:
        (mark,) = marked(folder, fill_in(folder, 0, tmp_path / "a.xlsx", **{name: float(answer)}))
        assert mark.total == 7 and mark.feedback.startswith(question) and words in mark.feedback, mark.feedback
        assert not re.search(r"[1-9]\d{4}", mark.feedback)


OWN = """
grid = "0.1:0.9:0.1"
treatment = "15/20"
control = "10/20"
question = [
    {text = "What is the treatment's mean?", marks = 2, result = "grid_treatment_mean"},
    {text = "Simulate P(higher).", result = "continuous_p_higher", tolerance = 0.03},
    {text = "Would you use it?", marks = 3},
]
"""


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    home = tmp_path_factory.mktemp("homework")
    (home / "own.toml").write_text("format = 2" + OWN)
    write_exercise(fs.load_study(home / "own.toml"), home / "x", PEOPLE[:3], default_theme())
    return home / "x"


def test_a_slip_is_carried_into_the_lecturers_question_and_is_not_called_right(homework, cli, tmp_path):
    mean = "=SUMPRODUCT(treatment_grid*slice_posterior)"
    work = fill_in(
        homework, 0, tmp_path / "a.xlsx", "exchanged", answer_6=mean, answer_7=answers_of(homework, 0)["answer_7"]
    )
    (mark,) = marked(homework, work)
    assert lost(mark) == ["likelihood"] and mark.steps["question 6"].earned == 2
    assert all("earlier slip" in mark.steps[step].comment for step in ("product", "posterior", "question 6"))


@pytest.mark.parametrize(("off", "earned"), [(-0.029, 1), (-0.031, 0)])
def test_a_question_has_its_own_tolerance(off, earned, homework, tmp_path):
    work = fill_in(homework, 0, tmp_path / "a.xlsx", answer_7=answers_of(homework, 0)["answer_7"] + off)
    assert marked(homework, work)[0].steps["question 7"].earned == earned


def typed_over(source, target, student, **cells):
    """A copy of a mark sheet in which a lecturer has typed. A function is given what the cell held."""
    workbook = openpyxl.load_workbook(source)
    header, *rows = workbook["Marks"].iter_rows(min_row=4)
    row = dict(zip((cell.value for cell in header), next(row for row in rows if row[0].value == student), strict=True))
    for heading, content in cells.items():
        cell = row[heading.replace("_", " ")]
        cell.value = content(cell.value) if callable(content) else content
    workbook.save(target)
    return target


def test_the_lecturers_marks_and_words_reach_the_students_page(homework, cli, tmp_path):
    def settle(sheet, *options):
        run = cli("mark", "x", "--settled", sheet, "--json", "-o", "now.xlsx", *options)
        assert run.status == 0, run.err
        return run.json[0]

    folder, sheet = shutil.copytree(homework, tmp_path / "x"), tmp_path / "marks.xlsx"
    answers = {name: "Yes." if answer is None else answer for name, answer in answers_of(folder, 0).items()}
    cli("mark", "x", fill_in(folder, 0, tmp_path / "a.xlsx", "no prior", **answers), "-o", sheet)
    first = typed_over(sheet, "one.xlsx", "Ada Quill", Question_8=2.5, Feedback=lambda ours: f"{ours} Say why, too.")
    row = settle(first, "--feedback", "pages")
    assert (row["total"], row["status"], row["marks"]["question 8"]) == (12.5, "settled by hand", 2.5)
    assert row["feedback"].count("likelihood alone") == 1 and row["feedback"].endswith("likelihood. Say why, too.")
    page = " ".join(PdfReader(tmp_path / "pages" / "Ada Quill.pdf").pages[0].extract_text().split())
    for words in ("12.5 out of 14", "Say why, too.", "Question 8 2.5/3", "Questions 4 and 5 1/1", "likelihood alone"):
        assert words in page

    # A colleague's copy of the first sheet changes only what they typed.
    row = settle(typed_over(sheet, "two.xlsx", "Ada Quill", Product=0.5))
    assert row["total"] == 13 and "Say why, too." in row["feedback"] and "likelihood alone" in row["feedback"]
    # A total that we wrote follows the steps, and one that was typed stands until it is cleared.
    assert settle(typed_over("now.xlsx", "three.xlsx", "Ada Quill", Question_8=1))["total"] == 11.5
    assert settle(typed_over("now.xlsx", "four.xlsx", "Ada Quill", Total=9))["total"] == 9
    assert settle(typed_over("now.xlsx", "five.xlsx", "Ada Quill", Question_8=2))["total"] == 9
    assert settle(typed_over("now.xlsx", "six.xlsx", "Ada Quill", Total=None))["total"] == 12.5
    run = cli("mark", "x", "--settled", typed_over("now.xlsx", "bad.xlsx", "Ada Quill", Prior=2))
    assert run.status == 2 and "Prior of Ada Quill" in run.err and "from 0 to 1" in run.err


def test_the_terminal_puts_first_what_needs_the_lecturer(homework, cli, tmp_path):
    folder = shutil.copytree(homework, tmp_path / "x")
    files = [
        fill_in(folder, 0, tmp_path / "a.xlsx", "no prior", answer_8="A long answer. " * 20),
        fill_in(folder, 2, tmp_path / "c.xlsx", answer_interval_low="see the chart"),
    ]
    lines = cli("mark", "x", *files).out.splitlines()
    assert [line.split(" (")[0] for line in lines] == ["Zoë O'Hara", "Ada Quill", "Ben Moss"]
    assert "Question 4" in lines[0] and max(map(len, lines)) < 170


EXPORTS = {
    "canvas": (
        "utf-8-sig",
        "Student,ID,SIS User ID,Section,Quiz (7),Final Score{0}\n,,,,Manual Posting,{3}\n"
        "    Points Possible,,,,10.00,(read only){1}\n"
        '"Moss, Ben",2,001,A,1,10.00{2}\n"Quill, Ada",1,000,A,0,{1}\n"New, Eve",3,077,A,,{3}\n',
        (",Week 8", ",8", ",7", ","),
        ("",) * 4,
    ),
    "blackboard": (
        "utf-16",
        '"Last Name"\t"Username"\t"Student ID"\t"Week 8 [Total Pts: 8 Score] |55"\r\n'
        '"Moss"\t"bm"\t"001"\t"{0}"\r\n"New"\t"en"\t"077"\t"3"\r\n"O\'Hara"\t"zo"\t"002"\t"5"\r\n',
        ("7",),
        ("",),
    ),
    "moodle": (
        "cp1252",
        "Vorname;Nachname;E-Mail;Assignment: Week 8 (Real);Quiz: Week 80 (Real)\n"
        "Ada;Quill;0@X.org;{0};-\nZoë;O'Hara;2@x.org;-;=1\nNew;Müller;7@x.org;-;-\n",
        ("8",),
        ("-",),
    ),
}


@pytest.mark.parametrize("system", EXPORTS)
def test_a_gradebooks_export_comes_back_with_one_column(system, own_folder, cli, tmp_path):
    encoding, text, filled, empty = EXPORTS[system]
    (tmp_path / "export.csv").write_bytes(text.format(*empty).encode(encoding))
    work = [fill_in(own_folder, at, tmp_path / f"{at}.xlsx", fault) for at, fault in enumerate([None, "no prior"])]
    for files in (work, []):
        run = cli("mark", own_folder, *files, "--gradebook", "export.csv", "--column", "Week 8", "-o", "up.csv")
        assert run.status == 0 and (tmp_path / "up.csv").read_bytes() == text.format(*filled).encode(encoding), run.err
    assert re.search("not in this exercise: 'New[^']*'\\.", run.err)
    assert re.search(r"not in the gradebook: .*'Li Wu \(003\)'", run.err)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Name,Quiz\nAda Quill,1\nBen Moss,7\nLi Wu,8\n", "IDs or emails"),
        ("Email,Week 8 (1),Week 8 (2)\n0@x.org,,\n", "in full"),
        ('Email\n"0@x.org\n', "Export it again"),
        ("", "IDs or emails"),
        ("Spring term\nName,Email\nAda,0@x.org\n", "as it was exported"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_is_refused(text, words, own_folder, cli, tmp_path):
    (tmp_path / "export.csv").write_text(text)
    run = cli("mark", own_folder, "--gradebook", "export.csv", "--column", "Week 8", "-o", "up.csv")
    assert run.status == 2 and words in run.err and not (tmp_path / "up.csv").exists()


@pytest.mark.parametrize("command", ["mark", "exercise"])
def test_a_second_run_waits_for_the_first_and_loses_nothing(command, own_folder, tmp_path):
    (tmp_path / "r.csv").write_text("name,id\nEve Late,777\n")
    work = fill_in(own_folder, 1, tmp_path / "b.xlsx")
    arguments = (
        [own_folder, work] if command == "mark" else ["topic21", "--roster", "r.csv", "-o", own_folder, "--force"]
    )
    before = (own_folder / RECORD).read_bytes()
    with locked(own_folder):
        second = subprocess.Popen([sys.executable, "-m", "fourslices", command, *arguments], cwd=tmp_path)
        with pytest.raises(subprocess.TimeoutExpired):
            second.wait(3)
        assert (own_folder / RECORD).read_bytes() == before
        mark_class(own_folder, [fill_in(own_folder, 0, tmp_path / "a.xlsx")]).save_with(
            tmp_path / "m.csv", b"", force=False
        )
    assert second.wait(60) == 0
    assert [mark.total for mark in marked(own_folder)] == ([8, 8] if command == "mark" else [8])


def test_a_mark_sheet_among_the_returns_is_never_marked(own_folder, cli, tmp_path):
    fill_in(own_folder, 0, tmp_path / "back" / "a.xlsx")
    for name in ("marks.xlsx", "marks.xlsx", "marks.csv"):
        run = cli("mark", own_folder, "back", "-o", f"back/{name}")
        assert run.status == 0 and "1 marked, 5 missing." in run.err


def test_figures_too_coarse_to_judge_go_to_the_lecturer(folder, tmp_path):
    def type_in(workbook):
        posterior = iter(slices_of(workbook, np.full((9, 9), 1 / 81))[1]["posterior"].round(1).ravel().tolist())
        typed_into(workbook, "posterior", lambda cell: next(posterior))

    (mark,) = marked(folder, edited(fill_in(folder, 0, tmp_path / "a.xlsx"), type_in))
    assert not lost(mark) and mark.steps["posterior"].earned is None and "too coarsely" in mark.feedback


def test_nothing_is_left_among_the_temporary_files(folder, tmp_path, monkeypatch):
    work = fill_in(folder, 0, tmp_path / "a.xlsx").read_bytes()
    (scratch := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    marks = marked(folder, zipped(tmp_path / "all.zip", {"a.xlsx": work, "Ben Moss.xlsx": work[:2000]}))
    assert [mark.status for mark in marks] == ["marked", "unreadable"] and not list(scratch.iterdir())
    assert "all.zip/Ben Moss.xlsx" in marks[1].feedback.replace("\\", "/")
    scratch.rmdir()
    with pytest.raises(fs.InputError, match="cannot write"):
        marked(folder, tmp_path / "all.zip")


def test_the_wrong_workbook_is_no_mark_sheet(own_folder, cli):
    run = cli("mark", own_folder, "--settled", own_folder / "Ada Quill.xlsx")
    assert run.status == 2 and "copy of the mark sheet" in run.err and "--sheet" not in run.err


def test_a_mark_sheet_prints_its_marks_and_is_known_under_any_name(own_folder, cli, tmp_path):
    cli("mark", own_folder, fill_in(own_folder, 0, tmp_path / "a.xlsx"), "-o", "m.xlsx")
    workbook = openpyxl.load_workbook(typed_over("m.xlsx", "mine.xlsx", "Ada Quill", Total=3))
    sheet = workbook["Marks"]
    printed = sheet[sheet.print_area.partition("!")[2].replace("$", "")][3]
    assert (printed[0].value, printed[-1].value) == ("Student", "Interval")
    assert sum(sheet.column_dimensions[cell.column_letter].width for cell in printed) < 160
    sheet.title = "Week 8"
    workbook.save("mine.xlsx")
    assert cli("mark", own_folder, "--settled", "mine.xlsx", "--json").json[0]["total"] == 3


def test_a_table_that_was_sorted_in_its_place_is_read_by_its_models(tmp_path):
    def reverse(workbook):
        names = ["grid_values", *(f"slice_{name}" for name in SLICES)]
        axes, slices = slices_of(workbook, np.full((11, 1), 1 / 11))
        for name, values in zip(names, (axes[""], *slices.values()), strict=True):
            for (cell,), value in zip(named_range(workbook, name), values.ravel()[::-1].tolist(), strict=True):
                cell.value = value

    write_exercise(fs.load_study("one-proportion"), tmp_path / "x", None, default_theme())
    (mark,) = marked(tmp_path / "x", edited(fill_in(tmp_path / "x", 0, tmp_path / "a.xlsx"), reverse))
    assert (mark.total, mark.to_check) == (8, [])


def test_stored_zeros_are_not_believed_where_every_formula_has_one(tmp_path):
    write_exercise(fs.load_study("one-proportion"), tmp_path / "x", None, default_theme())
    parts = parts_of(fill_in(tmp_path / "x", 0, tmp_path / "a.xlsx"))
    zeroed = {name: re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>0</v>", data) for name, data in parts.items()}
    assert zeroed != parts
    (mark,) = marked(tmp_path / "x", save_parts(zeroed, tmp_path / "a.xlsx"))
    assert (mark.total, mark.status) == (8, "marked")
