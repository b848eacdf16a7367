"""What each result is said to compute, and what confirms that."""

import pytest
from support.gallery import BODY, C, T, build, column_table, grids, listed

import fourslices as fs

BOTH = {"treatment": "13/20", "control": "6/18"}
HIGHER = f"=SUMPRODUCT(({T}>{C})*{BODY})"


def audited(folder, label, formula, *layers, **options):
    path = build(folder / "a.xlsx", grids(), listed("J", "K", 2, (label, formula)), *layers)
    audit = fs.audit(path, **(options or BOTH))
    return audit, next(each for each in audit.readings if each.cells == "K2")


@pytest.mark.parametrize(
    ("formula", "computes"),
    [
        (HIGHER, "P(Drug > Placebo)"),
        (HIGHER.replace(">", ">="), "P(Drug ≥ Placebo)"),
        (f"=ROUND(100*{HIGHER[1:]},1)", "100 × P(Drug > Placebo)"),
        (HIGHER.replace(BODY, "$B$8:$F$12"), "P(Drug > Placebo), in Sheet1!B8:F12, which is not a posterior"),
        (f"=SUMPRODUCT(({T}-{C}>0.3)*{BODY})", "P(Drug - Placebo ≥ 0.4)"),
        ("=SUM(C32:E36)", "P(0.3 ≤ Placebo ≤ 0.7)"),
        ("=SUM(B35:C36)", "P(0.7 ≤ Drug ≤ 0.9 and 0.1 ≤ Placebo ≤ 0.3)"),
        ("=SUM(B33,B34:C34,B35:C35,B36:E36,F36)", "P(Drug > Placebo), but it leaves out D35 and also adds F36"),
        (f"={HIGHER[1:]}/(1-{HIGHER[1:]})", "the odds of (Drug > Placebo)"),
        (f"=250*SUMPRODUCT(({C}-{T})*{BODY})", "250 × the mean of Placebo - Drug"),
        (f"=SQRT(SUMPRODUCT({T}^2*{BODY})-SUMPRODUCT({T}*{BODY})^2)", "the standard deviation of Drug"),
        (f"=SUMPRODUCT({C}*({BODY}=MAX({BODY})))", "the likeliest model's value of Placebo"),
        (f"=SUM({BODY})", "the total"),
        ("=BETAINV(0.05,B2+1,B4+1)", "=BETAINV(0.05,B2+1,B4+1), from beta(14, 8)"),
        ("=B2/B3", "=B2/B3, which reads no known slice"),
        (0.91, "nothing: it is typed"),
        (f"=SUMPRODUCT(SIN({T})*{BODY})", None),
        (f"=ZORP({BODY})", None),
    ],
)
def test_a_result_is_described_in_the_sheets_own_names(formula, computes, tmp_path):
    audit, reading = audited(tmp_path, "Zorp", formula)
    assert (reading.label, reading.computes, reading.confirmed) == ("Zorp", computes, False)
    assert audit.verdict == "partly checked" and audit.calculation == "proved"


def test_workings_and_arithmetic_on_results_are_described(tmp_path):
    cells = {"F6:F16": "=A6*E6", "G6:G16": "=SUM(E$6:E6)", "J1": "=SUM(F6:F16)", "J2": "=1/J1"}
    cells["J3"] = '=INDEX(A6:A16,COUNTIF(G6:G16,"<0.9")+1)'
    audit = fs.audit(build(tmp_path / "a.xlsx", column_table(), cells), counts="7/12")
    assert {each.cells: each.computes for each in audit.unconfirmed} == {
        "J1": "the mean of p",
        "J2": "=1/[the mean of p]",
        "J3": "the 90% point of p",
        "F6:F16": "terms that add up to the mean of p",
        "G6:G16": "from P(p = 0.1) to P(p ≤ 0.8)",
    }


