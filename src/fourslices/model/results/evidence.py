"""All that an answer is drawn from, and which of the grid and the curves leads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import IF
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.sample import Sample
from fourslices.model.results.fit import Fit
from fourslices.model.results.reading import Curves, Reading, Settings

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Evidence:
    samples: tuple[Sample, ...]
    settings: Settings
    axes: Axes
    grid: Reading
    curves: Curves | None
    fit: Fit
    conflict: Expr | None
    is_table: bool
    decimals: int | None = None
    """A plain workbook writes its percentages to so many places."""
    smoothed: Reading | None = None
    """It stands in for what the curves do not give, unless the grid is fixed."""

    @property
    def grid_leads(self) -> Expr:
        """A test. A fixed grid is the user's own model."""
        return self.axes.is_fixed.equals(1)

    @property
    def tests_equality(self) -> bool:
        return self.curves is not None and self.curves.reading.p_equal is not None

    def either(self, on_grid: Term, on_curves: Term) -> Expr:
        if self.curves is None or self.axes.is_listed:
            return term(on_grid)
        return IF(self.grid_leads, on_grid, on_curves)

    def leading(self, result: Callable[[Reading], Block | None]) -> Expr:
        """A result from the method that leads, or from the grid if the curves do not give it."""
        return self.leading_part(result, lambda block: block)

    def leading_part(self, result: Callable[[Reading], T | None], part: Callable[[T], Block]) -> Expr:
        """The same, for one cell of a result that has several, such as an interval."""
        on_grid, on_curves = result(self.grid), result(self.curves.reading) if self.curves else None
        assert on_grid is not None
        if on_curves is None and self.smoothed:
            on_curves = result(self.smoothed)
        return part(on_grid) if on_curves is None else self.either(part(on_grid), part(on_curves))

    def whose(self, result: Callable[[Reading], object]) -> Expr:
        """Words that label a result as the grid's, if it is."""
        return self.either(" on the grid", "" if self.curves and result(self.curves.reading) else " on the grid")
