"""A document as PDF, or one section as a picture, through Typst."""

import json
import re
import warnings
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from fourslices.errors import listed
from fourslices.output.handout.render.chart import Chart
from fourslices.output.handout.render.designs import design
from fourslices.output.handout.render.document import (
    Beside,
    Cell,
    Document,
    Listing,
    Matrix,
    Section,
    Text,
    breadth,
    shown,
)
from fourslices.output.handout.render.drawing import as_svg
from fourslices.output.theme import Theme

if TYPE_CHECKING:
    import typst

PIXELS_PER_INCH = 250
_LONG_WORD = "[0-9A-Z_a-z\u00c0-\u052f]{24,}"
"""One that may be too wide for its column."""


def as_pdf(document: Document, theme: Theme, paper: str) -> bytes:
    return _typeset({"document": document, "paper": {"a4": "a4", "letter": "us-letter"}[paper]}, theme, "pdf")


def as_picture(section: Section, theme: Theme, form: Literal["png", "svg"]) -> bytes:
    """The picture is as large as its contents."""
    return _typeset({"section": section}, theme, form)


def _typeset(contents: dict[str, Any], theme: Theme, form: Literal["pdf", "png", "svg"]) -> bytes:
    def plain(item: Any) -> Any:
        fields: dict[str, Any]
        match item:
            case Cell():
                return [item.text, item.roles]
            case Chart():
                fields = {"title": item.title, "svg": as_svg(item, theme)}
            case Text():
                fields = {"style": item.style, "spans": item.spans}
            case Matrix():
                fields = vars(item) | {"breadths": [breadth(text) for text in item.widest]}
            case Listing():
                fields = vars(item) | {"widest": item.widest}
            case Section():
                fields = vars(item) | {"parts": shown(item.parts)}
            case Beside():
                fields = {"left": shown(item.left), "right": shown(item.right)}
            case _:
                fields = vars(item)
        return fields | {"kind": type(item).__name__}

    data = json.dumps(contents | {"font": theme.font, "colours": theme.colours}, default=plain, ensure_ascii=False)
    if missing := [character for character in sorted(set(data)) if character > "\u017f" and not _has_glyph(character)]:
        warnings.warn(
            f"no installed font has {listed(missing)}, so the page shows a box for each. Install a font that does.",
            stacklevel=2,
        )
    inputs = {"data": data, "long": _LONG_WORD if re.search(_LONG_WORD, data) else ""}
    made = _compiler().compile(design("page.typ").encode(), format=form, ppi=PIXELS_PER_INCH, sys_inputs=inputs)
    assert isinstance(made, bytes)
    return made


@cache
def _compiler() -> "typst.Compiler":
    import typst

    return typst.Compiler()


@cache
def _has_glyph(character: str) -> bool:
    """Typst draws a missing glyph as a box without a word, except in PDF/A, which forbids that."""
    import typst

    probe = b"#set document(date: datetime(year: 2000, month: 1, day: 1))\na#sys.inputs.text"
    try:
        _compiler().compile(input=probe, sys_inputs={"text": character}, pdf_standards="a-2b")
    except typst.TypstError as error:
        return "could not be displayed" not in str(error)
    return True
