"""What the grid or the curves give. What a method cannot give is None."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fourslices.formula.expression import Block, Blocks, Expr, Term
from fourslices.formula.functions import AND, IF, ISNUMBER, MAX, MEDIAN, blank_unless
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import Shapes
from fourslices.model.bayes.sample import Sample
from fourslices.model.results.exhibit import Item, Row

Estimates = Mapping[str, Expr]
"""One method's figures for the answer: probability, estimate, low and high, and for a margin, within and beyond."""
_LABELS = {
    "p_higher": "P(treatment is higher)",
    "p_equal": "P(equal)",
    "p_lower": "P(treatment is lower)",
    "p_at_least": "P(difference at least the threshold)",
    "p_at_most": "P(difference at most the threshold)",
    "p_ratio_at_least": "P(ratio at least its threshold)",
    "p_ratio_at_most": "P(ratio at most its threshold)",
    "p_below_margin": "P(difference below minus the margin)",
    "p_within": "P(difference within the margin)",
    "p_above_margin": "P(difference above the margin)",
    "p_above": "P(above the value)",
    "p_below": "P(below the value)",
}


class Interval(NamedTuple):
    low: Block
    high: Block


def add_chances(scope: Scope, asked: Block | None = None, **formulas: Expr) -> dict[str, Block]:
    """Add probabilities by name. Those that answer an optional input, `asked`, are empty while it is."""
    return {
        name: scope.add(name, _LABELS[name], blank_unless(ISNUMBER(asked), each) if asked else each, "probability")
        for name, each in formulas.items()
    }


class Null(NamedTuple):
    """What the data say of the null hypothesis: its Bayes factor, and the rate's mean if it holds."""

    log_bayes_factor: Block
    mean: Expr
    shapes: Shapes | None = None
    """The beta curve of the rate that two groups then share."""


class PointMass(NamedTuple):
    """A point mass at equality, after the data. With no `probability` there is none, and it changes nothing."""

    probability: Block | None = None
    null: Null | None = None

    def mixed(self, if_different: Expr, if_equal: Term | None = None) -> Expr:
        """A result with the two cases weighed by their probabilities. Unless it is given, it is 0 at equality."""
        if self.probability is None:
            return if_different
        weighted = (1 - self.probability) * if_different
        return weighted if if_equal is None else weighted + self.probability * if_equal

    def reading(
        self, scope: Scope, samples: Sequence[Sample], means: Sequence[Expr], **apart: Expr
    ) -> "PosteriorReading":
        """The curves' results, from the means and the probabilities that hold if the null hypothesis does not."""
        scope, if_equal = scope.within("continuous"), self.null.mean if self.null else None
        return PosteriorReading(
            add_chances(scope, None, **{name: self.mixed(each) for name, each in apart.items()}),
            tuple(
                sample.add(scope, "mean", "Mean", self.mixed(mean, if_equal), "amount")
                for sample, mean in zip(samples, means, strict=True)
            ),
            tie=self,
        )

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


class PosteriorReading(NamedTuple):
    """The results of one method, the grid or the curves. `chances` go by their public names, less the method's."""

    chances: dict[str, Block]
    means: Blocks
    interval: Interval | None = None
    ratio: Interval | None = None
    odds_ratio: Interval | None = None
    bayes_factor: Block | None = None
    rows: tuple[Row, ...] = ()
    """More single results, for the details."""
    items: tuple[Item, ...] = ()
    """More tables and plots, for the details."""
    tie: PointMass = PointMass()
