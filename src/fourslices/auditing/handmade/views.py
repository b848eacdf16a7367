"""Put other posteriors through the sheet, so that a result shows what it computes by how it responds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.groups import Names
from fourslices.auditing.handmade.inquiry import Inquiry
from fourslices.auditing.handmade.labels import RIGHT, says, text_at, walk
from fourslices.auditing.handmade.meanings import Reader
from fourslices.auditing.handmade.panels import Panel
from fourslices.auditing.handmade.phrases import tokens_of
from fourslices.auditing.handmade.premises import Premises
from fourslices.auditing.handmade.quantities import Curves, Discrete, Quantity
from fourslices.auditing.handmade.steps import Steps
from fourslices.auditing.handmade.studies import whole_of
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

SCENARIOS = 14
"""The first is the sheet as it stands, and the second the same before any rounding. The rest are made up."""
_LOWER_IS_BETTER = "(lower|fewer|smaller) is better"
_BAD_OUTCOMES = rf"deaths?\b|died|mortality|adverse|defect|infect|relapse|churn|complication|{_LOWER_IS_BETTER}"


@dataclass(eq=False)
class View:
    """One posterior in every scenario. `sources` are the cells that a result must depend on to be read from it."""

    reader: Reader
    distributions: dict[str, Discrete | Curves]
    sources: set[Address]
    steps: Steps | None = None
    totals: dict[Panel, Discrete] = field(default_factory=dict)
    """Every panel as it is, for its sums."""
    slack: Array | float = 0
    """How far the posterior is from adding up to 1, because its formulas round."""
    curves: "CurvePrior | None" = None
    parts: tuple["View", ...] = ()
    """For two groups that have a list each, the views of those."""
    draws: list[list[Address]] = field(default_factory=list)
    """The treatment's first."""

    def of(self, quantity: Quantity) -> Array:
        if quantity.statistic == "odds":
            chance = self.of(replace(quantity, statistic="probability"))
            return np.asarray(chance / (1 - chance))
        if quantity.statistic == "Bayes factor":
            after, before = (
                self.of(replace(quantity, statistic="odds", slice=each)) for each in ("posterior", "prior")
            )
            return np.asarray(after / before)
        if quantity.statistic == "standard error" and self.draws:
            spread = self.of(replace(quantity, statistic="standard deviation"))
            chance = self.of(replace(quantity, statistic="probability"))
            return np.asarray(
                (spread if quantity.variable else np.sqrt(chance * (1 - chance))) / np.sqrt(len(self.draws[0]))
            )
        distribution = self.distributions.get(quantity.slice)
        return distribution.of(quantity) if distribution else np.full(SCENARIOS, np.nan)

    @property
    def is_pasted(self) -> bool:
        return self.steps is not None and self.steps.study.last.is_pasted


@dataclass(frozen=True)
class CurvePrior:
    """For each group, the treatment first, the prior's two shapes and the cells that hold them."""

    premises: Premises
    shapes: Array
    cells: list[list[Address | None]]


def reader_for(
    inquiry: Inquiry, names: Names, groups: int, *, is_treatment_known: bool, lower_is_better: bool
) -> Reader:
    texts = [text for text in inquiry.texts if "-" in text or "−" in text or "–" in text or "minus" in text]
    stated = {
        found.replace(" ", "").lower()
        for text in texts
        for found in re.findall(r"\b(?:T - C|C - T)\b", tokens_of(text, names))
    }
    differences = tuple(sorted(stated, reverse=True)) or (("t-c",) if is_treatment_known else ("t-c", "c-t"))
    calc = inquiry.calc
    remarks = [at for at in calc.typed if len(text := text_at(calc, at)) < 24 and says(_LOWER_IS_BETTER, text)]
    answers = [[calc.value(each) for each in walk(calc, at, RIGHT, 4)] for at in remarks]
    lower_is_better |= any(each[:1] in ([], ["yes"], ["Yes"], ["TRUE"], [1]) for each in answers)
    return Reader(names, groups, differences, lower_is_better)


