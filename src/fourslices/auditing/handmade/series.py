"""Lines of results beside a line of numbers: margins, a table of differences, cumulative probabilities, a curve."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Content
from fourslices.auditing.handmade.axes import Line, axis_number, ordered_lines, plain_numbers
from fourslices.auditing.handmade.figures import own_rounding, shared_rounding
from fourslices.auditing.handmade.inquiry import Suspect, reference
from fourslices.auditing.handmade.labels import DOWN, LEFT, RIGHT, UP, beside, has_number, moved, text_at, walk
from fourslices.auditing.handmade.mending import formulas_for, suspects, variants
from fourslices.auditing.handmade.panels import Panel, place
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.quantities import SIGNS, VARIABLES, Condition, Discrete
from fourslices.auditing.handmade.rules import Rule, Series, called_for, rules_for
from fourslices.auditing.handmade.views import SCENARIOS, View
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

_SAMPLE = 7


def check_series(probes: Probes, panels: list[Panel]) -> None:
    """Whatever follows no known rule is left for the results that are read from it."""
    inquiry = probes.inquiry
    order = {at: place for place, at in enumerate(inquiry.calc.reads)}
    _beside_models(probes, [panel for panel in panels if len(panel.axes) == 2])
    _beside_draws(probes)
    found = _find_series(probes, {at for panel in panels if panel.is_grid for at in panel.cells})
    for series in sorted(found, key=lambda each: (order.get(each.cells[len(each.cells) // 2], -1), -len(each.cells))):
        inquiry.calc.check_time()
        series = replace(
            series, keys=Line(series.keys.cells, np.array([axis_number(inquiry.calc, at) for at in series.keys.cells]))
        )
        middle = series.cells[len(series.cells) // 2]
        is_typed = middle not in inquiry.calc.formulas
        is_settled = any(not set(cells).isdisjoint((*series.cells, *series.keys.cells)) for cells in probes.series)
        for view in (
            probes.views_of(middle) if not is_settled and not (is_typed and middle in inquiry.accounted) else ()
        ):
            if (view.steps or not is_typed) and _check(
                probes, view, series, rules_for(probes, view, series), partial(called_for, probes, view, series)
            ):
                break
    lists = [panel for panel in panels if len(panel.axes) == 1 and probes.is_read(panel.cells[0])]
    _beside_models(probes, [panel for panel in lists if panel.cells[0] not in probes.identified])


def _find_series(probes: Probes, grids: set[Address]) -> Iterator[Series]:
    calc = probes.inquiry.calc
    studies = [view.steps.study for view in probes.changes if view.steps]
    slices, inputs = {at for study in studies for panel in study.panels for at in panel.cells}, probes.inputs
    draws = {at for view in probes.changes for cells in view.draws for at in cells} | calc.random
    below = (probes.all_read() | calc.betas.keys() - inputs) - draws
    numbers = {
        at: value
        for at, value in plain_numbers(calc).items()
        if at not in below and at not in slices and at not in draws and at not in grids
    }
    lines = ordered_lines(calc, numbers)
    axes = {at for study in studies for panel in study.panels for axis in panel.axes for at in axis}
    for keys in sorted(lines, key=lambda line: line.cells[0] not in axes):
        found: dict[Address, list[Address]] = {}
        for start, way in product(
            keys.cells[len(keys.cells) // 2 - 1 :][:2], (keys.across, (-keys.across[0], -keys.across[1]))
        ):
            for at in walk(calc, start, way, 2):
                if at in axes or text_at(calc, at) or (at in slices and way != keys.across):
                    break
                if at not in slices and at not in grids:
                    cells = [(at[0], key[1] + at[1] - start[1], key[2] + at[2] - start[2]) for key in keys.cells]
                    found[cells[0]] = cells
        for cells in found.values():
            is_typed = len(cells) > 2 and all(
                has_number(calc, at) and at not in calc.formulas and at not in inputs for at in cells
            )
            is_typed = is_typed and (keys.cells[0] in axes or not calc.readers(cells))
            if slices.isdisjoint(cells) and (2 * len(below.intersection(cells)) > len(cells) or is_typed):
                yield Series(cells, keys, beside(calc, cells[0], UP if keys.direction == DOWN else LEFT))


def _check_models(probes: Probes, view: View, cells: list[Address], title: str, models: Discrete) -> bool:
    """Cells that are no slice, but have a model or a draw each: a part of the posterior, say, or each difference."""
    t, c = models.t, models.c
    named = view.reader.variables_in(title)
    events = [each.conditions for each in view.reader.meanings(title) if each.statistic == "probability"]
    factors = {
        VARIABLES[name][0]: VARIABLES[name][1](t, c) for name in named or [*view.reader.differences, "t", "c", "t/c"]
    }
    for event in events or [(Condition("t-c", sign, 0),) for sign in SIGNS]:
        factors[f"1 where {' and '.join(map(str, event))}"] = np.all([each.holds(t, c) for each in event], axis=0)
    known = {words: values * np.ones(SCENARIOS) for words, values in factors.items()}
    known |= {f"the posterior times {words}": values * models.weights for words, values in factors.items()}
    for source, each in ({"the posterior": models} | {str(panel): each for panel, each in view.totals.items()}).items():
        known |= {f"a copy of {source}": each.weights, f"the percentage of {source}": 100 * each.weights}
    if isinstance(prior := view.distributions.get("prior"), Discrete):
        known["the posterior over the prior"] = models.weights / prior.weights
    rules = [Rule(words, values.__getitem__) for words, values in known.items()]
    is_reversed = (
        bool(named)
        and "-" in named[0]
        and np.allclose(probes.values(view, cells), -rules[0].values(np.arange(len(cells))))
    )
    series = Series(cells, Line([], np.zeros(0)), title)
    if not named and not events and len({probes.inquiry.calc.patterns.get(at) for at in cells}) == 1:
        # One formula under a title that claims nothing may follow a rule of its own, which is near to one of these.
        everywhere = np.arange(len(cells))
        rules = [each for each in rules if probes.agrees(view, cells, each.values(everywhere), None).all()]
    return _check(probes, view, series, rules, lambda: rules[0] if is_reversed and len(named) == 1 else None)


def _beside_models(probes: Probes, panels: list[Panel]) -> None:
    for panel in panels:
        for view in probes.views_of(panel.cells[len(panel.cells) // 2]):
            posterior = view.distributions["posterior"]
            if isinstance(posterior, Discrete) and len(posterior.t) == len(panel.cells) and not view.draws:
                turns = [np.arange(len(panel.cells)), np.lexsort(panel.models.T)][: 1 if view.steps else 2]
                title = next(iter(panel.titles), "")
                if any(
                    _check_models(probes, view, [panel.cells[at] for at in order], title, posterior) for order in turns
                ):
                    break


def _beside_draws(probes: Probes) -> None:
    calc = probes.inquiry.calc
    for view in probes.changes:
        if isinstance(posterior := view.distributions["posterior"], Discrete) and view.draws:
            first = view.draws[0][0]
            for at in walk(calc, first, RIGHT, 1):
                cells = [moved(each, RIGHT, at[2] - first[2]) for each in view.draws[0]]
                if 2 * len(probes.below(view).intersection(cells)) > len(cells):
                    _check_models(probes, view, cells, beside(calc, at, UP), posterior)


def _check(
    probes: Probes, view: View, series: Series, rules: Iterable[Rule], otherwise: Callable[[], Rule | None]
) -> bool:
    """Whether the line was settled, by a rule that most of its cells follow or else by `otherwise`."""
    inquiry, cells = probes.inquiry, series.cells
    values = probes.values(view, cells)
    is_typed = np.array([at not in inquiry.calc.formulas for at in cells])
    is_pasted = 2 * is_typed.sum() > len(cells)
    rounding = (
        np.fmax(shared_rounding(values[:, 0], is_typed), own_rounding(values[:, 0], 3)) * is_typed
        if is_pasted
        else np.zeros(len(cells))
    )
    shown = np.flatnonzero(abs(values[:, 0 if is_pasted else 2]) > rounding)
    sample = (
        np.unique(shown[np.linspace(0, len(shown) - 1, _SAMPLE).astype(int)]) if len(shown) > is_pasted else shown[:0]
    )

    def agrees(rule: Rule, places: Array, calc: Calculation | None = None) -> Array:
        chosen, expected = [cells[at] for at in places], rule.values(places)
        is_blank = np.array([[(calc or inquiry.calc).value(at) == ""] for at in chosen]) & (expected[:, :1] == 0)
        close = probes.agrees(view, chosen, expected, calc, rounding[places])
        return np.asarray(close | is_blank | (~np.isfinite(expected[:, :1]) & np.isfinite(expected).any()))

    everywhere = np.arange(len(cells))
    best, score = None, 0.5
    for rule in rules if len(sample) else ():
        if agrees(rule, sample).all(1).mean() > 0.5 and (share := agrees(rule, everywhere).all(1).mean()) > score:
            best, score = rule, share
        if score == 1:
            break
    if (best := best or otherwise()) is None:
        return False
    right = agrees(best, everywhere)
    is_live = not view.is_pasted
    is_zero = (best.values(everywhere) == 0).all(1) if is_typed.any() else False
    faulty = ~right.all(1) | (is_typed & is_live & ~is_zero & (not is_pasted or bool(best.quantity)))
    if faulty.any():
        _blame(
            probes,
            view,
            series,
            best,
            faulty,
            not right[:, 0].all(),
            lambda calc: bool(agrees(best, everywhere, calc).all()),
        )
    is_new = cells[0] not in probes.identified
    probes.identified.update(cells)
    if series.keys.cells or not inquiry.calc.readers(cells[:1]):
        inquiry.accounted.update(cells, inquiry.calc.precedents(cells, inquiry.accounted), series.keys.cells)
    if is_new:
        inquiry.checked.append(f"{place(cells)}, {best.words}")
    if series.keys.cells:
        probes.series.append(cells)
    first = best.quantity(0) if best.quantity else None
    if first and first.statistic == "probability" and [each.sign for each in first.conditions] == ["<="]:
        probes.cumulative[first.conditions[0].variable] = series.keys.cells, cells
    return True


def _blame(
    probes: Probes,
    view: View,
    series: Series,
    rule: Rule,
    faulty: Array,
    is_wrong: bool,
    mends: Callable[[Calculation], bool],
) -> None:
    inquiry, calc = probes.inquiry, probes.inquiry.calc
    cells = [series.cells[at] for at in np.flatnonzero(faulty)]
    keys, place = series.keys, int(faulty.argmax())
    if len(cells) == 1 and len(keys.cells) > 5 and 0 < place < len(keys.cells) - 1:
        even = np.linspace(keys.values[0], keys.values[-1], len(keys.cells)).round(9)
        if np.flatnonzero(abs(keys.values - even) > 1e-9).tolist() == [place]:
            inquiry.report(
                True,
                [keys.cells[place]],
                "This value is out of step with the rest.",
                {keys.cells[place]: float(even[place])},
                kind="axis",
            )
            return
    # In a running total, the rest follow from the first that is wrong.
    causes = [at for at in cells if calc.read_by([at]).isdisjoint(cells)] or cells
    words = f"This is not {rule.words}." if is_wrong else f"This is {rule.words} now, but will not follow a change."
    meant = rule.quantity(int(faulty.argmax())) if rule.quantity else None
    good = [at for at in series.cells if at not in cells and at in calc.formulas and at not in calc.arrays]

    def ways() -> Iterator[Suspect]:
        if not (view.is_pasted and cells[0] not in calc.formulas):
            yield from (
                Suspect(inquiry.filled_from(source, causes), words)
                for source in good[:: 1 + len(good) // 3] + good[-1:]
            )
            yield from suspects(probes, view, cells, meant)
            yield from (
                Suspect(edits, words) for edits in _written_out(probes, view, series, rule, inquiry.with_arrays(cells))
            )
            for formula in variants(probes, view, cells[0], meant):
                yield Suspect(inquiry.filled_from(cells[0], series.cells, formula), words)
        if cells[0] not in calc.formulas:
            right = rule.values(np.flatnonzero(faulty))[:, 1].tolist()
            yield Suspect(dict(zip(cells, right, strict=True)), words)

    cause = inquiry.first_that(ways(), mends)
    inquiry.report(
        is_wrong, list(cause.edits) if cause else causes, cause.words if cause else words, cause.edits if cause else {}
    )


def _written_out(
    probes: Probes, view: View, series: Series, rule: Rule, cells: list[Address]
) -> Iterator[dict[Address, Content]]:
    if rule.quantity is None:
        return
    places = {at: place for place, at in enumerate(series.cells)}
    each_cell = [
        formulas_for(
            probes, view, rule.quantity(places[at]), at, reference(series.keys.cells[places[at]], at[0]), rule.panel
        )
        for at in cells
    ]
    for formulas in zip(*each_cell, strict=False):
        yield dict(zip(cells, formulas, strict=True))
