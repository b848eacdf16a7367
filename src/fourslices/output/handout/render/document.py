"""A page's contents, with no positions. Every renderer reads these types, and none reads text as markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Content:
    """Anything that a passage can hold. A design tells them apart by `kind`."""

    @property
    def kind(self) -> str:
        return type(self).__name__


class Run(NamedTuple):
    """Words in one style: plain, bold, italic or raised."""

    text: str
    style: str = "plain"


@dataclass(frozen=True)
class Text(Content):
    """A paragraph. An empty one is left out."""

    words: str | Sequence[Run]
    style: Literal["body", "note", "worked", "answer"] = "body"

    @property
    def runs(self) -> Sequence[Run]:
        return [Run(self.words)] if isinstance(self.words, str) else self.words

    def __bool__(self) -> bool:
        return bool(self.words)


@dataclass(frozen=True)
class Listing(Content):
    """Rows of text under a header. A long one runs on over the page, and repeats its header."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    word_columns: Sequence[int] = (0,)
    """These columns hold words, and are set to the left. The others hold figures."""

    @property
    def widest(self) -> list[str]:
        """The widest text in each column, below the header."""
        return [max(column, key=_breadth, default="") for _, *column in zip(self.header, *self.rows, strict=True)]


class Box(NamedTuple):
    """A cell of a matrix. Its roles are among axis, sum, outside, diagonal, claimed, worked and blank."""

    text: str = ""
    roles: Sequence[str] = ()


@dataclass(frozen=True)
class Matrix(Content):
    """Figures with their axes and margins, such as a slice, in the largest type that fits across the page."""

    rows: Sequence[Sequence[Box]]
    caption: str = ""
    """Stated above it, such as its scale factor."""
    down: str = ""
    """What the rows are, such as a group's name."""
    across: str = ""

    @property
    def breadths(self) -> list[float]:
        """About how many digits wide each column is."""
        return [max(_breadth(box.text) for box in column) for column in zip(*self.rows, strict=True)]


@dataclass(frozen=True)
class Lines(Content):
    """Ruled lines to write on."""

    count: int = 1


@dataclass(frozen=True)
class Trace:
    """A series with its numbers in. It has the marks of a plot's series, and four that only a page draws.

    Piles are y dots stacked at x. Tiles are a heat map, with x and y their edges. On it go a diagonal, and a frame
    between two corners.
    """

    mark: str
    x: Sequence[float]
    y: Sequence[float]
    name: str = ""
    """Its entry in the legend, if it has one. Bars with names stand side by side."""
    shades: Sequence[Sequence[float]] = ()
    """For tiles, from 0 to 1."""


@dataclass(frozen=True)
class Chart(Content):
    """A plot with its numbers in."""

    title: str
    x_label: str
    y_label: str
    """Without one, there is no vertical axis."""
    series: Sequence[Trace]
    x_names: Sequence[str] = ()
    """The label, if any, at each x of the first series. Without them, round numbers are labelled."""
    y_top: float = 0
    """With one, the vertical axis runs from 0 to it."""
    width: int = 250
    """In points."""


@dataclass(frozen=True)
class Beside(Content):
    """Two columns. The left is as wide as the chart that begins it, or else half the page."""

    left: Sequence[Content]
    right: Sequence[Content] = ()


@dataclass(frozen=True)
class Passage:
    """A heading, which may be empty, and what stands under it."""

    heading: str
    parts: Sequence[Content]
    together: bool = True
    """Whether to keep it on one page, if it fits on one."""

    def in_one_column(self) -> list[Content]:
        """Its parts, with none empty. Of those that stood side by side, the charts come last."""
        nested = ([*part.left, *part.right] if isinstance(part, Beside) else [part] for part in self.parts)
        return [part for parts in nested for part in sorted(parts, key=lambda each: each.kind == "Chart") if part]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    passages: Sequence[Passage]
    course: str = ""
    """Printed above the title and at the foot of each page."""


def _breadth(text: str) -> float:
    """About how many digits wide a figure or a word is."""
    if text[:1].isalpha():
        return 1.3 * len(text)
    return len(text) - text.count(".") / 2 - len(text.partition("×10")[2]) / 3
