"""Writing an exercise: enrolment, the class's grid, the questions and the files."""

import csv
import json

import numpy as np
import openpyxl
import pytest
from pypdf import PdfReader
from support.figures import published_study, study
from support.programs import Stored, gnumeric, libreoffice, named_cell, retype, some
from support.students import SLICES, answer_to, fill_in, named_range

import fourslices as fs
from fourslices.classroom.exercise import write_exercise
from fourslices.classroom.grid import with_fixed_grid
from fourslices.classroom.marking import mark_class
from fourslices.classroom.record import RECORD, Exercise, read_record
from fourslices.classroom.students import enrol, everyone
from fourslices.data.roster import Person
from fourslices.data.study_file import study_text
from fourslices.output.theme import default_theme
from fourslices.study.options import with_options

PEOPLE = [Person(f"Student {number}", f"id{number}") for number in range(60)]


def enrolled(name, people, earlier=()):
    shared = with_fixed_grid(fs.load_study(name))
    return Exercise(shared, enrol(shared, people, earlier))


def work_of(exercise):
    return {each.id or each.name: (each.options, each.code, each.questions) for each in exercise.students}


def text_of(path):
    return "".join(page.extract_text() for page in PdfReader(path).pages)


@pytest.mark.parametrize("people", [PEOPLE, [Person(each.name) for each in PEOPLE]])
def test_nobodys_counts_or_code_depend_on_anybody_else(people):
    whole = work_of(enrolled("by-hand", people))
    assert work_of(enrolled("by-hand", people[::-1])) == whole
    assert work_of(enrolled("by-hand", people[7::3])).items() <= whole.items()
    assert len({code for _, code, _ in whole.values()}) == len(people)
    assert len({str(counts) for counts, _, _ in whole.values()}) > 0.85 * len(people)


def test_a_student_is_known_again_after_a_change_of_name_or_a_new_id():
    before = enrolled("topic21", [Person("Al Bo", "1"), Person("Cy Di"), Person("Ed Fu", "3")]).students
    after = enrolled("topic21", [Person("Ed Fu", "4"), Person("Cy Di", "2"), Person("Al Gee", "1")], before).students
    assert [(each.name, each.stem, each.on_roster) for each in after] == [
        ("Ed Fu", "Ed Fu (2)", True),
        ("Cy Di", "Cy Di", True),
        ("Al Gee", "Al Bo", True),
        ("Ed Fu", "Ed Fu", False),
    ]
    assert [each.code for each in after[1:]] == [before[at].code for at in (1, 0, 2)]


@pytest.mark.parametrize("name", ["chapter8", "topic21", "testing-prior", "clinical-trial", "ab-test", "by-hand"])
def test_a_class_has_one_grid_exact_answers_and_none_to_guess(name):
    exercise = enrolled(name, PEOPLE[:25])
    labels = {role: group.label for role, group in exercise.study.groups.items()}
    rows, columns = exercise.key(exercise.students[0]).axes
    assert rows[0, 0] - rows[1, 0] == pytest.approx(columns[0, 1] - columns[0, 0])
    for student in exercise.students:
        posterior = fs.analyse(exercise.key(student).study).posterior
        assert posterior.index.tolist() == rows.ravel().tolist()
        axes = {"treatment": rows, "control": columns}
        answers = [answer_to(each.words, axes, posterior.to_numpy(), labels) for each in student.questions]
        assert [each.answer for each in student.questions] == pytest.approx(answers, abs=1e-9)
        assert all(abs(answer - guess) >= 0.01 for answer in answers[:3] for guess in (0, 0.5, 1))


def test_the_key_is_exact_on_unequal_steps():
    shared = study("16/17", "5/17", treatment_grid="0.5:1:0.05", control_grid="0:1:0.1")
    (student,) = enrol(shared, PEOPLE[:1])
    posterior = fs.analyse(with_options(shared, student.options)).posterior
    axes = {"treatment": posterior.index.to_numpy()[:, None], "control": posterior.columns.to_numpy()[None, :]}
    ends = [answer_to(each.words, axes, posterior.to_numpy(), {}) for each in student.questions[3:]]
    assert [each.answer for each in student.questions[3:]] == ends


