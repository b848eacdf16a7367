"""The first sheet: the counts, the answer, its chart, a few results, and the trail to the cells behind them."""

import math

from fourslices.files.areas import Area
from fourslices.formula.functions import ADDRESS, HYPERLINK, IF, join
from fourslices.model.assemble import Model
from fourslices.model.results.exhibit import Row
from fourslices.output.figures import decimals_format
from fourslices.output.workbook.placing import LINE_POINTS, Placer
from fourslices.output.workbook.writer.rules import HIDDEN
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

_ROW_POINTS = 19
_RIGHT, _RIGHT_WIDTH = 5, 88
_CHART_ROWS = 14


def answer_sheet(placer: Placer, model: Model) -> tuple[Sheet, int]:
    """The sheet without its trail, and the row at which that starts."""
    sheet = Sheet("Answer", [52, 17, 17, 3, _RIGHT_WIDTH])
    add_title(placer, sheet, model, _RIGHT)
    sheet.text(2, 1, "Type in the shaded, boxed cells, and every sheet follows.", "note")
    sheet.heights |= dict.fromkeys(range(4, 40), _ROW_POINTS)
    row = add_counts(placer, sheet, 4, model, span=1) + 1
    sheet.header(row, 1, "Settings", "", "")
    for block in model.evidence.rates.settings:
        row += 1
        sheet.text(row, 1, block.label)
        _across(sheet, placer.put(sheet, row, 2, block), "input")
    sheet.text(4, _RIGHT, "Answer", "heading")
    failed = add_answer(placer, sheet, Area(sheet.name, 5, _RIGHT, row - 4), model)
    prior, grid, source = model.notes
    placer.put(sheet, row + 1, _RIGHT, prior, "lines")
    sheet.heights[row + 1] = LINE_POINTS * math.ceil(placer.look.prior_length / _RIGHT_WIDTH) + 8
    top = row + 2
    sheet.charts.append((model.chart, Area(sheet.name, top, _RIGHT, _CHART_ROWS)))
    for row, note in enumerate((model.conclusion.caution, grid, source), top + _CHART_ROWS):
        placer.words(sheet, row, _RIGHT, note, "paragraph" if note in model.notes else "caution")
    return sheet, _add_results(placer, sheet, top, model, failed) + 1


def add_title(placer: Placer, sheet: Sheet, model: Model, columns: int) -> None:
    placer.put(sheet, 1, 1, model.title, "input_title")
    sheet.merge(1, 1, 1, columns)
    sheet.heights[1] = 28


def add_counts(placer: Placer, sheet: Sheet, top: int, model: Model, span: int) -> int:
    """Add each group's counts, with labels that take `span` columns. Returns the next free row."""
    roles = [sample.role.title() for sample in model.samples]
    sheet.header(top, 1, "Counts", *[""] * (span - 1), *roles, *[""] * (2 - len(roles)))
    for offset, label in ((1, "Name"), (3, "Trials"), (5, "Observed rate")):
        sheet.text(top + offset, 1, label)
    outcome = model.evidence.query.outcome
    for offset, usual, opening in ((2, "Successes", "Count of "), (4, "Failures", "Trials without ")):
        label_words = IF(outcome.equals("successes"), usual, join(opening, outcome))
        placer.show(sheet, top + offset, 1, f"{usual.lower()}_label", label_words, "text", "label")
    for column, (sample, rate) in enumerate(zip(model.samples, model.conclusion.observed, strict=True), span + 1):
        placer.words(sheet, top + 1, column, sample.label, "group_name")
        for row, block in enumerate((sample.counts.successes, sample.trials, sample.counts.failures), top + 2):
            placer.put(sheet, row, column, block)
        placer.show(sheet, top + 5, column, rate.key, IF(model.checks.failed > 0, "", rate), "text", "value")
    return top + 6


