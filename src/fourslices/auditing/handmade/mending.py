"""Say what a wrong result computes instead, and propose the edits that could put it right."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, product, takewhile

import numpy as np

from fourslices.auditing.handmade.curves import shape_formulas, shape_suspects
from fourslices.auditing.handmade.inquiry import Suspect, anchored, reference
from fourslices.auditing.handmade.labels import DOWN, LEFT, RIGHT, UP, walk
from fourslices.auditing.handmade.panels import Panel, around
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.quantities import SIGNS, Condition, Discrete, Quantity
from fourslices.auditing.handmade.views import View
from fourslices.files.areas import sheet_prefix
from fourslices.files.references import Reference, pieces
from fourslices.files.spreadsheet import Address

_TAILS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.99, 0.995)
_MOST_CELLS_TRIED = 1700
_SIGN = r"<=|>=|<>|[<>=]"


def what_it_is(probes: Probes, view: View, at: Address, meant: Quantity | None = None) -> str:
    """A sentence, or nothing if it cannot be told."""
    if at not in probes.inquiry.calc.formulas:
        return ""
    variables = ["p"] if view.reader.groups == 1 else ["t-c", "t", "c", "c-t"]
    bounds = {("t-c", 0.0)} if view.reader.groups == 2 else set()
    bounds |= {(each, condition.bound) for condition in (meant.conditions if meant else ()) for each in variables}
    usual = [
        Quantity("probability", "", (Condition(variable, sign, bound),))
        for variable, bound in sorted(bounds, key=lambda pair: variables.index(pair[0]))
        for sign in SIGNS
    ]
    usual += [Quantity(*pair) for pair in product(("mean", "standard deviation", "variance", "mode"), variables)]
    known = [replace(each, slice=name) for name in ("posterior", "prior") for each in usual]
    known += [Quantity("quantile", variable, share=share) for variable, share in product(variables, _TAILS)]
    for quantity in known:
        if probes.agrees(view, [at], view.of(quantity)[None]).all():
            if quantity.statistic == "probability" and view.steps:
                cells = "prior cells" if quantity.slice == "prior" else "cells"
                return f" It sums the {cells} where {quantity.conditions[0]}."
            return f" It gives {quantity}."
    return _cells_amiss(probes, view, at, meant) if meant and meant.statistic == "probability" else ""


def _cells_amiss(probes: Probes, view: View, at: Address, meant: Quantity) -> str:
    """Put all the probability on each model in turn, to see which cells a sum takes in."""
    if view.steps is None or len(cells := view.steps.study.last.cells) > _MOST_CELLS_TRIED:
        return ""
    units = np.eye(len(cells))
    taken = probes.inquiry.calc.supposing(dict(zip(cells, units, strict=True))).numbers([at])[0]
    wanted = replace(view.totals[view.steps.study.last], weights=units).of(meant)
    if len(taken) != len(cells) or not np.isin(taken, (0, 1, 2)).all():
        return ""
    said = ""
    for words, mask in (
        ("leaves out", taken < wanted),
        ("takes in", (taken > 0) & (wanted == 0)),
        ("counts twice", taken > 1),
    ):
        chosen = [reference(cells[place], at[0]) for place in np.flatnonzero(mask)]
        more = f" and {len(chosen) - 4} more" if len(chosen) > 4 else ""
        said += f" It {words} {', '.join(chosen[:4])}{more}." if chosen else ""
    return said


def suspects(probes: Probes, view: View, cells: list[Address], meant: Quantity | None) -> Iterator[Suspect]:
    """The workings that may be the first cause of a wrong result."""
    inquiry, calc = probes.inquiry, probes.inquiry.calc
    workings = calc.precedents(cells, inquiry.accounted) - inquiry.accounted - set(cells)
    yield from inquiry.odd_cells(workings)
    if view.curves:
        yield from shape_suspects(inquiry, view.curves, cells[:1])
    families: dict[object, list[Address]] = {}
    for at in sorted(workings & calc.patterns.keys() - calc.arrays.keys()):
        families.setdefault(calc.patterns[at], []).append(at)
    for family in families.values() if len(families) < 8 else ():
        for formula in variants(probes, view, family[0], meant):
            edits = inquiry.filled_from(family[0], family, formula)
            yield Suspect(edits, f"This working is not the one for {meant or 'what is read from it'}.")


def variants(probes: Probes, view: View, at: Address, meant: Quantity | None) -> Iterator[str]:
    """The cell's formula with one slip undone: in a comparison, a number, a range or the order of a subtraction."""
    found = pieces(probes.inquiry.calc.formulas.get(at, ""))
    parts = [piece if isinstance(piece, str) else _spelled(piece) for piece in found]
    numbers = [meant.share, *(each.bound for each in meant.conditions)] if meant else []
    for place, piece in enumerate(found):
        before, after = "".join(parts[:place]), "".join(parts[place + 1 :])
        if isinstance(piece, Reference):
            yield from (before + other + after for other in _other_ranges(probes, view, piece, at[0]))
            continue
        for match in re.finditer(rf"{_SIGN}|(?<![\w.])\d*\.\d+", piece):
            others = list(SIGNS) if match[0] in SIGNS else [f"{number:g}" for number in numbers if number]
            yield from (
                before + piece[: match.start()] + other + piece[match.end() :] + after
                for other in others
                if other != match[0]
            )
        if piece == "-" and 0 < place < len(parts) - 1:
            yield "".join([*parts[: place - 1], parts[place + 1], "-", parts[place - 1], *parts[place + 2 :]])


def _spelled(reference: Reference) -> str:
    return reference.prefix + ":".join(corner.moved(0, 0) for corner in reference.corners)


