"""The first sheet: the answer, the counts, a chart, a few results, and the trail to the cells behind them."""

from fourslices.files.areas import Area
from fourslices.formula.expression import Block
from fourslices.formula.functions import ADDRESS, CHAR, HYPERLINK, IF, join
from fourslices.model.assemble import Model
from fourslices.model.results.exhibit import Figures, listed, row
from fourslices.output.figures import decimals_format
from fourslices.output.workbook.placing import TYPE_HERE, Placer, has_failed
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

_HEADLINE, _RIGHT, _CHART_ROWS, _RETYPED_NAME = 3, 5, 16, 30


def answer_sheet(placer: Placer, model: Model) -> Sheet:
    """The sheet without its trail, which waits until the slices have their homes."""
    sheet = Sheet("Answer", [60, 16, 16, 3, 78])
    add_title(placer, sheet, model, _RIGHT)
    sheet.text(2, 1, TYPE_HERE, "note")
    top = placer.items(sheet, _HEADLINE, (model.conclusion.headline, model.conclusion.lines), _RIGHT)
    below = placer.figures(sheet, top, counts_table(placer, model), 3 - len(model.samples))
    sheet.make_room(top + 1, _RETYPED_NAME, sheet.width(2))
    below = placer.figures(sheet, below + 1, listed("Settings", *model.rates.settings), 2)
    _add_results(placer, sheet, below + 1, model)
    sheet.charts.append((model.chart, Area(sheet.name, top, _RIGHT, _CHART_ROWS)))
    return sheet


def add_title(placer: Placer, sheet: Sheet, model: Model, columns: int) -> None:
    """Add the study's title, which may be retyped, across so many columns."""
    placer.words(sheet, 1, 1, model.title, "input_title", columns)
    sheet.heights[1] = 28


def counts_table(placer: Placer, model: Model) -> Figures:
    """Each group's name, counts and observed rate."""
    samples, outcome = model.samples, model.rates.outcome
    successes, failures = (
        placer.shown(f"{usual.lower()}_label", IF(outcome.equals("successes"), usual, join(opening, outcome)))
        for usual, opening in (("Successes", "Count of "), ("Failures", "Trials without "))
    )
    rates = (placer.shown(rate.key, IF(model.checks.failed > 0, "", rate)) for rate in model.conclusion.observed)
    rows = (
        row("Name", *(each.label for each in samples)),
        row(successes, *(each.counts.successes for each in samples)),
        row("Trials", *(each.trials for each in samples)),
        row(failures, *(each.counts.failures for each in samples)),
        row("Observed rate", *rates),
    )
    return Figures("Counts", tuple(each.role.title() for each in samples), rows)


def notes(placer: Placer, model: Model) -> Block:
    """A line each on the prior, the grid and the source."""
    prior, grid, source = model.notes
    return placer.shown("notes", join(prior, CHAR(10), grid, CHAR(10), source))


def _add_results(placer: Placer, sheet: Sheet, top: int, model: Model) -> None:
    """Add the answer's figures, to the decimals that they support. A failed check blanks them."""
    answer, kind = model.answer, model.rates.kind
    kinds = {"amount": kind, "probability": "chance"}
    sheet.header(top, 1, "Results", "", "")
    for at, each in enumerate(model.headlines, top + 1):
        (block,) = filter(None, each.cells)
        placer.words(sheet, at, 1, each.label, "question")
        placer.put(sheet, at, 2, block, "headline", size=block, kind=kinds.get(block.kind))
        sheet.merge(at, 2, 1, 2)
    sheet.highlights.append(
        Highlight(
            (Area(sheet.name, top + 1, 1, at + 2 - top, 3),), has_failed(Area(sheet.name, _HEADLINE, 1)), ("blank",)
        )
    )
    amounts = Area(sheet.name, top + 2, 2, 3)
    decimals = placer.lines(sheet, at + 1, (answer.source, answer.decimals), 3)[-1]
    for digits in range(9):
        code = decimals_format(digits, kind)
        sheet.highlights.append(Highlight((amounts,), f"{decimals}={digits}", number_format=code))


def add_trail(placer: Placer, sheet: Sheet, model: Model) -> None:
    """Add a line for each slice and then for each sum, with a link to its cell. The notes stand beside them."""
    trail, read_off, top = model.trail, model.read_off, sheet.extent().rows + 2
    sheet.header(top, 1, "Follow the answer through the slices", "Value", "Go to its cell")
    placer.words(sheet, top + 1, 1, trail.model, "question", 3)
    tables = {step.cells[0]: each.cells for step, each in zip(trail.steps, model.slices, strict=True)}
    sums = (
        row(trail.sum_label, read_off.claimed.total),
        row("The estimate, from each rate times its posterior", *read_off.figures["estimate"].blocks()),
        row("Added up in order, the posteriors give an interval from", read_off.ends[0].place),
        row("... to", read_off.ends[1].place),
    )
    for at, step in enumerate((*trail.steps, *sums), top + 2):
        (value,) = filter(None, step.cells)
        home = placer.homes[tables.get(value, value).key]
        place = (trail.row + (home.row - 1), trail.column + (home.column - 1)) if value in tables else home[1:3]
        target = join(home.sheet, "!", ADDRESS(*place, 4))
        placer.words(sheet, at, 1, step.label, "question")
        placer.put(sheet, at, 2, value)
        placer.put(sheet, at, 3, placer.shown("link", HYPERLINK(join("#", target), target)), "cell_link")
    under = sheet.charts[0][1].last_row + 1
    placer.put(sheet, under, _RIGHT, model.conclusion.caution, "caution")
    sheet.merge(under, _RIGHT, 2, 1)
    placer.put(sheet, under + 2, _RIGHT, notes(placer, model), "paragraph")
    sheet.merge(under + 2, _RIGHT, at - under - 1, 1)
