"""A batch's index: the answers, a link to each workbook, and a forest plot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourslices.batch.summarise import Row
from fourslices.files.areas import Area
from fourslices.formula.expression import Array, Block
from fourslices.model.results.exhibit import Plot, Series
from fourslices.output.workbook.writer.listing import FIRST_ROW, Column, listing
from fourslices.output.workbook.writer.sheet import Book, Sheet
from fourslices.study.limits import printable

MAX_LINKS = 60_000
"""Excel allows about 65,000 links on a sheet."""
_PLOTTED = 200
_PROBABILITY = Column("Probability of the claim", 13, "probability")


@dataclass(frozen=True)
class _Subject:
    """What a batch estimates."""

    name: str
    mean: str
    columns: dict[str, Column]


_DIFFERENCE = _Subject(
    "Treatment minus control",
    "mean difference, treatment minus control",
    {
        "treatment_successes": Column("Treatment successes", 13, "count"),
        "treatment_trials": Column("Treatment trials", 13, "count"),
        "control_successes": Column("Control successes", 13, "count"),
        "control_trials": Column("Control trials", 13, "count"),
        "answer_probability": _PROBABILITY,
        "answer_estimate": Column("Mean difference", 12, "amount"),
        "level": Column("Level", 8, "level"),
        "answer_low": Column("Difference: low end", 12, "amount"),
        "answer_high": Column("Difference: high end", 12, "amount"),
        "ratio_interval_low": Column("Ratio: low end (curves)", 12, "amount"),
        "ratio_interval_high": Column("Ratio: high end (curves)", 12, "amount"),
        "bayes_factor_equal": Column("Bayes factor for equality (curves)", 13, "amount"),
    },
)
_PROPORTION = _Subject(
    "Proportion",
    "mean proportion",
    {
        "successes": Column("Successes", 13, "count"),
        "trials": Column("Trials", 13, "count"),
        "above": Column("Value", 9, "amount"),
        "answer_probability": _PROBABILITY,
        "answer_estimate": Column("Mean", 12, "amount"),
        "level": Column("Level", 8, "level"),
        "answer_low": Column("Low end", 12, "amount"),
        "answer_high": Column("High end", 12, "amount"),
    },
)


def index_book(rows: Sequence[Row], source: str) -> Book:
    """Lay out the index. `source` says what was read."""
    done = [row for row in rows if not row["error"]]
    subject = _PROPORTION if done and done[0]["trials"] is not None else _DIFFERENCE
    figures = {key: column for key, column in subject.columns.items() if any(row[key] is not None for row in done)}
    if not any(row["prior_equal"] for row in done):
        figures.pop("bayes_factor_equal", None)
    columns = [
        Column("Study", 24, style="link" if any("file" in row for row in rows) else "wrapped"),
        Column("Answer", 80),
        *figures.values(),
        Column("Figures from", 14),
        Column("Line", 7, "number"),
    ]
    cells = (
        [row["study"], row["answer"] or f"Refused: {row['error']}", *map(row.get, (*figures, "answer_from", "line"))]
        for row in rows
    )
    note = "The probability, the mean and its interval are those of each row's answer."
    sheet = listing("Index", f"{len(rows):,} {'study' if len(rows) == 1 else 'studies'}", note, columns, cells)
    sheet.text(FIRST_ROW - 2, 1, printable(source), "wrapped")
    sheet.merge(FIRST_ROW - 2, 1, 1, 2)
    sheet.heights[FIRST_ROW - 2] = 15 * (1 + len(printable(source)) // 100) + 6
    sheet.links = {f"A{at}": row["file"].replace(" ", "%20") for at, row in enumerate(rows, FIRST_ROW) if "file" in row}
    plotted = [row for row in done if row["answer_low"] is not None]
    return Book([sheet, _forest(plotted, subject)] if plotted else [sheet])


def _forest(rows: list[Row], subject: _Subject) -> Sheet:
    """Lay out the forest plot. The chart lies beside the names, with a study to each row of the sheet."""
    plotted, top = rows[:_PLOTTED], FIRST_ROW + 1
    sides = ["left" if row["lower_is_better"] else "right" for row in plotted]
    sheet = Sheet("Forest plot", [34, 80, 12], hidden=[7, 8, 9] if len(set(sides)) > 1 else [6, 7, 8, 9])
    note = f"Each dot is the {subject.mean}, and each line its interval."
    if len(rows) > _PLOTTED:
        note += f" These are the first {_PLOTTED} of {len(rows):,}."
    sheet.title(1, "Forest plot", note)
    headings = ("Mean", "Low end", "High end", "Better side", "Reach left", "Reach right", "Row")
    sheet.header(FIRST_ROW - 1, 1, "Study")
    sheet.header(FIRST_ROW - 1, 2, _which_side(subject, set(sides)), *headings)
    mean, low, high = (np.array([[row[f"answer_{key}"]] for row in plotted]) for key in ("estimate", "low", "high"))

    def put(column: int, key: str, numbers: Array) -> Block:
        block = Block(f"forest_{key}", "", "amount", (len(plotted), 1), constant=numbers)
        sheet.put(top, column, block)
        return block

    place = put(9, "row", np.arange(1.0, len(plotted) + 1)[:, None])
    whiskers = put(7, "below", mean - low), put(8, "above", high - mean)
    # The axis is scaled to the points and not to their whiskers, so the ends are plotted too.
    series = (
        Series(put(3, "mean", mean), place, "dots", whiskers=whiskers),
        Series(put(4, "low", low), place, "dots"),
        Series(put(5, "high", high), place, "dots"),
    )
    for at, (row, side) in enumerate(zip(plotted, sides, strict=True), top):
        sheet.text(at, 1, row["study"], "axis_name")
        sheet.text(at, 6, side, "value")
    sheet.heights |= dict.fromkeys(range(FIRST_ROW, FIRST_ROW + len(plotted) + 3), 18)
    sheet.charts.append((Plot("", "", "", series), Area(sheet.name, FIRST_ROW, 2, len(plotted) + 3, 1)))
    return sheet


def _which_side(subject: _Subject, sides: set[str]) -> str:
    if len(sides) > 1:
        return f"{subject.name}. The better side differs by row: see the last column."
    if subject is _PROPORTION:
        return f"{subject.name}. Further {sides.pop()} is better."
    left, right = ("treatment", "control") if sides == {"left"} else ("control", "treatment")
    return f"← Left of zero, the {left} is better.      Right of zero, the {right} is better. →"
