"""Mark the four slices by their numbers. Each is judged against the key, and against the student's earlier slices."""

import numpy as np

from fourslices.classroom.key import Counts, Key
from fourslices.classroom.marks import CARRIED, Outcome, StepMark
from fourslices.classroom.slips import miscounts, slice_slips
from fourslices.classroom.student_book import SHEETS
from fourslices.classroom.tables import StudentTable, tables_in
from fourslices.classroom.work import Work
from fourslices.formula.expression import Array
from fourslices.model.bayes.slices import SLICES

_FLAT = 1.5
"""A slice whose quartiles are within this ratio hardly tells one model from another."""
_FARTHEST = 0.1
"""In total, how far the rounding of earlier slices may take a posterior from the key's."""


class SliceMarker:
    """Marks the slices in order, and keeps what the questions need to know of them."""

    def __init__(self, work: Work, key: Key) -> None:
        self.work, self.key = work, key
        self.marks: dict[str, StepMark] = {}
        self.tables: dict[str, StudentTable] = {}
        """The slices that the student filled in."""
        self.own = dict(key.slices)
        """Their figures, and the key's for the others."""
        self.counts: Counts = {}
        """Where the likelihood is a usual slip, the counts that it would be right for."""
        self.has_slipped = self.is_empty = False
        """`is_empty` is for a slip that left nothing to work from, so what follows from it shows no understanding."""
        found = list(tables_in(work, key))
        # The slices' places have defined names, and so do the tables that the workbook supplies.
        taken = [area for area in map(work.book.area, work.book.names) if area and area.sheet in SHEETS]
        for name in SLICES:
            place = next((table for table in found if table.area == work.book.area(f"slice_{name}")), None)
            self._following = key.supposing({f"slice_{each}": self.own[each] for each in self.tables})[f"slice_{name}"]
            """What the slice should be, given the student's earlier ones."""
            table, (earned, words) = self._chosen(
                name, place, [each for each in found if each.filled > 1 and each.area not in taken]
            )
            self.marks[name] = StepMark(earned, 1, words)
            if table:
                self.tables[name], self.own[name] = table, table.values
                taken.append(table.area)
            if not earned:
                self.has_slipped = True
                self.is_empty |= not table or _says_nothing(name, self.own)

    def _chosen(
        self, name: str, place: StudentTable | None, others: list[StudentTable]
    ) -> tuple[StudentTable | None, Outcome]:
        """The student's table, and its mark. One outside its place is known only as the right one, or a usual slip."""
        right = [table for table in others if not table.misfits(self._nearest(name, table)).any()]
        if place and place.filled > 1:
            outcome = self._judged(name, place)
            is_doubtful = right and not outcome[0]
            return place, (
                None,
                f"The {name} is wrong in its place, but {right[0]} may be meant.",
            ) if is_doubtful else outcome
        for table in right or (table for table in others if self._slip(name, table)):
            return table, self._judged(name, table)
        if place and not self.work.own_sheet:
            return None, (0, f"The {name} is not filled in.")
        return None, (None, f"No table was found that is the {name}.")

    def _nearest(self, name: str, table: StudentTable) -> Array:
        """Of all the figures that would earn the mark, those that fit the most cells, if any fit half."""
        forms = _scales(name, table, self._following) + _scales(name, table, self.key.slices[name])
        return min(forms, key=lambda each: min(table.misfits(each).mean(), 0.5))

    def _judged(self, name: str, table: StudentTable) -> Outcome:
        right, expected = self.key.slices[name], self._nearest(name, table)
        wrong = table.misfits(expected)
        # With a prior of 0.1, the likelihood alone would pass for the product under a scale factor.
        unscaled = [expected] if name == "likelihood" else [right, self._following]
        if not any(map(table.nearly_fits, unscaled)) and (words := self._slip(name, table)):
            return 0, f"{table}: {words}"
        if not all(table.misfits(each).any() for each in _scales(name, table, right)):
            return 1, ""
        if self.is_empty and name != "likelihood":
            return None, f"The {name} comes after a slip that left nothing to work from."
        if not wrong.any():
            if name == "posterior" and not self.has_slipped and abs(self._following - right).sum() > _FARTHEST:
                return None, "No slice is wrong by itself, but the posterior is far from the key's."
            return 1, CARRIED * self.has_slipped
        if np.inf in table.numbers and self.work.calculation.unproven:
            return None, f"The {name} has formulas that could not be worked out."
        if name != "prior" and (abs(table.values - expected) <= table.rounding).all():
            return None, f"The {name} is rounded too coarsely to tell whether it is right."
        if name in ("prior", "posterior") and wrong.sum() > 1 and table.has_shape_of(expected):
            return 0, f"{table}: The {name} adds up to {table.values.sum():.4g}, not to 1."
        at = np.where(wrong, expected, -1).argmax()
        number = table.numbers.flat[at]
        shown = "empty" if np.isnan(number) else "an error" if np.isinf(number) else f"{number:.4g}"
        return 0, (
            f"{table.area.sheet}!{table.cells[at].cells()} is {shown}, and the {name} there should be "
            f"{expected.flat[at]:.4g}. Wrong cells: {wrong.sum():,} of {wrong.size:,}."
        )

    def _slip(self, name: str, table: StudentTable) -> str:
        """The words for the usual slip that gives this table, if one does."""
        typed = self.work.counts, "The counts are not those that you were given."
        for counts, words in [typed, *miscounts(self.key.counts)] if name == "likelihood" else ():
            if table.has_shape_of(self.key.supposing(counts)["slice_likelihood"]):
                self.counts = counts
                return words
        return next((words for wrong, words in slice_slips(name, self.own) if table.nearly_fits(wrong)), "")


def _says_nothing(name: str, own: dict[str, Array]) -> bool:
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
