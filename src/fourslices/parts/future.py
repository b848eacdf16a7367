"""How many successes are still to come, when the proportion has a beta curve."""

from fourslices.bayes.beta import log_beta
from fourslices.bayes.likelihood import from_log
from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import GAMMALN, IF, MAX, MEDIAN
from fourslices.formula.scope import Scope
from fourslices.results.integral import chance_higher


def log_ways(trials: Term, successes: Expr) -> Expr:
    """The log of the binomial coefficient."""
    return GAMMALN(term(trials) + 1) - GAMMALN(successes + 1) - GAMMALN(trials - successes + 1)


def beta_binomial(log_of_ways: Expr, successes: Expr, failures: Expr, a: Expr, b: Expr) -> Expr:
    """The ways to get these counts, times the chance of each: B(a + successes, b + failures) / B(a, b)."""
    return from_log(log_of_ways + (log_beta(a + successes, b + failures) - log_beta(a, b)))


def chance_of_at_least(scope: Scope, needed: Block, trials: Block, a: Block, b: Block) -> Expr:
    """A beta-binomial tail, to 0.0001, however many trials there are."""
    note = (
        "Of m uniform numbers, k or more fall under a proportion just when the kth smallest does. "
        "So this is the chance that the proportion exceeds a beta(k, m - k + 1)."
    )
    scope = scope.within("tail").section("The chance of at least k in m trials", note)
    first = scope.add("a", "k", MEDIAN(1, needed, MAX(trials, 1)))
    tail = chance_higher(scope, a, b, first, scope.add("b", "m - k + 1", MAX(trials - first + 1, 1)))
    return IF(needed <= 0, 1, IF(needed > trials, 0, tail))
