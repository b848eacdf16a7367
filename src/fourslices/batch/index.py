"""A batch's index: the answers, a link to each workbook, and a forest plot."""

from collections.abc import Sequence

import numpy as np

from fourslices.batch.summarise import Row
from fourslices.files.areas import Area
from fourslices.formula.expression import Block
from fourslices.model.results.exhibit import Plot, Series
from fourslices.output.summary import COUNTS
from fourslices.output.workbook.placing import Placer
from fourslices.output.workbook.writer.listing import FIRST_ROW, Column, listing
from fourslices.output.workbook.writer.sheet import Book, Sheet

MAX_LINKS = 60_000
"""Excel allows about 65,000 links on a sheet."""
_PLOTTED = 200
_FIGURES = {
    **{key: Column(key.replace("_", " ").capitalize(), 13, "count") for key in (*COUNTS, "successes", "trials")},
    "above": Column("Value", 9, "amount"),
    "answer_probability": Column("Probability of the claim", 13, "probability"),
    "answer_estimate": Column("Mean difference", 12, "amount"),
    "level": Column("Level", 8, "level"),
    "answer_low": Column("Difference: low end", 12, "amount"),
    "answer_high": Column("Difference: high end", 12, "amount"),
    "ratio_interval_low": Column("Ratio: low end (curves)", 12, "amount"),
    "ratio_interval_high": Column("Ratio: high end (curves)", 12, "amount"),
    "bayes_factor_equal": Column("Bayes factor for equality (curves)", 13, "amount"),
}
"""Every column of figures. An index has those for which some row has a figure."""
_ESTIMATE = {"answer_estimate": "Mean", "answer_low": "Low end", "answer_high": "High end"}
"""The headings where there is no need to say what is estimated."""


def index_book(rows: Sequence[Row], source: str) -> Book:
    """Lay out the index. `source` says what was read."""
    done = [row for row in rows if not row["error"]]
    figures = {key: column for key, column in _FIGURES.items() if any(row[key] is not None for row in done)}
    if is_single := "trials" in figures:
        figures |= {key: Column(heading, 12, "amount") for key, heading in _ESTIMATE.items() if key in figures}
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
    Placer().words(sheet, FIRST_ROW - 2, 1, source, "wrapped", 2)
    sheet.links = {f"A{at}": row["file"].replace(" ", "%20") for at, row in enumerate(rows, FIRST_ROW) if "file" in row}
    plotted = [row for row in done if row["answer_low"] is not None]
    return Book([sheet, _forest(plotted, is_single=is_single)] if plotted else [sheet], named=())


def _forest(rows: list[Row], *, is_single: bool) -> Sheet:
    """Lay out the forest plot. The chart lies beside the names, with a study to each row, and reads hidden columns."""
    plotted = rows[:_PLOTTED]
    sides = ["left" if row["lower_is_better"] else "right" for row in plotted]
    subject = "Proportion" if is_single else "Treatment minus control"
    if is_mixed := len(set(sides)) > 1:
        heading = f"{subject}. The better side differs by row: see the last column."
    elif is_single:
        heading = f"{subject}. Further {sides[0]} is better."
    else:
        left, right = ("treatment", "control") if "left" in sides else ("control", "treatment")
        heading = f"← Left of zero, the {left} is better.      Right of zero, the {right} is better. →"
    note = f"Each dot is the mean {'' if is_single else 'difference, '}{subject.lower()}, and each line its interval."
    if len(rows) > _PLOTTED:
        note += f" These are the first {_PLOTTED} of {len(rows):,}."
    sheet = Sheet("Forest plot", [34, 80, 12, 12, 12, 12 if is_mixed else 0, 0])
    sheet.start("Forest plot", note)
    sheet.header(FIRST_ROW - 1, 1, "Study")
    sheet.header(FIRST_ROW - 1, 2, heading, *_ESTIMATE.values(), "Better side")

    def put(at: int, column: int, *numbers: float) -> Block:
        block = Block(f"forest_{at}_{column}", "", "number", (1, 3), constant=np.array([numbers]))
        sheet.put(at, column, block)
        return block

    intervals, area = [], Area(sheet.name, FIRST_ROW, 2, len(plotted) + 3, 1)
    for at, (row, side) in enumerate(zip(plotted, sides, strict=True), FIRST_ROW + 1):
        mean, low, high = (row[key] for key in _ESTIMATE)
        sheet.text(at, 1, row["study"], "axis_name")
        for column, value in enumerate((mean, low, high, side), 3):
            sheet.text(at, column, value, "value", "amount")
        intervals.append(Series(put(at, 7, low, mean, high), put(at, 10, *[area.last_row - 1 - at] * 3), "interval"))
    sheet.heights |= dict.fromkeys(area.row_numbers, 18)
    sheet.charts.append((Plot("", "", "", tuple(intervals)), area))
    return sheet