def _other_ranges(probes: Probes, view: View, reference: Reference, home: str) -> Iterator[str]:
    """The same cells of the posterior, if it is in another slice; and the whole of a line that it stops short of."""
    area, calc = reference.area(home), probes.inquiry.calc
    for panel in view.totals if view.steps else ():
        if view.steps and panel is not view.steps.study.last and panel.area.overlaps(area):
            target = view.steps.study.last.area
            down, along = target.row - panel.area.row, target.column - panel.area.column
            corners = tuple(
                each._replace(row=each.row + down, column=each.column + along) for each in reference.corners
            )
            yield _spelled(Reference("" if target.sheet == home else sheet_prefix(target.sheet), corners))
    if len(reference.corners) == 2 and min(area[3:]) == 1 and area[:3] in calc.patterns:
        ways = (UP, DOWN) if area.columns == 1 else (LEFT, RIGHT)
        line = [
            at
            for way in ways
            for at in takewhile(
                lambda at: calc.patterns.get(at) == calc.patterns[area[:3]], walk(calc, area[:3], way, 0)
            )
        ]
        if len(line) >= max(area[3:]):
            yield anchored([area[:3], *line], home)


def formulas_for(
    probes: Probes, view: View, quantity: Quantity, at: Address, bound: str = "", panel: Panel | None = None
) -> Iterator[str]:
    """Formulas that may give it, each still to be tried. `bound` is the cell that holds its condition's number."""
    home = at[0]
    if quantity.statistic == "quantile" and quantity.variable in probes.cumulative and view.steps:
        values, cumulative = (anchored(cells, home) for cells in probes.cumulative[quantity.variable])
        yield f"=INDEX({values},SUMPRODUCT(--({cumulative}<{quantity.share:g}))+1)"
    elif view.curves:
        yield from _of_curves(view, quantity, home, bound)
    elif view.steps and (panel := panel or view.steps.study.slices.get(quantity.slice)):
        yield from _of_cells(view, quantity, panel, home, bound)
    elif view.parts and quantity.variable in ("t", "c"):
        yield from formulas_for(probes, view.parts[quantity.variable == "c"], quantity, at)
    elif view.draws:
        t, c = (anchored(cells, home) for cells in (view.draws[0], view.draws[-1]))
        terms = _terms(quantity, t, c, bound)
        yield f"=SUMPRODUCT(1*{'*'.join(terms)})" + (f"/ROWS({t})" if quantity.statistic != "count" else "")


def _terms(quantity: Quantity, t: str, c: str, bound: str) -> list[str]:
    def spelled(variable: str) -> str:
        return re.sub(r"\b[ptc]\b", lambda found: c if found[0] == "c" else t, variable)

    terms = []
    for each in quantity.conditions:
        if each.variable in ("t-c", "c-t") and not each.bound and not bound:
            terms.append(f"({spelled(each.variable.replace('-', each.sign))})")
        else:
            variable = spelled(each.variable) if len(each.variable) == 1 else f"ROUND({spelled(each.variable)},9)"
            terms.append(f"({variable}{each.sign}{bound or f'{each.bound:g}'})")
    if quantity.variable:
        terms.append(spelled(quantity.variable if len(quantity.variable) == 1 else f"({quantity.variable})"))
    return terms


def _of_cells(view: View, quantity: Quantity, panel: Panel, home: str, bound: str) -> Iterator[str]:
    assert view.steps is not None
    order, body = view.steps.premises.order, anchored(panel.cells, home)
    t, c = (anchored(panel.axes[axis], home) for axis in (order[0], order[-1]))
    total = f"SUMPRODUCT({'*'.join([*_terms(quantity, t, c, bound), body])})"
    picked = ""
    if quantity.statistic == "probability":
        models: Discrete = view.totals[panel]
        mask = np.all(
            [np.ones((len(panel.cells), 1)), *(each.holds(models.t, models.c) for each in quantity.conditions)], axis=0
        )
        picked = _sum_of(sorted(panel.cells[place] for place in np.flatnonzero(mask)), home)
    if picked and picked.count(",") < 1:
        yield f"={picked}"
    if quantity.statistic in ("mode", "likeliest model's value"):
        yield "=" + total.replace(f"*{body}", f"*({body}=MAX({body}))")
    if quantity.statistic in ("variance", "standard deviation"):
        squares = total.replace(f"*{body}", f"^2*{body}") + f"-{total}^2"
        yield from (f"={squares}", f"=SQRT({squares})")
    yield from (f"={total}", f"={total}/SUM({body})", f"={total}/(1-{total})")
    if 0 < len(picked) < 2000:
        yield f"={picked}"


def _sum_of(cells: list[Address], home: str) -> str:
    whole = around(cells) if cells else None
    if whole and whole.rows * whole.columns == len(cells):
        return f"SUM({anchored(cells, home).replace('$', '')})"
    runs = groupby(enumerate(cells), key=lambda pair: (pair[1][1], pair[1][2] - pair[0]))
    return f"SUM({','.join(anchored([at for _, at in run], home).replace('$', '') for _, run in runs) or 0})"


def _of_curves(view: View, quantity: Quantity, home: str, bound: str) -> Iterator[str]:
    assert view.curves is not None
    variables = {quantity.variable, *(each.variable for each in quantity.conditions)}
    a, b = shape_formulas(view.curves, int("c" in variables), home)
    yield from (f"={a}", f"={b}", f"=({a})/({a}+{b})", f"=BETAINV({bound or f'{quantity.share:g}'},{a},{b})")
    for each in quantity.conditions[:1]:
        arguments = f"{bound or f'{each.bound:g}'},{a},{b}"
        yield from (f"=BETADIST({arguments})", f"=1-BETADIST({arguments})", f"=_xlfn.BETA.DIST({arguments},FALSE)")
