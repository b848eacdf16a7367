"""What one rate and two rates have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import IF, LOWER, ROUND, join
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.bayes.beta import Beta, Shapes
from fourslices.model.bayes.sample import Counts, Sample
from fourslices.model.bayes.update import Bayes
from fourslices.model.results.claimed import Claimed, add_up
from fourslices.model.results.distribution import Distribution, End
from fourslices.model.results.grid import Mean, ProbableSet, Subset
from fourslices.model.results.query import Claim, Query
from fourslices.model.results.reading import Curves, Null, Reading, Tie
from fourslices.study import inputs

Estimates: TypeAlias = Mapping[str, Expr]
"""One method's figures for the answer: probability, estimate, low and high, and for a margin, within and beyond."""
Pair: TypeAlias = tuple[Expr, Expr]


@dataclass(frozen=True, eq=False)
class ReadOff:
    """All that is read from the posterior. Two rates have a subset, and one has its most probable values."""

    reading: Reading
    """With every cell counted whole."""
    means: tuple[Mean, ...]
    content: Block
    """The probability that the grid's interval or set holds."""
    claimed: Claimed
    distribution: Distribution
    ends: tuple[End, End]
    figures: Estimates
    subset: Subset | None = None
    probable: ProbableSet | None = None


class Rates(ABC):
    """The rates that a study is about. What is estimated is their difference, or the one rate itself."""

    line: ClassVar[Input]
    """What the claim compares that with."""
    estimated: ClassVar[str]
    estimated_in_full: ClassVar[str]
    sign: ClassVar[str] = ""
    unit: ClassVar[str] = ""
    """What follows a figure that has been multiplied by 100: the sign always, and the unit once in a sentence."""
    kind: ClassVar[str]
    """Its number format."""
    null_words: ClassVar[str]
    """The null hypothesis, as a clause."""
    axis_label: ClassVar[str]

    def __init__(self, scope: Scope, samples: tuple[Sample, ...], optional: Sequence[Input] = ()) -> None:
        scope = scope.section("The claim", "What the answer gives the probability of, in words.")
        self.samples = samples
        self.settings = tuple(map(scope.input, (inputs.OUTCOME, inputs.LOWER_IS_BETTER, self.line, inputs.LEVEL)))
        outcome, direction, line, level = self.settings
        side = IF(LOWER(direction).equals("yes"), -1, 1)
        side = scope.add("better_side", "Better side: 1 is above, -1 below", side, named=True)
        subject, predicate, opposite = self.claim_words(scope.within("claim"), line, side)
        claimed = scope.text("claim_predicate", "What is claimed", predicate)
        claim = Claim(subject, claimed, opposite, scope.text("claim", "The claim", join(subject, " is ", claimed)))
        self.query = Query(
            samples,
            line,
            side,
            claim,
            level,
            level_words=scope.text("level_words", "The level", join(ROUND(100 * level, 6), "%")),
            outcome=scope.text("outcome_words", "What is counted", IF(outcome.equals(""), "successes", outcome)),
            **{each.name: scope.input(each) for each in optional},
        )

    @abstractmethod
    def claim_words(self, scope: Scope, line: Block, side: Block) -> tuple[Term, Expr, Expr]:
        """The claim's subject, what is claimed of it, and the opposite."""

    @abstractmethod
    def contrast(self, each: Sequence[Expr]) -> Expr:
        """What is estimated, from a rate for each group."""

    @property
    @abstractmethod
    def null_value(self) -> Expr:
        """What that is under the null hypothesis."""

    @abstractmethod
    def read_slices(self, scope: Scope, axes: Axes, bayes: Bayes, *, tests_equality: bool) -> ReadOff:
        """Read the answer, and every other result, from the posterior."""

    @abstractmethod
    def read_curves(self, scope: Scope, curves: Sequence[Beta], tie: Tie) -> Curves:
        """The same from the beta posteriors, with no grid."""

    @abstractmethod
    def figures(self, reading: Reading, otherwise: Estimates) -> Estimates:
        """The answer's figures from a reading, or from `otherwise` where it has none."""

    @abstractmethod
    def chance_above(self, scope: Scope, shapes: Sequence[Expr], line: Expr | None) -> Expr:
        """P(above the line) from each group's a and b, which may be columns. No line is the null value."""

    @abstractmethod
    def null_models(self, scope: Scope, axes: Axes) -> Expr:
        """For each model, 1 if it stands for the null hypothesis."""

    @abstractmethod
    def null_priors(self, shapes: Sequence[Pair]) -> list[Pair]:
        """The beta prior of each rate that is still free under the null hypothesis."""

    @abstractmethod
    def null(self, scope: Scope, priors: Sequence[Shapes], curves: Sequence[Beta], free: Sequence[Shapes]) -> Null:
        """Weigh the null hypothesis against beta priors. `free` holds its own."""

    @abstractmethod
    def log_evidence(self, pooled: Counts, free: Sequence[Shapes]) -> Expr:
        """The log probability of all the groups' counts together, under the null hypothesis."""

    @abstractmethod
    def questions(
        self, scope: Scope, axes: Axes, figures: Estimates, grid: Reading, curves: Curves | None
    ) -> list[Expr]:
        """A line of the answer for each other question that may be asked. One that is not asked is empty."""

    @property
    def line_is_null(self) -> Expr:
        """A test, that the claim leaves out the null hypothesis but borders on it."""
        return self.query.line.equals(self.null_value)

    def line_name(self) -> Term:
        """What a chart's legend calls the line."""
        return "the value to compare with"

    def chance(self, scope: Scope, shapes: Sequence[Expr], tie: Tie | None = None) -> Expr:
        """The claim's probability from each group's a and b, which may be columns."""
        query = self.query
        above = self.chance_above(scope, shapes, query.line)
        return (tie or Tie()).mixed(query.better(above, 1 - above), query.side * (self.null_value - query.line) > 0)

    def _claimed(self, scope: Scope, axes: Axes, posterior: Block, *, tests_equality: bool) -> Claimed:
        """On a fixed grid, a model at a threshold meets it. A point mass is never cut."""
        query, tie = self.query, IF(self.line_is_null, TIE, -TIE)
        is_mass = self.line_is_null if tests_equality else None
        return add_up(scope, axes, self.contrast(axes.values), posterior, query.line, query.side, tie, is_mass)
