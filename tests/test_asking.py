"""A file whose reading is not settled is shown, and everything is asked at once."""

import os
import pickle
import shlex
import subprocess
import sys

import pytest

import fourslices as fs
from fourslices.data.asking import UnsettledError

LABELS = "treatment_label control_label"
SURVEY = "answer,sex" + "|agree,woman" * 6 + "|disagree,woman" * 3 + "|unsure,woman" + "|agree,man|disagree,man" * 4
MEASURES = "metric,arm,value|visitors,A,900|orders,A,40|visitors,Control,800|orders,Control,30"
DAYS = "day,page,seen,bought|Mon,old,90,4|Mon,new,80,7|Tue,old,70,3|Tue,new,95,9"


def write(tmp_path, text):
    (tmp_path / "d.csv").write_text(text.replace("|", "\n"), "utf-8")
    return tmp_path / "d.csv"


@pytest.mark.parametrize(
    ("text", "how", "needed"),
    [
        (SURVEY, {}, f"group_column {LABELS} outcome_column success"),
        (DAYS, {}, f"group_column {LABELS} columns"),
        ("trial,kind,a,b|Hart,x,5,121|Lee,x,9,303|Ray,z,4,230", {}, f"group_column {LABELS} columns"),
        ("arm,yes,no" + "|A,1,0|A,0,0|Control,0,1" * 9, {}, "columns rows"),
        (
            "soil,feed,up,n" + "".join(f"|s{at % 2},f{at % 3},{at + 9},50" for at in range(18)),
            {},
            f"group_column {LABELS} columns",
        ),
        ("list,sent,opened,clicked|A,900,61,9|B,900,70,12", {}, f"group_column {LABELS} columns"),
        (",Died,Survived|A,2,1|Control,1,1", {"success": "died"}, "columns"),
        (",0,1,99,All|Control,2,0,0,2|New,1,2,4,7", {}, "columns"),
        ("outcome,treatment,control|yes,20,30|no,10,25", {}, f"group_column {LABELS} columns"),
        (MEASURES, {}, "count_column columns"),
        (MEASURES, {"outcome_column": "metric", "success": "orders", "count_column": "value"}, "columns"),
        ("group,successes,trials|A,1,2|B,1,2", {}, LABELS),
        ("group,successes,trials|A,1,2|B,1,2|C,1,2", {}, LABELS),
        ("group,successes,other|A,3,20|Control,5,21", {}, "columns"),
        ("group,Yes,No|A,38,62|Control,24,76", {}, "columns"),
        (",Drug,Placebo|Ill,8,162|Well,1819,1816", {}, f"group_column {LABELS} columns"),
        ("control,treatment|0,1|1,1|0,0|0,1", {}, f"{LABELS} outcome_column success"),
        ("group,clicks,impressions|A,14,150|Control,2,150", {"success": "clicks"}, "columns"),
        ("Group,N,Response (%)|Placebo,200,24|Drug,150,38", {}, "columns"),
        ("arm,users,events,purchasers|A,9,6,2|Control,9,5,1", {}, "columns"),
        ("arm,n,analysed,events|A,9,8,2|Control,9,7,1", {}, "columns"),
        ("group,successes,trials|A,1,2|Control,1,2|a,3,4", {}, "rows"),
        ("arm,events,n|A,6,10|Control,3,10|Gesamt,9,20", {}, LABELS),
        ("arm,events,n|A,60,100|Control,30,100|unassigned,1,3", {}, LABELS),
        ("arm,outcome" + "|A,1|Control,0" * 9 + "|Contorl,1" * 5, {}, LABELS),
        ("group,outcome|A,cured|Control,ill|A,ill|A,ill", {}, "success"),
        ("group,outcome|A,yes|Control,|A,|A,yes|Control,yes", {}, "missing"),
        ("arm,outcome|A,1|A,1|A,0|Control,0|Control,99", {"success": 1}, "missing"),
        ("arm,smoker,state|A,yes,died|A,no,died|Control,no,alive|A,no,alive", {}, "outcome_column success"),
        ("arm,response,died|A,1,0|A,0,0|Control,1,1|Control,1,0|A,1,0", {}, "outcome_column success"),
        ("arm,outcome|A,yes|A,no|Control,yes|Control,no", {}, "count_column"),
        ("arm,outcome,weight|A,yes,30.5|A,no,69.5|Control,yes,61.2|Control,no,38.8", {}, "count_column"),
        ("arm,outcome,users|A,yes,1.2K|A,no,9K|Control,yes,1.4K|Control,no,8K", {}, "count_column"),
        ("arm,y,user_id|Control,0,70|Control,1,30|A,0,40|A,1,60", {}, "count_column"),
        ("arm,converted,n|Control,0,70|A,1,60", {}, "count_column"),
        (
            "site,arm,outcome,Anzahl|a,Control,0,70|a,Control,1,30|a,A,0,40|b,Control,0,55|b,A,1,60|b,A,0,90",
            {},
            "count_column",
        ),
        ("site,arm,outcome,freq|a,A,1,7|a,A,0,3|b,A,1,2|a,Control,0,5", {"count_column": "freq"}, "rows"),
        ("id,arm,outcome|1,A,1|2,A,0|3,Control,0|1,Control,1|5,A,1", {}, "id_column"),
        ("Kunde,arm,outcome|K1,A,1|K2,A,0|K3,Control,1|K1,A,1|K4,Control,1", {}, "id_column"),
        ("name,arm,outcome" + "".join(f"|Al {n},A,1|Bo {n},Control,0" for n in "abcdefg" * 2), {}, "id_column"),
    ],
)
def test_nothing_is_guessed(text, how, needed, tmp_path):
    with pytest.raises(UnsettledError) as refusal:
        fs.read_data(write(tmp_path, text), **how)
    assert list(refusal.value.needed) == needed.split()
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_the_file_is_shown_with_one_command_and_the_other_ways_in(cli, tmp_path):
    write(tmp_path, SURVEY)
    run = cli("show", "--data", "d.csv", "--json")
    assert run.status == 2 and "'agree' (10), 'disagree' (7), 'unsure' (1)" in run.err and "--missing" in run.err
    (command,) = (line for line in run.err.splitlines() if line.startswith("  fourslices"))
    for answer in ("sex", "woman", "man", "answer", "agree"):
        command = command.replace(next(word for word in command.split() if word.isupper()), answer, 1)
    again = cli(*shlex.split(command)[1:], "--missing", "unsure").json
    assert [again[f"{role}_{key}"] for role in ("treatment", "control") for key in ("successes", "trials")] == [
        6,
        9,
        4,
        8,
    ]
    ending = run.err.partition("Other ways in")[2]
    assert ending.index("days or parts of one study") < ending.index("fourslices batch")
    assert all(
        way in ending for way in ("--columns", "--rows sum", "fourslices batch", "--treatment S/N --control S/N")
    )


