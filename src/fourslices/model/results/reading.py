"""What the grid or the curves give. What a method cannot give is None."""

from collections.abc import Callable
from dataclasses import dataclass, field

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import AND, IF, MAX, MEDIAN
from fourslices.formula.scope import Scope
from fourslices.model.results.exhibit import Item, Row


@dataclass(frozen=True, eq=False)
class Interval:
    low: Block
    high: Block


@dataclass(frozen=True, eq=False)
class Sides:
    at_least: Block
    at_most: Block


@dataclass(frozen=True, eq=False)
class Margin:
    below: Block
    within: Block
    above: Block


@dataclass(frozen=True, eq=False)
class Reading:
    """One method's results: the treatment against the control; or one proportion against its value."""

    p_higher: Block
    p_equal: Block | None
    p_lower: Block
    means: tuple[Block, ...]
    interval: Interval | None
    threshold: Sides | None = None
    ratio_threshold: Sides | None = None
    margin: Margin | None = None


@dataclass(frozen=True, eq=False)
class Null:
    """What the data say of the null hypothesis: its Bayes factor, and the rate's mean if it holds."""

    log_bayes_factor: Block
    mean: Expr
    shapes: tuple[Block, Block] | None = None
    """The beta curve of the rate that two groups then share."""


@dataclass(frozen=True, eq=False)
class Tie:
    """A point mass at equality, after the data. With no `probability` there is none, and it changes nothing."""

    probability: Block | None = None
    null: Null | None = None

    def mixed(self, if_different: Expr, if_equal: Term | None = None) -> Expr:
        """A result with the two cases weighed by their probabilities. Unless it is given, it is 0 at equality."""
        if self.probability is None:
            return if_different
        weighted = (1 - self.probability) * if_different
        return weighted if if_equal is None else weighted + self.probability * if_equal

    def mean(self, if_different: Expr) -> Expr:
        return self.mixed(if_different, self.null.mean if self.null else None)

    def tail(self, scope: Scope, tail: Block, up_to_equality: Block) -> Block:
        """The tail to seek in the curve alone, so that curve and mass together leave `tail`."""
        if self.probability is None:
            return tail
        share = IF(tail <= up_to_equality, tail, tail - self.probability) / MAX(1 - self.probability, 1e-12)
        inside = self.quantile(tail, up_to_equality, MEDIAN(1e-12, share, 1 - 1e-12), 0.5)
        return scope.add("share", "The same if the rates differ, unless it ends at equality", inside)

    def quantile(self, tail: Block, up_to_equality: Block, of_the_curve: Expr, at_equality: Term) -> Expr:
        """The curve's quantile, unless the tail ends inside the mass."""
        if self.probability is None:
            return of_the_curve
        return IF(AND(tail > up_to_equality, tail <= up_to_equality + self.probability), at_equality, of_the_curve)


@dataclass(frozen=True, eq=False)
class Curves:
    """All that a prior gives with no grid."""

    reading: Reading
    ratio: Interval | None = None
    odds_ratio: Interval | None = None
    bayes_factor: Block | None = None
    height: Callable[[Block, Expr], Expr] | None = None
    """For the chart: the probability within half a step of each of some values, given those and the step."""
    rows: tuple[Row, ...] = ()
    """More single results, for the details."""
    items: tuple[Item, ...] = ()
    """More tables and plots, for the details."""
    odds_ratio_words: Block | None = None
    """Its interval, for the first sheet in place of the ratio's."""
    tie: Tie = field(default_factory=Tie)
