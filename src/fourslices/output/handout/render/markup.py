"""Fill the designs in templates/pages: a chart as SVG, and a document as HTML that needs no other file."""

import jinja2

from fourslices.files.text import template
from fourslices.output.handout.render.document import Chart, Document
from fourslices.output.handout.render.drawing import Drawing
from fourslices.output.theme import Theme


def design(name: str) -> str:
    return template(f"pages/{name}")


_DESIGNS = jinja2.Environment(
    loader=jinja2.FunctionLoader(design),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def filled(name: str, theme: Theme, **given: object) -> str:
    return _DESIGNS.get_template(name).render(given, theme=theme, colours=theme.colours, svg=as_svg)


def as_svg(chart: Chart, theme: Theme, zoom: float = 1) -> str:
    return filled("chart.svg", theme, chart=chart, drawing=Drawing(chart), zoom=zoom)


def as_fragment(document: Document, theme: Theme) -> str:
    """The document for a notebook. Its styles reach nothing outside it."""
    return filled("passages.html", theme, document=document)
