"""A plot as a spreadsheet's own chart, which follows its cells."""

import math
from html import escape

from fourslices.files.areas import Area
from fourslices.formula.expression import Block
from fourslices.model.results.exhibit import Plot, Series, Words
from fourslices.model.results.strips import tick_step
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.elements import DRAWING, GAP, RELATIONSHIPS, list_of
from fourslices.output.workbook.writer.sheet import Book

_SLANT, _MOST_LEVEL = -45 * 60_000, 12
"""More labels than so many are slanted. LibreOffice ignores the skip, and would break them up or run them together."""
_LEVEL = -60_000_000
"""Excel's code for no set angle. LibreOffice breaks a label up at 0, and sets it off centre at any other."""
_DASHES = ("solid", "dash", "sysDot", "dashDot")
_MORE_COLOURS = ("2E7D32", "7B1FA2", "C62828", "00838F", "5D4037", "757575", "AD1457", "9E9D24")
_NO_LINE, _NO_MARKER = "<a:ln><a:noFill/></a:ln>", '<marker><symbol val="none"/></marker>'
_SMALL_TYPE = '<a:p><a:pPr><a:defRPr sz="1000"/></a:pPr></a:p>'
_AXES = '<axId val="1"/><axId val="2"/>'


def anchor_xml(area: Area, number: int, identifier: str) -> str:
    """The frame that lays a chart over an area."""
    left, top = area.column - 1, area.row - 1
    return (
        '<twoCellAnchor editAs="oneCell">'
        f"<from><col>{left}</col><colOff>0</colOff><row>{top}</row><rowOff>0</rowOff></from>"
        f"<to><col>{area.last_column}</col><colOff>0</colOff><row>{area.last_row}</row><rowOff>0</rowOff></to>"
        f'<graphicFrame><nvGraphicFramePr><cNvPr id="{number}" name="Chart {number}"/><cNvGraphicFramePr/>'
        f'</nvGraphicFramePr><xfrm/><a:graphic xmlns:a="{DRAWING}/main"><a:graphicData uri="{DRAWING}/chart">'
        f'<c:chart xmlns:c="{DRAWING}/chart" xmlns:r="{RELATIONSHIPS}" r:id="{identifier}"/>'
        "</a:graphicData></a:graphic></graphicFrame><clientData/></twoCellAnchor>"
    )


def chart_xml(plot: Plot, area: Area, book: Book, theme: Theme) -> str:
    """The chart that draws a plot over an area.

    Only a scatter plot has a true x axis. One of categories cannot run past its data, however the counts are retyped.
    """
    first, drawn, layout, legend = plot.series[0], plot.series, "", ""
    if first.mark == "area":
        # Excel draws the last area on top and LibreOffice the first, so the shade goes in both places.
        drawn = drawn[1:] + drawn
    series = "".join(_series(at, plot, each, book, theme) for at, each in enumerate(drawn))
    lines = "".join(
        _series(at, plot, Series(first.x, line.heights, "dashes", line.name), book, theme, drops=line.is_vertical)
        for at, line in enumerate(plot.lines, len(drawn))
    )
    if first.mark == "interval" and not plot.title:
        # In a forest plot, each interval is level with a row of the sheet.
        top, height = 1 / area.rows, len(drawn) / area.rows
        layout = (
            '<layout><manualLayout><layoutTarget val="inner"/><xMode val="edge"/><yMode val="edge"/>'
            f'<x val="0.04"/><y val="{top}"/><w val="0.92"/><h val="{height}"/></manualLayout></layout>'
        )
    if plot.lines or (first.name and first.mark != "interval"):
        unnamed = (at for at, each in enumerate(drawn) if not each.name)
        entries = "".join(f'<legendEntry><idx val="{at}"/><delete val="1"/></legendEntry>' for at in unnamed)
        legend = f'<legend><legendPos val="b"/>{entries}<overlay val="0"/></legend>'
    title = _title(plot.title, 1200, theme.colours["accent"])
    body = _groups(plot, series, lines) + _across(plot, book, theme) + _up(plot, book, theme)
    return (
        f'<chartSpace xmlns="{DRAWING}/chart" xmlns:a="{DRAWING}/main"><roundedCorners val="0"/>'
        f"<chart>{title}<plotArea>{layout}{body}</plotArea>{legend}"
        '<plotVisOnly val="0"/><dispBlanksAs val="gap"/></chart></chartSpace>'
    )


