"""Find the four cells that hold the counts, and which is which."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations, product

from fourslices.auditing.engine import Address
from fourslices.auditing.handmade.exponents import Counts
from fourslices.auditing.handmade.live import Live
from fourslices.auditing.handmade.roles import Slices
from fourslices.auditing.handmade.tables import Table
from fourslices.xlsx.sheet import Area

_WORDS = {
    "failures": r"fail|misserfolg|fehl|[ée]chec|fracas|insucces|misluk|^f\d?$",
    "trials": r"trial|total|size|versuch|essai|ensayo|prove|tentativ|^n\d?$",
    "successes": r"succ|erfolg|[ée]xito|sucess|^s\d?$",
}
"""Labels are only a hint: numbers and formulas decide wherever they can."""
_CONTROL = r"control|kontroll|t[ée]moin|placebo"
_ORDERS = (
    ("successes", "trials"),
    ("successes", "failures"),
    ("trials", "successes"),
    ("failures", "successes"),
    ("failures", "trials"),
)
_FEW_CELLS, _MOST_CELLS = 20, 300


@dataclass(frozen=True)
class CountCells:
    """The row group's two cells, then the column group's, each pair holding what `order` says."""

    cells: tuple[Address, ...]
    order: tuple[str, str]
    rows_are_treatment: bool

    def counts(self, live: Live) -> Counts:
        found = []
        for pair in (self.cells[:2], self.cells[2:]):
            held = dict(zip(self.order, (int(live.number(at) or 0) for at in pair), strict=True))
            successes = held.get("successes", held.get("trials", 0) - held.get("failures", 0))
            found += [successes, held.get("failures", held.get("trials", 0) - successes)]
        return Counts(*found)

    def holding(self, counts: Counts) -> dict[Address, float]:
        held = [
            {"successes": s, "failures": f, "trials": s + f}[what]
            for s, f in (counts[:2], counts[2:])
            for what in self.order
        ]
        return dict(zip(self.cells, map(float, held), strict=True))


def find_count_cells(
    live: Live, slices: Slices, tables: list[Table], shown: Counts | None, fits: Callable[[Counts], float]
) -> CountCells | None:
    """`shown` is the counts that the slices' own numbers point to, right or wrong; `fits` scores any counts."""
    first = next(table for name, table in slices.items() if name != "prior")
    frames = [cells.area() for table in tables for cells in (table.body, table.down, table.across)]
    framed = {at for frame in frames for at in live.book.filled(frame)}
    # A count may be tallied from raw data, which are then no counts themselves.
    tallies = {
        at
        for at in live.formulas.keys() - framed
        if any(
            area.rows * area.columns > 4 and framed.isdisjoint(live.book.filled(area)) for area in live.areas_read(at)
        )
    }
    tallies = {at for at in tallies if _is_count(live, at) and live.reads([at]).isdisjoint(live.formulas)}
    others = framed | live.reads(tallies) | (live.formulas.keys() - tallies)
    filled = ((sheet, row, column) for sheet, rows in live.book.sheets.items() for row in rows for column in rows[row])
    whole = [at for at in filled if at not in others and _is_count(live, at)]
    read = first.body.sources - (slices["prior"].body.sources if "prior" in slices else set())
    used = [at for at in whole if at in read]
    best, best_score = None, 2.5
    for (a, b, c, d), order in product(_quartets(whole[:_MOST_CELLS], used), _ORDERS):
        usual: list[tuple[Address, ...]] = [(a, b, c, d), (c, d, a, b), (a, c, b, d), (b, d, a, c)]
        scattered = [a, b, c, d] == used and len({at[1] for at in used}) * len({at[2] for at in used}) > 4
        for cells in permutations(used) if scattered else usual:
            is_control = [
                any(re.search(_CONTROL, label) for at in pair for label in _labels(live, at))
                for pair in (cells[:2], cells[2:])
            ]
            candidate = CountCells(cells, order, is_control[1] if sum(is_control) == 1 else a in cells[:2])
            counts = candidate.counts(live)
            if min(counts) < 0 or not any(counts):
                continue
            hints = [_hint(live, at) for at in cells]
            score = sum(0.7 * (at in read) for at in cells) - 0.01 * _ORDERS.index(order) - 0.1 * (cells not in usual)
            score += sum(0.3 if hint == what else -1.5 for hint, what in zip(hints, order * 2, strict=True) if hint)
            # Rounded figures on a small grid may not pin the counts down, yet still agree with these.
            if first.body.is_pasted and len(whole) < _FEW_CELLS:
                score += 3 * fits(counts)
            if shown:
                score += _likeness(counts[:2], shown[:2]) + _likeness(counts[2:], shown[2:])
            if score > best_score:
                best, best_score = candidate, score
    return best


def _is_count(live: Live, at: Address) -> bool:
    return (value := live.number(at)) is not None and 0 <= value < 2e9 and value.is_integer()


def _likeness(held: tuple[int, ...], shown: tuple[int, ...]) -> float:
    return (
        2 if held == shown else 1 if held == shown[::-1] else 0.8 if held[0] == shown[0] or held[1] == shown[1] else 0
    )


def _quartets(whole: list[Address], used: list[Address]) -> Iterator[tuple[Address, ...]]:
    yield from (tuple(cells) for cells in (used, whole) if len(cells) == 4)
    present = set(whole)
    for sheet, row, column in whole:
        shapes = [[(0, 0), (0, along), (down, 0), (down, along)] for down, along in ((1, 1), (1, 2), (2, 1))]
        for shape in (*shapes, [(at, 0) for at in range(4)], [(0, at) for at in range(4)]):
            cells = tuple((sheet, row + down, column + along) for down, along in shape)
            if present.issuperset(cells):
                yield cells


def _labels(live: Live, at: Address) -> list[str]:
    """The nearest text to the left and above."""
    sheet, row, column = at
    lines = (Area(sheet, row, column - 3, 1, 3), Area(sheet, row - 2, column, 2, 1))
    texts = (
        [value for each in sorted(live.book.filled(line)) if isinstance(value := live.value(each), str)]
        for line in lines
    )
    return [line[-1].casefold().strip(" :=") for line in texts if line]


def _hint(live: Live, at: Address) -> str | None:
    hints = {
        next((what for what, words in _WORDS.items() if re.search(words, label)), None)
        for label in _labels(live, at)
        if len(label) < 30
    }
    hints.discard(None)
    return hints.pop() if len(hints) == 1 else None
