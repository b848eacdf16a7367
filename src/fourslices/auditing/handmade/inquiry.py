"""An audit in progress. Each fault is mended in a copy as it is found, so what only follows from it is not blamed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fourslices.auditing.calculation import Calculation, cells_of
from fourslices.auditing.findings import Content, Finding, Severity
from fourslices.auditing.handmade.labels import DOWN, LEFT, RIGHT, UP, is_filled, moved, text_at
from fourslices.auditing.handmade.panels import around, place
from fourslices.files.areas import Area, letters, sheet_prefix
from fourslices.files.references import shifted
from fourslices.files.spreadsheet import Address, Cell, ErrorValue

Edits = Mapping[Address, Content]
_MOST_TRIALS = 60


@dataclass(frozen=True)
class Suspect:
    """A possible first cause, with the edits that would put it right."""

    edits: Edits
    words: str
    step: str = ""


@dataclass
class Inquiry:
    original: Calculation
    calc: Calculation
    """With every fault so far mended."""
    findings: list[Finding] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    accounted: set[Address] = field(default_factory=set)
    """The cells that were found right or found wrong."""
    results: list[Address] = field(default_factory=list)

    @cached_property
    def texts(self) -> list[str]:
        cells = (*self.original.typed, *self.original.formulas)
        return list(dict.fromkeys(text for at in cells if (text := text_at(self.original, at))))

    def report(
        self, is_wrong: bool, cells: Sequence[Address], words: str, edits: Edits, step: str = "", kind: str = ""
    ) -> None:
        severity: Severity = "wrong" if is_wrong else "fragile"
        area = around(cells)
        first = edits.get(area[:3]) or edits.get(min(cells))
        if isinstance(first, str) and first.startswith("=") and area[:3] not in edits:
            first = shifted(first, area.row - min(cells)[1], area.column - min(cells)[2])
        fix = first if isinstance(first, str) and first.startswith("=") else None
        self.findings.append(Finding(severity, kind or self.kind_of(cells), area, words, step, fix, edits))
        self.accounted.update(cells)
        if edits:
            self.calc = self.calc.edited(edits)

    def note(self, kind: str, cells: Sequence[Address], words: str) -> None:
        self.findings.append(Finding("note", kind, around(cells), words))

    def leave(self, cells: Sequence[Address], why: str) -> None:
        self.not_checked.append(f"{place(cells)}, {why}")
        self.accounted.update(cells)

    def kind_of(self, cells: Sequence[Address]) -> str:
        calc = self.calc
        if all(isinstance(calc.value(at), ErrorValue) for at in cells):
            return "error-cell"
        if any(at in calc.formulas for at in cells):
            return "wrong-formula"
        return "typed-over" if any(is_filled(calc, at) for at in cells) else "empty-cell"

    def first_that(self, suspects: Iterable[Suspect], mends: Callable[[Calculation], bool]) -> Suspect | None:
        for _, suspect in zip(range(_MOST_TRIALS), suspects, strict=False):
            if suspect.edits and mends(self.calc.edited(suspect.edits)):
                return suspect
        return None

    def odd_cells(self, cells: Iterable[Address]) -> Iterator[Suspect]:
        """Those that break a run of copies of one formula."""
        patterns = self.calc.patterns
        for at in sorted(cells):
            for way in (UP, LEFT, DOWN, RIGHT):
                near, behind, beyond = (moved(at, way, steps) for steps in (1, -1, 2))
                usual = patterns.get(near)
                is_run = usual in (patterns.get(behind), patterns.get(beyond))
                if usual and is_run and usual != patterns.get(at) and near not in self.calc.arrays:
                    yield Suspect(
                        self.filled_from(near, [at]), "This is not the formula that the cells beside it have."
                    )
                    break

    def filled_from(self, source: Address, cells: Iterable[Address], formula: str = "") -> dict[Address, Content]:
        formula = formula or self.calc.formulas[source]
        return {at: "=" + shifted(formula, at[1] - source[1], at[2] - source[2]) for at in cells}

    def with_arrays(self, cells: Iterable[Address]) -> list[Address]:
        """An array formula is rewritten whole."""
        areas = {self.calc.arrays.get(at, Area(*at)) for at in cells}
        return sorted(at for area in areas for at in cells_of(area))

    def shown(self, at: Address) -> str:
        """What someone who opens the file sees."""
        cell = self.original.book.cell(*at)
        return str(cell) if self.original.has_stored and cell.value is not None else in_words(self.original, at)


def in_words(calc: Calculation, at: Address) -> str:
    """The audit does not tell one error from another."""
    return "an error" if isinstance(value := calc.value(at), ErrorValue) else str(Cell(value))


def reference(at: Address, home: str, column: str = "", row: str = "") -> str:
    """`column` and `row` are the anchors."""
    return f"{'' if at[0] == home else sheet_prefix(at[0])}{column}{letters(at[2])}{row}{at[1]}"


def anchored(cells: Sequence[Address], home: str) -> str:
    area = around(cells)
    return area.cells("$") if area.sheet == home else area.reference()


def with_figures(inquiry: Inquiry) -> Iterator[Finding]:
    """Each figure is what the file shows, or what it would once every fault is mended."""
    original, mended = inquiry.original, inquiry.calc
    volatile = original.random | original.dependents(original.random)
    for finding in inquiry.findings:
        cells = [at for at in finding.edits if at not in volatile and finding.area.overlaps(Area(*at))]
        if finding.severity == "wrong" and cells:
            before, after = (np.nan_to_num(calc.numbers(cells)[:, 0], nan=np.inf) for calc in (original, mended))
            at = cells[int(np.nan_to_num(abs(before - after)).argmax())]
            changed = (original.dependents(cells) | mended.dependents(cells)) - volatile
            own, results = (
                [each for each in among if inquiry.shown(each) != in_words(mended, each)]
                for among in ([at], [each for each in inquiry.results if each in changed])
            )
            for each in (*own, *results[:1]):
                name = Area(*each).cells() if each[0] == finding.sheet else place([each])
                figures = f"{name} is {inquiry.shown(each)}; mended, it is {in_words(mended, each)}."
                finding = replace(
                    finding,
                    message=f"{finding.message} {figures}",
                )
        yield finding
