"""Write a document or a picture in the form that its file's name asks for."""

from dataclasses import replace
from pathlib import Path

from fourslices.errors import bad
from fourslices.files.writing import Where, check_replaceable, with_suffix, write_file
from fourslices.output.handout.render.document import Document, Passage, Text
from fourslices.output.handout.render.markup import as_html
from fourslices.output.handout.render.seals import is_sealed, sealed
from fourslices.output.handout.render.typeset import as_pdf, as_picture
from fourslices.output.theme import Theme

DOCUMENTS = (".pdf", ".html", ".docx")
PICTURES = (".png", ".svg")


def paper_named(paper: str) -> str:
    if paper.lower() not in ("a4", "letter"):
        raise bad("paper", paper, "use a4 or letter.")
    return paper.lower()


def check_page(path: Path, *, force: bool) -> None:
    """Refuse, before any work is done, a path that the functions below would refuse."""
    check_replaceable(path, force=force, untouched=is_sealed)


def write_document(document: Document, path: Where, theme: Theme, *, paper: str = "a4", force: bool = False) -> Path:
    path = with_suffix(path, *DOCUMENTS)
    paper = paper_named(paper)
    if path.suffix.lower() == ".docx":
        from fourslices.output.handout.render.word import as_word

        return _write(path, as_word(document, theme, paper), force)
    render = as_pdf if path.suffix.lower() == ".pdf" else as_html
    return _write(path, render(document, theme, paper), force)


def write_picture(passage: Passage, path: Where, theme: Theme, *, force: bool = False) -> Path:
    """Write one passage as a picture for a slide, which carries no footnotes."""
    path = with_suffix(path, *PICTURES)
    parts = [part for part in passage.parts if not (isinstance(part, Text) and part.style == "note")]
    return _write(path, as_picture(replace(passage, parts=parts), theme, path.suffix.lower()[1:]), force)


def _write(path: Path, data: bytes, force: bool) -> Path:
    return write_file(path, sealed(data, path.suffix.lower()), force=force, untouched=is_sealed)
