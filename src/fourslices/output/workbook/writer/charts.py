"""A plot as a spreadsheet's own chart, which follows its cells."""

import math
from typing import Any

from openpyxl.chart import AreaChart, BarChart, LineChart, ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumFmt, NumRef, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.label import DataLabel, DataLabelList
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.marker import DataPoint, Marker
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
from fourslices.model.results.exhibit import TICKS, Plot, ReferenceLine, Words
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.sheet import Book

_SLANT, _MOST_LEVEL = -45 * 60_000, 12
"""More labels than so many are slanted. LibreOffice ignores the skip, and would break them up or run them together."""
_LEVEL = -60_000_000
"""Excel's code for no set angle. LibreOffice breaks a label up at 0, and sets it off centre at any other."""
_DASHES = ("solid", "dash", "sysDot", "dashDot")
_NO_LABELS: dict[str, Any] = dict.fromkeys(
    ("showLegendKey", "showVal", "showCatName", "showSerName", "showPercent", "showBubbleSize"), False
)
_NO_LINE = GraphicalProperties(ln=LineProperties(noFill=True))
_MORE_COLOURS = ("2E7D32", "7B1FA2", "C62828", "00838F", "5D4037", "757575", "AD1457", "9E9D24")


def chart_of(plot: Plot, area: Area, book: Book, theme: Theme) -> Any:
    """The chart that draws a plot over an area.

    Only a scatter plot has a true x axis. One of categories cannot run past its data, however the counts are retyped.
    """
    first = plot.series[0]
    chart: Any
    if plot.is_scatter:
        chart = ScatterChart(scatterStyle="lineMarker")
        chart.x_axis.majorGridlines, chart.x_axis.majorTickMark = None, "out"
        chart.y_axis.crosses = chart.x_axis.crosses = "min"
    else:
        bars = BarChart(gapWidth=25, overlap=100 if plot.series[-1].mark == "shade" else 0)
        chart = {"bars": bars, "area": AreaChart()}.get(first.mark) or LineChart()
        points = max(first.x.shape)
        chart.x_axis.tickLblSkip = (points - 1) // TICKS if plot.ticks else math.ceil(points / _MOST_LEVEL)
        chart.y_axis.scaling.min = 0
        chart.y_axis.crossBetween = "midCat" if first.mark == "area" else "between"
        chart.x_axis.txPr = _lettering(rot=_SLANT if plot.ticks is None and points > _MOST_LEVEL else _LEVEL)
    chart.x_axis.axPos = "b"
    order = list(range(len(plot.series)))
    if first.mark == "area":
        # Excel draws the last area on top and LibreOffice the first, so the shade goes in both places.
        order = order[1:] + order
    chart.series += [_series(plot, at, book, theme) for at in order]
    chart.title = _title(plot.title, 1200, theme.colours["accent"])
    for axis, label in ((chart.x_axis, plot.x_label), (chart.y_axis, plot.y_label)):
        axis.title = _title(label, 1000, theme.colours["muted"]) if label else None
        axis.delete, axis.numFmt = False, NumFmt("General", sourceLinked=False)
    chart.y_axis.majorGridlines.spPr = _stroke(9500, theme.colours["band"])
    if not plot.y_label:
        chart.y_axis.majorGridlines, chart.y_axis.tickLblPos = None, "none"
        chart.y_axis.numFmt = NumFmt(";;;", sourceLinked=False)
    if plot.of_proportions:
        for axis in (chart.x_axis, chart.y_axis) if plot.y_label else (chart.x_axis,):
            axis.scaling.min, axis.scaling.max = book.proportions
    if plot.of_probabilities:
        chart.y_axis.scaling.max = 1
    chart.varyColors = chart.roundedCorners = chart.visible_cells_only = False
    if first.mark == "interval":
        chart.y_axis.scaling.min, chart.y_axis.scaling.max = 0.5, len(plot.series)
        chart.y_axis.spPr = _NO_LINE
    if plot.lines:
        over = chart if isinstance(chart, LineChart) else LineChart()
        over.series += [_reference_line(line, chart.series[0].cat, book, theme) for line in plot.lines]
        if over is not chart:
            over.varyColors = False
            chart += over
    if plot.lines or (first.name and first.mark != "interval"):
        chart.legend.position, chart.legend.overlay = "b", False
        chart.legend.legendEntry = [LegendEntry(idx, True) for idx, at in enumerate(order) if not plot.series[at].name]
    else:
        chart.legend = None
    if first.whiskers:
        _as_forest(chart, [book.placed[block.key].area for block in first.whiskers], area, theme)
    corners = AnchorMarker(area.column - 1, row=area.row - 1), AnchorMarker(area.last_column, row=area.last_row)
    chart.anchor = TwoCellAnchor("oneCell", *corners)
    return chart


