"""Sort the panels into studies, and say which slice each one is: by what it reads, by its title, and by its numbers."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.figures import fitted_counts, mismatch
from fourslices.auditing.handmade.labels import plain, says
from fourslices.auditing.handmade.panels import Panel
from fourslices.files.spreadsheet import Address
from fourslices.model.bayes.slices import SLICES

_PRIOR = r"(a.?)?priori?\b|priors\b|before\b|vorwissen|事前"
_WEIGHTS = r"weights?\b|belief"
"""These name a prior, unless the data have gone into them."""
_LIKELIHOOD = (
    r"(log.?)?lik|lh\b|l\b|vraisemblance|verosimil|plausibil|probability \( ?data ?\||chance of (the )?data|尤度"
)
_PRODUCT = r"produ[ck]t|produit|prod\b|joint(?! prior| lik)|numerator|kernel|raw posterior|積"
_POSTERIOR = r"(a.?)?post(erior[i]?s?)?\b|updated|revised|probability \(.*\| ?data|事後"
_POWERS = ("^", "POWER(", "BINOM", "LN(", "LOG")


@dataclass(eq=False)
class SheetStudy:
    """The panels that lead to one posterior. Any slice may be missing."""

    slices: dict[str, Panel]
    priors: list[Panel]
    """Their product is the prior. There is one, unless each group has its own."""
    workings: list[Panel] = field(default_factory=list)
    """The other panels on the way, such as a logarithm or one group's likelihood, each after those that it reads."""
    earlier: "SheetStudy | None" = None
    """The study whose posterior is this one's prior."""
    likelihoods: list[Panel] = field(default_factory=list)
    """Their product is the likelihood."""

    @cached_property
    def panels(self) -> list[Panel]:
        return list(dict.fromkeys([*self.priors, *self.workings, *self.slices.values()]))

    @property
    def last(self) -> Panel:
        return list(self.slices.values())[-1]

    @property
    def data_slice(self) -> Panel:
        """The first slice that the counts go into."""
        return next(panel for name, panel in self.slices.items() if name != "prior")


def _head(title: str) -> str:
    """Without its number or any remark. A sentence has none."""
    head = re.split(r"(?<!probability) \(|[=:,;∝]|\. ", re.sub(r"^(\w+ )?\d\w?\b\W*", "", plain(title)))[0]
    return head if len(head) <= 50 else ""


def titled(panel: Panel) -> str | None:
    """The slice that its title names."""
    for title in panel.titles:
        text = plain(title)
        numbered = re.match(r"slice ([1-4])\b\W*", text)
        head = _head(title)
        named = [
            name
            for name, words in zip(SLICES, (_PRIOR, _LIKELIHOOD, _PRODUCT, _POSTERIOR), strict=True)
            if says(words, head)
        ]
        is_raw = says(r"(un|non|not|before).?(normali|scaled|standardi|std)|log|ln\b", text) and "posterior" in named
        is_both = "likelihood" in named and says(f"{_PRIOR}|{_WEIGHTS}|weighted", head)
        if is_raw or (is_both and "posterior" not in named):
            return "product"
        if named:
            return "prior" if named == ["prior", "posterior"] and not says("under|with", head) else named[-1]
        if says(_WEIGHTS, head):
            return None
        if numbered and head:
            return SLICES[int(numbered[1]) - 1]
    return None


def is_flat(panel: Panel) -> bool:
    """But for a few cells."""
    usual = np.median(np.nan_to_num(panel.shown))
    odd = mismatch(panel.shown, np.full(len(panel.cells), usual)).sum()
    return bool(usual > 0 and odd <= (max(1, 0.03 * len(panel.cells)) if len(panel.cells) > 4 else 0))


def whole_of(panel: Panel) -> int | None:
    """1 or 100, if that is about what it adds up to."""
    total = np.nansum(panel.values)
    return 1 if abs(total - 1) < 0.1 else 100 if abs(total - 100) < 2 else None


