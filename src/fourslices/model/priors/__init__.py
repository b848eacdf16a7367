"""The priors. Any but a table may be wrapped in a point mass at equality."""

from collections.abc import Callable

from fourslices.formula.scope import Scope
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.priors.effect.prior import EffectPrior
from fourslices.model.priors.equality import WithEquality
from fourslices.model.priors.prior import Prior, SmoothPrior
from fourslices.model.priors.table import TablePrior
from fourslices.model.rates import Rates
from fourslices.study.prior import PriorKind


def prior_of(
    scope: Scope, rates: Rates, kind: PriorKind, beta: Callable[[Scope, Rates], SmoothPrior] = BetaPrior
) -> Prior:
    """The prior of that kind, with its inputs. `beta` makes beta priors, which a plain workbook writes its own way."""
    if kind.family == "table":
        return TablePrior(scope, rates)
    prior = beta(scope, rates) if kind.family == "beta" else EffectPrior(scope, rates, kind)
    return WithEquality(prior) if kind.tests_equality else prior
