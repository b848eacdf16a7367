"""Check the inputs of a workbook of ours: that they are valid, and that they are the ones expected."""

from typing import Any

import numpy as np

from fourslices.auditing.engine import Engine
from fourslices.auditing.findings import (
    Audit,
    Expected,
    Finding,
    differs,
)
from fourslices.errors import InputError
from fourslices.formula.expression import Block, Values
from fourslices.model.blocks import Model
from fourslices.model.inputs import design_of, inputs_of
from fourslices.study.options import with_options
from fourslices.workbook.inputs import plain_value, read_inputs, study_from
from fourslices.xlsx.read import Cell, Spreadsheet
from fourslices.xlsx.sheet import Area


def check_inputs(
    audit: Audit, book: Spreadsheet, m: Model, blocks: dict[str, Block], expected: Expected
) -> Values | None:
    _compute_inputs(book, m)
    try:
        inputs, faults = read_inputs(book, m)
    except InputError as error:
        audit.findings.append(Finding("wrong", "structure", book.first_cell, str(error)))
        return None
    audit.inputs = {
        key: plain_value(value)
        for key, value in inputs.items()
        if np.size(value) == 1 and key not in ("title", "source")
    }
    values = Values(blocks, inputs)
    if not faults:
        failed = [key for key in m.blocks if f"{key}_message" in m and values.item(key)]
        faults = [(_first_input(book, m[key]), values.item(f"{key}_message").strip()) for key in failed]
    audit.findings += [Finding("wrong", "invalid-input", area, message) for area, message in faults[:20]]
    if faults:
        return None
    if expected.options:
        audit.findings += _unexpected(book, m, inputs, expected)
    if caution := values.item("caution"):
        audit.findings.append(
            Finding("note", "caution", book.area("caution") or _first_input(book, m["caution"]), caution)
        )
    return values


def _compute_inputs(book: Spreadsheet, m: Model) -> None:
    """An input may be a formula, and a save by openpyxl drops its value."""
    areas = (area for key, block in m.blocks.items() if block.is_input and (area := book.area(key)))
    waiting = [at for area in areas for at in book.filled(area) if book.cell(*at).value is None]
    if waiting:
        engine = Engine(book.sheets, book.names)
        engine.evaluate()
        for sheet, row, column in waiting:
            book.sheets[sheet][row][column] = Cell(
                engine.value((sheet, row, column)), book.cell(sheet, row, column).formula
            )


def _first_input(book: Spreadsheet, block: Block) -> Area:
    """The input nearest to this block, going back through the formulas."""
    queue = [block]
    for each in queue:
        if each.is_input and (area := book.area(each.key)):
            return area
        queue += [read for read in each.source.blocks() if read not in queue] if each.source is not None else []
    return book.first_cell


def _unexpected(book: Spreadsheet, m: Model, inputs: dict[str, Any], expected: Expected) -> list[Finding]:
    study = study_from(inputs, m)
    wanted = with_options(study, expected.options)
    now, should = inputs_of(study), inputs_of(wanted)
    findings = []
    for key, value in should.items():
        if (
            key in m
            and key != "source"
            and not key.endswith("_uniforms")
            and value is not None
            and np.shape(value) == np.shape(now[key])
        ):
            unequal = (
                value != now[key] if isinstance(value, str) else differs(np.asarray(value), np.asarray(now[key])).any()
            )
            if unequal:
                pair = (
                    ("another table", "this one")
                    if key == "prior_weights"
                    else (str(each).replace("nan", "empty") for each in (now[key], value))
                )
                findings.append(
                    Finding(
                        "wrong",
                        "inputs-differ",
                        _first_input(book, m[key]),
                        "{} is {}, but the options give {}.".format(key, *pair),
                    )
                )
    if (design := design_of(wanted, wanted.points or 0)) != m.design:
        message = " ".join(
            f"It has {key} {value}, but the options give {getattr(design, key)}."
            for key, value in vars(m.design).items()
            if value != getattr(design, key)
        )
        findings.append(
            Finding("wrong", "inputs-differ", book.area("slice_prior") or _first_input(book, m["title"]), message)
        )
    return findings
