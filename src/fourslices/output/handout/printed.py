"""The part of the slices that fits on a page, in figures from which a reader can redo each step."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import replace
from itertools import cycle, product
from typing import NamedTuple

import numpy as np

from fourslices.formula.expression import Array, BlockValues
from fourslices.model.bayes.slices import LABELS, SLICES
from fourslices.model.solve import Solution
from fourslices.output import views
from fourslices.output.figures import show
from fourslices.output.handout.exhibits import texts_of
from fourslices.output.handout.numbers import notations_of
from fourslices.output.handout.render.document import Box, Matrix, Passage, Run, Text
from fourslices.study.group import FLAT, Group, key_of

Place = tuple[int, int]
"""A row and a column of the whole grid."""

_BLANKS, _ALL_BLANK_UP_TO = 8, 16
_MOST_DIGITS_ACROSS = 110
_ROUNDING = "Every figure is rounded from the exact value, so one that you recompute may differ in its last digit."
_EXCERPT = "The grid has {:,} models, so only those around the likeliest are printed. Sums cover them all."


class Edge(NamedTuple):
    """One group's edge of the slices, whole."""

    group: Group
    labels: list[str]
    values: Array
    likelihood: Array
    log_scale: float

    def formula(self, place: int) -> str:
        """The likelihood at that place, with the numbers put in."""
        p = self.values[place]
        terms = [(show(p, "axis"), self.group.successes), (show(1 - p, "axis"), self.group.failures)]
        if self.log_scale:
            logs = " + ".join(f"{count} ln {base}" for base, count in terms if count)
            return f"exp({logs} + {-self.log_scale:.9f})"
        return " × ".join(f"{base}^{count}" for base, count in terms if count) or "1"


