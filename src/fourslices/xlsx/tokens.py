"""Tell whether two formulas are the same, however a program has respelled them on saving."""

import re
from collections.abc import Iterator

from fourslices.xlsx.read import Spreadsheet
from fourslices.xlsx.references import Reference, pieces
from fourslices.xlsx.sheet import Area

_TOKEN = re.compile(r'("(?:[^"]|"")*")|((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|([^\W\d][\w.]*\(?)|(\S)')


def tokens(formula: str, home: str, book: Spreadsheet) -> Iterator[str | float | Area]:
    """A reference and a name for the same cells give the same token."""
    for piece in pieces(formula.removeprefix("+")):
        if isinstance(piece, Reference):
            yield piece.area(home)
            continue
        for text, number, word, sign in _TOKEN.findall(piece):
            # Gnumeric saves BETAINV as _xlfn.BETA.INV, and so on.
            word = word.lower().removeprefix("_xlfn.").replace("stdev.s(", "stdev(").replace(".", "")
            yield float(f"{float(number):.15g}") if number else (word and book.area(word)) or text or word or sign


def same_formula(first: str, second: str, home: str, book: Spreadsheet) -> bool:
    return first == second or list(tokens(first, home, book)) == list(tokens(second, home, book))
