"""Check that each input and result still stands by its own label."""

from collections.abc import Iterator, Mapping

from fourslices.auditing.findings import Address, Finding, question
from fourslices.auditing.geometry import (
    top_left,
)
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.output.workbook.map import Line


def label_findings(book: Spreadsheet, lines: list[Line], areas: Mapping[str, Area]) -> Iterator[Finding]:
    """Report the missing labels. Another block's is a fault, since the map says whose it is; others are asked about."""
    known = {label for line in lines for label in (line.left, line.above) if label}
    single = {top_left(areas[line.key]): line for line in lines if line.shape == (1, 1)}

    def label(at: Address) -> str:
        """A cell's label, in the map's spelling."""
        if line := single.get(at):
            return f"{{{line.key}}}" if line.is_formula and line.is_text else ""
        return value if isinstance(value := book.cell(*at).value, str) else ""

    missing = {}
    for line in lines:
        sheet, row, column = first = top_left(areas[line.key])
        left = [(sheet, row, at) for at in range(column - 1, 0, -1)]
        above = [(sheet, at, column) for at in range(row - 1, 0, -1)]
        for expected, side in ((line.left, left), (line.above, above)):
            # Somebody's notes may stand between a block and its label, but another block's label may not.
            if expected and next((text for text in map(label, side) if text in known), "") != expected:
                missing[next(filter(label, side), first)] = line, expected
    displaced = {expected for _, expected in missing.values()}
    for at, (line, expected) in missing.items():
        words = f"The label of {line.key} should be {expected!r}."
        if label(at) in known and (label(at) in displaced or not line.above or line.left == expected):
            edits = {} if "{" in expected + label(at) else {at: expected}
            yield Finding("wrong", "wrong-label", Area(*at), f"This is another's label. {words}", edits=edits)
        else:
            yield question("changed-label", [at], f"{words} Is its new wording true?")
