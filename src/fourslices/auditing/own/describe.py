"""Put each fault into words, with its fix. Each value quoted is one that the file shows, or would if mended."""

from dataclasses import replace
from itertools import compress

from fourslices.auditing.findings import Finding
from fourslices.auditing.geometry import around, cells_of
from fourslices.auditing.own.formulas import Formulas
from fourslices.errors import plural
from fourslices.files.references import filled
from fourslices.files.spreadsheet import Cell
from fourslices.formula.expression import Array
from fourslices.output.workbook.map import Line

_WORDS = {
    "typed-over": "The formula is typed over with {cell}",
    "empty-cell": "The formula has been deleted",
    "changed-formula": "The formula has been changed to ={cell.formula:.200}",
    "changed-constant": "This fixed number has been changed to {cell}",
    "reseeded": "This random number is {cell}",
    "error-cell": "This shows {cell}",
    "wrong-value": "The value, {cell}, does not follow from the cells that it should read",
    "stale-value": "The formula is intact, but the value stored with it, {cell}, is out of date",
}
_CAUSES = (
    ("pasted-values", ("typed-over", "empty-cell"), 20, "have had their formulas replaced by values"),
    ("stale-value", ("stale-value",), 1, "or more are out of date"),
    ("changed-constant", ("reseeded",), 0, "are not what the seed makes: to change the seed, build again"),
)
"""Each cause's kind, the kinds of finding that it explains, how many of those may be listed apart, and its words."""


def described(formulas: Formulas, line: Line, kind: str, mask: Array, right: Array, *, is_right_now: bool) -> Finding:
    """The finding for some of a block's cells. `right` is what the block should give, with NaN if that is unknown."""
    formula = f"={formulas.expected(line)}" if line.is_formula else ""
    contents = filled(formula, *map(range, line.shape)) if formula else right.ravel().tolist()
    edits = dict(compress(zip(cells_of(formulas.areas[line.key]), contents, strict=True), mask.flat))
    cells, value = list(edits), right[mask].item(0)
    # The value is given unless it is empty, or NaN, which does not equal itself.
    should = [str(edits[cells[0]])] * bool(formula) + [str(Cell(value))] * (value == value != "")
    where = f" in {plural(len(cells), 'cell')}. The first" if cells[1:] else ". It"
    message = (
        _WORDS[kind].format(cell=formulas.book.cell(*cells[0])) + f"{where} should be {', which gives '.join(should)}."
    )
    if is_right_now:
        message += " The value is right now, but may not follow the inputs."
    return Finding(
        "fragile" if is_right_now else "wrong",
        kind,
        around(cells),
        message,
        fix=should[0] if formula else None,
        edits=edits,
    )


def by_cause(findings: list[Finding]) -> list[Finding]:
    """Make one finding of those that have one cause: whole sheets pasted as values, a stale file, or another seed."""
    causes = []
    for cause, kinds, most, words in _CAUSES:
        if len(group := [each for each in findings if each.kind in kinds]) > most:
            first = next((each for each in group if each.severity == "wrong"), group[0])
            edits = {at: content for each in group for at, content in each.edits.items()}
            message = f"{first.message} In all, {len(edits):,} cells {words}."
            causes.append(replace(first, kind=cause, message=message, edits=edits))
            findings = [each for each in findings if each.kind not in kinds]
    return causes + findings
