"""Expressions computed for many studies at once, against the same for each study alone."""

import numpy as np
import pytest

from fourslices.formula.expression import Block, Expr, SomeStudies, Values, evaluate, term
from fourslices.formula.functions import AND, CHOOSE, COUNT, IF, ISNUMBER, join, total
from fourslices.formula.scope import Scope

X = Block("x", "", "number", (1, 1))


@pytest.mark.parametrize("seed", range(5))
def test_rare_branches_give_each_study_its_own_value(seed):
    scope, xs = Scope(), np.random.default_rng(seed).uniform(0, 10, (40, 1, 1))
    row = scope.add("row", "", X * scope.constant("steps", "", [1, 2, 3]))
    inner = scope.add("inner", "", IF(row > 27, row - X, 7))
    wanted = IF(X > 7, total(inner), IF(X < 1, 5, -X)), IF(X < 2, join("small: ", X), "large"), inner, row
    together = Values(scope.register.blocks, {"x": xs})
    some = SomeStudies(together, np.arange(0, 40, 2))
    for each in wanted:
        alone = [np.broadcast_to(Values({}, {"x": x})[each], each.shape).tolist() for x in xs]
        assert np.broadcast_to(some[each], (20, *each.shape)).tolist() == alone[::2]
        assert np.broadcast_to(together[each], (40, *each.shape)).tolist() == alone


def test_a_branch_is_computed_only_for_the_few_studies_that_take_it():
    seen = []
    costly = Expr("F({})", lambda x: seen.extend(x.ravel()) or x, X)
    Values({}, {"x": np.arange(10.0).reshape(-1, 1, 1)})[IF(X > 7, costly, 0)]
    assert seen == [8, 9]


def test_tests_count_as_one_and_zero():
    yes, no = term(2) > 1, term(2) < 1
    sums = yes + yes, no - yes, -yes, yes * no, yes / 4, AND(yes, yes) + ISNUMBER(1), COUNT(1, 2), join(yes, no)
    assert [evaluate(each).item() for each in sums] == [2, -1, -1, 0, 0.25, 2, 2, "10"]


def test_choose_takes_each_cell_from_its_own_choice():
    numbers = Scope().constant("numbers", "", [3, 1, 2])
    assert evaluate(CHOOSE(numbers, 10, 20, 10 * numbers + 1)).tolist() == [[31, 10, 20]]
