"""Put blocks on sheets: each has one home, and is repeated wherever else it is shown."""

import math
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Any

from fourslices.files.areas import Area
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import Choice
from fourslices.model.results.exhibit import Columns, Figures, Item, Plot, Words
from fourslices.output.figures import TIERS
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

TYPE_HERE = "Type in the yellow cells, and all the others follow."
_NUMBER_LENGTH = 7
_CHART_ROWS = 17
_WIDEST_BESIDE_A_CHART = 110
_MOST_ON_A_PAGE = 85
_ONE_FORMAT = ("prior", "likelihood", "product", "rate", "points")
"""A column of these kinds takes the format of its largest cell, as the counts are retyped."""
_STYLES = {"headline": "answer", "lines": "lines"}


@dataclass(frozen=True)
class Measures:
    """What the layout needs to know of a study's values. Studies with one design and these share their plan."""

    name_length: int = 10
    """The most characters in a group's name, rounded up."""
    lengths: tuple[tuple[str, int], ...] = ()
    """The characters to leave room for in some long texts, by key."""
    unasked: frozenset[str] = frozenset()
    """The keys of the results whose questions the study does not ask."""
    proportions: tuple[float | None, float | None] = (0, 1)
    """The ends for a scatter chart of proportions. None lets an end follow the data."""


