"""Numbers as words, in formulas, so that sentences follow retyped inputs. No decimal stands in quotes."""

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import ABS, IF, INT, LOG10, MAX, MEDIAN, ROUND, join, written
from fourslices.formula.scope import Scope


def percent(scope: Scope, name: str, label: str, probability: Expr) -> Block:
    """The integrals' error is absolute, so a far tail is given as a bound, never as 0 or 100%."""
    p = probability if isinstance(probability, Block) else scope.add(name, label, probability)
    usual = written(100 * p, IF(ABS(p - 0.5) > 0.495, 2, 1))
    words = IF(p > 0.9999, join("over ", written(99.99, 2)), IF(p < 0.0001, join("under ", written(0.01, 2)), usual))
    return scope.text(f"{name}_words", f"{label}, in words", join(words, "%"))


def decimals_for(size: Expr) -> Expr:
    """Enough to show two figures of something this large. The nudge settles an exact power of ten."""
    return MEDIAN(1, 1 - INT(LOG10(MAX(1.000001 * size, 1e-12))), 10)


def as_typed(x: Term) -> Expr:
    """An input with no needless zeros and no E."""
    digits: Term = 10
    for fewer in (7, 5, 4, 3, 2, 1, 0):
        digits = IF(ROUND(x, fewer).equals(ROUND(x, 10)), fewer, digits)
    return written(x, digits)


def sentences(*parts: Term) -> Expr:
    """Join them with spaces. Those after the first may be empty cells."""
    first, *rest = parts
    return join(
        first, *(IF(part.equals(""), "", join(" ", part)) if isinstance(part, Expr) else f" {part}" for part in rest)
    )
