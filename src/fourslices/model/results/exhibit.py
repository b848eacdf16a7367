"""What a result shows of itself: tables, plots and words, with no positions. Every output draws from these."""

from typing import Literal, NamedTuple

from fourslices.formula.expression import Block, Blocks, Term, term
from fourslices.formula.functions import ABS, AND, IF, join, largest, smallest
from fourslices.formula.scope import Scope

Words = str | Block
"""Fixed text, or a cell of text that follows the inputs. A workbook's chart shows such a cell's label instead, since
not every program refreshes a title that is linked to a cell."""
TICKS = 5
"""The gaps between the labels of a plot that has its own `ticks`."""


class Row(NamedTuple):
    label: Words
    cells: tuple[Block | None, ...]


class Figures(NamedTuple):
    """Single cells, in labelled rows."""

    title: str
    columns: tuple[Words, ...]
    rows: tuple[Row, ...]


class Columns(NamedTuple):
    """Blocks of one height side by side, each under its label, with any totals beneath."""

    title: str
    blocks: Blocks
    totals: tuple[Block | None, ...] = ()


class Series(NamedTuple):
    """Points to draw, and their mark.

    An area is a line with a pale fill. A shade fills in part of the series before it, and is 0 elsewhere. An interval
    is three points: an end, the estimate and the other end.
    """

    x: Block
    y: Block
    mark: Literal["bars", "area", "shade", "line", "dashes", "dots", "interval"]
    name: Words = ""
    """Its entry in the legend, if it has one."""


class ReferenceLine(NamedTuple):
    """A dashed line across a plot, `at` a value of x if it is vertical, or else of y."""

    at: Block
    is_vertical: bool
    name: Block
    heights: Block
    """For a workbook: its height at each x. A vertical line's is -1, below the axis, but at the nearest."""


class Plot(NamedTuple):
    """A chart. In a scatter plot each series has its own x. Otherwise all share one, drawn evenly spaced."""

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
    lines: tuple[ReferenceLine, ...] = ()

    @property
    def is_scatter(self) -> bool:
        return self.series[0].mark in ("dots", "interval")

    def with_vertical(self, scope: Scope, x: Term, name: Term) -> "Plot":
        """Add a line at a value in the units of the first series' x. Beyond the axis, the legend says so instead."""
        first, scope = self.series[0], scope.within("vertical")
        at = scope.add("at", "Where the line stands", x)
        gaps = scope.add("gaps", "Distance from the line", ABS(first.x - at + 1e-11))
        within = AND(at > smallest(first.x) - 1e-9, at < largest(first.x) + 1e-9)
        shown = scope.flag("shown", "It is on the axis", within)
        heights = IF(shown * gaps.equals(smallest(gaps)), largest(first.y), -1)
        words = join(IF(shown.equals(1), "Dashed line: ", "Off the chart: "), name)
        return self._with_line(scope, at, words, heights, is_vertical=True)

    def with_horizontal(self, scope: Scope, y: Term, name: Term) -> "Plot":
        """Add a line at a height."""
        scope = scope.within("horizontal")
        at = scope.add("at", "Where the line lies", y)
        return self._with_line(scope, at, name, at, is_vertical=False)

    def _with_line(self, scope: Scope, at: Block, name: Term, heights: Term, *, is_vertical: bool) -> "Plot":
        column = scope.add("heights", "The line's height", term(heights).filling(self.series[0].y.shape))
        line = ReferenceLine(at, is_vertical, scope.text("name", "The line's name", name), column)
        return self._replace(lines=(*self.lines, line))

    def blocks(self) -> list[Block]:
        parts = [part for each in self.series for part in (each.x, each.y, each.name)]
        parts += [part for each in self.lines for part in (each.name, each.heights)]
        return [part for part in (self.ticks, *parts) if isinstance(part, Block)]


Item = Figures | Columns | Plot | Words


class Exhibit(NamedTuple):
    """One sheet of a workbook, one section of a handout, or one passage in the terminal."""

    name: str
    """One word: the sheet's name and, in lower case, the part's."""
    title: str
    note: str
    items: tuple[Item, ...]
    is_listing: bool = False
    """It is a long list, which only a workbook shows."""


def row(label: Words, *cells: Block | None) -> Row:
    """Cells beside a label. A block alone stands beside its own."""
    return Row(label.label, (label,)) if isinstance(label, Block) and not cells else Row(label, cells)


def listed(title: str, *rows: Row | Block) -> Figures:
    """One column of single cells. A block stands beside its own label."""
    return Figures(title, ("",), tuple(row(each) if isinstance(each, Block) else each for each in rows))


def figures(title: str, columns: tuple[Words, ...], *rows: Row) -> Figures:
    """A table, less the rows and columns for which the study has no result."""
    kept = [at for at in range(len(columns)) if any(each.cells[at] for each in rows)]
    filled = (Row(each.label, tuple(each.cells[at] for at in kept)) for each in rows if any(each.cells))
    return Figures(title, tuple(columns[at] for at in kept), tuple(filled))
