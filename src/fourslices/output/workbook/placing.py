"""Put blocks on sheets: each has one home, and is repeated wherever else it is shown."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from fourslices.files.areas import Area
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import Choice
from fourslices.model.results.exhibit import Columns, Figures, Item, Plot, Words
from fourslices.output.workbook.writer.sheet import Sheet

LINE_POINTS = 15
_NUMBER_LENGTH = 7
_CHART_ROWS = 17
_WIDEST_BESIDE_A_CHART = 105


@dataclass(frozen=True)
class Look:
    """What the layout needs to know of a study's values. Studies with one look and one design share their plan."""

    layout: str = "sheets"
    name_length: int = 15
    """The most characters in a group's name or the outcome, rounded up."""
    headline_length: int = 150
    lines_length: int = 600
    prior_length: int = 100
    unasked: frozenset[str] = frozenset()
    """The keys of the results whose questions the study does not ask."""
    proportions: tuple[float | None, float | None] = (0, 1)
    """The ends for a scatter chart of proportions. None lets an end follow the data."""


@dataclass
class Placer:
    look: Look
    homes: dict[str, Area] = field(default_factory=dict)
    shown: Counter[str] = field(default_factory=Counter)

    def put(
        self,
        sheet: Sheet,
        row: int,
        column: int,
        block: Block,
        style: str = "value",
        size: Block | None = None,
        kind: str | None = None,
    ) -> Area:
        """Give a block its home, or else repeat it."""
        if block.key in self.homes:
            return self.show(
                sheet, row, column, block.key, block, "amount" if block.kind == "term" else block.kind, style
            )
        is_typed = block.declared is not None and not block.declared.fixed and style != "input_title"
        self.homes[block.key] = sheet.put(row, column, block, "input" if is_typed else style, kind, size)
        return self.homes[block.key]

    def show(self, sheet: Sheet, row: int, column: int, name: str, source: Expr, kind: str, style: str) -> Area:
        """Add a cell that is no part of the calculation."""
        self.shown[name] += 1
        key = f"shown_{name}" if self.shown[name] == 1 else f"shown_{name}_{self.shown[name]}"
        label = source.label if isinstance(source, Block) else ""
        return sheet.put(row, column, Block(key, label, kind, source.shape, source=source), style)

    def words(self, sheet: Sheet, row: int, column: int, words: Words, style: str, span: int = 1) -> None:
        """Wrapped text across `span` columns, in a row that is high enough for it."""
        if isinstance(words, str):
            sheet.text(row, column, words or None, style)
        else:
            self.put(sheet, row, column, words, style)
        if span > 1:
            sheet.merge(row, column, 1, span)
        width = sum(sheet.width(column + at) for at in range(span))
        if (lines := math.ceil(1.05 * self.length(words) / width)) > 1:
            sheet.heights[row] = min(400, max(sheet.heights.get(row, 0), LINE_POINTS * lines + 2))

    def length(self, words: str | Expr) -> int:
        """About the most characters that a cell of text may show."""
        if isinstance(words, str):
            return len(words)
        if isinstance(words, Block):
            if known := {"headline": self.look.headline_length, "lines": self.look.lines_length}.get(words.key):
                return known
            if words.kind != "text":
                return _NUMBER_LENGTH
            if words.source is not None:
                return self.length(words.source)
            return 250 if words.key == "source" else self.look.name_length
        if isinstance(words, Choice):
            return max(map(self.length, words.arguments[1:]))
        if words.form.startswith('"'):
            return len(words.form) - 2
        return sum(map(self.length, words.arguments)) if "&" in words.form else _NUMBER_LENGTH

    def figures(self, sheet: Sheet, row: int, table: Figures, span: int = 1, left: int = 1) -> int:
        """Add a table from column `left`, with labels that take `span` columns. Returns the next free row."""
        self.words(sheet, row, left, table.title, "heading", span)
        for column, name in enumerate(table.columns, left + span):
            self.words(sheet, row, column, name, "column")
        for each in table.rows:
            if all(cell is None or cell.key in self.look.unasked for cell in each.cells):
                continue
            row += 1
            self.words(sheet, row, left, each.label, "question", span)
            for column, cell in enumerate(each.cells, left + span):
                if cell is not None:
                    self.put(sheet, row, column, cell)
        return row + 1

    def columns(self, sheet: Sheet, row: int, table: Columns) -> int:
        if table.title:
            sheet.text(row, 1, table.title, "section")
            row += 1
        below = row + 1 + table.blocks[0].shape[0]
        for column, block in enumerate(table.blocks, 1):
            self.words(sheet, row, column, block.label, "column")
            self.put(sheet, row + 1, column, block, "axis" if column == 1 and block.kind == "axis" else "value")
            if block.kind == "text" and (lines := math.ceil(self.length(block) / sheet.width(column))) > 1:
                sheet.heights |= dict.fromkeys(range(row + 1, below), LINE_POINTS * lines + 2)
        for column, total in enumerate(table.totals, 1):
            if total is None:
                sheet.text(below, column, "Sum" if column == 1 else None, "total")
            else:
                self.put(sheet, below, column, total, "total")
        return below + bool(table.totals)

    def items(self, sheet: Sheet, row: int, items: Iterable[Item], width: int, span: int = 1) -> int:
        """Tables and words go down `width` columns, with charts beside if there is room. Returns the next free row."""
        beside, is_wide = row, sum(map(sheet.width, range(1, width + 1))) > _WIDEST_BESIDE_A_CHART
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
                style = "paragraph" if isinstance(item, str) else {"headline": "answer"}.get(item.key, "question")
                self.words(sheet, row, 1, item, style, width)
                row += 2
        return max(row, beside)
