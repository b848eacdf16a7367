"""The four slices in Chapter 8's layout.

Under every title, column A has a group's factor and B its axis, and the body starts in C.
"""

from collections.abc import Iterable
from functools import partial
from itertools import product

from fourslices.files.areas import Area
from fourslices.formula.expression import Block, Blocks
from fourslices.formula.functions import join
from fourslices.model.assemble import Model
from fourslices.model.bayes.slices import Slice
from fourslices.model.bayes.update import Bayes
from fourslices.model.results.exhibit import Columns, Figures, row
from fourslices.output import views
from fourslices.output.figures import TIERS, decimals_format
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.writer.sheet import Highlight, Sheet

BODY_ROW = 7
_WIDTH, _FINE_WIDTH, _FINE_ZOOM, _MOST_COARSE = 12.3, 9.3, 70, 15
"""A grid with more points than that is a fine one, with narrow columns and shorter figures."""
_FINE_KINDS = {"prior": "term", "likelihood": "scientific", "product": "scientific", "group": "scientific"}
_HEAT = ((8, 1.0), (4, 0.7), (1.5, 0.45), (0.3, 0.2))
"""The shade of a cell that is over so many times the average one."""
_NOTES_WIDTH = 88
"""How far the notes over a slice reach into its body."""
_LOGS = "In a group's likelihood, read the IF's first branch. The second is the same by logs, for tiny numbers."
_HELPERS = "The closed rows below place the line that the bold cells are beyond."


def slice_sheet(name: str, model: Model) -> Sheet:
    """An empty sheet whose columns suit the model's slices."""
    if model.axes.shape[1] > _MOST_COARSE:
        return Sheet(name, [_WIDTH, _WIDTH, _FINE_WIDTH], zoom=_FINE_ZOOM, shorter=_FINE_KINDS)
    return Sheet(name, [_WIDTH])


def add_slice(placer: Placer, sheet: Sheet, model: Model, bayes: Bayes, each: Slice, *, bare: bool = False) -> None:
    """Add a slice with its axes and sums. Unless it is bare, what it is made from or read for stands around it."""
    is_earlier = bayes is model.earlier
    title = ("The earlier study. " if is_earlier else "") + views.SLICE_TITLES[each.name]
    top = sheet.start(title, views.how_made(each.name, model, earlier=is_earlier), views.DIAGONAL)
    body = _add_axes(placer, sheet, top, model, bayes.axes[each.name])
    below, right = body.last_row + 1, body.last_column + 1
    put = partial(placer.put, sheet, size=each.cells)
    put(body.row, 3, each.cells)
    sheet.text(body.row - 1, right, "Sum", "axis")
    sheet.text(below, 2, "Sum", "axis")
    margins = (
        put(body.row, right, each.sums[0], "margin"),
        put(below, 3, each.sums[1], "margin"),
        put(below, right, each.total, "total"),
    )
    t, c = f"$B{body.row}", f"C${body.row - 1}"
    axes = (placer.homes[axis.key] for axis in bayes.axes[each.name])
    diagonal = f"{t}={c}" if model.axes.is_listed else _near_diagonal(f"{t}-{c}", axes)
    marks = [{"diagonal": diagonal, "": ""}]
    around = "" if bare else each.name
    if around == "prior" and (is_earlier or not model.earlier):
        _add_outside(placer, sheet, body, model.first_prior.outside)
        placer.lines(sheet, below + 2, model.first_prior.beneath)
    elif around == "likelihood":
        _add_outside(placer, sheet, body, bayes.likelihoods)
        if bayes.log_scale:
            sheet.text(below + 2, 1, _LOGS, "note")
            placer.lines(sheet, below + 3, [bayes.log_scale])
    elif around == "posterior" and not is_earlier:
        placer.figures(sheet, top, views.claimed_sum(model), 4, 3 + int(_NOTES_WIDTH / sheet.width(3)))
        marks += _add_readings(placer, sheet, body, model, t, c)
    _highlight(sheet, each, body, margins, marks)


