"""A document for Word, with real headings, tables and pictures. The body's markup is templates/pages/word.xml."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count, groupby

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from fourslices.output.handout.render.chart import Chart
from fourslices.output.handout.render.designs import template
from fourslices.output.handout.render.document import Beside, Document, Listing, Matrix, Part, Section, breadth, shown
from fourslices.output.handout.render.drawing import WIDTH
from fourslices.output.handout.render.typeset import as_picture
from fourslices.output.theme import Theme

_PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Pt(612), Pt(792))}
_TEXT_WIDTH = 510
"""In points, as are the lengths below."""
_TURNED_WIDTH = 18
"""The column for the name that runs up the side of a slice."""
_TABLE_FONT, _DIGIT = "Calibri", 0.51
"""Word breaks a figure that is too wide for its cell, so tables keep to a font whose digits' width is known."""


@dataclass(frozen=True)
class _Fit:
    size: float
    widths: list[float]
    margin: float


def as_word(document: Document, theme: Theme, paper: str) -> bytes:
    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = _PAPERS[paper]
    page.left_margin = page.right_margin = Mm(15)
    page.top_margin, page.bottom_margin, page.footer_distance = Mm(16), Mm(18), Mm(9)
    properties = file.core_properties
    properties.title, properties.author, properties.comments = document.title, "", ""
    properties.created = properties.modified = datetime.now(UTC)
    _add_styles(file, theme)

    def picture(chart: Chart) -> str:
        png = io.BytesIO(as_picture(Section("", (chart,)), theme, "png"))
        inline = file.part.new_pic_inline(png, Pt(WIDTH), None)
        inline.attrib.update({"distL": "0", "distR": "0"})
        inline.docPr.attrib.update({"id": str(next(numbers)), "descr": chart.title})
        return str(inline.xml)

    numbers = count(1)
    body, footer, compatibility = parse_xml(
        template("word.xml").render(
            document=document,
            colours=theme.colours,
            in_one_column=_in_one_column,
            kind=lambda part: type(part).__name__,
            picture=picture,
            listing_widths=_listing_widths,
            fitted=_fitted,
            turned_width=_TURNED_WIDTH,
        )
    )
    file.element.body[:0] = list(body)
    page.footer.part.element[:] = list(footer)
    file.settings.element.xpath("w:compat")[0][:] = list(compatibility)
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def _add_styles(file: WordFile, theme: Theme) -> None:
    for name, size, colour, before, after in (
        ("Normal", 10.5, "ink", 0, 5),
        ("Title", 19, "accent", 0, 4),
        ("Heading 1", 12.5, "accent", 14, 4),
        ("Footer", 8, "muted", 0, 0),
        ("Note", 9, "muted", 3, 4),
        ("Worked", 9.5, "ink", 3, 5),
        ("Answer", 10.5, "ink", 4, 8),
        ("Figures", 9, "ink", 0, 0),
    ):
        if name not in file.styles:
            file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
        style = file.styles[name]
        # Word's own styles name a theme font, which would outrank this one.
        for setting in style.element.xpath("w:rPr/w:rFonts | w:rPr/w:szCs | w:pPr/w:pBdr | w:pPr/w:tabs"):
            setting.getparent().remove(setting)
        style.font.name, style.font.size = _TABLE_FONT if name == "Figures" else theme.font, Pt(size)
        style.font.color.rgb = RGBColor.from_string(theme.colours[colour])
        style.font.bold = style.font.cs_bold = name in ("Title", "Heading 1", "Answer")
        # Right-to-left scripts have a size of their own.
        style.element.rPr.sz.addnext(parse_xml(f'<w:szCs {nsdecls("w")} w:val="{2 * size:.0f}"/>'))
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1


def _in_one_column(parts: Iterable[Part]) -> list[Part | list[Chart]]:
    """Tables inside tables are hard to edit, so only charts stay side by side."""
    flat = [each for part in parts for each in ((*part.left, *part.right) if isinstance(part, Beside) else (part,))]
    column: list[Part | list[Chart]] = []
    for are_charts, run in groupby(shown(tuple(flat)), lambda part: isinstance(part, Chart)):
        if are_charts:
            column.append([part for part in run if isinstance(part, Chart)])
        else:
            column += run
    return column


def _listing_widths(listing: Listing) -> list[float]:
    """If it is too wide, the headings wrap, and then the columns of words."""
    columns = list(zip(listing.header, listing.widest, strict=True))
    widths = [12 + 4.8 * max(map(len, texts)) for texts in columns]
    if sum(widths) > _TEXT_WIDTH:
        widths = [12 + 4.8 * max(map(len, (*heading.split(), widest))) for heading, widest in columns]
    words = sum(widths[at] for at in listing.word_columns)
    room = max(_TEXT_WIDTH - (sum(widths) - words), 60)
    return [width * min(1, room / words) if at in listing.word_columns else width for at, width in enumerate(widths)]


def _fitted(matrix: Matrix) -> _Fit:
    """The largest type that fits, and the columns' widths."""
    lengths = [_DIGIT * breadth(text) for text in matrix.widest]
    room = _TEXT_WIDTH - (_TURNED_WIDTH if matrix.down else 0)
    size = next((size for size in (9.5, 8.5, 7.5, 7, 6.5) if size * sum(lengths) + 2.4 * len(lengths) <= room), 6)
    gap = min((room - size * sum(lengths)) / len(lengths), 24)
    return _Fit(size, [size * length + gap for length in lengths], max(0, gap / 2 - 0.6))
