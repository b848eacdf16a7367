"""The four slices on a page, each with a sentence and one cell worked through."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from fourslices.bayes.slices import SLICES
from fourslices.formula.expression import Array
from fourslices.handout.numbers import Scale, best_cells, follows, group_scale, scales_of
from fourslices.model.solve import Solution
from fourslices.pages.document import Cell, Listing, Matrix, Part, Role, Section, Span, Text, Words
from fourslices.report import excerpt, tables
from fourslices.report.figures import figures, show
from fourslices.study.spec import GROUPS, Group

Place = tuple[int, int]
"""A row and a column of the whole grid."""

_MOST_ROWS, _MOST_COLUMNS = 13, 11
_BLANKS, _ALL_BLANK_UP_TO = 8, 16
_LETTERS_PER_ROW = 2.5
"""A longer name does not fit up the side of a table."""
_ROUNDING = "Every figure is rounded from the exact value, so one that you recompute may differ in its last digit."
_P = Span("p", "italic")
LIKELIHOOD = (_P, Span("successes", "raised"), " × (1 − ", _P, ")", Span("failures", "raised"))


@dataclass(frozen=True)
class Side:
    """One group's edge of the slices, at the places that are shown."""

    group: Group
    places: list[int]
    labels: list[str]
    values: Array
    likelihood: Array
    log_scale: float

    @property
    def scale(self) -> Scale:
        return group_scale(self.likelihood)

    def working(self, place: int) -> tuple[str | Span, ...]:
        at = self.places.index(place)
        p, result = self.values.flat[at], self.scale.in_full(self.likelihood.flat[at])
        terms = [(show(p, "axis"), self.group.successes), (show(1 - p, "axis"), self.group.failures)]
        terms = [(base, count) for base, count in terms if count]
        if self.log_scale:
            logs = " + ".join(f"{count} ln {base}" for base, count in terms)
            return (f"exp({logs} + {-self.log_scale:.9f}) = {result}",)
        powers = [piece for base, count in terms for piece in (" × ", base, Span(str(count), "raised"))]
        return (*powers[1:], f" = {result}") if powers else (result,)

    def table(self) -> Matrix:
        cells = (Cell(self.scale.figure(each)) for each in self.likelihood.flat)
        rows = tuple(Cell(label, ("axis",)) for label in self.labels), tuple(cells)
        return Matrix(rows, caption=f"The likelihoods for {self.group.label}. {_multiply(self.scale)}".strip())


