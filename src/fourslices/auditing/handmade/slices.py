"""Check each study's inputs and slices, in order."""

import re

import numpy as np

from fourslices.auditing.handmade.axis_check import check_axes
from fourslices.auditing.handmade.count_checks import leave_unused
from fourslices.auditing.handmade.figures import agreement, best_scale, fitted_counts, likelihood, mismatch
from fourslices.auditing.handmade.groups import are_turned
from fourslices.auditing.handmade.inquiry import Inquiry, reference
from fourslices.auditing.handmade.labels import plain, says
from fourslices.auditing.handmade.panels import Panel
from fourslices.auditing.handmade.premises import Evidence, Given, Premises, counts_read
from fourslices.auditing.handmade.priors import check_prior, hidden_prior, stated_prior
from fourslices.auditing.handmade.steps import Steps
from fourslices.auditing.handmade.studies import Flow, SheetStudy, is_flat, whole_of
from fourslices.errors import InputError
from fourslices.formula.expression import Array

_IN_TURN = r"after\b|updat|batch|sequen|so far|cumulative data|previous|yesterday|becomes"


def check_studies(evidence: Evidence, studies: list[SheetStudy], given: Given) -> list[Steps]:
    inquiry = evidence.inquiry
    done: list[Steps] = []
    shares = _shared_out(evidence, studies, given)
    for study in studies:
        inquiry.calc.check_time()
        if are_turned(inquiry.calc, study.panels):
            inquiry.leave(study.last.cells, "whose slices do not all have the same group down the rows")
            inquiry.accounted.update(
                at for panel in study.panels for cells in (panel.cells, *panel.axes) for at in cells
            )
            continue
        models = check_axes(inquiry, study)
        premises = evidence.premises(study, shares.get(study, []))
        if premises is None:
            options = "--counts" if len(study.last.axes) == 1 else "--treatment and --control"
            inquiry.leave(study.last.cells, f"whose counts cannot be told from its numbers: give them with {options}")
            continue
        _in_turn(evidence, study, done, premises)
        if study.earlier is None and (len(studies) == 1 or study in shares):
            premises.prior = _stated(evidence, study, premises, models)
        if not study.priors and premises.prior is None:
            premises.prior = _unshown(evidence, study, premises, models)
            shown = [each for other in studies for each in other.priors if each.fits(study.last) and not is_flat(each)]
            inquiry.not_checked += [f"whether {study.last} should use the prior at {each}" for each in shown[:1]]
        steps = Steps(inquiry, evidence.flow, study, premises, models)
        check_slices(steps)
        done.append(steps)
        inquiry.checked += [f"the {name} at {panel}" for name, panel in study.slices.items()]
    if done:
        leave_unused(inquiry, [counts for steps in done for counts in steps.premises.counts], evidence.spare)
    return done


def check_slices(steps: Steps) -> None:
    inquiry, study, flow = steps.inquiry, steps.study, steps.flow
    for prior in study.priors:
        if prior.cells[0] in inquiry.accounted:
            continue
        expected = steps.premises.prior if len(study.priors) == 1 else None
        if study.earlier and prior.fits(study.earlier.last):
            _check_carried(inquiry, prior, study.earlier)
            continue
        sources = [each for each in flow.parents[prior] if each in study.workings]
        if expected is None and len(sources) == 1 and agreement(prior.shown, sources[0].shown, prior.slack) > 0.7:
            check_prior(inquiry, sources[0], None, is_weights=True)
            expected = sources[0].read(inquiry.calc)[:, 0]
        check_prior(
            inquiry, prior, expected, is_weights=len(study.priors) > 1 or says("weight", " ".join(prior.titles[:1]))
        )
        if prior.is_pasted and np.ptp(prior.values) == 0 and abs(prior.values.sum() - 1) < prior.rounding.sum():
            steps.exact[prior] = np.full(len(prior.cells), 1 / len(prior.cells))
    _check_typed_helpers(inquiry, flow, study)
    steps.check()


def _check_carried(inquiry: Inquiry, prior: Panel, earlier: SheetStudy) -> None:
    """A prior that is the last study's posterior."""
    posterior = earlier.last
    values, expected = (each.read(inquiry.calc)[:, 0] for each in (prior, posterior))
    is_cut_off = not prior.is_pasted and inquiry.calc.precedents(prior.typical).isdisjoint(
        earlier.slices.get("product", posterior).cells
    )
    if (
        is_cut_off
        or agreement(values, expected, prior.slack) < 1
        or not (prior.is_pasted or prior.has_formula.all())
        or np.isnan(values).any()
    ):
        share = values / np.nansum(values) - expected / expected.sum()
        bad = (
            ~np.isclose(values, expected, 1e-8, 0) | ~prior.has_formula
            if not prior.is_pasted
            else ~(abs(share) <= prior.slack)
        )
        edits = {
            at: "=" + reference(source, at[0])
            for at, source, is_bad in zip(prior.cells, posterior.cells, bad, strict=True)
            if is_bad
        }
        if edits:
            inquiry.report(
                not np.allclose(values, expected),
                list(edits),
                f"This is not the posterior at {posterior}.",
                edits,
                "prior",
            )
    inquiry.accounted.update(prior.cells)


