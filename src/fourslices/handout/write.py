"""Write a solution's handout."""

from pathlib import Path

from fourslices.files import Where
from fourslices.handout.example import worked_example
from fourslices.handout.slices import Slices
from fourslices.model.slices import SLICES
from fourslices.model.solve import Solution
from fourslices.pages.document import Document, Section, Text
from fourslices.pages.html import as_fragment
from fourslices.pages.typeset import as_pdf as as_pdf
from fourslices.pages.write import paper_named as paper_named
from fourslices.pages.write import write_document
from fourslices.report.theme import Theme, default_theme


def write_handout(solution: Solution, path: Where, theme: Theme, *, paper: str = "a4", force: bool = False) -> Path:
    return write_document(worked_example(solution), path, theme, paper=paper, force=force)


def slices_html(solution: Solution) -> str:
    """A fragment for a notebook."""
    slices = Slices(solution)
    answer = Section(solution.study.title, (Text(solution.values.item("answer"), "answer"), *slices.guide()))
    return as_fragment(Document("", "", (answer, *map(slices.section, SLICES))), default_theme())
