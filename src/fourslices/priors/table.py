"""A weight for each model."""

from fourslices.bayes.axes import Axes
from fourslices.bayes.beta import updated
from fourslices.bayes.sample import Sample
from fourslices.formula.expression import Expr
from fourslices.formula.functions import total
from fourslices.formula.scope import Scope
from fourslices.priors.prior import Prior
from fourslices.study import inputs


class TablePrior(Prior):
    def __init__(self, scope: Scope, samples: tuple[Sample, ...]) -> None:
        super().__init__(scope, samples)
        self.posteriors = tuple(updated(scope, sample, 1, 1) for sample in samples)

    def cells(self, axes: Axes) -> Expr:
        scope = self.scope.section("Prior table", "")
        weights = scope.input(inputs.PRIOR_WEIGHTS, (axes.values[0].shape[0], axes.values[-1].shape[1]))
        return weights / scope.add("prior_weights_total", "Sum of the weights", total(weights))
