"""Data, prior tables and rosters, as people really save them."""

import csv
import gzip
import io
import re
import sys
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

import fourslices as fs
from fourslices.data import delimited
from fourslices.data.prior_table import read_prior_table
from fourslices.files.spreadsheet import read_spreadsheet

SUBJECTS = [["id", "arm", "was cured"]] + [
    [at, "Café" if at < 2500 else "Control", "yes" if at < 1200 or at % 2500 < 30 else "no"] for at in range(4000)
]
SHAPES = {
    "subjects": SUBJECTS,
    "frequencies": [
        ["group", "outcome", "count"],
        ["Control", 0, 1470],
        ["Café", 1, 1200],
        ["Café", 0, 1300],
        ["Control", 1, 30],
    ],
    "trials": [["group", "successes", "trials"], ["Café", 1200, 2500], ["Control", 30, 1500]],
    "failures": [["failures", "note", "group", "successes"], [1470, "a, b", "Control", 30], [1300, "", "Café", 1200]],
    "two-by-two": [["", "Yes", "No"], ["Café", 1200, 1300], ["Control", 30, 1470]],
    "names last": [["No", "Yes", ""], [1300, 1200, "Café"], [1470, 30, "Control"]],
    "shuffled": [["No", "Remarks", "", "Yes"], [1300, "ok", "Café", 1200], [1470, "late", "Control", 30]],
    "totals": [
        ["", "Failure", "Success", "Total"],
        ["Control", 1470, 30, 1500],
        ["Café", 1300, 1200, 2500],
        ["Total", 2770, 1230, 4000],
    ],
}
WAYS = {
    "clean": {},
    "semicolons": {"separator": ";", "spell": lambda number: f"{number:,}".replace(",", "."), "encoding": "cp1252"},
    "decimal commas": {"separator": ";", "spell": "{},0".format},
    "tabs": {"separator": "\t", "encoding": "utf-16", "spell": lambda number: f"{number:,}".replace(",", "\xa0")},
    "thousands": {"spell": "{:,}".format, "encoding": "utf-8-sig"},
    "point zero": {"spell": "{}.0".format},
    "shouting": {"header": lambda name: name.upper() + " " if name != "Café" else name},
    "title": {"above": [["Results, spring"], []], "gaps": True},
    "xlsx": {"suffix": ".xlsx", "above": [["Results"], []], "spell": str, "gaps": True},
    "ods": {"suffix": ".ods"},
}


def saved(
    path,
    rows,
    separator=",",
    encoding="utf-8",
    spell=lambda number: number,
    header=str,
    above=(),
    gaps=False,
    suffix=".csv",
):
    body = [[spell(cell) if isinstance(cell, int) else cell for cell in row] for row in rows[1:]]
    rows = [*above, [header(name) for name in rows[0]], body[0], *[[], [""] * len(rows[0])] * gaps, *body[1:]]
    path = path.with_suffix(suffix)
    if suffix == ".csv":
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        path.write_bytes(text.getvalue().encode(encoding))
    else:
        frame = pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object)
        frame.to_excel(path, header=False, index=False, engine={".ods": "odf", ".xlsx": "openpyxl"}[suffix])
        with zipfile.ZipFile(path) as archive:
            assert ("content.xml" in archive.namelist()) == (suffix == ".ods")
    return path


def read(tmp_path, text, **how):
    (tmp_path / "d.csv").write_text(text.replace("|", "\n"), "utf-8")
    return fs.read_data(tmp_path / "d.csv", **how)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_saved_every_way(shape, way, tmp_path):
    study = fs.read_data(saved(tmp_path / "d", SHAPES[shape], **WAYS[way]))
    assert (study.treatment.label, str(study.treatment), str(study.control)) == ("Café", "1200/2500", "30/1500")


def test_what_was_read_is_said_and_recorded(cli, tmp_path):
    (tmp_path / "d.csv").write_text(
        "site,drug,end\n1,B,died\n1,B,lived\n1,B,lived\n1,A,Died\n1,A,\n1,,lived\n1,C,died\n2,A,died\n"
    )
    run = cli(
        "build",
        "--data",
        "d.csv",
        "--success",
        "died",
        "--where",
        "site=1",
        "--treatment-label",
        "b",
        "--control-label",
        "A",
    )
    for words in (
        "d.csv",
        "treatment is 'B': 1 of 3",
        "control is 'A': 1 of 1",
        "1 that the filter",
        "1 with no outcome",
        "2 whose group is '', 'C'",
    ):
        assert words in run.err and words in fs.load_study(tmp_path / "output" / "1of3-vs-1of1.xlsx").source


