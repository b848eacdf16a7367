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
from fourslices.model.results.exhibit import Plot, Words
from fourslices.model.results.exhibit import Series as Points
from fourslices.model.results.strips import tick_step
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
    first, drawn = plot.series[0], plot.series
    if first.mark == "area":
        # Excel draws the last area on top and LibreOffice the first, so the shade goes in both places.
        drawn = drawn[1:] + drawn
    chart: Any
    if plot.is_scatter:
        chart = ScatterChart(scatterStyle="lineMarker")
    else:
        bars = BarChart(gapWidth=25, overlap=100 if plot.series[-1].mark == "shade" else 0)
        chart = {"bars": bars, "area": AreaChart()}.get(first.mark) or LineChart()
    chart.series += [_series(plot, each, book, theme) for each in drawn]
    chart.title = _title(plot.title, 1200, theme.colours["accent"])
    chart.varyColors = chart.roundedCorners = chart.visible_cells_only = False
    _set_axes(chart.x_axis, chart.y_axis, plot, book, theme)
    if first.mark == "interval":
        _stack(chart, len(drawn), area)
    if plot.lines:
        over = chart if isinstance(chart, LineChart) else LineChart()
        for line in plot.lines:
            series = _series(plot, Points(first.x, line.heights, "dashes", line.name), book, theme)
            if line.is_vertical:
                # It is an error bar that drops from a point to the axis.
                series.errBars = ErrorBars("y", "minus", "percentage", noEndCap=True, val=100, spPr=series.spPr)
                series.spPr = _NO_LINE
            over.series.append(series)
        if over is not chart:
            over.varyColors = False
            chart += over
    if plot.lines or (first.name and first.mark != "interval"):
        chart.legend.position, chart.legend.overlay = "b", False
        chart.legend.legendEntry = [LegendEntry(idx, True) for idx, each in enumerate(drawn) if not each.name]
    else:
        chart.legend = None
    corners = AnchorMarker(area.column - 1, row=area.row - 1), AnchorMarker(area.last_column, row=area.last_row)
    chart.anchor = TwoCellAnchor("oneCell", *corners)
    return chart


def _set_axes(across: Any, up: Any, plot: Plot, book: Book, theme: Theme) -> None:
    for axis, label in ((across, plot.x_label), (up, plot.y_label)):
        axis.title = _title(label, 1000, theme.colours["muted"])
        axis.delete, axis.numFmt = False, NumFmt("General", sourceLinked=False)
        if plot.of_proportions and label:
            axis.scaling.min, axis.scaling.max = book.proportions
    across.axPos = "b"
    if plot.is_scatter:
        across.majorGridlines, across.majorTickMark = None, "out"
        up.crosses = across.crosses = "min"
    else:
        first = plot.series[0]
        points = max(first.x.shape)
        across.tickLblSkip = tick_step(points) if plot.ticks else math.ceil(points / _MOST_LEVEL)
        across.txPr = _lettering(rot=_SLANT if plot.ticks is None and points > _MOST_LEVEL else _LEVEL)
        up.scaling.min, up.scaling.max = 0, 1 if plot.of_probabilities else None
        up.crossBetween = "midCat" if first.mark == "area" else "between"
    up.majorGridlines.spPr = _stroke(9500, theme.colours["band"])
    if not plot.y_label:
        up.majorGridlines, up.tickLblPos, up.numFmt.formatCode = None, "none", ";;;"


def _stack(chart: Any, count: int, area: Area) -> None:
    """Scale a chart of intervals, which stand at the heights 1, 2, 3 and so on.

    One with no title is a forest plot: each interval is level with a row of the sheet, and the vertical axis is at 0.
    """
    axis = chart.y_axis
    axis.scaling.min = 0.5
    if chart.title:
        axis.scaling.max, axis.spPr = count, _NO_LINE
    else:
        axis.scaling.max, axis.crosses = count + 0.5, "autoZero"
        chart.layout = Layout(
            ManualLayout("inner", "edge", "edge", x=0.04, y=1 / area.rows, w=0.92, h=count / area.rows)
        )


def _stroke(width: int, colour: str, dashes: Any = None) -> GraphicalProperties:
    return GraphicalProperties(ln=LineProperties(w=width, solidFill=colour, prstDash=dashes))


def _lettering(**layout: Any) -> RichText:
    look = Paragraph(ParagraphProperties(defRPr=CharacterProperties(sz=1000)))
    return RichText(RichTextProperties(**layout), p=[look])


def _reference(block: Block, book: Book) -> str:
    return book.placed[block.key].area.reference()


def _title(words: Words, size: int, colour: str) -> Title | None:
    look = CharacterProperties(sz=size, b=size > 1000, solidFill=colour)
    run = RegularTextRun(look, words if isinstance(words, str) else words.label)
    return Title(Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False) if words else None


def _series(plot: Plot, plan: Points, book: Book, theme: Theme) -> Series:
    labels = plot.ticks or plan.x
    across = _reference(labels, book)
    x = AxDataSource(strRef=StrRef(across)) if labels.kind == "text" else AxDataSource(NumRef(across))
    y, colours = NumDataSource(NumRef(_reference(plan.y, book))), theme.colours
    look = GraphicalProperties(solidFill=colours["accent"], ln=_NO_LINE.ln)
    series: Series = XYSeries(xVal=x, yVal=y) if plot.is_scatter else Series(cat=x, val=y)
    if plan.name:
        name = plan.name
        series.tx = SeriesLabel(v=name) if isinstance(name, str) else SeriesLabel(StrRef(_reference(name, book)))
    if plan.mark in ("bars", "area", "shade"):
        series.spPr = GraphicalProperties(solidFill=colours["accent" if plan is plot.series[-1] else "pale"])
        series.invertIfNegative = False
        return series
    series.marker, series.smooth = Marker("none"), False
    if plan.mark == "dots":
        series.spPr, series.marker = _NO_LINE, Marker("circle", 3 if plot.y_label else 5, look)
    elif plan.mark == "dashes":
        series.spPr = _stroke(22000, colours["second"], "dash")
    elif plan.mark == "interval":
        series.spPr = _stroke(22000, colours["accent"])
        series.dPt = [DataPoint(1, marker=Marker("circle", 8, look), spPr=series.spPr)]
        label = DataLabel(1, txPr=_lettering(wrap="none"), dLblPos="t", **_NO_LABELS | {"showSerName": bool(plan.name)})
        series.dLbls = DataLabelList([label], txPr=label.txPr, **_NO_LABELS)
    else:
        at, pens = plot.series.index(plan), (colours["accent"], colours["second"], *_MORE_COLOURS)
        series.spPr = _stroke(22000, pens[at % 10], _DASHES[at % 4] if len(plot.series) > 2 else "solid")
    return series