@dataclass
class Placer:
    """Lays blocks, words and tables on sheets, and remembers where each block's home is."""

    measures: Measures = Measures()
    names: Container[str] = ()
    """The keys of the blocks that get a defined name."""
    homes: dict[str, Area] = field(default_factory=dict)
    _shown: Counter[str] = field(default_factory=Counter)

    def put(self, sheet: Sheet, row: int, column: int, block: Block, style: str = "value", **look: Any) -> Area:
        """Give a block its home, or else repeat it. `look` is any kind or size for its format."""
        if block.key in self.homes:
            block = self.shown(block.key, block, "amount" if block.kind == "term" else block.kind, block.label)
        if block.declared and not block.declared.fixed and style != "input_title":
            style = "input"
        elif style == "value" and (look.get("kind") or block.kind) != "number":
            # A figure with a format of its own shrinks to fit, where it would otherwise show as ###.
            style = "figure"
        self.homes[block.key] = sheet.put(row, column, block, style, **look)
        return self.homes[block.key]

    def shown(self, name: str, source: Expr, kind: str = "text", label: str = "") -> Block:
        """Make a cell that is only for show, and no part of the calculation."""
        self._shown[name] += 1
        return Block(f"shown_{name}_{self._shown[name]}".removesuffix("_1"), label, kind, source.shape, source=source)

    def words(self, sheet: Sheet, row: int, column: int, words: Words, style: str, span: int = 1) -> None:
        """Add wrapped text across `span` columns, in a row that is high enough for it."""
        if isinstance(words, str):
            sheet.text(row, column, words or None, style)
        else:
            self.put(sheet, row, column, words, style)
        if span > 1:
            sheet.merge(row, column, 1, span)
            sheet.text(row, column + span - 1, None, style)
        sheet.make_room(row, self.length(words), sheet.width(column, span))

    def length(self, words: str | Expr) -> int:
        """About the most characters that a cell of text may show."""
        if isinstance(words, str):
            return len(words)
        if isinstance(words, Block):
            if known := dict(self.measures.lengths).get(words.key):
                return known
            if words.kind != "text":
                return _NUMBER_LENGTH
            return self.measures.name_length if words.source is None else self.length(words.source)
        if isinstance(words, Choice):
            return max(map(self.length, words.arguments[1:]))
        if words.form.startswith('"'):
            return len(words.form) - 2
        return sum(map(self.length, words.arguments)) if "&" in words.form else _NUMBER_LENGTH

    def lines(self, sheet: Sheet, top: int, blocks: Iterable[Block], column: int = 4) -> list[str]:
        """Add single cells in small print, each beside its label. Returns their addresses."""
        addresses = []
        for row, block in enumerate(blocks, top):
            sheet.text(row, 1, block.label, "note")
            addresses.append(self.put(sheet, row, column, block, "outside").cells("$"))
        return addresses

    def figures(self, sheet: Sheet, row: int, table: Figures, span: int = 1, left: int = 1) -> int:
        """Add a table from column `left`, with labels that take `span` columns. Returns the next free row."""
        self.words(sheet, row, left, table.title, "heading", span)
        for column, name in enumerate(table.columns, left + span):
            self.words(sheet, row, column, name, "column" if name else "heading")
        for each in table.rows:
            cells = {column: cell for column, cell in enumerate(each.cells, left + span) if cell}
            if all(cell.key in self.measures.unasked for cell in cells.values()):
                continue
            row += 1
            self.words(sheet, row, left, each.label, "question", span)
            for column, cell in cells.items():
                (self.words if cell.is_input else self.put)(sheet, row, column, cell, "value")
        return row + 1

    def columns(self, sheet: Sheet, row: int, table: Columns) -> int:
        """Add blocks side by side, under their labels. Returns the next free row."""
        if table.title:
            sheet.text(row, 1, table.title, "section")
            row += 1
        for column, block in enumerate(table.blocks, 1):
            self.words(sheet, row, column, block.label, "column")
            style = "axis" if column == 1 and block.kind == "axis" else "value"
            size = block if block.kind in (*_ONE_FORMAT, "posterior") else None
            area = self.put(sheet, row + 1, column, block, style, size=size)
            sheet.make_room(area.row, self.length(block), sheet.width(column))
            for above, code in TIERS[block.kind].items() if block.kind in _ONE_FORMAT else ():
                test = f"MAX(MAX({area.cells('$')}),-MIN({area.cells('$')}))>{above:G}"
                sheet.highlights.append(Highlight((area,), test, number_format=code))
        sheet.heights |= dict.fromkeys(area.row_numbers, sheet.heights[area.row])
        if area.rows > _MOST_ON_A_PAGE and not sheet.breaks:
            sheet.breaks, sheet.repeated_row = None, row
        below = area.last_row + 1
        for column, total in enumerate(table.totals, 1):
            self.words(sheet, below, column, total or ("Sum" if column == 1 else ""), "total")
        return below + bool(table.totals)

    def items(self, sheet: Sheet, row: int, items: Iterable[Item], width: int, span: int = 1) -> int:
        """Add items down `width` columns, with charts beside them if there is room. Returns the next free row."""
        beside, is_wide = row, sheet.width(1, width) > _WIDEST_BESIDE_A_CHART
        for item in items:
            if isinstance(item, Plot) and is_wide:
                sheet.charts.append((item, Area(sheet.name, row, 1, _CHART_ROWS, min(width, 6))))
                row += _CHART_ROWS + 1
            elif isinstance(item, Plot):
                columns = math.ceil(60 / sheet.width(width + 2))
                sheet.charts.append((item, Area(sheet.name, beside, width + 2, _CHART_ROWS, columns)))
                beside += _CHART_ROWS + 1
            elif isinstance(item, Figures):
                row = self.figures(sheet, row, item, span) + 1
            elif isinstance(item, Columns):
                row = self.columns(sheet, row, item) + 1
            else:
                style = "paragraph" if isinstance(item, str) else _STYLES.get(item.key, "question")
                self.words(sheet, row, 1, item, style, width)
                if style == "answer":
                    sheet.heights[row] = 1.25 * sheet.heights[row] + 8
                    cell = Area(sheet.name, row, 1)
                    sheet.highlights.append(Highlight((cell,), has_failed(cell), ("alarm",)))
                row += 1 if style in _STYLES.values() else 2
        return max(row, beside)


def has_failed(headline: Area) -> str:
    """A test, for the sheet that shows the headline in this cell, that a check has failed."""
    return f'LEFT({headline.cells("$")},12)="Check failed"'
