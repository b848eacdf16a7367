"""A batch's index: the results, a link to each workbook, and a forest plot."""

import numpy as np

from fourslices.batch.summarise import Row
from fourslices.formula.expression import Block
from fourslices.results.exhibit import Plot, Series
from fourslices.xlsx.listing import FIRST_ROW, Column, listing
from fourslices.xlsx.sheet import Area, Book, Sheet

MAX_LINKS = 60_000
"""Excel allows about 65,000 links on a sheet."""
_PLOTTED = 200
_COLUMNS = {
    "line": Column("Line", 7, "number"),
    "treatment_successes": Column("Treatment successes", 13, "count"),
    "treatment_trials": Column("Treatment trials", 13, "count"),
    "control_successes": Column("Control successes", 13, "count"),
    "control_trials": Column("Control trials", 13, "count"),
    "p_higher": Column("P(treatment higher)", 13, "probability"),
    "p_at_least": Column("P(difference at least the threshold)", 13, "probability"),
    "difference": Column("Mean difference", 12, "amount"),
    "level": Column("Level", 8, "level"),
    "interval_low": Column("Difference: low end", 12, "amount"),
    "interval_high": Column("Difference: high end", 12, "amount"),
    "ratio_interval_low": Column("Ratio: low end", 12, "amount"),
    "ratio_interval_high": Column("Ratio: high end", 12, "amount"),
    "bayes_factor_equal": Column("Bayes factor for equality", 12, "amount"),
}


def index_book(rows: list[Row]) -> Book:
    shown = (row | _compared(row) for row in rows)
    columns = [
        Column("Study", 26, style="link" if any("file" in row for row in rows) else "wrapped"),
        *_COLUMNS.values(),
        Column("Status", 45),
    ]
    cells = (
        [row["study"], *map(row.get, _COLUMNS), f"Refused: {row['error']}" if row["error"] else "Done"] for row in shown
    )
    note = (
        "Results are from the beta curves, or from the grid under a prior table. "
        "The difference is treatment minus control."
    )
    sheet = listing("Index", f"{len(rows):,} comparisons", note, columns, cells)
    sheet.links = {f"A{at}": row["file"].replace(" ", "%20") for at, row in enumerate(rows, FIRST_ROW) if "file" in row}
    done = [row for row in rows if not row["error"]]
    return Book([sheet, _forest(done)] if done else [sheet])


def _compared(row: Row) -> Row:
    if row["error"]:
        return {}
    method = "grid" if row["continuous_p_higher"] is None else "continuous"
    difference = row[f"{method}_treatment_mean"] - row[f"{method}_control_mean"]
    return {key: row[f"{method}_{key}"] for key in ("p_higher", "p_at_least", "interval_low", "interval_high")} | {
        "difference": difference
    }


def _forest(rows: list[Row]) -> Sheet:
    """The chart lies beside the names, with a study to each row of the sheet."""
    plotted = [row | _compared(row) for row in rows[:_PLOTTED]]
    sheet = Sheet("Forest plot", [34, 90, 12])
    cut = f" These are the first {_PLOTTED} of {len(rows):,}." * (len(rows) > _PLOTTED)
    sheet.title(
        1, "Forest plot", "Each dot is the mean difference, treatment minus control, and each line its interval." + cut
    )
    sheet.header(
        FIRST_ROW - 1,
        1,
        "Study",
        "Treatment minus control",
        "Mean",
        "Low end",
        "High end",
        "Reach left",
        "Reach right",
        "Row",
    )
    mean, low, high = (
        np.array([[row[key]] for row in plotted]) for key in ("difference", "interval_low", "interval_high")
    )
    position = np.arange(1.0, len(plotted) + 1)[:, None]
    columns = {"mean": mean, "low": low, "high": high, "below": mean - low, "above": high - mean, "row": position}
    blocks = {}
    for column, (key, numbers) in enumerate(columns.items(), 3):
        kind = "count" if key == "row" else "amount"
        blocks[key] = Block(f"forest_{key}", "", kind, (len(plotted), 1), constant=numbers)
        sheet.put(FIRST_ROW + 1, column, blocks[key])
    for at, row in enumerate(plotted, FIRST_ROW + 1):
        sheet.text(at, 1, row["study"], "axis_name")
    sheet.heights |= dict.fromkeys(range(FIRST_ROW, FIRST_ROW + len(plotted) + 3), 18)
    series = Series(blocks["mean"], blocks["row"], "dots", whiskers=(blocks["below"], blocks["above"]))
    # The axis is scaled to the points and not to their whiskers, so the ends are plotted too.
    ends = (Series(blocks[end], blocks["row"], "dots") for end in ("low", "high"))
    sheet.charts.append((Plot("", "", "", (series, *ends)), Area(sheet.name, FIRST_ROW, 2, len(plotted) + 3, 1)))
    return sheet
