"""What an optional part is given, and what it gives back. A part is a module with these four functions."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Protocol

from fourslices.formula.expression import Block, Term
from fourslices.formula.scope import Scope
from fourslices.model.bayes.slices import FourSlices
from fourslices.model.priors.prior import Cells, Prior
from fourslices.model.results.evidence import Evidence
from fourslices.model.results.exhibit import Exhibit
from fourslices.study.spec import Study


@dataclass(frozen=True, eq=False)
class Core:
    prior: Prior
    slices: FourSlices
    evidence: Evidence
    prior_words: Term


@dataclass(frozen=True, eq=False)
class Addition:
    exhibits: tuple[Exhibit, ...]
    sentence: Block | None = None
    """It joins the answer."""
    leads: bool = False
    """Its sentence and its sheets come before all others."""


class Part(Protocol):
    def size_of(self, study: Study) -> Hashable:
        """All that decides which cells the part has. Everything else is an input."""

    def cells_of(self, study: Study) -> Cells:
        """The values of its inputs."""

    def options_of(self, cells: Cells) -> dict[str, Any]:
        """The study options that its cells give back."""

    def add(self, scope: Scope, core: Core, size: Any) -> Addition: ...
