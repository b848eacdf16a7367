import os
import re
import subprocess
import sys

import openpyxl
import pytest
from support.figures import one, published_study, study
from support.programs import retype

import fourslices as fs
from fourslices.cli.app import app
from fourslices.cli.guard import GuardedCommand
from fourslices.data.study_file import study_text, template_names
from fourslices.study.options import with_options

COUNTS = ["--treatment", "14/15", "--control", "2/15"]
STUDY = "[treatment]\nsuccesses = 14\ntrials = 15\n[control]\nsuccesses = 2\nfailures = 13\n"


def test_files_are_named_after_the_study_or_the_counts(cli, tmp_path):
    assert [cli("build", *arguments).status for arguments in ([], COUNTS, ["topic21", "--control", "9/20"])] == [
        0,
        0,
        0,
    ]
    assert sorted(path.name for path in (tmp_path / "output").iterdir()) == [
        "14of15-vs-2of15.xlsx",
        "15of20-vs-9of20.xlsx",
        "chapter8.xlsx",
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--treatment 16/15 --control 2/15", "cannot exceed"),
        ("--treatment 1.5/15 --control 2/15", "'1.5'"),
        ("--treatment=-1/15 --control 2/15", "'-1'"),
        ("--treatment many/15 --control 2/15", "'many'"),
        ("--treatment 1.000/2.000 --control 2/15", "could mean"),
        ("--treatment 1/1000000001 --control 2/15", "1,000,000,000"),
        ("--treatment 14/15", "control has no counts"),
        ("--grid 0:1.5:0.1", "stop is 1.5"),
        ("--grid 0:1", "START:STOP:STEP"),
        ("--grid 0:1:0", "step is 0"),
        ("--grid 0:1:0.3", "do not land"),
        ("--grid 0:1:0.001", "limit is 501"),
        ("--grid 0:1:1", "impossible"),
        ("--points 502", "501"),
        ("--level 90", "90%"),
        ("--level 100%", "strictly between"),
        ("--level 0.95%", "95%"),
        ("--seed 3", "--draws"),
        ("--treatment 10/15", "--counts"),
        ("--counts 1/2 --margin 0.1", "two proportions"),
        ("--counts 1/2 --grid 0.1,0.2,0.4 --prior-weights 1,2", "2 prior weights and 3"),
        ("--prior 50%=0.5,90%=0.3", "no beta fits"),
        ("--prior 49%=0.001,51%=0.999", "no usable beta"),
        ("--prior tilt=2", "two beta shapes"),
        ("--discount 0.5", "--prior-from"),
        ("--plain --treatment 520/1000 --control 480/1000", "Use the full workbook"),
        ("topic21 chapter8", "too many"),
        ("--level nan", "'nan'"),
        ("--draws 20001", "20,000"),
        ("--treatment-prior 0,1", "treatment prior"),
        ("--prior-equal 1", "prior_equal"),
        ("--title a\x07b", "cannot hold"),
        ("--layout wide", "stacked"),
        ("--success yes", "--data"),
        ("topic12", "topic21"),
        ("absent.toml", "not found"),
        ("-o a.csv", ".xlsx"),
    ],
)
def test_bad_input_gets_status_2_a_reason_and_no_file(cli, tmp_path, arguments, words):
    run = cli("build", *arguments.split(" "))
    assert (run.status, run.out) == (2, "") and words in run.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("levle = 0.9\n" + STUDY, "did you mean 'level'"),
        (STUDY + "level = 0.9\n", "above the first"),
        ("format = 3\n" + STUDY, "Upgrade"),
        (STUDY + "trials = 16\n", "make them agree"),
        (STUDY.replace("14", "true"), "give a number"),
        ("title = “A”\n" + STUDY, "straight quotes"),
        ("title = 'A'", "no counts"),
    ],
)
def test_bad_study_files(cli, tmp_path, text, words):
    (tmp_path / "s.toml").write_text(text, "utf-8")
    run = cli("show", "s.toml")
    assert run.status == 2 and words in run.err and "s.toml" in run.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_study_files_as_notepad_saves_them(tmp_path, encoding):
    (tmp_path / "s.toml").write_text('title = "Café Zürich"\nlevel = "95%"\n' + STUDY, encoding, newline="\r\n")
    assert fs.load_study(tmp_path / "s.toml") == study(title="Café Zürich", level=0.95)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_study_file_in_another_encoding_is_told_the_fix(tmp_path, encoding):
    (tmp_path / "s.toml").write_text('title = "Café Zürich"\n' + STUDY, encoding)
    with pytest.raises(fs.InputError, match="as UTF-8"):
        fs.load_study(tmp_path / "s.toml")