def test_a_dataframe():
    frame = pd.DataFrame({"version": ["old", "new", "new", "old", "new"], "kept": [True, True, False, None, True]})
    study = fs.read_data(frame, treatment_label="new")
    assert (str(study.treatment), str(study.control)) == ("2/3", "1/1")
    assert str(fs.read_data(pd.crosstab(frame["version"], frame["kept"]), treatment_label="new").treatment) == "2/3"


def test_a_blank_dataframe():
    with pytest.raises(fs.InputError, match="no rows"):
        fs.read_data(pd.DataFrame({"a": ["", None]}))


def test_one_row_of_a_list_of_trials(tmp_path):
    columns = {"treatment_successes": "a", "treatment_failures": "b", "control_successes": "c", "control_failures": "d"}
    assert (
        str(read(tmp_path, "name,a,b,c,d|x,1,2,3,4|y,5,6,7,8", columns=columns, where={"name": "Y"}).control) == "7/15"
    )


@pytest.mark.parametrize(
    ("text", "how", "words"),
    [
        ("group,successes,trials|A,,2|Control,1,2", {}, "line 2, column 'successes'.*empty"),
        ("group,successes,trials|A,1,2.000|Control,1,20", {}, "line 2, column 'trials'.*could mean"),
        ("group,successes,trials|A,1,2,000|Control,1,20", {}, "line 2.*more cells"),
        ("group,successes,trials|A,1.5,2|Control,1,20", {}, "whole number"),
        ("group,successes,trials|A,3,2|Control,1,20", {}, "cannot exceed"),
        ("group,successes,failures,trials|A,1,2,4|Control,1,2,3", {}, "line 2.*agree"),
        (",yes,no,total|A,1,2,4|Control,1,2,3", {}, "agree"),
        ("group,outcome,outcome|A,yes,no|Control,no,yes|A,no,no|A,no,no", {}, "2 columns called"),
        ("group,outcome|A,yes|Control,no", {"where": {"site": 1}}, "where names 'site'"),
        ("group,outcome|A,yes|Control,no", {"where": {"group": "B"}}, "leaves no rows"),
        ("group,outcome|A,up|A,up|Control,down", {"success": "upp"}, "'upp', but .* holds 'up', 'down'"),
        ("group,outcome,freq|A,yes,14|,no,1|Control,yes,2|,no,13", {"count_column": "freq"}, "line 3.*every row"),
        ("group,outcome,w|A,yes,1.2K|A,no,3K|Control,yes,2|Control,no,13", {"count_column": "w"}, "whole number"),
        ("group;successes;trials|A;14,000;15,000|Control;2,000;15,000", {}, "line 2.*could mean"),
        ("group,successes,trials|A,1,2|Control,1,2|,1,3", {}, "line 4.*every row"),
        ("Outcome,Drug (N=20),Usual (N=40)|Death at 28 days,4 (20%),9 (23%)", {}, "type the counts"),
        ("group,successes,trials|,1,2|,1,3", {}, "line 2.*every row"),
        ('arm,outcome,note|A,1,"|A,0,x|Control,0,"|Control,1,y', {}, "line 2.*quote"),
        ('arm,outcome,note|A,1,x|A,1,x|Control,0,x|Control,1,"y', {}, "line 5.*quote"),
        ('arm,events,n,note|A,1,2,"two|lines"|Control,x,2,', {}, "line 4, column 'events'"),
        ("arm,events,n|A,5,9|A,4,12|Control,1,2", {"rows": "last"}, "falling on line 3"),
        ("day,arm,events,n|a,A,1,20|b,A,2,30|c,A,3,50|a,Control,1,20", {"rows": "sum"}, "line 4.*sum"),
        (
            "day,arm,events,n|a,A,1,20|b,A,2,30|w1,A,3,50|c,A,4,25|d,A,2,35|w2,A,6,60|a,Control,1,20",
            {"rows": "sum"},
            "line 7 as the sum of the rows next to it",
        ),
        ("day,events,n|1,1,20|2,3,30|Mean,2,25|Total,4,50", {"rows": "sum"}, "line 5.*delete any row that is no part"),
        ("site,arm,events,n|All Saints,A,1,20|Guy,A,2,30|Guy,Control,1,20", {"rows": "sum"}, "line 2.*like a total"),
        ("site,arm,events,n|All Saints,A,1,20|Guy,A,2,30|Guy,Control,1,20", {"rows": "last"}, "line 2.*like a total"),
        (
            "site,arm,y,freq|All Saints,A,1,9|Guy,A,1,3|Guy,A,0,4|Guy,Control,0,20",
            {"rows": "sum", "outcome_column": "y"},
            "line 2.*like a total",
        ),
        ("day,site,events,n|1,a,1,2|1,b,2,3|2,a,3,4|2,b,4,5", {"rows": "last", "group_column": "none"}, "one series"),
        ("arm,events,n|A,1,2|Control,1,2", {"missing": "99"}, "missing does not apply"),
        ("arm,outcome|A,1|Control,0|A,1", {"rows": "sum"}, "rows does not apply"),
        (",yes,no|A,1,|Control,1,2", {}, "cannot be empty"),
        ("<html><table><tr><td>A", {}, "web page"),
        ("t,outcome|2/1/2026,1|1/3/2026,0|2/1/2026,1", {"look_column": "t"}, "order.*not clear"),
        ("id,arm,y|1,A,1|1,Control,0|2,A,0|2,Control,1", {"id_column": "id"}, "no rows.*4 of subjects seen in two"),
        ("arm,outcome|A,1|A,0|A,1|Control,|Control,NA", {}, "no subjects left"),
        (
            "arm,before,after|A,ill,well|A,well,ill|Control,ill,ill",
            {"columns": {"successes": "well", "failures": "ill"}},
            "several columns hold",
        ),
        ("group,outcome", {}, "no rows"),
        ("", {}, "empty"),
    ],
)
def test_a_refusal_names_the_cause(text, how, words, tmp_path):
    with pytest.raises(fs.InputError, match=words):
        read(tmp_path, text, **how)


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (
            "group,outcome,freq|€5 off,up,2|€5 off,down,1|€5 "
            "off,Total,3|Control,up,1|Control,down,1|Control,#VALUE!,1|Total,,6",
            {"success": "up"},
        ),
        (",Died,Survived,Total|€5 off,2,1,3|Control,1,1,2", {"success": "died"}),
        ("group,outcome|€5 off,+|€5 off,+|€5 OFF,-|NA,+|NA,-", {"success": "+", "control_label": "NA"}),
        ("variant,visitors,conversions|€5 off,\uff13,2|Control,2,1", {}),
    ],
)
def test_untidy_but_clear(text, how, tmp_path):
    study = read(tmp_path, text, **how)
    assert (study.treatment.label, str(study.treatment), str(study.control)) == ("€5 off", "2/3", "1/2")


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (
            "id,arm,age,site_id,y|1,New,30,1,1|2,New,41,1,0|3,New,30,2,1|4,Control,52,2,0|5,Control,41,1,0",
            {"outcome_column": "y", "count_column": "none"},
        ),
        (
            "id,arm,bmi,cured|1,New,20.5,yes|2,New,31,no|3,Control,22,no|4,Control,25,no|5,New,19,yes",
            {"outcome_column": "cured"},
        ),
        ("#,arm,outcome|#1,New,yes|#2,New,no|#3,Control,no|#4,Control,no|#5,New,yes", {}),
        ("# arm outcome|New   yes|  New no|Control no|Control\tno|New yes ", {}),
        ('"arm" "y"|"1" "New" 1|"2" "New" 0|"3" "Control" 0|"4" "Control" 0|"5" "New" 1', {}),
        ("# made by, say, Ann|# on Monday|drug,events,n|New,2,3|Control,0,2||Counted by Ann, and by Bo", {}),
        ("arm,events,n|New,2,3,|Control,0,2,|Source: ward, clinic, and the register, too", {}),
        (
            'arm,y,note|New,1,"called, no answer,|will try, again"|New,0,5" long|New,1,|Control,0,|Control,0,',
            {"outcome_column": "y"},
        ),
        ('arm, outcome, note|"New", "yes", "a, ""b"""|New , no,|New,yes,|Control,no,|Control,no,', {}),
        ("Row Labels,no,yes,(blank),Grand Total|Control,2,,,2|New,1,2,4,7|Grand Total,3,2,4,9", {}),
        (",0,1,99,All|Control,2,0,0,2|New,1,2,4,7", {"columns": {"successes": 1, "failures": 0}}),
        ("arm,outcome|New,1|New,1|New,0|New,99|Control,0|Control,0|Control,-9", {"missing": "99,-9"}),
        ("arm,outcome|New,up|New,up|New,|Control,down|Control,flat", {"success": "up", "missing": "none"}),
        ("arm,outcome|New,up|New,up|New,down|New,\\N|Control,down|Control,down", {"success": "up"}),
        (
            "id,arm,y|a,New,0|a,New,1|b,New,1|c,New,0|d,New,1|d,Control,|e,Control,0|f,Control,0|NA,New,1",
            {"id_column": "id"},
        ),
        (
            "id,arm,y|a,New,|a,,1|b,,1|b,New,|c,New,|c,,0|d,Control,|d,,0|e,Control,|e,,0|f,New,|g,,1",
            {"id_column": "id", "outcome_column": "y"},
        ),
        (
            "id,visit,arm,y|a,0,New,|a,1,,0|a,2,,1|b,0,New,|b,2,,1|c,0,New,|c,1,,1|c,2,,0|"
            "d,0,Control,|d,2,,0|e,0,Control,|e,2,,0",
            {"id_column": "id", "outcome_column": "y", "where": {"visit": 2}},
        ),
        ("id,arm,y|a,New,1|b,New,1|c,New,0|c,,1|d,Control,0|e,Control,0", {"id_column": "id"}),
        ("id,arm,y|1,New,1|1,New,1|1,New,0|2,Control,0|3,Control,0", {"id_column": "none"}),
        ("id,arm,y|NA,New,1|NA,New,1|1,New,0|2,Control,0|3,Control,0", {}),
        ("day,arm,events,n|1,New,1,1|2,New,1,2|All,New,2,3|1,Control,0,2|All,Control,0,2", {"rows": "sum"}),
        (
            "week,day,arm,events,n|1,a,New,1,1|1,b,New,1,2|1,Total,New,2,3|Total,Total,New,2,3|1,a,Control,0,2",
            {"rows": "sum"},
        ),
        ("site,arm,events,n|a,New,1,1|b,New,1,2|North Subtotal,New,2,3|a,Control,0,2", {"rows": "sum"}),
        ("day,arm,events,n|1,New,2,3|2,New,NA,NA|Total,New,2,3|1,Control,0,2", {"rows": "sum"}),
        ("day,arm,events,n|1,New,1,1|2,New,2,3|Total,New,2,3|1,Control,0,2", {"rows": "last"}),
        ("day,arm,events,n|2,New,2,3|2,Control,0,2|1,New,1,1|1,Control,0,1", {"rows": "last"}),
        (
            "sex,arm,y,Freq|f,New,1,2|m,New,0,1|f,New,0,0|Sum,New,1,2|Sum,New,0,1|f,Control,0,2",
            {"outcome_column": "y", "rows": "sum"},
        ),
        ("outcome,treatment,control|yes,2,0|no,1,2", {"columns": {"successes": "yes", "failures": "no"}}),
        ("arm,yes,no,rate|New,2,1,0.67|Control,0,2,0", {}),
        ("arm,outcome,|New,1,2|New,0,1|Control,0,2", {"count_column": "3"}),
        ("arm ; events ; n|New ; 2 ; 3|Control ; 0 ; 2|(2 rows)", {}),
        ("arm,users,conversions|New,3,2|Control,2,0|(not set),1,1", {}),
        ("arm,outcome|New,some|New,marked|New,none|Control,none|Control,none", {"success": "some,marked"}),
        (
            "Metric,New,Control|Visitors,3,2|Orders,2,0|Rate,67%,0%",
            {"columns": {"successes": "orders", "trials": "visitors"}},
        ),
        (
            ",New,Control,Total|Ill,2,0,2|Well,1,2,3|Total,3,2,5",
            {"columns": {"successes": "Ill", "trials": "Total"}},
        ),
        (
            "metric,arm,count|seen,New,3|bought,New,2|clicked,New,3|seen,Control,2|bought,Control,0",
            {"columns": {"successes": "bought", "trials": "seen"}},
        ),
        (
            "state,arm,count|ill,New,2|well,New,1|ill,Control,0|well,Control,2",
            {"columns": {"successes": "ill", "failures": "well"}},
        ),
        (
            "arm,before,after|New,ill,well|New,ill,well|New,well,ill|Control,ill,ill|Control,well,ill",
            {"columns": {"successes": "well", "failures": "ill"}, "outcome_column": "after"},
        ),
        ("arm,events,n|New,2,3|Control,0,2|,2,5", {}),
        ("arm,events,n|New,2 (66.7%),3|Control,0 (0%),2", {}),
        ("day,arm,events,n|1,New,2,3|2,New,,|1,Control,0,2", {"rows": "sum"}),
        ("New,yes|New,no|New,yes|Control,no|Control,no", {"group_column": 1}),
        ("Variant,Users,Conversions|,5,2,Grand total|New,3,2|Control,2,0", {}),
    ],
)
def test_one_reading_fits(text, how, tmp_path):
    study = read(tmp_path, text, **how)
    assert f"{study.treatment} {study.control}" == "2/3 0/2"