class Printed(ABC):
    """The slices on a page: whole, or else an excerpt around the likeliest model.

    Every part of a handout is made from this, so it keeps the solution's study, model and values at hand.
    A question sheet leaves some cells blank; unless `is_worked`, the worked one too.
    """

    largest_whole: Place
    excerpt_size: Place
    """The most rows and columns that print whole, and those of the excerpt otherwise."""
    axis_headings: tuple[str, ...]
    sum_headings: tuple[str, ...]
    """What a table calls each axis, and the posterior along it."""
    how_to_read: str

    def __init__(self, solution: Solution, *, is_worked: bool = True) -> None:
        study, model, values = solution
        self.solution, self.is_worked = solution, is_worked
        self.study, self.model, self.values, self.item = study, model, values, values.item
        self.rates, self.read_off = model.rates, model.read_off
        self.whole = {each.name: values[each.cells] for each in model.slices}
        own = model.bayes.likelihoods or [model.slices.likelihood.cells]
        self.edges = [
            Edge(
                group=group,
                labels=texts_of(axis, values),
                values=values[axis].ravel(),
                likelihood=values[likelihood].ravel(),
                log_scale=values.item(key_of(role, "log_scale")),
            )
            for (role, group), axis, likelihood in zip(study.groups.items(), model.axes.values, own, strict=True)
        ]
        self.is_even = study.prior.kind.family == "beta" and set(study.prior.shapes) == {FLAT} and not model.earlier
        """The prior is the same for all the null hypothesis's models, and for all the others."""
        self.is_flat = self.is_even and not study.prior_equal
        gaps, edges = self.rates.contrast(model.axes.values), self.read_off.claimed.edges
        self.claimed = values[self.rates.better(gaps >= edges.high, gaps <= edges.low)]
        self.sides = np.sign(values[gaps - self.rates.null_value])
        """For each cell: 0 under the null hypothesis, 1 above it and -1 below."""

        posterior = self.whole["posterior"]
        breadth = posterior.shape[1] * len(self.edges[-1].labels[0])
        self.is_excerpt = breadth > _MOST_DIGITS_ACROSS or any(np.greater(posterior.shape, self.largest_whole))
        size = self.excerpt_size if self.is_excerpt else posterior.shape
        self.places = list(map(around, (posterior.sum(1), posterior.sum(0)), size))
        """The rows that are shown, and the columns."""
        self.extent = _EXCERPT.format(posterior.size) if self.is_excerpt else ""
        shown = {name: whole[np.ix_(*self.places)] for name, whole in self.whole.items()}
        factors = [values[each].take(at) for each, at in zip(model.bayes.likelihoods, self.places, strict=False)]
        total = self.whole["product"].sum()
        notations = notations_of(shown, factors, total)
        self.notations, self.own_notations = dict(zip(SLICES, notations, strict=False)), notations[len(SLICES) :]
        self.total = self.notations["product"].in_full(total)

        # Redo each step from the rounded figures. A cell `follows` if a reader would get the digits that are printed.
        page = {name: self.notations[name].rounded(cells) for name, cells in self.whole.items()}
        redone = self._redone() | {
            "product": page["prior"] * page["likelihood"],
            "posterior": page["product"] / self.notations["product"].rounded(total),
        }
        follows = np.all([self.notations[name].rounded(each) == page[name] for name, each in redone.items()], 0)
        self.rounding = "" if follows[np.ix_(*self.places)].all() else _ROUNDING

        # Where a constant is taken out, a group's largest likelihood is 1, and multiplying by it shows nothing.
        ones = sum(values[each] == 1 for each in own)
        is_dull = (ones > 0) | ~follows | (posterior < 0.02 * posterior.max())
        # The likeliest cells are worked and left blank, with the dull ones last.
        cells = sorted(product(self.places[0], self.places[1]), key=lambda place: -posterior[place].round(12))
        count = len(cells) if len(cells) <= _ALL_BLANK_UP_TO else 1 + _BLANKS
        self.worked, *others = sorted(cells[: count + 10], key=is_dull.item)[:count]
        self.blanks = sorted(others if is_worked else [self.worked, *others])

    @abstractmethod
    def passages(self, blank: Collection[Place] = ()) -> dict[str, Passage]:
        """The slices by their parts' names. With `blank`, those cells are left for a student."""

    def to_fill(self) -> list[Passage]:
        """The slices of a question sheet. Every blank can be filled from what they print."""
        return list(self.passages(self.blanks).values())

    def guided(self, passage: Passage) -> Passage:
        """The passage, and under it a note on how to read the tables."""
        worked = "The worked figures are underlined." if self.is_worked else ""
        note = " ".join(filter(None, (self.how_to_read, self.extent, worked, self.rounding)))
        return replace(passage, parts=[*passage.parts, Text(note, "note")])

    def key(self) -> Matrix:
        """The figures of every cell that a question sheet asks for."""
        rows = [
            [*map(Box, self._labels(place)), *(Box(self._in_full(name, place)) for name in SLICES)]
            for place in sorted({self.worked, *self.blanks})
        ]
        return Matrix([headings(*self.axis_headings, *LABELS.values()), *rows])

    def _redone(self) -> BlockValues:
        """The slices that a reader gets from printed figures outside them."""
        return {}

    def _labels(self, place: Place) -> list[str]:
        return [edge.labels[at] for edge, at in zip(self.edges, place, strict=False)]

    def _in_full(self, name: str, place: Place) -> str:
        return self.notations[name].in_full(self.whole[name][place])

    def _box(self, name: str, place: Place, blank: Collection[Place]) -> Box:
        has = {
            "diagonal": not self.sides[place],
            "claimed": name == "posterior" and self.claimed[place] and not blank,
            "worked": self.is_worked and place == self.worked,
            "blank": place in blank,
        }
        text = "" if place in blank else self.notations[name].figure(self.whole[name][place])
        return Box(text, list(filter(has.get, has)))

    def _sum(self, name: str, value: float) -> Box:
        return Box(self.notations[name].figure(value), ["sum"])

    def _sentence(self, name: str) -> list[Run]:
        """How a slice is made."""
        words = views.how_made(name, self.model)
        if name == "prior":
            words = f"What is believed before the data: {self._prior_rule()[0]}."
        elif name == "likelihood" and any(edge.log_scale for edge in self.edges):
            words = f"{words[:-1]}, divided by a constant that cancels in the posterior."
        return _as_maths(words)

    def _prior_rule(self) -> tuple[str, str]:
        """How the prior is shared out, and the sum that gives the worked cell's, if there is one."""
        if self.is_flat:
            return f"the {self.sides.size:,} models are equally probable", f"1 ÷ {self.sides.size:,} = "
        if self.model.earlier:
            return "the earlier study's posterior", ""
        how = self.model.first_prior.how
        if self.study.prior_table:
            weights = np.array(self.study.prior_table)
            return how, f"{weights[self.worked]:.10g} ÷ {weights.sum():.10g} = "
        if self.study.prior_equal or self.study.effect_prior:
            return how, ""
        return "the beta curve's height at each value, scaled to add up to 1", ""

    def _working(self, name: str, opening: str) -> Text:
        """The sum that gives the worked cell, with its numbers in, if one is worked."""
        prior, likelihood, both, _ = (self.notations[each].term(self.whole[each][self.worked]) for each in SLICES)
        sums = {
            "prior": self._prior_rule()[1],
            "likelihood": f"{self._likelihood_working()} = ",
            "product": f"{prior} × {likelihood} = ",
            "posterior": f"{both} ÷ {self.notations['product'].term(self.whole['product'].sum())} = ",
        }
        words = f"{opening.format(*self._labels(self.worked))}: {sums[name]}{self._in_full(name, self.worked)}."
        return Text(_as_maths(words) if self.is_worked else "", "worked")

    def _likelihood_working(self) -> str:
        return self.edges[0].formula(self.worked[0])


def _as_maths(words: str) -> list[Run]:
    """Set a lone p in italics, and raise what follows a caret. It is only for our own sentences, never a user's."""
    pieces = re.split(r"\b(p)\b|\^(\w+(?:\.\d+)?)", words)
    return [Run(text, style) for text, style in zip(pieces, cycle(("plain", "italic", "raised"))) if text]


def around(weights: Array, most: int) -> range:
    """At most that many neighbouring places, with the heaviest in the middle."""
    start = max(0, min(int(weights.argmax()) - most // 2, weights.size - most))
    return range(weights.size)[start : start + most]


def headings(*texts: str) -> list[Box]:
    return [Box(text, ["axis"]) for text in texts]
