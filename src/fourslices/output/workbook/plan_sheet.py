"""A plan's workbook: one sheet, with the inputs, the answer, a table and a chart above the working, and its Map."""

from fourslices.files.areas import Area
from fourslices.model.results.exhibit import Columns, listed
from fourslices.model.sizing import INPUTS, sizing
from fourslices.output.workbook.map import with_map
from fourslices.output.workbook.placing import TYPE_HERE, Placer
from fourslices.output.workbook.workings import add_sections
from fourslices.output.workbook.writer.sheet import Book, Sheet


def plan_book() -> Book:
    """Lay out the plan's blocks."""
    register, plot = sizing()
    blocks, placer, sheet = register.blocks, Placer(names=register.blocks), Sheet("Plan", [42, 20, 12], breaks=None)
    sheet.start("How large a study?", f"{TYPE_HERE} The working is below, and is not printed.")
    tables = (
        listed("Assumptions", *(blocks[key] for key in INPUTS)),
        listed("Results", blocks["size"], blocks["chance"], blocks["false_alarm"]),
        Columns("", (blocks["sizes"], blocks["chances"])),
    )
    end = placer.items(sheet, 4, tables, 2)
    placer.put(sheet, 4, 4, blocks["headline"], "answer")
    sheet.merge(4, 4, 3, 9)
    for line in range(1, 6):
        placer.put(sheet, 6 + line, 4, blocks[f"line_{line}"], "label")
    sheet.charts.append((plot, Area(sheet.name, 13, 4, end - 14, 9)))
    sheet.print_area = sheet.extent()
    add_sections(placer, sheet, end + 1, register.sections, first=3)
    return with_map(Book([sheet]))