def _groups(plot: Plot, series: str, lines: str) -> str:
    """The series in a group of their kind, and then any that are lines."""
    series_xml, mark, under = f'<varyColors val="0"/>{series}', plot.series[0].mark, ""
    if plot.is_scatter:
        under = f'<scatterChart><scatterStyle val="lineMarker"/>{series_xml}{_AXES}</scatterChart>'
    elif mark == "bars":
        overlap = 100 if plot.series[-1].mark == "shade" else 0
        under = (
            f'<barChart><barDir val="col"/><grouping val="clustered"/>{series_xml}'
            f'<gapWidth val="25"/><overlap val="{overlap}"/>{_AXES}</barChart>'
        )
    elif mark == "area":
        under = f'<areaChart><grouping val="standard"/>{series_xml}{_AXES}</areaChart>'
    else:
        lines = series + lines
    return under + (lines and f'<lineChart><grouping val="standard"/><varyColors val="0"/>{lines}{_AXES}</lineChart>')


def _across(plot: Plot, book: Book, theme: Theme) -> str:
    """The horizontal axis."""
    low, high = book.proportions if plot.of_proportions else (None, None)
    start = _axis(1, "b", low, high) + _title(plot.x_label, 1000, theme.colours["muted"])
    start += _ticks("General", "out" if plot.is_scatter else "none")
    if plot.is_scatter:
        return f'<valAx>{start}<crossAx val="2"/><crosses val="min"/></valAx>'
    points = max(plot.series[0].x.shape)
    angle = _SLANT if plot.ticks is None and points > _MOST_LEVEL else _LEVEL
    skip = tick_step(points) if plot.ticks else math.ceil(points / _MOST_LEVEL)
    return (
        f'<catAx>{start}<txPr><a:bodyPr rot="{angle}"/>{_SMALL_TYPE}</txPr>'
        f'<crossAx val="2"/><lblOffset val="100"/><tickLblSkip val="{skip}"/></catAx>'
    )


def _up(plot: Plot, book: Book, theme: Theme) -> str:
    """The vertical axis. Intervals stand at the heights 1, 2, 3 and so on; a forest plot has this axis at 0."""
    mark, count = plot.series[0].mark, len(plot.series)
    low, high = book.proportions if plot.of_proportions and plot.y_label else (None, None)
    scale, line, crossing = _ticks(";;;"), "", '<crosses val="min"/>'
    if plot.y_label:
        grid, title = _stroke(9500, theme.colours["band"]), _title(plot.y_label, 1000, theme.colours["muted"])
        scale = f"<majorGridlines>{grid}</majorGridlines>{title}" + _ticks("General")
    if not plot.is_scatter:
        low, high = 0, 1 if plot.of_probabilities else None
        crossing = '<crossBetween val="midCat"/>' if mark == "area" else '<crossBetween val="between"/>'
    elif mark == "interval" and plot.title:
        low, high, line = 0.5, count, f"<spPr>{_NO_LINE}</spPr>"
    elif mark == "interval":
        low, high, crossing = 0.5, count + 0.5, '<crosses val="autoZero"/>'
    start = _axis(2, "l", low, high)
    return f'<valAx>{start}{scale}{line}<crossAx val="1"/>{crossing}</valAx>'


def _axis(identifier: int, side: str, low: float | None, high: float | None) -> str:
    ends = "".join(f'<{tag} val="{end}"/>' for tag, end in (("max", high), ("min", low)) if end is not None)
    return (
        f'<axId val="{identifier}"/><scaling><orientation val="minMax"/>{ends}</scaling>'
        f'<delete val="0"/><axPos val="{side}"/>'
    )


def _ticks(code: str, marks: str = "none") -> str:
    return f'<numFmt formatCode="{code}" sourceLinked="0"/><majorTickMark val="{marks}"/><minorTickMark val="none"/>'


