"""A study's results as terminal tables."""

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from fourslices.formula.expression import Values
from fourslices.model.slices import SLICES
from fourslices.model.solve import Solution
from fourslices.report import excerpt, tables
from fourslices.report.figures import figure, show

_CELL_WIDTH = 13


def print_solution(solution: Solution, console: Console) -> None:
    values = solution.values

    def say(text: str, style: str = "") -> None:
        if text:
            console.print(Text(text, style), width=min(console.width, 110))

    say(solution.study.title, "bold underline")
    say(", ".join(f"{group.label} {group}" for group in solution.study.groups.values()))
    part = excerpt.window(values, 25, max(3, console.width // _CELL_WIDTH - 2))
    say(
        f"Rows are {solution.study.treatment.label}, columns "
        f"{solution.study.control.label}; * marks the diagonal. {part.note}"
    )
    for name in SLICES:
        say("\n" + tables.SLICE_TITLES[name], "bold")
        if name == "likelihood" and (scale := values.item("likelihood_log_scale")):
            say(f"A factor of e^{scale:.2f} is taken out. It cancels in the posterior.")
        console.print(_slice(values, name, part))
    rows, note = excerpt.difference_rows(values, 25)
    say("\nThe difference: treatment minus control", "bold")
    say(note)
    console.print(_table([values.blocks[key].label for key in tables.DIFFERENCE], rows, "right"))
    for plan in (tables.EACH_GROUP, tables.SIMULATION, tables.RESULTS):
        table = plan.within(values)
        if table.rows and (plan is tables.RESULTS or "continuous_p_higher" in values):
            console.print()
            cells = [(label, *(figure(values, key) for key in keys)) for label, keys in table.rows]
            console.print(_table([table.title, *table.columns], cells, "left"))
    console.print()
    say(tables.settings(solution.study))
    for key in (*tables.NOTES, "source"):
        say(figure(values, key))
    say("\n" + values.item("answer"), "bold")
    say(values.item("caution"), "yellow")


def _slice(values: Values, name: str, part: excerpt.Window) -> Table:
    down, across = excerpt.axes(values, part)
    size = values.item(f"{name}_largest")
    numbers = excerpt.with_margins(values, name, part).tolist()
    marks = np.where(excerpt.diagonal(values, part), "*", "").tolist()
    rows = [
        (label, *(mark + show(number, name, size) for number, mark in zip(row, marked, strict=True)))
        for label, row, marked in zip([*down, "Sum"], numbers, marks, strict=True)
    ]
    return _table(["", *across, "Sum"], rows, "right")


def _table(headings: list[str], rows: list[tuple[str, ...]], first: str) -> Table:
    columns = [Column(heading, justify="right", overflow="fold") for heading in headings]
    if first == "left":
        columns[0].justify = "left"
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for row in rows:
        table.add_row(*row)
    return table
