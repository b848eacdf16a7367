"""Write a copy of a workbook with the audit's fixes made."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fourslices.auditing.audit import audit_file
from fourslices.auditing.calculation import Calculation, TooMuchWork
from fourslices.auditing.findings import Audit, Content, Expected
from fourslices.auditing.geometry import cells_of
from fourslices.auditing.rewriting import rewritten
from fourslices.errors import InputError
from fourslices.files.spreadsheet import Address, ErrorValue, Spreadsheet, Value, read_spreadsheet
from fourslices.files.writing import check_replaceable, ending, with_suffix, write_file


def check_repairable(source: Path, target: Path, *, force: bool) -> None:
    if ending(source) not in (".xlsx", ".xlsm"):
        raise InputError(f"--repair mends .xlsx files, and {source} is not one. Save it as .xlsx first.")
    check_replaceable(with_suffix(target, ending(source)), force=force, untouched=lambda _: False)


def repair(source: Path, audit: Audit, target: Path, expected: Expected, *, force: bool) -> Audit:
    """Write the copy, once `check_repairable` has allowed it, and give its audit.

    A formula whose new value is not known is stored with none.
    """
    book = read_spreadsheet(source)
    edits = {at: content for each in audit.faults for at, content in each.edits.items()}
    names = {name: reference for each in audit.faults for name, reference in each.names.items()}
    book.names |= names
    copy = rewritten(book, edits, names, dict(_values(book, edits)))
    write_file(target, copy, force=force, untouched=lambda _: False)
    return audit_file(target, expected)


def _values(book: Spreadsheet, edits: Mapping[Address, Content]) -> Iterator[tuple[Address, Value]]:
    """What the formulas give once the edits are made, as far as that can be worked out."""
    with suppress(TooMuchWork):
        calc = Calculation(book).edited(edits)
        for area in (block.area for block in calc.blocks if block.formula and calc.is_worked_out(block.area)):
            yield from ((at, value) for at in cells_of(area) if not isinstance(value := calc.value(at), ErrorValue))
