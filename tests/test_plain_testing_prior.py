"""The plain workbook under a testing prior, at a probability of equality that is not its own complement."""

import numpy as np
import pytest
from support.figures import one, study
from support.programs import Stored, libreoffice, retype

import fourslices as fs

GRID = "0.1:0.9:0.2"
VALUES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


def posterior_of_two(equal):
    rows, columns = VALUES[::-1, None], VALUES
    prior = np.where(rows == columns, equal / 5, (1 - equal) / 20)
    product = prior * rows**7 * (1 - rows) ** 2 * columns**3 * (1 - columns) ** 5
    return product / product.sum()


def posterior_of_one(equal):
    product = np.where(VALUES == 0.5, equal, (1 - equal) / 4) * VALUES**7 * (1 - VALUES) ** 2
    return product / product.sum()


CASES = {
    "two": (lambda: study("7/9", "3/8", grid=GRID, prior_equal=0.2), posterior_of_two),
    "one": (lambda: one("7/9", grid=GRID, prior_equal=0.2), posterior_of_one),
}


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_plain_and_full_hold_the_textbooks_posterior(case, plain, tmp_path):
    chosen, posterior = CASES[case]
    stored = Stored(fs.analyse(chosen()).to_excel(tmp_path / "a.xlsx", plain=plain))
    assert stored("slice_posterior").ravel() == pytest.approx(posterior(0.2).ravel())


def test_the_plain_formulas_follow_a_retyped_probability(tmp_path):
    paths = [fs.analyse(CASES[case][0]()).to_excel(tmp_path / f"{case}.xlsx", plain=True) for case in CASES]
    for path in libreoffice([retype(path, path, prior_equal=0.7) for path in paths], tmp_path / "recalculated"):
        assert Stored(path)("slice_posterior").ravel() == pytest.approx(CASES[path.stem][1](0.7).ravel())
