"""Find what surrounds the slices: each group's likelihood, the sums, the totals and the means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fourslices.auditing.engine import Address
from fourslices.auditing.handmade.ranges import Range, agreement, mismatch, own_rounding
from fourslices.auditing.handmade.roles import Slices
from fourslices.auditing.handmade.tables import Table
from fourslices.formula.expression import Array
from fourslices.xlsx.sheet import Area


@dataclass(frozen=True)
class Margin:
    """The body, times `weights`, summed over the axes `over`."""

    name: str
    cells: Range
    over: tuple[int, ...]
    weights: Array | float = 1.0

    def of(self, body: Array) -> Array:
        return np.asarray((body * self.weights).sum(self.over, keepdims=True))

    @property
    def rounding(self) -> Array:
        """Pasted margins are often shown in the general format, where each number has its own precision."""
        return (
            np.maximum(self.cells.rounding, own_rounding(self.cells.values, least=2))
            if self.cells.is_pasted
            else self.cells.rounding
        )


def group_likelihoods(table: Table) -> tuple[Range, Range] | None:
    """The column and the row whose products make the likelihood's body."""
    body = table.body
    left, top = min(*body.columns, *table.down.columns), min(*body.rows, *table.across.rows)
    columns = [
        body.along(columns=(at,))
        for at in range(max(1, left - 2), max(body.columns) + 3)
        if at not in (*body.columns, *table.down.columns)
    ]
    rows = [
        body.along(rows=(at,))
        for at in range(max(1, top - 2), max(body.rows) + 3)
        if at not in (*body.rows, *table.across.rows)
    ]
    if body.is_pasted:
        # The sums are in proportion to the groups' likelihoods too, but they come after the body.
        columns, rows = (
            [each for each in columns if each.columns < (min(body.columns),)],
            [each for each in rows if each.rows < (min(body.rows),)],
        )
    else:
        columns, rows = _read_along(body)
    pairs = [
        (column, row)
        for column in columns
        for row in rows
        if min(np.isfinite(each.values).mean() for each in (column, row)) > 0.5
    ]
    return next((pair for pair in pairs if agreement(body, pair[0].values * pair[1].values) > 0.6), None)


def _read_along(body: Range) -> tuple[list[Range], list[Range]]:
    """The lines that the body's formula reads one cell of for each of its rows, and for each of its columns."""
    if len(body.typical) < 2:
        return [], []
    first, last = body.typical[0], body.typical[-1]
    columns, rows = [], []
    for a, b in zip(body.live.areas_read(first), body.live.areas_read(last), strict=True):
        if a.rows == a.columns == 1 and a.sheet in body.live.book.sheets:
            if a.column == b.column and a.row != b.row:
                columns.append(
                    Range(body.live, a.sheet, tuple(row + a.row - first[1] for row in body.rows), (a.column,))
                )
            elif a.row == b.row and a.column != b.column:
                rows.append(
                    Range(body.live, a.sheet, (a.row,), tuple(column + a.column - first[2] for column in body.columns))
                )
    return columns, rows


def find_margins(name: str, slices: Slices, tables: list[Table]) -> list[Margin]:
    table = slices[name]
    body = table.body
    others = [cells.area() for each in tables for cells in (each.body, each.down, each.across)]
    found: list[Margin] = []
    for side, axis, along in (("row", table.down, 1), ("column", table.across, 0)):
        kinds: dict[str, Array | float] = {f"{side} sums": 1.0}
        if name in ("prior", "posterior"):
            kinds[f"{side} values × sums"] = axis.values
        for distance in (1, 2, 3):
            line = (
                body.along(columns=(max(body.columns) + distance,))
                if along
                else body.along(rows=(max(body.rows) + distance,))
            )
            if np.isfinite(line.values).mean() < 0.5 or any(line.area().overlaps(area) for area in others):
                continue
            margin = max(
                (Margin(kind, line, (along,), weights) for kind, weights in kinds.items()),
                key=lambda each: _likeness(each, table),
            )
            if _likeness(margin, table) > 0.5 and not set(line.addresses) & body.live.reads(body.typical[:1]):
                found.append(margin)
                end = line.along(rows=(max(body.rows) + 1,)) if along else line.along(columns=(max(body.columns) + 1,))
                if np.isfinite(end.values).all():
                    what = "total" if margin.name.endswith(f"{side} sums") else f"mean of the {side}s"
                    found.append(Margin(what, end, (0, 1), margin.weights))
    found += _elsewhere(name, slices, found)
    return list({margin.cells: margin for margin in reversed(found)}.values())[::-1]


