"""Mark the four slices by their numbers. Each is judged against the key, and against the student's earlier slices."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from fourslices.auditing.geometry import place
from fourslices.classroom.key import Counts, Key
from fourslices.classroom.marks import CARRIED, Outcome, StepMark
from fourslices.classroom.slips import miscounts, slice_slips
from fourslices.classroom.student_book import SHEETS
from fourslices.classroom.submission import Submission
from fourslices.classroom.tables import StudentTable, in_place, tables_in
from fourslices.files.areas import Area
from fourslices.formula.expression import Array, BlockValues
from fourslices.model.bayes.slices import SLICES

_FLAT = 1.5
"""A slice whose quartiles are within this ratio hardly tells one model from another."""
_FARTHEST = 0.1
"""In total, how far the rounding of earlier slices may take a posterior from the key's."""


class SliceMarker:
    """Marks the slices in order, as it is made, and keeps what the questions need to know of them."""

    def __init__(self, submission: Submission, key: Key) -> None:
        self.submission, self.key = submission, key
        self.marks: dict[str, StepMark] = {}
        self.tables: dict[str, StudentTable] = {}
        """The slices that the student filled in."""
        self.figures = dict(key.slices)
        """Their figures, and the key's for the others."""
        self.miscounts: Counts = {}
        """Where the likelihood is a usual slip, the counts that it would be right for."""
        self.has_slipped = self.is_ruined = False
        """`is_ruined` is for a slip that left nothing to work from, so what follows from it shows no understanding."""
        for name in SLICES:
            earlier = {f"slice_{each}": table.values for each, table in self.tables.items()}
            self._following = key.supposing(earlier)[f"slice_{name}"]
            """What the slice should be, given the student's earlier ones."""
            earned, words = self._outcome(name)
            self.marks[name] = StepMark(earned, 1, words)
            if not earned:
                self.has_slipped = True
                self.is_ruined |= name not in self.tables or _says_nothing(name, self.figures)

    @cached_property
    def _found(self) -> list[StudentTable]:
        return list(tables_in(self.submission, self.key))

    def _outcome(self, name: str) -> Outcome:
        """Choose the student's table, and judge it. One outside its place is known only if right, or a usual slip."""
        has_own_sheet = self.submission.has_own_sheet
        area = self.submission.named.get(f"slice_{name}")
        own = in_place(self.submission, self.key, area) or next(
            (each for each in self._found if each.area == area), None
        )
        # The search is slow, so it is made only if one of these is asked for a table.
        right = (each for each in self._others() if not each.misfits(self._nearest(name, each)).any())
        slips = (each for each in self._others() if self._slip(name, each))
        if table := own if own and own.is_filled else next(chain(right, slips), None):
            earned, words = self._judged(name, table)
            if table is own and not earned and has_own_sheet and (other := next(right, None)):
                earned, words = None, f"The {name} is wrong in its place, but {place(other.area)} may be meant."
            self.tables[name], self.figures[name] = table, table.values
            return earned, words
        if own and not has_own_sheet:
            return 0, f"The {name} is not filled in."
        return None, f"No table was found that is the {name}."

    def _others(self) -> Iterator[StudentTable]:
        """The tables not yet spoken for. The slices' places have defined names, as do those that the workbook gives."""
        taken = [area for area in self.submission.named.values() if area.sheet in SHEETS]
        taken += [table.area for table in self.tables.values()]
        yield from (table for table in self._found if table.is_filled and table.area not in taken)

    def _nearest(self, name: str, table: StudentTable) -> Array:
        """Of all the figures that would earn the mark, those that fit the most cells, if any fit half."""
        forms = _scales(name, table, self._following) + _scales(name, table, self.key.slices[name])
        return min(forms, key=lambda each: min(table.misfits(each).mean(), 0.5))

    def _judged(self, name: str, table: StudentTable) -> Outcome:
        """Try in turn: a usual slip, the key's figures, an earlier slip carried through, and reasons for doubt."""
        right, expected = self.key.slices[name], self._nearest(name, table)
        wrong = table.misfits(expected)
        # With a prior of 0.1, the likelihood alone would pass for the product under a scale factor.
        unscaled = [expected] if name == "likelihood" else [right, self._following]
        if not any(map(table.nearly_fits, unscaled)) and (words := self._slip(name, table)):
            return 0, f"{place(table.area)}: {words}"
        if any(not table.misfits(each).any() for each in _scales(name, table, right)):
            return 1, ""
        if self.is_ruined and name != "likelihood":
            return None, f"The {name} comes after a slip that left nothing to work from."
        if not wrong.any():
            if name == "posterior" and not self.has_slipped and abs(self._following - right).sum() > _FARTHEST:
                return None, "No slice is wrong by itself, but the posterior is far from the key's."
            return 1, CARRIED * self.has_slipped
        if np.inf in table.numbers and self.submission.calculation.unproven:
            return None, f"The {name} has formulas that could not be worked out."
        if name != "prior" and (abs(table.values - expected) <= table.rounding).all():
            return None, f"The {name} is rounded too coarsely to tell whether it is right."
        if name in ("prior", "posterior") and wrong.sum() > 1 and table.has_shape_of(expected):
            return 0, f"{place(table.area)}: The {name} adds up to {table.values.sum():.4g}, not to 1."
        at = np.where(wrong, expected, -1).argmax()
        number = table.numbers.flat[at]
        shown = "empty" if np.isnan(number) else "an error" if np.isinf(number) else f"{number:.4g}"
        return 0, (
            f"{place(Area(*table.cells[at]))} is {shown}, and the {name} there should be "
            f"{expected.flat[at]:.4g}. Wrong cells: {wrong.sum():,} of {wrong.size:,}."
        )

    def _slip(self, name: str, table: StudentTable) -> str:
        """The words for the usual slip that gives this table, if one does. Wrong counts are kept in `miscounts`."""
        typed = self.submission.counts, "The counts are not those that you were given."
        for counts, words in [typed, *miscounts(self.key.counts)] if name == "likelihood" else ():
            if table.has_shape_of(self.key.supposing(counts)["slice_likelihood"]):
                self.miscounts = counts
                return words
        return next((words for wrong, words in slice_slips(name, self.figures) if table.nearly_fits(wrong)), "")


def _says_nothing(name: str, own: BlockValues) -> bool:
    """Whether a slice has errors, one figure at most, or hardly a trace of the data: it is flat, or the prior."""
    values = own[name]
    low, high = np.nanquantile([values, values / own["prior"]], [0.25, 0.75], (1, 2), method="nearest")
    return bool((name != "prior" and any(high < _FLAT * low)) or np.count_nonzero(values) < 2 or np.inf in values)


def _scales(name: str, table: StudentTable, expected: Array) -> list[Array]:
    """The forms that a slice may take: probabilities in percent, a scale factor, and any multiple of a likelihood."""
    if name in ("prior", "posterior"):
        return [expected, 100 * expected]
    factor = table.factor(expected)
    return [expected, expected * 10 ** np.round(np.log10(factor))] + [expected * factor] * (name == "likelihood")
