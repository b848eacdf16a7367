"""Real programs recalculate our workbooks from stripped values, with retyped inputs."""

import functools
import random

import formualizer
import numpy as np
import openpyxl
import pytest
from support import exact
from support.figures import TABLES, TRIALS, assert_published, assert_trial, awkward_counts, one, published_study, study
from support.programs import PROGRAMS, Stored, libreoffice, retype, some

import fourslices as fs
from fourslices.formula.expression import Values, term
from fourslices.formula.scope import Scope
from fourslices.model.assemble import model_of
from fourslices.model.cells import cells_of
from fourslices.model.solve import solve
from fourslices.output.summary import COUNTS, everything
from fourslices.output.theme import default_theme
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book, Sheet


def counts(treatment, control):
    return dict(zip(COUNTS, map(int, f"{treatment}/{control}".split("/")), strict=True))


PINNED = {
    "treatment_grid_start": 0.3,
    "treatment_grid_step": 0.05,
    "control_grid_start": 0.1,
    "control_grid_step": 0.02,
}
CASES = {
    **{name: (study(), counts(*row[:2])) for name, row in TRIALS.items()},
    **{f"table-{name}": (published_study(name), {}) for name in TABLES},
    "nothing": (study(), counts("0/0", "0/0")),
    "extremes": (study(), counts("100000000/100000000", "0/100000000")),
    "huge": (study(), counts("50010000/100000000", "50000000/100000000")),
    "settings": (
        study(),
        {"level": 0.8, "threshold": 0.6, "treatment_label": "New & <odd>", "lower_is_better": "Yes", "margin": 0.5},
    ),
    "pinned": (study(points=11), counts("11/20", "20/90") | PINNED),
    "jeffreys": (
        study(),
        counts("0/7", "9/9") | {f"{role}_prior_{shape}": 0.5 for role in ("treatment", "control") for shape in "ab"},
    ),
    "questions": (
        study(),
        counts("130/100000", "100/100000") | {"margin": 1e-4, "ratio_threshold": 1.05, "outcome": "sales"},
    ),
    "too-few": (study(), counts("0/500", "50/50000")),
    "listed": (study(grid="0.1,0.3,0.7", prior_weights="1,2,1"), counts("4/10", "2/10")),
    "updated": (study(prior_from=study("15/20", "10/20", prior="2,2")), counts("90/150", "60/160") | {"discount": 0.5}),
    "one": (one(draws=30), {"successes": 1000, "trials": 150000, "above": 0.007}),
    "one-none": (one(), {"successes": 0, "trials": 12, "prior_a": 0.5, "prior_b": 0.5}),
    "one-testing": (one(prior_equal=0.5, draws=10), {"successes": 520, "trials": 1000}),
    "one-listed": (one(grid="0.2,0.25,0.4", prior_weights="1,2,1"), {"successes": 5, "trials": 20}),
    "plain": (study(), counts("9/12", "5/14")),
    "plain-ends": (study(margin=0.1, ratio_threshold=2), counts("15/15", "0/15")),
    "plain-beta": (study(prior="2,3"), counts("0/9", "4/9") | {"treatment_prior_a": 1}),
    "plain-testing": (study(prior_equal=0.5), counts("9/12", "5/14")),
    "plain-testing-beta": (study(prior_equal=0.5, prior="2,2"), counts("9/12", "5/14")),
    "plain-table": (published_study("minitab_table_prior"), {}),
    "plain-one": (one(), {"successes": 4, "trials": 4}),
    "draws": (study(draws=50), counts("380/550", "170/520")),
    "testing": (study(prior_equal=0.5, draws=20, points=21), counts("2216/29011", "2103/29039") | {"prior_equal": 0.2}),
}
INVALID = {
    "text": ({"treatment_successes": "14"}, "treatment counts"),
    "above": ({"control_successes": 16}, "control counts"),
    "fraction": ({"control_trials": 15.5}, "control counts"),
    "empty": ({"treatment_trials": None}, "treatment counts"),
    "level": ({"level": 90}, "level"),
    "percent-cell": ({"level": 0.0095}, "95%"),
    "margin": ({"margin": "0.1"}, "margin"),
    "beyond": ({"treatment_grid_start": 0.5, "treatment_grid_step": 0.1}, "within 0 to 1"),
    "typed-step": ({"control_grid_step": "0.1"}, "must be a number"),
    "conflict": (
        counts("0/100000", "2/15") | PINNED | {"treatment_grid_step": 0.01} | {"treatment_prior_a": 1e5},
        "too little probability",
    ),
    "no-quantile": ({"treatment_beta_sd": "=NA()"}, "Check failed"),
    "typed-over": ({"slice_posterior": 0.5}, "does not sum to 1"),
}
OUTGROWN = {"outgrown": counts("520/1000", "480/1000"), "far-outgrown": counts("8279/45489", "8502/44700")}
TRIED = list(dict.fromkeys([*some(CASES, 5), "one-listed"]))
REFUSED, OVER = some(INVALID, 6), some(OUTGROWN, 2)


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """A case's workbook, built and then retyped."""
    folder = tmp_path_factory.mktemp("typed")

    @functools.cache
    def path(name):
        start, inputs = CASES.get(name) or (study(), OUTGROWN.get(name) or INVALID[name][0])
        built = fs.analyse(start).to_excel(
            folder / "built.xlsx",
            plain=name.startswith("plain") or name in OUTGROWN,
            **{"layout": "stacked"} if name in ("pinned", "plain") else {},
        )
        return retype(built, folder / f"{name}.xlsx", **inputs)

    return path