@pytest.mark.parametrize(
    "text",
    [
        " arm | events | n\n-----+--------+---\n New | 2 | 3\n Control | 0 | 2\n(2 rows)",
        "+-----+---+\n| arm | events | n |\n+-----+---+\n| New | 2 | 3 |\n| Control | 0 | 2 |\n+-----+---+",
        "| arm | events | n |\n|:---|---:|---:|\n| New | 2 | 3 |\n| Control | 0 | 2 |",
        "arm      events  n\n-------  ------  -\nNew      2       3\nControl  0       2",
    ],
)
def test_ruled_tables(text, tmp_path):
    (tmp_path / "d.txt").write_text(text)
    study = fs.read_data(tmp_path / "d.txt")
    assert f"{study.treatment} {study.control}" == "2/3 0/2"


def test_any_name_gzip_and_standard_input(cli, tmp_path, monkeypatch):
    text = "\n".join(["группа\tsuccesses\ttrials", "\t".join(["Новое лекарство", "2", "3"]), "Control\t1\t2"])
    (tmp_path / "d.xls").write_text(text, "utf-16")
    (tmp_path / "d.csv.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "d.txt").write_text(text, "cp1251")
    saved(tmp_path / "w", list(csv.reader(text.splitlines(), delimiter="\t")), suffix=".xlsx").rename("w.csv")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    for name in ("d.xls", "d.csv.gz", "d.txt", "w.csv", "-"):
        run = cli("show", "--json", "--data", name)
        assert (run.json["treatment_label"], run.json["treatment_trials"]) == ("Новое лекарство", 3)
        assert ("cp1251" in run.err) == (name == "d.txt")
    (tmp_path / "d.txt").write_text(text, "koi8-r")
    assert fs.read_data("d.txt", encoding="koi8-r").treatment.label == "Новое лекарство"
    for how, words in (
        ({"encoding": "utf-8"}, "not all in"),
        ({"encoding": "x"}, "such as"),
        ({"sheet": "A"}, "only for workbooks"),
    ):
        with pytest.raises(fs.InputError, match=words):
            fs.read_data("d.txt", **how)


def test_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for name, successes in (("Old", 1), ("Now", 2)):
        sheet = book.create_sheet(name)
        for row in (["arm", "successes", "trials"], ["New", successes, 3], ["Control", 1, 2]):
            sheet.append(row)

    def reread(**how):
        book.save(tmp_path / "d.xlsx")
        return fs.read_data(tmp_path / "d.xlsx", **how)

    with pytest.raises(fs.InputError, match=r"(?s)sheet 'Old'.*sheet 'Now'.*sheet='NAME'"):
        reread()
    book["Old"].sheet_state = "hidden"
    sheet.row_dimensions[3].hidden = True
    assert reread().treatment.successes == 2 and reread(sheet="old").treatment.successes == 1
    assert re.search("sheet 'Now'.*hidden.*: 1", reread().source)
    sheet["B2"] = "=1+1"
    with pytest.raises(fs.InputError, match=r"line 2.*formula with no stored value"):
        reread()
    sheet["B2"], sheet["Z1048576"] = 2, " "
    assert reread().treatment.successes == 2


@pytest.mark.parametrize(("control", "remarks"), [(100_000, False), (103_000, True), (200_000, False)])
def test_groups_that_should_be_equal(control, remarks, tmp_path):
    source = read(tmp_path, f"arm,events,n|New,9,100500|Control,9,{control}").source
    assert ("more than chance" in source) == remarks


@pytest.mark.parametrize(
    ("text", "how"),
    [
        ("id,age,passed|1,30,yes|2,31,no|3,30,yes", {"group_column": "none", "outcome_column": "passed"}),
        ("passed|yes|no|yes", {}),
        ("outcome,count|no,1|yes,2", {}),
        ("successes,trials|2,3", {}),
        ("day,events,n|1,1,1|2,1,2", {"rows": "sum"}),
        ("sex,passed|F,yes|M,no|F,yes", {"group_column": "none", "outcome_column": "passed"}),
        ("arm,events,n|A,2,3|B,1,9", {"label": "a"}),
    ],
)
def test_one_proportion(text, how, tmp_path):
    study = read(tmp_path, text, **how)
    assert (str(study.treatment), study.control) == ("2/3", None)


@pytest.mark.parametrize(
    "text",
    [
        "arm,events,n|B,2,3|Control,0,2|C,1,2|Total,3,7",
        "arm,y|C,1|C,0|B,1|B,1|B,0|Control,0|Control,0",
        ",yes,no|B,2,1|Control,0,2|C,1,1",
    ],
)
def test_several_groups(text, tmp_path):
    assert [f"{each.label} {each}" for each in read(tmp_path, text).group] == ["Control 0/2", "B 2/3", "C 1/2"]
    picked = read(tmp_path, text, treatment_label="C")
    assert (str(picked.treatment), str(picked.control), picked.group) == ("1/2", "0/2", ())


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (
            "t,arm,events,n|2026-01-10,A,1,1|2026-01-09,A,1,2|2026-01-09,Control,0,1|2026-01-10,Control,1,1",
            {"rows": "sum"},
        ),
        ("t,arm,events,n|13/1/2026,A,2,3|9/1/2026,A,1,2|9/1/2026,Control,0,1|13/1/2026,Control,1,2", {"rows": "last"}),
        ("t,arm,outcome|week 10,A,1|week 9,A,1|week 9,A,0|week 10,Control,1|week 9,Control,0", {}),
        (
            "t,id,arm,outcome|Mon,a,A,1|Mon,b,A,0|Mon,c,Control,0|Tue,c,Control,1|Tue,d,Control,0|Tue,e,A,1",
            {"id_column": "id"},
        ),
    ],
)
def test_looks(text, how, tmp_path):
    study = read(tmp_path, text, look_column="t", **how)
    assert (study.look, str(study.treatment), str(study.control)) == ((((1, 2), (0, 1)),), "2/3", "1/2")
    assert len(study.look_labels) == 2


