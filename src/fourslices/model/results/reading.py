"""What a study asks, and what the grid or the curves answer. What a method cannot give is None."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, Term
from fourslices.model.results.exhibit import Item, Plot, Row


@dataclass(frozen=True, eq=False)
class Settings:
    """The cells of a margin and a ratio threshold may be empty."""

    level: Block
    level_words: Block
    outcome: Block
    prefers_lower: Expr
    """A test, for IF."""
    threshold: Block | None = None
    ratio_threshold: Block | None = None
    margin: Block | None = None
    above: Block | None = None
    """One proportion's value to compare with."""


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
    """The treatment against the control; or one proportion against its value, with the interval its own."""

    p_higher: Block
    p_equal: Block | None
    p_lower: Block
    means: tuple[Block, ...]
    interval: Interval | None
    threshold: Sides | None = None
    ratio_threshold: Sides | None = None
    margin: Margin | None = None


@dataclass(frozen=True, eq=False)
class Curves:
    """All that a prior gives with no grid."""

    reading: Reading
    ratio: Interval | None = None
    odds_ratio: Interval | None = None
    bayes_factor: Block | None = None
    plot: Plot | None = None
    """For the first sheet."""
    rows: tuple[Row, ...] = ()
    """More single results, for the details."""
    items: tuple[Item, ...] = ()
    """More tables and plots, for the details."""
    remarks: tuple[Term, ...] = ()
    """Sentences for the answer. One that does not apply is empty."""
    tie: "Tie | None" = None
    odds_ratio_words: Block | None = None
    """Its interval, for a headline in place of the ratio's."""


@dataclass(frozen=True, eq=False)
class Tie:
    """A testing prior's posterior probability that the proportions are equal, and their common curve if they are."""

    probability: Block
    a: Block
    b: Block
