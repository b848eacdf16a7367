"""What a result's label may mean on this sheet, and whether a result that does not fit it is surely wrong."""

import re
from dataclasses import dataclass, replace

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.curves import label_of, shape_named
from fourslices.auditing.handmade.labels import LEFT, RIGHT, moved, plain, says, stands_alone, text_at, words_in
from fourslices.auditing.handmade.panels import Panel
from fourslices.auditing.handmade.phrases import STAGE, tokens_of
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.quantities import SIGNS, Condition, Quantity
from fourslices.auditing.handmade.views import View, counts_something_bad
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

QUOTED = r"book|publish|paper|printed|reported|reference|your answer|berry|albert"
"""A number so labelled is typed on purpose."""
_LEVEL, _EVENT = r"\b(80|89|9[059]) ?%", r"probabilit|chance|likely|[<>]"
"""Beside "low" or "high", a usual level may name an interval's end, unless the label speaks of an event."""
_COMMON = {"after", "posterior", "prior", "probability", "data", "given", "with", "both", "updated"}
_PERCENT = re.compile(r"(?<!\d)(?<!\d )%|per ?cent\b|points")


@dataclass(frozen=True)
class Reading:
    """One meaning of one cell's label."""

    probes: Probes
    at: Address
    view: View
    quantity: Quantity
    scale: float = 1

    @property
    def expected(self) -> Array:
        return self.scale * self.view.of(self.quantity)

    def agrees(self, calc: Calculation | None = None) -> Array:
        """For each scenario."""
        view, quantity, expected = self.view, self.quantity, self.expected
        agrees = self.probes.agrees(view, [self.at], expected[None], calc)[0]
        values = self.probes.values(view, [self.at], calc)[0]
        if quantity.statistic == "quantile":
            # A lookup may fail where the first value already reaches the tail.
            agrees[2:] |= np.isnan(values[2:])
        if view.draws:
            # There are several definitions of a sample's quantiles and spread, which differ by one draw.
            one = 1.5 / len(view.draws[0])
            if quantity.statistic == "quantile":
                low, high = (view.of(replace(quantity, share=np.clip(quantity.share + by, 0, 1))) for by in (-one, one))
                agrees |= (low <= values) & (values <= high)
            elif quantity.statistic in ("variance", "standard deviation", "standard error"):
                agrees |= np.isclose(values, expected, one, 0)
        if self._is_an_integral:
            agrees |= abs(values - expected) < 2e-3
        return np.asarray(agrees)

    @property
    def _is_an_integral(self) -> bool:
        return bool(self.view.curves) and any("-" in each.variable for each in self.quantity.conditions)

    def may_be_meant_otherwise(self, labels: list[str]) -> bool:
        """For a cell that does not agree: whether the label leaves room for what it does compute."""
        calc, at, view, statistic = self.probes.inquiry.calc, self.at, self.view, self.quantity.statistic
        precedents, words = {at} | calc.precedents([at], self.probes.sources), " ".join(labels[:2])
        if np.isnan(calc.number(at)):
            return False
        if says("better|worse|beat|win|superior|best", words) and self._fits_lower_is_better(labels[0]):
            return True
        if statistic == "probability" and re.search(_LEVEL, words) and not re.search(_EVENT, plain(words)):
            return True
        if at not in calc.formulas:
            elsewhere = f"{QUOTED}|simul|normal" + ("|exact|beta|contin" if view.reader.groups == 2 else "")
            return not self.agrees()[0] and says(elsewhere, words) and "?" not in labels[0]
        if view.curves and precedents.isdisjoint(calc.betas):
            return "shape" not in statistic and not (statistic == "mean" and says("posterior", words))
        if view.steps and says("beta|exact|continuous|conjugate", words) and at not in self.probes.below(view):
            return True
        reads_counts = any(
            precedents & other.sources for other in self.probes.changes if other.curves and not view.curves
        )
        if self._is_an_integral or (reads_counts and self.agrees()[0]):
            return True
        if "/" in self.quantity.variable and len(view.reader.differences) > 1:
            return "T / C" not in tokens_of(words, view.reader.names)
        if self._fits_the_other_group(labels[0]):
            return True
        if statistic == "Bayes factor":
            return view.reader.groups == 1 or self._is_some_bayes_factor()
        return statistic == "quantile" and view.steps is not None and self._follows_another_rule()

    def _fits_lower_is_better(self, label: str) -> bool:
        if self.view.reader.lower_is_better or not counts_something_bad(self.probes.inquiry.texts):
            return False
        meanings = replace(self.view.reader, lower_is_better=True).meanings(label)
        return any(replace(self, quantity=each).agrees().all() for each in meanings)

    def _fits_the_other_group(self, label: str) -> bool:
        """Unless the label says which group comes first, or the sheet which is the treatment, either may."""
        reader, quantity = self.view.reader, self.quantity
        if any(reader.names.group_of(word) is not None for word in words_in(label)):
            return False
        is_open = len(reader.differences) > 1
        turned = {"t-c": "c-t", "c-t": "t-c"}
        if not quantity.conditions and (is_open or not reader.variables_in(label)):
            others = [replace(quantity, variable=each) for each in turned]
        elif is_open and all(each.variable in turned for each in quantity.conditions):
            conditions = tuple(replace(each, variable=turned[each.variable]) for each in quantity.conditions)
            others = [replace(quantity, conditions=conditions)]
        else:
            return False
        return reader.groups == 2 and any(replace(self, quantity=each).agrees().all() for each in others)

    def _is_some_bayes_factor(self) -> bool:
        """It may be either way up, and against either side or both."""
        events = [Quantity("probability", "", (Condition("t-c", sign, 0),)) for sign in SIGNS]
        shifts = [self.view.of(each)[0] / self.view.of(replace(each, slice="prior"))[0] for each in events]
        return bool(np.isclose(np.divide.outer(shifts, shifts), self.probes.inquiry.calc.number(self.at), 1e-4).any())

    def _follows_another_rule(self) -> bool:
        """An interval's end may be interpolated, or be the value before the one that reaches the tail."""
        values = self.probes.values(self.view, [self.at])[0]
        shares = np.linspace(1e-9, 1, 60)
        points = np.unique([self.view.of(replace(self.quantity, share=share)).round(9) for share in shares])
        before = points[(points.searchsorted(self.expected.round(9)) - 1).clip(0)]
        is_interpolated = not np.allclose(values, values.round(6), 0, 1e-12, equal_nan=True)
        return is_interpolated or bool((np.isclose(values, before) | np.isnan(values)).all())


