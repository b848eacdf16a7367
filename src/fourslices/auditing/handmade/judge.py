"""Audit a hand-built spreadsheet: the counts, then each step, then all that is read from the posterior."""

import warnings

import numpy as np

from fourslices.auditing.calculation import Calculation, TooMuchWork
from fourslices.auditing.findings import Audit, Expected, TrueResults, manual_calculation, plural
from fourslices.auditing.handmade.count_labels import labelled_counts
from fourslices.auditing.handmade.inquiry import Inquiry, with_figures
from fourslices.auditing.handmade.panels import find_panels, place
from fourslices.auditing.handmade.premises import Evidence, counts_read
from fourslices.auditing.handmade.priors import PRIOR_OPTIONS
from fourslices.auditing.handmade.quantities import Condition, Quantity
from fourslices.auditing.handmade.results import Results
from fourslices.auditing.handmade.scenarios import probes_for
from fourslices.auditing.handmade.series import check_series
from fourslices.auditing.handmade.slices import check_studies
from fourslices.auditing.handmade.stored import check_errors, check_stored, mended_values
from fourslices.auditing.handmade.studies import Flow, find_studies
from fourslices.auditing.handmade.views import View
from fourslices.errors import InputError
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.study import spelling
from fourslices.study.options import Options

_MOST_LISTED = 12
_OPTIONS = {"treatment", "control", "counts", "level", "above", "lower_is_better", *PRIOR_OPTIONS}


def audit_handmade(book: Spreadsheet, expected: Expected) -> Audit:
    grids = {"treatment_grid", "control_grid"} if "prior_table" in expected.options else set()
    for key in sorted(expected.options.keys() - _OPTIONS - grids):
        raise InputError(
            f"--{key.replace('_', '-')} has no use for {book.path}, which was built by hand: leave it out."
        )
    audit = Audit(str(book.path))
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            calc = Calculation(book)
            inquiry = Inquiry(calc, calc, audit.findings, audit.checked, audit.not_checked)
            _audit(inquiry, audit, expected)
            audit.findings = sorted(with_figures(inquiry), key=lambda finding: finding.severity == "note")
            audit.mended_values = mended_values(inquiry) if audit.faults else {}
    except TooMuchWork as reason:
        audit.not_checked.append(f"the rest of the file, because {reason}")
    audit.not_checked = list(dict.fromkeys(audit.not_checked))
    if len(audit.not_checked) > _MOST_LISTED:
        audit.not_checked[_MOST_LISTED:] = [f"and {len(audit.not_checked) - _MOST_LISTED} more"]
    return audit


def _audit(inquiry: Inquiry, audit: Audit, expected: Expected) -> None:
    calc = inquiry.calc
    flow = Flow(calc, find_panels(calc))
    studies = find_studies(flow)
    taken = {
        at
        for panel in flow.panels
        for cells in (panel.cells, *panel.axes)
        for at in cells
        if any(panel in study.panels for study in studies)
    }
    read = {at for study in studies for at in counts_read(flow, study)}
    evidence = Evidence(inquiry, flow, expected.options, labelled_counts(calc, taken) - calc.precedents(read) - read)
    checked = check_studies(evidence, studies, expected.given_counts)
    probes = probes_for(evidence, checked, expected.given_counts)
    if not studies and not probes.changes and all(len(panel.cells) < 3 for panel in flow.panels):
        raise InputError(
            f"{calc.book.path} has no likelihood, product or posterior that could be found. "
            "A slice is a table of numbers, with a proportion beside each row or above each column."
        )
    products = {at for panel in flow.panels if flow.is_titled(panel) == "product" for at in panel.cells}
    results = Results(probes, products - taken)
    for _ in range(2):
        before = inquiry.calc
        check_series(probes, [panel for panel in flow.panels if inquiry.accounted.isdisjoint(panel.cells)])
        results.check()
        # Once a working is mended, more may be understood.
        if inquiry.calc is before:
            break
    check_errors(inquiry)
    check_stored(inquiry)
    results.leave_the_rest()

    if unproven := sorted(inquiry.calc.unproven & (probes.inputs | probes.all_read() | probes.sources)):
        audit.not_checked.insert(
            0, f"{plural(len(unproven), 'formula')} that could not be worked out, such as {place(unproven[:1])}"
        )
    views = [view for view in probes.changes if view.steps and "posterior" in view.steps.study.slices]
    views = views or [view for view in probes.changes if view.curves and not studies and calc.betas]
    if not views and not (audit.not_checked and any("posterior" in study.slices for study in studies)):
        audit.not_checked.insert(0, "the posterior, which was not found")
    for panel in flow.panels:
        if (
            flow.is_titled(panel)
            and inquiry.accounted.isdisjoint(panel.cells)
            and probes.inputs.isdisjoint(panel.cells)
        ):
            inquiry.leave(panel.cells, f"which is called a {flow.is_titled(panel)} but has no place in the calculation")
    audit.findings += manual_calculation(calc.book) if calc.formulas else []
    audit.results = [_true_results(view, expected.options) for view in views]
    for view in views[:1] or list(probes.changes)[:1]:
        premises = view.steps.premises if view.steps else view.curves.premises if view.curves else None
        audit.inputs = premises.inputs(inquiry.calc) if premises else {}
    audit.slices = [panel.area for study in studies for panel in study.slices.values()]


def _true_results(view: View, options: Options) -> TrueResults:
    level = Expected(options).level
    signs = {"higher": ">", "equal": "=", "lower": "<"}
    if view.reader.groups == 1:
        wanted = {
            "mean": Quantity("mean", "p"),
            "p_above": Quantity(
                "probability", "", (Condition("p", ">", spelling.number("above", str(options.get("above", 0.5)))),)
            ),
        }
    else:
        wanted = {
            f"p_{name}": Quantity("probability", "", (Condition("t-c", sign, 0),)) for name, sign in signs.items()
        }
        wanted |= {"treatment_mean": Quantity("mean", "t"), "control_mean": Quantity("mean", "c")}
    variable = "p" if view.reader.groups == 1 else "t-c"
    wanted |= {
        f"interval_{end}": Quantity("quantile", variable, share=(1 + side * level) / 2)
        for end, side in (("low", -1), ("high", 1))
    }
    values = {
        f"{'grid' if view.steps else 'continuous'}_{key}": round(float(view.of(each)[1]), 12) + 0
        for key, each in wanted.items()
    }
    if view.curves and view.reader.groups == 2:
        values = {key: value for key, value in values.items() if key.endswith("mean")}
    where = "the beta curves"
    if view.steps:
        panel, premises = view.steps.study.last, view.steps.premises
        counts = " against ".join(
            f"{s:g}/{s + f:g}" for s, f in premises.read(view.steps.inquiry.calc)[premises.order, :, 0]
        )
        where = f"{panel}, for {counts}"
        if view.reader.groups == 2:
            way = (
                ("down the rows", "across the columns")[premises.treatment_axis]
                if panel.is_grid
                else f"in {place(panel.axes[premises.treatment_axis])}"
            )
            where += f", with the treatment {way}"
    return TrueResults(where, {"level": level} | {key: value for key, value in values.items() if np.isfinite(value)})