def test_study_files_hold_everything(tmp_path):
    for each in [
        *map(fs.load_study, template_names()),
        published_study("minitab_table_prior"),
        study(points=31, control_prior="2,3"),
        study(grid="0.1,0.3,0.7", prior_weights="1,2,1", outcome="sales", ratio_threshold=1.1),
        study(prior_from=study("3/4", "1/4"), discount=0.5, introduction="Two\nlines", question=[{"text": "Why?"}]),
        one(grid="0.1,0.3,0.7", prior_weights="1,2,1"),
        with_options(None, {"group": ["A=1/9", "B=2/9", "C=3/9"], "treatment_label": "C", "prior": "2,2"}),
    ]:
        (tmp_path / "s.toml").write_text(study_text(each), "utf-8")
        assert fs.load_study(tmp_path / "s.toml") == each


def test_new_writes_a_study_and_keeps_an_edited_one(cli, tmp_path):
    assert cli("new", "s.toml", "topic21", "--level", "95%").status == 0
    assert cli("show", "s.toml", "--json").json["level"] == 0.95
    assert cli("new", "s.toml").status == 2
    assert cli("new", "s.toml", "--force").status == 0


def test_a_retyped_workbook_is_a_study(cli, chapter8, tmp_path):
    retype(chapter8, tmp_path / "a.xlsx", treatment_successes=9, control_label="Old", control_grid_step=0.05)
    shown = cli("show", "a.xlsx", "--json").json
    assert (shown["treatment_successes"], shown["control_label"], shown["control_grid"][1]) == (9, "Old", 0.05)
    retype(chapter8, tmp_path / "b.xlsx", treatment_successes="nine")
    place = openpyxl.load_workbook(chapter8).defined_names["treatment_successes"].value
    assert re.sub("[$']", "", place) in cli("show", "b.xlsx").err


def test_only_untouched_files_are_replaced_unasked(cli, tmp_path):
    path = tmp_path / "a.xlsx"
    assert [cli("build", "-o", path, *more).status for more in ([], ["topic21"])] == [0, 0]
    openpyxl.load_workbook(path).save(path)
    edited = path.read_bytes()
    assert "--force" in cli("build", "-o", path).err
    (tmp_path / "~$a.xlsx").touch()
    assert "open in Excel" in cli("build", "-o", path, "--force").err
    assert path.read_bytes() == edited
    (tmp_path / "~$a.xlsx").unlink()
    assert cli("build", "-o", path, "--force").status == 0


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("fsync", OSError(28, "No space left on device")),
        ("replace", PermissionError(13, "Denied")),
        ("fsync", KeyboardInterrupt()),
    ],
)
def test_a_failed_write_leaves_what_was_there(cli, tmp_path, monkeypatch, step, error):
    def fail(*_):
        raise error

    cli("build", "-o", "a.xlsx")
    before = (tmp_path / "a.xlsx").read_bytes()
    monkeypatch.setattr(os, step, fail)
    assert cli("build", "topic21", "-o", "a.xlsx").status != 0
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_console_that_is_not_utf8():
    command = [sys.executable, "-m", "fourslices", "show", "--title", "[bold]試験[/]"]
    run = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp437"}, check=True)
    assert b"[bold]??[/]" in run.stdout and b"0.292" in run.stdout


@pytest.mark.parametrize(("command", "unused"), [("--help", "numpy"), ("build", "pandas"), ("show", "openpyxl")])
def test_a_command_loads_only_what_it_uses(command, unused, tmp_path):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fourslices", command], capture_output=True, cwd=tmp_path, check=True
    )
    assert f" {unused}\n".encode() not in run.stderr.replace(b"\r", b"")


@pytest.mark.parametrize(
    "arguments", [["14/15", "2/15"], ["10/15"], ["ab-test"], ["topic21", "--treatment-label", "W" * 60]]
)
def test_show_gives_the_answer_first_within_80_columns(cli, monkeypatch, arguments):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli("show", *arguments).out.splitlines()
    assert max(map(len, lines)) < 80
    assert "".join("".join(lines).split()).startswith("".join(cli("show", *arguments, "--json").json["answer"].split()))


def test_a_beta_prior_replaces_a_studys_prior_on_the_effect():
    assert fs.analyse("great", prior="1,1").study.effect_prior is None
    assert fs.analyse("great", prior="2,2", baseline_prior="beta").study.effect_prior is not None


def test_help_groups_the_options_by_topic(cli):
    text = cli("build", "--help").out
    assert text.index("--plain") < text.index("Counts:") < text.index("Priors:") < text.index("--prior-equal")
    assert text.count("[STUDY]") == 1


@pytest.mark.parametrize("name", app.commands)
def test_each_command_has_its_own_help(cli, name):
    examples = re.findall(r"^  fourslices (\w+)", cli(name, "--help").out, re.M)
    assert set(examples) == {name}


def test_version(cli):
    assert cli("--version").out == f"fourslices {fs.__version__}\n"


def test_every_command_is_guarded():
    assert [name for name, command in app.commands.items() if not isinstance(command, GuardedCommand)] == []
