"""The four slices in Chapter 8's layout. A slice's body starts in the same place under every title."""

from fourslices.files.areas import Area, letters
from fourslices.formula.expression import Block
from fourslices.formula.functions import join
from fourslices.model.assemble import Bayes, Model
from fourslices.model.bayes.slices import Slice
from fourslices.model.results.exhibit import Columns
from fourslices.model.results.grid import Subset
from fourslices.output import views
from fourslices.output.figures import TIERS
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.writer.rules import on_diagonal
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

WIDTH = 12.7
BODY_ROW, BODY_COLUMN = 7, 3
_AXIS_DECIMALS = range(1, 11)


def add_slice(placer: Placer, sheet: Sheet, top: int, model: Model, bayes: Bayes, each: Slice) -> int:
    """Returns the row at which another slice may start."""
    is_earlier = bayes is model.earlier
    title = ("The earlier study. " if is_earlier else "") + views.SLICE_TITLES[each.name]
    sheet.title(top, title, views.how_made(each.name, model, earlier=is_earlier), views.DIAGONAL)
    body = _add_axes(placer, sheet, top, model, bayes.axes[each.name])
    below, right = body.last_row + 1, body.last_column + 1
    placer.put(sheet, body.row, body.column, each.cells, size=each.largest)
    sheet.text(body.row - 1, right, "Sum", "axis")
    sheet.text(below, body.column - 1, "Sum", "axis")
    margins = (
        placer.put(sheet, body.row, right, each.sums[0], "margin", each.largest),
        placer.put(sheet, below, body.column, each.sums[1], "margin", each.largest),
        placer.put(sheet, below, right, each.total, "total", each.largest),
    )
    beneath: tuple[Block, ...] = ()
    marks = {"diagonal": on_diagonal(body)}
    if each.name == "prior" and (is_earlier or not model.earlier):
        _add_outside(placer, sheet, body, model.prior.outside)
        beneath = model.prior.beneath
    elif each.name == "likelihood":
        _add_outside(placer, sheet, body, bayes.likelihoods)
        beneath = () if bayes.log_scale is None else (bayes.log_scale,)
        if bayes.needs_logs:
            rows, columns = bayes.needs_logs
            sheet.text(body.row - 1, right + 1, rows.label, "outside")
            placer.put(sheet, body.row, right + 1, rows, "outside")
            sheet.text(below + 1, body.column - 1, columns.label, "outside")
            placer.put(sheet, below + 1, body.column, columns, "outside")
            sheet.text(
                below + 2,
                1,
                "Where that is 1, the textbook's formula would meet 0^0 or underflow, so logs stand in.",
                "note",
            )
            below += 2
    elif each.name == "posterior" and not is_earlier:
        _add_means(placer, sheet, body, model)
        assert model.read_off.subset is not None
        marks["underlined"] = _add_subset(placer, sheet, body, model.read_off.subset)
        sheet.heat.append(body)
        below += 2
    for row, block in enumerate((*beneath, each.largest), below + 2):
        sheet.text(row, 1, block.label, "note")
        last = placer.put(
            sheet, row, body.column + 1, block, "outside", each.largest if block is each.largest else None
        )
    _follow_size(sheet, each, body, (*margins, last), marks)
    return last.row + 2


def _add_axes(placer: Placer, sheet: Sheet, top: int, model: Model, axes: tuple[Block, ...]) -> Area:
    """Returns the area of the body that they frame."""
    body = Area(sheet.name, top + BODY_ROW - 1, BODY_COLUMN, *model.axes.shape)
    if top > 1 and sheet.breaks is not None:
        sheet.breaks.append(top)
    treatment, control = (sample.label for sample in model.samples)
    heading = join("Down the rows: ", treatment, ".  Across the columns: ", control, ".")
    placer.show(sheet, body.row - 3, 1, "heading", heading, "text", "section")
    sheet.heights |= dict.fromkeys(range(body.row - 3, body.last_row + 3), 20)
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
        sheet.highlights.append(Highlight(axes, f"AND({exact})", decimals=digits))


def _add_outside(placer: Placer, sheet: Sheet, body: Area, factors: tuple[Block, ...]) -> None:
    """Each group's own factor goes outside its axis."""
    if factors:
        rows, columns = factors
        sheet.text(body.row - 1, 1, rows.label, "outside")
        placer.put(sheet, body.row, 1, rows, "outside")
        sheet.text(body.row - 2, body.column - 1, columns.label, "outside")
        placer.put(sheet, body.row - 2, body.column, columns, "outside")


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


