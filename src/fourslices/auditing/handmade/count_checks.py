"""Hold the counts against those given, against each other, and against the lists that they tally."""

import re
from dataclasses import replace

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.count_labels import KINDS, kind_of, labels_of
from fourslices.auditing.handmade.count_search import distance
from fourslices.auditing.handmade.counts import Counts, other_counts
from fourslices.auditing.handmade.inquiry import Inquiry
from fourslices.auditing.handmade.labels import (
    DOWN,
    UP,
    moved,
    says,
    walk,
    words_in,
)
from fourslices.auditing.handmade.panels import around
from fourslices.files.spreadsheet import Address


def check_counts(inquiry: Inquiry, counts: Counts, given: tuple[float, float] | None, groups: list[Counts]) -> None:
    """The cells that decide the counts are held to those given, and a third cell to the first two."""
    cells = list(counts.cells.items())
    wanted = counts.holding(*np.array(given, float)) if given else {}
    for kind, at in cells[:2]:
        if not given and at not in inquiry.calc.formulas and not inquiry.calc.number(at).is_integer():
            inquiry.report(True, [at], f"The {kind} should be a whole number.", {}, "counts", "invalid-input")
        elif given and inquiry.calc.number(at) != wanted[at]:
            words = f"The {kind} should be {wanted[at]:.0f}, by the counts that were given."
            inquiry.report(True, [at], words, {at: float(wanted[at])}, "counts", "inputs-differ")
        elif not given and any(area.rows * area.columns > 2 for area in inquiry.calc.reads.get(at, ())):
            others = [
                replace(each, name=[word for word in each.name if word not in counts.name])
                for each in groups
                if each is not counts
            ]
            _check_tally(inquiry, at, kind, others)
            if kind != "successes" and _exceeds_its_list(inquiry.calc, at, groups):
                inquiry.leave([at], "which gives more subjects than its list has rows")
        elif (
            not given
            and len(sources := inquiry.calc.read_by([at])) == 1
            and kind_of(inquiry.calc, min(sources)) not in (None, kind)
            and inquiry.calc.number(min(sources)) == inquiry.calc.number(at)
        ):
            inquiry.leave([at], f"which copies a cell that is not labelled as the {kind}")
    if cells and counts.read(inquiry.calc).min() < 0:
        inquiry.report(True, [cells[0][1]], "There are more successes than trials.", {}, "counts", "invalid-input")
    for kind, at in cells[2:]:
        calc = inquiry.calc.supposing(other_counts(inquiry.calc, groups, 3))
        differs = calc.numbers([at])[0] != counts.holding(*counts.read(calc))[at]
        is_alone = at not in calc.formulas and any(each.cells.get(kind) in calc.formulas for each in groups)
        if differs.any() or is_alone:
            fix = "=" + counts.formula(kind, at[0], worked_out=True)[1:-1].replace("$", "")
            inquiry.report(
                differs[0], [at], f"The {kind} do not follow from this group's other two counts.", {at: fix}, "counts"
            )
    inquiry.accounted.update(counts.cells.values())


def _exceeds_its_list(calc: Calculation, at: Address, groups: list[Counts]) -> bool:
    lists = {area for area in calc.reads[at] if area.rows > 2}
    sharing = [each for each in groups if any(lists & {*calc.reads.get(cell, ())} for cell in each.cells.values())]
    subjects = sum(each.read(calc)[:, 0].sum() for each in sharing)
    return "COUNT" in calc.formulas[at].upper() and bool(lists) and subjects > max(a.rows * a.columns for a in lists)


def _check_tally(inquiry: Inquiry, at: Address, kind: str, others: list[Counts]) -> None:
    """A count that is taken from a list of outcomes must take the whole list, and ask for the right words."""
    calc = inquiry.calc
    for area in (area for area in calc.reads[at] if area.columns == 1 and area.rows > 2):
        first, last = area[:3], (area.sheet, area.last_row, area.column)
        ends = [end for end in (moved(first, UP), moved(last, DOWN)) if end not in calc.formulas]
        listed = {calc.value(each) for each in calc.book.filled(area)}
        if any(calc.value(end) in listed for end in ends):
            line = [each for way in (UP, DOWN) for each in walk(calc, first, way, 0) if calc.value(each) in listed]
            whole = around([first, *line])
            # Every range of the formula that has these rows must grow with it.
            rows = rf"([A-Z]\$?){area.row}(:\$?[A-Z]+\$?){area.last_row}\b"
            fix = re.sub(rows, rf"\g<1>{whole.row}\g<2>{whole.last_row}", calc.formulas[at])
            inquiry.report(
                True, [at], f"This counts only part of the list at {whole.cells()}.", {at: f"={fix}"}, "counts"
            )
            return
    asked = " ".join(re.findall(r'"([^"]*)"', calc.formulas[at]))
    is_opposite = kind == "successes" and says(KINDS[0][1] + "|" + KINDS[3][1] + r"|@t\b|@n\b|0", asked)
    is_twice = any(calc.formulas.get(each.cells.get(kind, at)) == calc.formulas[at] for each in others)
    if is_opposite or is_twice or any(word in words_in(asked) for each in others for word in each.name):
        inquiry.leave([at], "which may count the wrong rows: give the counts to have it checked")


def leave_unused(inquiry: Inquiry, groups: list[Counts], spare: set[Address]) -> None:
    """A number that looks like a count, but is none of those in use, may be the one that was meant."""
    calc = inquiry.calc
    used = np.array([counts.read(calc)[:, 0] for counts in groups])
    used = np.column_stack([used, used.sum(1)])
    used = np.vstack([used, used.sum(0)])
    known = {"successes": used[:, 0], "failures": used[:, 1]}
    cells = [at for counts in groups for at in counts.cells.values()]
    for at in sorted(calc.typed):
        if at in inquiry.accounted or not calc.number(at).is_integer():
            continue
        if cells and at in spare and says("success|fail", " ".join(labels_of(calc, at)[:2])):
            is_count = True
        elif cells:
            is_count = calc.number(at) not in used and _is_among(at, cells)
        else:
            is_count = at in spare and (kind := kind_of(calc, at)) in known and calc.number(at) not in known[kind]
        if is_count and not calc.readers([at]):
            inquiry.leave([at], "which looks like a count, but is not used")


def _is_among(at: Address, cells: list[Address]) -> bool:
    near = [each for each in cells if each[0] == at[0] and distance(each, at) <= 2]
    return bool(near) and around(near).overlaps(around([at]))
