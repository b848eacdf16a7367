"""Lines of results beside a line of numbers: margins, a table of differences, cumulative probabilities, a curve."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, product

import numpy as np
import scipy

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Content
from fourslices.auditing.handmade.axes import Line, axis_number, ordered_lines, plain_numbers
from fourslices.auditing.handmade.figures import best_scale, likelihood, own_rounding, shared_rounding
from fourslices.auditing.handmade.inquiry import Suspect, reference
from fourslices.auditing.handmade.labels import DOWN, LEFT, RIGHT, UP, beside, has_number, moved, says, text_at, walk
from fourslices.auditing.handmade.mending import formulas_for, suspects, variants
from fourslices.auditing.handmade.panels import Panel, place
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.quantities import SIGNS, VARIABLES, Condition, Discrete, Quantity
from fourslices.auditing.handmade.views import SCENARIOS, View
from fourslices.formula.expression import Array
from fourslices.xlsx.read import Address

_SAMPLE = 7


@dataclass(frozen=True)
class Rule:
    """What a line may hold. `values` gives a row of scenarios for each of the places asked for."""

    words: str
    values: Callable[[Array], Array]
    quantity: Callable[[int], Quantity] | None = None
    panel: Panel | None = None


@dataclass(frozen=True)
class Series:
    cells: list[Address]
    keys: Line
    title: str


def check_series(probes: Probes, panels: list[Panel]) -> None:
    """Whatever follows no known rule is left for the results that are read from it."""
    inquiry = probes.inquiry
    order = {at: place for place, at in enumerate(inquiry.calc.reads)}
    _beside_models(probes, panels)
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
                probes, view, series, _rules(probes, view, series), partial(_called_for, probes, view, series)
            ):
                break


def _find_series(probes: Probes, grids: set[Address]) -> Iterator[Series]:
    calc = probes.inquiry.calc
    studies = [view.steps.study for view in probes.changes if view.steps]
    slices = {at for study in studies for panel in study.panels for at in panel.cells}
    inputs = calc.precedents(slices)
    below = probes.all_read() | calc.betas.keys() - inputs
    numbers = {
        at: value
        for at, value in plain_numbers(calc).items()
        if at not in below and at not in slices and at not in calc.random and at not in grids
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


def _rules(probes: Probes, view: View, series: Series) -> Iterator[Rule]:
    """The first is the one that its place or its title calls for, if there is one."""
    keys, calc = series.keys.values, probes.inquiry.calc
    keys = (
        keys / 100 if (proportions := series.keys.as_proportions()) and proportions.values.max() < keys.max() else keys
    )

    def rule(make: Callable[[float], Quantity], words: str, panel: Panel | None = None) -> Rule:
        source = view.totals[panel] if panel else view
        return Rule(
            words,
            lambda places: np.array([source.of(make(key)) for key in keys[places]]),
            lambda at: make(keys[at]),
            panel,
        )

    def where(
        variable: str, sign: str, statistic: str = "probability", slice: str = "posterior"
    ) -> Callable[[float], Quantity]:
        return lambda key: Quantity(
            statistic,
            variable * (statistic not in ("probability", "count")),
            (Condition(variable, sign, key),),
            slice=slice,
        )

    above = beside(calc, series.keys.cells[0], UP if series.keys.direction == DOWN else LEFT)
    variables = view.reader.variables_in(series.title) or view.reader.variables_in(above)
    own = [
        (panel, axis)
        for panel in view.totals
        for axis, cells in enumerate(panel.axes)
        if series.keys.cells[0] in cells and panel.is_grid
    ]
    if view.steps and own:
        panel, axis = own[0]
        variables = ["tc"[view.steps.premises.order.index(axis)]]
        yield rule(where(variables[0], "="), "the sum of its line of the slice", panel)
        counts = view.steps.premises.read(calc)[[axis]]
        curve, typed = likelihood(keys[:, None], counts)[:, 0], calc.numbers(series.cells)[:, 0]
        scaled = curve * best_scale(typed, curve, shared_rounding(typed, np.isfinite(typed)))
        yield Rule("the group's likelihood", lambda places: scaled[places, None] * np.ones(SCENARIOS))
    variables = variables or (
        ["p"] if view.reader.groups == 1 else [*view.reader.differences * (not view.curves), "t", "c"]
    )
    signs = _stated_signs(view, series.title)
    for variable, sign in product(
        variables,
        signs
        or (["<=", ">=", "<", ">"] if says("cum|cdf|running", series.title) else list(SIGNS)[2:5] + list(SIGNS)[:2]),
    ):
        yield rule(
            where(variable, sign), f"the probability that {VARIABLES[variable][0]} is {SIGNS[sign]} the value beside it"
        )
    if not signs:
        yield from _rarer_rules(
            view,
            "prior" if says("prior", series.title) and not says("post", series.title) else "posterior",
            variables,
            keys,
            rule,
            where,
        )


def _stated_signs(view: View, title: str) -> set[str]:
    """How a title such as P(d >= x) holds its variable against the values beside it."""
    marker = 0.123456
    return {
        each.sign
        for meaning in view.reader.meanings(title, (marker,))
        for each in meaning.conditions
        if each.bound == marker
    }


def _rarer_rules(
    view: View,
    name: str,
    variables: list[str],
    keys: Array,
    rule: Callable[..., Rule],
    where: Callable[..., Callable[[float], Quantity]],
) -> Iterator[Rule]:
    step = np.median(np.diff(keys))
    for variable in variables:
        whose = VARIABLES[variable][0]
        for statistic in ("mean", "mean square", "variance", "density"):
            yield rule(
                where(variable, "=", statistic, slice=name), f"this value's part in the {name} {statistic} of {whose}"
            )
        for sign in ("=", "<="):
            yield rule(where(variable, sign, slice=name), f"the {name} probability of this value of {whose}")
            yield rule(where(variable, sign, "count"), f"the count for this value of {whose}")
        for share in (
            (lambda key: key, lambda key: (1 - key) / 2, lambda key: (1 + key) / 2)
            if keys.min() > 0 and keys.max() < 1
            else ()
        ):
            yield rule(
                lambda key, v=variable, share=share: Quantity("quantile", v, share=share(key)), f"a quantile of {whose}"
            )
        for statistic, start, signs in product(("probability", "count"), (0, -1, -0.5), ((">=", "<"), (">", "<="))):
            yield rule(
                lambda key, v=variable, statistic=statistic, start=start, signs=signs: Quantity(
                    statistic,
                    "",
                    tuple(Condition(v, sign, key + (start + end) * step) for end, sign in enumerate(signs)),
                ),
                f"the {statistic} of this bin of {whose}",
            )
    posterior = view.distributions["posterior"]
    if isinstance(posterior, Discrete) and keys.min() == 0 and np.array_equal(np.sort(keys), np.arange(len(keys))):
        for p in (posterior.t, posterior.c):
            chances = (
                scipy.special.binom(keys.max(), keys)[:, None]
                * p[:, 0] ** keys[:, None]
                * (1 - p[:, 0]) ** (keys.max() - keys[:, None])
            )
            yield Rule(
                "the predictive probability of so many successes",
                (chances @ posterior.weights).__getitem__,
            )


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
    rules = [Rule(words, values.__getitem__) for words, values in known.items()]
    is_reversed = (
        bool(named)
        and "-" in named[0]
        and np.allclose(probes.values(view, cells), -rules[0].values(np.arange(len(cells))))
    )
    series = Series(cells, Line([], np.zeros(0)), title)
    return _check(probes, view, series, rules, lambda: rules[0] if is_reversed and len(named) == 1 else None)


def _beside_models(probes: Probes, panels: list[Panel]) -> None:
    calc = probes.inquiry.calc
    for panel in (each for each in panels if len(each.axes) == 2):
        for view in probes.views_of(panel.cells[len(panel.cells) // 2]):
            posterior = view.distributions["posterior"]
            if isinstance(posterior, Discrete) and len(posterior.t) == len(panel.cells) and not view.is_drawn:
                turns = [np.arange(len(panel.cells)), np.lexsort(panel.models.T)][: 1 if view.steps else 2]
                title = next(iter(panel.titles), "")
                if any(
                    _check_models(probes, view, [panel.cells[at] for at in order], title, posterior) for order in turns
                ):
                    break
    for view in probes.changes:
        if isinstance(posterior := view.distributions["posterior"], Discrete) and view.draws:
            first = view.draws[0][0]
            for at in walk(calc, first, RIGHT, 1):
                cells = [moved(each, RIGHT, at[2] - first[2]) for each in view.draws[0]]
                if 2 * len(probes.below(view).intersection(cells)) > len(cells):
                    _check_models(probes, view, cells, beside(calc, at, UP), posterior)


def _called_for(probes: Probes, view: View, series: Series) -> Rule | None:
    """The rule that a line's place or its formulas call for, even if none of its cells follows it."""
    calc, cells = probes.inquiry.calc, series.cells
    rules = _rules(probes, view, series)
    if cells[-1] not in calc.formulas:
        return None
    if view.curves and calc.betas.keys() >= set(cells) and says("densit|pdf|curve|posterior", series.title):
        is_density = all(calc.formulas[at].upper().endswith(("FALSE)", "FALSE())", ",0)")) for at in cells)
        densities = [rule for rule in rules if rule.quantity and rule.quantity(0).statistic == "density"]
        return densities[0] if is_density and len(densities) == 1 else None
    if any(
        cells[at - 1] in calc.read_by([cells[at]]) or cells[at] in calc.read_by([cells[at - 1]])
        for at in (2, -2)[: 2 * (len(cells) > 3)]
    ):
        ends = np.array([0, 1]) if cells[-2] in calc.read_by(cells[-1:]) else np.array([-1, -2])
        running = (
            rule
            for rule in rules
            if rule.quantity and rule.quantity(0).conditions[:1] and rule.quantity(0).conditions[0].sign in ("<=", ">=")
        )
        return next(
            (rule for rule in running if probes.agrees(view, [cells[ends[0]]], rule.values(ends[:1])).all()), None
        )
    first = next(rules)
    if not first.panel and (view.reader.variables_in(series.title) or _stated_signs(view, series.title)):
        # It follows a rule, but not the one in its title.
        untitled = chain(*(_rules(probes, view, replace(series, title=title)) for title in ("", "prior")))
        everywhere = np.arange(len(cells))
        if cells[0] not in probes.identified and any(
            probes.agrees(view, cells, rule.values(everywhere)).all()
            for rule in untitled
            if rule.quantity and rule.quantity(0).statistic == "probability"
        ):
            return first
    if first.panel and (not series.title or says("total|sum|margin", series.title)):
        return first if calc.read_by(cells) <= set(first.panel.cells) else None
    reads = (
        [area for area in calc.reads.get(at, ()) if min(area[3:]) > 1 or max(area[3:]) >= len(cells)]
        for at in (cells[0], cells[-1])
    )
    has_lost_anchor = any(
        one != other and one[3:] == other[3:] and min(one[3:]) > 1 for one, other in zip(*reads, strict=False)
    )
    return first if has_lost_anchor and not first.panel else None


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
    is_live = not (view.steps and view.steps.study.last.is_pasted)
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
    inquiry.checked += [f"{place(cells)}, {best.words}"] * is_new
    probes.series += [cells] * bool(series.keys.cells)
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
        if not (view.steps and view.steps.study.last.is_pasted and cells[0] not in calc.formulas):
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