def test_limits(tmp_path, monkeypatch):
    def wide(columns):
        rest = ",x" * (columns - 3)
        return f"arm,events,n{rest}|New,2,3{rest}|Control,1,2{rest}"

    assert read(tmp_path, wide(2000)).treatment.trials == 3
    with pytest.raises(fs.InputError, match="over 2,000 columns"):
        read(tmp_path, wide(2001))
    monkeypatch.setattr(delimited, "MAX_ROWS", 3)
    assert read(tmp_path, "group,outcome|A,1|Control,0|A,1|").treatment.trials == 2
    with pytest.raises(fs.InputError, match="over 3 rows"):
        read(tmp_path, "group,outcome|A,1|Control,0|A,0|A,1|")


@pytest.mark.parametrize("way", WAYS)
def test_a_prior_table_in_any_order(way, tmp_path):
    rows = [["", "0.4", "0.2", "0.3"], ["0.25", 1, 2, 3], ["0.75", 4000, 5, 6], ["0.5", 7, 1250, 9]]
    if WAYS[way].get("separator") == ";":
        rows = [[cell.replace(".", ",") if isinstance(cell, str) else cell for cell in row] for row in rows]
    options = read_prior_table(saved(tmp_path / "p", rows, **WAYS[way]))
    assert options == {
        "treatment_grid": fs.Grid(0.25, 0.75, 0.25),
        "control_grid": fs.Grid(0.2, 0.4, 0.1),
        "prior_table": [[5, 6, 4000], [1250, 9, 7], [2, 3, 1]],
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (",.2,.4|.2,1,-1|.4,1,1", "line 2.*negative"),
        (",.2,.4|.2,0,0|.4,0,0", "all zeros"),
        (",.2,.4,.4|.2,1,1,1|.4,1,1,1", "each once"),
        (",.2,.4|.2,1,|.4,1,1", "empty"),
    ],
)
def test_bad_prior_tables(text, words, cli, tmp_path):
    (tmp_path / "p.csv").write_text(text.replace("|", "\n"))
    run = cli("show", "--prior-table", "p.csv")
    assert run.status == 2 and pd.Series([run.err]).str.contains(words).item()


