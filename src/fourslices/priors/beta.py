"""A beta prior for each proportion, independently."""

from fourslices.bayes.axes import Axes
from fourslices.bayes.beta import Shapes, shapes_of, updated
from fourslices.bayes.sample import Sample
from fourslices.formula.expression import Expr
from fourslices.formula.scope import Scope
from fourslices.priors.prior import Prior
from fourslices.priors.weights import Weights, beta_weights
from fourslices.results.curves import compare_curves
from fourslices.results.equality import equality
from fourslices.results.reading import Settings
from fourslices.study import inputs


class BetaPrior(Prior):
    def __init__(self, scope: Scope, samples: tuple[Sample, ...]) -> None:
        super().__init__(scope, samples)
        scope = scope.section("The beta priors", "A common proportion, if there is one, has the average shapes.")
        self.shapes: list[Shapes] = []
        for sample in samples:
            own = scope.within(sample.role)
            self.shapes.append(shapes_of(own, own.input(inputs.PRIOR_A), own.input(inputs.PRIOR_B)))
        (first, second), own = self.shapes, scope.within("common")
        a = own.add("prior_a", "Common proportion: a", (first.a + second.a) / 2)
        self.common = shapes_of(own, a, own.add("prior_b", "Common proportion: b", (first.b + second.b) / 2))
        self.posteriors = tuple(
            updated(scope, sample, each.a, each.b) for sample, each in zip(samples, self.shapes, strict=True)
        )

    def weights(self, axes: Axes) -> list[Weights]:
        return [
            beta_weights(self.scope.within(sample.role), sample.titled("Prior weights"), shapes, axis)
            for sample, shapes, axis in zip(self.samples, self.shapes, axes.each, strict=True)
        ]

    def cells(self, axes: Axes) -> Expr:
        rows, columns = self.weights(axes)
        return rows.values * columns.values

    def curves(self, settings: Settings) -> None:
        equality(self.scope, self.samples, self.shapes, self.posteriors, self.common)
        compare_curves(self.scope, self.samples, self.posteriors, settings)
