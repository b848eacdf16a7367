"""All that decides which cells and formulas there are. Everything else about a study is an input."""

from typing import Any, NamedTuple

import numpy as np

from fourslices.errors import InputError
from fourslices.model.extras import EXTRAS
from fourslices.study.clashes import refuse_clashes
from fourslices.study.grid import DECIMALS, MAX_TERMS, Grid, Listed, values_of
from fourslices.study.group import FLAT
from fourslices.study.prior import PriorKind
from fourslices.study.spec import Study

MAX_PLAIN_POINTS = 101
QUESTIONS = ("threshold", "ratio_threshold", "margin")


class Design(NamedTuple):
    """Studies with one design share one model."""

    points: tuple[int, ...]
    """On each axis."""
    prior: PriorKind
    lists: tuple[Listed, ...] | None = None
    """Each axis's values, if they are written into the workbook and cannot be retyped."""
    is_updated: bool = False
    """An earlier study's posterior is the prior."""
    extras: tuple[tuple[str, Any], ...] = ()
    """Each one's module and size."""
    plain: bool = False
    is_flat: bool = False
    """A plain workbook has no cells for beta shapes that were not given."""
    questions: tuple[str, ...] = QUESTIONS


def design_of(study: Study, points: int) -> Design:
    """The full workbook's design. `points` sizes whichever grids are automatic."""
    grids = [group.grid for group in study.groups.values()]
    lists = tuple(values_of(grid) for grid in grids if grid)
    steps = {grid.step for grid in grids if isinstance(grid, Grid)}
    # Only lists have an exact table of differences between unequal steps.
    is_listed = isinstance(grids[0], tuple) or (len(steps) == 2 and _can_be_listed(*lists))
    return Design(
        tuple(len(values_of(grid)) if grid else points for grid in grids),
        study.prior.kind,
        lists if is_listed else None,
        study.treatment.earlier is not None,
        tuple((extra.module, extra.size_of(asked)) for extra in EXTRAS if (asked := getattr(study, extra.field))),
    )


def _can_be_listed(rows: Listed, columns: Listed) -> bool:
    differences = np.subtract.outer(rows, columns).round(DECIMALS)
    return np.unique(differences).size * differences.size <= MAX_TERMS


def plain_design(study: Study, points: int) -> Design:
    """The plain workbook's design. A grid that is not given runs from 0 to 1, and a simulation is left out."""
    refuse_clashes({"plain", *study.names()} - {"draws"})
    lists = tuple(values_of(group.grid or Grid(0, 1, 1 / (points - 1))) for group in study.groups.values())
    if study.control and (most := max(map(len, lists))) > MAX_PLAIN_POINTS:
        raise InputError(
            f"the grid has {most} points, and a plain workbook at most {MAX_PLAIN_POINTS}. Use the full workbook."
        )
    return Design(
        tuple(map(len, lists)),
        study.prior.kind,
        lists,
        is_updated=study.treatment.earlier is not None,
        plain=True,
        is_flat=set(study.prior.shapes) == {FLAT},
        questions=tuple(name for name in QUESTIONS if getattr(study, name) is not None),
    )
