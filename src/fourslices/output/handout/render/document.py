"""A page's contents, with no positions. Every renderer reads these types, and none reads text as markup."""

from dataclasses import dataclass
from typing import Literal

from fourslices.output.handout.render.chart import Chart


@dataclass(frozen=True)
class Span:
    text: str
    style: Literal["plain", "bold", "italic", "raised"] = "plain"


Words = str | tuple[str | Span, ...]


@dataclass(frozen=True)
class Text:
    """A paragraph. An empty one is left out."""

    words: Words
    style: Literal["body", "note", "worked", "answer"] = "body"

    @property
    def spans(self) -> tuple[Span, ...]:
        pieces = (self.words,) if isinstance(self.words, str) else self.words
        return tuple(Span(piece) if isinstance(piece, str) else piece for piece in pieces if piece)


@dataclass(frozen=True)
class Listing:
    """Rows of text under a header. A long one runs on over the page, and repeats its header."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    word_columns: tuple[int, ...] = (0,)
    """These columns hold words, and are set to the left. The others hold figures."""

    @property
    def widest(self) -> tuple[str, ...]:
        """The widest text in each column, below the header."""
        return tuple(max([row[at] for row in self.rows], key=breadth, default="") for at in range(len(self.header)))


Role = Literal["axis", "sum", "outside", "diagonal", "worked", "blank"]


@dataclass(frozen=True)
class Cell:
    text: str = ""
    roles: tuple[Role, ...] = ()


@dataclass(frozen=True)
class Matrix:
    """Figures with their axes and margins, such as a slice, in the largest type that fits across the page."""

    rows: tuple[tuple[Cell, ...], ...]
    down: str = ""
    """What the rows are, such as a group's name."""
    across: str = ""
    caption: str = ""
    """Stated above it, such as its scale factor."""

    @property
    def widest(self) -> tuple[str, ...]:
        """The widest text in each column."""
        return tuple(max([cell.text for cell in column], key=breadth) for column in zip(*self.rows, strict=True))


@dataclass(frozen=True)
class Lines:
    """Ruled lines to write on."""

    count: int = 1


@dataclass(frozen=True)
class Beside:
    """Two columns, each half the page wide."""

    left: tuple["Part", ...]
    right: tuple["Part", ...] = ()


Part = Text | Listing | Matrix | Lines | Chart | Beside


@dataclass(frozen=True)
class Section:
    heading: str
    """An empty one is left out."""
    parts: tuple[Part, ...]
    together: bool = True
    """Whether to keep it on one page, if it fits on one."""
    new_page: bool = False


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: tuple[Section, ...]
    course: str = ""
    """Printed above the title and at the foot of each page."""


def breadth(text: str) -> float:
    """About how many digits wide a figure or a word is."""
    if text[:1].isalpha():
        return 1.3 * len(text)
    return len(text) - text.count(".") / 2 - len(text.partition("×10")[2]) / 3


def shown(parts: tuple[Part, ...]) -> list[Part]:
    return [part for part in parts if not isinstance(part, Text) or part.spans]
