"""Write a copy of a workbook with the audit's fixes made."""

import tempfile
from collections import defaultdict
from pathlib import Path

from fourslices.auditing.audit import audit_file, content_of, read_any
from fourslices.auditing.findings import Audit, Content, Expected
from fourslices.auditing.rewriting import Change, Rewrite, rewritten
from fourslices.errors import InputError
from fourslices.files.areas import Area
from fourslices.files.references import Reference, lex
from fourslices.files.spreadsheet import Address, Spreadsheet, Value
from fourslices.files.writing import check_replaceable, protecting, with_suffix, write_file
from fourslices.output.workbook.formats import is_ours

_MOST_ROUNDS = 5
"""Among pasted values, mending one slice can show that the next followed its fault."""


def check_repairable(source: Path, target: Path, *, force: bool) -> None:
    if source.suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError(f"--repair mends .xlsx files, and {source} is not one. Save it as .xlsx first.")
    with protecting([source]):
        check_replaceable(with_suffix(target, source.suffix.lower()), force=force, untouched=lambda _: False)


def repair(source: Path, audit: Audit, target: Path, expected: Expected, *, force: bool = False) -> Audit:
    """Give the audit of the copy."""
    check_repairable(source, target, force=force)
    book = read_any(source)
    if not is_ours(book) and any(each.step == "counts" for each in audit.faults):
        raise InputError(f"{source} is not repaired, since its counts are in doubt. Settle those first.")
    edits: dict[Address, Content] = {}
    names: dict[str, str] = {}
    values: dict[Address, Value] = {}
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / target.name
        for _ in range(_MOST_ROUNDS):
            edits |= {
                at: content for each in audit.faults for at, content in each.changes.items() if at[0] in book.sheets
            }
            names |= {name: reference for each in audit.faults for name, reference in each.names.items()}
            changes = {
                at: Change(content, f"Mended by fourslices. It held: {content_of(book, Area(*at)) or 'nothing'}")
                for at, content in edits.items()
            }
            values |= audit.mended_values
            stored = dict.fromkeys(_following(book, set(edits), set(names))) | values
            draft.write_bytes(rewritten(book, Rewrite(changes, names, stored)))
            audit = audit_file(draft, expected)
            if all(edits.get(at, ...) == content for each in audit.faults for at, content in each.changes.items()):
                break
        write_file(target, draft.read_bytes(), force=force, untouched=lambda _: False)
    audit.file = str(target)
    return audit


def _following(book: Spreadsheet, cells: set[Address], names: set[str]) -> set[Address]:
    """These cells and the formulas that depend on them or on these names, whose stored values no longer hold."""
    readers: dict[Area, list[Address]] = defaultdict(list)
    found = set(cells)
    for sheet, rows in book.sheets.items():
        for at, formula in (((sheet, row, column), cell.formula) for row in rows for column, cell in rows[row].items()):
            for token in lex(formula or ""):
                if isinstance(token, Reference):
                    readers[token.area(sheet)].append(at)
                elif token.kind == "name" and token.text.lower() in names:
                    found.add(at)
                elif token.kind == "name" and (area := book.area(token.text.lower())):
                    readers[area].append(at)
    areas = defaultdict(list)
    for area in readers:
        for at in book.filled(area):
            areas[at].append(area)
    for at in (at for at in cells if at not in areas):
        areas[at] = [area for area in readers if area.overlaps(Area(*at))]
    waiting = list(found)
    while waiting:
        new = {reader for area in areas[waiting.pop()] for reader in readers.pop(area, ())} - found
        found |= new
        waiting += new
    return found
