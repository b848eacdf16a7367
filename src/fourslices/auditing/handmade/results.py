"""Hold each single result against its label, and list whatever is left as not checked."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.curves import shape_named
from fourslices.auditing.handmade.inquiry import Suspect
from fourslices.auditing.handmade.labels import DOWN, LEFT, RIGHT, UP, moved, result_labels, says, text_at
from fourslices.auditing.handmade.meanings import sounds_like_a_result
from fourslices.auditing.handmade.mending import formulas_for, suspects, variants, what_it_is
from fourslices.auditing.handmade.panels import place
from fourslices.auditing.handmade.phrases import STAGE
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.readings import QUOTED, Reading, readings_of
from fourslices.auditing.handmade.sentences import says_only_true_things
from fourslices.auditing.handmade.totals import check_total
from fourslices.files.spreadsheet import Address

_MOST_COPIES = 8
"""A formula with more copies is a working, not a single result."""
_MOST_DESCRIBED = 20
_SETTINGS = r"level|step|threshold|rate|observed|prior|version|grid|margin|target|cost|price"


@dataclass
class Results:
    probes: Probes
    strays: set[Address]
    """The cells that are called a product, but belong to no study that was understood."""
    unexplained: dict[Address, str] = field(default_factory=dict)
    """Cells that claim nothing that is understood. They are right if a result that is read from them is."""
    unsettled: dict[Address, str] = field(default_factory=dict)
    """Cells that could be found neither right nor wrong."""

    def check(self) -> None:
        probes, calc = self.probes, self.probes.inquiry.calc
        distinct = {(calc.patterns[at], at if at in calc.arrays else formula) for at, formula in calc.formulas.items()}
        copies = Counter(pattern for pattern, _ in distinct)
        for at in (*calc.typed, *calc.reads):
            if at in probes.inquiry.accounted or copies[calc.patterns.get(at, 0)] > _MOST_COPIES:
                continue
            if at not in probes.inputs or probes.is_read(at):
                calc.check_time()
                self._check(at)

    def _check(self, at: Address) -> None:
        probes, calc = self.probes, self.probes.inquiry.calc
        if text_at(calc, at) or calc.value(at) == "":
            if probes.is_read(at) and says_only_true_things(probes, at):
                self._account_for(at)
            elif probes.is_read(at):
                self.unexplained[at] = "whose words were not understood"
            return
        labels = result_labels(calc, at)
        label = labels[0] if labels else ""
        is_typed = at not in calc.formulas
        is_setting = is_typed and bool(calc.readers([at]))
        readings = [] if self._is_plain_rate(at, label) else readings_of(probes, at, labels)
        if is_setting and not sounds_like_a_result(label) and shape_named(calc, at) is None:
            # What a formula reads may be a threshold or a level, whatever it is called, but it is no comparison.
            readings = [each for each in readings if [condition.bound for condition in each.quantity.conditions] == [0]]
        if readings:
            self._judge(max(readings, key=_merit), labels)
        elif not (is_setting and self._is_in_an_axis(at)) and check_total(probes, at, labels):
            self._account_for(at)
        elif not is_setting and not self._is_plain_rate(at, label):
            is_stray = (
                is_typed and calc.number(at) % 1 > 0 and not says(_SETTINGS, label) and not self._is_in_an_axis(at)
            )
            if probes.is_read(at) or at in calc.betas or is_stray or sounds_like_a_result(label):
                self.unexplained[at] = f"whose label, {label!r}, was not understood" if label else "which has no label"

    def _is_in_an_axis(self, at: Address) -> bool:
        """Whether it and a cell beside it repeat values of a study's axes."""
        calc = self.probes.inquiry.calc
        known = [value for view in self.probes.changes if view.steps for value in np.unique(view.steps.models)]
        own, *near = (np.isclose(calc.number(moved(at, way)), known).any() for way in ((0, 0), LEFT, UP, RIGHT, DOWN))
        return bool(own and any(near))

    def _is_plain_rate(self, at: Address, label: str) -> bool:
        """A proportion of successes, or a difference between two, says nothing about the posterior."""
        calc = self.probes.inquiry.calc
        is_claimed = says(r"posterior|probability \(|mode|map\b|mean|expected", label) and not says(
            "sample|observed", label
        )
        if is_claimed or self.probes.is_read(at) or at in calc.betas:
            return False
        counts = [view.curves.premises.read(calc)[..., 0] for view in self.probes.changes if view.curves]
        rates = [each[:, 0] / each.sum(1) for each in counts]
        return any(np.isclose(abs(calc.number(at)), [*each, np.ptp(each) or np.nan]).any() for each in rates)

    def _judge(self, reading: Reading, labels: list[str]) -> None:
        inquiry, at, view, quantity = self.probes.inquiry, reading.at, reading.view, reading.quantity
        agrees, is_typed = reading.agrees(), at not in inquiry.calc.formulas
        follows = at in self.probes.below(view) or (bool(view.curves) and not is_typed)
        may_be_typed = view.is_pasted or quantity.slice == "prior" or "shape" in quantity.statistic
        may_be_typed |= any("?" in each or says(QUOTED, each) for each in labels[:2])
        if inquiry.calc.unproven and inquiry.calc.unproven & {at, *inquiry.calc.precedents([at])}:
            self.unsettled[at] = "whose formula could not be worked out"
        elif not (agrees.all() and (follows or may_be_typed)):
            if self.strays and self.strays & inquiry.calc.precedents([at]):
                self.unsettled[at] = "which is read from a table that was not understood"
                return
            if reading.may_be_meant_otherwise(labels):
                self.unsettled[at] = f"which is not {quantity}, but may have been meant otherwise"
                return
            self.probes.identified |= inquiry.calc.precedents([at], inquiry.accounted)
            self._blame(reading, is_wrong=not agrees[0])
            self._account_for(at)
            inquiry.results.append(at)
        elif self._is_from_another_sheet(reading, labels):
            self.unsettled[at] = "which is read from another sheet's posterior"
        else:
            inquiry.checked.append(f"{place([at])}, {quantity}")
            self._account_for(at)
            inquiry.results.append(at)

    def _account_for(self, at: Address) -> None:
        inquiry = self.probes.inquiry
        inquiry.accounted |= {at} | inquiry.calc.precedents([at], inquiry.accounted) - self.unsettled.keys()

    def _is_from_another_sheet(self, reading: Reading, labels: list[str]) -> bool:
        sheets = {view: view.steps.study.last.area.sheet for view in self.probes.changes if view.steps}
        is_away = reading.at[0] in sheets.values() and sheets.get(reading.view, reading.at[0]) != reading.at[0]
        return is_away and not says(rf"{STAGE}|first|earlier|previous|before|pilot|prior", " ".join(labels))

    def _blame(self, reading: Reading, *, is_wrong: bool) -> None:
        probes, inquiry, at, view, quantity = (
            self.probes,
            self.probes.inquiry,
            reading.at,
            reading.view,
            reading.quantity,
        )
        words = f"A value is typed where a formula should give {quantity}."
        if at in inquiry.calc.formulas:
            ending = "." if is_wrong else ", but it will not stay so when the inputs change."
            words = f"By its label this is {quantity}{ending}{what_it_is(probes, view, at, quantity)}"
        written = [
            f"=100*({each[1:]})" if reading.scale == 100 else each for each in formulas_for(probes, view, quantity, at)
        ]
        ways = [
            Suspect({at: each}, words)
            for each in (*(f"={each}" for each in variants(probes, view, at, quantity)), *written)
        ]
        if view.is_pasted and at not in inquiry.calc.formulas:
            words = f"This is not {quantity}."
            ways = [Suspect({at: float(f"{reading.expected[1]:.6g}")}, words)]

        def mends(calc: Calculation) -> bool:
            return bool(reading.agrees(calc).all())

        def spoils_nothing(calc: Calculation) -> bool:
            settled = inquiry.results
            return mends(calc) and np.allclose(calc.numbers(settled), inquiry.calc.numbers(settled), equal_nan=True)

        cause = inquiry.first_that(suspects(probes, view, [at], quantity), spoils_nothing)
        cause = cause or inquiry.first_that(ways, mends) or Suspect({}, words)
        inquiry.report(is_wrong, list(cause.edits) or [at], cause.words, cause.edits)

    def leave_the_rest(self) -> None:
        """After this, each formula that reads a slice is right, wrong or not checked."""
        probes, inquiry, calc = self.probes, self.probes.inquiry, self.probes.inquiry.calc
        workings = (probes.all_read() | self.unexplained.keys() | calc.betas.keys()) - probes.inputs - probes.identified
        reasons = self.unexplained | self.unsettled
        families: dict[object, list[Address]] = {}
        for at in sorted((workings | self.unsettled.keys()) - inquiry.accounted):
            families.setdefault((at[0], reasons.get(at) or calc.patterns.get(at)), []).append(at)
        for first, *others in families.values():
            why = reasons.get(first, "whose purpose could not be told")
            is_described = not others and probes.is_read(first) and len(families) < _MOST_DESCRIBED
            if does := is_described and what_it_is(probes, probes.views_of(first)[0], first):
                why += f" ({does.strip(' .').replace('It', 'it', 1)})"
            inquiry.leave([first, *others], why)


def _merit(reading: Reading) -> tuple[bool, bool, int]:
    agrees = reading.agrees()
    return bool(agrees.all()), bool(agrees[0]), int(agrees.sum())
