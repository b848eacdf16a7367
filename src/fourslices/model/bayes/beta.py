"""A beta curve: the prior or the posterior of a proportion that may take any value."""

from typing import NamedTuple

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import BETADIST, GAMMALN, MAX, MEDIAN, SQRT
from fourslices.formula.scope import Scope
from fourslices.model.bayes.sample import Counts, Sample

_SCORE = 3.75
"""The normal score of about 99.99%."""


class Shapes(NamedTuple):
    """A beta's two shapes."""

    a: Expr
    b: Expr


class Beta(NamedTuple):
    """A beta curve. About 0.01% of it lies below `low`, and as much above `high`."""

    a: Block
    b: Block
    mean: Block
    sd: Block
    low: Block
    high: Block


def log_beta(a: Term, b: Term) -> Expr:
    """The log of the beta function."""
    return GAMMALN(a) + GAMMALN(b) - GAMMALN(term(a) + b)


def between(low: Expr, high: Expr, a: Expr, b: Expr) -> Expr:
    """A beta curve's probability from `low` to `high`, which may lie beyond 0 and 1."""
    return BETADIST(MEDIAN(0, high, 1), a, b) - BETADIST(MEDIAN(0, low, 1), a, b)


def marginal_likelihood(scope: Scope, prior: Shapes, counts: Counts) -> tuple[Shapes, Block]:
    """The shapes after the counts, and the log of the counts' probability: B(a + s, b + f) / B(a, b)."""
    a = scope.add("a", scope.phrase("Shape a: {}"), prior.a + counts.successes)
    b = scope.add("b", "... and shape b", prior.b + counts.failures)
    before = scope.add("prior_log_beta", "Log of the prior's beta function", log_beta(*prior))
    return Shapes(a, b), scope.add("log_probability", "Log probability of the data", log_beta(a, b) - before)


def beta_curve(scope: Scope, shape_a: Expr, shape_b: Expr) -> Beta:
    """A beta curve's shapes, moments and ends.

    The ends are Paulson's approximation, from the cube root of the odds. Not every program's BETAINV is sound.
    """
    a = scope.add("posterior_a", "Posterior shape a", shape_a)
    b = scope.add("posterior_b", "Posterior shape b", shape_b)
    mean = scope.add("beta_mean", "Mean", a / (a + b), "amount", named=True)
    sd = scope.add("beta_sd", "Standard deviation", SQRT(mean * (b / (a + b)) / (a + b + 1)), "amount", named=True)
    u, v = scope.add("ninth_a", "1 / 9a", 1 / (9 * a)), scope.add("ninth_b", "1 / 9b", 1 / (9 * b))
    root = SQRT(MAX((1 - u) ** 2 * v + (1 - v) ** 2 * u - _SCORE**2 * u * v, 0))
    reach = scope.add("reach", "Common term of the two ends", (1 - u) * (1 - v) + _SCORE * root)
    below = scope.add(
        "low_factor", "Odds at the low end, over a / b", MAX(((1 - u) ** 2 - _SCORE**2 * u) / reach, 0) ** 3
    )
    above = scope.add("high_factor", "The same for failures", MAX(((1 - v) ** 2 - _SCORE**2 * v) / reach, 0) ** 3)
    low = scope.add("bulk_low", "About the 0.01% quantile", a * below / (a * below + b))
    return Beta(a, b, mean, sd, low, scope.add("bulk_high", "About the 99.99% quantile", a / (a + b * above)))


def updated(scope: Scope, sample: Sample, a: Term, b: Term) -> Beta:
    """A group's posterior curve, from a beta prior."""
    note = "A beta(a, b) prior becomes beta(a + successes, b + failures). Its bulk places the automatic grid."
    own = scope.subsection(sample.role, sample.titled("Beta posterior"), note)
    return beta_curve(own, sample.pooled.successes + a, sample.pooled.failures + b)
