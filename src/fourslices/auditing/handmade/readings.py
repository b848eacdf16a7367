"""Put each description into the sheet's own words, and see whether its label or the user confirms it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from textwrap import shorten

from fourslices.auditing.findings import Expected, Finding, ResultReading
from fourslices.auditing.geometry import (
    cells_of,
    is_cell,
    place,
    top_left,
)
from fourslices.auditing.handmade.claims import claimed_cells, named_results, shows, true_value
from fourslices.auditing.handmade.descriptions import Description, Probe
from fourslices.auditing.handmade.labels import Groups, label_of
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.auditing.handmade.witnesses import Suspect, witness
from fourslices.auditing.operands import number
from fourslices.errors import option
from fourslices.files.areas import Area
from fourslices.files.references import pieces

_LONGEST_FORMULA = 240


@dataclass
class Reader:
    """Makes the readings of a workbook's results, and gathers the findings about them.

    `posteriors` has each one's groups.
    """

    probe: Probe
    posteriors: Mapping[ModelTable, Groups]
    expected: Expected
    findings: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.calc = self.probe.calc
        groups = max((len(table.axes) for table in self.posteriors), default=2)
        self.claims = claimed_cells(self.expected, list(self.calc.book.sheets), groups)
        self._found: dict[Area, Description] = {}

    def readings(self, areas: Iterable[Area]) -> list[ResultReading]:
        """A reading of each of these blocks, and of each result that the user has named."""
        for area in (*areas, *(area for area, name in self.claims.items() if name != "prior")):
            self._found |= {each.area: each for each in self._described(area)}
        readings = [self._reading(found) for found in self._found.values()]
        # A working is confirmed by the results that read it, since those were put to the test from end to end.
        results = [each for each in readings if is_cell(each.area) and self.calc.formula(top_left(each.area))]
        trusted, doubted = (
            self.calc.precedents([each.area for each in results if each.confirmed is state], self.probe.cells)
            for state in (True, False)
        )
        return [
            replace(each, confirmed=True)
            if each not in results
            and each.computes
            and not trusted.isdisjoint(cells := cells_of(each.area))
            and doubted.isdisjoint(cells)
            else each
            for each in readings
        ]

    def _described(self, area: Area) -> Iterator[Description]:
        if not self.calc.formula(at := top_left(area)):
            yield Description(area, "nothing: it is typed")
        elif not self.calc.is_worked_out(area):
            yield Description(area)
        elif self.probe.tables_read(area):
            yield from self.probe.describe(area)
        elif not self.calc.is_text(at):
            betas = dict.fromkeys(self.calc.trace(at).betas)
            curves = " and ".join(f"beta({a:g}, {b:g})" for a, b in betas)
            source = f"from {curves}" if curves else "which reads no known slice"
            yield Description(area, f"{self._formula(area)}, {source}")

    def _reading(self, found: Description) -> ResultReading:
        area, label = found.area, label_of(self.calc, found.area)
        computes = self._in_words(found) if found.words else self._from_others(area)
        is_confirmed = found.is_evident
        if area in self.claims:
            is_confirmed = self._is_as_claimed(found, self.claims[area], computes)
        elif is_cell(area) and found.table and found.table in self.posteriors:
            is_confirmed = self._is_as_labelled(found, found.table, label)
        if (computes is None or found.is_irregular) and not is_confirmed:
            words = (
                f"This is {computes}. Is that meant?"
                if computes
                else "What this computes could not be told. Check it by hand."
            )
            self._ask("result", area, words)
        return ResultReading(
            area, label, self.calc.value(top_left(area)) if is_cell(area) else None, computes, is_confirmed
        )

    def _in_words(self, found: Description) -> str:
        if (table := found.table) is None:
            return str(found.words)
        alike = (groups for each, groups in self.posteriors.items() if each.fits(table))
        groups = self.posteriors.get(table) or next(alike, Groups([""] * len(table.axes)))
        words = re.sub(r"\b[xy](?![a-z])", lambda variable: groups.spelled()[variable[0]], str(found.words))
        if table not in self.posteriors:
            return f"{words}, in {table}" + ", which is not a posterior" * (not found.is_evident)
        return words + f", in the posterior {table}" * (len(self.posteriors) > 1)

    def _formula(self, area: Area) -> str:
        """Its formula, with what each result that it reads computes in that result's place."""
        text = "="
        for piece in pieces(self.calc.trace(top_left(area)).formula.written_at(top_left(area))):
            if isinstance(piece, str):
                text += piece.replace("_xlfn.", "")
            else:
                found = self._found.get(piece.area(area.sheet))
                text += f"[{self._in_words(found)}]" if found and found.table else str(piece)
        return shorten(text, _LONGEST_FORMULA)

    def _from_others(self, area: Area) -> str | None:
        """Arithmetic on other results can be told in terms of those."""
        is_plain = all(
            is_cell(each) and top_left(each) not in self.probe.cells for each in self.calc.reads(top_left(area))
        )
        return self._formula(area) if is_plain and self.calc.is_worked_out(area) else None

    def _is_as_labelled(self, found: Description, table: ModelTable, label: str) -> bool:
        """Whether its label confirms a reading, as it can only where there is one posterior."""
        area = found.area
        meanings, is_understood = self.posteriors[table].meanings(label)
        if any(self.probe.computes(area, each, table) for each in meanings):
            return is_understood and len(self.posteriors) == 1
        if meanings:
            settle = option("expect", {place(area): "NAME"})
            words = f"Its label is {label!r}, but it is {self._in_words(found)}. Say what is meant with {settle}."
            self._ask("label", area, words)
        return found.is_evident and not meanings

    def _is_as_claimed(self, found: Description, name: str, computes: str | None) -> bool:
        """Whether a result is what the user says.

        The claim may be of any posterior, and unless the counts say which axis is the treatment's, of either.
        """
        calc, area = self.calc, found.area
        options = [
            (quantity, table)
            for table, groups in self.posteriors.items()
            for treatment in (range(len(table.axes)) if groups.treatment is None else [groups.treatment])
            if (quantity := named_results(self.expected, len(table.axes), treatment).get(name))
        ]
        fits = [
            self.probe.computes(area, quantity, table) or (table.is_pasted and shows(calc, area, quantity, table))
            for quantity, table in options
        ]
        is_settled = all(groups.treatment is not None or len(groups.names) == 1 for groups in self.posteriors.values())
        if any(fits) and (is_settled or all(fits)):
            return True
        words = f"This is meant to be {name}, but what it computes is {computes or 'something else'}."
        if options and not any(shows(calc, area, *each) for each in options) and calc.is_worked_out(area):
            # The right value stands witness.
            suspect = Suspect({area: number(true_value(*options[0]))}, "wrong-result", words)
            if proof := witness(calc, [suspect], lambda trial: shows(trial, area, *options[0])):
                self.findings.append(proof.fault)
                return False
        if not is_settled:
            words = f"Whether this is {name} depends on the groups: give the counts."
        self._ask("result", area, words)
        return False

    def _ask(self, kind: str, area: Area, words: str) -> None:
        self.findings.append(Finding("question", kind, area, words))
