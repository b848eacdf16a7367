"""The cells of the posterior that are on one side of a line, added up.

On an automatic grid a cell stands for all the models within half a step of it, so one that the line cuts counts in
part: on the diagonal, half. A fixed grid is the user's own model, and its cells count whole.
"""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import IF, sum_of, total
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Interval


@dataclass(frozen=True, eq=False)
class Claimed:
    """`total` adds up `parts`: the cells beyond an edge, and then any between the edges, which the line cuts."""

    edges: Interval
    parts: tuple[Block, ...]
    total: Block


def add_up(
    scope: Scope,
    axes: Axes,
    gaps: Expr,
    posterior: Block,
    line: Expr,
    side: Expr,
    tie: Term,
    is_mass: Expr | None = None,
) -> Claimed:
    """The probability that `gaps` is on that side of the line: above for 1, and below for -1.

    A fixed grid's models must clear the line by `tie`, so a negative one takes in those on it. While `is_mass` holds,
    the cells on the line are the null hypothesis itself, and do not count.
    """
    # A cell just half a step from the line counts whole, however a program rounds.
    reach = axes.if_fixed(tie, axes.larger_step / 2 - TIE)
    low = scope.add("lower_edge", "Wholly below the line: up to", line - reach, "amount", named=not scope.prefix)
    high = scope.add("upper_edge", "Wholly above the line: from", line + reach, "amount", named=not scope.prefix)
    beyond = IF(side > 0, total((gaps >= high) * posterior), total((gaps <= low) * posterior))
    parts = [scope.add("whole_cells", "Cells wholly on the better side", beyond, "share")]
    if not axes.is_listed:
        cut = total((gaps > low) * (gaps < high) * (0.5 + side * (gaps - line) / axes.larger_step) * posterior)
        cut = axes.if_fixed(0, cut if is_mass is None else IF(is_mass, 0, cut))
        parts.append(scope.add("cut_cells", "Cells on the line: half of each that it halves", cut, "share"))
    added = scope.add("slices_probability", "Their sum", sum_of(*parts), "share", named=not scope.prefix)
    return Claimed(Interval(low, high), tuple(parts), added)


def add_up_claim(scope: Scope, query: Query, axes: Axes, gaps: Expr, posterior: Block, *, has_mass: bool) -> Claimed:
    """The claim's probability. On a fixed grid, a model at a threshold meets it. A point mass is never cut."""
    is_null = query.line_is_null
    tie = IF(is_null, TIE, -TIE)
    return add_up(scope, axes, gaps, posterior, query.line, query.side, tie, is_null if has_mass else None)
