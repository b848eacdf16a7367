"""Native charts."""

import math
from typing import Any

from openpyxl.chart import AreaChart, BarChart, LineChart, ScatterChart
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
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
    RichTextProperties,
)

from fourslices.files.areas import Area
from fourslices.formula.expression import Block
from fourslices.model.results import exhibit
from fourslices.model.results.exhibit import TICKS, Plot, Words
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.sheet import Book

_LEVEL = 1
"""A rotation of a 60,000th of a degree. At exactly 0, LibreOffice breaks labels up instead of skipping some."""
_DASHES = ("solid", "dash", "sysDot", "dashDot")
_MORE_COLOURS = ("2E7D32", "7B1FA2", "C62828", "00838F", "5D4037", "757575", "AD1457", "9E9D24")


def chart_of(plot: Plot, area: Area, book: Book, theme: Theme) -> Any:
    """Only dots have a true x axis. One of categories cannot run past its data, however the counts are retyped."""
    first = plot.series[0]
    chart: Any
    if first.mark == "dots":
        chart = ScatterChart(scatterStyle="lineMarker")
        chart.x_axis.majorGridlines, chart.x_axis.axPos = None, "b"
        chart.y_axis.crosses = chart.x_axis.crosses = "min"
    else:
        chart = (
            BarChart(gapWidth=25, overlap=100 if plot.series[-1].mark == "shade" else 0)
            if first.mark == "bars"
            else AreaChart()
            if first.mark == "area"
            else LineChart()
        )
        chart.x_axis.tickLblSkip = math.ceil((max(first.x.shape) - 1) / TICKS) or 1
        chart.x_axis.axPos, chart.y_axis.scaling.min = "b", 0
        if plot.ticks is None:
            look = Paragraph(ParagraphProperties(defRPr=CharacterProperties(sz=1000)))
            chart.x_axis.txPr = RichText(RichTextProperties(rot=_LEVEL), p=[look])
    order = list(range(len(plot.series)))
    if first.mark == "area":
        # Excel draws the last area on top and LibreOffice the first, so the shade goes in both places.
        order = order[1:] + order
    chart.series += [_series(plot, at, book, theme) for at in order]
    chart.title = _title(plot.title, 1200, theme.colours["accent"])
    for axis, label in ((chart.x_axis, plot.x_label), (chart.y_axis, plot.y_label)):
        axis.title = _title(label, 1000, theme.colours["muted"]) if label else None
        axis.delete, axis.majorTickMark, axis.numFmt = False, "out", NumFmt("General", sourceLinked=False)
    if first.mark != "dots":
        chart.x_axis.majorTickMark = "none"
    chart.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill=theme.colours["band"]))
    if not plot.y_label:
        chart.y_axis.majorGridlines, chart.y_axis.majorTickMark, chart.y_axis.tickLblPos = None, "none", "none"
        chart.y_axis.numFmt = NumFmt(";;;", sourceLinked=False)
    if plot.of_proportions:
        for axis in (chart.x_axis, chart.y_axis) if plot.y_label else (chart.x_axis,):
            axis.scaling.min, axis.scaling.max = book.proportions
    if plot.of_probabilities:
        chart.y_axis.scaling.max = 1
    chart.varyColors = chart.roundedCorners = chart.visible_cells_only = False
    if first.name:
        chart.legend.position, chart.legend.overlay = "b", False
    else:
        chart.legend = None
    if first.whiskers:
        _as_forest(chart, [book.placed[block.key].area for block in first.whiskers], area, theme)
    corners = AnchorMarker(area.column - 1, row=area.row - 1), AnchorMarker(area.last_column, row=area.last_row)
    chart.anchor = TwoCellAnchor("oneCell", *corners)
    return chart


def _as_forest(chart: Any, whiskers: list[Area], area: Area, theme: Theme) -> None:
    """Fit the plot to the sheet's rows, with no titles, and draw the vertical axis as the line of no difference."""
    minus, plus = (NumDataSource(NumRef(each.reference())) for each in whiskers)
    line = GraphicalProperties(ln=LineProperties(w=15000, solidFill=theme.colours["accent"]))
    chart.series[0].errBars = ErrorBars("x", "both", "cust", True, plus, minus, spPr=line)
    chart.series[0].marker.size = 7
    chart.title = None
    scaling, rows = chart.y_axis.scaling, whiskers[0].rows
    scaling.min, scaling.max, scaling.orientation = 0.5, rows + 0.5, "maxMin"
    chart.y_axis.crosses, chart.x_axis.crosses = "autoZero", "max"
    chart.layout = Layout(ManualLayout("inner", "edge", "edge", x=0.04, y=1 / area.rows, w=0.92, h=rows / area.rows))


def _reference(block: Block, book: Book) -> str:
    return book.placed[block.key].area.reference()


def _title(words: Words, size: int, colour: str) -> Title:
    look = CharacterProperties(sz=size, b=size > 1000, solidFill=colour)
    run = RegularTextRun(look, words if isinstance(words, str) else words.label)
    return Title(Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False)


def _series(plot: Plot, at: int, book: Book, theme: Theme) -> Series:
    plan: exhibit.Series = plot.series[at]
    labels = plot.ticks or plan.x
    across = _reference(labels, book)
    x = AxDataSource(strRef=StrRef(across)) if labels.kind == "text" else AxDataSource(NumRef(across))
    y, colours = NumDataSource(NumRef(_reference(plan.y, book))), theme.colours
    series: Series
    if plan.mark in ("bars", "area", "shade"):
        is_pale = at < len(plot.series) - 1
        series = Series(cat=x, val=y, spPr=GraphicalProperties(solidFill=colours["pale" if is_pale else "accent"]))
        series.invertIfNegative = False
    elif plan.mark == "dots":
        series = XYSeries(xVal=x, yVal=y, smooth=False, spPr=GraphicalProperties(ln=LineProperties(noFill=True)))
        look = GraphicalProperties(solidFill=colours["accent"], ln=LineProperties(noFill=True))
        series.marker = Marker("circle", 3 if plot.y_label or plot.series[0].whiskers else 5, look)
    else:
        series = XYSeries(xVal=x, yVal=y) if plot.series[0].mark == "dots" else Series(cat=x, val=y)
        colour = (colours["accent"], colours["second"], *_MORE_COLOURS)[at % 10]
        dashes: Any = "dash" if plan.mark == "dashes" else _DASHES[at % 4] if len(plot.series) > 2 else "solid"
        series.spPr = GraphicalProperties(ln=LineProperties(w=22000, solidFill=colour, prstDash=dashes))
        series.marker, series.smooth = Marker("none"), False
    if plan.name:
        series.tx = (
            SeriesLabel(v=plan.name) if isinstance(plan.name, str) else SeriesLabel(StrRef(_reference(plan.name, book)))
        )
    return series