def test_any_name_gets_safe_files_and_stays_text(cli, tmp_path):
    names = ["Ann Lee", "ann lee", "CON", "../up", "=SUM(A1)", "Zoë Ünal", "key"]
    (tmp_path / "r.csv").write_text("Name;Email\n" + "".join(f"{name};a@b.c\n" for name in names), "utf-8")
    assert cli("exercise", "by-hand", "--roster", "r.csv", "-o", "x").status == 0
    with (tmp_path / "x" / "key" / "mail-merge.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    files = [row[column] for row in rows for column in ("Question sheet", "Workbook")]
    assert [row["Name"] for row in rows] == [name.replace("=", "'=") for name in names]
    assert sorted(files) == sorted(path.name for path in (tmp_path / "x").glob("*.*")) and "CON.pdf" not in files
    assert len({name.casefold() for name in files}) == 14
    assert all(name in text_of(tmp_path / "x" / "key" / "key.pdf") for name in names)
    cell = named_cell(openpyxl.load_workbook(tmp_path / "x" / rows[4]["Workbook"]), "student_name")
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")


def test_a_rerun_adds_students_and_leaves_nothing_stale_unnamed(cli, tmp_path):
    def run(names, *options):
        (tmp_path / "r.csv").write_text("\n".join(["name", *names]))
        return cli("exercise", "by-hand", "--roster", "r.csv", "-o", "x", *options)

    folder = tmp_path / "x"
    run(["Al", "Bo"])
    retype(folder / "Al.xlsx", folder / "Al.xlsx", student_name="Edited")
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    added = run(["Cy", "Al"])
    assert added.status == 0 and "Added 1" in added.err and "'Bo.pdf', 'Bo.xlsx'" in added.err
    assert all(path.read_bytes() == data for path, data in before.items()) and (folder / "Cy.pdf").exists()
    assert "another exercise" in run(["Cy"], "--seed", "2").err
    assert "hold them back: 'Al.pdf', 'Al.xlsx', 'Bo.pdf', 'Bo.xlsx'." in run(["Cy"], "--seed", "2", "--force").err
    assert all(path.read_bytes() == data for path, data in before.items())


@pytest.mark.parametrize("name", ["sheet.docx", "sheet.PDF", "notes"])
def test_a_file_is_no_place_for_an_exercise(name, cli, tmp_path):
    (tmp_path / "notes").write_text("mine")
    run = cli("exercise", "by-hand", "-o", name)
    assert run.status == 2 and "name of a folder" in run.err and [each.name for each in tmp_path.iterdir()] == ["notes"]


def test_the_key_of_an_exercise_is_never_replaced_unasked(cli, tmp_path):
    assert [cli("exercise", name, "-o", "x").status for name in ("by-hand", "by-hand", "chapter8")] == [0, 0, 2]
    record = json.loads((tmp_path / "x" / "key" / "exercise.json").read_text())
    assert record["format"] == 2 and "Nine models" in record["study"]
    assert cli("mark", ".", "x/exercise.xlsx").status == 2


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--seed 3", "--roster"),
        ("--draws 100", "No such option"),
        ("--columns name=A", "--data"),
        ("--points 103", "limit"),
        ("--margin 0.1", "question"),
        ("--next 5", "No such option"),
        ("ahead.toml", "cannot have 'next'"),
    ],
)
def test_what_an_exercise_does_not_offer_is_refused(options, reason, cli, tmp_path):
    (tmp_path / "ahead.toml").write_text('format = 2\ntreatment = "3/9"\ncontrol = "1/9"\nnext = 5')
    run = cli("exercise", "-o", "x", *options.split())
    assert run.status == 2 and reason in run.err and not (tmp_path / "x").exists()


OWN = """
format = 2
course = "STAT 101"
introduction = "Work alone."
closing = "Due on Friday."
grid = "0.1:0.9:0.2"
treatment = "6/8"
control = "3/8"
question = [
    {text = "What is the treatment's mean?", marks = 1, result = "grid_treatment_mean"},
    {text = "How likely is it to be worse?", marks = 2, result = "grid_p_lower"},
    {text = "=Would you use it?\\nSay why.", marks = 3},
]
"""


