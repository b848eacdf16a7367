"""The four slices in Chapter 8's layout. A slice's body starts in the same place under every title."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import TypeAlias

from fourslices.files.areas import Area, letters
from fourslices.formula.expression import Block
from fourslices.formula.functions import join
from fourslices.model.assemble import Model
from fourslices.model.bayes.slices import Slice
from fourslices.model.bayes.update import Bayes
from fourslices.model.results.exhibit import Columns, Figures, Row
from fourslices.output import views
from fourslices.output.figures import TIERS, decimals_format
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.writer.rules import on_diagonal
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

BODY_ROW, BODY_COLUMN = 7, 3
_WIDTH, _FINE_WIDTH, _MOST_COARSE = 12.7, 9.3, 15
"""A grid with more points than that is a fine one, with narrow columns and shorter figures."""
_FINE_KINDS = {"prior": "term", "likelihood": "scientific", "product": "scientific", "group": "scientific"}
_HEAT = ((8, 1.0), (4, 0.7), (1.5, 0.45), (0.3, 0.2))
"""The shade of a cell that is over so many times the average one."""
_NOTES_WIDTH = 130
_AXIS_DECIMALS = range(1, 11)
_LOGS = "Where the textbook's formula would meet 0^0 or underflow, a group's likelihood is worked out by logs."
Mark: TypeAlias = tuple[str, tuple[str, ...]]
"""A test on a cell, and how it looks if that holds."""
_OTHERWISE: Mark = ("", ())


def widths_for(model: Model) -> list[float]:
    """The columns of a sheet of slices."""
    return [_WIDTH, _WIDTH, _FINE_WIDTH if _is_fine(model) else _WIDTH]


def _is_fine(model: Model) -> bool:
    return model.axes.shape[1] > _MOST_COARSE


def _kind(model: Model, block: Block) -> str | None:
    return _FINE_KINDS.get(block.kind) if _is_fine(model) else None


def add_slice(placer: Placer, sheet: Sheet, top: int, model: Model, bayes: Bayes, each: Slice) -> int:
    """Add a slice with its axes and margins. Returns the row at which another may start."""
    is_earlier = bayes is model.earlier
    title = ("The earlier study. " if is_earlier else "") + views.SLICE_TITLES[each.name]
    sheet.title(top, title, views.how_made(each.name, model, earlier=is_earlier), views.DIAGONAL)
    body = _add_axes(placer, sheet, top, model, bayes.axes[each.name])
    below, right = body.last_row + 1, body.last_column + 1
    put = partial(placer.put, sheet, size=each.cells, kind=_kind(model, each.cells))
    put(body.row, body.column, each.cells)
    sheet.text(body.row - 1, right, "Sum", "axis")
    sheet.text(below, body.column - 1, "Sum", "axis")
    margins = (
        put(body.row, right, each.sums[0], "margin"),
        put(below, body.column, each.sums[1], "margin"),
        put(below, right, each.total, "total"),
    )
    row, (t, c) = below + 2, on_diagonal(body).split("=")
    # Where the steps differ, the line of equality passes between values, through the cells nearest to it.
    diagonal = f"ABS({t}-{c})<0.499*{_larger_step(body)}" if not model.axes.is_listed else on_diagonal(body)
    marks: list[list[Mark]] = [[(diagonal, ("diagonal",)), _OTHERWISE]]
    if each.name == "prior" and (is_earlier or not model.earlier):
        _add_outside(placer, sheet, body, model, model.prior.outside)
        row = _add_lines(placer, sheet, row, model.prior.beneath)
    elif each.name == "likelihood":
        _add_outside(placer, sheet, body, model, bayes.likelihoods)
        if bayes.log_scale:
            sheet.text(row, 1, _LOGS, "note")
            row = _add_lines(placer, sheet, row + 1, (bayes.log_scale,))
    elif each.name == "posterior" and not is_earlier:
        _add_means(placer, sheet, body, model)
        placer.figures(
            sheet, top, views.claimed_sum(model), 4, left=BODY_COLUMN + int(_NOTES_WIDTH / sheet.width(3)) - 1
        )
        row, counted = _add_line_of_claim(placer, sheet, below + 4, model, f"{t}-{c}")
        row, picked = _add_subset(placer, sheet, row + 1, model, t, c)
        marks += [[(counted, ("bold",)), ("", ("faint",))], [(picked, ("underlined",)), _OTHERWISE]]
    _highlight(sheet, each, body, margins, marks, is_fine=_is_fine(model))
    return row + 1


def _larger_step(body: Area) -> str:
    """A formula for it, from the first two values of each axis."""
    left, above = f"${letters(body.column - 1)}$", f"${body.row - 1}"
    return (
        f"MAX({left}{body.row}-{left}{body.row + 1},${letters(body.column + 1)}{above}-${letters(body.column)}{above})"
    )


def _add_lines(placer: Placer, sheet: Sheet, top: int, blocks: Sequence[Block]) -> int:
    """Add single cells, each beside its label. Returns the next free row."""
    for row, block in enumerate(blocks, top):
        sheet.text(row, 1, block.label, "note")
        placer.put(sheet, row, BODY_COLUMN + 1, block, "outside")
        sheet.merge(row, BODY_COLUMN + 1, 1, 2)
    return top + len(blocks)


def _add_line_of_claim(placer: Placer, sheet: Sheet, top: int, model: Model, gap: str) -> tuple[int, str]:
    """Add the cells that place the claim's line. Returns the next free row, and the test for a cell that counts."""
    read_off = model.read_off
    blocks = (model.evidence.query.side, read_off.claimed.edges.low, read_off.claimed.edges.high)
    side, low, high = (Area(sheet.name, top + at, BODY_COLUMN + 1).cells("$") for at in range(3))
    row = _add_lines(placer, sheet, top, blocks)
    return row, f"IF({side}>0,OR({gap}>={high},{gap}>{low}+1E-11),OR({gap}<={low},{gap}<{high}-1E-11))"


