"""Turn a step's bad cells into findings: one for each cause, with the likely slip in plain words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourslices.auditing.engine import Address
from fourslices.auditing.findings import Finding, patches, plural
from fourslices.auditing.handmade.ranges import best_scale, mismatch
from fourslices.auditing.handmade.steps import Layout, Step
from fourslices.auditing.handmade.tables import Table
from fourslices.formula.expression import Array
from fourslices.xlsx.read import Cell, ErrorValue
from fourslices.xlsx.sheet import Area, letters


def findings_of(step: Step, probe: Step | None, layout: Layout, *, printed: bool) -> Iterator[tuple[Finding, Array]]:
    """`probe` is the same step after the counts and the prior were changed. Yields each finding with its cells."""
    cells, live = step.cells, step.cells.live
    held = [Cell(live.value(at), live.book.cell(*at).formula) for at in cells.addresses]
    blank = np.array([cell.value is None and not cell.formula for cell in held]).reshape(cells.shape)
    unknown = np.array([cell.value is None and bool(cell.formula) for cell in held]).reshape(cells.shape)
    typed = ~cells.has_formula & ~blank
    wrong = step.bad & ~unknown & ~(blank & (abs(step.expected) <= cells.rounding))
    failing = wrong | (probe.bad & cells.has_formula & ~unknown if probe else False)
    if step.name == "total" and probe and _short_sum(step, cells.has_formula, layout):
        failing = cells.has_formula  # Even if what it leaves out is, for now, too small to show.
    is_input = step.name == "axis" or (step.name == "prior" and (cells.is_pasted or typed.sum() > 2))
    frozen = typed & (
        not is_input
        and not printed
        and (not cells.is_pasted or step.name == step.slice or _feeds_formulas(step, layout))
    )

    for kind, mask in (
        ("typed-over", typed & wrong | frozen),
        ("empty-cell", blank & wrong),
        ("wrong-formula", _copies(step, probe, failing)),
    ):
        if kind == "typed-over" and cells.is_pasted:
            parts = [*patches(typed & wrong)] or [frozen] * bool(frozen.any())
        else:
            parts = list(patches(mask))
        for patch in parts:
            now = bool((patch & wrong).any())
            judged = step if now or probe is None or kind != "wrong-formula" else probe
            first = np.unravel_index(
                np.where(patch & (wrong if now else True), np.nan_to_num(step.expected), -1).argmax(), cells.shape
            )
            cell = held[int(np.ravel_multi_index(first, cells.shape))]
            named, opening = _opening(kind, step, judged, patch, cell, layout)
            place = f"{letters(cells.columns[first[1]])}{cells.rows[first[0]]}"
            there = f"={cell.formula[:120]}, which gives {cell}" if cell.formula else str(cell)
            closing = (
                f"it should be {step.expected[first]:.8g}"
                if now
                else "that is right now, but will not follow a change in the counts or the prior"
            )
            yield (
                Finding(
                    "wrong" if now else "fragile",
                    named,
                    cells.area(patch),
                    f"{opening} {place} is {there}; {closing}.",
                    step.slice,
                ),
                patch,
            )


def traced_to_helper(finding: Finding, cells: list[Address], helpers: list[Table]) -> Finding:
    """If the faulty cells read an odd cell of a working table, such as one of logs, that cell is the cause."""
    for table in helpers if finding.kind == "wrong-formula" else ():
        body = table.body
        odd = (set(body.addresses) - set(body.typical)) & body.live.precedents(cells[:600])
        if odd and len(body.typical) > len(body.addresses) / 2:
            area = body.area(np.array([at in odd for at in body.addresses]).reshape(body.shape))
            kind = "wrong-formula" if odd & body.live.formulas.keys() else "typed-over"
            message = (
                "In a working table, this differs from the formula around it, and spoils "
                f"{finding.sheet}!{finding.cells}. {finding.message}"
            )
            return replace(finding, kind=kind, area=area, message=message)
    return finding


def _feeds_formulas(step: Step, layout: Layout) -> bool:
    later = [table.body.typical for table in layout.slices.values()]
    return not step.cells.live.reads(cells[0] for cells in later if cells).isdisjoint(step.cells.addresses)


def _copies(step: Step, probe: Step | None, failing: Array) -> Array:
    """A wrong formula is wrong in all its copies, even those that happen to give 0 as they should."""
    patterns, mask = step.cells.patterns, failing & step.cells.has_formula
    telling = np.nan_to_num((probe or step).expected) != 0
    failed = np.bincount(patterns[mask], minlength=patterns.max() + 1)
    tried = np.bincount(patterns[step.cells.has_formula & telling], minlength=patterns.max() + 1)
    return np.asarray(mask | np.isin(patterns, np.flatnonzero((failed > 0) & (2 * failed >= tried))))


def _opening(kind: str, step: Step, judged: Step, patch: Array, cell: Cell, layout: Layout) -> tuple[str, str]:
    size = int(patch.sum())
    subject = (
        f"the {step.name}" if step.name in (step.slice, "group's likelihood") else f"the {step.slice}'s {step.name}"
    )
    if step.name == "axis":
        return "axis", f"In {subject}, a value is out of step."
    if kind == "empty-cell":
        return kind, f"In {subject}, {plural(size, 'cell')} {'is' if size == 1 else 'are'} empty."
    slip = _slip(judged, patch, layout) if size > 1 or cell.formula else None
    if kind == "typed-over" and not step.cells.is_pasted:
        return (
            kind,
            f"In {subject}, "
            f"{'a number is typed over the formula' if size == 1 else f'{size:,} numbers are typed over formulas'}.",
        )
    if kind == "typed-over" and not step.bad[patch].any():
        return "pasted-values", f"{subject.capitalize()} is typed or pasted, where other steps are formulas."
    if kind == "typed-over":
        return (
            "misprint",
            f"In {subject}, {slip or ('a figure is wrong' if size == 1 else f'{size:,} figures are wrong')}.",
        )
    if isinstance(cell.value, ErrorValue):
        return (
            "error-cell",
            f"In {subject}, the formula gives an "
            f"error{' (0^0 has no value in Excel)' * (cell.value == '#NUM!' and '^' in (cell.formula or ''))}.",
        )
    if judged is not step and np.array_equal(judged.actual[patch], step.actual[patch]):
        slip = slip or "the formula has a number built in, where it should read a cell"
    return kind, f"In {subject}, {slip or 'the formula does not do this step'}."


def _slip(step: Step, patch: Array, layout: Layout) -> str | None:
    if words := _short_sum(step, patch, layout) or _misread(step, patch, layout):
        return words
    if not step.bad[patch].any() or (step.cells.is_pasted and patch.sum() == 1):
        return None
    if not np.nan_to_num(step.actual).any():
        return "every value has underflowed to 0: work in logs, and subtract the largest" * (step.slice == "likelihood")
    actual, rounding = np.where(patch, step.actual, np.nan), step.cells.rounding
    for scaled in (False, True)[: 1 + (patch.sum() > 2)]:
        for words, values in step.slips.items():
            scale = best_scale(actual, rounding, values) if scaled else 1
            if np.nan_to_num(actual).any() and mismatch(actual, rounding, values * scale)[patch].mean() < 0.1:
                return words.strip()
    return None


def _short_sum(step: Step, patch: Array, layout: Layout) -> str | None:
    read = step.cells.live.areas_read(step.cells.addresses[patch.argmax()])
    body = layout.slices[step.slice].body.area()
    if not (step.name.endswith(("total", "sums")) and len(read) == 1 and read[0].overlaps(body)):
        return None
    summed = read[0]
    missed = {
        "row": [str(row) for row in range(body.row, body.last_row + 1) if not summed.row <= row <= summed.last_row],
        "column": [
            letters(at)
            for at in range(body.column, body.last_column + 1)
            if not summed.column <= at <= summed.last_column
        ],
    }
    for line, names in missed.items():
        if names and step.name != f"{line} sums":
            return (
                f"the sum leaves out {line}{'s' * (len(names) > 1)} "
                f"{' and '.join(names) if len(names) < 3 else ', '.join(names[:9])}"
            )
    return None


def _misread(step: Step, patch: Array, layout: Layout) -> str | None:
    """A product or a posterior cell should read the cell for the same model in each slice before it."""
    if step.name not in ("product", "posterior"):
        return None
    first, last = np.flatnonzero(patch)[[0, -1]].tolist()
    read, also = (step.cells.live.areas_read(step.cells.addresses[at]) for at in (first, last))
    single = {
        name: [area for area in read if area[3:] == (1, 1) and area.overlaps(table.body.area())]
        for name, table in layout.slices.items()
    }
    if (
        step.name == "posterior"
        and single.get("likelihood")
        and single.get("product") == []
        and not single.get("prior")
    ):
        return "the formula divides the likelihood, not the product"
    for name, areas in single.items():
        right = Area(*layout.slices[name].body.addresses[first])
        if areas and right not in areas:
            if first != last and areas[0] in also:
                return f"every cell reads the same cell of the {name}"
            line = "row" if areas[0].row != right.row else "column"
            return f"the formula reads the wrong {line} of the {name} ({areas[0].cells()} for {right.cells()})"
    return None
