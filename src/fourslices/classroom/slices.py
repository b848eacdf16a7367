"""Mark the four slices. The audit finds and explains a fault, but right numbers earn their mark however made."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fourslices.auditing.calculation import Calculation, cells_of
from fourslices.auditing.findings import Finding
from fourslices.auditing.work import Step, Task, Work, check_work
from fourslices.classroom.copies import has_shape_of
from fourslices.classroom.marks import CARRIED, StepMark
from fourslices.classroom.places import Places
from fourslices.classroom.record import Key
from fourslices.classroom.slips import usual_slips
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address, Cell, Spreadsheet, Value
from fourslices.formula.expression import Array
from fourslices.study.spec import printable


def match_percentages(places: Places, key: Key) -> list[str]:
    """Name the slices that are in percent but for the worked cell, and put that cell on their scale."""
    places.restore_names(key)
    book, names = places.book, []
    for name in ("prior", "posterior"):
        area, worked = book.area(f"slice_{name}"), book.area(f"worked_{name}")
        if not (area and worked and area.overlaps(worked)) or (area.rows, area.columns) != key.models.prior.shape:
            continue
        cells = cells_of(area)
        at = cells.index(worked[:3])
        numbers = [each if isinstance(each := book.cell(*cell).value, float) else 0 for cell in cells]
        right, rest = 100 * key.slices[name].item(at), sum(numbers) - numbers[at]
        if places.may_be_supplied(worked) and numbers[at] <= 1 and max(2, (100 - right) / 2) < rest < 150:
            share = right if name == "prior" else 100 - rest
            book.sheets[worked.sheet][worked.row][worked.column] = Cell(share, f"{share:.17g}")
            names.append(name)
    return names


def work_in(places: Places, key: Key) -> Work:
    prior, axes = key.models.prior, tuple(axis.ravel() for axis in key.models.axes)
    task = Task(key.counts, axes, prior if len(axes) > 1 else prior.ravel())
    return _exact_work(places, key) or check_work(places.book, task)


def _exact_work(places: Places, key: Key) -> Work | None:
    """Most work is in its place, and to the last digit either right or a usual slip. That needs no audit."""
    book, steps = places.book, {}
    areas = {name: book.area(f"slice_{name}") for name in key.slices}
    if places.counts(len(key.counts)) != key.counts or not all(areas.values()):
        return None
    value = _values_of(book)
    for name, area in areas.items():
        if area is None or (area.rows, area.columns) != key.models.prior.shape:
            return None
        cells = cells_of(area)
        numbers = np.array([each if isinstance(each := value(at), float) else np.nan for at in cells])
        spills = any(area.overlaps(each) for each in book.arrays.values())
        is_typed = not spills and 2 * sum(bool(book.cell(*at).formula) for at in cells) < len(cells)
        steps[name] = Step("right", area=area, values=numbers.reshape(area.rows, area.columns), is_typed=is_typed)
    found = {name: step.values for name, step in steps.items() if step.values is not None}
    for name, step in steps.items():
        if not _fits(name, found[name], _expected(name, found, key)):
            slip = next((each for each in usual_slips(name, found, key) if _fits(name, found[name], each.values)), None)
            if slip is None or step.area is None:
                return None
            step.status, step.findings = "wrong", [Finding("wrong", "wrong-formula", step.area, slip.words, name)]
    return Work(steps, key.counts, [], value)


def _values_of(book: Spreadsheet) -> Callable[[Address], Value]:
    """What the student saw, unless their program stored no results."""
    cells = (cell for rows in book.sheets.values() for row in rows.values() for cell in row.values())
    if any(cell.formula and cell.value is None for cell in cells):
        return Calculation(book).value
    return lambda at: book.cell(*at).value


def _expected(name: str, found: Mapping[str, Array], key: Key) -> Array:
    """From the student's own earlier slices."""
    if name == "product":
        return found["prior"] * found["likelihood"]
    return found["product"] / found["product"].sum() if name == "posterior" else key.slices[name]