class Flow:
    """Which panels read which."""

    def __init__(self, calc: Calculation, panels: list[Panel]) -> None:
        self.calc, self.panels = calc, panels
        self.owner = {at: panel for panel in panels for at in panel.cells}
        self.sources = {panel: calc.precedents(panel.typical, self.owner) for panel in panels}
        """What each panel's formulas depend on, up to other panels."""
        self.parents = {
            panel: {self.owner[at] for at in sources if at in self.owner} - {panel}
            for panel, sources in self.sources.items()
        }
        self.is_titled = cache(self._title)

    def _title(self, panel: Panel) -> str | None:
        title, read = titled(panel), [titled(each) for each in self.parents[panel] if each.fits(panel)]
        if "likelihood" in read and (
            (title == "prior" and len(read) > 1) or (title == "likelihood" and "prior" in read)
        ):
            return None
        if title or not any(says(_WEIGHTS, _head(each)) for each in panel.titles):
            return title
        before = self.ancestors(panel)
        combines = any(len(self.parents[each]) > 1 for each in (panel, *before))
        has_data = any(titled(each) == "likelihood" or (combines and self.has_powers(each)) for each in before)
        return None if has_data else "prior"

    def ancestors(self, panel: Panel, stop: set[Panel] | None = None) -> set[Panel]:
        found: set[Panel] = set()
        new = self.parents[panel]
        while new := new - found:
            found |= new
            new = {parent for each in new - (stop or set()) for parent in self.parents[each]}
        return found - {panel}

    def in_order(self, panels: set[Panel]) -> list[Panel]:
        """In reading order, but each after those that it reads."""
        place = {panel: at for at, panel in enumerate(self.panels)}
        ancestors = {panel: self.ancestors(panel) for panel in panels}
        return sorted(
            panels, key=lambda panel: (max(place[each] for each in (panel, *ancestors[panel])), len(ancestors[panel]))
        )

    def inputs(self, panel: Panel) -> set[Address]:
        """The cells that it reads, other than panels and axes. They may be its counts, and may be empty."""
        known = {at for each in self.panels for axis in each.axes for at in axis} | self.owner.keys()
        own = self.calc.precedents(panel.typical, known)
        empty = {
            area[:3]
            for at in (*panel.typical, *own - known)
            for area in self.calc.reads.get(at, ())
            if area[3:] == (1, 1)
        }
        return (own | empty) - known

    def has_powers(self, panel: Panel) -> bool:
        """Whether it, or a cell that helps it, raises a proportion to a power."""
        helpers = [self.calc.formulas.get(at, "").upper() for at in self.sources[panel] - self.owner.keys()]
        return panel.uses(*_POWERS) or any(power in formula for formula in helpers for power in _POWERS)

    def divides(self, panel: Panel) -> bool:
        """Whether its formulas divide, and read a whole panel."""
        read = [self.owner[at] for at in self.sources[panel] if at in self.owner]
        return panel.uses("/") and any(
            read.count(parent) > min(5, len(parent.cells) - 1) for parent in self.parents[panel]
        )


def find_studies(flow: Flow) -> list[SheetStudy]:
    candidates = [panel for panel in flow.in_order(set(flow.panels)) if _could_be_posterior(flow, panel)]
    studies: list[SheetStudy] = []
    for posterior in candidates:
        flow.calc.check_time()
        if not _is_only_a_step(flow, posterior, candidates) and (study := _study(flow, posterior, studies, candidates)):
            studies.append(study)
    for panel in reversed(flow.in_order(set(flow.panels))) if not studies else ():
        if flow.is_titled(panel) != "prior" and not panel.uses("BETA") and (study := _study(flow, panel, [], [])):
            return [study]
    return studies


def _could_be_posterior(flow: Flow, panel: Panel) -> bool:
    title = flow.is_titled(panel)
    if title == "posterior":
        return (not panel.uses("BETA") and not says("cumul|densit", panel.titles[0])) or whole_of(panel) == 1
    if says("cumul|running", "".join(panel.titles[:1])):
        return False
    return title is None and (flow.divides(panel) or (whole_of(panel) is not None and not is_flat(panel)))


