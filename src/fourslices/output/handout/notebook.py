"""What a notebook shows of a solution."""

from collections.abc import Sequence

from fourslices.model.results.exhibit import Item, Plot
from fourslices.model.solve import Solution
from fourslices.output import views
from fourslices.output.handout.charts import chart_of, heat_map
from fourslices.output.handout.continuous import dot_plot_of_the_answer
from fourslices.output.handout.example import chosen, every_part
from fourslices.output.handout.exhibits import exhibits_of
from fourslices.output.handout.render.document import Beside, Document, Passage, Text
from fourslices.output.handout.render.markup import as_fragment
from fourslices.output.handout.render.picture import Picture
from fourslices.output.handout.slices import printed_slices
from fourslices.output.theme import default_theme


def pictures(solution: Solution) -> dict[str, Picture]:
    """Each of the study's charts by name. The first is the one that goes with the answer."""
    study, model, values = solution
    shown: dict[str, Sequence[Item]] = {"answer": [model.chart]}
    shown |= {"difference": [model.chart]} if study.control else {"posterior": [views.prior_and_posterior(model)]}
    if model.curves:
        shown |= {"curves": model.curves.items, "interval": [model.chart]}
    shown |= {name: each.items for name, each in exhibits_of(model).items()}
    # Of several plots under one name, the first is kept.
    charts = {
        name: chart_of(item, values) for name, items in shown.items() for item in items[::-1] if isinstance(item, Plot)
    }
    if study.control:
        charts["posterior"] = heat_map(solution)
    if study.draws:
        charts["dot-plot"] = dot_plot_of_the_answer(solution)
    return {name: Picture(chart) for name, chart in charts.items()}


def notebook_html(solution: Solution) -> str:
    """The answer, its chart and the results, the slices, and any extras that the study asks for."""
    study, model, values = solution
    printed = printed_slices(solution)
    parts = every_part(printed)
    figures = Beside([chart_of(model.chart, values)], parts["results"].parts)
    opening = [*parts["conclusion"].parts, Text(values.item(model.conclusion.caution)), figures]
    rest = chosen(printed, parts, {*printed.passages(), *exhibits_of(model)} - {"simulation"})
    return as_fragment(Document("", "", [Passage(study.title, opening), *rest]), default_theme())
