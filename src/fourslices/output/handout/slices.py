"""The slices on a page, each with a sentence and one cell worked through: one table for one rate, and four for two."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from fourslices.formula.expression import BlockValues
from fourslices.model.bayes.slices import LABELS, SLICES
from fourslices.model.solve import Solution
from fourslices.output import views
from fourslices.output.handout.charts import heat_map, trace
from fourslices.output.handout.numbers import Notation, Scientific
from fourslices.output.handout.printed import Edge, Place, Printed, headings
from fourslices.output.handout.render.document import Beside, Box, Chart, Content, Matrix, Passage, Run, Text

_LETTERS_PER_ROW = 2.5
"""A longer name does not fit up the side of a table."""


def printed_slices(solution: Solution, *, is_worked: bool = True) -> Printed:
    layout = FourTables if solution.study.control else BayesTable
    return layout(solution, is_worked=is_worked)


class BayesTable(Printed):
    """One rate's slices as the textbooks print them: a row for each model, and the four steps across.

    A prior is left to a student only if it is flat.
    """

    largest_whole, excerpt_size = (31, 1), (25, 1)
    axis_headings, sum_headings = ("Proportion",), ("Posterior",)
    how_to_read = "Each row is a model: a value of the proportion. A shaded, boxed row is the null hypothesis."

    def passages(self, blank: Collection[Place] = ()) -> dict[str, Passage]:
        (edge,) = self.edges
        rows = [headings(*self.axis_headings, *LABELS.values())]
        for row in self.places[0]:
            cells = (self._box(name, (row, 0), blank if self.is_flat or name != "prior" else ()) for name in SLICES)
            rows.append([*headings(edge.labels[row]), *cells])
        rows.append(headings("Sum") + [self._sum(name, self.whole[name].sum()) for name in SLICES])
        parts: list[Content] = []
        for name, label in LABELS.items():
            parts += Text([Run(f"{label}. ", "bold"), *self._sentence(name)]), self._working(name, "For {}")
        table = Matrix(rows, self.notations["likelihood"].caption("likelihood and each product"))
        return {"table": Passage("The four slices", [*parts, table], together=len(rows) < 20)}


class FourTables(Printed):
    """Two rates' slices. One that is too large to print is shown whole as a heat map, beside an excerpt in figures.

    A prior is left to a student only if it is even, or its margins give it.
    """

    largest_whole, excerpt_size = (13, 11), (7, 5)
    axis_headings, sum_headings = ("Row", "Column"), ("Row sum", "Column sum")
    how_to_read = views.DIAGONAL

    @cached_property
    def is_weighted(self) -> bool:
        """Whether each cell of the prior is its row's sum times its column's, as a table's may be too."""
        prior = self.whole["prior"]
        return not self.is_even and np.allclose(np.outer(prior.sum(1), prior.sum(0)), prior, 1e-9, 0)

    def passages(self, blank: Collection[Place] = ()) -> dict[str, Passage]:
        is_given = not (self.is_even or self.is_weighted)
        return {name: self._passage(name, () if is_given and name == "prior" else blank) for name in SLICES}

    def _passage(self, name: str, blank: Collection[Place]) -> Passage:
        parts: list[Content] = [Text(self._sentence(name))]
        whole, (down, across), (rows, columns) = self.whole[name], self.edges, self.places
        caption = self.notations[name].caption()
        table = [headings("", *(across.labels[column] for column in columns))]
        table += [headings(down.labels[row]) + [self._box(name, (row, at), blank) for at in columns] for row in rows]
        if not blank or (name == "prior" and self.is_weighted):
            right = headings("Sum") + [self._sum(name, each) for each in whole.sum(1)[rows]]
            table = [[*row, sum_] for row, sum_ in zip(table, right, strict=True)]
            table.append(headings("Sum") + [self._sum(name, each) for each in (*whole.sum(0)[columns], whole.sum())])
        if name == "likelihood":
            own = list(map(_own_likelihoods, self.edges, self.own_notations, self.places))
            if caption or any(each.power or isinstance(each, Scientific) for each in self.own_notations):
                parts += own
            else:
                caption = "The groups' own likelihoods stand outside the axes."
                beside, above = ([Box(), *(Box(text, ["outside"]) for text, _ in each.rows[1]), Box()] for each in own)
                table = [[Box(), *above[: len(table[0])]], *([a, *row] for a, row in zip(beside, table, strict=False))]
        parts.append(self._working(name, "Row {}, column {}"))
        matrix = Matrix(table, caption, down.group.label, across.group.label)
        if len(matrix.down) > _LETTERS_PER_ROW * len(table):
            matrix = Matrix(table, f"Rows: {matrix.down}. Columns: {matrix.across}. {caption}")
        parts.append(Beside([self._framed(name)], [matrix]) if self.is_excerpt else matrix)
        if name == "product" and blank:
            parts.append(Text(f"The products add up to {self.total}."))
        return Passage(views.SLICE_TITLES[name], parts)

    def _framed(self, name: str) -> Chart:
        """The slice's heat map, with a frame through the outermost cells that are printed."""
        y, x = (edge.values[[at[0], at[-1]]] for edge, at in zip(self.edges, self.places, strict=True))
        chart = heat_map(self.solution, name)
        return replace(chart, series=[*chart.series, trace("frame", x, y, "The printed cells")])

    def _redone(self) -> BlockValues:
        prior, pairs = self.whole["prior"], zip(self.own_notations, self.edges, strict=True)
        redone = {"likelihood": np.outer(*(notation.rounded(edge.likelihood) for notation, edge in pairs))}
        if self.is_weighted:
            redone["prior"] = np.outer(*map(self.notations["prior"].rounded, (prior.sum(1), prior.sum(0))))
        return redone

    def _prior_rule(self) -> tuple[str, str]:
        prior, on, (row, column) = self.whole["prior"], self.sides == 0, self.worked
        if self.is_weighted:
            rule = "the row's prior weight times the column's. The weights are the sums in the margins"
            return rule, "{} × {} = ".format(
                *map(self.notations["prior"].term, (prior[row].sum(), prior[:, column].sum()))
            )
        if self.is_even and not self.is_flat:
            rule = (
                f"the {on.sum():,} models on the diagonal share {prior[on].sum():.9g} equally, "
                f"and the other {(~on).sum():,} share {prior[~on].sum():.9g}"
            )
            alike = on == on[self.worked]
            return rule, f"{prior[alike].sum():.9g} ÷ {alike.sum():,} = "
        return super()._prior_rule()

    def _likelihood_working(self) -> str:
        sums, terms = [], []
        for edge, notation, at in zip(self.edges, self.own_notations, self.worked, strict=True):
            sums.append(f"{edge.formula(at)} = {notation.in_full(edge.likelihood[at])}")
            terms.append(notation.term(edge.likelihood[at]))
        return f"the row has {' and the column '.join(sums)}, so {' × '.join(terms)}"


def _own_likelihoods(edge: Edge, notation: Notation, places: range) -> Matrix:
    """One group's likelihoods, under its values."""
    rows = headings(*(edge.labels[at] for at in places)), [Box(notation.figure(edge.likelihood[at])) for at in places]
    return Matrix(rows, f"The likelihoods for {edge.group.label}. {notation.caption()}")