def readings_of(probes: Probes, at: Address, labels: list[str]) -> list[Reading]:
    """Those of the first wording that is understood."""
    calc, views = probes.inquiry.calc, probes.views_of(at)
    if (shape := shape_named(calc, at)) is not None and not probes.is_read(at):
        label = label_of(calc, at)
        is_prior = says("prior", label) and not says("post", label) and at not in calc.formulas
        quantity = Quantity(("first shape", "second shape")[shape], slice="prior" if is_prior else "posterior")
        return [
            Reading(probes, at, view, replace(quantity, variable=variable))
            for view in views
            for variable in view.reader.variables_in(label) or (["p"] if view.reader.groups == 1 else ["t", "c"])
            if view.curves
        ]
    if not labels or not views:
        return []
    settings = _settings(probes, at, labels)
    views = _meant(probes, at, views, labels[0])
    for label in labels:
        found = [
            Reading(probes, at, view, quantity, scale)
            for view in views
            for quantity in view.reader.meanings(label, settings)
            for scale in ((1, 100) if _PERCENT.search(label) else (1,))
        ]
        if found := [each for each in found if np.isfinite(each.expected[0])]:
            return found
    return []


def _settings(probes: Probes, at: Address, labels: list[str]) -> tuple[float, ...]:
    """The levels and thresholds that its formula reads. Failing those, an interval takes the sheet's level."""
    calc = probes.inquiry.calc
    typed = calc.precedents([at], probes.sources) - calc.formulas.keys() - probes.inputs
    cells = [each for each in sorted(typed) if stands_alone(calc, each)]
    if not cells and says(r"interval|credible|ci\b|bound|limit", " ".join(labels)):
        cells = [each for each in calc.typed if says("level|credibility", text_at(calc, moved(each, LEFT)))]
    return tuple(dict.fromkeys(map(calc.number, cells)))


def _are_in_turn(views: list[View]) -> bool:
    """Whether each but the first updates an earlier posterior."""
    return all(view.steps and view.steps.study.earlier for view in views[1:])


def _in_that_turn(probes: Probes, stage: str, views: list[View]) -> list[View]:
    """If the file names as many stages as it has posteriors, and each updates the last, they come in the same order."""
    word, *_ = re.split(r" ?\d", stage)
    texts = " ".join(map(plain, probes.inquiry.texts))
    numbers = sorted({int(number) for number in re.findall(rf"\b{word} ?(\d+)", texts)})
    if not _are_in_turn(views) or len(numbers) != len(views):
        return []
    return [view for number, view in zip(numbers, views, strict=True) if str(number) == re.sub(r"\D", "", stage)]


def _by_title(posteriors: dict[View, Panel], label: str) -> list[View]:
    """Of posteriors that update one another, those that a word of the label, such as a place, tells from the rest."""
    if not _are_in_turn(list(posteriors)):
        return []
    titles = {
        view: {word for title in panel.titles if says("post", title) for word in words_in(title)}
        for view, panel in posteriors.items()
    }
    said = [word for word in words_in(label) if word.isalpha() and len(word) > 3 and word not in _COMMON]
    own = [word for word in said if sum(word in words for words in titles.values()) == 1]
    return [view for view, words in titles.items() if words.intersection(own)]


def _meant(probes: Probes, at: Address, views: list[View], label: str) -> list[View]:
    """Among several studies, the one that a result's label or its place says that it is for."""
    calc = probes.inquiry.calc
    posteriors = {view: view.steps.study.last for view in probes.changes if view.steps}
    if len(posteriors) < 2 or not views[0].steps:
        return views
    if (stage := re.search(rf"\b{STAGE}\b", plain(label))) and not says("step|slice|q|part", stage[0]):
        number = r"(?!slice|step)[a-z]+ \(?@?" + re.sub(r"\D", "", stage[0]) + r"\b"
        named = [view for view, panel in posteriors.items() if any(says(number, title) for title in panel.titles)]
        return named if len(named) == 1 else _in_that_turn(probes, stage[0], list(posteriors)) or views
    if len(named := _by_title(posteriors, label)) == 1:
        return named
    # A block of results that was copied to go with another study may still read the first.
    areas = {view: panel.area for view, panel in posteriors.items() if panel.area.sheet == at[0]}
    distances = {
        view: (at[1] - area.row, abs(at[2] - area.column))
        for view, area in areas.items()
        if area.row <= at[1] or len(areas) == 1
    }
    nearest = sorted(distances, key=distances.__getitem__)[:1]
    twins = [moved(each, RIGHT) for each in calc.typed if calc.value(each) == label]
    is_copied = bool(nearest) and len(twins) > 1 and probes.below(nearest[0]).isdisjoint(twins)
    return nearest if is_copied else views
