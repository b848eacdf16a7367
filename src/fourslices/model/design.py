"""All that decides which cells and formulas there are. Everything else about a study is an input."""

from collections.abc import Hashable
from dataclasses import dataclass

from fourslices.errors import InputError
from fourslices.model.extras import PARTS, Listed
from fourslices.study.grid import Grid, values_of
from fourslices.study.group import FLAT
from fourslices.study.prior import PriorKind
from fourslices.study.spec import Study

MAX_PLAIN_POINTS = 101
QUESTIONS = ("threshold", "ratio_threshold", "margin")


@dataclass(frozen=True)
class Design:
    points: tuple[int, ...]
    """On each axis."""
    prior: PriorKind
    lists: tuple[tuple[float, ...], ...] | None = None
    """Each axis's values, if they are written into the workbook and cannot be retyped."""
    is_updated: bool = False
    """An earlier study's posterior is the prior."""
    parts: tuple[tuple[Listed, Hashable], ...] = ()
    plain: bool = False
    is_flat: bool = False
    """A plain workbook has no cells for beta shapes that were not given."""
    questions: tuple[str, ...] = QUESTIONS


def design_of(study: Study, points: int) -> Design:
    """`points` sizes whichever grids are automatic."""
    grids = [group.grid for group in study.groups.values()]
    sizes = tuple(points if grid is None else grid.points if isinstance(grid, Grid) else len(grid) for grid in grids)
    return Design(
        sizes,
        study.prior.kind,
        tuple(values_of(grid) for grid in grids if grid) if isinstance(grids[0], tuple) else None,
        study.treatment.earlier is not None,
        tuple((part, part.load().size_of(study)) for part in PARTS if getattr(study, part.field)),
    )


def plain_design(study: Study, points: int) -> Design:
    """A grid that is not given runs from 0 to 1. The simulation is left out, and other parts are refused."""
    for part in PARTS:
        if getattr(study, part.field) and part.field != "draws":
            name = "[[compare]]" if part.field == "compare" else f"--{part.field}"
            raise InputError(f"the plain workbook has only the chapter's calculation: leave out {name}, or --plain.")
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
        is_flat=all(group.prior == FLAT for group in study.groups.values()),
        questions=tuple(name for name in QUESTIONS if name == "threshold" or getattr(study, name) is not None),
    )