def _check_typed_helpers(inquiry: Inquiry, flow: Flow, study: SheetStudy) -> None:
    """A value typed in a run of formulas that make the prior."""
    calc = inquiry.calc
    helpers = (
        calc.precedents([at for prior in study.priors for at in prior.cells], inquiry.accounted) - inquiry.accounted
    )
    for suspect in list(
        inquiry.odd_cells(
            at for at in helpers if at not in calc.formulas and len(calc.readers([at])) < len(study.last.cells) / 2
        )
    )[:3]:
        (at,) = suspect.edits
        if calc.edited(suspect.edits).number(at) >= 0:
            inquiry.report(
                calc.edited(suspect.edits).number(at) != calc.number(at), [at], suspect.words, suspect.edits, "prior"
            )


def _shared_out(evidence: Evidence, studies: list[SheetStudy], given: Given) -> dict[SheetStudy, Given]:
    """The counts that were given are those of the study that is nearest to them, or of several studies between them."""
    if not given or not studies:
        return {}
    fits = {
        study: fitted_counts(study.data_slice.models, study.data_slice.shown, study.data_slice.slack)
        for study in studies
    }

    def distance(study: SheetStudy, counts: Given) -> float:
        fit = fits[study]
        return 1e18 if fit is None else min(abs(each - counts).sum() for each in (fit, fit[::-1]))

    alike = [study for study in studies if len(study.last.axes) == len(given)]
    if not alike and len(given) == 2:
        nearest = {min(studies, key=lambda study: distance(study, [counts])): [counts] for counts in given}
        if len(nearest) == 2:
            return nearest
    if not alike:
        evidence.inquiry.not_checked.append("the counts that were given, since the sheet has another number of groups")
        return {}
    pooled = sum(fit for study in alike if (fit := fits[study]) is not None)
    if len(alike) > 1 and alike[-1].earlier and any(np.array_equal(pooled, each) for each in (given, given[::-1])):
        return {}
    return {min(alike, key=lambda study: distance(study, given)): given}


def _in_turn(evidence: Evidence, study: SheetStudy, done: list[Steps], premises: Premises) -> None:
    """A prior that the sheet calls the last posterior must be that."""
    before = [steps for steps in done if steps.study.last.fits(study.last)]
    if not before or study.earlier or len(study.priors) != 1:
        return
    last, (prior,) = before[-1], study.priors
    has_new_data = not np.array_equal(last.premises.read(evidence.inquiry.calc), premises.read(evidence.inquiry.calc))
    is_shared = any(
        prior in steps.study.priors or set(steps.study.priors) & evidence.flow.parents[prior] for steps in before
    )
    if not is_shared or prior.cells[0] not in evidence.inquiry.accounted:
        is_called_so = any(says("post|previous|yesterday", title) and says("prior", title) for title in prior.titles)
        if is_called_so or (prior.is_pasted and agreement(prior.shown, last.study.last.shown, prior.slack) > 0.8):
            study.earlier = last.study
            return
    pooled = counts_read(evidence.flow, last.study) & evidence.inquiry.calc.precedents(study.data_slice.typical)
    if is_shared and has_new_data and not pooled and any(says(_IN_TURN, text) for text in evidence.inquiry.texts):
        study.earlier = last.study
        if prior.cells[0] in evidence.inquiry.accounted:
            study.priors = [last.study.last]
            study.slices["prior"] = last.study.last
    elif is_shared and has_new_data and not pooled and _names_times(evidence.inquiry):
        evidence.inquiry.not_checked.append(f"whether {prior} should be the posterior at {last.study.last}")


def _names_times(inquiry: Inquiry) -> bool:
    texts = " ".join(map(plain, (*inquiry.calc.book.sheets, *inquiry.texts)))
    return len(set(re.findall(r"\b(?:day|week|month|round|wave|phase|stage|look) ?\d+", texts))) > 1


def _stated(evidence: Evidence, study: SheetStudy, premises: Premises, models: Array) -> Array | None:
    try:
        return stated_prior(models[:, premises.order], evidence.options)
    except InputError as error:
        evidence.inquiry.not_checked.append(f"the prior that was given, since it does not fit {study.last} ({error})")
        return None


def _unshown(evidence: Evidence, study: SheetStudy, premises: Premises, models: Array) -> Array | None:
    """The prior of a study that shows none: the one inside its formulas, or else a usual one."""
    inquiry = evidence.inquiry
    name = next((name for name in ("product", "posterior") if name in study.slices), None)
    if name is None:
        return None
    panel, curve = study.slices[name], likelihood(models, premises.read(inquiry.calc))[:, 0]

    def misses(prior: Array) -> float:
        """A prior that is not flat must explain at least two more cells."""
        expected = prior * curve / (prior * curve).sum()
        scale = best_scale(panel.shown, expected, panel.slack) if name == "product" else whole_of(panel) or 1
        return float(mismatch(panel.shown, scale * expected, panel.slack).sum() + 1.5 * bool(np.ptp(prior)))

    prior = min(hidden_prior(panel, {}), key=misses)
    if agreement(panel.shown, prior * curve, panel.slack) < 0.5:
        known = inquiry.accounted | {at for each in study.panels for at in each.cells}
        has_inputs = bool(inquiry.calc.precedents(panel.typical, known) - known - inquiry.calc.formulas.keys())
        if has_inputs or panel.uses("IF(") or (panel.is_pasted and "likelihood" in study.slices):
            inquiry.not_checked.append(f"the prior that {panel} implies, which is neither flat nor shown")
            return np.asarray(np.nan_to_num(panel.shown / curve))
    equal = prior[np.ptp(models, axis=1) < 1e-9].sum()
    which = f"a testing prior with probability {equal:g} of equality" if np.ptp(prior) else "a flat prior"
    inquiry.note("prior-assumed", panel.cells, f"No prior was found or given, so {which} was assumed.")
    return prior
