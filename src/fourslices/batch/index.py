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
        "p_higher": Column("P(treatment higher)", 13, "probability"),
        "p_at_least": Column("P(difference at least the threshold)", 13, "probability"),
        "mean": Column("Mean difference", 12, "amount"),
        "level": Column("Level", 8, "level"),
        "interval_low": Column("Difference: low end", 12, "amount"),
        "interval_high": Column("Difference: high end", 12, "amount"),
        "ratio_interval_low": Column("Ratio: low end", 12, "amount"),
        "ratio_interval_high": Column("Ratio: high end", 12, "amount"),
        "bayes_factor_equal": Column("Bayes factor for equality", 12, "amount"),
    },
)
_PROPORTION = _Subject(
    "Proportion",
    "mean proportion",
    {
        "successes": Column("Successes", 13, "count"),
        "trials": Column("Trials", 13, "count"),
        "above": Column("Value", 9, "amount"),
        "p_above": Column("P(above the value)", 13, "probability"),
        "mean": Column("Mean", 12, "amount"),
        "level": Column("Level", 8, "level"),
        "interval_low": Column("Low end", 12, "amount"),
        "interval_high": Column("High end", 12, "amount"),
    },
)


def index_book(rows: Sequence[Row], source: str) -> Book:
    shown = [row | _leading(row) for row in rows]
    done = [row for row in shown if not row["error"]]
    subject = _PROPORTION if done and done[0]["trials"] is not None else _DIFFERENCE
    figures = {key: column for key, column in subject.columns.items() if any(row[key] is not None for row in done)}
    columns = [
        Column("Study", 24, style="link" if any("file" in row for row in rows) else "wrapped"),
        Column("Answer", 80),
        *figures.values(),
        Column("Figures from", 14),
        Column("Line", 7, "number"),
    ]
    cells = (
        [row["study"], row["answer"] or f"Refused: {row['error']}", *map(row.get, (*figures, "method", "line"))]
        for row in shown
    )
    note = "Each row's figures are those of its answer: from the grid if that is fixed, and otherwise from the curves."
    sheet = listing("Index", f"{len(rows):,} {'study' if len(rows) == 1 else 'studies'}", note, columns, cells)
    sheet.text(FIRST_ROW - 2, 1, printable(source), "wrapped")
    sheet.merge(FIRST_ROW - 2, 1, 1, 2)
    sheet.heights[FIRST_ROW - 2] = 15 * (1 + len(printable(source)) // 100) + 6
    sheet.links = {f"A{at}": row["file"].replace(" ", "%20") for at, row in enumerate(rows, FIRST_ROW) if "file" in row}
    plotted = [row for row in done if row["interval_low"] is not None]
    return Book([sheet, _forest(plotted, subject)] if plotted else [sheet])


def _leading(row: Row) -> Row:
    """The results that the row's own workbook gives first."""
    if row["error"]:
        return {}

    def leading(key: str) -> float | None:
        found: float | None = row[f"{row['leads']}_{key}"]
        return row[f"grid_{key}"] if found is None else found

    figures = {
        key: leading(key) for key in ("p_higher", "p_at_least", "p_above", "mean", "interval_low", "interval_high")
    }
    treatment, control = leading("treatment_mean"), leading("control_mean")
    if treatment is not None and control is not None:
        figures["mean"] = treatment - control
    if row["leads"] == "grid":
        # Only the curves give these.
        return (
            figures
            | dict.fromkeys(("ratio_interval_low", "ratio_interval_high", "bayes_factor_equal"))
            | {"method": "the grid"}
        )
    return figures | {"method": "the curves"}


def _forest(rows: list[Row], subject: _Subject) -> Sheet:
    """The chart lies beside the names, with a study to each row of the sheet."""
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
    mean, low, high = (np.array([[row[key]] for row in plotted]) for key in ("mean", "interval_low", "interval_high"))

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
