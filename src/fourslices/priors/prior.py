"""What every prior brings."""

from abc import ABC, abstractmethod
from typing import ClassVar

from fourslices.bayes.axes import Axes
from fourslices.bayes.beta import Beta
from fourslices.bayes.sample import Sample
from fourslices.formula.expression import Expr
from fourslices.formula.scope import Scope
from fourslices.results.reading import Settings


class Prior(ABC):
    needs_diagonal: ClassVar[bool] = False
    posteriors: tuple[Beta, ...]
    """The curves that an automatic grid follows."""

    def __init__(self, scope: Scope, samples: tuple[Sample, ...]) -> None:
        self.scope, self.samples = scope, samples

    @abstractmethod
    def cells(self, axes: Axes) -> Expr:
        """Slice 1: each model's probability."""

    def curves(self, settings: Settings) -> None:
        """The results with no grid, if this prior has any."""
        return
