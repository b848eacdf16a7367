"""Check each slice against the steps before it: as the sheet stands, and with other counts and another prior."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.counts import other_counts
from fourslices.auditing.handmade.figures import best_scale, exponents, likelihood, mismatch
from fourslices.auditing.handmade.formulas import Formulas
from fourslices.auditing.handmade.inquiry import Edits, Inquiry, Suspect
from fourslices.auditing.handmade.panels import Panel
from fourslices.auditing.handmade.premises import Premises
from fourslices.auditing.handmade.studies import Flow, SheetStudy, whole_of
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

_SCENARIOS = 3
_NEGLIGIBLE = 1e-30
"""As a share of a slice's largest cell. Programs differ on where numbers underflow."""
_SHOULD = {
    "likelihood": "the likelihood of the counts",
    "product": "the prior times the likelihood",
    "posterior": "each product over the total of the products",
}


@dataclass(frozen=True)
class Outcome:
    """For each cell: whether it is wrong now, whether it is wrong now or after a change, and its right value."""

    wrong: Array
    faulty: Array
    expected: Array


@dataclass
class Steps:
    inquiry: Inquiry
    flow: Flow
    study: SheetStudy
    premises: Premises
    models: Array
    exact: dict[Panel, Array] = field(default_factory=dict)
    """What each slice holds before any rounding."""
    supplied: set[Address] = field(default_factory=set)
    """Cells that are never to be blamed."""

    def __post_init__(self) -> None:
        self.formulas = Formulas(self.study, self.premises, self.models)
        panel = self.study.slices.get("likelihood")
        self.factors = list(_group_likelihoods(panel, self.flow)) if panel else []
        cells = {at for counts in self.premises.counts for at in counts.cells.values()}
        self.inquiry.accounted.update(cells, *(axis for each in self.study.panels for axis in each.axes))
        self._follows_counts = not cells.isdisjoint(self.inquiry.calc.precedents(self.study.data_slice.typical))

    def check(self) -> None:
        for name, panel in self.study.slices.items():
            if name != "prior":
                self._check(name, panel)
                self.inquiry.accounted.update(panel.cells)
        # A slip in a working may be too small to show in any slice.
        for panel in (*self.study.workings, *self.factors):
            odd = (
                []
                if panel.is_pasted
                else list(self.inquiry.odd_cells(set(panel.cells) - self.inquiry.accounted - self.supplied))
            )
            for suspect in odd if len(odd) == 1 else ():
                now, mended = (
                    calc.numbers(list(suspect.edits))
                    for calc in (self.inquiry.calc, self.inquiry.calc.edited(suspect.edits))
                )
                if mismatch(now, mended).any() and not self.inquiry.calc.readers(suspect.edits).issubset(
                    at for prior in self.study.priors for at in prior.cells
                ):
                    self.inquiry.report(True, list(suspect.edits), suspect.words, suspect.edits, "likelihood")

    def _check(self, name: str, panel: Panel) -> None:
        inquiry = self.inquiry
        outcome = self._judge(name, panel, inquiry.calc)
        for _ in range(4):
            if not outcome.faulty.any():
                break
            cause = inquiry.first_that(self._suspects(name, panel), partial(self._improves, name, panel, outcome))
            if cause is None:
                self._blame(name, panel, outcome)
                break
            now = inquiry.calc.numbers(list(cause.edits))
            is_wrong = mismatch(now, inquiry.calc.edited(cause.edits).numbers(list(cause.edits))).any()
            inquiry.report(bool(is_wrong), list(cause.edits), cause.words, cause.edits, cause.step or name)
            outcome = self._judge(name, panel, inquiry.calc)
        self.exact[panel] = self._judge(name, panel, inquiry.calc).expected if panel.is_pasted else outcome.expected
        before = list(self.study.slices.values())[: list(self.study.slices).index(name)]
        is_live = any(not each.is_pasted for each in before if each not in self.study.priors)
        is_input = name == "likelihood" and (not self.premises.counts[0].cells or self.study.last.is_pasted)
        if panel.is_pasted and not outcome.faulty.any() and not is_input and (is_live or not self.study.last.is_pasted):
            words = f"The {name} is pasted as values among live formulas, so it will not follow a change."
            inquiry.report(False, panel.cells, words, self.formulas.of(name, panel, panel.cells), name, "pasted-values")

    def _improves(self, name: str, panel: Panel, before: Outcome, calc: Calculation) -> bool:
        after = self._judge(name, panel, calc)
        return bool(2 * after.faulty.sum() <= before.faulty.sum() and np.isfinite(after.expected).all())

    def _probed(self, calc: Calculation, panel: Panel) -> Calculation:
        """A flat prior hides a forgotten one, and any counts hide a pasted value, so all are changed."""
        changes = other_counts(calc, self.premises.counts, _SCENARIOS) if self._follows_counts else {}
        chance = np.random.default_rng(0)
        shown = self.study.slices.get("likelihood")
        inputs = [*map(self._root, self.study.priors), *filter(None, [shown])] if panel is not shown else []
        for each in inputs:
            now = np.nan_to_num(calc.numbers(each.cells))
            other = chance.uniform(0.5, 1.5, (len(now), _SCENARIOS - 1))
            other = np.log(other) if each.is_log else other * (now.sum() or 1) / other.sum(0)
            changes |= dict(zip(each.cells, np.hstack([calc.numbers(each.cells), other]), strict=True))
        return calc.supposing(changes)

    def _root(self, prior: Panel) -> Panel:
        """The weights that a prior is made from, if it is made from one set."""
        sources = [each for each in self.study.workings if each in self.flow.ancestors(prior)]
        return sources[0] if sources and all(sources[0] in self.flow.ancestors(each) for each in sources[1:]) else prior

    def _versions(self, name: str, calc: Calculation, *, as_shown: bool = False) -> list[Array]:
        """What the slice may rightly hold: from exact figures, or from rounded ones on the sheet."""
        slices = self.study.slices
        found = [likelihood(self.models, self.premises.read(calc))]
        if as_shown:
            found.append(likelihood(self.study.data_slice.models, self.premises.read(calc)))
        if len(self.factors) == 2 and (as_shown or all(self._is_rounded_rightly(each, calc) for each in self.factors)):
            found.append(self.factors[0].read(calc) * self.factors[1].read(calc))
        if name == "likelihood":
            return found
        if "likelihood" in slices:
            found.append(slices["likelihood"].read(calc))
        priors = [np.ones((1, 1)) if self.premises.prior is None else self.premises.prior[:, None]]
        if self.study.priors:
            shown = reduce(np.multiply, [np.nan_to_num(each.read(calc)) for each in self.study.priors])
            priors = [shown, *priors] if self.premises.prior is not None and self.study.last.is_pasted else [shown]
        found = [prior * each for prior in priors for each in found]
        if name == "product":
            return found
        if "product" in slices:
            found.append(slices["product"].read(calc))
        whole = whole_of(slices["posterior"]) or (100 if slices["posterior"].uses("100") else 1)
        shares = [whole * each / np.nansum(each, axis=0) for each in found]
        if "product" in slices and slices["posterior"].is_pasted:
            area = slices["product"].area
            totals = calc.numbers([(area.sheet, area.last_row + 1, area.last_column + (area.columns > 1))])
            if np.isfinite(totals).all():
                shares.append(whole * found[-1] / totals)
        return shares

    def _is_rounded_rightly(self, factor: Panel, calc: Calculation) -> bool:
        axis = int(factor.cells[0] != factor.cells[1])
        exact = likelihood(self.models[:, [axis]], self.premises.read(calc)[[axis]])[:, 0]
        actual = factor.read(calc)[:, 0]
        return (
            bool(factor.slack.any())
            and not mismatch(actual, exact * best_scale(actual, exact, factor.slack), factor.slack).any()
        )

    def _judge(self, name: str, panel: Panel, calc: Calculation) -> Outcome:
        is_typed = np.array([at not in calc.formulas for at in panel.cells])
        is_probed = not panel.is_pasted and not (
            calc.unproven and calc.unproven & {*panel.cells, *calc.precedents(panel.cells)}
        )
        probed = self._probed(calc, panel) if is_probed else calc
        versions = self._versions(name, probed)
        if name == "likelihood" and any(each.is_pasted for each in self.factors):
            versions = [each[:, :1] for each in versions]
        actual = panel.read(probed)[:, : versions[0].shape[1]]
        slack = panel.slack + self._carried_rounding(name, panel)
        if panel.is_pasted:
            versions += self._versions(name, self.inquiry.original, as_shown=True)
            actual = np.where(np.isnan(actual) & (versions[0] <= slack[:, None]), 0, actual)
        tries = [_compared(actual, each, slack, scaled=name != "posterior") for each in versions]
        bad = reduce(np.logical_and, [each for each, _ in tries])
        expected = min(tries, key=lambda pair: pair[0][:, 0].sum())[1]
        # A zero may be typed where a formula would fail, at a proportion of 0 or 1.
        typed_over = is_typed & (not panel.is_pasted) & ((expected != 0) | ((self.models % 1 != 0).all(1)))
        blamable = np.array([at not in self.supplied for at in panel.cells])
        faulty = np.where(is_typed, bad[:, 0] | typed_over, bad.any(1))
        return Outcome(bad[:, 0] & blamable, faulty & blamable, expected)

    def _carried_rounding(self, name: str, panel: Panel) -> Array | float:
        """A printed slice may have been worked out from a prior before that was rounded."""
        if name == "likelihood" or not panel.is_pasted:
            return 0
        rounded = [
            each
            for each in self.study.priors
            if whole_of(each) and abs(np.nansum(each.values) - 1) > 1e-9 and np.ptp(each.values)
        ]
        share = np.nan_to_num(sum(each.slack / each.shown for each in rounded), posinf=0)
        values = np.nan_to_num(panel.shown)
        return np.asarray(values * (share + (share * values).sum() / (values.sum() or 1)))

    def _suspects(self, name: str, panel: Panel) -> Iterator[Suspect]:
        """The cells between this slice and those before it, the earliest first."""
        if panel.is_pasted:
            return
        calc, settled = self.inquiry.calc, self.inquiry.accounted
        helpers = calc.precedents(panel.cells, settled) - settled - set(panel.cells)
        workings = [each for each in (*self.study.workings, *self.factors) if not helpers.isdisjoint(each.cells)]
        for working in workings:
            yield from self._rewritten(working, name)
        yield from self.inquiry.odd_cells(helpers - {at for each in workings for at in each.cells})
        first, *others = ({area[:3] for area in calc.reads[at] if area[3:] == (1, 1)} for at in panel.typical)
        shared = {at for at in first.intersection(*others[-2:]) - settled if calc.readers([at]).isdisjoint(settled)}
        for parent in (*self.study.slices.values(), *workings):
            if name == "posterior" and (
                parent is self.study.slices.get("product") or parent in self.flow.parents[panel]
            ):
                yield from self.formulas.totals(calc, parent, helpers, shared)

    def _rewritten(self, panel: Panel, name: str) -> Iterator[Suspect]:
        """A working may be any part of the likelihood, or the product on another scale."""
        calc = self.inquiry.calc
        actual, counts = panel.read(calc), self.premises.read(calc)
        options: list[tuple[Array, Array, str, Array | None]] = []
        for part in self.formulas.parts(panel):
            bad, expected = _compared(
                actual, likelihood(self.models, counts * part[..., None]), panel.slack, scaled=True
            )
            options.append((bad[:, 0], expected, "likelihood", part))
        if name != "likelihood":
            bad, expected = _compared(actual, self._versions("product", calc)[0], panel.slack, scaled=True)
            options.append((bad[:, 0], expected, "product", None))
        for bad, expected, step, terms in sorted(options, key=lambda option: round(2 * option[0].mean())):
            cells = _chosen(panel, bad | (~panel.has_formula & (not panel.is_pasted) & (expected != 0)))
            words = f"This does not give {_SHOULD[step]}.{self._slip(step, panel, terms) if bad.mean() > 0.5 else ''}"
            if panel.is_pasted and cells:
                yield Suspect(_numbers(panel, bad, expected), words, step)
            for edits in self._copies(panel, cells) if bad.mean() < 0.6 else ():
                yield Suspect(edits, words, step)
            yield Suspect(self.formulas.of(step, panel, self.inquiry.with_arrays(panel.cells), terms), words, step)

    def _copies(self, panel: Panel, cells: list[Address]) -> Iterator[Edits]:
        """The panel's commonest other formulas, filled over these cells."""
        calc = self.inquiry.calc
        good = [at for at in set(panel.cells) - set(cells) if at in calc.formulas and at not in calc.arrays]
        examples = {calc.patterns[at]: at for at in sorted(good)}
        for pattern, _ in Counter(calc.patterns[at] for at in sorted(good)).most_common(2) if cells else ():
            yield self.inquiry.filled_from(examples[pattern], cells)

    def _blame(self, name: str, panel: Panel, outcome: Outcome) -> None:
        inquiry = self.inquiry
        cells = _chosen(panel, outcome.faulty)
        words = f"This does not give {_SHOULD[name]}."
        if outcome.wrong.mean() > 0.3:
            words += self._slip(name, panel, None)
        if panel.is_pasted:
            kind = "misprint" if inquiry.kind_of(cells) == "typed-over" else ""
            inquiry.report(True, cells, words, _numbers(panel, outcome.faulty, outcome.expected), name, kind)
            return
        if inquiry.kind_of(cells) == "typed-over":
            words = f"A value is typed where a formula should give {_SHOULD[name]}."
        elif inquiry.kind_of(cells) == "empty-cell":
            words = f"This is empty, where a formula should give {_SHOULD[name]}."
        elif not outcome.wrong.any():
            words = f"This gives {_SHOULD[name]} now, but not once the counts or the prior change."
        # Copies of a faulty formula are faulty too, even where they happen to be right.
        patterns = inquiry.calc.patterns
        uses, faults = Counter(patterns.get(at) for at in panel.cells), Counter(patterns.get(at) for at in cells)
        spoilt = {each for each in faults if each and 2 * faults[each] > uses[each]}
        cells = inquiry.with_arrays([*cells, *(at for at in panel.cells if patterns.get(at) in spoilt)])
        whole = self.formulas.of(name, panel, panel.cells)
        ways = [*self._copies(panel, cells), {at: whole[at] for at in cells if at in whole}]
        fix = inquiry.first_that(
            (Suspect(edits, "") for edits in ways), lambda calc: not self._judge(name, panel, calc).faulty.any()
        )
        inquiry.report(bool(outcome.wrong.any()), cells, words, fix.edits if fix else whole, name)

    def _slip(self, name: str, panel: Panel, terms: Array | None) -> str:
        """What the numbers are instead, if that can be told."""
        calc = self.inquiry.calc
        actual, counts = panel.read(calc)[:, 0], self.premises.read(calc)[..., 0]
        if name == "posterior" and np.isfinite(actual).all() and abs(actual.sum() - 1) > 1e-3:
            return f" The cells add up to {actual.sum():.6g}."
        prior = 1 if name == "likelihood" else np.prod([each.read(calc)[:, 0] for each in self.study.priors], axis=0)
        if (
            name != "likelihood"
            and not _compared(actual[:, None], likelihood(self.models, counts[..., None]), panel.slack, scaled=True)[
                0
            ].any()
        ):
            return " The prior is left out."
        powers = exponents(self.models, actual / prior)
        if (
            powers is None
            or _compared(
                actual[:, None],
                likelihood(self.models, powers.round()[..., None]) * np.reshape(prior, (-1, 1)),
                panel.slack,
                scaled=True,
            )[0].any()
        ):
            return ""
        powers = powers.round() + 0
        if len(counts) == 2 and np.array_equal(powers, counts[::-1]):
            return " The two groups' counts are exchanged."
        whose = ["", ""] if len(counts) == 1 else [" for the treatment", " for the control"]
        return "".join(
            f" It uses {powers[axis][0]:g} successes and {powers[axis][1]:g} failures{group}, not"
            f" {counts[axis][0]:g} and {counts[axis][1]:g}."
            for axis, group in zip(self.premises.order, whose, strict=False)
            if (powers[axis] != counts[axis]).any() and (terms is None or terms[axis].all())
        )


