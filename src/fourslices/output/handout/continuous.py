"""Topic 21's second half: the beta curves, and draws from them."""

from dataclasses import replace

from fourslices.formula.scope import Scope
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Plot
from fourslices.model.results.reading import Curves
from fourslices.model.solve import Solution
from fourslices.output.figures import figures
from fourslices.output.handout.charts import chart_of, dot_plot, words_of
from fourslices.output.handout.exhibits import parts_of
from fourslices.output.handout.render.chart import Chart
from fourslices.output.handout.render.document import Beside, Listing, Section, Text


def curves(solution: Solution, found: Curves) -> Section:
    study, model, values = solution.study, solution.model, solution.values
    plots = parts_of([item for item in found.items if isinstance(item, Plot)], values)
    if study.effect_prior:
        return Section("With no grid", (Text("Here each proportion may take any value."), *plots))
    shapes = " and ".join(
        f"beta({group.prior[0] + values.item(sample.pooled.successes):.10g}, "
        f"{group.prior[1] + values.item(sample.pooled.failures):.10g}) for {group.label}"
        for sample, group in zip(model.samples, study.groups.values(), strict=True)
    )
    opening = "If the null hypothesis is false, and a proportion" if study.prior_equal else "If a proportion"
    words = f"{opening} may take any value, a beta(a, b) prior becomes beta(a + successes, b + failures): {shapes}."
    return Section("The beta curves" if study.control else "The beta curve", (Text(words), *plots))


def simulation(solution: Solution, exhibit: Exhibit) -> Section:
    study, values = solution.study, solution.values
    estimates = next(item for item in exhibit.items if isinstance(item, Figures))
    names = {sample.titled("Mean"): f"Mean for {values.item(sample.label)}" for sample in solution.model.samples}
    # With no threshold, its row would only repeat P(higher).
    at_least = f"P(difference at least {study.threshold:.10g})" if study.threshold else ""
    names["P(difference at least the threshold)"] = at_least
    rows = (replace(row, label=names.get(words_of(row.label, values), row.label)) for row in estimates.rows)
    table = parts_of([replace(estimates, rows=tuple(row for row in rows if row.label != ""))], values)
    if not study.control:
        return Section(exhibit.title, (Text(exhibit.note), *table))
    words = f"{exhibit.note} The share of the pairs above the line of equality estimates P(higher)."
    plot = next(item for item in exhibit.items if isinstance(item, Plot))
    return Section(exhibit.title, (Text(words), Beside((chart_of(plot, values),), table)))


def dot_plots(solution: Solution) -> Section:
    plots = (
        (dot_plot(solution.values[Scope(prefix=role).key("draws")], f"Proportion for {group.label}"),)
        for role, group in solution.study.groups.items()
    )
    return Section("Dot plots of the draws" if solution.study.control else "A dot plot of the draws", (Beside(*plots),))


def dot_plot_of_the_answer(solution: Solution) -> Chart:
    """Of the difference, or of the one proportion."""
    study, values = solution.study, solution.values
    if study.control:
        return dot_plot(values["difference_draws"], f"{study.treatment.label} minus {study.control.label}")
    return dot_plot(values["draws"], f"Proportion for {study.treatment.label}")


def grouped_counts(solution: Solution, exhibit: Exhibit) -> Section:
    values, blocks = solution.values, next(item for item in exhibit.items if isinstance(item, Columns)).blocks
    rows = list(zip(*([text for (text,) in figures(values, block)] for block in blocks), strict=True))
    held = values[blocks[-1]].ravel().nonzero()[0]
    table = Listing(tuple(block.label for block in blocks), tuple(rows[held[0] : held[-1] + 1]), ())
    words = Text("The share of the draws in a range estimates the probability of that range.")
    if not solution.study.control:
        return Section("The draws, grouped", (words, table))
    return Section("The simulated differences, grouped", (words, Beside((table,), (dot_plot_of_the_answer(solution),))))
