"""Totals, which are known by where they stand, and checks that something adds up to 1."""

from collections.abc import Iterator

import numpy as np

from fourslices.auditing.handmade.figures import own_rounding, shared_rounding
from fourslices.auditing.handmade.inquiry import anchored
from fourslices.auditing.handmade.labels import DOWN, LEFT, RIGHT, UP, Direction, moved, says, text_at
from fourslices.auditing.handmade.meanings import sounds_like_a_result
from fourslices.auditing.handmade.panels import place
from fourslices.auditing.handmade.probes import Probes
from fourslices.auditing.handmade.views import SCENARIOS, View
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

TOTAL = r"total|sum|check|adds? up|gesamt|somme|合計|normali[sz]|marginal lik|evidence|denominator|probability \( ?data"


def check_total(probes: Probes, at: Address, labels: list[str]) -> bool:
    """Whether it was found to be a total, right or wrong."""
    inquiry, words = probes.inquiry, " ".join(labels[:2])
    formula = inquiry.calc.formulas.get(at, "").upper()
    if formula and not probes.is_read(at):
        return False
    may_be_one = says(f"{TOTAL}|max|peak|largest", words) or not sounds_like_a_result(words)
    for view in probes.views_of(at):
        lines = list(_lines_ended(probes, at, view))
        sums = [probes.values(view, cells).sum(0) for cells in lines]
        others = _other_totals(view, words, is_placed=bool(lines)) if formula and may_be_one else ()
        is_right = any(probes.agrees(view, [at], each[None]).all() for each in (*sums, *others))
        if lines and not formula:
            is_right |= abs(inquiry.calc.number(at) - sums[0][0]) < _rounding(probes, view, lines[0])
        if is_right and (formula or view.is_pasted):
            return True
        if lines and (says(TOTAL, words) or not formula or (may_be_one and formula.startswith("SUM("))):
            is_wrong = not any(probes.agrees(view, [at], each[None])[0, 0] for each in sums)
            total = f"the total of {place(lines[0])}"
            message = f"This is not {total}." if is_wrong else f"This is {total} now, but will not follow a change."
            inquiry.report(is_wrong, [at], message, {at: f"=SUM({anchored(lines[0], at[0]).replace('$', '')})"})
            return True
    return False


def _other_totals(view: View, words: str, *, is_placed: bool) -> Iterator[Array]:
    """At a grid's corner, only that grid's total will do."""
    if is_placed and view.steps and view.steps.study.last.is_grid:
        return
    for panel in view.totals.values():
        yield from (panel.weights.sum(0), panel.weights.max(0))
    constants = [0, 1, 100] if says(TOTAL, words) else []
    if says(r"number of|count|models|cells|draws|n\b", words):
        constants += [len(cells) for cells in (*view.draws, *(panel.cells for panel in view.totals))]
    yield from (np.full(SCENARIOS, each) for each in constants)


def _rounding(probes: Probes, view: View, cells: list[Address]) -> float:
    """Of a printed line whose sum was taken before it was rounded. A slice's exact values are known."""
    calc = probes.inquiry.calc
    if not calc.formulas.keys().isdisjoint(cells) or (
        view.steps and any(cells is each.cells for each in view.steps.exact)
    ):
        return 0
    values = calc.numbers(cells)[:, 0]
    return float(np.nansum(np.fmax(shared_rounding(values, np.isfinite(values)), own_rounding(values, 3))))


def _lines_ended(probes: Probes, at: Address, view: View) -> Iterator[list[Address]]:
    """The grid at whose corner it is, or else the settled lines that end just before it."""

    def is_unlabelled(way: Direction) -> bool:
        """Results are often listed under a table, each with a label of its own."""
        label = text_at(probes.inquiry.calc, moved(at, LEFT if way == DOWN else UP))
        return not label or says(TOTAL, label)

    for panel in view.totals:
        area = panel.area
        last, way = (area.sheet, area.last_row, area.last_column), DOWN if area.columns == 1 else RIGHT
        if (
            at == moved(last, (1, 1))
            if panel.is_grid
            else at in (moved(last, way), moved(last, way, 2)) and is_unlabelled(way)
        ):
            yield panel.cells
            return
    for cells in probes.series:
        way = DOWN if cells[0][2] == cells[-1][2] else RIGHT
        if at == moved(max(cells), way) and is_unlabelled(way):
            yield cells
