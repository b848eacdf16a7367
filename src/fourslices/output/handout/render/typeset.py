"""A document as PDF, or one passage as a picture, through Typst."""

import json
import re
import warnings
from functools import cache
from typing import Any

import typst

from fourslices.errors import listed
from fourslices.output.handout.render.document import Chart, Document, Passage
from fourslices.output.handout.render.markup import as_svg, design
from fourslices.output.theme import Theme

PIXELS_PER_INCH = 250
_compiler = cache(typst.Compiler)
_LONG_WORD = "[0-9A-Z_a-z\u00c0-\u052f]{24,}"
"""One that may be too wide for its column."""
_DERIVED = ("kind", "runs", "widest", "breadths")
"""What the design reads of a content, besides its fields."""


def as_pdf(document: Document, theme: Theme) -> bytes:
    return _typeset({"document": document, "paper": theme.paper}, theme, "pdf")


def as_picture(passage: Passage, theme: Theme, form: str) -> bytes:
    """A passage as "png" or "svg", just as large as its contents."""
    return _typeset({"passage": passage}, theme, form)


def _typeset(contents: dict[str, Any], theme: Theme, form: Any) -> bytes:
    def plain(item: Any) -> Any:
        if isinstance(item, Chart):
            return {"kind": item.kind, "title": item.title, "width": item.width, "svg": as_svg(item, theme)}
        return vars(item) | {name: getattr(item, name) for name in _DERIVED if hasattr(item, name)}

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
def _has_glyph(character: str) -> bool:
    """Whether any installed font has it. Typst draws a missing glyph as a box without a word, except in PDF/A."""
    probe = b"#set document(date: datetime(year: 2000, month: 1, day: 1))\na#sys.inputs.text"
    try:
        _compiler().compile(input=probe, sys_inputs={"text": character}, pdf_standards="a-2b")
    except typst.TypstError as error:
        return "could not be displayed" not in str(error)
    return True
