"""What an audit is told to expect, and what it reports."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from textwrap import fill, wrap
from typing import Literal

import numpy as np

from fourslices.auditing.geometry import around, place
from fourslices.errors import plural
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address as Address
from fourslices.files.spreadsheet import Spreadsheet, Value
from fourslices.formula.expression import Array
from fourslices.study.group import GROUPS, Pair
from fourslices.study.limits import Options, Results
from fourslices.study.options import with_options, without_data
from fourslices.study.spec import Study

Severity = Literal["wrong", "fragile", "question", "note"]
Standing = Literal["proved", "faulty", "not established"]
Verdict = Literal["passed", "faults", "partly checked", "not audited"]
Content = str | float | None
"""What goes in a cell: a formula if it starts with "=", else text, a number or nothing."""
UNTOLD = "(could not be told)"
_STATUS: dict[Verdict, int] = {"not audited": 2, "faults": 1, "partly checked": 3}


@dataclass(frozen=True)
class Expected:
    """What the user claims of a workbook: the study options that it should have used, and what its results are."""

    options: Options = field(default_factory=dict)
    cells: Mapping[str, str] = field(default_factory=dict)
    """The name of the result that each of these cells is meant to be, as in {"Sheet1!B61": "p_higher"}."""

    def __post_init__(self) -> None:
        without_data(self.options)

    @classmethod
    def of(cls, study: Study | None, options: Options, cells: Mapping[str, str]) -> "Expected":
        groups = study.groups if study else {}
        return cls({role or "counts": str(group) for role, group in groups.items()} | options, cells)

    @property
    def given_counts(self) -> list[Pair]:
        """Successes and failures for each group, the treatment first."""
        given = {key: value for key, value in self.options.items() if key in (*GROUPS, "counts")}
        groups = with_options(None, given).groups.values() if given else ()
        return [(group.successes, group.failures) for group in groups]

    @property
    def level(self) -> float:
        return without_data(self.options).level


class Placed:
    """Something that is said of some cells."""

    area: Area

    @property
    def sheet(self) -> str:
        return self.area.sheet

    @property
    def cells(self) -> str:
        return self.area.cells()


@dataclass(frozen=True)
class Finding(Placed):
    """Something found at a place in a workbook.

    `wrong` is a number that is wrong now; `fragile` is right now, but wrong as soon as an input changes.
    A `question` is a doubt that only the user can settle.
    """

    severity: Severity
    kind: str
    area: Area
    message: str
    fix: str | None = None
    """The formula for its first cell, with its "="."""
    edits: Mapping[Address, Content] = field(default_factory=dict, compare=False, repr=False)
    """What a repair writes."""
    names: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The defined names that a repair points elsewhere, each with its reference."""
    found: str = ""
    """What its first cell now holds. The audit fills this in."""

    def __str__(self) -> str:
        fix = f" Fix: {self.fix}" if self.fix and self.fix not in self.message else ""
        return f"{self.severity.upper()} {place(self.area)} ({self.kind}): {self.message}{fix}"


@dataclass(frozen=True)
class ResultReading(Placed):
    """What a result, or a block of results, really computes. That is None if it could not be told."""

    area: Area
    label: str
    value: Value
    computes: str | None
    confirmed: bool


@dataclass(frozen=True)
class TrueResults:
    """What the inputs of one study truly give.

    `where` names the study and says which axis is the treatment's. `values` has the keys of `show --json`.
    """

    where: str
    values: Mapping[str, float]

    def __str__(self) -> str:
        figures = ", ".join(f"{key} {value:.6g}" for key, value in self.values.items())
        return f"True results ({self.where}): {figures}."


