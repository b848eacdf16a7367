"""What a study asks: its groups, its one claim, and the settings that every result reads."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import IF, LOWER
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model.bayes.sample import Sample
from fourslices.model.results.reading import PointMass
from fourslices.model.results.words import in_percent
from fourslices.study import inputs


class Query(ABC):
    """The claim is that what is estimated, the difference or the one rate, is on the better side of `line`."""

    null_value: Expr
    """What is estimated, under the null hypothesis."""
    margin: Block | None = None
    ratio_threshold: Block | None = None
    """These two cells may be empty. One rate has neither, and a plain workbook only those that were given."""

    def __init__(self, scope: Scope, samples: tuple[Sample, ...], line: Input) -> None:
        scope = scope.section("The claim", "What the answer gives the probability of, in words.")
        self.samples = samples
        self.settings = tuple(map(scope.input, (inputs.OUTCOME, inputs.LOWER_IS_BETTER, line, inputs.LEVEL)))
        outcome, direction, self.line, self.level = self.settings
        side = IF(LOWER(direction).equals("yes"), -1, 1)
        self.side = scope.add("better_side", "Better side: 1 is above, -1 below", side, named=True)
        self.prefers_lower = self.side < 0
        self.subject, predicate, self.opposite = self.claim_words(scope.within("claim"))
        self.predicate = scope.text("claim_predicate", "What is claimed", predicate)
        self.claim = scope.text("claim", "The claim", self.subject, " is ", self.predicate)
        self.level_words = scope.text("level_words", "The level", in_percent(self.level), "%")
        self.outcome = scope.text("outcome_words", "What is counted", IF(outcome.equals(""), "successes", outcome))

    @abstractmethod
    def claim_words(self, scope: Scope) -> tuple[Term, Expr, Expr]:
        """The claim's subject, what is claimed of it, and what holds if that is false and not by a tie."""

    @abstractmethod
    def chance_above(self, scope: Scope, shapes: Sequence[Expr], line: Expr | None) -> Expr:
        """P(above the line) from each group's a and b, which may be columns. No line is the null value."""

    @property
    def line_is_null(self) -> Expr:
        """A test, that the claim leaves out the null hypothesis but borders on it."""
        return self.line.equals(self.null_value)

    def better(self, above: Term, below: Term) -> Expr:
        """Whichever of the two is on the better side."""
        return IF(self.prefers_lower, below, above)

    def chance(self, scope: Scope, shapes: Sequence[Expr], tie: PointMass | None = None) -> Expr:
        """The claim's probability from each group's a and b, which may be columns."""
        above = self.chance_above(scope, shapes, self.line)
        return (tie or PointMass()).mixed(self.better(above, 1 - above), self.side * (self.null_value - self.line) > 0)
