"""The rules that a line of results may follow, given the line of numbers beside it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, product

import numpy as np
import scipy

from fourslices.auditing.handmade.axes import Line
from fourslices.auditing.handmade.figures import best_scale, likelihood, shared_rounding
from fourslices.auditing.handmade.labels import DOWN, LEFT, UP, beside, says
from fourslices.auditing.handmade.panels import Panel
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.quantities import SIGNS, VARIABLES, Condition, Discrete, Quantity
from fourslices.auditing.handmade.views import SCENARIOS, View
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array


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


def rules_for(probes: Probes, view: View, series: Series) -> Iterator[Rule]:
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
            "" if statistic in ("probability", "count") else variable,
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
        yield rule(where(variables[0], "="), f"the sum of each {('row', 'column')[axis]}", panel)
        counts = view.steps.premises.read(calc)[[axis]]
        curve, typed = likelihood(keys[:, None], counts)[:, 0], calc.numbers(series.cells)[:, 0]
        scaled = curve * best_scale(typed, curve, shared_rounding(typed, np.isfinite(typed)))
        yield Rule("the group's likelihood", lambda places: scaled[places, None] * np.ones(SCENARIOS))
    variables = variables or (
        ["p"] if view.reader.groups == 1 else [*(() if view.curves else view.reader.differences), "t", "c"]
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


def called_for(probes: Probes, view: View, series: Series) -> Rule | None:
    """The rule that a line's place or its formulas call for, even if none of its cells follows it."""
    calc, cells = probes.inquiry.calc, series.cells
    rules = rules_for(probes, view, series)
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
        untitled = chain(*(rules_for(probes, view, replace(series, title=title)) for title in ("", "prior")))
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
