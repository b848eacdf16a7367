"""What an optional part is given, and what it gives back. A part is a module with these four functions."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Protocol

from fourslices.formula.expression import Block
from fourslices.formula.scope import Scope
from fourslices.model.answer.evidence import Evidence
from fourslices.model.results.exhibit import Exhibit
from fourslices.study.prior import Cells
from fourslices.study.spec import Study


@dataclass(frozen=True, eq=False)
class Addition:
    """What an extra adds to the outputs."""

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

    def add(self, scope: Scope, evidence: Evidence, size: Any) -> Addition: ...
