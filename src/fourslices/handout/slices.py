"""The four slices on a page, each with a sentence and one cell worked through."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from fourslices.handout import page
from fourslices.handout.numbers import printed, raised
from fourslices.model.solve import Solution
from fourslices.pages.document import Cell, Matrix
from fourslices.report import excerpt, tables
from fourslices.report.figures import figures, show
from fourslices.study.spec import GROUPS

_MOST_ROWS, _MOST_COLUMNS = 17, 11


@dataclass
class Slices:
    solution: Solution

    def __post_init__(self) -> None:
        self.values = self.solution.values
        widest = max(len(text) for role in GROUPS for row in figures(self.values, f"{role}_grid") for text in row)
        self.part = excerpt.window(self.values, _MOST_ROWS, _MOST_COLUMNS - 2 * (widest > 7))
        self.printed = printed(self.values, self.part)
        self.worked = self.printed.ranked[0]

    def guide(self) -> list[page.Item]:
        treatment, control = (group.label for group in self.solution.study.groups.values())
        rounding = (
            "Every figure is rounded from the exact value, so one that you recompute may differ in its last digit."
        )
        return [
            page.text(
                f"Each table has {treatment} down the rows and {control} across. "
                f"{tables.DIAGONAL} The worked cell is underlined."
            ),
            page.text(" ".join(filter(None, [self.part.note, rounding * (not self.printed.exact.all())])), "note"),
        ]

    def model(self, cell: tuple[int, int]) -> tuple[str, str]:
        return show(self.values["treatment_grid"][cell[0], 0], "axis"), show(
            self.values["control_grid"][0, cell[1]], "axis"
        )

    def figure(self, name: str, cell: tuple[int, int]) -> str:
        return self.printed.scales[name].in_full(self.values[f"slice_{name}"][cell])

    def section(self, name: str, blank: Collection[tuple[int, int]] | None = None) -> page.Item:
        """With `blank`, those cells and the margins are left for a student."""
        scale = self.printed.scales[name]
        notes = [f"Multiply each figure by 10{raised(scale.power)}."] * bool(scale.power)
        if name == "likelihood":
            outside = [
                f"{where} by 10{raised(power)}"
                for role, where in (("treatment", "at the left"), ("control", "along the top"))
                if (power := self.printed.scales[role].power)
            ]
            notes.append(
                "The groups' own likelihoods are in italics"
                + (f": multiply those {', and those '.join(outside)}." if outside else ".")
            )
            if self.values.item("likelihood_log_scale"):
                notes.append("Each is divided by a constant, which cancels in the posterior.")
        return page.section(
            tables.SLICE_TITLES[name],
            page.text(tables.how_made(name, self.solution.model.design)),
            page.text(self.working(name), "worked"),
            self._table(name, blank),
            page.text(" ".join(notes), "note"),
        )

    def _table(self, name: str, blank: Collection[tuple[int, int]] | None) -> page.Item:
        values, part, scale = self.values, self.part, self.printed.scales[name]
        down, across = excerpt.axes(values, part)
        rows, columns = part.places
        numbers, diagonal = excerpt.with_margins(values, name, part), excerpt.diagonal(values, part)
        # A student who is given most of the products cannot be asked to add them all up.
        gives_total = name == "product" and blank is not None and len(blank) + 1 < values["slice_prior"].size
        lines = [[("", "axis"), *((label, "axis") for label in (*across, "Sum"))]]
        for i, label in enumerate((*down, "Sum")):
            line = [(label, "axis")]
            for j, number in enumerate(numbers[i].tolist()):
                cell = (rows[i], columns[j]) if i < len(rows) and j < len(columns) else None
                hidden = blank is not None and (
                    cell in blank if cell else not (gives_total and (i, j) == (len(rows), len(columns)))
                )
                roles = {
                    "sum": cell is None,
                    "diagonal": diagonal[i, j],
                    "worked": cell == self.worked,
                    "blank": hidden and cell,
                }
                line.append(
                    ("" if hidden else scale.figure(number), " ".join(role for role, has in roles.items() if has))
                )
            lines.append(line)
        if name == "likelihood":
            left = [self.printed.scales["treatment"].figure(each) for each in values["treatment_likelihood"][rows, 0]]
            top = [self.printed.scales["control"].figure(each) for each in values["control_likelihood"][0, columns]]
            lines = [[(each, "outside") for each in ("", *top, "")], *lines]
            lines = [[(each, "outside"), *line] for each, line in zip(("", "", *left, ""), lines, strict=True)]
        cells = [[Cell(text, cast(Any, tuple(roles.split()))) for text, roles in line] for line in lines]
        return Matrix(tuple(map(tuple, cells)))

    def working(self, name: str) -> str:
        cell, values = self.worked, self.values
        prior, likelihood, product, result = (
            self.figure(each, cell) for each in ("prior", "likelihood", "product", name)
        )
        if name == "likelihood":
            (first, row), (second, column) = self._group("treatment", 0), self._group("control", 1)
            sum_ = f"the row has {first} = {row} and the column {second} = {column}, so ({row}) × ({column})"
        elif name == "prior":
            sum_ = self._prior()
        elif name == "product":
            sum_ = f"({prior}) × ({likelihood})"
        else:
            sum_ = f"({product}) ÷ ({self.printed.scales['product'].in_full(values.item('product_total'))})"
        return "Row {}, column {}: ".format(*self.model(cell)) + f"{sum_} = {result}."

    def _group(self, role: str, axis: int) -> tuple[str, str]:
        group, p = self.solution.study.groups[role], self.values[f"{role}_grid"].flat[self.worked[axis]]
        scale = self.values.item(f"{role}_log_scale")
        powers = f"{show(p, 'axis')}{raised(group.successes)} × {show(1 - p, 'axis')}{raised(group.failures)}"
        if scale:
            logs = [
                f"{count} ln {show(each, 'axis')}"
                for count, each in ((group.successes, p), (group.failures, 1 - p))
                if count
            ]
            powers = f"exp({' + '.join(logs)} + {-scale:.9f})"
        return powers, self.printed.scales[role].in_full(self.values[f"{role}_likelihood"].flat[self.worked[axis]])

    def _prior(self) -> str:
        values, (row, column) = self.values, self.worked
        if "prior_weights" in values:
            return f"{values['prior_weights'][row, column]:.10g} ÷ {values.item('prior_weights_total'):.10g}"
        prior = values["slice_prior"]
        on = values["treatment_grid"] == values["control_grid"]
        alike = on == on[row, column] if "prior_equal" in values else np.ones(prior.shape, bool)
        if np.allclose(prior[alike], prior[row, column], 1e-12, 0):
            return f"{prior[alike].sum():.9g} shared equally by {alike.sum()} cells"
        factors = [values["treatment_prior_weight"][row, 0], values["control_prior_weight"][0, column]]
        if "prior_equal" in values:
            factors = (
                [values.item("diagonal_factor"), values["common_prior_weight"][row, 0]]
                if on[row, column]
                else [values.item("off_diagonal_factor"), *factors]
            )
        return " × ".join(f"{factor:.9g}" for factor in factors)
