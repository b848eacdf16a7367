"""The part of the slices that fits on a page, in figures from which a reader can redo each step."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

from fourslices.formula.expression import Array
from fourslices.model.bayes.slices import LABELS, SLICES
from fourslices.model.solve import Solution
from fourslices.output.excerpt import Window
from fourslices.output.figures import figures, show
from fourslices.output.handout.numbers import best_cells, follows, scales_of
from fourslices.output.handout.render.document import Cell, Matrix, Role, Section, Span, Text
from fourslices.study.group import Group

Place = tuple[int, int]
"""A row and a column of the whole grid."""
Pieces = tuple[str | Span, ...]

_BLANKS, _ALL_BLANK_UP_TO = 8, 16
_ROUNDING = "Every figure is rounded from the exact value, so one that you recompute may differ in its last digit."


@dataclass(frozen=True)
class Side:
    """One group's edge of the slices, at the places that are shown."""

    group: Group
    places: list[int]
    labels: list[str]
    values: Array
    likelihood: Array
    log_scale: float

    def label(self, place: int) -> str:
        return self.labels[self.places.index(place)]

    def formula(self, place: int) -> Pieces:
        """The likelihood at that place, with the numbers put in."""
        p = self.values[self.places.index(place)]
        terms = [(show(p, "axis"), self.group.successes), (show(1 - p, "axis"), self.group.failures)]
        terms = [(base, count) for base, count in terms if count]
        if self.log_scale:
            logs = " + ".join(f"{count} ln {base}" for base, count in terms)
            return (f"exp({logs} + {-self.log_scale:.9f})",)
        powers = [piece for base, count in terms for piece in (" × ", base, Span(str(count), "raised"))]
        return tuple(powers[1:]) or ("1",)


class Printed(ABC):
    """The slices on a page. A question sheet leaves some cells blank; unless `is_worked`, the worked one too."""

    def __init__(self, solution: Solution, window: Window, *, is_worked: bool) -> None:
        self.is_worked = is_worked
        self.solution, self.window, self.is_excerpt = solution, window, bool(window.note)
        self.sides = [self._side(at, places) for at, places in enumerate(window.places[: len(solution.model.samples)])]
        self.whole = {each.name: solution.values[each.cells] for each in solution.model.slices}
        self.shown = {name: whole[window.rows, window.columns] for name, whole in self.whole.items()}
        total = float(self.whole["product"].sum())
        scales = scales_of(
            self.shown, [side.likelihood for side in self.sides] if solution.study.control else [], total
        )
        self.scales, self.group_scales = scales.slices, scales.groups
        self.total = self.scales["product"].in_full(total)
        exact = follows(self.shown, self.scales, self._redone(), total)
        self.is_exact = bool(exact.all())
        # Where a constant is taken out, a group's largest likelihood is 1, and multiplying by it shows nothing.
        instructive = exact & (self.sides[0].likelihood != 1)[:, None]
        for side in self.sides[1:]:
            instructive &= side.likelihood != 1
        count = exact.size if exact.size <= _ALL_BLANK_UP_TO else 1 + _BLANKS
        rows, columns = window.places
        chosen = best_cells(self.shown["posterior"], instructive, count)
        self.worked, *others = [(rows[row], columns[column]) for row, column in chosen]
        self.blanks = sorted(others if is_worked else [self.worked, *others])

    @abstractmethod
    def guide(self) -> tuple[Text, ...]:
        """How to read the tables."""

    @abstractmethod
    def filled(self) -> tuple[Section, ...]: ...

    @abstractmethod
    def to_fill(self) -> tuple[Section, ...]:
        """The slices of a question sheet. Every blank can be filled from what they print."""

    def _redone(self) -> dict[str, Array]:
        """The slices that a reader gets from printed figures outside them."""
        return {}

    def key(self) -> Matrix:
        header = ("Row", "Column") if len(self.sides) == 2 else ("Proportion",)
        rows = [
            (*self.labels(place), *(self.scales[name].in_full(self.whole[name][place]) for name in SLICES))
            for place in sorted({self.worked, *self.blanks})
        ]
        headings = tuple(Cell(text, ("axis",)) for text in (*header, *LABELS.values()))
        return Matrix((headings, *(tuple(map(Cell, row)) for row in rows)))

    def labels(self, place: Place) -> list[str]:
        return [side.label(at) for side, at in zip(self.sides, place, strict=False)]

    def _side(self, at: int, places: list[int]) -> Side:
        model, values = self.solution.model, self.solution.values
        axis, group = model.axes.values[at], list(self.solution.study.groups.values())[at]
        labels = [text for row in figures(values, axis) for text in row]
        likelihood = (model.bayes.likelihoods or (model.slices.likelihood.cells,))[at]
        log_scale = "_".join(filter(None, (model.samples[at].role, "log_scale")))
        return Side(
            group,
            places,
            [labels[place] for place in places],
            values[axis].ravel()[places],
            values[likelihood].ravel()[places],
            values.item(log_scale),
        )

    def _worked_role(self, place: Place) -> tuple[Role, ...]:
        return ("worked",) if self.is_worked and place == self.worked else ()

    def _note(self) -> Text:
        return Text(self.window.note if self.is_exact else f"{self.window.note} {_ROUNDING}".strip(), "note")

    def _result(self, name: str) -> str:
        return self.scales[name].in_full(self.whole[name][self.worked])

    def _term(self, name: str) -> str:
        return self.scales[name].term(self.whole[name][self.worked])

    def _product_working(self) -> str:
        return f"{self._term('prior')} × {self._term('likelihood')} = {self._result('product')}"

    def _posterior_working(self) -> str:
        total = self.scales["product"].term(self.whole["product"].sum())
        return f"{self._term('product')} ÷ {total} = {self._result('posterior')}"

    def _prior_working(self) -> str:
        """Empty where the prior is simply given."""
        study, prior = self.solution.study, self.whole["prior"]
        if is_even(prior):
            return f"1 ÷ {prior.size:,} = "
        if study.prior_table and not self.solution.model.earlier:
            weight, total = study.prior_table[self.worked[0]][self.worked[1]], sum(map(sum, study.prior_table))
            return f"its weight over the sum of the weights, {weight:.10g} ÷ {total:.10g} = "
        return ""

    def _constant(self) -> str:
        scaled = any(side.log_scale for side in self.sides)
        return " The likelihoods are divided by a constant, which cancels in the posterior." if scaled else ""


def is_even(chances: Array) -> bool:
    return not chances.size or bool(chances.max() - chances.min() <= 1e-12 * chances.max())


def with_powers(sentence: str) -> Pieces:
    """One of our own sentences, with whatever follows a caret raised, and p in italics."""
    pieces: list[str | Span] = []
    for piece in re.split(r"(\^\w+|\^\([^)]*\)|\bp\b)", sentence):
        if piece.startswith("^"):
            pieces.append(Span(piece[1:].strip("()"), "raised"))
        else:
            pieces.append(Span(piece, "italic") if piece == "p" else piece)
    return tuple(pieces)