@pytest.mark.parametrize(
    ("label", "formula", "outcome"),
    [
        ("P(drug > placebo)", HIGHER, "confirmed"),
        ("Pr(pP < pD)", HIGHER, "confirmed"),
        ("P(drug - placebo >= 20%)", HIGHER, "confirmed"),
        ("Posterior mean of the drug", f"=SUMPRODUCT({T}*{BODY})", "confirmed"),
        ("P(drug > placebo) next year", HIGHER, "open"),
        ("P(this > that)", HIGHER, "open"),
        ("Prior mean of the drug", f"=SUMPRODUCT({T}*{BODY})", "open"),
        ("Chance that the placebo wins", HIGHER, "open"),
        ("P(placebo > drug)", HIGHER, "question"),
        ("P(this >= that)", HIGHER, "question"),
        ("Mean, placebo", f"=SUMPRODUCT({T}*{BODY})", "question"),
    ],
)
def test_a_label_confirms_or_asks_and_never_accuses(label, formula, outcome, tmp_path):
    audit, reading = audited(tmp_path, label, formula)
    assert not audit.faults and audit.passed == reading.confirmed == (outcome == "confirmed")
    assert [repr(label) in each.message and "expect" in each.message for each in audit.questions] == [True] * (
        outcome == "question"
    )


def test_no_label_confirms_which_of_two_posteriors_is_meant(tmp_path):
    cells = {"F6:F16": "=E6*BINOMDIST(2,9,A6,0)", "G6:G16": "=F6/SUM(F$6:F$16)", "I1": "Mean"}
    audit = fs.audit(
        build(tmp_path / "a.xlsx", column_table(), cells, {"J1": "=SUMPRODUCT(A6:A16,E6:E16)"}), counts="9/21"
    )
    assert [each.computes for each in audit.unconfirmed] == ["the mean of p, in the posterior Sheet1!E6:E16"]


@pytest.mark.parametrize(
    ("formula", "name", "verdict"),
    [
        (HIGHER, "p_higher", "passed"),
        (HIGHER, "p_lower", "faults"),
        (HIGHER.replace(">", ">="), "p_higher", "faults"),
        (0.5, "p_higher", "faults"),
        (f"=SUMPRODUCT({C}*{BODY})", "control_mean", "passed"),
        (f"=ZORP({BODY})", "p_higher", "partly checked"),
    ],
)
def test_a_claim_confirms_or_makes_a_fault(formula, name, verdict, tmp_path):
    audit, _ = audited(tmp_path, "P(placebo > drug)", formula, **BOTH, expect={"Sheet1!K2": name})
    assert (audit.verdict, audit.calculation) == (verdict, "proved")


def test_a_claim_of_a_side_needs_the_counts(tmp_path):
    audit, reading = audited(tmp_path, "Zorp", HIGHER, expect={"K2": "p_lower"})
    assert not audit.faults and not reading.confirmed and "give the counts" in str(audit)


@pytest.mark.parametrize(
    ("claim", "words"),
    [("K2", "a cell and a result's name"), ("Other!K2=p_higher", "Sheet1!B61"), ("K2=p_hihger", "p_higher")],
)
def test_a_bad_claim_is_refused(claim, words, cli, tmp_path):
    run = cli("audit", build(tmp_path / "a.xlsx", grids()), "--expect", claim)
    assert run.status == 2 and "--expect" in run.err and words in run.err


def test_the_readings_are_printed_as_a_table_and_as_json(cli, tmp_path):
    path = build(tmp_path / "a.xlsx", grids(), listed("J", "K", 2, ("Wins", HIGHER)))
    assert "? Sheet1!K2 Wins 0.909" in " ".join(cli("audit", path).out.split())
    assert cli("audit", path, "--json").json[0]["readings"][-1] == {
        "sheet": "Sheet1",
        "cells": "K2",
        "label": "Wins",
        "value": pytest.approx(0.909, abs=1e-3),
        "computes": "P(Drug > Placebo)",
        "confirmed": False,
    }