def test_the_lecturers_own_words_and_questions(cli, tmp_path):
    (tmp_path / "s.toml").write_text(OWN)
    (tmp_path / "r.csv").write_text("name\nAl Bo\nCy Di")
    assert cli("exercise", "s.toml", "--roster", "r.csv", "-o", "x").status == 0
    page = text_of(tmp_path / "x" / "Al Bo.pdf")
    assert all(words in page for words in ("STAT 101", "Work alone.", "mean? [1 mark]", "Due on Friday."))
    exercise = read_record(tmp_path / "x")
    right = fs.analyse(exercise.key(exercise.students[0]).study).summary
    answers = {"answer_6": round(right["grid_treatment_mean"], 2), "answer_7": f"{right['grid_p_lower']:.1%}"}
    files = [
        fill_in(tmp_path / "x", 0, tmp_path / "a.xlsx", **answers, answer_8="Yes."),
        fill_in(tmp_path / "x", 1, tmp_path / "b.xlsx", answer_6=0.11),
    ]
    al, cy = cli("mark", "x", *files, "--json").json
    assert (al["total"], al["out_of"], al["status"], al["marks"]["question 8"]) == (11, 14, "check by hand", None)
    assert "'Yes.'" in al["feedback"] and cy["total"] == 8 and "Question 6: You gave 0.11" in cy["feedback"]

    (tmp_path / "s.toml").write_text(OWN.replace("Friday", "Monday"))
    assert cli("exercise", "s.toml", "--roster", "r.csv", "-o", "x").status == 0
    assert "Monday" in text_of(tmp_path / "x" / "Al Bo.pdf") and cli("mark", "x", "--json").json == [al, cy]
    (tmp_path / "s.toml").write_text(OWN.replace("grid_p_lower", "grid_p_lowr"))
    assert "did you mean 'grid_p_lower'" in cli("exercise", "s.toml", "-o", "y").err


STUDIES = {
    "chapter8": lambda: fs.load_study("chapter8"),
    "by-hand": lambda: fs.load_study("by-hand"),
    "isis4": lambda: fs.load_study("clinical-trial"),
    "testing": lambda: fs.load_study("testing-prior"),
    "testing-window": lambda: study("520/1000", "480/1000", prior_equal=0.5),
    "table": lambda: published_study("minitab_table_prior"),
    "updated": lambda: study("4/10", "2/10", prior_from=fs.load_study("topic21")),
    "great": lambda: fs.load_study("great"),
    "one-jeffreys": lambda: with_options(None, {"counts": "4/6", "prior": "0.5,0.5"}),
    "list": lambda: study("4/10", "2/10", grid="0.1,0.3,0.7"),
    "one": lambda: fs.load_study("one-proportion"),
    "one-list": lambda: with_options(None, {"counts": "0/6", "grid": "0,0.1,0.2,0.5", "prior_weights": "1,3,2,1"}),
    "one-window": lambda: with_options(None, {"counts": "5100/10000", "prior_equal": 0.5}),
    "zero-and-beta": lambda: study("0/6", "3/6", control_prior="2,3", grid="0:1:0.25"),
}


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    """For each study: its folder, and the blank and the finished workbook after LibreOffice has saved them."""
    home, paths = tmp_path_factory.mktemp("exercises"), []
    for name in some(STUDIES, 3):
        write_exercise(STUDIES[name](), home / name, None, default_theme())
        paths += [
            retype(home / name / "exercise.xlsx", home / f"{name}-blank.xlsx"),
            fill_in(home / name, 0, home / f"{name}-done.xlsx"),
        ]
    saved = libreoffice(paths, home / "saved")
    return {name: (home / name, *saved[2 * at : 2 * at + 2]) for at, name in enumerate(some(STUDIES, 3))}


@pytest.mark.parametrize("name", some(STUDIES, 3))
def test_any_study_makes_an_exercise_that_can_be_done(name, exercises):
    folder, blank, done = exercises[name]
    ours, recalculated = Stored(folder / "exercise.xlsx"), Stored(blank)
    workbook = openpyxl.load_workbook(folder / "exercise.xlsx")
    assert ours.errors == recalculated.errors == 0
    for key in SLICES:
        assert ours(f"worked_{key}") == pytest.approx(recalculated(f"worked_{key}"), rel=1e-9, abs=0)
        assert sum(cell.value is not None for row in named_range(workbook, f"slice_{key}") for cell in row) == 1
    right = np.array(fs.analyse(read_record(folder).study).posterior)
    assert Stored(done)("slice_posterior").ravel() == pytest.approx(right.ravel(), abs=1e-9)
    assert [(mark.total, mark.status) for mark in mark_class(folder, [done, blank]).marks] == [
        (8, "marked"),
        (0, "marked"),
    ]


