"""The sheets behind the slices: the difference, the details, each part's own, and the checks."""

from fourslices.files.areas import Area
from fourslices.formula.checks import OK, WAITING
from fourslices.model.assemble import Model
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, listed, row
from fourslices.output import views
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.slice_sheets import share_decimals
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

_LISTED_IN_PRINT = 30


def add_difference(placer: Placer, sheet: Sheet, model: Model) -> None:
    """Add the interval, and the table that it is read from."""
    columns = model.read_off.distribution.columns
    top = sheet.start("The difference: treatment minus control", views.DIFFERENCE)
    top = placer.figures(sheet, top + 3, views.interval_ends(model), len(columns) - 2)
    placer.items(sheet, top, (views.WITHIN_A_ROW, Columns("", columns), model.chart), len(columns))
    numbers = placer.homes[columns[0].key]
    is_an_end = ",".join(f"$A{numbers.row}={placer.homes[end.row.key].cells('$')}" for end in model.read_off.ends)
    sheet.highlights.append(Highlight((numbers,), f"OR({is_an_end})", ("bold",), heat=1))
    share_decimals(sheet, model, placer.homes[columns[1].key])


def settings_tables(placer: Placer, model: Model) -> list[Figures]:
    """The single inputs that have no home yet, but for the source: the shared ones, and each group's own."""
    taken = {"source", *placer.homes, *placer.measures.unasked}
    waiting = {
        key: block
        for key, block in model.blocks.items()
        if block.declared and not block.declared.fixed and block.shape == (1, 1) and not key.startswith("subset_")
        if key not in taken
    }
    names = [key.removeprefix("control_") for key in waiting if key.startswith("control_")]
    pairs = [(waiting.pop(f"treatment_{name}", None), waiting.pop(f"control_{name}")) for name in names]
    paired = tuple(row(control.label, treatment, control) for treatment, control in pairs)
    tables = listed("Settings", *waiting.values()), Figures("Each group's settings", views.ROLES, paired)
    return [table for table in tables if table.rows]


def details(placer: Placer, model: Model) -> Sheet:
    """The settings that the first sheet has no room for, each beside its prompt, and every result."""
    sheet, source = Sheet("Details", [56, 15]), model.blocks["source"]
    sheet.start("Details", "More settings, and every result.")
    top = placer.items(sheet, 4, settings_tables(placer, model), 5)
    prompts = {each.area.row: each.block.declared.prompt for each in sheet.placed if each.block.declared}
    for at, prompt in prompts.items():
        placer.words(sheet, at, 4, prompt, "lines", 4)
    sheet.text(top, 1, source.label)
    placer.words(sheet, top, 2, source, "input", 4)
    placer.items(sheet, top + 2, (*model.answer.comparison, model.results, *model.more), 5)
    return sheet


def exhibit_sheet(placer: Placer, exhibit: Exhibit) -> Sheet:
    """An optional part's own sheet."""
    tables = [item for item in exhibit.items if isinstance(item, Figures | Columns)]
    width = max([3, *(len(each.columns) + 1 if isinstance(each, Figures) else len(each.blocks) for each in tables)])
    has_labels = any(isinstance(each, Figures) or each.blocks[0].kind == "text" for each in tables)
    sheet = Sheet(exhibit.name, [36 if has_labels else 15, *[15] * (width - 1), 3, 66])
    sheet.start(exhibit.title)
    placer.items(sheet, 2, (exhibit.note, *exhibit.items), width)
    if exhibit.is_listing:
        sheet.frozen = (sheet.repeated_row, 0)
        sheet.breaks, sheet.print_area = [], sheet.extent()._replace(rows=_LISTED_IN_PRINT)
    return sheet


def add_checks(placer: Placer, sheet: Sheet, model: Model, column: int) -> None:
    """Add each check, with its result in that column."""
    top = sheet.start("Checks", "A failed check replaces the answer. The checks after it wait until it is mended.") + 3
    for at, check in enumerate(model.checks.each, top):
        sheet.text(at, 1, check.label)
        placer.put(sheet, at, column, check, "label")
    first = Area(sheet.name, top, column)
    results, cell = first._replace(rows=len(model.checks.each)), first.cells()
    sheet.highlights.append(Highlight((results,), f'AND({cell}<>"{OK}",{cell}<>"{WAITING}")', ("alarm",)))
