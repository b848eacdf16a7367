"""A formula's tokens, with names resolved."""

from collections.abc import Iterator

from fourslices.xlsx.read import Spreadsheet
from fourslices.xlsx.references import Reference, lex
from fourslices.xlsx.sheet import Area


def tokens(formula: str, home: str, book: Spreadsheet) -> Iterator[str | float | Area]:
    """A reference and a name for the same cells give the same token."""
    for token in lex(formula.removeprefix("+")):
        if isinstance(token, Reference):
            yield token.area(home)
        elif token.kind == "number":
            yield float(f"{float(token.text):.15g}")
        elif token.kind == "function":
            yield token.text.lower().replace("stdev.s", "stdev").replace(".", "") + "("
        elif token.kind == "name":
            yield book.area(token.text.lower()) or token.text.lower()
        else:
            yield token.text


def same_formula(first: str, second: str, home: str, book: Spreadsheet) -> bool:
    return first == second or list(tokens(first, home, book)) == list(tokens(second, home, book))
