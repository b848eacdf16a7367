"""Two proportions' slices on a page, each with a sentence and one cell worked through."""

from collections.abc import Collection

import numpy as np

from fourslices.formula.expression import Array
from fourslices.model.bayes.slices import SLICES
from fourslices.model.solve import Solution
from fourslices.output import excerpt, views
from fourslices.output.figures import axis_decimals
from fourslices.output.handout.numbers import Scale, Scientific
from fourslices.output.handout.printed import Pieces, Place, Printed, Side, is_even, with_powers
from fourslices.output.handout.render.document import Cell, Matrix, Part, Role, Section, Text

_MOST_ROWS, _MOST_COLUMNS = 13, 11
_LETTERS_PER_ROW = 2.5
"""A longer name does not fit up the side of a table."""


class Slices(Printed):
    """A prior is left to a student only if it is shared evenly on and off the diagonal, or weighted by its margins."""

    def __init__(self, solution: Solution, *, is_worked: bool = True) -> None:
        values = solution.values
        rows, columns = (values[axis] for axis in solution.model.axes.values)
        prior = values[solution.model.slices.prior.cells]
        self.diagonal = rows == columns
        self.is_shared = is_even(prior[self.diagonal]) and is_even(prior[~self.diagonal])
        self.is_weighted = not self.is_shared and np.allclose(np.outer(prior.sum(1), prior.sum(0)), prior, 1e-9, 0)
        most = (9, 9) if max(axis_decimals(rows), axis_decimals(columns)) > 5 else (_MOST_ROWS, _MOST_COLUMNS)
        super().__init__(solution, excerpt.window(values, *most), is_worked=is_worked)

    def guide(self) -> tuple[Text, ...]:
        worked = " The worked cell is underlined." if self.is_worked else ""
        return Text(views.DIAGONAL + worked, "note"), self._note()

    def filled(self) -> tuple[Section, ...]:
        return tuple(map(self.section, SLICES))

    def to_fill(self) -> tuple[Section, ...]:
        return tuple(self.section(name, self.blanks) for name in SLICES)

    def section(self, name: str, blank: Collection[Place] = ()) -> Section:
        """With `blank`, those cells are left for a student."""
        if name == "prior" and not (self.is_shared or self.is_weighted):
            blank = ()
        parts: list[Part] = [Text(self._sentence(name))]
        rows, caption = self._body(name, blank), _multiply(self.scales[name])
        if not blank or (name == "prior" and self.is_weighted):
            rows = self._with_sums(name, rows)
        if name == "likelihood":
            if caption or any(scale.power or isinstance(scale, Scientific) for scale in self.group_scales):
                parts += map(_own_table, self.sides, self.group_scales)
            else:
                rows, caption = self._with_likelihoods(rows), "The groups' own likelihoods are in italics."
        if self.is_worked:
            row, column = self.labels(self.worked)
            parts.append(Text((f"Row {row}, column {column}: ", *self._working(name), "."), "worked"))
        down, across = (side.group.label for side in self.sides)
        if len(down) > _LETTERS_PER_ROW * len(rows):
            down, across, caption = "", "", f"Rows: {down}. Columns: {across}. {caption}".strip()
        parts.append(Matrix(tuple(map(tuple, rows)), down, across, caption))
        if name == "product" and blank:
            parts.append(Text(f"The products add up to {self.total}."))
        return Section(views.SLICE_TITLES[name], tuple(parts))

    def _redone(self) -> dict[str, Array]:
        own = (scale.rounded(side.likelihood) for side, scale in zip(self.sides, self.group_scales, strict=True))
        redone = {"likelihood": np.outer(*own)}
        if self.is_weighted:
            redone["prior"] = np.outer(*map(self.scales["prior"].rounded, self._sums("prior")))
        return redone

    def _sums(self, name: str) -> tuple[Array, Array]:
        return self.whole[name].sum(1)[self.window.rows], self.whole[name].sum(0)[self.window.columns]

    def _sentence(self, name: str) -> Pieces:
        prior, on = self.whole["prior"], self.diagonal
        sentence = views.how_made(name, self.solution.model)
        if name == "likelihood":
            sentence += self._constant()
        elif name == "prior" and (self.is_shared or self.is_weighted):
            rule = "the row's prior weight times the column's. The weights are the sums in the margins"
            if is_even(prior):
                rule = f"the {prior.size:,} models are equally probable"
            elif self.is_shared:
                rule = (
                    f"the {on.sum():,} models on the diagonal share {prior[on].sum():.9g} equally, "
                    f"and the other {(~on).sum():,} share {prior[~on].sum():.9g}"
                )
            sentence = f"What is believed before the data: {rule}."
        return with_powers(sentence)

    def _working(self, name: str) -> Pieces:
        if name == "prior":
            return (self._prior_working() or "the prior is ", self._result(name))
        if name != "likelihood":
            return (self._product_working() if name == "product" else self._posterior_working(),)
        pieces: Pieces = ()
        terms = []
        openings = "the row has ", " and the column "
        for opening, side, scale, place in zip(openings, self.sides, self.group_scales, self.worked, strict=True):
            value = side.likelihood[side.places.index(place)]
            pieces += (opening, *side.formula(place), f" = {scale.in_full(value)}")
            terms.append(scale.term(value))
        return (*pieces, f", so {' × '.join(terms)} = {self._result(name)}")

    def _prior_working(self) -> str:
        prior, scale, (row, column) = self.whole["prior"], self.scales["prior"], self.worked
        if self.is_weighted:
            return f"{scale.term(prior[row].sum())} × {scale.term(prior[:, column].sum())} = "
        if self.is_shared and not is_even(prior):
            alike = self.diagonal == self.diagonal[row, column]
            return f"{prior[alike].sum():.9g} ÷ {alike.sum():,} = "
        return super()._prior_working()

    def _body(self, name: str, blank: Collection[Place]) -> list[list[Cell]]:
        scale, whole, (down, across) = self.scales[name], self.whole[name], self.sides

        def cell(place: Place) -> Cell:
            roles: tuple[Role, ...] = ("diagonal",) if self.diagonal[place] else ()
            if place in blank:
                return Cell("", (*roles, "blank"))
            return Cell(scale.figure(whole[place]), roles + self._worked_role(place))

        rows = [[Cell(label, ("axis",)) for label in ("", *across.labels)]]
        for row, label in zip(down.places, down.labels, strict=True):
            rows.append([Cell(label, ("axis",)), *(cell((row, column)) for column in across.places)])
        return rows

    def _with_sums(self, name: str, rows: list[list[Cell]]) -> list[list[Cell]]:
        row_sums, column_sums = self._sums(name)
        right, below = (
            [Cell("Sum", ("axis",)), *(Cell(self.scales[name].figure(each), ("sum",)) for each in sums)]
            for sums in (row_sums.tolist(), [*column_sums, self.whole[name].sum()])
        )
        return [*([*row, sum_] for row, sum_ in zip(rows, right, strict=True)), below]

    def _with_likelihoods(self, rows: list[list[Cell]]) -> list[list[Cell]]:
        """The chapter's layout, with each group's likelihoods outside its axis."""
        left, top = (
            [Cell(), *(Cell(scale.figure(each), ("outside",)) for each in side.likelihood), Cell()]
            for side, scale in zip(self.sides, self.group_scales, strict=True)
        )
        return [[Cell(), *top[: len(rows[0])]], *([outside, *row] for outside, row in zip(left, rows, strict=False))]


def _own_table(side: Side, scale: Scale) -> Matrix:
    axis = tuple(Cell(label, ("axis",)) for label in side.labels)
    figures = tuple(Cell(scale.figure(each)) for each in side.likelihood)
    return Matrix((axis, figures), caption=f"The likelihoods for {side.group.label}. {_multiply(scale)}".strip())


def _multiply(scale: Scale) -> str:
    return f"Multiply each figure by {scale.factor}." if scale.power else ""