def _add_axes(placer: Placer, sheet: Sheet, top: int, model: Model, axes: tuple[Block, ...]) -> Area:
    """Returns the area of the body that they frame."""
    body = Area(sheet.name, top + BODY_ROW - 1, BODY_COLUMN, *model.axes.shape)
    if top > 1 and sheet.breaks is not None:
        sheet.breaks.append(top)
    treatment, control = (sample.label for sample in model.samples)
    heading = join("Down the rows: ", treatment, ".  Across the columns: ", control, ".")
    placer.show(sheet, body.row - 3, 1, "heading", heading, "text", "section")
    sheet.heights |= dict.fromkeys(range(body.row - 3, body.last_row + 3), 16 if _is_fine(model) else 20)
    sheet.text(body.row - 1, body.column - 1, "Proportion", "axis")
    rows = placer.put(sheet, body.row, body.column - 1, axes[0], "axis")
    columns = placer.put(sheet, body.row - 1, body.column, axes[1], "axis")
    if not model.axes.is_listed:
        share_decimals(sheet, rows, columns)
    return body


def share_decimals(sheet: Sheet, *axes: Area) -> None:
    """As the grid follows the counts, all its values keep one number of decimals."""
    firsts = [
        f"${letters(area.column + at * (area.columns > 1))}${area.row + at * (area.rows > 1)}"
        for area in axes
        for at in (0, 1)
    ]
    for digits in _AXIS_DECIMALS:
        exact = ",".join(f"ROUND({cell},{digits})={cell}" for cell in firsts)
        sheet.highlights.append(Highlight(axes, f"AND({exact})", number_format=decimals_format(digits)))


def _add_outside(placer: Placer, sheet: Sheet, body: Area, model: Model, factors: tuple[Block, ...]) -> None:
    """Each group's own factor goes outside its axis."""
    if factors:
        rows, columns = factors
        sheet.text(body.row - 1, 1, rows.label, "outside")
        placer.put(sheet, body.row, 1, rows, "outside", kind=_kind(model, rows))
        sheet.text(body.row - 2, body.column - 1, columns.label, "outside")
        placer.put(sheet, body.row - 2, body.column, columns, "outside", kind=_kind(model, columns))


def _add_means(placer: Placer, sheet: Sheet, body: Area, model: Model) -> None:
    (rows, columns), below, right = model.read_off.means, body.last_row + 1, body.last_column + 1
    sheet.text(body.row - 1, right + 2, rows.terms.label, "axis")
    placer.put(sheet, body.row, right + 2, rows.terms, "outside")
    placer.put(sheet, below, right + 2, rows.value, "total")
    sheet.text(below + 1, right + 2, rows.value.label, "axis_name")
    sheet.text(below + 1, body.column - 1, columns.terms.label, "axis")
    placer.put(sheet, below + 1, body.column, columns.terms, "outside")
    placer.put(sheet, below + 1, right, columns.value, "total")
    sheet.text(below + 2, right, columns.value.label, "axis_name")
    _add_lines(placer, sheet, below + 3, list(model.read_off.figures["estimate"].blocks()))


