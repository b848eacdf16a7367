"""A document for Word, with real headings, tables and pictures. Its markup is templates/pages/word.xml."""

import io
from datetime import UTC, datetime
from itertools import count

import docx
from docx.oxml import parse_xml
from docx.shared import Pt

from fourslices.output.handout.render.document import Chart, Document, Listing, Matrix, Passage
from fourslices.output.handout.render.markup import filled
from fourslices.output.handout.render.typeset import as_picture
from fourslices.output.theme import Theme

_TEXT_WIDTH = 510
"""In points, as are all lengths here."""
_DIGIT = 0.51
"""Word breaks a figure that is too wide for its cell, so tables keep to Calibri, whose digits' width is known."""


def as_word(document: Document, theme: Theme) -> bytes:
    file, numbers = docx.Document(), count(1)
    properties = file.core_properties
    properties.title, properties.author, properties.comments = document.title, "", ""
    properties.created = properties.modified = datetime.now(UTC)

    def picture(chart: Chart) -> str:
        png = io.BytesIO(as_picture(Passage("", [chart]), theme, "png"))
        inline = file.part.new_pic_inline(png, Pt(chart.width), None)
        inline.attrib.update({"distL": "0", "distR": "0"})
        inline.docPr.attrib.update({"id": str(next(numbers)), "descr": chart.title})
        return str(inline.xml)

    markup = filled("word.xml", theme, document=document, picture=picture, widths=_widths, fitted=_fitted)
    body, page, styles, footer, compatibility = map(list, parse_xml(markup))
    file.element.body[:0] = body
    file.element.body.sectPr[:] = page
    file.styles.element[:] = styles
    file.sections[0].footer.part.element[:] = footer
    file.settings.element.xpath("w:compat")[0][:] = compatibility
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def _widths(listing: Listing) -> list[float]:
    """Its columns' widths. The more columns there are, the sooner their text wraps."""
    most = 90 // len(listing.header)
    widths = [
        8 + 4.8 * max(len(piece) for text in texts for piece in (text[:most], *text[:24].split()))
        for texts in zip(listing.header, listing.widest, strict=True)
    ]
    return [width * min(1, _TEXT_WIDTH / sum(widths)) for width in widths]


def _fitted(matrix: Matrix, indent: float) -> tuple[float, list[float], float]:
    """The largest type that fits, the columns' widths, and the gap between them."""
    lengths, room = [_DIGIT * each for each in matrix.breadths], _TEXT_WIDTH - indent
    size = next((size for size in (9.5, 8.5, 7.5, 7, 6.5) if size * sum(lengths) + 2.4 * len(lengths) <= room), 6)
    gap = min((room - size * sum(lengths)) / len(lengths), 24)
    return size, [size * length + gap for length in lengths], gap