@pytest.mark.parametrize(
    ("asked", "grids"),
    [
        (lambda: study("14/15", "2/15"), ["0:1:0.1"] * 2),
        (lambda: study("14/15", "2/15", points=41), ["0:1:0.025"] * 2),
        (lambda: study("4/9", "2/9", treatment_grid="0.1:0.9:0.2", prior_equal=0.5), ["0.1:0.9:0.2"] * 2),
        (lambda: fs.load_study("one-proportion"), ["0:1:0.1"]),
        (lambda: fs.load_study("ab-test"), ["0.172:0.192:0.002", "0.18:0.2:0.002"]),
        (lambda: fs.load_study("clinical-trial"), ["0.066:0.086:0.002", "0.062:0.082:0.002"]),
    ],
)
def test_an_exercise_keeps_a_small_round_grid(asked, grids):
    assert [str(group.grid) for group in with_fixed_grid(asked()).groups.values()] == grids


@pytest.mark.parametrize("name", ["topic21", "one-proportion"])
def test_the_page_and_the_workbook_work_the_same_cell(name, tmp_path):
    write_exercise(fs.load_study(name), tmp_path, PEOPLE[:4], default_theme())
    for person in PEOPLE[:4]:
        cell = named_cell(openpyxl.load_workbook(tmp_path / f"{person.name}.xlsx", data_only=True), "worked_product")
        sheet, page = cell.parent, " ".join(text_of(tmp_path / f"{person.name}.pdf").split())
        if name == "topic21":
            assert f"Row {sheet.cell(cell.row, 2).value}, column {sheet.cell(6, cell.column).value}:" in page
        else:
            assert f"For {sheet.cell(cell.row, 1).value}: " in page


@pytest.mark.parametrize("name", ["by-hand", "one-proportion"])
def test_an_unworked_exercise_has_no_cell_to_paste_across(name, cli, tmp_path):
    assert [cli("exercise", name, "-o", folder, *more).status for folder, *more in (["x", "--unworked"], ["y"])] == [
        0,
        0,
    ]
    workbook = openpyxl.load_workbook(tmp_path / "x" / "exercise.xlsx")
    assert all(cell.value is None for key in SLICES for row in named_range(workbook, f"slice_{key}") for cell in row)
    assert (
        "worked" not in text_of(tmp_path / "x" / "exercise.pdf")
        and Stored(tmp_path / "x" / "exercise.xlsx").errors == 0
    )
    # The two differ in nothing else, so the same finished work earns full marks.
    files = (
        fill_in(tmp_path / "y", 0, tmp_path / "a.xlsx"),
        retype(tmp_path / "x" / "exercise.xlsx", tmp_path / "b.xlsx"),
    )
    assert [row["total"] for row in cli("mark", "x", *files, "--json").json] == [8, 0]
    assert cli("exercise", name, "-o", "x").status == 2


def test_a_question_may_ask_for_a_beta_curves_shapes(cli, tmp_path):
    asked = [f'{{text = "{each}?", result = "treatment_posterior_{each}"}}' for each in "ab"]
    (tmp_path / "s.toml").write_text(
        f'format = 2\ntreatment = "15/20"\ncontrol = "10/20"\nquestion = [{", ".join(asked)}]'
    )
    assert cli("exercise", "s.toml", "-o", "x").status == 0
    work = fill_in(tmp_path / "x", 0, tmp_path / "a.xlsx", answer_6="a = 16", answer_7=5)
    (row,) = cli("mark", "x", work, "--json").json
    assert (row["total"], row["feedback"]) == (9, "Question 7: You gave 5, and the answer is 6.")


def test_a_window_under_the_testing_prior_keeps_its_answer():
    asked = STUDIES["testing-window"]()
    before, after = (fs.analyse(each).summary["grid_p_equal"] for each in (asked, with_fixed_grid(asked)))
    assert after == pytest.approx(before, abs=0.02), "only the coarser step may move it"


