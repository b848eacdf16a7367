"""Every kind of workbook that we write keeps to our rules for Excel, and to the Open XML schema."""

import re

import pytest
from click.testing import CliRunner
from support.figures import ROOT
from support.fit_for_excel import assert_fit_for_excel, validator_errors
from support.programs import parts_of, save_parts, some

from fourslices.cli.app import app

STUDIES = ROOT / "tests" / "stored" / "format2"
DESIGNS = sorted(path.stem for path in STUDIES.glob("*.toml"))
TABLES = {
    "two.csv": "study,treatment_successes,treatment_trials,control_successes,control_trials\n"
    "=a\x02 & b,1,2,3,4\nrefused,5,2,3,4\nc,5,9,3,9\n",
    "one.csv": "study,successes,trials\na,1,2\nb,3,9\n",
}
# The commands that write each kind, and the file that they leave.
KINDS = {
    **{name: ([f"build {name}.toml -o a.xlsx"], "a.xlsx") for name in DESIGNS},
    **{
        f"{name} --plain": ([f"build {name}.toml --plain -o a.xlsx"], "a.xlsx")
        for name in ("plain", "plain-testing", "table", "one-weights", "one-testing")
    },
    "stacked layout": (["build chapter8 --layout stacked -o a.xlsx"], "a.xlsx"),
    "great": (["build great -o a.xlsx"], "a.xlsx"),
    "plan": (["plan --treatment-rate 2.4% --control-rate 2% -o a.xlsx"], "a.xlsx"),
    "index": (["batch two.csv -o b"], "b/index.xlsx"),
    "index of proportions": (["batch one.csv --summary-only -o b"], "b/index.xlsx"),
    "student's book": (["exercise testing-prior -o e"], "e/exercise.xlsx"),
    "student's book of one proportion": (["exercise one-weights.toml -o e"], "e/exercise.xlsx"),
    "key": (["exercise by-hand -o e"], "e/key/worked.xlsx"),
    "mark sheet": (["exercise by-hand -o e", "mark e e/exercise.xlsx two.csv -o m.xlsx"], "m.xlsx"),
    "audit report": (["build by-hand -o a.xlsx", "audit a.xlsx --treatment 1/2 --control 1/9 -o r.xlsx"], "r.xlsx"),
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Give the path of a workbook of one kind, which is written once."""
    folders = {}

    def path_of(kind):
        commands, name = KINDS[kind]
        if kind not in folders:
            folders[kind] = folder = tmp_path_factory.mktemp("kind")
            for study in STUDIES.glob("*.toml"):
                (folder / study.name).write_bytes(study.read_bytes())
            for table, text in TABLES.items():
                (folder / table).write_text(text)
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(folder)
                for command in commands:
                    CliRunner().invoke(app, command.split(), catch_exceptions=False)
        return folders[kind] / name

    return path_of


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_that_excel_rejects(kind, written):
    assert_fit_for_excel(written(kind))


@pytest.mark.parametrize("kind", some(KINDS, 4))
def test_the_open_xml_validator_accepts_it(kind, written):
    assert validator_errors(written(kind)) == []


@pytest.mark.parametrize(
    ("check", "old", "new"),
    [
        ("rules", rb"<f>SUM\(", b"<f>OFFSET("),
        ("rules", rb"<f>SUM\(", b'<f>"0.5"+SUM('),
        ("rules", rb"<f>SUM\(", b"<f>SUMPRODUCT(ABS(A1:A2))+SUM("),
        ("rules", rb"<f>SUM\(", b"<f>SUM(2*"),
        ("rules", rb"(?<=</f><v>)0\.\d+", b"1e-320"),
        ("validator", rb"<sheetData>", b"<sheetData><cell/>"),
    ],
)
def test_the_checks_see_a_fault(check, old, new, written, tmp_path):
    parts = {name: re.sub(old, new, data) for name, data in parts_of(written("plain --plain")).items()}
    spoiled = save_parts(parts, tmp_path / "a.xlsx")
    if check == "validator":
        assert validator_errors(spoiled)
    else:
        with pytest.raises(AssertionError):
            assert_fit_for_excel(spoiled)
