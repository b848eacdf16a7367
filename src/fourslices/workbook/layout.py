"""The workbook's sheets, in order."""

from functools import lru_cache
from unicodedata import east_asian_width

from fourslices.errors import bad
from fourslices.model.blocks import Model
from fourslices.model.slices import SLICES
from fourslices.study.spec import Study
from fourslices.workbook import answer_sheet, result_sheets, slice_sheets, workings
from fourslices.xlsx.sheet import Book, Sheet

FORMAT = 1
FORMAT_NAME = "fourslices_format"
LAYOUTS = ("sheets", "stacked")


def label_lines(study: Study) -> int:
    """How many lines the longer of the groups' names needs in its cell."""
    widths = (
        sum(1.9 if east_asian_width(each) in "WF" else 1 + 0.4 * each.isupper() for each in group.label)
        for group in study.groups.values()
    )
    return 1 + int(max(widths) // 16)


@lru_cache(maxsize=16)
def lay_out(m: Model, layout: str = "sheets", lines: int = 1) -> Book:
    if layout not in LAYOUTS:
        raise bad("layout", layout, "use sheets or stacked.")
    sheets = [answer_sheet.answer(m, lines)]
    if layout == "stacked":
        sheets.append(Sheet("Slices", [slice_sheets.WIDTH], frozen=(0, 2)))
        top = 1
        for name in SLICES:
            top = slice_sheets.add_slice(sheets[-1], top, m, name)
    else:
        for name in SLICES:
            sheets.append(Sheet(name.title(), [slice_sheets.WIDTH], frozen=(slice_sheets.BODY_ROW - 1, 2)))
            slice_sheets.add_slice(sheets[-1], 1, m, name)
    sheets.append(result_sheets.difference(m))
    sheets.append(slice_sheets.prior_table(m) if m.design.prior == "table" else result_sheets.curves(m, lines))
    if m.design.draws:
        sheets += [result_sheets.simulation(m), result_sheets.draws(m)]
    sheets += [result_sheets.checks(m), slice_sheets.entries(m)]
    placed = {each.block.key for sheet in sheets for each in sheet.placed}
    return Book(sheets + workings.workings(m, placed), {FORMAT_NAME: str(FORMAT)})