def _is_only_a_step(flow: Flow, panel: Panel, candidates: list[Panel]) -> bool:
    """A prior or a likelihood may be scaled to add up to 1, and a posterior may be so called before it is."""
    later = [each for each in candidates if panel in flow.ancestors(each) and each.fits(panel)]
    if whole_of(panel) is None and not flow.divides(panel):
        return any(flow.parents[each] == {panel} and flow.divides(each) for each in later)
    if flow.is_titled(panel):
        return False
    if panel.is_pasted:
        following = flow.panels[flow.panels.index(panel) + 1 :]
        return bool(later) or (_fit(panel) is None and any(each.fits(panel) for each in following))
    combines = any(len(flow.parents[each]) + flow.has_powers(each) > 1 for each in (panel, *flow.ancestors(panel)))
    return bool(later) and not combines


@cache
def _fit(panel: Panel) -> object:
    return fitted_counts(panel.models, panel.shown, panel.slack)


def _study(flow: Flow, last: Panel, studies: list[SheetStudy], candidates: list[Panel]) -> SheetStudy | None:
    posteriors = {study.last: study for study in studies}
    products = {study.slices["product"] for study in studies if "product" in study.slices}
    # Dividing by another study's total does not bring in that study's slices.
    astray = products & flow.parents[last] if len(flow.parents[last]) > 1 else set()
    ancestors = flow.ancestors(last, set(posteriors) | astray) - astray
    if any(
        len(each.axes) > len(last.axes) or (each in posteriors and len(each.axes) < len(last.axes))
        for each in ancestors
    ):
        return None
    lineage = {each for each in ancestors if each.models.shape == last.models.shape}
    lineage |= _unread(flow, last, lineage, studies, candidates)
    roles: dict[Panel, str] = {}
    for panel in flow.in_order(lineage | (set() if candidates else {last})):
        roles[panel] = "prior" if panel in posteriors else _role(flow, panel, roles)
    ends = {name: _ends(flow, roles, name) for name in SLICES}
    if len(ends["likelihood"]) > 1 and not ends["prior"] and (prior := _beta_prior(flow, ends["likelihood"])):
        ends["prior"] = [prior]
        ends["likelihood"].remove(prior)
    if not ends["product"] and len(ends["likelihood"]) == 1 and (copied := _copied(flow, ends["likelihood"][0])):
        ends["likelihood"], ends["product"] = [copied], ends["likelihood"]
    unread = [each for each in ends["prior"] if each not in ancestors]
    priors = unread[-1:] or ends["prior"]
    slices = {
        name: found[-1]
        for name, found in (ends | {"prior": priors}).items()
        if len(found) == 1 or (found and name == "product")
    }
    if candidates:
        slices["posterior"] = last
    steps = [panel for panel in (*roles, last) if roles.get(panel) != "prior"]
    has_data = any(
        flow.is_titled(each) == "likelihood" or flow.has_powers(each) or (each.is_pasted and _fit(each) is not None)
        for each in steps
    )
    has_data |= "likelihood" in slices and flow.is_titled(last) == "posterior"
    has_data |= last.is_pasted and (flow.is_titled(last) == "posterior" or last.is_grid) and bool(candidates)
    has_data &= len(last.cells) > 3 or not last.is_pasted or flow.is_titled(last) is not None
    if not has_data or not slices.keys() - {"prior"} or (last.uses("BETA") and flow.is_titled(last) is None):
        return None
    workings = [panel for panel in roles if panel not in (*slices.values(), *priors) and panel not in posteriors]
    earlier = [
        posteriors[each]
        for prior in priors
        for each in (prior, *flow.ancestors(prior, set(posteriors)))
        if each in posteriors
    ]
    return SheetStudy(slices, priors, workings, earlier[0] if earlier else None, ends["likelihood"])


