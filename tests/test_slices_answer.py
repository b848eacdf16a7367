"""The answer is read from the slices, the curves check it, and every sheet speaks of one claim."""

import random
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from openpyxl.formula import Tokenizer
from scipy import stats
from support import exact
from support.endings import sum_over_endings
from support.figures import asking, awkward_counts, one, study, usual_counts
from support.programs import Stored, libreoffice, named_cell, some

import fourslices as fs
from fourslices.files.spreadsheet import read_spreadsheet
from fourslices.model.solve import solve
from fourslices.output.workbook.map import read_map

STAND_IN = "These figures are from the curves, not the slices"
TRIAL = {"treatment": "52/480", "control": "45/475", "lower_is_better": True}
BUILT = {
    "two": study("30/100", "20/100", points=31),
    "one": one("30/100", above=0.27, points=41),
    "sheets": study(
        **TRIAL, look=["25/240,20/240"], planned=800, compare=[{"label": "Jeffreys", "prior": "0.5,0.5"}], points=31
    ),
    "groups": fs.Study(group=["A=39/638", "B=69/968", "C=99/1498"], points=31),
}
RARE = {"treatment_successes": 0, "treatment_trials": 40, "control_successes": 1, "control_trials": 900}
UNEQUAL = {
    "treatment_grid_start": 0.1,
    "treatment_grid_step": 0.02,
    "control_grid_start": 0.05,
    "control_grid_step": 0.015,
}
LITTLE = 1e-10
"""It is too little to fail the check that the posterior sums to 1."""


def seeded(count, least):
    chance = random.Random(21 + least)
    return [asking(chance, usual_counts(chance, 1 if at % 4 == 3 else 2, least)) for at in range(count)]


def test_usual_studies_are_answered_from_the_slices_within_the_bounds():
    for each in seeded(len(some(range(1000), 25)), 3):
        got = solve(each).values.item
        assert got("answer_from") == "slices" and STAND_IN not in got("answer"), each
        assert max(exact.shares_of_bounds(each, got).values()) <= 1, each


def test_any_counts_on_a_grid_that_cannot_grow_are_within_the_bounds_by_one_route_or_the_other():
    chance, routes = random.Random(4), set()
    for at in range(len(some(range(400), 10))):
        groups = 1 if at % 4 == 3 else 2
        counts = [awkward_counts(chance) for _ in range(groups)] if at % 2 else usual_counts(chance, groups, 0)
        each = replace(asking(chance, counts), points=chance.choice([21, 31, 41]))
        got = solve(each).values.item
        routes.add(got("answer_from"))
        assert (STAND_IN in got("answer")) == (got("answer_from") == "curves"), each
        assert max(exact.shares_of_bounds(each, got).values()) <= 1, each
    assert routes == {"slices", "curves"}


def test_a_build_takes_the_fewest_points_that_give_the_answer():
    sizes = [21, 31, 41, 51, 61, 81, 101]
    for each in seeded(8, 3):
        for points in sizes[: sizes.index(solve(each).model.design.points[0])]:
            solution = solve(replace(each, points=points))
            assert solution.values.item("disagreement") > 0.85, each


def test_a_far_tail_that_is_not_printed_does_not_call_in_the_curves():
    each = study("18280/269589", "503/6757", margin=0.0056)
    assert solve(each).values.item("answer_from") == "slices"


def test_steps_that_are_far_apart_still_give_a_table_of_differences():
    each = study("0/1288833", "94669/1157804", points=21)
    assert max(exact.shares_of_bounds(each, solve(each).values.item).values()) <= 1


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    return {name: fs.analyse(each).to_excel(folder / f"{name}.xlsx") for name, each in BUILT.items()}


def lines_of(path):
    return read_map(read_spreadsheet(path, only=("fourslices_format",))).lines


def likeliest(workbook, name, key):
    """The cell of a slice in which the posterior is largest. In these studies, the claim holds there."""
    values = solve(BUILT[name]).values
    posterior = values["slice_posterior"]
    return named_cell(workbook, key).offset(*map(int, np.unravel_index(posterior.argmax(), posterior.shape)))