def _solid(colour: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'


def _stroke(width: int, colour: str, dashes: str = "solid") -> str:
    return f'<spPr><a:ln w="{width}">{_solid(colour)}<a:prstDash val="{dashes}"/></a:ln></spPr>'


def _title(words: Words, size: int, colour: str) -> str:
    text, is_bold = escape(words if isinstance(words, str) else words.label), size > 1000
    run = f'<a:r><a:rPr sz="{size}" b="{is_bold:d}">{_solid(colour)}</a:rPr><a:t>{text}</a:t></a:r>'
    return f'<title><tx><rich><a:bodyPr/><a:p>{run}</a:p></rich></tx><overlay val="0"/></title>' if words else ""


def _source(tag: str, block: Block, book: Book) -> str:
    """The cells that a series reads, and a gap for a copy of their values, from which previews draw the chart."""
    kind, cells = "strRef" if block.kind == "text" else "numRef", escape(book.placed[block.key].area.reference())
    return f"<{tag}><{kind}><f>{cells}</f>{GAP}{block.key}{GAP}</{kind}></{tag}>"


def _series(at: int, plot: Plot, series: Series, book: Book, theme: Theme, *, drops: bool = False) -> str:
    """A series with its name, look and cells. One that `drops` is an error bar, from each point down to the axis."""
    x, y = ("xVal", "yVal") if plot.is_scatter else ("cat", "val")
    name = series.name
    name = _source("tx", name, book) if isinstance(name, Block) else name and f"<tx><v>{escape(name)}</v></tx>"
    cells = _source(x, plot.ticks or series.x, book) + _source(y, series.y, book)
    if series.mark in ("bars", "area", "shade"):
        look = list_of("spPr", [_solid(theme.colours["accent" if series is plot.series[-1] else "pale"])])
        look += '<invertIfNegative val="0"/>' if plot.series[0].mark == "bars" else ""
    else:
        look, cells = _line_look(at, plot, series, theme, drops=drops), f'{cells}<smooth val="0"/>'
    return f'<ser><idx val="{at}"/><order val="{at}"/>{name}{look}{cells}</ser>'


def _line_look(at: int, plot: Plot, series: Series, theme: Theme, *, drops: bool) -> str:
    accent, second = theme.colours["accent"], theme.colours["second"]
    size = 8 if series.mark == "interval" else 3 if plot.y_label else 5
    dot = f'<marker><symbol val="circle"/><size val="{size}"/><spPr>{_solid(accent)}{_NO_LINE}</spPr></marker>'
    dashed, solid = _stroke(22000, second, "dash"), _stroke(22000, accent)
    if drops:
        return (
            f'<spPr>{_NO_LINE}</spPr>{_NO_MARKER}<errBars><errDir val="y"/><errBarType val="minus"/>'
            f'<errValType val="percentage"/><noEndCap val="1"/><val val="100"/>{dashed}</errBars>'
        )
    if series.mark == "dots":
        return f"<spPr>{_NO_LINE}</spPr>{dot}"
    if series.mark == "dashes":
        return dashed + _NO_MARKER
    if series.mark == "interval":
        lettering, middle, others = f"<txPr><a:bodyPr/>{_SMALL_TYPE}</txPr>", _label(bool(series.name)), _label(False)
        return (
            f'{solid}{_NO_MARKER}<dPt><idx val="1"/>{dot}{solid}</dPt>'
            f'<dLbls><dLbl><idx val="1"/>{lettering}<dLblPos val="t"/>{middle}</dLbl>{lettering}{others}</dLbls>'
        )
    dashes = _DASHES[at % 4] if len(plot.series) > 2 else "solid"
    return _stroke(22000, (accent, second, *_MORE_COLOURS)[at % 10], dashes) + _NO_MARKER


def _label(is_named: bool) -> str:
    return (
        '<showLegendKey val="0"/><showVal val="0"/><showCatName val="0"/>'
        f'<showSerName val="{is_named:d}"/><showPercent val="0"/><showBubbleSize val="0"/>'
    )