def _add_axes(placer: Placer, sheet: Sheet, top: int, model: Model, axes: Blocks) -> Area:
    """Add the axes under a title. Returns the area of the body that they frame."""
    body = Area(sheet.name, top + BODY_ROW - 1, 3, *model.axes.shape)
    sheet.frozen = (body.row - 1 if top == 1 else 0, 2)
    treatment, control = (sample.label for sample in model.samples)
    heading = join("Down the rows: ", treatment, ".  Across the columns: ", control, ".")
    placer.put(sheet, body.row - 3, 1, placer.shown("heading", heading), "section")
    sheet.heights |= dict.fromkeys(range(body.row - 1, body.last_row + 3), 20)
    sheet.text(body.row - 1, 2, "Proportion", "axis")
    rows = placer.put(sheet, body.row, 2, axes[0], "axis")
    share_decimals(sheet, model, rows, placer.put(sheet, body.row - 1, 3, axes[1], "axis"))
    return body


def _first_two(axis: Area) -> tuple[str, str]:
    """The addresses of an axis's first two values."""
    second = Area(axis.sheet, axis.row + (axis.rows > 1), axis.column + (axis.columns > 1))
    return Area(*axis[:3]).cells("$"), second.cells("$")


def _near_diagonal(gap: str, axes: Iterable[Area]) -> str:
    """A test, that the line of equality cuts a cell. Where the steps differ it passes between values.

    Midway between two cells it takes both, unless the steps are equal, when the grid has no diagonal.
    """
    steps = ",".join("ABS({}-{})".format(*_first_two(axis)) for axis in axes)
    return f"ABS({gap})<0.501*MAX({steps})-0.002*MIN({steps})"


def share_decimals(sheet: Sheet, model: Model, *axes: Area) -> None:
    """Let all the values of a grid that follows the counts keep one number of decimals."""
    for digits in () if model.axes.is_listed else range(1, 11):
        exact = ",".join(f"ROUND({cell},{digits})={cell}" for axis in axes for cell in _first_two(axis))
        sheet.highlights.append(Highlight(axes, f"AND({exact})", number_format=decimals_format(digits)))


def _add_outside(placer: Placer, sheet: Sheet, body: Area, factors: Blocks) -> None:
    """Add each group's own factor, outside its axis."""
    for block, at, column in zip(factors, (body.row, body.row - 2), (1, 3), strict=False):
        placer.put(sheet, at, column, block, "outside")
    if factors:
        sheet.text(body.row - 2, 1, factors[0].label, "outside")


def _add_readings(placer: Placer, sheet: Sheet, body: Area, model: Model, t: str, c: str) -> list[dict[str, str]]:
    """Add the means and the subset around the posterior. Returns how to mark the cells that are added up.

    `t` and `c` are the addresses of a cell's two proportions.
    """
    read_off, below, right = model.read_off, body.last_row + 1, body.last_column + 1
    (rows, columns), subset = read_off.means, read_off.subset
    sheet.text(body.row - 1, right + 2, rows.terms.label, "axis")
    placer.put(sheet, body.row, right + 2, rows.terms, "outside")
    placer.put(sheet, below, right + 2, rows.value, "total")
    sheet.text(below + 1, right + 2, rows.value.label, "axis_name")
    sheet.text(below + 1, 2, columns.terms.label, "axis")
    placer.put(sheet, below + 1, 3, columns.terms, "outside")
    placer.put(sheet, below + 1, right, columns.value, "total")
    sheet.text(below + 2, right, columns.value.label, "axis_name")
    placer.lines(sheet, below + 3, read_off.figures["estimate"].blocks())

    assert subset is not None
    treatment, control = subset.ranges
    limits = row("Treatment", treatment.low, treatment.high), row("Control", control.low, control.high)
    table = Figures("A subset, underlined", ("From", "To"), (*limits, row("Probability", subset.probability)))
    end = placer.figures(sheet, below + 5, table, 3)
    a, b, x, y = (placer.homes[block.key].cells("$") for each in subset.ranges for block in (each.low, each.high))
    # A subset that is the whole grid, and so has two ranges of 1, is not marked.
    picked = f"AND({t}>={a},{t}<={b},{c}>={x},{c}<={y},{b}-{a}+{y}-{x}<2)"
    counted = _add_line_of_claim(placer, sheet, end + 1, model, f"{t}-{c}")
    return [{"bold": counted, "faint": ""}, {"underlined": picked, "": ""}]


def _add_line_of_claim(placer: Placer, sheet: Sheet, top: int, model: Model, gap: str) -> str:
    """Add the cells that place the claim's line, which a format can read only on its own sheet.

    Returns the test for a cell that counts, in whole or in part.
    """
    edges = model.read_off.claimed.edges
    sheet.text(top, 1, _HELPERS, "note")
    side, low, high = placer.lines(sheet, top + 1, (model.rates.side, edges.low, edges.high))
    sheet.grouped.update(range(top + 1, top + 4))
    return f"IF({side}>0,OR({gap}>={high},{gap}>{low}+1E-11),OR({gap}<={low},{gap}<{high}-1E-11))"