@pytest.fixture(scope="module", params=some(PROGRAMS, 3))
def recalculated(request, typed, tmp_path_factory):
    names = TRIED + REFUSED + OVER
    paths = PROGRAMS[request.param]([typed(name) for name in names], tmp_path_factory.mktemp("out"))
    return dict(zip(names, paths, strict=True))


def assert_agrees(stored, path):
    solution = solve(fs.load_study(path), plain="likelihood_log_scale" not in stored.names)
    values = solution.values
    if "control_grid_step" in stored.names and solution.model.design.lists:
        # A build would list unequal steps, but a workbook that they were typed into keeps its own formulas.
        design = solution.model.design._replace(lists=None)
        values = Values(model_of(design).blocks, cells_of(solution.study))
    slack = 1e-6 if max(group.trials for group in solution.study.groups.values()) > 1e6 else 1e-9
    assert stored.errors == 0
    for key, right in everything(values).items():
        if right is None:
            assert key not in stored.names or stored(key) in ("", None), key
        elif isinstance(right, list) and (None in right or key == "grid_set"):
            assert np.allclose(
                [float(each) for each in np.ravel(stored(key)) if each], [each for each in right if each], 0, slack
            ), key
        elif key.endswith("_labels"):
            assert np.ravel(stored(key)).tolist() == right
        elif isinstance(right, str):
            assert stored(key).replace(",", ".").replace("−", "-") == right.replace(",", "."), key
        elif key == "bayes_factor_equal":
            # Its log is a difference of log-gammas, whose last bit is 5e-7 at a hundred million trials.
            assert np.isclose(stored(key), right, 10 * slack, slack), key
        else:
            assert np.allclose(np.ravel(stored(key)), np.ravel(right), slack, slack), key


@pytest.mark.parametrize("name", TRIED)
def test_programs_agree_with_the_model(name, typed, recalculated):
    assert Stored(typed(name))("answer") == ""
    stored = Stored(recalculated[name])
    assert_agrees(stored, typed(name))
    if name in TRIALS:
        assert_trial(name, stored)
    elif name.startswith("table-"):
        assert_published(name.removeprefix("table-"), stored)
    if name in ("isis4", "huge", "pinned", "testing", "plain", "one"):
        assert [each for each in fs.audit(recalculated[name]).findings if each.kind != "caution"] == []


