"""Numbers as words, in formulas, so that sentences follow retyped inputs. No decimal stands in quotes."""

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import ABS, FIXED, IF, INT, LOG10, MAX, MEDIAN, ROUND, join, sum_of, written
from fourslices.formula.scope import Scope


def percent(scope: Scope, name: str, label: str, probability: Expr) -> Block:
    """A probability in words. It has a second decimal only in a tail, and a far tail is a bound, never 0 or 100%."""
    p = probability if isinstance(probability, Block) else scope.add(name, label, probability)
    usual = IF(ABS(p - 0.5) > 0.499, written(100 * p, 2), written(100 * p, 1))
    words = IF(p > 0.9999, join("over ", FIXED(99.99, 2, 1)), IF(p < 0.0001, join("under ", FIXED(0.01, 2, 1)), usual))
    return scope.text(f"{name}_words", f"{label}, in words", words, "%")


def decimals_for(size: Expr) -> Expr:
    """Enough decimals to show two figures of something this large. The nudge settles an exact power of ten."""
    return MEDIAN(1, 1 - INT(LOG10(MAX(1.000001 * size, 1e-12))), 10)


def as_typed(scope: Scope, name: str, label: str, x: Expr) -> Block:
    """A number in words, with no needless zeros and no E."""
    value = scope.add(f"{name}_value", label, ROUND(x, 8))
    digits = sum_of(*(ROUND(value, places).differs(value) for places in range(8)))
    return scope.text(name, "In words", FIXED(value, digits, 1))


def in_percent(share: Expr) -> Expr:
    """A share times 100, with no stray digits."""
    return ROUND(100 * share, 8)


def with_commas(count: Term) -> Expr:
    """A whole number in words, with its thousands marked."""
    return FIXED(count, 0, 0)
