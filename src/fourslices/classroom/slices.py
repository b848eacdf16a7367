"""Mark the four slices by their numbers. Each is judged against the key, and against the student's earlier slices."""

import numpy as np

from fourslices.classroom.key import Counts, Key
from fourslices.classroom.marks import CARRIED, StepMark
from fourslices.classroom.slips import miscounts, slice_slips
from fourslices.classroom.student_book import GIVEN_NAMES, TABLE_SHEET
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
        places = {name: self._place(name, found) for name in SLICES}
        taken = [*map(work.book.area, GIVEN_NAMES)] + [place and place.area for place in places.values()]
        self._spare = [table for table in found if table.filled > 1 and table.area not in taken]
        for name, place in places.items():
            self.marks[name] = self._mark(name, place)
            if not self.marks[name].earned:
                self.has_slipped = True
                self.is_empty |= name not in self.tables or self._says_nothing(name)

    def _says_nothing(self, name: str) -> bool:
        """Whether a slice has errors, one figure at most, or hardly a trace of the data: it is flat, or the prior."""
        own, prior = self.own[name], self.own["prior"]
        quartiles = np.nanquantile([own, own / prior], [0.25, 0.75], (1, 2), method="nearest")
        is_flat = name != "prior" and (quartiles[1] < _FLAT * quartiles[0]).any()
        return bool(is_flat or np.count_nonzero(own) < 2 or np.isinf(own).any())

    def _place(self, name: str, found: list[StudentTable]) -> StudentTable | None:
        """The cells that were handed out for this slice."""
        if area := self.work.book.area(f"slice_{name}"):
            return next((table for table in found if table.area == area), None)
        # For one proportion, each column of the sheet is a table, and the first is the axis.
        sheet, before = (name.title(), 0) if self.key.study.control else (TABLE_SHEET, SLICES.index(name) + 1)
        ours = [table for table in found if table.area.sheet == sheet and self.work.code]
        return next(iter(ours[before:]), None)

    def _mark(self, name: str, place: StudentTable | None) -> StepMark:
        """A table outside its place is known only by its numbers: as the right one, or as a usual slip."""
        elsewhere = next((table for table in self._spare if self._is_right(name, table)), None)
        if place and place.filled > 1:
            mark = self._judged(name, place) or self._unexplained(name, place)
            if elsewhere and not mark.earned:
                mark = StepMark(None, comment=f"The {name} is wrong in its place, but {elsewhere} may be meant.")
            return self._taken(name, place, mark)
        for table in [elsewhere] if elsewhere else self._spare:
            if judged := self._judged(name, table):
                return self._taken(name, table, judged)
        if place and not self.work.own_sheet:
            return StepMark(0, comment=f"The {name} is not filled in.")
        return StepMark(None, comment=f"No table was found that is the {name}.")

    def _taken(self, name: str, table: StudentTable, mark: StepMark) -> StepMark:
        self.tables[name], self.own[name] = table, table.values
        self._spare = [each for each in self._spare if each.area != table.area]
        return mark

    def _following(self, name: str) -> Array:
        """What the slice should be, given the student's earlier ones."""
        earlier = {f"slice_{each}": self.own[each] for each in self.marks if each in self.tables}
        return self.key.supposing(earlier)[f"slice_{name}"]

    def _nearest(self, name: str, table: StudentTable) -> Array:
        """Of all the figures that would earn the mark, those that fit the most cells, if any fit half."""
        forms = _scales(name, table, self._following(name)) + _scales(name, table, self.key.slices[name])
        return min(forms, key=lambda each: min(table.misfits(each).mean(), 0.5))

    def _is_right(self, name: str, table: StudentTable) -> bool:
        return not table.misfits(self._nearest(name, table)).any()

    def _judged(self, name: str, table: StudentTable) -> StepMark | None:
        """The mark for a table that is right, that follows from the earlier ones, or that is a usual slip."""
        right, following = self.key.slices[name], self._following(name)
        # With a prior of 0.1, the likelihood alone would pass for the product under a scale factor.
        unscaled = [self._nearest(name, table)] if name == "likelihood" else [right, following]
        if not any(map(table.nearly_fits, unscaled)) and (words := self._slip(name, table)):
            return StepMark(0, comment=f"{table}: {words}")
        if not self._is_right(name, table):
            return None
        if any(not table.misfits(each).any() for each in _scales(name, table, right)):
            return StepMark(1)
        if self.is_empty:
            return StepMark(None, comment=f"The {name} follows from a slip that left nothing to work from.")
        if self.has_slipped:
            return StepMark(1, comment=CARRIED)
        if name == "posterior" and abs(following - right).sum() > _FARTHEST:
            return StepMark(None, comment="No slice is wrong by itself, but the posterior is far from the key's.")
        return StepMark(1)

    def _slip(self, name: str, table: StudentTable) -> str:
        """The words for the usual slip that gives this table, if one does."""
        typed = self.work.counts, "The counts are not those that you were given."
        for counts, words in [typed, *miscounts(self.key.counts)] if name == "likelihood" else ():
            if table.has_shape_of(self.key.supposing(counts)["slice_likelihood"]):
                self.counts = counts
                return words
        return next((words for wrong, words in slice_slips(name, self.own) if table.nearly_fits(wrong)), "")

    def _unexplained(self, name: str, table: StudentTable) -> StepMark:
        """The mark for a wrong table in its place, with the wrong cell that matters most."""
        if self.is_empty and name in ("product", "posterior"):
            return StepMark(None, comment=f"The {name} cannot be judged: a slip left nothing to work from.")
        if np.isinf(table.numbers).any() and self.work.has_unknown_values:
            return StepMark(None, comment=f"The {name} has formulas that could not be worked out.")
        expected = self._nearest(name, table)
        wrong = table.misfits(expected)
        if name != "prior" and (abs(table.values - expected) <= table.rounding).all():
            return StepMark(None, comment=f"The {name} is rounded too coarsely to tell whether it is right.")
        if name in ("prior", "posterior") and wrong.sum() > 1 and table.has_shape_of(expected):
            return StepMark(0, comment=f"{table}: The {name} adds up to {table.values.sum():.4g}, not to 1.")
        at = int(np.where(wrong, expected, -1).argmax())
        number = table.numbers.item(at)
        shown = "empty" if np.isnan(number) else "an error" if np.isinf(number) else f"{number:.4g}"
        others = f" In all, {wrong.sum():,} of the {wrong.size:,} cells are wrong." if wrong.sum() > 1 else ""
        words = f"{table.cells[at].cells()} is {shown}, and the {name} there should be {expected.item(at):.4g}."
        return StepMark(0, comment=f"{table.area.sheet}!{words}{others}")


def _scales(name: str, table: StudentTable, expected: Array) -> list[Array]:
    """The forms that a slice may take: probabilities in percent, a scale factor, and any multiple of a likelihood."""
    if name in ("prior", "posterior"):
        return [expected, 100 * expected]
    factor = table.factor(expected)
    return [expected, expected * 10 ** np.round(np.log10(factor))] + [expected * factor] * (name == "likelihood")
