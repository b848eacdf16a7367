"""Write a document or a picture in the form that its file's name asks for."""

from dataclasses import replace
from pathlib import Path

from fourslices.files.writing import ending, write_file
from fourslices.output.handout.render.document import Document, Text
from fourslices.output.handout.render.markup import filled
from fourslices.output.handout.render.seals import is_sealed, sealed
from fourslices.output.handout.render.typeset import as_pdf, as_picture
from fourslices.output.theme import Theme

DOCUMENTS = (".pdf", ".html", ".docx")
PICTURES = (".png", ".svg")


def write_document(document: Document, path: Path, theme: Theme, *, force: bool = False) -> Path:
    """Write it. A picture is for a slide, so it holds only the first passage, and no footnotes."""
    suffix = ending(path)
    if suffix == ".pdf":
        data = as_pdf(document, theme)
    elif suffix == ".html":
        data = filled("page.html", theme, document=document).encode()
    elif suffix == ".docx":
        from fourslices.output.handout.render.word import as_word

        data = as_word(document, theme)
    else:
        passage = document.passages[0]
        parts = [part for part in passage.parts if not (isinstance(part, Text) and part.style == "note")]
        data = as_picture(replace(passage, parts=parts), theme, suffix[1:])
    return write_file(path, sealed(data, suffix), force=force, untouched=is_sealed)
