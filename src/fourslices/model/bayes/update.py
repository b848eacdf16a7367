"""One update by Bayes' rule: each group's likelihood, and the four slices with their axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import product_of, sum_of
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.likelihood import Likelihood
from fourslices.model.bayes.sample import Counts
from fourslices.model.bayes.slices import SLICES, FourSlices, four_slices


@dataclass(frozen=True, eq=False)
class Bayes:
    """The four slices, and what stands around them."""

    slices: FourSlices
    axes: dict[str, tuple[Block, ...]]
    """The axes as they stand around each slice."""
    likelihoods: tuple[Block, ...]
    """Each of two groups' own. One proportion's is the slice itself."""
    log_scale: Block | None
    needs_logs: tuple[Block, ...]
    """For each value of each axis, 1 if logs stand in for the textbook's formula."""


Writer: TypeAlias = Callable[[Scope, Block, Counts], Likelihood]
"""A way to write one group's likelihood along a copy of its axis."""


def update(scope: Scope, axes: Axes, prior: Expr, counts: Sequence[Counts], write: Writer) -> Bayes:
    """Update a prior with each group's counts."""
    scope = scope.section("The slices", "What stands around them.")
    around = {name: axes.repeated(scope.within(name)) for name in SLICES[1:]}
    around["prior"] = axes.repeated(scope.within("prior")) if scope.prefix else axes.values
    groups = zip(axes.each, around["likelihood"], counts, strict=True)
    each = [write(scope.within(axis.role), values, data) for axis, values, data in groups]
    scales = [group.log_scale for group in each if group.log_scale]
    scale = scope.add("likelihood_log_scale", "Log of the factor taken out", sum_of(*scales)) if scales else None
    factors = tuple(
        scope.within(axis.role).add("likelihood", "Likelihood", group.formula, "group")
        for axis, group in zip(axes.each, each, strict=True)
        if axis.role
    )
    slices = four_slices(scope, prior, product_of(*factors) if factors else each[0].formula)
    return Bayes(slices, around, factors, scale, tuple(group.needs_logs for group in each if group.needs_logs))
