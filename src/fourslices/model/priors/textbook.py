"""A flat or a beta prior in the textbook's own formulas, for the plain workbook."""

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import MIN, product_of, total
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.axes import Axes, GroupAxis
from fourslices.model.bayes.likelihood import textbook_on_a_list, within_range
from fourslices.model.priors.beta import are_flat, describe_betas, shape_inputs
from fourslices.model.priors.prior import Density, PriorSlice, SmoothPrior
from fourslices.model.rates import Rates


class TextbookPrior(SmoothPrior):
    """A beta(a, b) prior is the likelihood of a - 1 successes and b - 1 failures. A flat one has no cells for them."""

    def __init__(self, scope: Scope, rates: Rates, *, flat: bool) -> None:
        super().__init__(scope, rates)
        self.shapes = [] if flat else shape_inputs(scope, self.samples)
        self.is_flat = term(1) if flat else are_flat(self.shapes)

    def words(self) -> Term:
        return describe_betas(self.scope, self.samples, self.shapes, self.is_flat) if self.shapes else "flat"

    def apart(self, axes: Axes) -> Density:
        groups = zip(axes.each, self.shapes, strict=False)
        weights = tuple(_weights(self.scope.within(axis.role), axis, *shapes) for axis, shapes in groups)
        return Density(weights, outside=weights)

    def together(self, axes: Axes) -> Density:
        free = self.rates.null_priors(self.shapes) if self.shapes else []
        return Density(tuple(_weights(self.scope.within("common"), axes.each[0], *shapes) for shapes in free))

    def curves(self, p_equal: object = None) -> None:
        """The textbook has none."""

    def on_grid(self, axes: Axes) -> PriorSlice:
        if not (weights := self.apart(axes).factors):
            models = axes.count_models(self.scope)
            return PriorSlice(1 / models, "one over the number of models", beneath=(models,))
        sum_ = self.scope.add(
            "prior_weights_total", "Sum over the models", product_of(*map(total, weights)), named=True
        )
        how = "each proportion has the weight p^(a − 1) × (1 − p)^(b − 1), scaled so that the models sum to 1"
        return PriorSlice(product_of(*weights) / sum_, how, weights, (sum_,))


def _weights(scope: Scope, axis: GroupAxis, a: Expr, b: Expr) -> Block:
    """Beta weights along an axis, with checks that the textbook's powers can hold them."""
    if {0, 1} & set(axis.listed):
        message = "A prior shape under 1 cannot be written plainly on a grid that holds 0 or 1. Use the full workbook."
        scope.check("plain_shapes", "The prior's shapes are at least 1", MIN(a, b) >= 1, message, Stage.SETTINGS)
    holds = within_range(axis.values, a - 1, b - 1)
    message = scope.phrase("The {} prior is too strong for the plain formulas. Use the full workbook.")
    scope.check("plain_prior", "The formulas can hold the prior", holds, message, Stage.SETTINGS)
    return scope.add("prior_weight", "Prior weight", textbook_on_a_list(axis.values, a - 1, b - 1), "group")
