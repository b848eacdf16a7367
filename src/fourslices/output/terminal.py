"""A study's results as plain text that fits a terminal."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

import numpy as np

from fourslices.formula.expression import Block, Values
from fourslices.model.bayes.slices import Slice
from fourslices.model.results.exhibit import Columns, Figures, Item, Plot, Words
from fourslices.model.solve import Solution
from fourslices.output import excerpt, views
from fourslices.output.figures import figure, figures, show

_MOST_ROWS = 25


def as_text(solution: Solution, width: int) -> str:
    """The answer comes first."""
    return "\n".join(line.rstrip() for line in _Printer(solution, min(width, 160) - 1).lines())


class _Printer:
    def __init__(self, solution: Solution, width: int) -> None:
        self.solution, self.width = solution, width
        self.values: Values = solution.values

    def lines(self) -> Iterator[str]:
        study, model = self.solution.study, self.solution.model
        conclusion = model.conclusion
        for passage in (conclusion.headline, conclusion.lines, conclusion.caution):
            for line in self._words(passage).splitlines():
                yield from self._say(line)
        yield from self._exhibits(leads=True)
        yield from self._heading(study.title)
        yield from self._say(", ".join(f"{group.label} {group}" for group in study.groups.values()))
        for note in model.notes:
            yield from self._say(note)
        yield from self._slices() if study.control else self._bayes_table()
        for item in (*model.evidence.answer.comparison, model.results, *model.more):
            yield from self._item(item)
        yield from self._exhibits(leads=False)

    def _exhibits(self, *, leads: bool) -> Iterator[str]:
        for part in self.solution.model.additions:
            for exhibit in part.exhibits if part.leads == leads else ():
                if not exhibit.is_listing:
                    yield from self._heading(exhibit.title)
                    yield from self._say(exhibit.note)
                    for item in exhibit.items:
                        yield from self._item(item)

    def _words(self, words: Words) -> str:
        return words if isinstance(words, str) else str(self.values.item(words))

    def _say(self, words: Words) -> list[str]:
        return wrap(self._words(words), min(self.width, 110), break_on_hyphens=False)

    def _heading(self, title: str) -> list[str]:
        lines = self._say(title)
        return ["", *lines, "=" * max(map(len, lines), default=0)]

    def _scale(self) -> list[str]:
        scale = self.solution.model.bayes.log_scale
        if scale is None or not self.values.item(scale):
            return []
        return self._say(
            f"A factor of e^{self.values.item(scale):.2f} is taken out of the likelihood. It cancels in the posterior."
        )

    def _slices(self) -> Iterator[str]:
        model, part = self.solution.model, excerpt.window(self.values, _MOST_ROWS, 11)
        rows, columns = (self._words(sample.label) for sample in model.samples)
        yield from self._say(
            f"Rows are {rows}, columns {columns}; * marks the diagonal, the null hypothesis. {part.note}"
        )
        yield from self._scale()
        for each in model.slices:
            yield from self._heading(views.SLICE_TITLES[each.name])
            yield from self._slice(each, part)
        yield from self._heading("The difference: treatment minus control")
        yield from self._say(views.DIFFERENCE)
        yield from self._columns(views.difference_table(model))

    def _slice(self, each: Slice, part: excerpt.Window) -> list[str]:
        down, across = excerpt.axes(self.values, part)
        size, numbers = self.values[each.cells].max(), excerpt.with_margins(self.values, each.name, part).tolist()
        marks = np.where(excerpt.diagonal(self.values, part), "*", "").tolist()
        rows = [
            [label, *(mark + show(number, each.name, size) for number, mark in zip(row, marked, strict=True))]
            for label, row, marked in zip([*down, "Sum"], numbers, marks, strict=True)
        ]
        return self._table([["", *across, "Sum"], *rows])

    def _bayes_table(self) -> Iterator[str]:
        yield from self._heading("The four slices")
        yield from self._scale()
        yield from self._columns(views.bayes_table(self.solution.model), self.solution.model.slices.posterior.cells)

    def _item(self, item: Item) -> list[str]:
        if isinstance(item, Figures):
            rows = [[self._words(row.label), *(figure(self.values, cell) for cell in row.cells)] for row in item.rows]
            rows = [row for row in rows if any(row[1:])]
            return ["", *self._table([[item.title, *map(self._words, item.columns)], *rows], labelled=True)]
        if isinstance(item, Columns):
            return ["", *self._say(item.title), *self._columns(item)]
        return [] if isinstance(item, Plot) or not self._words(item) else ["", *self._say(item)]

    def _columns(self, table: Columns, weights: Block | None = None) -> list[str]:
        """A long table of probabilities is cut to the rows that hold nearly all of it."""
        rows = list(
            zip(*([text for row in figures(self.values, block) for text in row] for block in table.blocks), strict=True)
        )
        chances = [weights] if weights else [block for block in table.blocks if block.kind == "share"]
        # A running total is no distribution.
        spread = [self.values[block] for block in chances if self.values[block].sum() < 1.001]
        shown = rows[excerpt.bulk(np.mean(spread, axis=0), _MOST_ROWS)] if spread else rows
        totals = (
            [[figure(self.values, total) or ("" if at else "Sum") for at, total in enumerate(table.totals)]]
            if table.totals
            else []
        )
        lines = self._table(
            [[block.label for block in table.blocks], *shown, *totals], labelled=table.blocks[0].kind == "text"
        )
        if len(shown) < len(rows):
            lines += self._say(
                f"Shown are {len(shown)} of its {len(rows):,} rows, spanning nearly all the probability."
            )
        return lines

    def _table(self, rows: Sequence[Sequence[str]], *, labelled: bool = False) -> list[str]:
        """Headings and labels wrap, and columns that do not fit go on in another band."""
        widths = [
            max(*map(len, body), *map(len, head.split() or [""]), min(len(head), 10))
            for head, *body in zip(*rows, strict=True)
        ]
        widths = [min(width, self.width // 3) for width in widths]
        if labelled:
            widths[0] = min(max(len(row[0]) for row in rows), max(self.width - sum(widths[1:]) - 2 * len(widths), 24))
        gap = 2 if sum(widths) + 2 * len(widths) <= self.width else 1
        bands = [[0]]
        for at in range(1, len(widths)):
            if sum(widths[each] + gap for each in bands[-1]) + widths[at] > self.width:
                bands.append([0])
            bands[-1].append(at)
        lines = []
        for band in bands:
            for row in rows:
                cells = [wrap(row[at], widths[at]) if len(row[at]) > widths[at] else [row[at]] for at in band]
                for line in range(max(map(len, cells))):
                    texts = [cell[line] if line < len(cell) else "" for cell in cells]
                    padded = (
                        text.ljust(widths[at]) if labelled and not at else text.rjust(widths[at])
                        for text, at in zip(texts, band, strict=True)
                    )
                    lines.append((" " * gap).join(padded))
            lines.append("")
        return lines[:-1]
