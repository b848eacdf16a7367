"""Check that each input and result still stands by its own label."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fourslices.auditing.findings import Address, Audit, Finding
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Spreadsheet
from fourslices.output.workbook.map import Line

_MOST_NOTES = 5


@dataclass(frozen=True)
class Mismatch:
    """`found` is the nearest label, and `at` its cell."""

    line: Line
    expected: str
    found: str
    at: Address | None


class Labels:
    def __init__(self, book: Spreadsheet, lines: Mapping[str, Line]) -> None:
        self.book, self.lines = book, lines
        self.known = {label for line in lines.values() for label in (line.left, line.above) if label}
        self._single = {line.area[:3]: line for line in lines.values() if line.area and line.shape == (1, 1)}
        self._texts: dict[str, list[Address]] = {}

    def _on(self, sheet: str) -> list[Address]:
        """The cells of a sheet that hold labels."""
        if sheet not in self._texts:
            rows = self.book.sheets[sheet].items()
            self._texts[sheet] = [(sheet, row, at) for row, cells in rows for at in cells if self.at((sheet, row, at))]
        return self._texts[sheet]

    def at(self, address: Address) -> str:
        """A cell's label, in the map's spelling."""
        if line := self._single.get(address):
            return f"{{{line.key}}}" if line.is_formula and line.is_text else ""
        value = self.book.cell(*address).value
        return value if isinstance(value, str) else ""

    def _sides(self, line: Line, area: Area) -> Iterator[tuple[str, list[Address]]]:
        """Each label that belongs to the block, with the cells that hold any on that side, nearest first."""
        sheet, row, column = area[:3]
        left = ((sheet, row, at) for at in range(column - 1, 0, -1))
        above = ((sheet, at, column) for at in range(row - 1, 0, -1))
        for expected, addresses in ((line.left, left), (line.above, above)):
            if expected:
                yield expected, [address for address in addresses if self.at(address)]

    def _own(self, expected: str, addresses: list[Address]) -> Address | None:
        """Somebody's notes may stand between a block and its label, but another block's label may not."""
        first = next((address for address in addresses if self.at(address) in self.known), None)
        return first if first and self.at(first) == expected else None

    def fit(self, line: Line, area: Area) -> bool:
        return all(self._own(*side) for side in self._sides(line, area))

    def cells_by(self, line: Line) -> Iterator[Area]:
        """The filled cells that stand by both of this block's labels."""
        for sheet in {each.area.sheet for each in self.lines.values() if each.area and each.left}:
            for address in self._on(sheet):
                if self.book.cell(*address).value == line.left:
                    beside = (Area(*each) for each in self.book.filled(Area(sheet, address[1], address[2] + 1, 1, 3)))
                    yield from (area for area in beside if self.fit(line, area))

    def check(self, audit: Audit) -> None:
        in_use: set[Address] = set()
        mismatches = []
        for line in self.lines.values():
            for expected, addresses in self._sides(line, line.area) if line.area else ():
                if own := self._own(expected, addresses):
                    in_use.add(own)
                else:
                    nearest = addresses[0] if addresses else None
                    mismatches.append(Mismatch(line, expected, self.at(nearest) if nearest else "", nearest))
        findings: dict[Area, Finding] = {}
        unsure = []
        main_sheets = {line.built.sheet for line in self.lines.values() if line.is_input and line.shape == (1, 1)}
        for mismatch in mismatches:
            finding = self._describe(mismatch, in_use)
            findings.setdefault(finding.area, finding)
            if finding.severity == "note" and mismatch.line.built.sheet in main_sheets:
                unsure.append(f"{finding.sheet}!{finding.cells}")
        audit.findings += [each for each in findings.values() if each.severity != "note"]
        audit.findings += [each for each in findings.values() if each.severity == "note"][:_MOST_NOTES]
        if unsure:
            audit.not_checked.append(f"whether the changed labels are true, at {', '.join(dict.fromkeys(unsure))}")

    def _describe(self, mismatch: Mismatch, in_use: set[Address]) -> Finding:
        line, at = mismatch.line, mismatch.at
        assert line.area is not None
        found, expected = self._words(mismatch.found), self._words(mismatch.expected)
        if at and mismatch.found in self.known:
            if at not in in_use and at not in self._single:
                message = (
                    f"This says {found!r}, but it labels {line.key} in {line.area.cells()}, which is {expected!r}."
                )
                edits = {} if mismatch.expected.startswith("{") else {at: expected}
                return Finding("wrong", "wrong-label", Area(*at), message, edits=edits)
            if mismatch.expected in map(self.at, self._on(line.area.sheet)):
                message = f"This is {line.key}, which is {expected!r}, but it stands by the label {found!r}."
                return Finding("wrong", "wrong-label", line.area, message)
        elif at:
            return Finding("note", "changed-label", Area(*at), f"This says {found!r}; it was {expected!r}.")
        return Finding("note", "changed-label", line.area, f"This has lost its label, {expected!r}.")

    def _words(self, label: str) -> str:
        line = self.lines.get(label[1:-1]) if label.startswith("{") else None
        return str(self.book.cell(*line.area[:3]).value or line.key) if line and line.area else label
