"""Find the panels: sets of cells with a model for each. Any of them may turn out to be a slice."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.handmade.axes import Line, ordered_lines, plain_numbers, stretches
from fourslices.auditing.handmade.figures import own_rounding, shared_rounding
from fourslices.auditing.handmade.labels import DOWN, LEFT, RIGHT, UP, beside, is_filled, moved, says, text_at, walk
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array

_REACH = 3
"""How far a grid's two axes may be from meeting."""


@dataclass(frozen=True, eq=False)
class Panel:
    """Model `i` is `models[i]`: one proportion for each axis, which `axes[axis][i]` holds. Its cell is `cells[i]`."""

    calc: Calculation
    cells: list[Address]
    axes: tuple[list[Address], ...]
    models: Array
    titles: tuple[str, ...] = ()
    """The texts that may name it, the nearest first."""
    is_grid: bool = False

    def __str__(self) -> str:
        return place(self.cells)

    @cached_property
    def area(self) -> Area:
        return around(self.cells)

    @cached_property
    def has_formula(self) -> Array:
        return np.array([at in self.calc.formulas for at in self.cells])

    @cached_property
    def values(self) -> Array:
        """As the file has them."""
        return self.calc.numbers(self.cells)[:, 0]

    @cached_property
    def is_pasted(self) -> bool:
        return (
            bool(self.has_formula.sum() < (~self.has_formula & np.isfinite(self.values) & (self.values != 0)).sum())
            or not self.has_formula.any()
        )

    @cached_property
    def typical(self) -> list[Address]:
        """A few cells from all over it that hold formulas, unless it is pasted."""
        cells = [] if self.is_pasted else [at for at in self.cells if at in self.calc.formulas]
        return [cells[int(share * len(cells))] for share in (0.47, 0.13, 0.31, 0.71, 0.89) if cells]

    def uses(self, *texts: str) -> bool:
        """Whether most of its formulas hold one of these."""
        holding = [any(text in self.calc.formulas[at].upper() for text in texts) for at in self.typical]
        return 2 * sum(holding) > len(holding)

    @cached_property
    def is_log(self) -> bool:
        if self.uses("EXP(") or (
            self.uses("*") and not self.uses("LN(", "LOG") and not says(r"log|ln\b", "".join(self.titles[:1]))
        ):
            return False
        titled = any(says(r"log|ln\b", title) for title in self.titles[:1] if len(title) < 40)
        return bool((self.values < 0).sum() > (0 if titled else 2 * (self.values > 0).sum()))

    @cached_property
    def rounding(self) -> Array:
        if self.uses("ROUND("):
            return shared_rounding(self.values, self.has_formula)
        if self.is_pasted:
            return shared_rounding(self.values, ~self.has_formula)
        # A lone typed number may be a rounded copy of the right one, if it has the digits to show it.
        return own_rounding(np.where(self.has_formula, 0, self.values), least=3)

    @cached_property
    def base(self) -> float:
        """If `EXP` undoes it, `LOG` was a slip for `LN`."""
        readers = [self.calc.formulas.get(at, "").upper() for at in self.calc.readers(self.typical[:1])]
        is_natural = any("EXP(" in each and "LN(10)" not in each for each in readers)
        return 10.0 if self.uses("LOG10(", "LOG(") and not is_natural else np.e

    def read(self, calc: Calculation) -> Array:
        """A column for each scenario. Logarithms are undone."""
        numbers = calc.numbers(self.cells)
        if not self.is_log:
            return numbers
        is_text = np.array([[bool(text_at(calc, at)) or calc.value(at) == ""] for at in self.cells])
        largest = np.fmax.reduce(numbers, axis=0)
        return np.where(is_text, 0, self.base ** (numbers - largest * (abs(largest) > 100)))

    @cached_property
    def shown(self) -> Array:
        return self.read(self.calc)[:, 0]

    @cached_property
    def slack(self) -> Array:
        """Its rounding, on the scale of `shown`."""
        return np.nan_to_num(self.shown * self.rounding * np.log(self.base)) if self.is_log else self.rounding

    def fits(self, other: "Panel") -> bool:
        """Whether it has the same models, but for a slip."""
        return self.models.shape == other.models.shape and bool(
            (abs(self.models - other.models) < 1e-9).mean(0).min() > 0.6
        )


