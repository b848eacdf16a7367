"""A chart for Python users."""

from dataclasses import dataclass
from pathlib import Path

from fourslices.files.writing import Where, with_suffix
from fourslices.output.handout.render.document import Chart, Document, Passage
from fourslices.output.handout.render.markup import as_svg
from fourslices.output.handout.render.write import PICTURES, write_document
from fourslices.output.theme import default_theme


@dataclass(frozen=True, repr=False)
class Picture:
    """A chart that shows itself in a notebook. Its numbers are in `chart`."""

    chart: Chart

    def save(self, path: Where, *, force: bool = False) -> Path:
        """Write the picture, and return its path.

        Args:
            path: A name that ends with .png or .svg.
            force: Replace the file even if someone has edited it.
        """
        document = Document("", "", [Passage("", [self.chart])])
        return write_document(document, with_suffix(path, *PICTURES), default_theme(), force=force)

    def __repr__(self) -> str:
        return f"<Picture: {self.chart.title}>"

    def _repr_svg_(self) -> str:
        return as_svg(self.chart, default_theme(), zoom=1.5)
