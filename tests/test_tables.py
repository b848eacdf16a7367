"""Data, prior tables and rosters, as people really save them."""

import csv
import io

import pandas as pd
import pytest

import fourslices as fs
from fourslices.sources import table
from fourslices.sources.prior_table import read_prior_table
from fourslices.sources.roster import read_roster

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
        pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object).to_excel(path, header=False, index=False)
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
        "1 that --where",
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


def test_one_row_of_a_list_of_trials(tmp_path):
    columns = {"treatment_successes": "a", "treatment_failures": "b", "control_successes": "c", "control_failures": "d"}
    assert (
        str(read(tmp_path, "name,a,b,c,d|x,1,2,3,4|y,5,6,7,8", columns=columns, where={"name": "Y"}).control) == "7/15"
    )


@pytest.mark.parametrize(
    ("text", "how", "words"),
    [
        ("group,successes,trials|A,1,2|B,1,2", {}, "'A', 'B'.*treatment_label"),
        ("group,successes,other|A,1,2|Control,1,2", {}, "trials=HEADER.*failures=HEADER"),
        ("group,cured,n|A,1,2|Control,1,2", {"success": "cured"}, "trials=HEADER"),
        ("group,successes,trials|A,1,2|Control,1,2|a,3,4", {}, "lines 2 and 4.*never added"),
        ("group,successes,trials|A,,2|Control,1,2", {}, "line 2, column 'successes'.*empty"),
        ("group,successes,trials|A,1,2.000|Control,1,20", {}, "line 2, column 'trials'.*could mean"),
        ("group,successes,trials|A,1,2,000|Control,1,20", {}, "line 2.*more cells"),
        ("group,successes,trials|A,1.5,2|Control,1,20", {}, "whole number"),
        ("group,successes,trials|A,3,2|Control,1,20", {}, "cannot exceed"),
        (",yes,no,total|A,1,2,4|Control,1,2,3", {}, "agree"),
        ("group,outcome|A,cured|Control,ill|A,ill|A,ill", {}, "'cured', 'ill'.*success"),
        ("group,outcome|A,yes|Control,|A,|Control,yes", {}, "blank is never"),
        ("group,outcome|A,yes|Control,no|A,yse|A,no", {}, "line 4.*'yse'"),
        ("group,outcome,amount|A,yes,3|A,no,4|Control,yes,5|Control,no,6", {}, "count_column"),
        ("group,outcome,outcome|A,yes,no|Control,no,yes|A,no,no|A,no,no", {}, "2 columns called"),
        ("group,outcome|A,yes|Control,no", {"where": {"site": 1}}, "where names 'site'"),
        ("group,clicks,impressions|A,14,150|Control,2,150", {"success": "clicks"}, "trials=HEADER"),
        ("group,outcome,freq|A,yes,14|,no,1|Control,yes,2|,no,13", {}, "line 3.*every row"),
        ("site,group,outcome,patients|1,A,1,9|1,Control,0,8|2,A,1,7|2,Control,0,6|2,A,0,5", {}, "count_column"),
        ("id,group,outcome,frequency|1,A,1,2|2,Control,0,2|3,A,1,3|4,Control,0,1|5,A,0,2", {}, "count_column"),
        ("group;successes;trials|A;14,000;15,000|Control;2,000;15,000", {}, "line 2.*could mean"),
        ("group,successes,trials|,1,2|,1,2", {}, "line 2.*name each"),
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


@pytest.mark.parametrize("text", ["Class names\nAl Bo", "email\na@b.c", "name\nAl Bo\n```"])
def test_what_is_no_name_is_not_enrolled(text, tmp_path):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(fs.InputError, match="name"):
        read_roster(tmp_path / "r.csv")


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 3)
    assert read(tmp_path, "group,outcome|A,1|Control,0|A,0|").treatment.trials == 2
    with pytest.raises(fs.InputError, match="over 3 rows"):
        read(tmp_path, "group,outcome|A,1|Control,0|A,0|A,1|")
    with pd.ExcelWriter(tmp_path / "far.xlsx", engine="openpyxl") as writer:
        pd.DataFrame(SHAPES["trials"]).to_excel(writer)
        writer.sheets["Sheet1"]["XFD1048576"] = 1
    with pytest.raises(fs.InputError, match="stray cell"):
        fs.read_data(tmp_path / "far.xlsx")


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
        (",.2,.4,.5|.2,1,1,1|.4,1,1,1", "evenly"),
        (",.2,.4|.2,1,|.4,1,1", "empty"),
    ],
)
def test_bad_prior_tables(text, words, cli, tmp_path):
    (tmp_path / "p.csv").write_text(text.replace("|", "\n"))
    run = cli("show", "--prior-table", "p.csv")
    assert run.status == 2 and pd.Series([run.err]).str.contains(words).item()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "rows",
    [[["name"], ["José Ray"], ["Al Bo"]], [["id", "last name", "first_name"], [1, "Ray", "José"], [2, "Bo", "Al"]]],
)
def test_rosters(rows, way, tmp_path):
    assert read_roster(saved(tmp_path / "r", rows, **WAYS[way])) == ["José Ray", "Al Bo"]


@pytest.mark.parametrize(
    "names",
    [["José Ray", "Al Bo", "NA"], ["Ray, José", "Bo, Al"], ["José Ray", "Bo, Al", "Li, Wu", "Cy, Di"], ["Solo"]],
)
def test_a_bare_list_of_names(names, tmp_path):
    (tmp_path / "r.txt").write_text("\n".join(names) + "\n\n", "utf-8")
    assert read_roster(tmp_path / "r.txt") == names
