"""Check that each input and result still stands by its own label."""

from collections.abc import Iterator, Mapping

from fourslices.auditing.findings import Address, Finding
from fourslices.auditing.geometry import top_left
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.output.workbook.map import Holds, Line


class Labels:
    def __init__(self, book: Spreadsheet, lines: Mapping[str, Line]) -> None:
        self.book, self.lines = book, lines
        self.known = {label for line in lines.values() for label in (line.left, line.above) if label}
        self._blocks = {
            top_left(line.area): f"{{{key}}}" if line.holds == Holds.TEXT_FORMULA else ""
            for key, line in lines.items()
            if line.area and line.shape == (1, 1)
        }

    def _at(self, address: Address) -> str:
        """A cell's label, in the map's spelling."""
        value = self.book.cell(*address).value
        return self._blocks.get(address, value if isinstance(value, str) else "")

    def missing(self, line: Line, area: Area) -> Iterator[tuple[str, Address]]:
        """Each label that a block would lack if it stood here, with the nearest text on that side.

        Somebody's notes may stand between a block and its label, but another block's label may not.
        """
        sheet, row, column = top_left(area)
        left = [(sheet, row, at) for at in range(column - 1, 0, -1)]
        above = [(sheet, at, column) for at in range(row - 1, 0, -1)]
        for expected, side in ((line.left, left), (line.above, above)):
            if expected and next(filter(self.known.__contains__, map(self._at, side)), "") != expected:
                yield expected, next(filter(self._at, side), top_left(area))

    def findings(self) -> Iterator[Finding]:
        """Report the missing labels. Another block's is a fault, since the map says whose it is; others are asked."""
        found = {
            at: (line, expected)
            for line in self.lines.values()
            if line.area
            for expected, at in self.missing(line, line.area)
        }
        displaced = {expected for _, expected in found.values()}
        for at, (line, expected) in found.items():
            words = f"The label of {line.key} should be {expected!r}."
            if self._at(at) in self.known and (self._at(at) in displaced or not line.above or line.left == expected):
                edits = {} if "{" in expected + self._at(at) else {at: expected}
                yield Finding("wrong", "wrong-label", Area(*at), f"This is another's label. {words}", edits=edits)
            else:
                yield Finding("question", "changed-label", Area(*at), f"{words} Is its new wording true?")
