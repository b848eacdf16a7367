"""The workbook's sheets, in order."""

from dataclasses import replace
from functools import lru_cache

from fourslices.files.areas import Area
from fourslices.model.assemble import Model
from fourslices.output.summary import LISTS, SINGLE, TABLES
from fourslices.output.workbook import result_sheets, slice_sheets
from fourslices.output.workbook.answer_sheet import add_answer, add_counts, add_title, add_trail, answer_sheet
from fourslices.output.workbook.map import with_map
from fourslices.output.workbook.placing import Look, Placer
from fourslices.output.workbook.slice_sheets import BODY_ROW, widths_for
from fourslices.output.workbook.workings import add_sections, needed, workings
from fourslices.output.workbook.writer.sheet import Book, Sheet

_LABEL_SPAN = 4
"""On a sheet of narrow columns, labels take this many."""


@lru_cache(maxsize=16)
def lay_out(model: Model, look: Look) -> Book:
    placer = Placer(look)
    names = {*SINGLE, *LISTS, *TABLES, "subset_probability", *(each.total.key for each in model.slices)}
    names |= {key for key, block in model.blocks.items() if block.named}
    sheets = _plain(placer, model, names) if model.design.plain else _full(placer, model, names)
    return with_map(Book(sheets, named=names, proportions=look.proportions))


def _full(placer: Placer, model: Model, names: set[str]) -> list[Sheet]:
    """A block's home is the first sheet made that shows it, so they are made in another order than they stand."""
    leading = [each for part in model.additions if part.leads for each in part.exhibits]
    before = [
        result_sheets.exhibit_sheet(placer, replace(each, items=(model.conclusion.headline, *each.items)))
        for each in leading
    ]
    sheets = [*before, *_answer_and_slices(placer, model)]
    parts = [each for part in model.additions if not part.leads for each in part.exhibits]
    after = [result_sheets.exhibit_sheet(placer, each) for each in parts]
    checks = Sheet("Checks", [52, 120])
    result_sheets.add_checks(placer, checks, 1, model.checks.each, 1, 1)
    sheets += [result_sheets.details(placer, model), *after, checks]
    return [*sheets, workings(placer, needed(model.sections, sheets, names), names)]


def _answer_and_slices(placer: Placer, model: Model) -> list[Sheet]:
    """The first sheet, and those that its trail leads through."""
    first, row = answer_sheet(placer, model)
    sheets = [first, *_slices(placer, model)]
    if model.read_off.distribution.columns:
        sheets.append(_difference(placer, model))
    add_trail(placer, first, row, model)
    return sheets


def _slices(placer: Placer, model: Model) -> list[Sheet]:
    if len(model.samples) == 1:
        sheet = Sheet("Slices", [15], breaks=None if model.axes.shape[0] > 70 else [])
        slice_sheets.add_bayes_table(placer, sheet, 1, model)
        return [sheet]
    sheets = []
    if placer.look.layout == "stacked":
        sheets.append(Sheet("Slices", widths_for(model), frozen=(0, 2)))
        top = 1
        for each in model.slices:
            top = slice_sheets.add_slice(placer, sheets[-1], top, model, model.bayes, each)
    else:
        for each in model.slices:
            sheets.append(Sheet(each.name.title(), widths_for(model), frozen=(BODY_ROW - 1, 2)))
            slice_sheets.add_slice(placer, sheets[-1], 1, model, model.bayes, each)
    if model.earlier:
        sheets.append(Sheet("Earlier", widths_for(model), frozen=(0, 2)))
        _add_earlier(placer, sheets[-1], 1, model)
    if model.prior.weights is not None:
        sheets.append(Sheet("Weights", widths_for(model), frozen=(BODY_ROW - 1, 2)))
        slice_sheets.add_weights(placer, sheets[-1], 1, model, model.prior.weights)
    return sheets


def _add_earlier(placer: Placer, sheet: Sheet, top: int, model: Model) -> int:
    for each in model.earlier.slices if model.earlier else ():
        top = slice_sheets.add_slice(placer, sheet, top, model, model.earlier, each)  # type: ignore[arg-type]
    return top


def _difference(placer: Placer, model: Model) -> Sheet:
    sheet = Sheet("Difference", [*[13.5] * len(model.read_off.distribution.columns), 3, 66])
    if result_sheets.add_difference(placer, sheet, 1, model) > 100:
        sheet.breaks = None
    return sheet


def _plain(placer: Placer, model: Model, names: set[str]) -> list[Sheet]:
    """Stacked, it is one sheet, with the counts and the answer held in view above the slices."""
    is_pair = len(model.samples) == 2
    if placer.look.layout == "sheets":
        sheets = [*_answer_and_slices(placer, model), Sheet("Read-offs", widths_for(model))]
        sheet, top = sheets[-1], 1
    else:
        sheets = [sheet := Sheet("Slices", widths_for(model), frozen=(7, 0))]
        add_title(placer, sheet, model, 14)
        top = add_counts(placer, sheet, 2, model, span=2) + 1
        sheet.header(2, 6, "Answer", *[""] * 10)
        add_answer(placer, sheet, Area(sheet.name, 3, 6, 5, 11), model)
        if is_pair:
            for each in model.slices:
                top = slice_sheets.add_slice(placer, sheet, top, model, model.bayes, each)
            top = _add_earlier(placer, sheet, top, model)
            if model.prior.weights is not None:
                top = slice_sheets.add_weights(placer, sheet, top, model, model.prior.weights)
        else:
            top = slice_sheets.add_bayes_table(placer, sheet, top, model)
    starts = [top]
    if is_pair and placer.look.layout == "stacked":
        starts.append(result_sheets.add_difference(placer, sheet, top, model))
    sheet.title(starts[-1], "Read from the posterior", "Each probability adds up cells of slice 4.")
    top = placer.figures(sheet, starts[-1] + 3, model.results, _LABEL_SPAN) + 1
    starts.append(result_sheets.add_settings(placer, sheet, top, model, _LABEL_SPAN))
    top = result_sheets.add_checks(placer, sheet, starts[-1], model.checks.each, _LABEL_SPAN, 12)
    sheet.breaks = [*(sheet.breaks or ()), *(start for start in starts if start > 1)]
    sheet.print_area = Area(sheet.name, 1, 1, top - 1, max(16, sheet.extent().columns))
    breaks = list(sheet.breaks)
    sheet.title(top, "How the checks and the answer are worded", "Nothing here needs changing, and it is not printed.")
    add_sections(placer, sheet, top + 3, needed(model.sections, sheets, names), names, first=_LABEL_SPAN + 2)
    sheet.breaks = breaks
    return sheets
