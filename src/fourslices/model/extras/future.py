"""How many successes are still to come, when the proportion has a beta curve."""

from typing import NamedTuple

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import GAMMALN, IF, MAX, MEDIAN
from fourslices.formula.scope import Scope
from fourslices.model.bayes.beta import log_beta
from fourslices.model.bayes.likelihood import from_log, log_likelihood
from fourslices.model.results.integral import chance_higher


class Outcomes(NamedTuple):
    """A row for each number of successes, with the log of the number of ways to get it."""

    log_ways: Expr
    successes: Block
    failures: Expr

    def at(self, rate: Expr) -> Expr:
        """Each outcome's binomial probability."""
        return from_log(self.log_ways + log_likelihood(rate, self.successes, self.failures))

    def on_curve(self, a: Expr, b: Expr) -> Expr:
        """Each outcome's probability under a beta curve: its ways, times B(a + successes, b + failures) / B(a, b)."""
        return from_log(self.log_ways + (log_beta(a + self.successes, b + self.failures) - log_beta(a, b)))


class Future(NamedTuple):
    """A group's beta curve now, for the outcome that is counted, and its trials still to come."""

    a: Block
    b: Block
    trials: Block

    @property
    def final_size(self) -> Expr:
        return self.a + self.b + self.trials

    def chance_of(self, count: Block) -> Expr:
        """The beta-binomial probability of just that many."""
        return Outcomes(log_ways(self.trials, count), count, self.trials - count).on_curve(self.a, self.b)

    def chance_of_at_least(self, scope: Scope, needed: Expr) -> Expr:
        """A beta-binomial tail, to 0.0001, however many trials there are."""
        note = (
            "Of m uniform numbers, k or more fall under a proportion just when the kth smallest does. "
            "So this is the chance that the proportion exceeds a beta(k, m - k + 1)."
        )
        scope, m = scope.subsection("tail", "The chance of at least k in m trials", note), self.trials
        k = scope.add("k", "k", MEDIAN(1, needed, MAX(m, 1)))
        tail = chance_higher(scope, self.a, self.b, k, scope.add("rest", "m - k + 1", MAX(m - k + 1, 1)))
        return IF(needed <= 0, 1, IF(needed > m, 0, tail))


def log_ways(trials: Term, successes: Expr) -> Expr:
    """The log of the binomial coefficient."""
    return GAMMALN(term(trials) + 1) - GAMMALN(successes + 1) - GAMMALN(trials - successes + 1)
