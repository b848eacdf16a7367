"""Nothing given is lost, spreadsheets of every kind are read sparsely, and errors suit their caller."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest.mock import Mock

import openpyxl
import pandas as pd
import pytest

import fourslices as fs
from fourslices.cli import guard
from fourslices.files.others import in_a1, read_any
from fourslices.files.spreadsheet import Cell, ErrorValue
from fourslices.files.writing import write_file


def ods(path, rows, names=""):
    spaces = " ".join(
        f'xmlns:{part}="urn:oasis:names:tc:opendocument:xmlns:{part}:1.0"' for part in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces} xmlns:c="urn:org:documentfoundation:names:experimental:calc:xmlns:'
            f'calcext:1.0"><office:body><office:spreadsheet><table:table table:name="My data">{rows}</table:table>'
            f"<table:named-expressions>{names}</table:named-expressions></office:spreadsheet></office:body>"
            "</office:document-content>",
        )
    return path


def row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def cell(text="", times=1, more=""):
    return (
        f'<table:table-cell table:number-columns-repeated="{times}" {more}><text:p>{text}</text:p></table:table-cell>'
    )


def test_an_ods_file_costs_only_its_filled_cells(tmp_path):
    two = cell("2.0", 2, 'office:value-type="float" office:value="2" table:formula="of:=SUM([.A2];1)"')
    rows = row(two, cell("#N/A", 1, 'c:value-type="error"')) + row(cell("", 16384), times=1_048_574)
    named = """<table:named-range table:name="Both" table:cell-range-address="$'My data'.$A$1:.$B$1"/>"""
    book = read_any(ods(tmp_path / "a.ods", rows + row(cell("", 16383), cell('a<text:s text:c="2"/>b')), named))
    assert book.sheets["My data"] == {
        1: {1: Cell(2.0, "SUM(A2,1)"), 2: Cell(2.0, "SUM(A2,1)"), 3: Cell("#N/A")},
        1_048_576: {16384: Cell("a  b")},
    }
    assert isinstance(book.cell("My data", 1, 3).value, ErrorValue)
    assert book.names == {"both": "'My data'!$A$1:$B$1"}
    with pytest.raises(fs.InputError, match="filled cells, which is the limit"):
        read_any(ods(tmp_path / "b.ods", row(cell("x", 16384), times=1_048_576)))


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("of:=SUM([$Data.A1:.A3];[.$B$2])", "SUM(Data!A1:A3,$B$2)"),
        ("of:=[$'It''s 1.a'.A1:$'It''s 1.a'.B2]", "'It''s 1.a'!A1:B2"),
        ('of:=IF([.A1]="a;[b]";2;#DIV/0!)', 'IF(A1="a;[b]",2,#DIV/0!)'),
        ("of:=COM.MICROSOFT.BETA.DIST([.A:.A]![.$3:.$3];[.#REF!])", "_xlfn.BETA.DIST(A:A $3:$3,#REF!)"),
        ("of:=['file:///a.ods'#$Sheet1.A1]", "[1]Sheet1!A1"),
    ],
)
def test_open_formula_in_excels_spelling(theirs, ours):
    assert in_a1(theirs) == ours


@pytest.mark.parametrize(
    "line",
    [
        "audit t.xlsx -o t.xlsx",
        "audit . -o t.xlsx",
        "audit t.xlsx -o link.xlsx",
        "build t.xlsx -o sub/../t.xlsx",
        "new s.toml s.toml --level 0.8",
        "audit t.xlsx --repair t.xlsx",
        "build tabled.toml -o weights.xlsx",
        "new s.toml later.toml",
    ],
)
def test_a_file_given_is_never_replaced(line, cli, tmp_path):
    cli("build", "-o", "t.xlsx")
    cli("new", "s.toml")
    counts = 'treatment = "1/3"\ncontrol = "2/3"\n'
    (tmp_path / "later.toml").write_text(f'{counts}prior_from = "s.toml"')
    (tmp_path / "tabled.toml").write_text(f'{counts}prior_table = "weights.xlsx"')
    pd.DataFrame([[1, 2], [3, 4]], [0.2, 0.4], [0.2, 0.4]).to_excel(tmp_path / "weights.xlsx")
    (tmp_path / "sub").mkdir()
    os.link(tmp_path / "t.xlsx", tmp_path / "link.xlsx")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    run = cli(*line.split(), "--force")
    assert run.status == 2 and "given to be read" in run.err
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before
    assert cli("build", "-o", "t.xlsx").status == 0


def test_a_batch_does_not_replace_its_own_table(cli, tmp_path):
    frame = pd.DataFrame({"study": [*map(str, range(3)), "t"], "successes": 1, "trials": 2})
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    before = (tmp_path / "t.xlsx").read_bytes()
    run = cli("batch", "t.xlsx", "-o", ".", "--force")
    assert run.status == 1 and "given to be read" in run.err and (tmp_path / "t.xlsx").read_bytes() == before


def test_lock_files_are_skipped(cli, tmp_path):
    cli("build", "-o", "t.xlsx")
    (tmp_path / "~$t.xlsx").write_bytes(b"\x05Owner")
    assert len(cli("audit", "~$t.xlsx", "t.xlsx", "--json").json) == 1
    assert "lock file" in cli("audit", "~$t.xlsx").err


def test_patterns_are_expanded_for_windows(tmp_path):
    files = [tmp_path / name for name in ("a.xlsx", "b[1].xlsx")]
    for path in files:
        path.touch()
    given = [tmp_path / "*.xlsx", files[1], tmp_path / "*.ods"]
    assert list(guard.expanded(given)) == [*files, files[1], given[2]]


def test_a_python_caller_is_told_pythons_argument(cli, tmp_path):
    (tmp_path / "a.xlsx").write_text("Someone's work")
    assert "with --force." in cli("build", "-o", "a.xlsx").err
    with pytest.raises(fs.InputError, match=r"Choose another name, or replace it with force=True\."):
        fs.analyse("by-hand").to_excel("a.xlsx")


def test_a_mark_sheet_may_lie_among_the_returned_work(cli, tmp_path):
    cli("exercise", "by-hand", "-o", "e")
    (tmp_path / "ret").mkdir()
    openpyxl.load_workbook(tmp_path / "e" / "exercise.xlsx").save(tmp_path / "ret" / "Ann.xlsx")
    before = (tmp_path / "ret" / "Ann.xlsx").read_bytes()
    first, second = (cli("mark", "e", "ret", "-o", "ret/marks.xlsx", "--json") for _ in range(2))
    assert (first.status, second.status) == (0, 0) and first.json == second.json
    assert "given to be read" in cli("mark", "e", "ret", "-o", "ret/Ann.xlsx", "--force").err
    assert (tmp_path / "ret" / "Ann.xlsx").read_bytes() == before
    (tmp_path / "ret" / "Blank.xlsx").write_bytes((tmp_path / "e" / "exercise.xlsx").read_bytes())
    assert "given to be read" in cli("mark", "e", "ret", "-o", "ret/Blank.xlsx", "--force").err


@pytest.mark.parametrize("line", ["build -o a.xlsx", "handout -o a.html", "new a.toml"])
def test_a_read_only_file_is_not_replaced(line, cli, tmp_path):
    cli(*line.split(), "by-hand")
    (path,) = tmp_path.iterdir()
    before = path.read_bytes()
    path.chmod(0o444)
    run = cli(*line.split(), "topic21", "--force")
    assert run.status == 2 and f"{path.name} is read-only" in run.err and path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "lock"),
    [
        ("chapter8.docx", "~$apter8.docx"),
        ("handout.docx", "~$andout.docx"),
        ("week8.docx", "~$week8.docx"),
        ("chapter8.xlsx", "~$chapter8.xlsx"),
        ("chapter8.docx", ".~lock.chapter8.docx#"),
    ],
)
def test_an_open_document_is_not_replaced(name, lock, tmp_path):
    (tmp_path / name).write_bytes(b"old")
    (tmp_path / lock).touch()
    with pytest.raises(fs.InputError, match=f"is open in .* delete {re.escape(lock)}"):
        write_file(tmp_path / name, b"new", force=True, untouched=Path.exists)


def test_ctrl_c_has_a_status_of_its_own(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", Mock(side_effect=KeyboardInterrupt))
    assert cli("build", "by-hand", "-o", "a.xlsx").status == 130 and not list(tmp_path.iterdir())


def test_a_pipe_gets_utf8(tmp_path):
    # This makes Python on Linux take the encoding from the locale, as it does on Windows.
    local = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    (tmp_path / "s.toml").write_text('title = "Łódź, Zoë"\ncounts = "1/2"', "utf-8")
    command = [sys.executable, "-m", "fourslices", "show", tmp_path / "s.toml"]
    assert "Łódź, Zoë".encode() in subprocess.check_output(command, env=os.environ | local)


def test_a_spreadsheet_is_read_as_what_it_is_whatever_its_name(chapter8, tmp_path):
    assert read_any(ods(tmp_path / "a.xlsx", row(cell("x")))).sheets == {"My data": {1: {1: Cell("x")}}}
    (tmp_path / "b.xls").write_bytes(chapter8.read_bytes())
    assert fs.audit(tmp_path / "b.xls").passed
