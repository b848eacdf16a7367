"""Write a solution's handout."""

from pathlib import Path

from fourslices.errors import bad, option
from fourslices.files.writing import Where, with_suffix
from fourslices.model.solve import Solution
from fourslices.output.handout.example import one_part, worked_example
from fourslices.output.handout.render.document import Document
from fourslices.output.handout.render.write import DOCUMENTS, PICTURES, write_document, write_picture
from fourslices.output.theme import Theme


def write_handout(
    solution: Solution, path: Where, theme: Theme, *, paper: str = "a4", only: str | None = None, force: bool = False
) -> Path:
    """Write it in the form that the path's ending asks for. With `only`, it is that one part, or a picture of it."""
    path = with_suffix(path, *DOCUMENTS, *PICTURES)
    is_picture = path.suffix.lower() in PICTURES
    if only is None:
        if is_picture:
            raise bad("the output file", str(path), f"a picture holds one part: add {option('only', 'posterior')}.")
        return write_document(worked_example(solution), path, theme, paper=paper, force=force)
    part = one_part(solution, only)
    if is_picture:
        return write_picture(part, path, theme, force=force)
    return write_document(Document(solution.study.title, "", [part]), path, theme, paper=paper, force=force)
