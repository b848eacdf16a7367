"""Prove a fault in a calculation: a law is broken, and an edit is shown by recalculation to restore it.

Where the user gave the counts or named a result, and no one reference is to blame, the edit is just the right values.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.evaluation import Formula
from fourslices.auditing.findings import Content, Finding, differs
from fourslices.auditing.geometry import (
    LEFT,
    UP,
    around,
    cells_of,
    moved,
    top_left,
)
from fourslices.auditing.operands import Operand
from fourslices.files.areas import Area
from fourslices.files.references import Reference, filled, pieces
from fourslices.files.spreadsheet import Address


class Suspect(NamedTuple):
    """An edit that may restore a law, and what it would show to be wrong.

    The edit gives each area a formula for its first cell, or numbers. Only formulas are ever offered as a repair.
    """

    edit: Mapping[Area, str | Operand]
    kind: str
    words: str


class Witness(NamedTuple):
    """A fault, and the changes that mend it in a copy."""

    fault: Finding
    changes: Mapping[Address, Content]


def witness(calc: Calculation, suspects: Iterable[Suspect], holds: Callable[[Calculation], bool]) -> Witness | None:
    """Recalculate with each suspect's edit, until the law holds."""
    for suspect in suspects:
        if holds(trial := calc.supposing(suspect.edit)):
            return _witness(suspect, calc, trial)
    return None


def _witness(suspect: Suspect, before: Calculation, after: Calculation) -> Witness:
    changes: dict[Address, Content] = {}
    for area, content in suspect.edit.items():
        contents = (
            filled(content, range(area.rows), range(area.columns))
            if isinstance(content, str)
            else content.numbers.ravel().tolist()
        )
        changes.update(zip(cells_of(area), contents, strict=True))
    area, first = around(list(changes)), changes[min(changes)]
    old, new = (calc.read(area).numbers_or(0).ravel() for calc in (before, after))
    fault = Finding("wrong" if differs(old, new).any() else "fragile", suspect.kind, area, suspect.words)
    if isinstance(first, str):
        most = abs(old - new).argmax()
        effect = f" {Area(*cells_of(area)[most]).cells()} gives {old[most]:.10g}; mended, it gives {new[most]:.10g}."
        words = suspect.words + effect * (fault.severity == "wrong" and all(np.isfinite(old)))
        fault = replace(fault, message=words, fix=first, edits=changes)
    return Witness(fault, changes)


def filling(formula: Formula, cells: Sequence[Address]) -> dict[Area, str]:
    """The edit that copies a formula to these cells."""
    whole = around(cells)
    areas = [whole] if whole.rows * whole.columns == len(cells) else [Area(*at) for at in cells]
    return {area: f"={formula.written_at(top_left(area))}" for area in areas}


def refilled(calc: Calculation, formula: Formula, cells: Sequence[Address], words: str) -> Iterator[Suspect]:
    """Put back the formula that the neighbours of these cells have."""
    for at in cells[:1]:
        kind = "wrong-formula" if calc.formula(at) else "typed-over" if calc.block(at) else "empty-cell"
        yield Suspect(
            filling(formula, cells), kind, f"This lacks the formula that the cells around it have, so {words}"
        )


def odd_ones(calc: Calculation, cells: Iterable[Address], words: str) -> Iterator[Suspect]:
    """Refill each of these cells that stands between two copies of a formula. One at the end may be an input."""
    for at, way in product(sorted(cells)[:2000], (UP, LEFT)):
        before, own, after = (calc.formula(moved(at, way, steps)) for steps in (1, 0, -1))
        if before and before is after is not own:
            yield from refilled(calc, before, [at], words)


def variants(
    calc: Calculation, cells: Sequence[Address], others: Callable[[Reference, Address], Iterable[object]], words: str
) -> Iterator[Suspect]:
    """Edits of the copies of one formula, which each put something else for one reference, once or throughout."""
    first = min(cells)
    block = calc.block(first)
    if block is None or block.formula is None or block.is_array:
        return
    parts = pieces(block.formula.written_at(first))
    for reference in dict.fromkeys(part for part in parts if isinstance(part, Reference)):
        places = [index for index, part in enumerate(parts) if part == reference]
        choices = [places, *([index] for index in places if len(places) > 1)]
        for other, chosen in product(others(reference, first), choices):
            text = "".join(str(other if index in chosen else part) for index, part in enumerate(parts))
            yield Suspect(filling(Formula(text, first[1], first[2]), cells), "wrong-formula", words)


def anchorings(reference: Reference) -> Iterator[Reference]:
    """The reference with each other set of dollar signs."""
    for column, row in product(("$", ""), repeat=2):
        corners = tuple(each._replace(column_anchor=column, row_anchor=row) for each in reference.corners)
        if corners != reference.corners and corners[0].row * corners[0].column:
            yield Reference(reference.prefix, corners)


def resizings(reference: Reference) -> Iterator[Reference]:
    """A range with one of its sides moved, the least first. A row stays a row, and a column a column."""
    first, last = reference.corners[0], reference.corners[-1]
    sides = [side for side in ("row", "column") if getattr(first, side) != getattr(last, side)]
    for steps, index, side in product((1, -1, 2, -2, 3, -3), (1, 0), sides):
        corners = list(reference.corners)
        if (place := getattr(corners[index], side) + steps) > 0:
            corners[index] = corners[index]._replace(**{side: place})
            yield Reference(reference.prefix, tuple(corners))
