"""The likelihood of a proportion p: p^successes × (1 − p)^failures."""

from math import log10
from typing import NamedTuple

from fourslices.formula.expression import Block, Expr, evaluate
from fourslices.formula.functions import AND, EXP, IF, LN, MAX, OR, flag, largest
from fourslices.formula.scope import Scope, Stage
from fourslices.model.bayes.sample import Counts

LOG_ZERO = -1e99
"""Stands for the logarithm of 0, which no cell can hold."""
_SCALE_BELOW = -230
"""The log of about 1e-100. Two likelihoods that small still leave the prior room above underflow."""
_UNDERFLOW = -700


class Likelihood(NamedTuple):
    """One group's likelihood at each value of its axis, divided by exp(log_scale) if there is one."""

    formula: Expr
    log_scale: Block | None = None
    needs_logs: Block | None = None


def textbook(p: Expr, successes: Expr, failures: Expr) -> Expr:
    """The likelihood as the chapter writes it. Spreadsheets give an error for 0^0, and some for underflow."""
    return p**successes * (1 - p) ** failures


def textbook_on_a_list(p: Block, successes: Expr, failures: Expr) -> Expr:
    """The same on a list of values, where only the cells at 0 and 1 have a guard against 0^0."""
    inside, formula = AND(p > 0, p < 1), textbook(p, successes, failures)
    if not (bare := evaluate(inside)).all():
        formula = IF(inside, formula, flag(IF(p.equals(0), successes, failures).equals(0)))
        formula.bare = bare
    return formula


def within_range(p: Block, successes: Expr, failures: Expr) -> Expr:
    """A test, that neither of the textbook's powers underflows anywhere on a list of values."""
    inside = [value for value in evaluate(p).flat if 0 < value < 1] or [0.5]
    return AND(successes <= int(-300 / log10(min(inside))), failures <= int(-300 / log10(1 - max(inside))))


def log_likelihood(p: Expr, successes: Expr, failures: Expr) -> Expr:
    """The likelihood's logarithm, which is safe for any counts."""
    impossible = OR(AND(p <= 0, successes > 0), AND(p >= 1, failures > 0))
    return IF(impossible, LOG_ZERO, IF(p > 0, successes * LN(p), 0) + IF(p < 1, failures * LN(1 - p), 0))


def from_log(log: Expr) -> Expr:
    """EXP, kept from LOG_ZERO. Every program takes EXP(-1000) to be 0."""
    return EXP(MAX(log, -1000))


def plain_likelihood(scope: Scope, p: Block, counts: Counts) -> Likelihood:
    """The textbook's formula alone, on a list of models."""
    return Likelihood(textbook_on_a_list(p, *counts))


def safe_likelihood(scope: Scope, p: Block, counts: Counts) -> Likelihood:
    """The textbook's formula in each cell where it is safe, and logs in the others."""
    note = "Logs tell where the textbook's formula would meet 0^0 or underflow, and stand in for it there."
    scope = scope.section(scope.phrase("{} likelihood").capitalize(), note)
    successes, failures = counts
    log = scope.add("log_likelihood", "Log likelihood", log_likelihood(p, successes, failures))
    peak = scope.add("log_likelihood_peak", "Largest log likelihood", largest(log))
    label = "Log of the factor taken out, if one is needed"
    scale = scope.add("log_scale", label, IF(peak < _SCALE_BELOW, peak, 0), named=True)
    too_small = AND(log < _UNDERFLOW, log > LOG_ZERO / 2)
    zero_to_zero = OR(AND(p.equals(0), successes.equals(0)), AND(p.equals(1), failures.equals(0)))
    needs_logs = flag(OR(scale < 0, too_small, zero_to_zero))
    by_logs = scope.add("needs_logs", "Needs logs?", needs_logs)
    formula = IF(by_logs.equals(0), textbook(p, successes, failures), from_log(log - scale))
    message = "The data are impossible on this grid. Give it a value between 0 and 1."
    label = scope.phrase("The {} data are possible on the grid")
    scope.check("possible", label, peak > LOG_ZERO / 2, message, Stage.RANGE)
    return Likelihood(formula, scale, by_logs)
