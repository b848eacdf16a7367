"""Class lists, as lecturers type them and gradebooks export them."""

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourslices as fs
from fourslices.data.roster import MAX_STUDENTS, Person, read_roster


def read(folder, text, encoding="utf-8", name="roster.csv", **mapped):
    (folder / name).write_bytes(text.replace("|", "\n").encode(encoding))
    return read_roster(folder / name, mapped).people


EXPORTS = {
    "canvas": (
        "Student,ID,SIS User ID,Section,Essay (7)|,,,,Manual Posting|    Points Possible,,,,20.00|"
        '"Ray, José",301,S7,A,|"Bo, Al",302,,A,12|"Student, Test",399,,A,',
        [Person("Ray, José", "301"), Person("Bo, Al", "302")],
    ),
    "canvas-logins": ("Student,ID,SIS Login ID|Al Bo,301.0,a@x.org", [Person("Al Bo", "301", "a@x.org")]),
    "moodle": (
        '"First name","Last name","ID number",Institution,"Email address"|José,Ray,007,,j@x.org|Al,Bo,,,a@x.org',
        [Person("José Ray", "007", "j@x.org"), Person("Al Bo", "", "a@x.org")],
    ),
    "moodle-no-ids": ("First name,Surname,ID number,Email address|Al,Bo,,a@x.org", [Person("Al Bo", "", "a@x.org")]),
    "blackboard": (
        "Last Name\tFirst Name\tUsername\tStudent ID|Ray\tJosé\tjr\t1|Hale_PreviewUser\tSam\tsh_previewuser\t",
        [Person("José Ray", "1")],
    ),
    "google": (
        "Last Name,First Name,Email Address,Quiz|Date,,,Jan 5|Points,,,5|Ray,José,j@x.org,4|Class average,,,4",
        [Person("José Ray", "", "j@x.org")],
    ),
    "github": (
        "identifier,github_username,github_id,name|José Ray,jr,8,|Al Bo,,,",
        [Person("José Ray"), Person("Al Bo")],
    ),
    "name-and-surname": ("Name,Surname|Al,Bo|Al,Ray", [Person("Al Bo"), Person("Al Ray")]),
    "whole-name-and-surname": ("Name,Surname|Al Bo,Bo|Al Ray,Ray", [Person("Al Bo"), Person("Al Ray")]),
    "german": ("Vorname;Name;Matrikelnummer|Al;Bo;5|Ute;Bo;6", [Person("Al Bo", "5"), Person("Ute Bo", "6")]),
    "namesakes": ("name,id|Al Bo,1|Al Bo,2|Al Bo,1", [Person("Al Bo", "1"), Person("Al Bo", "2")]),
    "title": ("Statistics 101,|,|name,email|Al Bo,a@x.org", [Person("Al Bo", "", "a@x.org")]),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("export", EXPORTS)
def test_exports(export, encoding, tmp_path):
    text, people = EXPORTS[export]
    assert read(tmp_path, text, encoding) == people


@pytest.mark.parametrize(
    "names",
    [["José Ray", "Al Bo", "NA"], ["Ray, José", "Bo, Al"], ["José Ray", "Bo, Al", "Li, Wu", "Cy, Di"], ["Solo"]],
)
def test_a_bare_list_of_names(names, tmp_path):
    assert read(tmp_path, "|".join(names) + "||", name="r.txt") == list(map(Person, names))


def test_headers_can_be_mapped_and_a_sheet_chosen(cli, tmp_path):
    workbook = openpyxl.Workbook()
    for sheet, name in ((workbook.active, "Al Bo"), (workbook.create_sheet("B"), "Cy Di")):
        sheet.append(["Nr", "Wer", "ID"])
        sheet.append([20260001, name, "x"])
    workbook.save(tmp_path / "r.xlsx")
    run = cli("exercise", "by-hand", "--roster", "r.xlsx", "--sheet", "B", "--columns", "name=Wer,id=Nr", "-o", "x")
    assert run.status == 0
    assert "Cy Di,20260001,,Cy Di.pdf,Cy Di.xlsx" in (tmp_path / "x" / "key" / "mail-merge.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Class names|Al Bo", "'name': 'HEADER'"),
        ("email|a@b.c", "'name': 'HEADER'"),
        ("Wer,Nr,Gruppe|Al Bo,1,a", "'name': 'HEADER'"),
        ("name|Al Bo|```", "line 3, has no name"),
        ("name,id|Al Bo,1|,2", "line 3, has no name"),
        ("name,id|Al Bo,1|Cy Di,1", "line 2 and to 'Cy Di' on line 3"),
        ("name|Test Student", "0 names"),
        ("Student", "'name': 'HEADER'"),
        ("identifier,github_username,name|ab1,adab,Ada Byron|tb2,,", "line 3, has no name.*another column"),
        ("identifier,github_username,name|tb2,,|ab1,adab,Ada Byron", "line 2, has no name.*another column"),
    ],
)
def test_what_cannot_be_enrolled_is_refused(text, words, tmp_path):
    with pytest.raises(fs.InputError, match=words):
        read(tmp_path, text)


def test_the_limit_on_a_class(tmp_path):
    names = ["name", *(f"Student {number}" for number in range(MAX_STUDENTS + 1))]
    assert len(read(tmp_path, "|".join(names[:-1]))) == MAX_STUDENTS
    with pytest.raises(fs.InputError, match="2,001 names"):
        read(tmp_path, "|".join(names))


@given(
    st.lists(st.from_regex(r"[A-ZÉŁ][a-zñ]{1,6}(, | |-|')[A-Z][a-z]{2,6}", fullmatch=True), min_size=1, max_size=6),
    st.permutations(["Student Name", "Student ID", "E-mail", "Section"]),
    st.sampled_from(",;\t"),
)
def test_any_order_of_columns_and_any_separator(tmp_path_factory, names, headers, separator):
    people = [Person(name, f"00{at}", f"s{at}@x.org") for at, name in enumerate(names)]
    rows = [{"Student Name": each.name, "Student ID": each.id, "E-mail": each.email, "Section": "A"} for each in people]
    lines = [headers, *([f'"{row[header]}"' for header in headers] for row in rows)]
    assert read(tmp_path_factory.mktemp("roster"), "|".join(map(separator.join, lines))) == people


def test_an_id_keeps_the_zeros_that_a_sheet_shows(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["name", "id"], ["Al Bo", 123], ["Cy Di", 45]):
        workbook.active.append(row)
    workbook.active["B2"].number_format = "00000"
    workbook.save(tmp_path / "r.xlsx")
    assert read_roster(tmp_path / "r.xlsx").people == [Person("Al Bo", "00123"), Person("Cy Di", "45")]