def _unread(
    flow: Flow, last: Panel, lineage: set[Panel], studies: list[SheetStudy], candidates: list[Panel]
) -> set[Panel]:
    """The panels that belong before this one, although no formula leads from them to it."""
    claimed = {panel for study in studies for panel in study.panels}
    has = {
        flow.is_titled(each) or ("prior" if is_flat(each) else None)
        for each in lineage - claimed
        if not is_one_groups(each)
    }
    is_cut = any(
        each.is_pasted and flow.is_titled(each) != "prior" and not is_flat(each) for each in (last, *lineage - claimed)
    )
    others = {
        each
        for other in candidates
        if other is not last and last not in flow.ancestors(other) and other not in flow.ancestors(last)
        for each in flow.ancestors(other)
    }
    found = set()
    for panel in flow.panels:
        if (
            panel in claimed | lineage | others
            or panel is last
            or not panel.fits(last)
            or last in flow.ancestors(panel)
        ):
            continue
        title, is_before = flow.is_titled(panel), flow.panels.index(panel) < flow.panels.index(last)
        if title:
            belongs = title not in has and title != "posterior" and (is_before or len(candidates) < 2)
        else:
            is_prior = (
                "prior" not in has
                and (
                    is_flat(panel)
                    or (
                        panel.is_grid
                        and not flow.parents[panel]
                        and not flow.has_powers(panel)
                        and np.nanmin(panel.values) >= 0
                        and not is_cut
                    )
                )
                and not any(not flow.has_powers(each) and not flow.parents[each] for each in lineage)
            )
            belongs = is_before and (
                is_prior or (is_cut and (last.is_grid or not panel.titles[0])) or len(flow.parents[panel]) > 1
            )
        if belongs:
            found |= {panel} | {each for each in flow.ancestors(panel, claimed) if each.fits(last)} - claimed
    return found


def is_one_groups(panel: Panel) -> bool:
    """Whether it changes with just one of two proportions."""
    distinct = len(np.unique(panel.values))
    return (
        len(panel.axes) == 2
        and any(
            1 < distinct == len(np.unique(np.column_stack([axis, panel.values]), axis=0)) for axis in panel.models.T
        )
        and distinct < len(panel.cells)
    )


def _role(flow: Flow, panel: Panel, roles: dict[Panel, str]) -> str:
    before = {roles[parent] for parent in flow.parents[panel] if parent in roles}
    title = flow.is_titled(panel)
    if title in ("likelihood", "product") or (title == "prior" and "product" not in before):
        return title
    if "product" in before or ("prior" in before and ("likelihood" in before or flow.has_powers(panel))):
        return "product"
    if before:
        return before.pop()
    if not panel.is_pasted:
        is_complement = any(np.isclose(panel.values, 1 - axis).mean() > 0.6 for axis in panel.models.T)
        return "likelihood" if (is_complement or flow.has_powers(panel)) and not panel.uses("BETA") else "prior"
    if "likelihood" in roles.values():
        return "prior" if "prior" not in roles.values() and (is_flat(panel) or whole_of(panel)) else "product"
    if _fit(panel) is not None or (np.nansum(panel.shown) < 0.01 and not roles):
        return "likelihood"
    if "prior" in roles.values() and not flow.calc.readers(panel.cells[:1]):
        return "likelihood" if all(map(is_flat, roles)) else "product"
    return "prior"


def _ends(flow: Flow, roles: dict[Panel, str], name: str) -> list[Panel]:
    """The panels in this role that no other in it reads."""
    alike = [panel for panel, role in roles.items() if role == name]
    return [panel for panel in alike if not any(panel in flow.ancestors(other) for other in alike)]


def _beta_prior(flow: Flow, likelihoods: list[Panel]) -> Panel | None:
    """A beta prior looks like a likelihood, but it is not called one, and it comes first."""
    first = likelihoods[0]
    powers = fitted_counts(first.models, first.shown, first.slack)
    is_partial = powers is not None and not powers.all() and bool(flow.inputs(first))
    return None if flow.is_titled(first) or is_partial else first


def _copied(flow: Flow, panel: Panel) -> Panel | None:
    """A product that leaves out the prior is a copy of the likelihood."""
    parents = [each for each in flow.parents[panel] if np.array_equal(each.values, panel.values)]
    return parents[0] if parents and not flow.is_titled(panel) else None
