import os
import random
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial

import openpyxl
import pandas as pd
import pytest
from support.figures import awkward_counts, result
from support.programs import Stored

import fourslices as fs
from fourslices.data.comparisons import read_comparisons
from fourslices.data.reading import Reading
from fourslices.files.spreadsheet import read_spreadsheet
from fourslices.output.summary import COUNTS
from fourslices.workers import cores

TABLE = (
    "Trials of "
    "2020\n\nStudy;a;n1;c;n2\nindex;14;15;2;15\nA/B;2.216;29.011;2.103;29.039\na/b;9;8;1;2\n../x;;5;1;2\nA/B;0;0;0;0\n"
)
COLUMNS = ["--columns", "treatment_successes=a,treatment_trials=n1,control_successes=c,control_trials=n2"]


def test_a_workbook_for_each_row_and_an_index(cli, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    run = cli("batch", "t.csv", *COLUMNS, "--json", "--level", "95%")
    assert run.status == 1 and "line 6 (a/b)" in run.err and "line 7 (../x): column 'a' is ''" in run.err
    assert [row["treatment_successes"] for row in run.json] == [14, 2216, None, None, 0]
    folder = tmp_path / "output" / "t"
    assert {path.name for path in folder.iterdir()} == {"index.xlsx", "index (2).xlsx", "A-B.xlsx", "A-B (3).xlsx"}
    assert fs.load_study(folder / "A-B.xlsx").level == 0.95
    index = openpyxl.load_workbook(folder / "index.xlsx")
    assert index["Index"]["A5"].hyperlink.target == "index%20(2).xlsx" and index["Index"]["B7"].value.startswith(
        "Refused"
    )
    assert index["Index"]["B5"].value == fs.analyse(fs.load_study(folder / "index (2).xlsx")).summary["answer"]
    forest = index["Forest plot"]
    assert len(forest._charts) == 1 and "Right of zero, the treatment is better" in forest["B4"].value
    assert forest.column_dimensions["G"].hidden and not forest.column_dimensions["C"].hidden

    openpyxl.load_workbook(folder / "A-B.xlsx").save(folder / "A-B.xlsx")
    edited = (folder / "A-B.xlsx").read_bytes()
    assert "line 5 (A/B)" in cli("batch", "t.csv", *COLUMNS).err and (folder / "A-B.xlsx").read_bytes() == edited


def test_summary_only_and_unnamed_columns(cli, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    assert "--columns treatment_successes=HEADER" in cli("batch", "t.csv").err
    assert cli("batch", "t.csv", *COLUMNS, "--summary-only", "--where", "study=index", "-o", "out").status == 0
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["index.xlsx"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no polite way to stop a process")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_batch_leaves_only_whole_files(stop, tmp_path):
    pd.DataFrame([(9, 90, 5, 50)] * 2000, columns=COUNTS).to_csv(tmp_path / "t.csv")
    command = [sys.executable, "-m", "fourslices", "batch", "t.csv", "-o", "out"]
    # A shell tells its background jobs to ignore Ctrl+C, and they pass that on.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=heed
    ) as batch:
        while batch.poll() is None and len(list(tmp_path.glob("out/*"))) < 5:
            time.sleep(0.02)
        os.killpg(batch.pid, stop)
        so_far = len(list(tmp_path.glob("out/*")))
        assert b"Traceback" not in batch.communicate()[1] and batch.returncode == 130
    left = list((tmp_path / "out").iterdir())
    # Each worker would go on to the end of its lots, if it did not heed the signal.
    assert 4 <= len(left) < so_far + 10 * cores() and all(
        path.suffix == ".xlsx" and zipfile.ZipFile(path).testzip() is None for path in left
    )


def test_a_bad_row_changes_no_other(cli, tmp_path):
    (tmp_path / "t.csv").write_text(
        'study,a,n1,c,n2\nA,3,"5,000",1,9\nB,5,"1,20",3,9\nSmith, 1990,5,9,3,9\nC,1,2,1,2\nTotal,4,5002,2,11\n'
    )
    rows = cli("batch", "t.csv", *COLUMNS, "--summary-only", "--json").json
    assert [row["treatment_trials"] for row in rows] == [5000, None, None, 2] and "more cells" in rows[2]["error"]


@pytest.mark.parametrize(
    ("options", "words"), [({"levle": 0.9}, "did you mean"), ({"treatment": "1/2"}, "from the table")]
)
def test_bad_options(options, words):
    with pytest.raises(fs.InputError, match=words):
        fs.analyse_many(pd.DataFrame([(1, 2, 3, 4)], columns=COUNTS), **options)


def test_several_cores_give_the_same_files(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("fourslices.batch.run.WORKBOOKS_AT_ONCE", 2)
    pd.DataFrame([(at, 90, 5, 50) for at in range(8)], columns=COUNTS).to_csv(tmp_path / "t.csv")
    one, two = (cli("batch", "t.csv", "--jobs", jobs, "-o", jobs, "--json").json for jobs in (1, 2))
    assert one == two and (tmp_path / "1" / "line 7.xlsx").read_bytes() == (tmp_path / "2" / "line 7.xlsx").read_bytes()


@pytest.mark.parametrize("options", [{}, {"prior_equal": 0.3, "level": 0.8}, {"grid": "0.1:0.9:0.1"}, {"next": 3}])
def test_many_at_once_equal_one_at_a_time(options):
    chance = random.Random(4)
    frame = pd.DataFrame(
        [(*awkward_counts(chance), *awkward_counts(chance)) for _ in range(60)], range(70, 130), COUNTS
    )
    frame.loc[130] = 3, 2, 1, 1
    many = fs.analyse_many(frame, **options)
    assert many.index.equals(frame.index) and "cannot exceed" in many.loc[130, "error"]
    for label, (s1, n1, s2, n2) in frame.iloc[:-1:3].iterrows():
        single = result(f"{s1}/{n1}", f"{s2}/{n2}", **options).summary.dropna()
        assert many.loc[label, single.index].to_dict() == pytest.approx(single.to_dict())


def batch(cli, tmp_path, text, *more):
    (tmp_path / "t.csv").write_text(text.replace("|", "\n").replace("COUNTS", ",".join(COUNTS)))
    return cli("batch", "t.csv", "--json", "-o", "out", *more)


@pytest.mark.parametrize("options", ["", "--grid 0:1:0.1", "--threshold 0.05 --prior-equal 0.5", "--effect-prior 0,1"])
def test_the_index_gives_each_workbooks_own_answer(options, cli, tmp_path):
    (given,) = batch(cli, tmp_path, "study,COUNTS,lower_is_better|A,5,20,3,20,yes", *options.split()).json
    assert given["leads"] == ("grid" if "--grid" in options else "continuous")
    own = Stored(tmp_path / "out" / "A.xlsx")
    index = openpyxl.load_workbook(tmp_path / "out" / "index.xlsx")
    row = {heading.value: cell.value for heading, cell in zip(index["Index"][4], index["Index"][5], strict=True)}
    figures = [own(f"answer_{key}") for key in ("probability", "estimate", "low", "high")]
    headings = "Probability of the claim", "Mean difference", "Difference: low end", "Difference: high end"
    assert [row[heading] for heading in headings] == pytest.approx(figures)
    assert (row["Answer"], row["Figures from"]) == (own("answer"), own("answer_from"))
    assert [cell.value for cell in index["Forest plot"][6][2:5]] == pytest.approx(figures[1:])
    assert any("Bayes factor" in heading for heading in row) == ("--prior-equal" in options)
    assert "Left of zero, the treatment is better" in index["Forest plot"]["B4"].value


@pytest.mark.parametrize(
    ("options", "words"),
    [("--seed 2", "--draws"), ("--draws 10 --summary-only", "--draws"), ("--counts 1/2", "--counts")],
)
def test_an_option_that_a_batch_would_ignore_is_refused(options, words, cli, tmp_path):
    run = batch(cli, tmp_path, "COUNTS|5,20,3,20", *options.split())
    assert run.status == 2 and words in run.err


def test_a_rerun_names_stale_workbooks_and_deletes_none(cli, tmp_path):
    assert "not of this run" not in batch(cli, tmp_path, "study,COUNTS|A,1,2,1,2|B & b,1,3,1,2|D,1,5,1,2").err
    cli("build", "-o", "out/mine.xlsx")
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    run = batch(cli, tmp_path, "study,COUNTS|A,2,2,1,2|D,9,5,1,2")
    assert "as they are: 'B & b.xlsx', 'D.xlsx', 'mine.xlsx'." in run.err
    changed = {name for name, data in before.items() if (tmp_path / "out" / name).read_bytes() != data}
    assert changed == {"A.xlsx", "index.xlsx"}


def test_a_setting_of_the_opposite_sense_is_not_offered(cli, tmp_path):
    said = batch(cli, tmp_path, "COUNTS,higher_is_better|5,20,3,20,no").err
    assert "lower_is_better=none" in said and "=higher_is_better" not in said


def test_settings_are_used_asked_about_or_named_as_unused(cli, tmp_path):
    text = "study,COUNTS,margin,confidence level,dose level|A,5,20,3,20,0.01,95%,high"
    assert '--columns "level=confidence level"' in batch(cli, tmp_path, text).err
    for header, level in (("confidence level", 0.95), ("none", 0.9)):
        run = batch(cli, tmp_path, text, "--summary-only", "--columns", f"level={header}")
        assert (run.json[0]["level"], run.json[0]["margin"]) == (level, 0.01) and "'dose level'." in run.err


@pytest.mark.parametrize(
    "text",
    [
        "name,COUNTS|A,1,10,2,10|B,3,20,2,20|Pooled (fixed),4,30,4,30",
        "study,arm,events,n|A,placebo,2,10|B,drug,3,20|A,drug,1,10|B,placebo,2,20|B,Total,5,40",
        "study,successes,trials|A,1,10|B,3,20",
    ],
)
def test_only_the_studies_are_taken(text, cli, tmp_path):
    run = batch(cli, tmp_path, text, "--summary-only")
    counts = [(row["study"], row["treatment_successes"] or row["successes"]) for row in run.json]
    assert run.status == 0 and counts == [("A", 1), ("B", 3)]


def test_a_bad_row_far_down_refuses_only_itself(tmp_path):
    rows = [";".join(COUNTS), *["1;2;1;2"] * 2500, "1;2;1;2;x;y;z", "14,000;15,000;1;2", "1;2;1;2"]
    (tmp_path / "t.csv").write_text("\n".join(rows))
    comparisons = read_comparisons(tmp_path / "t.csv", {}, Reading()).comparisons
    assert [each.lines for each in comparisons if each.refusal] == [(2502,), (2503,)] and len(comparisons) == 2503


def test_running_totals_are_remarked(cli, tmp_path):
    for last, is_remarked in (("9,30,7,30", True), ("4,30,7,30", False)):
        run = batch(cli, tmp_path, f"COUNTS|2,10,1,10|5,20,4,20|{last}", "--summary-only")
        assert ("running totals" in run.err) == is_remarked


def test_a_frame_keeps_its_columns_and_index():
    frame = pd.DataFrame(
        {"hits": [3, None, 5], "trials": [9, None, 9], "answer": list("abc")}, pd.Index([7, 7, 2], name="at")
    )
    many = fs.analyse_many(frame, columns={"successes": "hits", "group": "none"})
    assert many.index.equals(frame.index) and many.index.name == "at" and many.columns.is_unique
    assert many["answer_given"].tolist() == list("abc") and many["hits"].equals(frame["hits"])
    assert many["continuous_mean"].tolist() == pytest.approx([4 / 11, float("nan"), 6 / 11], nan_ok=True)
    long = pd.DataFrame(
        {"study": list("AABB"), "year": [1, 1, 2, 2], "arm": ["new", "control"] * 2, "events": range(4), "n": 9}
    )
    many = fs.analyse_many(long)
    assert many[["year", "treatment_successes", "control_successes"]].to_numpy().tolist() == [[1, 0, 1], [2, 2, 3]]


@pytest.mark.parametrize(("rows", "counts"), [("sum", [4, 30, 6, 30]), ("last", [3, 20, 4, 20])])
def test_a_group_of_several_rows(rows, counts, cli, tmp_path):
    text = "study,group,successes,trials|A,new,1,10|A,control,2,10|A,new,3,20|A,control,4,20"
    asked = batch(cli, tmp_path, text, "--summary-only")
    assert asked.status and "--rows" in asked.err
    (row,) = batch(cli, tmp_path, text, "--summary-only", "--rows", rows).json
    assert [row[key] for key in COUNTS] == counts


@pytest.mark.parametrize("options", ["", "--draws 200", "--prior-equal 0.5", "--effect-prior 0,1", "--grid 0:1:0.25"])
def test_each_workbook_holds_what_a_build_of_its_row_would(options, cli, tmp_path):
    rows = {"a": (3, 9, 4, 11), "b": (5, 12, 2, 10), "c": (140, 900, 171, 880), "d": (6, 13, 6, 14)}
    lines = [",".join(map(str, (name, *counts))) for name, counts in rows.items()]
    header = "study,treatment_successes,treatment_trials,control_successes,control_trials"
    (tmp_path / "t.csv").write_text("\n".join([header, *lines]))
    assert cli("batch", "t.csv", "-o", "out", *options.split()).status == 0
    for name in "bc":
        assert cli("build", f"out/{name}.xlsx", "-o", f"{name}.xlsx").status == 0
        ours, built = (read_spreadsheet(folder / f"{name}.xlsx").sheets for folder in (tmp_path / "out", tmp_path))
        assert ours.keys() == built.keys()
        for sheet in ours:
            found, expected = (
                [cell.value for row in each[sheet].values() for cell in row.values()] for each in (ours, built)
            )
            assert found == [pytest.approx(each, 1e-7, 1e-10) if isinstance(each, float) else each for each in expected]
        assert Stored(tmp_path / "out" / f"{name}.xlsx")("treatment_successes") == rows[name][0]
