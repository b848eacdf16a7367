"""The likelihood of a proportion p: p^successes × (1 − p)^failures."""

from dataclasses import dataclass

from fourslices.bayes.sample import Counts
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import AND, EXP, IF, LN, OR, largest
from fourslices.formula.scope import Scope

LOG_ZERO = -1e99
"""Stands for the logarithm of 0, which no cell can hold."""
_SCALE_BELOW = -230
"""The log of about 1e-100. Two likelihoods that small still leave the prior room above underflow."""


@dataclass(frozen=True)
class Likelihood:
    """One group's, at each value of its axis, divided by exp(log_scale)."""

    values: Block
    log_scale: Block


def textbook(p: Expr, successes: Expr, failures: Expr) -> Expr:
    """As the chapter writes it. Spreadsheets give an error for 0^0, and some do for a power that underflows."""
    return p**successes * (1 - p) ** failures


def log_likelihood(p: Expr, successes: Expr, failures: Expr) -> Expr:
    """Its logarithm, which is safe for any counts."""
    impossible = OR(AND(p <= 0, successes > 0), AND(p >= 1, failures > 0))
    return IF(impossible, LOG_ZERO, IF(p > 0, successes * LN(p), 0) + IF(p < 1, failures * LN(1 - p), 0))


def group_likelihood(scope: Scope, p: Block, counts: Counts) -> Likelihood:
    log = scope.add("log_likelihood", "Log likelihood", log_likelihood(p, counts.successes, counts.failures))
    peak = scope.add("log_likelihood_peak", "Largest log likelihood", largest(log))
    scale = scope.add("log_scale", "Log of the factor taken out, if one is needed", IF(peak < _SCALE_BELOW, peak, 0))
    values = scope.add("likelihood", "Likelihood", EXP(log - scale), "group")
    scope.add("likelihood_largest", "Largest likelihood", largest(values))
    return Likelihood(values, scale)