@dataclass
class Audit:
    """What was established about one file.

    Findings come cause first. `error` says why the file could not be audited at all.
    """

    file: str
    inputs: Options = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    calculation: Standing = "not established"
    """Whether the slices obey the laws for the counts in `inputs`."""
    readings: list[ResultReading] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    """Whatever could not be established. A file with any such thing does not pass."""
    error: str | None = None
    results: list[TrueResults] = field(default_factory=list)
    """For each study in the file, what its inputs truly give."""
    sha256: str | None = None

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity in ("wrong", "fragile")]

    @property
    def questions(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "question"]

    @property
    def unconfirmed(self) -> list[ResultReading]:
        return [reading for reading in self.readings if not reading.confirmed]

    @property
    def summary(self) -> str:
        """The two parts of the verdict."""
        left = {"question": len(self.questions), "reading": len(self.unconfirmed)}
        counted = " and ".join(plural(count, noun) for noun, count in left.items() if count)
        return f"The calculation is {self.calculation}." + (f" Left to settle: {counted}." if counted else "")

    @property
    def verdict(self) -> Verdict:
        if self.error:
            return "not audited"
        if self.faults:
            return "faults"
        is_open = self.not_checked or self.questions or self.unconfirmed or self.calculation != "proved"
        return "partly checked" if is_open else "passed"

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    def as_json(self) -> Results:
        finding = "severity", "kind", "sheet", "cells", "message", "fix"
        reading = "sheet", "cells", "label", "value", "computes", "confirmed"
        return {
            **_picked(self, "file", "verdict", "calculation", "sha256", "inputs"),
            "results": [{"where": each.where, **each.values} for each in self.results],
            "findings": [_picked(each, *finding) for each in self.findings],
            "readings": [_picked(each, *reading) for each in self.readings],
            **_picked(self, "checked", "not_checked", "error"),
        }

    def __str__(self) -> str:
        lines = [self.summary]
        if inputs := ", ".join(f"{key} {value}" for key, value in self.inputs.items() if value is not None):
            lines.append(f"Inputs: {inputs}")
        lines += map(str, [*self.findings, *self.results])
        scope = {"Checked": self.checked, "Not checked": self.not_checked}
        lines += [f"{title}: {'; '.join(items)}." for title, items in scope.items() if items]
        wrapped = (
            fill(line, 110, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False) for line in lines
        )
        verdict = plural(len(self.faults), "fault") if self.verdict == "faults" else self.verdict
        return "\n".join([f"{self.file}: {verdict}", *wrapped, *(_table(self.readings) if self.readings else ())])


def _picked(source: object, *names: str) -> Results:
    return {name: getattr(source, name) for name in names}


def _table(readings: list[ResultReading]) -> Iterator[str]:
    """The readings in columns, with long labels and descriptions wrapped."""
    rows = [("", "Cell", "Label", "Value", "What it computes")]
    for each in readings:
        value = f"{each.value:.6g}" if isinstance(each.value, float) else each.value or ""
        mark = "ok" if each.confirmed else "?"
        rows.append((mark, place(each.area), each.label, value, each.computes or UNTOLD))
    widths = [min(most, max(len(row[at]) for row in rows)) or 1 for at, most in enumerate((2, 44, 30, 12, 50))]
    for row in rows:
        for parts in zip_longest(*map(wrap, row, widths), fillvalue=""):
            yield ("  " + "  ".join(map(str.ljust, parts, widths))).rstrip()


def exit_status(audits: Iterable[Audit]) -> int:
    """The exit status of the gravest verdict."""
    verdicts = {audit.verdict for audit in audits}
    return next((status for verdict, status in _STATUS.items() if verdict in verdicts), 0)


def question(kind: str, cells: Sequence[Address], words: str) -> Finding:
    return Finding("question", kind, around(cells), words)


def manual_calculation(book: Spreadsheet, severity: Severity) -> list[Finding]:
    message = "Calculation is set to manual, so nothing follows a retyped input. Set it to automatic."
    return [Finding(severity, "manual-calculation", book.first_cell, message)] if book.manual else []


def differs(first: Array, second: Array, relative: float = 1e-9, absolute: float = 1e-300) -> Array:
    return np.asarray(~np.isclose(first, second, relative, absolute, equal_nan=True))
