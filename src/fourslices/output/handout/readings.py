"""What the chapters read from the posterior slice: the means, a subset, the null hypothesis and the difference."""

import numpy as np

from fourslices.formula.expression import Values
from fourslices.formula.functions import fixed
from fourslices.model.solve import Solution
from fourslices.output import views
from fourslices.output.figures import figures, show
from fourslices.output.handout.charts import chart_of, heat_map
from fourslices.output.handout.exhibits import parts_of
from fourslices.output.handout.printed import Printed
from fourslices.output.handout.render.document import Beside, Listing, Part, Section, Text
from fourslices.study.spec import WHOLE_GRID


def means(printed: Printed) -> Section:
    model, values = printed.solution.model, printed.solution.values
    headings = ("Row sum", "Column sum") if len(printed.sides) == 2 else ("Posterior",)
    columns: list[tuple[Part, ...]] = []
    for side, heading, margin, mean in zip(
        printed.sides, headings, model.slices.posterior.sums, model.read_off.means, strict=True
    ):
        sums, terms, decimals = values[margin].ravel(), values[mean.terms].ravel(), min(max(6, len(side.labels[0])), 12)
        groups = {side.label(place): [place] for place in side.places}
        if others := np.delete(np.arange(sums.size), side.places).tolist():
            groups["All others"] = others
        rows = [(label, fixed(sums[at].sum(), 6), fixed(terms[at].sum(), decimals)) for label, at in groups.items()]
        total = fixed(values.item(mean.value), decimals)
        table = Listing(("Value", heading, mean.terms.label), (*rows, ("Total", fixed(1, 6), total)), ())
        columns.append((Text(f"The mean for {side.group.label} is {total}.", "worked"), table))
    how = Text("Multiply each value of a proportion by its posterior probability, and add up the terms.")
    return Section("The two means" if len(columns) == 2 else "The mean", (how, Beside(*columns)))


def subset(solution: Solution) -> Section:
    rule = Text("The probability of any set of models is the sum of their cells in the posterior.")
    readings = _subset(solution) if solution.study.control else _probable_set(solution)
    return Section("Reading the posterior", (rule, *(Text(each, "worked") for each in readings)))


def _subset(solution: Solution) -> list[str]:
    """The study's own subset, or else the control's most probable value."""
    study, model, values = solution.study, solution.model, solution.values
    ends, box = study.subset, model.read_off.subset
    assert box is not None
    if ends == WHOLE_GRID:
        likeliest = float(values[model.axes.values[1]].flat[values[model.slices.posterior.sums[1]].argmax()])
        ends = (0, 1, likeliest, likeliest)
    keys = [end.key for each in box.ranges for end in (each.low, each.high)]
    chance = Values(values.blocks, {**values.given, **dict(zip(keys, ends, strict=True))}).item(box.probability)
    ranges = [
        f"the proportion for {group.label} is "
        + (show(low, "axis") if low == high else f"from {show(low, 'axis')} to {show(high, 'axis')}")
        for group, (low, high) in zip(study.groups.values(), (ends[:2], ends[2:]), strict=True)
        if (low, high) != (0, 1)
    ]
    return [f"The cells in which {' and '.join(ranges)} add up to {percent(chance)}."]


def _probable_set(solution: Solution) -> list[str]:
    study, read_off, values = solution.study, solution.model.read_off, solution.values
    assert read_off.probable is not None
    inside = [text for (text,) in figures(values, read_off.probable.values) if text]
    members = ", ".join(inside) if len(inside) <= 12 else f"{len(inside)} values, from {inside[0]} to {inside[-1]}"
    return [
        f"The values above {study.treatment.above:.10g} add up to {percent(values.item(read_off.reading.p_higher))}.",
        f"Taking the most probable values until they reach {show(study.level, 'level')} gives {members}. "
        f"They add up to {percent(values.item(read_off.probable.content))}.",
    ]


def null_hypothesis(solution: Solution) -> Section:
    study, model, values = solution.study, solution.model, solution.values
    first = values[model.axes.values[0]]
    if study.control:
        other = values[model.axes.values[1]]
        words = (
            "The null hypothesis says that the two proportions are equal, so its models are the diagonal. "
            f"Above the diagonal {study.treatment.label} is higher than {study.control.label}, and below it lower."
        )
    else:
        other = np.asarray(study.treatment.above)
        words = f"The null hypothesis says that the proportion is {other:.10g}."
    reading, prior = model.read_off.reading, values[model.slices.prior.cells]
    assert reading.p_equal is not None
    cases = (
        ("Higher", first > other, reading.p_higher),
        ("Equal (the null hypothesis)", first == other, reading.p_equal),
        ("Lower", first < other, reading.p_lower),
    )
    rows = tuple(
        (name, f"{cells.sum():,}", percent(prior[cells].sum()), percent(values.item(posterior)))
        for name, cells, posterior in cases
    )
    step = "The null hypothesis's share depends on the grid: the finer its step, the less that share is."
    return Section(
        "The null hypothesis",
        (
            Text(words),
            Listing((f"{study.treatment.label} is", "Models", "Prior", "Posterior"), rows),
            Text("" if study.prior_equal or study.prior_table else step, "note"),
        ),
    )


def difference(solution: Solution) -> Section:
    model, values = solution.model, solution.values
    table, charts = (
        parts_of([views.difference_table(model)], values),
        (heat_map(solution), chart_of(model.chart, values)),
    )
    return Section("The difference", (Text(views.DIFFERENCE), Beside(table, charts)))


def prior_and_posterior(solution: Solution) -> Section:
    plots = views.prior_and_posterior(solution.model), solution.model.chart
    return Section("Before and after the data", parts_of(plots, solution.values))


def percent(chance: float) -> str:
    """A sum of cells, which is never rounded to 0% or 100%."""
    gap = min(chance, 1 - chance)
    if chance == 0:
        return "0%"
    if gap < 1e-6:
        return "under 0.0001%" if chance < 0.5 else "over 99.9999%"
    return fixed(100 * chance, 1 if gap >= 0.001 else 4) + "%"