def test_every_part_of_a_workbook_is_closed(chapter8, monkeypatch):
    """Windows cannot replace or delete a file while any part of it is open."""
    parts, open_part = [], zipfile.ZipFile.open

    def recording(*arguments, **options):
        parts.append(open_part(*arguments, **options))
        return parts[-1]

    monkeypatch.setattr(zipfile.ZipFile, "open", recording)
    read_spreadsheet(chapter8)
    assert len(parts) > 5 and all(part.closed for part in parts)


@pytest.mark.parametrize("place", [1, 3, 40_000])
def test_the_limit_on_a_line(place, tmp_path):
    def with_line(length):
        rows = ["arm,outcome,note", *["New,1,x", "Control,0,x"] * 25_000]
        rows[place] = "New,1,".ljust(length, "x")
        return read(tmp_path, "|".join(rows))

    assert with_line(delimited.MAX_LINE).treatment.successes >= 25_000
    with pytest.raises(fs.InputError, match="line of over 1,000,000"):
        with_line(delimited.MAX_LINE + 1)


def test_ids_that_are_words_in_a_long_file(tmp_path):
    rows = ["user,arm,outcome", *(f"u{at},{'New' if at % 2 else 'Control'},0" for at in range(3000)), *["NA,New,1"] * 2]
    assert str(read(tmp_path, "|".join(rows)).treatment) == "2/1502"
    with pytest.raises(fs.InputError, match="lines 9 and 3004"):
        read(tmp_path, "|".join([*rows, "u7,New,1"]))
    assert str(read(tmp_path, "|".join([*rows, "u7,New,1", "u9,Control,0"]), id_column="user").treatment) == "1/1499"


