"""One update by Bayes' rule: each group's likelihood, and the four slices with their axes."""

from collections.abc import Callable, Sequence

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import product_of, sum_of
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import Axes
from fourslices.model.bayes.likelihood import Likelihood
from fourslices.model.bayes.sample import Counts
from fourslices.model.bayes.slices import SLICES, four_slices

Writer = Callable[[Scope, Block, Counts], Likelihood]
"""A way to write one group's likelihood along a copy of its axis."""


class Bayes:
    """A prior updated with each group's counts: the four slices, and what stands around them."""

    def __init__(self, scope: Scope, axes: Axes, prior: Expr, counts: Sequence[Counts], write: Writer) -> None:
        scope = scope.section("The slices", "What stands around them.")
        self.axes = {name: axes.repeated(scope.within(name)) for name in SLICES[1:]}
        """The axes as they stand around each slice."""
        # The study's own prior has the axes themselves. An earlier study's, behind its prefix, repeats them.
        self.axes["prior"] = axes.repeated(scope.within("prior")) if scope.prefix else axes.values
        groups = zip(axes.each, self.axes["likelihood"], counts, strict=True)
        each = [write(scope.within(axis.role), values, data) for axis, values, data in groups]
        self.needs_logs = [group.needs_logs for group in each if group.needs_logs]
        """For each value of each axis, 1 if logs stand in for the textbook's formula."""
        scales, label = [group.log_scale for group in each if group.log_scale], "Log of the factor taken out"
        self.log_scale = scope.add("likelihood_log_scale", label, sum_of(*scales)) if scales else None
        self.likelihoods = tuple(
            scope.within(axis.role).add("likelihood", "Likelihood", group.formula, "group")
            for axis, group in zip(axes.each, each, strict=True)
            if axis.role
        )
        """Each of two groups' own. One proportion's is the slice itself."""
        self.slices = four_slices(scope, prior, product_of(*self.likelihoods or [each[0].formula]))