def around(cells: Sequence[Address]) -> Area:
    rows, columns = zip(*(at[1:] for at in cells if at[0] == cells[0][0]), strict=True)
    return Area(cells[0][0], min(rows), min(columns), max(rows) - min(rows) + 1, max(columns) - min(columns) + 1)


def place(cells: Sequence[Address]) -> str:
    area = around(cells)
    return f"{area.sheet}!{area.cells()}"


def find_panels(calc: Calculation) -> list[Panel]:
    """In reading order."""
    numbers = plain_numbers(calc)
    lines = [axis for line in ordered_lines(calc, numbers) if (axis := line.as_proportions())]
    panels: list[Panel] = []
    bodies: set[Address] = set()
    axes: set[Address] = set()

    def keep(panel: Panel) -> bool:
        own = {at for axis in panel.axes for at in axis}
        is_new = bodies.isdisjoint(panel.cells) and axes.isdisjoint(panel.cells) and bodies.isdisjoint(own)
        if is_new:
            panels.append(panel)
            bodies.update(panel.cells)
            axes.update(own)
        return is_new

    for grid in _grids(calc, lines):
        keep(grid)
    for panel in panels:
        for copy in _linked(panel, bodies):
            keep(copy)
    grids, taken = len(panels), set(axes)
    singles = [
        line for line in lines if len(line.cells) > 2 or (_is_headed(calc, line) and line.cells[0] not in calc.formulas)
    ]
    singles.sort(
        key=lambda line: (
            not _is_headed(calc, line),
            _is_called_a_slice(calc, line),
            -len(line.cells),
            not calc.readers(line.cells),
            line.cells[0],
        )
    )
    for keys in [*_pairs(numbers), *([line.ascending()] for line in singles)]:
        if all(at not in taken and at not in bodies for line in keys for at in line.cells):
            for column in _columns(calc, keys, lines):
                keep(column)
    for panel in (each for at, each in enumerate(panels) if at >= grids):
        for copy in _linked(panel, bodies):
            keep(copy)
    sheets = list(calc.book.sheets)
    return sorted(panels, key=lambda panel: (sheets.index(panel.area.sheet), *panel.area[1:3]))


def _is_called_a_slice(calc: Calculation, line: Line) -> bool:
    return says("prior|weight|lik|post|cum", text_at(calc, moved(line.cells[0], line.direction, -1)))


def _is_headed(calc: Calculation, line: Line) -> bool:
    return bool(text_at(calc, moved(line.cells[0], line.direction, -1)))


