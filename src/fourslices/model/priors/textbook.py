"""A flat or a beta prior in the textbook's own formulas, for the plain workbook."""

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import MIN, product_of, total
from fourslices.formula.scope import Scope
from fourslices.model.bayes.axes import Axes, GroupAxis
from fourslices.model.bayes.beta import Shapes
from fourslices.model.bayes.likelihood import textbook_on_a_list, within_range
from fourslices.model.priors.beta import Betas
from fourslices.model.priors.prior import PriorSlice

_UNDER_1 = "A prior shape under 1 cannot be written plainly on a grid that holds 0 or 1. Use the full workbook."


class TextbookPrior(Betas):
    """A beta(a, b) prior is the likelihood of a - 1 successes and b - 1 failures."""

    def weights(self, scope: Scope, shapes: Shapes, axis: GroupAxis) -> tuple[Block, Expr]:
        """They are not scaled, so check that the textbook's powers can hold them."""
        a, b = shapes
        if {0, 1} & set(axis.listed):
            scope.check("plain_shapes", "The prior's shapes are at least 1", MIN(a, b) >= 1, _UNDER_1)
        holds = within_range(axis.values, a - 1, b - 1)
        message = scope.phrase("The {} prior is too strong for the plain formulas. Use the full workbook.")
        scope.check("plain_prior", "The formulas can hold the prior", holds, message)
        formula = textbook_on_a_list(axis.values, a - 1, b - 1)
        return scope.add("prior_weight", "Prior weight", formula, "group"), term(0)

    def on_grid(self, axes: Axes) -> PriorSlice:
        if not (weights := self.apart(axes).factors):
            models = axes.count_models(self.scope)
            return PriorSlice(1 / models, "one over the number of models", beneath=(models,))
        sum_ = self.scope.add(
            "prior_weights_total", "Sum over the models", product_of(*map(total, weights)), named=True
        )
        how = "each proportion has the weight p^(a − 1) × (1 − p)^(b − 1), scaled so that the models sum to 1"
        return PriorSlice(product_of(*weights) / sum_, how, weights, (sum_,))