def counts_something_bad(texts: list[str]) -> bool:
    """If so, "better" may mean a lower proportion."""
    return any(says(_BAD_OUTCOMES, text) for text in texts)


def made_up(steps: Steps, calc: Calculation, seed: int) -> Iterator[tuple[Address, Array]]:
    """Another prior and another likelihood for each scenario, and what follows from them where a slice is pasted."""
    study, models, chance = steps.study, steps.models[:, :, None], np.random.default_rng(seed)
    size = (models.shape[1], SCENARIOS - 2)
    low, span = models.min(0), np.ptp(models, axis=0)
    distances = (models - low - span * chance.uniform(0.25, 0.75, size)) / (span * chance.uniform(0.1, 0.3, size))
    bump = np.exp(-(distances**2).sum(1) / 2) + 1e-3
    likelihood, prior = (chance.uniform(0.5, 1.5, bump.shape) * each for each in (bump, 1))
    product = likelihood * (prior if study.priors else 1)
    others = {"prior": prior, "likelihood": likelihood, "product": product, "posterior": product}
    for name, panel in study.slices.items():
        parents = steps.flow.ancestors(panel) & set(study.slices.values())
        is_first = not parents if name != "prior" else study.earlier is None and not _has_other_uses(steps, calc)
        if is_first or (panel.is_pasted and not (name == "prior" and study.earlier)):
            now = calc.numbers(panel.cells)
            other = others[name]
            if name == "posterior" or abs(np.nansum(now) - 1) < 1e-6:
                other = other / other.sum(0) * (whole_of(panel) or 1)
            exact = (
                steps.exact[panel][:, None] if panel.is_pasted and panel in steps.exact and not panel.is_log else now
            )
            other = np.log(other) / np.log(panel.base) if panel.is_log else other
            yield from zip(panel.cells, np.hstack([now, exact, other]), strict=True)


def _has_other_uses(steps: Steps, calc: Calculation) -> bool:
    """Whether results are worked out from what the prior is made of, which they must then keep in step with."""
    cells = {at for panel in steps.study.panels for at in panel.cells}
    axes = {at for panel in steps.study.panels for axis in panel.axes for at in axis}
    sources = calc.precedents(steps.study.slices["prior"].cells, axes) - axes
    return bool(calc.readers(sources) - sources - cells) or not cells.isdisjoint(sources)


def grid_view(steps: Steps, calc: Calculation, reader: Reader) -> View:
    """`calc` has the made-up slices in it."""
    study = steps.study
    t, c = (steps.models[:, [axis]] for axis in (steps.premises.order[0], steps.premises.order[-1]))

    def spread(weights: Array) -> Discrete:
        return Discrete(t, c, np.broadcast_to(np.nan_to_num(weights), (len(t), SCENARIOS)))

    totals = {panel: spread(calc.numbers(panel.cells)) for panel in reversed(study.panels)}
    distributions: dict[str, Discrete | Curves] = {}
    for name, panels in (
        ("prior", study.priors),
        ("likelihood", [study.slices.get("likelihood")]),
        ("posterior", [study.last]),
    ):
        if panels and panels[0]:
            weights = reduce(np.multiply, [np.nan_to_num(panel.read(calc)) for panel in panels if panel])
            is_whole = name == "posterior" and name in study.slices
            distributions[name] = spread(weights / ((whole_of(study.last) or 1) if is_whole else weights.sum(0)))
    sources = {at for panel in study.panels for at in panel.cells}
    view = View(reader, distributions, sources, steps, totals=totals)
    view.slack = abs(view.of(Quantity("probability")) - 1) * study.last.uses("ROUND(")
    return view


def joint_view(first: View, second: View, reader: Reader) -> View:
    """Two groups that have a list each."""
    t, c = (view.distributions["posterior"] for view in (first, second))
    assert isinstance(t, Discrete) and isinstance(c, Discrete)
    weights = (t.weights[:, None] * c.weights).reshape(-1, SCENARIOS)
    joint = Discrete(np.repeat(t.t, len(c.t), 0), np.tile(c.t, (len(t.t), 1)), weights)
    return View(reader, {"posterior": joint}, first.sources | second.sources, parts=(first, second))