def at_a_terminal(tmp_path, typed):
    """What a command says to someone who types this, and its exit status."""
    ours, theirs = pytest.importorskip("pty", exc_type=ImportError).openpty()
    command = [sys.executable, "-m", "fourslices", "show", "--data", "d.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        said = b""
        try:
            for asked, keys in enumerate([*typed, None], 1):
                while said.count(b"Number:") < asked and (more := os.read(ours, 4096)):
                    said += more
                assert keys is not None or process.wait(30) is not None
                os.write(ours, f"{keys}\n".encode() * (keys is not None))
        except OSError:  # Linux says so that the other end has closed.
            pass
        finally:
            os.close(ours)
    return said.decode(), process.returncode


@pytest.mark.parametrize(
    ("text", "typed", "options", "counts"),
    [
        (
            SURVEY,
            ["9", "2", "2", "1", "2"],
            "--group-column sex --treatment-label woman --success agree --missing unsure",
            ("'woman': 6 of 9", "'man': 4 of 8"),
        ),
        (
            DAYS,
            ["2", "2", "2", "1", "1"],
            "--group-column page --treatment-label new --columns successes=bought,trials=seen --rows sum",
            ("'new': 16 of 175", "'old': 7 of 160"),
        ),
    ],
)
def test_a_terminal_is_asked_and_given_the_command(text, typed, options, counts, tmp_path):
    write(tmp_path, text)
    said, status = at_a_terminal(tmp_path, typed)
    assert status == 0 and f"fourslices show --data d.csv {options}\r\n" in said, said
    assert all(each in said for each in counts)


def test_with_no_terminal_nothing_waits(tmp_path):
    command = [sys.executable, "-m", "fourslices", "show", "--data", write(tmp_path, SURVEY)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 2 and b"Other ways in" in process.stderr.read()


def test_named_rows_with_no_whole_numbers_are_refused(tmp_path):
    path = write(tmp_path, "Outcome,Aspirin,Placebo|Stroke,7.5%,16.1%|All,100%,100%")
    with pytest.raises(fs.InputError, match="no whole numbers beside 'Stroke', 'All'"):
        fs.read_data(path, columns={"successes": "Stroke", "trials": "All"})
