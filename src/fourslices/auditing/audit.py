"""Audit a file, whoever made it."""

import hashlib
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fourslices.auditing.findings import Audit, Expected
from fourslices.auditing.geometry import top_left
from fourslices.auditing.handmade.judge import audit_handmade
from fourslices.errors import InputError
from fourslices.files.others import read_any
from fourslices.files.spreadsheet import EMPTY, Address, Spreadsheet
from fourslices.files.writing import Where, is_spreadsheet
from fourslices.output.workbook.formats import is_ours
from fourslices.output.workbook.map import as_text
from fourslices.study.spec import Study


def audit(path: Where, study: Study | None = None, *, expect: Mapping[str, str] | None = None, **options: Any) -> Audit:
    """Check a workbook without changing it.

    Args:
        path: The workbook: one of ours, or one built by hand.
        study: A study whose counts it should use.
        expect: The result that each of some cells is meant to be, as in {"Sheet1!B61": "p_higher"}.
        **options: What else it should use, such as treatment="14/15", counts="10/15" or prior_equal=0.5.
    """
    return audit_file(Path(path), Expected.of(study, options, expect or {}))


def audit_or_refusal(path: Path, expected: Expected) -> Audit:
    """Audit a file, or say why not, so that one bad file never stops the others."""
    try:
        return audit_file(path, expected)
    except InputError as error:
        reason = str(error)
    except Exception as error:
        reason = f"{path} could not be audited ({type(error).__name__}: {error}). Please report this."
    return Audit(str(path), error=reason)


def workbooks_in(paths: Iterable[Path]) -> list[Path]:
    """List the files, with the workbooks in each folder in its place."""
    found = []
    for path in paths:
        inside = sorted(path.iterdir()) if path.is_dir() else []
        found += [each for each in inside if is_spreadsheet(each) and each.name[0] != "."] or [path]
    return list(dict.fromkeys(found))


def audit_file(path: Path, expected: Expected) -> Audit:
    if path.is_dir():
        raise InputError(f"{path} is a folder with no workbooks in it.")
    book = read_any(path)
    judge = audit_handmade
    if is_ours(book):
        # This loads the model, which the audit of a hand-made sheet seldom needs.
        from fourslices.auditing.own.judge import audit_own as judge
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        result = judge(book, expected)
    if not book.formulas_read:
        result.not_checked.append("formulas, since only values can be read from .xls files")
    result.sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    result.findings = [replace(each, found=content_of(book, top_left(each.area))) for each in result.findings]
    return result


def content_of(book: Spreadsheet, at: Address) -> str:
    """What a cell holds, as someone would type it."""
    value, formula = book.cell(*at) if at[0] in book.sheets else EMPTY
    return f"={formula}" if formula else as_text(value)