@pytest.mark.parametrize(("early", "late", "subjects"), [("x", "12.5", 3002), ("x", "07", 3002), ("7", "x", 3001)])
def test_ids_that_stop_being_numbers(early, late, subjects, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 1000)
    ids = [*range(3000), early, *range(3000), late]
    text = "|".join(["id,outcome", *(f"{each},yes" for each in ids)])
    assert read(tmp_path, text, id_column="id").treatment.trials == subjects


def test_an_inch_mark_above_cells_of_several_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 300)
    rows = ['New,yes,5" scar', *["New,no,"] * 100, *['Control,no,"was seen on Monday|again"'] * 400]
    study = read(tmp_path, "|".join(["arm,outcome,note", *rows]))
    assert f"{study.treatment} {study.control}" == "1/101 0/400"


def test_a_long_file_is_checked_to_its_end(tmp_path):
    rows = ["id,arm,outcome,note", *(f"{at},{'New' if at % 2 else 'Control'},{at % 3 % 2},x" for at in range(6000))]
    clean = read(tmp_path, "|".join([*rows, "", ",,,", "Source: the ward, and the clinic"]))
    assert (str(clean.treatment), str(clean.control)) == ("1000/3000", "1000/3000") and "1 of notes" in clean.source
    for last, words in (("7,New,1,x", "lines 9 and 6002"), ("6001,New,1,x,y", "line 6002, the row has more cells")):
        with pytest.raises(fs.InputError, match=words):
            read(tmp_path, "|".join([*rows, last]))
    blanks = read(tmp_path, "|".join([*rows, "6001,New,,x", ",,,"]), group_column="none", missing="none")
    assert str(blanks.treatment) == "2000/6001"


