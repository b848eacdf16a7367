"""Audit a workbook that fourslices wrote: its cells against its own map, then its results against today's answer."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from itertools import islice

from fourslices.auditing.calculation import TooMuchWork
from fourslices.auditing.findings import Audit, Expected, Finding, manual_calculation, plural
from fourslices.auditing.geometry import (
    cells_of,
)
from fourslices.auditing.own.added import read_added
from fourslices.auditing.own.answer import todays_answers, todays_plan, true_results, wrong_answer
from fourslices.auditing.own.cells import EDITS, Inspection
from fourslices.auditing.own.describe import findings_of
from fourslices.auditing.own.formulas import BlockValues, Formulas, keys_read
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
from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Cell, Spreadsheet
from fourslices.formula.expression import Array
from fourslices.model.cells import DECLARED, is_plain
from fourslices.model.sizing import INPUTS, sizing
from fourslices.model.solve import solve
from fourslices.output.workbook.formats import map_of
from fourslices.output.workbook.inputs import bad_inputs, plain_value, read_inputs, study_of
from fourslices.output.workbook.map import Line, Map

_MOST_LISTED = 20
_UNLISTED = ("title", "source", "source_counts")


def audit_own(book: Spreadsheet, expected: Expected) -> Audit | None:
    """Audit a workbook of ours, or give None if its map has been deleted."""
    if (map := map_of(book)) is None:
        return None
    if map.sheet is None:
        map = found_by_labels(book, map)
    if not map.follows_moves and has_shifted(book, map):
        reason = "anything, since cells have moved or gone, and the map has no formulas that say where they are now"
        return Audit(str(book.path), not_checked=[reason])
    judge = _Judge(book, map)
    audit = judge.result
    try:
        judge.audit(expected)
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


class _Judge:
    def __init__(self, book: Spreadsheet, map: Map) -> None:
        self.book, self.map = book, map
        self.result = Audit(str(book.path))
        self.areas, self.result.findings = whole_areas(map)
        self.formulas = Formulas(book, self.areas)

        self.is_plan = "power" in map.lines

    def audit(self, expected: Expected) -> None:
        book, result = self.book, self.result
        inputs = self._inputs()
        today = None
        if inputs and not self.is_plan:
            with self._solving():
                today = solve(study_of(inputs, self.map), plain=is_plain(self.map.lines))
        if today:
            # An input that follows from the others, as the random numbers follow from their seed, is held to today's.
            made = (key for key, value in inputs.items() if value.size > 1 and key in today.values)
            inputs |= {
                key: today.values[key]
                for key in made
                if (declared := today.model.blocks[key].declared) and declared.fixed
            }
            result.findings += unexpected(today, self.areas, expected) if expected.options else []

        lines = self._in_working_order()
        blocks = sizing()[0].blocks if self.is_plan else today.model.blocks if today else {}
        inspection = Inspection(book, self.formulas, blocks, inputs, misnamed(book, self.map))
        faults = [fault for line in lines for fault in inspection.faults(line)]
        right = inspection.right
        if invalid := failed_check(book, self.map, right, self.areas):
            result.findings.append(invalid)
            right.clear()
            faults = [fault for fault in faults if fault.kind in EDITS]
        names = sorted((misnamed(book, self.map) | self.formulas.undefined) & self.areas.keys())
        result.findings += [name_finding(book, key, self.areas[key]) for key in names]
        result.findings += manual_calculation(book, "fragile") + findings_of(faults, inspection)
        result.findings += islice(
            Labels(book, {key: self.map.lines[key] for key in self.areas}).findings(), _MOST_LISTED
        )
        if blocks and "checks_failed" in right:
            with self._solving():
                self._against_today(right, todays_answers(right, today) if today else todays_plan(right))
        self._account(lines, inspection, is_valid=bool(inputs))
        result.calculation = "faulty" if result.faults else "not established" if result.not_checked else "proved"
        if result.faults:
            result.mended_values = {
                at: "" if value != value else value
                for key, values in right.items()
                if self.map.lines[key].is_formula
                for at, value in zip(cells_of(self.areas[key]), values.ravel().tolist(), strict=True)
            }
        elif not result.not_checked and ((added := added_cells(book, self.map)) or expected.cells):
            read_added(result, added, self.formulas, right, expected)

    def _inputs(self) -> dict[str, Array]:
        """Read the inputs. Give none of them unless each cell holds its kind of value."""
        lines = [line for line in self.map.lines.values() if line.is_input]
        if any(line.key not in self.areas for line in lines):
            return {}
        self._compute_inputs(lines)
        inputs = read_inputs(self.book, self.map)
        sheets = list(self.book.sheets)
        for key in sorted(inputs, key=lambda key: (sheets.index(self.areas[key].sheet), self.areas[key])):
            if inputs[key].size == 1 and key not in _UNLISTED:
                value = plain_value(inputs[key])
                self.result.inputs[key] = None if value == "" else value
        bad = list(islice(bad_inputs(self.book, self.map, INPUTS if self.is_plan else DECLARED), _MOST_LISTED))
        self.result.findings += [Finding("wrong", "invalid-input", each.area, each.message) for each in bad]
        return {} if bad else inputs

    def _compute_inputs(self, lines: list[Line]) -> None:
        """Work out the inputs that are formulas with no stored value, as after a save by openpyxl."""
        for sheet, row, column in (at for line in lines for at in self.book.filled(self.areas[line.key])):
            if (cell := self.book.cell(sheet, row, column)).value is None:
                value = self.formulas.calc.value((sheet, row, column))
                self.book.sheets[sheet][row][column] = Cell(value, cell.formula)

    @contextmanager
    def _solving(self) -> Iterator[None]:
        """Note it if today's release refuses the workbook's study."""
        try:
            yield
        except InputError as error:
            reason = str(error).rstrip(".")
            self.result.not_checked.append(f"the results against today's answer, since there is none: {reason}")

    def _in_working_order(self) -> list[Line]:
        """The blocks that are whole, and read only blocks that are."""
        reads = {key: keys_read(self.map.lines[key]) for key in self.areas}
        try:
            keys = list(TopologicalSorter(reads).static_order())
        except CycleError:
            keys = []
        return [self.map.lines[key] for key in keys if key in reads and all(each in reads for each in reads[key])]

    def _against_today(self, right: BlockValues, answers: BlockValues) -> None:
        self.result.checked.append("the results against today's answer for the same inputs")
        if wrong := wrong_answer(right, self.areas, answers):
            self.result.findings.append(wrong)
        elif not self.is_plan:
            self.result.results.append(true_results(right))
        if "caution" in right and (caution := right["caution"].item()):
            self.result.findings.append(Finding("note", "caution", self.areas["caution"], caution))

    def _account(self, lines: list[Line], inspection: Inspection, *, is_valid: bool) -> None:
        checked, not_checked = self.result.checked, self.result.not_checked
        cells = sum(math.prod(line.shape) for line in lines if not line.is_input)
        whose = "its map" if self.map.sheet else "the map of format 1"

        checked.insert(0, f"the inputs, their labels, and {plural(cells, 'cell')} against {whose}")
        if skipped := sum(math.prod(line.shape) for line in self.map.lines.values() if not line.is_input) - cells:
            not_checked.append(f"{plural(skipped, 'cell')} in or after a block that is not whole")
        if not is_valid:
            not_checked.append("values, until the inputs are valid")
        elif inspection.uncomputed:
            not_checked.append(f"the values of {plural(inspection.uncomputed, 'formula')} that could not be worked out")
