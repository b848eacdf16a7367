"""A search in ordinary formulas, for where something that rises first reaches its goal."""

from collections.abc import Callable

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import total
from fourslices.formula.scope import Scope

_NOTE = "Try each digit in turn, and keep the largest number that falls short."


def last_short(scope: Scope, title: str, base: int, digits: int, is_short: Callable[[Scope, Block], Expr]) -> Expr:
    """The largest whole number that falls short, or 0, found a digit at a time. All below it must fall short too.

    `is_short` is a test of each of a column of numbers.
    """
    steps, short = scope.counter("digits", "Digit", 1, base - 1), term(0)
    for exponent in reversed(range(digits)):
        place = base**exponent
        own = scope.subsection(f"by_{place}", f"{title}, in steps of {place:,}", _NOTE)
        flags = own.flag("flags", "It falls short", is_short(own, own.add("tried", "Try", short + steps * place)))
        short = own.add("short", "Largest that falls short", short + total(flags) * place)
    return short
