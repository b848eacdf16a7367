"""What is read off the posterior slice: sums of its cells."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    ISNUMBER,
    blank_unless,
    every,
    largest,
    row_sums,
    smallest,
    total,
)
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.slices import Slice
from fourslices.model.results.claimed import Claimed
from fourslices.model.results.distribution import Distribution, End
from fourslices.model.results.reading import Estimates, Interval, PosteriorReading, add_chances
from fourslices.study import inputs


@dataclass(frozen=True, eq=False)
class Mean:
    terms: Block
    value: Block


@dataclass(frozen=True, eq=False)
class Subset:
    ranges: tuple[Interval, ...]
    probability: Block


@dataclass(frozen=True, eq=False)
class ProbableSet:
    """The most probable values of one proportion, taken until they reach the level. Equals go in together."""

    values: Block
    probabilities: Block
    content: Block
    ends: Interval


@dataclass(frozen=True, eq=False)
class ReadOff:
    """All that is read from the posterior. Two rates have a subset, and one has its most probable values."""

    reading: PosteriorReading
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


def means_of(scope: Scope, axes: Axes, values: tuple[Block, ...], posterior: Slice) -> tuple[Mean, ...]:
    """Each group's mean. `values` are the axes as they stand around the posterior."""
    means = []
    for axis, each, sums in zip(axes.each, values, posterior.sums, strict=True):
        label = "Value × sum" if axis.role else "Value × posterior"
        terms = scope.within(axis.role).add("mean_terms", label, each * sums, "term")
        label = f"{axis.role} mean".strip().capitalize()
        means.append(Mean(terms, scope.within("grid", axis.role).add("mean", label, total(terms), "term")))
    return tuple(means)


def subset_of(scope: Scope, axes: Axes, posterior: Block) -> Subset:
    """The probability of a rectangle of models, whose ends are inputs."""
    owners = [scope.within("subset", axis.role) for axis in axes.each]
    rows, columns = (Interval(own.input(inputs.SUBSET_FROM), own.input(inputs.SUBSET_TO)) for own in owners)
    t, c = axes.values
    inside = (t >= rows.low) * (t <= rows.high) * (c >= columns.low) * (c <= columns.high)
    return Subset((rows, columns), scope.add("subset_probability", "Probability", total(inside * posterior), "percent"))


def add_sums(scope: Scope, posterior: Block, asked: Block | None = None, **events: Expr) -> dict[str, Block]:
    """For each event by name, add up the posterior's cells in which it holds."""
    return add_chances(scope.within("grid"), asked, **{name: total(each * posterior) for name, each in events.items()})


def probable_set(scope: Scope, p: Block, posterior: Block, level: Block) -> ProbableSet:
    """Find the most probable values of one proportion."""
    scope = scope.section(
        "The most probable values", "A value is in the set if the likelier ones fall short of the level."
    )
    likelier = scope.add(
        "likelier",
        "Probability of likelier values",
        row_sums((every(posterior) > posterior * 1.000000001) * every(posterior)),
    )
    values = scope.add("grid_set", "In the set", blank_unless(likelier < level - 1e-12, p), "axis")
    chances = scope.add("grid_set_probabilities", "Its probability", ISNUMBER(values) * posterior, "posterior")
    content = scope.add("grid_set_content", "Probability of the set", total(chances), "probability")
    low = scope.add("grid_set_low", "Lowest value in the set", smallest(values), "amount")
    high = scope.add("grid_set_high", "Highest value in the set", largest(values), "amount")
    return ProbableSet(values, chances, content, Interval(low, high))