def test_a_folder_of_format_1_keeps_its_grids_and_takes_more_students(tmp_path):
    """The axes and the answer are those that the first release gave this student."""
    asked = study("5/100", "9/100", prior_equal=0.3, control_prior="2,3")
    options = {"treatment": "5/114", "control": "13/111", "points": "11"}
    students = [{"name": "Al Bo", "stem": "Al Bo", "code": "5efb60bdd81a", "options": options}]
    (tmp_path / "key").mkdir()
    (tmp_path / RECORD).write_text(json.dumps({"format": 1, "study": study_text(asked), "students": students}))
    for _ in range(2):
        exercise = read_record(tmp_path)
        key = exercise.key(exercise.students[0])
        assert [(axis.min(), axis.max()) for axis in key.axes] == [(0, 0.2), (0.04, 0.24)]
        assert [each.answer for each in exercise.students[0].questions[1:3]] == pytest.approx(
            [0.362832276925, 0.004943752051]
        )
        write_exercise(asked, tmp_path, [Person("Al Bo"), Person("Cy Di")], default_theme())
    assert [each.code.startswith("fs") for each in exercise.students] == [False, True]
    renamed = retype(tmp_path / "Al Bo.xlsx", tmp_path / "a.xlsx", student_name="Cy Di")
    assert "given to Al Bo" in mark_class(tmp_path, [renamed]).marks[1].feedback


def test_a_workbook_holds_its_code_and_format_in_cells_and_no_answer(exercises, tmp_path):
    folder = exercises["chapter8"][0]
    (student,) = read_record(folder).students
    saved = Stored(gnumeric([folder / "exercise.xlsx"], tmp_path)[0])
    assert (saved("fourslices_exercise"), saved("fourslices_exercise_format")) == (student.code, 2)
    cells = [cell for rows in Stored(folder / "exercise.xlsx").sheets.values() for row in rows for cell in row]
    numbers = np.array([cell for cell in cells if isinstance(cell, float)])
    assert not any(np.isclose(numbers, each.answer, 1e-3).any() for each in student.questions[:3])


@pytest.mark.parametrize(
    ("asked", "recorded"),
    [
        ({"treatment": "0/100", "control": "3/100", "prior_equal": 0.5}, {"grid": "0:0.2:0.01", "prior_equal": 0.833}),
        ({"counts": "510/1000", "prior_equal": 0.5}, {"grid": "0.46:0.56:0.01", "prior_equal": 0.901}),
    ],
)
def test_more_students_get_the_automatic_grid_that_the_folder_has(asked, recorded, tmp_path):
    """These are what release 0.2.0 recorded for these studies. Its record does not say that the grid was automatic."""
    asked = with_options(None, asked)
    write_exercise(with_options(asked, recorded), tmp_path, PEOPLE[:1], default_theme())
    before = read_record(tmp_path)
    write_exercise(asked, tmp_path, PEOPLE[:2], default_theme())
    after = read_record(tmp_path)
    assert (after.study, after.students[:1]) == (before.study, before.students)
    assert len(after.students) == 2
    for change in ({"points": 13}, {"prior_equal": 0.3}, {"grid": "0:1:0.1"}, {"seed": 5}):
        with pytest.raises(fs.InputError, match="another exercise"):
            write_exercise(with_options(asked, change), tmp_path, PEOPLE[:2], default_theme())


@pytest.mark.parametrize("name", ["topic21", "clinical-trial"])
def test_students_who_share_a_layout_each_get_their_own_figures(name, tmp_path):
    write_exercise(fs.load_study(name), tmp_path, PEOPLE[:12], default_theme())
    exercise = read_record(tmp_path)
    for student in exercise.students:
        stored, key = Stored(tmp_path / f"{student.stem}.xlsx"), exercise.key(student)
        assert (stored("student_name"), stored("fourslices_exercise")) == (student.name, student.code)
        assert {each: stored(each) for each in key.counts} == key.counts
        assert stored("worked_product") == stored("product_total") in key.slices["product"]
        (mark,) = [
            each
            for each in mark_class(
                tmp_path, [fill_in(tmp_path, int(student.id[2:]), tmp_path / "back" / "a.xlsx")]
            ).marks
            if each.file
        ]
        assert (mark.student, mark.total, mark.status) == (student.name, 8, "marked")


@pytest.mark.parametrize("change", [{"above": 0.7}, {"level": 0.5}])
def test_an_exercise_with_other_answers_has_another_code(change):
    first = with_options(None, {"counts": "10/15", "grid": "0:1:0.1", "above": 0.6})
    assert everyone(first).code == everyone(with_options(first, {"title": "Reworded", "label": "Coin"})).code
    assert everyone(first).code != everyone(with_options(first, change)).code
