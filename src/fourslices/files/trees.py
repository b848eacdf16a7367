"""A formula as a tree, and one form for the many ways to write the same tree."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fourslices.files.references import Reference, Token, lex

_RANKS = {"=": 1, "<>": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
_UNARY = 6
_END = Token("sign", "")
_SYNONYMS = {
    "POWER": "^",
    "CONCATENATE": "&",
    "STDEVS": "STDEV",
    "CONCAT": "&",
    "COUNTIF": "COUNTIFS",
    "GAMMALNPRECISE": "GAMMALN",
    "PERCENTILEINC": "PERCENTILE",
    "TRUNC": "ROUNDDOWN",
}
_MIRRORED = {">": "<", ">=": "<="}
_ANY_ORDER = {"+", "*", "=", "<>", "SUM", "MAX", "MIN", "MEDIAN", "AND", "OR", "COUNT", "COUNTA"}
_ANY_GROUPING = {"+", "*", "&"}


@dataclass(frozen=True)
class Call:
    """A function or an operator. Its arguments are calls, numbers, texts, or what references were resolved to."""

    name: str
    arguments: tuple[Any, ...]


class Unreadable(ValueError):
    """The formula is malformed, or uses syntax that is not read here."""


def parsed(formula: str, resolve: Callable[[Reference | Token], object] = lambda leaf: leaf) -> Any:
    """The formula's tree. `resolve` makes the leaf for each reference, name and error."""
    tokens = [_END, *reversed(list(lex(formula)))]

    def take(sign: str) -> bool:
        """Pass over this sign, if it is next."""
        return tokens[-1] == Token("sign", sign) and bool(tokens.pop())

    def operand() -> Any:
        match token := tokens.pop():
            case Token("number", text):
                return float(f"{float(text):.15g}")
            case Token("text", text):
                return text[1:-1].replace('""', '"')
            case Token("sign", "+"):
                return expression(_UNARY)
            case Token("sign", "-"):
                return Call("-", (expression(_UNARY),))
            case Token("sign", "("):
                (inside,) = arguments()
                return inside
            case Token("function", name):
                # Gnumeric saves BETAINV as BETA.INV, and so on.
                name = name.replace(".", "")
                return Call(_SYNONYMS.get(name, name), () if take(")") else arguments())
            case Token("sign", _):
                raise Unreadable(formula)
        return resolve(token)

    def arguments() -> tuple[Any, ...]:
        found = [expression(0)]
        while take(","):
            found.append(expression(0))
        if not take(")"):
            raise Unreadable(formula)
        return tuple(found)

    def expression(above: int) -> Any:
        left = operand()
        while take("%"):
            left = Call("/", (left, 100.0))
        while isinstance(token := tokens[-1], Token) and _RANKS.get(token.text, 0) > above:
            tokens.pop()
            left = Call(token.text, (left, expression(_RANKS[token.text])))
        return left

    with suppress(ValueError, RecursionError):
        tree = expression(0)
        if tokens == [_END]:
            return tree
    raise Unreadable(formula)


def canonical(tree: Any) -> str:
    """The same text for formulas that differ only in spelling, brackets, or an order that does not matter."""
    if not isinstance(tree, Call):
        return repr(tree)
    name, arguments, parts = tree.name, list(tree.arguments), []
    if name in _MIRRORED:
        name, arguments = _MIRRORED[name], arguments[::-1]
    while arguments:
        argument = arguments.pop(0)
        if name in _ANY_GROUPING and isinstance(argument, Call) and argument.name == name:
            arguments[:0] = argument.arguments
        else:
            parts.append(canonical(argument))
    return f"{name}({','.join(sorted(parts) if name in _ANY_ORDER else parts)})"
