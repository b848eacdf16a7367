"""The cells of the posterior that are on one side of a line, added up.

On an automatic grid a cell stands for all the models within half a step of it, so one that the line cuts counts in
part: on the diagonal, half. A fixed grid is the user's own model, and its cells count whole.
"""

from functools import partial

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import IF, sum_of, total
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Interval


class Beyond:
    """The probability that `gaps` is on one side of a line: above for 1, and below for -1.

    `total` adds up `parts`: the cells beyond an edge, and then any between the `edges`, which the line cuts.
    A fixed grid's models must clear the line by `tie`, so a negative one takes in those on it. While `is_mass` holds,
    the cells on the line are the null hypothesis itself, and do not count.
    """

    def __init__(
        self,
        scope: Scope,
        axes: Axes,
        gaps: Expr,
        posterior: Block,
        line: Expr,
        side: Expr,
        tie: Term,
        is_mass: Expr | None = None,
    ) -> None:
        # A cell just half a step from the line counts whole, however a program rounds.
        # Only the answer's own cells, which have no prefix, get defined names.
        reach, add = axes.if_fixed(tie, axes.larger_step / 2 - TIE), partial(scope.add, named=not scope.prefix)
        low = add("lower_edge", "Wholly below the line: up to", line - reach, "amount")
        high = add("upper_edge", "Wholly above the line: from", line + reach, "amount")
        beyond = IF(side > 0, total((gaps >= high) * posterior), total((gaps <= low) * posterior))
        self.edges = Interval(low, high)
        self.parts = [scope.add("whole_cells", "Cells wholly on the better side", beyond, "share")]
        if not axes.is_listed:
            cut = total((gaps > low) * (gaps < high) * (0.5 + side * (gaps - line) / axes.larger_step) * posterior)
            cut = axes.if_fixed(0, cut if is_mass is None else IF(is_mass, 0, cut))
            self.parts.append(scope.add("cut_cells", "Cells cut by the line, about half of each", cut, "share"))
        self.total = add("slices_probability", "Their sum", sum_of(*self.parts), "share")


def add_up_claim(scope: Scope, query: Query, axes: Axes, gaps: Expr, posterior: Block, *, has_mass: bool) -> Beyond:
    """The claim's probability. On a fixed grid, a model at a threshold meets it. A point mass is never cut."""
    is_null = query.line_is_null
    tie = IF(is_null, TIE, -TIE)
    return Beyond(scope, axes, gaps, posterior, query.line, query.side, tie, is_null if has_mass else None)
