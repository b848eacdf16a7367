"""A beta curve: the posterior of a proportion that may take any value."""

from dataclasses import dataclass

from fourslices.bayes.sample import Sample
from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import BETAINV, GAMMALN, SQRT
from fourslices.formula.scope import Scope


@dataclass(frozen=True)
class Shapes:
    """A beta prior."""

    a: Block
    b: Block
    log_beta: Block


@dataclass(frozen=True)
class Beta:
    a: Block
    b: Block
    mean: Block
    sd: Block
    low: Block
    high: Block
    """All but about 0.1% of the curve lies on each side of `low` and `high`."""


def log_beta(a: Term, b: Term) -> Expr:
    return GAMMALN(a) + GAMMALN(b) - GAMMALN(term(a) + b)


def beta_curve(scope: Scope, shape_a: Expr, shape_b: Expr) -> Beta:
    a = scope.add("beta_a", "Posterior shape a", shape_a)
    b = scope.add("beta_b", "Posterior shape b", shape_b)
    mean = scope.add("beta_mean", "Mean", a / (a + b), "amount")
    sd = scope.add("beta_sd", "Standard deviation", SQRT(mean * (b / (a + b)) / (a + b + 1)), "amount")
    low = scope.add("bulk_low", "0.1% quantile", BETAINV(0.001, a, b))
    return Beta(a, b, mean, sd, low, scope.add("bulk_high", "99.9% quantile", BETAINV(0.999, a, b)))


def updated(scope: Scope, sample: Sample, a: Term, b: Term) -> Beta:
    note = "A beta(a, b) prior becomes beta(a + successes, b + failures)."
    own = scope.within(sample.role).section(sample.titled("Beta posterior"), note)
    return beta_curve(own, sample.pooled.successes + a, sample.pooled.failures + b)


def shapes_of(scope: Scope, a: Block, b: Block) -> Shapes:
    return Shapes(a, b, scope.add("prior_log_beta", "Log of the beta function", log_beta(a, b)))
