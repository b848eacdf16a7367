"""The likelihood of a proportion p: p^successes × (1 − p)^failures."""

from fourslices.formula.expression import Expr
from fourslices.formula.functions import AND, IF, LN, OR

LOG_ZERO = -1e99
"""Stands for the logarithm of 0, which no cell can hold."""


def textbook(p: Expr, successes: Expr, failures: Expr) -> Expr:
    """As the chapter writes it. Spreadsheets give an error for 0^0, and some do for a power that underflows."""
    return p**successes * (1 - p) ** failures


def log_likelihood(p: Expr, successes: Expr, failures: Expr) -> Expr:
    """Its logarithm, which is safe for any counts."""
    impossible = OR(AND(p <= 0, successes > 0), AND(p >= 1, failures > 0))
    return IF(impossible, LOG_ZERO, IF(p > 0, successes * LN(p), 0) + IF(p < 1, failures * LN(1 - p), 0))
