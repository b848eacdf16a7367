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
from fourslices.model.bayes.axes import TIE, Axes
from fourslices.model.bayes.slices import Slice
from fourslices.model.results.query import Query
from fourslices.model.results.reading import Interval, Margin, Reading, Sides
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
    owners = [scope.within("subset", axis.role) for axis in axes.each]
    rows, columns = (Interval(own.input(inputs.SUBSET_FROM), own.input(inputs.SUBSET_TO)) for own in owners)
    t, c = axes.values
    inside = (t >= rows.low) * (t <= rows.high) * (c >= columns.low) * (c <= columns.high)
    return Subset((rows, columns), scope.add("subset_probability", "Probability", total(inside * posterior), "percent"))


def compare_cells(
    scope: Scope, axes: Axes, posterior: Block, query: Query, means: tuple[Mean, ...], interval: Interval
) -> Reading:
    t, c = axes.values
    scope = scope.within("grid").section("Read from the posterior", "Each adds up the cells where something holds.")

    def chance(name: str, label: str, event: Expr, asked: Block | None = None) -> Block:
        sum_ = total(event * posterior)
        return scope.add(name, label, sum_ if asked is None else blank_unless(ISNUMBER(asked), sum_), "probability")

    higher = chance("p_higher", "P(treatment is higher)", t > c)
    equal = chance("p_equal", "P(equal)", t.equals(c))
    lower = chance("p_lower", "P(treatment is lower)", t < c)
    threshold = Sides(
        chance("p_at_least", "P(difference at least the threshold)", t - c >= query.line - TIE),
        chance("p_at_most", "P(difference at most the threshold)", t - c <= query.line + TIE),
    )
    ratio = margin = None
    if (x := query.ratio_threshold) is not None:
        ratio = Sides(
            chance("p_ratio_at_least", "P(ratio at least its threshold)", t >= x * c - TIE, x),
            chance("p_ratio_at_most", "P(ratio at most its threshold)", t <= x * c + TIE, x),
        )
    if (x := query.margin) is not None:
        margin = Margin(
            chance("p_below_margin", "P(difference below minus the margin)", t - c < -x - TIE, x),
            chance("p_within", "P(difference within the margin)", (t - c >= -x - TIE) * (t - c <= x + TIE), x),
            chance("p_above_margin", "P(difference above the margin)", t - c > x + TIE, x),
        )
    return Reading(higher, equal, lower, tuple(mean.value for mean in means), interval, threshold, ratio, margin)


def probable_set(scope: Scope, p: Block, posterior: Block, level: Block) -> ProbableSet:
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


def compare_with_value(scope: Scope, p: Block, posterior: Block, value: Block, mean: Mean, ends: Interval) -> Reading:
    above, equal, below = (
        scope.add(
            f"grid_p_{name}", f"P({name.replace('equal', 'at')} the value)", total(event * posterior), "probability"
        )
        for name, event in (
            ("above", p > value + TIE),
            ("equal", (p >= value - TIE) * (p <= value + TIE)),
            ("below", p < value - TIE),
        )
    )
    return Reading(above, equal, below, (mean.value,), ends)
