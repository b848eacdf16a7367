"""Native charts of the report's plots."""

from collections.abc import Mapping
from typing import Any

from openpyxl.chart import BarChart, ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumFmt, NumRef, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series, SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import CharacterProperties, Paragraph, RegularTextRun

from fourslices.report import plots
from fourslices.report.theme import Theme
from fourslices.xlsx.sheet import Area


def chart_of(plot: plots.Plot, area: Area, names: Mapping[str, Area], theme: Theme) -> Any:
    chart: Any
    if plot.series[0].mark == "bars":
        chart = BarChart(gapWidth=25)
    else:
        chart = ScatterChart(scatterStyle="lineMarker")
        chart.x_axis.majorGridlines = None
        chart.x_axis.axPos = "b"
        chart.y_axis.crosses = chart.x_axis.crosses = "min"
    chart.series += [_series(series, names, theme) for series in plot.series]
    chart.title = _title(plot.title, 1200, theme.colours["accent"])
    x_label = plot.x_label + " (each bin's low end)" * plot.series[0].x.endswith("_from")
    for axis, label in ((chart.x_axis, x_label), (chart.y_axis, plot.y_label)):
        axis.title, axis.delete, axis.majorTickMark = _title(label, 1000, theme.colours["muted"]), False, "out"
        axis.numFmt = NumFmt("General", sourceLinked=False)
    chart.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill=theme.colours["band"]))
    chart.varyColors = chart.roundedCorners = chart.visible_cells_only = False
    if plot.series[0].name:
        chart.legend.position, chart.legend.overlay = "b", False
    else:
        chart.legend = None
    if whiskers := plot.series[0].whiskers:
        _as_forest(chart, [names[key] for key in whiskers], area, theme)
    corners = AnchorMarker(area.column - 1, row=area.row - 1), AnchorMarker(area.last_column, row=area.last_row)
    chart.anchor = TwoCellAnchor("oneCell", *corners)
    return chart


def _as_forest(chart: Any, whiskers: list[Area], area: Area, theme: Theme) -> None:
    """Fit the plot to the sheet's rows, with no titles, and draw the vertical axis as the line of no difference."""
    minus, plus = (NumDataSource(NumRef(each.reference())) for each in whiskers)
    line = GraphicalProperties(ln=LineProperties(w=15000, solidFill=theme.colours["accent"]))
    chart.series[0].errBars = ErrorBars("x", "both", "cust", True, plus, minus, spPr=line)
    chart.series[0].marker.size = 7
    chart.title = chart.x_axis.title = chart.y_axis.title = chart.y_axis.majorGridlines = None
    scaling, rows = chart.y_axis.scaling, whiskers[0].rows
    scaling.min, scaling.max, scaling.orientation = 0.5, rows + 0.5, "maxMin"
    chart.y_axis.crosses, chart.x_axis.crosses = "autoZero", "max"
    chart.y_axis.numFmt, chart.y_axis.majorTickMark = NumFmt(";;;", sourceLinked=False), "none"
    chart.layout = Layout(ManualLayout("inner", "edge", "edge", x=0.04, y=1 / area.rows, w=0.92, h=rows / area.rows))


def _title(text: str, size: int, colour: str) -> Title:
    run = RegularTextRun(CharacterProperties(sz=size, b=size > 1000, solidFill=colour), text)
    return Title(Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False)


def _series(plan: plots.Series, names: Mapping[str, Area], theme: Theme) -> Series:
    x, y = AxDataSource(NumRef(names[plan.x].reference())), NumDataSource(NumRef(names[plan.y].reference()))
    colour = theme.colours["second" if plan.mark == "dashes" else "accent"]
    if plan.mark == "bars":
        return Series(cat=x, val=y, spPr=GraphicalProperties(solidFill=colour), invertIfNegative=False)
    series = XYSeries(xVal=x, yVal=y, smooth=False)
    if plan.mark == "dots":
        series.marker = Marker("circle", 3, GraphicalProperties(solidFill=colour, ln=LineProperties(noFill=True)))
        series.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
    else:
        series.marker = Marker("none")
        line = LineProperties(w=22000, solidFill=colour, prstDash="dash" if plan.mark == "dashes" else "solid")
        series.spPr = GraphicalProperties(ln=line)
    if plan.name:
        series.tx = SeriesLabel(StrRef(names[plan.name].reference()))
    return series
