"""What an audit is told to expect, and what it reports."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from textwrap import fill
from typing import Any, Literal

import numpy as np

from fourslices.formula.expression import Array
from fourslices.study.options import Options, with_options, without_data
from fourslices.study.spec import GROUPS, Study
from fourslices.xlsx.read import Spreadsheet
from fourslices.xlsx.sheet import Area

Severity = Literal["wrong", "fragile", "note"]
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
        return cls({role: str(group) for role, group in study.groups.items()} | options)

    @property
    def counts(self) -> Study | None:
        given = {key: value for key, value in self.options.items() if key in GROUPS}
        return with_options(None, given) if given else None


@dataclass(frozen=True)
class Finding:
    """`wrong` is a number that is wrong now; `fragile` is right now, but wrong as soon as an input changes."""

    severity: Severity
    kind: str
    area: Area
    message: str
    step: str = ""
    """The slice that it belongs to, if any."""

    @property
    def sheet(self) -> str:
        return self.area.sheet

    @property
    def cells(self) -> str:
        return self.area.cells()

    def __str__(self) -> str:
        return f"{self.severity.upper()} {self.sheet}!{self.cells} ({self.kind}): {self.message}"


@dataclass
class Audit:
    """Findings come cause first. `error` says why the file could not be audited at all."""

    file: str
    inputs: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    error: str | None = None
    excerpts: list[tuple[Area, list[list[Any]]]] = field(default_factory=list, repr=False)
    """The cells around the faults, for the report workbook."""

    @property
    def passed(self) -> bool:
        return not self.error and all(finding.severity == "note" for finding in self.findings)

    @property
    def verdict(self) -> str:
        faults = sum(finding.severity != "note" for finding in self.findings)
        return "not audited" if self.error else "passed" if self.passed else plural(faults, "fault")

    def as_json(self) -> dict[str, Any]:
        findings = [
            {key: getattr(each, key) for key in ("severity", "kind", "sheet", "cells", "message")}
            for each in self.findings
        ]
        return {
            "file": self.file,
            "inputs": self.inputs,
            "findings": findings,
            "checked": self.checked,
            "not_checked": self.not_checked,
            "error": self.error,
        }

    def __str__(self) -> str:
        inputs = ", ".join(f"{key} {value}" for key, value in self.inputs.items() if value is not None)
        lines = [f"Inputs: {inputs}", *map(str, self.findings), f"Checked: {'; '.join(self.checked)}."]
        lines += [f"Not checked: {'; '.join(self.not_checked)}."] * bool(self.not_checked)
        wrapped = (
            fill(line, 110, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False) for line in lines
        )
        return "\n".join([f"{self.file}: {self.verdict}", *wrapped])


def manual_calculation(book: Spreadsheet) -> list[Finding]:
    message = "Calculation is set to manual, so nothing follows a retyped input. Set it to automatic."
    return [Finding("fragile", "manual-calculation", book.first_cell, message)] * book.manual


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def patches(mask: Array) -> Iterable[Array]:
    """Split a mask into touching groups of cells. Many scattered groups are one fault, so they stay together."""
    if mask.sum() <= 1:
        return [mask] * int(mask.sum())
    from scipy.ndimage import label

    labels, count = label(mask)
    return [mask] if count > _MOST_PATCHES else [labels == number for number in range(1, count + 1)]


def differs(first: Array, second: Array, relative: float = 1e-9, absolute: float = 1e-300) -> Array:
    return np.asarray(~np.isclose(first, second, relative, absolute, equal_nan=True))


def consequence(following: int, name: str = "", now: float = 0, right: float = 0) -> str:
    """What a fault does to other cells, and to one named result."""
    words = f" {plural(following, 'other cell')} {'follows' if following == 1 else 'follow'} from it." * bool(following)
    if name and not np.isfinite(now):
        return f"{words} {name} cannot be computed; it should be {right:.6g}."
    digits = next((digits for digits in range(4, 10) if f"{now:.{digits}g}" != f"{right:.{digits}g}"), 0)
    return f"{words} {name} comes out as {now:.{digits}g}, not {right:.{digits}g}." if name and digits else words
