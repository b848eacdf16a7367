"""How many successes are still to come, when the proportion has a beta curve."""

from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import GAMMALN, IF, MAX, MEDIAN
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import log_beta
from fourslices.model.bayes.likelihood import from_log
from fourslices.model.results.integral import chance_higher


@dataclass(frozen=True)
class Future:
    """A group's beta curve now, and its trials still to come."""

    a: Block
    b: Block
    trials: Block


def oriented(scope: Scope, title: str, future: Future, counts_failures: Expr) -> Future:
    """The same future, with successes and failures changing places if the test holds."""
    a = scope.add("a", f"{title}: shape a", IF(counts_failures, future.b, future.a))
    return Future(a, scope.add("b", "... and shape b", IF(counts_failures, future.a, future.b)), future.trials)


def log_ways(trials: Term, successes: Expr) -> Expr:
    """The log of the binomial coefficient."""
    return GAMMALN(term(trials) + 1) - GAMMALN(successes + 1) - GAMMALN(trials - successes + 1)


def beta_binomial(log_of_ways: Expr, successes: Expr, failures: Expr, a: Expr, b: Expr) -> Expr:
    """The ways to get these counts, times the chance of each: B(a + successes, b + failures) / B(a, b)."""
    return from_log(log_of_ways + (log_beta(a + successes, b + failures) - log_beta(a, b)))


def chance_of_at_least(scope: Scope, needed: Block, future: Future) -> Expr:
    """A beta-binomial tail, to 0.0001, however many trials there are."""
    note = (
        "Of m uniform numbers, k or more fall under a proportion just when the kth smallest does. "
        "So this is the chance that the proportion exceeds a beta(k, m - k + 1)."
    )
    scope, m = scope.within("tail").section("The chance of at least k in m trials", note), future.trials
    k = scope.add("k", "k", MEDIAN(1, needed, MAX(m, 1)))
    tail = chance_higher(scope, future.a, future.b, k, scope.add("rest", "m - k + 1", MAX(m - k + 1, 1)))
    return IF(needed <= 0, 1, IF(needed > m, 0, tail))
