"""Check the inputs of a workbook of ours: that they are valid, and that they are the ones expected."""

from collections.abc import Iterator, Mapping

from fourslices.auditing.findings import Expected, Finding, differs
from fourslices.auditing.own.formulas import keys_read
from fourslices.formula.expression import Array
from fourslices.model.solve import Solution, solve_many
from fourslices.study.options import with_options
from fourslices.workbook.inputs import plain_value
from fourslices.xlsx.map import Map
from fourslices.xlsx.sheet import Area

_ABOUT_THE_COUNTS = ("source", "source_counts")


def failed_check(map: Map, right: Mapping[str, Array], areas: Mapping[str, Area]) -> Finding | None:
    """The first of the workbook's own checks that its inputs fail, shown at the input nearest to that check."""
    if "checks_failed" not in right or not right["checks_failed"].item():
        return None
    line = map.lines["checks_failed"]
    while "IF(" not in line.pattern and (failed := [key for key in keys_read(line) if right[key].max() > 0]):
        line = map.lines[failed[0]]
    queue = [line.key]
    for key in queue:
        if map.lines[key].is_input:
            break
        queue += [read for read in keys_read(map.lines[key]) if read not in queue and "failed" not in read]
    message = right["answer"].item().strip() if "answer" in right else f"This check fails: {line.label}."
    return Finding("wrong", "invalid-input", areas[key], message)


def unexpected(today: Solution, areas: Mapping[str, Area], expected: Expected) -> Iterator[Finding]:
    """Where the workbook's study is not the one that the options describe."""
    _, model, values = next(solve_many([with_options(today.study, expected.options)]))
    anywhere = areas.get("slice_prior") or next(iter(areas.values()))
    for key, block in model.blocks.items():
        if (
            not block.is_input
            or key in _ABOUT_THE_COUNTS
            or (block.declared and block.declared.fixed and block.shape != (1, 1))
        ):
            continue
        if key not in today.values or (now := today.values[key]).shape != block.shape:
            continue
        should = values[key]
        if (now != should).any() if block.kind == "text" else differs(now, should).any():
            area, edits = areas.get(key, anywhere), {}
            if now.size > 1:
                message = f"{key} is not what the options give."
            else:
                found, wanted = ("empty" if each is None else each for each in map(plain_value, (now, should)))
                message = f"{key} is {found}, but the options give {wanted}."
                edits = {area[:3]: plain_value(should)} if key in areas else {}
            yield Finding("wrong", "inputs-differ", area, message, edits=edits)
    now_design, design = vars(today.model.design), vars(model.design)
    if changes := [key for key in design if design[key] != now_design[key]]:
        message = " ".join(f"It has {key} {now_design[key]}, but the options give {design[key]}." for key in changes)
        yield Finding("wrong", "inputs-differ", anywhere, message)
