"""Find the cells that hold the counts: by their labels, and by what the likelihood does when they change."""

from collections.abc import Collection, Iterator
from itertools import permutations, product

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.count_labels import MOST_CELLS, group_words, is_only_negated, kind_of, labels_of
from fourslices.auditing.handmade.counts import Counts
from fourslices.auditing.handmade.figures import exponents
from fourslices.auditing.handmade.groups import axis_labels
from fourslices.auditing.handmade.labels import (
    words_in,
)
from fourslices.auditing.handmade.panels import Panel
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

_FARTHEST = 6


class CountSearch:
    """`read` are the whole numbers that the panel depends on, and `spare` the labelled ones that no panel does."""

    def __init__(self, calc: Calculation, panel: Panel | None, read: set[Address], spare: set[Address]) -> None:
        self.calc, self.panel = calc, panel
        known = [*sorted(read)[:MOST_CELLS], *sorted(spare - read)[:MOST_CELLS]]
        derived = sorted(
            at for at in calc.readers(known) if calc.read_by([at]) <= set(known) and calc.number(at).is_integer()
        )
        self.cells = [
            at for at in dict.fromkeys(known + derived[:MOST_CELLS]) if not calc.number(at) < 0 or at in calc.formulas
        ]
        groups = axis_labels(calc, panel) if panel and len(panel.axes) == 2 else []
        self.kinds = {at: kind_of(calc, at, groups) for at in self.cells}
        self.names = {
            at: next((each for each in groups if each in map(words_in, labels_of(calc, at))), group_words(calc, at))
            for at in self.cells
        }
        self.has_group = {at for at in self.cells if self.names[at] and self.names[at] in groups}
        self.negated = {at for at in self.cells if is_only_negated(calc, at)}
        self.effects = self._effects([at for at in self.cells if at in read])
        """For each cell that has any, what adding 1 to it does to the exponents of each axis."""
        for at in self.cells:
            self._infer(at)

    def _effects(self, cells: list[Address]) -> dict[Address, Array]:
        if self.panel is None or not cells:
            return {}
        steps = np.hstack([np.zeros((len(cells), 1)), np.eye(len(cells)), -np.eye(len(cells))])
        # A count that is worked out from others must be free to follow them, so it is tried apart.
        inputs = [at for at in cells if at not in self.calc.formulas]
        found = {}
        for batch in (
            inputs,
            *([at] for at in cells if at not in inputs and not self.calc.read_by([at]) <= set(inputs)),
        ):
            tried = self.panel.read(
                self.calc.supposing({at: self.calc.number(at) + steps[cells.index(at)] for at in batch})
            )
            for at, step in product(batch if tried.shape[1] > 1 else (), (-1, 1)):
                powers = exponents(
                    self.panel.models, tried[:, steps[cells.index(at)].tolist().index(step)] / tried[:, 0]
                )
                if powers is not None and powers.round(3).any():
                    found[at] = (powers * step).round(3)
        return found | {
            at: found[min(read)] for at in cells if at not in found and (read := self.calc.read_by([at]) & found.keys())
        }

    def _infer(self, at: Address) -> None:
        """Whatever the labels' language, a count less another is the failures."""
        parts = sorted(self.calc.read_by([at]) & set(self.cells), key=self.calc.number)
        if len(parts) == 2 and self.calc.number(at) == self.calc.number(parts[1]) - self.calc.number(parts[0]):
            for cell, kind in zip((*parts, at), ("successes", "trials", "failures"), strict=True):
                self.kinds[cell] = self.kinds[cell] or kind

    def best(self, how_many: int, likely: list[list[float]], claimed: set[Address]) -> list[Counts]:
        """`likely` holds pairs of successes and failures that there is other evidence for, the strongest first."""

        def labelled(counts: Counts, doubtful: Collection[Address] = ()) -> int:
            return sum(self.kinds[at] == kind for kind, at in counts.cells.items() if at not in doubtful)

        def rank(counts: Counts) -> tuple[float, ...]:
            first, second = cells = list(counts.cells.values())
            names = [set(self.names[at]) for at in cells]
            now = counts.read(self.calc)[:, 0].tolist()
            return (
                claimed.isdisjoint(cells),
                labelled(counts) if self._acts_as_one(cells) else labelled(counts, self.negated),
                self.negated.isdisjoint(cells) or self._acts_as_one(cells),
                self.panel is None or first[0] == self.panel.area.sheet,
                names[0] == names[1]
                if self.has_group.issuperset(cells)
                else not (names[0] - names[1] and names[1] - names[0]),
                now in likely and (first not in self.effects or bool((self.effects[first][:, 0] > 0).any())),
                -likely.index(now) if now in likely else -len(likely),
                sum(at in self.effects for at in cells),
                -abs(first[1] - second[1]) - abs(first[2] - second[2]),
            )

        def is_plausible(counts: Counts) -> bool:
            acting = len(self.effects.keys() & counts.cells.values())
            return acting + labelled(counts) >= 2 or counts.read(self.calc)[:, 0].tolist() in likely

        pairs = list(filter(is_plausible, self._pairs()))
        found: list[Counts] = []
        for counts in sorted(pairs, key=rank, reverse=True):
            used = {at for each in found for at in each.cells.values()}
            if len(found) < how_many and used.isdisjoint(counts.cells.values()):
                found.append(self._completed(counts, used))
        return sorted(found, key=lambda counts: min(counts.cells.values()))

    def _pairs(self) -> Iterator[Counts]:
        for first, second in permutations(self.cells, 2):
            if _in_line(first, second) or self._share_an_axis(first, second):
                yield Counts({"successes": first, "failures": second})
                if self.calc.number(first) <= self.calc.number(second) or self.kinds[second] == "trials":
                    yield Counts({"successes": first, "trials": second})

    def _acts_as_one(self, cells: list[Address]) -> bool:
        """False if the likelihood uses them for different groups."""
        return len({self.effects[at].any(1).tobytes() for at in cells if at in self.effects}) < 2

    def _share_an_axis(self, *cells: Address) -> bool:
        axes = [self.effects[at].any(1).tolist() for at in cells if at in self.effects and not self.kinds[at]]
        return len(axes) == 2 and axes[0] == axes[1]

    def _completed(self, counts: Counts, used: set[Address]) -> Counts:
        """With its third cell, its name, and the cells that are typed put first."""
        first, second = counts.cells.values()
        missing = "trials" if "failures" in counts.cells else "failures"
        side = 1 if first[1] == second[1] else 2
        names = set(self.names[first]) & set(self.names[second])
        others = [at for at in self.cells if self.kinds[at] == missing and at not in (*used, first, second)]
        derived = [at for at in others if {first, second} >= self.calc.read_by([at]) and at in self.calc.formulas]
        near = [at for at in others if _in_line(first, at) and at[side] == first[side] and names <= set(self.names[at])]
        near = sorted(
            (at for at in near if min(distance(at, first), distance(at, second)) <= 2),
            key=lambda at: (at not in derived, distance(at, first) + distance(at, second)),
        )
        thirds = near or [at for at in derived if at in self.effects]
        cells = counts.cells | ({missing: thirds[0]} if thirds else {})
        order = sorted(
            cells, key=lambda kind: (bool(self.calc.read_by([cells[kind]]) & set(self.cells)), kind == "failures")
        )
        is_clear = (
            missing == "failures"
            or bool(thirds or self.kinds[second])
            or self.calc.number(second) < self.calc.number(first)
        )
        name = [word for word in self.names[first] if word in names]
        return Counts({kind: cells[kind] for kind in order}, name=name, is_clear=is_clear)


def distance(first: Address, second: Address) -> int:
    return abs(first[1] - second[1]) + abs(first[2] - second[2])


def _in_line(first: Address, second: Address) -> bool:
    return (
        first[0] == second[0]
        and (first[1] == second[1] or first[2] == second[2])
        and distance(first, second) <= _FARTHEST
    )
