"""Shorthand for the types in pages/document.py."""

from collections.abc import Iterable, Sequence
from typing import Any

from fourslices.pages.document import Beside, Document, Listing, Part, Section, Text

Item = Any


def text(words: str, style: Any = "body") -> Text:
    return Text(words, style)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, labelled: bool = True) -> Listing:
    return Listing(tuple(header), tuple(map(tuple, rows)), (0,) if labelled else ())


def beside(left: Part, right: Part) -> Beside:
    return Beside((left,), (right,))


def section(heading: str, *parts: Part) -> Section:
    return Section(heading, parts)


def document(title: str, subtitle: str, *sections: Section) -> Document:
    return Document(title, subtitle, sections)
