"""Audit a hand-built spreadsheet: check each step, then change the inputs and check again."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from fourslices.auditing.findings import MOST_TRACED, Audit, Expected, Finding, consequence, manual_calculation, plural
from fourslices.auditing.handmade.count_cells import CountCells
from fourslices.auditing.handmade.describe import findings_of, traced_to_helper
from fourslices.auditing.handmade.exponents import Counts
from fourslices.auditing.handmade.live import Live
from fourslices.auditing.handmade.margins import find_margins, group_likelihoods
from fourslices.auditing.handmade.premises import Premises, given_counts, premises_of
from fourslices.auditing.handmade.roles import Slices, assign
from fourslices.auditing.handmade.steps import Layout, Step, check_steps
from fourslices.auditing.handmade.tables import Table, find_tables
from fourslices.errors import InputError
from fourslices.formula.expression import Array
from fourslices.model.slices import SLICES
from fourslices.xlsx.read import Spreadsheet
from fourslices.xlsx.sheet import Area

_MOST_GRIDS = 6


def audit_handmade(book: Spreadsheet, expected: Expected) -> tuple[Audit, list[Area]]:
    """The audit, and where the slices are."""
    with np.errstate(all="ignore"):
        live = Live(book)
        tables = find_tables(live)
        grids = [grid for grid, _ in Counter(table.grid for table in tables).most_common(_MOST_GRIDS)]
        slices = max(
            (assign([each for each in tables if each.grid == grid], given_counts(expected)) for grid in grids),
            key=len,
            default={},
        )
        if not slices:
            raise InputError(
                f"{book.path} has no likelihood, product or posterior that could be "
                "found. A slice is a table of numbers, "
                "with three or more evenly spaced proportions down its side and along its top."
            )
        audit = Judge(live, slices, tables, premises_of(live, slices, tables, expected)).audit()
    for at, cell in live.formulas.items():
        if not cell.value:
            book.sheets[at[0]][at[1]][at[2]] = cell._replace(value=live.values[at])
    return audit, [table.body.area() for table in slices.values()]


@dataclass
class Judge:
    live: Live
    slices: Slices
    tables: list[Table]
    premises: Premises

    def __post_init__(self) -> None:
        margins = {name: find_margins(name, self.slices, self.tables) for name in self.slices}
        groups = group_likelihoods(self.slices["likelihood"]) if "likelihood" in self.slices else None
        self.layout = Layout(self.slices, margins, groups)
        self.printed = all(table.body.is_pasted for name, table in self.slices.items() if name != "prior")

    def audit(self) -> Audit:
        premises = self.premises
        audit = Audit(str(self.live.book.path), premises.inputs, list(premises.findings))
        steps = list(check_steps(self.layout, premises.counts, premises.prior))
        involved = {at for step in steps for at in step.cells.addresses}
        unproven = self.live.unproven and self.live.unproven & (involved | self.live.precedents(involved))
        probes = [None] * len(steps) if self.printed or unproven else self._probe(premises.cells)
        self._withhold(steps, audit)
        helpers, traced = [table for table in self.tables if table not in self.slices.values()], 0
        for step, probe in zip(steps, probes, strict=True):
            # A pasted likelihood with no counts on the sheet is an input, like a typed prior.
            printed = self.printed or (step.slice == "likelihood" and step.cells.is_pasted and not premises.cells)
            for finding, patch in findings_of(step, probe, self.layout, printed=printed):
                if finding.severity == "wrong" and (traced := traced + 1) <= MOST_TRACED:
                    finding = replace(finding, message=finding.message + self._consequence(step, patch))
                cells = [step.cells.addresses[at] for at in np.flatnonzero(patch)]
                audit.findings.append(traced_to_helper(finding, cells, helpers))
        audit.findings += self._calculation(involved)
        audit.findings.sort(key=lambda finding: finding.severity == "note")

        for name, table in self.slices.items():
            extras = [step.name for step in steps if step.slice == name and step.name not in (name, "axis")]
            audit.checked.append(
                f"the {name} at {table.body.sheet}!{table.body.area().cells()}"
                + f" ({', '.join(dict.fromkeys(extras))})" * bool(extras)
            )
        if self.printed:
            audit.not_checked.append("formulas: the slices hold values, which were judged at their own precision")
        elif unproven:
            sheet, row, column = min(unproven)
            audit.not_checked.append(
                f"how the formulas follow a change: {plural(len(unproven), 'formula')} could not be "
                f"evaluated, such as {sheet}!{Area(sheet, row, column).cells()}"
            )
        else:
            audit.checked.append(f"the formulas again, with {'other counts and ' * bool(premises.cells)}a sloped prior")
            audit.not_checked += ["how the formulas follow the counts, which are not in cells of their own"] * (
                not premises.cells
            )
        audit.not_checked += [f"the {name}, which was not found" for name in SLICES if name not in self.slices]
        others = [table.body.area() for table in helpers]
        audit.not_checked += [f"the table at {area.sheet}!{area.cells()}" for area in others[:5]]
        return audit

    def _probe(self, cells: CountCells | None) -> list[Step | None]:
        """A flat prior hides a forgotten one, and any counts hide a pasted value, so both are changed."""
        counts, prior = self.premises.counts, self.premises.prior
        changes = {}
        if cells:
            counts = Counts(*(count + more for count, more in zip(counts, (1, 2, 3, 1), strict=True)))
            changes = cells.holding(counts)
        if "prior" in self.slices:
            body, prior = self.slices["prior"].body, None
            slope = np.sqrt(2 + np.arange(len(body.addresses)))
            changes |= dict(
                zip(body.addresses, (slope * (np.nansum(body.values) or 1) / slope.sum()).tolist(), strict=True)
            )
        with self.live.supposing(changes):
            return [
                None if step.name in ("axis", "prior") else step for step in check_steps(self.layout, counts, prior)
            ]

    def _withhold(self, steps: list[Step], audit: Audit) -> None:
        """With no prior to see, products that are all out of proportion to the likelihood may still be right."""
        if "prior" not in self.slices and "likelihood" in self.slices and not self.premises.prior_is_known:
            step = next((step for step in steps if step.name in ("product", "posterior")), None)
            if step and step.cells.is_pasted and step.bad.sum() > 0.5 * (step.expected > step.cells.rounding).sum():
                step.bad[:] = False
                audit.not_checked.append(
                    f"the {step.name} against the likelihood: it implies a prior that is neither flat nor shown"
                )

    def _consequence(self, step: Step, patch: Array) -> str:
        fixes = {
            at: value
            for at, value, faulty in zip(
                step.cells.addresses, step.expected.ravel().tolist(), patch.ravel(), strict=True
            )
            if faulty and np.isfinite(value)
        }
        before, now = self.live.values, self._p_higher()
        with self.live.supposing(fixes):
            after, right = self.live.values, self._p_higher()
        following = sum(_changed(value, after[at]) for at, value in before.items() if at not in fixes)
        return consequence(following, "P(higher)" * bool(np.isfinite(right)), now, right)

    def _p_higher(self) -> float:
        if (table := self.slices.get("posterior")) is None:
            return np.nan
        lead = (table.p - table.q) * (1 if self.premises.rows_are_treatment else -1)
        return float(table.body.read()[lead > 1e-9].sum())

    def _calculation(self, involved: set[tuple[str, int, int]]) -> list[Finding]:
        findings = []
        if stale := [at for at in self.live.stale if at in involved]:
            all_stale = set(self.live.stale)
            at = next((at for at in stale if all_stale.isdisjoint(self.live.reads([at]))), stale[0])
            message = (
                f"The file shows {self.live.book.cell(*at)} here, but the formula gives "
                f"{self.live.value(at):.6g}: recalculate it. In all, {plural(len(stale), 'cell')} went stale."
            )
            findings.append(Finding("wrong", "stale-value", Area(*at), message))
        return findings + manual_calculation(self.live.book) * (not self.printed)


def _changed(before: object, after: object) -> bool:
    if isinstance(before, float) and isinstance(after, float):
        return abs(before - after) > 1e-12 * abs(after)
    return before != after
