"""Check each step against the sheet's own previous step, so that a slip is charged only where it is made."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from fourslices.auditing.engine import Address
from fourslices.auditing.handmade.exponents import Counts, curve, likelihood
from fourslices.auditing.handmade.margins import Margin
from fourslices.auditing.handmade.ranges import Range, best_scale, mismatch, own_rounding
from fourslices.auditing.handmade.roles import Slices, is_flat
from fourslices.auditing.handmade.tables import Table
from fourslices.formula.expression import Array


@dataclass(frozen=True)
class Layout:
    slices: Slices
    margins: dict[str, list[Margin]]
    groups: tuple[Range, Range] | None

    @property
    def grid(self) -> Table:
        return next(iter(self.slices.values()))


@dataclass
class Step:
    slice: str
    name: str
    cells: Range
    actual: Array
    expected: Array
    bad: Array
    slips: dict[str, Array] = field(default_factory=dict)
    """What the cells would hold after each usual mistake."""
    slack: Array | float = 0
    """How far the cells may stray, because what they were worked out from is known only roughly."""

    @property
    def doubt(self) -> Array:
        """As a share of each cell. Among typed numbers, a formula's result may be carried on exactly or rounded."""
        is_mixed = self.cells.is_pasted and self.cells.has_formula.any()
        return np.asarray(np.nan_to_num(self.cells.rounding * is_mixed / self.actual, posinf=0))

    @property
    def versions(self) -> list[Array]:
        """What the next step may start from. A printed table was worked out before it was rounded."""
        return [self.expected, self.actual] if self.cells.rounding.all() else [self.actual]


def _compare(
    slice_: str, name: str, cells: Range, candidates: list[Array], *, scaled: bool = True, slack: Array | float = 0
) -> Step:
    """A cell is right if it matches any of the candidates."""
    actual, tries = cells.read(), []
    for expected in candidates:
        rounding = cells.rounding + slack
        expected = expected * (best_scale(actual, rounding, expected) if scaled else 1)
        tries.append((mismatch(actual, rounding, expected), expected))
    expected = min(tries, key=lambda pair: pair[0].sum())[1]
    return Step(slice_, name, cells, actual, expected, np.logical_and.reduce([bad for bad, _ in tries]), slack=slack)


def check_steps(layout: Layout, counts: Counts, prior: Array | None) -> Iterator[Step]:
    """`prior` is the one that should be used. With None, the sheet's own is taken as it is."""
    slices, grid = layout.slices, layout.grid
    yield from _axes(slices)

    priors, vague = [np.ones(grid.body.shape) if prior is None else prior], np.zeros(grid.body.shape)
    if "prior" in slices:
        step = _prior(slices, prior)
        yield from (step, *_margins(layout, step))
        priors, vague = step.versions, step.doubt
        if prior is None and _was_rounded(slices["prior"]):
            vague = np.nan_to_num(step.cells.rounding / step.actual, posinf=0)

    # A slip in an axis is charged there, not to the likelihoods that follow it faithfully.
    source = next(table for name, table in slices.items() if name != "prior")
    typed = [source.as_typed] * (source.as_typed is not source)
    likes = [likelihood(table, counts) for table in (*typed, grid)]
    if "likelihood" in slices:
        if layout.groups:
            rows = _group(layout.groups[0], [table.p for table in (*typed, grid)], *counts[:2])
            columns = _group(layout.groups[1], [table.q for table in (*typed, grid)], *counts[2:])
            yield from (rows, columns)
            likes = [row * column for row in rows.versions for column in columns.versions]
        step = _compare("likelihood", "likelihood", slices["likelihood"].body, likes)
        step.slips = _count_slips(grid, counts) | _neighbours(likes[-1], "the grid")
        yield from (step, *_margins(layout, step))
        likes, vague = step.versions, vague + step.doubt

    joints = [each * like for each in priors for like in likes]
    slips = {"the prior is left out": likes[-1], "the prior and the likelihood are added": priors[-1] + likes[-1]}
    slips |= {words: priors[-1] * each for words, each in _neighbours(likes[-1], "likelihoods").items()}
    slips |= {words: each * likes[-1] for words, each in _neighbours(priors[-1], "the prior").items()}
    if "likelihood" not in slices:
        slips |= {words: priors[-1] * each for words, each in _count_slips(grid, counts).items()}
    totals: list[float] = []
    if "product" in slices:
        cells = slices["product"].body
        step = _compare(
            "product", "product", cells, joints, slack=vague * np.nan_to_num(cells.values) * cells.is_pasted
        )
        step.slips = slips
        after = list(_margins(layout, step))
        yield from (step, *after)
        joints, totals = step.versions, [each.actual.item() for each in after if each.name == "total"]
        vague = vague + step.doubt
        slips = {"the likelihood is divided, not the product": likes[-1]} | _neighbours(joints[-1], "products")

    if "posterior" in slices:
        cells = slices["posterior"].body
        whole = 100 if abs(np.nansum(cells.values) - 100) < 5 else 1
        shares = [whole * each / total for each in joints for total in (np.nansum(each), *totals)]
        slack = (vague + np.nansum(vague * cells.values) / whole) * np.nan_to_num(cells.values) * cells.is_pasted
        step = _compare("posterior", "posterior", cells, shares, scaled=False, slack=slack)
        step.slips = {"the divisor is not the total of the products": joints[-1]} | slips
        if any(np.isnan(total) or total == 0 for total in totals) or np.isnan(joints[-1]).any():
            step.bad &= np.isfinite(step.actual)
        yield from (step, *_margins(layout, step))


