"""Write a copy of a workbook with the audit's fixes made."""

from pathlib import Path

from fourslices.auditing.audit import audit_file, read_any
from fourslices.auditing.findings import Audit, Expected
from fourslices.auditing.rewriting import rewritten
from fourslices.errors import InputError
from fourslices.files.writing import check_replaceable, protecting, with_suffix, write_file


def check_repairable(source: Path, target: Path, *, force: bool) -> None:
    if source.suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError(f"--repair mends .xlsx files, and {source} is not one. Save it as .xlsx first.")
    with protecting([source]):
        check_replaceable(with_suffix(target, source.suffix.lower()), force=force, untouched=lambda _: False)


def repair(source: Path, audit: Audit, target: Path, expected: Expected, *, force: bool = False) -> Audit:
    """Write the copy, and give its audit. A formula whose new value is not known is stored with none."""
    check_repairable(source, target, force=force)
    book = read_any(source)
    edits = {at: content for each in audit.faults for at, content in each.edits.items()}
    names = {name: reference for each in audit.faults for name, reference in each.names.items()}
    values = audit.mended_values if audit.faults else None
    write_file(target, rewritten(book, edits, names, values), force=force, untouched=lambda _: False)
    return audit_file(target, expected)
