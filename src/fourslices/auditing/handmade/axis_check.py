"""Hold a study's axes against each other, and against their own steps."""

import math
from collections import Counter
from itertools import product

import numpy as np

from fourslices.auditing.findings import Content
from fourslices.auditing.handmade.axes import axis_number
from fourslices.auditing.handmade.inquiry import Inquiry
from fourslices.auditing.handmade.labels import text_at
from fourslices.auditing.handmade.panels import Panel
from fourslices.auditing.handmade.studies import SheetStudy
from fourslices.files.spreadsheet import Address
from fourslices.formula.expression import Array


def check_axes(inquiry: Inquiry, study: SheetStudy, known: Array | None = None) -> Array:
    """Give the models that were meant. `known` are those, if someone has said."""
    # Panels that share their axes' cells, or copy them by formula, have one vote between them.
    voters = list({_origin(inquiry, panel): panel for panel in study.panels}.values())
    models = (
        known if known is not None else np.column_stack([_meant(voters, axis) for axis in range(len(study.last.axes))])
    )
    if known is None and not study.last.is_grid:
        models = _without_repeats(inquiry, study.last, models)
    for panel in sorted(study.panels, key=lambda panel: panel.axes[0][-1] in inquiry.calc.formulas):
        for cells, shown, meant in zip(panel.axes, panel.models.T, models.T, strict=True):
            _check_axis(
                inquiry,
                dict(zip(cells, meant.tolist(), strict=True)),
                100 if axis_number(panel.calc, cells[shown.argmax()]) > 1.5 * shown.max() else 1,
            )
            inquiry.accounted.update(cells)
    return models


def _without_repeats(inquiry: Inquiry, panel: Panel, models: Array) -> Array:
    """A list that has one pair twice, and lacks one, was meant to have that one."""
    pairs = list(map(tuple, models.tolist()))
    repeats = [at for at, pair in enumerate(pairs[1:], 1) if pair == pairs[at - 1]]
    if not repeats:
        return models
    axes = [set(axis) for axis in models.T.tolist()]
    if len(repeats) > 1 or math.prod(map(len, axes)) != len(pairs):
        inquiry.leave([axis[repeats[0]] for axis in panel.axes], "which lists a model for a second time")
        return models
    (missing,) = set(product(*axes)) - set(pairs)
    mended = models.copy()
    mended[repeats[0] - (missing < pairs[repeats[0]])] = missing
    return mended


def _origin(inquiry: Inquiry, panel: Panel) -> frozenset[Address]:
    """The cells that its axes copy, or else their own."""
    cells = {at for axis in panel.axes for at in axis}
    for _ in range(8):
        sources = {at: min(read) for at in cells if len(read := inquiry.calc.read_by([at])) == 1}
        cells = {
            sources[at] if at in sources and inquiry.calc.number(sources[at]) == inquiry.calc.number(at) else at
            for at in cells
        }
    return frozenset(cells)


def _check_axis(inquiry: Inquiry, meant: dict[Address, float], scale: float) -> None:
    def wrong() -> list[Address]:
        return [at for at in meant if not abs(axis_number(inquiry.calc, at) - scale * meant[at]) < 1e-9 * scale]

    if not (cells := wrong()):
        return
    # In an axis that is worked out step by step, the rest follow from the first.
    causes = [at for at in cells if inquiry.calc.read_by([at]).isdisjoint(cells)]
    edits: dict[Address, Content] = {at: round(scale * meant[at], 12) for at in causes}
    for at in causes:
        if text := text_at(inquiry.calc, at):
            edits[at] = text.rstrip("0123456789.,% ") + f"{meant[at]:g}"
    inquiry.report(True, causes, "This axis value is out of step with the rest.", edits, "axis", "axis")


def _meant(voters: list[Panel], axis: int) -> Array:
    """What most panels have. Between equals, and with one alone, even steps decide."""
    versions = np.array([panel.models[:, axis] for panel in voters]).round(14)
    counted = Counter(map(tuple, versions.tolist()))
    best = np.array(
        max(counted, key=lambda each: (counted[each], -np.ptp(np.diff(np.unique(each)) if len(set(each)) > 1 else [1])))
    )
    return _evened(best, voters[0]) if counted[tuple(best)] == 1 else best


def _evened(values: Array, panel: Panel) -> Array:
    """With the one value put right that breaks even steps, or that a list of models has only once."""
    if not panel.is_grid and len(panel.axes) == 2:
        distinct, times = np.unique(values, return_counts=True)
        if (times == 1).sum() == 1 and (times == times.max() - 1).sum() == 1 and times.max() > 2:
            return np.where(values == distinct[times == 1], distinct[times == times.max() - 1], values)
        return values
    changes = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    line = values[changes]
    repeats = np.flatnonzero(line == line[0])
    line = line[: repeats[1]] if len(repeats) > 1 and panel.is_grid else line
    step = np.median(np.diff(line))
    even = (np.median(line - step * np.arange(len(line))) + step * np.arange(len(line))).round(14)
    (odd,) = np.nonzero(abs(line - even) > 1e-8)
    # An axis may end unevenly on purpose, so long as it stays in order.
    is_inner = len(odd) == 1 and (0 < odd[0] < len(line) - 1 or (np.diff(line) <= 0).any() or line.max() > 1)
    return np.where(values == line[odd[0]], even[odd[0]], values) if is_inner and len(line) > 5 else values