def _likeness(margin: Margin, table: Table) -> float:
    """The share of its numbers that fit. A formula that sums the body's lines fits even if it gets them all wrong."""
    line, body = margin.cells, table.body
    summed = _summed(line, line.addresses[len(line.addresses) // 2])
    if len(summed) == 1 and summed[0].overlaps(body.area()) and line.has_formula.sum() > 2 and "×" not in margin.name:
        across = summed[0].columns if line.shape[0] > 1 else summed[0].rows
        if across >= body.shape[line.shape[0] > 1] - 2:
            return 1
    expected = margin.of(np.nan_to_num(body.values))
    slack = margin.rounding + margin.of(body.rounding)
    telling = np.maximum(abs(expected), abs(np.nan_to_num(line.values))) > slack
    return float((telling & ~mismatch(line.values, slack, expected)).sum() / max(telling.sum(), 1))


def _summed(cells: Range, at: Address) -> list[Area]:
    """The ranges, if this cell is a plain SUM."""
    formula = (cells.live.book.cell(*at).formula or "").upper().strip("+ ")
    return (
        cells.live.areas_read(at)
        if formula.startswith("SUM(") and formula.endswith(")") and formula.count("(") == 1
        else []
    )


def divisors(table: Table) -> list[Address]:
    """The single cells that every cell of this table reads."""
    body = table.body
    first, last = (body.live.areas_read(at) for at in (body.typical[0], body.typical[-1])) if body.typical else ([], [])
    return [
        area[:3]
        for area in first
        if area in last and area.rows == area.columns == 1 and area.sheet in body.live.book.sheets
    ]


def _elsewhere(name: str, slices: Slices, found: list[Margin]) -> Iterator[Margin]:
    """A total in the corner or under the posterior's division, and means worked out with SUMPRODUCT."""
    table = slices[name]
    body, live = table.body, table.body.live
    own = [body.area(), *(margin.cells.area() for margin in found if margin.name.endswith("sums"))]
    divided = divisors(slices["posterior"]) if "posterior" in slices else []
    before_posterior = list(slices)[-2:] == [name, "posterior"] and name == "product"
    for at in (*divided, (body.sheet, max(body.rows) + 1, max(body.columns) + 1)):
        cell = Range(live, at[0], (at[1],), (at[2],))
        is_divisor = (
            [at] == divided
            and before_posterior
            and not live.reads(slices["posterior"].body.typical[:1]).isdisjoint(body.addresses)
        )
        if (is_divisor and (not live.reads([at]) or _summed(cell, at))) or any(
            area.overlaps(each) for area in _summed(cell, at) for each in own
        ):
            yield Margin("total", cell, (0, 1))
    for side, axis in (("row", table.down), ("column", table.across)) if name == "posterior" else ():
        weighted = [body.area(), *(each.cells.area() for each in found if each.name == f"{side} sums")]
        for at, (_, formula) in live.formulas.items():
            if re.fullmatch(r"SUMPRODUCT\([^()^*,]+[*,][^()^*,]+\)", (formula or "").upper()):
                read = live.areas_read(at)
                others = [area for area in read if not area.overlaps(axis.area())]
                if len(read) == 2 and len(others) == 1 and any(others[0].overlaps(each) for each in weighted):
                    yield Margin(f"mean of the {side}s", Range(live, at[0], (at[1],), (at[2],)), (0, 1), axis.values)
