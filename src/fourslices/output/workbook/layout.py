"""The workbook's sheets, in order."""

from collections.abc import Callable
from functools import lru_cache

from fourslices.model.assemble import Model
from fourslices.output.summary import LISTS, SINGLE, TABLES
from fourslices.output.workbook.answer_sheet import add_title, add_trail, answer_sheet, counts_table, notes
from fourslices.output.workbook.map import with_map
from fourslices.output.workbook.placing import Measures, Placer
from fourslices.output.workbook.result_sheets import (
    add_checks,
    add_difference,
    details,
    exhibit_sheet,
    settings_tables,
)
from fourslices.output.workbook.slice_sheets import add_bayes_table, add_slice, add_weights, slice_sheet
from fourslices.output.workbook.workings import add_sections, needed, workings
from fourslices.output.workbook.writer.sheet import Book, Sheet

_COLUMNS = 14
"""The width of the chapter's slices, which the plain sheet's text keeps to."""
_HELPERS = "The closed rows below count the checks and word the answer. Nothing in them needs changing."


@lru_cache(maxsize=24)
def lay_out(model: Model, measures: Measures, *, stacked: bool) -> Book:
    """Place every block. A stacked workbook has its four slices down one sheet, and a plain one all the rest too."""
    names = {*SINGLE, *LISTS, *TABLES, "subset_probability", *(each.total.key for each in model.slices)}
    names |= {key for key, block in model.blocks.items() if block.named}
    placer = Placer(measures, names)
    if stacked and model.design.plain:
        sheets = [_one_sheet(placer, model)]
    else:
        sheets = _many_sheets(placer, model, stacked=stacked)
    return with_map(Book(sheets, named=names, proportions=measures.proportions))


def _many_sheets(placer: Placer, model: Model, *, stacked: bool) -> list[Sheet]:
    """A sheet for each step. A block's home is the first one made that shows it, so Details is made late."""
    said = model.conclusion.headline, model.conclusion.lines
    before = [
        exhibit_sheet(placer, each._replace(items=(*said, *each.items, model.notes[0])))
        for part in model.additions
        for each in part.exhibits
        if part.leads
    ]
    answer, steps = answer_sheet(placer, model), dict[str, Sheet]()
    _add_slices(placer, model, lambda name: steps.setdefault(name, slice_sheet(name, model)), stacked=stacked)
    if columns := model.read_off.distribution.columns:
        steps["Difference"] = Sheet("Difference", [*[13.5] * len(columns), 3, 66])
        add_difference(placer, steps["Difference"], model)
    add_trail(placer, answer, model)
    after = [exhibit_sheet(placer, each) for part in model.additions if not part.leads for each in part.exhibits]
    add_checks(placer, checks := Sheet("Checks", [52, 120]), model, 2)
    sheets = [*before, answer, *steps.values(), details(placer, model), *after, checks]
    return [*sheets, workings(placer, needed(placer, model.sections, sheets))]


def _one_sheet(placer: Placer, model: Model) -> Sheet:
    """The plain workbook, with the headline, the counts and the settings held in view above the slices."""
    sheet = slice_sheet("Slices", model)
    add_title(placer, sheet, model, _COLUMNS)
    top = placer.items(sheet, 2, [model.conclusion.headline], _COLUMNS)
    ends = [placer.figures(sheet, top, counts_table(placer, model), 2)]
    for table, span, left in zip(settings_tables(placer, model), (3, 2), (6, 11), strict=False):
        ends.append(placer.figures(sheet, top, table, span, left))
    placer.items(sheet, max(ends) + 1, [model.conclusion.lines], _COLUMNS)
    _add_slices(placer, model, lambda _: sheet, stacked=True)
    if model.read_off.distribution.columns:
        add_difference(placer, sheet, model)
    top = sheet.start("Read from the posterior", "Each probability adds up cells of slice 4.")
    placer.items(sheet, top + 3, (model.results, notes(placer, model)), 8, 4)
    add_checks(placer, sheet, model, 5)
    sheet.frozen, sheet.print_area = (ends[0] - 1, 0), sheet.extent()
    top = sheet.print_area.rows + 2
    sheet.text(top, 1, _HELPERS, "note")
    end = add_sections(placer, sheet, top + 1, needed(placer, model.sections, [sheet]), first=6)
    sheet.grouped.update(range(top + 1, end))
    return sheet


def _add_slices(placer: Placer, model: Model, sheet_for: Callable[[str], Sheet], *, stacked: bool) -> None:
    """Add the slices, and then any earlier study or table that their prior comes from."""
    if len(model.samples) == 1:
        add_bayes_table(placer, sheet_for("Slices"), model)
        return
    for each in model.slices:
        add_slice(placer, sheet_for("Slices" if stacked else each.name.title()), model, model.bayes, each)
    if model.earlier:
        for each in model.earlier.slices:
            add_slice(placer, sheet_for("Earlier"), model, model.earlier, each)
    if model.first_prior.weights:
        add_weights(placer, sheet_for("Weights"), model, model.first_prior.weights)
