"""What is asked of a comparison, and what the grid or the curves answer."""

from dataclasses import dataclass

from fourslices.formula.expression import Block


@dataclass(frozen=True)
class Settings:
    level: Block
    threshold: Block
    margin: Block | None
    prefers_lower: Block


@dataclass(frozen=True)
class Interval:
    low: Block
    high: Block


@dataclass(frozen=True)
class Tie:
    """A testing prior's posterior probability that the proportions are equal, and their common curve if they are."""

    probability: Block
    a: Block
    b: Block