def _as_forest(chart: Any, whiskers: list[Area], area: Area, theme: Theme) -> None:
    """Fit the plot to the sheet's rows, with no titles, and draw the vertical axis as the line of no difference."""
    line = _stroke(15000, theme.colours["accent"])
    # openpyxl writes a bar of two sides out of the schema's order, so the mean and the low end each reach right.
    for series, reach in zip(chart.series, reversed(whiskers), strict=False):
        series.errBars = ErrorBars("x", "plus", "cust", True, NumDataSource(NumRef(reach.reference())), spPr=line)
    chart.series[0].marker.size = 7
    chart.title = None
    scaling, rows = chart.y_axis.scaling, whiskers[0].rows
    scaling.min, scaling.max, scaling.orientation = 0.5, rows + 0.5, "maxMin"
    chart.y_axis.crosses, chart.x_axis.crosses = "autoZero", "max"
    chart.layout = Layout(ManualLayout("inner", "edge", "edge", x=0.04, y=1 / area.rows, w=0.92, h=rows / area.rows))


def _reference_line(line: ReferenceLine, categories: AxDataSource, book: Book, theme: Theme) -> Series:
    """Draw a line across a chart of categories. A vertical one is an error bar that drops from a point to the axis."""
    dashes = _stroke(19000, theme.colours["second"], "dash")
    series = Series(cat=categories, val=NumDataSource(NumRef(_reference(line.heights, book))), spPr=dashes)
    series.tx, series.marker, series.smooth = _name(line.name, book), Marker("none"), False
    if line.is_vertical:
        series.errBars = ErrorBars("y", "minus", "percentage", noEndCap=True, val=100, spPr=dashes)
        series.spPr = _NO_LINE
    return series


def _stroke(width: int, colour: str, dashes: Any = None) -> GraphicalProperties:
    return GraphicalProperties(ln=LineProperties(w=width, solidFill=colour, prstDash=dashes))


def _lettering(**layout: Any) -> RichText:
    look = Paragraph(ParagraphProperties(defRPr=CharacterProperties(sz=1000)))
    return RichText(RichTextProperties(**layout), p=[look])


def _name(words: Words, book: Book) -> SeriesLabel:
    return SeriesLabel(v=words) if isinstance(words, str) else SeriesLabel(StrRef(_reference(words, book)))


def _reference(block: Block, book: Book) -> str:
    return book.placed[block.key].area.reference()


def _title(words: Words, size: int, colour: str) -> Title:
    look = CharacterProperties(sz=size, b=size > 1000, solidFill=colour)
    run = RegularTextRun(look, words if isinstance(words, str) else words.label)
    return Title(Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False)


def _series(plot: Plot, at: int, book: Book, theme: Theme) -> Series:
    plan = plot.series[at]
    labels = plot.ticks or plan.x
    across = _reference(labels, book)
    x = AxDataSource(strRef=StrRef(across)) if labels.kind == "text" else AxDataSource(NumRef(across))
    y, colours = NumDataSource(NumRef(_reference(plan.y, book))), theme.colours
    look = GraphicalProperties(solidFill=colours["accent"], ln=_NO_LINE.ln)
    series: Series
    if plan.mark in ("bars", "area", "shade"):
        is_pale = at < len(plot.series) - 1
        series = Series(cat=x, val=y, spPr=GraphicalProperties(solidFill=colours["pale" if is_pale else "accent"]))
        series.invertIfNegative = False
    elif plan.mark == "dots":
        series = XYSeries(xVal=x, yVal=y, smooth=False, spPr=_NO_LINE)
        series.marker = Marker("circle", 3 if plot.y_label or plot.series[0].whiskers else 5, look)
    elif plan.mark == "interval":
        series = XYSeries(xVal=x, yVal=y, smooth=False, spPr=_stroke(22000, colours["accent"]), marker=Marker("none"))
        series.dPt = [DataPoint(1, marker=Marker("circle", 8, look), spPr=series.spPr)]
        name = DataLabel(1, txPr=_lettering(wrap="none"), dLblPos="t", **_NO_LABELS | {"showSerName": True})
        series.dLbls = DataLabelList([name], txPr=name.txPr, **_NO_LABELS)
    else:
        series = XYSeries(xVal=x, yVal=y) if plot.is_scatter else Series(cat=x, val=y)
        colour = (colours["accent"], colours["second"], *_MORE_COLOURS)[1 if plan.mark == "dashes" else at % 10]
        dashes = "dash" if plan.mark == "dashes" else _DASHES[at % 4] if len(plot.series) > 2 else "solid"
        series.spPr = _stroke(22000, colour, dashes)
        series.marker, series.smooth = Marker("none"), False
    if plan.name:
        series.tx = _name(plan.name, book)
    return series