def _highlight(sheet: Sheet, each: Slice, body: Area, margins: tuple[Area, ...], marks: list[dict[str, str]]) -> None:
    """Mark a slice's cells, shade them as a heat map, and let a small slice's format follow its total.

    Each of `marks` is a choice of looks, with the test for each; the last is for all other cells. An empty look
    is none, and an empty test always holds: {"underlined": test, "": ""} underlines some cells and leaves the rest.
    LibreOffice applies only the first rule that holds, so there is one for each combination.
    """
    total, cell = margins[-1].cells("$"), Area(*body[:3]).cells()
    sizes: list[tuple[str, str | None]] = [("", None)]
    if each.name in ("likelihood", "product") and not sheet.shorter:
        sizes = [(f"{total}>{10 * above:G}", code) for above, code in TIERS[each.name].items()]
        sheet.highlights += [Highlight(margins, test, number_format=code) for test, code in sizes]
    has_heat = sheet.shorter or each.name == "posterior"
    shades = [(f"{cell}*{body.rows * body.columns}>{times}*{total}", heat) for times, heat in _HEAT if has_heat]
    for (size, code), chosen in product(sizes, product(*marks)):
        looks = tuple(filter(None, chosen))
        for shade, heat in (*(() if "diagonal" in looks else shades), ("", 0)):
            tests = ",".join(filter(None, (size, shade, *map(dict.get, marks, chosen))))
            if looks or code or heat:
                sheet.highlights.append(Highlight((body,), f"AND({tests or 1})", looks, code, heat))


def add_weights(placer: Placer, sheet: Sheet, model: Model, weights: Block) -> None:
    """Add a prior table's inputs, with each model at the address that it has on the slices."""
    top = sheet.start("The prior table", "Type a weight for each model. They need not sum to 1.")
    body = _add_axes(placer, sheet, top, model, model.axes.values)
    placer.put(sheet, body.row, 3, weights)


def start_bayes_table(sheet: Sheet, model: Model) -> int:
    """Add the title of one proportion's slices, and how each is made. Returns the row for their table."""
    made = (f"{each.cells.label}. {views.how_made(each.name, model)}" for each in model.slices)
    return sheet.start("The four slices", *made) + 6


def side_by_side(title: str, model: Model, bayes: Bayes) -> Columns:
    """One proportion's models and its four slices, over their totals."""
    cells, totals = zip(*((each.cells, each.total) for each in bayes.slices), strict=True)
    return Columns(title, (*model.axes.values, *cells), (None, *totals))


def add_bayes_table(placer: Placer, sheet: Sheet, model: Model) -> None:
    """Add one proportion's slices, with a row for each model, and what is read from them."""
    top, read_off, prior = start_bayes_table(sheet, model), model.read_off, model.first_prior
    (mean,), probable = read_off.means, read_off.probable
    assert probable is not None
    read = mean.terms, read_off.distribution.at_most, probable.values
    table = side_by_side("", model, model.bayes)
    blocks = (*table.blocks, *read, *filter(None, [prior.weights]), *prior.outside)
    end = placer.columns(sheet, top, Columns("", blocks, (*table.totals, mean.value, None, None)))
    share_decimals(sheet, model, placer.homes[blocks[0].key])
    sheet.text(end + 1, 1, views.PROBABLE_SET, "note")
    lines = (read_off.content, *prior.beneath, *filter(None, [model.bayes.log_scale]))
    end += 3 + len(placer.lines(sheet, end + 2, lines))
    if model.earlier:
        end = placer.columns(sheet, end, side_by_side("The earlier study", model, model.earlier)) + 1
    beside = len(blocks) + 2
    under = placer.figures(sheet, top, views.claimed_sum(model), 3, beside)
    under = placer.figures(sheet, under + 1, views.interval_ends(model), 3, beside)
    sheet.charts.append((views.prior_and_posterior(model), Area(sheet.name, under + 1, beside, 16, 5)))
    counted = _add_line_of_claim(placer, sheet, max(end, under + 18), model, f"$A{top + 1}")
    sheet.highlights.append(Highlight((placer.homes[model.slices.posterior.cells.key],), counted, ("bold",)))
