"""Check the inputs of a workbook of ours: that they are valid, and that they are the ones expected."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fourslices.auditing.findings import Expected, Finding, differs
from fourslices.auditing.geometry import around, marked_cells
from fourslices.auditing.own.formulas import BlockAreas, keys_read
from fourslices.errors import InputError
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.formula.expression import BlockValues
from fourslices.model.cells import DECLARED, cells_of
from fourslices.model.design import design_of
from fourslices.model.solve import Solution
from fourslices.output.workbook.inputs import bad_inputs, plain_value
from fourslices.output.workbook.map import Map
from fourslices.study.options import with_options
from fourslices.study.spec import Study


def failed_check(book: Spreadsheet, map: Map, right: BlockValues, areas: BlockAreas) -> Finding | None:
    """The workbook's own check whose message its inputs bring up, shown at the input nearest to that check."""
    if "answer" not in right or "checks_failed" not in right or not right["checks_failed"].item():
        return None
    message = right["answer"].item().strip()
    checks = (key for key in right if key.startswith("check_") and map.lines[key].is_text)
    queue = [next((key for key in checks if (said := right[key].item().strip()) and said in message), "answer")]
    for key in queue:  # Out from the check to all that it reads, the nearest first, but not into the other checks
        queue += [read for read in keys_read(map.lines[key]) if read not in queue and "failed" not in read]
    # Several inputs may share a check. A part's inputs are declared like the study's own, behind a prefix.
    shared = {key: DECLARED[name] for key in queue for name in DECLARED if key.endswith(f"_{name}")}
    for bad in bad_inputs(book, map, shared):
        return Finding("wrong", "invalid-input", bad.area, bad.message)
    return Finding("wrong", "invalid-input", areas[next(key for key in queue if map.lines[key].is_input)], message)


def unexpected(today: Solution, areas: BlockAreas, expected: Expected) -> Iterator[Finding]:
    """Where the workbook's study is not the one that the options describe."""
    differing = partial(Finding, "wrong", "inputs-differ")
    anywhere = areas.get("slice_prior") or next(iter(areas.values()))
    try:
        wanted = with_options(today.study, expected.options)
    except InputError as error:
        yield differing(anywhere, f"The options do not fit this workbook's study: {error}")
        return
    cells = cells_of(wanted)
    for key, block in today.model.blocks.items():
        if block.declared is None or block.declared.fixed or key == "source" or key not in cells:
            continue
        now = today.values[key]
        should = np.array(cells[key], now.dtype)
        if now.size != should.size:
            continue
        should = should.reshape(now.shape)
        if (unequal := now != should if block.kind == "text" else differs(now, should)).any():
            found, asked = (plain_value(each[unequal][:1]) for each in (now, should))
            message = f"{key} is {'empty' if found is None else found}, but the options give {asked}."
            area = around(marked_cells(areas[key], unequal)) if key in areas else anywhere
            yield differing(area, message)

    def built_in(study: Study) -> object:
        """What no retyped input can change."""
        return design_of(study, study.points or today.model.design.points[0]), "seed" in areas and study.seed

    if built_in(wanted) != built_in(today.study):
        yield differing(
            anywhere, "The options give another grid, kind of prior, extra or seed. That takes a new workbook."
        )
