"""Data, prior tables and rosters, as people really save them."""

import csv
import gzip
import io
import re
import zipfile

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
        ["", "Control", "Café", "Total"],
        ["Failure", 1470, 1300, 2770],
        ["Success", 30, 1200, 1230],
        ["Total", 1500, 2500, 4000],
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
        "site,drug,end\n1,B,died\n1,B,lived\n1,A,Died\n1,A,\n1,,lived\n1,C,died\n2,A,died\n"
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
        "treatment is 'B': 1 of 2",
        "control is 'A': 1 of 1",
        "1 that the filter",
        "1 with no group",
        "1 with no outcome",
        "1 in other groups",
    ):
        assert words in run.err and words in fs.load_study(tmp_path / "output" / "1of2-vs-1of1.xlsx").source


def test_a_dataframe():
    frame = pd.DataFrame({"version": ["old", "new", "new", "old", "new"], "kept": [True, True, False, None, True]})
    study = fs.read_data(frame, treatment_label="new")
    assert (str(study.treatment), str(study.control)) == ("2/3", "1/1")
    assert str(fs.read_data(pd.crosstab(frame["version"], frame["kept"]), treatment_label="new").treatment) == "2/3"


def test_a_blank_dataframe():
    with pytest.raises(fs.InputError, match="outcome"):
        fs.read_data(pd.DataFrame({"a": ["", None]}))


def test_one_row_of_a_list_of_trials(tmp_path):
    columns = {"treatment_successes": "a", "treatment_failures": "b", "control_successes": "c", "control_failures": "d"}
    assert (
        str(read(tmp_path, "name,a,b,c,d|x,1,2,3,4|y,5,6,7,8", columns=columns, where={"name": "Y"}).control) == "7/15"
    )


