"""What every prior brings: its inputs, its slice, its checks, its wording and, if it has them, its curves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from fourslices.errors import InputError
from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.beta import Beta, updated
from fourslices.model.bayes.sample import Sample
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.results.reading import Curves, Settings
from fourslices.study.prior import Cells as Cells


@dataclass(frozen=True, eq=False)
class PriorSlice:
    cells: Expr
    how: str
    """How a cell is made."""
    words: Term
    """What the prior is, in terms of its inputs."""
    outside: tuple[Block, ...] = ()
    """Each group's factor, to stand outside its axis."""
    beneath: tuple[Block, ...] = ()
    """Single cells that the formula reads, to stand under the slice."""
    weights: Block | None = None
    """An input with a cell for each model."""


class Prior(ABC):
    """By default a prior has no curves, and the grid gives the answer."""

    inputs: ClassVar[tuple[Input, ...]] = ()
    needs_diagonal: ClassVar[bool] = False
    """Whether the axes must keep one step, and values in common."""

    def __init__(self, scope: Scope, samples: tuple[Sample, ...], settings: Settings) -> None:
        self.scope, self.samples, self.settings = scope, samples, settings
        self.given = tuple(map(scope.input, self.inputs))
        self.posteriors = self.followed()

    def followed(self) -> tuple[Beta, ...]:
        """The curves that an automatic grid follows, and that a fixed one is held against."""
        return tuple(updated(self.scope, sample, 1, 1) for sample in self.samples)

    @abstractmethod
    def on_grid(self, axes: Axes) -> PriorSlice: ...

    @classmethod
    def plainly(cls, scope: Scope, axes: Axes, settings: Settings, *, flat: bool) -> PriorSlice:
        """The slice in the textbook's formulas alone. `flat` says that no beta shapes were given."""
        raise InputError(
            "this prior cannot be written in the textbook's formulas. Use the full workbook: leave out --plain."
        )

    def short_name(self) -> Term:
        """For the label of a result that depends on it."""
        return "this prior"

    def curves(self) -> Curves | None:
        return None

    def conflict(self, slices: FourSlices) -> Expr:
        """A test, that prior and data disagree."""
        return self.predicted_badly(slices)

    @staticmethod
    def predicted_badly(slices: FourSlices) -> Expr:
        """Whether the prior predicted the data a hundred times worse than a flat one on its grid."""
        rows, columns = slices.prior.cells.shape
        return slices.product.total * (100 * rows * columns) < slices.likelihood.total
