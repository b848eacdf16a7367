"""What a notebook shows of a solution."""

from fourslices.handout.charts import chart_of, dot_plot, heat_map
from fourslices.handout.results import results
from fourslices.model.solve import Solution
from fourslices.pages.document import Beside, Document, Section, Text
from fourslices.pages.html import as_fragment
from fourslices.pages.picture import Picture
from fourslices.report import plots
from fourslices.report.theme import default_theme


def pictures(solution: Solution) -> dict[str, Picture]:
    """Each of the study's charts by name. The first is the one that goes with the answer."""
    values = solution.values
    charts = {"grid_difference": chart_of(plots.GRID_DIFFERENCE, values), "posterior": heat_map(values)}
    if "treatment_curve" in values:
        charts = {"difference": chart_of(plots.CURVES[1], values), "curves": chart_of(plots.CURVES[0], values)} | charts
    if solution.study.draws:
        charts["draws"] = chart_of(plots.SIMULATED[0], values)
        charts["dot_plot"] = dot_plot(values["difference_draws"], "Difference")
    return {name: Picture(chart) for name, chart in charts.items()}


def notebook_html(solution: Solution) -> str:
    """The answer, its chart and the results."""
    chart = next(iter(pictures(solution).values())).chart
    answer = Text(solution.values.item("answer"), "answer"), Text(solution.values.item("caution"))
    section = Section(solution.study.title, (*answer, Beside((chart,), results(solution).parts)))
    return as_fragment(Document("", "", (section,)), default_theme())