@pytest.mark.parametrize(
    ("text", "how", "words"),
    [
        ("group,successes,trials|A,1,2|B,1,2", {}, "'A', 'B'.*treatment_label"),
        ("group,successes,other|A,1,2|Control,1,2", {}, "'trials': 'HEADER'.*failures"),
        ("group,cured,n|A,1,2|Control,1,2", {"success": "cured"}, "'trials'"),
        ("group,successes,trials|A,1,2|Control,1,2|a,3,4", {}, "lines 2 and 4.*rows='sum'"),
        ("group,successes,trials|A,,2|Control,1,2", {}, "line 2, column 'successes'.*empty"),
        ("group,successes,trials|A,1,2.000|Control,1,20", {}, "line 2, column 'trials'.*could mean"),
        ("group,successes,trials|A,1,2,000|Control,1,20", {}, "line 2.*more cells"),
        ("group,successes,trials|A,1.5,2|Control,1,20", {}, "whole number"),
        ("group,successes,trials|A,3,2|Control,1,20", {}, "cannot exceed"),
        (",yes,no,total|A,1,2,4|Control,1,2,3", {}, "agree"),
        ("group,outcome|A,cured|Control,ill|A,ill|A,ill", {}, "'cured', 'ill'.*success"),
        ("group,outcome|A,yes|Control,|A,|Control,yes", {}, "and blanks"),
        ("group,outcome|A,yes|Control,no|A,yse|A,no", {}, "missing='yse'"),
        ("group,outcome,amount|A,yes,3|A,no,4|Control,yes,5|Control,no,6", {}, "count_column"),
        ("group,outcome,outcome|A,yes,no|Control,no,yes|A,no,no|A,no,no", {}, "2 columns called"),
        ("group,outcome|A,yes|Control,no", {"where": {"site": 1}}, "where names 'site'"),
        ("group,clicks,impressions|A,14,150|Control,2,150", {"success": "clicks"}, "'trials'"),
        ("group,outcome,freq|A,yes,14|,no,1|Control,yes,2|,no,13", {"count_column": "freq"}, "line 3.*every row"),
        ("site,group,outcome,patients|1,A,1,9|1,Control,0,8|2,A,1,7|2,Control,0,6|2,A,0,5", {}, "count_column"),
        ("id,group,outcome,frequency|1,A,1,2|2,Control,0,2|3,A,1,3|4,Control,0,1|5,A,0,2", {}, "count_column"),
        ("group;successes;trials|A;14,000;15,000|Control;2,000;15,000", {}, "line 2.*could mean"),
        ("group,successes,trials|,1,2|,1,2", {}, "groups.*missing"),
        ("arm,y,user_id|Control,0,70|Control,1,30|A,0,40|A,1,60", {}, "count_column='user_id'"),
        ("arm,converted,n|Control,0,70|A,1,60", {}, "count_column='n'.*'successes': 'converted'"),
        ("id,arm,female,days|1,A,1,30|2,A,0,12|3,Control,1,7|4,Control,1,9|5,A,0,5", {}, "outcome_column"),
        ("arm,smoker,state2|A,yes,died|A,no,died|Control,no,alive|A,no,alive", {}, "'smoker' or outcome_column='st"),
        ("arm,outcome|A,1|A,99|Control,0|A,-9", {"success": 1, "missing": 99}, "missing='99,-9'"),
        ("arm,outcome|A,up|A,down|Control,flat|A,up", {"success": "up"}, "missing='none'"),
        ("id,arm,outcome|1,A,1|2,A,0|3,Control,0|1,Control,1|5,A,1", {}, "lines 2 and 5.*id_column='id'"),
        ('arm,outcome,note|A,1,"|A,0,x|Control,0,"|Control,1,y', {}, "line 2.*quote"),
        ("treatment,yes|treatment,no|control,no|control,yes|control,no", {}, "header"),
        ("arm,outcome" + "|A,1|Control,0" * 9 + "|Contorl,1" * 5, {}, "line 20.*'Contorl'"),
        ("day,arm,events,n|1,A,5,9|2,A,4,12|1,Control,1,2", {"rows": "last"}, "falling on line 3"),
        (
            "day,arm,events,n|a,A,1,20|b,A,2,30|c,A,3,50|a,Control,1,20|b,Control,1,21|c,Control,2,41",
            {"rows": "sum"},
            "line 7.*sum",
        ),
        ("arm,events,n|A,1,2|Control,1,2", {"missing": "99"}, "missing does not apply"),
        ("arm,outcome|A,1|Control,0|A,1", {"rows": "sum"}, "rows does not apply"),
        (",yes,no|A,1,|Control,1,2", {}, "empty count"),
        ("<html><table><tr><td>A", {}, "web page"),
        ("sex,passed|F,yes|M,no|F,yes", {}, "group_column='sex'.*group_column='none'"),
        ("t,outcome|2/1/2026,1|1/3/2026,0|2/1/2026,1", {"look_column": "t"}, "order.*not clear"),
        (
            "site,arm,outcome,user_id|a,Control,0,70|a,Control,1,30|a,A,0,40|b,Control,0,55|b,A,1,60|b,A,0,90",
            {},
            "count_column='user_id'",
        ),
        ("arm,outcome,|Control,0,2|Control,1,3|A,0,4|A,1,1", {}, "count_column='3'"),
        ("arm,outcome,count|Neu,1,2|New,0,3|Control,0,4|Control,1,1", {}, "'Neu'.*Correct"),
        ("arm,asthma,death_date|A,1,|A,0,1.1.26|Control,1,2.1.26|Control,1,3.1.26|A,1,4.1.26", {}, "outcome_column"),
        ("arm,response,died|A,1,0|A,0,0|Control,1,1|Control,1,0|A,1,0", {}, "'response' or outcome_column='died'"),
        ("version,bucket,outcome|1,A,1|2,A,0|3,Control,1|1,Control,0|1,A,1", {}, "group_column='bucket'"),
        ("Kunde,arm,outcome|K1,A,1|K2,A,0|K3,Control,1|K1,A,1|K4,Control,1", {}, "id_column='Kunde'"),
        ("arm,events,n|A,6,10|Control,3,10|Gesamt,9,20", {}, "'Gesamt', which is the sum"),
        ("day,site,events,n|1,a,1,2|1,b,2,3|2,b,3,4", {"rows": "last", "group_column": "none"}, "not one series"),
        ("arm,outcome,n (%)|A,1,9 (45%)|A,0,11 (55%)|Control,1,2 (10%)|Control,0,18 (90%)", {}, "frequencies in 'n"),
        ("name,arm,outcome" + "".join(f"|Al {n},A,1|Bo {n},Control,0" for n in "abcdefg" * 2), {}, "id_column='name'"),
        ("To,arm,outcome" + "".join(f"|{n}@x.org,A,1|{n}{n}@x.org,Control,0" for n in "abca"), {}, "id_column='To'"),
        ("Ward No,arm,outcome" + "".join(f"|1{n},A,1|2{n},Control,0" for n in "01234567890"), {}, "id_column='Ward"),
        ("arm,users,events,purchasers|A,9,6,2|Control,9,5,1", {}, "'events'.*'purchasers'"),
        ("arm,n,analysed,events|A,9,8,2|Control,9,7,1", {}, "'n'.*'analysed'"),
        ("group,Yes,No|A,38,62|Control,24,76|Note: row percentages", {}, "speaks of percentages"),
        ("group,outcome", {}, "no rows"),
        ("", {}, "empty"),
    ],
)
def test_nothing_is_guessed(text, how, words, tmp_path):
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
        (",Died,Survived|€5 off,2,1|Control,1,1", {"success": "died"}),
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
        ("id,arm,age,site_id,y|1,New,30,1,1|2,New,41,1,0|3,New,30,2,1|4,Control,52,2,0|5,Control,41,1,0", {}),
        ("id,arm,bmi,cured|1,New,20.5,yes|2,New,31,no|3,Control,22,no|4,Control,25,no|5,New,19,yes", {}),
        ("#,arm,outcome|#1,New,yes|#2,New,no|#3,Control,no|#4,Control,no|#5,New,yes", {}),
        ("# arm outcome|New   yes|  New no|Control no|Control\tno|New yes ", {}),
        ('"arm" "y"|"1" "New" 1|"2" "New" 0|"3" "Control" 0|"4" "Control" 0|"5" "New" 1', {}),
        ("# made by, say, Ann|# on Monday|drug,events,n|New,2,3|Control,0,2||Counted by Ann, and by Bo", {}),
        ("arm,events,n|New,2,3,|Control,0,2,|Source: ward, clinic, and the register, too", {}),
        ('arm,y,note|New,1,"called, no answer,|will try, again"|New,0,5" long|New,1,"|Control,0,|Control,0,', {}),
        ('arm, outcome, note|"New", "yes", "a, ""b"""|New , no,|New,yes,|Control,no,|Control,no,', {}),
        ("Row Labels,no,yes,(blank),Grand Total|Control,2,,,2|New,1,2,4,7|Grand Total,3,2,4,9", {}),
        (",0,1,99,All|Control,2,0,0,2|New,1,2,4,7", {"missing": [99]}),
        ("arm,outcome|New,1|New,1|New,0|New,99|Control,0|Control,0|Control,-9", {"missing": "99,-9"}),
        ("arm,outcome|New,up|New,up|New,|Control,down|Control,flat", {"success": "up", "missing": "none"}),
        ("arm,outcome|New,up|New,up|New,down|New,\\N|Control,down|Control,down", {"success": "up"}),
        (
            "id,arm,y|a,New,0|a,New,1|b,New,1|c,New,0|d,New,1|d,Control,|e,Control,0|f,Control,0|NA,New,1",
            {"id_column": "id"},
        ),
        ("id,arm,y|1,New,1|1,New,1|1,New,0|2,Control,0|3,Control,0", {"id_column": "none"}),
        ("id,arm,y|NA,New,1|NA,New,1|1,New,0|2,Control,0|3,Control,0", {}),
        ("day,arm,events,n|1,New,1,1|2,New,1,2|All,New,2,3|1,Control,0,2|All,Control,0,2", {"rows": "sum"}),
        ("day,arm,events,n|2,New,2,3|2,Control,0,2|1,New,1,1|1,Control,0,1", {"rows": "last"}),
        ("sex,arm,y,Freq|f,New,1,2|m,New,0,1|f,New,0,0|Sum,New,1,2|f,Control,0,2", {}),
        ("outcome,treatment,control|yes,2,0|no,1,2", {}),
        ("arm,yes,no,rate|New,2,1,0.67|Control,0,2,0", {}),
        ("arm,outcome,|New,1,2|New,0,1|Control,0,2", {"count_column": "3"}),
        ("arm ; events ; n|----+--------+--|New ; 2 ; 3|Control ; 0 ; 2|(2 rows)", {}),
        ("Variant,Users,Conversions|,5,2,Grand total|New,3,2|Control,2,0", {}),
    ],
)
def test_one_reading_fits(text, how, tmp_path):
    study = read(tmp_path, text, **how)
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
        ({"sheet": "A"}, "no sheets"),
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

    with pytest.raises(fs.InputError, match="sheet='Old' or sheet='Now'"):
        reread()
    book["Old"].sheet_state = "hidden"
    sheet.row_dimensions[3].hidden = True
    assert reread().treatment.successes == 2 and reread(sheet="old").treatment.successes == 1
    assert re.search("sheet 'Now'.*hidden.*: 1", reread().source)
    sheet["B2"] = "=1+1"
    with pytest.raises(fs.InputError, match=r"line 2.*formula with no stored value"):
        reread()
    sheet["Z1048576"] = " "
    with pytest.raises(fs.InputError, match="stray cell"):
        reread()


@pytest.mark.parametrize(("control", "remarks"), [(100_000, False), (103_000, True), (200_000, False)])
def test_groups_that_should_be_equal(control, remarks, tmp_path):
    source = read(tmp_path, f"arm,events,n|New,9,100500|Control,9,{control}").source
    assert ("more than chance" in source) == remarks


@pytest.mark.parametrize(
    ("text", "how"),
    [
        ("id,age,passed|1,30,yes|2,31,no|3,30,yes", {}),
        ("passed|yes|no|yes", {}),
        ("outcome,count|no,1|yes,2", {}),
        ("successes,trials|2,3", {}),
        ("day,events,n|1,1,1|2,1,2", {"rows": "sum"}),
        ("sex,passed|F,yes|M,no|F,yes", {"group_column": "none"}),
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
        ",B,Control,C|yes,2,0,1|no,1,2,1",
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
    assert read(tmp_path, "group,outcome|A,1|Control,0|A,0|").treatment.trials == 2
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
