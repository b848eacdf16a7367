"""Words never decide, a fault needs a witness, and what passes is right."""

import ast
import random
import re
import string
from dataclasses import replace

import openpyxl
import pytest
from support.figures import ROOT
from support.gallery import BODY, GALLERY, C, T, build, column_table, grids, listed
from support.layouts import LAYOUTS
from support.oddities import NOT_BINOMIAL, ONE_GROUP, TWO_GROUPS
from support.programs import libreoffice, some

import fourslices as fs
from fourslices.auditing.handmade import labels
from fourslices.study.group import GROUPS

HANDMADE = ROOT / "src" / "fourslices" / "auditing" / "handmade"
WITH_WORDS = {"labels", "readings", "judge"}
BOTH, ONE = {"treatment": "13/20", "control": "6/18"}, {"counts": "7/12"}
SLIPS = [(name, slip) for name, (_, slips) in (GALLERY | LAYOUTS).items() for slip in slips]


@pytest.mark.parametrize(
    "path", [each for each in HANDMADE.glob("*.py") if each.stem not in WITH_WORDS], ids=lambda path: path.stem
)
def test_the_proof_can_reach_no_word(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    assert not {node.module.rpartition(".")[2] for node in nodes if isinstance(node, ast.ImportFrom)} & WITH_WORDS
    # These are the ways to a cell's text. A proof may ask only whether a cell is text.
    assert not {node.attr for node in nodes if isinstance(node, ast.Attribute)} & {"value", "cell", "words"} - (
        {"words"} if path.stem in ("witnesses", "descriptions") else set()
    )


def test_only_a_recalculation_makes_a_fault():
    accusers = {path.stem for path in HANDMADE.glob("*.py") if re.search('"(wrong|fragile)"', path.read_text("utf-8"))}
    assert accusers == {"witnesses", "stored"}


def test_the_words_are_few_and_all_documented():
    kinds = {word for pair in labels.COUNTS for word in pair.values()}
    words = {*labels.STATISTICS, *labels.NEUTRAL, *GROUPS, *kinds}
    assert len(words) <= 40
    assert words <= set(re.findall(r"`(\w+)`", (ROOT / "docs" / "auditing.md").read_text("utf-8")))


def scrambled(source, target, seed):
    """Put every letter of every text through one cipher, so that texts which were equal still are."""
    cipher = "".join(random.Random(seed).sample(string.ascii_lowercase, 26))
    table = str.maketrans(string.ascii_letters, cipher + cipher.upper())
    workbook = openpyxl.load_workbook(source)
    for cell in (cell for sheet in workbook if not sheet.tables for row in sheet.rows for cell in row):
        if isinstance(cell.value, str) and cell.value.startswith("="):
            cell.value = re.sub(r'"[A-Z][a-z]*"', lambda found: found[0].translate(table), cell.value)
        elif isinstance(cell.value, str):
            cell.value = cell.value.translate(table)
    workbook.save(target)
    return target


@pytest.mark.parametrize(("name", "slip"), some(SLIPS, 6), ids=str)
def test_scrambled_words_give_the_same_faults(name, slip, tmp_path):
    layers = (GALLERY | LAYOUTS)[name][0], slip
    counts = list(fs.audit(build(tmp_path / "right.xlsx", layers[0])).inputs.values())
    keys = ("treatment", "control") if len(counts) == 4 else ("counts",)
    given = {key: f"{s}/{n}" for key, s, n in zip(keys, counts[::2], counts[1::2], strict=False)}
    path = build(tmp_path / "a.xlsx", *layers)
    plain, other = (fs.audit(each, **given) for each in (path, scrambled(path, tmp_path / "b.xlsx", name)))
    # A fault quotes its cell, whose formula may hold a scrambled word.
    assert [replace(each, found="") for each in other.faults] == [replace(each, found="") for each in plain.faults]
    assert (other.calculation, other.inputs) == (plain.calculation, plain.inputs)


@pytest.mark.parametrize("name", [*TWO_GROUPS, *ONE_GROUP])
def test_a_right_workbook_is_proved_whatever_its_oddity(name, tmp_path):
    path = build(tmp_path / "a.xlsx", (TWO_GROUPS | ONE_GROUP)[name])
    audit = fs.audit(path, **(BOTH if name in TWO_GROUPS else ONE))
    assert audit.calculation == "proved" and not audit.faults, str(audit)
    assert not fs.audit(path).faults


@pytest.mark.parametrize("name", NOT_BINOMIAL)
def test_a_likelihood_that_is_not_binomial_is_a_question(name, tmp_path):
    audit = fs.audit(build(tmp_path / "a.xlsx", NOT_BINOMIAL[name]), **ONE)
    assert not audit.faults and not audit.passed and audit.questions, str(audit)


PASSING = {
    "grids": (
        grids()
        | {"G32:G36": "=SUM(B32:F32)", "B37:F37": "=SUM(B32:B36)"}
        | listed(
            "J",
            "K",
            2,
            ("P(drug > placebo)", f"=SUMPRODUCT(({T}>{C})*{BODY})"),
            ("P(drug = placebo)", "=B32+C33+D34+E35+F36"),
            ("P(drug < placebo)", "=1-K2-K3"),
            ("Mean of drug", f"=SUMPRODUCT({T},G32:G36)"),
        ),
        BOTH,
    ),
    "a list": (
        column_table()
        | {"F6:F16": "=SUM(E$6:E6)"}
        | listed(
            "I",
            "J",
            5,
            ("Mean", "=SUMPRODUCT(A6:A16,E6:E16)"),
            ("P(θ > 0.5)", "=SUM(E12:E16)"),
            ("Variance", "=SUMPRODUCT(A6:A16^2,E6:E16)-J5^2"),
            ("Lower 90%", '=INDEX(A6:A16,COUNTIF(F6:F16,"<0.05")+1)'),
        ),
        ONE,
    ),
}


def mutations(formula, chance):
    """A value typed over a formula, its deletion, a moved reference, and another operator."""
    yield from (round(chance.uniform(0.01, 0.99), 3), None)
    for pattern, change in (
        (r"(?<=[A-Z$])\d+", lambda row: str(int(row) + 1)),
        (r"[A-Z](?=\$?\d)", lambda column: chr(ord(column) + 1)),
        (r"[-*/>+]", {"-": "+", "*": "+", "/": "*", ">": ">=", "+": "-"}.get),
    ):
        for spot in chance.sample(found := list(re.finditer(pattern, formula)), min(2, len(found))):
            yield formula[: spot.start()] + change(spot[0]) + formula[spot.end() :]


def shown(path):
    return {
        cell.coordinate: cell.value for row in openpyxl.load_workbook(path, data_only=True).active.rows for cell in row
    }


@pytest.mark.parametrize("name", PASSING)
def test_no_single_fault_that_changes_a_result_passes_and_no_repair_touches_another_cell(name, tmp_path, mutants=25):
    """LibreOffice says what is shown."""
    (layer, given), chance, planted = PASSING[name], random.Random(name), {}
    right = build(tmp_path / "right.xlsx", layer)
    formulas = {
        cell.coordinate: cell.value
        for row in openpyxl.load_workbook(right).active.rows
        for cell in row
        if cell.data_type == "f"
    }
    results = [at for at in formulas if at[0] in "JK"]
    for number in range(mutants):
        at = chance.choice(chance.choice([results, list(formulas), list(formulas)]))
        content = chance.choice(list(mutations(formulas[at], chance)))
        planted[build(tmp_path / f"{number}.xlsx", layer, {at: content})] = at, content
    right, *saved = libreoffice([right, *planted], tmp_path / "out")
    assert fs.audit(right, **given).passed
    before, changing = shown(right), 0
    for path, (at, content) in zip(saved, planted.values(), strict=True):
        audit, after = fs.audit(path, **given), shown(path)
        assert {each.cells for each in audit.faults} <= {at}, (at, content, str(audit))
        # An emptied cell shows no result.
        if any(after.get(each) not in (None, pytest.approx(before[each], rel=1e-6)) for each in results):
            changing += 1
            assert not audit.passed, (at, content)
    assert changing > mutants / 3
