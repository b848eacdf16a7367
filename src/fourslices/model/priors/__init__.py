"""The priors. Any but a table may be wrapped in a point mass at equality."""

from fourslices.errors import InputError, option
from fourslices.formula.scope import Scope
from fourslices.model.priors.beta import BetaPrior
from fourslices.model.priors.effect.prior import EffectPrior
from fourslices.model.priors.equality import WithEquality
from fourslices.model.priors.prior import Prior
from fourslices.model.priors.table import TablePrior
from fourslices.model.priors.textbook import TextbookPrior
from fourslices.model.rates.rates import Rates
from fourslices.study.prior import PriorKind


def prior_of(scope: Scope, rates: Rates, kind: PriorKind) -> Prior:
    """The prior of that kind, with its inputs."""
    if kind.family == "table":
        return TablePrior(scope, rates)
    prior = BetaPrior(scope, rates) if kind.family == "beta" else EffectPrior(scope, rates, kind)
    return WithEquality(prior) if kind.tests_equality else prior


def textbook_prior_of(scope: Scope, rates: Rates, kind: PriorKind, *, flat: bool) -> Prior:
    """The same in the textbook's formulas alone. `flat` says that no beta shapes were given."""
    if kind.family == "table":
        return TablePrior(scope, rates)
    if kind.family != "beta":
        raise InputError(f"a prior on the effect has no textbook formula: leave out {option('plain', True)}.")
    prior = TextbookPrior(scope, rates, flat=flat)
    return WithEquality(prior) if kind.tests_equality else prior
