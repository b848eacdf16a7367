"""The sheets behind the slices: the difference, the details, each part's own, and the checks."""

from fourslices.files.areas import Area
from fourslices.formula.checks import OK, WAITING
from fourslices.formula.expression import Block
from fourslices.model.assemble import Model
from fourslices.model.results.exhibit import Columns, Exhibit, Figures, Row
from fourslices.output import views
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.slice_sheets import share_decimals
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

_LONGEST_PAGE = 80
_DIFFERENCE = " The difference is always treatment minus control."


def add_difference(placer: Placer, sheet: Sheet, top: int, model: Model) -> int:
    """Add the interval, and the table that it is read from. Returns the next free row."""
    columns = model.read_off.distribution.columns
    sheet.title(top, "The difference: treatment minus control")
    placer.words(sheet, top + 1, 1, views.DIFFERENCE, "paragraph", len(columns))
    row = placer.figures(sheet, top + 3, views.interval_ends(model), len(columns) - 2) + 1
    end = placer.items(sheet, row, (Columns("", columns), model.chart), len(columns))
    sheet.repeated_row = row
    if not model.axes.is_listed:
        share_decimals(sheet, placer.homes[columns[1].key])
    return end


def add_settings(placer: Placer, sheet: Sheet, top: int, model: Model, span: int) -> int:
    """Every input that has no home yet, with its prompt beside it. A group's own stand in the groups' columns."""
    waiting = {
        key: block
        for key, block in model.blocks.items()
        if block.declared
        and not block.declared.fixed
        and key not in {*placer.homes, *placer.look.unasked}
        and block.shape == (1, 1)
    }
    source, roles = waiting.pop("source"), [sample.role for sample in model.samples]
    shared: list[Row] = []
    paired: list[Row] = []
    for key, block in waiting.items():
        assert block.declared is not None
        each = [waiting.get(f"{role}_{block.declared.name}") for role in roles]
        if block not in each:
            shared.append(Row(block.label, (block,)))
        elif key == next(cell.key for cell in each if cell is not None):
            paired.append(Row(block.label, tuple(each)))
    tables = (
        Figures("Settings", ("",), tuple(shared)),
        Figures("Each group's settings", tuple(map(str.title, roles)), tuple(paired)),
    )
    for table in tables:
        if table.rows:
            for row, each_row in enumerate(table.rows, top + 1):
                prompt = next(cell.declared.prompt for cell in each_row.cells if cell is not None and cell.declared)
                sheet.text(row, span + 4, prompt, "note")
            top = placer.figures(sheet, top, table, span) + 1
    sheet.text(top, 1, source.label)
    placer.words(sheet, top, span + 1, source, "input", 4 if span == 1 else 8)
    return top + 2


def details(placer: Placer, model: Model) -> Sheet:
    width = 5 if model.evidence.answer.comparison else 3
    sheet = Sheet("Details", [56, *[14] * (width - 1), 3, 60, 2])
    sheet.title(1, "Details", "More settings, and every result." + (_DIFFERENCE if len(model.samples) == 2 else ""))
    row = add_settings(placer, sheet, 4, model, 1)
    sheet.print_area = Area(
        sheet.name,
        1,
        1,
        placer.items(sheet, row, (*model.evidence.answer.comparison, model.results, *model.more), width),
        width + 3,
    )
    return sheet


def exhibit_sheet(placer: Placer, exhibit: Exhibit) -> Sheet:
    tables = [item for item in exhibit.items if isinstance(item, Figures | Columns)]
    width = max([3, *(len(each.columns) + 1 if isinstance(each, Figures) else len(each.blocks) for each in tables)])
    has_labels = any(isinstance(each, Figures) or each.blocks[0].kind == "text" for each in tables)
    sheet = Sheet(exhibit.name, [40 if has_labels else 16, *[16 if width < 7 else 13.5] * (width - 1), 3, 66])
    sheet.title(1, exhibit.title)
    placer.words(sheet, 2, 1, exhibit.note, "paragraph", width)
    if placer.items(sheet, 4, exhibit.items, width) > _LONGEST_PAGE:
        sheet.breaks = None
        sheet.repeated_row = max(sheet.placed, key=lambda each: each.area.rows).area.row - 1
        sheet.frozen = (sheet.repeated_row if exhibit.is_listing else 0, 0)
    if exhibit.is_listing:
        sheet.print_area = sheet.extent()._replace(rows=min(sheet.extent().rows, 30))
    homes = {each.block.key: each.area for each in sheet.placed}
    for each in sheet.placed:
        if (declared := each.block.declared) and declared.choices_from:
            labels = homes[declared.choices_from]
            sheet.choices[each.block.key] = labels._replace(row=labels.row + 1, rows=labels.rows - 1)
    return sheet


def add_checks(placer: Placer, sheet: Sheet, top: int, checks: tuple[Block, ...], span: int, width: int) -> int:
    """Each result takes `width` columns."""
    note = "A failed check replaces the answer. The checks after it wait until it is mended."
    sheet.title(top, "Checks", note)
    for row, check in enumerate(checks, top + 3):
        sheet.text(row, 1, check.label)
        placer.put(sheet, row, span + 1, check, "question")
        if width > 1:
            sheet.merge(row, span + 1, 1, width)
    results = Area(sheet.name, top + 3, span + 1, len(checks))
    first = results.cells().partition(":")[0]
    sheet.highlights.append(Highlight((results,), f'AND({first}<>"{OK}",{first}<>"{WAITING}")', ("alarm",)))
    return results.last_row + 2
