"""What is read off the posterior slice: sums of its cells."""

from typing import NamedTuple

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
from fourslices.model.bayes.update import Bayes
from fourslices.model.results.claimed import Beyond
from fourslices.model.results.distribution import Distribution, End
from fourslices.model.results.reading import Estimates, Interval, PosteriorReading, add_chances
from fourslices.study import inputs


class Mean(NamedTuple):
    """A group's mean on the grid, and the terms that add up to it."""

    terms: Block
    value: Block


class Subset:
    """A rectangle of models, whose ends are inputs, and its probability."""

    def __init__(self, scope: Scope, axes: Axes, posterior: Block) -> None:
        owners = [scope.within("subset", axis.role) for axis in axes.each]
        self.ranges = [Interval(own.input(inputs.SUBSET_FROM), own.input(inputs.SUBSET_TO)) for own in owners]
        (t, c), (rows, columns) = axes.values, self.ranges
        inside = (t >= rows.low) * (t <= rows.high) * (c >= columns.low) * (c <= columns.high)
        self.probability = scope.add("subset_probability", "Probability", total(inside * posterior), "percent")


class ProbableSet:
    """The most probable values of one proportion, taken until they reach the level. Equals go in together."""

    def __init__(self, scope: Scope, p: Block, posterior: Block, level: Block) -> None:
        note = "A value is in the set if the likelier ones fall short of the level."
        add = scope.subsection("grid_set", "The most probable values", note).add
        likelier = row_sums((every(posterior) > posterior * 1.000000001) * every(posterior))
        likelier = add("likelier", "Probability of likelier values", likelier)
        self.values = add("", "In the set", blank_unless(likelier < level - 1e-12, p), "axis")
        chances = add("probabilities", "Its probability", ISNUMBER(self.values) * posterior, "posterior")
        self.content = add("content", "Probability of the set", total(chances), "probability")
        low = add("low", "Lowest value in the set", smallest(self.values), "amount")
        self.ends = Interval(low, add("high", "Highest value in the set", largest(self.values), "amount"))


class ReadOff(NamedTuple):
    """All that is read from the posterior. Two rates have a subset, and one has its most probable values."""

    reading: PosteriorReading
    """With every cell counted whole."""
    means: tuple[Mean, ...]
    content: Block
    """The probability that the grid's interval or set holds."""
    claimed: Beyond
    distribution: Distribution
    ends: tuple[End, End]
    figures: Estimates
    subset: Subset | None = None
    probable: ProbableSet | None = None


def means_of(scope: Scope, axes: Axes, bayes: Bayes) -> tuple[Mean, ...]:
    """Each group's mean, from the axes and the sums that stand around the posterior."""
    means = []
    for axis, each, sums in zip(axes.each, bayes.axes["posterior"], bayes.slices.posterior.sums, strict=True):
        label = "Value × sum" if axis.role else "Value × posterior"
        terms = scope.within(axis.role).add("mean_terms", label, each * sums, "term")
        label = f"{axis.role} mean".strip().capitalize()
        means.append(Mean(terms, scope.within("grid", axis.role).add("mean", label, total(terms), "term")))
    return tuple(means)


def add_sums(scope: Scope, posterior: Block, asked: Block | None = None, **events: Expr) -> dict[str, Block]:
    """For each event by name, add up the posterior's cells in which it holds."""
    return add_chances(scope.within("grid"), asked, **{name: total(each * posterior) for name, each in events.items()})