def add_answer(placer: Placer, sheet: Sheet, box: Area, model: Model) -> str:
    """Fill a box with the headline and its lines, with room to retype. Returns the test for a failed check."""
    width = sum(sheet.width(box.column + at) for at in range(box.columns))
    look, conclusion = placer.look, model.conclusion
    first, rest = box._replace(rows=2), box._replace(row=box.row + 2, rows=box.rows - 2)
    for area, block, style, points in (
        (first, conclusion.headline, "answer", 18 * math.ceil(1.2 * look.headline_length / width)),
        (rest, conclusion.lines, "lines", LINE_POINTS * math.ceil(look.lines_length / width)),
    ):
        placer.put(sheet, area.row, area.column, block, style)
        sheet.merged.append(area)
        for row in range(area.row, area.last_row + 1):
            sheet.heights[row] = max(sheet.heights.get(row, LINE_POINTS), math.ceil(points / area.rows))
    failed = f'LEFT({Area(*box[:3]).cells("$")},12)="Check failed"'
    sheet.highlights.append(Highlight((first,), failed, ("alarm",)))
    return failed


def _add_results(placer: Placer, sheet: Sheet, top: int, model: Model, failed: str) -> int:
    """Add the answer's figures, to the decimals that they support. Returns the next free row."""
    answer, kind = model.evidence.answer, model.evidence.rates.kind
    sheet.header(top, 1, "Results", "", "")
    areas = []
    for row, each in enumerate(model.headlines, top + 1):
        (block,) = filter(None, each.cells)
        placer.words(sheet, row, 1, each.label, "question")
        areas.append(
            placer.put(
                sheet,
                row,
                2,
                block,
                "headline",
                kind={"amount": kind, "probability": "chance"}.get(block.kind),
                size=block,
            )
        )
        _across(sheet, areas[-1], "headline")
    for row, block in enumerate((answer.source, answer.decimals), top + len(areas) + 1):
        sheet.text(row, 1, block.label, "note")
        last = placer.put(sheet, row, 3, block, "outside")
    amounts = (areas[1]._replace(rows=3),)
    others = (areas[0], *areas[4:])
    sheet.highlights += [Highlight(each, failed, number_format=HIDDEN) for each in (amounts, others)]
    for digits in range(9):
        sheet.highlights.append(
            Highlight(amounts, f"{last.cells('$')}={digits}", number_format=decimals_format(digits, kind))
        )
    return last.row + 1


def _across(sheet: Sheet, cell: Area, style: str) -> None:
    """Let a cell take the next column too."""
    sheet.merge(cell.row, cell.column, 1, 2)
    sheet.text(cell.row, cell.column + 1, None, style)


def add_trail(placer: Placer, sheet: Sheet, top: int, model: Model) -> None:
    """Add a line for each slice and then for each sum, with a link to its cell. Those must have their homes."""
    trail, read_off = model.trail, model.read_off
    sheet.header(top, 1, "Follow the answer through the slices", "Value", "Its cell")
    placer.words(sheet, top + 1, 1, trail.model, "question", 3)
    sums = (
        Row(trail.sum_label, (read_off.claimed.total,)),
        Row("Added up in order, they reach the interval's low end at", (read_off.ends[0].place,)),
    )
    homes = (*(each.cells for each in model.slices), *(each.cells[0] for each in sums))
    for at, (step, home) in enumerate(zip((*trail.steps, *sums), filter(None, homes), strict=True), top + 2):
        (value,), area = filter(None, step.cells), placer.homes[home.key]
        placer.words(sheet, at, 1, step.label, "question")
        placer.put(sheet, at, 2, value)
        place = (
            (area.row, area.column) if home is value else (trail.row + (area.row - 1), trail.column + (area.column - 1))
        )
        target = join(area.sheet, "!", ADDRESS(*place, 4))
        placer.show(sheet, at, 3, "link", HYPERLINK(join("#", target), target), "text", "cell_link")
