"""The formulas that a study's slices should have, in the sheet's own references."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Content
from fourslices.auditing.handmade.figures import mismatch
from fourslices.auditing.handmade.inquiry import Suspect, anchored, reference
from fourslices.auditing.handmade.panels import Panel, around
from fourslices.auditing.handmade.premises import Premises
from fourslices.auditing.handmade.studies import SheetStudy, is_one_groups, whole_of
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

_SAFE_EXPONENT = -600
"""A power whose logarithm is lower may underflow, which some programs show as an error."""


@dataclass
class Formulas:
    study: SheetStudy
    premises: Premises
    models: Array

    def of(
        self, name: str, panel: Panel, cells: Iterable[Address], terms: Array | None = None
    ) -> dict[Address, Content]:
        """`terms` picks some of the likelihood's factors: for each axis, that of the successes and of the failures."""
        places = {at: place for place, at in enumerate(panel.cells)}
        write = _Writer(self, panel, terms)
        return {at: "=" + getattr(write, name)(places[at]) for at in cells if at in places}

    def parts(self, panel: Panel) -> Iterator[Array]:
        """The sets of the likelihood's factors that a working may hold, the largest first."""
        axes = len(panel.axes)
        varying = [
            axis
            for axis in range(axes)
            if len(set(zip(panel.cells, panel.axes[axis], strict=True))) == len(set(panel.cells))
        ]
        if len(varying) == 2 and not is_one_groups(panel):
            yield np.ones((2, 2))
        for factors in ((1, 1), (1, 0), (0, 1)):
            for axis in varying:
                yield np.outer(np.arange(axes) == axis, factors)

    def totals(self, calc: Calculation, panel: Panel, helpers: set[Address], shared: set[Address]) -> Iterator[Suspect]:
        """Among the helpers, the panel's sums that are not right. `shared` are those that a whole slice reads."""
        step = next((name for name, each in self.study.slices.items() if each is panel), "")
        for side, words in ((1, "row"), (2, "column")) if panel.is_grid else ():
            lines: dict[object, list[Address]] = {}
            for at in panel.cells:
                lines.setdefault(at[side], []).append(at)
            sums = {at: lines[at[side]] for at in helpers if at[0] == panel.area.sheet and at[side] in lines}
            wrong = {
                at: f"=SUM({around(cells).cells()})"
                for at, cells in sums.items()
                if at not in calc.formulas
                or not set(cells) <= calc.read_by([at])
                or mismatch(calc.numbers([at]), calc.numbers(cells).sum()).any()
            }
            if len(sums) > 2:
                yield Suspect(wrong, f"This is not the sum of its {words}.", step)
        for at in sorted(
            shared | helpers & calc.precedents(shared, set(panel.cells)), key=lambda at: (at in shared, at)
        )[-4:]:
            read = sorted(calc.read_by([at]))
            if (
                len(read) > 2
                and set(read).isdisjoint(panel.cells)
                and at == _after(around(read))
                and _after(panel.area) != at
                and len(read) == len(panel.cells)
            ):
                continue  # It is another panel's total.
            total = f"=SUM({anchored(panel.cells, at[0]).replace('$', '')})"
            missing = sorted(set(panel.cells) - calc.precedents([at]))
            short = (
                f" It leaves out {around(missing).cells()}."
                if 0 < len(missing) < len(panel.cells) and len(missing) == np.prod(around(missing)[3:])
                else ""
            )
            yield Suspect({at: total}, f"This is not the total of {panel}.{short}", step)


def _after(area: Area) -> Address:
    """Where its own total would be."""
    return area.sheet, area.last_row + (area.rows > 1), area.last_column + (area.columns > 1)