def add_a_little(workbook, name):
    likeliest(workbook, name, "slice_posterior").value += f"+{LITTLE}"


def overwrite_a_likelihood(workbook, name):
    cell = likeliest(workbook, name, "slice_likelihood")
    cell.value = 30 * solve(BUILT[name]).values["slice_likelihood"].max()


EDITS = {
    "two": ("two", {}),
    "one": ("one", {}),
    "two-added": ("two", add_a_little),
    "one-added": ("one", add_a_little),
    "two-overwritten": ("two", overwrite_a_likelihood),
    "one-overwritten": ("one", overwrite_a_likelihood),
    "rare": ("two", RARE),
    "unequal": ("two", UNEQUAL),
    "sheets": ("sheets", {"threshold": 0.05, "bar": 0.975}),
    "groups": ("groups", {"threshold": -0.01}),
}


@pytest.fixture(scope="module")
def recalculated(built, tmp_path_factory):
    """Each workbook after its edit, as LibreOffice works it out: a function from a block's name to its values."""
    folder, found = tmp_path_factory.mktemp("edited"), {}
    for name, (start, change) in EDITS.items():
        workbook = openpyxl.load_workbook(built[start])
        if callable(change):
            change(workbook, start)
        else:
            for key, value in change.items():
                named_cell(workbook, key).value = value
        workbook.save(folder / f"{name}.xlsx")
    paths = libreoffice([folder / f"{name}.xlsx" for name in EDITS], folder / "out")
    for (name, (start, _)), path in zip(EDITS.items(), paths, strict=True):
        found[name] = stored = Stored(path)
        areas = {key: line.area for key, line in lines_of(built[start]).items()}
        stored.names |= {key: f"{area.sheet}!{area.cells()}" for key, area in areas.items()}
        assert (stored.errors, stored("checks_failed")) == (0, 0), name
    return found


@pytest.mark.parametrize("name", ["two", "one"])
def test_adding_a_little_to_a_posterior_cell_moves_the_probability_by_just_that(name, recalculated):
    before, after = recalculated[name], recalculated[f"{name}-added"]
    assert before("answer_from") == after("answer_from") == "slices"
    assert after("answer_probability") - before("answer_probability") == pytest.approx(LITTLE, rel=1e-3)
    assert max(exact.shares_of_bounds(BUILT[name], before).values()) <= 1


@pytest.mark.parametrize("name", ["two", "one"])
def test_the_curves_stand_in_for_an_overwritten_likelihood_and_say_so(name, recalculated):
    stored = recalculated[f"{name}-overwritten"]
    assert stored("answer_from") == "curves" and STAND_IN in stored("answer") and "overwritten" in stored("answer")
    assert max(exact.shares_of_bounds(BUILT[name], stored).values()) < 0.05
    assert STAND_IN not in recalculated[name]("answer")


def test_the_curves_stand_in_for_retyped_counts_that_outgrow_the_grid(recalculated):
    stored = recalculated["rare"]
    assert stored("answer_from") == "curves" and STAND_IN in stored("answer")
    assert max(exact.shares_of_bounds(study("0/40", "1/900"), stored).values()) < 0.05


@pytest.mark.parametrize(("name", "table"), [("two", "difference_probabilities"), ("one", "slice_posterior")])
def test_the_chart_follows_the_switch(name, table, recalculated):
    intact, stored = recalculated[name], recalculated[f"{name}-overwritten"]
    assert set(intact("chart_heights").ravel()) <= set(intact(table).ravel())
    values, half = stored("chart_values").ravel(), stored("larger_step") / 2
    above = stats.beta(31, 71).sf if name == "one" else np.vectorize(lambda x: exact.chance_above(31, 71, 21, 81, x))
    right = above(values - half) - above(values + half)
    assert stored("chart_heights").ravel() == pytest.approx(right, abs=0.02 * right.max())
    assert stored(table).max() > 1.5 * right.max()