@pytest.mark.parametrize("name", REFUSED)
def test_a_failed_check_replaces_the_answer(name, recalculated):
    stored = Stored(recalculated[name])
    assert stored("checks_failed") >= 1
    assert stored("answer").startswith("Check failed") and INVALID[name][1] in stored("answer")


@pytest.mark.parametrize("name", OVER)
def test_counts_that_outgrow_the_plain_workbook_get_no_answer(name, recalculated):
    answer = Stored(recalculated[name])("answer")
    with pytest.raises(fs.InputError) as refused:
        solve(study(*("{}/{}".format(*list(OUTGROWN[name].values())[at : at + 2]) for at in (0, 2))), plain=True)
    assert "Use the full workbook" in answer and answer.removeprefix("Check failed. ") in str(refused.value)


@pytest.mark.parametrize(
    "name", ["streptomycin", "isis4", "pinned", "table-minitab_testing_prior", "table-minitab_table_prior", "draws"]
)
def test_an_engine_from_pip_agrees(name, typed):
    engine, stored = formualizer.load_workbook(str(typed(name))), Stored(typed(name))
    engine.evaluate_all()
    for sheet in openpyxl.load_workbook(typed(name)):
        rows, columns = range(1, sheet.max_row + 1), range(1, sheet.max_column + 1)
        stored.sheets[sheet.title] = [
            [engine.get_value(sheet.title, row, column) for column in columns] for row in rows
        ]
    assert_agrees(stored, typed(name))


def test_any_counts_typed_into_the_default_workbook(tmp_path):
    chance, built = random.Random(8), fs.analyse("own-counts").to_excel(tmp_path / "built.xlsx")
    cases = some([(*awkward_counts(chance), *awkward_counts(chance)) for _ in range(16)], 6)
    paths = [
        retype(built, tmp_path / f"{at}.xlsx", threshold=0.02, **dict(zip(COUNTS, case, strict=True)))
        for at, case in enumerate(cases)
    ]
    for (s1, n1, s2, n2), path in zip(cases, libreoffice(paths, tmp_path / "out"), strict=True):
        stored = Stored(path)
        assert (stored.errors, stored("checks_failed")) == (0, 0)
        exact.assert_curves_right(stored, (s1 + 1, n1 - s1 + 1, s2 + 1, n2 - s2 + 1), 0.9, 0.02)
        assert max(exact.shares_of_bounds(study(f"{s1}/{n1}", f"{s2}/{n2}", threshold=0.02), stored).values()) <= 1


@pytest.mark.parametrize("program", ["libreoffice", "gnumeric"])
def test_random_expressions_keep_their_brackets(program, tmp_path):
    chance, m, sheet = random.Random(5), Scope(), Sheet("Sums", [12])
    blocks = m.register.blocks
    leaves = [
        m.constant("single", "", 1.7),
        m.constant("tall", "", [[0.6], [2.2]]),
        m.constant("wide", "", [1.3, 0.4, 3]),
    ]

    def expression(depth):
        if not depth:
            return chance.choice([*leaves, term(2), term(-1.5)])
        a, b = expression(depth - 1), expression(chance.randrange(depth))
        return chance.choice([a + b, a - b, a * b, a / b, -a, a**2, term(1.1) ** b, (a**2) ** 3, (a > b + 0.0137) * b])

    for number in range(300):
        block = m.add(f"sum_{number}", "", expression(3))
        if not (abs(Values(blocks, {})[block.key]) < 1e6).all():
            del blocks[block.key]
    for row, block in enumerate(blocks.values()):
        sheet.put(1 + 2 * row, 1, block)
    values = Values(blocks, {})
    path = retype(
        write_book(Book([sheet]), tmp_path / "sums.xlsx", default_theme(), values, force=False), tmp_path / "bare.xlsx"
    )
    stored = Stored(PROGRAMS[program]([path], tmp_path / "out")[0])
    assert len(blocks) > 250
    for key in blocks:
        assert np.allclose(stored(key), values[key], 1e-9, 1e-9), key