def _add_subset(placer: Placer, sheet: Sheet, body: Area, subset: Subset) -> str:
    """The box stands by the posterior's top right corner. Returns the test for the cells that it picks."""
    left, top = max(body.last_column + 1, body.column + 9), body.row - 6
    sheet.header(top, left, "A subset", "From", "To")
    ends = []
    for row, (label, each) in enumerate(zip(("Treatment", "Control"), subset.ranges, strict=True), top + 1):
        sheet.text(row, left, label)
        ends += [placer.put(sheet, row, left + at, end).cells("$") for at, end in enumerate((each.low, each.high), 1)]
    sheet.text(top + 3, left, subset.probability.label)
    placer.put(sheet, top + 3, left + 1, subset.probability, "total")
    sheet.text(top + 4, left, "Its cells are underlined, unless it is all.", "note")
    t, c = on_diagonal(body).split("=")
    is_part = f"{ends[1]}-{ends[0]}+{ends[3]}-{ends[2]}<2"
    return f"AND({t}>={ends[0]},{t}<={ends[1]},{c}>={ends[2]},{c}<={ends[3]},{is_part})"


def _follow_size(sheet: Sheet, each: Slice, body: Area, around: tuple[Area, ...], marks: dict[str, str]) -> None:
    """A slice's format follows its largest cell, which is the last of `around`.

    LibreOffice applies only the first rule that holds, so there is one for each combination of marks and size.
    """
    names = list(marks)
    combinations = [names, *([name] for name in names if len(names) > 1), []]
    for above, digits in TIERS[each.name]:
        size = f"{around[-1].cells('$')}>{above:G}"
        for chosen in combinations:
            test = f"AND({','.join([size, *(marks[name] for name in chosen)])})"
            looks = (*chosen, "boxed") if "diagonal" in chosen else tuple(chosen)
            sheet.highlights.append(Highlight((body,), test, looks, digits))
        sheet.highlights.append(Highlight(around, size, decimals=digits))


def add_weights(placer: Placer, sheet: Sheet, top: int, model: Model, weights: Block) -> int:
    """A prior table's inputs, with each model at the address that it has on the slices."""
    sheet.title(top, "The prior table", "Type a weight for each model. They need not sum to 1.")
    body = _add_axes(placer, sheet, top, model, model.axes.values)
    return placer.put(sheet, body.row, body.column, weights).last_row + 3


def add_bayes_table(placer: Placer, sheet: Sheet, top: int, model: Model) -> int:
    """One proportion: a row for each model, and the four slices across. The first prior's own cells stand after."""
    sheet.title(
        top, "The four slices", *(f"{each.cells.label}. {views.how_made(each.name, model)}" for each in model.slices)
    )
    table, prior, earlier = views.bayes_table(model), model.prior, model.earlier
    more = (
        *(() if prior.weights is None else (prior.weights,)),
        *(prior.outside if model.design.plain else ()),
        *model.bayes.needs_logs,
    )
    row = placer.columns(sheet, top + 6, Columns("", (*table.blocks, *more), table.totals))
    if not model.axes.is_listed:
        share_decimals(sheet, Area(sheet.name, top + 7, 1, model.axes.shape[0]))
    for column, each in enumerate(model.slices, 2):
        cells = Area(sheet.name, top + 7, column, model.axes.shape[0] + 1)
        sheet.follow(cells, each.largest)
        for above, digits in TIERS[each.name]:
            test = f"MAX({cells._replace(rows=cells.rows - 1).cells('$')})>{above:G}"
            sheet.highlights.append(Highlight((cells,), test, decimals=digits))
    sheet.text(row + 1, 1, views.PROBABLE_SET, "note")
    row += 1
    for block in (
        model.read_off.content,
        *prior.beneath,
        *(() if model.bayes.log_scale is None else (model.bayes.log_scale,)),
    ):
        row += 1
        sheet.text(row, 1, block.label, "note")
        placer.put(sheet, row, 4, block, "outside")
    if earlier:
        blocks, totals = [each.cells for each in earlier.slices], [each.total for each in earlier.slices]
        row = placer.columns(
            sheet, row + 2, Columns("The earlier study", (*model.axes.values, *blocks), (None, *totals))
        )
    sheet.charts.append(
        (views.prior_and_posterior(model), Area(sheet.name, top + 6, len(table.blocks) + len(more) + 2, 16, 5))
    )
    return max(row, top + 22) + 2
