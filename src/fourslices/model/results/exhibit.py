"""What a result shows of itself: tables, plots and words, with no positions. Every output draws from these."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from fourslices.formula.expression import Block

Words: TypeAlias = str | Block
"""Fixed text, or a cell of text that follows the inputs. A workbook's chart shows such a cell's label instead, since
not every program refreshes a title that is linked to a cell."""
TICKS = 5
"""The gaps between the labels of a plot that has its own `ticks`."""


@dataclass(frozen=True, eq=False)
class Row:
    label: Words
    cells: tuple[Block | None, ...]


@dataclass(frozen=True, eq=False)
class Figures:
    """Single cells, in labelled rows."""

    title: str
    columns: tuple[Words, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True, eq=False)
class Columns:
    """Blocks of one height side by side, each under its label, with any totals beneath."""

    title: str
    blocks: tuple[Block, ...]
    totals: tuple[Block | None, ...] = ()


@dataclass(frozen=True, eq=False)
class Series:
    """An area is a line with a pale fill. A shade fills in part of the series before it, and is 0 elsewhere."""

    x: Block
    y: Block
    mark: Literal["bars", "area", "shade", "line", "dashes", "dots"]
    name: Words = ""
    """Its entry in the legend, if it has one."""
    whiskers: tuple[Block, Block] | None = None
    """How far each dot's interval reaches to the left and to the right."""


@dataclass(frozen=True, eq=False)
class Plot:
    """If the first series is dots, each series has its own x. Otherwise all share one, drawn evenly spaced."""

    title: Words
    x_label: Words
    y_label: Words
    """Without one, the vertical scale is not shown."""
    series: tuple[Series, ...]
    of_proportions: bool = False
    """Its dots are proportions, so its axes may not pass 0 or 1."""
    of_probabilities: bool = False
    """Its vertical axis runs from 0 to 1."""
    ticks: Block | None = None
    """For a workbook: text to show in place of x, which is empty between the ticks."""

    def blocks(self) -> list[Block]:
        parts = [part for each in self.series for part in (each.x, each.y, each.name, *(each.whiskers or ()))]
        return [part for part in (self.ticks, *parts) if isinstance(part, Block)]


Item: TypeAlias = Figures | Columns | Plot | Words


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One sheet of a workbook, one section of a handout, or one passage in the terminal."""

    name: str
    """One word: the sheet's name and, in lower case, the part's."""
    title: str
    note: str
    items: tuple[Item, ...]
    is_listing: bool = False
    """It is a long list, which only a workbook shows."""


def row(label: Words, *cells: Block | None) -> Row:
    return Row(label, cells)


def figures(title: str, columns: tuple[Words, ...], *rows: Row) -> Figures:
    """Without the rows and columns for which the study has no result."""
    kept = [at for at in range(len(columns)) if any(each.cells[at] is not None for each in rows)]
    filled = [each for each in rows if any(cell is not None for cell in each.cells)]
    return Figures(
        title,
        tuple(columns[at] for at in kept),
        tuple(Row(each.label, tuple(each.cells[at] for at in kept)) for each in filled),
    )
