"""Beta curves and draws from them, with their shapes held against the counts."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from fourslices.auditing.calculation import Calculation, cells_of
from fourslices.auditing.findings import Content
from fourslices.auditing.handmade.counts import other_counts
from fourslices.auditing.handmade.figures import agreement, exponents, mismatch
from fourslices.auditing.handmade.inquiry import Inquiry, Suspect, reference
from fourslices.auditing.handmade.labels import LEFT, UP, beside, heading, says
from fourslices.auditing.handmade.meanings import Reader
from fourslices.auditing.handmade.panels import around
from fourslices.auditing.handmade.premises import Premises
from fourslices.auditing.handmade.quantities import Curves, Discrete
from fourslices.auditing.handmade.studies import SheetStudy
from fourslices.auditing.handmade.views import SCENARIOS, CurvePrior, View
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array
from fourslices.study.group import checked_shapes
from fourslices.study.options import Options

_FEWEST_DRAWS = 20
_NOT_A_SHAPE = r"mean|prob|interval|percentile|median|mode|variance|sd\b|deviation"
_SHAPE_WORDS = (r"alpha|a0?\b|shape 1|success", r"beta0?\b|b0?\b|shape 2|fail")


def shape_named(calc: Calculation, at: Address) -> int | None:
    """0 for a cell labelled as a beta distribution's first shape, and 1 for its second."""
    if at in calc.betas:
        return None
    for label in (beside(calc, at, LEFT, 2), beside(calc, at, UP)):
        named = [
            place
            for place, words in enumerate(_SHAPE_WORDS)
            if len(label) < 40 and says(words, label.partition("=")[0])
        ]
        if named and says(r"alpha|beta|shape|prior|[ab]0?\b", label) and not says(_NOT_A_SHAPE, label):
            return named[0]
    return None


def label_of(calc: Calculation, at: Address) -> str:
    return " ".join([heading(calc, at), beside(calc, at, LEFT, 2), beside(calc, at, UP)])


def curve_prior(inquiry: Inquiry, premises: Premises, study: SheetStudy | None, options: Options) -> CurvePrior:
    """From the options, or the cells that hold its shapes, or the prior slice. Otherwise it is flat."""
    calc, groups = inquiry.calc, len(premises.counts)
    counts = {at for each in premises.counts for at in each.cells.values()}
    shapes = np.ones((groups, 2)) * (0.5 if any(says("jeffreys", text) for text in inquiry.texts) else 1)
    if study and len(study.priors) == 1:
        prior = study.priors[0]
        weights = prior.read(calc)[:, 0]
        if (powers := exponents(prior.models, weights)) is not None:
            curve = np.prod(prior.models ** powers[:, 0] * (1 - prior.models) ** powers[:, 1], axis=1)
            shapes = powers.round(6)[premises.order] + 1 if agreement(weights, curve, 1e-6 * weights) > 0.9 else shapes
    cells: list[list[Address | None]] = [[None, None] for _ in range(groups)]
    partners = calc.precedents(
        calc.readers(counts) - {at for panel in study.panels for at in panel.cells} if study else calc.readers(counts)
    )
    partners |= (
        {at for at in calc.typed if shape_named(calc, at) is not None and says("prior", label_of(calc, at))}
        if calc.betas
        else set()
    )
    for at in sorted(partners - counts - calc.dependents(counts) - inquiry.accounted):
        if (shape := shape_named(calc, at)) is not None and calc.number(at) > 0:
            group = premises.names.only_group_in(label_of(calc, at)) if groups == 2 else 0
            for each in range(groups) if group is None else [group]:
                shapes[each, shape], cells[each][shape] = calc.number(at), at
    for group, role in enumerate(("treatment", "control")[:groups]):
        if stated := options.get(f"{role}_prior") or options.get("prior"):
            shapes[group] = checked_shapes("prior", stated)
    return CurvePrior(premises, shapes, cells)


def count_changes(calc: Calculation, premises: list[Premises]) -> dict[Address, Array]:
    changes = other_counts(calc, [counts for each in premises for counts in each.counts], 4)
    return {at: numbers[[0, 0, *([1, 2, 3] * SCENARIOS)][:SCENARIOS]] for at, numbers in changes.items()}


def curve_view(prior: CurvePrior, calc: Calculation, reader: Reader) -> View:
    """`calc` has the other counts in it."""
    counts = prior.premises.read(calc)[prior.premises.order]
    before = np.broadcast_to(prior.shapes[..., None], (len(counts), 2, SCENARIOS))
    sources = {at for each in prior.premises.counts for at in each.cells.values()}
    return View(reader, {"posterior": Curves(before + counts), "prior": Curves(before)}, sources, curves=prior)


def shape_formulas(prior: CurvePrior, group: int, home: str) -> list[str]:
    counts = prior.premises.counts[prior.premises.order[group]]
    return [
        f"{counts.formula(kind, home)}+{reference(at, home, '$', '$') if at else f'{shape:g}'}"
        for kind, shape, at in zip(("successes", "failures"), prior.shapes[group], prior.cells[group], strict=True)
    ]