class _Writer:
    """Each slice's method gives the formula for one model."""

    def __init__(self, formulas: Formulas, panel: Panel, terms: Array | None) -> None:
        self.study, self.premises, self.models = formulas.study, formulas.premises, formulas.models
        self.panel, self.home = panel, panel.area.sheet
        self.terms = np.ones((len(panel.axes), 2)) if terms is None else terms
        self.is_down = [around(axis).columns == 1 for axis in panel.axes]
        counts = self.premises.read(panel.calc)[..., 0]
        inner = self.models.clip(1e-3, 1 - 1e-3)
        is_safe = (
            counts.min() > 0 and (np.log(inner) @ counts[:, 0] + np.log1p(-inner) @ counts[:, 1]).min() > _SAFE_EXPONENT
        )
        self.is_binomial = panel.uses("BINOM") or not is_safe
        self.has_ways = panel.uses("COMBIN")
        product = self.study.slices.get("product")
        self.total = self._total(product) if product and not product.is_log else ""

    def likelihood(self, model: int) -> str:
        factors = []
        for axis, (counts, terms) in enumerate(zip(self.premises.counts, self.terms, strict=True)):
            p = self._proportion(axis, model)
            successes, failures, trials = (
                counts.formula(kind, self.home) for kind in ("successes", "failures", "trials")
            )
            log = "LN" if self.panel.base == np.e else "LOG10"
            if self.panel.is_log:
                both = f"{successes}*{log}({p})", f"{failures}*{log}(1-{p})"
            elif self.is_binomial and terms.all():
                both = f"BINOMDIST({successes},{trials},{p},FALSE)", ""
            else:
                ways = f"COMBIN({trials},{successes})*" if self.has_ways and terms.all() else ""
                both = f"{ways}{p}^{successes}", f"(1-{p})^{failures}"
            factors += [factor for factor, is_used in zip(both, terms, strict=True) if is_used and factor]
        if not self.panel.is_log:
            return "*".join(factors)
        return f"IFERROR({'+'.join(factors)},-1E+99)" if (self.models % 1 == 0).any() else "+".join(factors)

    def product(self, model: int) -> str:
        factors = [self._cell(each, model) for each in (*self.study.priors, *self.study.likelihoods)]
        if not self.study.priors and self.premises.prior is not None and np.ptp(self.premises.prior):
            factors.append(f"{self.premises.prior[model]:.15g}")
        return ("+" if self.panel.is_log else "*").join(
            factors if self.study.likelihoods else [*factors, self.likelihood(model)]
        )

    def posterior(self, model: int) -> str:
        scale = "100*" if whole_of(self.panel) == 100 else ""
        if product := self.study.slices.get("product"):
            total = self.total or f"SUMPRODUCT({self._whole(product)})"
            return f"{scale}{self._cell(product, model)}/{total}"
        if likelihood := self.study.slices.get("likelihood"):
            ranges = ",".join(self._whole(each) for each in (*self.study.priors, likelihood))
            return f"{scale}{self.product(model)}/SUMPRODUCT({ranges})"
        axes = [anchored(axis, self.home) for axis in self.panel.axes]
        terms = [self._whole(prior) for prior in self.study.priors] + [
            f"{p}^{counts.formula('successes', self.home)}*(1-{p})^{counts.formula('failures', self.home)}"
            for p, counts in zip(axes, self.premises.counts, strict=True)
        ]
        self.is_binomial = self.has_ways = False
        return f"{scale}{self.product(model)}/SUMPRODUCT({'*'.join(terms)})"

    def _proportion(self, axis: int, model: int) -> str:
        at, value = self.panel.axes[axis][model], self.models[model, axis]
        shown = self.panel.calc.number(at)
        cell = reference(at, self.home, *(("$", "") if self.is_down[axis] else ("", "$")))
        if np.isnan(shown):
            return f"{value:.12g}"
        return f"({cell}/100)" if self.panel.calc.number(self.panel.axes[axis][-1]) > 1.5 else cell

    def _cell(self, panel: Panel, model: int) -> str:
        cell = reference(panel.cells[model], self.home)
        if panel.is_log == self.panel.is_log:
            return cell
        return self._undone(panel, cell) if panel.is_log else f"LN({cell})"

    def _whole(self, panel: Panel) -> str:
        cells = anchored(panel.cells, self.home)
        return self._undone(panel, cells) if panel.is_log else cells

    def _undone(self, panel: Panel, cells: str) -> str:
        return f"{'EXP' if panel.base == np.e else '10^'}({cells}-MAX({anchored(panel.cells, self.home)}))"

    def _total(self, product: Panel) -> str:
        """The sheet's own total, if it has one."""
        calc, cells = product.calc, set(product.cells)
        for at in sorted(calc.readers(product.cells[:1]) - set(self.panel.cells)):
            if calc.read_by([at]) == cells and np.isclose(calc.number(at), np.nansum(product.values), 1e-12, 0):
                return reference(at, self.home, "$", "$")
        return f"SUM({anchored(product.cells, self.home)})"
