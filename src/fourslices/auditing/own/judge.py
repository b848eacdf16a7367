"""Audit a workbook that fourslices wrote: its cells against its own map, then its results against today's answer."""

import math
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter
from itertools import islice

from fourslices.auditing.calculation import TooMuchWork
from fourslices.auditing.findings import Audit, Expected, Finding, manual_calculation
from fourslices.auditing.handmade.judge import audit_handmade
from fourslices.auditing.own.added import read_added
from fourslices.auditing.own.answer import todays_answers, todays_plan, true_results, wrong_answer
from fourslices.auditing.own.cells import EDITS, Inspection
from fourslices.auditing.own.describe import by_cause
from fourslices.auditing.own.formulas import Formulas, keys_read
from fourslices.auditing.own.inputs import failed_check, unexpected
from fourslices.auditing.own.labels import Labels
from fourslices.auditing.own.places import (
    added_cells,
    found_by_labels,
    has_shifted,
    misnamed,
    name_finding,
    whole_areas,
)
from fourslices.errors import InputError, plural
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Cell, Spreadsheet
from fourslices.formula.expression import BlockValues
from fourslices.formula.inputs import Input
from fourslices.model.cells import DECLARED, is_plain
from fourslices.model.sizing import INPUTS, sizing
from fourslices.model.solve import solve
from fourslices.output.workbook.formats import map_of
from fourslices.output.workbook.inputs import bad_inputs, plain_value, read_inputs, study_of
from fourslices.output.workbook.map import Line, Map

_MOST_LISTED = 20
_UNLISTED = ("title", "source", "source_counts")


def audit_own(book: Spreadsheet, expected: Expected) -> Audit:
    """Audit a workbook of ours, as far as its map can be trusted."""
    if (map := map_of(book)) is None:
        audit = audit_handmade(book, expected)
        message = "Its Map sheet has been deleted, so it was audited as a workbook built by hand."
        audit.findings.append(Finding("note", "no-map", book.first_cell, message))
        return audit
    if map.sheet is None:
        map = found_by_labels(book, map)
    if not map.follows_moves and has_shifted(book, map):
        reason = "anything, since cells have moved or gone, and the map has no formulas that say where they are now"
        return Audit(str(book.path), not_checked=[reason])
    audit = Audit(str(book.path))
    try:
        _audit(book, map, expected, audit)
    except TooMuchWork as reason:
        audit.not_checked.append(f"the rest of the file, because {reason}")
    except (LookupError, TypeError, ValueError):
        if not map.is_edited:
            raise
        audit.not_checked.append("anything, since the map no longer makes sense")
    if map.sheet and map.is_edited:
        message = "The map has been edited, so it may not list the formulas as they were built. Undo that."
        audit.findings.insert(0, Finding("fragile", "changed-map", Area(map.sheet, 1, 1), message))
        audit.calculation = "faulty"
    return audit


def _audit(book: Spreadsheet, map: Map, expected: Expected, audit: Audit) -> None:
    areas, audit.findings = whole_areas(map)
    formulas, is_plan = Formulas(book, areas), "power" in map.lines
    inputs, today = _inputs(formulas, map, INPUTS if is_plan else DECLARED, audit), None
    blocks = sizing()[0].blocks if is_plan else {}
    if inputs and not is_plan:
        try:
            today = solve(study_of(inputs, map), plain=is_plain(map.lines))
        except InputError as error:
            reason = str(error).rstrip(".")
            audit.not_checked.append(f"the results against today's answer, since there is none: {reason}")
    if today:
        blocks = today.model.blocks
        # An input that follows from the others, as the random numbers follow from their seed, is held to today's.
        for key in inputs.keys() & blocks.keys():
            if inputs[key].size > 1 and (declared := blocks[key].declared) and declared.fixed:
                inputs[key] = today.values[key]
        audit.findings += unexpected(today, areas, expected) if expected.options else []

    lines, names = _in_working_order(map, areas), misnamed(book, map)
    inspection = Inspection(formulas, blocks, inputs, set(names))
    faults = [fault for line in lines for fault in inspection.faults(line)]
    right = inspection.right
    if invalid := failed_check(book, map, right, areas):
        audit.findings.append(invalid)
        faults = [fault for fault in faults if fault.kind in EDITS]
    audit.findings += [
        *(name_finding(book, key, areas[key]) for key in sorted((names | formulas.undefined) & areas.keys())),
        *manual_calculation(book, "fragile"),
        *by_cause(faults),
        *islice(Labels(book, {key: map.lines[key] for key in areas}).findings(), _MOST_LISTED),
    ]

    cells = _size(lines)
    whose = "its map" if map.sheet else "the map of format 1"
    audit.checked.append(f"the inputs, their labels, and {plural(cells, 'cell')} against {whose}")
    if skipped := _size(map.lines.values()) - cells:
        audit.not_checked.append(f"{plural(skipped, 'cell')} in or after a block that is not whole")
    if uncomputed := _size(line for line in lines if line.key not in right):
        audit.not_checked.append(f"the values of {plural(uncomputed, 'formula')} that cannot be worked out")
    if blocks and not invalid and "checks_failed" in right:
        audit.checked.append("the results against today's answer for the same inputs")
        if wrong := wrong_answer(right, areas, todays_answers(right, today) if today else todays_plan(right)):
            audit.findings.append(wrong)
        elif today:
            audit.results.append(true_results(right))
        if "caution" in right and (caution := right["caution"].item()):
            audit.findings.append(Finding("note", "caution", areas["caution"], caution))
    audit.calculation = "faulty" if audit.faults else "not established" if audit.not_checked else "proved"
    if audit.calculation == "proved" and ((added := added_cells(book, map)) or expected.cells):
        read_added(audit, added, formulas, right, expected)


def _inputs(formulas: Formulas, map: Map, declared: Mapping[str, Input], audit: Audit) -> BlockValues:
    """Read the inputs. Give none of them unless each cell holds its kind of value."""
    book, keys = formulas.book, [key for key, line in map.lines.items() if line.is_input]
    if set(keys) - formulas.areas.keys():
        return {}
    # An input may be a formula with no stored value, as after a save by openpyxl.
    for at in (at for key in keys for at in book.filled(formulas.areas[key])):
        if (cell := book.cell(*at)).value is None:
            book.sheets[at[0]][at[1]][at[2]] = Cell(formulas.calc.value(at), cell.formula)
    inputs = read_inputs(book, map)
    for key in sorted(inputs, key=formulas.areas.__getitem__):
        if inputs[key].size == 1 and key not in _UNLISTED:
            value = plain_value(inputs[key])
            audit.inputs[key] = None if value == "" else value
    bad = list(islice(bad_inputs(book, map, declared), _MOST_LISTED))
    audit.findings += [Finding("wrong", "invalid-input", each.area, each.message) for each in bad]
    return {} if bad else inputs


def _in_working_order(map: Map, whole: Iterable[str]) -> list[Line]:
    """The blocks that are whole, and read only blocks that are."""
    reads = {key: keys_read(map.lines[key]) for key in whole}
    keys = TopologicalSorter(reads).static_order()
    return [map.lines[key] for key in keys if key in reads and reads.keys() >= set(reads[key])]


def _size(lines: Iterable[Line]) -> int:
    """How many cells they have, apart from inputs."""
    return sum(math.prod(line.shape) for line in lines if not line.is_input)