TRIAL = pd.DataFrame({"arm": ["New"] * 3 + ["Control"] * 2, "outcome": ["yes", "yes", "no", "no", "no"]})


def write_spss(path):
    labels = {"arm": {1: "New", 2: "Control"}, "outcome": {1: "yes", 2: "no"}}
    coded = pd.DataFrame({"arm": [1, 1, 1, 2, 2], "outcome": [1, 1, 2, 2, 2]})
    pytest.importorskip("pyreadstat").write_sav(coded, str(path), variable_value_labels=labels)


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("trial/d.csv", TRIAL.to_csv(index=False))
        archive.writestr("trial/README.txt", "A trial")
        archive.writestr("__MACOSX/trial/._d.csv", b"\0")


WRITERS = {
    "d.dta": lambda path: TRIAL.astype("category").to_stata(path, write_index=False),
    "d.json": lambda path: TRIAL.to_json(path, orient="records"),
    "wrapped.json": lambda path: path.write_text(
        f'{{"meta": {{"page": 1}}, "data": {TRIAL.to_json(orient="records")}}}'
    ),
    "columns.json": TRIAL.to_json,
    "d.jsonl": lambda path: TRIAL.to_json(path, orient="records", lines=True),
    "d.jsonl.gz": lambda path: TRIAL.to_json(path, orient="records", lines=True),
    "wide.json": lambda path: path.write_text(TRIAL.to_json(orient="records", indent=2), "utf-16"),
    "lines.json": lambda path: TRIAL.to_json(path, orient="records", lines=True),
    "d.xpt": lambda path: pytest.importorskip("pyreadstat").write_xport(TRIAL, str(path)),
    "d.zip": write_zip,
    "d.sav": write_spss,
    "d.parquet": lambda path: pytest.importorskip("pyarrow") and TRIAL.to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_other_formats(name, tmp_path):
    WRITERS[name](tmp_path / name)
    study = fs.read_data(tmp_path / name)
    assert f"{study.treatment.label} {study.treatment} {study.control}" == "New 2/3 0/2"
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:50])
    with pytest.raises(fs.InputError, match=name):
        fs.read_data(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("d.sas7bdat", "SAS.*CSV"),
        ("d.rds", "write.csv"),
        ("d.RData", "write.csv"),
        ("d.jasp", "JASP.*Export"),
        ("d.omv", "jamovi.*Export"),
    ],
)
def test_files_that_must_be_exported(name, words, tmp_path):
    write_zip(tmp_path / name)
    with pytest.raises(fs.InputError, match=words):
        fs.read_data(tmp_path / name)


