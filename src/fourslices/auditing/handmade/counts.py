"""One group's counts: in cells, or stated in words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.count_labels import FILLER
from fourslices.auditing.handmade.inquiry import reference
from fourslices.auditing.handmade.labels import (
    words_in,
)
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array


@dataclass(eq=False)
class Counts:
    """One group's counts. Without `cells`, they are `fixed`."""

    cells: dict[str, Address] = field(default_factory=dict)
    """By what each counts: successes, failures or trials. The first two decide the third."""
    fixed: tuple[float, float] = (0, 0)
    name: list[str] = field(default_factory=list)
    is_clear: bool = True
    """False if what is taken for the failures could as well be the trials."""

    def read(self, calc: Calculation) -> Array:
        """Successes and failures, with a column for each scenario."""
        if not self.cells:
            return np.reshape(self.fixed, (2, 1)).astype(float)
        known = dict(zip(self.cells, calc.numbers(list(self.cells.values())[:2]), strict=False))
        if "trials" not in known:
            return np.array([known["successes"], known["failures"]])
        if "successes" in known:
            return np.array([known["successes"], known["trials"] - known["successes"]])
        return np.array([known["trials"] - known["failures"], known["failures"]])

    def holding(self, successes: Array, failures: Array) -> dict[Address, Array]:
        numbers = {"successes": successes, "failures": failures, "trials": successes + failures}
        return {at: numbers[kind] for kind, at in self.cells.items()}

    def formula(self, kind: str, home: str, *, worked_out: bool = False) -> str:
        if not self.cells:
            return (
                f"{dict(zip(('successes', 'failures', 'trials'), (*self.fixed, sum(self.fixed)), strict=True))[kind]:g}"
            )
        cells = {each: reference(at, home, "$", "$") for each, at in self.cells.items()}
        if kind in cells and not worked_out:
            return cells[kind]
        if kind == "trials":
            return f"({cells['successes']}+{cells['failures']})"
        return f"({cells['trials']}-{cells['failures' if kind == 'successes' else 'successes']})"


def other_counts(calc: Calculation, groups: Iterable[Counts], scenarios: int) -> dict[Address, Array]:
    """The counts as they are, and then others. A count that is worked out from the rest is left to follow."""
    groups = list(groups)
    changes: dict[Address, Array] = {}
    cells = {at for counts in groups for at in counts.cells.values()}
    for place, counts in enumerate(groups):
        more = np.array([[0, 1, 3, 2], [0, 2, 1, 5]])[:, :scenarios] * (1 + place)
        holding = counts.holding(*(counts.read(calc)[:, :1] + more))
        changes |= {at: numbers for at, numbers in holding.items() if cells.isdisjoint(calc.read_by([at]))}
    return changes


def counts_in_text(texts: Iterable[str]) -> list[Counts]:
    """From phrases such as "Treatment: 14 out of 15"."""
    phrase = r"([^\d.;,]*)\b(\d+)(?: [a-z]+)? ?(?:out of|of|in|von|sur|de|/) ?(\d+)\b"
    found = {(int(part), int(whole)): words for text in texts for words, part, whole in re.findall(phrase, text)}
    return [
        Counts(fixed=(part, whole - part), name=[word for word in words_in(words)[-3:] if word not in FILLER])
        for (part, whole), words in found.items()
        if 1 < part <= whole
    ]
