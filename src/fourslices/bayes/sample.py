"""One group's data, as cells."""

from dataclasses import dataclass

from fourslices.formula.expression import Block
from fourslices.formula.scope import Scope
from fourslices.study import inputs


@dataclass(frozen=True)
class Counts:
    successes: Block
    failures: Block


@dataclass(frozen=True)
class Sample:
    role: str
    """Treatment or control; empty for one proportion. It begins the names of the group's blocks."""
    label: Block
    trials: Block
    counts: Counts
    pooled: Counts
    """All the data that the prior is updated by: these counts, and any earlier ones."""
    earlier: Counts | None = None

    def titled(self, title: str) -> str:
        return f"{self.role.title()}: {title[0].lower()}{title[1:]}" if self.role else title


def typed_sample(scope: Scope, role: str) -> Sample:
    own = scope.within(role)
    label, successes, trials = (own.input(each) for each in (inputs.LABEL, inputs.SUCCESSES, inputs.TRIALS))
    counts = Counts(successes, own.add("failures", "Failures", trials - successes, "count", named=True))
    return Sample(role, label, trials, counts, counts)
