"""A chart for Python users."""

from dataclasses import dataclass
from pathlib import Path

from fourslices.files.writing import Where
from fourslices.output.handout.render.document import Chart, Passage
from fourslices.output.handout.render.markup import as_svg
from fourslices.output.handout.render.write import write_picture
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
        return write_picture(Passage("", [self.chart]), path, default_theme(), force=force)

    def __repr__(self) -> str:
        return f"<Picture: {self.chart.title}>"

    def _repr_svg_(self) -> str:
        return as_svg(self.chart, default_theme(), zoom=1.5)