def _compared(actual: Array, expected: Array, slack: Array, *, scaled: bool) -> tuple[Array, Array]:
    """Which cells differ in each scenario, and the first scenario's expected values on the panel's own scale."""
    actual, expected = np.broadcast_arrays(actual, expected)
    if scaled:
        expected = expected * [best_scale(*pair, slack) for pair in zip(actual.T, expected.T, strict=True)]
    return mismatch(actual, expected, slack[:, None] + _NEGLIGIBLE * np.fmax.reduce(expected, axis=0)), expected[:, 0]


def _chosen(panel: Panel, mask: Array) -> list[Address]:
    return sorted({panel.cells[at] for at in np.flatnonzero(mask)})


def _numbers(panel: Panel, mask: Array, expected: Array) -> Edits:
    """The right numbers, to the decimals that the panel has."""
    right = np.log(expected) / np.log(panel.base) if panel.is_log else expected
    decimals = np.round(-np.log10(2 * np.maximum(panel.rounding, 1e-300))).astype(int)
    return {
        panel.cells[at]: round(float(right[at]), int(decimals[at])) for at in np.flatnonzero(mask & np.isfinite(right))
    }


def _group_likelihoods(panel: Panel, flow: Flow) -> Iterator[Panel]:
    """The cells, one for each row or one for each column, that a grid's formulas read beside its axes."""
    calc = panel.calc
    axes = {at for each in flow.panels for axis in each.axes for at in axis}
    for axis in panel.axes if panel.is_grid and not panel.is_pasted else ():
        lines: dict[Address, list[Address]] = {}
        for key, at in zip(axis, panel.cells, strict=True):
            lines.setdefault(key, []).append(at)
        read = {}
        for key, cells in lines.items():
            sample = cells[:: 1 + len(cells) // 5]
            times = Counter(area[:3] for at in sample for area in set(calc.reads.get(at, ())) if area[3:] == (1, 1))
            read[key] = {at for at, count in times.items() if 2 * count > len(sample)} - axes
        everywhere = Counter(at for cells in read.values() for at in cells)
        own = {key: [at for at in cells if everywhere[at] == 1] for key, cells in read.items()}
        if all(len(cells) == 1 for cells in own.values()):
            yield replace(panel, cells=[own[key][0] for key in axis], titles=())
