"""A weight for each model."""

from fourslices.formula.expression import Term
from fourslices.formula.functions import total
from fourslices.model.bayes.axes import Axes
from fourslices.model.priors.prior import Prior, PriorSlice
from fourslices.study import inputs


class TablePrior(Prior):
    """The user's own weights, scaled to sum to 1. It has no curves."""

    def words(self) -> Term:
        return "the table of weights, scaled to sum to 1"

    def on_grid(self, axes: Axes) -> PriorSlice:
        scope = self.scope
        if not axes.is_listed:
            message = "A prior table needs its grid: type the start and the step again."
            scope.check("pinned", "The table's grid is fixed", axes.is_pinned, message)
        weights = scope.input(inputs.PRIOR_WEIGHTS, axes.shape)
        sum_ = scope.add("prior_weights_total", "Sum of the weights", total(weights), named=True)
        scope.check("weights", "Some model has a weight", sum_ > 0, "The prior weights are all 0.")
        how = "each model's weight, over the sum of the weights"
        return PriorSlice(weights / sum_, how, beneath=(sum_,), weights=weights)
