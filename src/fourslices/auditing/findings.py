"""What an audit is told to expect, and what it reports."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from textwrap import fill
from typing import Any, Literal

import numpy as np

from fourslices.files.areas import Area
from fourslices.files.references import shifted
from fourslices.files.spreadsheet import Address as Address
from fourslices.files.spreadsheet import Spreadsheet, Value
from fourslices.formula.expression import Array
from fourslices.study.options import Options, with_options, without_data
from fourslices.study.spec import GROUPS, Study

Severity = Literal["wrong", "fragile", "note"]
Verdict = Literal["passed", "faults", "partly checked", "not audited"]
Content = str | float | None
"""What goes in a cell: a formula if it starts with "=", else text, a number or nothing."""
_STATUS: dict[Verdict, int] = {"not audited": 2, "faults": 1, "partly checked": 3}
_AS_PROBABILITY = r"P(\1)"
_MOST_PATCHES = 8
MOST_TRACED = 6
"""Following a finding through to the answer takes a recalculation, so only the first few get one."""


@dataclass(frozen=True)
class Expected:
    """The study options that were given: what the workbook should have used."""

    options: Options = field(default_factory=dict)

    def __post_init__(self) -> None:
        without_data(self.options)

    @classmethod
    def of(cls, study: Study, **options: Any) -> "Expected":
        return cls({role or "counts": str(group) for role, group in study.groups.items()} | options)

    @property
    def given_counts(self) -> list[tuple[float, float]]:
        """Successes and failures for each group, the treatment first."""
        given = {key: value for key, value in self.options.items() if key in (*GROUPS, "counts")}
        groups = with_options(None, given).groups.values() if given else ()
        return [(group.successes, group.failures) for group in groups]

    @property
    def level(self) -> float:
        return without_data(self.options).level


@dataclass(frozen=True)
class Finding:
    """`wrong` is a number that is wrong now; `fragile` is right now, but wrong as soon as an input changes."""

    severity: Severity
    kind: str
    area: Area
    message: str
    step: str = ""
    """The slice that it belongs to, if any."""
    fix: str | None = None
    """The formula for its first cell, with its "=". A repair fills it across the area, unless there are `edits`."""
    edits: Mapping[Address, Content] = field(default_factory=dict, compare=False, repr=False)
    """What a repair writes, where filling one formula across the area will not do."""
    names: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The defined names that a repair points elsewhere, each with its reference."""
    found: str = ""
    """What its first cell now holds. The audit fills this in."""

    @property
    def sheet(self) -> str:
        return self.area.sheet

    @property
    def cells(self) -> str:
        return self.area.cells()

    @property
    def expected(self) -> str:
        """What its first cell should hold, as someone would type it."""
        content = self.fix or self.edits.get(self.area[:3])
        return f"{content:.15g}" if isinstance(content, float) else content or ""

    @property
    def changes(self) -> Mapping[Address, Content]:
        """Each cell that mending it changes."""
        if self.edits or not self.fix:
            return self.edits
        sheet, row, column, rows, columns = self.area
        return {
            (sheet, row + down, column + along): shifted(self.fix, down, along)
            for down, along in np.ndindex(rows, columns)
        }

    def __str__(self) -> str:
        fix = f" Fix: {self.fix}" if self.fix and self.fix not in self.message and self.fix != self.found else ""
        return f"{self.severity.upper()} {self.sheet}!{self.cells} ({self.kind}): {self.message}{fix}"


@dataclass(frozen=True)
class TrueResults:
    """`where` names the study and says which axis is the treatment's. `values` has the keys of `show --json`."""

    where: str
    values: Mapping[str, float]

    def __str__(self) -> str:
        kinds = {"grid": "On the grid", "continuous": "From the curves"}
        said = [f"True results ({self.where})."]
        for kind, heading in kinds.items():
            values = {key.removeprefix(f"{kind}_"): value for key, value in self.values.items() if key.startswith(kind)}
            figures = [
                f"{re.sub(r'^p (.*)', _AS_PROBABILITY, key.replace('_', ' '))} {value:.6g}"
                for key, value in values.items()
                if not key.startswith("interval")
            ]
            if "interval_low" in values:
                level = f"{100 * self.values['level']:g}% " if "level" in self.values else ""
                figures.append(f"{level}interval {values['interval_low']:.6g} to {values['interval_high']:.6g}")
            said += [f"{heading}: {', '.join(figures)}."] if figures else []
        return " ".join(said)


@dataclass(frozen=True)
class Excerpt:
    """The cells around a fault, for the report workbook."""

    area: Area
    rows: list[list[Value]]


@dataclass
class Audit:
    """Findings come cause first. `error` says why the file could not be audited at all."""

    file: str
    inputs: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    """Whatever could not be established. A file with any such thing does not pass."""
    error: str | None = None
    results: list[TrueResults] = field(default_factory=list)
    """For each study in the file, what its inputs truly give."""
    sha256: str | None = None
    slices: list[Area] = field(default_factory=list, repr=False)
    excerpts: list[Excerpt] = field(default_factory=list, repr=False)
    mended_values: Mapping[Address, Value] = field(default_factory=dict, repr=False)
    """What formulas give once the faults are mended, where that is known."""

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "note"]

    @property
    def verdict(self) -> Verdict:
        if self.error:
            return "not audited"
        if self.faults:
            return "faults"
        return "partly checked" if self.not_checked else "passed"

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    def as_json(self) -> dict[str, Any]:
        findings = [
            {key: getattr(each, key) for key in ("severity", "kind", "sheet", "cells", "message", "fix")}
            for each in self.findings
        ]
        return {
            "file": self.file,
            "verdict": self.verdict,
            "sha256": self.sha256,
            "inputs": self.inputs,
            "results": [{"where": each.where, **each.values} for each in self.results],
            "findings": findings,
            "checked": self.checked,
            "not_checked": self.not_checked,
            "error": self.error,
        }

    def __str__(self) -> str:
        lines = []
        if inputs := ", ".join(f"{key} {value}" for key, value in self.inputs.items() if value is not None):
            lines.append(f"Inputs: {inputs}")
        lines += [*map(str, self.findings), *map(str, self.results)]
        if self.checked:
            lines.append(f"Checked: {'; '.join(self.checked)}.")
        if self.not_checked:
            lines.append(f"Not checked: {'; '.join(self.not_checked)}.")
        wrapped = (
            fill(line, 110, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False) for line in lines
        )
        verdict = plural(len(self.faults), "fault") if self.verdict == "faults" else self.verdict
        return "\n".join([f"{self.file}: {verdict}", *wrapped])


def exit_status(audits: Iterable[Audit]) -> int:
    """That of the gravest verdict."""
    verdicts = {audit.verdict for audit in audits}
    return next((status for verdict, status in _STATUS.items() if verdict in verdicts), 0)


def manual_calculation(book: Spreadsheet) -> list[Finding]:
    message = "Calculation is set to manual, so nothing follows a retyped input. Set it to automatic."
    return [Finding("fragile", "manual-calculation", book.first_cell, message)] if book.manual else []


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def patches(mask: Array) -> Iterable[Array]:
    """Split a mask into touching groups of cells. Many scattered groups are one fault, so they stay together."""
    if mask.sum() <= 1:
        return [mask] * int(mask.sum())
    from scipy.ndimage import label

    labels, count = label(mask)
    return [mask] if count > _MOST_PATCHES else [labels == number for number in range(1, count + 1)]


def differs(first: Array, second: Array, relative: float = 1e-9, absolute: float = 1e-300) -> Array:
    return np.asarray(~np.isclose(first, second, relative, absolute, equal_nan=True))