def _fits(name: str, values: Array, expected: Array) -> bool:
    """To the last digit. A likelihood may have any constant factor."""
    if name == "likelihood":
        expected = expected * values.max() / expected.max()
    return bool(expected.max() > 0 and np.allclose(values, expected, 1e-8, 1e-12 * expected.max()))


def slice_marks(work: Work, values: Mapping[str, Array], places: Places, key: Key) -> dict[str, StepMark]:
    """`values` are the work's, in the shape of the key's."""

    def mark(name: str, step: Step) -> StepMark:
        if step.status == "unsure":
            return StepMark(None, comment=printable(step.reason))
        if step.status == "blank" or (step.area and places.is_given(step.area)):
            if places.own_sheet:
                return StepMark(None, comment=f"The {name} is not filled in, but may be on {places.own_sheet!r}.")
            return StepMark(0, comment=f"The {name} is not filled in.")
        if any(each.severity == "wrong" for each in step.findings):
            return _fault(name, step, values, places, key)
        if name in ("product", "posterior") and step.findings and values.keys() == key.slices.keys():
            # Under a flat prior, a step that leaves the prior out is still in the right proportions.
            for slip in usual_slips(name, values, key):
                if _fits(name, values[name], slip.values):
                    return StepMark(0, comment=_located(replace(step.findings[0], message=slip.words)))
            if not _fits(name, values[name], _expected(name, values, key)):
                return StepMark(None, comment=f"The {name} is not plainly right. {_located(step.findings[0])}")
        if name == "prior" or has_shape_of(values[name], key.slices[name]):
            return StepMark(1)
        if name == "likelihood" and not step.is_typed and not work.changed_counts:
            return StepMark(None, comment="The likelihood is not that of the counts, and no cause was found.")
        return StepMark(1, comment="" if step.is_typed else CARRIED)

    marks = {name: mark(name, step) for name, step in work.steps.items()}
    if work.changed_counts:
        marks["likelihood"] = StepMark(0, comment=_located(work.changed_counts[0]))
    return marks


def _fault(name: str, step: Step, values: Mapping[str, Array], places: Places, key: Key) -> StepMark:
    """The cause of a wrong slice, which is never the worked cell."""
    worked = places.book.area(f"worked_{name}")
    wrong = [each for each in step.findings if each.severity == "wrong"]
    own = [each for each in wrong if each.area != worked or not places.may_be_supplied(each.area)]
    if not own:
        return StepMark(None, comment=f"The {name}'s worked cell and its other cells do not agree.")
    if name == "likelihood" and values.keys() == key.slices.keys():
        for slip in usual_slips(name, values, key):
            # The worked cell is still right, so one cell may differ.
            factor = np.nanmedian(values[name] / slip.values)
            if (
                factor > 0
                and (~np.isclose(values[name], factor * slip.values, 1e-8, 0)).sum() <= 1 < slip.values.size - 2
            ):
                return StepMark(0, comment=_located(replace(own[0], message=slip.words)))
    if (
        name in ("prior", "posterior")
        and step.is_typed
        and step.area == places.book.area(f"slice_{name}")
        and step.area
    ):
        # The audit would mend a typed figure on the scale that fits the rest, which is not quite the true one.
        typed, right = values[name].ravel(), key.slices[name].ravel()
        whole, sign = (100, "%") if np.nansum(typed) > 2 else (1, "")
        gaps = np.nan_to_num(abs(typed - whole * right), nan=whole)
        cells = cells_of(step.area)
        if blamed := [at for at, cell in enumerate(cells) if cell in own[0].edits and Area(*cell) != worked]:
            at = max(blamed, key=gaps.item)
            words = f"This is {places.book.cell(*cells[at])}, and the right {name} has {whole * right[at]:.4g}{sign}."
            return StepMark(0, comment=_located(replace(own[0], area=Area(*cells[at]), message=words)))
    return StepMark(0, comment=_located(own[0]))


def _located(finding: Finding) -> str:
    """Recalculation tells that a cell is an error but not which, and a total of 100 is no fault."""
    message = re.sub(r"the error #[\w/]+[!?]?", "an error", finding.message).replace(" The cells add up to 100.", "")
    return printable(f"{finding.sheet}!{finding.cells}: {message}")