def test_json_lines_go_by_their_lines(tmp_path):
    (tmp_path / "d.jsonl").write_text('{"successes": 2, "trials": 3}\n')
    assert str(fs.read_data(tmp_path / "d.jsonl").treatment) == "2/3"
    (tmp_path / "d.jsonl").write_text('{"a": 1}\n\n{"a": 2}\n{"a": x}\n')
    with pytest.raises(fs.InputError, match="line 4"):
        fs.read_data(tmp_path / "d.jsonl")


def test_a_format_whose_extra_is_not_installed(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    (tmp_path / "d.sav").write_bytes(b"$FL2")
    with pytest.raises(fs.InputError, match="pip install pyarrow pyreadstat"):
        fs.read_data(tmp_path / "d.sav")


def test_a_zip_is_within_the_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "d.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "x" * 5000)
    monkeypatch.setattr("fourslices.data.formats.MAX_BYTES", 4999)
    with pytest.raises(fs.InputError, match="unpacks to"):
        fs.read_data(tmp_path / "d.zip")


def test_a_zip_of_several_tables_names_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("a.csv", "id,arm,outcome\n1,New,1\n1,New,1\n2,New,0\n3,Control,0")
        archive.writestr("b.csv", "id,country\n1,Peru\n2,Ghana")
    with pytest.raises(fs.InputError, match=r"'a.csv', 'b.csv'. Unzip it"):
        fs.read_data(tmp_path / "d.zip")


def test_dates_in_a_workbook_name_the_looks(tmp_path):
    days = [[datetime(2026, 3, day), arm, 1, 4] for day in (2, 1) for arm in ("New", "Control")]
    for suffix in (".xlsx", ".ods"):
        path = saved(tmp_path / "d", [["day", "arm", "successes", "trials"], *days], suffix=suffix)
        assert fs.read_data(path, rows="sum", look_column="day").look_labels == ("2026-03-01", "2026-03-02")


def test_a_study_file_is_in_utf8(tmp_path):
    text = 'title = "Café"\r\ncounts = "2/3"\r\n'
    (tmp_path / "s.toml").write_bytes(text.encode("utf-8-sig"))
    assert fs.load_study(tmp_path / "s.toml").title == "Café"
    (tmp_path / "s.toml").write_bytes(text.encode("cp1252"))
    with pytest.raises(fs.InputError, match="not text in the encoding UTF-8"):
        fs.load_study(tmp_path / "s.toml")


def test_a_total_is_left_out_however_far_down_it_is(tmp_path):
    lines = [f"{day},{arm},{wins},10" for day in range(1, 1101) for arm, wins in (("new", 3), ("control", 2))]
    lines += ["Total,New,3300,11000", "Total,Control,2200,11000"]
    (tmp_path / "a.csv").write_text("\n".join(["day,arm,successes,trials", *lines]))
    found = fs.read_data(tmp_path / "a.csv", rows="sum")
    assert (str(found.treatment), str(found.control)) == ("3300/11000", "2200/11000") and "2 of totals" in found.source


@pytest.mark.parametrize("look_column", [None, "week"])
def test_a_column_that_only_names_the_phases_leaves_one_series(look_column):
    phases = enumerate(["pilot", "pilot", "main", "main"], 1)
    rows = [(arm, at, phase, wins * at, 10 * at) for at, phase in phases for arm, wins in (("new", 3), ("control", 2))]
    frame = pd.DataFrame(rows, columns=["arm", "week", "phase", "successes", "trials"])
    found = fs.read_data(frame, rows="last", look_column=look_column)
    assert (str(found.treatment), str(found.control)) == ("12/40", "8/40")


@pytest.mark.parametrize(("last", "is_remarked"), [("4,35", True), ("1,35", False)])
def test_a_sum_of_rows_that_only_rise_is_remarked_on(last, is_remarked, tmp_path):
    study = read(tmp_path, f"day,events,n|1,1,10|2,2,22|3,{last}", rows="sum")
    assert study.treatment.trials == 67 and ("running totals" in study.source) == is_remarked
