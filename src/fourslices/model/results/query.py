"""What a study asks: its groups, its one claim, and the settings that every result reads."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import IF
from fourslices.model.bayes.sample import Sample


@dataclass(frozen=True, eq=False)
class Claim:
    """The claim in words: `subject` is `predicate`. If it is false, and not by a tie, `subject` is `opposite`."""

    subject: Term
    predicate: Block
    opposite: Expr
    words: Block


@dataclass(frozen=True, eq=False)
class Query:
    """The claim is that the difference, or the one rate, is on the better side of `line`."""

    samples: tuple[Sample, ...]
    line: Block
    side: Block
    """The better side: 1 for above, and -1 for below."""
    claim: Claim
    level: Block
    level_words: Block
    outcome: Block
    margin: Block | None = None
    ratio_threshold: Block | None = None
    """These two cells may be empty, and a plain workbook has them only if they were given."""

    @property
    def prefers_lower(self) -> Expr:
        """A test, that a lower rate is better."""
        return self.side < 0

    def better(self, above: Term, below: Term) -> Expr:
        """Whichever of the two is on the better side."""
        return IF(self.prefers_lower, below, above)
