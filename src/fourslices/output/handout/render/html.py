"""A document as HTML that needs no other file."""

from fourslices.output.handout.render.designs import template
from fourslices.output.handout.render.document import Document, shown
from fourslices.output.handout.render.drawing import as_svg
from fourslices.output.theme import Theme


def as_html(document: Document, theme: Theme, paper: str) -> bytes:
    return (
        template("page.html")
        .render(document=document, theme=theme, paper=paper, body=as_fragment(document, theme))
        .encode()
    )


def as_fragment(document: Document, theme: Theme) -> str:
    """For a notebook. Its styles reach nothing outside it."""
    return template("sections.html").render(
        document=document, theme=theme, shown=shown, svg=as_svg, kind=lambda part: type(part).__name__
    )
