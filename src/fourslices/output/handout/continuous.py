"""Topic 21's second half: the curves, what only they give, and draws from them."""

from dataclasses import replace

from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Plot
from fourslices.model.results.reading import Interval, PosteriorReading
from fourslices.model.solve import Solution
from fourslices.output.figures import show
from fourslices.output.handout.charts import dot_plot
from fourslices.output.handout.exhibits import figure, parts_of, texts_of
from fourslices.output.handout.numbers import percent, typeset
from fourslices.output.handout.readings import amount
from fourslices.output.handout.render.document import Beside, Chart, Listing, Passage, Text
from fourslices.study.group import key_of

_LARGEST_LIFT = 3
"""Beyond this ratio, a change in percent is harder to read than the ratio itself."""


def curves(solution: Solution, found: PosteriorReading) -> Passage:
    """The curves, and their figures beside the grid's."""
    study, model, values = solution.study, solution.model, solution.values
    title, words = "With no grid", "Here each proportion may take any value."
    if study.prior.kind.family == "beta":
        shapes = " and ".join(
            f"beta({values.item(curve.a):.10g}, {values.item(curve.b):.10g}) for {group.label}"
            for curve, group in zip(model.prior.posteriors, study.groups.values(), strict=True)
        )
        opening = "If the null hypothesis is false, a" if study.prior.kind.tests_equality else "A"
        words += f" {opening} beta(a, b) prior becomes beta(a + successes, b + failures): {shapes}."
    methods = model.read_off.figures, model.answer.exact or {}
    rows = [["Probability of the claim", *(percent(values.item(each["probability"])) for each in methods)]]
    if not (found.interval or values.item(model.rates.line_is_null)):
        rows[0][-1] = "not given"
    estimated = {"estimate": f"Estimated {model.rates.estimated}"}
    if found.interval:
        estimated |= {"low": f"{100 * study.level:g}% interval: from", "high": "... to"}
    rows += [
        [label, *(amount(solution, values.item(each[name])) for each in methods)] for name, label in estimated.items()
    ]
    source = "grid's figures" if values.item(model.answer.is_from_slices) else "curves' figures, which stand in"
    unit = model.rates.unit and f" Differences are in{model.rates.unit}."
    table = [Listing(("From the", "Grid", "Curves"), rows), Text(f"The conclusion gives the {source}.{unit}")]
    plots = parts_of([item for item in found.items if isinstance(item, Plot)], values)
    return Passage(title, [Text(words), Beside(plots, table)])


def lift(solution: Solution, ratio: Interval) -> Passage:
    study, ends = solution.study, [solution.values.item(end) for end in (ratio.low, ratio.high)]
    words = (
        f"From the curves, the {100 * study.level:g}% credible interval for "
        f"{' over '.join(group.label for group in study.groups.values())} is a ratio of "
        + " to ".join(typeset(show(end, "amount")) for end in ends)
    )
    if ends[1] <= _LARGEST_LIFT:
        words += f": a {'change in risk' if study.lower_is_better else 'lift'} of "
        words += " to ".join(show(end - 1, "rate") for end in ends)
    return Passage("The ratio", [Text(f"{words}.")])


def loss(solution: Solution, found: PosteriorReading) -> Passage:
    words = "The expected loss of a choice is the mean of how much better the other is, counting zero where it is not."
    return Passage("Expected loss", parts_of([words, Figures("Choice", ("Loss",), found.rows)], solution.values))


def bayes_factor(solution: Solution, found: PosteriorReading) -> Passage:
    values = solution.values
    words = (
        f"The Bayes factor for equality is {figure(values, found.bayes_factor)}: the data multiply the odds "
        f"of the null hypothesis by that much. It depends heavily on the prior. {values.item(solution.model.notes[0])}"
    )
    return Passage("The Bayes factor", [Text(words)])


def simulated(solution: Solution, exhibit: Exhibit) -> dict[str, Passage]:
    """The three parts that are made of the draws, by their names."""
    study, values = solution.study, solution.values
    estimates, grouped, plot, *_ = exhibit.items
    assert isinstance(estimates, Figures) and isinstance(grouped, Columns)
    labels = {f"simulated_{key_of(role, 'mean')}": f"Mean for {group.label}" for role, group in study.groups.items()}
    if not (study.threshold or study.lower_is_better):
        # The claim's row would only repeat the next.
        labels["simulated_probability"] = ""
    rows = [replace(row, label=labels.get(row.cells[0].key, row.label)) for row in estimates.rows if row.cells[0]]
    table = parts_of([replace(estimates, rows=tuple(row for row in rows if row.label))], values)
    words = f"{study.draws:,} draws from the curves. The share of them in any range estimates its probability."
    dots = [
        [dot_plot(values[key_of(role, "draws")], f"Proportion for {group.label}")]
        for role, group in study.groups.items()
    ]
    bins = list(zip(*(texts_of(block, values) for block in grouped.blocks), strict=True))
    held = values[grouped.blocks[-1]].ravel().nonzero()[0]
    counts = Listing([block.label for block in grouped.blocks], bins[held[0] : held[-1] + 1], ())
    pairs, gaps = (parts_of([plot], values), [dot_plot_of_the_answer(solution)]) if study.control else ([], [])
    return {
        "simulation": Passage(exhibit.title, [Text(words), Beside(table, pairs)]),
        "dot-plot": Passage("The draws, as dots", [Beside(*dots)]),
        "counts": Passage(f"The draws of the {solution.model.rates.estimated}, grouped", [Beside([counts], gaps)]),
    }


def dot_plot_of_the_answer(solution: Solution) -> Chart:
    """The draws of the difference, or of the one rate."""
    model, values = solution.model, solution.values
    draws = model.rates.contrast([values.blocks[key_of(each.role, "draws")] for each in model.samples])
    return dot_plot(values[draws], " minus ".join(values.item(each.label) for each in model.samples))