def shape_suspects(inquiry: Inquiry, prior: CurvePrior, cells: list[Address]) -> Iterator[Suspect]:
    """Each cell that feeds these may have been meant for a shape."""
    helpers = sorted(inquiry.calc.read_by(cells) - inquiry.accounted - {at for each in prior.cells for at in each})[:6]
    for at, group in product(helpers, range(len(prior.shapes))):
        for formula in shape_formulas(prior, group, at[0]):
            yield Suspect(
                {at: "=" + formula.replace("$", "")}, "This is not the posterior's shape: the prior's, plus the count."
            )


def find_draws(calc: Calculation) -> list[list[Address]]:
    """The columns of draws from a beta distribution."""
    columns: dict[tuple[str, int], list[Address]] = {}
    for at, calls in calc.betas.items():
        formula = calc.formulas[at].upper().removeprefix("_XLFN.")
        if len(calls) == 1 and formula.startswith(("BETAINV(", "BETA.INV(")) and formula.endswith(")"):
            columns.setdefault((at[0], at[2]), []).append(at)
    return [
        sorted(cells)
        for _, cells in sorted(columns.items())
        if len(cells) >= _FEWEST_DRAWS
        and (cells[0] in calc.random or len(cells) > 120 or calc.random & calc.read_by(cells[:1]))
    ]


def check_draws(
    inquiry: Inquiry, view: View, columns: list[list[Address]], changes: dict[Address, Array]
) -> list[list[Address]] | None:
    """Give the columns with the treatment's first, if there is one for each group."""
    prior, curves = view.curves, view.distributions["posterior"]
    assert prior is not None and isinstance(curves, Curves)
    columns = [_unbroken(inquiry, cells) for cells in columns]
    if len(columns) != len(curves.shapes) or len({len(cells) for cells in columns}) > 1:
        return None

    def wrong(calc: Calculation, cells: list[Address], group: int) -> list[Address]:
        """One cell of each formula speaks for its copies."""
        probed = calc.supposing(changes)
        examples = {(calc.patterns[at], *calc.reads[at][-2:]): at for at in cells}
        faulty = set()
        for kind, at in examples.items():
            probed.operand(at)
            shapes = np.array(np.broadcast_arrays(*probed.betas[at][0].shapes)).reshape(2, -1)
            if mismatch(shapes, curves.shapes[group][:, : shapes.shape[1]]).any():
                faulty.add(kind)
        return [at for at in cells if (calc.patterns[at], *calc.reads[at][-2:]) in faulty]

    named = [view.reader.names.only_group_in(beside(inquiry.calc, cells[0], UP)) for cells in columns]
    if len(columns) == 2 and (
        named == [1, 0]
        or (set(named) != {0, 1} and not wrong(inquiry.calc, columns[0], 1) and wrong(inquiry.calc, columns[1], 1))
    ):
        columns = columns[::-1]
    for group, cells in enumerate(columns):
        shares_chance = group > 0 and bool(
            inquiry.calc.random & inquiry.calc.read_by(cells[:1]) & inquiry.calc.read_by(columns[0][:1])
        )
        if faulty := cells if shares_chance else wrong(inquiry.calc, cells, group):
            suspects = shape_suspects(inquiry, prior, faulty[:1])
            cause = None if shares_chance else inquiry.first_that(suspects, lambda calc: not wrong(calc, cells, group))  # noqa: B023
            edits: dict[Address, Content] = dict.fromkeys(
                faulty, f"=BETAINV(RAND(),{','.join(shape_formulas(prior, group, cells[0][0]))})"
            )
            a, b = curves.shapes[group, :, 0]
            words = (
                "These draws share the other group's random numbers."
                if shares_chance
                else f"These draws are not from this group's posterior, beta({a:g}, {b:g})."
            )
            cause = cause or Suspect(edits, words)
            inquiry.report(True, list(cause.edits), cause.words, cause.edits)
        inquiry.accounted.update(cells, inquiry.calc.precedents(cells))
    return columns


def _unbroken(inquiry: Inquiry, draws: list[Address]) -> list[Address]:
    cells = cells_of(around(draws))
    if odd := sorted(set(cells) - set(draws)):
        inquiry.report(
            True, odd, "This is not a draw, as the rest of its column are.", inquiry.filled_from(draws[0], odd)
        )
    return cells


def draw_view(columns: list[list[Address]], calc: Calculation, reader: Reader) -> tuple[View, dict[Address, Array]]:
    """With the made-up draws for each scenario."""
    chance, size = np.random.default_rng(1), (len(columns[0]), SCENARIOS - 2)
    draws = [
        np.hstack([calc.numbers(cells), calc.numbers(cells), chance.beta(chance.uniform(1, 6, size[1]), 3, size)])
        for cells in columns
    ]
    posterior = Discrete(draws[0], draws[-1], np.full(draws[0].shape, 1 / size[0]), is_drawn=True)
    changes = {at: row for cells, rows in zip(columns, draws, strict=True) for at, row in zip(cells, rows, strict=True)}
    return View(reader, {"posterior": posterior}, set(changes), draws=columns), changes
