"""What a hand-built sheet is held to: the counts and the prior, as given or as recovered from it."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from fourslices.auditing.findings import Expected, Finding
from fourslices.auditing.handmade.count_cells import CountCells, find_count_cells
from fourslices.auditing.handmade.exponents import Counts, Fit, fit, likelihood
from fourslices.auditing.handmade.live import Live
from fourslices.auditing.handmade.ranges import agreement
from fourslices.auditing.handmade.roles import Slices
from fourslices.auditing.handmade.tables import Table
from fourslices.errors import InputError
from fourslices.formula.expression import Array
from fourslices.model.solve import solve_many
from fourslices.report.summary import COUNTS
from fourslices.study.options import Options, without_data
from fourslices.study.spec import Grid
from fourslices.xlsx.read import Cell
from fourslices.xlsx.sheet import Area

_PRIOR_OPTIONS = {"treatment_prior", "control_prior", "prior_equal", "prior_table"}
_USUAL_EQUAL = (0.5, 0.1, 0.2, 0.25, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8, 0.9)


@dataclass
class Premises:
    counts: Counts
    rows_are_treatment: bool
    cells: CountCells | None
    prior: Array | None = None
    prior_is_known: bool = False
    findings: list[Finding] = field(default_factory=list)

    @property
    def inputs(self) -> dict[str, Any]:
        s1, f1, s2, f2 = self.counts if self.rows_are_treatment else self.counts.transposed
        return dict(zip(COUNTS, (s1, s1 + f1, s2, s2 + f2), strict=True))


def given_counts(expected: Expected) -> Counts | None:
    return Counts.of(study) if (study := expected.counts) else None


def premises_of(live: Live, slices: Slices, tables: list[Table], expected: Expected) -> Premises:
    name, table = next((name, table) for name, table in slices.items() if name != "prior")
    given, stated = given_counts(expected), bool(expected.options.keys() & _PRIOR_OPTIONS)
    # Each way that the sheet might be meant: which group is down the rows, and with what prior if it shows none.
    ways: list[tuple[bool, Options]] = [(True, expected.options), (False, expected.options)]
    if not stated and "prior" not in slices and table.grid[0] == table.grid[1][::-1]:
        ways += [(down, {"prior_equal": equal}) for equal in _USUAL_EQUAL for down in (True, False)]

    def weights(way: tuple[bool, Options]) -> Array:
        return slices["prior"].body.values if "prior" in slices else _prior(table, *way)

    def shown(way: tuple[bool, Options]) -> Fit:
        return fit(table, 1.0 if name == "likelihood" else weights(way))

    fits = [shown(way) for way in ways[: 1 if name == "likelihood" else None] if way[0] or stated]
    found = max(fits, key=lambda each: each.agreement)
    factor = 1.0 if name == "likelihood" else weights(ways[0])
    suits = cache(lambda counts: agreement(table.body, factor * likelihood(table, counts)))
    cells = find_count_cells(live, slices, tables, found.counts if found.agreement > 0.5 else given, suits)
    findings = []
    if given and not cells:
        options = {way[0]: given if way[0] else given.transposed for way in ways[:2]}
    elif cells or (found.counts and found.agreement > 0.6 and found.is_unique):
        counts = cells.counts(live) if cells else found.counts
        assert counts is not None
        down = cells.rows_are_treatment if cells else True
        if given and cells:
            down = max(
                (down, not down),
                key=lambda down: sum(a == b for a, b in zip(counts, given if down else given.transposed, strict=True)),
            )
            findings = count_differences(live, cells, given if down else given.transposed)
        else:
            source = "read from the sheet" if cells else f"recovered from the {name}'s own numbers"
            area = Area(*cells.cells[0 if down else 2]) if cells else table.body.area()
            findings = [
                Finding(
                    "note",
                    "counts-recovered",
                    area,
                    f"The counts were {source}: {counts}. If others were meant, give --treatment and --control.",
                )
            ]
        options = {down: counts}
    else:
        raise InputError(
            f"the counts in {live.book.path} cannot be told from its numbers: give them with --treatment and --control."
        )

    def merit(way: tuple[bool, Options]) -> float:
        like = likelihood(table, options[way[0]])
        later = [each for role, each in slices.items() if role in ("product", "posterior")][:1]
        score = agreement(table.body, like) if name == "likelihood" else 0
        score += sum(agreement(each.body, weights(way) * like) for each in later)
        if "posterior" in slices:
            score += agreement(slices["posterior"].body, (joint := weights(way) * like) / joint.sum(), scaled=False)
        # A group whose likelihood alone is right still shows which way round the sheet is.
        score += 0.1 * sum(a == b for a, b in zip(found.counts or (), options[way[0]], strict=False))
        return score - 1.5 / table.body.values.size * (way[1] is not expected.options)

    down, chosen = max((way for way in ways if way[0] in options), key=merit)
    guessed = chosen is not expected.options
    if "prior" not in slices and not stated and (guessed or len(slices) > (name == "likelihood")):
        words = f"a testing prior with probability {chosen['prior_equal']} of equality" if guessed else "a flat prior"
        findings.append(
            Finding("note", "prior-assumed", table.body.area(), f"No prior was found or given, so {words} was assumed.")
        )
    prior = _prior(table, down, chosen) if stated or guessed else None
    return Premises(options[down], down, cells, prior, stated or guessed, findings)


def count_differences(live: Live, cells: CountCells, given: Counts) -> list[Finding]:
    return [
        Finding(
            "wrong",
            "inputs-differ",
            Area(*at),
            f"This count is {Cell(live.value(at))}, but should be {value:.0f}. "
            "The slices were checked against the sheet's own counts.",
            "counts",
        )
        for at, value in cells.holding(given).items()
        if live.number(at) != value
    ]


def _prior(table: Table, rows_are_treatment: bool, options: Options) -> Array:
    """The model's own prior on this table's grid, turned the way that the table is."""
    chosen = {key: value for key, value in options.items() if key in _PRIOR_OPTIONS}
    if not chosen:
        return np.ones(table.body.shape)
    axes = [np.sort(axis.ravel()) for axis in (table.p, table.q)][:: 1 if rows_are_treatment else -1]
    if "prior_table" in chosen and np.shape(chosen["prior_table"]) != tuple(map(len, axes)):
        if rows_are_treatment and np.shape(chosen["prior_table"]) != table.body.shape[::-1]:
            raise InputError(
                f"the prior table does not fit the {table.body.shape[0]} by {table.body.shape[1]} "
                f"grid in {table.body.live.book.path}."
            )
        return np.ones(table.body.shape)
    grids = [Grid(axis[0], axis[-1], (axis[-1] - axis[0]) / (len(axis) - 1)) for axis in axes]
    study = without_data({"treatment_grid": grids[0], "control_grid": grids[1], **chosen})
    prior = next(solve_many([study]))[2]["slice_prior"]
    return prior if rows_are_treatment else prior.T[::-1, ::-1]
