"""Topic 21's second half: the curves, what only they give, and draws from them."""

import numpy as np

from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Plot, Row
from fourslices.model.results.reading import Interval, PosteriorReading
from fourslices.model.solve import Solution
from fourslices.output.figures import show
from fourslices.output.handout.charts import dot_plot
from fourslices.output.handout.exhibits import figure, parts_of, texts_of
from fourslices.output.handout.numbers import percent, typeset
from fourslices.output.handout.printed import Printed
from fourslices.output.handout.readings import amount
from fourslices.output.handout.render.document import Beside, Chart, Listing, Passage, Text
from fourslices.study.group import key_of

_LARGEST_LIFT = 3
"""Beyond this ratio, a change in percent is harder to read than the ratio itself."""


def curves(printed: Printed, found: PosteriorReading) -> Passage:
    """The curves, and their figures beside the grid's."""
    study, rates, model, item = printed.study, printed.rates, printed.model, printed.item
    words = "Here each proportion may take any value."
    if study.prior.kind.family == "beta":
        shapes = " and ".join(
            f"beta({item(curve.a):.10g}, {item(curve.b):.10g}) for {group.label}"
            for curve, group in zip(model.prior.posteriors, study.groups.values(), strict=True)
        )
        opening = "If the null hypothesis is false, a" if study.prior_equal else "A"
        words += f" {opening} beta(a, b) prior becomes beta(a + successes, b + failures): {shapes}."
    methods = printed.read_off.figures, model.answer.exact
    rows = [["Probability of the claim", *(percent(item(each["probability"])) for each in methods)]]
    if not (found.interval or item(rates.line_is_null)):
        rows[0][-1] = "not given"
    estimated = {"estimate": f"Estimated {rates.estimated}"}
    if found.interval:
        estimated |= {"low": f"{100 * study.level:g}% interval: from", "high": "... to"}
    rows += [[label, *(amount(printed, each[name]) for each in methods)] for name, label in estimated.items()]
    source = "grid's figures" if item(model.answer.is_from_slices) else "curves' figures, which stand in"
    unit = rates.unit and f" Differences are in{rates.unit}."
    table = [Listing(("From the", "Grid", "Curves"), rows), Text(f"The conclusion gives the {source}.{unit}")]
    plots = parts_of([each for each in found.items if isinstance(each, Plot)], printed.values)
    return Passage("With no grid", [Text(words), Beside(plots, table)])


def lift(printed: Printed, ratio: Interval) -> Passage:
    study, ends = printed.study, list(map(printed.item, ratio))
    words = (
        f"From the curves, the {100 * study.level:g}% credible interval for "
        f"{' over '.join(group.label for group in study.groups.values())} is a ratio of "
        + " to ".join(typeset(show(end, "amount")) for end in ends)
    )
    if ends[1] <= _LARGEST_LIFT:
        words += f": a {'change in risk' if study.lower_is_better else 'lift'} of "
        words += " to ".join(show(end - 1, "rate") for end in ends)
    return Passage("The ratio", [Text(f"{words}.")])


def loss(printed: Printed, found: PosteriorReading) -> Passage:
    words = "The expected loss of a choice is the mean of how much better the other is, counting zero where it is not."
    return Passage("Expected loss", parts_of([words, Figures("Choice", ("Loss",), found.rows)], printed.values))


def bayes_factor(printed: Printed, found: PosteriorReading) -> Passage:
    words = (
        f"The Bayes factor for equality is {figure(printed.values, found.bayes_factor)}: the data multiply the odds "
        f"of the null hypothesis by that much. It depends heavily on the prior. {printed.item(printed.model.notes[0])}"
    )
    return Passage("The Bayes factor", [Text(words)])


def simulated(printed: Printed, exhibit: Exhibit) -> dict[str, Passage]:
    """The three parts that are made of the draws, by their names."""
    study, values = printed.study, printed.values
    estimates, grouped, plot, *_ = exhibit.items
    assert isinstance(estimates, Figures) and isinstance(grouped, Columns)
    claim, higher, *means = estimates.rows
    # Otherwise the claim's row would only repeat the next.
    rows = [claim, higher] if study.threshold or study.lower_is_better else [higher]
    dots = []
    for mean, (role, group) in zip(means, study.groups.items(), strict=True):
        rows.append(Row(f"Mean for {group.label}", mean.cells))
        dots.append([dot_plot(values[key_of(role, "draws")], f"Proportion for {group.label}")])
    table = parts_of([estimates._replace(rows=tuple(rows))], values)
    words = f"{study.draws:,} draws from the curves. The share of them in any range estimates its probability."
    bins = list(zip(*(texts_of(block, values) for block in grouped.blocks), strict=True))
    held = np.flatnonzero(values[grouped.blocks[-1]])
    counts = Listing([block.label for block in grouped.blocks], bins[held[0] : held[-1] + 1], ())
    pairs, gaps = (parts_of([plot], values), [dot_plot_of_the_answer(printed.solution)]) if study.control else ([], [])
    return {
        "simulation": Passage(exhibit.title, [Text(words), Beside(table, pairs)]),
        "dot-plot": Passage("The draws, as dots", [Beside(*dots)]),
        "counts": Passage(f"The draws of the {printed.rates.estimated}, grouped", [Beside([counts], gaps)]),
    }


def dot_plot_of_the_answer(solution: Solution) -> Chart:
    """The draws of the difference, or of the one rate."""
    study, _, values = solution
    label = " minus ".join(group.label for group in study.groups.values())
    return dot_plot(values["difference_draws" if study.control else "draws"], label)