def _add_subset(placer: Placer, sheet: Sheet, top: int, model: Model, t: str, c: str) -> tuple[int, str]:
    """Add the box for any rectangle of models. Returns the next free row, and the test for the cells that it picks."""
    subset = model.read_off.subset
    assert subset is not None
    ranges = (
        Row(sample.role.title(), (each.low, each.high))
        for sample, each in zip(model.samples, subset.ranges, strict=True)
    )
    table = Figures(
        "A subset, underlined", ("From", "To"), (*ranges, Row(subset.probability.label, (subset.probability,)))
    )
    end = placer.figures(sheet, top, table, BODY_COLUMN)
    a, b, x, y = (placer.homes[block.key].cells("$") for each in subset.ranges for block in (each.low, each.high))
    return end, f"AND({t}>={a},{t}<={b},{c}>={x},{c}<={y},{b}-{a}+{y}-{x}<2)"


def _highlight(
    sheet: Sheet, each: Slice, body: Area, margins: tuple[Area, ...], marks: list[list[Mark]], *, is_fine: bool
) -> None:
    """Mark a slice's cells, shade them as a heat map, and let a small slice's format follow its total.

    LibreOffice applies only the first rule that holds, so there is one for each combination.
    """
    total, cell = margins[-1].cells("$"), Area(*body[:3]).cells()
    sizes: list[tuple[str, str | None]] = [("", None)]
    if each.name in ("likelihood", "product") and not is_fine:
        sizes = [(f"{total}>{10 * above:G}", decimals_format(digits)) for above, digits in TIERS[each.name]]
        sheet.highlights += [Highlight(margins, test, number_format=code) for test, code in sizes]
    has_heat = each.name == "posterior" or (is_fine and each.name != "prior")
    shades = [(f"{cell}*{body.rows * body.columns}>{times}*{total}", heat) for times, heat in _HEAT if has_heat]
    for (size, code), chosen in product(sizes, product(*marks)):
        looks = tuple(look for _, each_looks in chosen for look in each_looks)
        for shade, heat in (*(() if "diagonal" in looks else shades), ("", 0)):
            tests = ",".join(filter(None, (size, shade, *(test for test, _ in chosen))))
            if looks or code or heat:
                sheet.highlights.append(Highlight((body,), f"AND({tests or 1})", looks, code, heat))


def add_weights(placer: Placer, sheet: Sheet, top: int, model: Model, weights: Block) -> int:
    """A prior table's inputs, with each model at the address that it has on the slices."""
    sheet.title(top, "The prior table", "Type a weight for each model. They need not sum to 1.")
    body = _add_axes(placer, sheet, top, model, model.axes.values)
    return placer.put(sheet, body.row, body.column, weights).last_row + 3


def add_bayes_table(placer: Placer, sheet: Sheet, top: int, model: Model) -> int:
    """Add one proportion's slices, with a row for each model, and what is read from them. Returns the next free row."""
    sheet.title(
        top, "The four slices", *(f"{each.cells.label}. {views.how_made(each.name, model)}" for each in model.slices)
    )
    table, prior, earlier = views.bayes_table(model), model.prior, model.earlier
    more = (*filter(None, [prior.weights]), *(prior.outside if model.design.plain else ()))
    row = placer.columns(sheet, top + 6, Columns("", (*table.blocks, *more), table.totals))
    models, beside = Area(sheet.name, top + 7, 1, model.axes.shape[0]), len(table.blocks) + len(more) + 2
    if not model.axes.is_listed:
        share_decimals(sheet, models)
    sheet.text(row + 1, 1, views.PROBABLE_SET, "note")
    row, counted = _add_line_of_claim(placer, sheet, row + 2, model, f"$A{models.row}")
    row = _add_lines(
        placer, sheet, row, (model.read_off.content, *prior.beneath, *filter(None, [model.bayes.log_scale]))
    )
    for column, each in enumerate(model.slices, 2):
        cells = models._replace(column=column)
        sheet.follow(cells._replace(rows=cells.rows + 1), each.cells)
        if each.name == "posterior":
            sheet.highlights.append(Highlight((cells,), counted, ("bold",)))
        for above, digits in TIERS[each.name] if each.name in ("likelihood", "product") else ():
            test = f"MAX({cells.cells('$')})>{above:G}"
            sheet.highlights.append(
                Highlight((cells._replace(rows=cells.rows + 1),), test, number_format=decimals_format(digits))
            )
    if earlier:
        blocks, totals = [each.cells for each in earlier.slices], [each.total for each in earlier.slices]
        row = placer.columns(
            sheet, row + 1, Columns("The earlier study", (*model.axes.values, *blocks), (None, *totals))
        )
    end = placer.figures(sheet, top + 6, views.claimed_sum(model), 3, beside)
    end = placer.figures(sheet, end + 1, views.interval_ends(model), 3, beside)
    sheet.charts.append((views.prior_and_posterior(model), Area(sheet.name, end + 1, beside, 16, 5)))
    return max(row, end + 17) + 1