def test_unequal_steps_typed_into_a_workbook_give_no_false_interval(recalculated):
    stored = recalculated["unequal"]
    gaps = (stored("treatment_grid") - stored("control_grid")).ravel()
    posterior, order = stored("slice_posterior").ravel(), gaps.argsort()
    ends = gaps[order][np.searchsorted(posterior[order].cumsum(), [0.05, 0.95])]
    assert [stored("answer_low"), stored("answer_high")] == pytest.approx(ends, abs=0.005)
    assert stored("answer_estimate") == pytest.approx(gaps @ posterior)
    assert stored("answer_probability") == pytest.approx(posterior[gaps > 1e-9].sum())


def test_a_retyped_threshold_moves_every_sheet_that_speaks_of_the_claim(recalculated):
    stored, claim = recalculated["sheets"], "no more than 5 percentage points worse than Control"
    now, then, jeffreys = (
        1 - exact.chance_above(*shapes, 0.05)
        for shapes in ((53, 429, 46, 431), (26, 216, 21, 221), (52.5, 428.5, 45.5, 430.5))
    )
    assert stored("answer_probability") == pytest.approx(now, abs=0.001)
    assert stored("look_probability").ravel() == pytest.approx([then, stored("answer_probability")], abs=2e-5)
    assert stored("compared_probability") == pytest.approx(jeffreys, abs=2e-5)
    planned = sum_over_endings(46, 431, 325, 53, 429, 320, 0.975, -0.05)
    assert stored("predictive_p_success") == pytest.approx(planned, abs=0.005)
    assert stored("chart_vertical_at") == pytest.approx(5)
    for sheet in ("Answer", "Looks", "Planning", "Compared"):
        text = " ".join(str(cell) for row in stored.sheets[sheet] for cell in row)
        assert claim in text and "is better than Control" not in text, sheet


def test_a_retyped_threshold_moves_each_group_s_probability(recalculated):
    stored = recalculated["groups"]
    right = [exact.chance_above(*rival, 40, 600, -0.01) for rival in ((70, 900), (100, 1400))]
    assert stored("group_probability").ravel()[1:].astype(float) == pytest.approx(right, abs=2e-5)
    assert "no more than 1 percentage point" in stored("group_caption")


def precedents(workbook, cell):
    """The cells that a formula reads."""
    for token in Tokenizer(str(cell.value)).items:
        if token.subtype == token.RANGE:
            name = workbook.defined_names.get(token.value)
            sheet, _, cells = (name.attr_text if name else token.value).rpartition("!")
            found = workbook[sheet.strip("'") or cell.parent.title][cells.replace("$", "")]
            yield from np.ravel(np.array(found, object))


@pytest.mark.parametrize("name", ["two", "one"])
@pytest.mark.parametrize("result", ["answer_probability", "answer_estimate", "answer_low", "answer_high"])
def test_the_posterior_is_at_most_four_steps_from_each_figure(name, result, built):
    """The way may not pass through the Workings. Two more steps, along the sheet's own sums, reach any cell."""
    workbook = openpyxl.load_workbook(built[name])
    target, steps = likeliest(workbook, name, "slice_posterior"), [{named_cell(workbook, result)}]
    while len(steps) <= 6 and target not in steps[-1]:
        read = {each for cell in steps[-1] for each in precedents(workbook, cell)}
        steps.append({cell for cell in read if cell.parent.title != "Workings"})
    assert target in steps[-1]
    assert target.parent in {cell.parent for step in steps[:5] for cell in step}


def test_the_chart_adds_up_the_curves_only_while_they_stand_in():
    for counts, source in ((("23/41", "11/37"), "slices"), (("0/10", "5/100000"), "curves")):
        values = solve(study(*counts, points=11 if source == "curves" else None)).values
        assert values.item("answer_from") == source
        assert values["chart_curves_at_most"].any() == (source == "curves")
        assert values["chart_heights"].sum() > 0.9
