"""What a study is held to: each axis's counts, and which axis is the treatment's."""

import re
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.count_checks import check_counts
from fourslices.auditing.handmade.count_labels import could_be_a_count
from fourslices.auditing.handmade.count_search import CountSearch
from fourslices.auditing.handmade.counts import Counts, counts_in_text
from fourslices.auditing.handmade.figures import agreement, exponents, fitted_counts, likelihood
from fourslices.auditing.handmade.groups import Names, axis_labels, treatment_among
from fourslices.auditing.handmade.inquiry import Inquiry
from fourslices.auditing.handmade.panels import Panel
from fourslices.auditing.handmade.priors import hidden_prior
from fourslices.auditing.handmade.studies import Flow, SheetStudy
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array
from fourslices.study.options import Options

Given = list[tuple[float, float]]
"""Successes and failures for each group, the treatment first."""


@dataclass(eq=False)
class Premises:
    counts: list[Counts]
    """For each axis."""
    treatment_axis: int = 0
    names: Names = field(default_factory=lambda: Names.of([], []).with_roles(set()))
    """The treatment's first."""
    is_treatment_known: bool = True
    """False if the first group was taken for it, for want of any sign."""
    prior: Array | None = None
    """The one that should be used, if that is known."""

    @property
    def order(self) -> list[int]:
        """The axes, the treatment's first."""
        return [1, 0] if self.treatment_axis else list(range(len(self.counts)))

    def read(self, calc: Calculation) -> Array:
        """With the shape (axes, 2, scenarios)."""
        return np.array(np.broadcast_arrays(*(counts.read(calc) for counts in self.counts)))

    def inputs(self, calc: Calculation) -> dict[str, Any]:
        found: dict[str, Any] = {}
        prefixes = ("treatment_", "control_") if len(self.counts) == 2 else ("",)
        for prefix, (successes, failures) in zip(
            prefixes, np.nan_to_num(self.read(calc))[self.order, :, 0], strict=True
        ):
            found |= {f"{prefix}successes": round(successes), f"{prefix}trials": round(successes + failures)}
        return found


