"""Gather a workbook's posteriors: its slices, its curves and its draws."""

from dataclasses import replace

from fourslices.auditing.handmade.count_checks import check_counts
from fourslices.auditing.handmade.count_search import CountSearch
from fourslices.auditing.handmade.counts import Counts
from fourslices.auditing.handmade.curves import (
    check_draws,
    count_changes,
    curve_prior,
    curve_view,
    draw_view,
    find_draws,
)
from fourslices.auditing.handmade.groups import Names, treatment_among
from fourslices.auditing.handmade.labels import LEFT, UP, beside
from fourslices.auditing.handmade.meanings import Reader
from fourslices.auditing.handmade.premises import Evidence, Given, Premises, treatment_of
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.steps import Steps
from fourslices.auditing.handmade.studies import SheetStudy
from fourslices.auditing.handmade.views import counts_something_bad, grid_view, joint_view, made_up, reader_for


def probes_for(evidence: Evidence, studies: list[Steps], given: Given) -> Probes:
    inquiry, probes = evidence.inquiry, Probes(evidence.inquiry)

    def reader(premises: Premises) -> Reader:
        lower_is_better = evidence.options.get("lower_is_better") in (True, "yes")
        counted = [at for counts in premises.counts if (at := counts.cells.get("successes"))]
        lower_is_better |= counts_something_bad([beside(inquiry.calc, at, way) for at in counted for way in (LEFT, UP)])
        return reader_for(
            inquiry,
            premises.names,
            len(premises.counts),
            is_treatment_known=premises.is_treatment_known,
            lower_is_better=lower_is_better,
        )

    changes = {at: numbers for seed, steps in enumerate(studies) for at, numbers in made_up(steps, inquiry.calc, seed)}
    probed = inquiry.calc.supposing(changes)
    views = [grid_view(steps, probed, reader(steps.premises)) for steps in studies]
    bases: list[tuple[Premises, SheetStudy | None]] = [(steps.premises, steps.study) for steps in studies]
    bases = bases or [(premises, None) for premises in _without_slices(evidence, given)]
    for view in views:
        # A panel that two studies share belongs to the first.
        view.sources.difference_update(*(earlier.sources for earlier in probes.changes))
        probes.changes[view] = changes
    if _are_two_groups(studies):
        both = _paired(
            evidence,
            [steps.premises.counts[0] for steps in studies],
            given,
            [" ".join(steps.study.last.titles) for steps in studies],
        )
        first, second = views if both.counts[0] is studies[0].premises.counts[0] else views[::-1]
        probes.changes[joint_view(first, second, reader(both))] = changes
        for view, variable in ((first, "t"), (second, "c")):
            view.reader = replace(view.reader, names=both.names, own=variable)
        bases = [(both, None)]

    counts = count_changes(inquiry.calc, [premises for premises, _ in bases])
    curves = [
        curve_view(
            curve_prior(inquiry, premises, study, evidence.options), inquiry.calc.supposing(counts), reader(premises)
        )
        for premises, study in bases
    ]
    for view in curves:
        probes.changes[view] = counts
    if curves and (columns := find_draws(inquiry.calc)):
        source = next((view for view in reversed(curves) if columns[0][0] in probes.below(view)), curves[-1])
        if ordered := check_draws(inquiry, source, columns, counts):
            view, draws = draw_view(ordered, inquiry.calc, source.reader)
            probes.changes[view] = draws
            inquiry.checked.append(f"{len(ordered[0]):,} draws from each beta posterior")
    return probes


def _are_two_groups(studies: list[Steps]) -> bool:
    """Two lists, with counts of their own, of which neither follows from the other."""
    lists = [steps for steps in studies if len(steps.premises.counts) == 1 and not steps.study.earlier]
    return len(lists) == len(studies) == 2 and lists[0].premises.counts[0].cells != lists[1].premises.counts[0].cells


def _without_slices(evidence: Evidence, given: Given) -> list[Premises]:
    """Curves and draws need only the counts."""
    inquiry, calc = evidence.inquiry, evidence.inquiry.calc
    if not calc.betas:
        return []
    groups = CountSearch(calc, None, set(), evidence.spare).best(len(given) or 2, list(map(list, given)), set())
    groups = groups or [Counts(fixed=pair) for pair in given]
    if not groups:
        return []
    premises = _paired(evidence, groups, given, ["", ""]) if len(groups) == 2 else Premises(groups)
    for counts, wanted in zip(premises.counts, given if len(given) == len(groups) else [None, None], strict=False):
        check_counts(inquiry, counts, wanted, groups)
    return [premises]


def _paired(evidence: Evidence, groups: list[Counts], given: Given, titles: list[str]) -> Premises:
    treatment = treatment_of(evidence.inquiry.calc, groups, given if len(given) == 2 else [])
    treatment = treatment_among(*titles) if treatment is None else treatment
    numbered = ({"@2"}, {"@1"}) if treatment else ({"@1"}, {"@2"})
    groups = groups[::-1] if treatment else groups
    names = Names.of(groups[0].name, groups[1].name).with_roles(set(groups[0].name) & set(groups[1].name))
    return Premises(groups, 0, names.also(*numbered), treatment is not None)
