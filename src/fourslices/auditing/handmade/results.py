"""Hold each single result against its label, and list whatever is left as not checked."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.curves import label_of, shape_named
from fourslices.auditing.handmade.figures import own_rounding, shared_rounding
from fourslices.auditing.handmade.inquiry import Suspect, anchored
from fourslices.auditing.handmade.labels import (
    DOWN,
    LEFT,
    RIGHT,
    Direction,
    beside,
    moved,
    plain,
    result_labels,
    says,
    stands_alone,
    text_at,
)
from fourslices.auditing.handmade.meanings import sounds_like_a_result
from fourslices.auditing.handmade.mending import formulas_for, suspects, variants, what_it_is
from fourslices.auditing.handmade.panels import place
from fourslices.auditing.handmade.phrases import STAGE
from fourslices.auditing.handmade.probes import Probes, figures_in
from fourslices.auditing.handmade.quantities import SIGNS, Condition, Quantity
from fourslices.auditing.handmade.views import SCENARIOS, View, counts_something_bad
from fourslices.formula.expression import Array
from fourslices.xlsx.read import Address

_MOST_COPIES = 8
"""A formula with more copies is a working, not a single result."""
_UNDECIDED = r"inconclusive|unclear|uncertain|undecided|insufficient|too close|no(t| clear| strong)|keep test|more data"
_QUOTED = r"book|publish|paper|printed|reported|reference|your answer|berry|albert"
_TOTAL = (
    r"total|sum|check|adds? up|gesamt|somme|合計|normali[sz]|marginal lik|evidence|denominator"
    r"|probability \( ?data|ok\b"
)


@dataclass(frozen=True)
class Reading:
    view: View
    quantity: Quantity
    scale: float = 1

    @property
    def expected(self) -> Array:
        return self.scale * self.view.of(self.quantity)[None]


class Results:
    def __init__(self, probes: Probes) -> None:
        self.probes, self.inquiry = probes, probes.inquiry
        self.slices = {at for view in probes.changes if not view.curves for at in view.sources}
        self.inputs = self.inquiry.calc.precedents(self.slices)
        calc = self.inquiry.calc
        self.levels = tuple(
            calc.number(at) for at in calc.typed if says(r"level|credibility", text_at(calc, moved(at, LEFT)))
        )
        self.axes = {at for view in probes.changes for panel in view.totals for axis in panel.axes for at in axis}
        self.doubts: dict[Address, str] = {}
        """Why each of these could not be checked."""

    def check(self) -> None:
        calc, accounted = self.inquiry.calc, self.inquiry.accounted
        copies = Counter(
            pattern
            for pattern, _ in {
                (calc.patterns[at], at if at in calc.arrays else calc.formulas[at]) for at in calc.formulas
            }
        )
        for at in (*calc.typed, *calc.reads):
            is_input = at in self.inputs and not self.probes.is_read(at)
            if at not in accounted and not is_input and copies[calc.patterns.get(at, 0)] <= _MOST_COPIES:
                calc.check_time()
                self._check(at)

    def _check(self, at: Address) -> None:
        calc = self.inquiry.calc
        if text := text_at(calc, at):
            self._check_text(at, text)
            return
        labels = list(result_labels(calc, at))
        is_read = self.probes.is_read(at) or at in calc.betas
        is_setting = at not in calc.formulas and calc.readers([at])
        is_result = not is_setting or shape_named(calc, at) is not None or sounds_like_a_result("".join(labels[:1]))
        readings = self._readings(at, labels) if is_result else []
        if readings and self._judge(at, readings, labels):
            return
        if not readings and self._is_total(at, labels):
            return
        is_stray = at not in calc.formulas and not calc.readers([at]) and calc.number(at) % 1 > 0
        is_stray = is_stray and not says(
            r"level|step|threshold|rate|observed|prior|version|grid|margin|target|cost|price", "".join(labels[:1])
        )
        if (
            is_read
            or is_stray
            or (not is_setting and sounds_like_a_result("".join(labels[:1])) and not self._is_plain_rate(at))
        ):
            self.doubts.setdefault(
                at, f"whose label, {labels[0]!r}, was not understood" if labels else "which has no label"
            )

    def _readings(self, at: Address, labels: list[str]) -> list[Reading]:
        calc, views = self.inquiry.calc, self.probes.views_of(at)
        if (shape := shape_named(calc, at)) is not None and not self.probes.is_read(at):
            label = label_of(calc, at)
            name = (
                "prior" if says("prior", label) and not says("post", label) and at not in calc.formulas else "posterior"
            )
            return [
                Reading(view, Quantity(("first shape", "second shape")[shape], variable, slice=name))
                for view in views
                for variable in view.reader.variables_in(label) or ["t", "c"][: view.reader.groups]
                if view.curves
            ]
        typed = calc.precedents([at], self.slices) - calc.formulas.keys() - self.inputs - self.axes
        settings = tuple(dict.fromkeys(calc.number(each) for each in sorted(typed) if stands_alone(calc, each)))
        settings = settings or (self.levels if says("interval|credible|ci\\b|bound|limit", " ".join(labels)) else ())
        views = self._meant(at, views, "".join(labels[:1]))
        for label in labels:
            found = [
                Reading(view, quantity, scale)
                for view in views
                for quantity in view.reader.meanings(label, settings)
                for scale in ((1, 100) if re.search(r"(?<!\d)(?<!\d )%|per ?cent\b|points", label) else (1,))
            ]
            if found := [each for each in found if np.isfinite(each.expected[0, 0])]:
                return found
        return []

    def _meant(self, at: Address, views: list[View], label: str) -> list[View]:
        """Among several studies, the one that a result's label or its place says that it is for."""
        calc = self.inquiry.calc
        posteriors = {view: view.steps.study.last for view in self.probes.changes if view.steps}
        if len(posteriors) < 2 or not views[0].steps:
            return views
        if (stage := re.search(rf"\b{STAGE}\b", plain(label))) and not says("step|slice|q|part", stage[0]):
            number = r"(?!slice|step)[a-z]+ \(?@?" + re.sub(r"\D", "", stage[0]) + r"\b"
            named = [view for view, panel in posteriors.items() if any(says(number, title) for title in panel.titles)]
            return named if len(named) == 1 else views
        # A block of results that was copied under another study may still read the first.
        tops = {view: panel.area.row for view, panel in posteriors.items() if panel.area.sheet == at[0]}
        above = [view for view in tops if tops[view] <= at[1] or len(tops) == 1]
        nearest = [view for view in above if tops[view] == max(tops[each] for each in above)]
        twins = [moved(each, RIGHT) for each in calc.typed if calc.value(each) == label]
        is_copied = len(nearest) == 1 and len(twins) > 1 and self.probes.below(nearest[0]).isdisjoint(twins)
        return nearest if is_copied else views

    def _agrees(self, at: Address, reading: Reading, calc: Calculation | None = None) -> Array:
        agrees = self.probes.agrees(reading.view, [at], reading.expected, calc)[0]
        values = self.probes.values(reading.view, [at], calc)[0]
        if reading.quantity.statistic == "quantile":
            # A lookup may fail where the first value already reaches the tail, and draws allow several definitions.
            agrees[2:] |= np.isnan(values[2:])
            if reading.view.is_drawn:
                low, high = (
                    reading.view.of(
                        replace(
                            reading.quantity,
                            share=np.clip(reading.quantity.share + side * 1.5 / len(reading.view.draws[0]), 0, 1),
                        )
                    )
                    for side in (-1, 1)
                )
                agrees |= (low <= values) & (values <= high)
        if reading.view.is_drawn and reading.quantity.statistic in ("variance", "standard deviation", "standard error"):
            agrees |= np.isclose(values, reading.expected[0], 1.1 / len(reading.view.draws[0]), 0)
        if reading.view.curves and reading.quantity.conditions and "-" in reading.quantity.conditions[0].variable:
            agrees |= abs(values - reading.expected[0]) < 2e-3
        return np.asarray(agrees)

    def _judge(self, at: Address, readings: list[Reading], labels: list[str]) -> bool:
        """Whether it was found right or found wrong."""
        inquiry, calc = self.inquiry, self.inquiry.calc
        best = max(
            readings,
            key=lambda each: (self._agrees(at, each).all(), self._agrees(at, each)[0], self._agrees(at, each).sum()),
        )
        agrees, view = self._agrees(at, best), best.view
        is_dead = (
            at not in self.probes.below(view)
            and not view.curves
            and not (view.steps and view.steps.study.last.is_pasted)
        )
        is_dead = is_dead or (at not in calc.formulas and bool(view.curves) and "shape" not in best.quantity.statistic)
        is_quoted = best.quantity.slice == "prior" or any("?" in each or says(_QUOTED, each) for each in labels[:2])
        if agrees.all() and (not is_dead or is_quoted):
            if doubt := self._other_study(at, view, labels):
                self.doubts[at] = doubt
                return True
            inquiry.checked.append(f"{place([at])}, {best.quantity}")
        elif doubt := self._doubt(at, best, bool(agrees[0]), labels):
            self.doubts[at] = doubt
            return self.probes.is_read(at) or not self._is_plain_rate(at) or not self.doubts.pop(at)
        else:
            self.probes.identified |= self._helpers(at)
            self._blame(at, best, not agrees[0])
        inquiry.results.append(at)
        inquiry.accounted.update(
            [at], inquiry.calc.precedents([at], inquiry.accounted) - self.doubts.keys() | self._helpers(at)
        )
        return True

    def _helpers(self, at: Address) -> set[Address]:
        """Those without a result's label are right, since what is read from them is."""
        calc = self.inquiry.calc
        return {
            each
            for each in calc.precedents([at], self.inquiry.accounted) & self.doubts.keys()
            if "not understood" in self.doubts[each] or "no label" in self.doubts[each]
        }

    def _other_study(self, at: Address, view: View, labels: list[str]) -> str:
        sheets = {each.steps.study.last.area.sheet for each in self.probes.changes if each.steps}
        is_away = view.steps is not None and at[0] in sheets - {view.steps.study.last.area.sheet}
        is_named = says(rf"{STAGE}|first|earlier|previous|before|pilot|prior", " ".join(labels))
        return "which is read from another sheet's posterior" if is_away and not is_named else ""

    def _doubt(self, at: Address, reading: Reading, is_right_now: bool, labels: list[str]) -> str:
        """Why a result that does not fit its label may still be right."""
        calc, quantity, view = self.inquiry.calc, reading.quantity, reading.view
        value, precedents = calc.number(at), calc.precedents([at], self.slices)
        if calc.unproven & {at, *precedents}:
            return "whose formula could not be worked out"
        if np.isnan(value):
            return ""
        unlike = f"which is not {quantity}, but may have been meant otherwise"
        if view.curves and at in calc.formulas and not calc.betas.keys() & {at, *precedents}:
            is_claimed = "shape" in quantity.statistic or (
                says("posterior", " ".join(labels[:2])) and quantity.statistic == "mean"
            )
            return "" if is_claimed else unlike
        if view.curves and any("-" in each.variable for each in quantity.conditions):
            return unlike
        if is_right_now and any(
            precedents & other.sources for other in self.probes.changes if other.curves and other is not view
        ):
            return unlike
        if (quantity.statistic == "Bayes factor" and self._is_some_factor(at, view)) or (
            says("better|worse|beat|win|superior|best", labels[0])
            and counts_something_bad(self.inquiry.texts)
            and not view.reader.lower_is_better
            and self._fits(at, replace(view.reader, lower_is_better=True).meanings(labels[0]), view)
        ):
            return unlike
        if (
            at not in calc.formulas
            and not is_right_now
            and (
                says(_QUOTED + "|simul|normal" + "|exact|beta|contin" * (view.reader.groups - 1), " ".join(labels[:2]))
                and "?" not in labels[0]
            )
        ):
            return unlike
        if quantity.statistic == "quantile" and view.steps and at in calc.formulas:
            return "" if self._is_on_the_grid(at, reading) else "whose end of the interval follows another rule"
        return ""

    def _is_some_factor(self, at: Address, view: View) -> bool:
        """A Bayes factor may be either way up, and against either side or both."""
        shifts = [
            view.of(Quantity("probability", "", (Condition("t-c", sign, 0),)))[0]
            / view.of(Quantity("probability", "", (Condition("t-c", sign, 0),), slice="prior"))[0]
            for sign in SIGNS
        ]
        return view.reader.groups == 1 or bool(
            np.isclose(np.divide.outer(shifts, shifts), self.inquiry.calc.number(at), 1e-4).any()
        )

    def _fits(self, at: Address, quantities: list[Quantity], view: View) -> bool:
        return any(self._agrees(at, Reading(view, each)).all() for each in quantities)

    def _is_on_the_grid(self, at: Address, reading: Reading) -> bool:
        """An end may be interpolated, or be the value before the one that reaches the tail."""
        view, values = reading.view, self.probes.values(reading.view, [at])[0]
        points = np.unique(
            [view.of(replace(reading.quantity, share=share)).round(9) for share in np.linspace(1e-9, 1, 60)]
        )
        before = points[(points.searchsorted(reading.expected[0].round(9)) - 1).clip(0)]
        return bool(
            np.allclose(values, values.round(6), 0, 1e-12, True)
            and not (np.isclose(values, before) | np.isnan(values)).all()
        )

    def _blame(self, at: Address, reading: Reading, is_wrong: bool) -> None:
        inquiry, view, quantity = self.inquiry, reading.view, reading.quantity
        formula = inquiry.calc.formulas.get(at, "")
        if not formula:
            words = f"A value is typed where a formula should give {quantity}."
        else:
            words = f"By its label this is {quantity}" + (
                "." if is_wrong else ", but it will not stay so when the inputs change."
            )
            words += what_it_is(self.probes, view, at, quantity)
        own = [
            *(f"={each}" for each in variants(self.probes, view, at, quantity)),
            *formulas_for(self.probes, view, quantity, at),
        ]
        ways = [Suspect({at: each if reading.scale == 1 else f"=100*({str(each)[1:]})"}, words) for each in own]
        if view.steps and view.steps.study.last.is_pasted and not formula:
            words = f"This is not {quantity}."
            ways = [Suspect({at: float(f"{reading.expected[0, 1]:.6g}")}, words)]

        def mends(calc: Calculation) -> bool:
            return bool(self._agrees(at, reading, calc).all())

        def spoils_nothing(calc: Calculation) -> bool:
            settled = [each for each in inquiry.results if each in calc.formulas]
            return mends(calc) and np.allclose(calc.numbers(settled), inquiry.calc.numbers(settled), equal_nan=True)

        cause = inquiry.first_that(suspects(self.probes, view, [at], quantity), spoils_nothing) or inquiry.first_that(
            ways, mends
        )
        edits = cause.edits if cause else {}
        inquiry.report(is_wrong, list(edits) or [at], cause.words if cause else words, edits)

    def _is_total(self, at: Address, labels: list[str]) -> bool:
        """Settle it if it adds up a panel or the line that it ends, or checks that something adds up to 1."""
        inquiry, calc = self.inquiry, self.inquiry.calc
        is_called_total = says(_TOTAL, " ".join(labels[:2]))
        if at in calc.formulas and not self.probes.is_read(at):
            return False
        for view in self.probes.views_of(at):
            own = list(self._lines_ended(at, view))
            if at not in calc.formulas and not own:
                continue
            sums = [self.probes.values(view, cells).sum(0) for cells in own]
            known = list(sums)
            if at in calc.formulas and (
                is_called_total
                or not labels
                or not sounds_like_a_result(labels[0])
                or says("max|peak|largest", labels[0])
            ):
                is_placed = bool(own) and view.steps is not None and view.steps.study.last.is_grid
                known += [] if is_placed else [each.weights.sum(0) for each in view.totals.values()]
                known += [each.weights.max(0) for each in view.totals.values()]
                known += [np.full(SCENARIOS, each) for each in (0, 1, 100)] * (is_called_total and not is_placed)
            if at in calc.formulas and says("number of|count|models|cells|draws|n\\b", "".join(labels[:1])):
                known.append(
                    np.full(
                        SCENARIOS,
                        len(view.draws[0]) if view.draws else max((len(each.cells) for each in view.totals), default=0),
                    )
                )
            slack = sum(np.nan_to_num(self._rounding(view, own[0]))) if own else 0
            is_live = at not in calc.formulas and not (view.steps and view.steps.study.last.is_pasted)
            if (
                any(
                    self.probes.agrees(view, [at], each[None]).all()
                    or (slack and abs(calc.number(at) - each[0]) < slack)
                    for each in known
                )
                and not is_live
            ):
                inquiry.accounted.update([at], self._helpers(at))
                return True
            if own and (
                is_called_total
                or at not in calc.formulas
                or (
                    (not labels[:1] or not sounds_like_a_result(labels[0]))
                    and calc.formulas[at].upper().startswith("SUM(")
                )
            ):
                is_wrong = not any(self.probes.agrees(view, [at], each[None])[0, 0] for each in sums)
                right = f"=SUM({anchored(own[0], at[0]).replace('$', '')})"
                words = (
                    f"This is not the total of {place(own[0])}."
                    if is_wrong
                    else f"This is the total of {place(own[0])} now, but will not follow a change."
                )
                inquiry.report(is_wrong, [at], words, {at: right})
                return True
        return False

    def _rounding(self, view: View, cells: list[Address]) -> Array:
        """Of a printed line whose sum was taken before it was rounded."""
        calc = self.inquiry.calc
        values, typed = calc.numbers(cells)[:, 0], np.array([at not in calc.formulas for at in cells])
        is_slice = (
            any(cells[0] in panel.cells and panel in view.steps.exact for panel in view.totals) if view.steps else False
        )
        return np.asarray(
            np.fmax(shared_rounding(values, typed), own_rounding(values, 3)) * (not is_slice and typed.all())
        )

    def _lines_ended(self, at: Address, view: View) -> Iterator[list[Address]]:
        """The grid at whose corner it is, and the settled lines that end just before it."""
        calc = self.inquiry.calc
        for panel in view.totals:
            area = panel.area
            if panel.is_grid and area.sheet == at[0] and (at[1] - area.last_row, at[2] - area.last_column) == (1, 1):
                yield panel.cells
                return
            is_below = area.columns == 1 and at[2] == area.column and 0 < at[1] - area.last_row <= 2
            is_after = area.rows == 1 and at[1] == area.row and 0 < at[2] - area.last_column <= 2
            if (
                area.sheet == at[0]
                and (is_below or is_after)
                and not self._is_in_a_list(at, DOWN if is_below else RIGHT)
            ):
                yield panel.cells
                return
        for cells in self.probes.series:
            way = DOWN if cells[0][2] == cells[-1][2] else RIGHT
            if at == moved(max(cells), way) and not self._is_in_a_list(at, way):
                yield cells

    def _is_in_a_list(self, at: Address, way: Direction) -> bool:
        """Results are often listed under a table, each with its label at its left."""
        label = text_at(self.inquiry.calc, moved(at, LEFT if way == DOWN else UP))
        return bool(label) and not says(_TOTAL, label)

    def _is_plain_rate(self, at: Address) -> bool:
        """A proportion of successes, or a difference between two, says nothing about the posterior."""
        value = self.inquiry.calc.number(at)
        for view in self.probes.changes:
            if view.curves and not self.probes.is_read(at):
                counts = view.curves.premises.read(self.inquiry.calc)[..., 0]
                rates = counts[:, 0] / counts.sum(1)
                if np.isclose(abs(value), [*rates, abs(rates[0] - rates[-1])]).any():
                    return not says("posterior", beside(self.inquiry.calc, at, LEFT, 3))
        return False

    def _check_text(self, at: Address, text: str) -> None:
        """A sentence that only quotes results, or a check that passes whatever the posterior."""
        calc = self.inquiry.calc
        if not self.probes.is_read(at):
            return
        view = self.probes.views_of(at)[0]
        said = self.probes.calc(view).operand(at).words().ravel()
        if (
            len(set(said)) == 1
            and says(_TOTAL + "|yes|pass|true|good|fine|valid", f"{text} {beside(calc, at, LEFT, 3)}")
            and not says("not|error|fail|wrong", text)
        ):
            self.inquiry.accounted.add(at)
        elif self._quotes_rightly(at, view, said) or _concludes_rightly(view, said):
            self.inquiry.accounted.update([at], self._helpers(at))
        else:
            self.doubts[at] = "whose words were not understood"

    def _quotes_rightly(self, at: Address, view: View, said: Array) -> bool:
        """Whether the figures that change from one scenario to the next are what the rest of its words call them."""
        figures = [figures_in(each) for each in said]
        if len({len(each) for each in figures}) > 1:
            return False
        moving = [each for each in zip(*figures, strict=True) if len({value for _, value, _ in each}) > 1]
        label = said[0]
        for before, *_ in reversed([each[0] for each in moving]):
            label = before + re.sub(r"^\S*\d ?%?", " ", label[len(before) :])
        label = re.sub(r"[=:]\s*$|\b(from|to|and)\b" if len(moving) == 2 else r"[=:]\s*$", " ", label.rstrip(". "))
        ends = [""] if len(moving) == 1 else [" lower", " upper"]
        for figure, end in zip(moving, ends, strict=False):
            values, rounding = np.array([each[1:] for each in figure]).T
            wordings = (label + end, f"{beside(self.inquiry.calc, at, LEFT, 3)} {label}{end}")
            quantities = [quantity for wording in wordings for quantity in view.reader.meanings(wording)]
            if not any((abs(values - view.of(each)) <= rounding).all() for each in quantities):
                return False
        return 0 < len(moving) < 3

    def leave_the_rest(self) -> None:
        """Each formula that reads a slice is by now right, wrong or not checked."""
        inquiry, calc = self.inquiry, self.inquiry.calc
        left = (
            (self.probes.all_read() | self.doubts.keys() | calc.betas.keys())
            - inquiry.accounted
            - (self.inputs - self.doubts.keys())
        )
        left -= self.probes.identified
        left -= {at for at in self.inputs if self.doubts.get(at, "").endswith(("not understood", "no label"))}
        families: dict[object, list[Address]] = {}
        for at in sorted(left):
            families.setdefault((at[0], self.doubts.get(at) or calc.patterns.get(at)), []).append(at)
        for cells in families.values():
            why = self.doubts.get(cells[0], "whose purpose could not be told")
            if len(cells) == 1 and self.probes.is_read(cells[0]) and len(families) < 20 and not text_at(calc, cells[0]):
                does = what_it_is(self.probes, self.probes.views_of(cells[0])[0], cells[0])
                why += f" (it{does[3:-1]})" if does else ""
            inquiry.leave(cells, why)


def _concludes_rightly(view: View, said: Array) -> bool:
    """Whether, in every scenario, it either claims nothing or claims what is more likely than not."""
    claims = {
        words: view.reader.meanings(f"Probability that {words}") for words in set(said) if not says(_UNDECIDED, words)
    }
    return bool(claims) and all(
        any((view.of(each)[said == words] >= 0.5).all() for each in claims[words]) for words in claims
    )