def _is_body(calc: Calculation, cells: Sequence[Address]) -> bool:
    sample = cells[:: 1 + len(cells) // 200]
    numeric = [isinstance(calc.value(at), float) or (is_filled(calc, at) and not text_at(calc, at)) for at in sample]
    return 2 * sum(numeric) > len(sample)


def _grids(calc: Calculation, lines: list[Line]) -> Iterator[Panel]:
    """The largest first, and then those with their axes at the top and the left."""
    tops: dict[tuple[str, int], list[Line]] = {}
    for line in lines:
        if line.direction == RIGHT:
            tops.setdefault(line.cells[0][:2], []).append(line)
    meetings = []
    for side in (line for line in lines if line.direction == DOWN):
        (sheet, first, column), last = side.cells[0], side.cells[-1][1]
        for row in (*range(first - _REACH, first), last + 1, last + 2):
            for top in tops.get((sheet, row), ()):
                before, after = top.cells[0][2] - column, column - top.cells[-1][2]
                # Columns with headers of their own do not take the axis of a table below them.
                if row > last and all(text_at(calc, (sheet, first - 1, at[2])) for at in top.cells):
                    continue
                if (0 < before <= _REACH or 0 < after <= 2) and min(len(side.cells), len(top.cells)) > 2:
                    distance = max(before, after) + max(first - row, row - last)
                    meetings.append(((-len(side.cells) * len(top.cells), row > last, after > 0, distance), side, top))
    for _, side, top in sorted(meetings, key=lambda meeting: meeting[0]):
        calc.check_time()
        if _is_body(
            calc, [(at[0], at[1], top.cells[index % len(top.cells)][2]) for index, at in enumerate(side.cells * 3)]
        ):
            yield grid_at(calc, side.ascending(), top.ascending())


def grid_at(calc: Calculation, side: Line, top: Line) -> Panel:
    cells = [(sheet, row, at[2]) for sheet, row, _ in side.cells for at in top.cells]
    axes = [at for at in side.cells for _ in top.cells], top.cells * len(side.cells)
    models = np.column_stack([np.repeat(side.values, len(top.cells)), np.tile(top.values, len(side.cells))])
    return Panel(calc, cells, axes, models, _titles(calc, around(cells), True), True)


def _titles(calc: Calculation, area: Area, is_grid: bool) -> tuple[str, ...]:
    if not is_grid:
        return (beside(calc, area[:3], UP if area.columns == 1 else LEFT, 1),)
    found = []
    for row in range(area.row - 1, max(0, area.row - 8), -1):
        cells = list(calc.book.filled(Area(area.sheet, row, area.column - 3, 1, area.columns + 3)))
        texts = [text for at in cells if (text := text_at(calc, at))]
        if row < area.row - _REACH and len(cells) - len(texts) > 2:
            break
        found += texts[::-1]
    return (*found, area.sheet)


def _pairs(numbers: Mapping[Address, float]) -> Iterator[list[Line]]:
    """Two lines side by side that list the models between them, a pair of proportions for each."""
    for direction, across in ((DOWN, RIGHT), (RIGHT, DOWN)):
        long = {line.cells[0]: line for line in stretches(numbers, direction) if len(line.cells) >= 6}
        for first in long.values():
            second = long.get(moved(first.cells[0], across))
            if second is None:
                continue
            size = min(len(first.cells), len(second.cells))
            both = [Line(line.cells[:size], line.values[:size]).as_proportions() for line in (first, second)]
            distinct = [len(set(line.values[:size].tolist())) for line in (first, second)]
            pairs = len(set(zip(first.values.tolist(), second.values.tolist(), strict=False)))
            if both[0] and both[1] and min(distinct) > 1 and 2 * max(distinct) <= size <= pairs + 1:
                order = np.lexsort((both[1].values, both[0].values))
                yield [Line([line.cells[at] for at in order], line.values[order]) for line in both if line]


def _columns(calc: Calculation, keys: list[Line], lines: list[Line]) -> Iterator[Panel]:
    """The lines beside a list of models, up to the next such list."""
    across, axes = keys[-1].across, tuple(line.cells for line in keys)
    models = np.column_stack([line.values for line in keys])
    shown = keys[0].values if keys[0].cells[0] < keys[0].cells[-1] else keys[0].values[::-1]
    same = {frozenset(line.cells) for line in lines if np.array_equal(line.values, shown)}
    start = keys[-1].cells[len(models) // 2]
    for at in walk(calc, start, across, 1):
        cells = [moved(key, across, at[1] - start[1] + at[2] - start[2]) for key in keys[-1].cells]
        if frozenset(cells) in same and not says("prior|lik", _titles(calc, around(cells), False)[0]):
            return
        if _is_body(calc, cells):
            yield Panel(calc, cells, axes, models, _titles(calc, around(cells), False))


def _linked(panel: Panel, known: set[Address]) -> Iterator[Panel]:
    """Cells with no axes take their models from a panel or axes that they read, or a panel that reads them."""
    calc, sample = panel.calc, range(len(panel.cells) // 3, len(panel.cells), 1 + len(panel.cells) // 7)
    shifts: Counter[tuple[str, int, int]] = Counter()
    inputs = set(calc.reads.get(panel.cells[0], ())) & set(calc.reads.get(panel.cells[-1], ()))
    for place in sample:
        reads = calc.reads.get(at := panel.cells[place], [])
        near = {area[:3] for area in reads if area[3:] == (1, 1) and area not in inputs}
        for cells in ([at], [axis[place] for axis in panel.axes]):
            near |= {
                other for other in calc.readers(cells[:1]) if all(Area(*each) in calc.reads[other] for each in cells)
            }
        found = {(other[0], other[1] - at[1], other[2] - at[2]) for other in near - known}
        whole = [calc.arrays[other] for other in calc.readers([at]) if other in calc.arrays]
        whole += reads if at in calc.arrays else []
        found |= {
            (each.sheet, each.row - panel.area.row, each.column - panel.area.column)
            for each in whole
            if each[3:] == panel.area[3:]
        }
        shifts.update(found)
    for (sheet, down, along), count in shifts.items():
        cells = [(sheet, row + down, column + along) for _, row, column in panel.cells]
        if count > max(1, len(sample) / 2) and sheet in calc.book.sheets and _is_body(calc, cells):
            yield replace(panel, cells=cells, titles=_titles(calc, around(cells), panel.is_grid))
