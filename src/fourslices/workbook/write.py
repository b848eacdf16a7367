"""Write a study's workbook."""

from pathlib import Path

from fourslices.files import Where
from fourslices.model.solve import Solution
from fourslices.report.theme import Theme
from fourslices.workbook.layout import label_lines, lay_out
from fourslices.xlsx.package import write_book


def write_workbook(
    solution: Solution, path: Where, theme: Theme, *, layout: str = "sheets", force: bool = False
) -> Path:
    return write_book(
        lay_out(solution.model, layout, label_lines(solution.study)), path, theme, solution.values, force=force
    )
