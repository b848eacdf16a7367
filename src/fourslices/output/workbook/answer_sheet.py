"""The first sheet: the counts, the answer, its chart and a few results."""

import math

from fourslices.files.areas import Area
from fourslices.formula.expression import Block
from fourslices.formula.functions import IF, join
from fourslices.model.assemble import Model
from fourslices.output.views import leading_plot
from fourslices.output.workbook.placing import LINE_POINTS, Placer
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

_ROW_POINTS = 19
_RIGHT, _RIGHT_WIDTH = 5, 84


def answer_sheet(placer: Placer, model: Model) -> Sheet:
    front, sheet = model.front, Sheet("Answer", [36, 17, 17, 3, _RIGHT_WIDTH])
    add_title(placer, sheet, model, _RIGHT)
    sheet.text(2, 1, "Type in the shaded, boxed cells, and every sheet follows.", "note")
    sheet.heights |= dict.fromkeys(range(4, 30), _ROW_POINTS)
    row = add_counts(placer, sheet, 4, model, span=1) + 1
    sheet.header(row, 1, "Settings", "", "")
    for block in front.settings:
        row += 1
        sheet.text(row, 1, block.label)
        placer.put(sheet, row, 2, block)
        sheet.merge(row, 2, 1, 2)
        sheet.text(row, 3, None, "input")

    sheet.text(4, _RIGHT, "Answer", "heading")
    add_answer(placer, sheet, Area(sheet.name, 5, _RIGHT, row - 4), model)
    row += 1
    placer.put(sheet, row, _RIGHT, front.caution, "caution")
    sheet.heights[row] = 2 * LINE_POINTS + 2
    row = top = row + 1
    sheet.header(row, 1, "Results", "", "")
    for each in front.headlines:
        row += 1
        sheet.heights[row] = 2 * LINE_POINTS + 6
        placer.words(sheet, row, 1, each.label, "question")
        assert each.cells[0] is not None
        _show_unless_failed(placer, sheet, row, 2, each.cells[0], model, "headline")
        sheet.merge(row, 2, 1, 2)
    last = top + 9
    sheet.charts.append(
        (leading_plot(model, grid_leads=placer.look.grid_leads), Area(sheet.name, top, _RIGHT, last - top))
    )
    placer.words(sheet, last, 1, front.source, "paragraph", _RIGHT)
    return sheet


def add_title(placer: Placer, sheet: Sheet, model: Model, columns: int) -> None:
    placer.put(sheet, 1, 1, model.front.title, "input_title")
    sheet.merge(1, 1, 1, columns)
    sheet.heights[1] = 28


def add_counts(placer: Placer, sheet: Sheet, top: int, model: Model, span: int) -> int:
    """The labels take `span` columns. Returns the next free row."""
    roles = [sample.role.title() for sample in model.samples]
    sheet.header(top, 1, "Counts", *[""] * (span - 1), *roles, *[""] * (2 - len(roles)))
    for offset, label in ((1, "Name"), (3, "Trials"), (5, "Observed rate")):
        sheet.text(top + offset, 1, label)
    outcome = model.evidence.settings.outcome
    is_usual = outcome.equals("successes")
    placer.show(
        sheet, top + 2, 1, "successes_label", IF(is_usual, "Successes", join("Count of ", outcome)), "text", "label"
    )
    placer.show(sheet, top + 4, 1, "failures_label", IF(is_usual, "Failures", "The others"), "text", "label")
    for column, (sample, rate) in enumerate(zip(model.samples, model.front.rates, strict=True), span + 1):
        placer.words(sheet, top + 1, column, sample.label, "group_name")
        for row, block in enumerate((sample.counts.successes, sample.trials, sample.counts.failures), top + 2):
            placer.put(sheet, row, column, block)
        _show_unless_failed(placer, sheet, top + 5, column, rate, model, "value")
    return top + 6


def add_answer(placer: Placer, sheet: Sheet, box: Area, model: Model) -> None:
    """The box's rows grow to hold this study's answer, with room for a longer one after retyping."""
    cell = placer.put(sheet, box.row, box.column, model.front.answer, "answer")
    sheet.merged.append(box)
    sheet.highlights.append(Highlight((cell,), f'LEFT({cell.cells("$")},12)="Check failed"', ("alarm",)))
    width = sum(sheet.width(box.column + at) for at in range(box.columns))
    needed = 16.5 * math.ceil(1.12 * placer.look.answer_length / width)
    for row in range(box.row, box.last_row + 1):
        sheet.heights[row] = max(sheet.heights.get(row, 0), math.ceil(needed / box.rows))


def _show_unless_failed(
    placer: Placer, sheet: Sheet, row: int, column: int, words: Block, model: Model, style: str
) -> None:
    placer.show(sheet, row, column, words.key, IF(model.checks.failed > 0, "", words), "text", style)
