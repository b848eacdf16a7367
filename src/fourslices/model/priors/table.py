"""A weight for each model."""

from fourslices.formula.functions import total
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes
from fourslices.model.priors.prior import Prior, PriorSlice
from fourslices.model.results.reading import Settings
from fourslices.study.inputs import PRIOR_WEIGHTS


class TablePrior(Prior):
    def on_grid(self, axes: Axes) -> PriorSlice:
        if not axes.is_listed:
            message = "A prior table needs its grid: type the start and the step again."
            self.scope.check("pinned", "The table's grid is fixed", axes.is_pinned, message, Stage.SETTINGS)
        return self.plainly(self.scope, axes, self.settings, flat=False)

    @classmethod
    def plainly(cls, scope: Scope, axes: Axes, settings: Settings, *, flat: bool) -> PriorSlice:
        weights = scope.input(PRIOR_WEIGHTS, axes.shape)
        sum_ = scope.add("prior_weights_total", "Sum of the weights", total(weights), named=True)
        scope.check("weights", "Some model has a weight", sum_ > 0, "The prior weights are all 0.", Stage.SETTINGS)
        how = "each model's weight, over the sum of the weights"
        return PriorSlice(
            weights / sum_, how, "the table of weights, scaled to sum to 1", beneath=(sum_,), weights=weights
        )
