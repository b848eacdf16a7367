"""Read the counts off a table's own numbers."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import xlog1py, xlogy

from fourslices.auditing.handmade.ranges import agreement
from fourslices.auditing.handmade.tables import Table
from fourslices.formula.expression import Array
from fourslices.study.spec import Study

_MOST_CELLS = 900


class Counts(NamedTuple):
    """Successes and failures of the group down the rows, then of the group across the columns."""

    row_successes: int
    row_failures: int
    column_successes: int
    column_failures: int

    @classmethod
    def of(cls, study: Study) -> "Counts":
        return cls(study.treatment.successes, study.treatment.failures, study.control.successes, study.control.failures)

    @property
    def transposed(self) -> "Counts":
        return Counts(*self[2:], *self[:2])

    def __str__(self) -> str:
        return f"{self[0]}/{self[0] + self[1]} down the rows and {self[2]}/{self[2] + self[3]} across"


class Fit(NamedTuple):
    counts: Counts | None
    agreement: float = 0
    is_unique: bool = False


def curve(p: Array, successes: int, failures: int) -> Array:
    """p^successes (1 - p)^failures, scaled up only if it would underflow."""
    log = xlogy(successes, p) + xlog1py(failures, -p)
    return np.asarray(np.exp(log - (log.max() if -np.inf < log.max() < -300 else 0)))


def likelihood(table: Table, counts: Counts) -> Array:
    return np.asarray(curve(table.p, *counts[:2]) * curve(table.q, *counts[2:]))


def fit(table: Table, prior: Array | float = 1.0) -> Fit:
    """The log of a likelihood is linear in the four counts. Least absolute deviations ignore a few faulty cells."""
    body = table.body
    p, q, weight = np.broadcast_arrays(table.p, table.q, prior)
    usable = (
        (body.values > np.maximum(body.rounding, 1e-290))
        & (np.minimum(p, q) > 0)
        & (np.maximum(p, q) < 1)
        & (weight > 0)
    )
    every = 1 + int(usable.sum()) // _MOST_CELLS
    p, q, values, rounding, weight = (each[usable][::every] for each in (p, q, body.values, body.rounding, weight))
    terms = np.column_stack([np.log(p), np.log1p(-p), np.log(q), np.log1p(-q), np.ones(len(p))])
    if len(p) < 5 or np.linalg.matrix_rank(terms) < 5:
        return Fit(None)
    target, noise = np.log(values) - np.log(weight), np.maximum(rounding / values, 1e-3)
    spread = noise
    for _ in range(40):
        solution = np.linalg.lstsq(terms / spread[:, None], target / spread, rcond=None)[0]
        spread = np.sqrt(noise * np.maximum(abs(terms @ solution - target), 1e-7))
    if not (abs(solution[:4]) < 2e9).all():
        return Fit(None)
    nearest = [max(0, round(value)) for value in solution[:4]]

    def score(counts: Counts) -> float:
        return agreement(body, prior * likelihood(table, counts))

    best = Counts(*nearest)
    if not body.is_pasted or body.rounding.max() < 1e-9 * values.max():
        return Fit(best, score(best), True)
    # Rounded figures fit a neighbouring count nearly as well, so the neighbours are tried too.
    moves = [move for pair in product((0, -1, 1), repeat=2) for move in ((*pair, 0, 0), (0, 0, *pair))]
    scores: dict[Counts, float] = {}
    for _ in range(4):
        near = {Counts(*(max(0, count + step) for count, step in zip(best, move, strict=True))) for move in moves}
        scores |= {counts: score(counts) for counts in sorted(near - scores.keys())}
        best = max(scores, key=lambda counts: (scores[counts], counts == best))
    return Fit(best, scores[best], list(scores.values()).count(scores[best]) == 1)