@dataclass
class Evidence:
    """What the file's studies have to go on between them."""

    inquiry: Inquiry
    flow: Flow
    options: Options
    spare: set[Address]
    """The labelled counts that no study reads."""
    claimed: set[Address] = field(default_factory=set)

    def premises(self, study: SheetStudy, given: Given) -> Premises | None:
        """None if the counts cannot be told."""
        calc, panel = self.inquiry.calc, study.data_slice
        fitted = self._fitted(study)
        read = counts_read(self.flow, study)
        search = CountSearch(calc, panel, read, self.spare)
        likely = [*map(list, given), *(fitted.tolist() if fitted is not None else [])]
        groups = search.best(len(panel.axes), likely, self.claimed)
        cells = {at for counts in groups for at in counts.cells.values()}
        others = search.effects.keys() - cells - calc.precedents(cells) - calc.dependents(cells)
        # Several batches may be added up inside the formulas.
        acts = [search.effects.get(each.cells["successes"], np.zeros((1, 1)))[:, 0].any() for each in groups]
        is_pooled = all(acts) and any(search.kinds[at] == "successes" for at in others)
        if len(groups) < len(panel.axes) or (is_pooled and fitted is not None):
            groups = [Counts(fixed=(pair[0], pair[1])) for pair in likely[: len(panel.axes)]]
            if not given and fitted is not None:
                groups = self._recovered(study, groups, bool(search.effects))
            elif not given:
                groups = [each for each in counts_in_text(self.inquiry.texts) if _is_written_in(panel, each)]
                if len(groups) != len(panel.axes):
                    return None
        self.claimed |= cells
        premises = self._arranged(study, groups, given, search)
        for axis, wanted in zip_longest(premises.order, given):
            counts = premises.counts[axis]
            check_counts(self.inquiry, counts, wanted, groups)
            if not counts.is_clear and not given:
                self.inquiry.leave(
                    [counts.cells["failures"]], "which is used as failures, though its label does not say that it is"
                )
        return premises

    def _fitted(self, study: SheetStudy) -> Array | None:
        for name, panel in study.slices.items():
            if name == "prior":
                continue
            priors = [np.prod([each.shown for each in study.priors if name != "likelihood"], axis=0)]
            if name != "likelihood" and not study.priors:
                priors = hidden_prior(panel, self.options)
            for prior in priors:
                if (found := fitted_counts(panel.models, panel.shown, panel.slack, prior)) is not None:
                    return found
        return None

    def _recovered(self, study: SheetStudy, fitted: list[Counts], has_cells: bool) -> list[Counts]:
        """Counts that are written into the formulas are held against any that the sheet states in words."""
        panel, stated = study.data_slice, counts_in_text(self.inquiry.texts)
        successes = {counts.fixed[0] for counts in fitted}
        trials = {sum(counts.fixed) for counts in fitted}
        are_alike = all(successes & set(counts.fixed) or sum(counts.fixed) in trials for counts in stated)
        if len(stated) == len(fitted) and not has_cells and are_alike:
            return stated
        if has_cells or (stated and not {each.fixed for each in fitted} <= {each.fixed for each in stated}):
            self.inquiry.not_checked.append(f"whether {panel} has the counts that the sheet states: give them")
        words = "The counts were recovered from these numbers. If others were meant, give them."
        self.inquiry.note("counts-recovered", panel.cells, words)
        return fitted

    def _arranged(self, study: SheetStudy, groups: list[Counts], given: Given, search: CountSearch) -> Premises:
        if len(groups) == 1:
            return Premises(groups, names=Names((" ".join(groups[0].name), ""), (set(groups[0].name), set())))
        calc = self.inquiry.calc
        labelled = [axis_labels(calc, panel) for panel in study.slices.values()]
        labels = [list(dict.fromkeys(word for each in labelled for word in each[axis])) for axis in (0, 1)]
        treatment = treatment_of(calc, groups, given)
        is_known = treatment is not None
        if not groups[0].cells and not groups[0].name and not given:
            treatment = treatment_among(*map(" ".join, labels))
            names = Names.of(*labels).reversed() if treatment else Names.of(*labels)
            return Premises(groups, treatment or 0, names.with_roles(set()), treatment is not None)
        first = groups[0]
        groups = groups[::-1] if treatment else groups
        names = Names.of(groups[0].name, groups[1].name)
        shared = set(groups[0].name) & set(groups[1].name)
        named = names.with_roles(shared) if is_known else names
        votes = {
            axis ^ group for axis in (0, 1) for word in labels[axis] if (group := named.group_of(word)) is not None
        }
        if (
            not votes
            and not names.phrases[0]
            and given
            and (vote := treatment_among(*map(" ".join, labels))) is not None
        ):
            votes = {vote}
        if len(votes) > 1:
            self.inquiry.not_checked.append(f"which group is on which axis of {study.last}: the labels disagree")
        axis = votes.pop() if len(votes) == 1 else self._likelier_axis(study, groups, search)
        if not is_known and treatment_among(" ".join(labels[axis]), " ".join(labels[1 - axis])) == 1:
            groups, names, axis = groups[::-1], names.reversed(), 1 - axis
        # With one axis labelled, a word beside the group's name may be true of both groups.
        if all(labels) or not any(named.group_of(word) is not None for each in labels for word in each):
            names = names.also(set(labels[axis]), set(labels[1 - axis]))
        names = names.with_roles(shared)
        numbered = ({"@1"}, {"@2"}) if groups[0] is first else ({"@2"}, {"@1"})
        return Premises(groups[::-1] if axis else groups, axis, names.also(*numbered), is_known)

    def _likelier_axis(self, study: SheetStudy, groups: list[Counts], search: CountSearch) -> int:
        """The treatment's, by which axis its cells act on, and then by the numbers."""
        counts = np.array([each.read(self.inquiry.calc) for each in groups])
        panel = study.data_slice
        powers = exponents(panel.models, panel.shown, panel.slack)

        def rank(axis: int) -> tuple[float, ...]:
            turned = counts[::-1] if axis else counts
            acting = [
                search.effects[at][axis ^ place].any()
                for place, each in enumerate(groups)
                for at in each.cells.values()
                if at in search.effects
            ]
            fits = [
                agreement(each.shown, likelihood(each.models, turned)[:, 0], each.slack)
                for each in study.slices.values()
            ]
            return (
                sum(acting),
                max(fits) > 0.5 and max(fits),
                0 if powers is None else -abs(powers - turned[..., 0]).sum(),
            )

        return max((0, 1), key=rank)


def _is_written_in(panel: Panel, counts: Counts) -> bool:
    """Whether the successes stand as a number in the panel's formulas."""
    return any(re.search(rf"[(,^]{counts.fixed[0]:g}\b", panel.calc.formulas[at]) for at in panel.typical)


def treatment_of(calc: Calculation, groups: list[Counts], given: Given) -> int | None:
    """By their names, or else by the counts that were given."""
    if not groups[0].cells and not groups[0].name:
        return 0 if given else None
    names = Names.of(groups[0].name, groups[1].name).phrases
    by_name = treatment_among(*names)
    if not given or (by_name is not None and {"treatment", "control"} & set(" ".join(names).split())):
        return by_name
    now = np.array([counts.read(calc)[:, 0] for counts in groups])
    return int(abs(now[::-1] - given).sum() < abs(now - given).sum())


def counts_read(flow: Flow, study: SheetStudy) -> set[Address]:
    """The whole numbers that go into its likelihood."""
    panel = study.data_slice
    before = {each for prior in study.priors for each in (prior, *flow.ancestors(prior))}
    panels = flow.ancestors(panel, set(study.priors)) - (before if "likelihood" not in study.slices else set())
    inputs = sorted({at for each in (panel, *panels) for at in flow.inputs(each)})
    return {at for at in inputs if could_be_a_count(flow.calc, at)}