class Slices:
    """The part of the slices that fits on a page, in figures from which a reader can redo each step."""

    def __init__(self, solution: Solution) -> None:
        self.solution = solution
        self.values = values = solution.values
        widest = max(len(text) for role in GROUPS for row in figures(values, f"{role}_grid") for text in row)
        self.part = part = excerpt.window(values, *((9, 9) if widest > 7 else (_MOST_ROWS, _MOST_COLUMNS)))
        self.is_excerpt = bool(part.note)
        cuts = np.s_[part.rows, :], np.s_[:, part.columns]
        self.down, self.across = (
            Side(
                group,
                places,
                labels,
                values[f"{role}_grid"][cut],
                values[f"{role}_likelihood"][cut],
                values.item(f"{role}_log_scale"),
            )
            for (role, group), places, labels, cut in zip(
                solution.study.groups.items(), part.places, excerpt.axes(values, part), cuts, strict=True
            )
        )
        self.whole = {name: values[f"slice_{name}"] for name in SLICES}
        self.diagonal = values["treatment_grid"] == values["control_grid"]
        shown = {name: whole[part.rows, part.columns] for name, whole in self.whole.items()}
        self.scales = scales_of(shown, self.down.likelihood, self.across.likelihood)
        self.powers = {name: scale.power for name, scale in self.scales.items()}
        self.total = self.scales["product"].in_full(self.whole["product"].sum())

        prior = self.whole["prior"]
        weights = prior.sum(1, keepdims=True), prior.sum(0, keepdims=True)
        self.is_flat = _is_even(prior)
        self.is_shared = _is_even(prior[self.diagonal]) and _is_even(prior[~self.diagonal])
        self.is_weighted = not self.is_shared and np.allclose(weights[0] * weights[1], prior, 1e-9, 0)
        redone = {
            "likelihood": self.down.scale.rounded(self.down.likelihood)
            * self.across.scale.rounded(self.across.likelihood)
        }
        if self.is_weighted:
            rows, columns = (self.scales["prior"].rounded(each[cut]) for each, cut in zip(weights, cuts, strict=True))
            redone["prior"] = rows * columns
        exact = follows(shown, self.scales, redone, self.whole["product"].sum(keepdims=True))
        self.is_exact = bool(exact.all())
        # Where a constant is taken out, a group's largest likelihood is 1, and multiplying by it shows nothing.
        instructive = exact & (self.down.likelihood != 1) & (self.across.likelihood != 1)
        chosen = best_cells(
            shown["posterior"], instructive, exact.size if exact.size <= _ALL_BLANK_UP_TO else 1 + _BLANKS
        )
        self.worked, *others = [(self.down.places[row], self.across.places[column]) for row, column in chosen]
        self.blanks = sorted(others)

    def guide(self) -> list[Text]:
        return [
            Text(f"{tables.DIAGONAL} The worked cell is underlined."),
            Text(self.part.note if self.is_exact else f"{self.part.note} {_ROUNDING}".strip(), "note"),
        ]

    def to_fill(self) -> tuple[Section, ...]:
        """The slices of a question sheet."""
        return tuple(self.section(name, self.blanks) for name in SLICES)

    def key(self) -> Listing:
        rows = (
            (*self.model(place), *(self.scales[name].in_full(self.whole[name][place]) for name in SLICES))
            for place in (self.worked, *self.blanks)
        )
        return Listing(("Row", "Column", *map(str.title, SLICES)), tuple(rows), ())

    def model(self, place: Place) -> tuple[str, ...]:
        return tuple(
            side.labels[side.places.index(at)] for side, at in zip((self.down, self.across), place, strict=True)
        )

    def section(self, name: str, blank: Collection[Place] = ()) -> Section:
        """With `blank`, those cells are left for a student, and the margins are left out."""
        if name == "prior" and not (self.is_shared or self.is_weighted):
            blank = ()
        parts: list[Part] = [Text(self._sentence(name))]
        outside = name == "likelihood" and not (
            self.scales[name].power or self.down.scale.power or self.across.scale.power
        )
        if name == "likelihood" and not outside:
            parts += [self.down.table(), self.across.table()]
        row, column = self.model(self.worked)
        parts.append(Text((f"Row {row}, column {column}: ", *self._working(name), "."), "worked"))
        rows = self._rows(name, blank)
        caption = _multiply(self.scales[name])
        if outside:
            rows, caption = self._with_likelihoods(rows), "The groups' own likelihoods are in italics."
        down, across = self.down.group.label, self.across.group.label
        if len(down) > _LETTERS_PER_ROW * len(rows):
            down, across, caption = "", "", f"Rows: {down}. Columns: {across}. {caption}".strip()
        parts.append(Matrix(tuple(map(tuple, rows)), down, across, caption))
        if name == "product" and blank:
            parts.append(Text(f"The products add up to {self.total}."))
        return Section(tables.SLICE_TITLES[name], tuple(parts))

    def _sentence(self, name: str) -> Words:
        if name == "likelihood":
            scaled = self.down.log_scale or self.across.log_scale
            constant = ", divided by a constant that cancels in the posterior." if scaled else "."
            opening = "How well each model predicts the data: the row's likelihood times the column's. Each is "
            return (opening, *LIKELIHOOD, constant)
        if name != "prior":
            return tables.how_made(name, self.solution.model.design)
        prior, on = self.whole["prior"], self.diagonal
        if self.is_flat:
            rule = f"the {prior.size:,} models are equally probable."
        elif self.is_shared:
            rule = (
                f"the {on.sum():,} models on the diagonal share {prior[on].sum():.9g} equally, "
                f"and the other {(~on).sum():,} share {prior[~on].sum():.9g}."
            )
        elif self.is_weighted:
            rule = "the row's prior weight times the column's. The weights are the sums in the margins."
        else:
            rule = "the probability of each model, which is given."
        return f"What is believed before the data: {rule}"

    def _working(self, name: str) -> tuple[str | Span, ...]:
        row, column = self.worked
        prior, likelihood, product = (self.scales[each].term(self.whole[each][row, column]) for each in SLICES[:3])
        result = self.scales[name].in_full(self.whole[name][row, column])
        if name == "prior":
            return (self._prior_working() + result,)
        if name == "likelihood":
            first, second = (
                side.scale.term(side.likelihood.flat[side.places.index(at)])
                for side, at in ((self.down, row), (self.across, column))
            )
            groups = "the row has ", *self.down.working(row), " and the column ", *self.across.working(column)
            return (*groups, f", so {first} × {second} = {result}")
        if name == "product":
            return (f"{prior} × {likelihood} = {result}",)
        return (f"{product} ÷ {self.scales['product'].term(self.whole['product'].sum())} = {result}",)

    def _prior_working(self) -> str:
        prior, scale, (row, column) = self.whole["prior"], self.scales["prior"], self.worked
        if self.is_flat:
            return f"1 ÷ {prior.size:,} = "
        if self.is_shared:
            alike = self.diagonal == self.diagonal[row, column]
            return f"{prior[alike].sum():.9g} ÷ {alike.sum():,} = "
        if self.is_weighted:
            return f"{scale.term(prior[row].sum())} × {scale.term(prior[:, column].sum())} = "
        if weights := self.solution.study.prior_table:
            return f"its weight over the sum of the weights is {weights[row][column]:.10g} ÷ {np.sum(weights):.10g} = "
        return "the prior is "

    def _rows(self, name: str, blank: Collection[Place]) -> list[list[Cell]]:
        scale, whole = self.scales[name], self.whole[name]

        def cell(place: Place) -> Cell:
            roles: tuple[Role, ...] = ("diagonal",) if self.diagonal[place] else ()
            if place in blank:
                return Cell("", (*roles, "blank"))
            return Cell(scale.figure(whole[place]), (*roles, "worked") if place == self.worked else roles)

        rows = [[Cell(label, ("axis",)) for label in ("", *self.across.labels)]]
        for row, label in zip(self.down.places, self.down.labels, strict=True):
            rows.append([Cell(label, ("axis",)), *(cell((row, column)) for column in self.across.places)])
        if blank and not (name == "prior" and self.is_weighted):
            return rows
        right, below = (
            [Cell("Sum", ("axis",)), *(Cell(scale.figure(each), ("sum",)) for each in sums)]
            for sums in (whole.sum(1)[self.down.places], [*whole.sum(0)[self.across.places], whole.sum()])
        )
        return [*([*row, sum_] for row, sum_ in zip(rows, right, strict=True)), below]

    def _with_likelihoods(self, rows: list[list[Cell]]) -> list[list[Cell]]:
        """The chapter's layout, with each group's likelihoods outside its axis."""
        left, top = (
            [Cell(), *(Cell(side.scale.figure(each), ("outside",)) for each in side.likelihood.flat), Cell()]
            for side in (self.down, self.across)
        )
        return [[Cell(), *top[: len(rows[0])]], *([outside, *row] for outside, row in zip(left, rows, strict=False))]


def _is_even(chances: Array) -> bool:
    return not chances.size or bool(np.ptp(chances) <= 1e-12 * chances.max())


def _multiply(scale: Scale) -> str:
    return f"Multiply each figure by {scale.factor}." if scale.power else ""
