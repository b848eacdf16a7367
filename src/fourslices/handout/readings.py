"""What the chapter reads from the posterior slice: the means, a subset, the null hypothesis and the difference."""

import numpy as np

from fourslices.formula.expression import Values
from fourslices.formula.functions import fixed
from fourslices.handout.charts import chart_of, heat_map
from fourslices.handout.slices import Side, Slices
from fourslices.model.cells import SUBSET
from fourslices.pages.document import Beside, Listing, Part, Section, Text
from fourslices.report import excerpt, plots, tables
from fourslices.report.figures import show


def means(slices: Slices) -> Section:
    values = slices.values

    def terms(side: Side, role: str, axis: str) -> tuple[Part, ...]:
        sums, products = values[f"posterior_{axis}_sums"], values[f"{role}_mean_terms"]
        decimals = max(6, *(len(label) for label in side.labels))
        rows = [
            (label, fixed(sums.flat[at], 6), fixed(products.flat[at], decimals))
            for at, label in zip(side.places, side.labels, strict=True)
        ]
        if others := np.delete(np.arange(sums.size), side.places).tolist():
            rows.append(("All others", fixed(sums.flat[others].sum(), 6), fixed(products.flat[others].sum(), decimals)))
        mean = fixed(values.item(f"grid_{role}_mean"), decimals)
        return (
            Text(f"The mean for {side.group.label} is {mean}.", "worked"),
            Listing(("Value", f"{axis.title()} sum", "Value × sum"), (*rows, ("Total", fixed(1, 6), mean)), ()),
        )

    return Section(
        "The two means",
        (
            Text("Multiply each value of a proportion by its sum in the posterior's margin, and add up the terms."),
            Beside(terms(slices.down, "treatment", "row"), terms(slices.across, "control", "column")),
        ),
    )


def subset(slices: Slices) -> Section:
    """The study's own subset, or else the control's most probable value."""
    study, values = slices.solution.study, slices.values
    ends = study.subset
    if ends == (0, 1, 0, 1):
        likeliest = float(values["control_grid"].flat[values["posterior_column_sums"].argmax()])
        ends = (0, 1, likeliest, likeliest)
    chance = Values(values.blocks, {**values.given, **dict(zip(SUBSET, ends, strict=True))}).item("subset_probability")
    ranges = [
        f"the proportion for {group.label} is "
        + (show(low, "axis") if low == high else f"from {show(low, 'axis')} to {show(high, 'axis')}")
        for group, (low, high) in zip(study.groups.values(), (ends[:2], ends[2:]), strict=True)
        if (low, high) != (0, 1)
    ]
    return Section(
        "Reading the posterior",
        (
            Text("The probability of any set of models is the sum of their cells in the posterior."),
            Text(f"The cells in which {' and '.join(ranges)} add up to {percent(chance)}.", "worked"),
        ),
    )


def null_hypothesis(slices: Slices) -> Section:
    study, values = slices.solution.study, slices.values
    t, c = values["treatment_grid"], values["control_grid"]
    cases = {"higher": t > c, "equal (the null hypothesis)": t == c, "lower": t < c}
    rows = tuple(
        (
            words.capitalize(),
            f"{cells.sum():,}",
            *(percent(slices.whole[name][cells].sum()) for name in ("prior", "posterior")),
        )
        for words, cells in cases.items()
    )
    step = "The diagonal's share depends on the grid: the finer its step, the less the diagonal gets."
    return Section(
        "The null hypothesis",
        (
            Text(
                "The null hypothesis says that the two proportions are equal, so its models are the diagonal. "
                f"Above the diagonal {study.treatment.label} is higher than {study.control.label}, and below it lower."
            ),
            Listing((f"{study.treatment.label} is", "Models", "Prior", "Posterior"), rows),
            Text("" if study.prior_equal or study.prior_table else step, "note"),
        ),
    )


def difference(slices: Slices) -> Section:
    study, values = slices.solution.study, slices.values
    rows, note = excerpt.difference_rows(values, 21)
    table = Listing(tuple(values.blocks[key].label for key in tables.DIFFERENCE), tuple(rows), ())
    return Section(
        "The difference",
        (
            Text(f"The difference is {study.treatment.label} minus {study.control.label}. {note}"),
            Beside((table,), (heat_map(values), chart_of(plots.GRID_DIFFERENCE, values))),
        ),
    )


def percent(chance: float) -> str:
    """A sum of cells, which is never rounded to 0% or 100%."""
    gap = min(chance, 1 - chance)
    if chance == 0:
        return "0%"
    if gap < 1e-6:
        return "under 0.0001%" if chance < 0.5 else "over 99.9999%"
    return fixed(100 * chance, 1 if gap >= 0.001 else 4) + "%"
