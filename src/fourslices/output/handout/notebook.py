"""What a notebook shows of a solution."""

from fourslices.model.results.exhibit import Item, Plot
from fourslices.model.solve import Solution
from fourslices.output import views
from fourslices.output.handout import results
from fourslices.output.handout.charts import chart_of, heat_map
from fourslices.output.handout.continuous import dot_plot_of_the_answer
from fourslices.output.handout.example import exhibits_of, printed_slices
from fourslices.output.handout.render.document import Beside, Document, Section
from fourslices.output.handout.render.html import as_fragment
from fourslices.output.handout.render.picture import Picture
from fourslices.output.theme import default_theme


def pictures(solution: Solution) -> dict[str, Picture]:
    """Each of the study's charts by name. The first is the one that goes with the answer."""
    model, values = solution.model, solution.values
    plots = {"answer": solution.model.chart}
    if solution.study.control:
        plots["difference"] = model.chart
    else:
        plots["posterior"] = views.prior_and_posterior(model)
    described: dict[str, list[Item | None]]
    described = {name: [item for each in shown for item in each.items] for name, shown in exhibits_of(solution).items()}
    if curves := model.evidence.curves:
        described = {"curves": [*curves.items], "interval": [model.chart], **described}
    for name, items in described.items():
        if plot := next((item for item in items if isinstance(item, Plot)), None):
            plots[name] = plot
    charts = {name: chart_of(plot, values) for name, plot in plots.items()}
    if solution.study.control:
        charts["posterior"] = heat_map(solution)
    if solution.study.draws:
        charts["dot-plot"] = dot_plot_of_the_answer(solution)
    return {name: Picture(chart) for name, chart in charts.items()}


def notebook_html(solution: Solution) -> str:
    """The answer, its chart and the results, any parts that the study asks for, and the slices."""
    chart = chart_of(solution.model.chart, solution.values)
    parts = (*results.answer(solution), Beside((chart,), results.results(solution).parts))
    more = [results.optional(solution, shown) for name, shown in exhibits_of(solution).items() if name != "simulation"]
    printed = printed_slices(solution)
    sections = Section(solution.study.title, parts), *more, *printed.filled(), Section("", printed.guide())
    return as_fragment(Document("", "", sections), default_theme())