def _axes(slices: Slices) -> Iterator[Step]:
    """An axis that slices share, or that copies a faulty one, is at fault only once."""
    faulty: set[Address] = set()
    for name, table in slices.items():
        for cells, axis in ((table.down, table.p * table.unit), (table.across, table.q * table.unit)):
            bad = mismatch(cells.values, np.full(1, 1e-9), axis)
            found = {at: place for place, at in enumerate(cells.addresses) if bad.flat[place]}
            for at, place in found.items():
                bad.flat[place] = at not in faulty and cells.live.reads([at]).isdisjoint({*faulty, *found})
            faulty.update(found)
            yield Step(name, "axis", cells, cells.values, axis, bad)


def _prior(slices: Slices, given: Array | None) -> Step:
    cells = slices["prior"].body
    if given is not None:
        return _compare("prior", "prior", cells, [given / given.sum()])
    actual = cells.read()
    expected = np.where(actual >= 0, actual, np.nanmedian(actual))
    # Any prior is allowed. But one odd cell in a flat prior is a slip if it breaks a formula, or nothing follows it.
    unchanged = np.array_equal(actual, cells.values, equal_nan=True)
    if unchanged and is_flat(slices["prior"]):
        flat = np.full(cells.shape, np.nanmedian(actual))
        if not cells.is_pasted or _ignores_odd_cells(slices, flat):
            expected = (
                np.full(cells.shape, 1 / flat.size)
                if not mismatch(flat, cells.rounding, flat / flat.sum()).any()
                else flat
            )
    return Step(
        "prior",
        "prior",
        cells,
        actual,
        expected,
        mismatch(actual, np.minimum(cells.rounding, own_rounding(actual)), expected),
    )


def _was_rounded(prior: Table) -> bool:
    """Short weights that sum to exactly 1 were chosen so, not rounded."""
    return prior.body.is_pasted and not is_flat(prior) and abs(np.nansum(prior.body.values) - 1) > 1e-9


def _ignores_odd_cells(slices: Slices, flat: Array) -> bool:
    later = [table.body for name, table in slices.items() if name != "prior"]
    if not all(cells.is_pasted for cells in later):
        return False
    odd = slices["prior"].body.values != flat
    later = [cells for cells in later if np.nansum(cells.values)]
    if len(later) < 2:
        return not odd.any()
    before, after = later[0], later[1]
    scale = best_scale(after.values, after.rounding, before.values)
    return not mismatch(after.values, after.rounding + before.rounding * scale, before.values * scale)[odd].any()


def _group(cells: Range, axes: list[Array], successes: int, failures: int) -> Step:
    step = _compare("likelihood", "group's likelihood", cells, [curve(axis, successes, failures) for axis in axes])
    step.slips = {words: curve(axes[-1], *pair) for words, pair in _miscounts(successes, failures).items()}
    return step


def _miscounts(successes: int, failures: int) -> dict[str, tuple[int, int]]:
    return {
        "successes and failures are exchanged": (failures, successes),
        "the trials are used as the failures": (successes, successes + failures),
        "the failures are left out": (successes, 0),
    }


def _count_slips(grid: Table, counts: Counts) -> dict[str, Array]:
    slips = {"the two groups' counts are exchanged": counts.transposed}
    rows, columns = _miscounts(*counts[:2]), _miscounts(*counts[2:])
    for words in rows:
        slips[f"for the group down the rows, {words}"] = Counts(*rows[words], *counts[2:])
        slips[f"for the group across the columns, {words}"] = Counts(*counts[:2], *columns[words])
        slips[f"for both groups, {words}"] = Counts(*rows[words], *columns[words])
    added = curve(grid.p, *counts[:2]) + curve(grid.q, *counts[2:])
    return {words: likelihood(grid, each) for words, each in slips.items()} | {
        "the groups' likelihoods are added": added
    }


def _neighbours(values: Array, what: str) -> dict[str, Array]:
    return {
        f"the figures come from the next {line} of {what}{' ' * (shift > 0)}": np.roll(values, shift, axis)
        for axis, line in enumerate(("row", "column"))
        for shift in (-1, 1)
    }


def _margins(layout: Layout, body: Step) -> Iterator[Step]:
    """A total or a mean may rightly add up a faulty margin beside it."""
    before: list[Array] = []
    for margin in layout.margins[body.slice]:
        has_gaps = np.isnan(margin.cells.read()).any()
        candidates = [margin.of(each if has_gaps else np.nan_to_num(each)) for each in body.versions]
        if margin.cells.shape == (1, 1):
            candidates += [np.nansum(each, keepdims=True) for each in before]
        slack = margin.rounding - margin.cells.rounding
        if margin.cells.is_pasted:
            slack = slack + margin.of(
                body.slack + body.cells.rounding * (body.slice == "prior" and np.ptp(body.expected) > 0)
            )
        if "×" in margin.name:
            candidates += [margin.weights * each for each in before if each.shape == margin.cells.shape]
        step = _compare(body.slice, margin.name, margin.cells, candidates, scaled=False, slack=slack)
        if margin.cells.shape != (1, 1) and (step.bad.any() or margin.cells.is_pasted):
            before.append(step.actual)
        yield step
