"""The views of a workbook's posteriors, and the test of a cell against a quantity in every scenario."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.figures import cancellation, own_rounding
from fourslices.auditing.handmade.inquiry import Inquiry
from fourslices.auditing.handmade.views import SCENARIOS, View
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array


@dataclass
class Probes:
    """`changes` make the scenarios for each view: other slices, other counts or other draws."""

    inquiry: Inquiry
    changes: dict[View, dict[Address, Array]] = field(default_factory=dict)
    cumulative: dict[str, tuple[list[Address], list[Address]]] = field(default_factory=dict)
    """For a variable, the sheet's ascending values of it and their cumulative probabilities."""
    series: list[list[Address]] = field(default_factory=list)
    """The lines of results that were settled."""
    identified: set[Address] = field(default_factory=set)
    """Workings that follow a known rule, but may yet be the wrong ones for a result."""
    _below: dict[View, tuple[Calculation, set[Address]]] = field(default_factory=dict)
    _last: dict[int, tuple[Calculation, Calculation]] = field(default_factory=dict)

    @cached_property
    def sources(self) -> set[Address]:
        """The cells of the slices, and the draws."""
        return {at for view in self.changes if not view.curves for at in view.sources}

    @cached_property
    def inputs(self) -> set[Address]:
        """All that those are worked out from, and their axes."""
        axes = {at for view in self.changes for panel in view.totals for axis in panel.axes for at in axis}
        return self.inquiry.calc.precedents(self.sources) | axes

    def below(self, view: View) -> set[Address]:
        """The formulas that now depend on its sources."""
        calc = self.inquiry.calc
        if self._below.get(view, (None,))[0] is not calc:
            found = set.intersection(*map(self.below, view.parts)) if view.parts else calc.dependents(view.sources)
            self._below[view] = calc, found
        return self._below[view][1]

    def is_read(self, at: Address) -> bool:
        """Whether it depends on a slice or on draws."""
        return any(at in self.below(view) for view in self.changes if not view.curves)

    def all_read(self) -> set[Address]:
        return set().union(*(self.below(view) for view in self.changes if not view.curves))

    def views_of(self, at: Address) -> list[View]:
        """Those that it is read from: draws before slices, and slices before counts. A typed number has them all."""
        views = [view for view in self.changes if at in self.below(view)]
        if not views:
            return sorted(
                self.changes,
                key=lambda view: (view.steps is None, not view.steps or view.steps.study.last.area.sheet != at[0]),
            )
        best = [view for view in views if view.draws] or [view for view in views if not view.curves] or views
        return [*best[::-1], *(view for view in self.changes if view not in best and best[0] in view.parts)]

    def calc(self, view: View, calc: Calculation | None = None) -> Calculation:
        calc, changes = calc or self.inquiry.calc, self.changes[view]
        if self._last.get(id(changes), (None,))[0] is not calc:
            self._last[id(changes)] = calc, calc.supposing(changes)
        return self._last[id(changes)][1]

    def values(self, view: View, cells: list[Address], calc: Calculation | None = None) -> Array:
        return np.broadcast_to(self.calc(view, calc).numbers(cells), (len(cells), SCENARIOS))

    def agrees(
        self,
        view: View,
        cells: list[Address],
        expected: Array,
        calc: Calculation | None = None,
        rounding: Array | None = None,
    ) -> Array:
        """For each cell and scenario. What does not respond to the scenarios is judged only as the sheet stands."""
        calc = calc or self.inquiry.calc
        values = self.values(view, cells, calc)
        is_typed = np.array([at not in calc.formulas for at in cells])
        if rounding is None:
            rounding = own_rounding(np.where(is_typed, values[:, 0], 0))
        rounding = rounding + [
            0 if typed else _formula_rounding(calc, at) for at, typed in zip(cells, is_typed, strict=True)
        ]
        close = (
            abs(values - expected)
            <= rounding[:, None]
            + (1e-7 + cancellation(expected)) * abs(expected)
            + 1e-13 * (abs(expected[:, 2:3]) > 1e-9)
            + view.slack
        )
        close[:, 2:] |= np.isnan(expected[:, 2:]) & np.isfinite(expected[:, :1])
        is_still = is_typed | np.array([bool(view.curves) and at not in self.below(view) for at in cells])
        return np.asarray(np.where(is_still[:, None], close[:, :2].any(1, keepdims=True), close))


def _formula_rounding(calc: Calculation, at: Address) -> float:
    found = re.search(r"^(?:100\*)?ROUND\(.*,\s*(\d+)\)$", calc.formulas[at].upper())
    return 0.505 * 10.0 ** -int(found[1]) if found else 0
